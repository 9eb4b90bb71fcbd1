/* The functions that recompiled shaders call. The emitter copies those it needs. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "shader/runtime/common.glsl"

#include "shader/runtime/access.glsl"
#include "shader/runtime/alu.glsl"
#include "shader/runtime/decoded.glsl"
#include "shader/runtime/filter.glsl"
#include "shader/runtime/format.glsl"
#include "shader/runtime/image.glsl"
#include "shader/runtime/memory.glsl"
#include "shader/runtime/ngg.glsl"
#include "shader/runtime/pixel.glsl"
#include "shader/runtime/ray.glsl"
#include "shader/runtime/sample.glsl"
#include "shader/runtime/texel.glsl"
#include "shader/runtime/tiling.glsl"
#include "shader/runtime/typed.glsl"
#include "shader/runtime/wave.glsl"

void main()
{
}
