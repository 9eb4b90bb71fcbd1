/*
 * An ordinary Vulkan graphics pipeline, on the device that Sycorax would choose, as a reference and a
 * baseline. It only shortens the set-up: record draws with plain vkCmd calls on `commands`. Images stay in
 * the general layout, and every feature that the device has is on. Any failure ends the process with a
 * message.
 */
#pragma once

#include "core/base/alloc.h"

#include <stdbool.h>
#include <volk.h>

/*
 * The bindings of set 0 in both layouts: storage buffers, textures, then one storage image. Each layout also
 * has 128 bytes of push constants.
 */
enum { NATIVE_BUFFERS = 4, NATIVE_TEXTURES = 8, NATIVE_STORAGE = NATIVE_BUFFERS + NATIVE_TEXTURES };
enum { NATIVE_TARGETS = 8, NATIVE_STAGES = 5 };

struct native_object {
    VkObjectType type;
    void *handle;
};

struct native {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands; /* always recording */
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout, compute_layout;
    SYX_ARRAY(struct native_object) objects;
};

void native_open(struct native *native);
void native_close(struct native *native);
/* Destroys what was made since `objects.count` was `count`. Closing destroys all. */
void native_release(struct native *native, size_t count);

void native_barrier(struct native *native);
/* Runs what was recorded, and waits. */
void native_run(struct native *native);

struct native_buffer {
    VkBuffer handle;
    void *mapped;
};

/* For any use. `data` may be NULL. The second form is in device memory, and not mapped. */
struct native_buffer native_buffer(struct native *native, const void *data, size_t bytes);
struct native_buffer native_device_buffer(struct native *native, const void *data, size_t bytes);

/* Sizes left at 0 count as 1. With a height and no type it is 2D, or an array of those. */
struct native_image {
    VkFormat format;
    uint32_t width, height, depth, layers, levels, samples;
    VkImageViewType type;
    bool storage;               /* only on request, as a driver may then not compress it */
    VkImageAspectFlags aspects; /* this and the rest are filled in */
    VkImage handle;
    VkImageView view;
};

/* Usable as a texture, and as a target if its format allows. It starts undefined. */
struct native_image native_image(struct native *native, struct native_image image);
VkImageView native_view(struct native *native, const struct native_image *image, VkImageAspectFlags aspects);
/* All layers of one level, tightly packed. Reading runs what was recorded. */
void native_write(struct native *native, const struct native_image *image, uint32_t level, const void *data,
                  size_t bytes);
void *native_read(struct native *native, const struct native_image *image, VkImageAspectFlags aspect,
                  size_t bytes);
/* For four channels of 8 bits. The alpha is left out. */
void native_save_png(struct native *native, const struct native_image *image, const char *path);

VkSampler native_sampler(struct native *native, VkSamplerCreateInfo description);
/* These bind for draws and dispatches alike. */
void native_bind_buffer(struct native *native, uint32_t binding, VkBuffer buffer);
void native_bind_texture(struct native *native, uint32_t binding, VkImageView view, VkSampler sampler);
void native_bind_storage(struct native *native, VkImageView view);

/* From a file of SPIR-V. A local.mk makes NAME.vert.spv from NAME.vert by adding it to NATIVE_SHADERS. */
VkShaderModule native_shader(struct native *native, const char *path);

/* Unused ones are NULL. */
struct native_targets {
    const struct native_image *colour[NATIVE_TARGETS], *depth;
};

/* The sType members are filled in. Zeros mean no test, culling or blending, but also a write mask of 0. */
struct native_state {
    VkShaderModule shaders[NATIVE_STAGES]; /* vertex, control, evaluation, geometry, fragment */
    const VkSpecializationInfo *constants;
    VkPipelineLayout layout; /* if not the common one */
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineTessellationStateCreateInfo tessellation;
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendStateCreateInfo blending;
    VkPipelineColorBlendAttachmentState blend[NATIVE_TARGETS];
};

/* The viewport and the scissor are dynamic. */
VkPipeline native_pipeline(struct native *native, const struct native_targets *targets,
                           struct native_state state);
VkPipeline native_compute_pipeline(struct native *native, VkShaderModule shader,
                                   const VkSpecializationInfo *constants);

/*
 * Starts drawing, with a viewport and a scissor of the whole target. `colour` clears every colour target and
 * `depth` the other; NULL keeps the contents.
 */
void native_begin(struct native *native, const struct native_targets *targets,
                  const VkClearColorValue *colour, const VkClearDepthStencilValue *depth);
void native_end(struct native *native);
