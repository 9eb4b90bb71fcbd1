/* Makes each draw's record from a whole one, and from the words in which a repeat differs. A group does a draw. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

void main()
{
    const uint number = invocation_number() / gl_WorkGroupSize.x;
    if (number >= BATCH.draw_count)
        return;
    const uvec2 source = ConstantPairs(BATCH.sources).at[number];
    const uint counts = DrawRecords(BATCH.whole_draws).at[source.x].user_words, ngg = counts & 0xFFu;
    for (uint i = invocation_number() % gl_WorkGroupSize.x; i < SYX_DRAW_WORDS; i += gl_WorkGroupSize.x) {
        const uint pixel = i - SYX_OWN_WORDS - 32u;
        const uint own = i < SYX_OWN_WORDS + ngg ? i : pixel < counts >> 8 ? SYX_OWN_WORDS + ngg + pixel : SYX_NONE;
        Words(BATCH.draws).at[number * SYX_DRAW_WORDS + i] = source.y != SYX_NONE && own != SYX_NONE
                                                                 ? ConstantWords(BATCH.repeats).at[source.y + own]
                                                                 : ConstantWords(BATCH.whole_draws).at[source.x * SYX_DRAW_WORDS + i];
    }
}
