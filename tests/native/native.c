#include "tests/native/native.h"

#include "core/base/bits.h"
#include "core/image/image.h"
#include "gpu/device/vulkan.h"

#include <err.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)
#define TYPE(name) VK_STRUCTURE_TYPE_##name
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

static void check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS)
        errx(1, "Vulkan error %d from %s", result, call);
}

static void *keep(struct native *native, VkObjectType type, void *handle)
{
    *SYX_PUSH(&native->objects) = (struct native_object){type, handle};
    return handle;
}

static void choose_device(struct native *native)
{
    struct syx_error error;
    struct syx_candidates *candidates = syx_alloc(1, sizeof *candidates);
    VkPhysicalDevice handles[SYX_MAX_CANDIDATES];
    const char *spec = getenv("SYCORAX_DEVICE"), *visible = getenv("CUDA_VISIBLE_DEVICES");
    native->instance = syx_instance_open(candidates, handles, &error);
    int index = native->instance
                    ? syx_candidates_choose(candidates, spec && *spec ? spec : "auto", visible, &error)
                    : -1;
    free(candidates);
    if (index < 0)
        errx(1, "%s", error.message);
    volkLoadInstance(native->instance);
    native->physical = handles[index];
    vkGetPhysicalDeviceProperties(native->physical, &native->properties);
}

static uint32_t graphics_family(const struct native *native)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = SYX_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(native->physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return i;
    errx(1, "%s cannot draw", native->properties.deviceName);
}

