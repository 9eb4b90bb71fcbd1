/* What makes batches quick must not show: repeats of a draw's state, and a host that runs ahead of the
 * device. */
#include "tests/gpu/canvas.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"

enum { SIZE = 64, ONE = 1, DMA_DATA = 0x50, PERSPECTIVE = 2, EXPORT_FP16 = 4 };

static struct rig rig;

static void cover(const struct canvas *canvas, struct vertex corners[3], float x, float y, float size,
                  uint32_t colour)
{
    for (int i = 0; i < 3; i++)
        corners[i] = canvas_vertex(canvas, x + (i == 1 ? size : 0), y + (i == 2 ? size : 0), 0, colour);
    canvas_draw(&rig, corners, 3);
}

START_TEST(each_repeat_has_its_own_user_data)
{
    rig_open(&rig, 0, 0);
    const struct canvas canvas = canvas_create(&rig, SIZE, SIZE, LINEAR, 2);
    struct vertex(*triangles)[3] = rig_memory(&rig, sizeof *triangles * SIZE * 8);
    canvas_pixel_shader(&rig, rig_shader(&rig, "given"), 32, PERSPECTIVE, EXPORT_FP16);
    for (uint32_t i = 0; i < SIZE * 8; i++) {
        if (i % 150 == 0)
            rig_context(&rig, CB_TARGET_MASK, i / 150 % 2 ? 1 : 15);
        /* The last two words of the twelve are halves: red is 1 in odd draws, and blue in every third. */
        rig_sh(&rig, SPI_SHADER_USER_DATA_PS_0 + 10, i % 2 ? 0x3C00 : 0, i % 3 ? 0 : 0x3C00);
        uint32_t row = i / SIZE;
        cover(&canvas, triangles[i], (float)(i % SIZE), (float)row, 1.5F, 0);
    }
    rig_run(&rig);
    for (uint32_t i = 0; i < SIZE * 8; i++)
        ck_assert_uint_eq(*canvas_colour(&canvas, i % SIZE, i / SIZE),
                          (i % 2 ? 0xFF : 0) | (i % 3 || i / 150 % 2 ? 0 : 0xFF0000));
    rig_close(&rig);
}
END_TEST

/* Some devices widen them with an instruction of their own. Adding to zero in a target of halves changes
 * none. */
START_TEST(exported_halves_keep_their_denormals)
{
    enum { HALF_TARGET = 0x730 };
    rig_open(&rig, 0, 0);
    const struct canvas canvas = canvas_create(&rig, SIZE, 2, LINEAR, 2);
    uint32_t(*target)[2] = rig_memory(&rig, sizeof *target * SIZE * 2);
    struct vertex(*triangles)[3] = rig_memory(&rig, sizeof *triangles * SIZE);
    canvas_pixel_shader(&rig, rig_shader(&rig, "given"), 32, PERSPECTIVE, EXPORT_FP16);
    rig_context(&rig, CB_COLOR0_BASE, (uint32_t)(rig_address(target) >> 8));
    rig_context(&rig, CB_COLOR0_INFO, HALF_TARGET);
    rig_context(&rig, CB_BLEND0_CONTROL, BLEND(ONE, 0, ONE));
    for (uint32_t x = 0; x < SIZE; x++) {
        rig_sh(&rig, SPI_SHADER_USER_DATA_PS_0 + 10, 0x80010001 + x * 0x110011, 0x7C007BFF - x);
        cover(&canvas, triangles[x], (float)x, 0, 1.5F, 0);
    }
    rig_run(&rig);
    for (uint32_t x = 0; x < SIZE; x++) {
        ck_assert_uint_eq(target[x][0], 0x80010001 + x * 0x110011);
        ck_assert_uint_eq(target[x][1], 0x7C007BFF - x);
    }
    rig_close(&rig);
}
END_TEST

