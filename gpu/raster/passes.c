/* The dispatches that draw one batch: geometry, set-up and binning, then rounds of coverage, shading and
 * merging. */
#include "gpu/raster/batch.h"

#include "core/base/bits.h"
#include "gpu/surface/surface.h"

#include <stdlib.h>

/* Bytes an item of the arrays that shader/runtime/batch.glsl describes. */
enum {
    VECTOR = 16,
    EXPORT = VECTOR,
    BOUNDS = 8,
    TRIANGLE = 3 * VECTOR,
    PLANES = 4 * VECTOR,
    POLYGON = 8 * SYX_POLYGON_MAX,
    QUAD = VECTOR,
};

/* A pool this many times the screen seldom needs a second round. */
enum { POOL_SCREENS = 8, MOST_FRAGMENT_BYTES = 1 << 30 };

struct drawing {
    struct syx_gpu_context *context;
    const struct syx_pending_batch *pending;
    struct syx_raster_buffers *buffers;
    struct syx_batch record;
    struct syx_launch launch;
    struct syx_pipeline *setup, *cover, *place, *pack, *late, *resolve, *launches,
        *merges[SYX_TARGETS]; /* where needed */
    uint64_t bin_bytes, tile_groups, lds;
};

/* One array within a buffer, and where its address goes. */
struct part {
    uint64_t *address;
    uint64_t bytes;
};

static int carve(struct syx_gpu_context *context, struct syx_buffer *buffer, const struct part *parts,
                 size_t count, struct syx_error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        *parts[i].address = total;
        total += syx_align_up(parts[i].bytes, 256);
    }
    if (syx_buffer_reserve(context, buffer, SYX_BUFFER_DEVICE, total, error))
        return -1;
    for (size_t i = 0; i < count; i++)
        *parts[i].address += buffer->address;
    return 0;
}

/* Of one export, for a quad. */
static uint64_t fragment_bytes(const struct syx_pending_batch *pending, unsigned number)
{
    return 2 * VECTOR * syx_bit(pending->kept_exports, number) << syx_bit(pending->wide_exports, number);
}

static void measure(struct drawing *drawing, uint32_t pool_limit)
{
    const struct syx_pending_batch *pending = drawing->pending;
    const struct syx_shader_target *target = &drawing->context->info->target;
    uint32_t lanes = target->subgroup_size, quads_across = lanes == 32 ? 8 : lanes == 4 ? 2 : 4;
    uint32_t chunk_words = (uint32_t)syx_divide_up(pending->primitives, UINT64_C(32) * lanes);
    struct syx_batch *record = &drawing->record;
    *record = (struct syx_batch){
        .depth = pending->targets.depth,
        .stencil = pending->targets.stencil,
        .primitives = pending->primitives,
        .bucket_count = (uint32_t)pending->buckets.count,
        .tiles_across = (uint32_t)syx_divide_up(pending->width, UINT64_C(2) * quads_across),
        .tiles_down = (uint32_t)syx_divide_up(pending->height, 2 * lanes / quads_across),
        .layers = pending->layers,
        .bins_down = (uint32_t)syx_divide_up(pending->height, 1 << SYX_BIN_SHIFT),
        .bins_across = (uint32_t)syx_divide_up(pending->width, 1 << SYX_BIN_SHIFT),
        .summary_words = (uint32_t)syx_divide_up(chunk_words, 32),
        .chunk_words = chunk_words,
        .kept_exports = pending->kept_exports,
        .wide_exports = pending->wide_exports,
        .log2_samples = pending->targets.samples.log2_count,
        .locations = {pending->targets.samples.locations[0], pending->targets.samples.locations[1]},
        .centroid_order = pending->targets.samples.centroid_order,
        .loop_limit = target->loop_limit ? target->loop_limit : SYX_NONE,
    };
    const struct syx_probe *probe = drawing->context->probe;
    record->probe = probe ? probe->log.address : 0;
    record->probe_pixel = probe ? probe->x | probe->y << 16 : 0;
    memcpy(record->colour, pending->targets.colour, sizeof record->colour);
    uint64_t quad_bytes = 0;
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        quad_bytes += fragment_bytes(pending, i);
    pool_limit = SYX_MIN(pool_limit, MOST_FRAGMENT_BYTES / SYX_MAX(quad_bytes, 1));
    uint64_t screen_quads = (uint64_t)record->tiles_across * record->tiles_down * record->layers * lanes;
    uint64_t wanted = POOL_SCREENS * screen_quads + UINT64_C(4) * pending->primitives;
    record->pool_quads = pending->keys & SYX_KEY_EMITS ? (uint32_t)SYX_MIN(wanted, pool_limit) : 0;
    drawing->tile_groups = syx_divide_up(screen_quads, SYX_KERNEL_GROUP);
    drawing->bin_bytes = UINT64_C(4) * record->bins_across * record->bins_down * record->layers *
                         (record->summary_words + chunk_words);
}

