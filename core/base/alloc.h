/*
 * Host memory. These never return NULL: bound any size that comes from input first. If the host heap
 * itself runs out, the process aborts, which the supervisor reports as a host error.
 */
#pragma once

#include <stddef.h>
#include <string.h>

/* Zeroed. Release with free(). */
void *syx_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
char *syx_format(const char *format, ...) __attribute__((format(printf, 1, 2), malloc, returns_nonnull));

/* A growing array: `SYX_ARRAY(int) list = {0}; *SYX_PUSH(&list) = 1; free(list.items);` */
#define SYX_ARRAY(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Appends a zeroed item and gives its address, which holds until the next push. */
#define SYX_PUSH(array)                                                                                     \
    ((array)->items =                                                                                       \
         syx_grow((array)->items, (array)->count, &(array)->capacity, sizeof(__typeof__(*(array)->items))), \
     &(array)->items[(array)->count++])

/* Appends copies of some items. */
#define SYX_APPEND(array, from, number)                                               \
    ((array)->items = syx_append((array)->items, &(array)->count, &(array)->capacity, \
                                 sizeof(__typeof__(*(array)->items)), from, number))

void *syx_append(void *items, size_t *count, size_t *capacity, size_t size, const void *from, size_t number);
void *syx_double(void *items, size_t count, size_t *capacity, size_t size) __attribute__((returns_nonnull));

static inline void *syx_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (!items || count >= *capacity)
        items = syx_double(items, count, capacity, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

/* Many small zeroed blocks that are released together. Starts as {0}. */
struct syx_arena {
    struct syx_arena_block *block;
    size_t used, size;
};

void *syx_arena_alloc(struct syx_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void syx_arena_free(struct syx_arena *arena);
