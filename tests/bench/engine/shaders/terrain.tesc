#version 450
#extension GL_GOOGLE_include_directive : require
#include "place.glsl"

layout(vertices = 1) out;

float factor(vec2 middle)
{
    vec2 at = in_patch(gl_PrimitiveID, middle);
    return 9.5 + 26 * square(saturate(1 - dot(at, at) * (1.0 / 9000)));
}

void main()
{
    gl_TessLevelOuter[0] = factor(vec2(0, 0.5));
    gl_TessLevelOuter[1] = factor(vec2(0.5, 0));
    gl_TessLevelOuter[2] = factor(vec2(1, 0.5));
    gl_TessLevelOuter[3] = factor(vec2(0.5, 1));
    gl_TessLevelInner[0] = gl_TessLevelInner[1] = factor(vec2(0.5));
}
