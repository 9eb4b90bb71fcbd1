/* A command processor: one queue of PM4, read from guest memory through the mirror. */
#pragma once

#include "core/base/alloc.h"
#include "gpu/cp/registers.h"
#include "gpu/cp/work.h"
#include "gpu/raster/rasteriser.h"
#include "gpu/surface/metadata.h"

enum { SYX_CALL_DEPTH = 4, SYX_PACKET_WORDS = 0x4000, SYX_USER_WORDS = 32 };

struct syx_stream {
    uint64_t address;
    uint32_t dwords;
};

enum { SYX_WAIT_EQUAL = 3 };

struct syx_wait {
    uint64_t address, reference, mask;
    uint32_t bytes, function;
};

/* The frame that is being drawn, and how many draws and dispatches it has had. */
struct syx_work_place {
    uint64_t frame;
    uint32_t numbers[SYX_WORK_KINDS];
};

/* What the queues have in common. They take turns, so their work is in one order. */
struct syx_shared {
    struct syx_programs *programs;
    struct syx_textures *textures;
    struct syx_rasteriser *rasteriser;
    struct syx_buffer lds_memory; /* for compute shaders whose LDS is not in workgroup memory */
    struct syx_buffer hull_records;
    struct syx_corners domain_points; /* of the patches being drawn; kept for its memory */
    struct syx_observer *observers;
    struct syx_work_place place;
    uint64_t border_colours;
    uint64_t virtual_time_ns, work_before; /* at the start of the run */
    uint64_t unordered_shader;             /* the first whose result may hang on the order of atomics, or 0 */
    bool shaders_wrote;                    /* since the last synchronisation */
    bool counting;                         /* samples, which begins when a query first reads the count */
    SYX_ARRAY(struct syx_metadata) expanded; /* since memory last changed */
    SYX_ARRAY(struct syx_gpu_interrupt) interrupts;
};

struct syx_processor {
    struct syx_gpu_context *context;
    struct syx_shared *shared;
    uint32_t number; /* of the queue */
    struct syx_registers registers;
    uint64_t index_base, draw_base, dispatch_base;
    uint32_t index_count;
    uint64_t payload;
    bool predicated_off, visible; /* the second is what the predicate's queries have found so far */

    SYX_ARRAY(struct syx_stream) queue;
    struct syx_stream calls[SYX_CALL_DEPTH]; /* the submission being read, and the buffers that it called */
    unsigned depth;
    struct syx_stream current; /* from the packet that is running */
    struct syx_work work;

    /* A scout is a copy that reads ahead only to start compiling the shaders that it meets. */
    bool is_scout, scouted;

    bool call_holds;           /* no packet has since changed anything but user data */
    struct syx_draw_call call; /* the last draw */
    bool fresh;                /* no packet of this submission has run */
    bool waiting;
    struct syx_wait wait;
    char wait_text[192];
    uint32_t body[SYX_PACKET_WORDS];
};

struct syx_processor *syx_processor_create(struct syx_gpu_context *context, struct syx_shared *shared,
                                           uint32_t number);
void syx_processor_destroy(struct syx_processor *processor);

/* Runs until the queue is empty or waits. Returns 1 if it got anywhere, and 0 if not. */
int syx_processor_run(struct syx_processor *processor, struct syx_error *error);

/* For the guest's thread, between runs. */
bool syx_processor_ready(const struct syx_processor *processor, const struct syx_memory *memory);
