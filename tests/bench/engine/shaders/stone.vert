#version 450
#extension GL_GOOGLE_include_directive : require
#include "solid.glsl"

vec3 turned(vec3 v, float turns)
{
    return vec3(v.x * cosine(turns) + v.z * sine(turns), v.y, v.z * cosine(turns) - v.x * sine(turns));
}

vec3 on_face(vec3 v, int face)
{
    return face < 2 ? v : face < 4 ? v.zxy : v.yzx;
}

void main()
{
    int face = gl_VertexIndex / 6;
    float side = (face & 1) != 0 ? 1 : -1;
    vec3 at = on_face(vec3(corner(0x312210 >> 4 * (gl_VertexIndex % 6) & 3), side), face);
    float turns = gl_InstanceIndex * (1.0 / STONES), whim = sine(gl_InstanceIndex * 0.382), up = at.y * 0.5 + 0.5;
    vec3 size = vec3(0.85 - 0.25 * up, 3.7 + 0.8 * whim + 0.25 * at.x * whim, 0.45 - 0.12 * up);
    at = vec3(at.x * size.x + up * whim * 0.2, up * size.y - 0.3, at.z * size.z + 8.5);
    solid_vertex(turned(at, turns), turned(on_face(vec3(0, 0, side), face), turns));
}
