/* The tables at SYX_TABLES_OFFSET and the runtime's reports. This file is both C and GLSL. */
#ifndef SYX_SHADER_RUNTIME_TABLES_H
#define SYX_SHADER_RUNTIME_TABLES_H

/*
 * Two vectors a format. The first holds each channel's width, a byte each; each channel's first bit,
 * likewise; the kind of number; and the element's bytes, 0 if it is no format. The second holds the small
 * part of each channel's scale: see format.glsl.
 */
#define SYX_FORMATS 256u
#define SYX_FORMAT_WORDS 8u

#define SYX_NUMBER_UNORM 0u
#define SYX_NUMBER_SNORM 1u
#define SYX_NUMBER_USCALED 2u
#define SYX_NUMBER_SSCALED 3u
#define SYX_NUMBER_UINT 4u
#define SYX_NUMBER_SINT 5u
#define SYX_NUMBER_FLOAT 6u
#define SYX_NUMBER_SRGB 8u
#define SYX_NUMBER_SHARED_EXPONENT 10u

/*
 * sRGB is encoded by buckets: the floats from 2^-13 up to 1 that share their top 16 bits. No bucket spans
 * more than two codes. Its entry plus a float's low 16 bits has the code in the high half.
 */
#define SYX_SRGB_FIRST_BUCKET 0x3900u
#define SYX_SRGB_BUCKETS (0x3F80u - SYX_SRGB_FIRST_BUCKET)

/*
 * A row for each pattern and element size; an element's offset is the exclusive or of its parts. Entry i has
 * the part of x = i in its low half, and of y = i above. In the row's second half, it has the part of slice i
 * % 128 with sample i / 128.
 */
#define SYX_SWIZZLE_PATTERNS 19u
#define SYX_SWIZZLE_SIZES 5u
#define SYX_SWIZZLE_SLICES 1024u
#define SYX_SWIZZLE_WORDS (2u * SYX_SWIZZLE_SLICES)

/* A word for each kind of surface, element size and SW_MODE: see syx_layout_word(). */
#define SYX_KIND_VOLUME 4u /* the kinds below it are the log2 of the samples */
#define SYX_KINDS 5u
#define SYX_TILING_MODES 32u

#define SYX_TILING_LINEAR 0u
#define SYX_TILING_256B 1u
#define SYX_TILING_4KB 5u
#define SYX_TILING_64KB 9u
#define SYX_TILING_FIRST_XOR 16u /* from here on, an address has a pipe and bank in its low bits */
#define SYX_TILING_DEPTH 24u
#define SYX_TILING_TARGET 27u

/* Within the tables of BC6H and BC7, which blocks.c describes. */
#define SYX_BLOCK_SHAPES 0u
#define SYX_BLOCK_ANCHORS 128u
#define SYX_BLOCK_MODES 256u
#define SYX_BLOCK_FLOAT_MODES 264u
#define SYX_BLOCK_FLOAT_WORDS 29u
#define SYX_BLOCK_WORDS (SYX_BLOCK_FLOAT_MODES + 32u * SYX_BLOCK_FLOAT_WORDS)

/* Where each table starts, in words. */
#define SYX_TABLE_FORMATS 0u
#define SYX_TABLE_SRGB_DECODE (SYX_TABLE_FORMATS + SYX_FORMATS * SYX_FORMAT_WORDS)
#define SYX_TABLE_SRGB_ENCODE (SYX_TABLE_SRGB_DECODE + 256u)
#define SYX_TABLE_PQ \
    (SYX_TABLE_SRGB_ENCODE + SYX_SRGB_BUCKETS)   /* the light of each 10-bit code, with 1 for white */
#define SYX_TABLE_BORDERS (SYX_TABLE_PQ + 1024u) /* the guest address of the border colours */
#define SYX_TABLE_BLOCKS (SYX_TABLE_BORDERS + 4u)
#define SYX_TABLE_TILINGS (SYX_TABLE_BLOCKS + SYX_BLOCK_WORDS)
#define SYX_TABLE_SWIZZLES (SYX_TABLE_TILINGS + SYX_KINDS * SYX_SWIZZLE_SIZES * SYX_TILING_MODES)
#define SYX_TABLE_WORDS (SYX_TABLE_SWIZZLES + SYX_SWIZZLE_PATTERNS * SYX_SWIZZLE_SIZES * SYX_SWIZZLE_WORDS)

/* The `control` of an image function: the instruction's DIM, and these. It is always a constant. */
#define SYX_IMAGE_UNNORMALISED 8u
#define SYX_IMAGE_GRADIENTS 16u
#define SYX_IMAGE_OFFSETS 32u
#define SYX_IMAGE_COMPARE 64u
#define SYX_IMAGE_ROW 128u          /* gathers four texels of a row */
#define SYX_IMAGE_PACKED 256u       /* loads or stores an element's bits */
#define SYX_IMAGE_SIGNED 512u       /* and extends their sign */
#define SYX_IMAGE_CHANNEL_SHIFT 10u /* the channel that is gathered */
#define SYX_IMAGE_BYTES 8192u       /* the decoded texture has SYX_FORM_BYTES */
#define SYX_IMAGE_ROUNDS_EVEN 4096u /* the device does, of its own */

/* The kinds of syx_status.unsupported. Each has a row in runtime.c. */
#define SYX_LACKS_FORMAT 0u
#define SYX_LACKS_STORE_FORMAT 1u
#define SYX_LACKS_IMAGE_TYPE 2u
#define SYX_LACKS_SAMPLES 3u
#define SYX_LACKS_TILING 4u
#define SYX_LACKS_TILED_ADDRESS 5u
#define SYX_LACKS_COMPRESSION 6u
#define SYX_LACKS_REDUCTION 7u
#define SYX_LACKS_SAMPLER_BIT 8u
#define SYX_LACKS_UNNORMALISED_WRAP 9u
#define SYX_LACKS_INTEGER_FILTER 10u
#define SYX_LACKS_IMAGE_ATOMIC 11u
#define SYX_LACKS_LOD_WARNING 12u
#define SYX_LACKS_ALIGNMENT 13u
#define SYX_LACKS_JUMP 14u
#define SYX_LACKS_SCRATCH_SLOTS 15u
#define SYX_LACKS_SWIZZLED_FORMAT 16u
#define SYX_LACKS_MODE_BIT 17u

#endif
