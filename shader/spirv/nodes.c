/* The SPIR-V for each operation. */
#include "core/base/bits.h"
#include "shader/runtime/atomics.h"
#include "shader/spirv/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>

static const struct {
    SpvOp op;
    enum GLSLstd450 extended;
} plain_ops[SYX_IR_OPS] = {
#define SYX_IR_OP(name, arguments, flags, op, extended) {SpvOp##op, GLSLstd450##extended},
#include "shader/ir/ops.def"
#undef SYX_IR_OP
};

static const SpvOp boolean_ops[SYX_IR_OPS] = {
    [SYX_IR_AND] = SpvOpLogicalAnd,
    [SYX_IR_OR] = SpvOpLogicalOr,
    [SYX_IR_XOR] = SpvOpLogicalNotEqual,
    [SYX_IR_NOT] = SpvOpLogicalNot,
};

static const SpvOp atomic_ops[] = {
    [SYX_ATOMIC_SWAP] = SpvOpAtomicExchange, [SYX_ATOMIC_ADD] = SpvOpAtomicIAdd,
    [SYX_ATOMIC_SMIN] = SpvOpAtomicSMin,     [SYX_ATOMIC_UMIN] = SpvOpAtomicUMin,
    [SYX_ATOMIC_SMAX] = SpvOpAtomicSMax,     [SYX_ATOMIC_UMAX] = SpvOpAtomicUMax,
    [SYX_ATOMIC_AND] = SpvOpAtomicAnd,       [SYX_ATOMIC_OR] = SpvOpAtomicOr,
    [SYX_ATOMIC_XOR] = SpvOpAtomicXor,
};

uint32_t syx_emit_with(struct syx_emitter *e, SpvOp op, uint32_t word, uint32_t constant)
{
    bool compares = op == SpvOpIEqual || op == SpvOpINotEqual || op == SpvOpULessThan;
    return syx_emit_op(e, op, compares ? SYX_IR_BOOL : SYX_IR_U32,
                       SYX_WORDS(word, syx_emit_u32(e, constant)));
}

static uint32_t extract(struct syx_emitter *e, uint32_t vector, uint32_t index)
{
    return syx_emit_op(e, SpvOpCompositeExtract, SYX_IR_U32, SYX_WORDS(vector, index));
}

static uint32_t emit_plain(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    uint32_t operands[2 + SYX_IR_MAX_ARGUMENTS] = {e->spirv.glsl, plain_ops[node->op].extended};
    for (uint32_t i = 0; i < node->count; i++)
        operands[2 + i] = syx_emit_use(e, node->args[i], slice);
    SpvOp op =
        node->type == SYX_IR_BOOL && boolean_ops[node->op] ? boolean_ops[node->op] : plain_ops[node->op].op;
    uint32_t id = op == SpvOpNop ? syx_emit_op(e, SpvOpExtInst, node->type, 2 + node->count, operands)
                                 : syx_emit_op(e, op, node->type, node->count, operands + 2);
    if (syx_ir_ops[node->op].flags & SYX_IR_ROUNDS)
        syx_spirv_add(&e->spirv, SYX_SECTION_DECORATIONS, SpvOpDecorate,
                      SYX_WORDS(id, SpvDecorationNoContraction));
    return id;
}

/*
 * NVIDIA's driver 580 miscompiles a loop that inverts a value which entered as a constant. It sees through a
 * plain subtraction, so the ones are made from a zero that it cannot know: no dispatch is 2^31 groups deep.
 */
static uint32_t emit_inverse(struct syx_emitter *e, const struct syx_node *value, uint32_t slice)
{
    uint32_t zero = syx_emit_with(e, SpvOpShiftRightLogical, extract(e, e->group_count, 2), 31);
    uint32_t ones = syx_emit_op(e, SpvOpISub, SYX_IR_U32, SYX_WORDS(syx_emit_u32(e, UINT32_MAX), zero));
    return syx_emit_op(e, SpvOpISub, SYX_IR_U32, SYX_WORDS(ones, syx_emit_use(e, value, slice)));
}

