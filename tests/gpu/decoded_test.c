/* Decoded textures: they give the bits of the general path, which texture_test checks, and they follow
 * memory. */
#include "core/base/alloc.h"
#include "core/memory/memory.h"
#include "tests/gpu/canvas.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { CELL = 6, ACROSS = 20, SIZE = CELL * ACROSS, TEXTURE_BYTES = 1 << 20, PERSPECTIVE = 2, EXPORT_32 = 9 };
enum { RGBA8 = 56, RGBA8_UINT = 60, TYPE_2D = 9, FLOAT_TARGET = 0x738 };
enum { DISPATCH_DIRECT = 0x15, WRITE_DATA = 0x37, EVENT_WRITE = 0x46, DMA_DATA = 0x50, PARTIAL_FLUSH = 7 };

static struct rig rig;
static unsigned short seed[3];

static uint32_t below(uint32_t end)
{
    return (uint32_t)nrand48(seed) % end;
}

#define ONE_OF(...) ((const uint32_t[]){__VA_ARGS__})[below(SYX_COUNT(((const uint32_t[]){__VA_ARGS__})))]

static uint64_t textures_decoded(void)
{
    struct syx_gpu_stats stats;
    syx_gpu_stats(rig.gpu, &stats);
    return stats.textures_decoded;
}

static void bind_random_texture(const void *texels)
{
    uint32_t format = ONE_OF(RGBA8, RGBA8, 1, 14, 57, 58, RGBA8_UINT, 7, 22, 36, 50, 71, 77, 130, 133, 169,
                             170, 173, 175, 178, 179, 181);
    uint32_t width = below(2) ? below(40) : 31, height = below(40), levels = below(5), selectors = 0;
    for (unsigned i = 0; i < 4; i++)
        selectors |= ONE_OF(4 + i, 4 + i, 4 + i, 0, 1, 4, 7) << 3 * i;
    uint32_t first = below(3) ? 0 : below(levels + 1), least = below(4) ? 0 : below(256 * levels + 1);
    uint32_t filters = below(4) << 20 | below(4) << 22 | below(3) << 26;
    uint32_t wraps = ONE_OF(0, 0, 1, 2, 6) | ONE_OF(0, 0, 2, 2, 6) << 3;
    uint32_t extras = ONE_OF(0, 0, 1, 4) << 9 | ONE_OF(0, 0, 0, 1) << 20 | ONE_OF(0, 0, 0, 1) << 27;
    rig_sh(&rig, SPI_SHADER_USER_DATA_PS_0, (uint32_t)(rig_address(texels) >> 8),
           format << 20 | least << 8 | width << 30, width >> 2 | height << 14 | 1U << 31,
           selectors | first << 12 | levels << 16 | ONE_OF(0, 5, 9, 27) << 20 | (uint32_t)TYPE_2D << 28, 0,
           levels << 4, 0, 0, wraps | extras, ONE_OF(0, 0, 100) | ONE_OF(0xFFF, 0xFFF, 400) << 12,
           (format == RGBA8_UINT ? 0 : filters) | ONE_OF(0, 0, 200, 0x3F80), below(3) << 30);
}

static float random_coordinate(float scale)
{
    static const float wild[] = {NAN, INFINITY, -1e30F, 3e7F, 0, 1};
    return below(40) ? scale * (float)(2 * erand48(seed) - 1) : wild[below(SYX_COUNT(wild))];
}

static void draw_cell(const struct canvas *canvas, struct vertex *corners, uint32_t cell)
{
    uint32_t left = cell % ACROSS * CELL, top = cell / ACROSS * CELL;
    float scale = ldexpf(1, (int)below(7) - 4), centre[] = {random_coordinate(1.5F), random_coordinate(1.5F)};
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] =
            canvas_vertex(canvas, (float)(left + (i == 1) * CELL), (float)(top + (i == 2) * CELL), 0, 0);
        for (int axis = 0; axis < 2; axis++)
            corners[i].colour[axis] = centre[axis] + random_coordinate(scale);
    }
    canvas_draw(&rig, corners, 3);
}

