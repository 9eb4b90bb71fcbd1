/*
 * Tessellation. The hull shader runs on as many groups of patches as its rings hold. The host then reads the
 * factors, which it needs to size the batch, and lists the corners that the domain shader takes.
 */
#include "gpu/cp/pipeline.h"

#include "gpu/cp/packets.h"
#include "gpu/geometry/tessellator.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 256,
    LANES = 64,
    RECORD_WORDS = SYX_HULL_SGPRS + LANES * SYX_HULL_VGPRS,
    BUFFER_BYTES = 32768
};

struct hull {
    struct syx_processor *processor;
    struct syx_draw_call *call;
    const struct syx_corners *indices;
    struct syx_tessellation how;
    struct syx_program program;
    uint32_t inputs, outputs, factors; /* of a patch */
    uint32_t group_patches, wave_size, waves;
    uint32_t patches, instance_groups; /* in an instance */
    uint32_t ring_groups, buffer_bytes;
    uint64_t factor_ring;
};

/* A group never spans two instances. */
struct group {
    uint32_t instance, first_patch, patches;
    uint32_t factor_offset, buffer_offset;
};

uint32_t syx_tessellated_corners(const uint32_t *context)
{
    return SYX_MIN(syx_bits(context[VGT_TF_PARAM], 5, 7) + 1, 3);
}

static int read_shape(const uint32_t *context, struct hull *hull, struct syx_error *error)
{
    uint32_t parameters = context[VGT_TF_PARAM], config = context[VGT_LS_HS_CONFIG];
    float most = syx_as_float(context[VGT_HOS_MAX_TESS_LEVEL]);
    struct syx_tessellation *how = &hull->how;
    *how = (struct syx_tessellation){syx_bits(parameters, 0, 1), syx_bits(parameters, 2, 4),
                                     syx_bits(parameters, 5, 7),
                                     syx_as_float(context[VGT_HOS_MIN_TESS_LEVEL]), most > 0 ? most : 64};
    if (how->domain > SYX_DOMAIN_QUAD || how->spacing > SYX_SPACING_EVEN ||
        how->output > SYX_PATCH_ANTICLOCKWISE ||
        (how->output != SYX_PATCH_POINTS &&
         (how->output == SYX_PATCH_LINES) != (how->domain == SYX_DOMAIN_LINES)))
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: VGT_TF_PARAM 0x%08X", parameters);
    hull->factors = 2 + 2 * how->domain;
    hull->group_patches = syx_bits(config, 0, 7);
    hull->inputs = syx_bits(config, 8, 13);
    hull->outputs = syx_bits(config, 14, 19);
    uint32_t threads = hull->group_patches * SYX_MAX(hull->inputs, hull->outputs);
    if (!threads || threads > MOST_THREADS)
        return syx_fail(error, SYX_CRASHED,
                        "a hull group must have 1 to %d threads (VGT_LS_HS_CONFIG is 0x%08X)", MOST_THREADS,
                        config);
    hull->wave_size = syx_bit(context[VGT_SHADER_STAGES_EN], 21) ? 32 : 64;
    hull->waves = (uint32_t)syx_divide_up(threads, hull->wave_size);
    hull->patches = (uint32_t)(hull->indices->count / hull->inputs);
    hull->instance_groups = (uint32_t)syx_divide_up(hull->patches, hull->group_patches);
    return 0;
}

static int read_rings(const uint32_t *config, struct hull *hull, struct syx_error *error)
{
    hull->factor_ring = syx_register_address(config[VGT_TF_MEMORY_BASE], config[VGT_TF_MEMORY_BASE_HI]);
    hull->buffer_bytes = BUFFER_BYTES >> syx_bits(config[VGT_HS_OFFCHIP_PARAM], 10, 11);
    hull->ring_groups = SYX_MIN(syx_bits(config[VGT_HS_OFFCHIP_PARAM], 0, 9) + 1,
                                config[VGT_TF_RING_SIZE] / (hull->group_patches * hull->factors));
    if (!hull->ring_groups)
        return syx_fail(error, SYX_CRASHED,
                        "the factor ring has no room for a group (VGT_TF_RING_SIZE is %u)",
                        config[VGT_TF_RING_SIZE]);
    return 0;
}

static int find_shader(struct hull *hull, struct syx_error *error)
{
    const uint32_t *shader = hull->processor->registers.shader;
    struct syx_site site = {
        .address = syx_register_address(shader[SPI_SHADER_PGM_LO_LS], shader[SPI_SHADER_PGM_LO_LS + 1]),
        .state = {.stage = SYX_STAGE_HULL,
                  .wave_size = hull->wave_size,
                  .rsrc1 = shader[SPI_SHADER_PGM_RSRC1_HS],
                  .rsrc2 = shader[SPI_SHADER_PGM_RSRC2_HS],
                  .threads = {hull->waves * hull->wave_size}},
    };
    return syx_find_program(hull->processor, &site, NULL, &hull->program, error);
}

static struct group group_at(const struct hull *hull, uint64_t number)
{
    uint32_t first = (uint32_t)(number % hull->instance_groups) * hull->group_patches,
             place = number % hull->ring_groups;
    return (struct group){(uint32_t)(number / hull->instance_groups), first,
                          SYX_MIN(hull->group_patches, hull->patches - first),
                          place * hull->group_patches * hull->factors * 4, place * hull->buffer_bytes};
}

