#include "gpu/cp/packets.h"

#include "core/base/log.h"
#include "core/memory/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FILLER = 2, COMMAND = 3 }; /* packet types */
enum { SCOUT_STEPS = 1 << 20 };   /* a chain may be endless */
#define SHORT_NOP 0xFFFF1000u

static const struct packet_kind {
    const char *name;
    syx_packet_handler *handler;
    uint32_t least_words;
    bool inert;
    bool orders; /* it waits or writes, which a scout must not */
    bool light;  /* the last draw's decoded state survives it */
} kinds[256] = {
    [0x10] = {"NOP", .inert = true},
    [0x11] = {"SET_BASE", syx_set_base, 3},
    [0x12] = {"CLEAR_STATE", syx_clear_state, 1},
    [0x13] = {"INDEX_BUFFER_SIZE", syx_index_buffer_size, 1},
    [0x15] = {"DISPATCH_DIRECT", syx_dispatch_direct, 4},
    [0x16] = {"DISPATCH_INDIRECT", syx_dispatch_indirect, 2},
    [0x1E] = {"ATOMIC_MEM", syx_atomic_mem, 7, .orders = true},
    [0x20] = {"SET_PREDICATION", syx_set_predication, 3, .orders = true},
    [0x22] = {"COND_EXEC", syx_cond_exec, 4, .orders = true},
    [0x24] = {"DRAW_INDIRECT", syx_draw_indirect, 4},
    [0x25] = {"DRAW_INDEX_INDIRECT", syx_draw_indirect, 4},
    [0x26] = {"INDEX_BASE", syx_index_base, 2},
    [0x27] = {"DRAW_INDEX_2", syx_draw_index_2, 5, .light = true},
    /* It governs register shadowing, which only the LOAD_*_REG packets would show. */
    [0x28] = {"CONTEXT_CONTROL", .inert = true},
    [0x2A] = {"INDEX_TYPE", syx_index_type, 1},
    [0x2C] = {"DRAW_INDIRECT_MULTI", syx_draw_indirect, 9},
    [0x2D] = {"DRAW_INDEX_AUTO", syx_draw_index_auto, 2, .light = true},
    [0x2F] = {"NUM_INSTANCES", syx_num_instances, 1, .light = true},
    [0x35] = {"DRAW_INDEX_OFFSET_2", syx_draw_index_offset_2, 4, .light = true},
    [0x37] = {"WRITE_DATA", syx_write_data, 3, .orders = true},
    [0x38] = {"DRAW_INDEX_INDIRECT_MULTI", syx_draw_indirect, 9},
    [0x3C] = {"WAIT_REG_MEM", syx_wait_reg_mem, 6, .orders = true},
    [0x3F] = {"INDIRECT_BUFFER", syx_indirect_buffer, 3},
    [0x40] = {"COPY_DATA", syx_copy_data, 5, .orders = true},
    [0x42] = {"PFP_SYNC_ME", syx_barrier, 1, .orders = true},
    [0x46] = {"EVENT_WRITE", syx_event_write, 1, .orders = true},
    [0x49] = {"RELEASE_MEM", syx_release_mem, 7, .orders = true},
    [0x50] = {"DMA_DATA", syx_dma_data, 6, .orders = true},
    [0x58] = {"ACQUIRE_MEM", syx_barrier, 6, .orders = true},
    [0x59] = {"REWIND", syx_rewind, 1, .orders = true},
    [0x63] = {"LOAD_SH_REG_INDEX", syx_load_sh_records, 4},
    [0x64] = {"LOAD_UCONFIG_REG_INDEX", syx_load_uconfig_records, 4},
    [0x69] = {"SET_CONTEXT_REG", syx_set_context_reg, 1},
    [0x76] = {"SET_SH_REG", syx_set_sh_reg, 1, .light = true},
    [0x79] = {"SET_UCONFIG_REG", syx_set_uconfig_reg, 1},
    [0x7A] = {"SET_UCONFIG_REG_INDEX", syx_set_uconfig_reg, 1},
    [0x8E] = {"GET_LOD_STATS", syx_get_lod_stats, 4},
    [0x93] = {"WAIT_REG_MEM64", syx_wait_reg_mem64, 8, .orders = true},
    [0x9B] = {"SET_SH_REG_INDEX", syx_set_sh_reg, 1},
    [0x9F] = {"LOAD_CONTEXT_REG_INDEX", syx_load_context_records, 4},
};

const char *syx_packet_name(const struct syx_packet *packet)
{
    return kinds[syx_bits(packet->header, 8, 15)].name;
}

static void advance(struct syx_stream *stream, uint32_t dwords)
{
    stream->address += UINT64_C(4) * dwords;
    stream->dwords -= dwords;
}

static int run_command(struct syx_processor *processor, struct syx_stream *stream,
                       const struct syx_packet *packet, const struct packet_kind *kind,
                       struct syx_error *error)
{
    if (packet->count >= stream->dwords)
        return syx_fail(error, SYX_CRASHED, "its %u words run past the end of the command buffer",
                        packet->count + 1);
    if (packet->count < kind->least_words)
        return syx_fail(error, SYX_CRASHED, "its body has %u words and needs %u", packet->count,
                        kind->least_words);
    processor->current = *stream;
    advance(stream, packet->count + 1);
    if (kind->inert || (kind->orders && processor->is_scout) ||
        (processor->predicated_off && syx_bit(packet->header, 0)))
        return 0;
    if (syx_mirror_read(processor->context->mirror, packet->address + 4, processor->body,
                        UINT64_C(4) * packet->count, error))
        return -1;
    for (struct syx_observer *observer = processor->shared->observers; observer && !processor->is_scout;
         observer = observer->next)
        if (observer->packet && observer->packet(observer, processor, packet, error))
            return -1;
    processor->fresh = false;
    processor->call_holds &= kind->light;
    int result = kind->handler(processor, packet, error);
    processor->call_holds &= kind->light;
    return result;
}

