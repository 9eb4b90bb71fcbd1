/* The shaders that draws and dispatches name. */
#include "gpu/cp/packets.h"

#include "core/base/bits.h"
#include "shader/job.h"

#include <string.h>

/* The stages that may be merged from two halves. */
static const struct {
    uint32_t pointer, second_half, user_data;
} stages[] = {
    [SYX_STAGE_NGG] = {SPI_SHADER_USER_DATA_ADDR_LO_GS, SPI_SHADER_PGM_LO_GS, SPI_SHADER_USER_DATA_GS_0},
    [SYX_STAGE_HULL] = {SPI_SHADER_USER_DATA_ADDR_LO_HS, SPI_SHADER_PGM_LO_HS, SPI_SHADER_USER_DATA_HS_0},
};

enum { SECOND_HALF_SGPR = 6, USER_SGPR = 8 };

struct use {
    const struct syx_registers *registers;
    const uint32_t *groups;
};

void syx_launch_sgprs(const struct syx_registers *registers, enum syx_stage stage,
                      uint32_t sgprs[SYX_HULL_SGPRS])
{
    const uint32_t *shader = registers->shader, *half = &shader[stages[stage].second_half];
    uint64_t second_half = syx_register_address(half[0], half[1]);
    memset(sgprs, 0, USER_SGPR * sizeof *sgprs);
    memcpy(sgprs, &shader[stages[stage].pointer], sizeof(uint64_t));
    memcpy(sgprs + SECOND_HALF_SGPR, &second_half, sizeof second_half);
    memcpy(sgprs + USER_SGPR, &shader[stages[stage].user_data], SYX_USER_WORDS * sizeof *shader);
}

/* A word that cannot be traced is taken from the registers that hold a second half's address. */
static uint64_t find_second_half(const struct syx_registers *registers, enum syx_stage stage,
                                 struct syx_shader_exit exit)
{
    uint32_t sgprs[SYX_HULL_SGPRS], words[2];
    syx_launch_sgprs(registers, stage, sgprs);
    for (unsigned i = 0; i < 2; i++) {
        struct syx_word_origin origin = exit.words[i];
        bool launched = origin.kind == SYX_FROM_LAUNCH && origin.value < SYX_HULL_SGPRS;
        words[i] = origin.kind == SYX_FROM_CONSTANT ? origin.value
                                                    : sgprs[launched ? origin.value : SECOND_HALF_SGPR + i];
    }
    return syx_join(words[0], words[1]);
}

static uint32_t read_register(const void *registers, uint32_t address)
{
    return *syx_register_at((struct syx_registers *)registers, address);
}

static void fill_job(const void *context, struct syx_job *job)
{
    const struct use *use = context;
    struct syx_registers registers = *use->registers;
    /* In a job the second half follows the first. */
    if (job->state.second_half) {
        uint64_t address = (job->code.address + UINT64_C(4) * job->state.second_half) >> 8;
        memcpy(&registers.shader[stages[job->state.stage].second_half], &address, sizeof address);
    }
    syx_job_take_registers(job, read_register, &registers);
    if (use->groups)
        memcpy(job->groups, use->groups, sizeof job->groups);
}

static int request(struct syx_processor *processor, const struct syx_site *site, struct syx_error *error)
{
    int is_new = syx_programs_request(processor->shared->programs, site, error);
    return is_new < 0 || (is_new && !processor->scouted && syx_scout(processor, error)) ? -1 : 0;
}

int syx_find_trace(struct syx_processor *processor, const struct syx_site *site,
                   struct syx_texture_trace **out, struct syx_error *error)
{
    if (request(processor, site, error))
        return -1;
    *out = syx_programs_trace(processor->shared->programs, site);
    return 0;
}

int syx_find_program(struct syx_processor *processor, const struct syx_site *entry, const uint32_t *groups,
                     struct syx_program *out, struct syx_error *error)
{
    struct syx_shared *shared = processor->shared;
    struct syx_site site = *entry;
    if (request(processor, &site, error))
        return -1;
    struct syx_shader_exit exit = syx_programs_exit(shared->programs, &site);
    site.second_half = exit.exists ? find_second_half(&processor->registers, site.state.stage, exit) : 0;
    if (site.second_half && request(processor, &site, error))
        return -1;
    if (processor->is_scout)
        return 0;
    if (syx_programs_find(shared->programs, &site, fill_job, &(struct use){&processor->registers, groups},
                          out, error))
        return -1;
    processor->work.shaders[site.state.stage] = site;
    if (out->depends_on_order && !shared->unordered_shader)
        shared->unordered_shader = site.address;
    return 0;
}

char *syx_save_shader(const struct syx_work *work, enum syx_stage stage, const char *parent,
                      struct syx_error *error)
{
    struct use use = {&work->processor->registers, work->call ? NULL : work->groups};
    return syx_programs_save(work->processor->shared->programs, &work->shaders[stage], parent, fill_job, &use,
                             error);
}

int syx_use_border_colours(struct syx_processor *processor, const uint32_t base[2], struct syx_error *error)
{
    uint64_t address = syx_register_address(base[0], base[1]);
    if (processor->is_scout || address == processor->shared->border_colours)
        return 0;
    if (syx_synchronise(processor, error))
        return -1;
    syx_mirror_set_border_colours(processor->context->mirror, address);
    processor->shared->border_colours = address;
    return 0;
}
