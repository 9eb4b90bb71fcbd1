/*
 * The baselines that need no other project. Run it in the build's folder. It prints milliseconds, or else
 * sizes too.
 *
 *   baseline device                          only opens the device
 *   baseline png FILE                        encodes a picture with Sycorax and with libpng's defaults
 *   baseline SCENE WIDTH HEIGHT FRAMES OUT   draws with Vulkan's graphics pipeline; recording is not timed
 */
#include "core/base/bits.h"
#include "core/base/file.h"
#include "core/base/profile.h"
#include "core/image/image.h"
#include "tests/bench/frames/scenes.h"
#include "tests/native/native.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

static struct native native;
static struct bench_scene scene;
static struct syx_error error;
static struct native_targets targets;

static void require(bool holds)
{
    if (!holds) {
        (void)fprintf(stderr, "baseline: %s\n", *error.message ? error.message : "bad usage");
        exit(1);
    }
}

static double milliseconds_since(uint64_t start)
{
    return (double)(syx_wall_ns() - start) / 1e6;
}

/* The demo's format: a header, then the levels from the smallest, with rows of a multiple of 256 bytes. */
static void load_texture(void)
{
    enum { SIDE = 256, LEVELS = 9, PITCH = 256 };
    static uint8_t texels[SIDE * SIDE * 4];
    struct syx_bytes file;
    require(!syx_file_read("tests/frames/assets/ripples.texture", SIZE_MAX, &file, &error));
    struct native_image image = native_image(
        &native, (struct native_image){
                     .format = VK_FORMAT_R8G8B8A8_UNORM, .width = SIDE, .height = SIDE, .levels = LEVELS});
    const uint8_t *row = file.data + PITCH;
    for (size_t level = LEVELS, side = 1; level--; side *= 2) {
        for (size_t y = 0; y < side; y++, row += SYX_MAX(4 * side, PITCH))
            memcpy(texels + 4 * side * y, row, 4 * side);
        native_write(&native, &image, (uint32_t)level, texels, 4 * side * side);
    }
    free(file.data);
    native_bind_texture(
        &native, NATIVE_BUFFERS, image.view,
        native_sampler(&native, (VkSamplerCreateInfo){.magFilter = VK_FILTER_LINEAR,
                                                      .minFilter = VK_FILTER_LINEAR,
                                                      .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                                      .maxLod = LEVELS}));
}

static VkPipeline make_pipeline(const struct bench_draw *draw)
{
    const struct {
        int32_t shading;
        float constant;
    } constants = {scene.shading, pipeline_constant(draw->pipeline)};
    const VkSpecializationInfo specialisation = {2, (VkSpecializationMapEntry[]){{0, 0, 4}, {1, 4, 4}},
                                                 sizeof constants, &constants};
    const VkFormat four = VK_FORMAT_R32G32B32A32_SFLOAT;
    const VkBlendFactor source = VK_BLEND_FACTOR_SRC_ALPHA, target = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    return native_pipeline(
        &native, &targets,
        (struct native_state){
            .shaders = {native_shader(&native, "tests/bench/frames/baseline.vert.spv"),
                        [4] = draw->hidden ? NULL
                                           : native_shader(&native, "tests/bench/frames/baseline.frag.spv")},
            .constants = &specialisation,
            .input = {.vertexBindingDescriptionCount = 1,
                      .pVertexBindingDescriptions =
                          &(VkVertexInputBindingDescription){.stride = sizeof *scene.vertices},
                      .vertexAttributeDescriptionCount = 3,
                      .pVertexAttributeDescriptions =
                          (VkVertexInputAttributeDescription[]){
                              {0, 0, four, 0}, {1, 0, four, 16}, {2, 0, four, 32}}},
            .assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
            .depth = {.depthTestEnable = draw->tests,
                      .depthWriteEnable = draw->writes,
                      .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL},
            .blend[0] = {draw->blends, source, target, VK_BLEND_OP_ADD, source, target, VK_BLEND_OP_ADD,
                         draw->hidden ? 0 : 15}});
}

