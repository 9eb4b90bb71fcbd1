#include "gpu/raster/batch.h"

#include "core/base/bits.h"
#include "gpu/surface/surface.h"

#include <stdlib.h>

enum {
    MOST_DRAWS = SYX_KEY_DRAW,
    WHOLE_DRAWS = 64, /* a batch of no more is not worth the dispatch that expands repeats */
    MOST_SHADERS = 4096,
    MOST_VIEWPORTS = 0x10000 - SYX_VIEWPORTS,
    MOST_LDS_BYTES = 256 << 20,
    MOST_CHUNKS = 32768,
    MOST_BINS = 1 << 20,
    MOST_BIN_BYTES = 256 << 20,
    MOST_VERTEX_VECTORS = 32 << 20,
    /* The pool must hold the most that one tile emits at a time, four quads a lane. */
    LEAST_POOL_QUADS = 4 * 32,
    DEFAULT_POOL_QUADS = 16 << 20,
    MOST_POOL_QUADS = 32 << 20,
};

_Static_assert(sizeof(struct syx_draw) == SYX_DRAW_WORDS * sizeof(uint32_t) &&
                   offsetof(struct syx_draw, user_data) == SYX_OWN_WORDS * sizeof(uint32_t),
               "expand.comp knows the layout");

struct syx_rasteriser {
    struct syx_gpu_context *context;
    struct syx_textures *textures;
    uint32_t pool_quads;
    uint64_t passed;
    struct syx_pending_batch batch;
    struct syx_raster_buffers buffers;
};

struct syx_rasteriser *syx_rasteriser_create(struct syx_gpu_context *context, struct syx_textures *textures,
                                             uint32_t pool_quads)
{
    struct syx_rasteriser *rasteriser = syx_alloc(1, sizeof *rasteriser);
    rasteriser->context = context;
    rasteriser->textures = textures;
    rasteriser->pool_quads =
        pool_quads ? SYX_MIN(SYX_MAX(pool_quads, LEAST_POOL_QUADS), MOST_POOL_QUADS) : DEFAULT_POOL_QUADS;
    return rasteriser;
}

static void clear(struct syx_pending_batch *batch)
{
    for (size_t i = 0; i < batch->groups.count; i++)
        free(batch->groups.items[i].spans.items);
    free(batch->groups.items);
    free(batch->buckets.items);
    free(batch->viewports.items);
    free(batch->textures.items);
    free(batch->texture_addresses.items);
    /* The largest arrays are kept, since fresh pages for them would cost more than filling them. */
    *batch =
        (struct syx_pending_batch){.draws = {batch->draws.items, .capacity = batch->draws.capacity},
                                   .sources = {batch->sources.items, .capacity = batch->sources.capacity},
                                   .repeats = {batch->repeats.items, .capacity = batch->repeats.capacity},
                                   .list = {batch->list.items, .capacity = batch->list.capacity}};
}

void syx_rasteriser_destroy(struct syx_rasteriser *rasteriser)
{
    clear(&rasteriser->batch);
    free(rasteriser->batch.draws.items);
    free(rasteriser->batch.sources.items);
    free(rasteriser->batch.repeats.items);
    free(rasteriser->batch.list.items);
    if (rasteriser->context->device)
        syx_raster_buffers_free(rasteriser->context, &rasteriser->buffers);
    free(rasteriser);
}

static bool is_new(const struct syx_pending_batch *batch, const struct syx_draw_call *call, unsigned i)
{
    const struct syx_surface *surface = &call->targets.all[i];
    return surface->width && memcmp(surface, &batch->targets.all[i], sizeof *surface) != 0;
}

