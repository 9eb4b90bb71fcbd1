/* Lists the bins that any primitive touches, and sizes the dispatches that visit their tiles. The order is free. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

void main()
{
    const uint number = invocation_number(), row = number / BATCH.bins_across, layer = row / BATCH.bins_down;
    const ivec2 bin = ivec2(number % BATCH.bins_across, row % BATCH.bins_down);
    uint summary = 0u;
    for (uint i = 0u; layer < BATCH.layers && i < BATCH.summary_words && summary == 0u; i++)
        summary = ConstantWords(BATCH.bins).at[bin_start(bin, layer) + i];

    const uint lanes = ballot(summary != 0u);
    uint first = 0u;
    if (LANE == 0u && lanes != 0u) {
        first = atomicAdd(ROUND.touched, bitCount(lanes));
        const uint[3] groups = folded((first + bitCount(lanes)) * BIN_QUADS / gl_WorkGroupSize.x);
        atomicMax(ROUND.tile_groups[0], groups[0]);
        atomicMax(ROUND.tile_groups[1], groups[1]);
    }
    first = subgroupShuffle(first, 0u);
    if (summary != 0u)
        Words(BATCH.touched).at[first + rank_among(lanes)] = bin.x | bin.y << 9 | layer << 18;
}
