/* The pixel shader of a draw, and its inputs. */
#include "gpu/cp/pipeline.h"

#include "gpu/cp/limits.h"
#include "gpu/cp/packets.h"

static const struct syx_limit limits[] = {
    {SYX_CX(SPI_PS_IN_CONTROL), 0x3E00, 0, "attributes of whole primitives"},
};

static const struct syx_limit flat_limits[] = {
    {SYX_CX(SPI_INTERP_CONTROL_0), 0x1, 0x1, "flat inputs while flat shading is off"},
};

static bool has_flat_input(const uint32_t *context)
{
    uint32_t controls = 0;
    for (uint32_t i = 0; i < SYX_MIN(syx_bits(context[SPI_PS_IN_CONTROL], 0, 5), 32u); i++)
        controls |= context[SPI_PS_INPUT_CNTL_0 + i];
    return syx_bit(controls, 10);
}

/* As on the hardware, a shader that decides nothing runs only if it asks to. */
static bool is_needed(const uint32_t *context, const struct syx_draw_call *call)
{
    if (call->resolves || syx_bit(context[DB_RENDER_CONTROL], 13))
        return false;
    return call->kept_exports || call->discards ||
           call->draw.key & (SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT) ||
           syx_bits(context[DB_SHADER_CONTROL], 9, 10);
}

int syx_find_pixel_shader(struct syx_processor *processor, struct syx_draw_call *call,
                          struct syx_error *error)
{
    const uint32_t *context = processor->registers.context, *shader = processor->registers.shader;
    struct syx_draw *draw = &call->draw;
    if (!is_needed(context, call)) {
        memset(draw->colour, 0, sizeof draw->colour);
        draw->key &= ~(SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT | SYX_KEY_ALPHA_COVERAGE);
        return 0;
    }
    struct syx_site site = {
        .address = syx_register_address(shader[SPI_SHADER_PGM_LO_PS], shader[SPI_SHADER_PGM_HI_PS]),
        .state = {.stage = SYX_STAGE_PIXEL,
                  .wave_size = syx_bit(context[SPI_PS_IN_CONTROL], 15) ? 32 : 64,
                  .rsrc1 = shader[SPI_SHADER_PGM_RSRC1_PS],
                  .rsrc2 = shader[SPI_SHADER_PGM_RSRC2_PS],
                  .input_ena = context[SPI_PS_INPUT_ENA],
                  .input_addr = context[SPI_PS_INPUT_ADDR]},
    };
    memcpy(draw->input_control, &context[SPI_PS_INPUT_CNTL_0], sizeof draw->input_control);
    memcpy(draw->user_data + SYX_USER_WORDS, &shader[SPI_SHADER_USER_DATA_PS_0],
           SYX_USER_WORDS * sizeof *shader);
    draw->user_words |= syx_shader_user_words(&site.state) << 8;
    draw->position_control = context[SPI_BARYC_CNTL];
    draw->sprite_control = draw->primitive == SYX_OUTPUT_POINTS ? context[SPI_INTERP_CONTROL_0] : 0;
    if (SYX_CHECK_LIMITS(&processor->registers, limits, error) ||
        (has_flat_input(context) && SYX_CHECK_LIMITS(&processor->registers, flat_limits, error)))
        return -1;
    if (syx_find_trace(processor, &site, &call->trace, error) ||
        (call->trace && syx_find_textures(processor, call, error)))
        return -1;
    site.texture_forms = call->texture_forms;
    return syx_find_program(processor, &site, NULL, &call->pixel, error);
}
