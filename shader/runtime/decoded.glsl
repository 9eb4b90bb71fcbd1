/*
 * syx_image_sample on a decoded texture. The arithmetic is that of sample.glsl, step for step. `s` and `view` are
 * the texture's first two vectors.
 */
#ifndef SYX_DECODED_GLSL
#define SYX_DECODED_GLSL

#include "shader/runtime/batch.glsl"
#include "shader/runtime/decoded.h"
#include "shader/runtime/sample.glsl"

uint64_t syx_decoded_address(const uvec2 wave, const uint number)
{
    return packUint2x32(ConstantPairs(BATCH.textures).at[DRAW(wave.x).first_texture + number]);
}

uvec4 syx_decoded_vector(const uint64_t decoded, const uint index)
{
    return ConstantQuads(decoded).at[index];
}

/* What the operands and the descriptors decide, before any texel is read. */
struct Plan {
    vec2 centre;
    Probes probes;
    bool linear;
    uint depth;
};

Plan decoded_plan(const uvec4 s, const uvec4 view, const uint control, const uvec4 given, const uvec4 gradients,
                  const bool may_spread)
{
    vec4 numbers = uintBitsToFloat(given), steps = uintBitsToFloat(gradients);
    /* One test stands for eight clamps. NaN fails it too. */
    const vec4 sizes = abs(numbers) + abs(steps);
    [[dont_flatten]] if (!(sizes.x + sizes.y + sizes.z + sizes.w < 16777216.0)) {
        numbers = sample_clamp(given, 16777216.0);
        steps = sample_clamp(gradients, SAMPLE_LONGEST_STEP);
    }
    ivec2 lods = sample_lods(s, numbers.zw);
    Probes probes = Probes(0, 0u, vec2(0.0));
    if ((control & SYX_IMAGE_GRADIENTS) != 0u) {
        probes = sample_probes(s, gradients, sample_lengths(steps, uintBitsToFloat(view.zw)), may_spread);
        lods.x += probes.lod;
    }
    const int lod = sample_limit_lod(s, lods);
    return Plan(numbers.xy, probes, sample_is_linear(s, lod),
                sample_depth(view.x & 15u, view.x >> 4 & 15u, view.y, syx_bits(s.z, 26u, 27u), lod));
}

/* The wraps are to repeat, or else to an edge or the border. */
vec2 decoded_reduce(const uvec4 s, const vec2 at)
{
    precise vec2 reduced = at - floor(at * vec2(equal(s.xx & uvec2(7u, 7u << 3), uvec2(0u))));
    return reduced;
}

struct Taps {
    uvec4 texels[4];
    vec4 weights; /* whole numbers, times `share` */
};

vec4 decoded_weights(const vec2 fraction, const float share)
{
    precise vec2 rows = vec2(256.0 - fraction.y, fraction.y) * share;
    precise vec4 weights = vec2(256.0 - fraction.x, fraction.x).xyxy * rows.xxyy;
    return weights;
}

ivec2 decoded_position(const vec2 at, const vec2 scale, const uint control, const bool truncates)
{
    precise vec2 exact = clamp(at * scale, -16777216.0, 16777216.0);
    return ivec2(truncates ? floor(exact) : (control & SYX_IMAGE_ROUNDS_EVEN) != 0u ? roundEven(exact) : round_even(exact));
}

/* As format_decode does it. */
uvec4 decoded_bytes(const uint word)
{
    const vec4 number = vec4(ivec4(uvec4(word) >> uvec4(0u, 8u, 16u, 24u) & 255u));
    precise vec4 quotient = number * (1.0 / 256.0) + number * (1.0 / 65280.0);
    return floatBitsToUint(quotient);
}

