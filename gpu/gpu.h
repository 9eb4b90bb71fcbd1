/*
 * The GPU as the console's libraries see it. It has a host thread of its own, the only one that calls
 * Vulkan. Call these from one thread, with the guest stopped; they read no clock and create no thread
 * (syx_gpu_start aside), so a thread that runs the guest may.
 *
 * Work goes in runs. A run begins with a snapshot of guest memory, goes on in the background until every
 * queue is empty or waits on memory, and changes nothing that the guest can see until it is finished.
 */
#pragma once

#include "core/image/frame.h"
#include "gpu/device/device.h"

struct syx_gpu;
struct syx_memory;

struct syx_gpu_options {
    const char *device;       /* as for --device, or NULL */
    uint32_t pool_quads;      /* the bound of the quad pool; 0 for the default */
    uint32_t most_programs;   /* that are kept compiled from one run to the next; 0 for the default */
    uint32_t compile_threads; /* 0 for one a core */
    bool no_opt;              /* compile shaders with no optimisation */
    bool runs_ahead;          /* a run may end before the device has done it: see syx_gpu_confirm */
    bool notes_images;        /* compile them to list the images that they use */

    struct syx_recorder *recorder;  /* or NULL; it takes every frame that is read */
    struct syx_observer *observers; /* a list, or NULL */
    const bool
        *holds; /* while this is true, syx_gpu_begin waits for the run, so that an observer may stop it */

    /* Folders, each of which may be NULL. */
    const char *cache;          /* of compiled shaders; it must exist */
    const char *dump_shaders;   /* gets a job for every shader */
    const char *failed_shaders; /* without the last, gets a job for a shader that fails */
};

/* Returns at once and opens the device in the background. The options' strings must outlive the GPU. A
 * failure shows in the first call that needs it. */
struct syx_gpu *syx_gpu_start(const struct syx_gpu_options *options, struct syx_memory *memory);
void syx_gpu_stop(struct syx_gpu *gpu);

/* Waits for the device. Any thread may call this one. */
int syx_gpu_device(struct syx_gpu *gpu, struct syx_device_info *out, struct syx_error *error);

/* The other numbers are compute queues. */
enum { SYX_GRAPHICS_QUEUE = 0, SYX_QUEUES = 0x58 };

/* The virtual time that every run takes. */
enum { SYX_GPU_RUN_NS = 250000 };

/* Appends a command buffer to a queue. Not during a run. */
void syx_gpu_enqueue(struct syx_gpu *gpu, uint32_t queue, uint64_t address, uint32_t dwords);

/* Sets the ring to which hull shaders write their factors. Not during a run. */
void syx_gpu_set_factor_ring(struct syx_gpu *gpu, uint64_t address, uint32_t bytes);

/* Says which frame the next draws are for. A flip packet also moves on to the next. Not during a run. */
void syx_gpu_set_frame(struct syx_gpu *gpu, uint64_t frame);

/* Whether a run would get anywhere: there is work, and any wait that stopped the last run now holds. */
bool syx_gpu_ready(struct syx_gpu *gpu);

/* Which queues wait, and for what, for a deadlock report, or NULL. */
const char *syx_gpu_waiting_for(struct syx_gpu *gpu);

/* Begins a run. Its clock starts at `virtual_time_ns`. */
int syx_gpu_begin(struct syx_gpu *gpu, uint64_t virtual_time_ns, struct syx_error *error);

/* Marks a flip's interrupt in a RELEASE_MEM packet's context id. The builder of other releases clears it. */
#define SYX_FLIP_CONTEXT UINT32_C(0x08000000)

/* A RELEASE_MEM packet that asked for an interrupt. */
struct syx_gpu_interrupt {
    uint32_t queue, context_id;
    uint64_t address; /* of the label it wrote, or 0 */
    uint64_t payload; /* the last two words written to user-config register 0x343: a flip's argument */
};

/* Waits for the run and lets the guest see its results. The list holds until the next run. */
int syx_gpu_finish(struct syx_gpu *gpu, const struct syx_gpu_interrupt **interrupts, size_t *count,
                   struct syx_error *error);

/* Gives a finished run's fault now. With `runs_ahead`, it may otherwise surface up to eight runs late. */
int syx_gpu_confirm(struct syx_gpu *gpu, struct syx_error *error);

/* The address of the first shader run whose result may hang on the order of atomics, or 0. Not during a run.
 */
uint64_t syx_gpu_unordered_shader(struct syx_gpu *gpu);

enum syx_scanout_format {
    SYX_SCANOUT_8_BITS,
    SYX_SCANOUT_10_BITS,
    SYX_SCANOUT_10_BITS_LINEAR,
    SYX_SCANOUT_10_BITS_PQ,
    SYX_SCANOUT_HALVES, /* linear, and of 8 bytes */
};

struct syx_scanout {
    uint64_t address;
    uint32_t width, height;
    uint32_t pitch; /* in pixels, if linear */
    bool tiled, blue_first;
    enum syx_scanout_format format;
    uint64_t dcc, clear; /* the address of its metadata, if any, and a cleared pixel */
};

/* Gives a frame the RGB and size of a display buffer, or with none, black. Not during a run. */
int syx_gpu_read_frame(struct syx_gpu *gpu, const struct syx_scanout *scanout, struct syx_frame *frame,
                       struct syx_error *error);

/*
 * For a debugger. Calls a function on the GPU's thread once the run, if any, has done its work; or at once,
 * from an observer. It may follow a failure of the GPU, and its own does not end the GPU. With `fresh`, it
 * first takes a snapshot, which must then be neither during a run nor from an observer.
 */
struct syx_queues;
typedef int syx_gpu_visitor(struct syx_queues *queues, void *argument, struct syx_error *error);
int syx_gpu_visit(struct syx_gpu *gpu, bool fresh, syx_gpu_visitor *visitor, void *argument,
                  struct syx_error *error);
/* Waits for that work, but not for a device that is still opening. */
void syx_gpu_await(struct syx_gpu *gpu);

enum syx_gpu_stage {
    /* Host time. */
    SYX_GPU_OPEN,
    SYX_GPU_SNAPSHOT,
    SYX_GPU_COMMANDS, /* whole runs, with the waits for the device and compiling */
    SYX_GPU_COMPILE,
    SYX_GPU_PUBLISH,
    SYX_GPU_READ_FRAME,
    /* Device time. */
    SYX_GPU_TRANSFER,
    SYX_GPU_COMPUTE,
    SYX_GPU_GEOMETRY,
    SYX_GPU_SETUP,
    SYX_GPU_COVERAGE,
    SYX_GPU_SHADING,
    SYX_GPU_MERGE,
    SYX_GPU_SCANOUT,
    SYX_GPU_STAGES
};

struct syx_gpu_stats {
    uint64_t draws, dispatches, batches, rounds, primitives, shaders_compiled, cache_hits, textures_decoded;
    uint64_t stage_ns[SYX_GPU_STAGES];
};

/* As of the last finished request. Any thread may call this one. */
void syx_gpu_stats(struct syx_gpu *gpu, struct syx_gpu_stats *out);
const char *syx_gpu_stage_name(enum syx_gpu_stage stage);

/* The initial value of a context register, which is also what libSceAgc hands out as its default. */
uint32_t syx_gpu_context_default(uint32_t offset);
