#include "gpu/programs/cache.h"

#include "core/base/alloc.h"
#include "core/base/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { MOST_BYTES = 256 << 20, COMPRESSION_LEVEL = 1 };

/* A hash of the sources that decide what an entry holds, this file among them. */
static const char compiler_version[] =
#include "gpu/programs/version.inc"
    ;

/* An entry is one zstd frame: this header, the SPIR-V, then the driver's data. */
struct header {
    XXH128_hash_t checksum; /* of all that follows it */
    XXH128_hash_t key;
    struct syx_shader_module module; /* with no pointer */
};

XXH128_hash_t syx_cache_key(XXH128_hash_t code, const struct syx_shader_state *state,
                            const struct syx_shader_target *target, const struct syx_device_info *device)
{
    XXH128_hash_t state_hash = XXH3_128bits(state, sizeof *state);
    char *text = syx_format(
        "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %u %u %u %u %u %d %d %d %d %d %d\n%s\n%s\n%s\n%s",
        code.low64, code.high64, state_hash.low64, state_hash.high64, target->subgroup_size,
        target->shared_bytes, target->max_invocations, target->loop_limit, target->texture_forms,
        target->fused_fma, target->rounds_even, target->flushes_f32, target->exact_f64, target->no_opt,
        target->notes_images, device->name, device->driver, device->driver_version, compiler_version);
    XXH128_hash_t key = XXH3_128bits(text, strlen(text));
    free(text);
    return key;
}

static char *entry_path(const char *folder, XXH128_hash_t key)
{
    return syx_format("%s/%016" PRIx64 "%016" PRIx64 ".zst", folder, key.high64, key.low64);
}

static XXH128_hash_t checksum(const struct header *header, size_t size)
{
    return XXH3_128bits(&header->key, size - offsetof(struct header, key));
}

static void *copy_of(const void *data, size_t size)
{
    return memcpy(syx_alloc(size, 1), data, size);
}

static bool unpack(const struct syx_bytes *file, XXH128_hash_t key, struct syx_cached *out)
{
    unsigned long long size = ZSTD_getFrameContentSize(file->data, file->size);
    if (size < sizeof(struct header) || size > MOST_BYTES)
        return false;
    struct header *header = syx_alloc(size, 1);
    size_t rest = size - sizeof *header;
    bool whole = ZSTD_decompress(header, size, file->data, file->size) == size &&
                 XXH128_isEqual(header->checksum, checksum(header, size)) &&
                 XXH128_isEqual(header->key, key) && header->module.spirv_words <= rest / 4;
    if (whole) {
        size_t spirv_bytes = header->module.spirv_words * 4;
        out->module = header->module;
        out->module.spirv = copy_of(header + 1, spirv_bytes);
        out->driver_data.size = rest - spirv_bytes;
        out->driver_data.data = copy_of((char *)(header + 1) + spirv_bytes, out->driver_data.size);
    }
    free(header);
    return whole;
}

bool syx_cache_load(const char *folder, XXH128_hash_t key, struct syx_cached *out)
{
    char *path = entry_path(folder, key);
    struct syx_bytes file = {0};
    struct syx_error absent;
    bool found = !syx_file_read(path, MOST_BYTES, &file, &absent), whole = found && unpack(&file, key, out);
    if (found && !whole)
        syx_log(SYX_LOG_SHADER, SYX_LOG_INFO, "%s is damaged and will be replaced", path);
    free(file.data);
    free(path);
    return whole;
}

void syx_cache_store(const char *folder, XXH128_hash_t key, const struct syx_cached *entry)
{
    size_t spirv_bytes = entry->module.spirv_words * 4;
    size_t size = sizeof(struct header) + spirv_bytes + entry->driver_data.size;
    struct header *header = syx_alloc(size, 1);
    header->key = key;
    header->module = entry->module;
    header->module.spirv = NULL;
    char *end = mempcpy(header + 1, entry->module.spirv, spirv_bytes);
    if (entry->driver_data.size)
        memcpy(end, entry->driver_data.data, entry->driver_data.size);
    header->checksum = checksum(header, size);

    void *packed = syx_alloc(ZSTD_compressBound(size), 1);
    size_t packed_size = ZSTD_compress(packed, ZSTD_compressBound(size), header, size, COMPRESSION_LEVEL);
    char *path = entry_path(folder, key);
    struct syx_error error;
    if (!ZSTD_isError(packed_size) && syx_file_write(path, packed, packed_size, &error))
        syx_log(SYX_LOG_SHADER, SYX_LOG_INFO, "not cached: %s", error.message);
    free(path);
    free(packed);
    free(header);
}

void syx_cached_free(struct syx_cached *entry)
{
    free(entry->module.spirv);
    free(entry->driver_data.data);
}
