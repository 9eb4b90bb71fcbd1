/* The colour targets of a draw, and how its exports reach them. */
#include "gpu/cp/pipeline.h"

#include "gpu/cp/limits.h"

/* The modes from 4 up, like ELIMINATE, only bring the target's memory up to date. */
enum { MODE_OFF = 0, MODE_NORMAL = 1, MODE_ELIMINATE = 2, MODE_RESOLVE = 3, MODE_UNKNOWN = 7 };
enum { NUMBER_UINT = 4, NUMBER_SINT, NUMBER_SRGB, NUMBER_FLOAT };

static const struct syx_limit limits[] = {
    {SYX_CX(CB_COLOR_CONTROL), 0x8, 0, "degamma"},
};

/* By FORMAT. `unorm` is the image format that would be UNORM, and `numbers` has a bit for each NUMBER_TYPE.
 */
static const struct layout {
    uint8_t log2_bytes, channels, unorm, srgb, numbers;
} layouts[32] = {
    [1] = {0, 1, 1, 128, 0x7F},   [2] = {1, 1, 7, 0, 0xBF},    [3] = {1, 2, 14, 129, 0x7F},
    [4] = {2, 1, 16, 0, 0xB0},    [5] = {2, 2, 23, 0, 0xBF},   [6] = {2, 3, 30, 0, 0xBF},
    [7] = {2, 3, 37, 0, 0xBF},    [8] = {2, 4, 44, 0, 0x3F},   [9] = {2, 4, 50, 0, 0x3F},
    [10] = {2, 4, 56, 130, 0x7F}, [11] = {3, 2, 58, 0, 0xB0},  [12] = {3, 4, 65, 0, 0xBF},
    [14] = {4, 4, 71, 0, 0xB0},   [16] = {1, 3, 133, 0, 0x01}, [17] = {1, 4, 134, 0, 0x01},
    [18] = {1, 4, 135, 0, 0x01},  [19] = {1, 4, 136, 0, 0x01},
};

/* What the stored channels hold, by their number and COMP_SWAP. */
static uint32_t selectors_of(uint32_t channels, uint32_t swap)
{
    static const char *const orders[4][4] = {{"R", "G", "B", "A"},
                                             {"RG", "RA", "GR", "AR"},
                                             {"RGB", "RGA", "BGR", "AGR"},
                                             {"RGBA", "BGRA", "ABGR", "ARGB"}};
    static const char components[] = "RGBA";
    uint32_t selectors = 0;
    for (uint32_t i = 0; i < channels; i++)
        selectors |= (4 + i) << 3 * (strchr(components, orders[channels - 1][swap][i]) - components);
    return selectors;
}

/* A target's registers below CB_COLOR0_BASE_EXT, by the names of target 0's. */
static const uint32_t *registers_of(const uint32_t *context, size_t target)
{
    return context + SYX_TARGET_STEP * target;
}

int syx_colour_view(const uint32_t *context, unsigned target, struct syx_view *view, struct syx_error *error)
{
    const uint32_t *own = registers_of(context, target);
    uint32_t info = own[CB_COLOR0_INFO], size = context[CB_COLOR0_ATTRIB2 + target],
             kind = context[CB_COLOR0_ATTRIB3 + target];
    uint32_t number = syx_bits(info, 8, 10);
    const struct layout *layout = &layouts[syx_bits(info, 2, 6)];
    if (!syx_bit(layout->numbers, number) || info & 0x83)
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: this format (CB_COLOR%u_INFO is 0x%08X)",
                        target, info);
    *view = (struct syx_view){
        .base = syx_register_address(own[CB_COLOR0_BASE], context[CB_COLOR0_BASE_EXT + target]),
        .layout = {.mode = syx_bits(kind, 14, 18),
                   .log2_bytes = layout->log2_bytes,
                   .log2_samples = syx_bits(own[CB_COLOR0_ATTRIB], 15, 16),
                   .volume = syx_bit(kind, 25),
                   .width = syx_bits(size, 14, 27) + 1,
                   .height = syx_bits(size, 0, 13) + 1,
                   .levels = syx_bits(size, 28, 31) + 1},
        .level = syx_bits(own[CB_COLOR0_VIEW], 26, 29),
        .first_layer = syx_bits(own[CB_COLOR0_VIEW], 0, 12),
        .last_layer = syx_bits(own[CB_COLOR0_VIEW], 13, 25),
        .format = number == NUMBER_SRGB ? layout->srgb : layout->unorm + SYX_MIN(number, SYX_NUMBER_FLOAT),
        .selectors = selectors_of(layout->channels, syx_bits(info, 11, 12)),
    };
    return 0;
}

