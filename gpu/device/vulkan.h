/* What the files of gpu/device share. */
#pragma once

#include "core/base/alloc.h"
#include "gpu/device/choice.h"

#include <volk.h>

#define SYX_TIMESTAMPS 512
#define SYX_SUBMISSIONS 4

/* What a physical device offers. The pNext members are meaningless once it is filled in. */
struct syx_adapter {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan11Properties properties11;
    VkPhysicalDeviceVulkan12Properties properties12;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceVulkan11Features features11;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_features;
    bool imports_host_memory;
    uint32_t queue_family; /* SYX_NONE if none can compute */
    uint32_t timestamp_bits;
};

struct syx_pipeline {
    VkPipeline handle;
    struct syx_pipeline *next;
    bool restored;
};

/* Where the time from a timestamp to the next goes. */
struct syx_timing {
    uint64_t *total_ns; /* or NULL */
    const char *name;   /* for the profile */
};

/* A command buffer and what it uses. */
struct syx_submission {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    uint64_t ticket; /* 0 while it is free */
    uint64_t place;  /* in the queue, from 1; 0 until it is submitted */

    struct syx_buffer staging;
    uint64_t staged;

    VkQueryPool timestamps;
    struct syx_timing timings[SYX_TIMESTAMPS];
    uint32_t timestamp_count;
};

struct syx_stream {
    VkQueue queue;
    struct syx_submission submissions[SYX_SUBMISSIONS], *recording; /* or NULL */
    uint64_t tickets, places;                                       /* given so far */
    bool needs_barrier;
    VkPipeline bound;
    VkResult failure; /* the first, kept for every later wait */
    syx_sequel *sequel;
    void *sequel_argument;

    struct syx_timing timing;
    int64_t clock_offset_ns; /* from the device's clock to the host's */
    uint64_t profiled_ns;    /* where the profile's last span ended */
};

struct syx_device {
    struct syx_device_info info;
    VkInstance instance;
    struct syx_adapter adapter;
    VkDevice handle;
    struct VolkDeviceTable vk;
    VkPipelineLayout layout;
    _Atomic(struct syx_pipeline *) pipelines; /* a list */
    struct syx_stream stream;
};

/* instance.c */
/* Turns a failure into "cannot ACTION: cause". */
int syx_vulkan_check(VkResult result, const char *action, struct syx_error *error);
/* Creates an instance and fills in `handles`, which has room for SYX_MAX_CANDIDATES. */
VkInstance syx_instance_open(struct syx_candidates *candidates, VkPhysicalDevice *handles,
                             struct syx_error *error);

/* adapter.c */
void syx_adapter_query(VkPhysicalDevice handle, struct syx_adapter *out, struct syx_candidate *candidate);
/* Whether pipelines must ask for their subgroup size. */
bool syx_adapter_subgroups_vary(const struct syx_adapter *adapter);

/* timing.c. The first is for the submission that is being recorded, and the second for one that has ended. */
void syx_stream_stamp(struct syx_device *device, struct syx_timing timing);
void syx_stream_add_times(struct syx_device *device, const struct syx_submission *submission,
                          bool just_ended);

/* stream.c */
/* Keeps the first failure, and says whether there has been none. */
bool syx_stream_keep(struct syx_stream *stream, VkResult result);
/* Gives the submission to record in. After a failure it gives NULL, and every wait reports that. */
struct syx_submission *syx_stream_begin(struct syx_device *device);
/* Waits for all that was recorded. */
void syx_stream_drain(struct syx_device *device);
int syx_stream_open(struct syx_device *device, struct syx_error *error);
void syx_stream_close(struct syx_device *device);
