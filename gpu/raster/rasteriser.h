/* Collects draws into batches and draws each batch in compute. */
#pragma once

#include "gpu/geometry/assemble.h"
#include "gpu/programs/programs.h"
#include "gpu/textures/textures.h"

enum { SYX_VIEWPORTS = 16, SYX_SURFACES = SYX_TARGETS + 2 };

/* Any of the surfaces may be absent. */
struct syx_targets {
    union {
        struct syx_surface all[SYX_SURFACES];
        struct {
            struct syx_surface colour[SYX_TARGETS], depth, stencil;
        };
    };
    struct {
        uint32_t log2_count, locations[2], centroid_order; /* as in syx_batch */
    } samples;
};

/* A draw as the registers describe it. The rasteriser fills in the fields of `draw` that place it in a batch.
 */
struct syx_draw_call {
    struct syx_draw draw;
    uint32_t instances;
    struct syx_program ngg, pixel;  /* the second may have no pipeline */
    uint32_t groups_at_once;        /* of the NGG shader, in a workgroup */
    const struct syx_corners *list; /* if the topology has one */
    struct syx_viewport viewports[SYX_VIEWPORTS];
    struct syx_targets targets;
    struct syx_texture_trace *trace; /* of the pixel shader, or NULL */
    uint32_t texture_forms, texture_count;
    struct syx_copy *textures[SYX_TRACED_TEXTURES]; /* NULL for those that are not decoded */
    uint32_t layers;                                /* that it can reach */
    uint32_t blended;                               /* the targets whose old values matter, a bit each */
    uint32_t any_blend;                             /* those of them that need SYX_VARIANT_ANY_BLEND */
    uint32_t kept_exports;
    bool depth_before_shader, discards, writes_stencil;
    bool repeats;  /* it has the state of the last call: only its draw's data and its textures may differ */
    bool resolves; /* colour target 0 into 1, with no pixel shader */
};

static inline unsigned syx_viewport_count(const struct syx_draw *draw)
{
    return draw->setup & SYX_SETUP_VIEWPORT ? SYX_VIEWPORTS : 1;
}

struct syx_rasteriser;

/* `pool_quads` bounds the quad pool; 0 is the default. */
struct syx_rasteriser *syx_rasteriser_create(struct syx_gpu_context *context, struct syx_textures *textures,
                                             uint32_t pool_quads);
void syx_rasteriser_destroy(struct syx_rasteriser *rasteriser);

/* Adds a draw to the batch. A change of target, or a full batch, first draws what is there. */
int syx_rasteriser_draw(struct syx_rasteriser *rasteriser, const struct syx_draw_call *call,
                        struct syx_error *error);

/* Whether a target of the batch lies in the range. */
bool syx_rasteriser_draws_to(const struct syx_rasteriser *rasteriser, struct syx_range range);

/* Draws the batch, if there is one. Later commands follow it. */
int syx_rasteriser_flush(struct syx_rasteriser *rasteriser, struct syx_error *error);

/* The samples that have passed, of draws with SYX_KEY_COUNTS in batches that were drawn. */
uint64_t syx_rasteriser_passed(const struct syx_rasteriser *rasteriser);
void syx_rasteriser_set_passed(struct syx_rasteriser *rasteriser, uint64_t passed);
