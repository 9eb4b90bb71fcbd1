/* One Vulkan device with one in-order stream of compute and transfer commands. Used by one thread. */
#pragma once

#include "core/base/file.h"
#include "shader/runtime/abi.h"
#include "shader/shader.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct syx_device;
struct syx_pipeline;

struct syx_device_info {
    char name[256], driver[256], driver_version[256];
    char uuid[40], pci_address[16], render_node[64]; /* empty where unknown */
    bool is_cpu;
    struct syx_shader_target target;
    uint32_t max_groups[3];
    uint64_t memory_bytes;
};

/* `spec` as for --device; NULL means SYCORAX_DEVICE, else "auto". */
struct syx_device *syx_device_open(const char *spec, struct syx_error *error);
void syx_device_close(struct syx_device *device);
const struct syx_device_info *syx_device_info(const struct syx_device *device);

enum syx_buffer_kind {
    SYX_BUFFER_DEVICE,   /* not mapped */
    SYX_BUFFER_UPLOAD,   /* mapped and coherent */
    SYX_BUFFER_READBACK, /* mapped, coherent and cached */
    SYX_BUFFER_ZEROED,   /* device memory that is zeros after the next barrier; a CPU device pays only for use
                          */
};

struct syx_buffer {
    uint64_t size, address; /* the device address */
    void *mapped;
    void *handle, *memory; /* VkBuffer and VkDeviceMemory */
    void *imported;        /* host memory behind it, if it is ours to unmap */
};

/* The contents start undefined. Destroying waits for recorded commands, and does nothing to {0}. */
int syx_buffer_create(struct syx_device *device, enum syx_buffer_kind kind, uint64_t size,
                      struct syx_buffer *out, struct syx_error *error);
void syx_buffer_destroy(struct syx_device *device, struct syx_buffer *buffer);

/* Full subgroups of the target's size. Specialisation constant i is constants[i]. Lives as long as the
 * device. */
struct syx_pipeline *syx_pipeline_create(struct syx_device *device, const uint32_t *spirv, size_t words,
                                         const uint32_t *constants, size_t constant_count,
                                         struct syx_error *error);

/*
 * The same with no constants. If `driver_data` holds what an earlier call left there, the driver may skip its
 * compiler; if it is empty, it is filled in. It may be NULL. Any thread may call these two.
 */
struct syx_pipeline *syx_pipeline_restore(struct syx_device *device, const uint32_t *spirv, size_t words,
                                          struct syx_bytes *driver_data, struct syx_error *error);

/* Destroys all that syx_pipeline_restore() made. None may be being made. */
void syx_device_drop_restored(struct syx_device *device);

/* Recording. Commands may overlap until a barrier; a failure is kept and reported by the next wait. */
void syx_device_dispatch(struct syx_device *device, struct syx_pipeline *pipeline,
                         const struct syx_launch *launch, uint32_t x, uint32_t y, uint32_t z);
void syx_device_dispatch_indirect(struct syx_device *device, struct syx_pipeline *pipeline,
                                  const struct syx_launch *launch, const struct syx_buffer *arguments,
                                  uint64_t offset);
void syx_device_copy(struct syx_device *device, const struct syx_buffer *to, uint64_t to_offset,
                     const struct syx_buffer *from, uint64_t from_offset, uint64_t size);
void syx_device_fill(struct syx_device *device, const struct syx_buffer *to, uint64_t offset, uint64_t size,
                     uint32_t word);
/* Takes its own copy of `data` at once. */
void syx_device_upload(struct syx_device *device, const struct syx_buffer *to, uint64_t offset,
                       const void *data, uint64_t size);
/* Everything recorded so far ends, and its writes are visible, before anything later starts. */
void syx_device_barrier(struct syx_device *device);

/* Runs what was recorded and waits. Afterwards the host and later commands see its writes. */
int syx_device_wait(struct syx_device *device, struct syx_error *error);

/* Starts what was recorded, with a barrier after it. An offer does so only if that needs no sequel to run. */
void syx_device_submit(struct syx_device *device);
void syx_device_offer(struct syx_device *device);

/* A ticket stands for the last command recorded, which must not have been submitted yet. */
uint64_t syx_device_ticket(const struct syx_device *device);
int syx_device_await(struct syx_device *device, uint64_t ticket, struct syx_error *error);

/*
 * Submits, and has the sequel called once, before any later command starts or any wait returns. What the
 * sequel submits thus comes first. So work that depends on a result does not stop the host from recording.
 */
typedef void syx_sequel(void *argument);
void syx_device_defer(struct syx_device *device, syx_sequel *sequel, void *argument);

/* Device time from here to the next call or wait is added to *total_ns, by that wait. NULL counts nothing. */
void syx_device_time(struct syx_device *device, uint64_t *total_ns, const char *name);
