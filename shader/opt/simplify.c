/* Rebuilds each block, folding every node and looking it up among the values already computed. */
#include "core/base/bits.h"
#include "shader/opt/opt.h"

#include <stdlib.h>

/* How far a rule may go in making new nodes that are folded in their turn. */
enum { MAX_DEPTH = 6, MAX_BOUND_DEPTH = 7 };

struct simplifier {
    struct syx_ir *ir;
    struct syx_table known; /* from a node's operation and arguments to its value's id, plus 1 */
    int depth;
};

static syx_value simplify(struct simplifier *s, syx_value node);

static syx_value make(struct simplifier *s, enum syx_ir_op op, enum syx_ir_type type, syx_value a,
                      syx_value b)
{
    s->depth++;
    syx_value value = simplify(s, syx_ir_node(s->ir, op, type, 0, b ? 2 : 1, (syx_value[]){a, b}));
    s->depth--;
    return value;
}

static bool has_argument(const struct syx_node *node, enum syx_ir_op op, const struct syx_node *arg)
{
    return node->op == op && (node->args[0] == arg || node->args[1] == arg);
}

/* AND and OR, which are alike with zeros and ones exchanged. */
static syx_value fold_logic(struct simplifier *s, syx_value node)
{
    syx_value a = node->args[0], b = node->args[1];
    bool is_and = node->op == SYX_IR_AND;
    enum syx_ir_op dual = is_and ? SYX_IR_OR : SYX_IR_AND;
    uint64_t neutral = is_and ? syx_ir_ones(node->type) : 0;
    if (a == b || syx_ir_is(b, neutral) || has_argument(a, node->op, b) || has_argument(b, dual, a))
        return a;
    if (syx_ir_is(b, neutral ^ syx_ir_ones(node->type)) || has_argument(b, node->op, a) ||
        has_argument(a, dual, b))
        return b;
    if (b->op == SYX_IR_CONSTANT && a->op == node->op && a->args[1]->op == SYX_IR_CONSTANT)
        return make(s, node->op, node->type, a->args[0], make(s, node->op, node->type, a->args[1], b));
    return NULL;
}

static syx_value fold_select(syx_value node)
{
    syx_value condition = node->args[0], *yes = &node->args[1], *no = &node->args[2];
    if ((*yes)->op == SYX_IR_SELECT && (*yes)->args[0] == condition)
        *yes = (*yes)->args[1];
    if ((*no)->op == SYX_IR_SELECT && (*no)->args[0] == condition)
        *no = (*no)->args[2];
    if (syx_ir_is(condition, true) || *yes == *no || (*no)->op == SYX_IR_UNDEFINED)
        return *yes;
    return syx_ir_is(condition, false) ? *no : NULL;
}

static syx_value fold_bitcast(struct simplifier *s, syx_value node)
{
    syx_value a = node->args[0];
    if (a->op == SYX_IR_BITCAST && a->args[0]->type == node->type)
        return a->args[0];
    if (a->op == SYX_IR_VECTOR && a->args[0]->op == SYX_IR_CONSTANT && a->args[1]->op == SYX_IR_CONSTANT)
        return syx_ir_constant(s->ir, node->type, syx_join(a->args[0]->immediate, a->args[1]->immediate));
    return NULL;
}

static syx_value fold_extract(struct simplifier *s, syx_value node)
{
    syx_value vector = node->args[0];
    if (vector->op == SYX_IR_VECTOR)
        return vector->args[node->immediate];
    if (vector->op == SYX_IR_BITCAST && vector->args[0]->op == SYX_IR_CONSTANT)
        return syx_ir_constant(s->ir, SYX_IR_U32, vector->args[0]->immediate >> 32 * node->immediate);
    return NULL;
}

/* A vector that was only taken apart. */
static syx_value fold_vector(syx_value node)
{
    for (uint32_t i = 0; i < node->count; i++) {
        const struct syx_node *part = node->args[i];
        if (part->op != SYX_IR_EXTRACT || part->immediate != i || part->args[0]->type != node->type ||
            part->args[0] != node->args[0]->args[0])
            return NULL;
    }
    return node->args[0]->args[0];
}

