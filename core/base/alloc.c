#include "core/base/alloc.h"

#include "core/base/bits.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* An arena's blocks double between these, since fresh pages cost a small shader more than compiling it. */
enum { FIRST_BLOCK_BYTES = 2 << 10, ARENA_BLOCK_BYTES = 64 << 10 };

struct syx_arena_block {
    struct syx_arena_block *previous;
    max_align_t data[];
};

static void *checked(void *memory)
{
    if (!memory) {
        fputs("sycorax: out of host memory\n", stderr);
        abort();
    }
    return memory;
}

void *syx_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

char *syx_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *syx_double(void *items, size_t count, size_t *capacity, size_t size)
{
    *capacity = count ? 2 * count : 8;
    return checked(reallocarray(items, *capacity, size));
}

void *syx_append(void *items, size_t *count, size_t *capacity, size_t size, const void *from, size_t number)
{
    if (!items || *count + number > *capacity)
        items = syx_double(items, *count + number, capacity, size);
    if (number)
        memcpy((char *)items + *count * size, from, number * size);
    *count += number;
    return items;
}

void *syx_arena_alloc(struct syx_arena *arena, size_t count, size_t size)
{
    size_t bytes = syx_align_up(count * size, _Alignof(max_align_t));
    if (!arena->block || bytes > arena->size - arena->used) {
        size_t usual = arena->block ? SYX_MIN(2 * arena->size, (size_t)ARENA_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
        size_t room = SYX_MAX(bytes, usual);
        struct syx_arena_block *block = syx_alloc(1, sizeof *block + room);
        block->previous = arena->block;
        *arena = (struct syx_arena){.block = block, .size = room};
    }
    void *memory = (char *)arena->block->data + arena->used;
    arena->used += bytes;
    return memory;
}

void syx_arena_free(struct syx_arena *arena)
{
    while (arena->block) {
        struct syx_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    *arena = (struct syx_arena){0};
}
