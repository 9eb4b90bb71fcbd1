/* The page table of shader/runtime/page_table.h, on the device and on the host. */
#pragma once

#include "gpu/memory/storage.h"

struct syx_page_entry {
    uint64_t device_address;
    uint16_t readable_run, writable_run;
    uint32_t physical_page;
};

/* Writable memory that is in one piece for the guest and on the device. */
struct syx_window {
    uint64_t address, device_address, physical, size;
};

/* Starts as {0}. */
struct syx_page_table {
    struct syx_page_entry *entries;
    uint32_t *root; /* the same memory */
    struct syx_buffer buffer;
    struct syx_window window; /* the largest */
};

/* Builds the table afresh from the regions that the GPU may use, which must be backed, and uploads it. */
int syx_page_table_build(struct syx_page_table *table, struct syx_device *device,
                         const struct syx_region *regions, size_t count, const struct syx_storage *storage,
                         struct syx_error *error);
void syx_page_table_free(struct syx_page_table *table, struct syx_device *device);

/* Any address has an entry. */
const struct syx_page_entry *syx_page_table_entry(const struct syx_page_table *table, uint64_t address);
