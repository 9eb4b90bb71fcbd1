#version 450
#extension GL_GOOGLE_include_directive : require
#include "maths.glsl"

layout(location = 0) out vec2 at;

void main()
{
    at = corner(gl_VertexIndex) * 0.5 + 0.5;
    gl_Position = vec4(corner(gl_VertexIndex), 0, 1);
}
