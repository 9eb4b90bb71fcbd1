#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 grass = mix(vec3(0.07, 0.15, 0.03), vec3(0.19, 0.22, 0.05),
                     0.5 + 0.3 * mottle(position * 0.17) + 0.15 * mottle(position * 1.3));
    float bare = ease(1.5 - dot(position, position) * 0.11 + 0.2 * mottle(position)) + ease((0.88 - normal.y) * 6);
    write_surface(mix(grass, vec3(0.21, 0.15, 0.10), saturate(bare)));
}
