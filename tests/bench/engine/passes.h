/* The passes of examples/engine/scene.c, in the same order. */
#pragma once

#include "tests/bench/engine/scene.h"

/* The first frame's number is 0. The picture ends in `scene->display`. */
void record_frame(const struct scene *scene, uint64_t number);
