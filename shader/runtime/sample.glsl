/*
 * The plain sample of a 2D image, and the steps that filter.glsl shares with it. `s` is an S#. As on the
 * console, positions in a level and levels of detail have eight fraction bits. The arithmetic is uncontracted,
 * with no division or logarithm of the driver's, so every device gives the same bits.
 */
#ifndef SYX_SAMPLE_GLSL
#define SYX_SAMPLE_GLSL

#include "shader/runtime/image.glsl"

/* The odd modes mirror. */
const uint WRAP_REPEAT = 0u;
const uint WRAP_MIRROR = 1u;
const uint WRAP_EDGE = 2u;
const uint WRAP_HALF_BORDER = 4u;
const uint WRAP_BORDER = 6u;

const uint MIP_NONE = 0u;
const uint MIP_POINT = 1u;

const uint REDUCE_MAX = 2u;

const uint BORDER_WHITE = 2u;
const uint BORDER_TABLE = 3u;

const float SAMPLE_LONGEST_STEP = 65536.0 * 65536.0;

/* NaN becomes 0. */
vec4 sample_clamp(const uvec4 bits, const float limit)
{
    const bvec4 nan = greaterThan(bits & 0x7FFFFFFFu, uvec4(0x7F800000u));
    return clamp(uintBitsToFloat(mix(bits, uvec4(0u), nan)), -limit, limit);
}

bool sample_is_unnormalised(const uvec4 s, const uint control)
{
    return (control & SYX_IMAGE_UNNORMALISED | s.x & 0x8000u) != 0u;
}

/* Whether a filter of x and y, or of the levels, is linear. */
bool sample_blends(const uvec4 s)
{
    return (s.z & 0x8500000u) != 0u;
}

/* `wrap` is the least mode in use. Integers cannot be `computed` with. */
bool sample_accept(const Image image, const uvec4 s, const uint wrap, const bool unnormalised, const bool computed)
{
    const uint second_bias = s.z & 0xFC000u;
    uint lack = image_lack(SYX_NONE, syx_bits(s.x, 29u, 30u) > REDUCE_MAX, SYX_LACKS_REDUCTION, 3u);
    lack = image_lack(lack, second_bias != 0u, SYX_LACKS_SAMPLER_BIT, 64 + findLSB(second_bias));
    lack = image_lack(lack, unnormalised && wrap <= WRAP_MIRROR, SYX_LACKS_UNNORMALISED_WRAP, wrap);
    lack = image_lack(lack, computed && format_is_integer(image.format), SYX_LACKS_INTEGER_FILTER, image.format_id);
    return image_accept(image, lack);
}

/* The log2 of the longer gradient, in 256ths, from their squares. The polynomial is within 1/5000 of it. */
int sample_logarithm(const vec2 squares)
{
    const uint bits = max(floatBitsToUint(max(squares.x, squares.y)), 0x00800000u);
    const float m = float(bits & 0x7FFFFFu) * (1.0 / 8388608.0);
    precise float fraction = m + m * (1.0 - m) * (0.43807 + m * (-0.23669 + m * 0.08031));
    precise float rounded = fraction + 65536.0; /* whose last bit is 1/128 */
    return (int(bits >> 23) - 127) * 128 + floatBitsToInt(rounded) - floatBitsToInt(65536.0);
}

/* The squared lengths, in texels, of (du/dx, dv/dx) and (du/dy, dv/dy). */
vec2 sample_lengths(const vec4 clamped, const vec2 size)
{
    precise vec4 steps = clamped * size.xyxy;
    precise vec2 squares = steps.xz * steps.xz + steps.yw * steps.yw;
    return squares;
}

vec2 sample_squares(const uvec4 gradients, const vec2 size)
{
    return sample_lengths(sample_clamp(gradients, SAMPLE_LONGEST_STEP), size);
}

/* The shader's level of detail, with the sampler's bias, and its least one, in 256ths. */
ivec2 sample_lods(const uvec4 s, const vec2 given)
{
    return ivec2(round_even(clamp(given, -256.0, 256.0) * 256.0)) + ivec2(int(s.z << 18) >> 18, 0);
}

int sample_limit_lod(const uvec4 s, const ivec2 lods)
{
    return min(max(lods.x, max(int(syx_bits(s.y, 0u, 11u)), lods.y)), int(syx_bits(s.y, 12u, 23u)));
}

bool sample_is_linear(const uvec4 s, const int lod)
{
    return (s.z >> (lod > 0 ? 22u : 20u) & 1u) != 0u;
}

