#include "gpu/context.h"

#include "core/base/bits.h"
#include "shader/runtime/batch.h"

#include <stdlib.h>

static const uint32_t expand_words[] = {
#include "gpu/raster/expand.inc"
};
static const uint32_t setup_words[] = {
#include "gpu/geometry/setup.inc"
};
static const uint32_t list_words[] = {
#include "gpu/raster/list.inc"
};
static const uint32_t cover_words[] = {
#include "gpu/raster/cover.inc"
};
static const uint32_t place_words[] = {
#include "gpu/raster/place.inc"
};
static const uint32_t pack_words[] = {
#include "gpu/raster/pack.inc"
};
static const uint32_t merge_words[] = {
#include "gpu/raster/merge.inc"
};
static const uint32_t late_words[] = {
#include "gpu/raster/late.inc"
};
static const uint32_t resolve_words[] = {
#include "gpu/raster/resolve.inc"
};
static const uint32_t clear_words[] = {
#include "gpu/surface/clear.inc"
};
static const uint32_t decode_words[] = {
#include "gpu/textures/decode.inc"
};
static const uint32_t scanout_words[] = {
#include "gpu/surface/scanout.inc"
};
static const uint32_t launch_words[] = {
#include "gpu/inspect/launch.inc"
};
static const uint32_t picture_words[] = {
#include "gpu/inspect/picture.inc"
};

static const struct {
    const uint32_t *words;
    size_t count;
} modules[SYX_KERNELS] = {
    [SYX_KERNEL_EXPAND] = {expand_words, SYX_COUNT(expand_words)},
    [SYX_KERNEL_SETUP] = {setup_words, SYX_COUNT(setup_words)},
    [SYX_KERNEL_LIST] = {list_words, SYX_COUNT(list_words)},
    [SYX_KERNEL_COVER] = {cover_words, SYX_COUNT(cover_words)},
    [SYX_KERNEL_PLACE] = {place_words, SYX_COUNT(place_words)},
    [SYX_KERNEL_PACK] = {pack_words, SYX_COUNT(pack_words)},
    [SYX_KERNEL_MERGE] = {merge_words, SYX_COUNT(merge_words)},
    [SYX_KERNEL_LATE] = {late_words, SYX_COUNT(late_words)},
    [SYX_KERNEL_RESOLVE] = {resolve_words, SYX_COUNT(resolve_words)},
    [SYX_KERNEL_CLEAR] = {clear_words, SYX_COUNT(clear_words)},
    [SYX_KERNEL_DECODE] = {decode_words, SYX_COUNT(decode_words)},
    [SYX_KERNEL_SCANOUT] = {scanout_words, SYX_COUNT(scanout_words)},
    [SYX_KERNEL_LAUNCH] = {launch_words, SYX_COUNT(launch_words)},
    [SYX_KERNEL_PICTURE] = {picture_words, SYX_COUNT(picture_words)},
};

int syx_context_open(struct syx_gpu_context *context, const char *device, struct syx_memory *memory,
                     struct syx_error *error)
{
    uint64_t start = syx_wall_ns();
    context->device = syx_device_open(device, error);
    if (!context->device)
        return -1;
    context->info = syx_device_info(context->device);
    context->mirror = syx_mirror_create(context->device, memory, error);
    context->stats.stage_ns[SYX_GPU_OPEN] += syx_wall_ns() - start;
    return context->mirror ? 0 : -1;
}

void syx_context_drain(struct syx_gpu_context *context)
{
    struct syx_error ignored;
    if (context->device)
        syx_device_wait(context->device, &ignored);
}

void syx_context_close(struct syx_gpu_context *context)
{
    if (!context->device)
        return;
    syx_buffer_destroy(context->device, &context->cleared_surface);
    syx_buffer_destroy(context->device, &context->picture);
    for (size_t i = 0; i < SYX_KERNELS; i++)
        free(context->kernels[i].items);
    syx_mirror_destroy(context->mirror);
    syx_device_close(context->device);
}

struct syx_pipeline *syx_kernel_variant(struct syx_gpu_context *context, enum syx_kernel kernel,
                                        const struct syx_variant *variant, struct syx_error *error)
{
    for (size_t i = 0; i < context->kernels[kernel].count; i++)
        if (!memcmp(&context->kernels[kernel].items[i].variant, variant, sizeof *variant))
            return context->kernels[kernel].items[i].pipeline;
    uint64_t start = syx_wall_ns();
    uint32_t constants[1 + sizeof *variant / sizeof(uint32_t)] = {context->info->target.subgroup_size};
    memcpy(constants + 1, variant, sizeof *variant);
    struct syx_pipeline *pipeline =
        syx_pipeline_create(context->device, modules[kernel].words, modules[kernel].count, constants,
                            SYX_COUNT(constants), error);
    context->stats.stage_ns[SYX_GPU_COMPILE] += syx_wall_ns() - start;
    if (pipeline)
        *SYX_PUSH(&context->kernels[kernel]) = (struct syx_made_kernel){*variant, pipeline};
    return pipeline;
}

struct syx_pipeline *syx_kernel(struct syx_gpu_context *context, enum syx_kernel kernel, uint32_t flags,
                                struct syx_error *error)
{
    return syx_kernel_variant(context, kernel, &(struct syx_variant){.flags = flags}, error);
}

void syx_dispatch_groups(struct syx_gpu_context *context, struct syx_pipeline *pipeline,
                         const struct syx_launch *launch, uint64_t groups)
{
    syx_device_dispatch(context->device, pipeline, launch, (uint32_t)SYX_MIN(groups, SYX_GRID_WIDTH),
                        (uint32_t)syx_divide_up(groups, SYX_GRID_WIDTH), 1);
}

int syx_buffer_reserve(struct syx_gpu_context *context, struct syx_buffer *buffer, enum syx_buffer_kind kind,
                       uint64_t size, struct syx_error *error)
{
    if (buffer->size && buffer->size >= size)
        return 0;
    syx_buffer_destroy(context->device, buffer);
    *buffer = (struct syx_buffer){0};
    /* Some room to spare, so that a scene that grows slowly does not allocate in every frame. */
    return syx_buffer_create(context->device, kind, syx_align_up(size + size / 4 + 1, 4096), buffer, error);
}

void syx_stage_begin(struct syx_gpu_context *context, enum syx_gpu_stage stage)
{
    syx_device_time(context->device, &context->stats.stage_ns[stage], syx_gpu_stage_name(stage));
}
