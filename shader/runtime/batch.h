/*
 * The records of a batch of draws, as the host writes them and as the fixed kernels and the launch code of
 * recompiled shaders read them. This file is both C and GLSL (scalar layout).
 */
#ifndef SYX_SHADER_RUNTIME_BATCH_H
#define SYX_SHADER_RUNTIME_BATCH_H

#include "shader/runtime/abi.h"

/* words[] of a graphics dispatch, besides those of abi.h. */
#define SYX_WORD_FIRST 0  /* NGG: the shader's first syx_group_span. Pixel: its bucket. Merge: the target */
#define SYX_WORD_SPANS 1  /* NGG: how many spans it has. Pixel: 0 */
#define SYX_WORD_GROUPS 2 /* NGG: how many groups */
#define SYX_WORD_AGAIN 3  /* coverage: this is not the batch's first round */
#define SYX_WORD_SAMPLE 3 /* late tests and merge */

#define SYX_BIN_SHIFT 5     /* a bin is 32x32 pixels */
#define SYX_POLYGON_MAX 18  /* a triangle clipped by six planes and eight distances, with one to spare */
#define SYX_GRID_WIDTH 4096 /* long dispatches are folded into rows of this many groups */
#define SYX_PACK_RUN 8      /* quads that one invocation of the packing kernel looks at */
#define SYX_TARGETS 8

#define SYX_TOPOLOGY_LIST 0
#define SYX_TOPOLOGY_STRIP 1
#define SYX_TOPOLOGY_FAN 2
#define SYX_TOPOLOGY_LISTED 3 /* each corner's vertex index is in the batch's list */
#define SYX_TOPOLOGY_DOMAIN 4 /* the list has u | patch << 24, and v, with 16 fraction bits */

/* VGT_GS_OUT_PRIM_TYPE */
#define SYX_OUTPUT_POINTS 0u
#define SYX_OUTPUT_LINES 1u
#define SYX_OUTPUT_TRIANGLES 2u
#define SYX_OUTPUT_RECTANGLES 3u

/* Variants of the fixed kernels: what the batch has, so that the rest compiles away. */
#define SYX_VARIANT_SAMPLES 3u /* their log2 */
#define SYX_VARIANT_DEPTH 4u   /* coverage and late tests */
#define SYX_VARIANT_STENCIL 8u
#define SYX_VARIANT_COUNTS 16u
#define SYX_VARIANT_DEPTH16 256u
#define SYX_VARIANT_QUADS 32u    /* coverage: something is emitted */
#define SYX_VARIANT_LIMITED 64u  /* coverage: the driver cuts long loops short */
#define SYX_VARIANT_PROBE 128u   /* coverage, late tests and merge: log one pixel */
#define SYX_VARIANT_GENERAL 64u  /* set-up: more than plain triangles. Colours: no constant format */
#define SYX_VARIANT_BLEND 4u     /* merge: blending or a logic operation */
#define SYX_VARIANT_ANY_BLEND 8u /* more than a sum with factors of 0, 1 and the source's alpha */
#define SYX_VARIANT_WIDE 16u     /* an export has four words */
#define SYX_VARIANT_HALVES 32u   /* the device widens 16-bit floats exactly */

/* syx_draw.setup */
#define SYX_SETUP_CULL_FRONT 0x1u
#define SYX_SETUP_CULL_BACK 0x2u
#define SYX_SETUP_FRONT_CLOCKWISE 0x4u
#define SYX_SETUP_PROVOKING_LAST 0x8u
#define SYX_SETUP_CLIP_NEAR 0x10u
#define SYX_SETUP_CLIP_FAR 0x20u
#define SYX_SETUP_NEAR_AT_ZERO 0x40u
#define SYX_SETUP_PASSTHROUGH 0x80u
#define SYX_SETUP_INTEGER_FACING 0x100u
#define SYX_SETUP_MASK_EXPORT 0x200u
#define SYX_SETUP_DISCARD_ALL 0x400u
#define SYX_SETUP_TESTED_COVERAGE 0x800u /* the shader's coverage input follows the early tests */
/* The rest need the general variant. */
#define SYX_SETUP_GENERAL 0xFFFF0000u
#define SYX_SETUP_DIVIDED_XY 0x10000u
#define SYX_SETUP_DIVIDED_Z 0x20000u
#define SYX_SETUP_INVERSE_W 0x40000u
#define SYX_SETUP_POINT_SIZE 0x80000u /* these three are in the first of the further positions */
#define SYX_SETUP_LAYER 0x100000u
#define SYX_SETUP_VIEWPORT 0x200000u
#define SYX_SETUP_BIAS_FRONT 0x400000u
#define SYX_SETUP_BIAS_BACK 0x800000u
#define SYX_SETUP_SQUARE_LINES 0x1000000u
#define SYX_SETUP_FRONT_FILL_SHIFT                                          \
    26 /* two bits for each face: SYX_OUTPUT_TRIANGLES less how it is drawn \
        */

