/*
 * Writes the steps as SPIR-V control flow. Values used outside the guard that made them, and phis but for a
 * plain loop's, pass through function variables, which every driver turns back into SSA.
 */
#include "shader/spirv/emit.h"

#include "core/base/bits.h"
#include "shader/runtime/abi.h"
#include "shader/spirv/emitter.h"

#include <stdlib.h>

static uint32_t declare_type(struct syx_emitter *e, enum syx_ir_type type)
{
    struct syx_spirv *spirv = &e->spirv;
    switch (type) {
    case SYX_IR_VOID:
        return syx_spirv_declare(spirv, SpvOpTypeVoid, 0, 0, NULL);
    case SYX_IR_BOOL:
        return syx_spirv_declare(spirv, SpvOpTypeBool, 0, 0, NULL);
    case SYX_IR_U32:
    case SYX_IR_U64:
        return syx_spirv_declare(spirv, SpvOpTypeInt, 0, SYX_WORDS(syx_ir_width(type), 0));
    case SYX_IR_F32:
    case SYX_IR_F64:
        return syx_spirv_declare(spirv, SpvOpTypeFloat, 0, SYX_WORDS(syx_ir_width(type)));
    default:
        return syx_spirv_declare(spirv, SpvOpTypeVector, 0,
                                 SYX_WORDS(syx_emit_type(e, SYX_IR_U32), type == SYX_IR_U32X2 ? 2 : 4));
    }
}

uint32_t syx_emit_type(struct syx_emitter *e, enum syx_ir_type type)
{
    if (!e->types[type])
        e->types[type] = declare_type(e, type);
    return e->types[type];
}

static uint32_t emit_constant(struct syx_emitter *e, enum syx_ir_type type, uint64_t bits)
{
    uint32_t type_id = syx_emit_type(e, type), words[] = {(uint32_t)bits, bits >> 32};
    if (type == SYX_IR_BOOL)
        return syx_spirv_declare(&e->spirv, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, 0, NULL);
    return syx_spirv_declare(&e->spirv, SpvOpConstant, type_id, syx_ir_width(type) / 32, words);
}

uint32_t syx_emit_u32(struct syx_emitter *e, uint32_t value)
{
    return emit_constant(e, SYX_IR_U32, value);
}

uint32_t syx_emit_op(struct syx_emitter *e, SpvOp op, enum syx_ir_type type, size_t count,
                     const uint32_t *operands)
{
    return syx_spirv_value(&e->spirv, SYX_SECTION_CODE, op, syx_emit_type(e, type), count, operands);
}

void syx_emit_statement(struct syx_emitter *e, SpvOp op, size_t count, const uint32_t *operands)
{
    syx_spirv_add(&e->spirv, SYX_SECTION_CODE, op, count, operands);
}

void syx_emit_label(struct syx_emitter *e, uint32_t label)
{
    syx_emit_statement(e, SpvOpLabel, SYX_WORDS(label));
    e->label = label;
}

static void fall_into(struct syx_emitter *e, uint32_t label)
{
    syx_emit_statement(e, SpvOpBranch, SYX_WORDS(label));
    syx_emit_label(e, label);
}

uint32_t syx_emit_if(struct syx_emitter *e, uint32_t condition)
{
    uint32_t body = e->spirv.bound++, merge = e->spirv.bound++;
    syx_emit_statement(e, SpvOpSelectionMerge, SYX_WORDS(merge, SpvSelectionControlMaskNone));
    syx_emit_statement(e, SpvOpBranchConditional, SYX_WORDS(condition, body, merge));
    syx_emit_label(e, body);
    return merge;
}

void syx_emit_end_if(struct syx_emitter *e, uint32_t merge)
{
    fall_into(e, merge);
}

/* A loop's labels, which follow its header's. */
enum { LOOP_BODY = 1, LOOP_CONTINUE, LOOP_MERGE, LOOP_LABELS };

static uint32_t open_loop_header(struct syx_emitter *e)
{
    uint32_t header = e->spirv.bound;
    e->spirv.bound += LOOP_LABELS;
    fall_into(e, header);
    return header;
}

