#include "gpu/programs/programs.h"

#include "core/base/alloc.h"
#include "core/base/bits.h"
#include "core/base/log.h"
#include "gpu/programs/builder.h"
#include "shader/job.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_READ_BYTES = 4 << 10, CODE_LIMIT_BYTES = 16 << 20, HALF_ALIGNMENT_WORDS = 64 };
enum { MOST_PROGRAMS = 16384, SITES_A_PROGRAM = 16 };

struct syx_programs {
    struct syx_gpu_context *context;
    const struct syx_gpu_options *options;
    struct syx_builder *builder; /* made with the first shader, when the device is open */
    void *sites, *builds;        /* search trees */
    size_t site_count, build_count;
    uint64_t epoch;
};

struct known_site {
    struct syx_site site;
    struct syx_build *build;
    uint64_t epoch; /* in which the code was last read */
};

static int compare_sites(const void *left, const void *right)
{
    const struct syx_site *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->second_half != b->second_half)
        return a->second_half < b->second_half ? -1 : 1;
    if (a->texture_forms != b->texture_forms)
        return a->texture_forms < b->texture_forms ? -1 : 1;
    return memcmp(&a->state, &b->state, sizeof a->state);
}

static int compare_builds(const void *left, const void *right)
{
    const struct syx_build *a = left, *b = right;
    if (a->texture_forms != b->texture_forms)
        return a->texture_forms < b->texture_forms ? -1 : 1;
    int order = XXH128_cmp(&a->name, &b->name);
    return order ? order : memcmp(&a->state, &b->state, sizeof a->state);
}

static struct known_site *known_site(struct syx_programs *programs, const struct syx_site *site)
{
    struct known_site **found = tfind(site, &programs->sites, compare_sites);
    if (found)
        return *found;
    struct known_site *known = syx_alloc(1, sizeof *known);
    known->site = *site;
    programs->site_count++;
    tsearch(known, &programs->sites, compare_sites);
    return known;
}

/*
 * Code has no stated length: read more of it until all that can be reached is in hand. Code that cannot be
 * measured gives a build that has already failed, and keeps what was read. A second half is read to follow
 * `front`, wherever it lies.
 */
static int read_code(struct syx_mirror *mirror, struct syx_build *build, uint64_t address,
                     const struct syx_build *front, struct syx_error *error)
{
    struct syx_code *code = &build->code;
    size_t start = build->state.second_half;
    for (uint64_t wanted = FIRST_READ_BYTES;; wanted *= 4) {
        uint64_t bytes = syx_mirror_readable(mirror, address, wanted);
        free(build->words);
        code->words = build->words = syx_alloc(4 * start + bytes, 1);
        code->count = start + bytes / 4;
        if (front)
            memcpy(build->words, front->words, 4 * front->code.count);
        if (bytes && syx_mirror_read(mirror, address, build->words + start, bytes, error))
            return -1;
        size_t reached;
        int result = bytes ? syx_shader_measure(code, &build->state, &reached, &build->error) : 1;
        if (result == SYX_MEASURED_SO_FAR && (bytes < wanted || wanted >= CODE_LIMIT_BYTES))
            result = 0;
        if (!result)
            code->count = reached;
        else if (result > 0 && bytes < wanted)
            syx_error_set(&build->error, SYX_CRASHED,
                          "its code reaches 0x%" PRIx64 ", which the GPU cannot read", address + bytes);
        else if (result > 0 && wanted >= CODE_LIMIT_BYTES)
            syx_error_set(&build->error, SYX_UNSUPPORTED, "more than %d MiB of code", CODE_LIMIT_BYTES >> 20);
        else if (result > 0)
            continue;
        build->progress = result ? SYX_BUILD_DONE : SYX_BUILD_NEW;
        return 0;
    }
}

static void free_build(void *argument)
{
    struct syx_build *build = argument;
    free(build->words);
    free(build->trace);
    free(build);
}