/* syx_draw.key: the draw's index in the batch, and what coverage and merging need for each fragment. */
#define SYX_KEY_DRAW 0xFFFFu
#define SYX_KEY_COMPARE_SHIFT 16 /* three bits: pass if less, if equal, if greater */
#define SYX_KEY_DEPTH 0x80000u   /* it has the depth or the bounds test */
#define SYX_KEY_LATE 0x100000u   /* its tests and its count follow the shader */
#define SYX_KEY_DEPTH_WRITE 0x200000u
#define SYX_KEY_EMITS 0x400000u  /* its quads are needed after coverage */
#define SYX_KEY_OPAQUE 0x800000u /* it hides the fragments that it covers */
#define SYX_KEY_DEPTH_EXPORT 0x1000000u
#define SYX_KEY_STENCIL 0x2000000u
#define SYX_KEY_STENCIL_EXPORT 0x4000000u
#define SYX_KEY_BOUNDS 0x8000000u
#define SYX_KEY_COUNTS 0x10000000u
#define SYX_KEY_ALPHA_COVERAGE 0x20000000u
#define SYX_KEY_BACK 0x40000000u /* set-up adds this one */

/* SPI_SHADER_COL_FORMAT */
#define SYX_EXPORT_32_R 1u
#define SYX_EXPORT_32_GR 2u
#define SYX_EXPORT_32_AR 3u
#define SYX_EXPORT_FP16 4u
#define SYX_EXPORT_UNORM16 5u
#define SYX_EXPORT_SNORM16 6u
#define SYX_EXPORT_UINT16 7u
#define SYX_EXPORT_SINT16 8u
#define SYX_EXPORT_32_ABGR 9u

/* syx_draw.colour[], above the write mask, which has R, G, B and A from bit 0. */
#define SYX_COLOUR_EXPORT_SHIFT 4 /* three bits: the export that feeds the target */
#define SYX_COLOUR_LOGIC_SHIFT 8  /* four bits: the result for each source bit * 2 + target bit */
#define SYX_COLOUR_OPAQUE_TARGET 0x1000u
#define SYX_COLOUR_TRUNCATES 0x2000u
#define SYX_COLOUR_DUAL_SOURCE 0x4000u
#define SYX_LOGIC_COPY 0xCu

#ifdef GL_core_profile
#define SYX_STRUCT
#else
#define SYX_STRUCT struct
#endif

/* Some layers of one level. */
struct syx_surface {
    uint64_t address;       /* of the level in layer 0, in guest memory */
    uint64_t layer_stride;  /* for a volume, from a block to the one behind it */
    uint32_t width, height; /* 0 for no surface */
    uint32_t first_layer, layers;
    uint32_t tiling; /* syx_layout_word() */
    uint32_t log2_bytes, log2_samples;
    uint32_t pitch;             /* in pixels, before padding to whole blocks */
    uint32_t origin;            /* x | y << 16, in the block that the smallest levels share */
    uint32_t twist;             /* the pipe and bank */
    uint32_t step;              /* the bit of an address that differs between the columns of a quad */
    uint32_t format, selectors; /* colour, as in an image descriptor */
    uint32_t level_bytes;
};

struct syx_viewport {
    float scale[3], offset[3];
    float guard[2];
    float depth_min, depth_max;
    uint32_t scissor_min, scissor_max; /* x | y << 16, both included */
};

/*
 * The NGG shader takes a draw's items in groups. An item is a primitive, or one instance of the geometry
 * shader on it. It has vertices of its own, and yields some slots for primitives to rasterise.
 */
struct syx_draw {
    /* These and the user data are all in which a repeat may differ. */
    uint64_t index_address;
    uint32_t index_bytes; /* 0: the index is the vertex's number */
    uint32_t index_count;
    uint32_t instance_items;
    /* A large draw is cut into pieces. This one starts at an item of an instance. */
    uint32_t first_instance, first_item, items;
    uint32_t first_slot;   /* among the batch's primitives */
    uint32_t first_vertex; /* in vectors of 16 bytes: for each group, positions, then each parameter */
    uint32_t first_texture;
    uint32_t number; /* in its frame */
    uint32_t key;
    uint32_t user_words; /* that the shaders take: NGG | pixel << 8 */

    uint32_t user_data[64]; /* NGG, then pixel */
    uint32_t input_control[32];
    uint64_t ngg_pointer;
    uint32_t index_offset;
    uint32_t topology, corners, first_listed;
    uint32_t invocations;                            /* of the geometry shader */
    uint32_t group_items, item_vertices, item_slots; /* the last two are outputs */
    uint32_t vertex_step;                            /* VGT_ESGS_RING_ITEMSIZE */
    uint32_t first_patch, ring_offset;               /* after tessellation */
    uint32_t parameters;
    uint32_t positions; /* further position exports, which follow the parameters */
    uint32_t copies;    /* slots that each primitive takes: for each of its edges, for each shading */

