/* Control flow, and the choice of who translates each other instruction. */
#include "shader/runtime/abi.h"
#include "shader/runtime/atomics.h"
#include "shader/runtime/tables.h"
#include "shader/translate/mode.h"

#include <stdlib.h>

enum { MESSAGE_GS_ALLOC_REQ = 9 };

struct program {
    struct syx_translator t;
    struct syx_block **blocks;  /* by index in the flow, where one starts */
    bool *skipped;              /* likewise: the block runs even if s_cbranch_execz would pass over it */
    struct syx_block *end;      /* where s_endpgm goes */
    struct syx_block *junction; /* in the general form: where every jump through registers goes */
    struct syx_block *meeting;  /* in phases: has the barrier */
    SYX_ARRAY(struct syx_block *) resumptions;
};

/* These only tune the hardware, or wait for what has always finished here. */
static const bool changes_nothing[SYX_OPCODES] = {
    [SYX_OP_s_nop] = true,
    [SYX_OP_v_nop] = true,
    [SYX_OP_ds_nop] = true,
    [SYX_OP_v_pipeflush] = true,
    [SYX_OP_s_waitcnt] = true,
    [SYX_OP_s_waitcnt_depctr] = true,
    [SYX_OP_s_waitcnt_vmcnt] = true,
    [SYX_OP_s_waitcnt_expcnt] = true,
    [SYX_OP_s_wait_idle] = true,
    [SYX_OP_s_waitcnt_lgkmcnt] = true,
    [SYX_OP_s_sleep] = true,
    [SYX_OP_s_wakeup] = true,
    [SYX_OP_s_setprio] = true,
    [SYX_OP_s_clause] = true,
    [SYX_OP_s_inst_prefetch] = true,
    [SYX_OP_s_icache_inv] = true,
    [SYX_OP_s_incperflevel] = true,
    [SYX_OP_s_decperflevel] = true,
    [SYX_OP_s_ttracedata] = true,
    [SYX_OP_s_ttracedata_imm] = true,
    [SYX_OP_s_version] = true,
    [SYX_OP_v_clrexcp] = true,
    [SYX_OP_s_atc_probe] = true,
    [SYX_OP_s_atc_probe_buffer] = true,
    [SYX_OP_s_dcache_discard] = true,
    [SYX_OP_s_dcache_discard_x2] = true,
};

/* Invalidating the first cache alone shows a wave only what its workgroup wrote. */
static const uint8_t fences[SYX_OPCODES] = {
    [SYX_OP_s_waitcnt_vscnt] = SYX_FENCE_STORES, [SYX_OP_buffer_gl0_inv] = SYX_FENCE_GROUP,
    [SYX_OP_buffer_gl1_inv] = SYX_FENCE_DEVICE,  [SYX_OP_s_gl1_inv] = SYX_FENCE_DEVICE,
    [SYX_OP_s_dcache_inv] = SYX_FENCE_DEVICE,    [SYX_OP_s_dcache_wb] = SYX_FENCE_DEVICE,
};

static void (*const translators[])(struct syx_translator *t) = {
    [SYX_ENC_SOP2] = syx_translate_scalar,   [SYX_ENC_SOPK] = syx_translate_scalar,
    [SYX_ENC_SOP1] = syx_translate_scalar,   [SYX_ENC_SOPC] = syx_translate_scalar,
    [SYX_ENC_SOPP] = syx_translate_scalar,   [SYX_ENC_SMEM] = syx_translate_scalar_memory,
    [SYX_ENC_VOP1] = syx_translate_vector,   [SYX_ENC_VOP2] = syx_translate_vector,
    [SYX_ENC_VOPC] = syx_translate_vector,   [SYX_ENC_VOP3] = syx_translate_vector,
    [SYX_ENC_VOP3P] = syx_translate_vector,  [SYX_ENC_VINTRP] = syx_translate_vector,
    [SYX_ENC_DS] = syx_translate_lds,        [SYX_ENC_MUBUF] = syx_translate_memory,
    [SYX_ENC_MTBUF] = syx_translate_memory,  [SYX_ENC_FLAT] = syx_translate_memory,
    [SYX_ENC_GLOBAL] = syx_translate_memory, [SYX_ENC_SCRATCH] = syx_translate_memory,
    [SYX_ENC_MIMG] = syx_translate_image,    [SYX_ENC_EXP] = syx_translate_export,
};

static void add_barrier(struct syx_ir *ir)
{
    ir_make(ir, SYX_IR_BARRIER, SYX_IR_VOID, 0, 0, NULL);
}

