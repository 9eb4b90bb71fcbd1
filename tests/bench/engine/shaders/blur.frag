#version 450
#extension GL_GOOGLE_include_directive : require
#include "maths.glsl"

layout(binding = 4) uniform sampler2D source;
layout(push_constant) uniform Blur {
    vec2 reach;
    float dim; /* the light that does not bloom */
};
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 result;

void main()
{
    vec3 sum = vec3(0);
    for (int tap = 0; tap < 4; tap++)
        sum += texture(source, at + corner(tap) * reach).rgb;
    result = vec4(max(sum * 0.25 - dim, 0), 1);
}
