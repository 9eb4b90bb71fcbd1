/* The pixels of a colour target as R, G, B and A. */
#include "shader/runtime/format.glsl"

struct Colours {
    Format format; /* with its channels in that order */
    bvec4 present;
};

/* Unless the variant is general, these are the format's row of the tables and the surface's selectors. */
layout(constant_id = 2) const uint WIDTHS = 0u;
layout(constant_id = 3) const uint FIRSTS = 0u;
layout(constant_id = 4) const uint NUMBER = 0u;
layout(constant_id = 5) const uint PIXEL_BYTES = 0u;
layout(constant_id = 6) const uint SCALE_X = 0u;
layout(constant_id = 7) const uint SCALE_Y = 0u;
layout(constant_id = 8) const uint SCALE_Z = 0u;
layout(constant_id = 9) const uint SCALE_W = 0u;
layout(constant_id = 10) const uint SELECTORS = 0u;

Colours colours_of(const syx_surface surface)
{
    const uvec4 selectors = uvec4(GENERAL ? surface.selectors : SELECTORS) >> uvec4(0u, 3u, 6u, 9u);
    Format f = GENERAL ? format_of(surface.format)
                       : format_unpack(uvec4(WIDTHS, FIRSTS, NUMBER, PIXEL_BYTES), uvec4(SCALE_X, SCALE_Y, SCALE_Z, SCALE_W));
    f.width = format_pick(f.width, selectors);
    f.first = format_pick(f.first, selectors);
    f.small_scale = uintBitsToFloat(format_pick(floatBitsToUint(f.small_scale), selectors));
    f.bytes = 4u; /* so that alpha is never decoded as sRGB */
    return Colours(f, bvec4(selectors & 4u));
}

/* Puts fields in their channels' places. */
uvec4 place_fields(const Colours c, const uvec4 fields)
{
    return format_join(c.format, mix(uvec4(0u), fields & format_masks(c.format), c.present) << (c.format.first & 31u));
}

vec4 decode_colour(const Colours c, const uvec4 raw)
{
    return mix(vec4(0.0, 0.0, 0.0, 1.0), uintBitsToFloat(format_decode(c.format, raw)), c.present);
}

uvec4 quantise(const vec4 colour, const uvec4 most, const float rounding)
{
    precise vec4 scaled = colour * vec4(most) + rounding;
    return uvec4(scaled);
}

/* Normalised values are clamped, with NaN as 0. Devices treat NaN and denormals differently, so floats lose both. */
vec4 limit_colour(const Colours c, const vec4 colour)
{
    const uvec4 size = floatBitsToUint(colour) & 0x7FFFFFFFu;
    const bvec4 nan = greaterThan(size, uvec4(0x7F800000u));
    if (c.format.number == SYX_NUMBER_FLOAT)
        return mix(mix(colour, vec4(0.0), lessThan(size, uvec4(0x800000u))), uintBitsToFloat(uvec4(0x7FC00000u)), nan);
    return clamp(mix(colour, vec4(0.0), nan), -float(c.format.number & 1u), 1.0);
}

/* Integers lose their high bits. */
uvec4 encode_colour(const Colours c, const uvec4 value, const bool truncates)
{
    if (c.format.number == SYX_NUMBER_UNORM)
        return place_fields(c, quantise(limit_colour(c, uintBitsToFloat(value)), format_masks(c.format), truncates ? 0.0 : 0.5));
    return place_fields(c, format_is_integer(c.format) ? value : format_fields(c.format, value));
}
