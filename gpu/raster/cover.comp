/*
 * Coverage. A subgroup owns a tile, with a quad and its depths in each lane. It takes the tile's primitives in
 * groups, one to a lane. In each turn, every lane then tests its quad against the next primitive of the group
 * that is near it, so small primitives are drawn side by side and each pixel still sees them in order.
 *
 * A lane holds up to four fragments back, so that an opaque one can hide those before it. When a lane needs
 * a fifth, the whole tile emits what it holds, grouped by draw into waves. What shares a wave thus depends
 * on the tile alone. Each emission is a checkpoint: a tile that finds the pool full goes back to its last
 * one and continues from there in the next round.
 */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

const bool EMITS = (VARIANT & SYX_VARIANT_QUADS) != 0u, LIMITED = (VARIANT & SYX_VARIANT_LIMITED) != 0u;

/* Loop iterations that a turn may cost where the driver counts them. */
const uint TURN_COST = 16u * SAMPLES;
uint work = 0u, work_before = 0u; /* since the checkpoint, and up to it */

bool checkpoint_is_due()
{
    return LIMITED && work > BATCH.loop_limit / 4u;
}

#include "gpu/raster/depth.glsl"
#include "gpu/raster/edges.glsl"
#include "gpu/raster/emit.glsl"
#include "gpu/raster/queue.glsl"

/* A position is a group's first slot, and a turn. */
const uint TURN_BITS = 6u;

Stored depths[8], resume_depths[8], first_depths[8]; /* by sample */
uint passed = 0u, resume_passed = 0u, resume_position;
bool stopped = false;

/* Everything before the position is done, or else the tile stops. It also stops short of a driver's loop limit. */
void checkpoint(const uint position)
{
    stopped = EMITS && !emit_held();
    if (stopped)
        return;
    resume_position = position;
    [[unroll]] for (uint i = 0u; i < SAMPLES; i++)
        resume_depths[i] = depths[i];
    resume_passed = passed;
    work_before += work;
    work = 0u;
    stopped = LIMITED && work_before > BATCH.loop_limit / 2u;
}

/* What one lane works out about one primitive of a group, for all to use. */
struct Candidate {
    Edges edges;
    ivec2 anchor;
    uvec3 plane;
    vec2 range; /* of depths */
    uint slot, key, samples;
    uint extent; /* the tile's columns (from bit 0) and rows (from 16) in its bounds; from bit 24, its corners */
};

Candidate candidate;

void prepare(const uint slot)
{
    candidate.slot = slot;
    candidate.extent = 0u;
    if (slot == SYX_NONE)
        return;
    const uvec2 bounds = ConstantPairs(BATCH.bounds).at[slot];
    const ivec2 low = max(unpack_pixel(bounds.x) - tile.origin, 0);
    const ivec2 high = min(unpack_pixel(bounds.y) - tile.origin, TILE_SIZE - 1);
    ConstantQuads triangles = ConstantQuads(BATCH.triangles);
    const uvec4 a = triangles.at[3u * slot], b = triangles.at[3u * slot + 1u], c = triangles.at[3u * slot + 2u];
    const uint draw = b.z & SYX_KEY_DRAW;
    const uint shading = SAMPLES == 1u ? ~0u : shading_samples(DRAW(draw).shadings, syx_bits(b.w, 13u, 15u));
    const uvec2 spans = (uvec2(2u) << high) - (uvec2(1u) << low);
    const Edges edges = edges_at(tile.origin, ivec2(a.xy), ivec2(a.zw), ivec2(b.xy));
    const bool touches = syx_bits(b.w, 0u, 12u) == tile.layer && (c.w != 0u || may_touch_tile(edges));
    candidate = Candidate(edges, ivec2(a.xy), c.xyz, depth_range(b.w >> 16), slot, b.z, DRAW(draw).sample_mask & shading,
                          touches ? spans.x | spans.y << 16 | c.w << 24 : 0u);
}

/* The lanes whose primitives have this lane's quad in their bounds. */
uint near_candidates()
{
    const ivec2 quad = tile.pixel - tile.origin;
    uint columns = 0u, rows = 0u;
    [[unroll]] for (int x = 0; x < TILE_SIZE.x; x += 2) {
        const uint lanes = ballot((candidate.extent & 3u << x) != 0u);
        columns = x == quad.x ? lanes : columns;
    }
    [[unroll]] for (int y = 0; y < TILE_SIZE.y; y += 2) {
        const uint lanes = ballot((candidate.extent & 0x30000u << y) != 0u);
        rows = y == quad.y ? lanes : rows;
    }
    return columns & rows;
}

uint covered_samples(const uint slot, const uint owner, const bool is_near)
{
    const ivec2 quad = tile.pixel - tile.origin;
    const uint extent = subgroupShuffle(candidate.extent, owner) & -uint(is_near), corners = extent >> 24;
    const uint columns = extent >> quad.x & 3u, rows = extent >> (16 + quad.y);
    const uint allowed = subgroupShuffle(candidate.samples, owner) & columns * ((rows & 1u) | (rows & 2u) << 1) * 0x11111111u;
    const Edges edges = Edges(subgroupShuffle(candidate.edges.a, owner), subgroupShuffle(candidate.edges.b, owner),
                              subgroupShuffle(candidate.edges.c, owner), subgroupShuffle(candidate.edges.sixteenths, owner));
    uint inside = quad_coverage(edges, quad);
    [[dont_flatten]] if (subgroupAny(corners != 0u)) {
        if (corners != 0u)
            inside = polygon_coverage(slot, corners, tile.origin, quad);
        work += SYX_POLYGON_MAX * (4u + SAMPLES);
    }
    return inside & allowed;
}

