/* The NGG shader of a draw, and how the draw's primitives are grouped for it. */
#include "gpu/cp/pipeline.h"

#include "gpu/cp/packets.h"

enum { MOST_THREADS = 256 };

static int read_amplification(const uint32_t *context, struct syx_draw *draw, struct syx_error *error)
{
    bool amplifies = syx_bit(context[VGT_SHADER_STAGES_EN], 5);
    uint32_t instancing = context[VGT_GS_INSTANCE_CNT], most = syx_bits(context[VGT_GS_MAX_VERT_OUT], 0, 10);
    draw->invocations = amplifies && syx_bit(instancing, 0) ? SYX_MAX(syx_bits(instancing, 2, 8), 1) : 1;
    draw->item_slots = amplifies ? SYX_MAX(most, 1) : 1;
    draw->item_vertices = amplifies ? draw->item_slots : draw->corners;
    if (draw->item_vertices > MOST_THREADS)
        return syx_fail(error, SYX_UNSUPPORTED,
                        "not implemented: more than %d vertices (VGT_GS_MAX_VERT_OUT is %u)", MOST_THREADS,
                        most);
    return 0;
}

/* The shader sized its LDS for the group that these limits allow. */
static uint32_t items_in_group(const uint32_t *context, const struct syx_draw *draw, uint32_t threads)
{
    uint32_t items = threads / SYX_MAX(draw->corners, draw->item_vertices);
    uint32_t most_vertices = syx_bits(context[VGT_GS_ONCHIP_CNTL], 0, 10),
             most_primitives = syx_bits(context[VGT_GS_ONCHIP_CNTL], 11, 21);
    if (most_vertices && most_primitives)
        items = SYX_MIN(items, SYX_MIN(most_vertices / draw->corners, most_primitives));
    return SYX_MAX(items, 1);
}

int syx_find_ngg_shader(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    const uint32_t *context = processor->registers.context, *shader = processor->registers.shader;
    struct syx_draw *draw = &call->draw;
    struct syx_site site = {
        .address = syx_register_address(shader[SPI_SHADER_PGM_LO_ES], shader[SPI_SHADER_PGM_HI_ES]),
        .state = {.stage = SYX_STAGE_NGG,
                  .wave_size = syx_bit(context[VGT_SHADER_STAGES_EN], 22) ? 32 : 64,
                  .rsrc1 = shader[SPI_SHADER_PGM_RSRC1_GS],
                  .rsrc2 = shader[SPI_SHADER_PGM_RSRC2_GS]},
    };
    if (read_amplification(context, draw, error))
        return -1;
    /* A geometry shader has as few whole waves as one primitive needs. Without one, each wave stands alone.
     */
    uint32_t *threads = site.state.threads;
    if (syx_bit(context[VGT_SHADER_STAGES_EN], 5))
        *threads = (uint32_t)syx_align_up(draw->item_vertices, site.state.wave_size);
    if (syx_find_program(processor, &site, NULL, &call->ngg, error))
        return -1;
    call->groups_at_once = *threads ? 1 : call->ngg.waves_per_group;
    draw->group_items = items_in_group(context, draw, *threads ? *threads : call->ngg.lanes);
    draw->user_words = syx_shader_user_words(&site.state);
    draw->vertex_step = SYX_MAX(syx_bits(context[VGT_ESGS_RING_ITEMSIZE], 0, 14), 1);
    draw->ngg_pointer =
        syx_join(shader[SPI_SHADER_USER_DATA_ADDR_LO_GS], shader[SPI_SHADER_USER_DATA_ADDR_HI_GS]);
    memcpy(draw->user_data, &shader[SPI_SHADER_USER_DATA_GS_0], SYX_USER_WORDS * sizeof *shader);
    return 0;
}
