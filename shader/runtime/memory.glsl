/* Guest addresses to device addresses. A translation holds to the end of its 16 KiB page and no further. */
#ifndef SYX_MEMORY_GLSL
#define SYX_MEMORY_GLSL

#include "shader/runtime/common.glsl"
#include "shader/runtime/page_table.h"

uvec4 page_entry(const uint64_t guest)
{
    const uvec2 halves = unpackUint2x32(guest);
    const uint root = min(min(halves.y, 0xFFFFu) << 32 - SYX_LEAF_SHIFT | halves.x >> SYX_LEAF_SHIFT, SYX_ROOT_LAST);
    const uint leaf = ConstantWords(launch.page_table).at[root];
    return ConstantQuads(launch.page_table).at[leaf + (halves.x >> SYX_PAGE_SHIFT & SYX_LEAF_ENTRIES - 1u)];
}

uint page_offset(const uint64_t guest)
{
    return uint(guest) & (1u << SYX_PAGE_SHIFT) - 1u;
}

/* `run` is the entry's count for this kind of access, and `report` its word in syx_status. */
uint64_t page_resolve(const uint64_t guest, const uvec4 entry, const uint run, const uint report)
{
    if (run == 0u) {
        const uvec2 where = unpackUint2x32(guest >> SYX_FAULT_SHIFT);
        atomicMin(Words(launch.status).at[report], where.y == 0u ? min(where.x, SYX_NONE - 1u) : SYX_NONE - 1u);
    }
    return (run == 0u ? launch.status + SYX_DUMMY_OFFSET : packUint2x32(entry.xy)) + page_offset(guest);
}

/* Most writes find their bit set, and a load is far cheaper than an atomic that many lanes share. */
void page_mark(const uint physical, const bool writable)
{
    Words written = Words(launch.status + SYX_WRITTEN_OFFSET);
    const uint within = physical / SYX_WRITTEN_LINES, word = physical % SYX_WRITTEN_LINES * 32u + within / 32u;
    const uint bit = uint(writable) << (within & 31u);
    if ((~written.at[word] & bit) != 0u)
        atomicOr(written.at[word], bit);
}

uint64_t window_offset(const uint64_t guest)
{
    return guest - (uint64_t(launch.window_page) << SYX_PAGE_SHIFT);
}

/* If so, the SYX_LONGEST_ACCESS bytes from here are. */
bool in_window(const uint64_t guest)
{
    return window_offset(guest) < launch.window_bytes;
}

uint window_page(const uint64_t guest)
{
    return launch.window_physical_page + (uint(window_offset(guest)) >> SYX_PAGE_SHIFT);
}

uint64_t table_address(const uint64_t guest, const bool writes)
{
    const uvec4 entry = page_entry(guest);
    return page_resolve(guest, entry, writes ? entry.z >> 16 : entry.z & SYX_MAX_RUN, uint(writes));
}

uint64_t table_address_to_write(const uint64_t guest)
{
    const uvec4 entry = page_entry(guest);
    page_mark(entry.w, entry.z >> 16 != 0u);
    return page_resolve(guest, entry, entry.z >> 16, 1u);
}

uint64_t page_range(const uint64_t guest, const uint64_t size, const uvec4 entry, const uint run)
{
    const bool fits = run != 0u && size <= uint64_t((run << SYX_PAGE_SHIFT) - page_offset(guest));
    return fits ? packUint2x32(entry.xy) + page_offset(guest) : uint64_t(0);
}

/* These three report a bad address in syx_status, and then give a harmless one. */

uint64_t syx_translate(const uint64_t guest)
{
    uint64_t address = guest + launch.window_shift;
    if (!in_window(guest))
        address = table_address(guest, false);
    return address;
}

/* For a write that the host declares with syx_mirror_mark_written. */
uint64_t syx_translate_target(const uint64_t guest)
{
    uint64_t address = guest + launch.window_shift;
    if (!in_window(guest))
        address = table_address(guest, true);
    return address;
}

uint64_t syx_translate_write(const uint64_t guest)
{
    uint64_t address = guest + launch.window_shift;
    if (in_window(guest))
        page_mark(window_page(guest), true);
    else
        address = table_address_to_write(guest);
    return address;
}

/* These two translate a whole range at once. If it is not contiguous and allowed they give 0, and no report. */

uint64_t syx_translate_range(const uint64_t guest, const uint64_t size)
{
    const uvec4 entry = page_entry(guest);
    return page_range(guest, size, entry, entry.z & SYX_MAX_RUN);
}

/* Each page written through this one needs syx_mark_written, or the host's word. */
uint64_t syx_translate_target_range(const uint64_t guest, const uint64_t size)
{
    const uvec4 entry = page_entry(guest);
    return page_range(guest, size, entry, entry.z >> 16);
}

void syx_mark_written(const uint64_t guest)
{
    const uvec4 entry = page_entry(guest);
    page_mark(entry.w, entry.z >> 16 != 0u);
}

#endif
