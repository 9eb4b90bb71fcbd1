/* Where a pixel shader gets the descriptors that it samples with, so that the host can work them out. */
#pragma once

#include "shader/shader.h"

enum {
    SYX_TRACED_TEXTURES = 15,
    SYX_TEXTURE_WORDS = 12, /* a T#, then an S# */
    SYX_TRACE_USER_WORDS = 32,
    SYX_TRACE_LOADS = 64,
    SYX_TRACE_WORDS = 384,
};

/*
 * To follow a trace, put the user data at the start of `words` and do the loads in order. Every uint16_t is
 * an index into `words`, which already has the constants.
 */
struct syx_texture_trace {
    uint32_t words[SYX_TRACE_WORDS];
    struct syx_trace_load {
        uint64_t offset; /* the address is the pointer plus this, rounded down to a word */
        uint16_t pointer[2], first;
        uint32_t count;
    } loads[SYX_TRACE_LOADS];
    uint16_t textures[SYX_TRACED_TEXTURES][SYX_TEXTURE_WORDS];
    uint32_t word_count, load_count, texture_count;
};

/* Returns NULL if the shader has no such texture, or cannot be compiled. Release with free(). */
struct syx_texture_trace *syx_shader_trace(const struct syx_code *code, const struct syx_shader_state *state,
                                           const struct syx_shader_target *target);
