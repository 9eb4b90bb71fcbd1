/* Machine instructions to the IR. */
#pragma once

#include "shader/ir/ir.h"
#include "shader/translate/flow.h"

struct syx_translation {
    const struct syx_code *code;
    const struct syx_flow *flow;
    const struct syx_shader_state *state;
    const struct syx_shader_target *target;
    struct syx_texture_trace *trace; /* to fill in, or NULL */
    uint32_t lanes;                  /* that are launched */
    bool phases;        /* every wave goes through the same one barrier, whichever s_barrier it reached */
    bool lds_in_memory; /* in device memory, which has room for any size and every atomic */

    /* Results. */
    bool needs_lds_in_memory;
    uint32_t lds_memory_bytes;
    bool needs_whole_wave; /* the shader could tell that fewer lanes were launched */
    bool writes_memory;
};

/* Gives structured SSA. The caller releases `ir`, after a failure too. */
int syx_translate(struct syx_translation *job, struct syx_ir *ir, struct syx_error *error);
