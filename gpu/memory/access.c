/* The command processor's reads and writes. They use the page table, never the guest's live state. */
#include "core/base/bits.h"
#include "gpu/memory/state.h"
#include "shader/runtime/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* A fill up to this size is a small write: labels and counters are set that way. */
#define SMALL_FILL 256

static uint64_t extent(const struct syx_mirror *mirror, uint64_t address, uint64_t limit, bool write)
{
    uint64_t size = 0;
    while (size < limit) {
        const struct syx_page_entry *entry = syx_page_table_entry(&mirror->table, address + size);
        uint64_t run = write ? entry->writable_run : entry->readable_run;
        if (!run)
            return size;
        size += run * SYX_PAGE_SIZE - (address + size) % SYX_PAGE_SIZE;
    }
    return limit;
}

uint64_t syx_mirror_readable(struct syx_mirror *mirror, uint64_t address, uint64_t limit)
{
    return extent(mirror, address, limit, false);
}

int syx_mirror_check(struct syx_mirror *mirror, uint64_t address, uint64_t size, bool write,
                     struct syx_error *error)
{
    uint64_t allowed = extent(mirror, address, size, write);
    if (allowed == size)
        return 0;
    return syx_fail(error, SYX_CRASHED, "the GPU may not %s 0x%" PRIx64 ", which is %s",
                    write ? "write" : "read", address + allowed,
                    extent(mirror, address + allowed, 1, false) ? "read-only" : "not mapped for it");
}

/* The first span of a checked range. */
static struct syx_span span_at(const struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    const struct syx_page_entry *entry = syx_page_table_entry(&mirror->table, address);
    uint64_t offset = address % SYX_PAGE_SIZE;
    return syx_storage_span(&mirror->storage, entry->physical_page * SYX_PAGE_SIZE + offset,
                            SYX_MIN(size, entry->readable_run * SYX_PAGE_SIZE - offset));
}

static struct syx_pages pages_of(struct syx_span span)
{
    return syx_pages_of(span.physical, span.size);
}

/* Likewise, but to the end of the page at most. */
static struct syx_span page_span_at(const struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    return span_at(mirror, address, SYX_MIN(size, SYX_PAGE_SIZE - address % SYX_PAGE_SIZE));
}

void syx_mirror_mark_written(struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    struct syx_span span;
    for (uint64_t done = 0; done < size; done += span.size) {
        span = span_at(mirror, address + done, size - done);
        syx_mirror_note_written(mirror, pages_of(span));
    }
}

uint64_t syx_mirror_writes(const struct syx_mirror *mirror)
{
    return mirror->writes;
}

uint64_t syx_mirror_version(const struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    uint64_t version = 0;
    struct syx_span span;
    for (uint64_t done = 0; done < size; done += span.size) {
        span = span_at(mirror, address + done, size - done);
        struct syx_pages pages = pages_of(span);
        version = XXH3_64bits_withSeed(&mirror->versions[pages.first],
                                       (pages.end - pages.first) * sizeof version, version + pages.first);
    }
    return version;
}

static void cache(struct syx_mirror *mirror, uint64_t physical, const uint8_t *bytes, uint64_t size)
{
    memcpy(mirror->latest + physical, bytes, size);
    syx_page_set_add(&mirror->cached, syx_pages_of(physical, size));
}

int syx_mirror_cache(struct syx_mirror *mirror, struct syx_pages pages, struct syx_error *error)
{
    for (struct syx_pages ahead; syx_page_set_next(&mirror->ahead, true, &pages, &ahead);)
        for (struct syx_pages run; syx_page_set_next(&mirror->cached, false, &ahead, &run);)
            if (syx_mirror_download(mirror, run, cache, error) < 0)
                return -1;
    return 0;
}

