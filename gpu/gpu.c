/* The GPU's host thread, and the requests that the guest's thread hands to it. */
#include "gpu/gpu.h"

#include "core/base/alloc.h"
#include "core/base/cores.h"
#include "core/memory/memory.h"
#include "gpu/capture/recorder.h"
#include "gpu/surface/scanout.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A frame hands over six times, and waking a thread can take 50 us. This many turns take about 1 ms. */
enum { SPIN_TURNS = 20000, LEAST_CORES_TO_SPIN = 4 };

typedef int request_function(struct syx_gpu *gpu, void *argument, struct syx_error *error);

struct syx_gpu {
    struct syx_gpu_options options;
    struct syx_memory *memory;
    pthread_t thread;
    bool has_thread;
    bool unconfirmed; /* the guest's thread's */
    atomic_bool spins;

    /* The GPU thread's, but for the times when it has no request. */
    struct syx_gpu_context context;
    struct syx_queues queues;
    struct syx_scanner *scanner;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    request_function *_Atomic request; /* being served, or NULL */
    void *argument;
    bool opened, has_device, stopping;
    bool failed; /* the first failure ends the GPU, and every later request gives it */
    struct syx_error failure;
    struct syx_gpu_stats stats;
};

static const char *const stage_names[SYX_GPU_STAGES] = {
    [SYX_GPU_OPEN] = "device_open",      [SYX_GPU_SNAPSHOT] = "snapshot",
    [SYX_GPU_COMMANDS] = "commands",     [SYX_GPU_COMPILE] = "compile",
    [SYX_GPU_PUBLISH] = "publish",       [SYX_GPU_READ_FRAME] = "read_frame",
    [SYX_GPU_TRANSFER] = "gpu_transfer", [SYX_GPU_COMPUTE] = "gpu_compute",
    [SYX_GPU_GEOMETRY] = "gpu_geometry", [SYX_GPU_SETUP] = "gpu_setup",
    [SYX_GPU_COVERAGE] = "gpu_coverage", [SYX_GPU_SHADING] = "gpu_shading",
    [SYX_GPU_MERGE] = "gpu_merge",       [SYX_GPU_SCANOUT] = "gpu_scanout",
};

const char *syx_gpu_stage_name(enum syx_gpu_stage stage)
{
    return stage_names[stage];
}

/* Requests: these run on the GPU's thread. */

static int timed(struct syx_gpu *gpu, enum syx_gpu_stage stage, uint64_t start, int result)
{
    syx_profile_span("gpu", stage_names[stage], start);
    gpu->context.stats.stage_ns[stage] += syx_wall_ns() - start;
    return result;
}

static int open_device(struct syx_gpu *gpu, void *unused, struct syx_error *error)
{
    (void)unused;
    if (syx_context_open(&gpu->context, gpu->options.device, gpu->memory, error))
        return -1;
    gpu->spins = !gpu->context.info->is_cpu && syx_cores(1) >= LEAST_CORES_TO_SPIN;
    return 0;
}

static int snapshot(struct syx_gpu *gpu, void *unused, struct syx_error *error)
{
    (void)unused;
    uint64_t start = syx_wall_ns();
    syx_stage_begin(&gpu->context, SYX_GPU_TRANSFER);
    return timed(gpu, SYX_GPU_SNAPSHOT, start, syx_mirror_snapshot(gpu->context.mirror, error));
}

static int run(struct syx_gpu *gpu, void *unused, struct syx_error *error)
{
    (void)unused;
    uint64_t start = syx_wall_ns();
    struct syx_recorder *recorder = gpu->options.recorder;
    return timed(gpu, SYX_GPU_COMMANDS, start,
                 recorder ? syx_recorder_run(recorder, &gpu->queues, error)
                          : syx_queues_run(&gpu->queues, error));
}

static int publish(struct syx_gpu *gpu, void *unused, struct syx_error *error)
{
    (void)unused;
    uint64_t start = syx_wall_ns();
    return timed(gpu, SYX_GPU_PUBLISH, start, syx_mirror_publish(gpu->context.mirror, error));
}

struct range {
    uint64_t address, size;
};

static int fetch(struct syx_gpu *gpu, void *argument, struct syx_error *error)
{
    const struct range *range = argument;
    uint64_t start = syx_wall_ns();
    syx_stage_begin(&gpu->context, SYX_GPU_TRANSFER);
    return timed(gpu, SYX_GPU_PUBLISH, start,
                 syx_mirror_fetch(gpu->context.mirror, range->address, range->size, error));
}

struct frame_request {
    const struct syx_scanout *scanout;
    struct syx_frame *frame;
};

static int read_frame(struct syx_gpu *gpu, void *argument, struct syx_error *error)
{
    const struct frame_request *request = argument;
    struct syx_recorder *recorder = gpu->options.recorder;
    if (snapshot(gpu, NULL, error) || (recorder && syx_recorder_memory(recorder, gpu->context.mirror, error)))
        return -1;
    uint64_t start = syx_wall_ns();
    if (timed(gpu, SYX_GPU_READ_FRAME, start,
              syx_scanner_read(gpu->scanner, request->scanout, request->frame, error)))
        return -1;
    /* A fast clear may have been written out. */
    return request->scanout->dcc ? publish(gpu, NULL, error) : 0;
}

