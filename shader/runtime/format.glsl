/*
 * Elements of the uncompressed formats to shader values and back. `raw` is an element's bits, from bit 0 of x.
 * A value is four floats as bits, or four integers. Every device gives the same bits.
 */
#ifndef SYX_FORMAT_GLSL
#define SYX_FORMAT_GLSL

#include "shader/runtime/common.glsl"
#include "shader/runtime/tables.h"

struct Format {
    uint bytes; /* 0 if there is no such format */
    uint number;
    uvec4 width, first; /* of each channel, in bits */
    vec4 small_scale;
};

/* Takes a row of the table. */
Format format_unpack(const uvec4 head, const uvec4 scale)
{
    const uvec4 bytes = uvec4(0u, 8u, 16u, 24u);
    return Format(head.w, head.z, uvec4(head.x) >> bytes & 255u, uvec4(head.y) >> bytes & 255u,
                  uintBitsToFloat(scale));
}

Format format_of(const uint format)
{
    const uint row = (SYX_TABLE_FORMATS + (format < SYX_FORMATS ? format : 0u) * SYX_FORMAT_WORDS) / 4u;
    return format_unpack(ConstantQuads(TABLES).at[row], ConstantQuads(TABLES).at[row + 1u]);
}

bool format_is_integer(const Format f)
{
    return f.number >> 1 == SYX_NUMBER_UINT >> 1;
}

uint format_one(const Format f)
{
    return format_is_integer(f) ? 1u : floatBitsToUint(1.0);
}

uvec4 format_masks(const Format f)
{
    return uvec4(0xFFFFFFFFu) >> (32u - f.width & 31u);
}

/* Each channel's sign bit. The signed kinds have the odd numbers. */
uvec4 format_signs(const Format f)
{
    return uvec4(f.number & 1u) << (f.width - 1u & 31u);
}

/* Component i is from[index[i]]. */
uvec4 format_pick(const uvec4 from, const uvec4 index)
{
    const bvec4 odd = bvec4(index & 1u);
    return mix(mix(from.xxxx, from.yyyy, odd), mix(from.zzzz, from.wwww, odd), bvec4(index & 2u));
}

/* The floats of 11 and 10 bits are halves with no sign and a shorter fraction. */
uvec4 format_widen_floats(const uvec4 field, const uvec4 width)
{
    const uvec4 bits = field << (15u - min(width, 15u));
    const uvec4 size = bits & 0x7FFFu;
    const uvec4 bias = mix(uvec4(112u << 23), uvec4(224u << 23), greaterThanEqual(size, uvec4(0x7C00u)));
    const uvec4 denormal = floatBitsToUint(vec4(size) * (1.0 / 16777216.0));
    return mix((size << 13) + bias, denormal, lessThan(size, uvec4(0x400u))) | (bits & 0x8000u) << 16;
}

/* Rounds to nearest even. With no sign bit, a negative number becomes zero. */
uvec4 format_narrow_floats(const uvec4 value, const uvec4 width)
{
    const uvec4 fraction = min(width, 15u) - 5u;
    const uvec4 size = value & 0x7FFFFFFFu;
    const bvec4 tiny = lessThan(size, uvec4(113u << 23));
    const uvec4 shift = min(23u - fraction + (113u - min(size >> 23, 113u)), 31u);
    const uvec4 bits = mix(size - (112u << 23), (size & 0x7FFFFFu) | 0x800000u, tiny);
    const uvec4 infinity = uvec4(31u) << fraction;
    const uvec4 rounded = min((bits + (uvec4(1u) << shift - 1u) - 1u + (bits >> shift & 1u)) >> shift, infinity);
    const uvec4 negative = value >> 31;
    const uvec4 number = mix(rounded & negative - 1u, rounded | negative << 15, equal(width, uvec4(16u)));
    return mix(number, infinity | uvec4(1u) << fraction - 1u, greaterThan(size, uvec4(0x7F800000u)));
}

uvec4 format_decode(const Format f, const uvec4 raw)
{
    const uvec4 signs = format_signs(f);
    const uvec4 field = format_pick(raw, f.first >> 5) >> (f.first & 31u) & format_masks(f);
    const uvec4 whole = (field ^ signs) - signs;
    const vec4 number = vec4(ivec4(whole));
    if (f.number >= SYX_NUMBER_USCALED && f.number != SYX_NUMBER_SRGB) {
        const uvec4 floats = mix(format_widen_floats(field, f.width), field, bvec4(f.width >> 5));
        const float unit = uintBitsToFloat((field.w + 103u) << 23);
        const uvec4 shared_exponent = floatBitsToUint(vec4(number.xyz * unit, 1.0));
        uvec4 value = f.number < SYX_NUMBER_UINT ? floatBitsToUint(number) : whole;
        value = f.number == SYX_NUMBER_FLOAT ? floats : value;
        return f.number == SYX_NUMBER_SHARED_EXPONENT ? shared_exponent : value;
    }

    /* 1 / (2^n - 1) as 2^-n and the rest: the sum rounds as the quotient does. */
    const vec4 scale = uintBitsToFloat((127u + (f.number & 1u) - f.width) << 23);
    precise vec4 quotient = number * scale + number * f.small_scale;
    uvec4 value = floatBitsToUint(max(quotient, -1.0));
    if (f.number == SYX_NUMBER_SRGB) {
        value.x = ConstantWords(TABLES).at[SYX_TABLE_SRGB_DECODE + field.x];
        value.y = ConstantWords(TABLES).at[SYX_TABLE_SRGB_DECODE + field.y];
        value.z = ConstantWords(TABLES).at[SYX_TABLE_SRGB_DECODE + field.z];
        value.w = f.bytes == 4u ? value.w : value.y;
    }
    return value;
}

