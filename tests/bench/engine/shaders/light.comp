#version 450
#extension GL_GOOGLE_include_directive : require
#include "place.glsl"

layout(local_size_x_id = 4, local_size_y_id = 4) in;
layout(binding = 4) uniform sampler2DMS albedos;
layout(binding = 5) uniform sampler2DMS normals;
layout(binding = 6) uniform sampler2DMS depths;
layout(binding = 7) uniform sampler2DShadow shadow;
layout(binding = 12, rgba16f) uniform writeonly image2DMS light;

vec3 sky(vec3 ray)
{
    float sunward = exp2((dot(ray, TO_SUN) - 1) * 3.5);
    return vec3(0.015, 0.04, 0.13) + mix(vec3(0.16, 0.13, 0.17), vec3(1.9, 0.75, 0.22), sunward) * exp2(max(ray.y, 0) * -6);
}

float sunlit(vec3 at)
{
    vec3 seen = from_sun(at);
    return textureLod(shadow, vec3(0.5 + 0.5 * seen.xy, seen.z), 0);
}

vec3 light_at(vec3 at, vec3 normal)
{
    vec3 to_fire = vec3(0, 1.3, 0) - at;
    float fire = saturate(dot(normal, normalize(to_fire))) / (1 + dot(to_fire, to_fire)) * (55 + 5 * sine(view.cycle * 730));
    float sun = saturate(dot(normal, TO_SUN)) * sunlit(at + normal * 0.08);
    return vec3(3.4, 1.9, 0.9) * sun + FIRE_COLOUR * fire + vec3(0.08, 0.11, 0.2) * (1 + 0.5 * normal.y);
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(light))))
        return;
    vec2 screen = (pixel + 0.5) * view.pixel_size * 2 - 1;
    vec3 ray = view.ray + view.ray_right * screen.x - view.ray_up * screen.y, air = sky(normalize(ray));
    for (int i = 0; i < SAMPLES; i++) {
        float depth = texelFetch(depths, pixel, i).x;
        vec3 colour = air;
        if (depth < 1) {
            float away = 1 / (1 - depth);
            vec3 normal = normalize(texelFetch(normals, pixel, i).xyz * 2 - 1);
            vec3 lit = texelFetch(albedos, pixel, i).rgb * light_at(view.eye + ray * away, normal);
            colour = mix(air, lit, exp2(-square(away * 0.005)));
        }
        imageStore(light, pixel, i, vec4(colour, 1));
    }
}
