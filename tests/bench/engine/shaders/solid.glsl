/* The end of a solid thing's last vertex stage. */
#include "place.glsl"

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
invariant gl_Position; /* the G-buffer is drawn where depth is equal */

void solid_vertex(vec3 at, vec3 facing)
{
    position = at;
    normal = facing;
    gl_Position = FROM_SUN ? vec4(from_sun(at), 1) : project(at);
}
