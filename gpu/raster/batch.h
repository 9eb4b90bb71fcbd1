/* A batch of draws as the host gathers it, and the passes that draw it. */
#pragma once

#include "core/base/alloc.h"
#include "gpu/raster/rasteriser.h"

/* The draws that share an NGG shader, and so a dispatch. */
struct syx_ngg_group {
    struct syx_program program;
    SYX_ARRAY(struct syx_group_span) spans;
    uint32_t groups, at_once; /* in all, and in a workgroup */
};

struct syx_draw_source {
    uint32_t whole, first_word;
};

struct syx_pending_batch {
    SYX_ARRAY(struct syx_draw) draws;          /* but for repeats, which a probed batch never has */
    SYX_ARRAY(struct syx_draw_source) sources; /* of all */
    SYX_ARRAY(uint32_t) repeats;
    SYX_ARRAY(struct syx_ngg_group) groups;
    SYX_ARRAY(struct syx_program) buckets; /* the pixel shaders */
    SYX_ARRAY(struct syx_viewport) viewports;
    SYX_ARRAY(struct syx_copy *) textures;
    SYX_ARRAY(uint64_t) texture_addresses; /* found when the batch is drawn */
    struct syx_corners list;
    struct syx_targets targets;
    struct syx_range ranges[SYX_SURFACES]; /* of the targets */
    uint32_t surfaces;                     /* a bit for each that it has */
    uint32_t width, height, layers;        /* of what the draws can reach */
    uint32_t primitives, most_primitives, vertex_vectors;
    uint64_t lds_bytes;
    uint32_t keys, early_keys, late_keys; /* the flags of its draws together */
    uint32_t written, blended, any_blend; /* a bit for each colour target */
    uint32_t kept_exports, wide_exports;
    bool general, resolves, writes_stencil, pixels_write_memory;
};

/* While the context has one, the kernels log what happens to a pixel. */
struct syx_probe {
    uint32_t x, y;
    struct syx_buffer log; /* of SYX_PROBE_ENTRIES, with a count of 0 */
    uint64_t launch;       /* the device address at which launch.comp is to write, or 0 */
    int (*drawn)(struct syx_probe *probe, const struct syx_pending_batch *batch, struct syx_error *error);
};

/* Device memory that batches reuse. Starts as {0}. */
struct syx_raster_buffers {
    struct syx_buffer records, vertices, primitives, screen, pool, fragments, readback;
};

void syx_raster_buffers_free(struct syx_gpu_context *context, struct syx_raster_buffers *buffers);

/* Runs the five steps, in as many rounds as the pool needs, and waits only if it must add to `passed`. */
int syx_batch_draw(struct syx_gpu_context *context, const struct syx_pending_batch *batch,
                   struct syx_raster_buffers *buffers, uint32_t pool_limit, uint64_t *passed,
                   struct syx_error *error);
