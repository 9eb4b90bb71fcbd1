/* A recompiled shader's loads, stores and atomics. Each address is aligned to its element. */
#ifndef SYX_ACCESS_GLSL
#define SYX_ACCESS_GLSL

#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require

#include "shader/runtime/atomics.h"
#include "shader/runtime/memory.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 1) buffer Byte {
    uint8_t value;
};
layout(buffer_reference, scalar, buffer_reference_align = 2) buffer Short {
    uint16_t value;
};
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer SignedWord {
    int value;
};
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Long {
    uint64_t value;
};
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer SignedLong {
    int64_t value;
};

/*
 * Where an access through the V# `v` goes: the address in x and y, the bytes from one of its words to the
 * next in z, and the bytes that are in range from there in w.
 */
uvec4 syx_buffer_locate(const uvec4 v, const uint given_index, const uint offset, const uint scalar_offset,
                        const uint lane)
{
    const uint stride = syx_bits(v.y, 16u, 29u);
    const uint index = given_index + syx_bits(v.w, 23u, 23u) * lane;
    const bool swizzled = v.y >> 31 != 0u;
    const uint shift = swizzled ? 3u + syx_bits(v.w, 21u, 22u) : 0u;
    const uint row = index >> shift;
    const uint within = ((row * stride + (offset & ~3u)) << shift) + 4u * (index - (row << shift)) + (offset & 3u);

    const uint check = syx_bits(v.w, 28u, 29u);
    const uint after_scalar = v.z - min(v.z, scalar_offset);
    const uint by_offset = after_scalar - min(after_scalar, within);
    const uint in_record = check == 0u ? stride - min(stride, offset) : SYX_NONE;
    const uint by_index = (check == 2u ? 0u : index) < v.z ? in_record : 0u;

    const uint64_t base = packUint2x32(uvec2(v.x, v.y & 0xFFFFu)) + scalar_offset;
    return uvec4(unpackUint2x32(base + within), 4u << shift, check == 3u ? by_offset : by_index);
}

/* The words of one access lie in at most two pages. This moves those in the second, where `last` is the last. */
u64vec4 split_access(const uint64_t guest, const u64vec4 at, const uvec4 offsets, const uint64_t last)
{
    return mix(at, last - (offsets.w - offsets), greaterThanEqual(page_offset(guest) + offsets, uvec4(1u << SYX_PAGE_SHIFT)));
}

bool crosses_page(const uint64_t guest, const uint count, const uint reach)
{
    return count > 1u && page_offset(guest) + reach >= 1u << SYX_PAGE_SHIFT;
}

/* `count` words, a constant, that are `step` bytes apart. Only the first `valid`, at least one, are touched. */
uvec4 syx_load(const uint64_t guest, const uint step, const uint count, const uint valid)
{
    const uint reach = (valid - 1u) * step;
    const uvec4 offsets = min(uvec4(0u, 1u, 2u, 3u) * step, reach);
    u64vec4 at = syx_translate(guest) + offsets;
    [[dont_flatten]] if (crosses_page(guest, count, reach))
        at = split_access(guest, at, offsets, table_address(guest + reach, false));
    uvec4 words = uvec4(Words(at.x).at[0], 0u, 0u, 0u);
    if (count > 1u)
        words.y = Words(at.y).at[0];
    if (count > 2u)
        words.z = Words(at.z).at[0];
    if (count > 3u)
        words.w = Words(at.w).at[0];
    return mix(uvec4(0u), words, lessThan(uvec4(0u, 1u, 2u, 3u), uvec4(valid)));
}

void syx_store(const uint64_t guest, const uint step, const uint count, const uint valid, const uvec4 words)
{
    const uint reach = (valid - 1u) * step;
    const uvec4 offsets = min(uvec4(0u, 1u, 2u, 3u) * step, reach);
    u64vec4 at = syx_translate_write(guest) + offsets;
    [[dont_flatten]] if (crosses_page(guest, count, reach))
        at = split_access(guest, at, offsets, table_address_to_write(guest + reach));
    Words(at.x).at[0] = words.x;
    if (count > 1u && valid > 1u)
        Words(at.y).at[0] = words.y;
    if (count > 2u && valid > 2u)
        Words(at.z).at[0] = words.z;
    if (count > 3u && valid > 3u)
        Words(at.w).at[0] = words.w;
}

void syx_store8(const uint64_t guest, const uint value)
{
    Byte(syx_translate_write(guest)).value = uint8_t(value);
}

