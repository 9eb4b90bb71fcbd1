/* What a physical device offers, and whether that is enough. */
#include "core/base/bits.h"
#include "gpu/device/vulkan.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_QUEUE_FAMILIES 16
#define SMALLEST_SUBGROUP 4
#define LARGEST_SUBGROUP 32

/* Mesa 22's lavapipe cuts loops short and splits fma; Mesa 26's does neither. Those between count as old. */
#define LAVAPIPE_FIXED_IN 26
#define LAVAPIPE_LOOP_LIMIT 65535

#define SUBGROUP_OPERATIONS                                                                          \
    (VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT | \
     VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT)

struct extensions {
    bool subgroup_size, host_memory, drm, pci;
};

static struct extensions find_extensions(VkPhysicalDevice handle)
{
    struct extensions found = {0};
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL);
    VkExtensionProperties *all = syx_alloc(count, sizeof *all);
    vkEnumerateDeviceExtensionProperties(handle, NULL, &count, all);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = all[i].extensionName;
        found.subgroup_size |= strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0;
        found.host_memory |= strcmp(name, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME) == 0;
        found.drm |= strcmp(name, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME) == 0;
        found.pci |= strcmp(name, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME) == 0;
    }
    free(all);
    return found;
}

/* Fills in one structure of properties, or of features. */
static void query_properties(VkPhysicalDevice handle, void *out, VkStructureType type)
{
    memcpy(out, &type, sizeof type);
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = out};
    vkGetPhysicalDeviceProperties2(handle, &all);
}

static void query_features(VkPhysicalDevice handle, void *out, VkStructureType type)
{
    memcpy(out, &type, sizeof type);
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = out};
    vkGetPhysicalDeviceFeatures2(handle, &all);
}

static void query_queue(struct syx_adapter *adapter)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            adapter->queue_family = i;
            adapter->timestamp_bits = families[i].timestampValidBits;
            return;
        }
    }
}

