/* What every part of the GPU works with. */
#pragma once

#include "core/base/alloc.h"
#include "core/base/profile.h"
#include "gpu/gpu.h"
#include "gpu/memory/mirror.h"
#include "shader/runtime/tables.h"

enum syx_kernel {
    SYX_KERNEL_EXPAND,
    SYX_KERNEL_SETUP,
    SYX_KERNEL_LIST,
    SYX_KERNEL_COVER,
    SYX_KERNEL_PLACE,
    SYX_KERNEL_PACK,
    SYX_KERNEL_LATE,
    SYX_KERNEL_MERGE,
    SYX_KERNEL_RESOLVE,
    SYX_KERNEL_CLEAR,
    SYX_KERNEL_DECODE,
    SYX_KERNEL_SCANOUT,
    SYX_KERNEL_PICTURE,
    SYX_KERNEL_LAUNCH,
    SYX_KERNELS
};

/* Invocations in a workgroup of a fixed kernel. */
enum { SYX_KERNEL_GROUP = 128 };

/* A kernel's specialisation constants, after the subgroup size. See gpu/surface/colour.glsl. */
struct syx_variant {
    uint32_t flags, format[SYX_FORMAT_WORDS], selectors;
};

struct syx_made_kernel {
    struct syx_variant variant;
    struct syx_pipeline *pipeline;
};

struct syx_gpu_context {
    struct syx_device *device;
    const struct syx_device_info *info;
    struct syx_mirror *mirror;
    struct syx_gpu_stats stats;
    struct syx_buffer cleared_surface; /* the record that the clearing kernel reads */
    struct syx_buffer picture;         /* what the kernel of that name writes */
    struct syx_probe *probe;           /* or NULL */
    SYX_ARRAY(struct syx_made_kernel) kernels[SYX_KERNELS];
};

/* Opens the device and makes the mirror. The context needs closing even after a failure. */
int syx_context_open(struct syx_gpu_context *context, const char *device, struct syx_memory *memory,
                     struct syx_error *error);
/* A failed run may have left commands that use buffers, so this comes before any is destroyed. */
void syx_context_drain(struct syx_gpu_context *context);
void syx_context_close(struct syx_gpu_context *context);

/* Made at first use. The second takes only a variant's flags. */
struct syx_pipeline *syx_kernel_variant(struct syx_gpu_context *context, enum syx_kernel kernel,
                                        const struct syx_variant *variant, struct syx_error *error);
struct syx_pipeline *syx_kernel(struct syx_gpu_context *context, enum syx_kernel kernel, uint32_t flags,
                                struct syx_error *error);

/* Dispatches at least `groups` workgroups, in rows of SYX_GRID_WIDTH. */
void syx_dispatch_groups(struct syx_gpu_context *context, struct syx_pipeline *pipeline,
                         const struct syx_launch *launch, uint64_t groups);

/* Replaces a buffer that is too small, losing its contents. */
int syx_buffer_reserve(struct syx_gpu_context *context, struct syx_buffer *buffer, enum syx_buffer_kind kind,
                       uint64_t size, struct syx_error *error);

/* Counts the device time of the commands that follow towards a stage. */
void syx_stage_begin(struct syx_gpu_context *context, enum syx_gpu_stage stage);