static uint32_t emit_computation(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    if (node->type == SYX_IR_U32 && node->op == SYX_IR_NOT)
        return emit_inverse(e, node->args[0], slice);
    for (uint32_t i = 0; node->type == SYX_IR_U32 && node->op == SYX_IR_XOR && i < 2; i++)
        if (syx_ir_is(node->args[i], UINT32_MAX))
            return emit_inverse(e, node->args[1 - i], slice);
    return emit_plain(e, node, slice);
}

static uint32_t emit_lane(struct syx_emitter *e, uint32_t slice)
{
    return slice ? syx_emit_with(e, SpvOpIAdd, e->invocation, slice * e->subgroup) : e->invocation;
}

static uint32_t emit_ballot(struct syx_emitter *e, const struct syx_node *node)
{
    uint32_t per_word = 32 / e->subgroup, first = node->immediate * per_word, word = 0;
    for (uint32_t slice = first; slice < SYX_MIN(e->slices, first + per_word); slice++) {
        uint32_t condition = syx_emit_use(e, node->args[0], slice);
        uint32_t bits = syx_emit_op(e, SpvOpGroupNonUniformBallot, SYX_IR_U32X4,
                                    SYX_WORDS(syx_emit_u32(e, SpvScopeSubgroup), condition));
        bits = extract(e, bits, 0);
        if (word) {
            bits = syx_emit_with(e, SpvOpShiftLeftLogical, bits, (slice - first) * e->subgroup);
            bits = syx_emit_op(e, SpvOpBitwiseOr, SYX_IR_U32, SYX_WORDS(word, bits));
        }
        word = bits;
    }
    return word;
}

static uint32_t emit_lane_bit(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    uint32_t first = slice * e->subgroup, word = syx_emit_use(e, node->args[first / 32], slice);
    uint32_t bit = syx_emit_op(e, SpvOpShiftLeftLogical, SYX_IR_U32,
                               SYX_WORDS(syx_emit_u32(e, 1u << first % 32), e->invocation));
    return syx_emit_with(e, SpvOpINotEqual, syx_emit_op(e, SpvOpBitwiseAnd, SYX_IR_U32, SYX_WORDS(word, bit)),
                         0);
}

static uint32_t shuffle(struct syx_emitter *e, uint32_t value, uint32_t invocation)
{
    return syx_emit_op(e, SpvOpGroupNonUniformShuffle, SYX_IR_U32,
                       SYX_WORDS(syx_emit_u32(e, SpvScopeSubgroup), value, invocation));
}

/*
 * The lane read lies in one of `count` slices from `first`. When all read the same lane, the slice can be
 * chosen before the one shuffle; otherwise each slice needs its own.
 */
static uint32_t emit_lane_read(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    const struct syx_node *value = node->args[0];
    if (value->scope != SYX_PER_LANE)
        return syx_emit_use(e, value, 0);
    bool same = node->op == SYX_IR_READ_LANE;
    uint32_t count = same ? e->slices : SYX_MIN(e->slices, syx_divide_up(node->immediate, e->subgroup));
    uint32_t first = slice - slice % count, lane = syx_emit_use(e, node->args[1], slice);
    uint32_t invocation = syx_emit_with(e, SpvOpBitwiseAnd, lane, e->subgroup - 1);
    uint32_t start = count > 1 ? syx_emit_with(e, SpvOpBitwiseAnd, lane, -e->subgroup) : 0, result = 0;
    for (uint32_t from = first; from < first + count; from++) {
        uint32_t id = syx_emit_use(e, value, from);
        if (!same)
            id = shuffle(e, id, invocation);
        if (result) {
            uint32_t chosen = syx_emit_with(e, SpvOpIEqual, start, from * e->subgroup);
            id = syx_emit_op(e, SpvOpSelect, SYX_IR_U32, SYX_WORDS(chosen, id, result));
        }
        result = id;
    }
    return same ? shuffle(e, result, invocation) : result;
}

