#include "core/base/bits.h"
#include "tests/agc/scenario.h"
#include "tests/support/suite.h"

/* The guest checks these itself. */
static const char *const passing[] = {"builders",          "defaults", "shaders", "events",
                                      "indirect_builders", "patches",  "halves",  "queues"};

START_TEST(scenario_passes)
{
    struct test_ending result = run_scenario("agc", passing[_i]);
    test_assert_status(result, 0);
}
END_TEST

START_TEST(a_full_buffer_calls_the_guest)
{
    struct test_ending result = run_scenario("agc", "full_buffer");
    test_assert_status(result, 0);
    ck_assert_str_eq(result.out, "asked for 7\nasked for 9\n");
}
END_TEST

START_TEST(labels_change_at_times_that_repeat)
{
    struct test_ending result = run_scenario("agc", "labels");
    test_assert_status(result, 0);
    test_assert_contains(result.out, "done at");
    ck_assert(json_is_true(test_json(result.report, "repeatable")));
    ck_assert_str_eq(run_scenario("agc", "labels").out, result.out);
}
END_TEST

START_TEST(the_display_paces_the_queue)
{
    struct test_ending result = run_scenario("agc", "flips");
    test_assert_status(result, 0);
    ck_assert_uint_eq(frame_count(&result), 6);
    for (uint32_t frame = 1; frame <= 6; frame++) {
        struct syx_image image = dumped_frame(frame);
        expect_pixel(&image, 0, 0, frame);
        expect_pixel(&image, 63, 63, frame);
    }
}
END_TEST

static const struct {
    const char *scenario, *outcome, *cause;
} failing[] = {
    {"stuck", "deadlock", "the graphics queue waits for"},
    {"stuck_compute", "deadlock",
     "compute queue 0x23 waits for the label at 0x200000000 to be == 0x1 (WAIT_REG_MEM at 0x2"},
    {"unknown_packet", "unsupported", "unknown PM4 packet 0xEE"},
    {"stack_buffer", "crashed", "the GPU cannot read a command buffer"},
    {"run_bad_shader", "crashed", "a shader read memory"},
    {"print_after_fault", "crashed", "a shader read memory"},
    {"fetch_during_fault", "crashed", "a shader read memory"},
    {"stuck_after_fault", "crashed", "a shader read memory"},
};

START_TEST(scenario_fails_with_its_cause)
{
    struct test_ending result = run_scenario("agc", failing[_i].scenario);
    ck_assert_str_eq(test_json_text(result.report, "outcome"), failing[_i].outcome);
    test_assert_contains(result.err, failing[_i].cause);
    ck_assert_ptr_null(strstr(result.err, "went on"));
}
END_TEST

START_TEST(a_stop_does_not_hide_a_bad_packet)
{
    struct test_ending result =
        test_run(test_built("tests/guests/agc.elf"), "--until-output=submitted", "--", "unknown_packet");
    test_assert_fails(result, 5, "unknown PM4 packet 0xEE");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("agc");
    TCase *tests = tcase_create("guests");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, scenario_passes, 0, SYX_COUNT(passing));
    tcase_add_test(tests, a_full_buffer_calls_the_guest);
    tcase_add_test(tests, labels_change_at_times_that_repeat);
    tcase_add_test(tests, the_display_paces_the_queue);
    tcase_add_loop_test(tests, scenario_fails_with_its_cause, 0, SYX_COUNT(failing));
    tcase_add_test(tests, a_stop_does_not_hide_a_bad_packet);
    suite_add_tcase(suite, tests);
    return suite;
}