static int check_targets(const struct syx_rasteriser *rasteriser, const struct syx_draw_call *call,
                         struct syx_error *error)
{
    for (unsigned i = 0; i < SYX_SURFACES; i++) {
        struct syx_range range = syx_surface_range(&call->targets.all[i]);
        if (is_new(&rasteriser->batch, call, i) &&
            syx_mirror_check(rasteriser->context->mirror, range.address, range.bytes, true, error))
            return syx_fail_within(error, "%s target",
                                   i < SYX_TARGETS    ? "colour"
                                   : i == SYX_TARGETS ? "depth"
                                                      : "stencil");
    }
    return 0;
}

static int refresh_textures(struct syx_rasteriser *rasteriser, struct syx_error *error)
{
    struct syx_pending_batch *batch = &rasteriser->batch;
    syx_device_barrier(rasteriser->context->device);
    for (size_t i = 0; i < batch->textures.count; i++) {
        struct syx_copy *copy = batch->textures.items[i];
        uint64_t *address = SYX_PUSH(&batch->texture_addresses);
        if (copy && syx_textures_refresh(rasteriser->textures, copy, address, error))
            return -1;
    }
    return 0;
}

int syx_rasteriser_flush(struct syx_rasteriser *rasteriser, struct syx_error *error)
{
    struct syx_pending_batch *batch = &rasteriser->batch;
    struct syx_gpu_context *context = rasteriser->context;
    if (!batch->primitives)
        return 0;
    int result = refresh_textures(rasteriser, error)
                     ? -1
                     : syx_batch_draw(context, batch, &rasteriser->buffers, rasteriser->pool_quads,
                                      &rasteriser->passed, error);
    uint32_t written = batch->written | (uint32_t)batch->resolves << 1 |
                       (uint32_t)((batch->keys & SYX_KEY_DEPTH_WRITE) != 0) << SYX_TARGETS |
                       (uint32_t)batch->writes_stencil << (SYX_TARGETS + 1);
    for (unsigned i = 0; i < SYX_SURFACES; i++)
        if (syx_bit(written, i))
            syx_mirror_mark_written(context->mirror, batch->ranges[i].address, batch->ranges[i].bytes);
    context->stats.batches++;
    context->stats.primitives += batch->primitives;
    clear(batch);
    return result;
}

uint64_t syx_rasteriser_passed(const struct syx_rasteriser *rasteriser)
{
    return rasteriser->passed;
}

void syx_rasteriser_set_passed(struct syx_rasteriser *rasteriser, uint64_t passed)
{
    rasteriser->passed = passed;
}

static bool same_program(const struct syx_program *a, const struct syx_program *b)
{
    return a->pipeline == b->pipeline && a->address == b->address && a->second_half == b->second_half;
}

static struct syx_ngg_group *group_for(struct syx_pending_batch *batch, const struct syx_program *program)
{
    for (size_t i = batch->groups.count; i--;)
        if (same_program(&batch->groups.items[i].program, program))
            return &batch->groups.items[i];
    struct syx_ngg_group *group = SYX_PUSH(&batch->groups);
    group->program = *program;
    return group;
}

static uint32_t bucket_for(struct syx_pending_batch *batch, const struct syx_program *program)
{
    if (!program->pipeline)
        return SYX_NONE;
    for (size_t i = batch->buckets.count; i--;)
        if (same_program(&batch->buckets.items[i], program))
            return (uint32_t)i;
    *SYX_PUSH(&batch->buckets) = *program;
    return (uint32_t)batch->buckets.count - 1;
}

/* They must if the shader decides what is tested, written or counted, or has to run for every pixel. */
static bool tests_are_late(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    uint32_t key = call->draw.key;
    bool drops = call->discards || key & SYX_KEY_ALPHA_COVERAGE;
    if (call->depth_before_shader)
        return false;
    if (drops && (key & (SYX_KEY_DEPTH_WRITE | SYX_KEY_COUNTS) || call->writes_stencil))
        return true;
    /* After one late test all are late, or a later primitive would reach the target first. */
    return key & (SYX_KEY_DEPTH | SYX_KEY_STENCIL) &&
           (key & (SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT) || call->pixel.writes_memory ||
            batch->late_keys);
}

