/* Merging. An invocation applies the fragments of one quad of the screen, in order, to one sample of one target. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "gpu/raster/blend.glsl"
#include "gpu/raster/fragments.glsl"
#include "gpu/raster/probe.glsl"
#include "gpu/surface/colour.glsl"
#include "gpu/surface/surface.glsl"

const bool BLENDS = (VARIANT & SYX_VARIANT_BLEND) != 0u, WIDE = (VARIANT & SYX_VARIANT_WIDE) != 0u;
const bool HALVES = (VARIANT & SYX_VARIANT_HALVES) != 0u;

#define TARGET launch.words[SYX_WORD_FIRST]

struct Fragment {
    uvec4 record;
    uint state, control, format; /* the draw's for this target: colour[], blend[] and the export's */
    uint mask;                   /* the pixels that live */
    uvec4 words[4];              /* that each pixel exported */
};

/* A GPU would wait for loads at the end of a branch, or at the next load. So this has no branch, and has all. */
Fragment load_fragment(const uint quad, const uvec4 record)
{
    const uint draw = record.z & SYX_KEY_DRAW, state = DRAW(draw).colour[TARGET];
    const uint number = state >> SYX_COLOUR_EXPORT_SHIFT & 7u, control = DRAW(draw).blend[TARGET];
    const uint format = DRAW(draw).export_formats >> 4u * number & 15u;
    const bool written = (state & 15u) != 0u, wide = WIDE && (BATCH.wide_exports >> number & 1u) != 0u;
    const uint mask = live_pixels(quad, record) & -uint(written);
    const uint64_t first = BATCH.fragments[number] + (uint64_t(quad) << (wide ? 6 : 5));
    const uint64_t address = written ? first : launch.batch;
    if (!WIDE) {
        const uvec4 top = ConstantQuads(address).at[0], bottom = ConstantQuads(address).at[1];
        return Fragment(record, state, control, format, mask, uvec4[4](top.xyxy, top.zwzw, bottom.xyxy, bottom.zwzw));
    }
    uvec4 words[4];
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        words[i] = uvec4(ConstantPairs(address).at[wide ? 2u * i : i], ConstantPairs(address).at[wide ? 2u * i + 1u : i]);
    return Fragment(record, state, control, format, mask, words);
}

void unpack_fragment(const Colours c, const Fragment f, out uvec4 values[4])
{
    /* The device may change the bits of a NaN, which only these targets would show. */
    const bool keeps_nan = format_is_integer(c.format) || c.format.width.x == 32u;
    [[dont_flatten]] if (HALVES && !keeps_nan && f.format == SYX_EXPORT_FP16) {
        [[unroll]] for (uint i = 0u; i < 4u; i++)
            values[i] = floatBitsToUint(vec4(unpackHalf2x16(f.words[i].x), unpackHalf2x16(f.words[i].y)));
    } else {
        [[unroll]] for (uint i = 0u; i < 4u; i++)
            values[i] = unpack_export(f.format, f.words[i], format_one(c.format));
    }
}

uvec4 blended(const Colours c, const Fragment f, const uint place, const uvec4 value, const uvec4 old)
{
    const uint draw = f.record.z & SYX_KEY_DRAW;
    const float constant[4] = DRAW(draw).blend_constant;
    Blending b = Blending(limit_colour(c, uintBitsToFloat(value)), vec4(0.0), limit_colour(c, decode_colour(c, old)),
                          limit_colour(c, vec4(constant[0], constant[1], constant[2], constant[3])),
                          c.format.number == SYX_NUMBER_FLOAT);
    if (ANY_BLEND && (f.state & SYX_COLOUR_DUAL_SOURCE) != 0u)
        b.second = limit_colour(c, uintBitsToFloat(exported_colour(draw, 1u, place, format_one(c.format))));
    b.target.a = (f.state & SYX_COLOUR_OPAQUE_TARGET) != 0u ? 1.0 : b.target.a;
    return floatBitsToUint(limit_colour(c, blend(f.control, b)));
}

void apply_fragment(const Colours c, const Fragment f, const uint quad, inout uvec4 pixels[4])
{
    uvec4 values[4];
    unpack_fragment(c, f, values);
    [[dont_flatten]] if (BLENDS && f.control != 0u) {
        [[unroll]] for (uint i = 0u; i < 4u; i++)
            values[i] = blended(c, f, 4u * quad + i, values[i], pixels[i]);
    }
    const uvec4 written = place_fields(c, -uvec4(flags_of(f.state)));
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uvec4 raw = encode_colour(c, values[i], (f.state & SYX_COLOUR_TRUNCATES) != 0u);
        raw = ANY_BLEND ? apply_logic(f.state >> SYX_COLOUR_LOGIC_SHIFT, raw, pixels[i]) : raw;
        pixels[i] ^= (pixels[i] ^ raw) & written & -(f.mask >> i & 1u);
    }
}

void log_merge(const Colours c, const Fragment f, const uint quad, const uvec4 old, const uvec4 now)
{
    const uint number = f.state >> SYX_COLOUR_EXPORT_SHIFT & 7u, place = 4u * quad + findLSB(probe_bit);
    probe_slot = f.record.x;
    probe_log(SYX_PROBE_MERGED, TARGET | uint(is_probed(f.mask)) << 8,
              exported_colour(f.record.z & SYX_KEY_DRAW, number, place, format_one(c.format)), old, now);
}

/* A chain may be thousands long, so the next fragment and the record after it are on their way meanwhile. */
void apply_chain(const Colours c, uint quad, inout uvec4 pixels[4])
{
    ConstantQuads records = ConstantQuads(BATCH.quads);
    Fragment next = load_fragment(quad, records.at[quad]);
    uvec4 record = records.at[next.record.w != SYX_NONE ? next.record.w : quad];
    do {
        const Fragment f = next;
        next = load_fragment(f.record.w != SYX_NONE ? f.record.w : quad, record);
        record = records.at[record.w != SYX_NONE ? record.w : f.record.w != SYX_NONE ? f.record.w : quad];
        const uvec4 old = is_probed(15u) ? pixels[findLSB(probe_bit)] : uvec4(0u);
        if (f.mask != 0u)
            apply_fragment(c, f, quad, pixels);
        if (is_probed(15u) && (f.state & 15u) != 0u)
            log_merge(c, f, quad, old, pixels[findLSB(probe_bit)]);
        quad = f.record.w;
    } while (quad != SYX_NONE);
}

void main()
{
    const uint quad = find_fragments();
    if (quad == SYX_NONE)
        return;
    const syx_surface surface = BATCH.colour[TARGET];
    const uint log2_bytes = GENERAL ? surface.log2_bytes : findLSB(PIXEL_BYTES);
    const u64vec4 addresses = locate_quad(surface, tile.pixel, tile.layer, launch.words[SYX_WORD_SAMPLE]);
    uvec4 before[4], pixels[4];
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        pixels[i] = before[i] = load_pixel(addresses[i], log2_bytes);
    probe_quad(tile.pixel);
    probe_sample = launch.words[SYX_WORD_SAMPLE];
    apply_chain(colours_of(surface), quad, pixels);
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        store_pixel(addresses[i], log2_bytes, pixels[i], before[i]);
}
