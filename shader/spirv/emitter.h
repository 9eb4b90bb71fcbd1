/*
 * Shared by the emitter's files. With a subgroup smaller than the wave, the wave is cut into slices: lane
 * `slice * subgroup + invocation`. A value that differs by lane has an id for each slice, and others have
 * one.
 */
#pragma once

#include "shader/ir/ir.h"
#include "shader/spirv/module.h"

struct syx_emitted {
    uint32_t *ids;
    uint32_t *variables; /* hold the value for blocks that cannot see its ids */
    uint32_t *inputs;    /* of a phi: the variables that its predecessors write; in a plain loop, ids */
};

struct syx_emitter {
    const struct syx_ir *ir;
    struct syx_spirv spirv;
    uint32_t subgroup, slices;
    const struct syx_block *block;
    uint32_t loop_limit, loop_depth;
    uint32_t turns; /* the variable that counts those of the guest's loops */
    bool has_loops;
    bool syncs_subgroups;
    bool *heads_plain_loop;     /* by position */
    uint32_t label;             /* of the SPIR-V block being written */
    struct syx_emitted *values; /* by id */
    struct syx_arena arena;

    uint32_t invocation;                                    /* its index in the subgroup */
    uint32_t wave, group, group_count;                      /* the built-in values */
    uint32_t lds;                                           /* the variable */
    uint32_t types[SYX_IR_TYPES], functions[SYX_FUNCTIONS]; /* 0 until first used */
};

uint32_t syx_emit_type(struct syx_emitter *e, enum syx_ir_type type);
uint32_t syx_emit_function(struct syx_emitter *e, enum syx_function function);
uint32_t syx_emit_u32(struct syx_emitter *e, uint32_t value);
uint32_t syx_emit_op(struct syx_emitter *e, SpvOp op, enum syx_ir_type type, size_t count,
                     const uint32_t *operands);
uint32_t syx_emit_with(struct syx_emitter *e, SpvOp op, uint32_t word, uint32_t constant);
void syx_emit_statement(struct syx_emitter *e, SpvOp op, size_t count, const uint32_t *operands);
void syx_emit_label(struct syx_emitter *e, uint32_t label);

/* Starts the code that runs if `condition` holds, and returns the label to give to syx_emit_end_if(). */
uint32_t syx_emit_if(struct syx_emitter *e, uint32_t condition);
void syx_emit_end_if(struct syx_emitter *e, uint32_t merge);

/* Likewise for code that repeats while `again` holds at its end. */
uint32_t syx_emit_loop(struct syx_emitter *e, SpvLoopControlMask control);
void syx_emit_end_loop(struct syx_emitter *e, uint32_t header, uint32_t again);

uint32_t syx_emit_variable(struct syx_emitter *e, enum syx_ir_type type);

/* The id of a value for a slice, in the current block. */
uint32_t syx_emit_use(struct syx_emitter *e, const struct syx_node *value, uint32_t slice);

/* Computes a node for one slice. */
uint32_t syx_emit_node(struct syx_emitter *e, const struct syx_node *node, uint32_t slice);

/* Computes a guarded node for every slice, with one copy of its code. */
void syx_emit_slice_loop(struct syx_emitter *e, const struct syx_node *node, uint32_t *ids);
