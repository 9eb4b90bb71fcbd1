/*
 * The device's copy of GPU-mapped guest memory, its page table, and the tracking of writes both ways.
 * Called on the GPU thread only. An address that the GPU may not use is SYX_CRASHED, with the address.
 */
#pragma once

#include "gpu/device/device.h"

struct syx_memory;
struct syx_mirror;

/* With no `memory`, it is filled through history.h, and is never published. */
struct syx_mirror *syx_mirror_create(struct syx_device *device, struct syx_memory *memory,
                                     struct syx_error *error);
void syx_mirror_destroy(struct syx_mirror *mirror);

/* Fills in the page table, the status and the window. They hold until the next snapshot. */
void syx_mirror_launch(const struct syx_mirror *mirror, struct syx_launch *launch);

/* These three need the guest stopped. */

/* Takes in the guest's mappings and CPU writes. Until the next one, nothing below reads live guest memory. */
int syx_mirror_snapshot(struct syx_mirror *mirror, struct syx_error *error);
/* Lets the guest see what the GPU wrote: small writes at once, pages at their first touch. */
int syx_mirror_publish(struct syx_mirror *mirror, struct syx_error *error);
/* Serves the hook of core/memory: merges the GPU's writes into these pages and gives them back to the CPU. */
int syx_mirror_fetch(struct syx_mirror *mirror, uint64_t address, uint64_t size, struct syx_error *error);

/* The rest run beside the guest. */

int syx_mirror_check(struct syx_mirror *mirror, uint64_t address, uint64_t size, bool write,
                     struct syx_error *error);
/* How many bytes from `address` the GPU may read without a gap, at most `limit`. */
uint64_t syx_mirror_readable(struct syx_mirror *mirror, uint64_t address, uint64_t limit);

/* Grows whenever memory or its mappings change. What shaders wrote counts once it has been settled. */
uint64_t syx_mirror_writes(const struct syx_mirror *mirror);
/* Likewise for a readable range, but it only differs. */
uint64_t syx_mirror_version(const struct syx_mirror *mirror, uint64_t address, uint64_t size);

/* Reads memory as the GPU sees it. Waits for the device only if recorded work may have written there. */
int syx_mirror_read(struct syx_mirror *mirror, uint64_t address, void *out, uint64_t size,
                    struct syx_error *error);

/* The same in place, for the moment, if that takes no work. Otherwise NULL. */
const void *syx_mirror_peek(const struct syx_mirror *mirror, uint64_t address, uint64_t size);

/* Writes by the command processor, of any alignment, each ordered after all recorded work and before later
 * work. */
int syx_mirror_write(struct syx_mirror *mirror, uint64_t address, const void *data, uint64_t size,
                     struct syx_error *error);
int syx_mirror_fill(struct syx_mirror *mirror, uint64_t address, uint32_t word, uint64_t size,
                    struct syx_error *error);
int syx_mirror_copy(struct syx_mirror *mirror, uint64_t to, uint64_t from, uint64_t size,
                    struct syx_error *error);

/* The global data share, ordered likewise. Reading waits for the device. */
int syx_mirror_read_gds(struct syx_mirror *mirror, uint64_t offset, void *out, uint64_t size,
                        struct syx_error *error);
int syx_mirror_write_gds(struct syx_mirror *mirror, uint64_t offset, const void *data, uint64_t size,
                         struct syx_error *error);

/* Gives later work the guest address of the table of border colours. */
void syx_mirror_set_border_colours(struct syx_mirror *mirror, uint64_t address);

/* Recorded work writes somewhere in this checked range without marking the bitmap: a render target. */
void syx_mirror_mark_written(struct syx_mirror *mirror, uint64_t address, uint64_t size);
/* Recorded shaders may have marked the bitmap, and later reads must see their writes. */
void syx_mirror_shaders_wrote(struct syx_mirror *mirror);

/* Waits for the device, takes in the bitmap, and turns what shaders reported in syx_status into an error. */
int syx_mirror_settle(struct syx_mirror *mirror, struct syx_error *error);
/* Likewise, but if no shader wrote it does not wait. A fault then comes from one of the next eight calls. */
int syx_mirror_settle_later(struct syx_mirror *mirror, struct syx_error *error);
/* Waits for the work that was published without being settled, and gives its first fault. */
int syx_mirror_confirm(struct syx_mirror *mirror, struct syx_error *error);
