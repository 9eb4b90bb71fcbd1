/* Which images can be decoded for a sampler, and how. */
#pragma once

#include "gpu/surface/surface.h"
#include "shader/runtime/decoded.h"
#include "shader/trace.h"

struct syx_texture_plan {
    uint32_t form;           /* a SYX_FORM_. The rest is not for SYX_FORM_GENERAL */
    struct syx_range source; /* in guest memory */
    uint64_t texels, bytes;  /* of the copy */
    struct syx_decoded header;
};

/* Descriptors that the general form would refuse stay general, so that it can. */
void syx_texture_plan(const uint32_t words[SYX_TEXTURE_WORDS], bool for_cpu, struct syx_texture_plan *out);
