/* Turns machine code into pipelines on a pool of threads, by way of the disk cache. */
#pragma once

#include "gpu/programs/programs.h"

#include <xxhash.h>

enum syx_build_progress { SYX_BUILD_NEW, SYX_BUILD_QUEUED, SYX_BUILD_RUNNING, SYX_BUILD_DONE };

struct syx_build {
    XXH128_hash_t name; /* of the code */
    struct syx_shader_state state;
    struct syx_code code;
    uint32_t *words;                 /* the code's, owned */
    size_t front_words;              /* of a merged shader: those of the first half, before its padding */
    struct syx_shader_exit exit;     /* of a first half */
    struct syx_texture_trace *trace; /* of a pixel shader whose forms are not chosen, or NULL; owned */
    uint32_t texture_forms;
    bool used;

    /* The builder's from the start to the wait. Without a pipeline, the error says why. */
    enum syx_build_progress progress;
    struct syx_program program;
    struct syx_error error;
    bool from_cache;
};

struct syx_builder;

struct syx_builder *syx_builder_create(struct syx_device *device, const struct syx_gpu_options *options);
const struct syx_shader_target *syx_builder_target(const struct syx_builder *builder);
/* Lets the running builds end, and drops the rest. */
void syx_builder_destroy(struct syx_builder *builder);

/* Builds start in this order. One that is already done is left alone. */
void syx_builder_start(struct syx_builder *builder, struct syx_build *build);
void syx_builder_wait(struct syx_builder *builder, struct syx_build *build);