static int allocate(struct drawing *drawing, struct syx_error *error)
{
    struct syx_gpu_context *context = drawing->context;
    struct syx_raster_buffers *buffers = drawing->buffers;
    struct syx_batch *r = &drawing->record;
    const struct syx_pending_batch *pending = drawing->pending;
    uint64_t draws = pending->draws.count, slots = syx_align_up(r->primitives, 32), quads = r->pool_quads;
    const struct part records[] = {
        {&drawing->launch.batch, sizeof *r},
        {&r->round, sizeof(struct syx_round)},
        {&r->buckets, r->bucket_count * sizeof(struct syx_bucket)},
        {&r->spans, draws * sizeof(struct syx_group_span)},
        {&r->viewports, pending->viewports.count * sizeof(struct syx_viewport)},
        {&r->textures, pending->texture_addresses.count * sizeof(uint64_t)},
        {&r->list, pending->list.count * sizeof(struct syx_corner)},
        {&r->draws, draws * sizeof(struct syx_draw)},
    };
    const struct part primitives[] = {
        {&r->exports, slots * EXPORT}, {&r->bounds, slots * BOUNDS},    {&r->triangles, slots * TRIANGLE},
        {&r->planes, slots * PLANES},  {&r->polygons, slots * POLYGON},
    };
    const struct part screen[] = {
        {&r->bins, drawing->bin_bytes},
        {&r->heads, 4 * drawing->tile_groups * SYX_KERNEL_GROUP},
        {&r->resume, UINT64_C(4) * r->tiles_across * r->tiles_down * r->layers},
    };
    const struct part pool[] = {
        {&r->quads, quads * QUAD},
        {&r->leaders, quads * 4},
        {&r->waves, quads * 4},
        {&r->samples, r->log2_samples ? quads * 8 : 0},
        {&r->exported_depths,
         pending->keys & (SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT) ? quads * 2 * VECTOR : 0},
    };
    const struct part vertices[] = {{&r->vertices, (uint64_t)pending->vertex_vectors * VECTOR},
                                    {&drawing->lds, pending->lds_bytes}};
    struct part fragments[SYX_TARGETS];
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        fragments[i] = (struct part){&r->fragments[i], quads * fragment_bytes(pending, i)};
    if (carve(context, &buffers->records, records, SYX_COUNT(records), error) ||
        carve(context, &buffers->primitives, primitives, SYX_COUNT(primitives), error) ||
        carve(context, &buffers->screen, screen, SYX_COUNT(screen), error) ||
        carve(context, &buffers->pool, pool, SYX_COUNT(pool), error) ||
        carve(context, &buffers->vertices, vertices, SYX_COUNT(vertices), error) ||
        carve(context, &buffers->fragments, fragments, SYX_COUNT(fragments), error))
        return -1;
    return syx_buffer_reserve(context, &buffers->readback, SYX_BUFFER_READBACK, sizeof(struct syx_round),
                              error);
}

static uint32_t tests_variant(uint32_t keys)
{
    return (keys & SYX_KEY_DEPTH ? SYX_VARIANT_DEPTH : 0) |
           (keys & SYX_KEY_STENCIL ? SYX_VARIANT_STENCIL : 0) |
           (keys & SYX_KEY_COUNTS ? SYX_VARIANT_COUNTS : 0);
}

/* Merging need only know whether there are several samples. */
static uint32_t merge_variant(const struct syx_pending_batch *pending, unsigned target)
{
    const struct syx_surface *surface = &pending->targets.colour[target];
    return (surface->log2_samples != 0) | (syx_bit(pending->blended, target) ? SYX_VARIANT_BLEND : 0) |
           (surface->format != SYX_FORMAT_RGBA8 ? SYX_VARIANT_GENERAL : 0);
}