/* The place in the surface's chain of levels, in 256ths, for a mip filter. */
uint sample_depth(const uint first_level, const uint last_level, const uint least, const uint mip, const int lod)
{
    const uint depth = min(max(256u * first_level + (mip == MIP_NONE ? 0u : uint(lod)), least), 256u * last_level);
    return depth + (mip == MIP_POINT ? 128u : 0u) & (mip > MIP_POINT ? ~0u : ~255u);
}

uint sample_depth(const Image image, const uint mip, const int lod)
{
    return sample_depth(image.first_level, image.last_level, image.least_depth, mip, lod);
}

/* The T#'s BC_SWIZZLE puts the border's R, G, B and A in the order of the stored channels. */
uvec4 sample_border(const Image image, const uvec4 s)
{
    const uint kind = s.w >> 30, order = uint(0xE4E4B1C6931B9CE4ul >> 8u * syx_bits(image.selectors, 25u, 27u));
    uvec4 colour = uvec4(uvec3(kind == BORDER_WHITE), kind != 0u) * format_one(image.format);
    if (kind == BORDER_TABLE) {
        const uint64_t table = packUint2x32(ConstantQuads(TABLES).at[SYX_TABLE_BORDERS / 4u].xy);
        colour = ConstantQuads(syx_translate(table + 16u * (s.w & 0xFFFu))).at[0];
    }
    return format_pick(colour, uvec4(order) >> uvec4(0u, 2u, 4u, 6u));
}

/* A sampler may force the decoding of sRGB on 8-bit channels, or skip it. */
Image sample_gamma(Image image, const uvec4 s)
{
    const bool forced = (s.x & 0x100000u) != 0u && image.format.number == SYX_NUMBER_UNORM && image.format.width == uvec4(8u);
    const bool skipped = s.x >> 31 != 0u && image.format.number == SYX_NUMBER_SRGB;
    image.format.number = forced ? SYX_NUMBER_SRGB : skipped ? SYX_NUMBER_UNORM : image.format.number;
    return image;
}

/* An anisotropic sample is the mean of 2^doublings probes, evenly spread along the longer gradient. */
struct Probes {
    int lod;
    uint doublings;
    vec2 span;
};

Probes sample_probes(const uvec4 s, const uvec4 gradients, const vec2 squares, const bool may_spread)
{
    const int longer = sample_logarithm(squares);
    const int most = may_spread && (s.z & 0xA00000u) != 0u ? 256 * int(min(syx_bits(s.x, 9u, 11u), 4u)) : 0;
    int ratio = 0;
    if (most != 0)
        ratio = clamp(min(longer - sample_logarithm(vec2(min(squares.x, squares.y))), longer), 0, most);
    const vec4 steps = sample_clamp(gradients, 1.0);
    return Probes(longer - ratio, uint(ratio + 255) >> 8, squares.x > squares.y ? steps.xy : steps.zw);
}

vec2 sample_probe(const Probes probes, const vec2 centre, const uint number)
{
    precise vec2 at = centre + probes.span * ((float(number) + 0.5) * uintBitsToFloat(127u - probes.doublings << 23) - 0.5);
    return at;
}

/* Adds a tap with a weight out of 2^(24 + shift), or for a min/max sampler keeps the extreme. */
vec4 sample_add(const uvec4 s, const vec4 sum, const bool first, const uvec4 texel, const float weight, const uint shift)
{
    const uint reduction = syx_bits(s.x, 29u, 30u);
    const vec4 value = uintBitsToFloat(texel);
    precise vec4 more = sum + value * (weight * uintBitsToFloat(103u - shift << 23));
    const vec4 extreme = mix(sum, value, reduction == REDUCE_MAX ? greaterThan(value, sum) : lessThan(value, sum));
    return reduction == 0u ? more : first ? value : extreme;
}

/* Takes whole periods from a coordinate, so that a texel is at most one step outside the first period. */
vec2 sample_reduce(const vec2 at, const uvec2 wraps)
{
    const vec2 period = vec2(wraps + 1u);
    precise vec2 reduced = at - floor(at * (1.5 - 0.5 * period)) * period;
    return mix(at, reduced, lessThanEqual(wraps, uvec2(WRAP_MIRROR)));
}

/* A texel of the level, or outside it for the border. */
ivec2 sample_wrap(const ivec2 texel, const ivec2 size, const uvec2 wraps, const bool linear)
{
    const ivec2 repeated = texel + size * (ivec2(lessThan(texel, ivec2(0))) - ivec2(greaterThanEqual(texel, size)));
    ivec2 at = mix(texel, max(texel, ~texel), bvec2(wraps & 1u));
    at = mix(at, min(at, 2 * size + ~at), equal(wraps, uvec2(WRAP_MIRROR)));
    at = mix(at, repeated, equal(wraps, uvec2(WRAP_REPEAT)));
    const bvec2 bordered = greaterThanEqual(wraps, uvec2(linear ? WRAP_HALF_BORDER : WRAP_BORDER));
    return mix(clamp(at, ivec2(0), size - 1), at, bordered);
}

