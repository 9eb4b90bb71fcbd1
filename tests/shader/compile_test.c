/* The recompiler with no device: what it accepts is valid SPIR-V, and what it refuses is named. */
#include "core/base/alloc.h"
#include "core/base/bits.h"
#include "shader/isa/isa.h"
#include "tests/shader/support.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static const uint32_t END_PROGRAM = 0xBF810000;

static const struct syx_shader_target target = {
    .subgroup_size = 32, .shared_bytes = 32768, .max_invocations = 1024, .fused_fma = true};

static const struct syx_shader_state compute = {.stage = SYX_STAGE_COMPUTE,
                                                .wave_size = 64,
                                                .rsrc1 = TEST_RSRC1,
                                                .rsrc2 = 1 << 15,
                                                .threads = {128, 1, 1}};

static const struct syx_shader_state pixel = {.stage = SYX_STAGE_PIXEL,
                                              .wave_size = 32,
                                              .rsrc1 = TEST_RSRC1,
                                              .rsrc2 = 12 << 1,
                                              .input_ena = 0x2302,
                                              .input_addr = 0x2303};

static int compile(const uint32_t *words, size_t count, const struct syx_shader_state *state,
                   struct syx_error *error)
{
    struct syx_shader_module module;
    int status = syx_shader_compile(&(struct syx_code){words, count, 0x1000}, state, &target, &module, error);
    free(module.spirv);
    return status;
}

START_TEST(graphics_waves_are_launched_part_full_unless_they_can_tell)
{
    uint32_t subgroup = 4u << _i;
    struct syx_code code = test_shader_code("pixel");
    struct syx_shader_module module = test_compile_valid(&code, &pixel, subgroup, _i & 1);
    ck_assert_uint_eq(module.lanes, subgroup);
    ck_assert(module.writes_memory);

    struct syx_shader_state ngg = {
        .stage = SYX_STAGE_NGG, .wave_size = 64, .rsrc1 = TEST_RSRC1, .rsrc2 = 4 << 1 | 32 << 19};
    code = test_shader_code("ngg64");
    module = test_compile_valid(&code, &ngg, subgroup, _i & 1);
    ck_assert_uint_eq(module.lanes, 64);
    ck_assert_uint_eq(module.waves_per_group, 2); /* each has 16 KiB of LDS */
    ck_assert(!module.writes_memory);
}
END_TEST

START_TEST(merged_shaders_take_in_their_second_half)
{
    struct syx_shader_state state = {.stage = _i ? SYX_STAGE_HULL : SYX_STAGE_NGG,
                                     .wave_size = 64,
                                     .rsrc1 = TEST_RSRC1,
                                     .rsrc2 = 8 << 1 | 2 << 19,
                                     .threads = {_i ? 192 : 0}};
    struct syx_code code = test_shader_code("merged64");
    ck_assert_uint_eq(test_compile_valid(&code, &state, 32, true).instructions, 3);
    state.second_half = 64;
    struct syx_shader_module module = test_compile_valid(&code, &state, 32, true);
    ck_assert_uint_eq(module.instructions, 7);
    ck_assert(module.writes_memory);
}
END_TEST

START_TEST(random_bytes_give_an_address_and_a_word)
{
    unsigned short seed[3] = {9, 10, 11};
    for (int round = 0; round < 3000; round++) {
        static uint32_t words[0x9000]; /* as far as a branch from the start can reach */
        for (size_t i = 0; i < (round ? 256 : SYX_COUNT(words)); i++)
            words[i] = jrand48(seed);
        struct syx_error error;
        if (compile(words, SYX_COUNT(words), &compute, &error))
            ck_assert_msg(error.outcome == SYX_UNSUPPORTED && strstr(error.message, "at 0x") &&
                              strstr(error.message, "word 0x"),
                          "%s", error.message);
    }
}
END_TEST

START_TEST(measuring_stops_at_what_can_be_reached)
{
    /* s_cbranch_scc1 1, s_endpgm, s_mov_b32 s0 with a literal, s_endpgm, and then data. */
    const uint32_t words[] = {0xBF850001, END_PROGRAM, 0xBE8003FF, 0x12345678, END_PROGRAM, 0xFFFFFFFF};
    struct syx_error error;
    for (size_t count = 0, needed; count <= SYX_COUNT(words); count++) {
        ck_assert_int_eq(syx_shader_measure(&(struct syx_code){words, count, 0}, &compute, &needed, &error),
                         count < 5);
        ck_assert(count < 5 || needed == 5);
    }
}
END_TEST

