/* The vector ALU's integer operations. */
#include "shader/translate/vector.h"

enum { SIGNED = SYX_VECTOR_SIGNED, SWAPPED = SYX_VECTOR_SWAPPED, SATURATES = SYX_VECTOR_SATURATES };

static bool has_16_bit_result(const struct syx_translator *t)
{
    return t->in->dst.type == SYX_TYPE_B16 || t->in->dst.type == SYX_TYPE_B16X2;
}

static syx_value apply(struct syx_translator *t, enum syx_ir_op op, syx_value a, syx_value b)
{
    if (!(syx_ir_ops[op].flags & SYX_IR_SHIFTS))
        return ir_binary(t->ir, op, a, b);
    return ir_shift(t->ir, op, a, has_16_bit_result(t) ? ir_with(t->ir, SYX_IR_AND, b, 15) : b);
}

/* `op` on the sources; with three, `then` on that and the third. */
static syx_value chain(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    if (!src[1])
        return ir_unary(t->ir, row->op, src[0]);
    syx_value result = apply(t, row->op, src[0], src[1]);
    return src[2] ? apply(t, row->then, result, src[2]) : result;
}

/* `op` is the minimum and `then` the maximum. */
static syx_value median(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value low = ir_binary(ir, row->op, src[0], src[1]), high = ir_binary(ir, row->then, src[0], src[1]);
    return ir_binary(ir, row->then, low, ir_binary(ir, row->op, high, src[2]));
}

static syx_value move(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    return src[0];
}

static syx_value choose(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    return ir_select(t->ir, src[2], src[1], src[0]);
}

static syx_value widen(struct syx_translator *t, const struct syx_vector_row *row, syx_value word)
{
    return ir_widen(t->ir, word, row->flags & SIGNED);
}

/* Keeps a 64-bit result to the destination's range if `clamp` asks. */
static syx_value saturate(struct syx_translator *t, const struct syx_vector_row *row, syx_value wide)
{
    uint64_t most = (has_16_bit_result(t) ? UINT16_MAX : UINT32_MAX) >> (row->flags & SIGNED ? 1 : 0);
    if (t->in->clamp)
        wide = ir_with(t->ir, SYX_IR_SMAX, ir_with(t->ir, SYX_IR_SMIN, wide, most),
                       row->flags & SIGNED ? ~most : 0);
    return ir_word(t->ir, wide, 0);
}

/* Like the chain, but with `clamp` it works in 64 bits. */
static syx_value saturating(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    if (!t->in->clamp)
        return chain(t, row, src);
    syx_value first = widen(t, row, src[0]), result = ir_binary(t->ir, row->op, first, widen(t, row, src[1]));
    return saturate(t, row, src[2] ? ir_add(t->ir, result, widen(t, row, src[2])) : result);
}

static syx_value accumulate(struct syx_translator *t, const struct syx_vector_row *row, syx_value sum,
                            syx_value term)
{
    syx_value wide = widen(t, row, sum);
    return saturate(t, row, ir_add(t->ir, wide, term->type == SYX_IR_U64 ? term : widen(t, row, term)));
}

/* Of fields of `amount` bits. */
static syx_value dot(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value sum = ir_u32(ir, 0);
    for (unsigned first = 0; first < 32; first += row->amount) {
        syx_value a = ir_part(ir, src[0], first, row->amount, row->flags & SIGNED);
        sum = ir_add(
            ir, sum,
            ir_binary(ir, SYX_IR_MUL, a, ir_part(ir, src[1], first, row->amount, row->flags & SIGNED)));
    }
    return accumulate(t, row, src[2], sum);
}

static syx_value dot_of_halves(struct syx_translator *t, const struct syx_vector_row *row,
                               const syx_value *src)
{
    syx_value low = widen(t, row, ir_binary(t->ir, SYX_IR_MUL, src[0], src[1]));
    return accumulate(t, row, src[2],
                      ir_add(t->ir, low, widen(t, row, ir_binary(t->ir, SYX_IR_MUL, src[3], src[4]))));
}

