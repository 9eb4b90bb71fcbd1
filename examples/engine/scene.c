/* A fire in a circle of stones, drawn in the passes of a deferred renderer. */
#include "../demo/scene.h"

#include "sizes.h"
#include "targets.h"
#include "view.h"

enum { RING_BYTES = 0x1000 };

struct scene {
    struct image shadow, depth, albedo, normals, light, resolved, bloom[BLOOM_LEVELS];
    const struct program *blur, *spark, *stone, *terrain, *tone;
    struct agc_shader *fire, *lighting;
    uvec4 factor_ring;
    vec4 *sparks; /* after the arguments of their draw */
};

const struct scene *scene_load(uint32_t width, uint32_t height)
{
    struct scene *scene = allocate(sizeof *scene);
    scene->shadow = create_image(DEPTHS, SHADOW_SIZE, SHADOW_SIZE, 0);
    scene->depth = create_image(DEPTHS, width, height, LOG2_SAMPLES);
    scene->albedo = create_image(COLOURS, width, height, LOG2_SAMPLES);
    scene->normals = create_image(DIRECTIONS, width, height, LOG2_SAMPLES);
    scene->light = create_image(RADIANCE, width, height, LOG2_SAMPLES);
    scene->resolved = create_image(RADIANCE, width, height, 0);
    for (uint32_t level = 0; level < BLOOM_LEVELS; level++)
        scene->bloom[level] = create_image(RADIANCE, bloom_size(width, level), bloom_size(height, level), 0);

    scene->blur = load_program("blur", TRIANGLE_STRIP);
    scene->spark = load_program("spark", TRIANGLE_STRIP);
    scene->stone = load_program("stone", TRIANGLES);
    scene->terrain = load_program("terrain", PATCHES);
    scene->tone = load_program("tone", TRIANGLE_STRIP);
    scene->fire = load_shader("fire", "compute");
    scene->lighting = load_shader("light", "compute");

    enum { CHECK_BYTES = 3 << 28 };
    void *ring = allocate(RING_BYTES);
    REQUIRE(sceAgcDriverSetTFRing(ring, RING_BYTES));
    scene->factor_ring = describe_buffer(ring, 0, RING_BYTES) | (uvec4){0, 0, 0, CHECK_BYTES};
    scene->sparks = allocate((1 + SPARKS) * sizeof *scene->sparks);
    return scene;
}

static void draw(struct frame *frame, const struct program *program, const struct draw *constants,
                 uint32_t vertices, uint32_t instances)
{
    render_program(frame, program, constants);
    sceAgcDcbSetNumInstances(&frame->commands, instances);
    sceAgcDcbDrawIndexAuto(&frame->commands, vertices, 0);
}

static void draw_solids(const struct scene *scene, struct frame *frame, struct pass pass,
                        struct draw constants)
{
    constants.output = scene->factor_ring;
    begin_pass(frame, pass);
    draw(frame, scene->terrain, &constants, PATCHES_ACROSS * PATCHES_ACROSS, 1);
    draw(frame, scene->stone, &constants, STONE_VERTICES, STONES);
}

static void draw_geometry(const struct scene *scene, struct frame *frame, struct view view)
{
    enum { BIASED = 3 << 11, DEPTH_EQUAL = 1 << 1 | 2 << 4 };
    const struct agc_register bias[] = {{PA_SU_POLY_OFFSET_FRONT_SCALE, bits_of(SHADOW_SLOPE)},
                                        {PA_SU_POLY_OFFSET_BACK_SCALE, bits_of(SHADOW_SLOPE)}};
    render_context(frame, bias, COUNT(bias));
    clear_depth(frame, &scene->shadow);
    clear_depth(frame, &scene->depth);
    draw_solids(
        scene, frame,
        (struct pass){.depth = &scene->shadow, .depth_control = DEPTH_TEST | DEPTH_WRITE, .faces = BIASED},
        (struct draw){.parameters = {1, 0, 0, 0}});
    draw_solids(scene, frame,
                (struct pass){.depth = &scene->depth, .depth_control = DEPTH_TEST | DEPTH_WRITE},
                (struct draw){.view = view});
    draw_solids(scene, frame,
                (struct pass){.colour = {&scene->albedo, &scene->normals},
                              .depth = &scene->depth,
                              .depth_control = DEPTH_EQUAL},
                (struct draw){.view = view});
}