static int find_kernels(struct drawing *drawing, struct syx_error *error)
{
    const struct syx_pending_batch *pending = drawing->pending;
    uint32_t probe = drawing->record.probe ? SYX_VARIANT_PROBE : 0,
             samples = drawing->record.log2_samples | probe;
    uint32_t cover = samples | tests_variant(pending->early_keys) |
                     (pending->keys & SYX_KEY_EMITS ? SYX_VARIANT_QUADS : 0);
    const struct {
        struct syx_pipeline **pipeline;
        enum syx_kernel kernel;
        uint32_t variant;
        bool needed;
    } wanted[] = {
        {&drawing->setup, SYX_KERNEL_SETUP, pending->general ? SYX_VARIANT_GENERAL : 0, true},
        {&drawing->cover, SYX_KERNEL_COVER, cover, true},
        {&drawing->place, SYX_KERNEL_PLACE, 0, pending->buckets.count},
        {&drawing->pack, SYX_KERNEL_PACK, 0, pending->buckets.count},
        {&drawing->late, SYX_KERNEL_LATE, samples | tests_variant(pending->late_keys),
         pending->keys & (SYX_KEY_LATE | SYX_KEY_ALPHA_COVERAGE)},
        {&drawing->launches, SYX_KERNEL_LAUNCH, samples,
         probe && drawing->context->probe->launch && pending->buckets.count},
        {&drawing->resolve, SYX_KERNEL_RESOLVE, SYX_VARIANT_GENERAL, pending->resolves},
    };
    for (size_t i = 0; i < SYX_COUNT(wanted); i++)
        if (wanted[i].needed &&
            !(*wanted[i].pipeline = syx_kernel(drawing->context, wanted[i].kernel, wanted[i].variant, error)))
            return -1;
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        if (syx_bit(pending->written, i) &&
            !(drawing->merges[i] =
                  syx_kernel(drawing->context, SYX_KERNEL_MERGE, merge_variant(pending, i) | probe, error)))
            return -1;
    return 0;
}

static uint64_t record_offset(const struct drawing *drawing, uint64_t address)
{
    return address - drawing->buffers->records.address;
}

static void upload(const struct drawing *drawing, uint64_t address, const void *data, uint64_t size)
{
    if (size)
        syx_device_upload(drawing->context->device, &drawing->buffers->records,
                          record_offset(drawing, address), data, size);
}

static void upload_records(const struct drawing *drawing)
{
    const struct syx_pending_batch *pending = drawing->pending;
    const struct syx_batch *record = &drawing->record;
    struct syx_bucket *buckets = syx_alloc(pending->buckets.count, sizeof *buckets);
    for (size_t i = 0; i < pending->buckets.count; i++)
        buckets[i].waves_per_group = pending->buckets.items[i].waves_per_group;
    upload(drawing, record->buckets, buckets, pending->buckets.count * sizeof *buckets);
    free(buckets);

    uint64_t address = record->spans;
    for (size_t i = 0; i < pending->groups.count; i++) {
        const struct syx_ngg_group *group = &pending->groups.items[i];
        upload(drawing, address, group->spans.items, group->spans.count * sizeof *group->spans.items);
        address += group->spans.count * sizeof *group->spans.items;
    }
    upload(drawing, record->viewports, pending->viewports.items,
           pending->viewports.count * sizeof *pending->viewports.items);
    upload(drawing, record->textures, pending->texture_addresses.items,
           pending->texture_addresses.count * sizeof(uint64_t));
    upload(drawing, record->list, pending->list.items, pending->list.count * sizeof *pending->list.items);
    upload(drawing, record->draws, pending->draws.items, pending->draws.count * sizeof *pending->draws.items);
    upload(drawing, drawing->launch.batch, record, sizeof *record);
}

/* Waits for the step before, and counts what follows towards a stage. */
static void step(const struct drawing *drawing, enum syx_gpu_stage stage)
{
    syx_device_barrier(drawing->context->device);
    syx_stage_begin(drawing->context, stage);
}

