/* Drops the fences that have nothing to order. On a GPU each costs as much as a trip to memory. */
#include "shader/opt/opt.h"

#include <stdlib.h>

/* What may have happened: a store since the last fence for the device; any access, or one that is not to
 * workgroup memory, since a barrier. */
enum { STORED = 1, TOUCHED = 2, UNSHARED = 4 };
enum { MOST_ROUNDS = 8 };

static bool is_needless(const struct syx_node *node, unsigned pending)
{
    return node->op == SYX_IR_FENCE && ((node->immediate == SYX_FENCE_STORES && !(pending & STORED)) ||
                                        (node->immediate <= SYX_FENCE_GROUP && !(pending & TOUCHED)));
}

static unsigned after(const struct syx_node *node, unsigned pending)
{
    unsigned flags = syx_ir_flags(node);
    if (node->op == SYX_IR_BARRIER)
        return pending & ~(TOUCHED | UNSHARED);
    if (node->op == SYX_IR_FENCE)
        return node->immediate >= SYX_FENCE_STORES ? pending & ~STORED : pending;
    if (node->op == SYX_IR_CALL && flags & SYX_IR_ACTS)
        return STORED | TOUCHED | UNSHARED;
    /* A load too must stay on its side of a barrier, as another wave may then store there. */
    if (node->op == SYX_IR_CALL && flags & SYX_IR_READS)
        return pending | TOUCHED | UNSHARED;
    return flags & (SYX_IR_READS | SYX_IR_ACTS) ? pending | TOUCHED : pending;
}

static unsigned before(const struct syx_block *block, const unsigned *ends)
{
    unsigned pending = 0;
    for (size_t i = 0; i < block->predecessors.count; i++)
        pending |= ends[block->predecessors.items[i]->position];
    return pending;
}

/* Returns whether any block's end changed. */
static bool spread(const struct syx_ir *ir, unsigned *ends)
{
    bool changed = false;
    for (size_t at = 0; at < ir->order.count; at++) {
        const struct syx_block *block = ir->order.items[at];
        unsigned pending = before(block, ends);
        for (size_t i = 0; i < block->nodes.count; i++)
            pending = after(block->nodes.items[i], pending);
        changed |= pending != ends[at];
        ends[at] = pending;
    }
    return changed;
}

static void sweep(struct syx_block *block, unsigned pending)
{
    size_t kept = 0;
    for (size_t i = 0; i < block->nodes.count; i++) {
        syx_value node = block->nodes.items[i];
        if (node->op == SYX_IR_BARRIER)
            node->immediate = !(pending & UNSHARED);
        if (!is_needless(node, pending))
            block->nodes.items[kept++] = node;
        pending = after(node, pending);
    }
    block->nodes.count = kept;
}

void syx_opt_fences(struct syx_ir *ir)
{
    unsigned *ends = syx_alloc(ir->order.count, sizeof *ends);
    int rounds = 0;
    while (rounds < MOST_ROUNDS && spread(ir, ends))
        rounds++;
    for (size_t at = 0; rounds < MOST_ROUNDS && at < ir->order.count; at++)
        sweep(ir->order.items[at], before(ir->order.items[at], ends));
    free(ends);
}