static void translate_barrier(struct program *p)
{
    struct syx_translator *t = &p->t;
    struct syx_ir *ir = t->ir;
    if (!syx_has_workgroups(t) || ir->waves == 1) {
        syx_fence(t, t->job->lds_in_memory ? SYX_FENCE_DEVICE : SYX_FENCE_WAVE_LDS);
    } else if (t->job->phases) {
        syx_ssa_write(&t->ssa, SYX_VARIABLE_RESUME, ir_u32(ir, p->resumptions.count));
        syx_ir_jump(ir, p->meeting);
        *SYX_PUSH(&p->resumptions) = ir->current = syx_ir_block(ir);
    } else {
        add_barrier(ir);
    }
}

/* The last word of workgroup memory counts the waves that have ended. */
static void begin_phases(struct program *p)
{
    struct syx_ir *ir = p->t.ir;
    p->meeting = syx_ir_block(ir);
    p->end = syx_ir_block(ir);
    ir_make(ir, SYX_IR_LDS_STORE, SYX_IR_VOID, 0,
            IR_LIST(ir_bool(ir, true), ir_u32(ir, ir->lds_words - 1), ir_u32(ir, 0)));
    add_barrier(ir);
}

/* A wave that has ended keeps coming to the meeting until all have. Any other goes back to its s_barrier. */
static void finish_phases(struct program *p)
{
    struct syx_translator *t = &p->t;
    struct syx_ir *ir = t->ir;
    syx_value counter = ir_u32(ir, ir->lds_words - 1), one = ir_u32(ir, 1);
    ir->current = p->end;
    syx_value first_lane = ir_with(ir, SYX_IR_EQ, ir_lane(ir), 0);
    ir_make(ir, SYX_IR_LDS_ATOMIC, SYX_IR_U32, SYX_ATOMIC_ADD, IR_LIST(first_lane, counter, one, one));
    syx_ssa_write(&t->ssa, SYX_VARIABLE_RESUME, ir_u32(ir, SYX_NONE));
    syx_ir_jump(ir, p->meeting);

    ir->current = p->meeting;
    add_barrier(ir);
    syx_value all_ended = ir_with(ir, SYX_IR_EQ, ir_load_lds(ir, ir_bool(ir, true), counter), ir->waves);
    add_barrier(ir);
    syx_value resume = syx_ssa_read(&t->ssa, SYX_VARIABLE_RESUME, SYX_IR_U32);
    struct syx_block *rest = syx_ir_block(ir);
    syx_ir_branch(ir, all_ended, t->exit, rest);
    for (size_t i = 0; i < p->resumptions.count; i++) {
        ir->current = rest;
        rest = syx_ir_block(ir);
        syx_ir_branch(ir, ir_with(ir, SYX_IR_EQ, resume, i), p->resumptions.items[i], rest);
    }
    ir->current = rest;
    syx_ir_jump(ir, p->meeting);
}

/* A wave64 runs the loop's body for its low half and then for its high half. The operand keeps the other's.
 */
static syx_value switch_halves(struct syx_translator *t)
{
    struct syx_ir *ir = t->ir;
    syx_value low = syx_read_sgpr(t, SYX_REG_EXEC), high = syx_read_sgpr(t, SYX_REG_EXEC + 1);
    syx_value kept = syx_read(t, &t->in->dst), zero = ir_u32(ir, 0), has_high = ir_nonzero(ir, high);
    t->job->needs_whole_wave = true;
    if (t->in->op == SYX_OP_s_subvector_loop_begin) {
        syx_value has_low = ir_nonzero(ir, low);
        syx_write(t, &t->in->dst, ir_select(ir, has_low, high, ir_select(ir, has_high, zero, kept)));
        syx_write_sgpr(t, SYX_REG_EXEC + 1, ir_select(ir, has_low, zero, high));
        return ir_not(ir, ir_or(ir, has_low, has_high));
    }
    syx_value again = ir_and(ir, ir_not(ir, has_high), ir_nonzero(ir, kept));
    syx_write(t, &t->in->dst, ir_select(ir, again, low, kept));
    syx_write_sgpr(t, SYX_REG_EXEC, ir_select(ir, has_high, kept, ir_select(ir, again, zero, low)));
    syx_write_sgpr(t, SYX_REG_EXEC + 1, ir_select(ir, again, kept, high));
    return again;
}

