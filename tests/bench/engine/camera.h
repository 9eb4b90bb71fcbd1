/* The guest's view, cut down to fit in push constants. `shaders/place.glsl` has the same block. */
#pragma once

#include <stdint.h>

struct camera {
    float eye[4], to_x[4], to_y[4], to_w[4], ray[4], ray_right[4], ray_up[4];
    float pixel_size[2], cycle;
};

struct camera camera_at(uint32_t width, uint32_t height, uint64_t frame);
