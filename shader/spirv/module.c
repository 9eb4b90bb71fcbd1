/* The library keeps its ids, so linking is only a matter of choosing which of its pieces to copy. */
#include "shader/spirv/module.h"

#include "core/base/bits.h"
#include "shader/spirv/library.h"

#include <stdlib.h>

enum { VERSION_1_5 = 0x10500, MAX_KEY_WORDS = 8 };

static SpvOp op_of(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

static size_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static void append(syx_words *to, size_t count, const uint32_t *words)
{
    SYX_APPEND(to, words, count);
}

static void copy(struct syx_spirv *spirv, enum syx_section section, const uint32_t *instruction)
{
    append(&spirv->sections[section], length_of(instruction), instruction);
}

void syx_spirv_add(struct syx_spirv *spirv, enum syx_section section, SpvOp op, size_t count,
                   const uint32_t *operands)
{
    *SYX_PUSH(&spirv->sections[section]) = (count + 1) << SpvWordCountShift | op;
    append(&spirv->sections[section], count, operands);
}

uint32_t syx_spirv_value(struct syx_spirv *spirv, enum syx_section section, SpvOp op, uint32_t type,
                         size_t count, const uint32_t *operands)
{
    syx_words *words = &spirv->sections[section];
    *SYX_PUSH(words) = (count + (type ? 3 : 2)) << SpvWordCountShift | op;
    if (type)
        *SYX_PUSH(words) = type;
    *SYX_PUSH(words) = spirv->bound;
    append(words, count, operands);
    return spirv->bound++;
}

static uint32_t *declaration(struct syx_spirv *spirv, SpvOp op, uint32_t type, size_t count,
                             const uint32_t *operands)
{
    uint32_t key[2 + MAX_KEY_WORDS] = {op, type};
    for (size_t i = 0; i < count; i++)
        key[2 + i] = operands[i];
    return syx_table_at(&spirv->declared, key, 2 + count);
}

void syx_spirv_require(struct syx_spirv *spirv, SpvCapability capability)
{
    uint32_t *declared = declaration(spirv, SpvOpCapability, capability, 0, NULL);
    if (!*declared)
        syx_spirv_add(spirv, SYX_SECTION_CAPABILITIES, SpvOpCapability, SYX_WORDS(capability));
    *declared = true;
}

uint32_t syx_spirv_declare(struct syx_spirv *spirv, SpvOp op, uint32_t type, size_t count,
                           const uint32_t *operands)
{
    uint32_t *id = declaration(spirv, op, type, count, operands);
    if (!*id)
        *id = syx_spirv_value(spirv, SYX_SECTION_GLOBALS, op, type, count, operands);
    return *id;
}

uint32_t syx_spirv_variable(struct syx_spirv *spirv, SpvStorageClass storage, uint32_t type)
{
    bool local = storage == SpvStorageClassFunction;
    uint32_t pointer = syx_spirv_declare(spirv, SpvOpTypePointer, 0, SYX_WORDS(storage, type));
    uint32_t id = syx_spirv_value(spirv, local ? SYX_SECTION_VARIABLES : SYX_SECTION_GLOBALS, SpvOpVariable,
                                  pointer, SYX_WORDS(storage));
    if (!local)
        *SYX_PUSH(&spirv->interface) = id;
    return id;
}

static void import_common(struct syx_spirv *spirv, const uint32_t *instruction)
{
    SpvOp op = op_of(instruction);
    if (op == SpvOpCapability) {
        syx_spirv_require(spirv, instruction[1]);
    } else if (op >= SpvOpTypeVoid) {
        copy(spirv, SYX_SECTION_LIBRARY_GLOBALS, instruction);
        *declaration(spirv, op, 0, length_of(instruction) - 2, instruction + 2) = instruction[1];
    } else {
        copy(spirv, SYX_SECTION_PREAMBLE, instruction);
    }
    if (op == SpvOpExtInstImport)
        spirv->glsl = instruction[1];
}

void syx_spirv_begin(struct syx_spirv *spirv)
{
    *spirv = (struct syx_spirv){.bound = syx_library_sizes.bound,
                                .linked = syx_alloc(syx_library_sizes.pieces, sizeof *spirv->linked)};
    const uint32_t *end = syx_library_words + syx_library_sizes.common_words;
    for (const uint32_t *at = syx_library_words; at < end; at += length_of(at))
        import_common(spirv, at);
}

uint32_t syx_spirv_link(struct syx_spirv *spirv, enum syx_function function)
{
    const struct syx_library_function *entry = &syx_library_functions[function];
    for (uint32_t i = 0; i < entry->count; i++)
        spirv->linked[syx_library_needs[entry->first + i]] = true;
    return entry->id;
}

static void import_linked(struct syx_spirv *spirv)
{
    for (uint32_t i = 0; i < syx_library_sizes.pieces; i++) {
        const struct syx_library_piece *piece = &syx_library_pieces[i];
        if (!spirv->linked[i])
            continue;
        append(&spirv->sections[piece->section], piece->count, syx_library_words + piece->first);
        if (piece->variable)
            *SYX_PUSH(&spirv->interface) = piece->variable;
    }
}

static void add_entry_point(struct syx_spirv *spirv, uint32_t entry, uint32_t invocations)
{
    uint32_t name[2] = {0};
    memcpy(name, "main", sizeof "main");
    syx_words operands = {0};
    append(&operands, SYX_WORDS(SpvExecutionModelGLCompute, entry, name[0], name[1]));
    append(&operands, spirv->interface.count, spirv->interface.items);
    syx_spirv_add(spirv, SYX_SECTION_ENTRY, SpvOpEntryPoint, operands.count, operands.items);
    syx_spirv_add(spirv, SYX_SECTION_ENTRY, SpvOpExecutionMode,
                  SYX_WORDS(entry, SpvExecutionModeLocalSize, invocations, 1, 1));
    /* Without this, a driver may take x * 0 to be 0. */
    syx_spirv_require(spirv, SpvCapabilitySignedZeroInfNanPreserve);
    for (uint32_t width = 32; width <= 64; width *= 2)
        syx_spirv_add(spirv, SYX_SECTION_ENTRY, SpvOpExecutionMode,
                      SYX_WORDS(entry, SpvExecutionModeSignedZeroInfNanPreserve, width));
    free(operands.items);
}

uint32_t *syx_spirv_end(struct syx_spirv *spirv, uint32_t entry, uint32_t invocations, size_t *words)
{
    import_linked(spirv);
    add_entry_point(spirv, entry, invocations);
    const uint32_t header[] = {SpvMagicNumber, VERSION_1_5, 0, spirv->bound, 0};
    *words = SYX_COUNT(header);
    for (int i = 0; i < SYX_SECTIONS; i++)
        *words += spirv->sections[i].count;
    uint32_t *module = syx_alloc(*words, sizeof *module), *end = mempcpy(module, header, sizeof header);
    for (int i = 0; i < SYX_SECTIONS; i++) {
        if (spirv->sections[i].count)
            end = mempcpy(end, spirv->sections[i].items, spirv->sections[i].count * sizeof *end);
        free(spirv->sections[i].items);
    }
    free(spirv->interface.items);
    free(spirv->linked);
    syx_table_free(&spirv->declared);
    return module;
}