static void run_geometry(const struct drawing *drawing)
{
    struct syx_gpu_context *context = drawing->context;
    const struct syx_raster_buffers *buffers = drawing->buffers;
    step(drawing, SYX_GPU_GEOMETRY);
    upload_records(drawing);
    syx_device_fill(context->device, &buffers->screen, 0, drawing->bin_bytes, 0);
    /* What a shader does not export must not depend on earlier batches. */
    syx_device_fill(context->device, &buffers->vertices, 0,
                    (uint64_t)drawing->pending->vertex_vectors * VECTOR, 0);
    syx_device_barrier(context->device);

    struct syx_launch launch = drawing->launch;
    uint64_t lds = drawing->lds;
    for (size_t i = 0; i < drawing->pending->groups.count; i++) {
        const struct syx_ngg_group *group = &drawing->pending->groups.items[i];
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
    step(drawing, SYX_GPU_SETUP);
    syx_dispatch_groups(context, drawing->setup, &drawing->launch,
                        syx_divide_up(drawing->record.primitives, SYX_KERNEL_GROUP));
}

static void run_shading(const struct drawing *drawing)
{
    struct syx_device *device = drawing->context->device;
    const struct syx_buffer *records = &drawing->buffers->records;
    const struct syx_batch *record = &drawing->record;
    struct syx_launch launch = drawing->launch;
    syx_device_barrier(device);
    syx_dispatch_groups(drawing->context, drawing->place, &launch,
                        syx_divide_up(record->bucket_count, SYX_KERNEL_GROUP));
    syx_device_barrier(device);
    syx_device_dispatch_indirect(device, drawing->pack, &launch, records,
                                 record_offset(drawing, record->round));
    step(drawing, SYX_GPU_SHADING);
    for (uint32_t i = 0; i < record->bucket_count; i++) {
        const struct syx_program *program = &drawing->pending->buckets.items[i];
        launch.code = program->address;
        launch.words[SYX_WORD_FIRST] = i;
        syx_device_dispatch_indirect(device, program->pipeline, &launch, records,
                                     record_offset(drawing, record->buckets) + i * sizeof(struct syx_bucket));
    }
}

/* The dispatches touch different samples or targets, so they may overlap. */
static void for_each_sample(const struct drawing *drawing, struct syx_pipeline *kernel, uint32_t target)
{
    struct syx_launch launch = drawing->launch;
    launch.words[SYX_WORD_FIRST] = target;
    for (uint32_t *i = &launch.words[SYX_WORD_SAMPLE]; kernel && *i < 1U << drawing->record.log2_samples;
         ++*i)
        syx_dispatch_groups(drawing->context, kernel, &launch, drawing->tile_groups);
}

static void run_merging(const struct drawing *drawing)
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

static int run_round(const struct drawing *drawing, bool again, struct syx_error *error)
{
    struct syx_gpu_context *context = drawing->context;
    struct syx_launch launch = drawing->launch;
    launch.words[SYX_WORD_AGAIN] = again;
    upload(drawing, drawing->record.round, &(struct syx_round){.refused_at = SYX_NONE},
           sizeof(struct syx_round));
    step(drawing, SYX_GPU_COVERAGE);
    syx_dispatch_groups(context, drawing->cover, &launch, drawing->tile_groups);
    if (drawing->launches) {
        syx_device_barrier(context->device);
        memcpy(launch.words, &context->probe->launch, sizeof context->probe->launch);
        syx_dispatch_groups(context, drawing->launches, &launch, drawing->tile_groups);
    }
    if (drawing->record.bucket_count)
        run_shading(drawing);
    run_merging(drawing);
    syx_device_copy(context->device, &drawing->buffers->readback, 0, &drawing->buffers->records,
                    record_offset(drawing, drawing->record.round), sizeof(struct syx_round));
    context->stats.rounds++;
    return syx_device_wait(context->device, error);
}

/* Binning a chunk takes up to one loop iteration for each bin of the screen. */
static int check_loop_limit(const struct drawing *drawing, struct syx_error *error)
{
    const struct syx_batch *record = &drawing->record;
    uint64_t bins = (uint64_t)record->bins_across * record->bins_down;
    if (bins + 1024 > record->loop_limit)
        return syx_fail(error, SYX_UNSUPPORTED,
                        "drawing %ux%u pixels needs more than the %u loop iterations that this driver allows",
                        drawing->pending->width, drawing->pending->height, record->loop_limit);
    return 0;
}

int syx_batch_draw(struct syx_gpu_context *context, const struct syx_pending_batch *batch,
                   struct syx_raster_buffers *buffers, uint32_t pool_limit, uint64_t *passed,
                   struct syx_error *error)
{
    struct drawing drawing = {.context = context, .pending = batch, .buffers = buffers};
    measure(&drawing, pool_limit);
    if (check_loop_limit(&drawing, error) || allocate(&drawing, error) || find_kernels(&drawing, error))
        return -1;
    syx_mirror_launch(context->mirror, &drawing.launch);
    run_geometry(&drawing);
    const struct syx_round *round = buffers->readback.mapped;
    for (bool again = false; !again || round->unfinished; again = true) {
        if (run_round(&drawing, again, error))
            return -1;
        *passed += syx_join(round->passed[0], round->passed[1]);
    }
    return context->probe ? context->probe->drawn(context->probe, batch, error) : 0;
}

void syx_raster_buffers_free(struct syx_gpu_context *context, struct syx_raster_buffers *buffers)
{
    struct syx_buffer *all[] = {&buffers->records, &buffers->vertices, &buffers->primitives,
                                &buffers->screen,  &buffers->pool,     &buffers->fragments,
                                &buffers->readback};
    for (size_t i = 0; i < SYX_COUNT(all); i++)
        syx_buffer_destroy(context->device, all[i]);
}