static void light(const struct scene *scene, struct frame *frame, struct view view)
{
    const struct surface *size = &scene->light.surface;
    uint32_t across = (size->width + LIGHT_TILE - 1) / LIGHT_TILE,
             down = (size->height + LIGHT_TILE - 1) / LIGHT_TILE;
    render_barrier(frame);
    render_dispatch(frame, scene->lighting, across * down,
                    &(struct draw){.textures = {[ALBEDO] = image_texture(&scene->albedo),
                                                [NORMALS] = image_texture(&scene->normals),
                                                [DEPTH] = image_texture(&scene->depth),
                                                [SHADOW] = image_texture(&scene->shadow),
                                                [LIGHT] = image_texture(&scene->light)},
                                   .view = view,
                                   .parameters = {(float)across, 0, 0, 0}});
}

static void draw_sparks(const struct scene *scene, struct frame *frame, struct view view)
{
    uvec4 sparks = describe_buffer(scene->sparks, sizeof *scene->sparks, 1 + SPARKS);
    const struct draw constants = {.vertices = sparks, .output = sparks, .view = view};
    render_dispatch(frame, scene->fire, 1, &constants);
    begin_pass(frame, (struct pass){.colour = {&scene->light},
                                    .depth = &scene->depth,
                                    .depth_control = DEPTH_TEST,
                                    .blend = BLEND_ADD});
    render_program(frame, scene->spark, &constants);
    sceAgcDcbSetBaseIndirectArgs(&frame->commands, 0, scene->sparks);
    sceAgcDcbDrawIndirect(&frame->commands, 0, 0);
}

static void blur(const struct scene *scene, struct frame *frame, const struct image *to,
                 const struct image *from, float floor, uint32_t blend)
{
    vec4 parameters = {1 / (float)from->surface.width, 1 / (float)from->surface.height, floor, 0};
    begin_pass(frame, (struct pass){.colour = {to}, .blend = blend});
    draw(frame, scene->blur, &(struct draw){.textures = {image_texture(from)}, .parameters = parameters}, 4,
         1);
}

static void finish(const struct scene *scene, struct frame *frame, const struct surface *screen)
{
    const struct image *bloom = scene->bloom, display = {.surface = *screen, .format = DISPLAY};
    const struct draw constants = {.textures = {image_texture(&scene->resolved), image_texture(bloom)}};
    begin_pass(frame, (struct pass){.colour = {&scene->light, &scene->resolved}, .resolves = true});
    draw(frame, scene->tone, &constants, 4, 1);
    blur(scene, frame, bloom, &scene->resolved, 1, 0);
    for (int level = 1; level < BLOOM_LEVELS; level++)
        blur(scene, frame, &bloom[level], &bloom[level - 1], 0, 0);
    for (int level = BLOOM_LEVELS - 1; level > 0; level--)
        blur(scene, frame, &bloom[level - 1], &bloom[level], 0, BLEND_ADD);
    begin_pass(frame, (struct pass){.colour = {&display}});
    draw(frame, scene->tone, &constants, 4, 1);
    render_barrier(frame);
}

void scene_draw(const struct scene *scene, struct frame *frame, const struct surface *screen, uint64_t number)
{
    struct view view = view_at(screen->width, screen->height, number);
    draw_geometry(scene, frame, view);
    light(scene, frame, view);
    draw_sparks(scene, frame, view);
    finish(scene, frame, screen);
}
