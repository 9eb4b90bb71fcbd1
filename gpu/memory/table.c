#include "gpu/memory/table.h"

#include "core/base/bits.h"
#include "shader/runtime/page_table.h"

#include <stdlib.h>

_Static_assert(sizeof(struct syx_page_entry) == 16, "shaders load an entry as four words");
_Static_assert(SYX_PAGE_SIZE == 1 << SYX_PAGE_SHIFT, "shaders and the host agree on pages");
_Static_assert(SYX_GUEST_END >> SYX_LEAF_SHIFT == SYX_ROOT_LAST, "the root covers the guest's addresses");

/* The leaf that all unused addresses share comes straight after the root. */
#define EMPTY_LEAF (SYX_ROOT_LAST / 4 + 1)

static size_t entry_index(const struct syx_page_table *table, uint64_t address)
{
    return table->root[SYX_MIN(address >> SYX_LEAF_SHIFT, SYX_ROOT_LAST)] +
           (address >> SYX_PAGE_SHIFT) % SYX_LEAF_ENTRIES;
}

const struct syx_page_entry *syx_page_table_entry(const struct syx_page_table *table, uint64_t address)
{
    return &table->entries[entry_index(table, address)];
}

/* Gives each 128 MiB in use a leaf, and returns the number of entries in all. */
static uint32_t lay_out(uint32_t *root, const struct syx_region *regions, size_t count)
{
    for (uint32_t i = 0; i <= SYX_ROOT_LAST; i++)
        root[i] = EMPTY_LEAF;
    uint32_t entries = EMPTY_LEAF + SYX_LEAF_ENTRIES;
    for (const struct syx_region *region = regions; region < regions + count; region++) {
        if (!(region->access & SYX_GPU_READ))
            continue;
        uint64_t last = (region->address + region->size - 1) >> SYX_LEAF_SHIFT;
        for (uint64_t i = region->address >> SYX_LEAF_SHIFT; i <= last; i++) {
            if (root[i] == EMPTY_LEAF) {
                root[i] = entries;
                entries += SYX_LEAF_ENTRIES;
            }
        }
    }
    return entries;
}

static void enter_region(struct syx_page_table *table, const struct syx_region *region,
                         const struct syx_storage *storage)
{
    for (uint64_t offset = 0; offset < region->size; offset += SYX_PAGE_SIZE) {
        struct syx_span span = syx_storage_span(storage, region->physical + offset, region->size - offset);
        uint16_t run = (uint16_t)SYX_MIN(span.size / SYX_PAGE_SIZE, SYX_MAX_RUN);
        table->entries[entry_index(table, region->address + offset)] = (struct syx_page_entry){
            .device_address = span.buffer->address + span.offset,
            .readable_run = run,
            .writable_run = region->access & SYX_GPU_WRITE ? run : 0,
            .physical_page = (uint32_t)(span.physical / SYX_PAGE_SIZE),
        };
    }
}

static struct syx_window find_window(const struct syx_region *regions, size_t count,
                                     const struct syx_storage *storage)
{
    struct syx_window best = {0}, last = {0};
    for (const struct syx_region *region = regions; region < regions + count; region++) {
        for (uint64_t done = 0; (region->access & SYX_GPU_RW) == SYX_GPU_RW && done < region->size;) {
            struct syx_span span = syx_storage_span(storage, region->physical + done, region->size - done);
            struct syx_window next = {region->address + done, span.buffer->address + span.offset,
                                      span.physical, span.size};
            if (span.offset && next.address == last.address + last.size &&
                next.physical == last.physical + last.size)
                last.size += next.size;
            else
                last = next;
            best = last.size > best.size ? last : best;
            done += span.size;
        }
    }
    return best;
}

static int upload(struct syx_page_table *table, struct syx_device *device, uint64_t size,
                  struct syx_error *error)
{
    if (size > table->buffer.size) {
        syx_buffer_destroy(device, &table->buffer);
        if (syx_buffer_create(device, SYX_BUFFER_DEVICE, 2 * size, &table->buffer, error) < 0)
            return -1;
    }
    syx_device_barrier(device);
    syx_device_upload(device, &table->buffer, 0, table->entries, size);
    return 0;
}

int syx_page_table_build(struct syx_page_table *table, struct syx_device *device,
                         const struct syx_region *regions, size_t count, const struct syx_storage *storage,
                         struct syx_error *error)
{
    uint32_t root[SYX_ROOT_LAST + 1];
    uint32_t entries = lay_out(root, regions, count);
    free(table->entries);
    table->entries = syx_alloc(entries, sizeof *table->entries);
    table->root = memcpy(table->entries, root, sizeof root);
    for (size_t i = 0; i < count; i++)
        if (regions[i].access & SYX_GPU_READ)
            enter_region(table, &regions[i], storage);
    table->window = find_window(regions, count, storage);
    return upload(table, device, entries * sizeof *table->entries, error);
}

void syx_page_table_free(struct syx_page_table *table, struct syx_device *device)
{
    free(table->entries);
    syx_buffer_destroy(device, &table->buffer);
}
