#include "shader/ir/ir.h"

#include "core/base/bits.h"

#include <stdlib.h>

/* The flags as the tables spell them. */
enum {
    COMMUTES = SYX_IR_COMMUTES,
    COMPARES = SYX_IR_COMPARES,
    CONVERTS = SYX_IR_CONVERTS,
    SHIFTS = SYX_IR_SHIFTS,
    ROUNDS = SYX_IR_ROUNDS,
    CROSSES = SYX_IR_CROSSES,
    GUARDED = SYX_IR_GUARDED,
    READS = SYX_IR_READS,
    ACTS = SYX_IR_ACTS,
};

const struct syx_ir_op_info syx_ir_ops[SYX_IR_OPS] = {
#define SYX_IR_OP(name, arguments, flags, ...) {#name, arguments, flags},
#include "shader/ir/ops.def"
#undef SYX_IR_OP
};

const struct syx_function_info syx_functions[SYX_FUNCTIONS] = {
#define SYX_FUNCTION(name, result, flags) {SYX_IR_##result, flags},
#include "shader/ir/functions.def"
#undef SYX_FUNCTION
};

void syx_ir_free(struct syx_ir *ir)
{
    for (size_t i = 0; i < ir->blocks.count; i++) {
        free(ir->blocks.items[i]->phis.items);
        free(ir->blocks.items[i]->nodes.items);
        free(ir->blocks.items[i]->predecessors.items);
    }
    free(ir->blocks.items);
    free(ir->order.items);
    free(ir->steps.items);
    free(ir->nodes.items);
    syx_table_free(&ir->constants);
    syx_arena_free(&ir->arena);
    *ir = (struct syx_ir){0};
}

struct syx_block *syx_ir_block(struct syx_ir *ir)
{
    struct syx_block *block = syx_arena_alloc(&ir->arena, 1, sizeof *block);
    block->id = ir->blocks.count;
    *SYX_PUSH(&ir->blocks) = block;
    return block;
}

syx_value syx_ir_node(struct syx_ir *ir, enum syx_ir_op op, enum syx_ir_type type, uint64_t immediate,
                      size_t count, const syx_value *args)
{
    syx_value node = syx_arena_alloc(&ir->arena, 1, sizeof *node + count * sizeof(syx_value));
    *node = (struct syx_node){.op = op,
                              .type = type,
                              .id = ir->nodes.count,
                              .count = count,
                              .immediate = immediate,
                              .args = (syx_value *)(node + 1)};
    for (size_t i = 0; args && i < count; i++)
        node->args[i] = args[i];
    *SYX_PUSH(&ir->nodes) = node;
    return node;
}

syx_value syx_ir_append(struct syx_ir *ir, syx_value node)
{
    node->block = ir->current;
    *SYX_PUSH(&ir->current->nodes) = node;
    return node;
}

syx_value *syx_ir_reopen(struct syx_ir *ir, struct syx_block *block, size_t *count)
{
    syx_value *nodes = block->nodes.items;
    *count = block->nodes.count;
    block->nodes = (__typeof__(block->nodes)){0};
    ir->current = block;
    return nodes;
}

static syx_value intern(struct syx_ir *ir, enum syx_ir_op op, enum syx_ir_type type, uint64_t bits)
{
    uint32_t key[] = {op, type, (uint32_t)bits, bits >> 32};
    uint32_t *number = syx_table_at(&ir->constants, key, SYX_COUNT(key));
    if (!*number)
        *number = syx_ir_node(ir, op, type, bits, 0, NULL)->id + 1;
    return ir->nodes.items[*number - 1];
}

syx_value syx_ir_constant(struct syx_ir *ir, enum syx_ir_type type, uint64_t bits)
{
    return intern(ir, SYX_IR_CONSTANT, type, bits & syx_ir_ones(type));
}

syx_value syx_ir_undefined(struct syx_ir *ir, enum syx_ir_type type)
{
    return intern(ir, SYX_IR_UNDEFINED, type, 0);
}

void syx_ir_jump(struct syx_ir *ir, struct syx_block *target)
{
    ir->current->successors[0] = target;
}

void syx_ir_branch(struct syx_ir *ir, syx_value condition, struct syx_block *yes, struct syx_block *no)
{
    syx_ir_jump(ir, yes);
    if (yes != no) {
        ir->current->condition = condition;
        ir->current->successors[1] = no;
    }
}

unsigned syx_ir_flags(const struct syx_node *node)
{
    return syx_ir_ops[node->op].flags | (node->op == SYX_IR_CALL ? syx_functions[node->immediate].flags : 0);
}

unsigned syx_ir_width(enum syx_ir_type type)
{
    if (type == SYX_IR_BOOL)
        return 1;
    return type == SYX_IR_U32 || type == SYX_IR_F32 ? 32 : 64;
}

syx_value syx_ir_resolve(syx_value value)
{
    syx_value root = value;
    while (root->replacement)
        root = root->replacement;
    while (value->replacement) {
        syx_value next = value->replacement;
        value->replacement = root;
        value = next;
    }
    return root;
}

static bool apply_to_list(syx_value *nodes, size_t *count)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        syx_value node = nodes[i];
        if (node->replacement)
            continue;
        for (uint32_t a = 0; a < node->count; a++)
            node->args[a] = syx_ir_resolve(node->args[a]);
        nodes[kept++] = node;
    }
    bool changed = kept != *count;
    *count = kept;
    return changed;
}

bool syx_ir_apply_replacements(struct syx_ir *ir)
{
    bool changed = false;
    for (size_t i = 0; i < ir->order.count; i++) {
        struct syx_block *block = ir->order.items[i];
        changed |= apply_to_list(block->phis.items, &block->phis.count);
        changed |= apply_to_list(block->nodes.items, &block->nodes.count);
        if (block->condition)
            block->condition = syx_ir_resolve(block->condition);
    }
    return changed;
}
