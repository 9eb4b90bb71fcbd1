#include "shader/runtime/abi.h"
#include "shader/translate/translator.h"

syx_value syx_read_sgpr(struct syx_translator *t, unsigned reg)
{
    return syx_ssa_read(&t->ssa, reg, SYX_IR_U32);
}

void syx_write_sgpr(struct syx_translator *t, unsigned reg, syx_value word)
{
    /* A lane that was not launched stays off, or a loop that waits for all lanes would wait for it too. */
    if (reg >= SYX_REG_EXEC && 32 * (reg - SYX_REG_EXEC) < t->state->wave_size) {
        uint64_t launched = UINT64_MAX >> (64 - t->ir->lanes);
        word = ir_with(t->ir, SYX_IR_AND, word, launched >> 32 * (reg - SYX_REG_EXEC));
    }
    if (t->overwritten && !t->overwritten[reg])
        t->overwritten[reg] = syx_read_sgpr(t, reg);
    syx_ssa_write(&t->ssa, reg, word);
}

syx_value syx_read_vgpr(struct syx_translator *t, unsigned reg)
{
    return syx_ssa_read(&t->ssa, SYX_VARIABLE_VGPRS + reg, SYX_IR_U32);
}

void syx_set_vgpr(struct syx_translator *t, unsigned reg, syx_value word)
{
    syx_ssa_write(&t->ssa, SYX_VARIABLE_VGPRS + reg, word);
}

void syx_write_vgpr(struct syx_translator *t, unsigned reg, syx_value word)
{
    syx_value active = syx_active(t);
    syx_set_vgpr(t, reg, ir_select(t->ir, active, word, syx_read_vgpr(t, reg)));
}

syx_value syx_read_scc(struct syx_translator *t)
{
    return syx_ssa_read(&t->ssa, SYX_VARIABLE_SCC, SYX_IR_BOOL);
}

void syx_write_scc(struct syx_translator *t, syx_value condition)
{
    syx_ssa_write(&t->ssa, SYX_VARIABLE_SCC, condition);
}

static syx_value read_special(struct syx_translator *t, unsigned reg)
{
    if (reg == SYX_REG_SCC)
        return syx_read_scc(t);
    if (reg != SYX_REG_VCCZ && reg != SYX_REG_EXECZ)
        syx_refuse(t, "with a POPS or LDS_DIRECT operand");
    return syx_mask_is_zero(t, reg == SYX_REG_VCCZ ? SYX_REG_VCC : SYX_REG_EXEC);
}

static uint32_t aperture_word(unsigned reg, unsigned index)
{
    if (index)
        return reg < SYX_REG_PRIVATE_BASE ? SYX_SHARED_APERTURE : SYX_PRIVATE_APERTURE;
    return reg == SYX_REG_SHARED_LIMIT || reg == SYX_REG_PRIVATE_LIMIT ? UINT32_MAX : 0;
}

syx_value syx_read_word(struct syx_translator *t, const struct syx_operand *operand, unsigned index)
{
    bool present = index < operand->words;
    if (present && operand->kind == SYX_OPERAND_VGPR)
        return syx_read_vgpr(t, operand->reg + index);
    if (present && operand->kind == SYX_OPERAND_SGPR && operand->reg != SYX_REG_NULL)
        return syx_read_sgpr(t, operand->reg + index);
    if (present && operand->kind == SYX_OPERAND_SPECIAL && operand->reg <= SYX_REG_PRIVATE_LIMIT)
        return ir_u32(t->ir, aperture_word(operand->reg, index));
    if (index == 0 && operand->kind == SYX_OPERAND_SPECIAL)
        return ir_number(t->ir, read_special(t, operand->reg));
    return ir_u32(t->ir,
                  index < 2 && operand->kind == SYX_OPERAND_CONSTANT ? operand->value >> 32 * index : 0);
}

syx_value syx_read(struct syx_translator *t, const struct syx_operand *operand)
{
    syx_value low = syx_read_word(t, operand, 0);
    return operand->words == 2 ? ir_join(t->ir, low, syx_read_word(t, operand, 1)) : low;
}

syx_value syx_read_vector(struct syx_translator *t, const struct syx_operand *operand, unsigned first)
{
    syx_value words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = syx_read_word(t, operand, first + i);
    return ir_vector(t->ir, 4, words);
}

void syx_write_word(struct syx_translator *t, const struct syx_operand *operand, unsigned index,
                    syx_value word)
{
    if (operand->kind == SYX_OPERAND_VGPR)
        syx_write_vgpr(t, operand->reg + index, word);
    else if (operand->kind == SYX_OPERAND_SGPR && operand->reg != SYX_REG_NULL)
        syx_write_sgpr(t, operand->reg + index, word);
}

void syx_write(struct syx_translator *t, const struct syx_operand *operand, syx_value value)
{
    for (unsigned i = 0; i < operand->words; i++)
        syx_write_word(t, operand, i, ir_word(t->ir, value, i));
}