static int bind_target(struct syx_processor *processor, unsigned target, struct syx_draw_call *call,
                       struct syx_error *error)
{
    const uint32_t *context = processor->registers.context, *own = registers_of(context, target);
    struct syx_metadata metadata = {.clear = {own[CB_COLOR0_CLEAR_WORD0], own[CB_COLOR0_CLEAR_WORD0 + 1]}};
    if (syx_colour_view(context, target, &metadata.view, error) ||
        syx_surface_of(&metadata.view, &call->targets.colour[target], error))
        return syx_fail_within(error, "colour target %u", target);
    metadata.layout = metadata.view.layout;
    /* DCC comes last, as its constants overrule a CMASK that was cleared with it. */
    static const struct {
        uint32_t kind, enable, low, high;
    } kinds[] = {{SYX_METADATA_CMASK, 13, CB_COLOR0_CMASK, CB_COLOR0_CMASK_BASE_EXT},
                 {SYX_METADATA_DCC, 28, CB_COLOR0_DCC_BASE, CB_COLOR0_DCC_BASE_EXT}};
    for (size_t i = 0; i < SYX_COUNT(kinds); i++) {
        metadata.kind = kinds[i].kind;
        metadata.address = syx_register_address(own[kinds[i].low], context[kinds[i].high + target]);
        if (syx_bit(own[CB_COLOR0_INFO], kinds[i].enable) && syx_expand_once(processor, &metadata, error))
            return syx_fail_within(error, "colour target %u", target);
    }
    return 0;
}

/* Whether either half of a blend uses one of a set of factors. */
static bool uses_factor(uint32_t control, uint32_t factors)
{
    return (factors >> syx_bits(control, 0, 4) | factors >> syx_bits(control, 8, 12) |
            factors >> syx_bits(control, 16, 20) | factors >> syx_bits(control, 24, 28)) &
           1;
}

static int read_blend(const uint32_t *context, unsigned target, struct syx_draw_call *call,
                      struct syx_error *error)
{
    const uint32_t known = 0x1FE7FF, second_source = 0x78000, plain = 0x33, functions = 0xE000E0;
    uint32_t control = context[CB_BLEND0_CONTROL + target],
             info = registers_of(context, target)[CB_COLOR0_INFO];
    if (!syx_bit(control, 30) || syx_bit(info, 16) || syx_bits(info, 9, 10) == NUMBER_UINT / 2)
        return 0;
    if (!syx_bit(control, 29)) /* alpha follows colour */
        control = (control & 0xE000FFFF) | syx_bits(control, 0, 12) << 16;
    bool dual = uses_factor(control, second_source);
    if (uses_factor(control, ~known) || syx_bits(control, 5, 7) > 4 || syx_bits(control, 21, 23) > 4 ||
        (dual && target))
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: this blend (CB_BLEND%u_CONTROL is 0x%08X)",
                        target, context[CB_BLEND0_CONTROL + target]);
    call->draw.blend[target] = control;
    call->draw.colour[target] |= dual ? SYX_COLOUR_DUAL_SOURCE : 0;
    call->kept_exports |= (uint32_t)dual << 1;
    call->blended |= 1U << target;
    call->any_blend |= (uint32_t)(uses_factor(control, ~plain) || control & functions) << target;
    return 0;
}

