/* From the guest to the device: mappings, and what the CPU wrote. */
#include "core/base/bits.h"
#include "gpu/memory/state.h"

#include <sys/mman.h>

/* How many snapshots a page that the CPU keeps changing stays hot without a change. */
#define PATIENCE 16

static void take_in(struct syx_mirror *mirror, struct syx_pages pages)
{
    uint64_t at = syx_pages_offset(pages), end = at + syx_pages_size(pages);
    memcpy(mirror->clean + at, syx_tracking_view(mirror->memory) + at, end - at);
    syx_mirror_note_changed(mirror, pages);
    while (at < end) {
        struct syx_span span = syx_storage_span(&mirror->storage, at, end - at);
        syx_device_upload(mirror->device, span.buffer, span.offset, mirror->clean + at, span.size);
        at += span.size;
    }
}

/* Returns released pages to zeros, as the guest's are, and drops any writes not yet fetched. */
static void forget(struct syx_mirror *mirror, struct syx_pages pages)
{
    uint64_t at = syx_pages_offset(pages), end = at + syx_pages_size(pages);
    madvise(mirror->clean + at, end - at, MADV_DONTNEED);
    madvise(mirror->latest + at, end - at, MADV_DONTNEED);
    while (at < end) {
        struct syx_span span = syx_storage_span(&mirror->storage, at, end - at);
        syx_device_fill(mirror->device, span.buffer, span.offset, span.size, 0);
        at += span.size;
    }
    syx_mirror_note_changed(mirror, pages);
    syx_page_set_remove(&mirror->resident, pages);
    syx_page_set_remove(&mirror->ahead, pages);
    syx_page_set_remove(&mirror->cached, pages);
    memset(mirror->heat + pages.first, 0, pages.end - pages.first);
}

static void forget_released(struct syx_mirror *mirror)
{
    const struct syx_page_set *untracked = syx_tracking_pages(mirror->memory, SYX_PAGE_UNTRACKED);
    for (struct syx_pages all = SYX_ALL_PAGES, resident;
         syx_page_set_next(&mirror->resident, true, &all, &resident);)
        for (struct syx_pages run; syx_page_set_next(untracked, true, &resident, &run);)
            forget(mirror, run);
}

/* Starts to track the pages of a region that are new. Only those ever touched are copied. */
static int adopt(struct syx_mirror *mirror, const struct syx_region *region, struct syx_error *error)
{
    struct syx_pages rest = syx_pages_of(region->physical, region->size), run;
    while (syx_page_set_next(&mirror->resident, false, &rest, &run)) {
        for (struct syx_pages fresh = run, used; syx_tracking_next_used(mirror->memory, &fresh, &used);)
            take_in(mirror, used);
        syx_page_set_add(&mirror->resident, run);
        if (syx_tracking_set(mirror->memory, run, SYX_PAGE_COLD, error) < 0)
            return -1;
    }
    return 0;
}

static int take_mappings(struct syx_mirror *mirror, struct syx_error *error)
{
    size_t count;
    const struct syx_region *regions = syx_memory_regions(mirror->memory, &count);
    forget_released(mirror);
    if (syx_mirror_map(mirror, regions, count, error) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (regions[i].access & SYX_GPU_READ && adopt(mirror, &regions[i], error) < 0)
            return -1;
    mirror->generation = syx_tracking_generation(mirror->memory);
    return 0;
}

/* A page changed for the first time cools at once, since most data is loaded and then left alone. */
static void examine(struct syx_mirror *mirror, uint32_t page)
{
    uint64_t at = page * SYX_PAGE_SIZE;
    uint8_t *heat = &mirror->heat[page];
    if (memcmp(syx_tracking_view(mirror->memory) + at, mirror->clean + at, SYX_PAGE_SIZE) != 0) {
        syx_page_set_add(&mirror->changed, syx_one_page(page));
        *heat = *heat ? 1 + PATIENCE : 1;
    } else if (*heat > 1) {
        --*heat;
    }
    if (*heat <= 1)
        syx_page_set_add(&mirror->cooling, syx_one_page(page));
}

static int scan(struct syx_mirror *mirror, struct syx_pages hot, struct syx_error *error)
{
    syx_page_set_remove(&mirror->changed, hot);
    syx_page_set_remove(&mirror->cooling, hot);
    for (uint32_t page = hot.first; page < hot.end; page++)
        examine(mirror, page);
    for (struct syx_pages rest = hot, run; syx_page_set_next(&mirror->changed, true, &rest, &run);)
        take_in(mirror, run);
    for (struct syx_pages rest = hot, run; syx_page_set_next(&mirror->cooling, true, &rest, &run);)
        if (syx_tracking_set(mirror->memory, run, SYX_PAGE_COLD, error) < 0)
            return -1;
    return 0;
}

int syx_mirror_snapshot(struct syx_mirror *mirror, struct syx_error *error)
{
    /* After this no hot page is ahead on the device, so a scan may overwrite whole pages. */
    if (mirror->unpublished && syx_mirror_publish(mirror, error) < 0)
        return -1;
    syx_device_barrier(mirror->device);
    if (mirror->generation != syx_tracking_generation(mirror->memory) && take_mappings(mirror, error) < 0)
        return -1;
    const struct syx_page_set *hot = syx_tracking_pages(mirror->memory, SYX_PAGE_HOT);
    for (struct syx_pages rest = SYX_ALL_PAGES, run; syx_page_set_next(hot, true, &rest, &run);)
        if (scan(mirror, run, error) < 0)
            return -1;
    syx_device_barrier(mirror->device);
    return 0;
}