static syx_value add_with_carry(struct syx_translator *t, const struct syx_vector_row *row,
                                const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    bool adds = row->op == SYX_IR_ADD;
    syx_value result = src[0], carry = ir_bool(ir, false);
    for (unsigned i = 1; i < 3 && src[i]; i++) {
        syx_value before = result, term = i == 2 ? ir_number(ir, src[i]) : src[i];
        result = ir_binary(ir, row->op, before, term);
        carry = ir_or(ir, carry, ir_binary(ir, SYX_IR_ULT, adds ? result : before, term));
    }
    syx_write_mask_result(t, carry);
    return t->in->clamp ? ir_select(ir, carry, ir_u32(ir, adds ? UINT32_MAX : 0), result) : result;
}

static syx_value wide_product(struct syx_translator *t, const struct syx_vector_row *row,
                              const syx_value *src)
{
    syx_value first = widen(t, row, src[0]);
    return ir_binary(t->ir, SYX_IR_MUL, first, widen(t, row, src[1]));
}

static syx_value multiply_high(struct syx_translator *t, const struct syx_vector_row *row,
                               const syx_value *src)
{
    return ir_word(t->ir, wide_product(t, row, src), 1);
}

/* The amount asks for the high word. */
static syx_value multiply24(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    syx_value cut[3] = {[2] = src[2]};
    for (unsigned i = 0; i < 2; i++)
        cut[i] = ir_part(t->ir, src[i], 0, 24, row->flags & SIGNED);
    return row->amount ? multiply_high(t, row, cut) : saturating(t, row, cut);
}

/* The mask takes bit 64 of the sum. */
static syx_value multiply_add64(struct syx_translator *t, const struct syx_vector_row *row,
                                const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value product = wide_product(t, row, src), sum = ir_add(ir, product, src[2]);
    syx_value top = ir_binary(ir, SYX_IR_ULT, sum, product);
    if (row->flags & SIGNED) {
        syx_value signs_differ = ir_with(ir, SYX_IR_SLT, ir_binary(ir, SYX_IR_XOR, product, src[2]), 0);
        top = ir_binary(ir, SYX_IR_XOR, top, signs_differ);
    }
    syx_write_mask_result(t, top);
    return sum;
}

static syx_value exclusive_nor(struct syx_translator *t, const struct syx_vector_row *row,
                               const syx_value *src)
{
    return ir_not(t->ir, ir_binary(t->ir, SYX_IR_XOR, src[0], src[1]));
}

static syx_value low_ones(struct syx_ir *ir, syx_value count)
{
    return ir_with(ir, SYX_IR_SUB, ir_shift(ir, SYX_IR_SHL, ir_u32(ir, 1), count), 1);
}

static syx_value extract(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value mask = low_ones(ir, src[2]), field = ir_and(ir, ir_shift(ir, row->op, src[0], src[1]), mask);
    return row->op == SYX_IR_SAR ? syx_extend_field(ir, field, mask) : field;
}

static syx_value insert(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value taken = ir_and(ir, src[0], src[1]);
    return ir_or(ir, taken, ir_and(ir, ir_not(ir, src[0]), src[2]));
}

static syx_value make_mask(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    return ir_shift(t->ir, SYX_IR_SHL, low_ones(t->ir, src[0]), src[1]);
}

/* The amount is the logarithm of the bits in one step. The high word moves in two, as it may go all the way.
 */
static syx_value align(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value count = ir_field(ir, ir_with(ir, SYX_IR_SHL, src[2], row->amount), 0, 5);
    return ir_word(ir, ir_shift(ir, SYX_IR_SHR, ir_join(ir, src[1], src[0]), count), 0);
}

static syx_value permute(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    return ir_call(t->ir, SYX_FN_permute_bytes, src[0], src[1], src[2]);
}

static syx_value count_bits(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    return ir_add(t->ir, ir_unary(t->ir, SYX_IR_BIT_COUNT, src[0]), src[1]);
}

/* Counts the bits of the lanes before this one, in the word of a mask that the amount names. */
static syx_value count_before(struct syx_translator *t, const struct syx_vector_row *row,
                              const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value lane = ir_lane(ir), before = low_ones(ir, lane);
    syx_value is_high = ir->lanes > 32 ? ir_flag(ir, lane, 5) : ir_bool(ir, false);
    before = row->amount ? ir_or_zero(ir, is_high, before)
                         : ir_select(ir, is_high, ir_u32(ir, UINT32_MAX), before);
    return count_bits(t, row, (syx_value[]){ir_and(ir, src[0], before), src[1]});
}

