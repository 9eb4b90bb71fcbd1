#include "gpu/cp/queues.h"

#include "gpu/cp/packets.h"
#include "gpu/raster/rasteriser.h"

#include <stdio.h>
#include <stdlib.h>

void syx_queues_open(struct syx_queues *queues, struct syx_gpu_context *context,
                     const struct syx_gpu_options *options)
{
    struct syx_textures *textures = syx_textures_create(context);
    *queues = (struct syx_queues){
        .context = context,
        .runs_ahead = options->runs_ahead,
        .shared = {.observers = options->observers,
                   .place.frame = 1,
                   .programs = syx_programs_create(context, options),
                   .textures = textures,
                   .rasteriser = syx_rasteriser_create(context, textures, options->pool_quads)}};
    queues->processors[SYX_GRAPHICS_QUEUE] =
        syx_processor_create(context, &queues->shared, SYX_GRAPHICS_QUEUE);
}

void syx_queues_close(struct syx_queues *queues)
{
    struct syx_shared *shared = &queues->shared;
    for (size_t i = 0; i < SYX_QUEUES; i++)
        if (queues->processors[i])
            syx_processor_destroy(queues->processors[i]);
    syx_rasteriser_destroy(shared->rasteriser);
    syx_textures_destroy(shared->textures);
    syx_programs_destroy(shared->programs);
    syx_buffer_destroy(queues->context->device, &shared->lds_memory);
    syx_buffer_destroy(queues->context->device, &shared->hull_records);
    free(shared->domain_points.items);
    free(shared->expanded.items);
    free(shared->interrupts.items);
}

struct syx_processor *syx_queues_processor(struct syx_queues *queues, uint32_t queue)
{
    struct syx_processor **processor = &queues->processors[queue];
    if (!*processor)
        *processor = syx_processor_create(queues->context, &queues->shared, queue);
    return *processor;
}

bool syx_queues_ready(const struct syx_queues *queues, const struct syx_memory *memory)
{
    for (size_t i = 0; i < SYX_QUEUES; i++)
        if (queues->processors[i] && syx_processor_ready(queues->processors[i], memory))
            return true;
    return false;
}

const char *syx_queues_waiting(struct syx_queues *queues)
{
    size_t length = 0;
    for (size_t i = 0; i < SYX_QUEUES && length < sizeof queues->waits; i++)
        if (queues->processors[i] && queues->processors[i]->waiting)
            length += (size_t)snprintf(queues->waits + length, sizeof queues->waits - length, "%s%s",
                                       length ? "; " : "", queues->processors[i]->wait_text);
    return length ? queues->waits : NULL;
}

/* The queues take turns by number, each as far as it can go, until none can. */
int syx_queues_run(struct syx_queues *queues, struct syx_error *error)
{
    struct syx_shared *shared = &queues->shared;
    struct syx_processor *graphics = queues->processors[SYX_GRAPHICS_QUEUE];
    shared->interrupts.count = 0;
    shared->work_before = queues->context->stats.draws + queues->context->stats.dispatches;
    syx_textures_begin_run(shared->textures);
    syx_programs_trim(shared->programs);
    syx_memory_changed(graphics);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < SYX_QUEUES; i++) {
            int result = queues->processors[i] ? syx_processor_run(queues->processors[i], error) : 0;
            if (result < 0)
                return i == SYX_GRAPHICS_QUEUE ? -1 : syx_fail_within(error, "compute queue 0x%zx", i);
            moved |= result;
        }
    }
    return (queues->runs_ahead ? syx_mirror_settle_later : syx_mirror_settle)(queues->context->mirror, error);
}