/* The bits of one word of a mask that stand for lanes. */
static uint32_t lane_bits(const struct syx_ir *ir)
{
    return UINT32_MAX >> (32 - SYX_MIN(ir->lanes, 32));
}

/* Turns logic on masks into logic on the booleans that they came from, so that most ballots go unused. */
static syx_value fold_lane_bit(struct simplifier *s, syx_value node)
{
    bool wide = s->ir->lanes > 32;
    syx_value low = node->args[0], high = wide ? node->args[1] : low;
    if (low->op != high->op)
        return NULL;
    switch (low->op) {
    case SYX_IR_CONSTANT: {
        uint32_t set = low->immediate & lane_bits(s->ir);
        bool same = low == high && (!set || set == lane_bits(s->ir));
        return same ? syx_ir_constant(s->ir, SYX_IR_BOOL, set != 0) : NULL;
    }
    case SYX_IR_BALLOT:
        return low->args[0] == high->args[0] && !low->immediate && high->immediate == wide ? low->args[0]
                                                                                           : NULL;
    case SYX_IR_NOT:
    case SYX_IR_AND:
    case SYX_IR_OR:
    case SYX_IR_XOR: {
        syx_value bits[2] = {0};
        for (uint32_t i = 0; i < low->count; i++)
            bits[i] = make(s, SYX_IR_LANE_BIT, SYX_IR_BOOL, low->args[i], high->args[i]);
        return make(s, low->op, SYX_IR_BOOL, bits[0], bits[1]);
    }
    default:
        return NULL;
    }
}

/* A bound on a 32-bit value. It shows that most accesses to LDS are in range. */
static uint64_t greatest(const struct syx_ir *ir, const struct syx_node *node, int depth)
{
    if (node->op == SYX_IR_CONSTANT)
        return node->immediate;
    if (node->op == SYX_IR_LANE)
        return ir->lanes - 1;
    if (node->count != 2 || node->op == SYX_IR_PHI || node->args[0]->type != SYX_IR_U32 ||
        depth == MAX_BOUND_DEPTH)
        return UINT32_MAX;
    uint64_t a = greatest(ir, node->args[0], depth + 1), b = greatest(ir, node->args[1], depth + 1);
    bool constant = node->args[1]->op == SYX_IR_CONSTANT;
    switch (node->op) {
    case SYX_IR_AND:
    case SYX_IR_UMIN:
        return SYX_MIN(a, b);
    case SYX_IR_ADD:
    case SYX_IR_OR:
        return SYX_MIN(a + b, UINT32_MAX);
    case SYX_IR_MUL:
        return SYX_MIN(a * b, UINT32_MAX);
    case SYX_IR_SHL:
        return b < 32 ? SYX_MIN(a << b, UINT32_MAX) : UINT32_MAX;
    case SYX_IR_SHR:
        return constant && b < 32 ? a >> b : a;
    case SYX_IR_UMOD:
        return constant && b ? b - 1 : UINT32_MAX;
    default:
        return UINT32_MAX;
    }
}

static bool is_flush(const struct syx_node *node)
{
    return node->op == SYX_IR_CALL && node->immediate == SYX_FN_flush_f32;
}

static bool is_never_denormal(const struct syx_node *bits)
{
    return is_flush(bits) ||
           (bits->op == SYX_IR_CONSTANT && (!bits->immediate || syx_bits(bits->immediate, 23, 30)));
}