/* Gives four words for each pixel. */
static uint32_t *draw_random_textures(bool no_opt, unsigned short number)
{
    memcpy(seed, (const unsigned short[]){number, 2, 3}, sizeof seed);
    rig_open_with(&rig, &(struct syx_gpu_options){.no_opt = no_opt});
    const struct canvas canvas = canvas_create(&rig, SIZE, SIZE, LINEAR, 2);
    size_t bytes = (size_t)16 * 128 * SIZE;
    uint32_t *target = rig_memory(&rig, bytes), *texels = rig_memory(&rig, TEXTURE_BYTES);
    struct vertex *corners = rig_memory(&rig, sizeof *corners * 3 * ACROSS * ACROSS);
    for (size_t i = 0; i < TEXTURE_BYTES / sizeof *texels; i++)
        texels[i] = (uint32_t)jrand48(seed);
    rig_context(&rig, CB_COLOR0_BASE, (uint32_t)(rig_address(target) >> 8));
    rig_context(&rig, CB_COLOR0_INFO, FLOAT_TARGET);
    canvas_pixel_shader(&rig, rig_shader(&rig, "sample"), 32, PERSPECTIVE, EXPORT_32);
    for (uint32_t cell = 0; cell < ACROSS * ACROSS; cell++) {
        bind_random_texture(texels);
        draw_cell(&canvas, corners + (size_t)3 * cell, cell);
    }
    rig_run(&rig);
    ck_assert(no_opt ? !textures_decoded() : textures_decoded() > ACROSS * ACROSS / 2);
    uint32_t *pixels = memcpy(syx_alloc(bytes, 1), target, bytes);
    rig_close(&rig);
    return pixels;
}

START_TEST(random_textures_give_the_bits_of_the_general_path)
{
    uint32_t *decoded = draw_random_textures(false, _i), *general = draw_random_textures(true, _i), drawn = 0;
    for (uint32_t i = 0; i < 4 * 128 * SIZE; i++) {
        /* Which of two NaNs a sum keeps is the driver's choice on either path. */
        if (decoded[i] != general[i] && !(isnan(syx_as_float(decoded[i])) && isnan(syx_as_float(general[i]))))
            ck_abort_msg("word %u is %08X, and should be %08X", i, decoded[i], general[i]);
        drawn += general[i] != 0;
    }
    ck_assert_uint_gt(drawn, SIZE * SIZE);
    free(decoded);
    free(general);
}
END_TEST

/* Binds a linear 64x1 texture. */
static void bind_row(const uint32_t *texture)
{
    rig_sh(&rig, SPI_SHADER_USER_DATA_PS_0, (uint32_t)(rig_address(texture) >> 8), RGBA8 << 20 | 3U << 30,
           15 | 1U << 31, 0xFAC | (uint32_t)TYPE_2D << 28, 0, 0, 0, 0, 0, 0, 0, 0);
}

/* Draws its first texel to the pixel (x, 0). */
static void show_texel(const struct canvas *canvas, const uint32_t *texture, uint32_t x)
{
    const struct vertex corners[] = {canvas_vertex(canvas, (float)x, 0, 0, 0),
                                     canvas_vertex(canvas, (float)x + 1.5F, 0, 0, 0),
                                     canvas_vertex(canvas, (float)x, 1.5F, 0, 0)};
    bind_row(texture);
    canvas_draw(&rig, canvas_vertices(&rig, corners, 3), 3);
}

static void add_in_compute(const uint32_t *word, uint32_t amount)
{
    rig_sh(&rig, COMPUTE_PGM_LO, (uint32_t)(rig_shader(&rig, "groups") >> 8), 0);
    rig_sh(&rig, COMPUTE_PGM_RSRC1, 0xC001F, 3 << 1 | 3 << 7);
    rig_sh(&rig, COMPUTE_NUM_THREAD_X, 1, 1, 1);
    rig_sh(&rig, COMPUTE_USER_DATA_0, RIG_HALVES(word), amount);
    rig_packet(&rig, DISPATCH_DIRECT, 1, 1, 1, 0x8001);
}