Taps decoded_taps(const uint64_t decoded, const uint control, const uint index, const vec2 at, const bool linear,
                  const bool truncates, const float share)
{
    const uvec4 level = ConstantQuads(decoded).at[SYX_DECODED_LEVELS + index];
    const ivec2 size = unpack_pixel(level.y);
    const vec2 scale = (control & SYX_IMAGE_BYTES) != 0u ? vec2(256 * size) : uintBitsToFloat(level.zw);
    const ivec2 position = decoded_position(at, scale, control, truncates) - (linear ? 128 : 0);
    const ivec2 first = clamp(position >> 8, ivec2(-SYX_DECODED_MARGIN), size);
    const uint pitch = size.x + 2u * SYX_DECODED_MARGIN, top = level.x + first.y * pitch + first.x;
    const vec4 weights = decoded_weights(vec2(position & (linear ? 255 : 0)), share);
    if ((control & SYX_IMAGE_BYTES) != 0u) {
        ConstantWords upper = ConstantWords(decoded + 4ul * top), lower = ConstantWords(decoded + 4ul * (top + pitch));
        return Taps(uvec4[4](decoded_bytes(upper.at[0]), decoded_bytes(upper.at[1]), decoded_bytes(lower.at[0]), decoded_bytes(lower.at[1])),
                    weights);
    }
    ConstantQuads upper = ConstantQuads(decoded + 16ul * top), lower = ConstantQuads(decoded + 16ul * (top + pitch));
    return Taps(uvec4[4](upper.at[0], upper.at[1], lower.at[0], lower.at[1]), weights);
}

vec4 decoded_add(const vec4 sum, const uvec4 texel, const float weight)
{
    precise vec4 more = sum + uintBitsToFloat(texel) * weight;
    return more;
}

vec4 decoded_add_all(vec4 sum, const Taps taps)
{
    [[unroll]] for (int i = 0; i < 4; i++)
        sum = decoded_add(sum, taps.texels[i], taps.weights[i]);
    return sum;
}

/* A tap with no weight adds zero, and a lone tap has a weight of one, so neither needs telling apart. */
uvec4 syx_decoded_sample(const uint64_t decoded, const uvec4 s, const uvec4 view, const uint control,
                         const uvec4 given, const uvec4 gradients)
{
    const Plan plan = decoded_plan(s, view, control, given, gradients, false);
    const vec2 at = decoded_reduce(s, plan.centre);
    const uint index = plan.depth >> 8;
    const float second = float(plan.depth & 255u) * (1.0 / 16777216.0);
    vec4 sum = decoded_add_all(vec4(0.0), decoded_taps(decoded, control, index, at, plan.linear, false, 1.0 / 65536.0 - second));
    [[dont_flatten]] if (second != 0.0)
        sum = decoded_add_all(sum, decoded_taps(decoded, control, index + 1u, at, plan.linear, false, second));
    return floatBitsToUint(sum);
}

uvec4 syx_decoded_sample_carefully(const uint64_t decoded, const uvec4 s, const uvec4 view, const uint control,
                                   const uvec4 given, const uvec4 gradients)
{
    const Plan plan = decoded_plan(s, view, control, given, gradients, true);
    const uint doublings = plan.probes.doublings, end = plan.depth + 511u >> 8 << doublings;
    const bool truncates = syx_bits(s.x, 27u, 27u) != 0u && !plan.linear;
    vec4 sum = vec4(0.0);
    Taps taps;
    uint turn = plan.depth >> 8 << doublings;
    [[dont_unroll]] do {
        const uint index = turn >> doublings;
        const vec2 at = decoded_reduce(s, sample_probe(plan.probes, plan.centre, turn - (index << doublings)));
        const float share = float(256 - abs(int(plan.depth - 256u * index))) * uintBitsToFloat(103u - doublings << 23);
        taps = decoded_taps(decoded, control, index, at, plan.linear, truncates, share);
        [[unroll]] for (int i = 0; i < 4; i++)
            sum = taps.weights[i] != 0.0 ? decoded_add(sum, taps.texels[i], taps.weights[i]) : sum;
    } while (++turn < end);
    if (turn != end)
        syx_report_loop_limit();
    const bvec4 ones = bvec4(view.x & uvec4(0x100u, 0x200u, 0x400u, 0x800u));
    return taps.weights.x == 1.0 ? taps.texels[0] : mix(floatBitsToUint(sum), taps.texels[0], ones);
}

#endif