static uint32_t close_loop_header(struct syx_emitter *e, uint32_t header, SpvLoopControlMask control)
{
    syx_emit_statement(e, SpvOpLoopMerge, SYX_WORDS(header + LOOP_MERGE, header + LOOP_CONTINUE, control));
    fall_into(e, header + LOOP_BODY);
    e->loop_depth++;
    e->has_loops = true;
    return header;
}

uint32_t syx_emit_loop(struct syx_emitter *e, SpvLoopControlMask control)
{
    return close_loop_header(e, open_loop_header(e), control);
}

void syx_emit_end_loop(struct syx_emitter *e, uint32_t header, uint32_t again)
{
    syx_emit_statement(e, SpvOpBranchConditional,
                       SYX_WORDS(again, header + LOOP_CONTINUE, header + LOOP_MERGE));
    syx_emit_label(e, header + LOOP_CONTINUE);
    syx_emit_statement(e, SpvOpBranch, SYX_WORDS(header));
    syx_emit_label(e, header + LOOP_MERGE);
    e->loop_depth--;
}

uint32_t syx_emit_variable(struct syx_emitter *e, enum syx_ir_type type)
{
    return syx_spirv_variable(&e->spirv, SpvStorageClassFunction, syx_emit_type(e, type));
}

static uint32_t copies_of(const struct syx_emitter *e, const struct syx_node *value)
{
    return value->scope == SYX_PER_LANE ? e->slices : 1;
}

uint32_t syx_emit_use(struct syx_emitter *e, const struct syx_node *value, uint32_t slice)
{
    /* An undefined value is zero, so that a shader that reads one still gives the same result each time. */
    if (!value->block)
        return emit_constant(e, value->type, value->immediate);
    const struct syx_emitted *emitted = &e->values[value->id];
    slice %= copies_of(e, value);
    if (syx_ir_visible(value, e->block))
        return emitted->ids[slice];
    return syx_emit_op(e, SpvOpLoad, value->type, SYX_WORDS(emitted->variables[slice]));
}

static uint32_t *make_variables(struct syx_emitter *e, const struct syx_node *value)
{
    uint32_t *ids = syx_arena_alloc(&e->arena, copies_of(e, value), sizeof *ids);
    for (uint32_t i = 0; i < copies_of(e, value); i++)
        ids[i] = syx_emit_variable(e, value->type);
    return ids;
}

static void note_use(struct syx_emitter *e, const struct syx_node *value, const struct syx_block *block)
{
    if (!syx_ir_visible(value, block) && !e->values[value->id].variables)
        e->values[value->id].variables = make_variables(e, value);
}

uint32_t syx_emit_function(struct syx_emitter *e, enum syx_function function)
{
    if (!e->functions[function])
        e->functions[function] = syx_spirv_link(&e->spirv, function);
    return e->functions[function];
}

/* Declares the variables that a block needs. */
static void prepare_block(struct syx_emitter *e, const struct syx_block *block)
{
    for (size_t i = 0; i < block->phis.count; i++) {
        const struct syx_node *phi = block->phis.items[i];
        e->values[phi->id].inputs = e->heads_plain_loop[block->position]
                                        ? syx_arena_alloc(&e->arena, copies_of(e, phi), sizeof(uint32_t))
                                        : make_variables(e, phi);
        for (uint32_t a = 0; a < phi->count; a++)
            note_use(e, phi->args[a], block->predecessors.items[a]);
    }
    for (size_t i = 0; i < block->nodes.count; i++) {
        const struct syx_node *node = block->nodes.items[i];
        for (uint32_t a = 0; a < node->count; a++)
            note_use(e, node->args[a], block);
    }
    if (block->condition)
        note_use(e, block->condition, block);
}

/*
 * A CPU driver's compile time grows with the square of the memory accesses, so slices share the code of one.
 * Inside the guest's own loops they do not, as that would multiply the turns, which a driver may limit.
 */
static bool shares_code(const struct syx_emitter *e, const struct syx_node *node)
{
    return syx_ir_flags(node) & (SYX_IR_READS | SYX_IR_ACTS) && copies_of(e, node) > 2 && !e->loop_depth;
}

