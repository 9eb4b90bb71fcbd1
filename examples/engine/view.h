/* Where each frame is seen from. */
#ifndef ENGINE_VIEW_H
#define ENGINE_VIEW_H

#include "../demo/constants.h"

/* The camera sways about the fire, and looks down by a shift of its lens. */
static inline struct view view_at(uint32_t width, uint32_t height, uint64_t frame)
{
    enum { CYCLE_FRAMES = 120 * 60 };
    const float zoom = 2.3f, shift = -0.27f;
    float cycle = (float)(frame % CYCLE_FRAMES) / CYCLE_FRAMES;
    float aspect = (float)height / (float)width, turns = 0.013f + 0.04f * sine(cycle * 3);
    vec3 forward = {sine(turns), 0, cosine(turns)}, right = {forward.z, 0, -forward.x}, up = {0, 1, 0};
    return (struct view){
        .eye = up * 5.6f - forward * 23,
        .to_x = right * (zoom * aspect),
        .to_y = up * zoom - forward * shift,
        .to_w = forward,
        .ray = forward + up * (shift / zoom),
        .ray_right = right / (zoom * aspect),
        .ray_up = up / zoom,
        .pixel_size = {1 / (float)width, 1 / (float)height},
        .cycle = cycle,
    };
}

#endif