static void query_vulkan12(struct syx_adapter *adapter, struct extensions extensions)
{
    VkPhysicalDevice handle = adapter->handle;
    query_properties(handle, &adapter->properties11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    query_properties(handle, &adapter->properties12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    query_features(handle, &adapter->features11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    query_features(handle, &adapter->features12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (extensions.subgroup_size) {
        query_properties(handle, &adapter->subgroups,
                         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
        query_features(handle, &adapter->subgroup_features,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
    }
    adapter->imports_host_memory = extensions.host_memory;
}

static void query_location(VkPhysicalDevice handle, struct extensions extensions,
                           struct syx_candidate *candidate)
{
    if (extensions.drm) {
        VkPhysicalDeviceDrmPropertiesEXT drm = {0};
        query_properties(handle, &drm, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT);
        if (drm.hasRender)
            candidate->render_minor = drm.renderMinor;
    }
    if (extensions.pci) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {0};
        query_properties(handle, &pci, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
        syx_pci_address_format(&candidate->info, pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
    }
}

bool syx_adapter_subgroups_vary(const struct syx_adapter *adapter)
{
    return adapter->subgroups.minSubgroupSize != adapter->subgroups.maxSubgroupSize &&
           adapter->subgroups.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           adapter->subgroup_features.subgroupSizeControl;
}

static struct syx_shader_target describe_target(const struct syx_adapter *adapter)
{
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    struct syx_shader_target target = {
        .subgroup_size = adapter->properties11.subgroupSize,
        .shared_bytes = limits->maxComputeSharedMemorySize,
        .max_invocations =
            SYX_MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]),
        .fused_fma = adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
        .rounds_even = adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
        .flushes_f32 = adapter->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY,
        /* Mesa 26's lavapipe counts them with those of the workgroup. */
        .syncs_subgroups = adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
        .exact_f16 = adapter->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY,
        .exact_f64 = adapter->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY,
    };
    if (syx_adapter_subgroups_vary(adapter)) {
        const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &adapter->subgroups;
        target.subgroup_size =
            SYX_MAX(sizes->minSubgroupSize, SYX_MIN(sizes->maxSubgroupSize, LARGEST_SUBGROUP));
        target.max_invocations = (uint32_t)SYX_MIN(
            target.max_invocations, (uint64_t)sizes->maxComputeWorkgroupSubgroups * target.subgroup_size);
    }
    if (adapter->properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
        target.fused_fma = VK_API_VERSION_MAJOR(adapter->properties.driverVersion) >= LAVAPIPE_FIXED_IN;
        target.loop_limit = target.fused_fma ? 0 : LAVAPIPE_LOOP_LIMIT;
    }
    return target;
}

static const char *find_lack(const struct syx_adapter *adapter, uint32_t subgroup_size)
{
    const struct {
        bool met;
        const char *name;
    } requirements[] = {
        {adapter->properties.apiVersion >= VK_API_VERSION_1_2, "Vulkan 1.2"},
        {adapter->queue_family != SYX_NONE, "a compute queue"},
        {adapter->features.shaderInt64, "shaderInt64"},
        {adapter->features12.bufferDeviceAddress, "bufferDeviceAddress"},
        {adapter->features12.scalarBlockLayout, "scalarBlockLayout"},
        {adapter->properties12.shaderSignedZeroInfNanPreserveFloat32 &&
             adapter->properties12.shaderSignedZeroInfNanPreserveFloat64,
         "shaderSignedZeroInfNanPreserve"},
        {adapter->subgroup_features.computeFullSubgroups, "computeFullSubgroups"},
        {(adapter->properties11.subgroupSupportedOperations & SUBGROUP_OPERATIONS) == SUBGROUP_OPERATIONS,
         "subgroup vote, ballot, arithmetic and shuffle operations"},
        {subgroup_size >= SMALLEST_SUBGROUP && subgroup_size <= LARGEST_SUBGROUP,
         "subgroups of 4 to 32 invocations"},
    };
    for (size_t i = 0; i < SYX_COUNT(requirements); i++)
        if (!requirements[i].met)
            return requirements[i].name;
    return NULL;
}

static enum syx_device_type type_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return SYX_DEVICE_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return SYX_DEVICE_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return SYX_DEVICE_CPU;
    default:
        return SYX_DEVICE_OTHER;
    }
}

static void format_uuid(const uint8_t *bytes, char *text)
{
    for (unsigned i = 0; i < VK_UUID_SIZE; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, 3, "%02x", bytes[i]);
    }
}

static void describe(const struct syx_adapter *adapter, struct syx_candidate *candidate)
{
    struct syx_device_info *info = &candidate->info;
    candidate->type = type_of(adapter->properties.deviceType);
    candidate->vendor = adapter->properties.vendorID;
    info->is_cpu = candidate->type == SYX_DEVICE_CPU;
    snprintf(info->name, sizeof info->name, "%s", adapter->properties.deviceName);
    snprintf(info->driver, sizeof info->driver, "%s", adapter->properties12.driverName);
    snprintf(info->driver_version, sizeof info->driver_version, "%s", adapter->properties12.driverInfo);
    if (adapter->properties11.sType)
        format_uuid(adapter->properties11.deviceUUID, info->uuid);
    info->target = describe_target(adapter);
    memcpy(info->max_groups, adapter->properties.limits.maxComputeWorkGroupCount, sizeof info->max_groups);
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
        if (adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = SYX_MAX(info->memory_bytes, adapter->memory.memoryHeaps[i].size);
    candidate->lacks = find_lack(adapter, info->target.subgroup_size);
}

void syx_adapter_query(VkPhysicalDevice handle, struct syx_adapter *out, struct syx_candidate *candidate)
{
    *out = (struct syx_adapter){.handle = handle, .queue_family = SYX_NONE};
    *candidate = (struct syx_candidate){.render_minor = -1};
    vkGetPhysicalDeviceProperties(handle, &out->properties);
    vkGetPhysicalDeviceFeatures(handle, &out->features);
    vkGetPhysicalDeviceMemoryProperties(handle, &out->memory);
    query_queue(out);
    if (out->properties.apiVersion >= VK_API_VERSION_1_2) {
        struct extensions extensions = find_extensions(handle);
        query_vulkan12(out, extensions);
        query_location(handle, extensions, candidate);
    }
    describe(out, candidate);
}
