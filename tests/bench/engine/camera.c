#include "tests/bench/engine/camera.h"

#include "examples/engine/view.h"

#define XYZ(vector) {(vector).x, (vector).y, (vector).z}

struct camera camera_at(uint32_t width, uint32_t height, uint64_t frame)
{
    struct view view = view_at(width, height, frame);
    return (struct camera){.eye = XYZ(view.eye),
                           .to_x = XYZ(view.to_x),
                           .to_y = XYZ(view.to_y),
                           .to_w = XYZ(view.to_w),
                           .ray = XYZ(view.ray),
                           .ray_right = XYZ(view.ray_right),
                           .ray_up = XYZ(view.ray_up),
                           .pixel_size = {view.pixel_size.x, view.pixel_size.y},
                           .cycle = view.cycle};
}
