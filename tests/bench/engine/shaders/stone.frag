#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 rock = vec3(0.36, 0.34, 0.32) * (1 + 0.12 * mottle(position * 0.8) + 0.08 * mottle(position * 3.7));
    write_surface(mix(rock, vec3(0.11, 0.16, 0.05), ease(0.8 - position.y * 0.7 + 0.3 * mottle(position * 1.7))));
}