static syx_value find_highest(struct syx_translator *t, const struct syx_vector_row *row,
                              const syx_value *src)
{
    return syx_find_highest(t->ir, src[0], row->flags & SIGNED);
}

/* Between fields of `bits` bits. With `masked`, a field of b that is zero does not count. */
static syx_value distances(struct syx_ir *ir, syx_value a, syx_value b, unsigned bits, bool masked)
{
    syx_value sum = ir_u32(ir, 0);
    for (unsigned first = 0; first < 32; first += bits) {
        syx_value x = ir_field(ir, a, first, bits), y = ir_field(ir, b, first, bits);
        syx_value larger = ir_binary(ir, SYX_IR_UMAX, x, y);
        syx_value distance = ir_binary(ir, SYX_IR_SUB, larger, ir_binary(ir, SYX_IR_UMIN, x, y));
        sum = ir_add(ir, sum, masked ? ir_or_zero(ir, ir_nonzero(ir, y), distance) : distance);
    }
    return sum;
}

static syx_value sum_distances(struct syx_translator *t, const struct syx_vector_row *row,
                               const syx_value *src)
{
    syx_value sum = distances(t->ir, src[0], src[1], row->amount, t->in->op == SYX_OP_v_msad_u8);
    return accumulate(t, row, src[2],
                      ir_with(t->ir, SYX_IR_SHL, sum, t->in->op == SYX_OP_v_sad_hi_u8 ? 16 : 0));
}

/* Four sums, each a byte further into the first source, in fields of `amount` bits. */
static syx_value sliding_distances(struct syx_translator *t, const struct syx_vector_row *row,
                                   const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value sums[4];
    for (unsigned i = 0; i < 4; i++) {
        unsigned first = i * row->amount;
        syx_value window = ir_word(ir, ir_with(ir, SYX_IR_SHR, src[0], 8ul * i), 0);
        syx_value before = ir_with(ir, SYX_IR_SHR, syx_read_word(t, &t->in->src[2], first / 32), first % 32);
        sums[i] = ir_add(ir, before, distances(ir, window, src[1], 8, t->in->op != SYX_OP_v_qsad_pk_u16_u8));
    }
    if (row->amount == 32)
        return ir_vector(ir, 4, sums);
    syx_value low = ir_pack(ir, sums[0], sums[1]);
    return ir_join(ir, low, ir_pack(ir, sums[2], sums[3]));
}

/* Of each byte, rounded up where that byte of the third source is odd. */
static syx_value average(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value differing = ir_binary(ir, SYX_IR_XOR, src[0], src[1]);
    syx_value halved = ir_with(ir, SYX_IR_AND, ir_with(ir, SYX_IR_SHR, differing, 1), 0x7F7F7F7F);
    syx_value floor = ir_add(ir, halved, ir_and(ir, src[0], src[1]));
    return ir_add(ir, floor, ir_with(ir, SYX_IR_AND, ir_and(ir, differing, src[2]), 0x01010101));
}

static syx_value pack_bytes(struct syx_translator *t, const struct syx_vector_row *row, const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value bytes[2];
    for (unsigned i = 0; i < 2; i++)
        bytes[i] = ir_with(ir, SYX_IR_SMIN,
                           ir_with(ir, SYX_IR_SMAX, ir_part(ir, src[0], 16 * i, 16, true), 0), UINT8_MAX);
    return ir_insert(ir, bytes[0], bytes[1], 8, 8);
}

static syx_value pack_clamped(struct syx_translator *t, const struct syx_vector_row *row,
                              const syx_value *src)
{
    struct syx_ir *ir = t->ir;
    syx_value halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = row->flags & SIGNED
                        ? ir_with(ir, SYX_IR_SMAX, ir_with(ir, SYX_IR_SMIN, src[i], INT16_MAX), INT16_MIN)
                        : ir_with(ir, SYX_IR_UMIN, src[i], UINT16_MAX);
    return ir_pack(ir, halves[0], halves[1]);
}

