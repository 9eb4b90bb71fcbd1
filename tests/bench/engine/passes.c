#include "tests/bench/engine/passes.h"

#include "tests/bench/engine/camera.h"

static void bind_texture(const struct scene *scene, uint32_t slot, const struct native_image *image,
                         VkSampler sampler)
{
    native_bind_texture(scene->native, NATIVE_BUFFERS + slot, image->view, sampler);
}

static void push_for_draws(const struct native *native, const void *constants, uint32_t bytes)
{
    vkCmdPushConstants(native->commands, native->layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, bytes, constants);
}

static void draw(const struct native *native, VkPipeline pipeline, uint32_t vertices, uint32_t instances)
{
    vkCmdBindPipeline(native->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(native->commands, vertices, instances, 0, 0);
}

static void dispatch(const struct native *native, VkPipeline pipeline, uint32_t across, uint32_t down)
{
    vkCmdBindPipeline(native->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(native->commands, across, down, 1);
}

static void draw_solids(struct native *native, const struct solids *pass,
                        const VkClearDepthStencilValue *clear)
{
    native_begin(native, &pass->targets, NULL, clear);
    draw(native, pass->terrain, PATCHES_ACROSS * PATCHES_ACROSS, 1);
    draw(native, pass->stone, STONE_VERTICES, STONES);
    native_end(native);
}

static void draw_geometry(const struct scene *scene, const struct camera *camera)
{
    const VkClearDepthStencilValue far = {.depth = 1};
    push_for_draws(scene->native, camera, sizeof *camera);
    draw_solids(scene->native, &scene->shadow_pass, &far);
    draw_solids(scene->native, &scene->depth_pass, &far);
    draw_solids(scene->native, &scene->surface_pass, NULL);
}

/* Neither dispatch reads what the other writes, so they share a barrier. */
static void light_and_place_sparks(const struct scene *scene, const struct camera *camera)
{
    struct native *native = scene->native;
    bind_texture(scene, ALBEDO, &scene->albedo, scene->nearest);
    bind_texture(scene, NORMALS, &scene->normals, scene->nearest);
    bind_texture(scene, DEPTH, &scene->depth, scene->nearest);
    bind_texture(scene, SHADOW, &scene->shadow, scene->comparison);
    native_bind_storage(native, scene->light.view);
    native_bind_buffer(native, 0, scene->sparks);
    vkCmdPushConstants(native->commands, native->compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof *camera, camera);
    dispatch(native, scene->fire, 1, 1);
    dispatch(native, scene->lighting, (scene->light.width + LIGHT_TILE - 1) / LIGHT_TILE,
             (scene->light.height + LIGHT_TILE - 1) / LIGHT_TILE);
    native_barrier(native);
}

static void draw_sparks(const struct scene *scene, const struct camera *camera)
{
    struct native *native = scene->native;
    push_for_draws(native, camera, sizeof *camera);
    native_begin(native, &(struct native_targets){{&scene->light}, &scene->depth}, NULL, NULL);
    vkCmdBindPipeline(native->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->spark);
    vkCmdDrawIndirect(native->commands, scene->sparks, 0, 1, 0);
    native_end(native);
}

static void resolve(const struct scene *scene)
{
    const VkImageSubresourceLayers colour = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    const VkImageResolve whole = {.srcSubresource = colour,
                                  .dstSubresource = colour,
                                  .extent = {scene->light.width, scene->light.height, 1}};
    vkCmdResolveImage(scene->native->commands, scene->light.handle, VK_IMAGE_LAYOUT_GENERAL,
                      scene->resolved.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
    native_barrier(scene->native);
}

static void draw_effect(const struct scene *scene, VkPipeline pipeline, const struct native_image *to,
                        const struct native_image *from)
{
    bind_texture(scene, 0, from, scene->filter);
    native_begin(scene->native, &(struct native_targets){.colour = {to}}, NULL, NULL);
    draw(scene->native, pipeline, 4, 1);
    native_end(scene->native);
}

static void blur(const struct scene *scene, VkPipeline pipeline, const struct native_image *to,
                 const struct native_image *from, float floor)
{
    const float constants[] = {1 / (float)from->width, 1 / (float)from->height, floor};
    push_for_draws(scene->native, constants, sizeof constants);
    draw_effect(scene, pipeline, to, from);
}

static void finish(const struct scene *scene)
{
    const struct native_image *bloom = scene->bloom;
    blur(scene, scene->blur, bloom, &scene->resolved, 1);
    for (int level = 1; level < BLOOM_LEVELS; level++)
        blur(scene, scene->blur, &bloom[level], &bloom[level - 1], 0);
    for (int level = BLOOM_LEVELS - 1; level > 0; level--)
        blur(scene, scene->blur_adding, &bloom[level - 1], &bloom[level], 0);
    bind_texture(scene, 1, bloom, scene->filter);
    draw_effect(scene, scene->tone, &scene->display, &scene->resolved);
}

void record_frame(const struct scene *scene, uint64_t number)
{
    const struct camera camera = camera_at(scene->display.width, scene->display.height, number);
    draw_geometry(scene, &camera);
    light_and_place_sparks(scene, &camera);
    draw_sparks(scene, &camera);
    resolve(scene);
    finish(scene);
}
