/* Guest shaders as pipelines, compiled once for each code and state. */
#pragma once

#include "gpu/context.h"
#include "shader/trace.h"

struct syx_job;
struct syx_programs;

struct syx_program {
    struct syx_pipeline *pipeline;
    uint64_t address, second_half;
    uint32_t lanes, waves_per_group, lds_memory_bytes;
    bool writes_memory, depends_on_order;
};

/* Where a shader is, and how it is launched. */
struct syx_site {
    uint64_t address;
    struct syx_shader_state state;
    uint64_t second_half;   /* its address, if the shader is merged */
    uint32_t texture_forms; /* for a shader with a trace: as in syx_shader_target, with SYX_FORMS_CHOSEN */
};

#define SYX_FORMS_CHOSEN (UINT32_C(1) << 2 * SYX_TRACED_TEXTURES)

struct syx_programs *syx_programs_create(struct syx_gpu_context *context,
                                         const struct syx_gpu_options *options);
void syx_programs_destroy(struct syx_programs *programs);

/* Guest memory may have changed, so code is read again before its next use. */
void syx_programs_invalidate(struct syx_programs *programs);

/* Starts to compile a shader in the background. Returns 1 if it had not been seen, and 0 if it had. */
int syx_programs_request(struct syx_programs *programs, const struct syx_site *site, struct syx_error *error);

/* For a site that was just requested. It exists if the shader is the first half of a merged one. */
struct syx_shader_exit syx_programs_exit(struct syx_programs *programs, const struct syx_site *site);

/* Likewise, with no forms. If it has a trace, the shader is not compiled until they are chosen. */
struct syx_texture_trace *syx_programs_trace(struct syx_programs *programs, const struct syx_site *site);

/* Forgets every shader if there are too many. That waits for the device. */
void syx_programs_trim(struct syx_programs *programs);

/* Adds the registers and the grid of this use to a job. */
typedef void syx_job_filler(const void *context, struct syx_job *job);

/* Waits for a shader. At its first use it is saved as a job, if that was asked for or if it fails. */
int syx_programs_find(struct syx_programs *programs, const struct syx_site *site, syx_job_filler *fill,
                      const void *fill_context, struct syx_program *out, struct syx_error *error);

/* Writes the job of a shader that was just found into a folder of `parent`, and returns that folder's path.
 */
char *syx_programs_save(struct syx_programs *programs, const struct syx_site *site, const char *parent,
                        syx_job_filler *fill, const void *fill_context, struct syx_error *error);
