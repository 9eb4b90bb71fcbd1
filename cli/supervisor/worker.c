#include "cli/supervisor/worker.h"

#include "cli/debug/agent.h"
#include "cli/sandbox/sandbox.h"
#include "cli/supervisor/frames.h"
#include "cli/supervisor/replayer.h"
#include "cli/supervisor/report.h"
#include "core/base/bits.h"
#include "core/base/log.h"
#include "core/memory/memory.h"
#include "gpu/capture/recorder.h"
#include "gpu/inspect/dump.h"
#include "hle/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Looks for a text in what one stream prints, where it may come in pieces. */
struct watch {
    const char *wanted;
    int stream;
    bool fails;
    char *window; /* the end of the output; has room for twice the text */
    size_t used;
};

struct worker {
    const struct syx_plan *plan;
    struct syx_channel channel;
    struct syx_process_options options;
    struct syx_gpu_options gpu;
    struct syx_capture_writer recording;
    struct syx_process *process;
    struct syx_frames *frames;
    SYX_ARRAY(struct watch) watches; /* those that fail the run come first */
    const struct watch *found;
    uint64_t printed;
    struct syx_error trouble; /* for which the guest was stopped */
    int landlock;
    bool disinherited;
    struct syx_ending ending;
};

static void add_watch(struct worker *worker, const char *wanted, bool fails)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        *SYX_PUSH(&worker->watches) = (struct watch){wanted, stream, fails, syx_alloc(strlen(wanted), 2), 0};
}

static bool watch_for(struct watch *watch, const char *text, size_t size)
{
    size_t length = strlen(watch->wanted);
    while (size) {
        size_t piece = SYX_MIN(size, length);
        memcpy(watch->window + watch->used, text, piece);
        size_t filled = watch->used + piece;
        if (memmem(watch->window, filled, watch->wanted, length))
            return true;
        watch->used = SYX_MIN(filled, length);
        memmove(watch->window, watch->window + filled - watch->used, watch->used);
        text += piece;
        size -= piece;
    }
    return false;
}

static bool pass_output(void *context, int stream, const char *text, size_t size)
{
    struct worker *worker = context;
    uint64_t most = worker->plan->settings->max_output;
    if (most && (worker->printed += size) > most << 20)
        return syx_fail(&worker->trouble, SYX_TIMEOUT,
                        "the guest printed more than the %" PRIu64 " MiB of --max-output", most);
    if (!worker->options.debugger && syx_write_all(stream, text, size))
        return syx_fail(&worker->trouble, SYX_HOST_ERROR, "the guest's output: %s", strerror(errno));
    for (size_t i = 0; i < worker->watches.count && !worker->found; i++)
        if (worker->watches.items[i].stream == stream && watch_for(&worker->watches.items[i], text, size))
            worker->found = &worker->watches.items[i];
    return worker->found;
}

/* Reported from a thread of its own, so that the report names the device even if its driver crashes. */
static void *report_device(void *context)
{
    struct worker *worker = context;
    struct syx_device_info device;
    struct syx_error unused; /* it matters only to a guest that draws, and ends that one's run */
    if (!syx_gpu_device(worker->options.gpu, &device, &unused))
        syx_channel_report(&worker->channel, syx_report_device(&device));
    return NULL;
}

static void *await_stop(void *context)
{
    struct worker *worker = context;
    char byte;
    TEMP_FAILURE_RETRY(read(worker->channel.socket, &byte, 1));
    syx_process_stop(worker->process);
    return NULL;
}

static int start_thread(pthread_t *thread, void *(*function)(void *), struct worker *worker,
                        struct syx_error *error)
{
    int cause = pthread_create(thread, NULL, function, worker);
    return cause ? syx_fail(error, SYX_HOST_ERROR, "cannot start a thread: %s", strerror(cause)) : 0;
}

static void refuse_write(void *context, const struct syx_error *reason)
{
    struct worker *worker = context;
    worker->trouble = *reason;
    syx_process_stop(worker->process);
}

