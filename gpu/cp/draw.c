/* Draw packets, and the primitives that their indices make. */
#include "gpu/cp/packets.h"

#include "gpu/cp/limits.h"
#include "gpu/cp/pipeline.h"

#include <stdlib.h>

enum { SOURCE_INDICES = 0, SOURCE_AUTO = 2, PATCHES = 9, STAGE_HULL = 2, STAGE_GEOMETRY = 5 };

static const struct syx_limit limits[] = {
    {SYX_CX(VGT_SHADER_STAGES_EN), 0x180000, 0, "mesh shaders"},
    {SYX_CX(VGT_SHADER_STAGES_EN), 0x2000, 0x2000, "vertex shaders that are not NGG"},
    {SYX_CX(VGT_STRMOUT_CONFIG), 0xF, 0, "stream output"},
    {SYX_UC(GE_MIN_VTX_INDX), ~0u, 0, "a least vertex index"},
    {SYX_UC(GE_MAX_VTX_INDX), ~0u, ~0u, "a greatest vertex index"},
    {SYX_UC(GE_STEREO_CNTL), 0x100, 0, "stereo"},
    {SYX_UC(GE_USER_VGPR_EN), 0x7, 0, "user VGPRs"},
};

static int read_assembly(const struct syx_registers *registers, struct syx_assembly *assembly,
                         struct syx_error *error)
{
    const uint32_t *context = registers->context;
    uint32_t type = syx_bits(registers->config[VGT_PRIMITIVE_TYPE], 0, 5),
             stages = context[VGT_SHADER_STAGES_EN];
    *assembly =
        (struct syx_assembly){syx_topology_of(type, syx_bits(context[VGT_LS_HS_CONFIG], 8, 13)),
                              syx_bit(stages, STAGE_GEOMETRY), syx_bit(context[PA_SU_SC_MODE_CNTL], 19)};
    if (!assembly->topology.corners || (type == PATCHES) != syx_bit(stages, STAGE_HULL))
        return syx_fail(error, SYX_UNSUPPORTED,
                        "not implemented: VGT_PRIMITIVE_TYPE 0x%X with VGT_SHADER_STAGES_EN 0x%08X", type,
                        stages);
    return 0;
}

/* `out` starts as zeros. The indices are read to its start, and widened from the last. */
static int read_indices(struct syx_mirror *mirror, const struct syx_indices *indices, uint32_t *out,
                        struct syx_error *error)
{
    size_t bytes = indices->bytes, count = SYX_MIN(indices->count, indices->available);
    for (uint32_t i = 0; !bytes && i < indices->count; i++)
        out[i] = i;
    if (!bytes || !count)
        return 0;
    if (syx_mirror_read(mirror, indices->address, out, bytes * count, error))
        return -1;
    while (count--) {
        uint32_t index = 0;
        memcpy(&index, (const uint8_t *)out + bytes * count, bytes);
        out[count] = index;
    }
    return 0;
}

static bool restarts(const struct syx_registers *registers, const struct syx_indices *indices)
{
    return indices->bytes && syx_bit(registers->config[GE_MULTI_PRIM_IB_RESET_EN], 0);
}

static int list_corners(struct syx_processor *processor, const struct syx_assembly *assembly,
                        const struct syx_indices *indices, struct syx_corners *out, struct syx_error *error)
{
    const struct syx_registers *registers = &processor->registers;
    const struct syx_topology *topology = &assembly->topology;
    if ((uint64_t)syx_topology_primitives(topology, indices->count) * topology->corners > SYX_MOST_CORNERS)
        return syx_fail(error, SYX_UNSUPPORTED,
                        "not implemented: more than %d corners with restarts or of VGT_PRIMITIVE_TYPE 0x%X",
                        SYX_MOST_CORNERS, topology->type);
    uint32_t restart = registers->context[VGT_MULTI_PRIM_IB_RESET_INDX];
    if (indices->bytes && !syx_bit(registers->config[GE_MULTI_PRIM_IB_RESET_EN], 1))
        restart = syx_bits(restart, 0, 8 * indices->bytes - 1);
    uint32_t *values = syx_alloc(indices->count, sizeof *values);
    int result = read_indices(processor->context->mirror, indices, values, error);
    for (uint32_t start = 0, end = 0; !result && start < indices->count; start = ++end) {
        while (end < indices->count && (values[end] != restart || !restarts(registers, indices)))
            end++;
        syx_assemble(assembly, values + start, end - start, out);
    }
    free(values);
    return result;
}

