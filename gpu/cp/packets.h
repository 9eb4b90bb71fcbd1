/* The handlers of PM4 packets. processor.c has the table that names them. */
#pragma once

#include "core/base/bits.h"
#include "gpu/cp/processor.h"

struct syx_packet {
    uint64_t address;
    uint32_t header;
    const uint32_t *body;
    uint32_t count; /* of the body; at least what the table asks for */
};

typedef int syx_packet_handler(struct syx_processor *processor, const struct syx_packet *packet,
                               struct syx_error *error);

/* The address of a word, from two words of a packet. */
static inline uint64_t syx_packet_address(const uint32_t words[2])
{
    return syx_join(words[0] & ~3U, words[1] & 0xFFFF);
}

/* state.c */
syx_packet_handler syx_set_context_reg, syx_set_sh_reg, syx_set_uconfig_reg, syx_load_context_records,
    syx_load_sh_records, syx_load_uconfig_records, syx_clear_state, syx_index_base, syx_index_type,
    syx_index_buffer_size, syx_num_instances;
/* Writes a register by its absolute dword address. */
int syx_write_register(struct syx_processor *processor, uint32_t address, uint32_t value,
                       struct syx_error *error);

/* sync.c */
syx_packet_handler syx_barrier, syx_event_write, syx_release_mem, syx_wait_reg_mem, syx_wait_reg_mem64,
    syx_rewind;
/* Ends the batch, and lets everything later see what earlier work wrote. */
int syx_synchronise(struct syx_processor *processor, struct syx_error *error);
/* Synchronises, and reads memory. */
int syx_read_after_work(struct syx_processor *processor, uint64_t address, void *out, uint64_t size,
                        struct syx_error *error);
/* Forgets what is known of code and metadata. */
void syx_memory_changed(struct syx_processor *processor);
/* Reads the word that a wait names. Returns 1 if the wait holds, and 0 if not. */
int syx_test_wait(struct syx_processor *processor, const struct syx_wait *wait, struct syx_error *error);
/* Parks the queue unless the wait holds. */
int syx_wait_until(struct syx_processor *processor, const struct syx_packet *packet, struct syx_wait wait,
                   struct syx_error *error);
bool syx_wait_holds(const struct syx_wait *wait, uint64_t value);
uint64_t syx_read_clock(const struct syx_processor *processor);

/* An occlusion query has a count before and a count after for each render back end. Bit 63 marks one as
 * written. */
enum { SYX_BACK_ENDS = 16 };
#define SYX_COUNT_WRITTEN (UINT64_C(1) << 63)

/* transfer.c */
syx_packet_handler syx_write_data, syx_copy_data, syx_dma_data, syx_atomic_mem, syx_get_lod_stats;

/* flow.c */
syx_packet_handler syx_indirect_buffer, syx_cond_exec, syx_set_predication;

/* shaders.c. `groups` is a dispatch's grid, or NULL. A scout gets no program. */
int syx_find_program(struct syx_processor *processor, const struct syx_site *entry, const uint32_t *groups,
                     struct syx_program *out, struct syx_error *error);
int syx_find_trace(struct syx_processor *processor, const struct syx_site *site,
                   struct syx_texture_trace **out, struct syx_error *error);
/* As syx_programs_save, with the registers that the work has. */
char *syx_save_shader(const struct syx_work *work, enum syx_stage stage, const char *parent,
                      struct syx_error *error);
/* Those of an NGG or hull shader that come from registers. The others are 0. */
void syx_launch_sgprs(const struct syx_registers *registers, enum syx_stage stage,
                      uint32_t sgprs[SYX_HULL_SGPRS]);
/* Takes the two registers with the table's address. */
int syx_use_border_colours(struct syx_processor *processor, const uint32_t base[2], struct syx_error *error);

/* processor.c */
const char *syx_packet_name(const struct syx_packet *packet);
/* Sends a scout through the rest of the queue, once in a run. */
int syx_scout(struct syx_processor *processor, struct syx_error *error);

/* draw.c, dispatch.c and indirect.c */
syx_packet_handler syx_draw_index_auto, syx_draw_index_2, syx_draw_index_offset_2, syx_dispatch_direct;
syx_packet_handler syx_set_base, syx_draw_indirect, syx_dispatch_indirect;