/* Returns 1 if this code and state are new. */
static int load_site(struct syx_programs *programs, struct known_site *known, struct syx_error *error)
{
    struct syx_build *build = syx_alloc(1, sizeof *build);
    build->state = known->site.state;
    build->texture_forms = known->site.texture_forms;
    build->code.address = known->site.address;
    const struct syx_build *front = NULL;
    if (known->site.second_half) {
        front = known_site(programs,
                           &(struct syx_site){.address = known->site.address, .state = known->site.state})
                    ->build;
        build->front_words = front->code.count;
        build->state.second_half = (uint32_t)syx_align_up(front->code.count, HALF_ALIGNMENT_WORDS);
    }
    if (read_code(programs->context->mirror, build, front ? known->site.second_half : known->site.address,
                  front, error)) {
        free_build(build);
        return -1;
    }
    build->name = XXH3_128bits(build->words, build->code.count * 4);
    known->build = *(struct syx_build **)tsearch(build, &programs->builds, compare_builds);
    if (known->build != build) {
        free_build(build);
        return 0;
    }
    if (!programs->builder)
        programs->builder = syx_builder_create(programs->context->device, programs->options);
    programs->build_count++;
    bool merges = build->state.stage == SYX_STAGE_NGG || build->state.stage == SYX_STAGE_HULL;
    if (merges && !front && build->progress == SYX_BUILD_NEW)
        build->exit = syx_shader_find_exit(&build->code, &build->state);
    if (!build->texture_forms && build->progress == SYX_BUILD_NEW)
        build->trace = syx_shader_trace(&build->code, &build->state, syx_builder_target(programs->builder));
    if (!build->exit.exists && !build->trace)
        syx_builder_start(programs->builder, build);
    return 1;
}

static int holds(struct syx_mirror *mirror, uint64_t address, const uint32_t *expected, size_t count,
                 struct syx_error *error)
{
    uint64_t bytes = 4 * count;
    if (!bytes || syx_mirror_readable(mirror, address, bytes) < bytes)
        return 0;
    void *words = syx_alloc(bytes, 1);
    int result = syx_mirror_read(mirror, address, words, bytes, error) ? -1 : !memcmp(words, expected, bytes);
    free(words);
    return result;
}

/* Cheaper than loading it again, which decodes it. Returns 1 if the site still holds the same code. */
static int is_unchanged(struct syx_mirror *mirror, const struct known_site *known, struct syx_error *error)
{
    const struct syx_build *build = known->build;
    if (!build)
        return 0;
    size_t second = build->state.second_half;
    int same = holds(mirror, known->site.address, build->words,
                     second ? build->front_words : build->code.count, error);
    if (same <= 0 || !second)
        return same;
    return holds(mirror, known->site.second_half, build->words + second, build->code.count - second, error);
}

static int refresh(struct syx_programs *programs, struct known_site *known, struct syx_error *error)
{
    if (known->build && known->epoch == programs->epoch)
        return 0;
    known->epoch = programs->epoch;
    int unchanged = is_unchanged(programs->context->mirror, known, error);
    return unchanged < 0 ? -1 : unchanged ? 0 : load_site(programs, known, error);
}

int syx_programs_request(struct syx_programs *programs, const struct syx_site *site, struct syx_error *error)
{
    return refresh(programs, known_site(programs, site), error);
}

struct syx_shader_exit syx_programs_exit(struct syx_programs *programs, const struct syx_site *site)
{
    return known_site(programs, site)->build->exit;
}

struct syx_texture_trace *syx_programs_trace(struct syx_programs *programs, const struct syx_site *site)
{
    return known_site(programs, site)->build->trace;
}

/* Returns the job's folder, which is named by the code and the state. */
static char *save_job(const struct syx_build *build, uint64_t address, const char *parent,
                      syx_job_filler *fill, const void *fill_context, struct syx_error *error)
{
    struct syx_job job = {.state = build->state, .groups = {1, 1, 1}};
    syx_job_set_code(&job, &(struct syx_code){build->words, build->code.count, address});
    fill(fill_context, &job);
    char *folder =
        syx_format("%s/%s-%016" PRIx64, parent, syx_job_stage_name(build->state.stage),
                   (uint64_t)XXH3_64bits_withSeed(&build->state, sizeof build->state, build->name.low64));
    if (syx_job_write(&job, folder, error)) {
        free(folder);
        folder = NULL;
    }
    syx_job_free(&job);
    return folder;
}

