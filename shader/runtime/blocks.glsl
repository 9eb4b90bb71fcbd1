/* One texel of a block of BC1 to BC7, as the bits of an uncompressed format. Texels count row by row. */
#ifndef SYX_BLOCKS_GLSL
#define SYX_BLOCKS_GLSL

#include "shader/runtime/common.glsl"
#include "shader/runtime/tables.h"

/* Each has two formats. The second is sRGB or signed. */
const uint FORMAT_BC1 = 169u, BLOCK_FORMATS = 14u;
const uint BC1 = 0u, BC2 = 1u, BC3 = 2u, BC4 = 3u, BC5 = 4u, BC6 = 5u;

uint block_log2_bytes(const uint format)
{
    const uint kind = format - FORMAT_BC1 >> 1;
    return kind == BC1 || kind == BC4 ? 3u : 4u;
}

/* 8_8_8_8; for BC4 and BC5, 16 and 16_16; for BC6H, four halves. */
uint block_texel_format(const uint format)
{
    const uint kind = format - FORMAT_BC1 >> 1, second = format - FORMAT_BC1 & 1u;
    return kind == BC4 ? 7u + second : kind == BC5 ? 23u + second : kind == BC6 ? 71u : second != 0u ? 130u : 56u;
}

uint block_table(const uint index)
{
    return ConstantWords(TABLES).at[SYX_TABLE_BLOCKS + index];
}

uint block_bits(const uvec4 block, const uint first, const uint count)
{
    const uvec4 rest = (first & 64u) != 0u ? block.zwww : block;
    return uint(packUint2x32((first & 32u) != 0u ? rest.yz : rest.xy) >> (first & 31u)) & (1u << count) - 1u;
}

