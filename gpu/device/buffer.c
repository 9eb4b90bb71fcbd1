/* Buffers, each with an allocation of its own: they are few and large. */
#include "core/base/bits.h"
#include "gpu/device/vulkan.h"

#include <inttypes.h>
#include <sys/mman.h>

#define HOST_PAGE 4096
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define IMPORT_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

static const struct {
    VkMemoryPropertyFlags required, preferred;
} kinds[] = {
    [SYX_BUFFER_DEVICE] = {0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
    [SYX_BUFFER_UPLOAD] = {MAPPABLE, 0},
    [SYX_BUFFER_READBACK] = {MAPPABLE, VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
    [SYX_BUFFER_ZEROED] = {0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
};

/* Drivers list the plainest and fastest types first. */
static uint32_t find_type(const struct syx_device *device, uint32_t allowed, VkMemoryPropertyFlags flags)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->adapter.memory;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++)
        if (syx_bit(allowed, i) && (memory->memoryTypes[i].propertyFlags & flags) == flags)
            return i;
    return SYX_NONE;
}

static VkResult create_handle(struct syx_device *device, struct syx_buffer *buffer)
{
    const VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = IMPORT_TYPE,
    };
    const VkBufferCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = buffer->imported ? &external : NULL,
        .size = syx_align_up(SYX_MAX(buffer->size, 1), sizeof(uint32_t)),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer handle;
    VkResult result = device->vk.vkCreateBuffer(device->handle, &create, NULL, &handle);
    if (result == VK_SUCCESS)
        buffer->handle = handle;
    return result;
}

static VkResult allocate(struct syx_device *device, enum syx_buffer_kind kind, struct syx_buffer *buffer)
{
    VkMemoryRequirements needs;
    device->vk.vkGetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    uint32_t type = find_type(device, needs.memoryTypeBits, kinds[kind].required | kinds[kind].preferred);
    if (type == SYX_NONE)
        type = find_type(device, needs.memoryTypeBits, kinds[kind].required);
    if (type == SYX_NONE)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    const VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = IMPORT_TYPE,
        .pHostPointer = buffer->imported,
    };
    const VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .pNext = buffer->imported ? &import : NULL,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &flags,
        .allocationSize = buffer->imported ? syx_align_up(needs.size, HOST_PAGE) : needs.size,
        .memoryTypeIndex = type,
    };
    VkDeviceMemory memory;
    VkResult result = device->vk.vkAllocateMemory(device->handle, &allocation, NULL, &memory);
    if (result != VK_SUCCESS)
        return result;
    buffer->memory = memory;
    return device->vk.vkBindBufferMemory(device->handle, buffer->handle, memory, 0);
}

static VkResult create(struct syx_device *device, enum syx_buffer_kind kind, struct syx_buffer *buffer)
{
    /* Filling a CPU device's buffer would commit all of it. Fresh host pages are zeros for nothing. */
    if (kind == SYX_BUFFER_ZEROED && device->info.is_cpu && device->adapter.imports_host_memory) {
        void *pages = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (pages == MAP_FAILED)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        buffer->imported = pages;
    }
    VkResult result = create_handle(device, buffer);
    if (result == VK_SUCCESS)
        result = allocate(device, kind, buffer);
    if (result == VK_SUCCESS && kinds[kind].required == MAPPABLE)
        result = device->vk.vkMapMemory(device->handle, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
    return result;
}

int syx_buffer_create(struct syx_device *device, enum syx_buffer_kind kind, uint64_t size,
                      struct syx_buffer *out, struct syx_error *error)
{
    *out = (struct syx_buffer){.size = size};
    if (syx_vulkan_check(create(device, kind, out), "allocate it", error) < 0) {
        syx_buffer_destroy(device, out);
        return syx_fail_within(error, "a Vulkan buffer of %" PRIu64 " bytes", size);
    }
    const VkBufferDeviceAddressInfo address = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = out->handle,
    };
    out->address = device->vk.vkGetBufferDeviceAddress(device->handle, &address);
    if (kind == SYX_BUFFER_ZEROED && !out->imported)
        syx_device_fill(device, out, 0, syx_align_up(size, sizeof(uint32_t)), 0);
    return 0;
}

void syx_buffer_destroy(struct syx_device *device, struct syx_buffer *buffer)
{
    if (buffer->address)
        syx_stream_drain(device);
    if (buffer->handle)
        device->vk.vkDestroyBuffer(device->handle, buffer->handle, NULL);
    if (buffer->memory)
        device->vk.vkFreeMemory(device->handle, buffer->memory, NULL);
    if (buffer->imported)
        munmap(buffer->imported, buffer->size);
    *buffer = (struct syx_buffer){0};
}
