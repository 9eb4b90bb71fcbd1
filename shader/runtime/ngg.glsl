/*
 * What the hardware does around an NGG shader: launch registers and exports.
 * A group is (draw, its number in the draw). Its item n has the input vertices from n * corners on.
 */
#ifndef SYX_NGG_GLSL
#define SYX_NGG_GLSL

#include "shader/runtime/batch.glsl"
#include "shader/runtime/memory.glsl"

uvec2 syx_ngg_group(const uint number)
{
    ConstantPairs spans = ConstantPairs(BATCH.spans);
    uint low = launch.words[SYX_WORD_FIRST];
    for (uint count = launch.words[SYX_WORD_SPANS]; count > 1u; count -= count / 2u)
        low += spans.at[low + count / 2u].x <= number ? count / 2u : 0u;
    const uvec2 span = spans.at[low];
    return uvec2(number < launch.words[SYX_WORD_GROUPS] ? span.y : SYX_NONE, number - span.x);
}

uint syx_ngg_user_data(const uvec2 group, const uint i)
{
    return DRAW(group.x).user_data[i];
}

uint ngg_items(const uvec2 group)
{
    const uint each = DRAW(group.x).group_items;
    return min(each, DRAW(group.x).items - group.y * each);
}

/* The output vertices that a full group has room for. */
uint ngg_vertices(const uvec2 group)
{
    return DRAW(group.x).group_items * DRAW(group.x).item_vertices;
}

uint ngg_first_vertex(const uvec2 group)
{
    const uint rows = 1u + DRAW(group.x).parameters + DRAW(group.x).positions;
    return DRAW(group.x).first_vertex + group.y * ngg_vertices(group) * rows;
}

/* The first of a thread's slots, and the one after its last. */
uvec2 ngg_slots(const uvec2 group, const uint thread)
{
    const uint each = DRAW(group.x).item_slots, copies = DRAW(group.x).copies;
    const uint first = DRAW(group.x).first_slot + (group.y * DRAW(group.x).group_items * each + thread) * copies;
    return uvec2(first, first + (thread < ngg_items(group) * each ? copies : 0u));
}

/* An item's primitive within its instance of the draw, that instance, and the geometry shader's. */
uvec3 ngg_item(const uvec2 group, const uint n)
{
    const uint number = DRAW(group.x).first_item + group.y * DRAW(group.x).group_items + min(n, ngg_items(group) - 1u);
    const uint each = DRAW(group.x).instance_items, invocations = DRAW(group.x).invocations;
    return uvec3(number % each / invocations, DRAW(group.x).first_instance + number / each, number % invocations);
}

/* Where a corner is among the draw's indices. A triangle keeps its winding and its provoking vertex. */
uint ngg_index_position(const uint draw, const uint primitive, const uint corner)
{
    const uint topology = DRAW(draw).topology, corners = DRAW(draw).corners;
    const bool last = (DRAW(draw).setup & SYX_SETUP_PROVOKING_LAST) != 0u;
    const uint odd_order = last ? 0x201u : 0x120u, order = corners == 3u && (primitive & 1u) != 0u ? odd_order : 0x3210u;
    const uint fan_corner = last ? corner : (corner + 1u) % 3u;
    const uint strip = primitive + (order >> 4u * corner & 3u);
    const uint fan = fan_corner == 0u ? 0u : primitive + fan_corner;
    return topology == SYX_TOPOLOGY_STRIP ? strip : topology == SYX_TOPOLOGY_FAN ? fan : corners * primitive + corner;
}

/* A thread's vertex index, or its entry in the batch's list. */
uvec2 ngg_vertex(const uvec2 group, const uint thread)
{
    const uint corners = DRAW(group.x).corners, bytes = DRAW(group.x).index_bytes;
    const uint position = ngg_index_position(group.x, ngg_item(group, thread / corners).x, thread % corners);
    uvec2 vertex = uvec2(bytes == 0u ? position : 0u, 0u);
    if (DRAW(group.x).topology >= SYX_TOPOLOGY_LISTED) {
        vertex = ConstantPairs(BATCH.list).at[DRAW(group.x).first_listed + position];
    } else if (position < DRAW(group.x).index_count) {
        const uint64_t address = DRAW(group.x).index_address + uint64_t(position) * bytes;
        const uint word = ConstantWords(syx_translate(address & ~3ul)).at[0];
        vertex.x = syx_bits(word >> 8u * (uint(address) & 3u), 0u, 8u * bytes - 1u);
    }
    return vertex;
}