/* The nearest sRGB code to a float. NaN gives 0. */
uint syx_srgb_encode(const uint value)
{
    const uint bits = clamp(value > 0x7F800000u ? 0u : value, SYX_SRGB_FIRST_BUCKET << 16, 0x3F7FFFFFu);
    const uint entry = ConstantWords(TABLES).at[SYX_TABLE_SRGB_ENCODE - SYX_SRGB_FIRST_BUCKET + (bits >> 16)];
    return (entry + (bits & 0xFFFFu)) >> 16;
}

/* Clamps to each channel's range. */
uvec4 format_fields(const Format f, const uvec4 value)
{
    const uvec4 signs = format_signs(f);
    const uvec4 most = format_masks(f) ^ signs;
    if (f.number == SYX_NUMBER_FLOAT)
        return mix(format_narrow_floats(value, f.width), value, bvec4(f.width >> 5));
    if (format_is_integer(f))
        return f.number == SYX_NUMBER_UINT ? min(value, most) : uvec4(clamp(ivec4(value), -ivec4(signs), ivec4(most)));

    const bvec4 nan = greaterThan(value & 0x7FFFFFFFu, uvec4(0x7F800000u));
    const vec4 number = uintBitsToFloat(mix(value, uvec4(0u), nan));
    precise vec4 normalised = round_even(clamp(number, -float(f.number & 1u), 1.0) * vec4(most));
    const vec4 scaled = clamp(number, -vec4(signs), vec4(most));
    uvec4 fields = uvec4(ivec4(f.number >> 1 == SYX_NUMBER_USCALED >> 1 ? scaled : normalised));
    if (f.number == SYX_NUMBER_SRGB)
        fields.xyz = uvec3(syx_srgb_encode(value.x), syx_srgb_encode(value.y), syx_srgb_encode(value.z));
    return fields;
}

/* The channels that are stored, and are not repeats. */
bvec4 format_channels(const Format f)
{
    return bvec4(true, greaterThan(f.first.yzw, f.first.xxy));
}

/* Gathers fields, each shifted to its place in a word, into an element. */
uvec4 format_join(const Format f, const uvec4 placed)
{
    const uvec4 words = uvec4(0u, 1u, 2u, 3u);
    const uvec4 word = f.first >> 5;
    return uvec4(equal(words, word.xxxx)) * placed.x | uvec4(equal(words, word.yyyy)) * placed.y |
           uvec4(equal(words, word.zzzz)) * placed.z | uvec4(equal(words, word.wwww)) * placed.w;
}

/* One of DCC's four constants. Bit 6 of the code sets channel `alpha` to its greatest or 1.0, and bit 7 the rest. */
uvec4 format_clear_value(const Format f, const uint code, const uint alpha)
{
    const uvec4 ones = format_is_integer(f) ? format_masks(f) ^ format_signs(f) : floatBitsToUint(vec4(1.0));
    return ones * (uvec4(code) >> 7u - uvec4(equal(uvec4(alpha), uvec4(0u, 1u, 2u, 3u))) & 1u);
}

/* Takes any format but the one with a shared exponent. */
uvec4 format_encode(const Format f, const uvec4 value)
{
    const uvec4 fields = mix(uvec4(0u), format_fields(f, value) & format_masks(f), format_channels(f));
    return format_join(f, fields << (f.first & 31u));
}

/* `selectors` has three bits for each result: 0 for zero, 1 for one, 4 to 7 for a channel. */
uvec4 format_select(const Format f, const uint selectors, const uvec4 value)
{
    const uvec4 selector = uvec4(selectors) >> uvec4(0u, 3u, 6u, 9u);
    return mix((selector & 1u) * format_one(f), format_pick(value, selector), bvec4(selector & 4u));
}

/* The reverse, for a store: a channel takes the first value that would have read it, or zero. */
uvec4 format_unselect(const uint selectors, const uvec4 value)
{
    const uvec4 selector = uvec4(selectors) >> uvec4(0u, 3u, 6u, 9u) & 7u;
    const uvec4 channels = uvec4(4u, 5u, 6u, 7u);
    uvec4 result = mix(uvec4(0u), value.wwww, equal(channels, selector.wwww));
    result = mix(result, value.zzzz, equal(channels, selector.zzzz));
    result = mix(result, value.yyyy, equal(channels, selector.yyyy));
    return mix(result, value.xxxx, equal(channels, selector.xxxx));
}

/* D16: values of a format to 16 bits each. Floats round to nearest even and integers saturate. */
uvec4 syx_format_narrow(const uint format, const uvec4 value)
{
    const Format f = format_of(format);
    const uvec4 whole = f.number == SYX_NUMBER_UINT ? min(value, 0xFFFFu) : uvec4(clamp(ivec4(value), -0x8000, 0x7FFF));
    return format_is_integer(f) ? whole & 0xFFFFu : format_narrow_floats(value, uvec4(16u));
}

uvec4 syx_format_widen(const uint format, const uvec4 halves)
{
    const Format f = format_of(format);
    const uint sign_bit = (f.number & 1u) << 15;
    return format_is_integer(f) ? (halves ^ sign_bit) - sign_bit : format_widen_floats(halves, uvec4(16u));
}

uint syx_format_bytes(const uint format)
{
    return format_of(format).bytes;
}

/* The selectors of an instruction that names its own format: the stored channels, then 0, 0, 1. */
uint syx_format_selectors(const uint format)
{
    const uvec4 selector = mix(uvec4(0u, 0u, 0u, 1u), uvec4(4u, 5u, 6u, 7u), format_channels(format_of(format)));
    return selector.x | selector.y << 3 | selector.z << 6 | selector.w << 9;
}

#endif
