/* What drawing a batch takes: the sizes of its arrays, their places on the device, and the kernels. */
#pragma once

#include "gpu/raster/batch.h"

/* Its later rounds need nothing of the pending batch. */
struct syx_drawing {
    struct syx_gpu_context *context;
    struct syx_raster_buffers *buffers;
    struct syx_batch record;
    struct syx_launch launch;
    struct syx_pipeline *expand, *setup, *list, *cover, *place, *pack, *late, *resolve, *launches;
    struct syx_pipeline *merges[SYX_TARGETS]; /* like those, where needed */
    uint64_t bins, bin_bytes, lds;
    bool may_take_rounds;
    uint64_t ticket; /* after which the host can read the last round's record */
    struct syx_program buckets[];
};

/* Release with free(). */
struct syx_drawing *syx_plan_drawing(struct syx_gpu_context *context, const struct syx_pending_batch *pending,
                                     struct syx_raster_buffers *buffers, uint32_t pool_limit,
                                     struct syx_error *error);