static syx_value branch_condition(struct syx_translator *t)
{
    switch (t->in->op) {
    case SYX_OP_s_cbranch_scc0:
        return ir_not(t->ir, syx_read_scc(t));
    case SYX_OP_s_cbranch_scc1:
        return syx_read_scc(t);
    case SYX_OP_s_cbranch_vccz:
        return syx_mask_is_zero(t, SYX_REG_VCC);
    case SYX_OP_s_cbranch_vccnz:
        return ir_not(t->ir, syx_mask_is_zero(t, SYX_REG_VCC));
    case SYX_OP_s_cbranch_execz:
        return syx_mask_is_zero(t, SYX_REG_EXEC);
    case SYX_OP_s_cbranch_execnz:
        return ir_not(t->ir, syx_mask_is_zero(t, SYX_REG_EXEC));
    case SYX_OP_s_subvector_loop_begin:
    case SYX_OP_s_subvector_loop_end:
        return switch_halves(t);
    default: /* the rest ask whether a debugger is attached */
        return ir_bool(t->ir, false);
    }
}

static bool runs_anyway(const struct program *p, size_t first)
{
    return p->skipped[first] && !p->t.job->target->no_opt;
}

static void translate_branch(struct program *p, const struct syx_flow_node *node)
{
    struct syx_translator *t = &p->t;
    struct syx_block *target = p->blocks[t->job->flow->jumps.items[node->jump].target];
    if (t->in->op == SYX_OP_s_call_b64)
        syx_write(t, &t->in->dst, syx_code_address(t, node->at + 1));
    if (node->next == SYX_NONE)
        syx_ir_jump(t->ir, target);
    else if (runs_anyway(p, node->next))
        syx_ir_jump(t->ir, p->blocks[node->next]);
    else
        syx_ir_branch(t->ir, branch_condition(t), target, p->blocks[node->next]);
}

static void jump_if_at(struct program *p, syx_value address, uint32_t target)
{
    struct syx_translator *t = &p->t;
    syx_value wanted = syx_code_address(t, t->job->flow->nodes.items[target].at);
    struct syx_block *otherwise = syx_ir_block(t->ir);
    syx_ir_branch(t->ir, ir_binary(t->ir, SYX_IR_EQ, address, wanted), p->blocks[target], otherwise);
    t->ir->current = otherwise;
}

static void report_stray_jump(struct program *p, syx_value from)
{
    syx_report_if(&p->t, ir_bool(p->t.ir, true), SYX_LACKS_JUMP, from);
    syx_ir_jump(p->t.ir, p->end);
}

/* Tries each predicted address in turn. If none is right, that is reported and the wave ends. */
static void translate_register_jump(struct program *p, const struct syx_flow_node *node)
{
    struct syx_translator *t = &p->t;
    struct syx_ir *ir = t->ir;
    const struct syx_flow *flow = t->job->flow;
    syx_value address = syx_read(t, &t->in->src[0]);
    syx_write(t, &t->in->dst, syx_code_address(t, node->at + 1));
    if (p->junction) {
        syx_ssa_write(&t->ssa, SYX_VARIABLE_JUMP_FROM, ir_u32(ir, node->at));
        syx_ssa_write(&t->ssa, SYX_VARIABLE_JUMP_TO, ir_word(ir, address, 0));
        syx_ssa_write(&t->ssa, SYX_VARIABLE_JUMP_TO_HIGH, ir_word(ir, address, 1));
        syx_ir_jump(ir, p->junction);
        return;
    }
    for (uint32_t jump = node->jump; jump != SYX_NONE; jump = flow->jumps.items[jump].next)
        jump_if_at(p, address, flow->jumps.items[jump].target);
    report_stray_jump(p, ir_u32(ir, node->at));
}

static void finish_junction(struct program *p)
{
    struct syx_translator *t = &p->t;
    const syx_positions *landings = &t->job->flow->landings;
    t->ir->current = p->junction;
    syx_value from = syx_ssa_read(&t->ssa, SYX_VARIABLE_JUMP_FROM, SYX_IR_U32);
    syx_value low = syx_ssa_read(&t->ssa, SYX_VARIABLE_JUMP_TO, SYX_IR_U32);
    syx_value address = ir_join(t->ir, low, syx_ssa_read(&t->ssa, SYX_VARIABLE_JUMP_TO_HIGH, SYX_IR_U32));
    for (size_t i = 0; i < landings->count; i++)
        jump_if_at(p, address, landings->items[i]);
    report_stray_jump(p, from);
}

/* Whether the instruction sets something to what it is taken to be anyway, or that nothing here reads. */
static bool sets_unused_state(const struct syx_translator *t)
{
    uint32_t immediate = (uint16_t)t->in->offset;
    switch (t->in->op) {
    case SYX_OP_s_sendmsg:
        return t->state->stage == SYX_STAGE_NGG && immediate == MESSAGE_GS_ALLOC_REQ;
    default:
        return changes_nothing[t->in->op];
    }
}

