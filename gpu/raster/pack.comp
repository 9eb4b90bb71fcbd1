/* Lists each wave of the pool under its pixel shader. Waves are independent, so their order is free. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

void main()
{
    const uint first = subgroup_number() * LANES * SYX_PACK_RUN + LANE, used = min(ROUND.taken, ROUND.refused_at);
    uint leaders[SYX_PACK_RUN];
    [[unroll]] for (uint i = 0u; i < SYX_PACK_RUN; i++) {
        const uint quad = first + i * LANES;
        leaders[i] = quad < used ? ConstantWords(BATCH.leaders).at[quad] : SYX_NONE;
    }
    for (;;) {
        uint lowest = SYX_NONE, count = 0u, place = 0u;
        [[unroll]] for (uint i = 0u; i < SYX_PACK_RUN; i++)
            lowest = min(lowest, leaders[i]);
        lowest = subgroupMin(lowest);
        if (lowest == SYX_NONE)
            return;

        const uint bucket = lowest >> LEADER_BUCKET_SHIFT;
        uint lanes[SYX_PACK_RUN];
        [[unroll]] for (uint i = 0u; i < SYX_PACK_RUN; i++) {
            lanes[i] = ballot(leaders[i] >> LEADER_BUCKET_SHIFT == bucket);
            count += uint(bitCount(lanes[i]));
        }
        if (LANE == 0u)
            place = atomicAdd(BUCKET(bucket).cursor, count);
        place = subgroupShuffle(place, 0u);
        [[unroll]] for (uint i = 0u; i < SYX_PACK_RUN; i++) {
            if (leaders[i] >> LEADER_BUCKET_SHIFT == bucket) {
                Pairs(BATCH.waves).at[place + rank_among(lanes[i])] =
                    uvec2(leaders[i] >> 4 & SYX_KEY_DRAW, first + i * LANES | leaders[i] << WAVE_QUADS_SHIFT);
                leaders[i] = SYX_NONE;
            }
            place += uint(bitCount(lanes[i]));
        }
    }
}
