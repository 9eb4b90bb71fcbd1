/* Traces the descriptors of plain 2D samples to user data, and turns such samples to decoded textures. */
#include "shader/ir/build.h"
#include "shader/opt/opt.h"
#include "shader/runtime/decoded.h"
#include "shader/runtime/tables.h"

#include <stdlib.h>

/* The arguments of syx_image_sample and syx_load, after the guard. */
enum { SAMPLE_DESCRIPTORS = 1, SAMPLE_CONTROL = 4, SAMPLE_GIVEN = 5, SAMPLE_GRADIENTS = 6 };
enum { LOAD_ADDRESS = 1, LOAD_STEP, LOAD_COUNT, LOAD_VALID };
enum { MOST_POINTERS = 4, UNKNOWN = -1 }; /* in a chain */

struct tracer {
    struct syx_texture_trace *trace;
    uint16_t *places; /* by id: where a constant or a load's words are in the trace, or 0 */
    syx_value wave;   /* from syx_pixel_wave */
};

static int trace_word(struct tracer *t, const struct syx_node *word, int depth);

static bool calls(const struct syx_node *node, enum syx_function function)
{
    return node->op == SYX_IR_CALL && node->immediate == function;
}

static int reserve(struct tracer *t, const struct syx_node *node, uint32_t count)
{
    if (t->trace->word_count + count > SYX_TRACE_WORDS)
        return UNKNOWN;
    t->places[node->id] = (uint16_t)t->trace->word_count;
    t->trace->word_count += count;
    return t->places[node->id];
}

static const struct syx_node *skip_additions(const struct syx_node *address, uint64_t *sum)
{
    for (; address->op == SYX_IR_ADD && address->args[1]->op == SYX_IR_CONSTANT; address = address->args[0])
        *sum += address->args[1]->immediate;
    return address;
}

/* Returns the pair of words that a scalar load's address is a constant away from, or NULL. */
static const struct syx_node *find_pointer(const struct syx_node *address, uint64_t *offset)
{
    address = skip_additions(address, offset);
    if (*offset % 4 || address->op != SYX_IR_AND || !syx_ir_is(address->args[1], ~UINT64_C(3)))
        return NULL;
    address = skip_additions(address->args[0], offset);
    return address->op == SYX_IR_BITCAST && address->args[0]->op == SYX_IR_VECTOR ? address->args[0] : NULL;
}

static int trace_load(struct tracer *t, const struct syx_node *node, int depth)
{
    if (t->places[node->id])
        return t->places[node->id];
    const syx_value *args = node->args;
    struct syx_trace_load load = {.count = (uint32_t)args[LOAD_COUNT]->immediate};
    const struct syx_node *pointer = find_pointer(args[LOAD_ADDRESS], &load.offset);
    if (!pointer || depth == MOST_POINTERS || !syx_ir_is(args[0], true) || !syx_ir_is(args[LOAD_STEP], 4) ||
        !syx_ir_is(args[LOAD_VALID], load.count))
        return UNKNOWN;
    for (int i = 0; i < 2; i++) {
        int place = trace_word(t, pointer->args[i], depth + 1);
        if (place == UNKNOWN)
            return UNKNOWN;
        load.pointer[i] = (uint16_t)place;
    }
    if (t->trace->load_count == SYX_TRACE_LOADS || reserve(t, node, load.count) == UNKNOWN)
        return UNKNOWN;
    load.first = t->places[node->id];
    t->trace->loads[t->trace->load_count++] = load;
    return load.first;
}

static int trace_component(struct tracer *t, const struct syx_node *vector, uint32_t index, int depth)
{
    if (vector->op == SYX_IR_VECTOR)
        return trace_word(t, vector->args[index], depth);
    if (!calls(vector, SYX_FN_load) || index >= vector->args[LOAD_COUNT]->immediate)
        return UNKNOWN;
    int first = trace_load(t, vector, depth);
    return first == UNKNOWN ? UNKNOWN : first + (int)index;
}

