#include "gpu/textures/textures.h"

#include "core/base/alloc.h"
#include "core/base/bits.h"

#include <search.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 32 << 20,
    MOST_SHARING_BYTES = BLOCK_BYTES / 4,
    MOST_COPIES = 65536,
    MOST_TEXELS = 48 << 20, /* of one copy */
    MOST_CPU_BYTES = 512 << 20,
    RUNS_BETWEEN_DROPS = 256, /* so that a scene with too many textures does not decode them in every run */
    LEVEL_WORD = SYX_TEXTURE_WORDS,
    FORM_WORD = LEVEL_WORD + 1,
};

/* Decoding must not cost a CPU device much more than the draw does. */
enum { CPU_TEXELS_A_PIXEL = 2, CPU_TEXELS_ANYWAY = 1 << 17 };

struct syx_copy {
    uint32_t words[SYX_TEXTURE_WORDS];
    struct syx_texture_plan plan;
    uint64_t run; /* in which `readable` was found */
    bool readable, decoded;
    struct syx_buffer block; /* that it lies in; all zeros until it has room */
    uint64_t offset;
    uint64_t writes, version; /* the mirror's count when it was last checked, and its source's version */
};

struct syx_textures {
    struct syx_gpu_context *context;
    void *tree;
    struct syx_copy *last; /* that was found */
    SYX_ARRAY(struct syx_buffer) blocks;
    struct syx_buffer open; /* the block that small copies go to */
    uint64_t open_used;
    uint64_t count, bytes, run, dropped_at;
    bool full;
};

struct syx_textures *syx_textures_create(struct syx_gpu_context *context)
{
    struct syx_textures *textures = syx_alloc(1, sizeof *textures);
    *textures = (struct syx_textures){.context = context, .run = 1};
    return textures;
}

static void drop_all(struct syx_textures *textures)
{
    tdestroy(textures->tree, free);
    for (size_t i = 0; i < textures->blocks.count; i++)
        syx_buffer_destroy(textures->context->device, &textures->blocks.items[i]);
    free(textures->blocks.items);
    *textures = (struct syx_textures){
        .context = textures->context, .run = textures->run, .dropped_at = textures->run};
}

void syx_textures_destroy(struct syx_textures *textures)
{
    drop_all(textures);
    free(textures);
}

void syx_textures_begin_run(struct syx_textures *textures)
{
    if (++textures->run >= textures->dropped_at + RUNS_BETWEEN_DROPS && textures->full)
        drop_all(textures);
}

static int compare_words(const void *a, const void *b)
{
    return memcmp(a, b, SYX_TEXTURE_WORDS * sizeof(uint32_t));
}

static struct syx_copy *look_up(struct syx_textures *textures, const uint32_t words[SYX_TEXTURE_WORDS])
{
    if (textures->last && !compare_words(textures->last, words))
        return textures->last;
    struct syx_copy **found = tfind(words, &textures->tree, compare_words);
    if (found)
        return *found;
    if (textures->count == MOST_COPIES) {
        textures->full = true;
        return NULL;
    }
    struct syx_copy *copy = syx_alloc(1, sizeof *copy);
    memcpy(copy->words, words, sizeof copy->words);
    syx_texture_plan(words, textures->context->info->is_cpu, &copy->plan);
    tsearch(copy, &textures->tree, compare_words);
    textures->count++;
    return copy;
}

/* A failure is no error, since the image can be sampled where it is. */
static bool add_block(struct syx_textures *textures, uint64_t bytes, struct syx_buffer *out)
{
    const struct syx_device_info *info = textures->context->info;
    uint64_t room = info->is_cpu ? MOST_CPU_BYTES : info->memory_bytes / 8;
    struct syx_buffer block;
    struct syx_error unused;
    textures->full = textures->full || textures->bytes + bytes > room ||
                     syx_buffer_create(textures->context->device, SYX_BUFFER_DEVICE, bytes, &block, &unused);
    if (textures->full)
        return false;
    *out = *SYX_PUSH(&textures->blocks) = block;
    textures->bytes += bytes;
    return true;
}