static void draw_into(const struct canvas *canvas, const uint32_t *texture, const uint32_t *source)
{
    rig_context(&rig, CB_COLOR0_BASE, (uint32_t)(rig_address(texture) >> 8));
    show_texel(canvas, source, 0);
    rig_context(&rig, CB_COLOR0_BASE, (uint32_t)(rig_address(canvas->colour) >> 8));
}

START_TEST(a_copy_follows_every_kind_of_write)
{
    rig_open(&rig, 0, 0);
    const struct canvas canvas = canvas_create(&rig, 64, 2, LINEAR, 2);
    uint32_t *texture = rig_memory(&rig, SYX_PAGE_SIZE), *source = rig_memory(&rig, SYX_PAGE_SIZE), x = 0;
    canvas_pixel_shader(&rig, rig_shader(&rig, "sample"), 32, PERSPECTIVE, EXPORT_32);
    for (uint32_t value = 1; value <= 2; value++) {
        *texture = value;
        show_texel(&canvas, texture, x++);
        rig_run(&rig);
    }
    rig_packet(&rig, WRITE_DATA, 5 << 8, RIG_HALVES(texture), 3);
    show_texel(&canvas, texture, x++);
    rig_packet(&rig, DMA_DATA, 2 << 29, 4, 0, RIG_HALVES(texture), 4096);
    show_texel(&canvas, texture, x++);
    for (int flushes = 0; flushes < 2; flushes++) {
        add_in_compute(texture, 1);
        if (flushes)
            rig_packet(&rig, EVENT_WRITE, PARTIAL_FLUSH);
        show_texel(&canvas, texture, x++);
    }
    *source = 7;
    draw_into(&canvas, texture, source);
    show_texel(&canvas, texture, x++);
    rig_run(&rig);

    const struct syx_mapping again = {.kind = SYX_MEMORY_FLEXIBLE,
                                      .address = rig_address(texture),
                                      .placement = SYX_PLACE_REPLACE,
                                      .size = SYX_PAGE_SIZE,
                                      .access = SYX_CPU_RW | SYX_GPU_RW};
    ck_assert_uint_eq(syx_memory_map(rig.memory, &again, &rig.error), again.address);
    *texture = 8;
    show_texel(&canvas, texture, x++);
    rig_run(&rig);
    uint64_t decoded = textures_decoded();
    show_texel(&canvas, texture, x);
    rig_run(&rig);
    ck_assert_uint_eq(textures_decoded(), decoded);
    ck_assert_uint_ge(decoded, 7);
    for (uint32_t i = 0; i <= x; i++)
        ck_assert_uint_eq(*canvas_colour(&canvas, i, 0), SYX_MIN(i + 1, x));
    rig_close(&rig);
}
END_TEST

START_TEST(a_pixel_sees_what_its_own_draw_stored)
{
    rig_open(&rig, 0, 0);
    const struct canvas canvas = canvas_create(&rig, 64, 2, LINEAR, 2);
    struct vertex *corners = rig_memory(&rig, SYX_PAGE_SIZE);
    rig_sh(&rig, SPI_SHADER_PGM_LO_ES, (uint32_t)(rig_shader(&rig, "storing64") >> 8), 0);
    canvas_pixel_shader(&rig, rig_shader(&rig, "sample"), 32, PERSPECTIVE, EXPORT_32);
    for (int i = 0; i < 3; i++)
        corners[i] = canvas_vertex(&canvas, i == 1 ? 2 : 0, i == 2 ? 2 : 0, 0, 0);
    bind_row((const uint32_t *)corners + 64);
    canvas_draw(&rig, corners, 3);
    rig_run(&rig);
    ck_assert_uint_eq(*canvas_colour(&canvas, 0, 0), 9);
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void)
{
    TCase *cases = tcase_create("decoded");
    tcase_add_loop_test(cases, random_textures_give_the_bits_of_the_general_path, 0, 3);
    tcase_add_test(cases, a_copy_follows_every_kind_of_write);
    tcase_add_test(cases, a_pixel_sees_what_its_own_draw_stored);
    Suite *suite = suite_create("decoded");
    suite_add_tcase(suite, cases);
    return suite;
}
