/* What the program, its shaders and the benchmark's baseline agree on. */
#ifndef ENGINE_SIZES_H
#define ENGINE_SIZES_H

#include <stdint.h>

enum { PATCHES_ACROSS = 8, STONES = 13, STONE_VERTICES = 36, SPARKS = 512 };
enum { LOG2_SAMPLES = 2, LIGHT_TILE = 8, SHADOW_SIZE = 1024, BLOOM_LEVELS = 4 };
enum { SHADOW_SLOPE = 24 }; /* of the depth bias, in sixteenths */

/* The lighting pass's textures. */
enum { ALBEDO, NORMALS, DEPTH, SHADOW, LIGHT };

static inline uint32_t bloom_size(uint32_t screen, uint32_t level)
{
    return (screen >> (level + 2)) + 1;
}

#endif
