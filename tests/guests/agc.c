/* Scenarios for libSceAgc and libSceAgcDriver, named by the first argument. */
#include "tests/guests/graphics.h"

#define ADDRESS 0x312345600

/* The call must return the start of these words, and write no more. */
#define VERIFY_WORDS(call, ...)                               \
    verify_words(&b, (call), (const uint32_t[]){__VA_ARGS__}, \
                 sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), __LINE__)

static void verify_words(struct agc_buffer *buffer, const uint32_t *packet, const uint32_t *words,
                         size_t count, int line)
{
    verify_equal(packet - buffer->bottom, 0, "the start", line);
    verify_equal(buffer->up - packet, (int64_t)count, "the length", line);
    for (size_t i = 0; i < count; i++)
        verify_equal(packet[i], words[i], "a word", line);
    buffer->bottom = buffer->up;
}

/* The builders that no capture calls, against AMD's packet layouts. */
static void builders(void)
{
    static uint32_t words[256];
    struct agc_buffer b = command_buffer(words, COUNT(words));
    const struct agc_register records[] = {{0x8C, 1}, {0x8D, 2}, {0x0C, 3}};
    const uint32_t data[] = {7, 8};
    void *address = at_address(ADDRESS);

    VERIFY_WORDS(sceAgcDcbSetCxRegisterDirect(&b, records[0]), 0xC0016900, 0x8C, 1);
    VERIFY_WORDS(sceAgcDcbSetShRegisterDirect(&b, records[1]), 0xC0017600, 0x8D, 2);
    VERIFY_WORDS(sceAgcDcbSetUcRegisterDirect(&b, records[2]), 0xC0017900, 0x0C, 3);
    VERIFY_WORDS(sceAgcCbSetShRegistersDirect(&b, records, 3), 0xC0027600, 0x8C, 1, 2, 0xC0017600, 0x0C, 3);
    VERIFY_WORDS(sceAgcCbSetUcRegistersDirect(&b, records, 1), 0xC0017900, 0x8C, 1);
    VERIFY_WORDS(sceAgcCbSetShRegisterRangeDirect(&b, 0x240, NULL, 2), 0xC0027600, 0x240, 0, 0);
    VERIFY_WORDS(sceAgcDcbSetIndexSize(&b, 1, 2), 0xC0017A00, 0x20000243, 0x481);
    VERIFY_WORDS(sceAgcDcbSetNumInstances(&b, 9), 0xC0002F00, 9);
    VERIFY_WORDS(sceAgcDcbDrawIndex(&b, 0, address, 0x100), 0xC0042700, 1, 0x12345600, 3, 0, 0x20);
    VERIFY_WORDS(sceAgcDcbDrawIndexOffset(&b, 4, 6, 0x100000100), 0xC0033500, 6, 4, 6, 0);
    VERIFY_WORDS(sceAgcCbDispatch(&b, 2, 3, 4, 0x8004), 0xC0031500, 2, 3, 4, 0x8041);
    VERIFY_WORDS(sceAgcCbNop(&b, 3), 0xC0011000, 0, 0);
    VERIFY_WORDS(sceAgcCbNop(&b, 1), 0xFFFF1000);
    VERIFY_WORDS(sceAgcDcbJump(&b, 1, 2, address, 40), 0xC0023F00, 0x12345600, 3, 0x2F300028);
    VERIFY_WORDS(sceAgcDcbStallCommandBufferParser(&b), 0xC0004200, 0);
    VERIFY_WORDS(sceAgcDcbWriteData(&b, 5, 0, ADDRESS, data, 2, 1, 1), 0xC0043700, 0x40110200, 0x12345600, 3,
                 7, 8);
    VERIFY_WORDS(sceAgcDcbDmaData(&b, 0, 3, 0, ADDRESS, 2, 0, 0xABCD, 64, 1, 0, 1), 0xC0055000, 0xC0300000,
                 0xABCD, 0, 0x12345600, 3, 0x40000040);
    VERIFY_WORDS(sceAgcDcbWaitRegMem(&b, 0, 3, 0, 0, address, 5, 0xFF, 160), 0xC0027904, 0x342, 0xC8010003,
                 0x12345600, 0xC0053C00, 0x13, 0x12345600, 3, 5, 0xFF, 10, 0xC0017904, 0x342, 0xC8000000);
    VERIFY_WORDS(sceAgcDcbWaitRegMem(&b, 1, 5, 1, 3, address, 0x600000005, UINT64_MAX, 16), 0xC0027904, 0x342,
                 0xC8020003, 0x12345600, 0xC0079300, 0x06000115, 0x12345600, 3, 5, 6, 0xFFFFFFFF, 0xFFFFFFFF,
                 1, 0xC0017904, 0x342, 0xC8000000);
    VERIFY_WORDS(sceAgcCbReleaseMem(&b, 0x2F, 0, 1, 3, address, 2, 0x900000008, 0, 0, 2, 77), 0xC0064900,
                 0x0600062F, 0x42010000, 0x12345600, 3, 8, 9, 77);
    VERIFY_WORDS(sceAgcDcbAcquireMem(&b, 1, 0x40, 0x380, address, 0x1000, 400), 0xC0065800, 0x80000040, 0x10,
                 0, 0x3123456, 0, 10, 0x380);
    VERIFY_WORDS(sceAgcDcbEventWrite(&b, 0x07, NULL), 0xC0004600, 0x407);
    VERIFY_WORDS(sceAgcDcbEventWrite(&b, 0x2E, NULL), 0xC0004600, 0x2E);
    VERIFY_WORDS(sceAgcDcbEventWrite(&b, 0x39, address), 0xC0024600, 0x139, 0x12345600, 3);
    VERIFY_EQUAL(sceAgcDcbSetFlip(&b, 0x4E100100, 0, SCE_FLIP_VSYNC, 0), NULL);
}