static int read_writing(const uint32_t *context, unsigned target, struct syx_draw_call *call,
                        struct syx_error *error)
{
    const uint32_t *own = registers_of(context, target);
    uint32_t operation = syx_bits(context[CB_COLOR_CONTROL], 16, 23), *state = &call->draw.colour[target];
    if (operation >> 4 != (operation & 15))
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: ROP3 0x%02X, which takes a pattern",
                        operation);
    if (syx_bits(own[CB_COLOR0_INFO], 8, 10) >= NUMBER_SRGB ||
        syx_bit(context[CB_BLEND0_CONTROL + target], 31))
        operation = SYX_LOGIC_COPY;
    uint32_t combines = (uint32_t)((operation & 15) != SYX_LOGIC_COPY) << target;
    call->blended |= combines;
    call->any_blend |= combines;
    *state |= (operation & 15) << SYX_COLOUR_LOGIC_SHIFT |
              (syx_bit(own[CB_COLOR0_ATTRIB], 17) ? SYX_COLOUR_OPAQUE_TARGET : 0) |
              (syx_bit(own[CB_COLOR0_INFO], 18) ? SYX_COLOUR_TRUNCATES : 0);
    /* A channel that the target lacks cannot be spared, which lets the draw hide what it covers. */
    for (unsigned i = 0; i < 4; i++)
        *state |= (uint32_t)!syx_bit(call->targets.colour[target].selectors, 3 * i + 2) << i;
    return read_blend(context, target, call, error);
}

static uint32_t nibble(uint32_t word, unsigned number)
{
    return syx_bits(word, 4 * number, 4 * number + 3);
}

static bool has_format(const uint32_t *context, unsigned target)
{
    return syx_bits(registers_of(context, target)[CB_COLOR0_INFO], 2, 6);
}

/* The exports that have a format feed, in order, the targets that have a shader mask. */
static int read_targets(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    const uint32_t *context = processor->registers.context;
    uint32_t formats = call->draw.export_formats, mask = context[CB_TARGET_MASK] & context[CB_SHADER_MASK];
    for (unsigned target = 0, source = 0; target < SYX_TARGETS;
         source += nibble(context[CB_SHADER_MASK], target++) != 0) {
        while (source < SYX_TARGETS && !nibble(formats, source))
            source++;
        if (source >= SYX_TARGETS || call->draw.colour[0] & SYX_COLOUR_DUAL_SOURCE)
            break;
        if (!nibble(mask, target) || !has_format(context, target))
            continue;
        if (nibble(formats, source) > SYX_EXPORT_32_ABGR)
            return syx_fail(error, SYX_UNSUPPORTED, "not implemented: SPI_SHADER_COL_FORMAT 0x%08X", formats);
        call->draw.colour[target] = nibble(mask, target) | source << SYX_COLOUR_EXPORT_SHIFT;
        call->kept_exports |= 1U << source;
        if (bind_target(processor, target, call, error) || read_writing(context, target, call, error))
            return -1;
    }
    memcpy(call->draw.blend_constant, &context[CB_BLEND_RED], sizeof call->draw.blend_constant);
    return 0;
}

int syx_read_colour(struct syx_processor *processor, struct syx_draw_call *call, struct syx_error *error)
{
    const uint32_t *context = processor->registers.context;
    uint32_t mode = syx_bits(context[CB_COLOR_CONTROL], 4, 6);
    call->draw.export_formats = context[SPI_SHADER_COL_FORMAT];
    if (mode == MODE_OFF)
        return 0;
    if (mode == MODE_UNKNOWN)
        return syx_fail(error, SYX_UNSUPPORTED, "not implemented: mode %u of CB_COLOR_CONTROL", mode);
    if (SYX_CHECK_LIMITS(&processor->registers, limits, error))
        return -1;
    if (mode == MODE_NORMAL)
        return read_targets(processor, call, error);
    call->resolves = mode == MODE_RESOLVE;
    for (unsigned target = 0; target < (call->resolves ? 2 : SYX_TARGETS); target++)
        if ((call->resolves || (nibble(context[CB_TARGET_MASK], target) && has_format(context, target))) &&
            bind_target(processor, target, call, error))
            return -1;
    return 0;
}
