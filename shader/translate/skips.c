/* Finds the short runs of code that s_cbranch_execz passes over only to save time. Running them is quicker
 * here. */
#include "shader/translate/flow.h"

#include "shader/runtime/abi.h"

#include <stdlib.h>

enum { MOST_INSTRUCTIONS = 12 };

static const bool harmless[SYX_OPCODES] = {
    [SYX_OP_s_nop] = true,           [SYX_OP_s_waitcnt] = true,    [SYX_OP_s_waitcnt_depctr] = true,
    [SYX_OP_s_waitcnt_vscnt] = true, [SYX_OP_s_mov_b32] = true,    [SYX_OP_ds_read_b32] = true,
    [SYX_OP_ds_read_b64] = true,     [SYX_OP_ds_read_b128] = true, [SYX_OP_ds_read2_b32] = true,
    [SYX_OP_ds_write_b32] = true,    [SYX_OP_ds_write_b64] = true, [SYX_OP_ds_write_b128] = true,
};

static bool names_exec(const struct syx_operand *operand)
{
    return operand->kind == SYX_OPERAND_SGPR && operand->reg + operand->words > SYX_REG_EXEC;
}

/* With no lane active, it changes scalar registers at most, and not EXEC. */
static bool may_run_idle(const struct syx_instruction *in)
{
    const unsigned vector = 1 << SYX_ENC_VOP1 | 1 << SYX_ENC_VOP2 | 1 << SYX_ENC_VOPC | 1 << SYX_ENC_VOP3 |
                            1 << SYX_ENC_VOP3P | 1 << SYX_ENC_VINTRP;
    return (harmless[in->op] || (vector >> in->encoding & 1 && in->op != SYX_OP_v_writelane_b32)) &&
           !names_exec(&in->dst) && !names_exec(&in->sdst);
}

static uint32_t target_of(const struct syx_flow *flow, const struct syx_flow_node *node)
{
    return flow->jumps.items[node->jump].target;
}

/* Whether the block that starts at `at` is such a run, and leads to `end`. */
static bool is_idle_run(const struct syx_flow *flow, uint32_t at, uint32_t end)
{
    for (int count = 0; count < MOST_INSTRUCTIONS; count++) {
        const struct syx_flow_node *node = &flow->nodes.items[at];
        if (node->instruction.op == SYX_OP_s_branch)
            return target_of(flow, node) == end;
        if (!may_run_idle(&node->instruction))
            return false;
        at = node->next;
        if (flow->nodes.items[at].starts_block)
            return at == end;
    }
    return false;
}

bool *syx_flow_find_skips(const struct syx_flow *flow)
{
    bool *skipped = syx_alloc(flow->nodes.count, sizeof *skipped);
    uint32_t *entries = syx_alloc(flow->nodes.count, sizeof *entries);
    const struct syx_flow_node *nodes = flow->nodes.items, *end = nodes + flow->nodes.count;
    entries[0] = 1;
    for (size_t i = 0; i < flow->jumps.count; i++)
        entries[flow->jumps.items[i].target]++;
    for (const struct syx_flow_node *node = nodes; node < end; node++)
        if (node->next != SYX_NONE)
            entries[node->next]++;
    for (const struct syx_flow_node *node = nodes; node < end && !flow->landings.count; node++)
        if (node->instruction.op == SYX_OP_s_cbranch_execz && entries[node->next] == 1)
            skipped[node->next] = is_idle_run(flow, node->next, target_of(flow, node));
    free(entries);
    return skipped;
}
