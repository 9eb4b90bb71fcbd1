/*
 * What the hardware does around a pixel shader: launch registers, attributes and exports.
 * A wave is its entry in the batch's list, which starts with the draw.
 */
#ifndef SYX_PIXEL_GLSL
#define SYX_PIXEL_GLSL

#include "shader/runtime/batch.glsl"
#include "shader/runtime/format.glsl"

uvec2 syx_pixel_wave(const uint wave)
{
    const uvec4 bucket = ConstantQuads(BATCH.buckets).at[2u * launch.words[SYX_WORD_FIRST] + 1u];
    return wave < bucket.z ? ConstantPairs(BATCH.waves).at[bucket.y + wave] : uvec2(SYX_NONE);
}

uint syx_pixel_user_data(const uvec2 wave, const uint i)
{
    return DRAW(wave.x).user_data[32u + i];
}

/* Pixels. A pixel is (slot, x | y << 16, its place in the pool, covered). */

void store_fragment(const uint number, const uint place, const uvec4 value)
{
    if ((BATCH.wide_exports >> number & 1u) != 0u)
        Quads(BATCH.fragments[number]).at[place] = value;
    else
        Pairs(BATCH.fragments[number]).at[place] = value.xy;
}

uvec4 syx_pixel_begin(const uvec2 wave, const uint lane)
{
    /* Lanes past the wave's last quad shadow it, so that their inputs are harmless. */
    const uint last = wave.y >> WAVE_QUADS_SHIFT, corner = lane & 3u;
    const uint quad = syx_bits(wave.y, 0u, WAVE_QUADS_SHIFT - 1u) + min(lane / 4u, last);
    const uvec2 record = Pairs(BATCH.quads).at[2u * quad];
    const uvec2 pixel = uvec2(quad_pixel(record.y)) + uvec2(corner & 1u, corner >> 1);
    const uint covered = lane / 4u <= last ? record.y >> (QUAD_MASK_SHIFT + corner) & 1u : 0u;
    return uvec4(record.x, pixel.x | pixel.y << 16, 4u * quad + corner, covered);
}

vec2 scaled(const vec2 a, const vec2 b)
{
    precise vec2 product = a * b;
    return product;
}

vec2 slopes_of(const vec3 corners)
{
    precise vec2 slopes = corners.yz - corners.x;
    return slopes;
}

/* The pixel's samples, a bit each. `tested` leaves out those that failed an early test. */
uint pixel_samples(const uvec4 pixel, const bool tested)
{
    if (BATCH.log2_samples == 0u)
        return pixel.w;
    uint bits = Words(BATCH.samples).at[(pixel.z >> 2) * 2u + uint(!tested)] >> (pixel.z & 3u) & 0x11111111u;
    bits = (bits | bits >> 3) & 0x03030303u;
    bits = (bits | bits >> 6) & 0x000F000Fu;
    return pixel.w * ((bits | bits >> 12) & 0xFFu);
}

uint pixel_place(const uvec4 pixel)
{
    return ConstantWords(BATCH.triangles).at[12u * pixel.x + 7u];
}

const uint AT_SAMPLE = 0u, AT_CENTRE = 1u, AT_CENTROID = 2u;

/* From the pixel's centre, in 256ths. The centroid of a pixel that is part covered is its nearest sample. */
ivec2 pixel_point(const uvec4 pixel, const uint kind)
{
    if (kind == AT_CENTRE || BATCH.log2_samples == 0u)
        return ivec2(0);
    if (kind == AT_SAMPLE)
        return 16 * sample_location(syx_bits(pixel_place(pixel), 13u, 15u));
    const uint covered = pixel_samples(pixel, false), count = 1u << BATCH.log2_samples;
    uint nearest = uint(findLSB(covered)) & 7u;
    [[unroll]] for (int rank = 7; rank >= 0; rank--) {
        const uint candidate = BATCH.centroid_order >> 4 * rank & count - 1u;
        nearest = (covered >> candidate & 1u) != 0u ? candidate : nearest;
    }
    return covered == 0u || bitCount(covered) == count ? ivec2(0) : 16 * sample_location(nearest);
}

