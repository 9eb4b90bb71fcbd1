/* Draws and dispatches whose arguments are in memory. The host reads those once earlier work has ended. */
#include "gpu/cp/packets.h"

#include "gpu/cp/pipeline.h"

enum { NO_LOCATION = 0x280, SHADER_SPACE = 0x2C00, MULTI_WORDS = 9 };
enum { DRAW_INDEX_INDIRECT = 0x25, DRAW_INDEX_INDIRECT_MULTI = 0x38 };

int syx_set_base(struct syx_processor *processor, const struct syx_packet *packet, struct syx_error *error)
{
    if (syx_bits(packet->body[0], 0, 3) != 1)
        return syx_fail(error, SYX_UNSUPPORTED, "base %u", syx_bits(packet->body[0], 0, 3));
    *(syx_bit(packet->header, 1) ? &processor->dispatch_base : &processor->draw_base) =
        syx_packet_address(&packet->body[1]);
    return 0;
}

/* Draws in the batch end it only if they write memory, so that a run of indirect draws shares one. */
static int read_arguments(struct syx_processor *processor, uint64_t address, uint32_t *out, size_t count,
                          struct syx_error *error)
{
    if (processor->shared->shaders_wrote)
        return syx_read_after_work(processor, address, out, count * sizeof *out, error);
    return syx_mirror_read(processor->context->mirror, address, out, count * sizeof *out, error);
}

static int tell_shader(struct syx_processor *processor, bool wanted, uint32_t location, uint32_t value,
                       struct syx_error *error)
{
    location &= 0xFFFF;
    return wanted && location && location != NO_LOCATION
               ? syx_write_register(processor, SHADER_SPACE + location, value, error)
               : 0;
}

/* The arguments are Vulkan's: the count, the instances, the first index if any, the first vertex and
 * instance. */
static int draw_one(struct syx_processor *processor, const struct syx_packet *packet, uint64_t address,
                    struct syx_error *error)
{
    uint32_t opcode = syx_bits(packet->header, 8, 15), arguments[5];
    const uint32_t *body = packet->body, initiator = body[packet->count < MULTI_WORDS ? 3 : 8];
    bool indexed = opcode == DRAW_INDEX_INDIRECT || opcode == DRAW_INDEX_INDIRECT_MULTI;
    if (read_arguments(processor, address, arguments, 4 + indexed, error) ||
        tell_shader(processor, true, body[1], arguments[2 + indexed], error) ||
        tell_shader(processor, true, body[2], arguments[3 + indexed], error) ||
        tell_shader(processor, indexed && syx_bits(body[2], 27, 28), body[1] >> 16, arguments[2], error))
        return -1;
    /* A scout goes on, since the arguments may not have been written yet. */
    if (!arguments[1] && !processor->is_scout)
        return 0;
    processor->call_holds = false; /* the arguments may have gone to any register */
    processor->registers.config[VGT_NUM_INSTANCES] = arguments[1];
    struct syx_indices indices = {.count = processor->is_scout ? 64 : arguments[0]};
    /* libSceAgc gives every indirect draw the automatic source, so the opcode decides. */
    if (!indexed)
        return syx_draw(processor, &indices, (initiator & ~3U) | 2, error);
    indices.address = processor->index_base;
    indices.available = processor->index_count - SYX_MIN(processor->index_count, arguments[2]);
    return syx_draw_indexed(processor, indices, arguments[2], initiator & ~3U, error);
}

int syx_draw_indirect(struct syx_processor *processor, const struct syx_packet *packet,
                      struct syx_error *error)
{
    const uint32_t *body = packet->body;
    uint64_t address = processor->draw_base + body[0];
    if (packet->count < MULTI_WORDS || processor->is_scout)
        return draw_one(processor, packet, address, error);
    uint32_t count = body[4];
    if (syx_bit(body[3], 30) && read_arguments(processor, syx_packet_address(&body[5]), &count, 1, error))
        return -1;
    for (uint32_t i = 0; i < SYX_MIN(count, body[4]); i++)
        if (tell_shader(processor, syx_bit(body[3], 31), body[3], i, error) ||
            draw_one(processor, packet, address + (uint64_t)i * body[7], error))
            return -1;
    return 0;
}

/* The graphics queue's form has an offset, and the compute queues' an address. */
int syx_dispatch_indirect(struct syx_processor *processor, const struct syx_packet *packet,
                          struct syx_error *error)
{
    bool absolute = packet->count > 2;
    uint32_t direct[4] = {1, 1, 1, packet->body[absolute ? 2 : 1]};
    uint64_t address =
        absolute ? syx_packet_address(packet->body) : processor->dispatch_base + packet->body[0];
    if (!processor->is_scout && read_arguments(processor, address, direct, 3, error))
        return -1;
    return syx_dispatch_direct(processor, &(struct syx_packet){.body = direct, .count = SYX_COUNT(direct)},
                               error);
}
