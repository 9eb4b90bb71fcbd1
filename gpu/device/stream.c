/* Submitting commands and waiting for them. A few command buffers take turns, so the host runs ahead. */
#include "core/base/profile.h"
#include "gpu/device/vulkan.h"

/* Waking from a driver's sleep takes longer than a small batch does. */
#define POLL_NS 2000000

#define WORK_STAGES                                                          \
    (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT | \
     VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT)
#define WORK_WRITES (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)
#define WORK_READS \
    (VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT)

bool syx_stream_keep(struct syx_stream *stream, VkResult result)
{
    if (stream->failure == VK_SUCCESS && result < VK_SUCCESS)
        stream->failure = result;
    return stream->failure == VK_SUCCESS;
}

static void create_submission(struct syx_device *device, struct syx_submission *submission)
{
    struct syx_stream *stream = &device->stream;
    const struct VolkDeviceTable *vk = &device->vk;
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
        .queueFamilyIndex = device->adapter.queue_family,
    };
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkQueryPoolCreateInfo timestamps = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = SYX_TIMESTAMPS,
    };
    if (syx_stream_keep(stream, vk->vkCreateCommandPool(device->handle, &pool, NULL, &submission->pool)) &&
        syx_stream_keep(stream, vk->vkCreateFence(device->handle, &fence, NULL, &submission->fence)) &&
        syx_stream_keep(stream,
                        vk->vkCreateQueryPool(device->handle, &timestamps, NULL, &submission->timestamps))) {
        const VkCommandBufferAllocateInfo commands = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = submission->pool,
            .commandBufferCount = 1,
        };
        syx_stream_keep(stream,
                        vk->vkAllocateCommandBuffers(device->handle, &commands, &submission->commands));
    }
}

int syx_stream_open(struct syx_device *device, struct syx_error *error)
{
    struct syx_stream *stream = &device->stream;
    device->vk.vkGetDeviceQueue(device->handle, device->adapter.queue_family, 0, &stream->queue);
    for (size_t i = 0; i < SYX_SUBMISSIONS; i++)
        create_submission(device, &stream->submissions[i]);
    return syx_vulkan_check(stream->failure, "create a command buffer", error);
}

void syx_stream_close(struct syx_device *device)
{
    syx_stream_drain(device);
    for (size_t i = 0; i < SYX_SUBMISSIONS; i++) {
        struct syx_submission *submission = &device->stream.submissions[i];
        syx_buffer_destroy(device, &submission->staging);
        device->vk.vkDestroyCommandPool(device->handle, submission->pool, NULL);
        device->vk.vkDestroyFence(device->handle, submission->fence, NULL);
        device->vk.vkDestroyQueryPool(device->handle, submission->timestamps, NULL);
    }
}

/* Returns whether it had to wait. */
static bool wait_for_fence(struct syx_device *device, VkFence fence)
{
    const struct VolkDeviceTable *vk = &device->vk;
    if (vk->vkGetFenceStatus(device->handle, fence) == VK_SUCCESS)
        return false;
    for (uint64_t end = syx_wall_ns() + (device->info.is_cpu ? 0 : POLL_NS); syx_wall_ns() < end;)
        if (vk->vkGetFenceStatus(device->handle, fence) == VK_SUCCESS)
            return true;
    syx_stream_keep(&device->stream, vk->vkWaitForFences(device->handle, 1, &fence, VK_TRUE, UINT64_MAX));
    return true;
}

static void retire(struct syx_device *device, struct syx_submission *submission)
{
    struct syx_stream *stream = &device->stream;
    bool waited = wait_for_fence(device, submission->fence);
    if (syx_stream_keep(stream, device->vk.vkResetFences(device->handle, 1, &submission->fence)) &&
        syx_stream_keep(stream, device->vk.vkResetCommandPool(device->handle, submission->pool, 0)))
        syx_stream_add_times(device, submission, waited);
    submission->ticket = submission->place = submission->staged = submission->timestamp_count = 0;
}

/* Returns NULL if none is on the queue. */
static struct syx_submission *oldest(struct syx_stream *stream)
{
    struct syx_submission *found = NULL;
    for (struct syx_submission *each = stream->submissions; each < stream->submissions + SYX_SUBMISSIONS;
         each++)
        if (each->place && (!found || each->place < found->place))
            found = each;
    return found;
}

