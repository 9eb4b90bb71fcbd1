/* The optimiser's passes. None changes a result or the control flow, and none is needed for a shader to run.
 */
#pragma once

#include "shader/ir/ir.h"
#include "shader/trace.h"

/* Removes phis that choose between one value and themselves. */
void syx_opt_phis(struct syx_ir *ir);

/* Folds constants and identities, and computes equal values once. */
void syx_opt_simplify(struct syx_ir *ir);

/* Removes the select of a masked write when nothing reads the lanes that it would keep. */
void syx_opt_selects(struct syx_ir *ir);

void syx_opt_dead_code(struct syx_ir *ir);
void syx_opt_fences(struct syx_ir *ir);
void syx_opt_masks(struct syx_ir *ir);

/* Pixel. Traces the textures, and samples each in the form that the target gives it. */
void syx_opt_textures(struct syx_ir *ir, const struct syx_shader_target *target,
                      struct syx_texture_trace *trace);

/* Compute. Makes a wave into several of one subgroup each, if it cannot tell. The scopes must be known. */
bool syx_opt_one_lane(struct syx_ir *ir, uint32_t subgroup_size);

/* The bits of an integer operation on constants. Says whether it is one. */
bool syx_opt_evaluate(const struct syx_node *node, uint64_t *bits);