static int run_packet(struct syx_processor *processor, struct syx_stream *stream, struct syx_error *error)
{
    struct syx_packet packet = {.address = stream->address, .body = processor->body};
    if (syx_mirror_read(processor->context->mirror, packet.address, &packet.header, 4, error))
        return syx_fail_within(error, "command buffer");
    uint32_t type = syx_bits(packet.header, 30, 31), opcode = syx_bits(packet.header, 8, 15);
    if (type == FILLER || packet.header == SHORT_NOP) {
        advance(stream, 1);
        return 0;
    }
    if (type != COMMAND)
        return syx_fail(error, SYX_UNSUPPORTED, "unknown PM4 packet of type %u (header 0x%08X) at 0x%" PRIx64,
                        type, packet.header, packet.address);
    const struct packet_kind *kind = &kinds[opcode];
    if (!kind->name)
        return syx_fail(error, SYX_UNSUPPORTED, "unknown PM4 packet 0x%02X (header 0x%08X) at 0x%" PRIx64,
                        opcode, packet.header, packet.address);
    packet.count = syx_bits(packet.header, 16, 29) + 1;
    syx_log(SYX_LOG_GPU, SYX_LOG_DEBUG, "0x%" PRIx64 ": %s", packet.address, kind->name);
    if (run_command(processor, stream, &packet, kind, error))
        return syx_fail_within(error, "PM4 packet %s at 0x%" PRIx64, kind->name, packet.address);
    return 0;
}

static void begin_submission(struct syx_processor *processor)
{
    struct syx_stream *queue = processor->queue.items;
    processor->calls[processor->depth++] = queue[0];
    processor->fresh = true;
    memmove(queue, queue + 1, --processor->queue.count * sizeof *queue);
    processor->registers.config[GE_MULTI_PRIM_IB_RESET_EN] = 0;
}

static bool has_work(const struct syx_processor *processor)
{
    return processor->depth || processor->queue.count;
}

static int step(struct syx_processor *processor, struct syx_error *error)
{
    if (!processor->depth)
        begin_submission(processor);
    struct syx_stream *stream = &processor->calls[processor->depth - 1];
    if (stream->dwords)
        return run_packet(processor, stream, error);
    processor->depth--;
    return 0;
}

/* What it reads may yet be rewritten, so it is only a guess, and whatever stops it is no error. */
int syx_scout(struct syx_processor *processor, struct syx_error *error)
{
    processor->scouted = true;
    /* A fault of earlier shaders must not surface in the scout's reads, and be lost there. */
    if (syx_mirror_settle(processor->context->mirror, error))
        return -1;
    struct syx_processor *scout = memcpy(syx_alloc(1, sizeof *scout), processor, sizeof *scout);
    scout->is_scout = true;
    scout->queue.items = NULL;
    scout->queue.count = scout->queue.capacity = 0;
    for (size_t i = 0; i < processor->queue.count; i++)
        *SYX_PUSH(&scout->queue) = processor->queue.items[i];
    scout->calls[scout->depth - 1] = processor->current;
    struct syx_error unused;
    for (unsigned steps = 0; steps < SCOUT_STEPS && has_work(scout) && !step(scout, &unused);)
        steps++;
    free(scout->queue.items);
    free(scout);
    return 0;
}

int syx_processor_run(struct syx_processor *processor, struct syx_error *error)
{
    int goes_on =
        processor->waiting ? syx_test_wait(processor, &processor->wait, error) : has_work(processor);
    if (goes_on <= 0)
        return goes_on ? syx_fail_within(error, "%s", processor->wait_text) : 0;
    processor->waiting = processor->scouted = processor->call_holds = false;
    while (!processor->waiting && has_work(processor))
        if (step(processor, error))
            return -1;
    return syx_synchronise(processor, error) ? -1 : 1;
}

bool syx_processor_ready(const struct syx_processor *processor, const struct syx_memory *memory)
{
    const struct syx_wait *wait = &processor->wait;
    if (!processor->waiting)
        return has_work(processor);
    /* A label that only the GPU can reach never changes. One that has gone must be reported by a run. */
    if (!syx_memory_allows(memory, wait->address, wait->bytes, SYX_CPU_READ))
        return !syx_memory_allows(memory, wait->address, wait->bytes, SYX_GPU_READ);
    uint64_t value = 0;
    memcpy(&value, syx_guest_pointer(wait->address), wait->bytes);
    return syx_wait_holds(wait, value);
}

struct syx_processor *syx_processor_create(struct syx_gpu_context *context, struct syx_shared *shared,
                                           uint32_t number)
{
    struct syx_processor *processor = syx_alloc(1, sizeof *processor);
    processor->context = context;
    processor->shared = shared;
    processor->number = number;
    processor->index_count = UINT32_MAX;
    syx_registers_clear_context(&processor->registers);
    processor->registers.config[VGT_NUM_INSTANCES] = 1;
    processor->registers.config[GE_MAX_VTX_INDX] = UINT32_MAX;
    return processor;
}

void syx_processor_destroy(struct syx_processor *processor)
{
    free(processor->queue.items);
    free(processor);
}
