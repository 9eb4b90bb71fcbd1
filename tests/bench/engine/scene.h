/* The images, buffers and pipelines that the passes use. */
#pragma once

#include "examples/engine/sizes.h"
#include "tests/native/native.h"

struct solids {
    struct native_targets targets;
    VkPipeline terrain, stone;
};

struct scene {
    struct native *native;
    struct native_image shadow, depth, albedo, normals, light, resolved, bloom[BLOOM_LEVELS], display;
    struct solids shadow_pass, depth_pass, surface_pass;
    VkPipeline lighting, fire, spark, blur, blur_adding, tone;
    VkSampler filter, nearest, comparison;
    VkBuffer sparks; /* after the arguments of their draw */
};

/* It points into itself, so it must stay where it is. Closing `native` frees it. */
void scene_create(struct scene *scene, struct native *native, uint32_t width, uint32_t height);