static const struct {
    uint32_t words[3];
    enum syx_outcome outcome;
    const char *message;
} refusals[] = {
    {{0xBF800000, 0xFFFFFFFF}, SYX_UNSUPPORTED, "at 0x1004: unknown opcode: word 0xffffffff"},
    {{0xBF920001, 0xBF810000},
     SYX_UNSUPPORTED,
     "at 0x1000: opcode s_trap is not supported (word 0xbf920001)"},
    {{0xF800000F, 0x00000000, 0xBF810000}, SYX_UNSUPPORTED, "exp in a compute or hull shader"},
    {{0xBF82FFFE}, SYX_UNSUPPORTED, "before the shader's entry"},
    {{0xBF800000, 0xBF800000, 0xBF800000}, SYX_INVALID, "runs past the end"},
};

START_TEST(bad_code_is_refused_with_its_cause)
{
    struct syx_error error;
    ck_assert_int_eq(compile(refusals[_i].words, SYX_COUNT(refusals[_i].words), &compute, &error), -1);
    test_assert_contains(error.message, refusals[_i].message);
    ck_assert_int_eq(error.outcome, refusals[_i].outcome);
}
END_TEST

static void assert_state_refused(struct syx_shader_state state, const char *message)
{
    struct syx_error error;
    ck_assert_int_eq(compile(&END_PROGRAM, 1, &state, &error), -1);
    test_assert_contains(error.message, message);
}

START_TEST(bad_state_is_refused_with_its_cause)
{
    struct syx_shader_state state = compute;
    state.threads[1] = 9;
    assert_state_refused(state, "128x9x1 threads");
    state.threads[1] = 0;
    assert_state_refused(state, "128x0x1 threads");
    state = pixel;
    state.rsrc2 = 128 << 8;
    assert_state_refused(state, "65536 bytes of LDS on a device with 32768");
}
END_TEST

/* The first word of each encoding, as a mask of its fixed bits and their values. */
static const uint32_t encodings[][2] = {
    {0xFE000000, 0x7E000000}, {0xFE000000, 0x7C000000}, {0x80000000, 0x00000000}, {0xFF800000, 0xBE800000},
    {0xFFE00000, 0xBF000000}, {0xF0000000, 0xB0000000}, {0xC0000000, 0x80000000}, {0xFC000000, 0xC8000000},
    {0xFFC00000, 0xCC000000}, {0xFC000000, 0xD4000000}, {0xFF000000, 0xD5000000}, {0xFF800000, 0xD7000000},
    {0xFC000000, 0xD8000000}, {0xFC00C000, 0xDC008000}, {0xFC000000, 0xE0000000}, {0xFC000000, 0xE8000000},
    {0xFD000001, 0xF0000000}, {0xFF000000, 0xF4000000}, {0xFC000000, 0xF8000000}, {0x800001FF, 0x000000F9},
    {0x800001FF, 0x000000FA},
};

/* Half the time with few bits set, since most modifiers are refused on most opcodes. */
static size_t random_instruction(unsigned short *seed, uint32_t words[6], struct syx_instruction *out)
{
    struct syx_error error;
    do {
        const uint32_t *encoding = encodings[nrand48(seed) % SYX_COUNT(encodings)];
        uint32_t sparse = nrand48(seed) % 2 ? UINT32_MAX : 0;
        for (size_t i = 0; i < 5; i++)
            words[i] = jrand48(seed) & ~(sparse & (i ? 0xF8000000 : 0xFF00));
        words[0] = (words[0] & ~encoding[0]) | encoding[1];
    } while (syx_decode(words, 5, 64, out, &error));
    words[out->words] = END_PROGRAM;
    return out->words;
}

/*
 * One shader takes an example of each opcode that compiles alone. So that none is dead code, each one's
 * results are folded into v255, which is stored at the end.
 */