const void *syx_mirror_peek(const struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    const struct syx_page_entry *entry = syx_page_table_entry(&mirror->table, address);
    uint64_t offset = address % SYX_PAGE_SIZE;
    bool at_hand = entry->readable_run && size <= SYX_PAGE_SIZE - offset && !mirror->bitmap_unread &&
                   !syx_page_set_has(&mirror->ahead, entry->physical_page);
    return at_hand ? mirror->clean + entry->physical_page * SYX_PAGE_SIZE + offset : NULL;
}

int syx_mirror_read(struct syx_mirror *mirror, uint64_t address, void *out, uint64_t size,
                    struct syx_error *error)
{
    const void *bytes = syx_mirror_peek(mirror, address, size);
    if (bytes) {
        memcpy(out, bytes, size);
        return 0;
    }
    if (syx_mirror_check(mirror, address, size, false, error) < 0 ||
        (mirror->bitmap_unread && syx_mirror_settle(mirror, error) < 0))
        return -1;
    struct syx_span span;
    for (uint64_t done = 0; done < size; done += span.size) {
        span = span_at(mirror, address + done, size - done);
        if (syx_mirror_cache(mirror, pages_of(span), error) < 0)
            return -1;
    }
    for (uint64_t done = 0; done < size; done += span.size) {
        span = page_span_at(mirror, address + done, size - done);
        const uint8_t *page = syx_mirror_page(mirror, pages_of(span).first);
        memcpy((uint8_t *)out + done, page + span.physical % SYX_PAGE_SIZE, span.size);
    }
    return 0;
}

static void write_checked(struct syx_mirror *mirror, uint64_t address, const uint8_t *data, uint64_t size)
{
    struct syx_span span;
    for (uint64_t done = 0; done < size; done += span.size) {
        span = page_span_at(mirror, address + done, size - done);
        const uint8_t *bytes = data + done;
        if (mirror->memory)
            *SYX_PUSH(&mirror->small_writes) = (struct syx_small_write){
                span.physical, span.size,
                memcpy(syx_arena_alloc(&mirror->small_bytes, span.size, 1), bytes, span.size)};
        syx_mirror_note_changed(mirror, pages_of(span));
        memcpy(mirror->clean + span.physical, bytes, span.size);
        if (syx_page_set_has(&mirror->cached, pages_of(span).first))
            memcpy(mirror->latest + span.physical, bytes, span.size);
        syx_device_barrier(mirror->device);
        syx_device_upload(mirror->device, span.buffer, span.offset, bytes, span.size);
    }
    syx_device_barrier(mirror->device);
    mirror->unpublished = true;
}

int syx_mirror_write(struct syx_mirror *mirror, uint64_t address, const void *data, uint64_t size,
                     struct syx_error *error)
{
    if (syx_mirror_check(mirror, address, size, true, error) < 0)
        return -1;
    write_checked(mirror, address, data, size);
    return 0;
}

static void fill_small(struct syx_mirror *mirror, uint64_t address, uint32_t word, uint64_t size)
{
    uint32_t words[SMALL_FILL / sizeof word];
    for (size_t i = 0; i < SYX_COUNT(words); i++)
        words[i] = word;
    if (size)
        write_checked(mirror, address, (const uint8_t *)words, size);
}

int syx_mirror_fill(struct syx_mirror *mirror, uint64_t address, uint32_t word, uint64_t size,
                    struct syx_error *error)
{
    if (syx_mirror_check(mirror, address, size, true, error) < 0)
        return -1;
    /* The device fills only whole aligned words, so the pattern turns by the bytes before the first. */
    uint64_t head = size <= SMALL_FILL ? size : -address % sizeof word;
    uint64_t end = size - (size - head) % sizeof word;
    uint32_t turned = (uint32_t)(syx_join(word, word) >> head % sizeof word * 8);
    fill_small(mirror, address, word, head);
    struct syx_span span;
    for (uint64_t done = head; done < end; done += span.size) {
        span = span_at(mirror, address + done, end - done);
        syx_device_barrier(mirror->device);
        syx_device_fill(mirror->device, span.buffer, span.offset, span.size, turned);
        syx_mirror_note_written(mirror, pages_of(span));
    }
    fill_small(mirror, address + end, turned, size - end);
    syx_device_barrier(mirror->device);
    return 0;
}