static uint32_t lanes_of(const struct hull *hull, uint32_t threads, uint32_t wave)
{
    return SYX_MIN(threads - SYX_MIN(threads, wave * hull->wave_size), hull->wave_size);
}

static void fill_record(const struct hull *hull, const struct group *group, uint32_t wave, uint32_t *record)
{
    uint32_t vertices = group->patches * hull->inputs;
    syx_launch_sgprs(&hull->processor->registers, SYX_STAGE_HULL, record);
    record[2] = group->buffer_offset;
    record[3] = lanes_of(hull, vertices, wave) | lanes_of(hull, group->patches * hull->outputs, wave) << 8 |
                wave << 24 | hull->waves << 28;
    record[4] = group->factor_offset;
    uint32_t(*vgprs)[LANES] = (void *)(record + SYX_HULL_SGPRS);
    for (uint32_t lane = 0, thread = wave * hull->wave_size; lane < hull->wave_size; lane++, thread++) {
        uint32_t patch = thread / SYX_MAX(hull->outputs, 1);
        size_t corner = (size_t)group->first_patch * hull->inputs + SYX_MIN(thread, vertices - 1);
        vgprs[0][lane] = group->first_patch + patch;
        vgprs[1][lane] = (patch & 0xFF) | (thread - patch * hull->outputs) << 8;
        vgprs[2][lane] = hull->indices->items[corner].first + hull->call->draw.index_offset;
        vgprs[3][lane] = thread;
        vgprs[5][lane] = group->instance;
    }
}

static int run_shader(const struct hull *hull, uint64_t first, uint32_t groups, struct syx_error *error)
{
    struct syx_gpu_context *context = hull->processor->context;
    struct syx_shared *shared = hull->processor->shared;
    size_t waves = (size_t)groups * hull->waves, bytes = waves * RECORD_WORDS * 4;
    /* Earlier draws may still have to read the rings. */
    if (syx_synchronise(hull->processor, error) ||
        syx_buffer_reserve(context, &shared->hull_records, SYX_BUFFER_DEVICE,
                           bytes + (uint64_t)groups * hull->program.lds_memory_bytes, error))
        return -1;
    uint32_t *records = syx_alloc(bytes, 1);
    for (size_t i = 0; i < waves; i++) {
        struct group group = group_at(hull, first + i / hull->waves);
        fill_record(hull, &group, i % hull->waves, records + i * RECORD_WORDS);
    }
    syx_device_upload(context->device, &shared->hull_records, 0, records, bytes);
    free(records);

    struct syx_launch launch = {.code = hull->program.address};
    uint64_t lds = shared->hull_records.address + bytes;
    memcpy(&launch.words[SYX_HULL_RECORDS], &shared->hull_records.address, sizeof(uint64_t));
    memcpy(&launch.words[SYX_WORD_SECOND_HALF], &hull->program.second_half, sizeof(uint64_t));
    memcpy(&launch.words[SYX_WORD_LDS], &lds, sizeof lds);
    syx_mirror_launch(context->mirror, &launch);
    syx_device_barrier(context->device);
    syx_stage_begin(context, SYX_GPU_GEOMETRY);
    syx_device_dispatch(context->device, hull->program.pipeline, &launch, groups, 1, 1);
    syx_mirror_shaders_wrote(context->mirror);
    return syx_mirror_settle(context->mirror, error);
}

static int draw_group(const struct hull *hull, struct group group, struct syx_error *error)
{
    struct syx_processor *processor = hull->processor;
    float factors[MOST_THREADS * 6];
    if (syx_mirror_read(processor->context->mirror, hull->factor_ring + group.factor_offset, factors,
                        sizeof *factors * group.patches * hull->factors, error))
        return syx_fail_within(error, "factor ring");
    struct syx_corners *corners = &processor->shared->domain_points;
    corners->count = 0;
    for (size_t i = 0; i < group.patches; i++)
        syx_tessellate(&hull->how, factors + i * hull->factors, (uint32_t)i, corners);
    struct syx_draw_call call = *hull->call;
    call.list = corners;
    call.instances = 1;
    call.draw.topology = SYX_TOPOLOGY_DOMAIN;
    call.draw.first_patch = group.first_patch;
    call.draw.ring_offset = group.buffer_offset;
    call.draw.instance_items = (uint32_t)(corners->count / call.draw.corners) * call.draw.invocations;
    processor->shared->shaders_wrote |= call.ngg.writes_memory || call.pixel.writes_memory;
    return syx_rasteriser_draw(processor->shared->rasteriser, &call, error);
}

int syx_draw_patches(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    struct hull hull = {.processor = processor, .call = call, .indices = call->list};
    if (read_shape(processor->registers.context, &hull, error) ||
        read_rings(processor->registers.config, &hull, error) || find_shader(&hull, error))
        return -1;
    uint64_t groups = (uint64_t)hull.instance_groups * call->instances;
    for (uint64_t number = 0; number < groups; number++)
        if ((number % hull.ring_groups == 0 &&
             run_shader(&hull, number, (uint32_t)SYX_MIN(groups - number, hull.ring_groups), error)) ||
            draw_group(&hull, group_at(&hull, number), error))
            return -1;
    return 0;
}
