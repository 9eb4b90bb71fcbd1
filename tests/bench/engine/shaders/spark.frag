#version 450
#extension GL_GOOGLE_include_directive : require
#include "place.glsl"

layout(location = 0) in vec3 glow;
layout(location = 0) out vec4 result;

void main()
{
    result = vec4(FIRE_COLOUR * glow.z, square(saturate(1 - dot(glow.xy, glow.xy))));
}
