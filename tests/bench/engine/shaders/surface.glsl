/* What the fragment shaders of solid things share. */
#include "maths.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 direction;

float mottle(vec3 at)
{
    return sine(at.x * 0.71 + sine(at.z * 0.43 + at.y * 0.9) * 0.4) *
           sine(at.z * 0.59 + at.y * 1.3 + sine(at.x * 0.37) * 0.5);
}

void write_surface(vec3 colour)
{
    albedo = vec4(colour, 1);
    direction = vec4(normal * 0.5 + 0.5, 0);
}