/* The targets of which it writes any channel, or all. */
static uint32_t targets_written(const struct syx_draw *draw, bool whole)
{
    uint32_t targets = 0;
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        targets |= (uint32_t)((draw->colour[i] & 0xF) >= (whole ? 0xF : 1)) << i;
    return targets;
}

static uint32_t key_for(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    uint32_t key = call->draw.key, replaced = targets_written(&call->draw, true) & ~call->blended;
    bool late = tests_are_late(batch, call);
    /* Hidden fragments are dropped unshaded, which must lose neither their stores nor their late tests. */
    bool opaque = replaced && !(batch->written & ~replaced) && !call->blended && !call->discards &&
                  !(key & SYX_KEY_ALPHA_COVERAGE) && !late && !batch->pixels_write_memory &&
                  !batch->late_keys;
    if (!late)
        key &= ~(SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT);
    return key | (uint32_t)batch->sources.count | (late ? SYX_KEY_LATE : 0) | (opaque ? SYX_KEY_OPAQUE : 0) |
           (late || call->pixel.pipeline || call->resolves ? SYX_KEY_EMITS : 0);
}

static bool draws_to(const struct syx_pending_batch *batch, struct syx_range range)
{
    for (uint32_t left = batch->surfaces; left; left &= left - 1) {
        const struct syx_range *target = &batch->ranges[__builtin_ctz(left)];
        if (target->address < range.address + range.bytes && range.address < target->address + target->bytes)
            return true;
    }
    return false;
}

bool syx_rasteriser_draws_to(const struct syx_rasteriser *rasteriser, struct syx_range range)
{
    return draws_to(&rasteriser->batch, range);
}

/* A batch may gain a target where it had none, unless it already draws to the same memory. */
static bool may_add(const struct syx_pending_batch *batch, const struct syx_surface *surface, unsigned slot)
{
    return !batch->ranges[slot].bytes && !draws_to(batch, syx_surface_range(surface));
}

static bool has_same_targets(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    for (unsigned i = 0; i < SYX_SURFACES; i++)
        if (is_new(batch, call, i) && !may_add(batch, &call->targets.all[i], i))
            return false;
    return !memcmp(&batch->targets.samples, &call->targets.samples, sizeof call->targets.samples);
}

/* Whether the batch has taken a draw with this state, as its last. */
static bool follows(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    return call->repeats && batch->sources.count;
}

static bool may_join(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    if (!batch->sources.count)
        return true;
    bool early_after_late = call->depth_before_shader && batch->late_keys;
    bool other_layers =
        batch->layers > 1 && call->draw.setup & SYX_SETUP_LAYER && batch->layers != call->layers;
    return !early_after_late && !other_layers && !batch->resolves && !call->resolves &&
           (follows(batch, call) || has_same_targets(batch, call)) && batch->sources.count < MOST_DRAWS &&
           batch->groups.count + batch->buckets.count < MOST_SHADERS &&
           batch->viewports.count < MOST_VIEWPORTS &&
           (!call->list || batch->list.count + call->list->count <= SYX_MOST_CORNERS);
}

static uint32_t group_vectors(const struct syx_draw *draw)
{
    return draw->group_items * draw->item_vertices * (1 + draw->parameters + draw->positions);
}

struct reach {
    uint32_t width, height, layers;
};

static struct reach reach_with(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    struct reach reach = {batch->width, batch->height, SYX_MAX(batch->layers, call->layers)};
    for (unsigned i = 0; i < syx_viewport_count(&call->draw); i++) {
        reach.width = SYX_MAX(reach.width, (call->viewports[i].scissor_max & 0xFFFF) + 1);
        reach.height = SYX_MAX(reach.height, (call->viewports[i].scissor_max >> 16) + 1);
    }
    return reach;
}

