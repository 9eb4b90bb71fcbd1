/* The recompiler's stages, in order. */
#include "shader/shader.h"

#include "core/base/bits.h"
#include "shader/opt/opt.h"
#include "shader/spirv/emit.h"
#include "shader/translate/translate.h"

#include <inttypes.h>
#include <stdlib.h>

/* Folding shows more phis to be trivial, and so on: hence the second round. */
static const struct {
    const char *name;
    void (*run)(struct syx_ir *ir);
} passes[] = {
    {"phis", syx_opt_phis},           {"simplify", syx_opt_simplify}, {"dead code", syx_opt_dead_code},
    {"phis", syx_opt_phis},           {"simplify", syx_opt_simplify}, {"dead code", syx_opt_dead_code},
    {"masks", syx_opt_masks},         {"selects", syx_opt_selects},   {"simplify", syx_opt_simplify},
    {"dead code", syx_opt_dead_code}, {"fences", syx_opt_fences},
};

/* Shaders are guest input, so the validator runs in every build. */
static int validate(const struct syx_ir *ir, const char *after, struct syx_error *error)
{
    return syx_ir_validate(ir, error) ? syx_fail_within(error, "recompiler fault after %s", after) : 0;
}

static int optimise(struct syx_ir *ir, struct syx_error *error)
{
    for (size_t i = 0; i < SYX_COUNT(passes); i++) {
        passes[i].run(ir);
        if (validate(ir, passes[i].name, error))
            return -1;
    }
    return 0;
}

/* A shader that writes memory might change its own descriptors or textures. */
static int use_textures(const struct syx_translation *job, struct syx_ir *ir, struct syx_error *error)
{
    if (!job->trace || job->writes_memory)
        return 0;
    syx_opt_textures(ir, job->target, job->trace);
    if (job->target->texture_forms) {
        syx_opt_simplify(ir);
        syx_opt_dead_code(ir);
    }
    return validate(ir, "textures", error);
}

/* Tries the faster forms first, and starts again with the general one if the shader turns out to need it. */
static int build_ir(struct syx_translation *job, struct syx_ir *ir, struct syx_error *error)
{
    for (;; syx_ir_free(ir)) {
        if (syx_translate(job, ir, error) || validate(ir, "translation", error))
            return -1;
        if ((job->needs_whole_wave && job->lanes < job->state->wave_size) ||
            (job->needs_lds_in_memory && !job->lds_in_memory)) {
            job->lanes = job->needs_whole_wave ? job->state->wave_size : job->lanes;
            job->lds_in_memory |= job->needs_lds_in_memory;
            continue;
        }
        if (!job->target->no_opt && (optimise(ir, error) || use_textures(job, ir, error)))
            return -1;
        if (syx_ir_find_scopes(ir) || job->phases)
            return validate(ir, "finding scopes", error);
        job->phases = true;
    }
}

int syx_shader_measure(const struct syx_code *code, const struct syx_shader_state *state, size_t *words,
                       struct syx_error *error)
{
    struct syx_flow flow;
    int status = syx_flow_find(code, state, &flow, error);
    *words = flow.words;
    if (!status && flow.wants_more)
        status = SYX_MEASURED_SO_FAR;
    syx_flow_free(&flow);
    return status;
}

/* Two lanes an invocation cost less than the barriers of this form would. */
static int try_one_lane(const struct syx_translation *job, struct syx_ir *ir, struct syx_error *error)
{
    const struct syx_shader_target *target = job->target;
    if (target->no_opt || job->state->stage != SYX_STAGE_COMPUTE || ir->lanes <= 2 * target->subgroup_size ||
        ir->lanes * ir->waves > target->max_invocations || !syx_opt_one_lane(ir, target->subgroup_size))
        return 0;
    syx_ir_find_scopes(ir);
    return validate(ir, "one lane", error);
}

static int compile_flow(struct syx_translation *job, struct syx_shader_module *out, struct syx_error *error)
{
    struct syx_ir ir;
    int status = build_ir(job, &ir, error);
    uint32_t waves = ir.waves;
    if (!status)
        status = try_one_lane(job, &ir, error);
    if (!status && out) {
        *out = (struct syx_shader_module){.instructions = job->flow->nodes.count,
                                          .lanes = ir.lanes,
                                          .waves_per_group = waves,
                                          .lds_memory_bytes = job->lds_memory_bytes,
                                          .writes_memory = job->writes_memory,
                                          .depends_on_order = syx_flow_depends_on_order(job->flow)};
        syx_spirv_emit(&ir, job->target, out);
    }
    syx_ir_free(&ir);
    return status;
}

static bool samples(const struct syx_flow *flow)
{
    for (size_t i = 0; i < flow->nodes.count; i++)
        if (syx_opcodes[flow->nodes.items[i].instruction.op].flags & SYX_OPF_SAMPLER)
            return true;
    return false;
}

/* Either of `trace` and `out` may be NULL. */
static int compile(const struct syx_code *code, const struct syx_shader_state *state,
                   const struct syx_shader_target *target, struct syx_texture_trace *trace,
                   struct syx_shader_module *out, struct syx_error *error)
{
    uint32_t subgroup = target->subgroup_size;
    if (subgroup < 4 || subgroup > 32 || subgroup & (subgroup - 1))
        return syx_fail(error, SYX_UNSUPPORTED, "a subgroup size of %u: it must be 4, 8, 16 or 32", subgroup);
    if (state->wave_size != 32 && state->wave_size != 64)
        return syx_fail(error, SYX_INVALID, "a wave size of %u: it must be 32 or 64", state->wave_size);

    /* Only a workgroup's LDS can be kept in device memory. */
    struct syx_shader_state grouped = *state;
    grouped.threads[0] = state->wave_size;
    if (state->stage == SYX_STAGE_NGG && !state->threads[0] &&
        syx_shader_lds_bytes(state) > target->shared_bytes)
        state = &grouped;
    bool part_full = !target->no_opt && !state->threads[0] &&
                     (state->stage == SYX_STAGE_NGG || state->stage == SYX_STAGE_PIXEL);
    struct syx_flow flow;
    struct syx_translation job = {.code = code,
                                  .flow = &flow,
                                  .state = state,
                                  .target = target,
                                  .trace = trace,
                                  .lanes = part_full ? subgroup : state->wave_size};
    int status = syx_flow_find(code, state, &flow, error);
    if (status > 0)
        status =
            syx_fail(error, SYX_INVALID, "the shader at 0x%" PRIx64 " runs past the end of its %zu words",
                     code->address, code->count);
    if (!status && (out || samples(&flow)))
        status = compile_flow(&job, out, error);
    syx_flow_free(&flow);
    return status;
}

int syx_shader_compile(const struct syx_code *code, const struct syx_shader_state *state,
                       const struct syx_shader_target *target, struct syx_shader_module *out,
                       struct syx_error *error)
{
    struct syx_texture_trace trace;
    *out = (struct syx_shader_module){0};
    return compile(code, state, target, target->texture_forms ? &trace : NULL, out, error);
}

struct syx_texture_trace *syx_shader_trace(const struct syx_code *code, const struct syx_shader_state *state,
                                           const struct syx_shader_target *target)
{
    if (state->stage != SYX_STAGE_PIXEL || target->no_opt)
        return NULL;
    struct syx_error unused; /* compiling will meet it again */
    struct syx_texture_trace *trace = syx_alloc(1, sizeof *trace);
    if (!compile(code, state, target, trace, NULL, &unused) && trace->texture_count)
        return trace;
    free(trace);
    return NULL;
}
