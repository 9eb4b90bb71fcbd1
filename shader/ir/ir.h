/*
 * The recompiler's intermediate form: one wave's program, in SSA. A value is the same for the whole wave or
 * differs by lane, and every branch is taken by the whole wave.
 */
#pragma once

#include "core/base/alloc.h"
#include "core/base/error.h"
#include "shader/ir/table.h"

#include <stdbool.h>
#include <stdint.h>

enum syx_ir_type {
    SYX_IR_VOID,
    SYX_IR_BOOL,
    SYX_IR_U32,
    SYX_IR_U64,
    SYX_IR_F32,
    SYX_IR_F64,
    SYX_IR_U32X2,
    SYX_IR_U32X4,
    SYX_IR_TYPES
};

enum syx_ir_op {
#define SYX_IR_OP(name, ...) SYX_IR_##name,
#include "shader/ir/ops.def"
#undef SYX_IR_OP
    SYX_IR_OPS
};

enum syx_ir_flag {
    SYX_IR_COMMUTES = 1 << 0,
    SYX_IR_COMPARES = 1 << 1, /* gives a boolean */
    SYX_IR_CONVERTS = 1 << 2, /* its type does not follow from its arguments' */
    SYX_IR_SHIFTS = 1 << 3,   /* the second argument has 32 bits */
    SYX_IR_ROUNDS = 1 << 4,   /* a driver must not rearrange it */
    SYX_IR_CROSSES = 1 << 5,  /* reads its first argument in other lanes */
    SYX_IR_GUARDED = 1 << 6,
    SYX_IR_READS = 1 << 7, /* memory that may change */
    SYX_IR_ACTS = 1 << 8,  /* has an effect besides its value */
};

struct syx_ir_op_info {
    const char *name;
    int arguments;
    unsigned flags;
};

extern const struct syx_ir_op_info syx_ir_ops[SYX_IR_OPS];

/* The functions of the runtime library that shaders call. */
enum syx_function {
#define SYX_FUNCTION(name, ...) SYX_FN_##name,
#include "shader/ir/functions.def"
#undef SYX_FUNCTION
    SYX_FUNCTIONS
};

struct syx_function_info {
    enum syx_ir_type result;
    unsigned flags;
};

extern const struct syx_function_info syx_functions[SYX_FUNCTIONS];

enum syx_fence {
    SYX_FENCE_WAVE_LDS,
    SYX_FENCE_GROUP,  /* all memory, within the workgroup */
    SYX_FENCE_STORES, /* as the next, but needed only after a store */
    SYX_FENCE_DEVICE,
};

/* Over what a value is known to be the same. */
enum syx_scope { SYX_PER_GROUP, SYX_PER_WAVE, SYX_PER_LANE };

enum { SYX_IR_MAX_ARGUMENTS = 10 }; /* but for a phi */

typedef struct syx_node *syx_value;

struct syx_node {
    enum syx_ir_op op;
    enum syx_ir_type type;
    enum syx_scope scope;
    uint32_t id, count;
    uint64_t immediate;
    syx_value *args;
    struct syx_block *block; /* none for a constant or an undefined value */
    syx_value replacement;   /* set by a pass, until syx_ir_apply_replacements() */
};

struct syx_block {
    uint32_t id;
    SYX_ARRAY(syx_value) phis, nodes;
    syx_value condition;             /* if there are two successors; true picks the first */
    struct syx_block *successors[2]; /* none ends the wave */

    /* From syx_ir_structure(). */
    SYX_ARRAY(struct syx_block *) predecessors;
    uint32_t position;
    bool heads_loop;      /* and every branch back to it comes from within that loop */
    uint32_t reach;       /* its branches may pass over the blocks before this position */
    uint32_t visible_end; /* a later block before this position runs only after this one has */

    /* The last such block for this one, from which every way here stays before `approach_end`. */
    struct syx_block *dominator;
    uint32_t approach_end;
};

/*
 * The structured program is a list of steps. The wave holds the position of the block that it runs next. A
 * guard is entered, and a loop is repeated, if that is at least `first` and less than `end`.
 */
enum syx_step_kind { SYX_STEP_BLOCK, SYX_STEP_GUARD, SYX_STEP_GUARD_END, SYX_STEP_LOOP, SYX_STEP_LOOP_END };

struct syx_step {
    enum syx_step_kind kind;
    uint32_t first, end;
};

enum { SYX_IR_MAX_NESTING = 48 }; /* of steps. lavapipe allows 80, runtime functions included */

/* Starts as {0}, with the fields down to `lds_words` set. */
struct syx_ir {
    uint32_t lanes;     /* of a wave */
    uint32_t waves;     /* of a workgroup */
    uint32_t lds_words; /* likewise */

    SYX_ARRAY(struct syx_block *) blocks; /* by id; the first is the entry */
    SYX_ARRAY(struct syx_block *) order;  /* those that can be reached, by position */
    SYX_ARRAY(struct syx_step) steps;
    SYX_ARRAY(syx_value) nodes; /* by id, dead ones too */
    struct syx_block *current;  /* where new nodes go */
    struct syx_table constants;
    struct syx_arena arena;
};

void syx_ir_free(struct syx_ir *ir);
struct syx_block *syx_ir_block(struct syx_ir *ir);

/* A node that is in no block yet. `args` may be NULL, to be filled in later. */
syx_value syx_ir_node(struct syx_ir *ir, enum syx_ir_op op, enum syx_ir_type type, uint64_t immediate,
                      size_t count, const syx_value *args);
syx_value syx_ir_append(struct syx_ir *ir, syx_value node);
/* Empties a block and makes it current, for a pass to fill again. Release its old nodes with free(). */
syx_value *syx_ir_reopen(struct syx_ir *ir, struct syx_block *block, size_t *count);
syx_value syx_ir_constant(struct syx_ir *ir, enum syx_ir_type type, uint64_t bits);
syx_value syx_ir_undefined(struct syx_ir *ir, enum syx_ir_type type);

/* Ends the current block. */
void syx_ir_jump(struct syx_ir *ir, struct syx_block *target);
void syx_ir_branch(struct syx_ir *ir, syx_value condition, struct syx_block *yes, struct syx_block *no);

unsigned syx_ir_flags(const struct syx_node *node);
unsigned syx_ir_width(enum syx_ir_type type);

static inline uint64_t syx_ir_ones(enum syx_ir_type type)
{
    return UINT64_MAX >> (64 - syx_ir_width(type));
}

static inline bool syx_ir_is(const struct syx_node *node, uint64_t bits)
{
    return node->op == SYX_IR_CONSTANT && node->immediate == bits;
}

/* What stands for a value now. */
syx_value syx_ir_resolve(syx_value value);
/* Drops the replaced nodes and redirects their uses. Says whether there were any. */
bool syx_ir_apply_replacements(struct syx_ir *ir);

/* Orders the blocks and works out their predecessors and the steps, for any control flow. */
void syx_ir_structure(struct syx_ir *ir);

/* Whether `value` has been computed, by a path that the steps show, wherever `block` runs. */
static inline bool syx_ir_visible(const struct syx_node *value, const struct syx_block *block)
{
    return !value->block ||
           (value->block->position <= block->position && block->position < value->block->visible_end);
}

/* Sets each value's scope. Says whether all waves of a workgroup pass the same barriers. */
bool syx_ir_find_scopes(struct syx_ir *ir);

/* Checks the rules above. A failure is the recompiler's own fault, so it is SYX_HOST_ERROR. */
int syx_ir_validate(const struct syx_ir *ir, struct syx_error *error);
