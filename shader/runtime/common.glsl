/* What every fixed kernel and the runtime library start from. Include it first. */
#ifndef SYX_COMMON_GLSL
#define SYX_COMMON_GLSL

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "shader/runtime/abi.h"

/*
 * Keep `precise` arithmetic in functions that get their inputs as parameters. glslang 12 traces it back to
 * `launch`, takes each store through an address as a definition of that, and may never finish.
 */
layout(push_constant, scalar) uniform Launch {
    syx_launch launch;
};

#define TABLES (launch.status + SYX_TABLES_OFFSET)

/* Device addresses: `Words(address).at[i]`. Only the Constant kinds may be cached across writes. */
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Words {
    uint at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Pairs {
    uvec2 at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Quads {
    uvec4 at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer ConstantWords {
    uint at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 16) readonly buffer ConstantQuads {
    uvec4 at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Status {
    syx_status fields;
};

uint syx_launch_word(const uint i)
{
    return launch.words[i];
}

uint64_t syx_launch_pair(const uint i)
{
    return packUint2x32(uvec2(launch.words[i], launch.words[i + 1u]));
}

uint64_t syx_launch_code()
{
    return launch.code;
}

/* `kind` is a SYX_LACKS_ number of tables.h. */
void syx_report_unsupported(const uint kind, const uint value)
{
    atomicMin(Status(launch.status).fields.unsupported, kind << 16 | (value & 0xFFFFu));
}

void syx_report_loop_limit()
{
    atomicMin(Status(launch.status).fields.loop_limit, 0u);
}

/* Not roundEven(), whose ties lavapipe rounds away from zero when its vectors are wider than the processor's. */
#define ROUND_EVEN(type, is_less)                                                             \
    type round_even(const type x)                                                                   \
    {                                                                                               \
        precise type size = abs(x), whole = (size + 8388608.0) - 8388608.0;                         \
        return mix(x, uintBitsToFloat(floatBitsToUint(whole) | floatBitsToUint(x) & 0x80000000u), is_less); \
    }
ROUND_EVEN(float, size < 8388608.0)
ROUND_EVEN(vec2, lessThan(size, vec2(8388608.0)))
ROUND_EVEN(vec4, lessThan(size, vec4(8388608.0)))

uint syx_bits(const uint word, const uint first, const uint last)
{
    return word >> first & 0xFFFFFFFFu >> (31u - (last - first));
}

#endif
