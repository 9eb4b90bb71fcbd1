#include "cli/supervisor/report.h"

#include "cli/supervisor/goldens.h"
#include "config.h"
#include "core/base/bits.h"
#include "core/base/file.h"
#include "core/loader/elf.h"
#include "gpu/gpu.h"
#include "hle/process.h"

#include <cpuid.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define SET json_object_set_new

static json_t *count(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static json_t *known_text(const char *text)
{
    return syx_json_text(*text ? text : NULL);
}

json_t *syx_report_device(const struct syx_device_info *device)
{
    json_t *object = json_object();
    SET(object, "name", syx_json_text(device->name));
    SET(object, "driver", known_text(device->driver));
    SET(object, "driver_version", known_text(device->driver_version));
    SET(object, "cpu", json_boolean(device->is_cpu));
    SET(object, "uuid", known_text(device->uuid));
    SET(object, "pci_address", known_text(device->pci_address));
    SET(object, "render_node", known_text(device->render_node));
    return json_pack("{so}", "device", object);
}

json_t *syx_report_gpu(const struct syx_gpu_stats *stats)
{
    json_t *object = json_object(), *host = json_object(), *device = json_object();
    SET(object, "draws", count(stats->draws));
    SET(object, "dispatches", count(stats->dispatches));
    SET(object, "batches", count(stats->batches));
    SET(object, "rounds", count(stats->rounds));
    SET(object, "primitives", count(stats->primitives));
    SET(object, "shaders_compiled", count(stats->shaders_compiled));
    SET(object, "cache_hits", count(stats->cache_hits));
    SET(object, "textures_decoded", count(stats->textures_decoded));
    for (enum syx_gpu_stage stage = 0; stage < SYX_GPU_STAGES; stage++)
        SET(stage < SYX_GPU_TRANSFER ? host : device, syx_gpu_stage_name(stage),
            syx_json_milliseconds(stats->stage_ns[stage]));
    SET(object, "stages_ms", host);
    SET(object, "device_stages_ms", device);
    return json_pack("{so}", "stats", object);
}

json_t *syx_report_place(const struct syx_stack_frame *frame)
{
    return json_pack("{so so so so}", "address", syx_json_address(frame->address), "module",
                     syx_json_text(frame->module), "symbol", syx_json_text(frame->symbol), "offset",
                     syx_json_address(frame->offset));
}

static json_t *describe_call(const struct syx_call_report *call)
{
    json_t *object = json_object(), *arguments = json_array();
    for (size_t i = 0; i < SYX_COUNT(call->arguments); i++)
        json_array_append_new(arguments, syx_json_address(call->arguments[i]));
    SET(object, "name", syx_json_text(call->name));
    SET(object, "count", count(call->count));
    SET(object, "arguments", arguments);
    SET(object, "returned", json_boolean(call->returned));
    SET(object, "result", call->has_result ? syx_json_address(call->result) : json_null());
    SET(object, "virtual_time_ns", count(call->virtual_time_ns));
    SET(object, "caller", syx_report_place(&call->caller));
    return object;
}

json_t *syx_report_thread(const struct syx_thread_report *thread)
{
    json_t *object = json_object(), *registers = json_object(), *backtrace = json_array(),
           *calls = json_array();
    for (size_t i = 0; i < SYX_REGISTERS; i++)
        SET(registers, syx_register_names[i], syx_json_address(thread->registers[i]));
    for (size_t i = 0; i < thread->backtrace.count; i++)
        json_array_append_new(backtrace, syx_report_place(&thread->backtrace.items[i]));
    for (size_t i = 0; i < thread->last_calls.count; i++)
        json_array_append_new(calls, describe_call(&thread->last_calls.items[i]));
    SET(object, "id", count(thread->id));
    SET(object, "name", syx_json_text(thread->name));
    SET(object, "state", syx_json_text(thread->state));
    SET(object, "waits_for", syx_json_text(thread->waits_for));
    SET(object, "held_by", thread->held_by ? count(thread->held_by) : json_null());
    SET(object, "call", syx_json_text(thread->call));
    SET(object, "registers", registers);
    SET(object, "backtrace", backtrace);
    SET(object, "last_calls", calls);
    return object;
}

json_t *syx_report_process(const struct syx_process_result *result, uint64_t load_ns, uint64_t run_ns)
{
    json_t *object = json_object(), *threads = json_array(), *unsupported = json_array();
    for (size_t i = 0; i < result->threads.count; i++)
        json_array_append_new(threads, syx_report_thread(&result->threads.items[i]));
    for (size_t i = 0; i < result->unsupported.count; i++) {
        const struct syx_unsupported_item *item = &result->unsupported.items[i];
        json_array_append_new(unsupported, json_pack("{so so}", "what", syx_json_text(item->what), "count",
                                                     count(item->count)));
    }
    SET(object, "guest_exit", result->exited ? json_integer(result->guest_exit) : json_null());
    SET(object, "repeatable", json_boolean(!result->unrepeatable));
    SET(object, "repeatable_reason", syx_json_text(result->unrepeatable));
    SET(object, "threads", threads);
    SET(object, "unsupported", unsupported);
    SET(object, "stats",
        json_pack("{so so s{so so}}", "virtual_time_ns", count(result->virtual_time_ns), "calls",
                  count(result->calls), "stages_ms", "load", syx_json_milliseconds(load_ns), "guest",
                  syx_json_milliseconds(run_ns)));
    return object;
}

static json_t *describe_host(void)
{
    unsigned brand[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2], &brand[4 * i + 3]);
    char *processor = (char *)brand;
    for (size_t end = strlen(processor); end && processor[end - 1] == ' ';)
        processor[--end] = 0;
    struct utsname names;
    return json_pack("{ss so so sn sn}", "version", PACKAGE_VERSION, "processor",
                     known_text(processor + strspn(processor, " ")), "kernel",
                     syx_json_text(uname(&names) ? NULL : names.release), "landlock", "file_io");
}

