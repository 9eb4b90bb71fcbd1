#include "tests/bench/engine/scene.h"

#define SHADER(name) native_shader(scene->native, "tests/bench/engine/shaders/" name ".spv")

enum { FRAGMENT = NATIVE_STAGES - 1, SAMPLES = 1 << LOG2_SAMPLES, RGBA = 15 };

static const VkPipelineColorBlendAttachmentState replace = {.colorWriteMask = RGBA};
static const VkPipelineColorBlendAttachmentState add = {.blendEnable = true,
                                                        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                        .srcAlphaBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                        .colorWriteMask = RGBA};

/* The constants of `shaders/place.glsl`, in the order of their numbers. */
static const VkSpecializationInfo *constants(bool from_sun)
{
    enum { COUNT = 6 };
    static const uint32_t values[2][COUNT] = {{PATCHES_ACROSS, STONES, SPARKS, SAMPLES, LIGHT_TILE, false},
                                              {PATCHES_ACROSS, STONES, SPARKS, SAMPLES, LIGHT_TILE, true}};
    static const VkSpecializationMapEntry entries[COUNT] = {{0, 0, 4},  {1, 4, 4},  {2, 8, 4},
                                                            {3, 12, 4}, {4, 16, 4}, {5, 20, 4}};
    static const VkSpecializationInfo both[] = {{COUNT, entries, sizeof *values, values[0]},
                                                {COUNT, entries, sizeof *values, values[1]}};
    return &both[from_sun];
}

static struct native_image image(const struct scene *scene, VkFormat format, uint32_t width, uint32_t height,
                                 uint32_t samples)
{
    return native_image(
        scene->native,
        (struct native_image){.format = format, .width = width, .height = height, .samples = samples});
}

static void create_images(struct scene *scene, uint32_t width, uint32_t height)
{
    const VkFormat radiance = VK_FORMAT_R16G16B16A16_SFLOAT;
    scene->shadow = image(scene, VK_FORMAT_D32_SFLOAT, SHADOW_SIZE, SHADOW_SIZE, 1);
    scene->depth = image(scene, VK_FORMAT_D32_SFLOAT, width, height, SAMPLES);
    scene->albedo = image(scene, VK_FORMAT_R8G8B8A8_SRGB, width, height, SAMPLES);
    scene->normals = image(scene, VK_FORMAT_A2B10G10R10_UNORM_PACK32, width, height, SAMPLES);
    scene->light = native_image(
        scene->native,
        (struct native_image){
            .format = radiance, .width = width, .height = height, .samples = SAMPLES, .storage = true});
    scene->resolved = image(scene, radiance, width, height, 1);
    for (uint32_t level = 0; level < BLOOM_LEVELS; level++)
        scene->bloom[level] = image(scene, radiance, bloom_size(width, level), bloom_size(height, level), 1);
    scene->display = image(scene, VK_FORMAT_R8G8B8A8_UNORM, width, height, 1);
}

static void create_samplers(struct scene *scene)
{
    VkSamplerCreateInfo sampler = {.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    scene->nearest = native_sampler(scene->native, sampler);
    sampler.magFilter = sampler.minFilter = VK_FILTER_LINEAR;
    scene->filter = native_sampler(scene->native, sampler);
    sampler.addressModeU = sampler.addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    sampler.borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    sampler.compareEnable = true;
    sampler.compareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
    scene->comparison = native_sampler(scene->native, sampler);
}

/* A pass of depth alone has no fragment shader. */
static struct solids create_solids(const struct scene *scene, struct native_targets targets)
{
    bool from_sun = targets.depth == &scene->shadow, coloured = targets.colour[0];
    struct native_state stone = {
        .shaders = {SHADER("stone.vert"), [FRAGMENT] = coloured ? SHADER("stone.frag") : NULL},
        .constants = constants(from_sun),
        .assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        .raster = {.depthBiasEnable = from_sun, .depthBiasSlopeFactor = SHADOW_SLOPE / 16.0f},
        .depth = {.depthTestEnable = true,
                  .depthWriteEnable = !coloured,
                  .depthCompareOp = coloured ? VK_COMPARE_OP_EQUAL : VK_COMPARE_OP_LESS_OR_EQUAL},
        .blend = {replace, replace}};
    struct native_state terrain = stone;
    terrain.shaders[0] = SHADER("terrain.vert");
    terrain.shaders[1] = SHADER("terrain.tesc");
    terrain.shaders[2] = SHADER("terrain.tese");
    terrain.shaders[FRAGMENT] = coloured ? SHADER("terrain.frag") : NULL;
    terrain.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    terrain.tessellation.patchControlPoints = 1;
    return (struct solids){targets, native_pipeline(scene->native, &targets, terrain),
                           native_pipeline(scene->native, &targets, stone)};
}

static VkPipeline create_spark(const struct scene *scene)
{
    return native_pipeline(
        scene->native, &(struct native_targets){{&scene->light}, &scene->depth},
        (struct native_state){
            .shaders = {SHADER("spark.vert"), [FRAGMENT] = SHADER("spark.frag")},
            .assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
            .depth = {.depthTestEnable = true, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL},
            .blend = {add}});
}

static VkPipeline create_effect(const struct scene *scene, const struct native_image *target,
                                VkShaderModule shader, VkPipelineColorBlendAttachmentState blend)
{
    return native_pipeline(scene->native, &(struct native_targets){.colour = {target}},
                           (struct native_state){.shaders = {SHADER("screen.vert"), [FRAGMENT] = shader},
                                                 .assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                                 .blend = {blend}});
}

void scene_create(struct scene *scene, struct native *native, uint32_t width, uint32_t height)
{
    scene->native = native;
    create_images(scene, width, height);
    create_samplers(scene);
    scene->sparks = native_device_buffer(native, NULL, (1 + SPARKS) * sizeof(float[4])).handle;
    scene->shadow_pass = create_solids(scene, (struct native_targets){.depth = &scene->shadow});
    scene->depth_pass = create_solids(scene, (struct native_targets){.depth = &scene->depth});
    scene->surface_pass =
        create_solids(scene, (struct native_targets){{&scene->albedo, &scene->normals}, &scene->depth});
    scene->lighting = native_compute_pipeline(native, SHADER("light.comp"), constants(false));
    scene->fire = native_compute_pipeline(native, SHADER("fire.comp"), constants(false));
    scene->spark = create_spark(scene);
    scene->blur = create_effect(scene, scene->bloom, SHADER("blur.frag"), replace);
    scene->blur_adding = create_effect(scene, scene->bloom, SHADER("blur.frag"), add);
    scene->tone = create_effect(scene, &scene->display, SHADER("tone.frag"), replace);
}
