#include "hle/agc/commands.h"

#include "hle/agc/pm4.h"

static bool has_room(const struct syx_commands *commands, uint32_t words)
{
    return commands->down - commands->up >= (int64_t)words + commands->reserved;
}

uint32_t *syx_commands_reserve(struct syx_commands *commands, uint32_t words)
{
    if (!has_room(commands, words)) {
        if (!commands->on_full)
            return NULL;
        /* The callback returns a bool, of which only the low byte is defined. */
        uint8_t grown = (uint8_t)SYX_CALL_GUEST(commands->on_full, (uint64_t)commands,
                                                (uint64_t)words + commands->reserved, commands->user_data);
        if (!grown || !has_room(commands, words))
            return NULL;
    }
    commands->up += words;
    /* The GPU's thread read these lines last, and each call would wait to get one back. */
    __asm__("prefetchw 256(%0)" : : "r"(commands->up));
    return commands->up - words;
}

uint32_t *syx_packet_write(uint32_t *to, uint32_t opcode, const uint32_t *body, uint32_t count)
{
    to[0] = syx_packet_header(opcode, count + 1);
    memcpy(to + 1, body, count * sizeof *body);
    return to + 1 + count;
}

uint32_t *syx_packet_write_tag(uint32_t *to, const uint32_t *body, uint32_t count)
{
    to[0] = syx_packet_header(SYX_PM4_SET_UCONFIG_REG, count + 2) | SYX_TAG_PACKET;
    to[1] = SYX_TAG_REGISTER;
    memcpy(to + 2, body, count * sizeof *body);
    return to + 2 + count;
}

uint32_t *syx_commands_add(struct syx_commands *commands, uint32_t opcode, const uint32_t *body,
                           uint32_t count)
{
    uint32_t *packet = syx_commands_reserve(commands, count + 1);
    if (packet)
        syx_packet_write(packet, opcode, body, count);
    return packet;
}
