/* What is particular to a stage: how its waves are grouped and launched, and its exports. */
#include "shader/runtime/abi.h"
#include "shader/runtime/tables.h"
#include "shader/translate/translator.h"

enum {
    LDS_GRANULE_BYTES = 512,
    MAX_THREADS = 1024,
    GRAPHICS_WAVES = 4, /* in a workgroup */
    COMPUTE_USER_WORDS = SYX_COMPUTE_GROUP_BASE - SYX_COMPUTE_USER_DATA,
    USER_WORDS = 32,
    NGG_SGPRS = 8,
    SCRATCH_SGPR = 5, /* NGG and hull */
    NGG_VGPRS = 9,
};

static uint64_t thread_count(const struct syx_shader_state *state)
{
    if (state->stage != SYX_STAGE_COMPUTE)
        return state->threads[0] ? state->threads[0] : state->wave_size;
    return (uint64_t)state->threads[0] * state->threads[1] * state->threads[2];
}

uint32_t syx_shader_user_words(const struct syx_shader_state *state)
{
    uint32_t top = state->stage == SYX_STAGE_COMPUTE ? 0 : syx_bit(state->rsrc2, 27);
    return top << 5 | syx_bits(state->rsrc2, 1, 5);
}

uint32_t syx_shader_lds_bytes(const struct syx_shader_state *state)
{
    static const uint8_t fields[][2] = {[SYX_STAGE_COMPUTE] = {15, 23},
                                        [SYX_STAGE_NGG] = {19, 26},
                                        [SYX_STAGE_PIXEL] = {8, 15},
                                        [SYX_STAGE_HULL] = {18, 26}};
    return syx_bits(state->rsrc2, fields[state->stage][0], fields[state->stage][1]) * LDS_GRANULE_BYTES;
}

static int plan_workgroups(struct syx_translator *t, struct syx_error *error)
{
    const struct syx_shader_state *state = t->state;
    const uint32_t *size = state->threads;
    if (SYX_MAX(size[0], SYX_MAX(size[1], size[2])) > MAX_THREADS || thread_count(state) - 1 >= MAX_THREADS)
        return syx_fail(error, SYX_INVALID, "a workgroup of %ux%ux%u threads: it must have 1 to %d", size[0],
                        size[1], size[2], MAX_THREADS);
    bool compute = state->stage == SYX_STAGE_COMPUTE;
    if (compute && syx_shader_user_words(state) > COMPUTE_USER_WORDS)
        return syx_fail(error, SYX_INVALID, "a compute shader with %u user SGPRs: there are %d",
                        syx_shader_user_words(state), COMPUTE_USER_WORDS);
    t->ir->waves = syx_divide_up(thread_count(state), state->wave_size);
    struct syx_translation *job = t->job;
    job->lds_in_memory |= 4 * (t->lds_words + job->phases) > job->target->shared_bytes;
    job->lds_memory_bytes = job->lds_in_memory ? 4 * t->lds_words : 0;
    t->ir->lds_words = (job->lds_in_memory ? 0 : t->lds_words) + job->phases;
    return 0;
}

/* Each wave has LDS of its own. */
static void plan_lone_waves(struct syx_translator *t)
{
    t->ir->waves = GRAPHICS_WAVES;
    while (t->ir->waves > 1 && 4 * t->ir->waves * t->lds_words > t->job->target->shared_bytes)
        t->ir->waves /= 2;
    t->ir->lds_words = t->ir->waves * t->lds_words;
}

int syx_plan_workgroup(struct syx_translator *t, struct syx_error *error)
{
    const struct syx_shader_target *target = t->job->target;
    if (syx_shader_user_words(t->state) > USER_WORDS)
        return syx_fail(error, SYX_INVALID, "a shader with %u user SGPRs: there are %d",
                        syx_shader_user_words(t->state), USER_WORDS);
    t->lds_words = syx_shader_lds_bytes(t->state) / 4;
    if (!syx_has_workgroups(t))
        plan_lone_waves(t);
    else if (plan_workgroups(t, error))
        return -1;
    if (4 * t->ir->lds_words > target->shared_bytes)
        return syx_fail(error, SYX_UNSUPPORTED, "%u bytes of LDS on a device with %u", 4 * t->ir->lds_words,
                        target->shared_bytes);
    if (t->ir->waves * target->subgroup_size > target->max_invocations)
        return syx_fail(error, SYX_UNSUPPORTED, "a workgroup of %u waves on a device with %u invocations",
                        t->ir->waves, target->max_invocations);
    return 0;
}