/* The first tap's position, in 256ths of a texel. */
ivec2 sample_position(const vec2 at, const vec2 scale, const int offset, const ivec2 size, const uvec2 wraps,
                      const bool linear, const bool truncates)
{
    precise vec2 exact = clamp(at * scale, -65536.0, 65536.0) * 256.0;
    const ivec2 position = ivec2(truncates && !linear ? floor(exact) : round_even(exact)) + 256 * offset;
    const ivec2 stopped = clamp(position, -256 * size * ivec2(wraps & 1u), 256 * size);
    return mix(position, stopped, equal(wraps >> 1, uvec2(WRAP_HALF_BORDER >> 1))) - (linear ? 128 : 0);
}

/*
 * `given` is u, v, the level of detail (or with gradients its bias), and the least level of detail. This gives
 * what syx_image_filter would, in less code: it is most of what most pixel shaders do.
 */
uvec4 syx_image_sample(const uvec4 t0, const uvec4 t1, const uvec4 s, const uint control, const uvec4 given,
                       const uvec4 gradients)
{
    const Image image = sample_gamma(image_of(t0, t1, IMAGE_TYPES_2D), s);
    const uvec2 wraps = uvec2(s.x, s.x >> 3) & 7u;
    const bool unnormalised = sample_is_unnormalised(s, control);
    if (!sample_accept(image, s, min(wraps.x, wraps.y), unnormalised, sample_blends(s)))
        return uvec4(0u);

    const vec4 numbers = sample_clamp(given, 16777216.0);
    ivec2 lods = sample_lods(s, numbers.zw);
    Probes probes = Probes(0, 0u, vec2(0.0));
    if ((control & SYX_IMAGE_GRADIENTS) != 0u) {
        const vec2 size = unnormalised ? vec2(1.0) : vec2(max(image.size >> image.first_level, 1u));
        probes = sample_probes(s, gradients, sample_squares(gradients, size), !unnormalised);
        lods.x += probes.lod;
    }
    const int lod = sample_limit_lod(s, lods);
    const bool linear = sample_is_linear(s, lod);
    const uint depth = sample_depth(image, syx_bits(s.z, 26u, 27u), lod);

    vec4 sum = vec4(0.0);
    uvec4 texel = uvec4(0u);
    uint weight = 0u;
    uint total = 0u; /* the weights add up to 2^24 for each probe */
    [[dont_unroll]] for (uint turn = depth >> 8 << probes.doublings; 256u * (turn >> probes.doublings) < depth + 256u; turn++) {
        const uint index = turn >> probes.doublings;
        const vec2 at = sample_reduce(sample_probe(probes, numbers.xy, turn - (index << probes.doublings)), wraps);
        const Level level = image_level(image, index, image.first_layer != 0u);
        const Slice slice = image_slice(image, level, 0u, 0u);
        const uint share = 256u - abs(int(depth - 256u * index));
        const ivec2 size = ivec2(level.size);
        const ivec2 position = sample_position(at, unnormalised ? vec2(1.0) : vec2(size), 0, size, wraps, linear,
                                               syx_bits(s.x, 27u, 27u) != 0u);
        const uvec2 fraction = linear ? uvec2(position & 255) : uvec2(0u);
        const ivec2 first = sample_wrap(position >> 8, size, wraps, linear);
        const ivec2 second = sample_wrap((position >> 8) + 1, size, wraps, linear);

        /* Bit 0 of a tap steps right and bit 1 down. A step with no weight is not taken. */
        const uint steps = uint(fraction.x != 0u) | uint(fraction.y != 0u) << 1;
        uint tap = 0u;
        [[dont_unroll]] do {
            const bvec2 stepped = bvec2(tap & 1u, tap & 2u);
            const uvec2 where = uvec2(mix(first, second, stepped));
            const uvec2 weights = mix(256u - fraction, fraction, stepped);
            texel = all(lessThan(where, level.size)) ? image_fetch(image, level, slice, where) : sample_border(image, s);
            weight = weights.x * weights.y * share;
            sum = sample_add(s, sum, total == 0u, texel, float(weight), probes.doublings);
            total += weight;
            tap = tap - steps & steps;
        } while (tap != 0u);
    }
    if (total != 1u << 24 + probes.doublings)
        syx_report_loop_limit();
    return format_select(image.format, image.selectors, weight == total ? texel : floatBitsToUint(sum));
}

#endif