static int begin_confinement(struct worker *worker, struct syx_error *error)
{
    if (!worker->plan->confined)
        return 0;
    syx_sandbox_forget_environment();
    worker->disinherited = syx_sandbox_drop_inheritance();
    worker->landlock = syx_sandbox_limit_files(worker->plan, error);
    return worker->landlock < 0 ? -1 : 0;
}

static int finish_confinement(struct worker *worker, struct syx_error *error)
{
    bool confined = worker->plan->confined, seccomp = confined && syx_sandbox_limit_calls();
    syx_channel_report(&worker->channel,
                       json_pack("{s{si sb sb sb}}", "sandbox", "landlock", worker->landlock, "seccomp",
                                 seccomp, "environment", confined, "descriptors", worker->disinherited));
    const char *lacking = !worker->landlock       ? "Landlock"
                          : !seccomp              ? "seccomp"
                          : !worker->disinherited ? "/proc or capset"
                                                  : NULL;
    if (lacking && worker->plan->must_be_confined)
        return syx_fail(error, SYX_HOST_ERROR, "--sandbox require: this host lacks %s; see 'sycorax doctor'",
                        lacking);
    if (lacking && confined)
        syx_log(SYX_LOG_KERNEL, SYX_LOG_WARNING, "the guest is only partly confined: this host lacks %s",
                lacking);
    return 0;
}

static int prepare(struct worker *worker, uint64_t start_ns, struct syx_error *error)
{
    const struct syx_plan *plan = worker->plan;
    const struct syx_run_settings *settings = plan->settings;
    if (begin_confinement(worker, error))
        return -1;
    worker->recording = plan->recording;
    worker->gpu = (struct syx_gpu_options){
        .device = settings->device,
        .pool_quads = (uint32_t)settings->quad_pool,
        .compile_threads = (uint32_t)settings->compile_threads,
        .no_opt = settings->no_opt,
        .runs_ahead = !settings->link && !settings->capture && !settings->dump_draws && !plan->capture,
        .notes_images = plan->draws.ranges.count,
        .recorder = settings->capture ? syx_recorder_create(&worker->recording, &plan->selection) : NULL,
        .cache = plan->cache,
        .dump_shaders = settings->dump_shaders,
        .failed_shaders = plan->failed_shaders};
    if (settings->dump_draws && !(worker->gpu.observers = syx_dump_create(
                                      settings->dump_draws, &plan->selection, &plan->draws, error)))
        return -1;
    worker->frames = syx_frames_start(plan, &worker->channel, start_ns, error);
    return worker->frames ? 0 : -1;
}

/* The address space must be reserved before a driver loads. */
static int start_machine(struct worker *worker, struct syx_error *error)
{
    const struct syx_plan *plan = worker->plan;
    struct syx_process_options *options = &worker->options;
    struct syx_fs_options files = {plan->mounts.items, plan->mounts.count,
                                   plan->scratch,      plan->settings->max_write << 20,
                                   refuse_write,       worker};
    if (!(options->memory = syx_memory_create(error)) || !(options->fs = syx_fs_create(&files, error)) ||
        finish_confinement(worker, error))
        return -1;
    syx_channel_report(&worker->channel, json_pack("{s{ss}}", "host", "file_io", syx_fs_engine(options->fs)));
    options->frames = syx_frames_sink(worker->frames);
    if (plan->settings->link)
        syx_agent_attach(plan, &worker->gpu, &options->frames, options);
    options->gpu = syx_gpu_start(&worker->gpu, options->memory);
    return 0;
}

