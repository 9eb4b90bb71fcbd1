/* Compute pipelines. */
#include "gpu/device/vulkan.h"

#include <stdatomic.h>
#include <stdlib.h>

static VkResult compile(struct syx_device *device, VkPipelineCache cache, VkShaderModule module,
                        const uint32_t *constants, uint32_t constant_count, VkPipeline *out)
{
    VkSpecializationMapEntry *entries = syx_alloc(constant_count, sizeof *entries);
    for (uint32_t i = 0; i < constant_count; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof *constants, sizeof *constants};
    const VkSpecializationInfo specialisation = {constant_count, entries, constant_count * sizeof *constants,
                                                 constants};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = device->info.target.subgroup_size,
    };
    const VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .pNext = syx_adapter_subgroups_vary(&device->adapter) ? &subgroup : NULL,
        .flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = module,
        .pName = "main",
        .pSpecializationInfo = constant_count ? &specialisation : NULL,
    };
    const VkComputePipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage,
        .layout = device->layout,
    };
    VkResult result = device->vk.vkCreateComputePipelines(device->handle, cache, 1, &create, NULL, out);
    free(entries);
    return result;
}

static struct syx_pipeline *create_pipeline(struct syx_device *device, VkPipelineCache cache,
                                            const uint32_t *spirv, size_t words, const uint32_t *constants,
                                            size_t constant_count, struct syx_error *error)
{
    const VkShaderModuleCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = words * sizeof *spirv,
        .pCode = spirv,
    };
    VkShaderModule module;
    VkPipeline handle = VK_NULL_HANDLE;
    VkResult result = device->vk.vkCreateShaderModule(device->handle, &create, NULL, &module);
    if (result == VK_SUCCESS) {
        result = compile(device, cache, module, constants, (uint32_t)constant_count, &handle);
        device->vk.vkDestroyShaderModule(device->handle, module, NULL);
    }
    if (syx_vulkan_check(result, "compile a pipeline", error) < 0)
        return NULL;
    struct syx_pipeline *pipeline = syx_alloc(1, sizeof *pipeline);
    pipeline->handle = handle;
    pipeline->next = atomic_exchange(&device->pipelines, pipeline);
    return pipeline;
}

struct syx_pipeline *syx_pipeline_create(struct syx_device *device, const uint32_t *spirv, size_t words,
                                         const uint32_t *constants, size_t constant_count,
                                         struct syx_error *error)
{
    return create_pipeline(device, VK_NULL_HANDLE, spirv, words, constants, constant_count, error);
}

static void export_cache(struct syx_device *device, VkPipelineCache cache, struct syx_bytes *out)
{
    size_t size = 0;
    if (device->vk.vkGetPipelineCacheData(device->handle, cache, &size, NULL) != VK_SUCCESS)
        return;
    free(out->data);
    out->data = syx_alloc(size + 1, 1);
    out->size =
        device->vk.vkGetPipelineCacheData(device->handle, cache, &size, out->data) == VK_SUCCESS ? size : 0;
}

struct syx_pipeline *syx_pipeline_restore(struct syx_device *device, const uint32_t *spirv, size_t words,
                                          struct syx_bytes *driver_data, struct syx_error *error)
{
    const VkPipelineCacheCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = driver_data ? driver_data->size : 0,
        .pInitialData = driver_data ? driver_data->data : NULL,
    };
    VkPipelineCache cache;
    if (syx_vulkan_check(device->vk.vkCreatePipelineCache(device->handle, &create, NULL, &cache),
                         "make a pipeline cache", error) < 0)
        return NULL;
    struct syx_pipeline *pipeline = create_pipeline(device, cache, spirv, words, NULL, 0, error);
    if (pipeline)
        pipeline->restored = true;
    if (pipeline && driver_data && !driver_data->size)
        export_cache(device, cache, driver_data);
    device->vk.vkDestroyPipelineCache(device->handle, cache, NULL);
    return pipeline;
}

void syx_device_drop_restored(struct syx_device *device)
{
    syx_stream_drain(device);
    for (struct syx_pipeline *pipeline = atomic_exchange(&device->pipelines, NULL), *next; pipeline;
         pipeline = next) {
        next = pipeline->next;
        if (pipeline->restored) {
            device->vk.vkDestroyPipeline(device->handle, pipeline->handle, NULL);
            free(pipeline);
        } else {
            pipeline->next = atomic_exchange(&device->pipelines, pipeline);
        }
    }
}