uint block_join(const uvec4 bytes)
{
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

/* Repeats a field's top bits below it, to make eight. */
uvec4 block_widen(const uvec4 fields, const uvec4 bits)
{
    return fields << 8u - bits | fields >> 2u * bits - 8u;
}

uvec4 block_565(const uint colour)
{
    return block_widen(uvec4(colour >> 11, colour >> 5, colour, 255u) & uvec4(31u, 63u, 31u, 255u), uvec4(5u, 6u, 5u, 8u));
}

/* Only BC1 has the form with three colours and a transparent one. */
uvec4 block_colour(const uvec2 words, const uint texel, const bool bc1)
{
    const uint index = words.y >> 2u * texel & 3u, first = words.x & 0xFFFFu, second = words.x >> 16;
    const bool three = bc1 && first <= second;
    const uint sixths = (three ? 0x0360u : 0x4260u) >> 4u * index & 15u;
    return three && index == 3u ? uvec4(0u) : (block_565(first) * (6u - sixths) + block_565(second) * sixths + 3u) / 6u;
}

/* One channel with two ends and 3-bit indices, in 16 bits. */
uint block_channel(const uvec2 words, const uint texel, const bool is_signed)
{
    const uint index = block_bits(words.xyxy, 16u + 3u * texel, 3u), most = is_signed ? 254u : 255u;
    const uvec2 ends = (uvec2(words.x, words.x >> 8) ^ (is_signed ? 128u : 0u)) & 255u;
    const uvec2 values = is_signed ? max(ends, 1u) - 1u : ends;
    const bool eight = ends.x > ends.y;
    const uint share = index < 2u ? 35u * index : (index - 1u) * (eight ? 5u : 7u);
    const uint sum = !eight && index >= 6u ? (index - 6u) * 35u * most : values.x * (35u - share) + values.y * share;
    return is_signed ? (sum * 65534u + 4445u) / 8890u - 32767u & 0xFFFFu : (sum * 65535u + 4462u) / 8925u;
}

/* The texel's subset, and a mask of the texels whose index is a bit shorter. */
uvec2 block_shape(const uint subsets, const uint shape, const uint texel)
{
    const uint row = (subsets == 3u ? 64u : 0u) + shape;
    return subsets == 1u ? uvec2(0u, 1u) : uvec2(block_table(SYX_BLOCK_SHAPES + row) >> 2u * texel & 3u, block_table(SYX_BLOCK_ANCHORS + row));
}

/* The second endpoint's share, in 64ths. */
uint block_weight(const uvec4 block, const uint first, const uint bits, const uint anchors, const uint texel)
{
    const uint index = block_bits(block, first + bits * texel - bitCount(anchors & (1u << texel) - 1u), bits - (anchors >> texel & 1u));
    return index * (bits == 2u ? 21845u : bits == 3u ? 9362u : 4369u) + 512u >> 10;
}

uint block_bc7(const uvec4 block, const uint texel)
{
    const uint number = findLSB(block.x) & 7u, mode = block_table(SYX_BLOCK_MODES + number);
    const uvec4 head = uvec4(mode) >> uvec4(0u, 4u, 8u, 12u) & 15u, tail = uvec4(mode) >> uvec4(16u, 20u, 24u, 28u) & 15u;
    const uint ends = 2u * head.x, options = block_bits(block, number + 1u, head.y + head.z);
    const uvec2 shape = block_shape(head.x, options, texel);
    const uvec4 widths = uvec4(head.www, tail.x), starts = number + 1u + head.y + head.z + uvec4(0u, 1u, 2u, 3u) * ends * head.w;
    const uint parities = starts.w + ends * tail.x, indices = parities + head.x * tail.y, extra = min(tail.y, 1u);

    uvec2 weights = uvec2(block_weight(block, indices, tail.z, shape.y, texel));
    if (tail.w != 0u)
        weights[(options & 4u) != 0u ? 0 : 1] = block_weight(block, indices + 16u * tail.z - 1u, tail.w, 1u, texel);
    uvec4 sum = uvec4(32u);
    [[dont_unroll]] for (uint end = 0u; end < 2u; end++) {
        const uvec4 at = starts + (2u * shape.x + end) * widths;
        const uvec4 fields = uvec4(block_bits(block, at.x, widths.x), block_bits(block, at.y, widths.y),
                                   block_bits(block, at.z, widths.z), block_bits(block, at.w, widths.w));
        const uint parity = block_bits(block, parities + shape.x * tail.y + (end & tail.y >> 1), extra);
        sum += block_widen(fields << extra | parity, max(widths + extra, 4u)) * (end == 0u ? 64u - weights : weights).xxxy;
    }
    const uvec4 colour = uvec4(sum.rgb >> 6, tail.x == 0u ? 255u : sum.a >> 6);
    const uint rotation = head.z == 0u ? 0u : options & 3u;
    return (block.x & 255u) == 0u ? 0u : block_join(rotation == 1u ? colour.agbr : rotation == 2u ? colour.rabg : rotation == 3u ? colour.rgab : colour);
}

ivec3 block_extend(const uvec3 fields, const uvec3 bits)
{
    return ivec3(fields << 32u - bits) >> 32u - bits;
}

/* An endpoint of BC6H, scaled to 16 bits. */
ivec3 block_unquantise(const uvec3 fields, const uint bits, const bool is_signed)
{
    const ivec3 value = is_signed ? block_extend(fields, uvec3(bits)) : ivec3(fields & (1u << bits) - 1u), size = abs(value);
    const uint spare = 16u - bits;
    const ivec3 scaled = mix(size << spare | (1 << spare) >> 1, ivec3(0xFFFF >> int(is_signed)), greaterThanEqual(size, ivec3(0xFFFF >> spare + uint(is_signed))));
    return bits == 16u ? value : scaled * sign(value);
}

uvec2 block_bc6(const uvec4 block, const uint texel, const bool is_signed)
{
    const bool short_mode = (block.x & 2u) == 0u;
    const uint row = SYX_BLOCK_FLOAT_MODES + SYX_BLOCK_FLOAT_WORDS * (block.x & (short_mode ? 1u : 31u));
    const uint head = block_table(row), widths = block_table(row + 1u), subsets = head & 3u;
    if (subsets == 0u)
        return uvec2(0u, 0x3C000000u);
    const uvec2 shape = block_shape(subsets, block_bits(block, 77u, 5u), texel);
    uvec3 base = uvec3(0u), first = base, second = base;
    [[dont_unroll]] for (uint i = row + 2u, at = short_mode ? 2u : 5u; block_table(i) != 0u; i++) {
        const uvec4 field = uvec4(block_table(i)) >> uvec4(0u, 8u, 16u, 24u) & 255u;
        const uvec3 part = uvec3(equal(field.zzz, uvec3(0u, 1u, 2u))) * (block_bits(block, at, field.x) << field.y);
        base |= part * uint(field.w == 0u);
        first |= part * uint(field.w == 2u * shape.x);
        second |= part * uint(field.w == 2u * shape.x + 1u);
        at += field.x;
    }
    if (head >> 8 != 0u) {
        const uvec3 delta_bits = uvec3(widths) >> uvec3(0u, 8u, 16u) & 255u;
        first = shape.x == 0u ? base : base + block_extend(first, delta_bits);
        second = base + block_extend(second, delta_bits);
    }
    const int weight = int(block_weight(block, subsets == 2u ? 82u : 65u, 5u - subsets, shape.y, texel));
    const ivec3 mixed = block_unquantise(first, widths >> 24, is_signed) * (64 - weight) + block_unquantise(second, widths >> 24, is_signed) * weight + 32 >> 6;
    const uvec3 halves = uvec3(abs(mixed) * 31 >> (is_signed ? 5 : 6)) | uvec3(mixed) >> 31 << 15;
    return uvec2(halves.r | halves.g << 16, halves.b | 0x3C000000u);
}

uvec2 block_texel(const uint format, const uvec4 block, const uint texel)
{
    const uint kind = format - FORMAT_BC1 >> 1;
    const bool is_signed = (format - FORMAT_BC1 & 1u) != 0u && kind > BC3;
    if (kind >= BC6)
        return kind == BC6 ? block_bc6(block, texel, is_signed) : uvec2(block_bc7(block, texel), 0u);
    const uint channel = block_channel(block.xy, texel, is_signed);
    if (kind >= BC4)
        return uvec2(channel | block_channel(block.zw, texel, is_signed) << 16, 0u);
    uvec4 colour = block_colour(kind == BC1 ? block.xy : block.zw, texel, kind == BC1);
    colour.a = kind == BC1 ? colour.a : kind == BC2 ? 17u * block_bits(block, 4u * texel, 4u) : (channel + 128u) / 257u;
    return uvec2(block_join(colour), 0u);
}

#endif