static int read_state(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    static syx_state_reader *const readers[] = {syx_read_colour, syx_read_depth,      syx_read_samples,
                                                syx_read_setup,  syx_find_ngg_shader, syx_find_pixel_shader};
    const uint32_t *context = processor->registers.context;
    if (SYX_CHECK_LIMITS(&processor->registers, limits, error))
        return -1;
    for (size_t i = 0; i < SYX_COUNT(readers); i++)
        if (readers[i](processor, call, error))
            return -1;
    return syx_use_border_colours(processor, &context[TA_BC_BASE_ADDR], error);
}

static int draw_primitives(struct syx_processor *processor, struct syx_draw_call *call, uint32_t primitives,
                           struct syx_error *error)
{
    if ((uint64_t)primitives * call->draw.invocations > INT32_MAX)
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: 2^31 primitives or more in an instance");
    call->draw.instance_items = primitives * call->draw.invocations;
    processor->shared->shaders_wrote |= call->ngg.writes_memory || call->pixel.writes_memory;
    return syx_rasteriser_draw(processor->shared->rasteriser, call, error);
}

/* Shaders follow the common topologies by themselves. For the rest, and for restarts, the host lists each
 * corner. */
static int draw_listed(struct syx_processor *processor, struct syx_draw_call *call,
                       const struct syx_assembly *assembly, const struct syx_indices *indices,
                       struct syx_error *error)
{
    struct syx_corners list = {0};
    call->list = &list;
    call->draw.topology = SYX_TOPOLOGY_LISTED;
    int result = processor->is_scout ? 0 : list_corners(processor, assembly, indices, &list, error);
    if (!result && assembly->topology.type == PATCHES)
        result = syx_draw_patches(processor, call, error);
    else if (!result)
        result = draw_primitives(processor, call, (uint32_t)(list.count / call->draw.corners), error);
    call->list = NULL;
    free(list.items);
    return result;
}

static void set_arguments(struct syx_processor *processor, const struct syx_indices *indices)
{
    struct syx_draw_call *call = &processor->call;
    call->draw.number = processor->work.number;
    call->draw.index_address = indices->address;
    call->draw.index_bytes = indices->bytes;
    call->draw.index_count = indices->available;
    /* The hardware draws one instance when asked for none. */
    call->instances = SYX_MAX(processor->registers.config[VGT_NUM_INSTANCES], 1);
}

/* Most draws differ from the one before only in their indices and user data. Returns 1 if this is one. */
static int repeat_state(struct syx_processor *processor, const struct syx_indices *indices,
                        struct syx_error *error)
{
    struct syx_draw_call *call = &processor->call;
    const uint32_t *shader = processor->registers.shader;
    uint32_t forms = call->texture_forms;
    set_arguments(processor, indices);
    memcpy(call->draw.user_data, &shader[SPI_SHADER_USER_DATA_GS_0], SYX_USER_WORDS * sizeof *shader);
    memcpy(call->draw.user_data + SYX_USER_WORDS, &shader[SPI_SHADER_USER_DATA_PS_0],
           SYX_USER_WORDS * sizeof *shader);
    call->repeats = true;
    if (call->trace && syx_find_textures(processor, call, error))
        return -1;
    return call->texture_forms == forms;
}

