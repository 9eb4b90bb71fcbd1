/* Recording dispatches and transfers. */
#include "core/base/bits.h"
#include "gpu/device/vulkan.h"

#define STAGING_SIZE (UINT64_C(8) << 20)
#define STAGING_ALIGNMENT 16

static bool begin_work(struct syx_device *device)
{
    device->stream.needs_barrier = syx_stream_begin(device);
    return device->stream.needs_barrier;
}

static bool begin_dispatch(struct syx_device *device, const struct syx_pipeline *pipeline,
                           const struct syx_launch *launch)
{
    struct syx_stream *stream = &device->stream;
    if (!begin_work(device))
        return false;
    if (stream->bound != pipeline->handle)
        device->vk.vkCmdBindPipeline(stream->recording->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     pipeline->handle);
    stream->bound = pipeline->handle;
    device->vk.vkCmdPushConstants(stream->recording->commands, device->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  sizeof *launch, launch);
    return true;
}

void syx_device_dispatch(struct syx_device *device, struct syx_pipeline *pipeline,
                         const struct syx_launch *launch, uint32_t x, uint32_t y, uint32_t z)
{
    if (x && y && z && begin_dispatch(device, pipeline, launch))
        device->vk.vkCmdDispatch(device->stream.recording->commands, x, y, z);
}

void syx_device_dispatch_indirect(struct syx_device *device, struct syx_pipeline *pipeline,
                                  const struct syx_launch *launch, const struct syx_buffer *arguments,
                                  uint64_t offset)
{
    if (begin_dispatch(device, pipeline, launch))
        device->vk.vkCmdDispatchIndirect(device->stream.recording->commands, arguments->handle, offset);
}

void syx_device_copy(struct syx_device *device, const struct syx_buffer *to, uint64_t to_offset,
                     const struct syx_buffer *from, uint64_t from_offset, uint64_t size)
{
    const VkBufferCopy copy = {from_offset, to_offset, size};
    if (size && begin_work(device))
        device->vk.vkCmdCopyBuffer(device->stream.recording->commands, from->handle, to->handle, 1, &copy);
}

void syx_device_fill(struct syx_device *device, const struct syx_buffer *to, uint64_t offset, uint64_t size,
                     uint32_t word)
{
    if (size && begin_work(device))
        device->vk.vkCmdFillBuffer(device->stream.recording->commands, to->handle, offset, size, word);
}

/* Gives a submission with room in its staging buffer, or NULL after a failure. */
static struct syx_submission *begin_upload(struct syx_device *device)
{
    struct syx_stream *stream = &device->stream;
    if (stream->recording && stream->recording->staged == STAGING_SIZE)
        syx_device_submit(device);
    struct syx_submission *submission = syx_stream_begin(device);
    struct syx_error unused;
    if (!submission || submission->staging.size ||
        !syx_buffer_create(device, SYX_BUFFER_UPLOAD, STAGING_SIZE, &submission->staging, &unused))
        return submission;
    syx_stream_keep(stream, VK_ERROR_OUT_OF_HOST_MEMORY);
    return NULL;
}

void syx_device_upload(struct syx_device *device, const struct syx_buffer *to, uint64_t offset,
                       const void *data, uint64_t size)
{
    struct syx_submission *submission;
    for (uint64_t done = 0, part; done < size && (submission = begin_upload(device)); done += part) {
        part = SYX_MIN(size - done, STAGING_SIZE - submission->staged);
        memcpy((uint8_t *)submission->staging.mapped + submission->staged, (const uint8_t *)data + done,
               part);
        syx_device_copy(device, to, offset + done, &submission->staging, submission->staged, part);
        submission->staged += syx_align_up(part, STAGING_ALIGNMENT);
    }
}
