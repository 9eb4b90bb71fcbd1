/* A display buffer to packed RGB. An invocation turns four pixels into three words. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "shader/runtime/format.glsl"
#include "shader/runtime/memory.glsl"
#include "shader/runtime/tiling.glsl"

/* Bit 0 of the variant says that an invocation's pixels are adjacent. The rest is an enum syx_scanout_format. */
const bool ADJACENT = (VARIANT & 1u) != 0u;
const uint FORMAT = VARIANT >> 1, BITS_8 = 0u, BITS_10 = 1u, BITS_10_PQ = 3u, HALVES = 4u;

/* As scanout.c fills in the launch. `batch` is the output. */
#define ADDRESS packUint2x32(uvec2(launch.words[0], launch.words[1]))
#define WIDTH launch.words[2]
#define HEIGHT launch.words[3]
#define PITCH launch.words[4]
#define TILING launch.words[5]
#define TWIST launch.words[6]
#define BLUE_FIRST launch.words[7]

uint64_t locate(const uint number)
{
    return syx_translate(ADDRESS + tiling_offset(tiling_unpack(TILING), PITCH, uvec2(number % WIDTH, number / WIDTH), TWIST));
}

/* From the primaries of BT.2020 to those of BT.709, by ITU-R BT.2407. */
vec3 narrow_gamut(const vec3 wide)
{
    precise vec3 narrow = wide.r * vec3(1.6605, -0.1246, -0.0182) + wide.g * vec3(-0.5876, 1.1329, -0.1006) +
                          wide.b * vec3(-0.0728, -0.0083, 1.1187);
    return narrow;
}

uvec3 to_bytes(const uvec2 pixel)
{
    uvec3 fields = FORMAT == HALVES  ? uvec3(pixel.x, pixel.x >> 16, pixel.y) & 0xFFFFu
                   : FORMAT == BITS_8 ? pixel.xxx >> uvec3(0u, 8u, 16u) & 0xFFu
                                      : pixel.xxx >> uvec3(0u, 10u, 20u) & 0x3FFu;
    fields = BLUE_FIRST != 0u ? fields.bgr : fields;
    if (FORMAT <= BITS_10)
        return FORMAT == BITS_8 ? fields : (255u * fields + 511u) / 1023u;
    uvec3 light = FORMAT == HALVES ? format_widen_floats(fields.rgbb, uvec4(16u)).rgb : floatBitsToUint(vec3(fields) * (1.0 / 1023.0));
    if (FORMAT == BITS_10_PQ) {
        ConstantWords table = ConstantWords(TABLES + 4u * SYX_TABLE_PQ);
        light = floatBitsToUint(narrow_gamut(uintBitsToFloat(uvec3(table.at[fields.r], table.at[fields.g], table.at[fields.b]))));
    }
    return uvec3(syx_srgb_encode(light.r), syx_srgb_encode(light.g), syx_srgb_encode(light.b));
}

void main()
{
    const uint first = 4u * invocation_number(), count = WIDTH * HEIGHT;
    if (first >= count)
        return;
    const uvec4 adjacent = ADJACENT ? ConstantQuads(locate(first)).at[0] : uvec4(0u);
    uvec4 rgb;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uvec2 pixel = uvec2(adjacent[i]);
        if (!ADJACENT) {
            ConstantWords words = ConstantWords(locate(min(first + i, count - 1u)));
            pixel = uvec2(words.at[0], words.at[FORMAT == HALVES ? 1 : 0]);
        }
        const uvec3 bytes = to_bytes(pixel);
        rgb[i] = bytes.r | bytes.g << 8 | bytes.b << 16;
    }
    const uvec3 words = rgb.xyz >> uvec3(0u, 8u, 16u) | rgb.yzw << uvec3(24u, 16u, 8u);
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        Words(launch.batch).at[3u * invocation_number() + i] = words[i];
}
