/* Shared by the translator's files. */
#pragma once

#include "shader/ir/build.h"
#include "shader/ir/ssa.h"
#include "shader/translate/translate.h"

/* Opcodes are rows of tables. A row leaves out what it does not need, and its function ignores that. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The SSA variables. The scalar registers come first, under their own numbers. */
enum { SYX_VARIABLE_VGPRS = SYX_SCALAR_REGS };
enum {
    SYX_VARIABLE_SCC = SYX_VARIABLE_VGPRS + SYX_VECTOR_REGS,
    SYX_VARIABLE_MODE,
    SYX_VARIABLE_MISALIGNED, /* the low bits of addresses that should have had none */
    SYX_VARIABLE_RESUME,     /* in phases: the number of the s_barrier that the wave waits at */
    SYX_VARIABLE_JUMP_FROM,  /* the word of the last jump through registers */
    SYX_VARIABLE_JUMP_TO,
    SYX_VARIABLE_JUMP_TO_HIGH,
    SYX_VARIABLE_CLOCK,
    SYX_VARIABLE_FLAT_SCRATCH,
    SYX_VARIABLE_FLAT_SCRATCH_HIGH,
    SYX_VARIABLES
};

struct syx_translator {
    struct syx_translation *job;
    const struct syx_shader_state *state;
    struct syx_ir *ir;
    struct syx_ssa ssa;
    struct syx_block *exit;
    struct syx_mode_bits *modes; /* by index in the flow */

    const struct syx_instruction *in; /* being translated */
    uint32_t at;
    syx_value active;       /* whether it acts on this lane, once asked for */
    syx_value *overwritten; /* if not NULL, gets the earlier value of each scalar register that is written */
    const char *refusal;    /* what about it is not supported; "" for the opcode itself */

    uint32_t lds_words; /* of a workgroup, or of a graphics wave */
    syx_value lds_base; /* where they start: an index, or a device address */
    syx_value wave;     /* graphics: from syx_ngg_group or syx_pixel_wave */
    syx_value pixel;    /* from syx_pixel_begin */
};

static inline void syx_refuse(struct syx_translator *t, const char *what)
{
    t->refusal = what;
}

static inline const struct syx_opcode_info *syx_current_info(const struct syx_translator *t)
{
    return &syx_opcodes[t->in->op];
}

/* Whether waves share LDS and barriers. In the other stages each wave stands alone. */
static inline bool syx_has_workgroups(const struct syx_translator *t)
{
    return t->state->stage == SYX_STAGE_COMPUTE || t->state->stage == SYX_STAGE_HULL || t->state->threads[0];
}

static inline void syx_fence(struct syx_translator *t, enum syx_fence fence)
{
    ir_make(t->ir, SYX_IR_FENCE, SYX_IR_VOID, fence, 0, NULL);
}

/* registers.c */
syx_value syx_read_sgpr(struct syx_translator *t, unsigned reg);
void syx_write_sgpr(struct syx_translator *t, unsigned reg, syx_value word);
syx_value syx_read_vgpr(struct syx_translator *t, unsigned reg);
void syx_write_vgpr(struct syx_translator *t, unsigned reg, syx_value word); /* in the active lanes */
void syx_set_vgpr(struct syx_translator *t, unsigned reg, syx_value word);   /* in all lanes */
syx_value syx_read_scc(struct syx_translator *t);
void syx_write_scc(struct syx_translator *t, syx_value condition);

/* An operand's bits, with no modifier applied: a word of it, one or two words as an integer, or four. */
syx_value syx_read_word(struct syx_translator *t, const struct syx_operand *operand, unsigned index);
syx_value syx_read(struct syx_translator *t, const struct syx_operand *operand);
syx_value syx_read_vector(struct syx_translator *t, const struct syx_operand *operand, unsigned first);
void syx_write_word(struct syx_translator *t, const struct syx_operand *operand, unsigned index,
                    syx_value word);
void syx_write(struct syx_translator *t, const struct syx_operand *operand, syx_value value);

/* Lane masks. */
struct syx_operand syx_mask_register(const struct syx_translator *t, unsigned reg);
syx_value syx_read_lane_bit(struct syx_translator *t, const struct syx_operand *mask);
void syx_write_lane_bits(struct syx_translator *t, const struct syx_operand *mask, syx_value condition);
syx_value syx_mask_is_zero(struct syx_translator *t, unsigned reg);
syx_value syx_active(struct syx_translator *t);

/* Says whether the instruction gets or sets a hardware register that is kept here, and translates it if so.
 */
bool syx_translate_hardware_register(struct syx_translator *t);

/* The guest address of a word of the code. */
syx_value syx_code_address(struct syx_translator *t, uint32_t at);

/* Reports at run time, where `condition` holds. `kind` is a SYX_LACKS_ number. */
void syx_report_if(struct syx_translator *t, syx_value condition, uint32_t kind, syx_value value);

/* Notes an address that is no multiple of `bytes`, for a report at the end. Gives it rounded down. */
syx_value syx_expect_aligned(struct syx_translator *t, syx_value guard, syx_value address, unsigned bytes);

/* Each of these translates the current instruction or refuses it. */
void syx_translate_scalar(struct syx_translator *t);
void syx_translate_vector(struct syx_translator *t);
void syx_translate_scalar_memory(struct syx_translator *t);
void syx_translate_memory(struct syx_translator *t);
void syx_translate_lds(struct syx_translator *t);
void syx_translate_image(struct syx_translator *t);
void syx_translate_export(struct syx_translator *t);

/* Likewise, but says whether the instruction is one that moves data between lanes or registers. */
bool syx_translate_lanes(struct syx_translator *t);

/* lanes.c: the first source of a DPP instruction. Narrows the active lanes to those that are written. */
syx_value syx_read_dpp(struct syx_translator *t);

/* scalar.c: bit searches in 32 or 64 bits, counting from the named end. All ones if there is none. */
syx_value syx_find_lowest(struct syx_ir *ir, syx_value value);
syx_value syx_find_highest(struct syx_ir *ir, syx_value value, bool sign);

/* scalar.c: extends the sign of a field, whose bits are the low ones set in `mask`. */
syx_value syx_extend_field(struct syx_ir *ir, syx_value field, syx_value mask);

/* access.c */
void syx_note_memory_write(struct syx_translator *t);

/* The current instruction as an atomic of a SYX_ATOMIC_ kind: its operand's words, and its old value. */
unsigned syx_atomic_words(const struct syx_translator *t, uint32_t kind);
syx_value syx_access_atomically(struct syx_translator *t, syx_value guard, syx_value address, uint32_t kind);

/* stages.c: sizes the workgroup; then sets the registers that a wave starts with. */
int syx_plan_workgroup(struct syx_translator *t, struct syx_error *error);
void syx_launch_wave(struct syx_translator *t);

/* pixel.c: sets the input VGPRs, and gives the lanes that are covered. */
syx_value syx_launch_pixels(struct syx_translator *t);
void syx_export_pixels(struct syx_translator *t, syx_value value);

/* pixel.c: P0, P10 and P20 of the current instruction's attribute, as a vector. */
syx_value syx_read_attribute(struct syx_translator *t);