struct syx_operand syx_mask_register(const struct syx_translator *t, unsigned reg)
{
    return (struct syx_operand){
        .kind = SYX_OPERAND_SGPR, .type = SYX_TYPE_MASK, .reg = reg, .words = t->state->wave_size / 32};
}

syx_value syx_read_lane_bit(struct syx_translator *t, const struct syx_operand *mask)
{
    syx_value low = syx_read_word(t, mask, 0);
    return ir_binary(t->ir, SYX_IR_LANE_BIT, low, syx_read_word(t, mask, 1));
}

void syx_write_lane_bits(struct syx_translator *t, const struct syx_operand *mask, syx_value condition)
{
    for (unsigned i = 0; i < mask->words; i++)
        syx_write_word(t, mask, i,
                       32 * i < t->ir->lanes
                           ? ir_make(t->ir, SYX_IR_BALLOT, SYX_IR_U32, i, IR_LIST(condition))
                           : ir_u32(t->ir, 0));
}

syx_value syx_mask_is_zero(struct syx_translator *t, unsigned reg)
{
    struct syx_operand mask = syx_mask_register(t, reg);
    syx_value words[] = {syx_read_word(t, &mask, 0), syx_read_word(t, &mask, 1)};
    /* EXEC has no bits but its lanes', so asking them lets the optimiser do without the words. */
    syx_value bit = reg == SYX_REG_EXEC ? syx_read_lane_bit(t, &mask) : NULL;
    for (unsigned i = 0; bit && 32 * i < t->ir->lanes; i++)
        words[i] = ir_make(t->ir, SYX_IR_BALLOT, SYX_IR_U32, i, IR_LIST(bit));
    return ir_with(t->ir, SYX_IR_EQ, ir_or(t->ir, words[0], words[1]), 0);
}

syx_value syx_active(struct syx_translator *t)
{
    if (!t->active) {
        struct syx_operand exec = syx_mask_register(t, SYX_REG_EXEC);
        t->active = syx_read_lane_bit(t, &exec);
    }
    return t->active;
}

bool syx_translate_hardware_register(struct syx_translator *t)
{
    enum { MEMORY_BASES = 15, FLAT_SCRATCH_LOW = 20, FLAT_SCRATCH_HIGH = 21 };
    struct syx_ir *ir = t->ir;
    const struct syx_instruction *in = t->in;
    uint32_t id = syx_bits(in->offset, 0, 5), first = syx_bits(in->offset, 6, 10);
    uint32_t count = SYX_MIN(syx_bits(in->offset, 11, 15) + 1, 32 - first);
    bool gets = in->op == SYX_OP_s_getreg_b32;
    if (gets && id == MEMORY_BASES) {
        syx_write(t, &in->dst,
                  ir_field(ir, ir_u32(ir, SYX_SHARED_APERTURE | SYX_PRIVATE_APERTURE >> 16), first, count));
        return true;
    }
    if ((!gets && in->op != SYX_OP_s_setreg_b32 && in->op != SYX_OP_s_setreg_imm32_b32) ||
        (id != FLAT_SCRATCH_LOW && id != FLAT_SCRATCH_HIGH))
        return false;
    uint32_t variable = SYX_VARIABLE_FLAT_SCRATCH + id - FLAT_SCRATCH_LOW;
    syx_value held = syx_ssa_read(&t->ssa, variable, SYX_IR_U32);
    if (gets)
        syx_write(t, &in->dst, ir_field(ir, held, first, count));
    else
        syx_ssa_write(&t->ssa, variable, ir_insert(ir, held, syx_read(t, &in->src[0]), first, count));
    return true;
}

syx_value syx_code_address(struct syx_translator *t, uint32_t at)
{
    uint32_t second = t->state->second_half;
    if (second && at >= second) {
        syx_value start = ir_call(t->ir, SYX_FN_launch_pair, ir_u32(t->ir, SYX_WORD_SECOND_HALF));
        return ir_with(t->ir, SYX_IR_ADD, start, 4 * (uint64_t)(at - second));
    }
    syx_value entry = ir_call_if(t->ir, SYX_FN_launch_code, ir_bool(t->ir, true));
    return ir_with(t->ir, SYX_IR_ADD, entry, 4 * (uint64_t)at);
}

void syx_report_if(struct syx_translator *t, syx_value condition, uint32_t kind, syx_value value)
{
    ir_call_if(t->ir, SYX_FN_report_unsupported, condition, ir_u32(t->ir, kind), value);
}

syx_value syx_expect_aligned(struct syx_translator *t, syx_value guard, syx_value address, unsigned bytes)
{
    struct syx_ir *ir = t->ir;
    syx_value stray = ir_or_zero(ir, guard, ir_with(ir, SYX_IR_AND, ir_word(ir, address, 0), bytes - 1));
    syx_value before = syx_ssa_read(&t->ssa, SYX_VARIABLE_MISALIGNED, SYX_IR_U32);
    syx_ssa_write(&t->ssa, SYX_VARIABLE_MISALIGNED, ir_or(ir, before, stray));
    return ir_with(ir, SYX_IR_AND, address, -(uint64_t)bytes);
}