static void translate_instruction(struct program *p, const struct syx_flow_node *node)
{
    struct syx_translator *t = &p->t;
    t->in = &node->instruction;
    t->at = node->at;
    t->active = NULL;
    if (syx_jumps_through_registers(t->in->op))
        translate_register_jump(p, node);
    else if (node->jump != SYX_NONE)
        translate_branch(p, node);
    else if (t->in->op == SYX_OP_s_endpgm)
        syx_ir_jump(t->ir, p->end);
    else if (t->in->op == SYX_OP_s_barrier)
        translate_barrier(p);
    else if (fences[t->in->op])
        syx_fence(t, fences[t->in->op]);
    else if (!sets_unused_state(t) && !syx_translate_mode(t) && !syx_translate_hardware_register(t) &&
             !syx_translate_lanes(t))
        translators[t->in->encoding](t);
}

static int translate_block(struct program *p, size_t first, struct syx_error *error)
{
    struct syx_translator *t = &p->t;
    const struct syx_flow_node *nodes = t->job->flow->nodes.items, *node = &nodes[first];
    for (t->ir->current = p->blocks[first];; node = &nodes[node->next]) {
        translate_instruction(p, node);
        if (t->refusal) {
            syx_error_set(error, SYX_UNSUPPORTED, "opcode %s%s%s is not supported (word 0x%08x)",
                          syx_current_info(t)->name, *t->refusal ? " " : "", t->refusal,
                          t->job->code->words[node->at]);
            return syx_fail_at(error, t->job->code, node->at);
        }
        if (t->ir->current->successors[0])
            return 0;
        if (nodes[node->next].starts_block) {
            syx_ir_jump(t->ir, p->blocks[node->next]);
            return 0;
        }
    }
}

/* If the wave would have passed over the block, its scalar registers go back to what they were. */
static int translate_skipped(struct program *p, size_t first, struct syx_error *error)
{
    struct syx_translator *t = &p->t;
    syx_value overwritten[SYX_SCALAR_REGS] = {0};
    t->overwritten = overwritten;
    int status = translate_block(p, first, error);
    t->overwritten = NULL;
    syx_value idle = syx_mask_is_zero(t, SYX_REG_EXEC);
    for (unsigned reg = 0; reg < SYX_SCALAR_REGS; reg++)
        if (overwritten[reg])
            syx_write_sgpr(t, reg, ir_select(t->ir, idle, overwritten[reg], syx_read_sgpr(t, reg)));
    return status;
}

static int translate_program(struct program *p, struct syx_error *error)
{
    struct syx_translator *t = &p->t;
    struct syx_ir *ir = t->ir;
    const struct syx_flow *flow = t->job->flow;
    if (syx_plan_workgroup(t, error))
        return -1;
    ir->current = syx_ir_block(ir);
    for (size_t i = 0; i < flow->nodes.count; i++)
        if (flow->nodes.items[i].starts_block)
            p->blocks[i] = syx_ir_block(ir);
    if (flow->landings.count)
        p->junction = syx_ir_block(ir);
    if (t->job->phases)
        begin_phases(p);
    t->exit = syx_ir_block(ir);
    if (!t->job->phases)
        p->end = t->exit;

    syx_ssa_write(&t->ssa, SYX_VARIABLE_MISALIGNED, ir_u32(ir, 0));
    syx_begin_modes(t);
    syx_ssa_write(&t->ssa, SYX_VARIABLE_CLOCK, ir_u32(ir, 0));
    syx_launch_wave(t);
    syx_ir_jump(ir, p->blocks[0]);
    for (size_t i = 0; i < flow->nodes.count; i++)
        if (p->blocks[i] && (runs_anyway(p, i) ? translate_skipped : translate_block)(p, i, error))
            return -1;
    if (p->junction)
        finish_junction(p);
    if (t->job->phases)
        finish_phases(p);

    ir->current = t->exit;
    syx_value misaligned = syx_ssa_read(&t->ssa, SYX_VARIABLE_MISALIGNED, SYX_IR_U32);
    syx_report_if(t, ir_nonzero(ir, misaligned), SYX_LACKS_ALIGNMENT, misaligned);
    syx_ir_structure(ir);
    syx_ssa_finish(&t->ssa);
    return 0;
}

int syx_translate(struct syx_translation *job, struct syx_ir *ir, struct syx_error *error)
{
    *ir = (struct syx_ir){.lanes = job->lanes};
    struct program p = {.t = {.job = job, .state = job->state, .ir = ir, .ssa = {ir, SYX_VARIABLES}},
                        .skipped = syx_flow_find_skips(job->flow),
                        .blocks = syx_alloc(job->flow->nodes.count, sizeof(struct syx_block *))};
    int status = translate_program(&p, error);
    syx_ssa_free(&p.t.ssa);
    free(p.resumptions.items);
    free(p.skipped);
    free(p.blocks);
    return status;
}
