/* The host's reading of a T# and an S#. It follows image_of() in shader/runtime/image.glsl. */
#include "gpu/textures/describe.h"

#include "core/base/bits.h"
#include "shader/runtime/formats.h"
#include "shader/runtime/tables.h"

enum { TYPE_2D = 9, TYPE_CUBE = 11, TYPE_2D_ARRAY = 13, BORDER_TABLE = 3 };
enum { DECODED_WRAPS = 1 << 0 | 1 << 2 | 1 << 6 }; /* to repeat, to the edge and to the border */
enum {
    UNNORMALISED = 0x8000,
    FORCES_SRGB = 0x100000,
    TRUNCATES = 0x8000000,
    REDUCES = 0x60000000
}; /* in word 0 of an S# */
enum { SECOND_BIAS = 0xFC000, ANISOTROPIC = 0xA00000, BLENDS = 0x8500000 }; /* in word 2 */

static uint32_t sampling_form(const uint32_t s[4], uint32_t number)
{
    bool integer = number == SYX_NUMBER_UINT || number == SYX_NUMBER_SINT;
    if (!syx_bit(DECODED_WRAPS, syx_bits(s[0], 0, 2)) || !syx_bit(DECODED_WRAPS, syx_bits(s[0], 3, 5)) ||
        s[0] & (UNNORMALISED | REDUCES) || s[2] & SECOND_BIAS || s[3] >> 30 == BORDER_TABLE ||
        (integer && s[2] & BLENDS))
        return SYX_FORM_GENERAL;
    bool spreads = s[2] & ANISOTROPIC && syx_bits(s[0], 9, 11);
    return integer || number == SYX_NUMBER_FLOAT || spreads || s[0] & TRUNCATES ? SYX_FORM_CAREFUL
                                                                                : SYX_FORM_PLAIN;
}

static struct syx_extent size_of(const uint32_t t[8])
{
    return (struct syx_extent){(t[1] >> 30 | syx_bits(t[2], 0, 11) << 2) + 1, syx_bits(t[2], 14, 27) + 1};
}

/* All the levels of the view's first layer. It has no bytes if the image is not plain. */
static struct syx_range find_source(const uint32_t t[8], struct syx_texel_format format)
{
    uint32_t type = t[3] >> 28, mode = syx_bits(t[3], 20, 24), side = format.blocked ? 4 : 1;
    uint32_t pitch = type == TYPE_2D && mode == SYX_TILING_LINEAR ? syx_bits(t[4], 0, 13) + 1 : 0;
    struct syx_layout layout = {.mode = mode,
                                .log2_bytes = (uint32_t)__builtin_ctz(format.bytes | 32),
                                .width = (uint32_t)syx_divide_up(size_of(t).width, side),
                                .height = (uint32_t)syx_divide_up(size_of(t).height, side),
                                .pitch = (uint32_t)syx_divide_up(pitch, side),
                                .levels = syx_bits(t[5], 4, 7) + 1};
    uint64_t base = syx_join(t[0], t[1] & 0xFF) << 8;
    bool has_metadata = syx_bit(t[6], 21);
    if ((type != TYPE_2D && type != TYPE_CUBE && type != TYPE_2D_ARRAY) || has_metadata ||
        format.bytes != 1U << layout.log2_bytes || !syx_layout_supported(&layout) ||
        !syx_tiling_may_start(mode, base))
        return (struct syx_range){0};
    uint64_t stride = syx_layout_size(&layout, 1), block = syx_tiling_size(mode, layout.log2_bytes, 1, 1);
    return (struct syx_range){syx_align_down(base, block) + syx_bits(t[4], 16, 28) * stride, stride};
}

static uint32_t channels_of_ones(uint32_t selectors)
{
    uint32_t channels = 0;
    for (unsigned i = 0; i < 4; i++)
        channels |= (uint32_t)((selectors >> 3 * i & 5) == 1) << i;
    return channels;
}

/* Whether every tap is a multiple of 1/255. */
static bool has_bytes(const uint32_t words[SYX_TEXTURE_WORDS])
{
    static const uint8_t formats[] = {1,   14, SYX_FORMAT_RGBA8, 169, 171,
                                      173, 181}; /* the last are BC1 to BC3, and BC7 */
    return memchr(formats, (int)syx_bits(words[1], 20, 28), sizeof formats) && !(words[8] & FORCES_SRGB);
}

/* Returns the texels in all, with the header counted as some. */
static uint64_t lay_out(const uint32_t t[8], uint64_t texel_bytes, struct syx_decoded *header)
{
    uint32_t last = SYX_MIN(syx_bits(t[3], 16, 19), syx_bits(t[5], 4, 7));
    uint32_t first = SYX_MIN(syx_bits(t[3], 12, 15), last);
    header->view = first | last << 4 | channels_of_ones(t[3]) << 8;
    header->least_depth = syx_bits(t[1], 8, 19);
    header->size[0] = (float)SYX_MAX(size_of(t).width >> first, 1);
    header->size[1] = (float)SYX_MAX(size_of(t).height >> first, 1);
    uint64_t texels = sizeof *header / texel_bytes;
    /* A negative level of detail is clamped by the sampler, so no level before the view's is read. */
    for (uint32_t level = first; level <= last; level++) {
        uint32_t width = SYX_MAX(size_of(t).width >> level, 1),
                 height = SYX_MAX(size_of(t).height >> level, 1);
        uint64_t pitch = width + 2 * SYX_DECODED_MARGIN;
        header->levels[level] =
            (struct syx_decoded_level){(uint32_t)(texels + (pitch + 1) * SYX_DECODED_MARGIN),
                                       width | height << 16,
                                       {256 * (float)width, 256 * (float)height}};
        texels += pitch * (height + 2 * SYX_DECODED_MARGIN);
    }
    return texels;
}

void syx_texture_plan(const uint32_t words[SYX_TEXTURE_WORDS], bool for_cpu, struct syx_texture_plan *out)
{
    const uint32_t *sampler = words + 8;
    struct syx_texel_format format = syx_texel_format(syx_bits(words[1], 20, 28));
    *out = (struct syx_texture_plan){.source = find_source(words, format)};
    out->form = out->source.bytes ? sampling_form(sampler, format.number) : SYX_FORM_GENERAL;
    memcpy(out->header.sampler_words, sampler, sizeof out->header.sampler_words);
    if (for_cpu && out->form == SYX_FORM_PLAIN && has_bytes(words))
        out->form = SYX_FORM_BYTES;
    uint64_t texel_bytes = out->form == SYX_FORM_BYTES ? 4 : 16;
    out->texels = lay_out(words, texel_bytes, &out->header);
    out->bytes = out->texels * texel_bytes;
}
