/*
 * The tests that follow the pixel shader. An invocation takes one sample of one quad of the screen through its
 * fragments in order, and drops from each what fails.
 */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "gpu/raster/depth.glsl"
#include "gpu/raster/fragments.glsl"

/* Alpha covers samples in order. Each pixel of the quad has its own offset, in quarters of a sample. */
uint alpha_coverage(const uint quad, const uint draw, const uint index)
{
    const uint control = DRAW(draw).alpha_control;
    vec4 alphas;
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        alphas[i] = uintBitsToFloat(exported_colour(draw, 0u, 4u * quad + i, floatBitsToUint(1.0)).a);
    const uvec4 eighths = 2u * (uvec4(control) >> uvec4(8u, 10u, 12u, 14u) & 3u) + syx_bits(control, 16u, 16u);
    return bits_of(greaterThanEqual(alphas * float(8u * SAMPLES), vec4(8u * index + 8u - eighths)));
}

uint test_late(const uint quad, const uvec4 record, const ivec2 pixel, const uint index, const uint mask, inout Stored stored)
{
    ConstantQuads triangles = ConstantQuads(BATCH.triangles);
    vec4 z = plane_depths(triangles.at[3u * record.x + 2u].xyz, ivec2(triangles.at[3u * record.x].xy), pixel, index);
    uvec4 references = uvec4(0u);
    if ((record.z & (SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT)) != 0u) {
        const uvec4 top = ConstantQuads(BATCH.exported_depths).at[2u * quad];
        const uvec4 bottom = ConstantQuads(BATCH.exported_depths).at[2u * quad + 1u], bits = uvec4(top.xz, bottom.xz);
        references = uvec4(top.yw, bottom.yw);
        /* Devices disagree on the minimum of a NaN, so it becomes 0 here. */
        if ((record.z & SYX_KEY_DEPTH_EXPORT) != 0u)
            z = uintBitsToFloat(mix(bits, uvec4(0u), greaterThan(bits & 0x7FFFFFFFu, uvec4(0x7F800000u))));
    }
    return test_quad(record.z, depth_range(triangles.at[3u * record.x + 1u].w >> 16), z, references, mask, stored);
}

/* Returns how many samples to count. */
uint test_fragments(uint quad, const ivec2 pixel, const uint layer, const uint index)
{
    const Stored before = load_stored(pixel, layer, index);
    Stored stored = before;
    uint passed = 0u;
    probe_quad(pixel);
    probe_sample = index;
    do {
        const uvec4 record = Quads(BATCH.quads).at[quad];
        const uint live = live_pixels(quad, record);
        uint mask = live;
        if ((record.z & SYX_KEY_ALPHA_COVERAGE) != 0u)
            mask &= alpha_coverage(quad, record.z & SYX_KEY_DRAW, index);
        probe_slot = record.x;
        if (is_probed(15u))
            probe_log(SYX_PROBE_SHADED, uint(is_probed(live)) | uint(is_probed(mask)) << 1, uvec4(0u), uvec4(0u), uvec4(0u));
        if ((record.z & SYX_KEY_LATE) != 0u) {
            mask = test_late(quad, record, pixel, index, mask, stored);
            passed += (record.z & SYX_KEY_COUNTS) != 0u ? bitCount(mask) : 0u;
        }
        if (mask != live && SAMPLES == 1u)
            Words(BATCH.quads).at[4u * quad + 1u] = quad_pack(pixel, mask);
        else if (mask != live)
            atomicAnd(Words(BATCH.samples).at[2u * quad], ~((live ^ mask) << 4u * index));
        quad = record.w;
    } while (quad != SYX_NONE);
    save_stored(pixel, layer, index, stored, before);
    return passed;
}

void main()
{
    const uint quad = find_fragments();
    uint passed = 0u;
    if (quad != SYX_NONE)
        passed = test_fragments(quad, tile.pixel, tile.layer, launch.words[SYX_WORD_SAMPLE]);
    if (COUNTS)
        count_samples(passed);
}
