/* What shaders report: their faults, and the pages that they wrote. */
#include "core/base/bits.h"
#include "gpu/memory/state.h"
#include "shader/runtime/page_table.h"
#include "shader/runtime/runtime.h"

#include <inttypes.h>

/* What a settle finds in the readback buffer. */
struct report {
    struct syx_status status;
    uint64_t written[SYX_WRITTEN_BYTES / sizeof(uint64_t)];
};

void syx_mirror_clear_status(struct syx_mirror *mirror)
{
    syx_device_fill(mirror->device, &mirror->status, 0, sizeof(struct syx_status), SYX_NONE);
}

static int fail_fault(uint32_t where, const char *verb, struct syx_error *error)
{
    return syx_fail(error, SYX_CRASHED, "a shader %s memory that the GPU may not, %s 0x%" PRIx64, verb,
                    where == SYX_NONE - 1 ? "at or beyond" : "in the 4 KiB at",
                    (uint64_t)where << SYX_FAULT_SHIFT);
}

/* A shader that was cut short or met something unsupported may go on to fault, so those come first. */
static int check_status(const struct syx_mirror *mirror, struct syx_status status, struct syx_error *error)
{
    if (status.loop_limit == SYX_LOOP_ENDLESS)
        return syx_fail(error, SYX_TIMEOUT, "a shader's loops had not ended after %u turns", SYX_MAX_TURNS);
    if (status.loop_limit != SYX_NONE) {
        const struct syx_device_info *info = syx_device_info(mirror->device);
        return syx_fail(error, SYX_UNSUPPORTED,
                        "a shader reached the limit of %u loop iterations that the driver (%s) imposes",
                        info->target.loop_limit, info->driver_version);
    }
    if (status.unsupported != SYX_NONE) {
        char text[256];
        syx_runtime_describe(status.unsupported, text, sizeof text);
        return syx_fail(error, SYX_UNSUPPORTED, "%s", text);
    }
    if (status.read_fault != SYX_NONE)
        return fail_fault(status.read_fault, "read", error);
    if (status.write_fault != SYX_NONE)
        return fail_fault(status.write_fault, "wrote", error);
    return 0;
}

/* A status that fails stays unchecked, so that every later check gives the first failure. */
static int check_up_to(struct syx_mirror *mirror, uint64_t end, struct syx_error *error)
{
    struct syx_late_statuses *late = &mirror->late;
    const struct syx_status *statuses = late->buffer.mapped;
    for (; late->checked < end; late->checked++) {
        size_t slot = late->checked % SYX_LATE_STATUSES;
        if (syx_device_await(mirror->device, late->tickets[slot], error) ||
            check_status(mirror, statuses[slot], error))
            return -1;
    }
    return 0;
}

int syx_mirror_confirm(struct syx_mirror *mirror, struct syx_error *error)
{
    return check_up_to(mirror, mirror->late.published, error);
}

static void take_bitmap(struct syx_mirror *mirror, const struct report *report)
{
    const uint32_t line_bits = SYX_PHYSICAL_PAGES / SYX_WRITTEN_LINES;
    for (uint32_t i = 0; i < SYX_COUNT(report->written); i++)
        for (uint64_t left = report->written[i]; left; left &= left - 1) {
            uint32_t bit = 64 * i + (uint32_t)__builtin_ctzll(left);
            syx_mirror_note_written(mirror,
                                    syx_one_page(bit % line_bits * SYX_WRITTEN_LINES + bit / line_bits));
        }
}

int syx_mirror_settle(struct syx_mirror *mirror, struct syx_error *error)
{
    struct syx_device *device = mirror->device;
    const struct report *report = mirror->readback.mapped;
    uint64_t bitmap_size = mirror->bitmap_unread ? sizeof report->written : 0;
    syx_device_barrier(device);
    syx_device_copy(device, &mirror->readback, offsetof(struct report, status), &mirror->status, 0,
                    sizeof report->status);
    syx_device_copy(device, &mirror->readback, offsetof(struct report, written), &mirror->status,
                    SYX_WRITTEN_OFFSET, bitmap_size);
    syx_device_barrier(device);
    syx_mirror_clear_status(mirror);
    syx_device_fill(device, &mirror->status, SYX_WRITTEN_OFFSET, bitmap_size, 0);
    if (syx_device_wait(device, error) < 0 || check_up_to(mirror, mirror->late.asked, error))
        return -1;

    if (bitmap_size)
        take_bitmap(mirror, report);
    mirror->bitmap_unread = false;
    return check_status(mirror, report->status, error);
}

int syx_mirror_settle_later(struct syx_mirror *mirror, struct syx_error *error)
{
    struct syx_late_statuses *late = &mirror->late;
    if (mirror->bitmap_unread)
        return syx_mirror_settle(mirror, error);
    if (late->asked >= SYX_LATE_STATUSES && check_up_to(mirror, late->asked - SYX_LATE_STATUSES + 1, error))
        return -1;
    size_t slot = late->asked++ % SYX_LATE_STATUSES;
    syx_device_barrier(mirror->device);
    syx_device_copy(mirror->device, &late->buffer, slot * sizeof(struct syx_status), &mirror->status, 0,
                    sizeof(struct syx_status));
    late->tickets[slot] = syx_device_ticket(mirror->device);
    syx_device_barrier(mirror->device);
    syx_device_offer(mirror->device);
    return 0;
}