/* A listed draw or an observer may synchronise, and user data may say where a shader's second half is. */
static int find_state(struct syx_processor *processor, const struct syx_assembly *assembly,
                      const struct syx_indices *indices, bool listed, struct syx_error *error)
{
    const struct syx_topology *topology = &assembly->topology;
    struct syx_draw_call *call = &processor->call;
    bool plain = !listed && !processor->shared->observers && !processor->is_scout;
    int repeated = plain && processor->call_holds ? repeat_state(processor, indices, error) : 0;
    if (repeated)
        return repeated < 0 ? -1 : 0;
    *call = (struct syx_draw_call){
        .draw = {.index_offset = processor->registers.config[GE_INDX_OFFSET],
                 .topology = topology->form,
                 .corners = topology->type == PATCHES
                                ? syx_tessellated_corners(processor->registers.context)
                                : syx_topology_corners(topology, assembly->neighbours)}};
    set_arguments(processor, indices);
    int result = read_state(processor, call, error);
    processor->call_holds = !result && plain && !call->ngg.second_half;
    return result;
}

int syx_draw(struct syx_processor *processor, const struct syx_indices *indices, uint32_t initiator,
             struct syx_error *error)
{
    const struct syx_registers *registers = &processor->registers;
    if (syx_bits(initiator, 0, 1) != (indices->bytes ? SOURCE_INDICES : SOURCE_AUTO) || syx_bit(initiator, 6))
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: the draw initiator 0x%08X", initiator);
    if (processor->number != SYX_GRAPHICS_QUEUE)
        return syx_fail(error, SYX_CRASHED, "a compute queue cannot draw");
    syx_work_start(processor, SYX_WORK_DRAW);
    struct syx_assembly assembly;
    if (read_assembly(registers, &assembly, error))
        return -1;
    uint32_t primitives = syx_topology_primitives(&assembly.topology, indices->count);
    if (!primitives)
        return 0;
    processor->work.call = &processor->call;
    bool listed = assembly.topology.form == SYX_TOPOLOGY_LISTED || restarts(registers, indices);
    int result =
        find_state(processor, &assembly, indices, listed, error) ? -1 : syx_work_before(processor, error);
    if (!result && listed)
        result = draw_listed(processor, &processor->call, &assembly, indices, error);
    else if (!result && !processor->is_scout)
        result = draw_primitives(processor, &processor->call, primitives, error);
    result = result ? -1 : syx_work_after(processor, error);
    processor->work.call = NULL;
    return result;
}

int syx_draw_indexed(struct syx_processor *processor, struct syx_indices indices, uint32_t first,
                     uint32_t initiator, struct syx_error *error)
{
    static const uint32_t index_bytes[] = {2, 4, 1, 0};
    uint32_t type = processor->registers.config[VGT_INDEX_TYPE];
    indices.bytes = index_bytes[syx_bits(type, 0, 1)];
    if (!indices.bytes || syx_bits(type, 2, 3))
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: VGT_INDEX_TYPE 0x%08X", type);
    indices.address = syx_align_down(indices.address, indices.bytes) + (uint64_t)first * indices.bytes;
    return syx_draw(processor, &indices, initiator, error);
}

int syx_draw_index_auto(struct syx_processor *processor, const struct syx_packet *packet,
                        struct syx_error *error)
{
    return syx_draw(processor, &(struct syx_indices){.count = packet->body[0]}, packet->body[1], error);
}

int syx_draw_index_2(struct syx_processor *processor, const struct syx_packet *packet,
                     struct syx_error *error)
{
    const uint32_t *body = packet->body;
    struct syx_indices indices = {
        .address = syx_join(body[1], body[2] & 0xFFFF), .count = body[3], .available = body[0]};
    return syx_draw_indexed(processor, indices, 0, body[4], error);
}

/* libSceAgc passes the draw's own count as the number available, so that number starts at the offset. */
int syx_draw_index_offset_2(struct syx_processor *processor, const struct syx_packet *packet,
                            struct syx_error *error)
{
    const uint32_t *body = packet->body;
    struct syx_indices indices = {.address = processor->index_base, .count = body[2], .available = body[0]};
    return syx_draw_indexed(processor, indices, body[1], body[3], error);
}
