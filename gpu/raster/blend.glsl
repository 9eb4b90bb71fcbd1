/* Blending and logic operations. */

const bool ANY_BLEND = (VARIANT & SYX_VARIANT_ANY_BLEND) != 0u;

struct Blending {
    vec4 source, second, target, constant;
    bool floats; /* which may be infinite */
};

/* Apart from alpha saturate, factors come in pairs of X and 1 - X. */
vec4 blend_factor(const uint code, const Blending b)
{
    const uint number = ANY_BLEND && code > 0xAu ? code - 1u : code, pair = ANY_BLEND ? number >> 1 : code >> 1 & 2u;
    const vec4 value = pair == 1u   ? b.source
                       : pair == 2u ? b.source.aaaa
                       : pair == 3u ? b.target.aaaa
                       : pair == 4u ? b.target
                       : pair == 6u ? b.constant
                       : pair == 7u ? b.second
                       : pair == 8u ? b.second.aaaa
                       : pair == 9u ? b.constant.aaaa
                                    : vec4(0.0);
    precise vec4 inverse = 1.0 - value;
    precise float room = 1.0 - b.target.a;
    return ANY_BLEND && code == 0xAu ? vec4(vec3(min(b.source.a, room)), 1.0) : (number & 1u) != 0u ? inverse : value;
}

/* A factor of zero hides infinities and NaN. */
vec4 blend_term(const vec4 value, const vec4 factor, const bool floats)
{
    precise vec4 product = value * factor;
    return floats ? mix(product, vec4(0.0), equal(factor, vec4(0.0))) : product;
}

/* `control` is one half of CB_BLEND_CONTROL. */
vec4 blend_half(const uint control, const Blending b)
{
    const uint function = ANY_BLEND ? syx_bits(control, 5u, 7u) : 0u;
    const vec4 x = blend_term(b.source, blend_factor(syx_bits(control, 0u, 4u), b), b.floats);
    const vec4 y = blend_term(b.target, blend_factor(syx_bits(control, 8u, 12u), b), b.floats);
    precise vec4 sum = (function == 4u ? -x : x) + (function == 1u ? -y : y);
    const bvec4 lower = lessThan(b.source, b.target);
    return function == 2u ? mix(b.target, b.source, lower) : function == 3u ? mix(b.source, b.target, lower) : sum;
}

vec4 blend(const uint control, const Blending b)
{
    return vec4(blend_half(control, b).rgb, blend_half(control >> 16, b).a);
}

uvec4 apply_logic(const uint table, const uvec4 source, const uvec4 target)
{
    const uvec4 rows = -(uvec4(table) >> uvec4(0u, 1u, 2u, 3u) & 1u);
    return (~source & ~target & rows.x) | (~source & target & rows.y) | (source & ~target & rows.z) | (source & target & rows.w);
}
