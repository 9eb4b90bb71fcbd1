/* The state of a draw, decoded from the registers. The functions are listed in the order that they run. */
#pragma once

#include "gpu/cp/processor.h"
#include "gpu/raster/rasteriser.h"
#include "gpu/surface/metadata.h"

/* A draw's indices. With no bytes, they count from 0. */
struct syx_indices {
    uint64_t address;
    uint32_t bytes, count;
    uint32_t available; /* those past it read as 0 */
};

typedef int syx_state_reader(struct syx_processor *processor, struct syx_draw_call *call,
                             struct syx_error *error);

/* colour.c and depth.c. These also carry out any fast clear of the targets. */
syx_state_reader syx_read_colour, syx_read_depth;
syx_state_reader syx_read_samples;      /* samples.c */
syx_state_reader syx_read_setup;        /* viewport.c */
syx_state_reader syx_find_ngg_shader;   /* ngg.c. The draw has its corners by now */
syx_state_reader syx_find_pixel_shader; /* pixel.c. It finds none if the draw needs none */
syx_state_reader syx_find_textures;     /* textures.c. For the last, if the call has a trace */

/* A target as the context registers name it. That of depth or stencil has no format. */
int syx_colour_view(const uint32_t *context, unsigned target, struct syx_view *view, struct syx_error *error);
struct syx_view syx_depth_view(const uint32_t *context, unsigned stencil);

/* hull.c. Runs the hull shader on patches, whose indices are the call's list, and draws what they become. */
syx_state_reader syx_draw_patches;
/* The corners of the primitives that the tessellator makes. */
uint32_t syx_tessellated_corners(const uint32_t *context);

/* draw.c */
int syx_draw(struct syx_processor *processor, const struct syx_indices *indices, uint32_t initiator,
             struct syx_error *error);
int syx_draw_indexed(struct syx_processor *processor, struct syx_indices indices, uint32_t first,
                     uint32_t initiator, struct syx_error *error);

/* sync.c. Expands the metadata, unless memory is as it was when that was last done. */
int syx_expand_once(struct syx_processor *processor, const struct syx_metadata *metadata,
                    struct syx_error *error);