static void release_parts(struct syx_gpu *gpu)
{
    syx_context_drain(&gpu->context);
    syx_scanner_destroy(gpu->scanner);
    syx_queues_close(&gpu->queues);
    syx_context_close(&gpu->context);
}

static void spin_until(const struct syx_gpu *gpu, bool busy)
{
    for (int turns = gpu->spins ? SPIN_TURNS : 0; turns && (gpu->request != NULL) != busy; turns--)
        __builtin_ia32_pause();
}

static void *serve(void *argument)
{
    struct syx_gpu *gpu = argument;
    pthread_setname_np(pthread_self(), "gpu");
    pthread_mutex_lock(&gpu->lock);
    while (gpu->request || !gpu->stopping) {
        if (!gpu->request) {
            pthread_cond_wait(&gpu->changed, &gpu->lock);
            continue;
        }
        pthread_mutex_unlock(&gpu->lock);
        struct syx_error error;
        int result = gpu->request(gpu, gpu->argument, &error);
        pthread_mutex_lock(&gpu->lock);
        if (result) {
            gpu->failed = true;
            gpu->failure = error;
        }
        gpu->has_device |= !result;
        gpu->opened = true;
        gpu->stats = gpu->context.stats;
        gpu->request = NULL;
        pthread_cond_broadcast(&gpu->changed);
        pthread_mutex_unlock(&gpu->lock);
        spin_until(gpu, true);
        pthread_mutex_lock(&gpu->lock);
    }
    pthread_mutex_unlock(&gpu->lock);
    release_parts(gpu);
    return NULL;
}

/* The other side. */

static int wait_idle(struct syx_gpu *gpu, struct syx_error *error)
{
    spin_until(gpu, false);
    pthread_mutex_lock(&gpu->lock);
    while (gpu->request)
        pthread_cond_wait(&gpu->changed, &gpu->lock);
    int result = gpu->failed ? -1 : 0;
    if (result)
        *error = gpu->failure;
    pthread_mutex_unlock(&gpu->lock);
    return result;
}

static int post(struct syx_gpu *gpu, request_function *request, void *argument, struct syx_error *error)
{
    if (wait_idle(gpu, error))
        return -1;
    pthread_mutex_lock(&gpu->lock);
    gpu->request = request;
    gpu->argument = argument;
    pthread_mutex_unlock(&gpu->lock);
    pthread_cond_broadcast(&gpu->changed);
    return 0;
}

/* For the requests that use the guest's memory, which must stand still meanwhile. */
static int call(struct syx_gpu *gpu, request_function *request, void *argument, struct syx_error *error)
{
    if (wait_idle(gpu, error))
        return -1;
    syx_memory_pause(gpu->memory);
    return post(gpu, request, argument, error) ? -1 : wait_idle(gpu, error);
}

static int fetch_hook(void *context, uint64_t address, uint64_t size, struct syx_error *error)
{
    return call(context, fetch, &(struct range){address, size}, error);
}

struct syx_gpu *syx_gpu_start(const struct syx_gpu_options *options, struct syx_memory *memory)
{
    struct syx_gpu *gpu = syx_alloc(1, sizeof *gpu);
    gpu->options = *options;
    gpu->memory = memory;
    syx_queues_open(&gpu->queues, &gpu->context, &gpu->options);
    gpu->scanner = syx_scanner_create(&gpu->context);
    gpu->request = open_device;
    gpu->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_cond_init(&gpu->changed, NULL);
    syx_memory_set_fetch(memory, fetch_hook, gpu);

    int refusal = pthread_create(&gpu->thread, NULL, serve, gpu);
    gpu->has_thread = !refusal;
    if (refusal) {
        syx_error_set(&gpu->failure, SYX_HOST_ERROR, "cannot start the GPU's thread: %s", strerror(refusal));
        gpu->failed = gpu->opened = true;
        gpu->request = NULL;
    }
    return gpu;
}