uvec4 syx_pixel_input(const uvec4 pixel, const uint bit)
{
    ConstantQuads planes = ConstantQuads(BATCH.planes);
    const uvec4 q = planes.at[4u * pixel.x], i = planes.at[4u * pixel.x + 1u], j = planes.at[4u * pixel.x + 2u];
    const uint draw = ConstantWords(BATCH.exports).at[4u * pixel.x + 1u], control = DRAW(draw).position_control;
    const ivec2 position = unpack_pixel(pixel.y);
    /* POS_FLOAT_LOCATION numbers the three points from the centre. */
    const uint kind = bit >= 8u ? (syx_bits(control, 16u, 17u) + 1u) % 3u : bit == 3u ? AT_CENTRE : bit & 3u;
    const ivec2 point = pixel_point(pixel, kind);
    const vec2 distance = from_anchor(position, ivec2(q.w, i.w) - point);
    const vec3 over_w = vec3(plane_at(i.xyz, distance), plane_at(j.xyz, distance), plane_at(q.xyz, distance));
    const float w = exact_quotient(1.0, over_w.z);
    vec3 value = vec3(0.0);
    if (bit <= 2u) {
        value.xy = scaled(over_w.xy, vec2(w));
    } else if (bit == 3u) {
        value = over_w;
    } else if (bit <= 6u) {
        const uvec4 vertices = planes.at[4u * pixel.x + 3u];
        ConstantWords positions = ConstantWords(BATCH.vertices);
        vec2 ws = uintBitsToFloat(uvec2(positions.at[4u * vertices.y + 3u], positions.at[4u * vertices.z + 3u]));
        if ((DRAW(draw).setup & SYX_SETUP_INVERSE_W) != 0u)
            ws = vec2(exact_quotient(1.0, ws.x), exact_quotient(1.0, ws.y));
        value.xy = scaled(over_w.xy, ws);
    } else if (bit == 8u || bit == 9u) {
        const int within = syx_bits(control, 20u, 20u) != 0u ? 0 : 128 + point[bit & 1u];
        value.x = float(256 * position[bit & 1u] + within) * (1.0 / 256.0);
    } else if (bit == 10u) {
        value.x = plane_at(ConstantQuads(BATCH.triangles).at[3u * pixel.x + 2u].xyz, distance);
    } else if (bit == 11u) {
        value.x = w;
    } else if (bit == 12u) {
        if ((DRAW(draw).setup & SYX_SETUP_INTEGER_FACING) != 0u)
            return uvec4(j.w);
        value.x = j.w != 0u ? 1.0 : -1.0;
    } else if (bit == 13u) {
        const uint place = pixel_place(pixel);
        return uvec4(syx_bits(place, 13u, 15u) << 8 | syx_bits(place, 0u, 12u) << 16);
    } else if (bit == 14u) {
        return uvec4(pixel_samples(pixel, (DRAW(draw).setup & SYX_SETUP_TESTED_COVERAGE) != 0u));
    } else if (bit == 15u) {
        return uvec4(pixel.y);
    }
    return uvec4(floatBitsToUint(value), 0u);
}

/* A point's i and j run from its top left corner. `source` is 0, 1, S or T. */
vec3 sprite_attribute(const uint source, const bool top_is_one)
{
    return source == 3u ? (top_is_one ? vec3(1.0, 0.0, -1.0) : vec3(0.0, 0.0, 1.0)) : vec3(source == 1u, source == 2u, 0.0);
}

/* A draw's SPI_PS_INPUT_CNTL, with the top bit set unless the attribute is a plain parameter. */
uint syx_pixel_control(const uvec2 wave, const uint attribute_number)
{
    const uint control = DRAW(wave.x).input_control[attribute_number & 31u];
    return (control & 0x3FFFFFFFu) | uint((control & 0x1Fu) >= DRAW(wave.x).parameters) * 0xC0000000u |
           uint((control & 0x920420u) != 0u) << 31;
}

/* The parameter that it names, at one corner. Bit 30 of the control says that there is none. */
uvec4 syx_pixel_corner(const uvec4 pixel, const uint control, const uint corner)
{
    const uvec4 vertices = ConstantQuads(BATCH.planes).at[4u * pixel.x + 3u];
    const uint row = (control & 0x40000000u) != 0u ? 0u : (control & 0x1Fu) + 1u;
    return ConstantQuads(BATCH.vertices).at[vertices[corner] + row * vertices.w];
}

