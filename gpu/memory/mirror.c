/* The mirror's life, and what comes back from the device. */
#include "core/base/bits.h"
#include "gpu/memory/state.h"
#include "shader/runtime/page_table.h"
#include "shader/runtime/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#define READBACK_SIZE (UINT64_C(4) << 20)

_Static_assert(SYX_WRITTEN_BYTES == sizeof(struct syx_page_set), "the bitmap is a set of pages");
_Static_assert(SYX_DUMMY_OFFSET + 2 * SYX_PAGE_SIZE <= SYX_GDS_OFFSET, "the dummy pages lie before GDS");

static int map_sparse(uint8_t **out, struct syx_error *error)
{
    void *pages = mmap(NULL, SYX_PHYSICAL_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return syx_fail(error, SYX_HOST_ERROR, "cannot reserve a copy of guest memory: %s", strerror(errno));
    madvise(pages, SYX_PHYSICAL_SIZE, MADV_DONTDUMP);
    *out = pages;
    return 0;
}

static int create_buffers(struct syx_mirror *mirror, struct syx_error *error)
{
    struct syx_device *device = mirror->device;
    const size_t tables_size = SYX_TABLE_WORDS * sizeof(uint32_t);
    if (syx_buffer_create(device, SYX_BUFFER_ZEROED, SYX_TABLES_OFFSET + tables_size, &mirror->status,
                          error) < 0 ||
        syx_buffer_create(device, SYX_BUFFER_READBACK, READBACK_SIZE, &mirror->readback, error) < 0 ||
        syx_buffer_create(device, SYX_BUFFER_READBACK, SYX_LATE_STATUSES * sizeof(struct syx_status),
                          &mirror->late.buffer, error) < 0 ||
        syx_page_table_build(&mirror->table, device, NULL, 0, &mirror->storage, error) < 0)
        return -1;
    uint32_t *tables = syx_alloc(1, tables_size);
    syx_runtime_tables(tables);
    syx_device_barrier(device);
    syx_device_upload(device, &mirror->status, SYX_TABLES_OFFSET, tables, tables_size);
    free(tables);
    syx_mirror_clear_status(mirror);
    syx_device_barrier(device);
    return 0;
}

struct syx_mirror *syx_mirror_create(struct syx_device *device, struct syx_memory *memory,
                                     struct syx_error *error)
{
    struct syx_mirror *mirror = syx_alloc(1, sizeof *mirror);
    mirror->device = device;
    mirror->memory = memory;
    if (map_sparse(&mirror->clean, error) < 0 || map_sparse(&mirror->latest, error) < 0 ||
        create_buffers(mirror, error) < 0) {
        syx_mirror_destroy(mirror);
        return NULL;
    }
    return mirror;
}

void syx_mirror_destroy(struct syx_mirror *mirror)
{
    if (!mirror)
        return;
    struct syx_buffer *buffers[] = {&mirror->status, &mirror->readback, &mirror->late.buffer};
    for (size_t i = 0; i < SYX_COUNT(buffers); i++)
        syx_buffer_destroy(mirror->device, buffers[i]);
    syx_page_table_free(&mirror->table, mirror->device);
    syx_storage_free(&mirror->storage, mirror->device);
    if (mirror->clean)
        munmap(mirror->clean, SYX_PHYSICAL_SIZE);
    if (mirror->latest)
        munmap(mirror->latest, SYX_PHYSICAL_SIZE);
    free(mirror->regions.items);
    free(mirror->small_writes.items);
    syx_arena_free(&mirror->small_bytes);
    free(mirror);
}

void syx_mirror_launch(const struct syx_mirror *mirror, struct syx_launch *launch)
{
    launch->page_table = mirror->table.buffer.address;
    launch->status = mirror->status.address;
    const struct syx_window *window = &mirror->table.window;
    launch->window_shift = window->device_address - window->address;
    launch->window_page = (uint32_t)(window->address / SYX_PAGE_SIZE);
    launch->window_physical_page = (uint32_t)(window->physical / SYX_PAGE_SIZE);
    launch->window_bytes = (uint32_t)(window->size ? window->size - SYX_LONGEST_ACCESS : 0);
}

void syx_mirror_note_changed(struct syx_mirror *mirror, struct syx_pages pages)
{
    syx_page_set_add(&mirror->unrecorded, pages);
    uint64_t version = ++mirror->writes;
    for (uint32_t page = pages.first; page < pages.end; page++)
        mirror->versions[page] = version;
}

void syx_mirror_note_written(struct syx_mirror *mirror, struct syx_pages pages)
{
    syx_page_set_add(&mirror->written, pages);
    syx_page_set_add(&mirror->ahead, pages);
    syx_mirror_note_changed(mirror, pages);
    syx_page_set_add(&mirror->since_mark, pages);
    syx_page_set_remove(&mirror->cached, pages);
    mirror->unpublished = true;
}

void syx_mirror_shaders_wrote(struct syx_mirror *mirror)
{
    mirror->bitmap_unread = true;
    mirror->unpublished = true;
}

int syx_mirror_download(struct syx_mirror *mirror, struct syx_pages pages, syx_mirror_take *take,
                        struct syx_error *error)
{
    for (uint64_t at = syx_pages_offset(pages), end = at + syx_pages_size(pages); at < end;) {
        struct syx_span span = syx_storage_span(&mirror->storage, at, SYX_MIN(end - at, READBACK_SIZE));
        syx_device_barrier(mirror->device);
        syx_device_copy(mirror->device, &mirror->readback, 0, span.buffer, span.offset, span.size);
        if (syx_device_wait(mirror->device, error) < 0)
            return -1;
        take(mirror, at, mirror->readback.mapped, span.size);
        at += span.size;
    }
    return 0;
}
