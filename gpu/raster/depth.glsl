/* The bounds, stencil and depth tests of one sample of a quad, early or late. */
#include "gpu/raster/probe.glsl"
#include "gpu/surface/surface.glsl"

const bool HAS_DEPTH = (VARIANT & SYX_VARIANT_DEPTH) != 0u, HAS_STENCIL = (VARIANT & SYX_VARIANT_STENCIL) != 0u;
const bool COUNTS = (VARIANT & SYX_VARIANT_COUNTS) != 0u, NARROW = (VARIANT & SYX_VARIANT_DEPTH16) != 0u;
const uint LOG2_DEPTH_BYTES = NARROW ? 1u : 2u;

/* As the targets hold them. */
struct Stored {
    uvec4 depths;
    uint stencils; /* a byte each */
};

const uvec4 BYTES = uvec4(0u, 8u, 16u, 24u);

uvec4 split_bytes(const uint word)
{
    return uvec4(word) >> BYTES & 0xFFu;
}

uint join_bytes(const uvec4 bytes)
{
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

Stored load_stored(const ivec2 pixel, const uint layer, const uint index)
{
    Stored stored = Stored(uvec4(0u), 0u);
    if (HAS_DEPTH)
        stored.depths = load_quad(locate_quad(BATCH.depth, pixel, layer, index), LOG2_DEPTH_BYTES);
    if (HAS_STENCIL)
        stored.stencils = join_bytes(load_quad(locate_quad(BATCH.stencil, pixel, layer, index), 0u));
    return stored;
}

void save_stored(const ivec2 pixel, const uint layer, const uint index, const Stored now, const Stored before)
{
    if (HAS_DEPTH && now.depths != before.depths)
        store_quad(locate_quad(BATCH.depth, pixel, layer, index), LOG2_DEPTH_BYTES, now.depths, before.depths);
    if (HAS_STENCIL && now.stencils != before.stencils)
        store_quad(locate_quad(BATCH.stencil, pixel, layer, index), 0u, split_bytes(now.stencils), split_bytes(before.stencils));
}

vec4 to_unorm16(const vec4 z)
{
    precise vec4 rounded = floor(clamp(z, 0.0, 1.0) * 65535.0 + 0.5);
    return rounded;
}

vec4 plane_depths(const uvec3 plane, ivec2 anchor, const ivec2 pixel, const uint index)
{
    anchor -= SAMPLES == 1u ? ivec2(0) : 16 * sample_location(index);
    const vec2 near = from_anchor(pixel, anchor), far = from_anchor(pixel + 1, anchor);
    return vec4(plane_at(plane, near), plane_at(plane, vec2(far.x, near.y)), plane_at(plane, vec2(near.x, far.y)),
                plane_at(plane, far));
}

vec2 depth_range(const uint viewport)
{
    return vec2(VIEWPORT(viewport).depth_min, VIEWPORT(viewport).depth_max);
}

/* The three bits of a function pass less, equal and greater. */
uint compare(const uint function, const bvec4 is_less, const bvec4 is_same)
{
    const uint less = bits_of(is_less), same = bits_of(is_same);
    return ((function & 1u) != 0u ? less : 0u) | ((function & 2u) != 0u ? same : 0u) |
           ((function & 4u) != 0u ? ~(less | same) : 0u);
}

/* In the order of DB_STENCIL_CONTROL. The last three invert the three before them. */
uvec4 stencil_result(const uvec4 operation, const uvec4 old, const uvec4 reference, const uint operand)
{
    const uvec4 results[13] = {old, uvec4(0u), uvec4(0xFFu), reference, uvec4(operand), min(old + operand, 0xFFu),
                               old - min(old, operand), ~old, old + operand, old - operand, old & operand,
                               old | operand, old ^ operand};
    const bvec4 inverted = greaterThan(operation, uvec4(12u));
    const uvec4 number = operation - 3u * uvec4(inverted);
    uvec4 result = old;
    [[unroll]] for (uint i = 1u; i < 13u; i++)
        result = mix(result, results[i], equal(number, uvec4(i)));
    return mix(result, ~result, inverted);
}

uint test_stencil(const uint key, const uvec4 exported, const uint mask, const uint depth_passed, inout uint stencils)
{
    const uint draw = key & SYX_KEY_DRAW, face = (key & SYX_KEY_BACK) != 0u ? 2u : 0u;
    const uint control = DRAW(draw).stencil[face];
    const uvec4 values = split_bytes(DRAW(draw).stencil[face + 1u]), old = split_bytes(stencils);
    const uvec4 reference = (key & SYX_KEY_STENCIL_EXPORT) != 0u ? exported & 0xFFu : values.xxxx;
    const uvec4 left = reference & values.y, right = old & values.y;
    const uint passed = compare(control, lessThan(left, right), equal(left, right));
    const uvec4 field = mix(uvec4(4u), mix(uvec4(12u), uvec4(8u), flags_of(depth_passed)), flags_of(passed));
    const uvec4 result = stencil_result(uvec4(control) >> field & 15u, old, reference, values.w);
    stencils ^= join_bytes((result ^ old) & mix(uvec4(0u), values.zzzz, flags_of(mask)));
    return passed;
}

/* Returns which of the pixels in `mask` pass. `exported` has the shader's stencil references. */
uint test_quad(const uint key, const vec2 range, vec4 z, const uvec4 exported, uint mask, inout Stored stored)
{
    const uint draw = key & SYX_KEY_DRAW;
    const uint given = mask;
    const Stored before = stored;
    uint passed = 15u, stencil_passed = 15u;
    uvec4 incoming = stored.depths;
    if (HAS_DEPTH && (key & SYX_KEY_DEPTH) != 0u) {
        const vec4 old = NARROW ? vec4(stored.depths) : uintBitsToFloat(stored.depths);
        z = min(max(z, range.x), range.y);
        z = NARROW ? to_unorm16(z) : z;
        incoming = NARROW ? uvec4(z) : floatBitsToUint(z);
        passed = compare(key >> SYX_KEY_COMPARE_SHIFT, lessThan(z, old), equal(z, old));
        if ((key & SYX_KEY_BOUNDS) != 0u)
            mask &= bits_of(greaterThanEqual(old, vec4(DRAW(draw).bounds[0]))) & bits_of(lessThanEqual(old, vec4(DRAW(draw).bounds[1])));
    }
    if (HAS_STENCIL && (key & SYX_KEY_STENCIL) != 0u)
        stencil_passed = test_stencil(key, exported, mask, passed, stored.stencils);
    const uint left = mask & passed & stencil_passed;
    stored.depths = mix(stored.depths, incoming, flags_of((key & SYX_KEY_DEPTH_WRITE) != 0u ? left : 0u));
    if (is_probed(given))
        probe_log(SYX_PROBE_TESTED, bits_of(equal(uvec4(mask, stencil_passed, passed, 15u) & probe_bit, uvec4(0u))),
                  uvec4(probed(incoming), probed(before.depths), probed(stored.depths), 0u),
                  uvec4(probed(split_bytes(before.stencils)), probed(split_bytes(stored.stencils)), 0u, 0u), uvec4(0u));
    return left;
}
