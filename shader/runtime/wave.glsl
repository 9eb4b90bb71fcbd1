/* What a recompiled wave needs besides the guest's memory. */
#ifndef SYX_WAVE_GLSL
#define SYX_WAVE_GLSL

#include "shader/runtime/common.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer ConstantStatus {
    syx_status fields;
};
layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer CoherentWord {
    uint value;
};

/*
 * Once lavapipe's budget of iterations is spent, every loop stops after one turn, so this one does too. Its
 * count comes from the launch record only so that the driver cannot unroll it. Looking at the turns of the
 * shader's own loops keeps the driver from dropping an endless one that has no effect.
 */
void syx_check_loop_limit(const uint taken, const uint limit)
{
    const uint turns = 3u + (uint(launch.status) & 1u);
    uint done = 0u;
    [[dont_unroll]] while (done < turns)
        done++;
    if (done != turns || taken >= limit)
        syx_report_loop_limit();
}

/* What a wave's count of turns starts from. Once one wave has given up, later ones do at once. */
uint syx_watchdog_start()
{
    return ConstantStatus(launch.status).fields.loop_limit == SYX_NONE ? 0u : SYX_MAX_TURNS;
}

void syx_watchdog_check(const uint taken, const uint limit)
{
    if (taken >= limit) {
        atomicMin(Status(launch.status).fields.loop_limit, SYX_LOOP_ENDLESS);
        memoryBarrierBuffer(); /* drops the cached word, which waves read because a live one would be slow */
    }
}

/* A word of the launch records of a hull dispatch. */
uint syx_hull_word(const uint index)
{
    return ConstantWords(syx_launch_pair(SYX_HULL_RECORDS)).at[index];
}

/* Data shares in device memory. */

uint64_t syx_lds_memory(const uint group, const uint bytes, const uint compute)
{
    return (compute != 0u ? launch.batch : syx_launch_pair(SYX_WORD_LDS)) + uint64_t(group) * bytes;
}

uint64_t syx_gds()
{
    return launch.status + SYX_GDS_OFFSET;
}

uint syx_device_load(const uint64_t address)
{
    return CoherentWord(address).value;
}

void syx_device_store(const uint64_t address, const uint value)
{
    CoherentWord(address).value = value;
}

#endif