/* Devices allow few allocations, so small copies share one. */
static bool find_room(struct syx_textures *textures, struct syx_copy *copy)
{
    uint64_t bytes = syx_align_up(copy->plan.bytes, 256);
    if (bytes > MOST_SHARING_BYTES)
        return add_block(textures, bytes, &copy->block);
    if (textures->open_used + bytes > textures->open.size) {
        if (!add_block(textures, BLOCK_BYTES, &textures->open))
            return false;
        textures->open_used = 0;
    }
    copy->block = textures->open;
    copy->offset = textures->open_used;
    textures->open_used += bytes;
    return true;
}

struct syx_copy *syx_textures_find(struct syx_textures *textures, const uint32_t words[SYX_TEXTURE_WORDS],
                                   uint64_t pixels)
{
    struct syx_copy *copy = textures->last = look_up(textures, words);
    if (!copy || copy->plan.form == SYX_FORM_GENERAL || copy->plan.texels > MOST_TEXELS ||
        (textures->context->info->is_cpu &&
         copy->plan.texels > CPU_TEXELS_A_PIXEL * pixels + CPU_TEXELS_ANYWAY))
        return NULL;
    if (copy->run != textures->run) {
        struct syx_range source = copy->plan.source;
        copy->readable =
            syx_mirror_readable(textures->context->mirror, source.address, source.bytes) == source.bytes;
        copy->run = textures->run;
    }
    return copy->readable && (copy->block.size || find_room(textures, copy)) ? copy : NULL;
}

uint32_t syx_copy_form(const struct syx_copy *copy)
{
    return copy->plan.form;
}

static uint64_t address_of(const struct syx_copy *copy)
{
    return copy->block.address + copy->offset;
}

static int decode(struct syx_gpu_context *context, const struct syx_copy *copy, struct syx_error *error)
{
    struct syx_pipeline *kernel = syx_kernel(context, SYX_KERNEL_DECODE, 0, error);
    if (!kernel)
        return -1;
    const struct syx_decoded *header = &copy->plan.header;
    struct syx_launch launch = {.batch = address_of(copy)};
    syx_mirror_launch(context->mirror, &launch);
    memcpy(launch.words, copy->words, sizeof copy->words);
    launch.words[FORM_WORD] = copy->plan.form;
    for (uint32_t level = syx_bits(header->view, 0, 3); level <= syx_bits(header->view, 4, 7); level++) {
        uint32_t padded = header->levels[level].size + 2 * SYX_DECODED_MARGIN * 0x10001;
        launch.words[LEVEL_WORD] = level;
        syx_dispatch_groups(context, kernel, &launch,
                            syx_divide_up((uint64_t)(padded & 0xFFFF) * (padded >> 16), SYX_KERNEL_GROUP));
    }
    context->stats.textures_decoded++;
    return 0;
}

int syx_textures_refresh(struct syx_textures *textures, struct syx_copy *copy, uint64_t *address,
                         struct syx_error *error)
{
    struct syx_mirror *mirror = textures->context->mirror;
    bool is_new = !copy->decoded;
    if (is_new) {
        syx_device_upload(textures->context->device, &copy->block, copy->offset, &copy->plan.header,
                          sizeof copy->plan.header);
        syx_device_barrier(textures->context->device);
    }
    copy->decoded = true;
    *address = address_of(copy);
    if (!is_new && copy->writes == syx_mirror_writes(mirror))
        return 0;
    uint64_t before = copy->version;
    copy->writes = syx_mirror_writes(mirror);
    copy->version = syx_mirror_version(mirror, copy->plan.source.address, copy->plan.source.bytes);
    return is_new || copy->version != before ? decode(textures->context, copy, error) : 0;
}
