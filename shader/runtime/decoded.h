/*
 * A decoded texture: a copy of a 2D image as a sampler's taps would give it. This file is both C and GLSL.
 *
 * It is an array of 16-byte vectors that starts with a syx_decoded. Each level is rows of texels, with a
 * margin that holds what the sampler's wrap modes give outside it. The four taps of a filter are thus always
 * neighbours.
 */
#ifndef SYX_SHADER_RUNTIME_DECODED_H
#define SYX_SHADER_RUNTIME_DECODED_H

#include "shader/runtime/batch.h"

#define SYX_DECODED_MARGIN 2u

/* How a pixel shader samples one of its textures. All give the same bits. */
#define SYX_FORM_GENERAL 0u /* from guest memory */
#define SYX_FORM_PLAIN 1u   /* decoded; one probe, and every texel is a finite number and not -0 */
#define SYX_FORM_CAREFUL 2u /* decoded */
#define SYX_FORM_BYTES 3u   /* plain, in one word of 8_8_8_8: on a CPU, loads cost more than unpacking */

struct syx_decoded_level {
    uint32_t first; /* texel (0, 0), counted in texels from the start */
    uint32_t size;  /* width | height << 16 */
    float scale[2]; /* 256 times that */
};

struct syx_decoded {
    uint32_t sampler_words[4];
    uint32_t view;        /* the first level | the last << 4 | the channels that are always one << 8 */
    uint32_t least_depth; /* in 256ths of a level */
    float size[2];        /* of the first level */
    SYX_STRUCT syx_decoded_level levels[16];
};

#define SYX_DECODED_LEVELS 2u /* the vector that they start at */

#endif
