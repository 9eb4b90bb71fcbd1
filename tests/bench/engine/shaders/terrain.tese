#version 450
#extension GL_GOOGLE_include_directive : require
#include "solid.glsl"

layout(quads, fractional_even_spacing, cw) in;

float ground(vec2 at)
{
    float wild = ease((dot(at, at) - 90) * (1.0 / 5000));
    float hills = sine(at.x * 0.011 + 0.1) * sine(at.y * 0.008 + 0.35) * 9 + sine(at.x * 0.027 + at.y * 0.021) * 2.2;
    return (hills + 5 + sine(at.x * 0.083 - at.y * 0.061) * 0.5) * wild + sine(at.x * 0.19) * sine(at.y * 0.16) * 0.13;
}

void main()
{
    vec2 at = in_patch(gl_PrimitiveID, gl_TessCoord.xy);
    float height = ground(at);
    vec3 facing = vec3(height - ground(at + vec2(0.25, 0)), 0.25, height - ground(at + vec2(0, 0.25)));
    solid_vertex(vec3(at.x, height, at.y), normalize(facing));
}
