/* From the device to the guest: what the GPU wrote. */
#include "core/base/bits.h"
#include "gpu/memory/state.h"

/* Gives the guest each byte that the GPU changed, and leaves it those that only the CPU did. */
static void merge(struct syx_mirror *mirror, uint64_t physical, const uint8_t *device, uint64_t size)
{
    enum { LINE = 64 };
    uint8_t *guest = syx_tracking_view(mirror->memory) + physical, *clean = mirror->clean + physical;
    for (uint64_t line = 0; line < size; line += LINE) {
        if (memcmp(device + line, clean + line, LINE) == 0)
            continue;
        if (memcmp(guest + line, clean + line, LINE) == 0)
            memcpy(guest + line, device + line, LINE);
        else
            for (uint64_t i = line; i < line + LINE; i++)
                guest[i] = device[i] == clean[i] ? guest[i] : device[i];
        memcpy(clean + line, device + line, LINE);
    }
    syx_page_set_remove(&mirror->ahead, syx_pages_of(physical, size));
    syx_page_set_remove(&mirror->cached, syx_pages_of(physical, size));
}

/* These are replayed, not merged, so that a label is set even where the device already held its value. */
static void apply_small_writes(struct syx_mirror *mirror)
{
    const struct syx_page_set *released = syx_tracking_pages(mirror->memory, SYX_PAGE_UNTRACKED);
    for (size_t i = 0; i < mirror->small_writes.count; i++) {
        const struct syx_small_write *write = &mirror->small_writes.items[i];
        if (!syx_page_set_has(released, (uint32_t)(write->physical / SYX_PAGE_SIZE)))
            memcpy(syx_tracking_view(mirror->memory) + write->physical, write->bytes, write->size);
    }
    mirror->small_writes.count = 0;
    syx_arena_free(&mirror->small_bytes);
}

/* The CPU is using a hot page, so that is merged at once. A stale one needs nothing, nor does a released one.
 */
static int publish_pages(struct syx_mirror *mirror, struct syx_pages pages, struct syx_error *error)
{
    const struct syx_page_set *hot = syx_tracking_pages(mirror->memory, SYX_PAGE_HOT);
    const struct syx_page_set *cold = syx_tracking_pages(mirror->memory, SYX_PAGE_COLD);
    for (struct syx_pages rest = pages, run; syx_page_set_next(hot, true, &rest, &run);)
        if (syx_mirror_download(mirror, run, merge, error) < 0)
            return -1;
    for (struct syx_pages rest = pages, run; syx_page_set_next(cold, true, &rest, &run);)
        if (syx_tracking_set(mirror->memory, run, SYX_PAGE_STALE, error) < 0)
            return -1;
    syx_page_set_remove(&mirror->written, pages);
    return 0;
}

int syx_mirror_publish(struct syx_mirror *mirror, struct syx_error *error)
{
    if (mirror->bitmap_unread && syx_mirror_settle(mirror, error) < 0)
        return -1;
    mirror->late.published = mirror->late.asked;
    apply_small_writes(mirror);
    for (struct syx_pages rest = SYX_ALL_PAGES, run; syx_page_set_next(&mirror->written, true, &rest, &run);)
        if (publish_pages(mirror, run, error) < 0)
            return -1;
    mirror->unpublished = false;
    return 0;
}

static int fetch_pages(struct syx_mirror *mirror, struct syx_pages pages, struct syx_error *error)
{
    const struct syx_page_set *stale = syx_tracking_pages(mirror->memory, SYX_PAGE_STALE);
    for (struct syx_pages run; syx_page_set_next(stale, true, &pages, &run);)
        if (syx_mirror_download(mirror, run, merge, error) < 0 ||
            syx_tracking_set(mirror->memory, run, SYX_PAGE_COLD, error) < 0)
            return -1;
    return 0;
}

int syx_mirror_fetch(struct syx_mirror *mirror, uint64_t address, uint64_t size, struct syx_error *error)
{
    /* The pages may hold a later run's label, and the guest must not see that without the rest of the run. */
    if ((mirror->unpublished && syx_mirror_publish(mirror, error) < 0) || syx_mirror_confirm(mirror, error))
        return -1;
    /* The guest's mappings count here, not the table's: the GPU may never have had this alias. */
    size_t count;
    const struct syx_region *regions = syx_memory_regions(mirror->memory, &count);
    for (size_t i = 0; i < count; i++) {
        const struct syx_region *region = &regions[i];
        uint64_t start = SYX_MAX(address, region->address);
        uint64_t end = SYX_MIN(address + size, region->address + region->size);
        if (start < end && region->physical != SYX_NO_PHYSICAL &&
            fetch_pages(mirror, syx_pages_of(region->physical + (start - region->address), end - start),
                        error) < 0)
            return -1;
    }
    return 0;
}
