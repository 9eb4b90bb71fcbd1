/* In place of merging: the pixels of target 1 that the batch covers become the mean of target 0's samples. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "gpu/surface/colour.glsl"
#include "gpu/surface/surface.glsl"

vec4 add_share(const vec4 sum, const vec4 value, const uint log2_count)
{
    precise vec4 more = sum + value * uintBitsToFloat(127u - log2_count << 23);
    return more;
}

/* Integers take their first sample. */
uvec4 resolve(const ivec2 pixel, const uint layer)
{
    const syx_surface source = BATCH.colour[0];
    const Colours c = colours_of(source);
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (uint i = 0u; i < 1u << source.log2_samples; i++) {
        const uvec4 raw = load_pixel(syx_translate(surface_address(source, pixel, layer, i)), source.log2_bytes);
        if (format_is_integer(c.format))
            return format_decode(c.format, raw);
        sum = add_share(sum, limit_colour(c, decode_colour(c, raw)), source.log2_samples);
    }
    return floatBitsToUint(limit_colour(c, sum));
}

void main()
{
    uint mask = 0u;
    for (uint quad = find_fragments(); quad != SYX_NONE;) {
        const uvec4 record = ConstantQuads(BATCH.quads).at[quad];
        mask |= live_pixels(quad, record);
        quad = record.w;
    }
    const syx_surface target = BATCH.colour[1];
    [[dont_unroll]] for (; mask != 0u; mask &= mask - 1u) {
        const ivec2 pixel = tile.pixel + ivec2(findLSB(mask) & 1, findLSB(mask) >> 1);
        const uint64_t address = syx_translate_target(surface_address(target, pixel, tile.layer, 0u));
        store_pixel(address, target.log2_bytes, encode_colour(colours_of(target), resolve(pixel, tile.layer), false),
                    load_pixel(address, target.log2_bytes));
    }
}