/* Returns the samples that pass. */
uint test_samples(const uint key, const uint owner, const uint samples, inout Stored stored[8])
{
    const uvec3 plane = subgroupShuffle(candidate.plane, owner);
    const ivec2 anchor = subgroupShuffle(candidate.anchor, owner);
    const vec2 range = subgroupShuffle(candidate.range, owner);
    uint left = 0u;
    [[unroll]] for (uint i = 0u; i < SAMPLES; i++) {
        probe_sample = i;
        const vec4 z = plane_depths(plane, anchor, tile.pixel, i);
        left |= test_quad(key, range, z, uvec4(0u), samples >> 4u * i & 15u, stored[i]) << 4u * i;
    }
    return left;
}

/* `near` has the candidates that this lane has still to try. */
void take_turn(const uint near, const uint position, const bool must_emit)
{
    const uint owner = findLSB(near) & LANES - 1u, slot = subgroupShuffle(candidate.slot, owner);
    const uint key = subgroupShuffle(candidate.key, owner) & -uint(near != 0u);
    const uint coverage = covered_samples(slot, owner, near != 0u);
    probe_slot = slot;
    if (is_probed(pixels_of(coverage)))
        probe_log(SYX_PROBE_COVERED, coverage >> findLSB(probe_bit) & 0x11111111u, uvec4(key, tile.layer, 0u, 0u), uvec4(0u), uvec4(0u));

    const bool early = (key & SYX_KEY_LATE) == 0u, tests = early && (key & (SYX_KEY_DEPTH | SYX_KEY_STENCIL)) != 0u;
    Stored after[8];
    [[unroll]] for (uint i = 0u; i < SAMPLES; i++)
        after[i] = depths[i];
    uint left = coverage;
    if ((HAS_DEPTH || HAS_STENCIL) && subgroupAny(tests && coverage != 0u))
        left = test_samples(tests ? key : 0u, owner, tests ? coverage : 0u, after) | (tests ? 0u : coverage);
    const uint emitted = EMITS && (key & SYX_KEY_EMITS) != 0u ? left : 0u;
    hide((key & SYX_KEY_OPAQUE) != 0u && !is_probed(15u) ? emitted : 0u);

    if (must_emit || checkpoint_is_due() || subgroupAny(emitted != 0u && is_full()))
        checkpoint(position);
    hold(slot, emitted, coverage);
    [[unroll]] for (uint i = 0u; i < SAMPLES; i++)
        depths[i] = after[i];
    passed += COUNTS && early && (key & SYX_KEY_COUNTS) != 0u ? bitCount(left) : 0u;
    work += TURN_COST;
}

/* An empty group has a turn too, so that emitting appears once in the code. Returns whether any depth was loaded. */
bool walk_tile()
{
    bool loaded = false;
    start_queue(resume_position >> TURN_BITS);
    for (uint turn = resume_position & (1u << TURN_BITS) - 1u; !stopped && resume_position != SYX_NONE; turn = 0u) {
        const uint slot = take_primitives(), first = subgroupShuffle(slot, 0u);
        const bool empty = first == SYX_NONE;
        if ((HAS_DEPTH || HAS_STENCIL) && !loaded && !empty) {
            [[unroll]] for (uint i = 0u; i < SAMPLES; i++)
                depths[i] = resume_depths[i] = first_depths[i] = load_stored(tile.pixel, tile.layer, i);
            loaded = true;
        }
        prepare(slot);
        uint near = near_candidates();
        for (uint i = 0u; i < turn; i++)
            near &= near - 1u;
        uint position = !empty ? first << TURN_BITS | turn : all_found ? SYX_NONE : (stretch + 1u) * STRETCH_SLOTS << TURN_BITS;
        do {
            take_turn(near, position++, empty);
            near &= near - 1u;
        } while (!stopped && subgroupAny(near != 0u));
    }
    return loaded;
}

void main()
{
    if (!find_tile())
        return;
    probe_quad(tile.pixel);
    resume_position = launch.words[SYX_WORD_AGAIN] != 0u ? Words(BATCH.resume).at[subgroup_number()] : 0u;
    if (walk_tile()) {
        [[unroll]] for (uint i = 0u; i < SAMPLES; i++)
            save_stored(tile.pixel, tile.layer, i, resume_depths[i], first_depths[i]);
    }
    if (COUNTS)
        count_samples(resume_passed);
    if (EMITS)
        Words(BATCH.heads).at[invocation_number()] = first_quad;
    if (LANE == 0u) {
        Words(BATCH.resume).at[subgroup_number()] = resume_position;
        if (resume_position != SYX_NONE)
            ROUND.unfinished = 1u;
    }
}
