/* The uncompressed formats of images and typed buffers, by the FORMAT number of their descriptors. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Any format of an image, compressed or not. It has no bytes if there is no such format. */
struct syx_texel_format {
    uint32_t bytes;  /* of an element, which may be a block of 4x4 */
    uint32_t number; /* a SYX_NUMBER_; for blocks, only whether it is SYX_NUMBER_FLOAT counts */
    bool blocked;
};

struct syx_texel_format syx_texel_format(uint32_t format);

/* Fills in one format's SYX_FORMAT_WORDS, which start as zeros. */
void syx_format_row(uint32_t format, uint32_t *row);

/* Fills in the tables of formats and sRGB, which start as zeros. See tables.h. */
void syx_format_tables(uint32_t *tables);

/* Likewise for the compressed formats. */
void syx_block_tables(uint32_t *tables);