static void record_frame(const VkPipeline *pipelines, const VkBuffer buffers[2], uint32_t draws)
{
    native_begin(&native, &targets, &(VkClearColorValue){0}, &(VkClearDepthStencilValue){.depth = 1});
    vkCmdBindVertexBuffers(native.commands, 0, 1, buffers, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(native.commands, buffers[1], 0, VK_INDEX_TYPE_UINT16);
    for (uint32_t i = 0; i < draws; i++) {
        const struct bench_draw *draw = &scene.draws[i];
        if (draw->starts_pass) {
            native_end(&native);
            native_begin(&native, &targets, NULL, NULL);
        }
        if (pipelines[i])
            vkCmdBindPipeline(native.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[i]);
        vkCmdPushConstants(native.commands, native.layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof draw->tint,
                           draw->tint);
        if (draw->indexed)
            vkCmdDrawIndexed(native.commands, MESH_INDICES, 1, 0, (int32_t)draw->first, 0);
        else
            vkCmdDraw(native.commands, draw->vertices, 1, draw->first, 0);
    }
    native_end(&native);
}

static void draw_scene(char **words)
{
    static VkPipeline pipelines[MOST_DRAWS];
    static struct native_image colour, depth;
    scene.width = (uint32_t)strtoul(words[1], NULL, 10);
    scene.height = (uint32_t)strtoul(words[2], NULL, 10);
    scene.vertices = syx_alloc(MOST_VERTICES, sizeof *scene.vertices);
    require(scene.width <= 3840 && scene.height <= 2160 && build_scene(&scene, words[0]));
    colour = native_image(&native, (struct native_image){.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                         .width = scene.width,
                                                         .height = scene.height});
    depth = native_image(
        &native,
        (struct native_image){.format = VK_FORMAT_D32_SFLOAT, .width = scene.width, .height = scene.height});
    targets = (struct native_targets){{&colour}, &depth};
    const VkBuffer buffers[] = {
        native_device_buffer(&native, scene.vertices, scene.vertex_count * sizeof *scene.vertices).handle,
        native_device_buffer(&native, scene.indices, sizeof scene.indices).handle};
    for (const struct bench_draw *draw = scene.draws; draw < scene.draws + scene.draw_count; draw++)
        if (draw == scene.draws || draw->pipeline != draw[-1].pipeline || draw->blends != draw[-1].blends ||
            draw->hidden != draw[-1].hidden)
            pipelines[draw - scene.draws] = make_pipeline(draw);
    load_texture();
    record_frame(pipelines, buffers, scene.draw_count);
    native_save_png(&native, &colour, words[4]);
    long frames = strtol(words[3], NULL, 10);
    double best = INFINITY;
    for (int round = 0; round < 2; round++) { /* the first raises the GPU's clock */
        load_texture();
        for (long i = 0; i < frames; i++)
            record_frame(pipelines, buffers, scene.draw_count - scene.depth_only);
        uint64_t start = syx_wall_ns();
        native_run(&native);
        best = fmin(best, milliseconds_since(start) / (double)frames);
    }
    printf("%f\n", best);
}

static void encode(const char *path)
{
    struct syx_image image;
    struct syx_png_encoder encoder = {0};
    require(!syx_png_read(path, &image, &error));
    png_alloc_size_t theirs = 2 * syx_image_bytes(&image);
    void *file = syx_alloc(theirs, 1);
    syx_png_take(&encoder, &image);
    syx_png_encode(&encoder); /* its buffers are kept from frame to frame */
    uint64_t start = syx_wall_ns();
    syx_png_take(&encoder, &image);
    size_t ours = syx_png_encode(&encoder);
    double taken = milliseconds_since(start);
    start = syx_wall_ns();
    png_image description = {
        .version = PNG_IMAGE_VERSION, .width = image.width, .height = image.height, .format = PNG_FORMAT_RGB};
    require(png_image_write_to_memory(&description, file, &theirs, 0, image.rgb, 0, NULL));
    printf("%f %f %zu %zu\n", taken, milliseconds_since(start), ours, (size_t)theirs);
    free(file);
    syx_png_encoder_free(&encoder);
    syx_image_free(&image);
}

int main(int argc, char **argv)
{
    if (argc == 3 && !strcmp(argv[1], "png")) {
        encode(argv[2]);
        return 0;
    }
    require(argc == 6 || (argc == 2 && !strcmp(argv[1], "device")));
    native_open(&native);
    if (argc == 6)
        draw_scene(argv + 1);
    native_close(&native);
    return 0;
}
