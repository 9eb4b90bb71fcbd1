/*
 * What a pixel shader starts with in the probed quad, for the interpreter: for each of four lanes, the pixel, 16
 * inputs, and four channels of 32 attributes. It takes the last primitive that covers the pixel in the first layer.
 */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "gpu/raster/probe.glsl"
#include "shader/runtime/pixel.glsl"

uvec4 attribute_of(const uvec2 wave, const uvec4 pixel, const uint number, const uint channel)
{
    const uint control = syx_pixel_control(wave, number);
    uvec4 stored = uvec4(0u);
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        stored[i] = syx_pixel_corner(pixel, control, i)[channel];
    return syx_pixel_attribute(wave, control, stored, channel, 0u);
}

void main()
{
    const uint first = find_fragments();
    probe_quad(tile.pixel);
    uint found = SYX_NONE;
    for (uint quad = is_probed(15u) && tile.layer == 0u ? first : SYX_NONE; quad != SYX_NONE; quad = Quads(BATCH.quads).at[quad].w)
        found = is_probed(Quads(BATCH.quads).at[quad].y >> QUAD_MASK_SHIFT) ? quad : found;
    if (found == SYX_NONE)
        return;
    const uvec2 wave = uvec2(Quads(BATCH.quads).at[found].z & SYX_KEY_DRAW, found);
    for (uint i = 0u; i < 4u * SYX_LAUNCH_VECTORS; i++) {
        const uint item = i % SYX_LAUNCH_VECTORS, channel = item - SYX_LAUNCH_ATTRIBUTES;
        const uvec4 pixel = syx_pixel_begin(wave, i / SYX_LAUNCH_VECTORS);
        Quads(syx_launch_pair(0u)).at[i] = item == 0u ? pixel
                                           : item < SYX_LAUNCH_ATTRIBUTES ? syx_pixel_input(pixel, item - 1u)
                                                                          : attribute_of(wave, pixel, channel / 4u, channel % 4u);
    }
}