void syx_gpu_stop(struct syx_gpu *gpu)
{
    pthread_mutex_lock(&gpu->lock);
    gpu->stopping = true;
    pthread_cond_broadcast(&gpu->changed);
    pthread_mutex_unlock(&gpu->lock);
    if (gpu->has_thread)
        pthread_join(gpu->thread, NULL);
    else
        release_parts(gpu);
    syx_memory_set_fetch(gpu->memory, NULL, NULL);
    pthread_cond_destroy(&gpu->changed);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

int syx_gpu_device(struct syx_gpu *gpu, struct syx_device_info *out, struct syx_error *error)
{
    pthread_mutex_lock(&gpu->lock);
    while (!gpu->opened)
        pthread_cond_wait(&gpu->changed, &gpu->lock);
    int result = gpu->has_device ? 0 : -1;
    if (result)
        *error = gpu->failure;
    else
        *out = *gpu->context.info;
    pthread_mutex_unlock(&gpu->lock);
    return result;
}

void syx_gpu_enqueue(struct syx_gpu *gpu, uint32_t queue, uint64_t address, uint32_t dwords)
{
    struct syx_processor *processor = syx_queues_processor(&gpu->queues, queue);
    *SYX_PUSH(&processor->queue) = (struct syx_stream){address, dwords};
}

void syx_gpu_set_factor_ring(struct syx_gpu *gpu, uint64_t address, uint32_t bytes)
{
    uint32_t *config = gpu->queues.processors[SYX_GRAPHICS_QUEUE]->registers.config;
    config[VGT_TF_RING_SIZE] = bytes / sizeof *config;
    config[VGT_TF_MEMORY_BASE] = (uint32_t)(address >> 8);
    config[VGT_TF_MEMORY_BASE_HI] = (uint32_t)(address >> 40);
}

void syx_gpu_set_frame(struct syx_gpu *gpu, uint64_t frame)
{
    if (gpu->queues.shared.place.frame != frame)
        gpu->queues.shared.place = (struct syx_work_place){.frame = frame};
}

bool syx_gpu_ready(struct syx_gpu *gpu)
{
    return syx_queues_ready(&gpu->queues, gpu->memory);
}

const char *syx_gpu_waiting_for(struct syx_gpu *gpu)
{
    return syx_queues_waiting(&gpu->queues);
}

int syx_gpu_begin(struct syx_gpu *gpu, uint64_t virtual_time_ns, struct syx_error *error)
{
    if (call(gpu, snapshot, NULL, error))
        return -1;
    gpu->queues.shared.virtual_time_ns = virtual_time_ns;
    if (post(gpu, run, NULL, error))
        return -1;
    if (gpu->options.holds && *gpu->options.holds)
        syx_gpu_await(gpu);
    return 0;
}

void syx_gpu_await(struct syx_gpu *gpu)
{
    pthread_mutex_lock(&gpu->lock);
    while (gpu->request && gpu->opened && !pthread_equal(pthread_self(), gpu->thread))
        pthread_cond_wait(&gpu->changed, &gpu->lock);
    pthread_mutex_unlock(&gpu->lock);
}

struct visit {
    syx_gpu_visitor *visitor;
    void *argument;
    bool fresh;
    int result;
    struct syx_error *error;
};

static int pay_visit(struct syx_gpu *gpu, void *argument, struct syx_error *unused)
{
    (void)unused;
    struct visit *visit = argument;
    visit->result = visit->fresh && snapshot(gpu, NULL, visit->error)
                        ? -1
                        : visit->visitor(&gpu->queues, visit->argument, visit->error);
    return 0;
}

int syx_gpu_visit(struct syx_gpu *gpu, bool fresh, syx_gpu_visitor *visitor, void *argument,
                  struct syx_error *error)
{
    struct syx_device_info unused;
    if (syx_gpu_device(gpu, &unused, error))
        return -1;
    if (pthread_equal(pthread_self(), gpu->thread))
        return visitor(&gpu->queues, argument, error);
    syx_gpu_await(gpu);
    struct visit visit = {visitor, argument, fresh, 0, error};
    pthread_mutex_lock(&gpu->lock);
    gpu->request = pay_visit;
    gpu->argument = &visit;
    pthread_mutex_unlock(&gpu->lock);
    pthread_cond_broadcast(&gpu->changed);
    syx_gpu_await(gpu);
    return visit.result;
}

int syx_gpu_finish(struct syx_gpu *gpu, const struct syx_gpu_interrupt **interrupts, size_t *count,
                   struct syx_error *error)
{
    if (call(gpu, publish, NULL, error))
        return -1;
    gpu->unconfirmed = gpu->options.runs_ahead;
    *interrupts = gpu->queues.shared.interrupts.items;
    *count = gpu->queues.shared.interrupts.count;
    return 0;
}

static int confirm(struct syx_queues *queues, void *unused, struct syx_error *error)
{
    (void)unused;
    return syx_mirror_confirm(queues->context->mirror, error);
}

int syx_gpu_confirm(struct syx_gpu *gpu, struct syx_error *error)
{
    if (gpu->unconfirmed && syx_gpu_visit(gpu, false, confirm, NULL, error))
        return -1;
    gpu->unconfirmed = false;
    return 0;
}

uint64_t syx_gpu_unordered_shader(struct syx_gpu *gpu)
{
    return gpu->queues.shared.unordered_shader;
}

int syx_gpu_read_frame(struct syx_gpu *gpu, const struct syx_scanout *scanout, struct syx_frame *frame,
                       struct syx_error *error)
{
    if (scanout ? call(gpu, read_frame, &(struct frame_request){scanout, frame}, error)
                : syx_gpu_confirm(gpu, error))
        return -1;
    if (!scanout)
        syx_frame_paint_black(frame);
    if (!gpu->options.recorder || !syx_recorder_frame(gpu->options.recorder, scanout, frame, error))
        return 0;
    frame->release(frame->slot);
    return -1;
}

void syx_gpu_stats(struct syx_gpu *gpu, struct syx_gpu_stats *out)
{
    pthread_mutex_lock(&gpu->lock);
    *out = gpu->stats;
    pthread_mutex_unlock(&gpu->lock);
}
