/* The host's side of the runtime library: the functions that recompiled shaders call. */
#pragma once

#include "shader/runtime/tables.h"

#include <stddef.h>
#include <stdint.h>

/* Fills in what lies at SYX_TABLES_OFFSET, which must be aligned to 16 bytes. */
void syx_runtime_tables(uint32_t tables[SYX_TABLE_WORDS]);

/* Names what a shader reported in syx_status.unsupported. */
void syx_runtime_describe(uint32_t unsupported, char *text, size_t size);
