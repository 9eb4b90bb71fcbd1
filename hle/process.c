#include "hle/runtime.h"

#include "gpu/gpu.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STATICS_SIZE = 64 << 20, FORCE_SWITCH_MS = 5000 };

struct syx_process *syx_current;

struct syx_span syx_process_map(const struct syx_process *process, uint64_t size, unsigned access,
                                const char *name, struct syx_error *error)
{
    const struct syx_mapping mapping = {
        .kind = SYX_MEMORY_SYSTEM, .size = syx_align_up(size, SYX_PAGE_SIZE), .access = access, .name = name};
    uint64_t address = syx_memory_map(process->options.memory, &mapping, error);
    return (struct syx_span){address, address ? mapping.size : 0};
}

void syx_process_unmap(const struct syx_process *process, struct syx_span span)
{
    struct syx_error ignored; /* at worst the addresses stay taken */
    if (span.size)
        syx_memory_unmap(process->options.memory, span.address, span.size, &ignored);
}

static int create_libraries(struct syx_process *process, struct syx_error *error)
{
    for (size_t i = 0; i < syx_library_count; i++)
        process->states[i] = syx_alloc(1, SYX_MAX(syx_libraries[i]->state_size, 1));
    for (size_t i = 0; i < syx_library_count; i++, process->libraries_created++)
        if (syx_libraries[i]->create && syx_libraries[i]->create(process->states[i], error))
            return -1;
    return 0;
}

static int load(struct syx_process *process, struct syx_error *error)
{
    if (syx_sched_init(&process->sched, process->options.seed, process->options.cpus, error) ||
        syx_modules_create(process, error))
        return -1;
    process->statics = syx_process_map(process, STATICS_SIZE, SYX_CPU_RW, "library data", error);
    if (!process->statics.address)
        return -1;
    process->canary = syx_random();
    syx_process_set_arguments(process);
    if (create_libraries(process, error) || syx_modules_link(process, error))
        return -1;
    return syx_process_start(process, error);
}

struct syx_process *syx_process_create(const struct syx_process_options *options, struct syx_error *error)
{
    struct syx_process *process = syx_alloc(1, sizeof *process);
    process->options = *options;
    process->options.cpus = SYX_MAX(options->cpus, 1);
    if (!options->force_switch_ms)
        process->options.force_switch_ms = FORCE_SWITCH_MS;
    process->random = options->seed;
    process->trace.file = options->trace;
    process->states = (void **)syx_alloc(syx_library_count, sizeof *process->states);
    syx_exports_create(&process->exports);
    syx_current = process;
    if (load(process, error)) {
        syx_error_prefix(error, "%s", options->app->path);
        syx_process_destroy(process);
        return NULL;
    }
    return process;
}

void syx_process_destroy(struct syx_process *process)
{
    if (!process)
        return;
    for (size_t i = process->libraries_created; i-- > 0;)
        if (syx_libraries[i]->destroy)
            syx_libraries[i]->destroy(process->states[i]);
    for (size_t i = 0; i < syx_library_count; i++)
        free(process->states[i]);
    while (process->threads.count)
        syx_thread_destroy(process->threads.items[process->threads.count - 1]);
    syx_modules_destroy(process);
    for (size_t i = 0; i < process->result.threads.count; i++) {
        free(process->result.threads.items[i].backtrace.items);
        free(process->result.threads.items[i].last_calls.items);
    }
    free(process->result.threads.items);
    free(process->result.unsupported.items);
    free(process->threads.items);
    free((void *)process->states);
    syx_arena_free(&process->texts);
    syx_exports_destroy(&process->exports);
    syx_sched_release(&process->sched);
    free(process);
    syx_current = NULL;
}

static void set_limit(struct syx_process *process)
{
    const struct syx_process_options *options = &process->options;
    struct syx_sched *sched = &process->sched;
    sched->limit = options->most_virtual_ns ? options->most_virtual_ns : SYX_FOREVER;
    if (options->stall_ns)
        sched->limit = SYX_MIN(sched->limit, sched->now + options->stall_ns);
}

void syx_note_flip(void)
{
    syx_current->flips++;
    set_limit(syx_current);
}

static void describe_limit(struct syx_process *process)
{
    const struct syx_process_options *options = &process->options;
    struct syx_error *end = &process->result.end;
    double stall = (double)options->stall_ns / SYX_SECOND;
    if (process->sched.limit == options->most_virtual_ns)
        syx_error_set(end, SYX_TIMEOUT, "the limit of %g virtual seconds passed:",
                      (double)options->most_virtual_ns / SYX_SECOND);
    else if (process->flips)
        syx_error_set(end, SYX_TIMEOUT, "no flip came for %g virtual seconds after frame %" PRIu64 ":", stall,
                      process->flips);
    else
        syx_error_set(end, SYX_TIMEOUT, "no flip came in the first %g virtual seconds:", stall);
}

/* The guest may have run ahead of a shader's fault, which is then how the run ended. */
static bool gpu_failed_before(struct syx_process *process)
{
    struct syx_error error;
    if (!process->options.gpu || !syx_gpu_confirm(process->options.gpu, &error))
        return false;
    process->result.end = error;
    process->result.exited = false;
    return true;
}

static void conclude(struct syx_process *process, enum syx_sched_end end)
{
    struct syx_process_result *result = &process->result;
    result->stopped = end == SYX_SCHED_STOPPED;
    if (end == SYX_SCHED_DEADLOCK)
        syx_process_describe_deadlock(process);
    else if (end == SYX_SCHED_OVERDUE)
        describe_limit(process);
    else if (result->stopped)
        result->end = (struct syx_error){.outcome = SYX_TIMEOUT};
    if (end == SYX_SCHED_OVERDUE || result->stopped)
        syx_process_describe_activity(process);
    if (result->end.outcome == SYX_UNSUPPORTED && !result->unsupported.count)
        *SYX_PUSH(&result->unsupported) = (struct syx_unsupported_item){result->end.message, 1};
    result->virtual_time_ns = process->sched.now;
    syx_process_report_threads(process);

    struct syx_error error;
    if (syx_trace_finish(&process->trace, &error) && result->end.outcome == SYX_PASSED)
        result->end = error;
}

const struct syx_process_result *syx_process_run(struct syx_process *process)
{
    const struct syx_cpu_options options = {
        .gate = process->gate,
        .hooks = syx_process_hooks,
        .memory = process->options.memory,
        .stop = &process->sched.stop,
        .interrupt_ms = process->options.force_switch_ms,
        .debugger = process->options.debugger ? &process->options.debugger->cpu : NULL,
        .count = process->options.cpus,
        .work = syx_sched_work,
        .context = &process->sched};
    if (options.count > 1)
        syx_mark_unrepeatable("guest threads ran in parallel, on %u CPUs", options.count);
    set_limit(process);
    struct syx_error error;
    process->running = true;
    int failed = syx_machine_run(&options, &error);
    process->running = false;
    if (failed)
        process->result.end = error;
    else
        conclude(process, gpu_failed_before(process) ? SYX_SCHED_ENDED : process->sched.end);
    return &process->result;
}

void syx_process_stop(struct syx_process *process)
{
    atomic_store(&process->sched.stop, true);
}
