/* The dispatches that draw one batch: geometry and set-up, then rounds of coverage, shading and merging. */
#include "gpu/raster/plan.h"

#include "core/base/bits.h"

#include <stdlib.h>

static const struct syx_round first_round = {.refused_at = SYX_NONE, .tile_groups = {0, 0, 1}};

static uint64_t record_offset(const struct syx_drawing *drawing, uint64_t address)
{
    return address - drawing->buffers->records.address;
}

static void upload(const struct syx_drawing *drawing, uint64_t address, const void *data, uint64_t size)
{
    syx_device_upload(drawing->context->device, &drawing->buffers->records, record_offset(drawing, address),
                      data, size);
}

/* The small records lie together before the sources, and go in one copy. */
static void upload_records(const struct syx_drawing *drawing, const struct syx_pending_batch *pending)
{
    const struct syx_batch *record = &drawing->record;
    uint64_t size = record_offset(drawing, record->sources);
    uint8_t *bytes = memcpy(syx_alloc(size, 1), record, sizeof *record);
    memcpy(bytes + record_offset(drawing, record->round), &first_round, sizeof first_round);
    struct syx_bucket *buckets = (void *)(bytes + record_offset(drawing, record->buckets));
    for (size_t i = 0; i < pending->buckets.count; i++)
        buckets[i].waves_per_group = pending->buckets.items[i].waves_per_group;
    uint8_t *spans = bytes + record_offset(drawing, record->spans);
    for (size_t i = 0; i < pending->groups.count; i++) {
        const struct syx_ngg_group *group = &pending->groups.items[i];
        spans = mempcpy(spans, group->spans.items, group->spans.count * sizeof *group->spans.items);
    }
    memcpy(bytes + record_offset(drawing, record->viewports), pending->viewports.items,
           pending->viewports.count * sizeof *pending->viewports.items);
    if (pending->texture_addresses.count)
        memcpy(bytes + record_offset(drawing, record->textures), pending->texture_addresses.items,
               pending->texture_addresses.count * sizeof(uint64_t));
    upload(drawing, drawing->launch.batch, bytes, size);
    free(bytes);
    if (drawing->expand) {
        upload(drawing, record->sources, pending->sources.items,
               pending->sources.count * sizeof *pending->sources.items);
        upload(drawing, record->repeats, pending->repeats.items,
               pending->repeats.count * sizeof *pending->repeats.items);
    }
    upload(drawing, record->list, pending->list.items, pending->list.count * sizeof *pending->list.items);
    upload(drawing, record->whole_draws, pending->draws.items,
           pending->draws.count * sizeof *pending->draws.items);
}

/* Waits for the step before, and counts what follows towards a stage. */
static void step(const struct syx_drawing *drawing, enum syx_gpu_stage stage)
{
    syx_device_barrier(drawing->context->device);
    syx_stage_begin(drawing->context, stage);
}

static void run_geometry(const struct syx_drawing *drawing, const struct syx_pending_batch *pending)
{
    struct syx_gpu_context *context = drawing->context;
    step(drawing, SYX_GPU_GEOMETRY);
    upload_records(drawing, pending);
    syx_device_fill(context->device, &drawing->buffers->screen, 0, drawing->bin_bytes, 0);
    syx_device_barrier(context->device);
    if (drawing->expand)
        syx_dispatch_groups(context, drawing->expand, &drawing->launch, pending->sources.count);
    syx_device_barrier(context->device);

    struct syx_launch launch = drawing->launch;
    uint64_t lds = drawing->lds;
    for (size_t i = 0; i < pending->groups.count; i++) {
        const struct syx_ngg_group *group = &pending->groups.items[i];
        launch.code = group->program.address;
        launch.words[SYX_WORD_SPANS] = (uint32_t)group->spans.count;
        launch.words[SYX_WORD_GROUPS] = group->groups;
        memcpy(&launch.words[SYX_WORD_SECOND_HALF], &group->program.second_half, sizeof(uint64_t));
        memcpy(&launch.words[SYX_WORD_LDS], &lds, sizeof lds);
        lds += (uint64_t)group->groups * group->program.lds_memory_bytes;
        syx_dispatch_groups(context, group->program.pipeline, &launch,
                            syx_divide_up(group->groups, group->at_once));
        launch.words[SYX_WORD_FIRST] += (uint32_t)group->spans.count;
    }
}

static void run_setup(const struct syx_drawing *drawing)
{
    struct syx_gpu_context *context = drawing->context;
    step(drawing, SYX_GPU_SETUP);
    syx_dispatch_groups(context, drawing->setup, &drawing->launch,
                        syx_divide_up(drawing->record.primitives, SYX_KERNEL_GROUP));
    syx_device_barrier(context->device);
    syx_dispatch_groups(context, drawing->list, &drawing->launch,
                        syx_divide_up(drawing->bins, SYX_KERNEL_GROUP));
}

/* `arguments` is a device address among the records. */
static void dispatch_by(const struct syx_drawing *drawing, struct syx_pipeline *pipeline,
                        const struct syx_launch *launch, uint64_t arguments)
{
    syx_device_dispatch_indirect(drawing->context->device, pipeline, launch, &drawing->buffers->records,
                                 record_offset(drawing, arguments));
}