/* The bins' bits bound the primitives of a batch that has this draw. */
static uint32_t most_primitives(const struct syx_rasteriser *rasteriser, const struct syx_draw_call *call)
{
    if (follows(&rasteriser->batch, call))
        return rasteriser->batch.most_primitives;
    struct reach reach = reach_with(&rasteriser->batch, call);
    uint64_t bins = syx_divide_up(reach.width, 1 << SYX_BIN_SHIFT) *
                    syx_divide_up(reach.height, 1 << SYX_BIN_SHIFT) * reach.layers;
    uint64_t chunks = bins > MOST_BINS ? 0 : SYX_MIN(UINT64_C(8) * MOST_BIN_BYTES / bins, MOST_CHUNKS);
    return (uint32_t)chunks * rasteriser->context->info->target.subgroup_size;
}

/* How many items of this draw the batch can still take. */
static uint32_t room_for(const struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    const struct syx_draw *draw = &call->draw;
    uint32_t slots = batch->most_primitives;
    if (!may_join(batch, call))
        return 0;
    uint64_t groups = (MOST_VERTEX_VECTORS - batch->vertex_vectors) / group_vectors(draw);
    if (call->ngg.lds_memory_bytes)
        groups = SYX_MIN(groups, (MOST_LDS_BYTES - batch->lds_bytes) / call->ngg.lds_memory_bytes);
    uint32_t by_slots = (slots - SYX_MIN(slots, batch->primitives)) / (draw->copies * draw->item_slots);
    return (uint32_t)SYX_MIN(by_slots, groups * draw->group_items);
}

/* Most draws have the viewports of the one before. */
static uint32_t add_viewports(struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    size_t count = syx_viewport_count(&call->draw), have = batch->viewports.count;
    if (have < count || memcmp((const void *)&batch->viewports.items[have - count],
                               (const void *)call->viewports, count * sizeof *call->viewports) != 0)
        SYX_APPEND(&batch->viewports, call->viewports, count);
    return (uint32_t)(batch->viewports.count - count);
}

static uint32_t add_textures(struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    size_t count = call->texture_count, have = batch->textures.count;
    if (count &&
        (have < count || memcmp((const void *)&batch->textures.items[have - count],
                                (const void *)call->textures, count * sizeof(struct syx_copy *)) != 0))
        for (size_t i = 0; i < count; i++)
            *SYX_PUSH(&batch->textures) = call->textures[i];
    return (uint32_t)(batch->textures.count - count);
}

/* Notes what the batch's passes must do for a draw. */
static void add_needs(struct syx_pending_batch *batch, const struct syx_draw_call *call)
{
    const struct syx_draw *draw = &call->draw;
    struct reach reach = reach_with(batch, call);
    batch->width = reach.width;
    batch->height = reach.height;
    batch->layers = reach.layers;
    for (unsigned i = 0; i < SYX_SURFACES; i++)
        if (call->targets.all[i].width && !batch->targets.all[i].width) {
            batch->targets.all[i] = call->targets.all[i];
            batch->ranges[i] = syx_surface_range(&call->targets.all[i]);
            batch->surfaces |= 1U << i;
        }
    batch->targets.samples = call->targets.samples;
    batch->written |= targets_written(draw, false);
    batch->blended |= call->blended;
    batch->any_blend |= call->any_blend;
    batch->kept_exports |= call->kept_exports;
    for (unsigned i = 0; i < SYX_TARGETS; i++)
        batch->wide_exports |=
            call->kept_exports &
            (uint32_t)(syx_bits(draw->export_formats, 4 * i, 4 * i + 3) == SYX_EXPORT_32_ABGR) << i;
    batch->general |= draw->setup & SYX_SETUP_GENERAL || draw->primitive != SYX_OUTPUT_TRIANGLES ||
                      draw->distances || draw->copies > 1;
    batch->resolves |= call->resolves;
    batch->writes_stencil |= call->writes_stencil;
    batch->pixels_write_memory |= call->pixel.writes_memory;
}

