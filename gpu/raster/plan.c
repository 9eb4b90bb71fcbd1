#include "gpu/raster/plan.h"

#include "core/base/bits.h"
#include "gpu/surface/surface.h"
#include "shader/runtime/formats.h"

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
    WAVE = 8,
};

/* A pool this many times the screen seldom needs a second round. */
enum { POOL_SCREENS = 8, MOST_FRAGMENT_BYTES = 1 << 30, BIN_QUADS = 1 << (2 * SYX_BIN_SHIFT - 2) };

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

static void describe(struct syx_drawing *drawing, const struct syx_pending_batch *pending)
{
    const struct syx_shader_target *target = &drawing->context->info->target;
    uint32_t chunk_words = (uint32_t)syx_divide_up(pending->primitives, UINT64_C(32) * target->subgroup_size);
    struct syx_batch *record = &drawing->record;
    *record = (struct syx_batch){
        .depth = pending->targets.depth,
        .stencil = pending->targets.stencil,
        .draw_count = (uint32_t)pending->sources.count,
        .primitives = pending->primitives,
        .bucket_count = (uint32_t)pending->buckets.count,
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
}

static void measure(struct syx_drawing *drawing, const struct syx_pending_batch *pending, uint32_t pool_limit)
{
    struct syx_batch *record = &drawing->record;
    uint64_t quad_bytes = 0;
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        quad_bytes += fragment_bytes(pending, i);
    pool_limit = SYX_MIN(pool_limit, MOST_FRAGMENT_BYTES / SYX_MAX(quad_bytes, 1));
    drawing->bins = (uint64_t)record->bins_across * record->bins_down * record->layers;
    drawing->bin_bytes = 4 * drawing->bins * (record->summary_words + record->chunk_words);
    uint64_t screen_quads = drawing->bins * BIN_QUADS;
    uint64_t wanted = POOL_SCREENS * screen_quads + UINT64_C(4) * pending->primitives;
    bool emits = pending->keys & SYX_KEY_EMITS;
    record->pool_quads = emits ? (uint32_t)SYX_MIN(wanted, pool_limit) : 0;
    drawing->may_take_rounds =
        record->loop_limit != SYX_NONE || (emits && screen_quads * pending->primitives > record->pool_quads);
}

static int allocate(struct syx_drawing *drawing, const struct syx_pending_batch *pending,
                    struct syx_error *error)
{
    struct syx_gpu_context *context = drawing->context;
    struct syx_raster_buffers *buffers = drawing->buffers;
    struct syx_batch *r = &drawing->record;
    uint64_t draws = pending->sources.count, repeated = pending->repeats.count ? draws : 0,
             slots = syx_align_up(r->primitives, 32), quads = r->pool_quads;
    const struct part records[] = {
        {&drawing->launch.batch, sizeof *r},
        {&r->round, sizeof(struct syx_round)},
        {&r->buckets, r->bucket_count * sizeof(struct syx_bucket)},
        {&r->spans, draws * sizeof(struct syx_group_span)},
        {&r->viewports, pending->viewports.count * sizeof(struct syx_viewport)},
        {&r->textures, pending->texture_addresses.count * sizeof(uint64_t)},
        {&r->sources, repeated * sizeof(struct syx_draw_source)},
        {&r->repeats, pending->repeats.count * sizeof(uint32_t)},
        {&r->list, pending->list.count * sizeof(struct syx_corner)},
        {&r->whole_draws, pending->draws.count * sizeof(struct syx_draw)},
        {&r->draws, repeated * sizeof(struct syx_draw)},
    };
    const struct part primitives[] = {
        {&r->exports, slots * EXPORT}, {&r->bounds, slots * BOUNDS},    {&r->triangles, slots * TRIANGLE},
        {&r->planes, slots * PLANES},  {&r->polygons, slots * POLYGON},
    };
    const struct part screen[] = {
        {&r->bins, drawing->bin_bytes},
        /* The last row of a folded dispatch reads past the list. */
        {&r->touched, 4 * (drawing->bins + SYX_GRID_WIDTH)},
        {&r->heads, 4 * drawing->bins * BIN_QUADS},
        {&r->resume, 4 * drawing->bins * BIN_QUADS / context->info->target.subgroup_size},
    };
    const struct part pool[] = {
        {&r->quads, quads * QUAD},
        {&r->leaders, quads * 4},
        {&r->waves, quads * WAVE},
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
    r->draws = repeated ? r->draws : r->whole_draws;
    return syx_buffer_reserve(context, &buffers->readback, SYX_BUFFER_READBACK, sizeof(struct syx_round),
                              error);
}

static uint32_t tests_variant(const struct syx_pending_batch *pending, uint32_t keys)
{
    uint32_t depth = SYX_VARIANT_DEPTH | (pending->targets.depth.log2_bytes == 1 ? SYX_VARIANT_DEPTH16 : 0);
    return (keys & SYX_KEY_DEPTH ? depth : 0) | (keys & SYX_KEY_STENCIL ? SYX_VARIANT_STENCIL : 0) |
           (keys & SYX_KEY_COUNTS ? SYX_VARIANT_COUNTS : 0);
}

/* Merging need only know whether there are several samples. A CPU device compiles too slowly for every
 * format. */
static struct syx_pipeline *find_merge(const struct syx_drawing *drawing,
                                       const struct syx_pending_batch *pending, unsigned target,
                                       struct syx_error *error)
{
    const struct syx_device_info *info = drawing->context->info;
    const struct syx_surface *surface = &pending->targets.colour[target];
    bool general = info->is_cpu && surface->format != SYX_FORMAT_RGBA8;
    struct syx_variant variant = {.flags = (surface->log2_samples != 0) |
                                           (general ? SYX_VARIANT_GENERAL : 0) |
                                           (syx_bit(pending->blended, target) ? SYX_VARIANT_BLEND : 0) |
                                           (syx_bit(pending->any_blend, target) ? SYX_VARIANT_ANY_BLEND : 0) |
                                           (pending->wide_exports ? SYX_VARIANT_WIDE : 0) |
                                           (info->target.exact_f16 ? SYX_VARIANT_HALVES : 0) |
                                           (drawing->record.probe ? SYX_VARIANT_PROBE : 0)};
    if (!general) {
        syx_format_row(surface->format, variant.format);
        variant.selectors = surface->selectors;
    }
    return syx_kernel_variant(drawing->context, SYX_KERNEL_MERGE, &variant, error);
}

static int find_kernels(struct syx_drawing *drawing, const struct syx_pending_batch *pending,
                        struct syx_error *error)
{
    uint32_t probe = drawing->record.probe ? SYX_VARIANT_PROBE : 0,
             samples = drawing->record.log2_samples | probe;
    uint32_t cover = samples | tests_variant(pending, pending->early_keys) |
                     (drawing->record.loop_limit != SYX_NONE ? SYX_VARIANT_LIMITED : 0) |
                     (pending->keys & SYX_KEY_EMITS ? SYX_VARIANT_QUADS : 0);
    const struct {
        struct syx_pipeline **pipeline;
        enum syx_kernel kernel;
        uint32_t variant;
        bool needed;
    } wanted[] = {
        {&drawing->setup, SYX_KERNEL_SETUP, pending->general ? SYX_VARIANT_GENERAL : 0, true},
        {&drawing->expand, SYX_KERNEL_EXPAND, 0, pending->repeats.count},
        {&drawing->list, SYX_KERNEL_LIST, 0, true},
        {&drawing->cover, SYX_KERNEL_COVER, cover, true},
        {&drawing->place, SYX_KERNEL_PLACE, 0, pending->buckets.count},
        {&drawing->pack, SYX_KERNEL_PACK, 0, pending->buckets.count},
        {&drawing->late, SYX_KERNEL_LATE, samples | tests_variant(pending, pending->late_keys),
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
        if (syx_bit(pending->written, i) && !(drawing->merges[i] = find_merge(drawing, pending, i, error)))
            return -1;
    return 0;
}

/* Binning a chunk takes up to one loop iteration for each bin of the screen. */
static int check_loop_limit(const struct syx_drawing *drawing, const struct syx_pending_batch *pending,
                            struct syx_error *error)
{
    const struct syx_batch *record = &drawing->record;
    uint64_t bins = (uint64_t)record->bins_across * record->bins_down;
    if (bins + 1024 > record->loop_limit)
        return syx_fail(error, SYX_UNSUPPORTED,
                        "drawing %ux%u pixels needs more than the %u loop iterations that this driver allows",
                        pending->width, pending->height, record->loop_limit);
    return 0;
}

struct syx_drawing *syx_plan_drawing(struct syx_gpu_context *context, const struct syx_pending_batch *pending,
                                     struct syx_raster_buffers *buffers, uint32_t pool_limit,
                                     struct syx_error *error)
{
    struct syx_drawing *drawing =
        syx_alloc(1, sizeof *drawing + pending->buckets.count * sizeof *drawing->buckets);
    drawing->context = context;
    drawing->buffers = buffers;
    for (size_t i = 0; i < pending->buckets.count; i++)
        drawing->buckets[i] = pending->buckets.items[i];
    syx_mirror_launch(context->mirror, &drawing->launch);
    describe(drawing, pending);
    measure(drawing, pending, pool_limit);
    if (!check_loop_limit(drawing, pending, error) && !allocate(drawing, pending, error) &&
        !find_kernels(drawing, pending, error))
        return drawing;
    free(drawing);
    return NULL;
}

void syx_raster_buffers_free(struct syx_gpu_context *context, struct syx_raster_buffers *buffers)
{
    struct syx_buffer *all[] = {&buffers->records, &buffers->vertices, &buffers->primitives,
                                &buffers->screen,  &buffers->pool,     &buffers->fragments,
                                &buffers->readback};
    for (size_t i = 0; i < SYX_COUNT(all); i++)
        syx_buffer_destroy(context->device, all[i]);
}
