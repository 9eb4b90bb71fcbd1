/*
 * Runs each slice of a wave as a subgroup of its own, so that there is one copy of the code. That is the same
 * program if no value passes between slices, all take the same branches, and they reach memory in the same
 * order, which barriers see to.
 */
#include "shader/ir/build.h"
#include "shader/opt/opt.h"

#include <stdlib.h>

static bool stays_in_slice(const struct syx_node *node, uint32_t subgroup_size)
{
    if (node->op == SYX_IR_SHUFFLE)
        return node->immediate <= subgroup_size;
    return node->op != SYX_IR_BALLOT && node->op != SYX_IR_READ_LANE && node->op != SYX_IR_LANE_BIT;
}

static bool cannot_tell(const struct syx_ir *ir, uint32_t subgroup_size)
{
    for (size_t at = 0; at < ir->order.count; at++) {
        const struct syx_block *block = ir->order.items[at];
        if (block->condition && block->condition->scope != SYX_PER_GROUP)
            return false;
        for (size_t i = 0; i < block->nodes.count; i++)
            if (!stays_in_slice(block->nodes.items[i], subgroup_size))
                return false;
    }
    return true;
}

static syx_value renumber(struct syx_ir *ir, const struct syx_node *node, uint32_t slices)
{
    syx_value subgroup = ir_input(ir, SYX_IR_WAVE, 0);
    if (node->op == SYX_IR_WAVE)
        return ir_with(ir, SYX_IR_UDIV, subgroup, slices);
    syx_value first = ir_with(ir, SYX_IR_MUL, ir_with(ir, SYX_IR_UMOD, subgroup, slices), ir->lanes);
    return ir_add(ir, first, ir_lane(ir));
}

/* `pending` has the flags of the accesses that may have been made since the last barrier. */
static unsigned rebuild(struct syx_ir *ir, struct syx_block *block, uint32_t slices, unsigned pending)
{
    size_t count;
    syx_value *nodes = syx_ir_reopen(ir, block, &count);
    for (size_t i = 0; i < count; i++) {
        syx_value node = nodes[i];
        unsigned flags = syx_ir_flags(node),
                 access = flags & SYX_IR_GUARDED ? flags & (SYX_IR_READS | SYX_IR_ACTS) : 0;
        if (node->op == SYX_IR_LANE || node->op == SYX_IR_WAVE) {
            node->replacement = renumber(ir, node, slices);
            continue;
        }
        bool conflicts = access && pending && (access | pending) & SYX_IR_ACTS;
        if (conflicts)
            ir_make(ir, SYX_IR_BARRIER, SYX_IR_VOID, 0, 0, NULL);
        pending = conflicts || node->op == SYX_IR_BARRIER ? access : pending | access;
        syx_ir_append(ir, node);
    }
    free(nodes);
    return pending;
}

bool syx_opt_one_lane(struct syx_ir *ir, uint32_t subgroup_size)
{
    uint32_t slices = ir->lanes / subgroup_size;
    if (!cannot_tell(ir, subgroup_size))
        return false;
    ir->lanes = subgroup_size;
    ir->waves *= slices;
    unsigned *pending = syx_alloc(ir->order.count, sizeof *pending);
    for (size_t at = 0; at < ir->order.count; at++) {
        struct syx_block *block = ir->order.items[at];
        for (size_t i = 0; i < block->predecessors.count; i++) {
            uint32_t from = block->predecessors.items[i]->position;
            pending[at] |= from < at ? pending[from] : SYX_IR_ACTS; /* not known yet */
        }
        pending[at] = rebuild(ir, block, slices, pending[at]);
    }
    free(pending);
    syx_ir_apply_replacements(ir);
    syx_opt_fences(ir);
    return true;
}