struct bounds {
    uint64_t low, high;
};

static struct bounds physical_bounds(const struct syx_mirror *mirror, uint64_t address, uint64_t size)
{
    struct bounds bounds = {UINT64_MAX, 0};
    struct syx_span span;
    for (uint64_t done = 0; done < size; done += span.size) {
        span = span_at(mirror, address + done, size - done);
        bounds.low = SYX_MIN(bounds.low, span.physical);
        bounds.high = SYX_MAX(bounds.high, span.physical + span.size);
    }
    return bounds;
}

static int copy_through_host(struct syx_mirror *mirror, uint64_t to, uint64_t from, uint64_t size,
                             struct syx_error *error)
{
    uint8_t *bytes = syx_alloc(size, 1);
    int result = syx_mirror_read(mirror, from, bytes, size, error);
    if (result == 0)
        write_checked(mirror, to, bytes, size);
    free(bytes);
    return result;
}

int syx_mirror_copy(struct syx_mirror *mirror, uint64_t to, uint64_t from, uint64_t size,
                    struct syx_error *error)
{
    if (syx_mirror_check(mirror, from, size, false, error) < 0 ||
        syx_mirror_check(mirror, to, size, true, error) < 0)
        return -1;
    /* Vulkan forbids copies that overlap, and aliases overlap where their addresses do not. */
    struct bounds source = physical_bounds(mirror, from, size), target = physical_bounds(mirror, to, size);
    if (source.low < target.high && target.low < source.high)
        return copy_through_host(mirror, to, from, size, error);

    struct syx_span out;
    for (uint64_t done = 0; done < size; done += out.size) {
        struct syx_span in = span_at(mirror, from + done, size - done);
        out = span_at(mirror, to + done, in.size);
        syx_device_barrier(mirror->device);
        syx_device_copy(mirror->device, out.buffer, out.offset, in.buffer, in.offset, out.size);
        syx_mirror_note_written(mirror, pages_of(out));
    }
    syx_device_barrier(mirror->device);
    return 0;
}

static int check_gds(uint64_t offset, uint64_t size, struct syx_error *error)
{
    if (offset > SYX_GDS_BYTES || size > SYX_GDS_BYTES - offset)
        return syx_fail(error, SYX_CRASHED, "%" PRIu64 " bytes at 0x%" PRIx64 " are not all in GDS", size,
                        offset);
    return 0;
}

int syx_mirror_read_gds(struct syx_mirror *mirror, uint64_t offset, void *out, uint64_t size,
                        struct syx_error *error)
{
    if (check_gds(offset, size, error))
        return -1;
    syx_device_barrier(mirror->device);
    syx_device_copy(mirror->device, &mirror->readback, 0, &mirror->status, SYX_GDS_OFFSET + offset, size);
    if (syx_device_wait(mirror->device, error))
        return -1;
    memcpy(out, mirror->readback.mapped, size);
    return 0;
}

static void upload_in_order(struct syx_mirror *mirror, const struct syx_buffer *to, uint64_t offset,
                            const void *data, uint64_t size)
{
    syx_device_barrier(mirror->device);
    syx_device_upload(mirror->device, to, offset, data, size);
    syx_device_barrier(mirror->device);
}

int syx_mirror_write_gds(struct syx_mirror *mirror, uint64_t offset, const void *data, uint64_t size,
                         struct syx_error *error)
{
    if (check_gds(offset, size, error))
        return -1;
    upload_in_order(mirror, &mirror->status, SYX_GDS_OFFSET + offset, data, size);
    return 0;
}

void syx_mirror_set_border_colours(struct syx_mirror *mirror, uint64_t address)
{
    upload_in_order(mirror, &mirror->status, SYX_TABLES_OFFSET + SYX_TABLE_BORDERS * sizeof(uint32_t),
                    &address, sizeof address);
}