static void open_device(struct native *native, uint32_t family)
{
    VkPhysicalDeviceDynamicRenderingFeatures rendering = {
        .sType = TYPE(PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES)};
    VkPhysicalDeviceVulkan12Features features12 = {.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                   .pNext = &rendering};
    VkPhysicalDeviceVulkan11Features features11 = {.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                                   .pNext = &features12};
    VkPhysicalDeviceFeatures2 features = {.sType = TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(native->physical, &features);
    features.features.robustBufferAccess = VK_FALSE; /* it would slow a baseline */
    const VkDeviceQueueCreateInfo queue = {.sType = TYPE(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const char *const extensions[] = {VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME,
                                      VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};
    const VkDeviceCreateInfo create = {.sType = TYPE(DEVICE_CREATE_INFO),
                                       .pNext = &features,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = SYX_COUNT(extensions),
                                       .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateDevice(native->physical, &create, NULL, &native->device));
    vkGetDeviceQueue(native->device, family, 0, &native->queue);
}

static VkDescriptorType type_of(uint32_t binding)
{
    return binding < NATIVE_BUFFERS   ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
           : binding < NATIVE_STORAGE ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                      : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

static VkPipelineLayout create_layout(struct native *native, VkShaderStageFlags stages)
{
    const VkPipelineLayoutCreateInfo create = {.sType = TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &native->set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &(VkPushConstantRange){stages, 0, 128}};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(native->device, &create, NULL, &layout));
    return layout;
}

static void create_layouts(struct native *native)
{
    VkDescriptorSetLayoutBinding bindings[NATIVE_STORAGE + 1];
    for (uint32_t i = 0; i < SYX_COUNT(bindings); i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type_of(i), 1, VK_SHADER_STAGE_ALL, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {.sType = TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                 .flags =
                                                     VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                                 .bindingCount = SYX_COUNT(bindings),
                                                 .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(native->device, &set, NULL, &native->set_layout));
    native->layout = create_layout(native, VK_SHADER_STAGE_ALL_GRAPHICS);
    native->compute_layout = create_layout(native, VK_SHADER_STAGE_COMPUTE_BIT);
}

static void start_recording(struct native *native)
{
    const VkCommandBufferBeginInfo begin = {.sType = TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(vkResetCommandPool(native->device, native->pool, 0));
    CHECK(vkBeginCommandBuffer(native->commands, &begin));
}

void native_open(struct native *native)
{
    *native = (struct native){0};
    choose_device(native);
    uint32_t family = graphics_family(native);
    open_device(native, family);
    create_layouts(native);
    const VkCommandPoolCreateInfo pool = {.sType = TYPE(COMMAND_POOL_CREATE_INFO),
                                          .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool(native->device, &pool, NULL, &native->pool));
    const VkCommandBufferAllocateInfo commands = {
        .sType = TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = native->pool, .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(native->device, &commands, &native->commands));
    start_recording(native);
}

static void destroy(VkDevice device, struct native_object object)
{
    switch (object.type) {
    case VK_OBJECT_TYPE_BUFFER:
        return vkDestroyBuffer(device, object.handle, NULL);
    case VK_OBJECT_TYPE_IMAGE:
        return vkDestroyImage(device, object.handle, NULL);
    case VK_OBJECT_TYPE_IMAGE_VIEW:
        return vkDestroyImageView(device, object.handle, NULL);
    case VK_OBJECT_TYPE_SAMPLER:
        return vkDestroySampler(device, object.handle, NULL);
    case VK_OBJECT_TYPE_SHADER_MODULE:
        return vkDestroyShaderModule(device, object.handle, NULL);
    case VK_OBJECT_TYPE_PIPELINE:
        return vkDestroyPipeline(device, object.handle, NULL);
    default:
        return vkFreeMemory(device, object.handle, NULL);
    }
}

void native_release(struct native *native, size_t count)
{
    native_run(native);
    while (native->objects.count > count)
        destroy(native->device, native->objects.items[--native->objects.count]);
}

void native_close(struct native *native)
{
    native_release(native, 0);
    free(native->objects.items);
    vkDestroyCommandPool(native->device, native->pool, NULL);
    vkDestroyPipelineLayout(native->device, native->layout, NULL);
    vkDestroyPipelineLayout(native->device, native->compute_layout, NULL);
    vkDestroyDescriptorSetLayout(native->device, native->set_layout, NULL);
    vkDestroyDevice(native->device, NULL);
    vkDestroyInstance(native->instance, NULL);
}

void native_barrier(struct native *native)
{
    const VkMemoryBarrier barrier = {.sType = TYPE(MEMORY_BARRIER),
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(native->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

void native_run(struct native *native)
{
    const VkSubmitInfo submit = {
        .sType = TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &native->commands};
    native_barrier(native);
    CHECK(vkEndCommandBuffer(native->commands));
    CHECK(vkQueueSubmit(native->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(native->queue));
    start_recording(native);
}

static VkDeviceMemory allocate(struct native *native, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(native->physical, &has);
    VkMemoryAllocateInfo allocation = {.sType = TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    while (!syx_bit(needs.memoryTypeBits, allocation.memoryTypeIndex) ||
           (has.memoryTypes[allocation.memoryTypeIndex].propertyFlags & flags) != flags)
        if (++allocation.memoryTypeIndex == has.memoryTypeCount)
            errx(1, "no memory has the properties 0x%X", flags);
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(native->device, &allocation, NULL, &memory));
    return keep(native, VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
}

static struct native_buffer create_buffer(struct native *native, size_t bytes, VkMemoryPropertyFlags flags)
{
    const VkBufferCreateInfo create = {
        .sType = TYPE(BUFFER_CREATE_INFO),
        .size = bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    struct native_buffer buffer = {0};
    CHECK(vkCreateBuffer(native->device, &create, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(native->device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(native, needs, flags);
    CHECK(vkBindBufferMemory(native->device, keep(native, VK_OBJECT_TYPE_BUFFER, buffer.handle), memory, 0));
    if (flags == MAPPABLE)
        CHECK(vkMapMemory(native->device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    return buffer;
}

struct native_buffer native_buffer(struct native *native, const void *data, size_t bytes)
{
    struct native_buffer buffer = create_buffer(native, bytes, MAPPABLE);
    if (data)
        memcpy(buffer.mapped, data, bytes);
    return buffer;
}

struct native_buffer native_device_buffer(struct native *native, const void *data, size_t bytes)
{
    struct native_buffer buffer = create_buffer(native, bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (data)
        vkCmdCopyBuffer(native->commands, native_buffer(native, data, bytes).handle, buffer.handle, 1,
                        &(VkBufferCopy){.size = bytes});
    native_barrier(native);
    return buffer;
}

static VkImageAspectFlags aspects_of(VkFormat format)
{
    if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return (format != VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
           (format >= VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

static VkImageUsageFlags usage_of(const struct native *native, VkFormat format)
{
    VkFormatProperties has;
    vkGetPhysicalDeviceFormatProperties(native->physical, format, &has);
    VkFormatFeatureFlags features = has.optimalTilingFeatures;
    return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
           (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : 0) |
           (features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT
                ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                : 0);
}

VkImageView native_view(struct native *native, const struct native_image *image, VkImageAspectFlags aspects)
{
    const VkImageViewCreateInfo create = {.sType = TYPE(IMAGE_VIEW_CREATE_INFO),
                                          .image = image->handle,
                                          .viewType = image->type,
                                          .format = image->format,
                                          .subresourceRange = {aspects, 0, image->levels, 0, image->layers}};
    VkImageView view;
    CHECK(vkCreateImageView(native->device, &create, NULL, &view));
    return keep(native, VK_OBJECT_TYPE_IMAGE_VIEW, view);
}

struct native_image native_image(struct native *native, struct native_image image)
{
    if (!image.type && image.height)
        image.type = image.layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    uint32_t *sizes[] = {&image.height, &image.depth, &image.layers, &image.levels, &image.samples};
    for (size_t i = 0; i < SYX_COUNT(sizes); i++)
        *sizes[i] = SYX_MAX(*sizes[i], 1);
    image.aspects = aspects_of(image.format);
    bool line = image.type == VK_IMAGE_VIEW_TYPE_1D || image.type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    bool cube = image.type == VK_IMAGE_VIEW_TYPE_CUBE || image.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    const VkImageCreateInfo create = {.sType = TYPE(IMAGE_CREATE_INFO),
                                      .flags = cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                                      .imageType = line                                  ? VK_IMAGE_TYPE_1D
                                                   : image.type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                                                         : VK_IMAGE_TYPE_2D,
                                      .format = image.format,
                                      .extent = {image.width, image.height, image.depth},
                                      .mipLevels = image.levels,
                                      .arrayLayers = image.layers,
                                      .samples = image.samples,
                                      .usage = usage_of(native, image.format) |
                                               (image.storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0)};
    CHECK(vkCreateImage(native->device, &create, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(native->device, image.handle, &needs);
    VkDeviceMemory memory = allocate(native, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(native->device, keep(native, VK_OBJECT_TYPE_IMAGE, image.handle), memory, 0));
    image.view = native_view(native, &image, image.aspects);

    const VkImageMemoryBarrier general = {
        .sType = TYPE(IMAGE_MEMORY_BARRIER),
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image.handle,
        .subresourceRange = {image.aspects, 0, image.levels, 0, image.layers}};
    vkCmdPipelineBarrier(native->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &general);
    return image;
}

static VkBufferImageCopy whole_level(const struct native_image *image, VkImageAspectFlags aspect,
                                     uint32_t level)
{
    return (VkBufferImageCopy){.imageSubresource = {aspect, level, 0, image->layers},
                               .imageExtent = {SYX_MAX(image->width >> level, 1),
                                               SYX_MAX(image->height >> level, 1),
                                               SYX_MAX(image->depth >> level, 1)}};
}

void native_write(struct native *native, const struct native_image *image, uint32_t level, const void *data,
                  size_t bytes)
{
    const VkBufferImageCopy copy = whole_level(image, image->aspects, level);
    vkCmdCopyBufferToImage(native->commands, native_buffer(native, data, bytes).handle, image->handle,
                           VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    native_barrier(native);
}

void *native_read(struct native *native, const struct native_image *image, VkImageAspectFlags aspect,
                  size_t bytes)
{
    const VkBufferImageCopy copy = whole_level(image, aspect, 0);
    struct native_buffer buffer = native_buffer(native, NULL, bytes);
    vkCmdCopyImageToBuffer(native->commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1, &copy);
    native_run(native);
    return buffer.mapped;
}

void native_save_png(struct native *native, const struct native_image *image, const char *path)
{
    struct syx_error error;
    size_t pixels = (size_t)image->width * image->height;
    const uint8_t *rgba = native_read(native, image, VK_IMAGE_ASPECT_COLOR_BIT, 4 * pixels);
    uint8_t *rgb = syx_alloc(pixels, 3);
    for (size_t i = 0; i < pixels; i++)
        memcpy(rgb + 3 * i, rgba + 4 * i, 3);
    if (syx_png_write(path, &(struct syx_image){image->width, image->height, rgb}, &error))
        errx(1, "%s", error.message);
    free(rgb);
}

VkSampler native_sampler(struct native *native, VkSamplerCreateInfo description)
{
    description.sType = TYPE(SAMPLER_CREATE_INFO);
    VkSampler sampler;
    CHECK(vkCreateSampler(native->device, &description, NULL, &sampler));
    return keep(native, VK_OBJECT_TYPE_SAMPLER, sampler);
}

static void bind(struct native *native, uint32_t binding, VkWriteDescriptorSet write)
{
    write.sType = TYPE(WRITE_DESCRIPTOR_SET);
    write.dstBinding = binding;
    write.descriptorCount = 1;
    write.descriptorType = type_of(binding);
    vkCmdPushDescriptorSetKHR(native->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, native->layout, 0, 1,
                              &write);
    vkCmdPushDescriptorSetKHR(native->commands, VK_PIPELINE_BIND_POINT_COMPUTE, native->compute_layout, 0, 1,
                              &write);
}

void native_bind_buffer(struct native *native, uint32_t binding, VkBuffer buffer)
{
    bind(native, binding,
         (VkWriteDescriptorSet){.pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}});
}

void native_bind_texture(struct native *native, uint32_t binding, VkImageView view, VkSampler sampler)
{
    bind(native, binding,
         (VkWriteDescriptorSet){.pImageInfo =
                                    &(VkDescriptorImageInfo){sampler, view, VK_IMAGE_LAYOUT_GENERAL}});
}

void native_bind_storage(struct native *native, VkImageView view)
{
    native_bind_texture(native, NATIVE_STORAGE, view, VK_NULL_HANDLE);
}

VkShaderModule native_shader(struct native *native, const char *path)
{
    struct syx_error error;
    struct syx_bytes code;
    if (syx_file_read(path, 16 << 20, &code, &error))
        errx(1, "%s", error.message);
    const VkShaderModuleCreateInfo create = {
        .sType = TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = code.size, .pCode = (const void *)code.data};
    VkShaderModule module;
    CHECK(vkCreateShaderModule(native->device, &create, NULL, &module));
    free(code.data);
    return keep(native, VK_OBJECT_TYPE_SHADER_MODULE, module);
}

static uint32_t colour_count(const struct native_targets *targets)
{
    uint32_t count = 0;
    while (count < NATIVE_TARGETS && targets->colour[count])
        count++;
    return count;
}

static const struct native_image *any_target(const struct native_targets *targets)
{
    return targets->depth ? targets->depth : targets->colour[0];
}

static bool has_aspect(const struct native_targets *targets, VkImageAspectFlags aspect)
{
    return targets->depth && targets->depth->aspects & aspect;
}

static uint32_t list_stages(const struct native_state *state, VkPipelineShaderStageCreateInfo *stages)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < NATIVE_STAGES; i++)
        if (state->shaders[i])
            stages[count++] =
                (VkPipelineShaderStageCreateInfo){.sType = TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                  .stage = VK_SHADER_STAGE_VERTEX_BIT << i,
                                                  .module = state->shaders[i],
                                                  .pName = "main",
                                                  .pSpecializationInfo = state->constants};
    return count;
}

static void complete_state(const struct native_targets *targets, struct native_state *state)
{
    state->input.sType = TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
    state->assembly.sType = TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO);
    state->tessellation.sType = TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO);
    state->raster.sType = TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
    state->raster.lineWidth = state->raster.lineWidth > 0 ? state->raster.lineWidth : 1;
    state->multisample.sType = TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
    state->multisample.rasterizationSamples = any_target(targets)->samples;
    state->depth.sType = TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO);
    state->blending.sType = TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
    state->blending.attachmentCount = colour_count(targets);
    state->blending.pAttachments = state->blend;
}

VkPipeline native_pipeline(struct native *native, const struct native_targets *targets,
                           struct native_state state)
{
    complete_state(targets, &state);
    VkFormat formats[NATIVE_TARGETS];
    for (uint32_t i = 0; i < colour_count(targets); i++)
        formats[i] = targets->colour[i]->format;
    const VkPipelineRenderingCreateInfo rendering = {
        .sType = TYPE(PIPELINE_RENDERING_CREATE_INFO),
        .colorAttachmentCount = colour_count(targets),
        .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = has_aspect(targets, VK_IMAGE_ASPECT_DEPTH_BIT) ? targets->depth->format : 0,
        .stencilAttachmentFormat =
            has_aspect(targets, VK_IMAGE_ASPECT_STENCIL_BIT) ? targets->depth->format : 0};
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1};
    const VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
        .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
    VkPipelineShaderStageCreateInfo stages[NATIVE_STAGES];
    const VkGraphicsPipelineCreateInfo create = {
        .sType = TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &rendering,
        .stageCount = list_stages(&state, stages),
        .pStages = stages,
        .pVertexInputState = &state.input,
        .pInputAssemblyState = &state.assembly,
        .pTessellationState = state.tessellation.patchControlPoints ? &state.tessellation : NULL,
        .pViewportState = &viewport,
        .pRasterizationState = &state.raster,
        .pMultisampleState = &state.multisample,
        .pDepthStencilState = &state.depth,
        .pColorBlendState = &state.blending,
        .pDynamicState = &dynamic,
        .layout = state.layout ? state.layout : native->layout};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(native->device, VK_NULL_HANDLE, 1, &create, NULL, &pipeline));
    return keep(native, VK_OBJECT_TYPE_PIPELINE, pipeline);
}

VkPipeline native_compute_pipeline(struct native *native, VkShaderModule shader,
                                   const VkSpecializationInfo *constants)
{
    const VkComputePipelineCreateInfo create = {.sType = TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                                .stage = {.sType = TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                          .module = shader,
                                                          .pName = "main",
                                                          .pSpecializationInfo = constants},
                                                .layout = native->compute_layout};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(native->device, VK_NULL_HANDLE, 1, &create, NULL, &pipeline));
    return keep(native, VK_OBJECT_TYPE_PIPELINE, pipeline);
}

static VkRenderingAttachmentInfo attachment(const struct native_image *image, const void *clear, size_t bytes)
{
    VkRenderingAttachmentInfo info = {.sType = TYPE(RENDERING_ATTACHMENT_INFO),
                                      .imageView = image ? image->view : VK_NULL_HANDLE,
                                      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                      .loadOp =
                                          clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD};
    if (clear)
        memcpy(&info.clearValue, clear, bytes);
    return info;
}

void native_begin(struct native *native, const struct native_targets *targets,
                  const VkClearColorValue *colour, const VkClearDepthStencilValue *depth)
{
    VkRenderingAttachmentInfo colours[NATIVE_TARGETS],
        other = attachment(targets->depth, depth, sizeof *depth);
    for (uint32_t i = 0; i < colour_count(targets); i++)
        colours[i] = attachment(targets->colour[i], colour, sizeof *colour);
    const struct native_image *any = any_target(targets);
    const VkRenderingInfo rendering = {
        .sType = TYPE(RENDERING_INFO),
        .renderArea.extent = {any->width, any->height},
        .layerCount = any->layers,
        .colorAttachmentCount = colour_count(targets),
        .pColorAttachments = colours,
        .pDepthAttachment = has_aspect(targets, VK_IMAGE_ASPECT_DEPTH_BIT) ? &other : NULL,
        .pStencilAttachment = has_aspect(targets, VK_IMAGE_ASPECT_STENCIL_BIT) ? &other : NULL};
    vkCmdBeginRenderingKHR(native->commands, &rendering);
    vkCmdSetViewport(native->commands, 0, 1,
                     &(VkViewport){0, 0, (float)any->width, (float)any->height, 0, 1});
    vkCmdSetScissor(native->commands, 0, 1, &rendering.renderArea);
}

void native_end(struct native *native)
{
    vkCmdEndRenderingKHR(native->commands);
    native_barrier(native);
}
