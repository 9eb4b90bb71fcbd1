/* The graphics queue and the compute queues. gpu.h describes the functions that it passes on. */
#pragma once

#include "gpu/cp/processor.h"

struct syx_queues {
    struct syx_gpu_context *context;
    struct syx_shared shared;
    bool runs_ahead;
    struct syx_processor *processors[SYX_QUEUES]; /* each made at its first submission */
    char waits[1024];
};

void syx_queues_open(struct syx_queues *queues, struct syx_gpu_context *context,
                     const struct syx_gpu_options *options);
void syx_queues_close(struct syx_queues *queues);

struct syx_processor *syx_queues_processor(struct syx_queues *queues, uint32_t queue);
bool syx_queues_ready(const struct syx_queues *queues, const struct syx_memory *memory);
const char *syx_queues_waiting(struct syx_queues *queues);

/* Runs until every queue is empty or waits, and until the device has done that work. */
int syx_queues_run(struct syx_queues *queues, struct syx_error *error);
