/* Decoded copies of the images that pixel shaders sample. See shader/runtime/decoded.h. */
#pragma once

#include "gpu/context.h"
#include "gpu/textures/describe.h"

struct syx_textures;
struct syx_copy;

struct syx_textures *syx_textures_create(struct syx_gpu_context *context);
void syx_textures_destroy(struct syx_textures *textures);

/* Mappings may have changed. If the copies have filled their room, they may all be dropped. */
void syx_textures_begin_run(struct syx_textures *textures);

/*
 * Gives the copy for a T# and an S#, which holds until the next run, or NULL if the image must be sampled
 * from guest memory. `pixels` is the most that the draw can reach. Nothing is decoded yet.
 */
struct syx_copy *syx_textures_find(struct syx_textures *textures, const uint32_t words[SYX_TEXTURE_WORDS],
                                   uint64_t pixels);
uint32_t syx_copy_form(const struct syx_copy *copy);

/* Records what brings a copy up to date by the next barrier, and gives its device address. */
int syx_textures_refresh(struct syx_textures *textures, struct syx_copy *copy, uint64_t *address,
                         struct syx_error *error);