/* Fills in the words of a record that a repeat has too, and makes room for its items. */
static void place(struct syx_pending_batch *batch, const struct syx_draw_call *call, uint64_t first,
                  uint32_t count, struct syx_draw *draw)
{
    const struct syx_draw *given = &call->draw;
    draw->key = key_for(batch, call);
    draw->first_instance += (uint32_t)(first / draw->instance_items);
    draw->first_item = (uint32_t)(first % draw->instance_items);
    draw->items = count;
    draw->first_slot = batch->primitives;
    draw->first_vertex = batch->vertex_vectors;
    draw->first_texture = add_textures(batch, call);

    uint32_t groups = (count + given->group_items - 1) / given->group_items;
    struct syx_ngg_group *group = group_for(batch, &call->ngg);
    *SYX_PUSH(&group->spans) = (struct syx_group_span){group->groups, draw->key & SYX_KEY_DRAW};
    group->groups += groups;
    group->at_once = call->groups_at_once;
    batch->primitives += count * given->item_slots * given->copies;
    batch->vertex_vectors += groups * group_vectors(given);
    batch->lds_bytes += (uint64_t)groups * call->ngg.lds_memory_bytes;
    batch->keys |= draw->key;
    *(draw->key & SYX_KEY_LATE ? &batch->late_keys : &batch->early_keys) |= draw->key;
}

static void add_whole(struct syx_pending_batch *batch, const struct syx_draw_call *call, uint64_t first,
                      uint32_t count)
{
    struct syx_draw *draw = memcpy(SYX_PUSH(&batch->draws), &call->draw, sizeof *draw);
    place(batch, call, first, count, draw);
    *SYX_PUSH(&batch->sources) = (struct syx_draw_source){(uint32_t)batch->draws.count - 1, SYX_NONE};
    draw->first_viewport = add_viewports(batch, call);
    draw->first_listed = (uint32_t)batch->list.count;
    if (call->list)
        SYX_APPEND(&batch->list, call->list->items, call->list->count);
    draw->bucket = bucket_for(batch, &call->pixel);
    draw->wave_quads = call->pixel.pipeline ? call->pixel.lanes / 4 : 1;
    add_needs(batch, call);
}

static void add_repeat(struct syx_pending_batch *batch, const struct syx_draw_call *call, uint64_t first,
                       uint32_t count)
{
    struct syx_draw draw;
    memcpy(&draw, &call->draw, offsetof(struct syx_draw, user_data));
    place(batch, call, first, count, &draw);
    *SYX_PUSH(&batch->sources) =
        (struct syx_draw_source){(uint32_t)batch->draws.count - 1, (uint32_t)batch->repeats.count};
    SYX_APPEND(&batch->repeats, &draw, SYX_OWN_WORDS);
    SYX_APPEND(&batch->repeats, call->draw.user_data, draw.user_words & 0xFF);
    SYX_APPEND(&batch->repeats, call->draw.user_data + SYX_COUNT(draw.user_data) / 2, draw.user_words >> 8);
}

int syx_rasteriser_draw(struct syx_rasteriser *rasteriser, const struct syx_draw_call *call,
                        struct syx_error *error)
{
    struct syx_pending_batch *batch = &rasteriser->batch;
    if (!follows(batch, call) && check_targets(rasteriser, call, error))
        return -1;
    uint64_t total = (uint64_t)call->draw.instance_items * call->instances;
    for (uint64_t done = 0; done < total;) {
        batch->most_primitives = most_primitives(rasteriser, call);
        uint32_t room = room_for(batch, call), count = (uint32_t)SYX_MIN(total - done, room);
        if (count)
            (follows(batch, call) && batch->sources.count >= WHOLE_DRAWS ? add_repeat : add_whole)(
                batch, call, done, count);
        else if (!batch->primitives)
            return syx_fail(error, SYX_UNSUPPORTED,
                            "not implemented: %u layers with more than 2^30 pixels in all", call->layers);
        else if (syx_rasteriser_flush(rasteriser, error))
            return -1;
        done += count;
    }
    return 0;
}