static void for_each_tile(const struct syx_drawing *drawing, struct syx_pipeline *kernel,
                          const struct syx_launch *launch)
{
    dispatch_by(drawing, kernel, launch, drawing->record.round + offsetof(struct syx_round, tile_groups));
}

static void run_coverage(const struct syx_drawing *drawing, bool again)
{
    struct syx_gpu_context *context = drawing->context;
    struct syx_launch launch = drawing->launch;
    launch.words[SYX_WORD_AGAIN] = again;
    if (again)
        upload(drawing, drawing->record.round, &first_round, offsetof(struct syx_round, tile_groups));
    step(drawing, SYX_GPU_COVERAGE);
    for_each_tile(drawing, drawing->cover, &launch);
    syx_device_barrier(context->device);
    if (drawing->launches) {
        memcpy(launch.words, &context->probe->launch, sizeof context->probe->launch);
        for_each_tile(drawing, drawing->launches, &launch);
    }
}

static void run_shading(const struct syx_drawing *drawing)
{
    const struct syx_batch *record = &drawing->record;
    struct syx_launch launch = drawing->launch;
    syx_dispatch_groups(drawing->context, drawing->place, &launch,
                        syx_divide_up(record->bucket_count, SYX_KERNEL_GROUP));
    syx_device_barrier(drawing->context->device);
    dispatch_by(drawing, drawing->pack, &launch, record->round);
    step(drawing, SYX_GPU_SHADING);
    for (uint32_t i = 0; i < record->bucket_count; i++) {
        launch.code = drawing->buckets[i].address;
        launch.words[SYX_WORD_FIRST] = i;
        dispatch_by(drawing, drawing->buckets[i].pipeline, &launch,
                    record->buckets + i * sizeof(struct syx_bucket));
    }
}

/* The dispatches touch different samples or targets, so they may overlap. */
static void for_each_sample(const struct syx_drawing *drawing, struct syx_pipeline *kernel, uint32_t target)
{
    struct syx_launch launch = drawing->launch;
    launch.words[SYX_WORD_FIRST] = target;
    for (uint32_t *i = &launch.words[SYX_WORD_SAMPLE]; kernel && *i < 1U << drawing->record.log2_samples;
         ++*i)
        for_each_tile(drawing, kernel, &launch);
}

static void run_merging(const struct syx_drawing *drawing)
{
    step(drawing, SYX_GPU_MERGE);
    for_each_sample(drawing, drawing->late, 0);
    if (drawing->late)
        syx_device_barrier(drawing->context->device);
    for_each_sample(drawing, drawing->resolve, 0);
    for (uint32_t target = 0; target < SYX_TARGETS; target++)
        for_each_sample(drawing, drawing->merges[target], target);
    syx_device_barrier(drawing->context->device);
}

static void read_round(struct syx_drawing *drawing)
{
    struct syx_device *device = drawing->context->device;
    syx_device_copy(device, &drawing->buffers->readback, 0, &drawing->buffers->records,
                    record_offset(drawing, drawing->record.round), sizeof(struct syx_round));
    drawing->ticket = syx_device_ticket(device);
    syx_device_submit(device);
}

/* Coverage knows whether the round is the last, so the host can learn that while the device shades. */
static void run_round(struct syx_drawing *drawing, bool again, bool counts)
{
    run_coverage(drawing, again);
    if (!counts && drawing->may_take_rounds)
        read_round(drawing);
    if (drawing->record.bucket_count)
        run_shading(drawing);
    run_merging(drawing);
    if (counts)
        read_round(drawing);
    syx_device_submit(drawing->context->device);
    drawing->context->stats.rounds++;
}

/* Runs the rounds after the first, and frees the drawing. `passed` may be NULL. */
static int finish(struct syx_drawing *drawing, uint64_t *passed, struct syx_error *error)
{
    const struct syx_round *round = drawing->buffers->readback.mapped;
    int result;
    while (!(result = syx_device_await(drawing->context->device, drawing->ticket, error))) {
        if (passed)
            *passed += syx_join(round->passed[0], round->passed[1]);
        if (!round->unfinished)
            break;
        run_round(drawing, true, passed);
    }
    free(drawing);
    return result;
}

static void finish_later(void *drawing)
{
    struct syx_error kept; /* by the device, for its next wait */
    finish(drawing, NULL, &kept);
}

int syx_batch_draw(struct syx_gpu_context *context, const struct syx_pending_batch *batch,
                   struct syx_raster_buffers *buffers, uint32_t pool_limit, uint64_t *passed,
                   struct syx_error *error)
{
    struct syx_drawing *drawing = syx_plan_drawing(context, batch, buffers, pool_limit, error);
    if (!drawing)
        return -1;
    bool waits = batch->keys & SYX_KEY_COUNTS || context->probe;
    run_geometry(drawing, batch);
    run_setup(drawing);
    run_round(drawing, false, waits);
    if (waits && finish(drawing, passed, error))
        return -1;
    if (!waits && drawing->may_take_rounds)
        syx_device_defer(context->device, finish_later, drawing);
    else if (!waits)
        free(drawing);
    return context->probe ? context->probe->drawn(context->probe, batch, error) : 0;
}