static int run_guest(struct worker *worker, struct syx_error *error)
{
    uint64_t load_start_ns = syx_wall_ns();
    worker->process = syx_process_create(&worker->options, error);
    pthread_t stopper;
    if (!worker->process || start_thread(&stopper, await_stop, worker, error))
        return -1;
    pthread_detach(stopper);
    uint64_t load_ns = syx_wall_ns() - load_start_ns;

    /* A device that was asked for by name must exist, even for a guest that never draws. */
    struct syx_device_info device;
    if (worker->plan->settings->device && syx_gpu_device(worker->options.gpu, &device, error))
        return -1;

    if (worker->options.debugger)
        syx_agent_begin(NULL);
    uint64_t run_start_ns = syx_wall_ns();
    const struct syx_process_result *result = syx_process_run(worker->process);
    syx_channel_report(&worker->channel, syx_report_process(result, load_ns, syx_wall_ns() - run_start_ns));
    if (worker->options.debugger)
        syx_agent_end(&result->end);
    worker->ending.exited = result->exited;
    worker->ending.guest_exit = result->guest_exit;
    worker->ending.stopped = result->stopped;
    worker->ending.saw_output = worker->found && !worker->found->fails;
    if (worker->found && worker->found->fails && result->end.outcome == SYX_PASSED)
        return syx_fail(error, SYX_MISMATCH, "the guest printed '%s'", worker->found->wanted);
    worker->ending.stopped &= worker->trouble.outcome == SYX_PASSED;
    *error = worker->trouble.outcome == SYX_PASSED ? result->end : worker->trouble;
    return error->outcome == SYX_PASSED ? 0 : -1;
}

static void work(struct worker *worker, uint64_t start_ns)
{
    struct syx_error *end = &worker->ending.end;
    if (prepare(worker, start_ns, end))
        return;
    if (worker->plan->capture) {
        if (!finish_confinement(worker, end))
            syx_replayer_run(worker->plan, &worker->gpu, &worker->channel, worker->frames, &worker->ending);
        return;
    }
    if (start_machine(worker, end))
        return;
    pthread_t reporter;
    bool reporting = !start_thread(&reporter, report_device, worker, end);
    if (reporting)
        run_guest(worker, end);
    syx_frames_finish(worker->frames, &worker->ending);
    if (reporting)
        pthread_join(reporter, NULL);

    struct syx_gpu_stats stats;
    syx_gpu_stats(worker->options.gpu, &stats);
    syx_channel_report(&worker->channel, syx_report_gpu(&stats));
}

/* Only 0 gives 0, which is no limit. */
static uint64_t nanoseconds(double seconds)
{
    return seconds > 0 ? (uint64_t)SYX_MAX(seconds * 1e9 + 0.5, 1) : 0;
}

_Noreturn void syx_worker_main(const struct syx_plan *plan, int socket, uint64_t start_ns)
{
    struct worker worker = {
        .plan = plan,
        .channel = {socket, PTHREAD_MUTEX_INITIALIZER},
        .options = {.app = plan->app,
                    .arguments = plan->arguments,
                    .environment = plan->environment.items,
                    .seed = plan->settings->seed,
                    .cpus = (unsigned)plan->settings->cpus,
                    .most_virtual_ns = nanoseconds(plan->settings->max_virtual_time),
                    .stall_ns = nanoseconds(plan->settings->stall),
                    .trace = plan->trace,
                    .input = &plan->input,
                    .audio = plan->audio,
                    .output = pass_output,
                    .output_context = &worker},
    };
    for (size_t i = 0; i < plan->settings->fail_on_output.count; i++)
        add_watch(&worker, plan->settings->fail_on_output.items[i], true);
    if (plan->settings->until_output)
        add_watch(&worker, plan->settings->until_output, false);

    work(&worker, start_ns);
    syx_log_finish();
    syx_channel_send(&worker.channel, SYX_MESSAGE_END, &worker.ending, sizeof worker.ending, NULL, 0);

    /* Only a driver has anything to save. After a stop it may be busy for ever. */
    if (worker.options.gpu && worker.ending.end.outcome != SYX_TIMEOUT)
        syx_gpu_stop(worker.options.gpu);
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}