/* A simpler value for the node, or NULL. */
static syx_value fold(struct simplifier *s, syx_value node)
{
    uint64_t bits;
    if (syx_opt_evaluate(node, &bits))
        return syx_ir_constant(s->ir, node->type, bits);
    if (!node->count || s->depth > MAX_DEPTH)
        return NULL;
    syx_value a = node->args[0], last = node->args[node->count - 1];
    switch (node->op) {
    case SYX_IR_AND:
    case SYX_IR_OR:
        return fold_logic(s, node);
    case SYX_IR_NOT:
        return a->op == SYX_IR_NOT ? a->args[0] : NULL;
    case SYX_IR_XOR:
    case SYX_IR_ADD:
    case SYX_IR_SUB:
    case SYX_IR_SHL:
    case SYX_IR_SHR:
    case SYX_IR_SAR:
        return syx_ir_is(last, 0) ? a : NULL;
    case SYX_IR_MUL:
        if (syx_ir_is(last, 0))
            return last;
        return syx_ir_is(last, 1) ? a : NULL;
    case SYX_IR_UDIV:
        return syx_ir_is(last, 1) ? a : NULL;
    case SYX_IR_ULE:
        return last->op == SYX_IR_CONSTANT && a->type == SYX_IR_U32 &&
                       greatest(s->ir, a, 0) <= last->immediate
                   ? syx_ir_constant(s->ir, SYX_IR_BOOL, true)
                   : NULL;
    case SYX_IR_SELECT:
        return fold_select(node);
    case SYX_IR_CALL:
        return is_flush(node) && is_never_denormal(last) ? last : NULL;
    case SYX_IR_BITCAST:
        return fold_bitcast(s, node);
    case SYX_IR_EXTRACT:
        return fold_extract(s, node);
    case SYX_IR_VECTOR:
        return fold_vector(node);
    case SYX_IR_BALLOT:
        return a->op == SYX_IR_CONSTANT ? syx_ir_constant(s->ir, SYX_IR_U32, a->immediate * lane_bits(s->ir))
                                        : NULL;
    case SYX_IR_LANE_BIT:
        return fold_lane_bit(s, node);
    default:
        return NULL;
    }
}

/* Constants go last, and other arguments by age. */
static void order_arguments(syx_value node)
{
    syx_value a = node->args[0], b = node->args[1];
    if (b->op != SYX_IR_CONSTANT && (a->op == SYX_IR_CONSTANT || a->id > b->id)) {
        node->args[0] = b;
        node->args[1] = a;
    }
}

static uint32_t *look_up(struct simplifier *s, const struct syx_node *node)
{
    uint32_t key[3 + SYX_IR_MAX_ARGUMENTS] = {node->op, node->type, node->immediate};
    for (uint32_t i = 0; i < node->count; i++)
        key[3 + i] = node->args[i]->id;
    return syx_table_at(&s->known, key, 3 + node->count);
}

static syx_value simplify(struct simplifier *s, syx_value node)
{
    unsigned flags = syx_ir_flags(node);
    if (flags & (SYX_IR_READS | SYX_IR_ACTS))
        return syx_ir_append(s->ir, node);
    if (flags & SYX_IR_COMMUTES)
        order_arguments(node);
    /* A narrow wave has no use for a mask's high word, so it must not keep that alive. */
    if (node->op == SYX_IR_LANE_BIT && s->ir->lanes <= 32)
        node->args[1] = node->args[0];

    uint32_t *known = look_up(s, node);
    if (*known && syx_ir_visible(s->ir->nodes.items[*known - 1], s->ir->current))
        return s->ir->nodes.items[*known - 1];
    syx_value value = fold(s, node);
    if (!value)
        value = syx_ir_append(s->ir, node);
    *known = value->id + 1;
    return value;
}

void syx_opt_simplify(struct syx_ir *ir)
{
    struct simplifier s = {.ir = ir};
    for (size_t at = 0; at < ir->order.count; at++) {
        size_t count;
        syx_value *nodes = syx_ir_reopen(ir, ir->order.items[at], &count);
        for (size_t i = 0; i < count; i++) {
            syx_value node = nodes[i];
            for (uint32_t a = 0; a < node->count; a++)
                node->args[a] = syx_ir_resolve(node->args[a]);
            syx_value value = simplify(&s, node);
            if (value != node)
                node->replacement = value;
        }
        free(nodes);
    }
    syx_table_free(&s.known);
    syx_ir_apply_replacements(ir);
}