START_TEST(random_instructions_compile_or_are_refused_by_name)
{
    const struct syx_shader_state *state = _i ? &pixel : &compute;
    SYX_ARRAY(uint32_t) all = {0};
    bool seen[SYX_OPCODES] = {0};
    unsigned short seed[3] = {3, 4, _i};
    size_t opcodes = 0;
    for (int round = 0; round < 20000; round++) {
        uint32_t words[6];
        struct syx_instruction in;
        struct syx_error error;
        size_t count = random_instruction(seed, words, &in);
        if ((seen[in.op] && round % 16) || syx_opcodes[in.op].flags & SYX_OPF_BRANCH)
            continue;
        if (compile(words, count + 1, state, &error)) {
            ck_assert_msg(error.outcome == SYX_UNSUPPORTED && strstr(error.message, syx_opcodes[in.op].name),
                          "%08x %08x: %s", words[0], words[1], error.message);
            continue;
        }
        if (seen[in.op])
            continue;
        seen[in.op] = true;
        opcodes++;
        for (size_t i = 0; i < count; i++)
            *SYX_PUSH(&all) = words[i];
        *SYX_PUSH(&all) = 0x3BFFFE00 | (in.dst.kind == SYX_OPERAND_VGPR) << 8 | in.dst.reg; /* v_xor_b32 */
        *SYX_PUSH(&all) = 0x3BFFFE00 | (in.sdst.words ? in.sdst.reg : SYX_REG_SCC);
    }
    const uint32_t tail[] = {0xDC708000, 0x0000FF00, END_PROGRAM}; /* global_store_dword v0, v255, s[0:1] */
    for (size_t i = 0; i < SYX_COUNT(tail); i++)
        *SYX_PUSH(&all) = tail[i];
    ck_assert_uint_gt(opcodes, 600);
    test_compile_valid(&(struct syx_code){all.items, all.count, 0}, state, 32, _i);
    free(all.items);
}
END_TEST

static bool has_buffer_barrier(const struct syx_shader_module *module)
{
    enum { HEADER = 5, CONSTANT = 43, CONTROL_BARRIER = 224, UNIFORM_MEMORY = 0x40 };
    uint32_t *constants = syx_alloc(module->spirv[3], sizeof *constants), semantics = 0;
    for (const uint32_t *at = module->spirv + HEADER; at < module->spirv + module->spirv_words;
         at += *at >> 16)
        if ((*at & 0xFFFF) == CONSTANT)
            constants[at[2]] = at[3];
        else if ((*at & 0xFFFF) == CONTROL_BARRIER)
            semantics |= constants[at[3]];
    free(constants);
    return semantics & UNIFORM_MEMORY;
}

/* Without that, a driver may move the load past another wave's store. */
START_TEST(a_barrier_orders_buffers_if_a_load_came_before)
{
    /* ds_read_b32 or global_load_dword; s_barrier; global_store_dword */
    const uint32_t words[] = {
        _i ? 0xDC308000 : 0xD8D80000, 0x01000000, 0xBF8A0000, 0xDC708000, 0x100, END_PROGRAM};
    struct syx_shader_module module;
    struct syx_error error;
    ck_assert_int_eq(syx_shader_compile(&(struct syx_code){words, SYX_COUNT(words), 0}, &compute, &target,
                                        &module, &error),
                     0);
    ck_assert_int_eq(has_buffer_barrier(&module), _i);
    free(module.spirv);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("compile");
    tcase_add_loop_test(tests, graphics_waves_are_launched_part_full_unless_they_can_tell, 0, 4);
    tcase_add_loop_test(tests, merged_shaders_take_in_their_second_half, 0, 2);
    tcase_add_test(tests, random_bytes_give_an_address_and_a_word);
    tcase_add_test(tests, measuring_stops_at_what_can_be_reached);
    tcase_add_loop_test(tests, bad_code_is_refused_with_its_cause, 0, SYX_COUNT(refusals));
    tcase_add_test(tests, bad_state_is_refused_with_its_cause);
    tcase_add_loop_test(tests, random_instructions_compile_or_are_refused_by_name, 0, 2);
    tcase_add_loop_test(tests, a_barrier_orders_buffers_if_a_load_came_before, 0, 2);
    Suite *suite = suite_create("recompiler");
    suite_add_tcase(suite, tests);
    return suite;
}
