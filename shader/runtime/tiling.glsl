/* Where the elements of a surface lie, by SW_MODE (SYX_TILING_*). tiling.h is the host's side. */
#ifndef SYX_TILING_GLSL
#define SYX_TILING_GLSL

#include "shader/runtime/common.glsl"
#include "shader/runtime/tables.h"

/* A linear surface's block is 256 bytes of one row. */
struct Tiling {
    bool exists;
    uint row;         /* in the table of swizzles */
    uint block_log2;  /* of its bytes */
    uvec3 shape;      /* these three are logarithms: the size of a block, */
    uvec2 tile_shape; /* of 256 bytes of it, */
    uvec2 tail_shape; /* and of the largest level that fits in the tail */
    uint tail_room;   /* in levels */
};

/* Takes what syx_layout_word() gives. */
Tiling tiling_unpack(const uint word)
{
    Tiling t;
    t.exists = word != 0u;
    t.row = SYX_TABLE_SWIZZLES + (word >> 25) * SYX_SWIZZLE_WORDS;
    t.shape = uvec3(word, word >> 4, word >> 8) & uvec3(15u, 15u, 7u);
    t.tile_shape = uvec2(word >> 11, word >> 14) & 7u;
    t.tail_shape = t.shape.xy - (uvec2(word >> 17, word >> 19) & uvec2(3u, 1u));
    t.tail_room = syx_bits(word, 20u, 23u);
    t.block_log2 = t.tail_room == 0u ? 8u : 12u + (word >> 22 & 4u);
    return t;
}

/* `kind` is the log2 of the samples, or SYX_KIND_VOLUME. */
Tiling tiling_of(const uint mode, const uint log2_bytes, const uint kind)
{
    const uint index = (kind * SYX_SWIZZLE_SIZES + log2_bytes) * SYX_TILING_MODES + mode;
    return tiling_unpack(ConstantWords(TABLES).at[SYX_TABLE_TILINGS + index]);
}

uint tiling_mask(const Tiling t)
{
    return (1u << t.block_log2) - 1u;
}

/* The bits that a slice and a sample flip in each offset. */
uint tiling_twist(const Tiling t, const uint z, const uint fragment)
{
    return ConstantWords(TABLES).at[t.row + SYX_SWIZZLE_SLICES + (z & 127u | fragment << 7)];
}

/* The byte offset of an element in a level `pitch` elements wide, which is under 4 GiB. */
uint tiling_offset(const Tiling t, const uint pitch, const uvec2 at, const uint twist)
{
    const uvec2 entry = t.row + (at & SYX_SWIZZLE_SLICES - 1u);
    const uint inner = ConstantWords(TABLES).at[entry.x] ^ ConstantWords(TABLES).at[entry.y] >> 16;
    const uint block = (at.y >> t.shape.y) * ((pitch - 1u >> t.shape.x) + 1u) + (at.x >> t.shape.x);
    return block << t.block_log2 | (inner ^ twist) & tiling_mask(t);
}

#endif
