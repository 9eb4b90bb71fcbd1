/* The instructions that can be reached from a shader's entry, and how control passes between them. */
#pragma once

#include "core/base/alloc.h"
#include "shader/isa/isa.h"
#include "shader/shader.h"
#include "shader/translate/targets.h"

enum { SYX_MAX_INSTRUCTIONS = 1 << 17 };

/* A function's instructions appear once for each chain of calls that reaches it, if that is not too often. */
struct syx_flow_node {
    struct syx_instruction instruction;
    uint32_t at;   /* in words from the entry */
    uint32_t next; /* an index, or SYX_NONE if control does not go on */
    uint32_t jump; /* the first of its jumps, or SYX_NONE */
    bool starts_block;
};

struct syx_flow_jump {
    uint32_t target; /* a node */
    uint32_t next;   /* of the same instruction, or SYX_NONE */
};

struct syx_flow {
    SYX_ARRAY(struct syx_flow_node) nodes; /* the first is the entry */
    SYX_ARRAY(struct syx_flow_jump) jumps;
    size_t words;    /* from the entry to the end of all that was read */
    bool wants_more; /* code past the end may hold further targets */

    /* In the general form, a jump through registers has no jumps of its own, and may go to any of these
     * nodes. */
    syx_positions landings;
};

/* Returns 1, with no error set, if the code ends too soon. Release the flow after a failure too. */
int syx_flow_find(const struct syx_code *code, const struct syx_shader_state *state, struct syx_flow *out,
                  struct syx_error *error);
void syx_flow_free(struct syx_flow *flow);

/* Gives, by node, whether a block starts there that is cheaper to run than to skip. Release with free(). */
bool *syx_flow_find_skips(const struct syx_flow *flow);

/* It has an atomic that returns a value or does not commute. */
bool syx_flow_depends_on_order(const struct syx_flow *flow);

/* Says where in the code an error lies, and returns -1. */
int syx_fail_at(struct syx_error *error, const struct syx_code *code, uint32_t at);
