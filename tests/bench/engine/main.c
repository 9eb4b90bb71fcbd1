/*
 * Draws the engine example with Vulkan's graphics pipeline. Run it in the build's folder. It writes the first
 * frame, and prints the milliseconds that a frame takes. Recording is not timed.
 */
#include "core/base/profile.h"
#include "tests/bench/engine/passes.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WIDTH = 3840, MOST_HEIGHT = 2160, MOST_FRAMES = 10000 };

static uint32_t read_number(const char *text, long most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most)
        errx(2, "%s is not a number from 1 to %ld", text, most);
    return (uint32_t)number;
}

static double frame_ms(const struct scene *scene, uint32_t frames)
{
    for (uint32_t number = 0; number < frames; number++)
        record_frame(scene, number);
    uint64_t start = syx_wall_ns();
    native_run(scene->native);
    return (double)(syx_wall_ns() - start) / 1e6 / frames;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "the arguments are WIDTH HEIGHT FRAMES OUT.png");
    uint32_t width = read_number(argv[1], MOST_WIDTH), height = read_number(argv[2], MOST_HEIGHT);
    uint32_t frames = read_number(argv[3], MOST_FRAMES);
    struct native native;
    struct scene scene;
    native_open(&native);
    scene_create(&scene, &native, width, height);
    record_frame(&scene, 0);
    native_save_png(&native, &scene.display, argv[4]);
    double first = frame_ms(&scene, frames); /* this raises the GPU's clock */
    printf("%f\n", fmin(first, frame_ms(&scene, frames)));
    native_close(&native);
    return 0;
}
