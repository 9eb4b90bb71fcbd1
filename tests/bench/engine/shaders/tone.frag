#version 450

layout(binding = 4) uniform sampler2D resolved;
layout(binding = 5) uniform sampler2D bloom;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 result;

void main()
{
    vec3 light = texture(resolved, at).rgb + texture(bloom, at).rgb * 0.2;
    result = vec4(sqrt(light * inversesqrt(1 + light * light)), 1);
}