static uint32_t lds_pointer(struct syx_emitter *e, uint32_t index)
{
    uint32_t type = syx_spirv_declare(&e->spirv, SpvOpTypePointer, 0,
                                      SYX_WORDS(SpvStorageClassWorkgroup, syx_emit_type(e, SYX_IR_U32)));
    return syx_spirv_value(&e->spirv, SYX_SECTION_CODE, SpvOpAccessChain, type, SYX_WORDS(e->lds, index));
}

/* `args` are the ids of the node's arguments. */
static uint32_t emit_action(struct syx_emitter *e, const struct syx_node *node, uint32_t *args)
{
    if (node->op == SYX_IR_CALL) {
        args[0] = syx_emit_function(e, node->immediate);
        return syx_emit_op(e, SpvOpFunctionCall, node->type, node->count, args);
    }
    uint32_t pointer = lds_pointer(e, args[1]);
    if (node->op == SYX_IR_LDS_LOAD)
        return syx_emit_op(e, SpvOpLoad, SYX_IR_U32, SYX_WORDS(pointer));
    if (node->op == SYX_IR_LDS_STORE) {
        syx_emit_statement(e, SpvOpStore, SYX_WORDS(pointer, args[2]));
        return 0;
    }
    uint32_t scope = syx_emit_u32(e, SpvScopeWorkgroup),
             relaxed = syx_emit_u32(e, SpvMemorySemanticsMaskNone);
    if (node->immediate == SYX_ATOMIC_COMPARE_SWAP)
        return syx_emit_op(e, SpvOpAtomicCompareExchange, SYX_IR_U32,
                           SYX_WORDS(pointer, scope, relaxed, relaxed, args[2], args[3]));
    return syx_emit_op(e, atomic_ops[node->immediate], SYX_IR_U32,
                       SYX_WORDS(pointer, scope, relaxed, args[2]));
}

static uint32_t guard_action(struct syx_emitter *e, const struct syx_node *node, uint32_t *args)
{
    if (syx_ir_is(node->args[0], true))
        return emit_action(e, node, args);

    uint32_t before = e->label, merge = syx_emit_if(e, args[0]);
    uint32_t result = emit_action(e, node, args), inside = e->label;
    syx_emit_end_if(e, merge);
    if (node->type == SYX_IR_VOID)
        return 0;
    uint32_t zero = syx_spirv_declare(&e->spirv, SpvOpConstantNull, syx_emit_type(e, node->type), 0, NULL);
    return syx_emit_op(e, SpvOpPhi, node->type, SYX_WORDS(result, inside, zero, before));
}

static uint32_t emit_guarded(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    uint32_t args[SYX_IR_MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < node->count; i++)
        args[i] = syx_emit_use(e, node->args[i], slice);
    return guard_action(e, node, args);
}

/* A value in the slice whose number is known only at run time. */
static uint32_t use_in_slice(struct syx_emitter *e, const struct syx_node *value, uint32_t slice)
{
    uint32_t id = syx_emit_use(e, value, 0);
    for (uint32_t i = 1; value->scope == SYX_PER_LANE && i < e->slices; i++) {
        uint32_t chosen = syx_emit_with(e, SpvOpIEqual, slice, i);
        id = syx_emit_op(e, SpvOpSelect, value->type, SYX_WORDS(chosen, syx_emit_use(e, value, i), id));
    }
    return id;
}

