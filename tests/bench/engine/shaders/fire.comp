#version 450
#extension GL_GOOGLE_include_directive : require
#include "place.glsl"

layout(local_size_x_id = 2) in;
layout(binding = 0) writeonly buffer Sparks {
    uvec4 arguments;
    vec4 sparks[];
};

/* A bit for each spark. Packing by these keeps the guest's order whatever the size of a subgroup. */
shared uint alight[SPARKS / 32];

float scatter(uint number, uint factor)
{
    return (number * number * factor >> 16) * (1.0 / 65536);
}

uint alight_before(uint spark)
{
    uint count = bitCount(bitfieldExtract(alight[spark / 32], 0, int(spark % 32)));
    for (uint word = 0; word < spark / 32; word++)
        count += bitCount(alight[word]);
    return count;
}

void main()
{
    uint spark = gl_LocalInvocationID.x;
    float age = fract(view.cycle * 40 + scatter(spark, 0x9E3779B9u));
    float life = 0.12 + 0.88 * square(square(scatter(spark, 0x85EBCA6Bu)));
    float turns = scatter(spark, 0xC2B2AE35u) + age * 0.7;
    float radius = (0.6 + 1.8 * age * life) * scatter(spark, 0x27D4EB2Fu);
    if (spark % 32 == 0)
        alight[spark / 32] = 0;
    barrier();
    if (age < life)
        atomicOr(alight[spark / 32], 1u << spark % 32);
    barrier();
    uint slot = alight_before(spark);
    if (age < life)
        sparks[slot] = vec4(radius * cosine(turns) + 2 * age * age, 0.25 + 7.5 * age, radius * sine(turns), age);
    if (spark == SPARKS - 1)
        arguments = uvec4(4, slot + uint(age < life), 0, 0);
}