void syx_store16(const uint64_t guest, const uint value)
{
    Short(syx_translate_write(guest)).value = uint16_t(value);
}

/* Atomics take a device address, and `kind` is a constant. */
#define ATOMIC(target, signed_target, unsigned_type, signed_type)           \
    unsigned_type old;                                                      \
    if (kind == SYX_ATOMIC_SWAP)                                            \
        old = atomicExchange(target, value);                                \
    else if (kind == SYX_ATOMIC_COMPARE_SWAP)                               \
        old = atomicCompSwap(target, expected, value);                      \
    else if (kind == SYX_ATOMIC_ADD)                                        \
        old = atomicAdd(target, value);                                     \
    else if (kind == SYX_ATOMIC_SMIN)                                       \
        old = unsigned_type(atomicMin(signed_target, signed_type(value)));  \
    else if (kind == SYX_ATOMIC_SMAX)                                       \
        old = unsigned_type(atomicMax(signed_target, signed_type(value)));  \
    else if (kind == SYX_ATOMIC_UMIN)                                       \
        old = atomicMin(target, value);                                     \
    else if (kind == SYX_ATOMIC_UMAX)                                       \
        old = atomicMax(target, value);                                     \
    else if (kind == SYX_ATOMIC_AND)                                        \
        old = atomicAnd(target, value);                                     \
    else if (kind == SYX_ATOMIC_OR)                                         \
        old = atomicOr(target, value);                                      \
    else                                                                    \
        old = atomicXor(target, value);                                     \
    return old

uint syx_atomic32(const uint64_t address, const uint kind, const uint value, const uint expected)
{
    ATOMIC(Words(address).at[0], SignedWord(address).value, uint, int);
}

uint64_t syx_atomic64(const uint64_t address, const uint kind, const uint64_t value, const uint64_t expected)
{
    ATOMIC(Long(address).value, SignedLong(address).value, uint64_t, int64_t);
}

#undef ATOMIC

/* What a kind that devices lack makes of `old`. Floats are compared by their bits, so denormals count. */
uint64_t atomic_result(const uint kind, const bool wide, const uint64_t old, const uint64_t value,
                       const uint64_t expected)
{
    const uint64_t sign_bit = wide ? 1ul << 63 : 1ul << 31;
    const uint64_t infinity = wide ? 0x7FFul << 52 : 0xFFul << 23;
    const bool old_nan = (old & ~sign_bit) > infinity;
    if (kind == SYX_ATOMIC_CLAMPED_SUB)
        return old - min(old, value);
    if (kind == SYX_ATOMIC_REVERSE_SUB)
        return value - old;
    if (kind == SYX_ATOMIC_MASK_OR)
        return (old & ~expected) | value;
    if (kind == SYX_ATOMIC_WRAP)
        return old >= expected ? old - expected : old + value;
    if (kind == SYX_ATOMIC_FADD)
        return floatBitsToUint(uintBitsToFloat(uint(old)) + uintBitsToFloat(uint(value)));
    if (kind == SYX_ATOMIC_INC)
        return old >= value ? 0ul : old + 1ul;
    if (kind == SYX_ATOMIC_DEC)
        return old == 0ul || old > value ? value : old - 1ul;
    if (kind == SYX_ATOMIC_FLOAT_COMPARE_SWAP)
        return (old == expected && !old_nan) || ((old | expected) & ~sign_bit) == 0ul ? value : old;
    const bool less = (value < old) != (((old | value) & sign_bit) != 0ul);
    const bool wins = old_nan || less == (kind == SYX_ATOMIC_FMIN);
    return wins && (value & ~sign_bit) <= infinity ? value : old;
}

#define UPDATE(target, type, wide)                                                                    \
    type old, seen = target;                                                                          \
    [[dont_unroll]] do {                                                                              \
        old = seen;                                                                                   \
        seen = atomicCompSwap(target, old, type(atomic_result(kind, wide, old, value, expected)));    \
    } while (seen != old);                                                                            \
    if (seen != old)                                                                                  \
        syx_report_loop_limit();                                                                      \
    return old

uint syx_update32(const uint64_t address, const uint kind, const uint value, const uint expected)
{
    UPDATE(Words(address).at[0], uint, false);
}

uint64_t syx_update64(const uint64_t address, const uint kind, const uint64_t value, const uint64_t expected)
{
    UPDATE(Long(address).value, uint64_t, true);
}

#undef UPDATE

#endif