/* Each turn's result joins the end of a queue of variables, which is in order after the last. */
void syx_emit_slice_loop(struct syx_emitter *e, const struct syx_node *node, uint32_t *ids)
{
    uint32_t results = node->type == SYX_IR_VOID ? 0 : e->slices;
    for (uint32_t i = 0; i < results; i++)
        ids[i] = syx_emit_variable(e, node->type);
    uint32_t counter = syx_emit_variable(e, SYX_IR_U32);
    syx_emit_statement(e, SpvOpStore, SYX_WORDS(counter, syx_emit_u32(e, 0)));

    uint32_t header = syx_emit_loop(e, SpvLoopControlDontUnrollMask);
    uint32_t slice = syx_emit_op(e, SpvOpLoad, SYX_IR_U32, SYX_WORDS(counter));
    uint32_t args[SYX_IR_MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < node->count; i++)
        args[i] = use_in_slice(e, node->args[i], slice);
    uint32_t result = guard_action(e, node, args);
    for (uint32_t i = 0; i < results; i++) {
        uint32_t next =
            i + 1 < results ? syx_emit_op(e, SpvOpLoad, node->type, SYX_WORDS(ids[i + 1])) : result;
        syx_emit_statement(e, SpvOpStore, SYX_WORDS(ids[i], next));
    }
    syx_emit_statement(e, SpvOpStore, SYX_WORDS(counter, syx_emit_with(e, SpvOpIAdd, slice, 1)));
    syx_emit_end_loop(e, header, syx_emit_with(e, SpvOpINotEqual, slice, e->slices - 1));

    for (uint32_t i = 0; i < results; i++)
        ids[i] = syx_emit_op(e, SpvOpLoad, node->type, SYX_WORDS(ids[i]));
}

static void emit_synchronisation(struct syx_emitter *e, const struct syx_node *node)
{
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    uint32_t all = syx_emit_u32(e, semantics | SpvMemorySemanticsUniformMemoryMask);
    uint32_t workgroup = syx_emit_u32(e, SpvScopeWorkgroup), subgroup = syx_emit_u32(e, SpvScopeSubgroup);
    if (node->op == SYX_IR_BARRIER)
        syx_emit_statement(
            e, SpvOpControlBarrier,
            SYX_WORDS(workgroup, workgroup, node->immediate ? syx_emit_u32(e, semantics) : all));
    else if (node->immediate == SYX_FENCE_GROUP)
        syx_emit_statement(e, SpvOpMemoryBarrier, SYX_WORDS(workgroup, all));
    else if (node->immediate != SYX_FENCE_WAVE_LDS)
        syx_emit_statement(e, SpvOpMemoryBarrier, SYX_WORDS(syx_emit_u32(e, SpvScopeDevice), all));
    else if (e->syncs_subgroups) /* which is far cheaper than the fence alone */
        syx_emit_statement(e, SpvOpControlBarrier, SYX_WORDS(subgroup, subgroup, syx_emit_u32(e, semantics)));
    else
        syx_emit_statement(e, SpvOpMemoryBarrier, SYX_WORDS(subgroup, syx_emit_u32(e, semantics)));
}

uint32_t syx_emit_node(struct syx_emitter *e, const struct syx_node *node, uint32_t slice)
{
    switch (node->op) {
    case SYX_IR_LANE:
        return emit_lane(e, slice);
    case SYX_IR_WAVE:
        return e->wave;
    case SYX_IR_GROUP:
        return extract(e, e->group, node->immediate);
    case SYX_IR_GROUP_COUNT:
        return extract(e, e->group_count, node->immediate);
    case SYX_IR_EXTRACT:
        return extract(e, syx_emit_use(e, node->args[0], slice), node->immediate);
    case SYX_IR_BALLOT:
        return emit_ballot(e, node);
    case SYX_IR_LANE_BIT:
        return emit_lane_bit(e, node, slice);
    case SYX_IR_READ_LANE:
    case SYX_IR_SHUFFLE:
        return emit_lane_read(e, node, slice);
    case SYX_IR_CALL:
    case SYX_IR_LDS_LOAD:
    case SYX_IR_LDS_STORE:
    case SYX_IR_LDS_ATOMIC:
        return emit_guarded(e, node, slice);
    case SYX_IR_FENCE:
    case SYX_IR_BARRIER:
        emit_synchronisation(e, node);
        return 0;
    default:
        return emit_computation(e, node, slice);
    }
}