/* A builder's size must be what its GetSize function says. */
#define VERIFY_SIZED(builder, arguments, ...)                                      \
    do {                                                                           \
        uint32_t builder##GetSize(void);                                           \
        VERIFY_EQUAL(builder##GetSize(), sizeof((const uint32_t[]){__VA_ARGS__})); \
        VERIFY_WORDS(builder arguments, __VA_ARGS__);                              \
    } while (0)

static void indirect_builders(void)
{
    static uint32_t words[256];
    struct agc_buffer b = command_buffer(words, COUNT(words));
    void *address = at_address(ADDRESS);
    /* All four values, in user data 1 to 4; then only the base vertex, for a hull shader. */
    const uint64_t all = 15 | 1 << 9 | 2 << 14 | 3 << 19 | 4 << 24, hull = 1 | 5 << 9 | 3 << 29;

    VERIFY_SIZED(sceAgcDcbSetBaseIndirectArgs, (&b, 1, address), 0xC0021102, 1, 0x12345600, 3);
    VERIFY_SIZED(sceAgcDcbDrawIndirect, (&b, 16, hull), 0xC0032400, 16, 0x111, 0x280, 2);
    VERIFY_SIZED(sceAgcDcbDrawIndexIndirect, (&b, 20, all), 0xC0032500, 20, 0x8E008D, 0x800008F, 2);
    VERIFY_SIZED(sceAgcDcbDrawIndirectMulti, (&b, 8, 0, 7, NULL, 16, 0), 0xC0082C00, 8, 0x280, 0x280, 0x280,
                 7, 0, 0, 16, 2);
    VERIFY_SIZED(sceAgcDcbDrawIndexIndirectMulti, (&b, 8, 1, 7, address, 20, all), 0xC0083800, 8, 0x8E008D,
                 0x800008F, 0xC0000090, 7, 0x12345600, 3, 20, 2);
    VERIFY_SIZED(sceAgcDcbDispatchIndirect, (&b, 12, 0x8000), 0xC0011600, 12, 0x8041);
    VERIFY_SIZED(sceAgcAcbDispatchIndirect, (&b, address, 0), 0xC0021600, 0x12345600, 3, 0x41);
    VERIFY_SIZED(sceAgcDcbSetPredication, (&b, 1, 3, 1, address, 0), 0xC0022000, 0x31100, 0x12345600, 3);
    VERIFY_SIZED(sceAgcDcbCondExec, (&b, address, 9), 0xC0032200, 0x12345600, 3, 0, 9);
    VERIFY_SIZED(sceAgcCbBranch, (&b, 2, 3, address, 4, 5, 1, at_address(0x60), 7, 2, at_address(0x80), 9),
                 0xC00C3F00, 0x302, 0x12345600, 3, 4, 0, 5, 0, 0x60, 0, 0x10000007, 0x80, 0, 0x20000009);
    VERIFY_SIZED(sceAgcDcbRewind, (&b, 1), 0xC0005900, 0x80000000);
    VERIFY_SIZED(sceAgcDcbCopyData, (&b, 4, 0, ADDRESS, 11, 0, 77, 1, 1), 0xC0044000, 0x40110205, 77, 0,
                 0x12345600, 3);
    VERIFY_SIZED(sceAgcDcbGetLodStats, (&b, 1, address, 64, 2, 1, 1, 3), 0xC0038E00, 64, 0x12345600, 3,
                 0x100C080C);
    VERIFY_SIZED(sceAgcDcbResetQueue, (&b, 0, 0), 0xC0001200, 0);
    VERIFY_SIZED(sceAgcAcbAcquireMem, (&b, 0x380, address, 0x1000, 400), 0xC0065800, 0, 0x10, 0, 0x3123456, 0,
                 10, 0x380);
    VERIFY_SIZED(sceAgcAcbDmaData, (&b, 3, 0, ADDRESS, 2, 0, 5, 64, 1, 0), 0xC0055000, 0x40300000, 5, 0,
                 0x12345600, 3, 0x40000040);
    VERIFY_WORDS(sceAgcAcbWriteData(&b, 5, 0, ADDRESS, words, 1, 0, 1), 0xC0033700, 0x100500, 0x12345600, 3,
                 0xC0021102);
    VERIFY_WORDS(sceAgcDcbPushMarker(&b, "pass", 0), 0xC0011000, 0x73736170, 0);
    VERIFY_WORDS(sceAgcDcbPopMarker(&b), 0xC0001000, 0);
}

/* Patching a blank packet must give the words that the builder would have written. */
static void patches(void)
{
    static uint32_t built[128], patched[128];
    struct agc_buffer b = command_buffer(built, COUNT(built)), p = command_buffer(patched, COUNT(patched));
    void *address = at_address(ADDRESS);
    sceAgcDcbSetCxRegistersIndirect(&b, address, 1);
    sceAgcDcbSetShRegistersIndirect(&b, NULL, 5);
    sceAgcDcbSetUcRegistersIndirect(&b, NULL, 3);
    VERIFY_EQUAL(sceAgcSetCxRegIndirectPatchSetAddress(sceAgcDcbSetCxRegistersIndirect(&p, NULL, 1), address),
                 0);
    VERIFY_EQUAL(sceAgcSetShRegIndirectPatchAddRegisters(sceAgcDcbSetShRegistersIndirect(&p, NULL, 2), 3), 0);
    VERIFY_EQUAL(sceAgcSetUcRegIndirectPatchSetNumRegisters(sceAgcDcbSetUcRegistersIndirect(&p, NULL, 2), 3),
                 0);

    sceAgcAcbDmaData(&b, 3, 0, ADDRESS, 3, 0, ADDRESS + 64, 64, 1, 0);
    uint32_t *packet = sceAgcAcbDmaData(&p, 3, 0, 0, 3, 0, 0, 64, 1, 0);
    VERIFY(!sceAgcDmaDataPatchSetDstAddressOrOffset(packet, ADDRESS) &&
           !sceAgcDmaDataPatchSetSrcAddressOrOffsetOrImmediate(packet, ADDRESS + 64));
    VERIFY_EQUAL(sceAgcWaitRegMemPatchMask(packet, 1), (int32_t)0x8A6C000C);
    VERIFY_EQUAL(sceAgcQueueEndOfPipeActionPatchAddress(packet, address), (int32_t)0x8A6C000C);
    for (uint8_t wide = 0; wide < 2; wide++) {
        sceAgcAcbWaitRegMem(&b, wide, 5, 0, address, 0x100000002, 0x300000004, 16);
        packet = sceAgcAcbWaitRegMem(&p, wide, 2, 0, NULL, 0, 0, 16);
        VERIFY(!sceAgcWaitRegMemPatchCompareFunction(packet, 5) &&
               !sceAgcWaitRegMemPatchAddress(packet, address));
        VERIFY(!sceAgcWaitRegMemPatchReference(packet, 0x100000002) &&
               !sceAgcWaitRegMemPatchMask(packet, 0x300000004));
    }
    sceAgcCbReleaseMem(&b, 0x2F, 0x10C, 0, 1, address, 2, 0x900000008, 0, 0, 0, 0);
    packet = sceAgcCbReleaseMem(&p, 0x28, 1, 0, 1, NULL, 2, 0, 0, 0, 0, 0);
    VERIFY(!sceAgcQueueEndOfPipeActionPatchType(packet, 0x2F) &&
           !sceAgcQueueEndOfPipeActionPatchGcrCntl(packet, 0x10C));
    VERIFY(!sceAgcQueueEndOfPipeActionPatchAddress(packet, address) &&
           !sceAgcQueueEndOfPipeActionPatchData(packet, 0x900000008));

    *sceAgcDcbCondExec(&b, address, 5) |= 1;
    sceAgcCbNop(&b, 1);
    *sceAgcDcbJump(&b, 1, 0, address, 9) |= 1;
    packet = sceAgcDcbCondExec(&p, address, 0);
    sceAgcCbNop(&p, 1);
    VERIFY_EQUAL(sceAgcJumpPatchSetTarget(sceAgcDcbJump(&p, 1, 0, NULL, 0), address, 9), 0);
    VERIFY(!sceAgcCondExecPatchSetEnd(packet, p.up) && !sceAgcSetRangePredication(packet, p.up, 1));
    VERIFY_EQUAL(memcmp(built, patched, sizeof built), 0);
    VERIFY(!sceAgcGetDataPacketPayloadAddress(&packet, built, 1) && packet == built + 2);
}

/* Offers the seven words at `user`, whatever is needed. */
static bool refill(struct agc_buffer *buffer, uint32_t words, void *user)
{
    printf("asked for %u\n", words);
    buffer->up = user;
    buffer->down = buffer->up + 7;
    return true;
}

static void full_buffer(void)
{
    uint32_t words[6];
    uint32_t spare[7];
    struct agc_buffer buffer = command_buffer(words, COUNT(words));
    buffer.reserved_words = 4;
    VERIFY_EQUAL(sceAgcDcbSetNumInstances(&buffer, 1), words);
    VERIFY_EQUAL(sceAgcDcbSetNumInstances(&buffer, 1), NULL);
    buffer.callback = refill;
    buffer.user = spare;
    VERIFY_EQUAL(sceAgcDcbDrawIndexAuto(&buffer, 3, 0), spare);
    VERIFY_EQUAL(buffer.up, spare + 3);
    VERIFY_EQUAL(sceAgcCbDispatch(&buffer, 1, 1, 1, 0), NULL);
}

static const struct agc_register *find_group(const struct agc_defaults *block, uint32_t hash)
{
    struct agc_register **tables[] = {block->context, block->shader, block->config, block->other};
    const uint32_t *entry = block->index;
    for (uint32_t i = 0; i < block->index_count; i++, entry += 3)
        if (entry[0] == hash)
            return tables[entry[1] & 3][entry[1] >> 2 & 0xFF];
    exit(1);
}

static void defaults(void)
{
    VERIFY_EQUAL(sceAgcInit(8), 0);
    const struct agc_defaults *block = sceAgcGetRegisterDefaults();
    VERIFY_EQUAL(sceAgcGetRegisterDefaults(), block);
    VERIFY_EQUAL(block->context_count, 489);
    VERIFY_EQUAL(block->shader_count, 159);
    VERIFY_EQUAL(block->config_count, 55);
    VERIFY_EQUAL(block->index_count, 127);
    VERIFY_EQUAL(find_group(block, 0xE24F806D)->offset, 0x202);
    VERIFY_EQUAL(find_group(block, 0xE24F806D)->value, 0x00CC0010);
    VERIFY_EQUAL(block->shader[12][0].value, 0xFFFF0000);

    const struct agc_defaults *internal = sceAgcGetRegisterDefaults2Internal(8);
    VERIFY(internal->index_count == 22 && internal->config_count == 6);
    VERIFY_EQUAL(find_group(internal, 0xB994AD29)->value, 0x40000);

    /* Programs walk all the context records from the first group. */
    uint32_t values[0x400] = {0};
    for (uint32_t i = 0; i < block->context_count; i++)
        values[block->context[0][i].offset] = block->context[0][i].value;
    VERIFY_EQUAL(values[0x091], 0x40004000);
    VERIFY_EQUAL(values[0x1E7], 0x20010001);
    VERIFY_EQUAL(values[0x31E + 15 * 7], 0x48);
    VERIFY_EQUAL(values[0x3BF], 0x08C6C000);
}

struct header {
    struct agc_shader shader;
    struct agc_register records[2], specials[6];
    uint32_t semantics[3];
    void *user_data[7];
};

#define RELATIVE(field, target) at_address(offsetof(struct header, target) - offsetof(struct header, field))

static struct header make_header(uint8_t type, uint32_t address_register)
{
    return (struct header){.shader = {.magic = 0x34333231,
                                      .version = 0x18,
                                      .user_data = RELATIVE(shader.user_data, user_data),
                                      .shader_registers = RELATIVE(shader.shader_registers, records),
                                      .specials = RELATIVE(shader.specials, specials),
                                      .inputs = RELATIVE(shader.inputs, semantics),
                                      .outputs = RELATIVE(shader.outputs, semantics),
                                      .input_count = 3,
                                      .output_count = 3,
                                      .type = type,
                                      .shader_count = 2},
                           .records = {{address_register, 1}, {address_register + 1, 0}},
                           .specials = {{0x25B, 0x10080}, {0x2D5, 0x12010}, [5] = {0x262, 1}},
                           .user_data = {[4] = at_address(8)}};
}

static void shaders(void)
{
    struct header vertex = make_header(2, 0xC8);
    struct header pixel = make_header(1, 0x08);
    struct header compute = make_header(0, 0xC8);
    struct agc_shader *made = NULL;
    VERIFY_EQUAL(sceAgcCreateShader(&made, &compute, at_address(ADDRESS)), (int32_t)0x8A6C0005);
    VERIFY_EQUAL(sceAgcCreateShader(&made, &pixel, at_address(ADDRESS)), 0);
    VERIFY_EQUAL(sceAgcCreateShader(&made, &vertex, at_address(0x10200000000)), 0);
    VERIFY_EQUAL(made, &vertex);
    VERIFY_EQUAL(made->code, 0x10200000000);
    VERIFY_EQUAL(made->context_registers, NULL);
    VERIFY_EQUAL(made->outputs, vertex.semantics);
    VERIFY_EQUAL(vertex.user_data[4], &vertex.user_data[5]);
    VERIFY(vertex.records[0].value == 0x02000001 && vertex.records[1].value == 1);

    /* Id 12 is flat and in slot 2, id 10 in slot 0, and id 99 missing, with default 3. */
    memcpy(vertex.semantics, (const uint32_t[]){0x00A, 0x10B, 0x20C}, sizeof vertex.semantics);
    memcpy(pixel.semantics, (const uint32_t[]){0x40000C, 0x0A, 0x30000063}, sizeof pixel.semantics);
    struct agc_register context[34];
    struct agc_register config[3];
    const struct agc_register mapped[] = {{0x191, 0x402}, {0x192, 0}, {0x193, 0x320}, {0x194, 3}};
    const struct agc_register stages[] = {{0x1B0, 31}, {0x2D5, 0x12010}, {0x29B, 1}};
    const struct agc_register primitives[] = {{0x25B, 0x10080}, {0x262, 1}, {0x242, 3}};
    VERIFY_EQUAL(sceAgcLinkShaders(context, config, NULL, made, &pixel.shader, 3), 0);
    VERIFY_EQUAL(memcmp(context, mapped, sizeof mapped), 0);
    VERIFY_EQUAL(memcmp(context + 31, stages, sizeof stages), 0);
    VERIFY_EQUAL(memcmp(config, primitives, sizeof primitives), 0);
}

static void halves(void)
{
    struct header front = make_header(4, 0x8A), back = make_header(6, 0x88), pixel = make_header(1, 0x08);
    struct agc_register records[] = {{0x88, 0}, {0x89, 0}, {0xC8, 0}, {0xC9, 0}, {0x8A, 0x2C0000}},
                        scratch[5];
    struct agc_shader *made = NULL, whole;
    uint64_t size[2];
    back.shader.shader_registers = at_address((uint64_t)records - (uint64_t)&back.shader.shader_registers);
    back.shader.shader_count = COUNT(records);
    VERIFY_EQUAL(sceAgcCreateShader(&made, &front, at_address(0x10000000100)), 0);
    VERIFY_EQUAL(sceAgcCreateShader(&made, &back, at_address(ADDRESS)), 0);
    VERIFY(!sceAgcGetFusedShaderSize(size, &front.shader, made) && size[0] == sizeof scratch);
    VERIFY_EQUAL(sceAgcFuseShaderHalves(&whole, made, &front.shader, scratch), (int32_t)0x8A6C0008);
    VERIFY_EQUAL(sceAgcFuseShaderHalves(&whole, &front.shader, made, scratch), 0);
    const struct agc_register fused[] = {
        {0x88, 0x3123456}, {0x89, 0}, {0xC8, 1}, {0xC9, 1}, {0x8A, 0x2C0001}};
    VERIFY(whole.type == 2 && whole.shader_registers == scratch && !memcmp(scratch, fused, sizeof fused));

    /* A pair of halves, of which the output has only the low one. */
    struct agc_register context[34];
    VERIFY_EQUAL(sceAgcCreateShader(&made, &pixel, at_address(ADDRESS)), 0);
    back.semantics[0] = 0x100507;
    pixel.semantics[0] = 0x80300007;
    VERIFY_EQUAL(sceAgcLinkShaders(context, NULL, NULL, &whole, made, 4), 0);
    VERIFY_EQUAL(context[0].value, 0x3580005);
}

/* Gives a command buffer, and sixteen labels before it. */
static struct agc_buffer make_buffer(volatile uint32_t **labels)
{
    uint32_t *memory = map_shared(0, SCE_PAGE_SIZE);
    *labels = memory;
    return command_buffer(memory + 16, SCE_PAGE_SIZE / 4 - 16);
}

static void wait_for_one(struct agc_buffer *buffer, volatile uint32_t *label)
{
    sceAgcDcbWaitRegMem(buffer, 0, 3, 0, 0, (void *)label, 1, UINT32_MAX, 16);
}

static void labels(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    const uint32_t data[] = {11, 12};

    /* Two buffers in one call, the second of which calls a third. */
    uint32_t *called = sceAgcDcbWriteData(&buffer, 4, 0, (uint64_t)&label[4], data, 2, 0, 1);
    uint32_t *parts[] = {sceAgcDcbDmaData(&buffer, 0, 3, 0, (uint64_t)&label[4], 2, 0, 99, 12, 1, 1, 1),
                         sceAgcDcbJump(&buffer, 0, 0, called, 6)};
    VERIFY_EQUAL(sceAgcDriverSubmitMultiDcbs(parts, (const uint32_t[]){7, 4}, 2), 0);
    VERIFY_EQUAL(label[4], 0);

    /* This submission waits for that run. */
    buffer.bottom = buffer.up;
    add_fence(&buffer, &label[0], 1);
    wait_for_one(&buffer, &label[1]);
    add_fence(&buffer, &label[2], 1);
    submit(&buffer);
    VERIFY(label[4] == 11 && label[5] == 12 && label[6] == 99 && label[0] == 0);

    sceKernelUsleep(100000);
    VERIFY(label[0] == 1 && label[2] == 0);
    label[1] = 1;
    while (!label[2])
        continue;
    printf("done at %lu\n", sceKernelGetProcessTime());
}

static void events(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    struct sce_equeue *queue = NULL;
    struct sce_event event;
    int count = 0;
    VERIFY_EQUAL(sceKernelCreateEqueue(&queue, "graphics"), 0);
    VERIFY_EQUAL(sceAgcDriverAddEqEvent(queue, 0x40, &count), 0);
    sceAgcCbReleaseMem(&buffer, 0x28, 0, 0, 0, (void *)label, 1, 5, 0, 0, 2, 321);
    submit(&buffer);
    VERIFY_EQUAL(sceKernelWaitEqueue(queue, &event, 1, &count, NULL), 0);
    VERIFY(event.filter == -14 && event.user_data == &count && *label == 5);
    VERIFY_EQUAL(sceAgcDriverGetEqEventType(&event), 0x40);
    VERIFY_EQUAL(sceAgcDriverGetEqContextId(&event), 321);
    VERIFY_EQUAL(sceAgcDriverDeleteEqEvent(queue, 0x40), 0);
    VERIFY_EQUAL(sceAgcDriverDeleteEqEvent(queue, 0x40), (int32_t)0x80020002);
}

static void submit_compute(uint32_t queue, struct agc_buffer *buffer)
{
    VERIFY_EQUAL(
        sceAgcDriverSubmitAcb(
            queue, &(struct agc_submission){buffer->bottom, (uint32_t)(buffer->up - buffer->bottom), 0}),
        0);
    buffer->bottom = buffer->up;
}

/* The CPU releases queue 0x57, which releases the graphics queue, which releases 0x20. Queue 0x21 waits for
 * none. */
static void queues(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    struct sce_equeue *events = NULL;
    struct sce_event event;
    int count = 0;
    VERIFY(!sceKernelCreateEqueue(&events, "compute") && !sceAgcDriverAddEqEvent(events, 0x20, NULL));
    wait_for_one(&buffer, &label[1]);
    sceAgcCbReleaseMem(&buffer, 0x2F, 0, 0, 0, (void *)&label[2], 1, 1, 0, 0, 2, 9);
    submit_compute(0x20, &buffer);
    wait_for_one(&buffer, &label[0]);
    sceAgcCbReleaseMem(&buffer, 0x28, 0, 0, 0, (void *)&label[1], 1, 1, 0, 0, 2, 8);
    submit(&buffer);
    uint32_t *stall = sceAgcDcbRewind(&buffer, 0);
    add_fence(&buffer, &label[0], 1);
    submit_compute(0x57, &buffer);
    add_fence(&buffer, &label[3], 1);
    submit_compute(0x21, &buffer);

    sceKernelUsleep(100000);
    VERIFY(!label[0] && !label[1] && !label[2] && label[3]);
    stall[1] = 0x80000000;
    VERIFY_EQUAL(sceKernelWaitEqueue(events, &event, 1, &count, NULL), 0);
    VERIFY(label[2] && sceAgcDriverGetEqContextId(&event) == 9);
}

static void stuck_compute(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    wait_for_one(&buffer, &label[0]);
    submit_compute(0x23, &buffer);
    while (!label[1])
        continue;
}

/* Six frames in one submission. Only the labels keep a fill away from a buffer that has yet to be shown. */
static void flips(void)
{
    enum { BYTES = 0x10000, FRAMES = 6 };
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    char *targets = map_shared(0, 2 * (size_t)BYTES);
    int handle = open_display();
    VERIFY_EQUAL(register_buffers(handle, targets, 2, BYTES, SCE_VIDEO_FORMAT_BGRA8, SCE_VIDEO_TILED, 64, 64),
                 0);
    for (int frame = 1; frame <= FRAMES; frame++) {
        sceAgcDcbWaitUntilSafeForRendering(&buffer, (uint32_t)handle, frame % 2);
        sceAgcDcbDmaData(&buffer, 0, 3, 0, (uint64_t)&targets[frame % 2 ? BYTES : 0], 2, 0, (uint64_t)frame,
                         BYTES, 1, 1, 1);
        sceAgcDcbSetFlip(&buffer, (uint32_t)handle, frame % 2, SCE_FLIP_VSYNC, -frame);
    }
    submit(&buffer);
    struct sce_flip_status status = {0};
    while (status.count < FRAMES) {
        sceVideoOutWaitVblank(handle);
        sceVideoOutGetFlipStatus(handle, &status);
    }
    VERIFY_EQUAL(status.argument, -FRAMES);
}

static void stuck(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    wait_for_one(&buffer, &label[0]);
    add_fence(&buffer, &label[1], 1);
    submit(&buffer);
    while (!label[1])
        continue;
}

/* Exits without waiting, which must not hide the packet. */
static void unknown_packet(void)
{
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    *sceAgcCbNop(&buffer, 2) = 0xC000EE00;
    submit(&buffer);
    fputs("submitted\n", stderr);
}

/* The shader reads address 0 and writes nothing, so that the host need not wait for the device. */
static volatile uint32_t *submit_bad_shader(void)
{
    enum { PROGRAM = 0x20C, THREADS = 0x207 };
    /* s_load_dword s4, s[0:1]; s_waitcnt; a loop while s4 is not 0; s_endpgm */
    static const uint32_t code[] = {0xF4000100, 0xFA000000, 0xBF8CC07F, 0xBF068004, 0xBF84FFFF, 0xBF810000};
    volatile uint32_t *label = NULL;
    struct agc_buffer buffer = make_buffer(&label);
    uintptr_t address = (uintptr_t)memcpy(map_shared(0, SCE_PAGE_SIZE), code, sizeof code);
    sceAgcCbSetShRegisterRangeDirect(&buffer, PROGRAM, (const uint32_t[]){address >> 8, 0}, 2);
    sceAgcCbSetShRegisterRangeDirect(&buffer, THREADS, (const uint32_t[]){1, 1, 1}, 3);
    sceAgcCbDispatch(&buffer, 1, 1, 1, 0);
    add_fence(&buffer, label, 1);
    submit(&buffer);
    return label;
}

static void run_bad_shader(void)
{
    for (volatile uint32_t *label = submit_bad_shader(); !*label;)
        continue;
}

/* Touching a page that the GPU wrote shows the run in flight early. */
static void fetch_during_fault(void)
{
    volatile uint32_t *label = NULL, *filled = map_shared(0, 1 << 20);
    struct agc_buffer buffer = make_buffer(&label);
    sceAgcDcbDmaData(&buffer, 0, 3, 0, (uint64_t)filled, 2, 0, 7, 1 << 20, 1, 1, 1);
    add_fence(&buffer, label, 1);
    submit(&buffer);
    while (!*label)
        continue;
    fputs("filled\n", stderr);
    submit_bad_shader();
    VERIFY_EQUAL(filled[1 << 17], 7);
    fputs("went on\n", stderr);
}

static void print_after_fault(void)
{
    run_bad_shader();
    fputs("went on\n", stderr);
}

static void stuck_after_fault(void)
{
    run_bad_shader();
    stuck();
}

static void stack_buffer(void)
{
    uint32_t words[2];
    struct agc_buffer buffer = command_buffer(words, COUNT(words));
    sceAgcCbNop(&buffer, 2);
    submit(&buffer);
}

int main(int argc, char **argv)
{
    static const struct verify_part scenarios[] = {VERIFY_PART(builders),
                                                   VERIFY_PART(indirect_builders),
                                                   VERIFY_PART(patches),
                                                   VERIFY_PART(halves),
                                                   VERIFY_PART(queues),
                                                   VERIFY_PART(stuck_compute),
                                                   VERIFY_PART(full_buffer),
                                                   VERIFY_PART(defaults),
                                                   VERIFY_PART(shaders),
                                                   VERIFY_PART(labels),
                                                   VERIFY_PART(events),
                                                   VERIFY_PART(flips),
                                                   VERIFY_PART(stuck),
                                                   VERIFY_PART(unknown_packet),
                                                   VERIFY_PART(stack_buffer),
                                                   VERIFY_PART(run_bad_shader),
                                                   VERIFY_PART(print_after_fault),
                                                   VERIFY_PART(stuck_after_fault),
                                                   VERIFY_PART(fetch_during_fault),
                                                   {0}};
    return verify_main(argc, argv, scenarios);
}
