/*
 * Finds the primitives whose bounds meet a tile, in order. The lanes read a bin's words side by side, and a
 * stretch is the chunks that one summary word stands for.
 */

const uint STRETCH_SLOTS = 1024u * LANES, STRETCH_COST = 4096u;
const uint CHUNKS_AT_ONCE = LANES == 32u ? 4u : 1u; /* so that a GPU waits for their bounds together */
const uint QUEUE_LENGTH = 8u * LANES;

shared uint queues[8u * gl_WorkGroupSize.x];
uint queue_head = 0u, queue_tail = 0u;
#define QUEUED(i) queues[gl_SubgroupID * QUEUE_LENGTH + ((i) & QUEUE_LENGTH - 1u)]

uint first_slot, bin;
uint next_summary, own_summary, summary_lanes = 0u; /* the last has the lanes whose word is still to do */
uint stretch, summary = 0u;
uint first_word, own_word = 0u;
bool in_stretch = false, all_found = false;

void start_queue(const uint slot)
{
    first_slot = slot;
    bin = bin_start(tile.origin >> SYX_BIN_SHIFT, tile.layer);
    next_summary = slot / STRETCH_SLOTS;
}

/* Returns SYX_NONE when the lanes' words are spent. */
uint take_chunk()
{
    const uint lanes = ballot(own_word != 0u), owner = findLSB(lanes) & LANES - 1u;
    const uint chunk = 32u * (first_word + owner) + subgroupShuffle(findLSB(own_word), owner);
    own_word &= LANE == owner ? own_word - 1u : ~0u;
    return lanes != 0u ? chunk : SYX_NONE;
}

void queue_chunks()
{
    uint chunks[4];
    uvec2 bounds[4];
    [[unroll]] for (uint i = 0u; i < CHUNKS_AT_ONCE; i++) {
        chunks[i] = take_chunk();
        bounds[i] = ConstantPairs(BATCH.bounds).at[(chunks[i] != SYX_NONE ? chunks[i] : chunks[0]) * LANES + LANE];
    }
    [[unroll]] for (uint i = 0u; i < CHUNKS_AT_ONCE; i++) {
        const uint slot = chunks[i] * LANES + LANE;
        const bvec4 near = bvec4(lessThan(unpack_pixel(bounds[i].x), tile.origin + TILE_SIZE),
                                 greaterThanEqual(unpack_pixel(bounds[i].y), tile.origin));
        const bool meets = all(near) && chunks[i] != SYX_NONE && slot >= first_slot;
        const uint lanes = ballot(meets);
        if (meets)
            QUEUED(queue_tail + rank_among(lanes)) = slot;
        queue_tail += bitCount(lanes);
    }
}

void read_words()
{
    const uint first = findLSB(summary), skipped = first_slot / LANES;
    first_word = 32u * stretch + first;
    const uint word = first_word + LANE;
    if ((summary >> first >> LANE & 1u) != 0u && word >= skipped >> 5)
        own_word = ConstantWords(BATCH.bins).at[bin + BATCH.summary_words + word];
    own_word &= word == skipped >> 5 ? ~0u << (skipped & 31u) : ~0u;
    summary &= ~(~0u >> 32u - LANES << first);
}

void enter_stretch()
{
    const uint owner = findLSB(summary_lanes);
    summary_lanes &= summary_lanes - 1u;
    stretch = next_summary - LANES + owner;
    summary = subgroupShuffle(own_summary, owner);
    in_stretch = true;
}

void read_summaries()
{
    own_summary = 0u;
    if (next_summary + LANE < BATCH.summary_words)
        own_summary = ConstantWords(BATCH.bins).at[bin + next_summary + LANE];
    summary_lanes = ballot(own_summary != 0u);
    next_summary += LANES;
}

/* The first is the cheap one on a GPU, and the second on a CPU. */
void share_queue()
{
    if (LANES == 32u)
        subgroupBarrier();
    else
        subgroupMemoryBarrierShared();
}

/*
 * Gives each lane the next primitive, or SYX_NONE. Where loops are limited, a stretch's last primitives go by
 * themselves, and none go if the stretch has made a checkpoint due.
 */
uint take_primitives()
{
    while (queue_tail - queue_head < LANES && !all_found) {
        if (subgroupAny(own_word != 0u)) {
            queue_chunks();
        } else if (summary != 0u) {
            read_words();
        } else if (LIMITED && in_stretch) {
            in_stretch = queue_tail != queue_head;
            work += in_stretch ? 0u : STRETCH_COST;
            if (in_stretch || checkpoint_is_due())
                break;
        } else if (summary_lanes != 0u) {
            enter_stretch();
        } else if (next_summary < BATCH.summary_words) {
            read_summaries();
        } else {
            all_found = true;
        }
    }
    const uint count = min(queue_tail - queue_head, LANES);
    share_queue();
    const uint slot = LANE < count ? QUEUED(queue_head + LANE) : SYX_NONE;
    share_queue();
    queue_head += count;
    return slot;
}
