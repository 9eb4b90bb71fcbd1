#include "gpu/memory/history.h"

#include "core/base/bits.h"
#include "gpu/memory/state.h"

#include <stdlib.h>

const struct syx_region *syx_mirror_regions(const struct syx_mirror *mirror, size_t *count,
                                            uint64_t *generation)
{
    *count = mirror->regions.count;
    *generation = mirror->generation;
    return mirror->regions.items;
}

struct syx_page_set *syx_mirror_unrecorded(struct syx_mirror *mirror)
{
    return &mirror->unrecorded;
}

const uint8_t *syx_mirror_page(const struct syx_mirror *mirror, uint32_t page)
{
    return (syx_page_set_has(&mirror->ahead, page) ? mirror->latest : mirror->clean) + page * SYX_PAGE_SIZE;
}

int syx_mirror_map(struct syx_mirror *mirror, const struct syx_region *regions, size_t count,
                   struct syx_error *error)
{
    mirror->regions.count = 0;
    mirror->writes++;
    for (size_t i = 0; i < count; i++) {
        if (!(regions[i].access & SYX_GPU_READ))
            continue;
        *SYX_PUSH(&mirror->regions) = regions[i];
        syx_storage_want(&mirror->storage, regions[i].physical, regions[i].size);
    }
    if (syx_storage_grow(&mirror->storage, mirror->device, error) < 0 ||
        syx_page_table_build(&mirror->table, mirror->device, regions, count, &mirror->storage, error) < 0)
        return -1;
    syx_device_barrier(mirror->device);
    return 0;
}

int syx_mirror_put(struct syx_mirror *mirror, uint32_t page, const void *bytes, struct syx_error *error)
{
    if (page >= SYX_PHYSICAL_PAGES || !syx_page_set_has(&mirror->storage.backed, page))
        return syx_fail(error, SYX_INVALID, "page %u is in no region", page);
    struct syx_span span = syx_storage_span(&mirror->storage, page * SYX_PAGE_SIZE, SYX_PAGE_SIZE);
    memcpy(mirror->clean + span.physical, bytes, SYX_PAGE_SIZE);
    syx_device_upload(mirror->device, span.buffer, span.offset, bytes, SYX_PAGE_SIZE);
    syx_mirror_note_changed(mirror, syx_one_page(page));
    syx_page_set_remove(&mirror->ahead, syx_one_page(page));
    syx_page_set_remove(&mirror->cached, syx_one_page(page));
    return 0;
}

int syx_mirror_mark(struct syx_mirror *mirror, struct syx_error *error)
{
    if (syx_mirror_settle(mirror, error) || syx_mirror_cache(mirror, SYX_ALL_PAGES, error))
        return -1;
    mirror->ahead_at_mark = mirror->ahead;
    syx_page_set_remove(&mirror->since_mark, SYX_ALL_PAGES);
    return 0;
}

const struct syx_page_set *syx_mirror_written_since(const struct syx_mirror *mirror)
{
    return &mirror->since_mark;
}

void syx_mirror_read_marked(const struct syx_mirror *mirror, uint64_t address, void *out, uint64_t size)
{
    for (uint64_t done = 0, part; done < size; done += part) {
        uint64_t offset = (address + done) % SYX_PAGE_SIZE;
        uint32_t page = syx_page_table_entry(&mirror->table, address + done)->physical_page;
        const uint8_t *copy = syx_page_set_has(&mirror->ahead_at_mark, page) ? mirror->latest : mirror->clean;
        part = SYX_MIN(size - done, SYX_PAGE_SIZE - offset);
        memcpy((uint8_t *)out + done, copy + page * SYX_PAGE_SIZE + offset, part);
    }
}

static int compare_notes(const void *a, const void *b)
{
    return memcmp(a, b, SYX_NOTE_WORDS * sizeof(uint32_t));
}

int syx_mirror_take_notes(struct syx_mirror *mirror, uint32_t **words, size_t *count, struct syx_error *error)
{
    struct syx_device *device = mirror->device;
    syx_device_barrier(device);
    syx_device_copy(device, &mirror->readback, 0, &mirror->status, SYX_NOTES_OFFSET, SYX_NOTES_BYTES);
    syx_device_barrier(device);
    syx_device_fill(device, &mirror->status, SYX_NOTES_OFFSET, SYX_NOTES_BYTES, 0);
    if (syx_device_wait(device, error))
        return -1;
    const uint32_t(*slots)[16] = mirror->readback.mapped;
    *words = syx_alloc(SYX_NOTE_SLOTS, SYX_NOTE_WORDS * sizeof **words);
    *count = 0;
    for (size_t i = 0; i < SYX_NOTE_SLOTS; i++)
        if (slots[i][0])
            memcpy(*words + SYX_NOTE_WORDS * (*count)++, slots[i] + 4, SYX_NOTE_WORDS * sizeof **words);
    qsort(*words, *count, SYX_NOTE_WORDS * sizeof **words, compare_notes);
    return 0;
}