static json_t *describe_options(const struct syx_plan *plan)
{
    json_t *options = syx_command_settings(plan->command, plan->settings), *arguments = json_array();
    /* Where a report goes is not part of the run, and would keep two reports from being equal. */
    json_object_del(options, "report");
    for (const char *const *argument = plan->arguments; argument && *argument; argument++)
        json_array_append_new(arguments, syx_json_text(*argument));
    SET(options, "arguments", arguments);
    return options;
}

static json_t *describe_difference(const struct syx_frame_record *frame, const char *dump)
{
    json_t *object = json_pack("{sb}", "matches", !frame->failure);
    if (frame->compared)
        json_object_update_new(object, syx_difference_json(&frame->difference));
    if (frame->failure && frame->golden)
        SET(object, "golden", syx_json_text(frame->golden));
    if (frame->failure)
        SET(object, "message", syx_json_text(frame->failure->message));
    if (frame->diff_written)
        SET(object, "file", syx_json_take(syx_goldens_diff_path(dump, frame->facts.index)));
    return object;
}

static json_t *describe_frames(const struct syx_record *record, const char *dump)
{
    json_t *list = json_array();
    for (size_t i = 0; i < record->frames.count; i++) {
        const struct syx_frame_record *frame = record->frames.items[i];
        json_t *object = json_object();
        SET(object, "index", count(frame->facts.index));
        SET(object, "width", count(frame->facts.width));
        SET(object, "height", count(frame->facts.height));
        SET(object, "hash", syx_json_hash(frame->facts.hash));
        SET(object, "virtual_time_ns", count(frame->facts.virtual_time_ns));
        if (frame->dumped)
            SET(object, "file", syx_json_take(syx_format("%s/" SYX_FRAME_NAME, dump, frame->facts.index)));
        if (frame->compared || frame->judged || frame->failure)
            SET(object, "diff", describe_difference(frame, dump));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *describe_run(const struct syx_plan *plan, const struct syx_record *record,
                            const struct syx_error *verdict)
{
    /* This fixes the order of the members, and the values of those that the worker may never send. */
    json_t *report =
        json_pack("{ss si sn sn sn sn sn so sn sn sb sn sn s[] s[] s{so so}}", "format", "sycorax-report",
                  "version", 1, "outcome", "message", "guest_exit", "app", "device", "host", describe_host(),
                  "sandbox", "options", "repeatable", true, "repeatable_reason", "frames", "threads",
                  "unsupported", "stats", "wall_ms", syx_json_milliseconds(syx_wall_ns() - record->start_ns),
                  "peak_memory_bytes", count(record->peak_bytes));
    json_object_update_recursive(report, record->members);
    SET(report, "outcome", json_string(syx_outcome_name(verdict->outcome)));
    SET(report, "message", syx_json_text(verdict->message));
    SET(report, "app", plan->app ? syx_json_app(plan->app) : json_null());
    if (plan->capture)
        SET(report, "capture",
            json_pack("{so so sO}", "path", syx_json_text(plan->capture->path), "hash",
                      syx_json_hash(plan->capture->hash), "recorded", plan->capture->info));
    if (record->updated)
        json_object_set(report, "updated", record->updated);
    SET(report, "options", describe_options(plan));
    SET(report, "frames", describe_frames(record, plan->settings->dump));
    if (verdict->outcome == SYX_PASSED)
        SET(report, "threads", json_array());
    if (record->stopped && json_is_true(json_object_get(report, "repeatable"))) {
        SET(report, "repeatable", json_false());
        SET(report, "repeatable_reason", json_string("the run was stopped from outside, at no fixed point"));
    }
    return report;
}

static bool is_program(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    uint8_t magic[SELFMAG] = {0};
    struct syx_bytes start = {magic, fread(magic, 1, sizeof magic, file)};
    fclose(file);
    return !memcmp(magic, ELFMAG, SELFMAG) || syx_is_self(&start) || syx_is_capture(path);
}

int syx_report_write(const struct syx_plan *plan, const struct syx_record *record,
                     const struct syx_error *verdict, struct syx_error *error)
{
    const char *path = plan->settings->report;
    if (!path)
        return 0;
    /* In "run --report APP" the file's name was forgotten, and bad usage is reported too. */
    if (is_program(path))
        return syx_fail(error, SYX_INVALID, "--report would overwrite the program %s", path);
    json_t *report = describe_run(plan, record, verdict);
    int result = syx_parent_create(path, error) ? -1 : syx_json_write(path, report, error);
    json_decref(report);
    return result;
}
