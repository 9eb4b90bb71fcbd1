/* Works out the descriptors that a draw's pixel shader samples with, and finds their decoded copies. */
#include "gpu/cp/pipeline.h"

#include "core/base/bits.h"

/* Returns 0 if a load is one that only the shader can judge. It may be in a branch that is never taken. */
static int follow(struct syx_processor *processor, struct syx_texture_trace *trace, struct syx_error *error)
{
    struct syx_mirror *mirror = processor->context->mirror;
    uint32_t *words = trace->words;
    memcpy(words, &processor->registers.shader[SPI_SHADER_USER_DATA_PS_0],
           SYX_TRACE_USER_WORDS * sizeof *words);
    for (const struct syx_trace_load *load = trace->loads; load < trace->loads + trace->load_count; load++) {
        uint64_t pointer = syx_join(words[load->pointer[0]], words[load->pointer[1]]);
        struct syx_range range = {syx_align_down(pointer + load->offset, 4), load->count * sizeof *words};
        const void *bytes = syx_mirror_peek(mirror, range.address, range.bytes);
        if ((!bytes && syx_mirror_readable(mirror, range.address, range.bytes) < range.bytes) ||
            syx_rasteriser_draws_to(processor->shared->rasteriser, range))
            return 0;
        if (bytes)
            memcpy(words + load->first, bytes, range.bytes);
        else if (syx_mirror_read(mirror, range.address, words + load->first, range.bytes, error))
            return -1;
    }
    return 1;
}

int syx_find_textures(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    struct syx_texture_trace *trace = call->trace;
    call->texture_forms = SYX_FORMS_CHOSEN;
    call->texture_count = 0;
    /* The host learns what shaders have written only when it synchronises. */
    bool hidden = call->ngg.writes_memory || (processor->shared->shaders_wrote && !processor->is_scout);
    int known = hidden ? 0 : follow(processor, trace, error);
    if (known <= 0)
        return known;
    uint32_t corner = call->viewports[0].scissor_max;
    uint64_t pixels = (uint64_t)((corner & 0xFFFF) + 1) * ((corner >> 16) + 1);
    for (uint32_t i = 0; i < trace->texture_count; i++) {
        uint32_t words[SYX_TEXTURE_WORDS];
        for (unsigned word = 0; word < SYX_TEXTURE_WORDS; word++)
            words[word] = trace->words[trace->textures[i][word]];
        struct syx_copy *copy = syx_textures_find(processor->shared->textures, words, pixels);
        call->textures[call->texture_count++] = copy;
        call->texture_forms |= (copy ? syx_copy_form(copy) : SYX_FORM_GENERAL) << 2 * i;
    }
    return 0;
}