    uint32_t setup, primitive; /* a SYX_OUTPUT_ */
    uint32_t first_viewport;
    uint32_t distances; /* clip in bits 0-7 and cull in 8-15, then a byte with the position of each four */
    uint32_t point_size, point_limits, line_width; /* as in their registers */
    uint32_t bias_format;
    float bias_clamp, bias[4]; /* scale and offset, front and back */

    /* A quad's samples are a mask with four bits for each sample: its pixels, row by row. */
    uint32_t sample_mask;
    uint32_t shadings; /* of a pixel; each takes the samples that are equal to its number modulo this */
    uint32_t position_control, sprite_control; /* SPI_BARYC_CNTL, SPI_INTERP_CONTROL_0 */
    uint32_t alpha_control;                    /* DB_ALPHA_TO_MASK */

    uint32_t bucket; /* its pixel shader, or SYX_NONE */
    uint32_t wave_quads;
    float bounds[2];     /* as the target stores depth */
    uint32_t stencil[4]; /* front, back: four bits for the function and each operation; DB_STENCILREFMASK */
    uint32_t export_formats; /* SPI_SHADER_COL_FORMAT */
    uint32_t colour[SYX_TARGETS], blend[SYX_TARGETS];
    float blend_constant[4];
};

#define SYX_OWN_WORDS 14u /* before the user data */
#define SYX_DRAW_WORDS 174u

/* The NGG groups of one draw, within its shader's dispatch. */
struct syx_group_span {
    uint32_t first_group, draw;
};

/* The waves of one pixel shader in one round. It starts with the arguments of an indirect dispatch. */
struct syx_bucket {
    uint32_t groups[3];
    uint32_t waves_per_group;
    uint32_t tally, first, count, cursor;
};

struct syx_round {
    uint32_t pack_groups[3];
    uint32_t taken;                   /* quads asked of the pool */
    uint32_t refused_at;              /* where the first refused request would have started, or SYX_NONE */
    uint32_t unfinished;              /* some tile needs another round */
    uint32_t listed;                  /* waves given a place in the list */
    uint32_t passed[2];               /* samples that were counted */
    uint32_t tile_groups[3], touched; /* these two last for all rounds; the second counts bins */
};

/* Device addresses of the batch's arrays (batch.glsl has their layouts), and its sizes. */
struct syx_batch {
    uint64_t draws, viewports, textures, list, spans, buckets, round;
    uint64_t whole_draws, sources, repeats;
    uint64_t vertices, exports, bounds, triangles, planes, polygons, bins, touched;
    uint64_t quads, samples, leaders, waves, exported_depths, heads, resume, probe;
    uint64_t fragments[SYX_TARGETS]; /* by export */
    SYX_STRUCT syx_surface colour[SYX_TARGETS], depth, stencil;
    uint32_t draw_count, primitives, bucket_count, unused;
    uint32_t layers, bins_down; /* bins repeat for each layer */
    uint32_t bins_across, summary_words, chunk_words;
    uint32_t pool_quads;
    uint32_t kept_exports, wide_exports; /* a bit each. A pixel has four words of a wide one, or else two */
    uint32_t log2_samples;
    uint32_t locations[2];   /* a byte for each sample: x and y from the centre, in signed sixteenths */
    uint32_t centroid_order; /* four bits for each sample, the nearest first */
    uint32_t loop_limit;     /* SYX_NONE for none */
    uint32_t probe_pixel;    /* x | y << 16 */
};

/* The kinds of entry in a probe's log, with what their flags and words hold. */
#define SYX_PROBE_COVERED 0u /* the samples, four bits apart; the key, the layer */
#define SYX_PROBE_TESTED 1u  /* the tests failed; the incoming, old and new depth; the old and new stencil */
#define SYX_PROBE_SHADED 2u  /* whether the sample outlived the shader (1), and alpha to coverage (2) */
#define SYX_PROBE_MERGED                                                               \
    3u /* the target, and bit 8 if the sample lives; the export, the old and new pixel \
        */
#define SYX_PROBE_ENTRIES 65536u

#define SYX_FAILED_BOUNDS 1u
#define SYX_FAILED_STENCIL 2u
#define SYX_FAILED_DEPTH 4u

/* What launch.comp writes for each lane, in vectors: the pixel, the inputs, and from here the attributes. */
#define SYX_LAUNCH_ATTRIBUTES 17u
#define SYX_LAUNCH_VECTORS (SYX_LAUNCH_ATTRIBUTES + 128u)

struct syx_probe_entry {
    uint32_t kind, slot, sample_number, flags;
    uint32_t words[3][4];
};

#endif