#define ROW SYX_VECTOR_ROW
#define CHAIN(name, op, then, flags) ROW(name, chain, SYX_IR_##op, SYX_IR_##then, flags)
#define PLAIN(name, op, flags) CHAIN(name, op, op, flags)
#define SATURATING(name, op, flags) ROW(name, saturating, SYX_IR_##op, SYX_IR_ADD, SATURATES | (flags))
#define CARRYING(name, op, flags) ROW(name, add_with_carry, SYX_IR_##op, SYX_IR_##op, SATURATES | (flags))
#define EXTREMES(type, min, max, flags)                                                           \
    PLAIN(min_##type, min, flags), PLAIN(max_##type, max, flags), PLAIN(min3_##type, min, flags), \
        PLAIN(max3_##type, max, flags), ROW(med3_##type, median, SYX_IR_##min, SYX_IR_##max, flags)

const struct syx_vector_row syx_integer_rows[SYX_OPCODES] = {
    ROW(mov_b32, move),
    ROW(cndmask_b32, choose),

    SATURATING(add_nc_u32, ADD, 0),
    SATURATING(add_nc_i32, ADD, SIGNED),
    SATURATING(add_nc_u16, ADD, 0),
    SATURATING(add_nc_i16, ADD, SIGNED),
    SATURATING(pk_add_u16, ADD, 0),
    SATURATING(pk_add_i16, ADD, SIGNED),
    SATURATING(sub_nc_u32, SUB, 0),
    SATURATING(sub_nc_i32, SUB, SIGNED),
    SATURATING(sub_nc_u16, SUB, 0),
    SATURATING(sub_nc_i16, SUB, SIGNED),
    SATURATING(pk_sub_u16, SUB, 0),
    SATURATING(pk_sub_i16, SUB, SIGNED),
    SATURATING(subrev_nc_u32, SUB, SWAPPED),
    CARRYING(add_co_u32, ADD, 0),
    CARRYING(add_co_ci_u32, ADD, 0),
    CARRYING(sub_co_u32, SUB, 0),
    CARRYING(sub_co_ci_u32, SUB, 0),
    CARRYING(subrev_co_u32, SUB, SWAPPED),
    CARRYING(subrev_co_ci_u32, SUB, SWAPPED),
    PLAIN(add3_u32, ADD, 0),
    CHAIN(lshl_add_u32, SHL, ADD, 0),
    CHAIN(add_lshl_u32, ADD, SHL, 0),
    CHAIN(xad_u32, XOR, ADD, 0),

    PLAIN(mul_lo_u32, MUL, 0),
    PLAIN(mul_lo_i32, MUL, 0),
    PLAIN(mul_lo_u16, MUL, 0),
    PLAIN(pk_mul_lo_u16, MUL, 0),
    SATURATING(mad_u16, MUL, 0),
    SATURATING(mad_i16, MUL, SIGNED),
    SATURATING(pk_mad_u16, MUL, 0),
    SATURATING(pk_mad_i16, MUL, SIGNED),
    SATURATING(mad_u32_u16, MUL, 0),
    SATURATING(mad_i32_i16, MUL, SIGNED),
    ROW(mul_hi_u32, multiply_high),
    ROW(mul_hi_i32, multiply_high, .flags = SIGNED),
    ROW(mul_u32_u24, multiply24, SYX_IR_MUL, .flags = SATURATES),
    ROW(mul_i32_i24, multiply24, SYX_IR_MUL, .flags = SATURATES | SIGNED),
    ROW(mad_u32_u24, multiply24, SYX_IR_MUL, SYX_IR_ADD, SATURATES),
    ROW(mad_i32_i24, multiply24, SYX_IR_MUL, SYX_IR_ADD, SATURATES | SIGNED),
    ROW(mul_hi_u32_u24, multiply24, .amount = 1),
    ROW(mul_hi_i32_i24, multiply24, .flags = SIGNED, .amount = 1),
    ROW(mad_u64_u32, multiply_add64),
    ROW(mad_i64_i32, multiply_add64, .flags = SIGNED),

    EXTREMES(u32, UMIN, UMAX, 0),
    EXTREMES(i32, SMIN, SMAX, SIGNED),
    EXTREMES(u16, UMIN, UMAX, 0),
    EXTREMES(i16, SMIN, SMAX, SIGNED),
    PLAIN(pk_min_u16, UMIN, 0),
    PLAIN(pk_max_u16, UMAX, 0),
    PLAIN(pk_min_i16, SMIN, SIGNED),
    PLAIN(pk_max_i16, SMAX, SIGNED),
    ROW(sad_u8, sum_distances, .flags = SATURATES, .amount = 8),
    ROW(sad_hi_u8, sum_distances, .flags = SATURATES, .amount = 8),
    ROW(msad_u8, sum_distances, .flags = SATURATES, .amount = 8),
    ROW(sad_u16, sum_distances, .flags = SATURATES, .amount = 16),
    ROW(sad_u32, sum_distances, .flags = SATURATES, .amount = 32),
    ROW(qsad_pk_u16_u8, sliding_distances, .amount = 16),
    ROW(mqsad_pk_u16_u8, sliding_distances, .amount = 16),
    ROW(mqsad_u32_u8, sliding_distances, .amount = 32),
    ROW(lerp_u8, average),
    ROW(dot2_u32_u16, dot_of_halves, .flags = SATURATES),
    ROW(dot2_i32_i16, dot_of_halves, .flags = SATURATES | SIGNED),
    ROW(dot4_u32_u8, dot, .flags = SATURATES, .amount = 8),
    ROW(dot4_i32_i8, dot, .flags = SATURATES | SIGNED, .amount = 8),
    ROW(dot4c_i32_i8, dot, .flags = SIGNED, .amount = 8),
    ROW(dot8_u32_u4, dot, .flags = SATURATES, .amount = 4),
    ROW(dot8_i32_i4, dot, .flags = SATURATES | SIGNED, .amount = 4),
    ROW(sat_pk_u8_i16, pack_bytes),
    ROW(cvt_pk_u16_u32, pack_clamped),
    ROW(cvt_pk_i16_i32, pack_clamped, .flags = SIGNED),

    PLAIN(not_b32, NOT, 0),
    PLAIN(and_b32, AND, 0),
    PLAIN(or_b32, OR, 0),
    PLAIN(or3_b32, OR, 0),
    PLAIN(xor_b32, XOR, 0),
    PLAIN(xor3_b32, XOR, 0),
    ROW(xnor_b32, exclusive_nor),
    CHAIN(and_or_b32, AND, OR, 0),
    CHAIN(lshl_or_b32, SHL, OR, 0),

    PLAIN(lshlrev_b16, SHL, SWAPPED),
    PLAIN(lshlrev_b32, SHL, SWAPPED),
    PLAIN(lshlrev_b64, SHL, SWAPPED),
    PLAIN(pk_lshlrev_b16, SHL, SWAPPED),
    PLAIN(lshrrev_b16, SHR, SWAPPED),
    PLAIN(lshrrev_b32, SHR, SWAPPED),
    PLAIN(lshrrev_b64, SHR, SWAPPED),
    PLAIN(pk_lshrrev_b16, SHR, SWAPPED),
    PLAIN(ashrrev_i16, SAR, SWAPPED | SIGNED),
    PLAIN(ashrrev_i32, SAR, SWAPPED | SIGNED),
    PLAIN(ashrrev_i64, SAR, SWAPPED | SIGNED),
    PLAIN(pk_ashrrev_i16, SAR, SWAPPED | SIGNED),

    ROW(bfe_u32, extract, SYX_IR_SHR),
    ROW(bfe_i32, extract, SYX_IR_SAR),
    ROW(bfi_b32, insert),
    ROW(bfm_b32, make_mask),
    ROW(alignbit_b32, align, .amount = 0),
    ROW(alignbyte_b32, align, .amount = 3),
    ROW(perm_b32, permute),
    PLAIN(bfrev_b32, BIT_REVERSE, 0),
    PLAIN(ffbl_b32, LOWEST_BIT, 0),
    ROW(ffbh_u32, find_highest),
    ROW(ffbh_i32, find_highest, .flags = SIGNED),
    ROW(bcnt_u32_b32, count_bits),
    ROW(mbcnt_lo_u32_b32, count_before, .amount = 0),
    ROW(mbcnt_hi_u32_b32, count_before, .amount = 1),
};
