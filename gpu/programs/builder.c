#include "gpu/programs/builder.h"

#include "core/base/alloc.h"
#include "core/base/bits.h"
#include "core/base/cores.h"
#include "core/base/profile.h"
#include "gpu/programs/cache.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 64 };

struct syx_builder {
    struct syx_device *device;
    struct syx_shader_target target;
    const char *cache;
    size_t most_threads; /* besides the one that waits, which builds too */

    pthread_mutex_t lock; /* guards the rest, and each build's progress */
    pthread_cond_t changed;
    SYX_ARRAY(struct syx_build *) queue;
    size_t next, idle;
    SYX_ARRAY(pthread_t) threads;
    bool stopping;
};

static void build_pipeline(const struct syx_builder *builder, struct syx_build *build)
{
    struct syx_cached entry = {0};
    struct syx_shader_target target = builder->target;
    target.texture_forms = build->texture_forms;
    XXH128_hash_t key = syx_cache_key(build->name, &build->state, &target, syx_device_info(builder->device));
    build->from_cache = builder->cache && syx_cache_load(builder->cache, key, &entry);
    struct syx_shader_module *module = &entry.module;
    if (!build->from_cache && syx_shader_compile(&build->code, &build->state, &target, module, &build->error))
        return;
    build->program = (struct syx_program){
        .pipeline = syx_pipeline_restore(builder->device, module->spirv, module->spirv_words,
                                         builder->cache ? &entry.driver_data : NULL, &build->error),
        .lanes = module->lanes,
        .waves_per_group = module->waves_per_group,
        .lds_memory_bytes = module->lds_memory_bytes,
        .writes_memory = module->writes_memory,
        .depends_on_order = module->depends_on_order,
    };
    if (builder->cache && build->program.pipeline && !build->from_cache)
        syx_cache_store(builder->cache, key, &entry);
    syx_cached_free(&entry);
}

/* With the lock held, as for the next function. */
static void run(struct syx_builder *builder, struct syx_build *build)
{
    build->progress = SYX_BUILD_RUNNING;
    pthread_mutex_unlock(&builder->lock);
    uint64_t start = syx_profile_now();
    build_pipeline(builder, build);
    syx_profile_span("compile", build->from_cache ? "load shader" : "compile shader", start);
    pthread_mutex_lock(&builder->lock);
    build->progress = SYX_BUILD_DONE;
    pthread_cond_broadcast(&builder->changed);
}

static struct syx_build *next_queued(struct syx_builder *builder)
{
    while (builder->next < builder->queue.count) {
        struct syx_build *build = builder->queue.items[builder->next++];
        if (build->progress == SYX_BUILD_QUEUED)
            return build;
    }
    builder->next = builder->queue.count = 0;
    return NULL;
}

static void *serve(void *argument)
{
    struct syx_builder *builder = argument;
    pthread_setname_np(pthread_self(), "compiler");
    pthread_mutex_lock(&builder->lock);
    while (!builder->stopping) {
        struct syx_build *build = next_queued(builder);
        if (build) {
            run(builder, build);
        } else {
            builder->idle++;
            pthread_cond_wait(&builder->changed, &builder->lock);
            builder->idle--;
        }
    }
    pthread_mutex_unlock(&builder->lock);
    return NULL;
}

void syx_builder_start(struct syx_builder *builder, struct syx_build *build)
{
    if (build->progress == SYX_BUILD_DONE)
        return;
    pthread_mutex_lock(&builder->lock);
    build->progress = SYX_BUILD_QUEUED;
    *SYX_PUSH(&builder->queue) = build;
    /* If no thread can be made, the build is done by whoever waits for it. */
    pthread_t thread;
    if (builder->queue.count - builder->next > builder->idle &&
        builder->threads.count < builder->most_threads && !pthread_create(&thread, NULL, serve, builder))
        *SYX_PUSH(&builder->threads) = thread;
    pthread_cond_broadcast(&builder->changed);
    pthread_mutex_unlock(&builder->lock);
}

void syx_builder_wait(struct syx_builder *builder, struct syx_build *build)
{
    pthread_mutex_lock(&builder->lock);
    while (build->progress != SYX_BUILD_DONE) {
        struct syx_build *work = build->progress == SYX_BUILD_QUEUED ? build : next_queued(builder);
        if (work)
            run(builder, work);
        else
            pthread_cond_wait(&builder->changed, &builder->lock);
    }
    pthread_mutex_unlock(&builder->lock);
}

struct syx_builder *syx_builder_create(struct syx_device *device, const struct syx_gpu_options *options)
{
    uint32_t cores = syx_cores(1);
    struct syx_builder *builder = syx_alloc(1, sizeof *builder);
    builder->device = device;
    builder->target = syx_device_info(device)->target;
    builder->target.no_opt = options->no_opt;
    builder->target.notes_images = options->notes_images;
    builder->cache = options->cache;
    builder->most_threads =
        SYX_MIN(options->compile_threads ? options->compile_threads : cores, MOST_THREADS) - 1;
    pthread_mutex_init(&builder->lock, NULL);
    pthread_cond_init(&builder->changed, NULL);
    return builder;
}

const struct syx_shader_target *syx_builder_target(const struct syx_builder *builder)
{
    return &builder->target;
}

void syx_builder_destroy(struct syx_builder *builder)
{
    pthread_mutex_lock(&builder->lock);
    builder->stopping = true;
    pthread_cond_broadcast(&builder->changed);
    pthread_mutex_unlock(&builder->lock);
    for (size_t i = 0; i < builder->threads.count; i++)
        pthread_join(builder->threads.items[i], NULL);
    pthread_cond_destroy(&builder->changed);
    pthread_mutex_destroy(&builder->lock);
    free(builder->threads.items);
    free(builder->queue.items);
    free(builder);
}
