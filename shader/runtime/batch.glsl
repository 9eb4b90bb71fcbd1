/* The arrays of a batch of draws. A slot is a primitive's place in the batch, and so its order. */
#ifndef SYX_BATCH_GLSL
#define SYX_BATCH_GLSL

#include "shader/runtime/common.glsl"

#include "shader/runtime/batch.h"

layout(buffer_reference, scalar, buffer_reference_align = 8) restrict readonly buffer BatchRecord {
    syx_batch fields;
};
layout(buffer_reference, scalar, buffer_reference_align = 8) restrict readonly buffer DrawRecords {
    syx_draw at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 16) restrict readonly buffer ViewportRecords {
    syx_viewport at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer ConstantPairs {
    uvec2 at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer BucketRecords {
    syx_bucket at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer RoundRecord {
    syx_round fields;
};

#define BATCH BatchRecord(launch.batch).fields
#define DRAW(index) DrawRecords(BATCH.draws).at[index]
#define VIEWPORT(index) ViewportRecords(BATCH.viewports).at[index]
#define BUCKET(index) BucketRecords(BATCH.buckets).at[index]
#define ROUND RoundRecord(BATCH.round).fields

/*
 * By draw, if some are repeats:
 *   sources    uvec2: its record in whole_draws; where its own words and user data start in repeats, or SYX_NONE
 * By slot, from the NGG shader:
 *   exports    uvec4: the primitive export, the draw, the group's first vertex, the vertices in a group
 * By slot, from set-up. Coordinates are in 1/256 pixel, and planes are (value at the anchor, d/dx, d/dy):
 *   bounds     uvec2: the first and last pixel, x | y << 16
 *   triangles  3 uvec4: (anchor, second vertex), (third vertex, key, place), (depth plane, corners of a polygon)
 *   planes     4 uvec4: (1/w plane, anchor x), (i/w plane, anchor y), (j/w plane, front), (vertices, stride)
 *   polygons   SYX_POLYGON_MAX uvec2: the corners of anything but a whole triangle
 *   A place is the layer | the shading << 13 | the viewport << 16.
 * By bin that was touched:
 *   touched    uint: x | y << 9 | the layer << 18. Its tiles each have a word in resume, and its quads in heads
 * By quad in the pool, from coverage:
 *   quads      uvec4: the slot, position and mask (below), the key, the next quad at this position
 *   samples    uvec2, if there are several: those that are left, and those that the primitive covers
 *   leaders    uint: bucket << 20 | draw << 4 | quads - 1 of the wave that starts here, or SYX_NONE
 *   fragments  4 pixels for each export that is kept, from the pixel shader
 *   exported_depths  4 pairs of a depth and a stencil reference, if a draw of the batch exports either
 * By wave, from packing:
 *   waves      uvec2: the draw, the first quad | (quads - 1) << 28
 */
const uint NULL_PRIMITIVE = 0x80000000u;
const uint QUAD_MASK_SHIFT = 26u, WAVE_QUADS_SHIFT = 28u, LEADER_BUCKET_SHIFT = 20u;

uint quad_pack(const ivec2 pixel, const uint mask)
{
    return uint(pixel.x) >> 1 | uint(pixel.y) >> 1 << 13 | mask << QUAD_MASK_SHIFT;
}

ivec2 quad_pixel(const uint word)
{
    return ivec2(word & 0x1FFFu, word >> 13 & 0x1FFFu) * 2;
}

ivec2 unpack_pixel(const uint word)
{
    return ivec2(word & 0xFFFFu, word >> 16);
}

uvec4 enabled_channels(const uvec4 value, const uint enables)
{
    return mix(uvec4(0u), value, notEqual(enables & uvec4(1u, 2u, 4u, 8u), uvec4(0u)));
}

/* A pixel's centre, seen from the anchor of a primitive's planes. Exact, as both fit 24 bits. */
vec2 from_anchor(const ivec2 pixel, const ivec2 anchor)
{
    return vec2(pixel * 256 + 128 - anchor);
}

/* From a pixel's centre, in sixteenths. */
ivec2 sample_location(const uint index)
{
    return ivec2(BATCH.locations[index >> 2] >> 8u * (index & 3u)) << ivec2(28, 24) >> 28;
}

/* The samples of one of a pixel's shadings. */
uint shading_samples(const uint shadings, const uint shading)
{
    return (shadings == 1u ? ~0u : shadings == 2u ? 0x0F0F0F0Fu : shadings == 4u ? 0x000F000Fu : 0xFu) << 4u * shading;
}

float plane_at(const uvec3 bits, const vec2 distance)
{
    const vec3 plane = uintBitsToFloat(bits);
    precise float value = plane.x + (plane.y * distance.x + plane.z * distance.y);
    return value;
}

/*
 * The correctly rounded quotient, since drivers differ in the last bit. For finite
 * numbers. What would be denormal is zero, and a division by zero gives infinity.
 */
float exact_quotient(const float a, const float b)
{
    const uint x = floatBitsToUint(a), y = floatBitsToUint(b);
    const uint divisor = (y & 0x7FFFFFu) | 0x800000u, dividend = (x & 0x7FFFFFu) | 0x800000u;
    const uint smaller = uint(dividend < divisor);
    /* Each estimate is off by a few units at most, so the remainders fit, and the last step makes it exact. */
    const float inverse = 1.0 / float(divisor);
    uint quotient = uint(float(dividend << smaller) * inverse * 16777216.0);
    quotient += int(floor(float(int((dividend << smaller + 24u) - quotient * divisor)) * inverse));
    const int remainder = int((dividend << smaller + 24u) - quotient * divisor);
    quotient += uint(remainder >= int(divisor)) - uint(remainder < 0);
    const int top = int(x >> 23 & 0xFFu), bottom = int(y >> 23 & 0xFFu);
    const int exponent = top - bottom - int(smaller) + 127;
    /* No quotient lies halfway between two floats, so the one extra bit decides. */
    uint magnitude = (uint(exponent - 1) << 23) + (quotient + 1u >> 1);
    magnitude = exponent >= 255 || bottom == 0 ? 0x7F800000u : magnitude;
    magnitude = exponent <= 0 || top == 0 ? 0u : magnitude;
    return uintBitsToFloat(((x ^ y) & 0x80000000u) | magnitude);
}

#endif
