#version 450
#extension GL_GOOGLE_include_directive : require
#include "place.glsl"

layout(binding = 0) readonly buffer Sparks {
    uvec4 arguments;
    vec4 sparks[];
};
layout(location = 0) out vec3 glow; /* the place in the spark, and its brightness */

void main()
{
    vec4 spark = sparks[gl_InstanceIndex];
    vec2 at = corner(gl_VertexIndex);
    float flame = square(saturate(1 - spark.w * 4)), size = 0.05 + 0.5 * flame;
    glow = vec3(at, 0.5 + 14 * square(square(1 - flame)) * (1 - spark.w));
    gl_Position = project(spark.xyz + (view.ray_right * at.x + view.ray_up * (at.y * 2.5)) * size * 1.6);
}
