#include "shader/runtime/formats.h"

#include "core/base/bits.h"
#include "shader/runtime/tables.h"

#include <math.h>

/* Consecutive formats with one layout and consecutive kinds of number. Channels run from the low bits. */
static const struct run {
    uint8_t first, last;
    uint8_t number; /* of the first */
    uint8_t bits[4];
} runs[] = {
    {1, 6, SYX_NUMBER_UNORM, {8}},
    {7, 13, SYX_NUMBER_UNORM, {16}},
    {14, 19, SYX_NUMBER_UNORM, {8, 8}},
    {20, 22, SYX_NUMBER_UINT, {32}},
    {23, 29, SYX_NUMBER_UNORM, {16, 16}},
    {30, 36, SYX_NUMBER_UNORM, {11, 11, 10}},
    {37, 43, SYX_NUMBER_UNORM, {10, 11, 11}},
    {44, 49, SYX_NUMBER_UNORM, {2, 10, 10, 10}},
    {50, 55, SYX_NUMBER_UNORM, {10, 10, 10, 2}},
    {56, 61, SYX_NUMBER_UNORM, {8, 8, 8, 8}},
    {62, 64, SYX_NUMBER_UINT, {32, 32}},
    {65, 71, SYX_NUMBER_UNORM, {16, 16, 16, 16}},
    {72, 74, SYX_NUMBER_UINT, {32, 32, 32}},
    {75, 77, SYX_NUMBER_UINT, {32, 32, 32, 32}},
    {128, 128, SYX_NUMBER_SRGB, {8}},
    {129, 129, SYX_NUMBER_SRGB, {8, 8}},
    {130, 130, SYX_NUMBER_SRGB, {8, 8, 8, 8}},
    {132, 132, SYX_NUMBER_SHARED_EXPONENT, {9, 9, 9, 5}},
    {133, 133, SYX_NUMBER_UNORM, {5, 6, 5}},
    {134, 134, SYX_NUMBER_UNORM, {5, 5, 5, 1}},
    {135, 135, SYX_NUMBER_UNORM, {1, 5, 5, 5}},
    {136, 136, SYX_NUMBER_UNORM, {4, 4, 4, 4}},
};

struct syx_texel_format syx_texel_format(uint32_t format)
{
    enum { BC1 = 169, BC6 = 179 };
    static const uint8_t block_bytes[] = {8, 16, 16, 8, 16, 16, 16}; /* each kind has two formats */
    if (format - BC1 < 2 * SYX_COUNT(block_bytes))
        return (struct syx_texel_format){block_bytes[(format - BC1) / 2],
                                         format - BC6 < 2 ? SYX_NUMBER_FLOAT : SYX_NUMBER_UNORM, true};
    for (const struct run *run = runs; run < runs + SYX_COUNT(runs); run++)
        if (format >= run->first && format <= run->last)
            return (struct syx_texel_format){(run->bits[0] + run->bits[1] + run->bits[2] + run->bits[3]) / 8U,
                                             run->number + format - run->first, false};
    return (struct syx_texel_format){0};
}

/* A channel that the format lacks repeats an earlier one, as on the console. */
static void fill_format(uint32_t *row, const uint8_t bits[4], uint32_t number)
{
    uint32_t first[4] = {0};
    uint32_t channels = 1;
    for (; channels < 4 && bits[channels]; channels++)
        first[channels] = first[channels - 1] + bits[channels - 1];
    row[2] = number;
    row[3] = (first[channels - 1] + bits[channels - 1]) / 8;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t width = bits[i % channels];
        double steps = ldexp(1, (int)width - (number == SYX_NUMBER_SNORM));
        row[0] |= width << 8 * i;
        row[1] |= first[i % channels] << 8 * i;
        row[4 + i] = syx_as_word((float)(1 / (steps - 1) - 1 / steps));
    }
}

void syx_format_row(uint32_t format, uint32_t *row)
{
    for (const struct run *run = runs; run < runs + SYX_COUNT(runs); run++)
        if (format >= run->first && format <= run->last)
            fill_format(row, run->bits, run->number + format - run->first);
}

/* IEC 61966-2-1. */
static double srgb_to_linear(double code)
{
    double value = code / 255;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

/* The bits of the least float that rounds to a code above this one. */
static uint32_t srgb_threshold(uint32_t code)
{
    double exact = srgb_to_linear(code + 0.5);
    float nearest = (float)exact;
    return syx_as_word(nearest) + (nearest < exact);
}

static void fill_srgb(uint32_t *tables)
{
    for (uint32_t code = 0; code < 256; code++)
        tables[SYX_TABLE_SRGB_DECODE + code] = syx_as_word((float)srgb_to_linear(code));

    uint32_t code = 0;
    for (uint32_t bucket = 0; bucket < SYX_SRGB_BUCKETS; bucket++) {
        uint32_t start = (SYX_SRGB_FIRST_BUCKET + bucket) << 16;
        while (srgb_threshold(code) <= start)
            code++;
        uint32_t distance = SYX_MIN(srgb_threshold(code) - start, 0x10000);
        tables[SYX_TABLE_SRGB_ENCODE + bucket] = (code << 16) + 0x10000 - distance;
    }
}

/* SMPTE ST 2084, with white at the 203 cd/m2 of ITU-R BT.2408. */
static void fill_pq(uint32_t *tables)
{
    const double m1 = 2610.0 / 16384, m2 = 2523.0 / 32, c1 = 107.0 / 128, c2 = 2413.0 / 128,
                 c3 = 2392.0 / 128;
    for (uint32_t code = 0; code < 1024; code++) {
        double root = pow(code / 1023.0, 1 / m2);
        tables[SYX_TABLE_PQ + code] =
            syx_as_word((float)(pow(fmax(root - c1, 0) / (c2 - c3 * root), 1 / m1) * 10000 / 203));
    }
}

void syx_format_tables(uint32_t *tables)
{
    for (uint32_t format = 0; format < SYX_FORMATS; format++)
        syx_format_row(format, &tables[SYX_TABLE_FORMATS + format * SYX_FORMAT_WORDS]);
    fill_srgb(tables);
    fill_pq(tables);
}