static void launch_lanes(struct syx_translator *t, syx_value condition)
{
    struct syx_operand exec = syx_mask_register(t, SYX_REG_EXEC);
    syx_write_lane_bits(t, &exec, condition);
}

/* These two count through the whole dispatch. */
static syx_value group_number(struct syx_ir *ir)
{
    syx_value group = ir_input(ir, SYX_IR_GROUP, 2);
    for (unsigned axis = 2; axis--;) {
        group = ir_binary(ir, SYX_IR_MUL, group, ir_input(ir, SYX_IR_GROUP_COUNT, axis));
        group = ir_add(ir, group, ir_input(ir, SYX_IR_GROUP, axis));
    }
    return group;
}

static syx_value wave_number(struct syx_ir *ir)
{
    syx_value first = ir_with(ir, SYX_IR_MUL, group_number(ir), ir->waves);
    return ir_add(ir, first, ir_input(ir, SYX_IR_WAVE, 0));
}

static syx_value launch_word(struct syx_ir *ir, unsigned index)
{
    return ir_call(ir, SYX_FN_launch_word, ir_u32(ir, index));
}

/* Every wave of a dispatch has a slot of its own. */
static void launch_scratch(struct syx_translator *t, unsigned reg)
{
    struct syx_ir *ir = t->ir;
    if (!syx_bit(t->state->rsrc2, 0))
        return;
    syx_value slot = wave_number(ir), slots = ir_u32(ir, syx_bits(t->state->tmpring_size, 0, 11));
    syx_report_if(t, ir_binary(ir, SYX_IR_ULE, slots, slot), SYX_LACKS_SCRATCH_SLOTS, slots);
    syx_write_sgpr(t, reg, ir_with(ir, SYX_IR_MUL, slot, syx_bits(t->state->tmpring_size, 12, 24) << 10));
}

static void launch_compute(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    const struct syx_shader_state *state = t->state;
    syx_value wave = ir->waves > 1 ? ir_input(ir, SYX_IR_WAVE, 0) : ir_u32(ir, 0);
    unsigned reg = 0;
    for (; reg < syx_shader_user_words(state); reg++)
        syx_write_sgpr(t, reg, launch_word(ir, SYX_COMPUTE_USER_DATA + reg));
    for (unsigned axis = 0; axis < 3; axis++) {
        syx_value base = launch_word(ir, SYX_COMPUTE_GROUP_BASE + axis);
        if (syx_bit(state->rsrc2, 7 + axis))
            syx_write_sgpr(t, reg++, ir_add(ir, base, ir_input(ir, SYX_IR_GROUP, axis)));
    }
    if (syx_bit(state->rsrc2, 10)) {
        syx_value first_wave = ir_number(ir, ir_with(ir, SYX_IR_EQ, wave, 0));
        syx_value size = ir_insert(ir, ir_u32(ir, ir->waves), wave, 6, 6);
        syx_write_sgpr(t, reg++, ir_insert(ir, size, first_wave, 31, 1));
    }
    launch_scratch(t, reg);

    syx_value first = ir_with(ir, SYX_IR_MUL, wave, state->wave_size),
              thread = ir_add(ir, first, ir_lane(ir));
    bool full = thread_count(state) % state->wave_size == 0;
    launch_lanes(t, full ? ir_bool(ir, true) : ir_with(ir, SYX_IR_ULT, thread, thread_count(state)));
    for (unsigned axis = 0; axis <= SYX_MIN(syx_bits(state->rsrc2, 11, 12), 2); axis++) {
        syx_set_vgpr(t, axis, ir_with(ir, SYX_IR_UMOD, thread, state->threads[axis]));
        thread = ir_with(ir, SYX_IR_UDIV, thread, state->threads[axis]);
    }
}

static void launch_hull(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    syx_value record = ir_with(ir, SYX_IR_MUL, wave_number(ir), SYX_HULL_SGPRS + 64 * SYX_HULL_VGPRS);
    for (unsigned i = 0; i < NGG_SGPRS + syx_shader_user_words(t->state); i++)
        syx_write_sgpr(t, i, ir_call(ir, SYX_FN_hull_word, ir_with(ir, SYX_IR_ADD, record, i)));
    launch_scratch(t, SCRATCH_SGPR);
    syx_value lane = ir_add(ir, record, ir_lane(ir));
    for (unsigned i = 0; i < SYX_HULL_VGPRS; i++)
        syx_set_vgpr(t, i,
                     ir_call(ir, SYX_FN_hull_word, ir_with(ir, SYX_IR_ADD, lane, SYX_HULL_SGPRS + 64 * i)));
    launch_lanes(t, ir_bool(ir, true));
}

