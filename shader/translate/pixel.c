/* The inputs, attributes and exports of pixel shaders. */
#include "shader/translate/translator.h"

syx_value syx_launch_pixels(struct syx_translator *t)
{
    static const uint8_t input_words[16] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    struct syx_ir *ir = t->ir;
    t->pixel = ir_call(ir, SYX_FN_pixel_begin, t->wave, ir_lane(ir));
    ir_call(ir, SYX_FN_pixel_start, t->wave, t->pixel);
    for (unsigned bit = 0, reg = 0; bit < SYX_COUNT(input_words); bit++) {
        if (!syx_bit(t->state->input_addr, bit))
            continue;
        syx_value input = ir_call(ir, SYX_FN_pixel_input, t->pixel, ir_u32(ir, bit));
        for (unsigned i = 0; syx_bit(t->state->input_ena, bit) && i < input_words[bit]; i++)
            syx_set_vgpr(t, reg + i, ir_word(ir, input, i));
        reg += input_words[bit];
    }
    return ir_nonzero(ir, ir_word(ir, t->pixel, 3));
}

syx_value syx_read_attribute(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    if (!t->pixel) {
        syx_refuse(t, "outside a pixel shader");
        return syx_ir_undefined(ir, SYX_IR_U32X4);
    }
    bool half = syx_current_info(t)->encoding == SYX_ENC_VOP3;
    uint32_t channel = t->in->interp.channel;
    syx_value control = ir_call(ir, SYX_FN_pixel_control, t->wave, ir_u32(ir, t->in->interp.attribute));
    syx_value stored[4] = {[3] = ir_u32(ir, 0)};
    for (unsigned i = 0; i < 3; i++)
        stored[i] = ir_word(ir, ir_call(ir, SYX_FN_pixel_corner, t->pixel, control, ir_u32(ir, i)), channel);
    return ir_call(ir, SYX_FN_pixel_attribute, t->wave, control, ir_vector(ir, 4, stored),
                   ir_u32(ir, channel), ir_u32(ir, half ? 1 + t->in->interp.high : 0));
}

void syx_export_pixels(struct syx_translator *t, syx_value value)
{
    struct syx_ir *ir = t->ir;
    const struct syx_instruction *in = t->in;
    syx_value active = syx_active(t);
    syx_value target = ir_u32(ir, in->export.target), enables = ir_u32(ir, in->export.enables);
    if (in->export.enables)
        ir_call_if(ir, SYX_FN_pixel_export, active, t->wave, t->pixel, target, enables,
                   ir_u32(ir, in->export.compressed), value);
    if (in->export.valid_mask)
        ir_call_if(ir, SYX_FN_pixel_kill, ir_not(ir, active), t->wave, t->pixel);
}
