/* Carries a mask through phis as a boolean in each lane, so that a divergent loop needs no ballots but its
 * exit's. */
#include "shader/ir/build.h"
#include "shader/opt/opt.h"

/* A round follows the masks back through one more phi. */
enum { MOST_ROUNDS = 4 };

static bool reads_phi(const struct syx_node *node)
{
    return node->op == SYX_IR_LANE_BIT && node->args[0]->op == SYX_IR_PHI &&
           node->args[1]->op == SYX_IR_PHI && node->args[0]->block == node->args[1]->block;
}

/* `made` goes from the two words' ids to the new phi's id, plus 1. */
static syx_value boolean_phi(struct syx_ir *ir, struct syx_table *made, const struct syx_node *low,
                             const struct syx_node *high)
{
    uint32_t *known = syx_table_at(made, (const uint32_t[]){low->id, high->id}, 2);
    if (*known)
        return ir->nodes.items[*known - 1];
    syx_value phi = syx_ir_node(ir, SYX_IR_PHI, SYX_IR_BOOL, 0, low->count, NULL);
    phi->block = low->block;
    *SYX_PUSH(&phi->block->phis) = phi;
    *known = phi->id + 1;
    for (uint32_t i = 0; i < phi->count; i++) {
        ir->current = phi->block->predecessors.items[i];
        phi->args[i] = ir_binary(ir, SYX_IR_LANE_BIT, low->args[i], high->args[i]);
    }
    return phi;
}

void syx_opt_masks(struct syx_ir *ir)
{
    struct syx_table made = {0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (size_t at = 0; at < ir->order.count; at++) {
            const struct syx_block *block = ir->order.items[at];
            for (size_t i = 0; i < block->nodes.count; i++) {
                syx_value node = block->nodes.items[i];
                if (reads_phi(node))
                    node->replacement = boolean_phi(ir, &made, node->args[0], node->args[1]);
            }
        }
        if (!syx_ir_apply_replacements(ir))
            break;
        syx_opt_simplify(ir);
    }
    syx_table_free(&made);
}