/* These two count within an NGG group. */
static syx_value ngg_wave(struct syx_translator *t)
{
    return syx_has_workgroups(t) && t->ir->waves > 1 ? ir_input(t->ir, SYX_IR_WAVE, 0) : ir_u32(t->ir, 0);
}

static syx_value ngg_thread(struct syx_translator *t)
{
    return ir_add(t->ir, ir_with(t->ir, SYX_IR_MUL, ngg_wave(t), t->state->wave_size), ir_lane(t->ir));
}

static void launch_ngg(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    syx_value lane = ngg_thread(t);
    syx_value waves = ir_u32(ir, syx_has_workgroups(t) ? ir->waves : 1),
              size = ir_u32(ir, t->state->wave_size);
    for (unsigned i = 0; i < NGG_SGPRS; i++)
        syx_write_sgpr(t, i, ir_call(ir, SYX_FN_ngg_sgpr, t->wave, ir_u32(ir, i), ngg_wave(t), waves, size));
    for (unsigned i = 0; i < NGG_VGPRS; i++)
        syx_set_vgpr(t, i, ir_call(ir, SYX_FN_ngg_vgpr, t->wave, lane, ir_u32(ir, i)));
    launch_scratch(t, SCRATCH_SGPR);
    ir_call(ir, SYX_FN_ngg_start, t->wave, lane);
    launch_lanes(t, ir_bool(ir, true));
}

static void launch_pixel(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    syx_value covered = syx_launch_pixels(t);
    syx_write_sgpr(t, syx_shader_user_words(t->state), ir_u32(ir, 0));
    launch_scratch(t, syx_shader_user_words(t->state) + 1);
    launch_lanes(t, covered);
}

static void launch_graphics(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    bool ngg = t->state->stage == SYX_STAGE_NGG;
    t->wave = ir_call(ir, ngg ? SYX_FN_ngg_group : SYX_FN_pixel_wave,
                      syx_has_workgroups(t) ? group_number(ir) : wave_number(ir));
    struct syx_block *launch = syx_ir_block(ir);
    syx_ir_branch(ir, ir_with(ir, SYX_IR_EQ, ir_word(ir, t->wave, 0), SYX_NONE), t->exit, launch);
    ir->current = launch;

    enum syx_function user_data = ngg ? SYX_FN_ngg_user_data : SYX_FN_pixel_user_data;
    for (unsigned i = 0; i < syx_shader_user_words(t->state); i++)
        syx_write_sgpr(t, (ngg ? NGG_SGPRS : 0) + i, ir_call(ir, user_data, t->wave, ir_u32(ir, i)));
    if (!syx_has_workgroups(t))
        t->lds_base = ir_with(ir, SYX_IR_MUL, ir_input(ir, SYX_IR_WAVE, 0), t->lds_words);
    if (ngg)
        launch_ngg(t);
    else
        launch_pixel(t);
}

void syx_launch_wave(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    t->lds_base = t->job->lds_in_memory
                      ? ir_call(ir, SYX_FN_lds_memory, group_number(ir), ir_u32(ir, t->job->lds_memory_bytes),
                                ir_u32(ir, t->state->stage == SYX_STAGE_COMPUTE))
                      : ir_u32(ir, 0);
    if (t->state->stage == SYX_STAGE_COMPUTE)
        launch_compute(t);
    else if (t->state->stage == SYX_STAGE_HULL)
        launch_hull(t);
    else
        launch_graphics(t);
}

void syx_translate_export(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    const struct syx_instruction *in = t->in;
    syx_value words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = syx_read_word(t, &in->src[i], 0);
    syx_value value = ir_vector(ir, 4, words), active = syx_active(t);
    syx_value target = ir_u32(ir, in->export.target), enables = ir_u32(ir, in->export.enables);

    if (t->pixel) {
        syx_export_pixels(t, value);
    } else if (!t->wave) {
        syx_refuse(t, "in a compute or hull shader");
    } else if (in->export.compressed) {
        syx_refuse(t, "with packed values in an NGG shader");
    } else {
        ir_call_if(ir, SYX_FN_ngg_export, active, t->wave, ngg_thread(t), target, enables, value);
    }
}
