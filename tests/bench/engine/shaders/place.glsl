/* The camera and the lights of examples/engine/shaders/place.h. */
#include "maths.glsl"

/* scene.c fills these in from the guest's sizes. 4 is the side of the lighting's tile. */
layout(constant_id = 0) const int PATCHES_ACROSS = 1;
layout(constant_id = 1) const int STONES = 1;
layout(constant_id = 2) const int SPARKS = 32;
layout(constant_id = 3) const int SAMPLES = 1;
layout(constant_id = 5) const bool FROM_SUN = false;

layout(push_constant) uniform Camera {
    vec3 eye, to_x, to_y, to_w, ray, ray_right, ray_up;
    vec2 pixel_size;
    float cycle;
} view;

const vec3 TO_SUN = vec3(-0.768, 0.28, 0.576), FIRE_COLOUR = vec3(1, 0.36, 0.08);

/* In both clip spaces y points down, unlike the guest's. */
vec4 project(vec3 at)
{
    vec3 offset = at - view.eye;
    float w = dot(offset, view.to_w);
    return vec4(dot(offset, view.to_x), -dot(offset, view.to_y), w - 1, w);
}

vec3 from_sun(vec3 at)
{
    return vec3(dot(at, vec3(0.6, 0, 0.8)) * (1.0 / 40), dot(at, vec3(0.224, 0.96, -0.168)) * (-1.0 / 20),
                0.5 - dot(at, TO_SUN) * (1.0 / 400));
}

vec2 in_patch(int number, vec2 at)
{
    return (vec2(number % PATCHES_ACROSS, number / PATCHES_ACROSS) + at - vec2(4, 2)) * 32;
}
