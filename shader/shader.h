/* The recompiler: RDNA machine code and its state in, a SPIR-V compute module out. */
#pragma once

#include "core/base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum syx_stage { SYX_STAGE_COMPUTE, SYX_STAGE_NGG, SYX_STAGE_PIXEL, SYX_STAGE_HULL };
enum { SYX_STAGES = SYX_STAGE_HULL + 1 };

struct syx_code {
    const uint32_t *words; /* from the entry point; may run on past the shader's end */
    size_t count;
    uint64_t address; /* for messages only: a module does not depend on it */
};

/* All that a module depends on besides its code. Plain words, hashed whole: zero what does not apply. */
struct syx_shader_state {
    uint32_t stage; /* enum syx_stage */
    uint32_t wave_size;
    uint32_t rsrc1, rsrc2;
    uint32_t threads[3];            /* compute; NGG and hull: the first, or 0 for one wave */
    uint32_t tmpring_size;          /* with scratch */
    uint32_t input_ena, input_addr; /* pixel */
    uint32_t second_half;           /* NGG and hull: the word of the code at which a second half starts */
};

struct syx_shader_target {
    uint32_t subgroup_size;   /* 4, 8, 16 or 32 */
    uint32_t shared_bytes;    /* workgroup memory */
    uint32_t max_invocations; /* a workgroup */
    uint32_t loop_limit;      /* iterations that all loops of a shader share; 0 for no limit */
    uint32_t texture_forms;   /* two bits for each texture of the trace, with a SYX_FORM_ */
    bool fused_fma;
    bool rounds_even;     /* RoundEven is right */
    bool flushes_f32;     /* sums, products and comparisons of 32-bit floats flush denormals */
    bool syncs_subgroups; /* a control barrier of one subgroup works */
    bool exact_f16;       /* UnpackHalf2x16 keeps denormals */
    bool exact_f64;       /* those of doubles keep them, and fma is fused */
    bool no_opt;          /* turns every optimisation off */
    bool notes_images;    /* shaders list the descriptors that they use */
};

struct syx_shader_module {
    uint32_t *spirv; /* release with free() */
    size_t spirv_words;
    size_t instructions;
    /*
     * Pixel, and NGG with no threads. Subgroup s of workgroup g runs wave (g.y * gl_NumWorkGroups.x + g.x) *
     * waves_per_group + s with its first `lanes` lanes launched: the subgroup size if the shader cannot tell,
     * else the wave size.
     */
    uint32_t lanes, waves_per_group;
    /* If not 0, each workgroup keeps its LDS in this many bytes of device memory, by its number. */
    uint32_t lds_memory_bytes;
    bool writes_memory;    /* has a store or an atomic to guest memory */
    bool depends_on_order; /* of atomics, so two runs may differ */
};

/*
 * Finds how many words, from the entry, hold all the instructions that can be reached. Returns 1, with no
 * error set, if they run past `code->count`, so that the caller can fetch more. SYX_MEASURED_SO_FAR is a
 * success if there is no more, which might hold the target of a jump.
 */
enum { SYX_MEASURED_SO_FAR = 2 };
int syx_shader_measure(const struct syx_code *code, const struct syx_shader_state *state, size_t *words,
                       struct syx_error *error);

/* Where the first half of a merged shader gets the two words of the address that it jumps to. */
struct syx_shader_exit {
    bool exists;
    struct syx_word_origin {
        enum { SYX_FROM_ELSEWHERE, SYX_FROM_LAUNCH, SYX_FROM_CONSTANT } kind;
        uint32_t value; /* the SGPR's number, or the constant */
    } words[2];
};

/* A guess, which the compiled shader checks. The code must have been measured. */
struct syx_shader_exit syx_shader_find_exit(const struct syx_code *code,
                                            const struct syx_shader_state *state);

uint32_t syx_shader_lds_bytes(const struct syx_shader_state *state);
uint32_t syx_shader_user_words(const struct syx_shader_state *state);

/* An unknown or untranslated instruction is SYX_UNSUPPORTED, with its address and word. */
int syx_shader_compile(const struct syx_code *code, const struct syx_shader_state *state,
                       const struct syx_shader_target *target, struct syx_shader_module *out,
                       struct syx_error *error);