/* Each run adds to the target in many rounds, and then copies it. */
START_TEST(later_rounds_come_before_later_work)
{
    enum { RUNS = 12, LAYERS = 5, BYTES = 4 * SIZE * SIZE };
    rig_open_with(&rig, &(struct syx_gpu_options){.pool_quads = 1000, .runs_ahead = true});
    const struct canvas canvas = canvas_create(&rig, SIZE, SIZE, LINEAR, 2);
    uint32_t(*copies)[SIZE * SIZE] = rig_memory(&rig, (size_t)RUNS * BYTES);
    struct vertex *corners = rig_memory(&rig, 3 * sizeof *corners);
    rig_context(&rig, CB_BLEND0_CONTROL, BLEND(ONE, 0, ONE));
    for (int run = 0; run < RUNS; run++) {
        for (int layer = 0; layer < LAYERS; layer++)
            cover(&canvas, corners, 0, 0, 2 * SIZE, 1);
        rig_packet(&rig, DMA_DATA, 0, RIG_HALVES(canvas.colour), RIG_HALVES(copies[run]), BYTES);
        rig_run(&rig);
    }
    ck_assert_int_eq(syx_gpu_confirm(rig.gpu, &rig.error), 0);
    struct syx_gpu_stats stats;
    syx_gpu_stats(rig.gpu, &stats);
    ck_assert_uint_ge(stats.rounds, (uint64_t)RUNS * LAYERS);
    for (uint32_t run = 0; run < RUNS; run++)
        for (uint32_t i = 0; i < SIZE * SIZE; i++)
            if (copies[run][i] != (run + 1) * LAYERS)
                ck_abort_msg("pixel %u is %u after run %u", i, copies[run][i], run);
    rig_close(&rig);
}
END_TEST

/* The second fault is at a lower address, which would win if the two were read together. */
START_TEST(the_first_fault_is_the_one_reported)
{
    rig_open_with(&rig, &(struct syx_gpu_options){.runs_ahead = true});
    canvas_create(&rig, SIZE, SIZE, LINEAR, 2);
    int runs = 0, failed = 0;
    for (; runs < 20 && !failed; runs++) {
        rig_sh(&rig, SPI_SHADER_USER_DATA_GS_0, runs ? 0x1000 : 0x5000, 0, 0);
        rig_packet(&rig, 0x2D, 3, 2);
        failed = rig_try(&rig) || (runs == _i && syx_gpu_confirm(rig.gpu, &rig.error));
    }
    ck_assert_int_eq(runs, SYX_MIN(_i, 8) + 1);
    ck_assert_int_eq(rig.error.outcome, SYX_CRASHED);
    test_assert_contains(rig.error.message, "in the 4 KiB at 0x5000");
    rig_close(&rig);
}
END_TEST

START_TEST(a_fault_comes_before_a_black_frame)
{
    rig_open_with(&rig, &(struct syx_gpu_options){.runs_ahead = true});
    canvas_create(&rig, SIZE, SIZE, LINEAR, 2);
    rig_sh(&rig, SPI_SHADER_USER_DATA_GS_0, 0x5000, 0, 0);
    rig_packet(&rig, 0x2D, 3, 2);
    rig_run(&rig);
    struct syx_frame frame = {.width = SIZE, .height = SIZE};
    ck_assert_int_eq(syx_gpu_read_frame(rig.gpu, NULL, &frame, &rig.error), -1);
    test_assert_contains(rig.error.message, "in the 4 KiB at 0x5000");
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void)
{
    TCase *cases = tcase_create("batches");
    tcase_add_test(cases, each_repeat_has_its_own_user_data);
    tcase_add_test(cases, exported_halves_keep_their_denormals);
    tcase_add_test(cases, later_rounds_come_before_later_work);
    tcase_add_loop_test(cases, the_first_fault_is_the_one_reported, 0, 2);
    tcase_add_loop_test(cases, the_first_fault_is_the_one_reported, 9, 10);
    tcase_add_test(cases, a_fault_comes_before_a_black_frame);
    Suite *suite = suite_create("batches");
    suite_add_tcase(suite, cases);
    return suite;
}
