/* Packets that set registers and other state. */
#include "gpu/cp/packets.h"

#include "core/base/bits.h"

static const char *const space_names[SYX_SPACES] = {
    [SYX_SPACE_CONTEXT] = "context", [SYX_SPACE_SHADER] = "shader", [SYX_SPACE_CONFIG] = "user-config"};

static void store(struct syx_processor *processor, uint32_t *target, uint32_t value)
{
    *target = value;
    if (target == &processor->registers.config[SQ_THREAD_TRACE_USERDATA_3])
        processor->payload = syx_join((uint32_t)(processor->payload >> 32), value);
}

static int set(struct syx_processor *processor, enum syx_register_space space, uint32_t offset,
               uint32_t value, struct syx_error *error)
{
    if (offset >= SYX_SPACE_WORDS)
        return syx_fail(error, SYX_UNSUPPORTED, "unknown %s register 0x%X", space_names[space], offset);
    store(processor, &processor->registers.spaces[space][offset], value);
    return 0;
}

int syx_write_register(struct syx_processor *processor, uint32_t address, uint32_t value,
                       struct syx_error *error)
{
    uint32_t *target = syx_register_at(&processor->registers, address);
    if (!target)
        return syx_fail(error, SYX_UNSUPPORTED, "unknown register 0x%X", address);
    store(processor, target, value);
    return 0;
}

static int set_range(struct syx_processor *processor, enum syx_register_space space,
                     const struct syx_packet *packet, struct syx_error *error)
{
    uint32_t first = syx_bits(packet->body[0], 0, 15);
    for (uint32_t i = 1; i < packet->count; i++)
        if (set(processor, space, first + i - 1, packet->body[i], error))
            return -1;
    return 0;
}

static int load_records(struct syx_processor *processor, enum syx_register_space space,
                        const struct syx_packet *packet, struct syx_error *error)
{
    if (packet->body[2] != 0x80000000 || packet->body[0] & 1)
        return syx_fail(error, SYX_UNSUPPORTED, "a table that is not a list of records at an address");
    uint64_t address = syx_join(packet->body[0] & ~3u, packet->body[1]);
    struct {
        uint32_t offset, value;
    } records[256];
    for (uint32_t left = syx_bits(packet->body[3], 0, 13); left;) {
        uint32_t count = SYX_MIN(left, (uint32_t)SYX_COUNT(records));
        if (syx_mirror_read(processor->context->mirror, address, records, count * sizeof *records, error))
            return -1;
        for (uint32_t i = 0; i < count; i++) {
            bool placeholder = syx_bit(records[i].offset, 31);
            if (!placeholder &&
                set(processor, space, syx_bits(records[i].offset, 0, 27), records[i].value, error))
                return -1;
        }
        address += count * sizeof *records;
        left -= count;
    }
    return 0;
}

int syx_set_context_reg(struct syx_processor *processor, const struct syx_packet *packet,
                        struct syx_error *error)
{
    return set_range(processor, SYX_SPACE_CONTEXT, packet, error);
}

int syx_set_sh_reg(struct syx_processor *processor, const struct syx_packet *packet, struct syx_error *error)
{
    uint32_t first = syx_bits(packet->body[0], 0, 15);
    uint32_t user = first < SPI_SHADER_USER_DATA_GS_0 ? SPI_SHADER_USER_DATA_PS_0 : SPI_SHADER_USER_DATA_GS_0;
    processor->call_holds &= first >= user && first + packet->count - 1 <= user + SYX_USER_WORDS;
    return set_range(processor, SYX_SPACE_SHADER, packet, error);
}

int syx_set_uconfig_reg(struct syx_processor *processor, const struct syx_packet *packet,
                        struct syx_error *error)
{
    return set_range(processor, SYX_SPACE_CONFIG, packet, error);
}

int syx_load_context_records(struct syx_processor *processor, const struct syx_packet *packet,
                             struct syx_error *error)
{
    return load_records(processor, SYX_SPACE_CONTEXT, packet, error);
}

int syx_load_sh_records(struct syx_processor *processor, const struct syx_packet *packet,
                        struct syx_error *error)
{
    return load_records(processor, SYX_SPACE_SHADER, packet, error);
}

int syx_load_uconfig_records(struct syx_processor *processor, const struct syx_packet *packet,
                             struct syx_error *error)
{
    return load_records(processor, SYX_SPACE_CONFIG, packet, error);
}

int syx_clear_state(struct syx_processor *processor, const struct syx_packet *packet, struct syx_error *error)
{
    if (syx_bits(packet->body[0], 0, 3))
        return syx_fail(error, SYX_UNSUPPORTED, "pushing or popping the state");
    syx_registers_clear_context(&processor->registers);
    return 0;
}

int syx_index_base(struct syx_processor *processor, const struct syx_packet *packet, struct syx_error *error)
{
    (void)error;
    processor->index_base = syx_join(packet->body[0], packet->body[1] & 0xFFFF);
    return 0;
}

int syx_index_buffer_size(struct syx_processor *processor, const struct syx_packet *packet,
                          struct syx_error *error)
{
    (void)error;
    processor->index_count = packet->body[0];
    return 0;
}

int syx_index_type(struct syx_processor *processor, const struct syx_packet *packet, struct syx_error *error)
{
    return set(processor, SYX_SPACE_CONFIG, VGT_INDEX_TYPE, packet->body[0], error);
}

int syx_num_instances(struct syx_processor *processor, const struct syx_packet *packet,
                      struct syx_error *error)
{
    return set(processor, SYX_SPACE_CONFIG, VGT_NUM_INSTANCES, packet->body[0], error);
}