char *syx_programs_save(struct syx_programs *programs, const struct syx_site *site, const char *parent,
                        syx_job_filler *fill, const void *fill_context, struct syx_error *error)
{
    return save_job(known_site(programs, site)->build, site->address, parent, fill, fill_context, error);
}

static int fail_with_job(const struct syx_programs *programs, const struct syx_build *build, uint64_t address,
                         syx_job_filler *fill, const void *fill_context, struct syx_error *error)
{
    const struct syx_gpu_options *options = programs->options;
    const char *parent = options->dump_shaders ? options->dump_shaders : options->failed_shaders;
    *error = build->error;
    if (parent && build->code.count) {
        struct syx_error trouble;
        char *folder = save_job(build, address, parent, fill, fill_context, &trouble);
        syx_error_set(
            error, build->error.outcome, "%.500s (%s %.400s)", build->error.message,
            folder ? "saved as the job" : "it could not be saved:", folder ? folder : trouble.message);
        free(folder);
    }
    return syx_fail_within(error, "%s shader at 0x%" PRIx64, syx_job_stage_name(build->state.stage), address);
}

static int first_use(struct syx_programs *programs, struct syx_build *build, uint64_t address,
                     syx_job_filler *fill, const void *fill_context, struct syx_error *error)
{
    struct syx_gpu_stats *stats = &programs->context->stats;
    const char *parent = programs->options->dump_shaders;
    /* Saved before the wait, so that the job is there even if the driver's compiler crashes or hangs. */
    if (parent && build->code.count) {
        char *folder = save_job(build, address, parent, fill, fill_context, error);
        if (!folder)
            return -1;
        free(folder);
    }
    uint64_t start = syx_wall_ns();
    if (build->exit.exists) /* and yet it has no second half */
        syx_builder_start(programs->builder, build);
    syx_builder_wait(programs->builder, build);
    stats->stage_ns[SYX_GPU_COMPILE] += syx_wall_ns() - start;
    if (!build->program.pipeline)
        return fail_with_job(programs, build, address, fill, fill_context, error);
    stats->cache_hits += build->from_cache;
    stats->shaders_compiled += !build->from_cache;
    build->used = true;
    syx_log(SYX_LOG_SHADER, SYX_LOG_INFO, "%s shader at 0x%" PRIx64 ": %s",
            syx_job_stage_name(build->state.stage), address,
            build->from_cache ? "from the cache" : "compiled");
    return 0;
}

int syx_programs_find(struct syx_programs *programs, const struct syx_site *site, syx_job_filler *fill,
                      const void *fill_context, struct syx_program *out, struct syx_error *error)
{
    struct known_site *known = known_site(programs, site);
    if (refresh(programs, known, error) < 0 ||
        (!known->build->used && first_use(programs, known->build, site->address, fill, fill_context, error)))
        return -1;
    *out = known->build->program;
    out->address = site->address;
    out->second_half = site->second_half;
    return 0;
}

void syx_programs_invalidate(struct syx_programs *programs)
{
    programs->epoch++;
}

struct syx_programs *syx_programs_create(struct syx_gpu_context *context,
                                         const struct syx_gpu_options *options)
{
    struct syx_programs *programs = syx_alloc(1, sizeof *programs);
    programs->context = context;
    programs->options = options;
    return programs;
}

static void forget_all(struct syx_programs *programs)
{
    if (programs->builder)
        syx_builder_destroy(programs->builder);
    tdestroy(programs->sites, free);
    tdestroy(programs->builds, free_build);
    *programs = (struct syx_programs){.context = programs->context, .options = programs->options};
}

/* Those still in use come back from the disk cache, or are compiled again. */
void syx_programs_trim(struct syx_programs *programs)
{
    size_t most = programs->options->most_programs ? programs->options->most_programs : MOST_PROGRAMS;
    if (programs->build_count <= most && programs->site_count <= most * SITES_A_PROGRAM)
        return;
    forget_all(programs);
    syx_device_drop_restored(programs->context->device);
}

void syx_programs_destroy(struct syx_programs *programs)
{
    forget_all(programs);
    free(programs);
}
