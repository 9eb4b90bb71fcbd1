/* Gives each pixel shader its part of the list of waves, and sizes the dispatches that follow. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

void main()
{
    const uint bucket = invocation_number(), group_quads = gl_WorkGroupSize.x * SYX_PACK_RUN;
    if (bucket == 0u)
        ROUND.pack_groups = folded((min(ROUND.taken, ROUND.refused_at) + group_quads - 1u) / group_quads);
    if (bucket >= BATCH.bucket_count)
        return;
    const uint count = BUCKET(bucket).tally, each = BUCKET(bucket).waves_per_group;
    const uint first = atomicAdd(ROUND.listed, count);
    BUCKET(bucket) = syx_bucket(folded((count + each - 1u) / each), each, 0u, first, count, first);
}
