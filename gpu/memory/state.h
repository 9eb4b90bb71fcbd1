/*
 * What the files of the mirror share.
 *
 * A page has three copies: the guest's, the device's, and the clean one, which is what those two last had in
 * common. Where the guest's differs from it the CPU wrote, and where the device's does the GPU wrote.
 */
#pragma once

#include "core/memory/tracking.h"
#include "gpu/memory/history.h"
#include "gpu/memory/table.h"

/* A write by the command processor, which the guest's copy has still to get. */
struct syx_small_write {
    uint64_t physical, size;
    const uint8_t *bytes;
};

/* The statuses of runs that the host did not wait for. The three counts are of such runs. */
enum { SYX_LATE_STATUSES = 8 };
struct syx_late_statuses {
    struct syx_buffer buffer;
    uint64_t tickets[SYX_LATE_STATUSES];
    uint64_t asked, published, checked;
};

struct syx_mirror {
    struct syx_device *device;
    struct syx_memory *memory;

    uint64_t generation; /* of the mappings in the table */
    SYX_ARRAY(struct syx_region) regions;
    struct syx_storage storage;
    struct syx_page_table table;
    struct syx_buffer status, readback;
    struct syx_late_statuses late;

    /* Both sparse, by physical address. */
    uint8_t *clean;
    uint8_t *latest; /* the device's copy of the pages in `cached` */

    struct syx_page_set resident; /* taken in, and not since seen to be released */
    struct syx_page_set written;  /* by the GPU, since the last publish */
    struct syx_page_set ahead;    /* the device's copy may differ from the clean one */
    struct syx_page_set cached;
    struct syx_page_set unrecorded, since_mark, ahead_at_mark; /* see history.h */
    struct syx_page_set changed, cooling;                      /* scratch, for a scan */
    uint8_t
        heat[SYX_PHYSICAL_PAGES]; /* 0 until the CPU first changes a page, then 1 + the scans it has left */

    uint64_t writes;                       /* counts changes to the device's copy, or to the mappings */
    uint64_t versions[SYX_PHYSICAL_PAGES]; /* that count at each page's last change */

    SYX_ARRAY(struct syx_small_write) small_writes;
    struct syx_arena small_bytes;
    bool bitmap_unread, unpublished;
};

void syx_mirror_clear_status(struct syx_mirror *mirror);

/* The device's copy of these pages changes, whoever writes them. */
void syx_mirror_note_changed(struct syx_mirror *mirror, struct syx_pages pages);
/* The GPU has written, or recorded work will write, somewhere in these pages. */
void syx_mirror_note_written(struct syx_mirror *mirror, struct syx_pages pages);

/* Waits for the device and passes its copy of some pages to `take`, a part at a time. */
typedef void syx_mirror_take(struct syx_mirror *mirror, uint64_t physical, const uint8_t *bytes,
                             uint64_t size);
int syx_mirror_download(struct syx_mirror *mirror, struct syx_pages pages, syx_mirror_take *take,
                        struct syx_error *error);