static uint32_t *compute(struct syx_emitter *e, const struct syx_node *node)
{
    const uint32_t *inputs = e->values[node->id].inputs;
    uint32_t *ids = syx_arena_alloc(&e->arena, copies_of(e, node), sizeof *ids);
    if (shares_code(e, node)) {
        syx_emit_slice_loop(e, node, ids);
        return ids;
    }
    for (uint32_t slice = 0; slice < copies_of(e, node); slice++)
        ids[slice] = inputs ? syx_emit_op(e, SpvOpLoad, node->type, SYX_WORDS(inputs[slice]))
                            : syx_emit_node(e, node, slice);
    return ids;
}

/* The phis of a plain loop already have their ids. */
static void define(struct syx_emitter *e, const struct syx_node *node)
{
    struct syx_emitted *emitted = &e->values[node->id];
    if (!emitted->ids)
        emitted->ids = compute(e, node);
    for (uint32_t slice = 0; emitted->variables && slice < copies_of(e, node); slice++)
        syx_emit_statement(e, SpvOpStore, SYX_WORDS(emitted->variables[slice], emitted->ids[slice]));
}

static uint32_t begin_guest_loop(struct syx_emitter *e, const struct syx_block *first)
{
    uint32_t before = e->label, header = open_loop_header(e);
    for (size_t i = 0; e->heads_plain_loop[first->position] && i < first->phis.count; i++) {
        const struct syx_node *phi = first->phis.items[i];
        struct syx_emitted *emitted = &e->values[phi->id];
        emitted->ids = syx_arena_alloc(&e->arena, copies_of(e, phi), sizeof *emitted->ids);
        for (uint32_t slice = 0; slice < copies_of(e, phi); slice++) {
            uint32_t initial = emitted->inputs[slice], repeated = e->spirv.bound++;
            emitted->inputs[slice] = repeated;
            emitted->ids[slice] = syx_emit_op(e, SpvOpPhi, phi->type,
                                              SYX_WORDS(initial, before, repeated, header + LOOP_CONTINUE));
        }
    }
    return close_loop_header(e, header, SpvLoopControlMaskNone);
}

/* This is done whether or not the branch is taken: the last predecessor to run has the last word. */
static void feed_phis(struct syx_emitter *e, const struct syx_block *successor)
{
    size_t edge = 0;
    while (successor->predecessors.items[edge] != e->block)
        edge++;
    for (size_t i = 0; i < successor->phis.count; i++) {
        const struct syx_node *phi = successor->phis.items[i];
        for (uint32_t slice = 0; slice < copies_of(e, phi); slice++) {
            uint32_t value = syx_emit_use(e, phi->args[edge], slice),
                     *input = &e->values[phi->id].inputs[slice];
            if (!e->heads_plain_loop[successor->position])
                syx_emit_statement(e, SpvOpStore, SYX_WORDS(*input, value));
            else if (edge)
                syx_emit_statement(e, SpvOpCopyObject, SYX_WORDS(syx_emit_type(e, phi->type), *input, value));
            else
                *input = value;
        }
    }
}

/* Returns the position of the next block. */
static uint32_t emit_block(struct syx_emitter *e, const struct syx_block *block)
{
    e->block = block;
    for (size_t i = 0; i < block->phis.count; i++)
        define(e, block->phis.items[i]);
    for (size_t i = 0; i < block->nodes.count; i++)
        define(e, block->nodes.items[i]);
    uint32_t targets[2] = {syx_emit_u32(e, e->ir->order.count)};
    for (int i = 0; i < 2 && block->successors[i]; i++) {
        feed_phis(e, block->successors[i]);
        targets[i] = syx_emit_u32(e, block->successors[i]->position);
    }
    if (!block->condition)
        return targets[0];
    return syx_emit_op(e, SpvOpSelect, SYX_IR_U32,
                       SYX_WORDS(syx_emit_use(e, block->condition, 0), targets[0], targets[1]));
}