/* The group has `waves` waves of `size` lanes. */
uint syx_ngg_sgpr(const uvec2 group, const uint i, const uint wave, const uint waves, const uint size)
{
    const uvec2 counts = ngg_items(group) * uvec2(DRAW(group.x).corners, 1u);
    const uvec2 lanes = min(counts - min(counts, wave * size), size);
    switch (i) {
    case 0u:
    case 1u:
        return unpackUint2x32(DRAW(group.x).ngg_pointer)[i];
    case 2u: /* a geometry shader is told the most vertices that it may emit */
        return counts.y * DRAW(group.x).item_vertices << 12 | counts.y << 22;
    case 3u:
        return lanes.x | lanes.y << 8 | wave << 24 | waves << 28;
    case 4u:
        return DRAW(group.x).ring_offset;
    case 6u:
    case 7u:
        return launch.words[SYX_WORD_SECOND_HALF + (i & 1u)];
    }
    return 0u;
}

/* Two of a primitive's corners, from `first`, as the shader finds them. */
uint ngg_corner_pair(const uvec2 group, const uint thread, const uint first)
{
    const uint corners = DRAW(group.x).corners;
    const uvec2 numbers = first + uvec2(0u, 1u);
    const uvec2 offsets = uvec2(lessThan(numbers, uvec2(corners))) * (corners * thread + numbers) * DRAW(group.x).vertex_step;
    return (offsets.x & 0xFFFFu) | offsets.y << 16;
}

uint syx_ngg_vgpr(const uvec2 group, const uint thread, const uint i)
{
    const uint EDGES = 0x700u, corners = DRAW(group.x).corners;
    const bool domain = DRAW(group.x).topology == SYX_TOPOLOGY_DOMAIN;
    if (i == 0u && (DRAW(group.x).setup & SYX_SETUP_PASSTHROUGH) != 0u)
        return (corners * thread * 0x100401u + 0x200400u) & (1u << 10u * min(corners, 3u)) - 1u;
    if (i == 0u || i == 1u || i == 4u)
        return ngg_corner_pair(group, thread, min(2u * i, 4u));
    if (i == 2u)
        return domain ? DRAW(group.x).first_patch + (ngg_vertex(group, thread * corners).x >> 24) : ngg_item(group, thread).x;
    if (i == 3u)
        return ngg_item(group, thread).z | EDGES;
    if (i == 8u && !domain)
        return ngg_item(group, thread / corners).y;
    const uvec2 vertex = ngg_vertex(group, thread);
    if (!domain)
        return i == 5u ? vertex.x + DRAW(group.x).index_offset : 0u;
    if (i <= 6u)
        return floatBitsToUint(float(vertex[i - 5u & 1u] & 0xFFFFFFu) * (1.0 / 65536.0));
    return (vertex.x >> 24) + (i == 8u ? DRAW(group.x).first_patch : 0u);
}

/* What a shader does not export must not depend on earlier batches. */
void syx_ngg_start(const uvec2 group, const uint thread)
{
    const uint vertices = ngg_vertices(group), rows = 1u + DRAW(group.x).parameters + DRAW(group.x).positions;
    [[dont_unroll]] for (uint row = 0u; row < rows && thread < vertices; row++)
        Quads(BATCH.vertices).at[ngg_first_vertex(group) + row * vertices + thread] = uvec4(0u);
    for (uvec2 slots = ngg_slots(group, thread); slots.x < slots.y; slots.x++)
        Quads(BATCH.exports).at[slots.x] = uvec4(NULL_PRIMITIVE, group.x, ngg_first_vertex(group), ngg_vertices(group));
}

void syx_ngg_export(const uvec2 group, const uint thread, const uint target, const uint enables, const uvec4 value)
{
    const uint POSITION = 12u, PRIMITIVE = 20u, PARAMETER = 32u;
    const uint vertices = ngg_vertices(group), parameters = DRAW(group.x).parameters;
    const uint row = target == POSITION ? 0u : target < PARAMETER ? parameters + target - POSITION : target - PARAMETER + 1u;
    const bool kept = target < PARAMETER ? target - POSITION <= DRAW(group.x).positions : row <= parameters;
    if (target == PRIMITIVE)
        for (uvec2 slots = ngg_slots(group, thread); slots.x < slots.y; slots.x++)
            Words(BATCH.exports).at[4u * slots.x] = value.x;
    if (kept && thread < vertices)
        Quads(BATCH.vertices).at[ngg_first_vertex(group) + row * vertices + thread] = enabled_channels(value, enables);
}

#endif
