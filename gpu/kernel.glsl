/* What the fixed kernels share. Include it first. */
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "shader/runtime/batch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint LANES = 32u;
layout(constant_id = 1) const uint VARIANT = 0u;

const uint SAMPLES = 1u << (VARIANT & SYX_VARIANT_SAMPLES);
const bool GENERAL = (VARIANT & SYX_VARIANT_GENERAL) != 0u;

#define LANE gl_SubgroupInvocationID

/* Numbered across a dispatch that is folded into rows. */
uint subgroup_number()
{
    return (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * (gl_WorkGroupSize.x / LANES) + gl_SubgroupID;
}

uint invocation_number()
{
    return subgroup_number() * LANES + LANE;
}

uint ballot(const bool condition)
{
    return subgroupBallot(condition).x;
}

/* How many of these lanes come before this one. */
uint rank_among(const uint lanes)
{
    return bitCount(lanes & (1u << LANE) - 1u);
}

/* The arguments of an indirect dispatch. */
uint[3] folded(const uint groups)
{
    return uint[3](min(groups, SYX_GRID_WIDTH), (groups + SYX_GRID_WIDTH - 1u) / SYX_GRID_WIDTH, 1u);
}

uint bits_of(const bvec4 flags)
{
    return uint(flags.x) | uint(flags.y) << 1 | uint(flags.z) << 2 | uint(flags.w) << 3;
}

bvec4 flags_of(const uint mask)
{
    return notEqual(mask & uvec4(1u, 2u, 4u, 8u), uvec4(0u));
}

uint least(const uvec4 values)
{
    return min(min(values.x, values.y), min(values.z, values.w));
}

/* For the whole subgroup. */
void count_samples(const uint passed)
{
    const uint sum = subgroupAdd(passed);
    if (sum != 0u && subgroupElect() && atomicAdd(ROUND.passed[0], sum) > ~sum)
        atomicAdd(ROUND.passed[1], 1u);
}

/* The pixels of a quad in the pool that still have this dispatch's sample. */
uint live_pixels(const uint quad, const uvec4 record)
{
    const uint pixels = record.y >> QUAD_MASK_SHIFT;
    return SAMPLES == 1u ? pixels : pixels & Words(BATCH.samples).at[2u * quad] >> 4u * launch.words[SYX_WORD_SAMPLE];
}

/*
 * A bin has a bit for each chunk of LANES consecutive slots that touches it, after summary words with a bit
 * for each of those words.
 */
uint bin_start(const ivec2 bin, const uint layer)
{
    const uint row = layer * BATCH.bins_down + uint(bin.y);
    return (row * BATCH.bins_across + uint(bin.x)) * (BATCH.summary_words + BATCH.chunk_words);
}

/* A subgroup owns a tile, and each of its lanes a quad. */
const uint BIN_QUADS = 1u << 2 * SYX_BIN_SHIFT - 2;
const uint TILE_QUADS_ACROSS = LANES == 32u ? 8u : LANES == 4u ? 2u : 4u;
#define TILE_SIZE ivec2(2u * TILE_QUADS_ACROSS, 2u * LANES / TILE_QUADS_ACROSS)

struct Tile {
    ivec2 origin, pixel; /* the second is the first of this lane's quad */
    uint layer;
};

Tile tile;

/* Such a dispatch has the tiles of the bins that were touched. Returns false past the last. */
bool find_tile()
{
    const uint number = invocation_number() / BIN_QUADS, within = subgroup_number() % (BIN_QUADS / LANES);
    const uint across = (1u << SYX_BIN_SHIFT) / TILE_SIZE.x, entry = ConstantWords(BATCH.touched).at[number];
    tile.origin = (ivec2(uvec2(entry, entry >> 9) & 511u) << SYX_BIN_SHIFT) + ivec2(within % across, within / across) * TILE_SIZE;
    tile.pixel = tile.origin + ivec2(LANE % TILE_QUADS_ACROSS, LANE / TILE_QUADS_ACROSS) * 2;
    tile.layer = entry >> 18;
    return number < ROUND.touched;
}

/* The first fragment of this lane's quad, or SYX_NONE. */
uint find_fragments()
{
    return find_tile() ? ConstantWords(BATCH.heads).at[invocation_number()] : SYX_NONE;
}
