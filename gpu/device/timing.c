/* The device's time in each stage, from timestamps. */
#include "core/base/bits.h"
#include "core/base/profile.h"
#include "gpu/device/vulkan.h"

void syx_stream_stamp(struct syx_device *device, struct syx_timing timing)
{
    struct syx_submission *submission = device->stream.recording;
    uint32_t count = submission->timestamp_count;
    if (!device->adapter.timestamp_bits ||
        timing.total_ns == (count ? submission->timings[count - 1].total_ns : NULL))
        return;
    if (!count)
        device->vk.vkCmdResetQueryPool(submission->commands, submission->timestamps, 0, SYX_TIMESTAMPS);
    device->vk.vkCmdWriteTimestamp(submission->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                   submission->timestamps, count);
    submission->timings[submission->timestamp_count++] = timing;
}

void syx_device_time(struct syx_device *device, uint64_t *total_ns, const char *name)
{
    struct syx_stream *stream = &device->stream;
    /* One is kept for the end of the buffer. */
    if (stream->recording && stream->recording->timestamp_count + 1 >= SYX_TIMESTAMPS)
        syx_device_submit(device);
    stream->timing.total_ns = total_ns;
    stream->timing.name = name;
    if (stream->recording)
        syx_stream_stamp(device, stream->timing);
}

static int64_t to_ns(const struct syx_device *device, int64_t ticks)
{
    return (int64_t)((double)ticks * device->adapter.properties.limits.timestampPeriod);
}

/* The two clocks are matched whenever the host sees a submission end, and none can end in the future. */
static void match_clocks(struct syx_device *device, uint64_t last_tick, bool just_ended)
{
    struct syx_stream *stream = &device->stream;
    int64_t offset = (int64_t)syx_profile_now() - to_ns(device, (int64_t)last_tick);
    if (just_ended || !stream->clock_offset_ns || offset < stream->clock_offset_ns)
        stream->clock_offset_ns = offset;
}

static void add_span(struct syx_device *device, const char *name, uint64_t tick, uint64_t span_ns)
{
    struct syx_stream *stream = &device->stream;
    uint64_t start_ns = (uint64_t)(to_ns(device, (int64_t)tick) + stream->clock_offset_ns);
    start_ns = SYX_MAX(start_ns, stream->profiled_ns);
    stream->profiled_ns = start_ns + span_ns;
    syx_profile_device_span(name, start_ns, stream->profiled_ns);
}

void syx_stream_add_times(struct syx_device *device, const struct syx_submission *submission, bool just_ended)
{
    uint64_t ticks[SYX_TIMESTAMPS];
    uint32_t count = submission->timestamp_count;
    if (!count || !syx_stream_keep(&device->stream,
                                   device->vk.vkGetQueryPoolResults(
                                       device->handle, submission->timestamps, 0, count, sizeof ticks, ticks,
                                       sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)))
        return;
    bool profiles = syx_profile_now();
    if (profiles)
        match_clocks(device, ticks[count - 1], just_ended);
    /* The counter wraps at its own width, and a driver may take two stamps out of order. */
    unsigned spare_bits = 64 - device->adapter.timestamp_bits;
    for (uint32_t i = 0; i + 1 < count; i++) {
        const struct syx_timing *timing = &submission->timings[i];
        int64_t span_ns = to_ns(device, (int64_t)((ticks[i + 1] - ticks[i]) << spare_bits) >> spare_bits);
        if (!timing->total_ns || span_ns <= 0)
            continue;
        *timing->total_ns += (uint64_t)span_ns;
        if (profiles)
            add_span(device, timing->name, ticks[i], (uint64_t)span_ns);
    }
}