vec3 special_attribute(const uint draw, const uint control, const vec3 corners, const uint channel, const bool second)
{
    const bool is_flat = (control & 0x400u) != 0u, per_vertex = (control & 0x420u) == 0x420u;
    const bool missing = (control & (second ? 0x100000u : 0x20u)) != 0u && !per_vertex;
    const bool constant = missing || (control & 0x40000000u) != 0u;
    const bool last = (DRAW(draw).setup & SYX_SETUP_PROVOKING_LAST) != 0u;
    const float fallback = float(control >> (second ? 21u : 8u) + uint(channel != 3u) & 1u);
    const float first = constant ? fallback : is_flat && last ? corners.z : corners.x;
    const vec3 usual = per_vertex && !constant ? corners : vec3(first, constant || is_flat ? vec2(0.0) : slopes_of(corners));
    const uint sprite = DRAW(draw).sprite_control, source = sprite >> 2u + 3u * channel & 7u;
    const bool replaced = (control & (second ? 0x800000u : 0x20000u)) != 0u && (sprite & 2u) != 0u && source < 4u;
    return replaced ? sprite_attribute(source, (sprite & 0x4000u) != 0u) : usual;
}

/* `stored` has a channel of the three corners. `part` is 0 for the whole word, or 1 or 2 for its low or high half. */
uvec4 syx_pixel_attribute(const uvec2 wave, const uint control, const uvec4 stored, const uint channel, const uint part)
{
    const uvec4 halves = part == 2u ? stored >> 16 : stored & 0xFFFFu;
    const vec3 corners = uintBitsToFloat(part == 0u ? stored : format_widen_floats(halves, uvec4(16u))).xyz;
    vec3 value = vec3(corners.x, slopes_of(corners));
    [[dont_flatten]] if (control >> 31 != 0u)
        value = special_attribute(wave.x, control, corners, channel, part == 2u && (control & 0x80000u) != 0u);
    return floatBitsToUint(vec4(value, 0.0));
}

bool exports_depth(const uvec2 wave, const uvec4 pixel)
{
    return pixel.w != 0u && (DRAW(wave.x).key & (SYX_KEY_DEPTH_EXPORT | SYX_KEY_STENCIL_EXPORT)) != 0u;
}

/* A pixel that exports nothing must not show what an earlier one left in the pool. */
void syx_pixel_start(const uvec2 wave, const uvec4 pixel)
{
    [[dont_unroll]] for (uint kept = pixel.w * BATCH.kept_exports; kept != 0u; kept &= kept - 1u)
        store_fragment(findLSB(kept), pixel.z, uvec4(0u));
    if (exports_depth(wave, pixel))
        Pairs(BATCH.exported_depths).at[pixel.z] = uvec2(0u);
}

void syx_pixel_kill(const uvec2 wave, const uvec4 pixel)
{
    if (pixel.w != 0u)
        atomicAnd(Words(BATCH.quads).at[(pixel.z & ~3u) + 1u], ~(1u << (QUAD_MASK_SHIFT + (pixel.z & 3u))));
}

void keep_samples(const uvec2 wave, const uvec4 pixel, const uint kept)
{
    uint dropped = ~kept & 0xFFu;
    dropped = (dropped | dropped << 12) & 0x000F000Fu;
    dropped = (dropped | dropped << 6) & 0x03030303u;
    dropped = (dropped | dropped << 3) & 0x11111111u;
    if (BATCH.log2_samples != 0u && pixel.w != 0u)
        atomicAnd(Words(BATCH.samples).at[(pixel.z >> 2) * 2u], ~(dropped << (pixel.z & 3u)));
    else if ((kept & 1u) == 0u)
        syx_pixel_kill(wave, pixel);
}

void syx_pixel_export(const uvec2 wave, const uvec4 pixel, const uint target, const uint enables, const uint packed,
                      const uvec4 value)
{
    const uint DEPTH = 8u;
    const uint channels = packed != 0u ? uint((enables & 3u) != 0u) | uint((enables & 12u) != 0u) << 1 : enables;
    if (target < DEPTH && (pixel.w & BATCH.kept_exports >> target) != 0u)
        store_fragment(target, pixel.z, enabled_channels(value, channels));
    if (target != DEPTH)
        return;
    /* Packed, there is no depth, the stencil reference is in the high half of x, and the mask is in y. */
    const uvec4 fields = packed != 0u ? uvec4(0u, value.x >> 16, value.y, 0u) : value;
    if (exports_depth(wave, pixel))
        Pairs(BATCH.exported_depths).at[pixel.z] = enabled_channels(fields, enables).xy;
    if ((enables & 4u) != 0u && (DRAW(wave.x).setup & SYX_SETUP_MASK_EXPORT) != 0u)
        keep_samples(wave, pixel, fields.z);
}

#endif
