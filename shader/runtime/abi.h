/*
 * What the host, the fixed kernels and recompiled shaders agree on. This file is both C and GLSL.
 * Every dispatch takes one syx_launch as push constants and reaches all else through device addresses.
 */
#ifndef SYX_SHADER_RUNTIME_ABI_H
#define SYX_SHADER_RUNTIME_ABI_H

#ifdef GL_core_profile
#define uint32_t uint
#define int32_t int
#else
#include <stdint.h>
#endif

#define SYX_NONE 0xFFFFFFFFu
#define SYX_LAUNCH_WORDS 19

struct syx_launch {
    uint64_t page_table; /* see memory.glsl */
    uint64_t status;     /* a syx_status, and all that lies at the offsets below */
    uint64_t code;       /* the guest address of the shader's entry, for s_getpc_b64 */
    uint64_t batch;      /* graphics: the batch's record. Compute: LDS that is kept in device memory */

    /* The largest stretch of writable memory that is in one piece on the device. It needs no page table. */
    uint64_t window_shift; /* from a guest address to the device's */
    uint32_t window_page, window_physical_page;
    uint32_t window_bytes; /* less SYX_LONGEST_ACCESS, or 0 */

    uint32_t words[SYX_LAUNCH_WORDS];
};

#define SYX_LONGEST_ACCESS 16u /* that one translation in the window may serve */

/* words[] of a compute dispatch. The group id is gl_WorkGroupID plus the base. */
#define SYX_COMPUTE_USER_DATA 0
#define SYX_COMPUTE_GROUP_BASE 16

/* words[] of NGG and hull dispatches, two each. */
#define SYX_WORD_SECOND_HALF 4 /* the guest address of a merged shader's second half */
#define SYX_WORD_LDS 6         /* the device address of LDS that is kept in device memory */

/*
 * words[] of a hull dispatch start with the device address of a record for each wave: s0 to s7, the user
 * data, and then v0 to v5 with 64 lanes each.
 */
#define SYX_HULL_RECORDS 0
#define SYX_HULL_SGPRS 40
#define SYX_HULL_VGPRS 6

/* The global data share follows the status, after the pages that take accesses which fault. */
#define SYX_GDS_OFFSET 0x10000u
#define SYX_GDS_BYTES 0x10000u

/* Then comes a hash table of the images that shaders note: a key, three unused words, a T# and an S#. */
#define SYX_NOTES_OFFSET (SYX_GDS_OFFSET + SYX_GDS_BYTES)
#define SYX_NOTE_SLOTS 4096u
#define SYX_NOTES_BYTES (64ul * SYX_NOTE_SLOTS)

/* Last come the bitmap of the pages that shaders wrote, and what syx_runtime_tables() filled in. */
#define SYX_WRITTEN_OFFSET (SYX_NOTES_OFFSET + SYX_NOTES_BYTES)
#define SYX_WRITTEN_BYTES 0x20000u
/* Neighbouring pages have their bits in different cache lines, or waves would queue to set them. */
#define SYX_WRITTEN_LINES 1024u
#define SYX_TABLES_OFFSET (SYX_WRITTEN_OFFSET + SYX_WRITTEN_BYTES)

/* A wave whose loops turn this often in all is taken to be endless. */
#define SYX_MAX_TURNS (1u << 26)
#define SYX_LOOP_ENDLESS 1u

/* Shaders report with atomicMin, so the report does not depend on their order. SYX_NONE means all is well. */
struct syx_status {
    uint32_t read_fault;  /* guest address >> 12, at most SYX_NONE - 1 */
    uint32_t write_fault; /* likewise */
    uint32_t unsupported; /* kind << 16 | value; syx_runtime_describe() names it */
    uint32_t
        loop_limit; /* 0 if a shader reached the driver's limit on loop iterations, or SYX_LOOP_ENDLESS */
};

#endif
