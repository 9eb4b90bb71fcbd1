/* Formatted elements in guest memory. */
#ifndef SYX_TYPED_GLSL
#define SYX_TYPED_GLSL

#include "shader/runtime/format.glsl"
#include "shader/runtime/memory.glsl"

/* An element's bits, from any address. */
uvec4 typed_read(const uint64_t guest, const uint bytes)
{
    const uint skip = uint(guest) & 3u;
    const uint64_t first = guest - skip;
    const uint end = bytes == 0u ? 0u : skip + bytes;
    uvec4 low = uvec4(0u);
    uint last = 0u;
    if (end > 4u && ((uint(guest) | bytes) & 3u) == 0u && in_window(guest)) {
        Words words = Words(guest + launch.window_shift);
        return mix(uvec4(0u), uvec4(words.at[0], words.at[1], words.at[2], words.at[3]), lessThan(uvec4(0u, 4u, 8u, 12u), uvec4(end)));
    }
    [[dont_unroll]] for (uint i = 0u; 4u * i < end; i++) {
        const uint word = Words(syx_translate(first + 4u * i)).at[0];
        low = mix(low, uvec4(word), equal(uvec4(0u, 1u, 2u, 3u), uvec4(i)));
        last = word;
    }
    return low >> 8u * skip | uvec4(low.yzw, last) << 31u - 8u * skip << 1;
}

/* The bytes beside the element stay as they are, even if other lanes are writing them. */
void typed_write(const uint64_t guest, const uint bytes, const uvec4 raw)
{
    const uint skip = uint(guest) & 3u;
    const uint64_t first = guest - skip;
    uvec4 rest = raw;
    uint before = 0u;
    [[dont_unroll]] for (uint at = 0u; at < skip + bytes; at += 4u) {
        const uint word = rest.x << 8u * skip | before >> 31u - 8u * skip >> 1;
        const uint after = 4u - min(skip + bytes - at, 4u);
        const uint mask = 0xFFFFFFFFu << (at == 0u ? 8u * skip : 0u) & 0xFFFFFFFFu >> 8u * after;
        Words target = Words(syx_translate_write(first + at));
        if (mask == 0xFFFFFFFFu) {
            target.at[0] = word;
        } else {
            atomicAnd(target.at[0], ~mask);
            atomicOr(target.at[0], word & mask);
        }
        before = rest.x;
        rest = uvec4(rest.yzw, 0u);
    }
}

/* Format 0 marks an unbound buffer, which reads zeros and drops writes. */
uvec4 syx_typed_load(const uint64_t guest, const uint format, const uint selectors, const uint in_range)
{
    const Format f = format_of(format);
    if (f.bytes == 0u && format != 0u)
        syx_report_unsupported(SYX_LACKS_FORMAT, format);
    const uvec4 value = format_decode(f, typed_read(guest, in_range != 0u ? f.bytes : 0u));
    return f.bytes == 0u ? uvec4(0u) : format_select(f, selectors, value);
}

void syx_typed_store(const uint64_t guest, const uint format, const uint selectors, const uvec4 value)
{
    const Format f = format_of(format);
    if (f.bytes != 0u && f.number != SYX_NUMBER_SHARED_EXPONENT)
        typed_write(guest, f.bytes, format_encode(f, format_unselect(selectors, value)));
    else if (format != 0u)
        syx_report_unsupported(SYX_LACKS_STORE_FORMAT, format);
}

#endif
