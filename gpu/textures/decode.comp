/* Fills in one level of a decoded texture, which `batch` points to. words[] has the T#, the S#, the level and the form. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "gpu/kernel.glsl"

#include "shader/runtime/decoded.h"
#include "shader/runtime/sample.glsl"

uvec4 launch_vector(const uint first)
{
    return uvec4(launch.words[first], launch.words[first + 1u], launch.words[first + 2u], launch.words[first + 3u]);
}

void main()
{
    const uvec4 s = launch_vector(8u), record = Quads(launch.batch).at[SYX_DECODED_LEVELS + launch.words[12]];
    const ivec2 size = unpack_pixel(record.y);
    const uvec2 padded = size + 2u * SYX_DECODED_MARGIN;
    if (invocation_number() >= padded.x * padded.y)
        return;
    const ivec2 texel = ivec2(invocation_number() % padded.x, invocation_number() / padded.x) - int(SYX_DECODED_MARGIN);
    const uvec2 where = uvec2(sample_wrap(texel, size, uvec2(s.x, s.x >> 3) & 7u, true));

    const Image image = sample_gamma(image_of(launch_vector(0u), launch_vector(4u), IMAGE_TYPES_2D), s);
    const Level level = image_level(image, launch.words[12], image.first_layer != 0u);
    const uvec4 value = all(lessThan(where, level.size)) ? image_fetch(image, level, image_slice(image, level, 0u, 0u), where)
                                                         : sample_border(image, s);
    const uvec4 selected = format_select(image.format, image.selectors, value);
    const uint place = record.x + texel.y * padded.x + texel.x;
    if (launch.words[13] == SYX_FORM_BYTES)
        Words(launch.batch).at[place] = packUnorm4x8(uintBitsToFloat(selected));
    else
        Quads(launch.batch).at[place] = selected;
}