static struct syx_submission *with_ticket(struct syx_stream *stream, uint64_t ticket)
{
    for (size_t i = 0; i < SYX_SUBMISSIONS; i++)
        if (stream->submissions[i].ticket == ticket)
            return &stream->submissions[i];
    return NULL;
}

struct syx_submission *syx_stream_begin(struct syx_device *device)
{
    static const VkCommandBufferBeginInfo once = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    struct syx_stream *stream = &device->stream;
    if (stream->recording || stream->failure != VK_SUCCESS)
        return stream->recording;
    struct syx_submission *submission = with_ticket(stream, 0);
    if (!submission)
        retire(device, submission = oldest(stream));
    if (!syx_stream_keep(stream, device->vk.vkBeginCommandBuffer(submission->commands, &once)))
        return NULL;
    submission->ticket = ++stream->tickets;
    stream->recording = submission;
    stream->bound = VK_NULL_HANDLE;
    syx_stream_stamp(device, stream->timing);
    return submission;
}

static void record_barrier(struct syx_device *device, VkPipelineStageFlags stages, VkAccessFlags accesses)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = WORK_WRITES,
        .dstAccessMask = WORK_READS | WORK_WRITES | accesses,
    };
    device->vk.vkCmdPipelineBarrier(device->stream.recording->commands, WORK_STAGES, WORK_STAGES | stages, 0,
                                    1, &barrier, 0, NULL, 0, NULL);
    device->stream.needs_barrier = false;
}

void syx_device_barrier(struct syx_device *device)
{
    if (device->stream.needs_barrier)
        record_barrier(device, 0, 0);
}

static void run_sequel(struct syx_device *device)
{
    struct syx_stream *stream = &device->stream;
    syx_sequel *sequel = stream->sequel;
    struct syx_timing timing = stream->timing;
    stream->sequel = NULL;
    if (sequel)
        sequel(stream->sequel_argument);
    stream->timing = timing;
}

void syx_device_submit(struct syx_device *device)
{
    struct syx_stream *stream = &device->stream;
    struct syx_submission *submission = stream->recording;
    if (!submission)
        return;
    record_barrier(device, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    syx_stream_stamp(device, (struct syx_timing){0});
    VkResult ended = device->vk.vkEndCommandBuffer(submission->commands);
    stream->recording = NULL;
    run_sequel(device);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &submission->commands,
    };
    if (syx_stream_keep(stream, ended) &&
        syx_stream_keep(stream, device->vk.vkQueueSubmit(stream->queue, 1, &submit, submission->fence)))
        submission->place = ++stream->places;
}

void syx_device_defer(struct syx_device *device, syx_sequel *sequel, void *argument)
{
    syx_device_submit(device);
    run_sequel(device);
    device->stream.sequel = sequel;
    device->stream.sequel_argument = argument;
}

void syx_device_offer(struct syx_device *device)
{
    if (!device->stream.sequel)
        syx_device_submit(device);
}

uint64_t syx_device_ticket(const struct syx_device *device)
{
    return device->stream.recording ? device->stream.recording->ticket : 0;
}

static int check(const struct syx_device *device, struct syx_error *error)
{
    return syx_vulkan_check(device->stream.failure, "run commands on the GPU", error);
}

int syx_device_await(struct syx_device *device, uint64_t ticket, struct syx_error *error)
{
    struct syx_stream *stream = &device->stream;
    const struct syx_submission *submission = with_ticket(stream, ticket);
    if (submission == stream->recording && submission)
        syx_device_submit(device);
    while (submission && submission->place)
        retire(device, oldest(stream));
    return check(device, error);
}

void syx_stream_drain(struct syx_device *device)
{
    syx_device_submit(device);
    run_sequel(device);
    for (struct syx_submission *submission; (submission = oldest(&device->stream));)
        retire(device, submission);
}

int syx_device_wait(struct syx_device *device, struct syx_error *error)
{
    syx_stream_drain(device);
    device->stream.timing = (struct syx_timing){0};
    return check(device, error);
}