static uint32_t next_is_within(struct syx_emitter *e, uint32_t next, const struct syx_step *step)
{
    uint32_t position = syx_emit_op(e, SpvOpLoad, SYX_IR_U32, SYX_WORDS(next));
    if (step->end == step->first + 1)
        return syx_emit_with(e, SpvOpIEqual, position, step->first);
    position = syx_emit_with(e, SpvOpISub, position, step->first);
    return syx_emit_with(e, SpvOpULessThan, position, step->end - step->first);
}

/* Counts a turn of a loop, and says whether the wave may take another. A driver with a limit sees to that. */
static uint32_t count_turn(struct syx_emitter *e, uint32_t again)
{
    uint32_t turns = syx_emit_op(e, SpvOpLoad, SYX_IR_U32, SYX_WORDS(e->turns));
    turns = syx_emit_with(e, SpvOpIAdd, turns, 1);
    syx_emit_statement(e, SpvOpStore, SYX_WORDS(e->turns, turns));
    if (e->loop_limit)
        return again;
    uint32_t allowed = syx_emit_with(e, SpvOpULessThan, turns, SYX_MAX_TURNS);
    return syx_emit_op(e, SpvOpLogicalAnd, SYX_IR_BOOL, SYX_WORDS(again, allowed));
}

static void emit_steps(struct syx_emitter *e)
{
    uint32_t next = syx_emit_variable(e, SYX_IR_U32);
    uint32_t open[SYX_IR_MAX_NESTING] = {0}, depth = 0;
    for (size_t i = 0; i < e->ir->steps.count; i++) {
        const struct syx_step *step = &e->ir->steps.items[i];
        switch (step->kind) {
        case SYX_STEP_BLOCK:
            syx_emit_statement(e, SpvOpStore,
                               SYX_WORDS(next, emit_block(e, e->ir->order.items[step->first])));
            break;
        case SYX_STEP_GUARD:
            open[depth++] = syx_emit_if(e, next_is_within(e, next, step));
            break;
        case SYX_STEP_GUARD_END:
            syx_emit_end_if(e, open[--depth]);
            break;
        case SYX_STEP_LOOP:
            open[depth++] = begin_guest_loop(e, e->ir->order.items[step->first]);
            break;
        case SYX_STEP_LOOP_END:
            syx_emit_end_loop(e, open[--depth], count_turn(e, next_is_within(e, next, step)));
            break;
        }
    }
}

static uint32_t load_built_in(struct syx_emitter *e, SpvBuiltIn built_in, uint32_t type)
{
    uint32_t variable = syx_spirv_variable(&e->spirv, SpvStorageClassInput, type);
    syx_spirv_add(&e->spirv, SYX_SECTION_DECORATIONS, SpvOpDecorate,
                  SYX_WORDS(variable, SpvDecorationBuiltIn, built_in));
    return syx_spirv_value(&e->spirv, SYX_SECTION_CODE, SpvOpLoad, type, SYX_WORDS(variable));
}

static uint32_t begin_entry_point(struct syx_emitter *e)
{
    static const SpvCapability capabilities[] = {
        SpvCapabilityInt64,
        SpvCapabilityFloat64,
        SpvCapabilityGroupNonUniform,
        SpvCapabilityGroupNonUniformBallot,
        SpvCapabilityGroupNonUniformShuffle,
    };
    struct syx_spirv *spirv = &e->spirv;
    for (size_t i = 0; i < SYX_COUNT(capabilities); i++)
        syx_spirv_require(spirv, capabilities[i]);

    uint32_t nothing = syx_emit_type(e, SYX_IR_VOID), word = syx_emit_type(e, SYX_IR_U32);
    uint32_t signature = syx_spirv_declare(spirv, SpvOpTypeFunction, 0, SYX_WORDS(nothing));
    uint32_t entry = syx_spirv_value(spirv, SYX_SECTION_VARIABLES, SpvOpFunction, nothing,
                                     SYX_WORDS(SpvFunctionControlMaskNone, signature));
    e->label = syx_spirv_value(spirv, SYX_SECTION_VARIABLES, SpvOpLabel, 0, 0, NULL);

    uint32_t triple = syx_spirv_declare(spirv, SpvOpTypeVector, 0, SYX_WORDS(word, 3));
    e->invocation = load_built_in(e, SpvBuiltInSubgroupLocalInvocationId, word);
    e->wave = load_built_in(e, SpvBuiltInSubgroupId, word);
    e->group = load_built_in(e, SpvBuiltInWorkgroupId, triple);
    e->group_count = load_built_in(e, SpvBuiltInNumWorkgroups, triple);
    if (e->ir->lds_words) {
        uint32_t array =
            syx_spirv_declare(spirv, SpvOpTypeArray, 0, SYX_WORDS(word, syx_emit_u32(e, e->ir->lds_words)));
        e->lds = syx_spirv_variable(spirv, SpvStorageClassWorkgroup, array);
    }
    return entry;
}

