#include "core/image/pool.h"

#include "core/base/alloc.h"
#include "core/base/bits.h"
#include "core/base/cores.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { QUEUE_LENGTH = 4 };

struct pool_thread {
    struct syx_pool *pool;
    pthread_t handle;
};

struct syx_pool {
    syx_pool_work *work;
    void *context;
    size_t job_size;
    struct pool_thread threads[SYX_POOL_MOST_THREADS];
    unsigned thread_count;

    pthread_mutex_t lock;
    pthread_cond_t has_job, has_room;
    char *queue;
    size_t added, taken;
    bool closed;
};

static void *slot(const struct syx_pool *pool, size_t position)
{
    return pool->queue + position % QUEUE_LENGTH * pool->job_size;
}

static bool take(struct syx_pool *pool, void *job)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->taken == pool->added && !pool->closed)
        pthread_cond_wait(&pool->has_job, &pool->lock);
    bool found = pool->taken < pool->added;
    if (found)
        memcpy(job, slot(pool, pool->taken++), pool->job_size);
    pthread_cond_signal(&pool->has_room);
    pthread_mutex_unlock(&pool->lock);
    return found;
}

static void *serve(void *argument)
{
    pthread_setname_np(pthread_self(), "writer");
    struct pool_thread *thread = argument;
    struct syx_pool *pool = thread->pool;
    void *job = syx_alloc(1, pool->job_size);
    while (take(pool, job))
        pool->work(pool->context, (unsigned)(thread - pool->threads), job);
    free(job);
    return NULL;
}

static unsigned wanted_threads(void)
{
    unsigned cores = syx_cores(SYX_POOL_MOST_THREADS);
    return SYX_MIN(cores, SYX_POOL_MOST_THREADS);
}

struct syx_pool *syx_pool_start(syx_pool_work *work, void *context, size_t job_size, struct syx_error *error)
{
    struct syx_pool *pool = syx_alloc(1, sizeof *pool);
    *pool = (struct syx_pool){
        .work = work,
        .context = context,
        .job_size = job_size,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_job = PTHREAD_COND_INITIALIZER,
        .has_room = PTHREAD_COND_INITIALIZER,
        .queue = syx_alloc(QUEUE_LENGTH, job_size),
    };
    for (unsigned wanted = wanted_threads(); pool->thread_count < wanted; pool->thread_count++) {
        struct pool_thread *thread = &pool->threads[pool->thread_count];
        thread->pool = pool;
        int cause = pthread_create(&thread->handle, NULL, serve, thread);
        if (cause) {
            syx_error_set(error, SYX_HOST_ERROR, "cannot start a thread: %s", strerror(cause));
            syx_pool_finish(pool);
            return NULL;
        }
    }
    return pool;
}

void syx_pool_add(struct syx_pool *pool, const void *job)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->added - pool->taken == QUEUE_LENGTH)
        pthread_cond_wait(&pool->has_room, &pool->lock);
    memcpy(slot(pool, pool->added++), job, pool->job_size);
    pthread_cond_signal(&pool->has_job);
    pthread_mutex_unlock(&pool->lock);
}

void syx_pool_finish(struct syx_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->has_job);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i].handle, NULL);
    free(pool->queue);
    free(pool);
}
