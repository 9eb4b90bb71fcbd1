/* The fragments that a tile holds back, four a lane, and how they go to the pool. */

uvec4 held = uvec4(0u); /* slot << 4 | mask; free where the mask is 0 */
uvec4 held_samples = uvec4(0u), held_coverage;
uint first_quad = SYX_NONE, last_quad = SYX_NONE;

uint pixels_of(uint samples)
{
    samples |= SAMPLES > 4u ? samples >> 16 : 0u;
    samples |= SAMPLES > 2u ? samples >> 8 : 0u;
    return SAMPLES > 1u ? (samples | samples >> 4) & 15u : samples;
}

void hide(const uint samples)
{
    held_samples &= ~samples;
    [[unroll]] for (int i = 0; i < 4; i++)
        held[i] &= SAMPLES == 1u ? ~samples : ~15u | pixels_of(held_samples[i]);
}

bool is_full()
{
    return least(held & 15u) != 0u;
}

void hold(const uint slot, const uint samples, const uint coverage)
{
    const bvec4 free = equal(held & 15u, uvec4(0u));
    const bvec4 first = bvec4(free.x, free.y && !free.x, free.z && !any(free.xy), free.w && !any(free.xyz));
    held = mix(held, uvec4(slot << 4 | pixels_of(samples)), first);
    held_samples = mix(held_samples, uvec4(samples), first);
    held_coverage = mix(held_coverage, uvec4(coverage), first);
}

void order(inout uint a, inout uint b)
{
    const uint lower = min(a, b);
    b = max(a, b);
    a = lower;
}

uvec4 sorted(uvec4 v)
{
    order(v.x, v.y);
    order(v.z, v.w);
    order(v.x, v.z);
    order(v.y, v.w);
    order(v.y, v.z);
    return v;
}

/* Numbers the chosen fragments of all the lanes from 0, and returns how many there are. */
uint number_fragments(const bvec4 chosen, out uvec4 ranks)
{
    uint count = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) {
        const uint lanes = ballot(chosen[i]);
        ranks[i] = count + rank_among(lanes);
        count += bitCount(lanes);
    }
    return count;
}

/* Gives each fragment its place in the pool, draw by draw, and cuts each draw's run into waves. */
uvec4 place_quads(uint next, uvec4 draws)
{
    uvec4 places = uvec4(SYX_NONE), ranks;
    for (uint draw = subgroupMin(least(draws)); draw != SYX_NONE; draw = subgroupMin(least(draws))) {
        const bvec4 mine = equal(draws, uvec4(draw));
        const uint bucket = DRAW(draw).bucket, each = DRAW(draw).wave_quads, count = number_fragments(mine, ranks);
        places = mix(places, next + ranks, mine);
        [[unroll]] for (int i = 0; i < 4; i++) {
            const bool leads = bucket != SYX_NONE && (ranks[i] & each - 1u) == 0u;
            if (mine[i])
                Words(BATCH.leaders).at[places[i]] =
                    leads ? bucket << LEADER_BUCKET_SHIFT | draw << 4 | min(each, count - ranks[i]) - 1u : SYX_NONE;
        }
        if (LANE == 0u && bucket != SYX_NONE)
            atomicAdd(BUCKET(bucket).tally, count + each - 1u >> findLSB(each));
        next += count;
        draws = mix(draws, uvec4(SYX_NONE), mine);
        work++;
    }
    return places;
}

/* Returns false if the pool is full. */
bool emit_held()
{
    const uvec4 fragments = sorted(mix(held, uvec4(SYX_NONE), equal(held & 15u, uvec4(0u))));
    const bvec4 used = notEqual(fragments, uvec4(SYX_NONE));
    uvec4 keys = uvec4(0u), unused;
    const uint count = number_fragments(used, unused);
    if (count == 0u)
        return true;
    uint first = 0u;
    if (LANE == 0u)
        first = atomicAdd(ROUND.taken, count);
    [[unroll]] for (int i = 0; i < 4; i++)
        if (used[i])
            keys[i] = ConstantWords(BATCH.triangles).at[12u * (fragments[i] >> 4) + 6u];
    first = subgroupShuffle(first, 0u);
    if (first + count > BATCH.pool_quads) {
        if (LANE == 0u)
            atomicMin(ROUND.refused_at, first);
        return false;
    }

    const uvec4 places = place_quads(first, mix(uvec4(SYX_NONE), keys & SYX_KEY_DRAW, used));
    const uvec4 following = uvec4(places.yzw, SYX_NONE);
    if (used.x && last_quad != SYX_NONE)
        Words(BATCH.quads).at[4u * last_quad + 3u] = places.x;
    first_quad = first_quad == SYX_NONE ? places.x : first_quad;
    [[unroll]] for (int i = 0; i < 4; i++)
        if (used[i]) {
            Quads(BATCH.quads).at[places[i]] =
                uvec4(fragments[i] >> 4, quad_pack(tile.pixel, fragments[i] & 15u), keys[i], following[i]);
            last_quad = places[i];
            const bvec4 from = equal(held, uvec4(fragments[i]));
            if (SAMPLES > 1u)
                Pairs(BATCH.samples).at[places[i]] = uvec2(least(mix(uvec4(~0u), held_samples, from)),
                                                           least(mix(uvec4(~0u), held_coverage, from)));
        }
    held = uvec4(0u);
    return true;
}