static bool is_block(const struct syx_step *step, const struct syx_block *block)
{
    return step->kind == SYX_STEP_BLOCK && step->first == block->position;
}

/* A plain loop is entered from the block just before it and repeated from its last, with no guard between. */
static void find_plain_loops(struct syx_emitter *e)
{
    const struct syx_step *steps = e->ir->steps.items, *open[SYX_IR_MAX_NESTING] = {0};
    size_t depth = 0;
    for (const struct syx_step *end = steps; end < steps + e->ir->steps.count; end++) {
        if (end->kind == SYX_STEP_LOOP)
            open[depth++] = end;
        if (end->kind != SYX_STEP_LOOP_END || !depth)
            continue;
        const struct syx_step *start = open[--depth];
        const struct syx_block *header = e->ir->order.items[start->first];
        struct syx_block *const *from = header->predecessors.items;
        e->has_loops = true;
        e->heads_plain_loop[header->position] = header->predecessors.count == 2 &&
                                                is_block(start - 1, from[0]) && is_block(start + 1, header) &&
                                                is_block(end - 1, from[1]);
    }
}

static void emit_body(struct syx_emitter *e)
{
    e->heads_plain_loop = syx_arena_alloc(&e->arena, e->ir->order.count, sizeof *e->heads_plain_loop);
    find_plain_loops(e);
    for (size_t i = 0; i < e->ir->order.count; i++)
        prepare_block(e, e->ir->order.items[i]);
    enum syx_function check = e->loop_limit ? SYX_FN_check_loop_limit : SYX_FN_watchdog_check;
    uint32_t turns = syx_emit_u32(e, 0);
    if (e->has_loops && !e->loop_limit)
        turns = syx_emit_op(e, SpvOpFunctionCall, SYX_IR_U32,
                            SYX_WORDS(syx_emit_function(e, SYX_FN_watchdog_start)));
    e->turns = syx_emit_variable(e, SYX_IR_U32);
    syx_emit_statement(e, SpvOpStore, SYX_WORDS(e->turns, turns));
    emit_steps(e);
    if (e->has_loops) {
        turns = syx_emit_op(e, SpvOpLoad, SYX_IR_U32, SYX_WORDS(e->turns));
        uint32_t limit = syx_emit_u32(e, e->loop_limit ? e->loop_limit : SYX_MAX_TURNS);
        syx_emit_op(e, SpvOpFunctionCall, SYX_IR_VOID, SYX_WORDS(syx_emit_function(e, check), turns, limit));
    }
    syx_emit_statement(e, SpvOpReturn, 0, NULL);
    syx_emit_statement(e, SpvOpFunctionEnd, 0, NULL);
}

void syx_spirv_emit(const struct syx_ir *ir, const struct syx_shader_target *target,
                    struct syx_shader_module *out)
{
    struct syx_emitter e = {.ir = ir,
                            .subgroup = target->subgroup_size,
                            .loop_limit = target->loop_limit,
                            .syncs_subgroups = target->syncs_subgroups,
                            .slices = ir->lanes / target->subgroup_size,
                            .values = syx_alloc(ir->nodes.count, sizeof *e.values)};
    syx_spirv_begin(&e.spirv);
    uint32_t entry = begin_entry_point(&e);
    emit_body(&e);
    out->spirv = syx_spirv_end(&e.spirv, entry, ir->waves * e.subgroup, &out->spirv_words);
    free(e.values);
    syx_arena_free(&e.arena);
}