/* Returns the word's place in the trace. */
static int trace_word(struct tracer *t, const struct syx_node *word, int depth)
{
    if (calls(word, SYX_FN_pixel_user_data))
        return (int)word->args[2]->immediate;
    if (word->op == SYX_IR_EXTRACT)
        return trace_component(t, word->args[0], (uint32_t)word->immediate, depth);
    if (word->op != SYX_IR_CONSTANT || (!t->places[word->id] && reserve(t, word, 1) == UNKNOWN))
        return UNKNOWN;
    t->trace->words[t->places[word->id]] = (uint32_t)word->immediate;
    return t->places[word->id];
}

/* Returns the number of the texture that a node samples. */
static int trace_texture(struct tracer *t, const struct syx_node *node)
{
    struct syx_texture_trace *trace = t->trace;
    if (!calls(node, SYX_FN_image_sample) || node->args[SAMPLE_CONTROL]->immediate & SYX_IMAGE_UNNORMALISED)
        return UNKNOWN;
    uint16_t places[SYX_TEXTURE_WORDS];
    for (uint32_t i = 0; i < SYX_TEXTURE_WORDS; i++) {
        int place = trace_component(t, node->args[SAMPLE_DESCRIPTORS + i / 4], i % 4, 0);
        if (place == UNKNOWN)
            return UNKNOWN;
        places[i] = (uint16_t)place;
    }
    for (uint32_t i = 0; i < trace->texture_count; i++)
        if (!memcmp(trace->textures[i], places, sizeof places))
            return (int)i;
    if (trace->texture_count == SYX_TRACED_TEXTURES)
        return UNKNOWN;
    memcpy(trace->textures[trace->texture_count], places, sizeof places);
    return (int)trace->texture_count++;
}

static syx_value sample_decoded(struct syx_ir *ir, const struct syx_node *sample, syx_value decoded,
                                uint32_t form, bool rounds_even)
{
    const syx_value *args = sample->args;
    syx_value sampler = ir_call(ir, SYX_FN_decoded_vector, decoded, ir_u32(ir, 0));
    syx_value view = ir_call(ir, SYX_FN_decoded_vector, decoded, ir_u32(ir, 1));
    uint32_t control = (uint32_t)args[SAMPLE_CONTROL]->immediate | (rounds_even ? SYX_IMAGE_ROUNDS_EVEN : 0) |
                       (form == SYX_FORM_BYTES ? SYX_IMAGE_BYTES : 0);
    return ir_call_if(ir, form != SYX_FORM_CAREFUL ? SYX_FN_decoded_sample : SYX_FN_decoded_sample_carefully,
                      args[0], decoded, sampler, view, ir_u32(ir, control), args[SAMPLE_GIVEN],
                      args[SAMPLE_GRADIENTS]);
}

static void rebuild(struct tracer *t, struct syx_ir *ir, struct syx_block *block,
                    const struct syx_shader_target *target)
{
    size_t count;
    syx_value *nodes = syx_ir_reopen(ir, block, &count);
    for (size_t i = 0; i < count; i++) {
        syx_value node = nodes[i];
        if (calls(node, SYX_FN_pixel_wave))
            t->wave = node;
        int number = trace_texture(t, node);
        uint32_t form = number == UNKNOWN ? SYX_FORM_GENERAL : target->texture_forms >> 2 * number & 3;
        if (form == SYX_FORM_GENERAL) {
            syx_ir_append(ir, node);
            continue;
        }
        syx_value decoded = ir_call(ir, SYX_FN_decoded_address, t->wave, ir_u32(ir, (uint32_t)number));
        node->replacement = sample_decoded(ir, node, decoded, form, target->rounds_even);
    }
    free(nodes);
}

void syx_opt_textures(struct syx_ir *ir, const struct syx_shader_target *target,
                      struct syx_texture_trace *trace)
{
    *trace = (struct syx_texture_trace){.word_count = SYX_TRACE_USER_WORDS};
    struct tracer t = {trace, syx_alloc(ir->nodes.count, sizeof *t.places), NULL};
    for (size_t at = 0; at < ir->order.count; at++)
        rebuild(&t, ir, ir->order.items[at], target);
    free(t.places);
    syx_ir_apply_replacements(ir);
}
