// Recordings, past their checksums. The input is blocks with BLOCK_MARK between them, each a byte
// of kind and flags, a u64 tick and its contents. Every hash of a state in them should be 0.
#include "forge.h"
#include "fuzz.h"

#include "recording/compare.h"
#include "recording/recover.h"
#include "recording/verify.h"
#include "sim/snapshot/snapshot_layout.h"

#define BLOCK_MARK "<block>"

enum {
    KIND_BITS = 0x0f,
    FLAG_COMPARED = 0x20, // in the first block: also compare it with one that lacks the next
    FLAG_TORN = 0x40,     // the block loses its last byte
    FLAG_PACKED = 0x80,
};

static void add_block(Output *file, uint64_t *chain, Bytes text) {
    Cursor cursor = cursor_over(text);
    uint8_t flags;
    uint64_t tick;
    CURSOR_READ(&cursor, flags);
    CURSOR_READ(&cursor, tick);
    if (cursor.failed || cursor.left == 0)
        return;
    Output contents = {.heap = file->heap};
    output_raw(&contents, cursor.at, cursor.left);
    const char *snapshot = memmem(cursor.at, cursor.left, SNAPSHOT_MAGIC, SNAPSHOT_MAGIC_BYTES);
    if (snapshot)
        forge_snapshot(&contents, (size_t)(snapshot - cursor.at));
    ZSTD_CCtx *compressor = flags & FLAG_PACKED ? ZSTD_createCCtx() : NULL;
    block_write(file, chain, compressor, flags & KIND_BITS, tick, output_bytes(&contents));
    file->size -= (flags & FLAG_TORN) != 0;
    ZSTD_freeCCtx(compressor);
    output_free(&contents);
}

// The header must name the same rules as the first snapshot.
static uint32_t opening_rules(Bytes input) {
    const char *snapshot = memmem(input.start, input.size, SNAPSHOT_MAGIC, SNAPSHOT_MAGIC_BYTES);
    if (!snapshot)
        return RULES_NEWEST;
    Cursor cursor = cursor_over(input);
    uint32_t format;
    uint32_t rules;
    cursor_take(&cursor, (size_t)(snapshot - input.start) + SNAPSHOT_MAGIC_BYTES);
    CURSOR_READ(&cursor, format);
    CURSOR_READ(&cursor, rules);
    return rules;
}

static Output forge_recording(Bytes input, size_t dropped_block, Heap *heap) {
    Output file = {.heap = heap};
    uint64_t chain;
    recording_write_header(&file, &chain, opening_rules(input));
    size_t number = 0;
    for (Cursor rest = cursor_over(input); !rest.failed; cursor_take(&rest, strlen(BLOCK_MARK))) {
        const char *mark = memmem(rest.at, rest.left, BLOCK_MARK, strlen(BLOCK_MARK));
        Bytes text = cursor_take(&rest, mark ? (size_t)(mark - rest.at) : rest.left);
        if (number++ != dropped_block)
            add_block(&file, &chain, text);
    }
    return file;
}

static void verify(Bytes file, Heap *heap) {
    uint32_t ids[] = {1, 2};
    const VerifyOptions options = {.max_ticks = LIMIT_VERIFY_TICKS,
                                   .wants_contacts = true,
                                   .contacts = {.items = ids, .count = COUNT_OF(ids)}};
    Verification verification;
    verification_start(&verification, file, &options, heap, backend_fastest());
    while (!verification.finished)
        verification_step(&verification);
    if (!verification.verdict.ok)
        check_error(&verification.verdict.reason);
    verification_free(&verification);
}

static void recover(Bytes file, Heap *heap) {
    Recovered recovered;
    Error error;
    if (!recording_recover(file, heap, backend_fastest(), &recovered, &error))
        return;
    assert(recovered.sound_bytes <= file.size);
    if (recovered.sim)
        check_goes_on_from_snapshot(recovered.sim, heap);
    sim_destroy(recovered.sim);
}

static void compare_with_shorter(Bytes file, Bytes input, Heap *heap) {
    Output shorter = forge_recording(input, 1, heap);
    const Bytes files[2] = {file, output_bytes(&shorter)};
    Output report = {.heap = heap};
    recordings_compare(files, heap, backend_fastest(), NULL, &report, &(bool){false}, &(Error){0});
    output_free(&report);
    output_free(&shorter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    Bytes input = {(const char *)data, size};
    Output file = forge_recording(input, SIZE_MAX, &heap);
    verify(output_bytes(&file), &heap);
    recover(output_bytes(&file), &heap);
    if (size > 0 && (data[0] & FLAG_COMPARED))
        compare_with_shorter(output_bytes(&file), input, &heap);
    output_free(&file);
    assert(heap.used_bytes == 0);
    return 0;
}
