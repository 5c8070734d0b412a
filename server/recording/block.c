#include "recording/block.h"

#include "base/hash.h"

#include <zstd_errors.h>

enum {
    MAGIC_BYTES = sizeof RECORDING_MAGIC - 1,
    CHECKSUM_BYTES = sizeof(uint64_t),
    // Kind, tick and the two sizes. They have a check of their own, which tells a damaged size
    // from a file that was cut short.
    HEAD_FIELD_BYTES = 1 + 8 + 4 + 4,
    HEAD_BYTES = HEAD_FIELD_BYTES + 4,
    SEAL_BYTES = 1 + 8,
    // Above this size, a block may not unpack to more than MAX_RATIO times itself.
    ANY_RATIO_BYTES = 16 << 20,
    MAX_RATIO = 256,
    COMPRESSION_LEVEL = 1,
};

_Static_assert(SEAL_TAIL_BYTES == 2 * CHECKSUM_BYTES + HEAD_BYTES + SEAL_BYTES, "see block.h");

const char *ending_name(Ending ending) {
    static const char *const names[] = {"open", "closed", "continued", "broken"};
    return names[ending];
}

void recording_write_header(Output *out, uint64_t *chain, uint32_t rules) {
    uint8_t header[RECORDING_HEADER_BYTES];
    uint8_t *at = put_bytes(header, RECORDING_MAGIC, MAGIC_BYTES);
    at = PUT(at, uint32_t, RECORDING_FORMAT);
    at = PUT(at, uint32_t, rules);
    *chain = hash_bytes(header, (size_t)(at - header), 0);
    PUT(at, uint64_t, *chain);
    output_raw(out, header, sizeof header);
}

static bool sizes_are_allowed(size_t packed_size, size_t size) {
    return packed_size <= size && size <= BLOCK_MAX_BYTES &&
           (size <= ANY_RATIO_BYTES || size / MAX_RATIO <= packed_size);
}

// Compresses into space as large as the contents, or stores them as they are if that is smaller.
static size_t pack(uint8_t *into, ZSTD_CCtx *compressor, Bytes contents) {
    if (compressor) {
        size_t size = ZSTD_compressCCtx(compressor, into, contents.size - 1, contents.start,
                                        contents.size, COMPRESSION_LEVEL);
        if (!ZSTD_isError(size) && sizes_are_allowed(size, contents.size))
            return size;
    }
    memcpy(into, contents.start, contents.size);
    return contents.size;
}

void block_write(Output *out, uint64_t *chain, ZSTD_CCtx *compressor, BlockKind kind, uint64_t tick,
                 Bytes contents) {
    uint8_t *head = output_extend(out, HEAD_BYTES + contents.size + CHECKSUM_BYTES);
    if (!head)
        return;
    uint8_t *packed = head + HEAD_BYTES;
    size_t packed_size = pack(packed, compressor, contents);
    uint8_t *at = PUT(head, uint8_t, (uint8_t)kind);
    at = PUT(at, uint64_t, tick);
    at = PUT(at, uint32_t, (uint32_t)packed_size);
    at = PUT(at, uint32_t, (uint32_t)contents.size);
    PUT(at, uint32_t, (uint32_t)hash_bytes(head, HEAD_FIELD_BYTES, *chain));
    *chain = hash_bytes(head, HEAD_BYTES + packed_size, *chain);
    PUT(packed + packed_size, uint64_t, *chain);
    out->size -= contents.size - packed_size;
}

void seal_write(Output *out, uint64_t *chain, Ending ending, uint64_t tick, uint64_t hash) {
    uint8_t seal[SEAL_BYTES] = {(uint8_t)ending};
    PUT(seal + 1, uint64_t, hash);
    block_write(out, chain, NULL, BLOCK_SEAL, tick, (Bytes){(const char *)seal, sizeof seal});
}

bool recording_has_magic(Bytes file) {
    return file.size >= MAGIC_BYTES && memcmp(file.start, RECORDING_MAGIC, MAGIC_BYTES) == 0;
}

static bool cut_short(Scanner *scanner, Error *error) {
    scanner->torn = true;
    return error_set(error, ERROR_DAMAGED, "the file is cut short after byte %zu", scanner->offset);
}

bool scanner_open(Scanner *scanner, Bytes file, Error *error) {
    *scanner = (Scanner){.file = file};
    if (!recording_has_magic(file))
        return error_set(error, ERROR_DAMAGED, "not a Ledge recording: see byte 0");
    Cursor cursor = cursor_over(file);
    uint32_t format;
    cursor_take(&cursor, MAGIC_BYTES);
    CURSOR_READ(&cursor, format);
    CURSOR_READ(&cursor, scanner->rules);
    CURSOR_READ(&cursor, scanner->chain);
    if (cursor.failed)
        return cut_short(scanner, error);
    if (scanner->chain != hash_bytes(file.start, RECORDING_HEADER_BYTES - CHECKSUM_BYTES, 0))
        return error_set(error, ERROR_DAMAGED, "the header at byte 0 is damaged");
    if (format != RECORDING_FORMAT)
        return error_set(error, ERROR_STATE, "it is in format %u, and this build knows %d", format,
                         RECORDING_FORMAT);
    if (!rules_find(scanner->rules, error))
        return false;
    scanner->offset = RECORDING_HEADER_BYTES;
    return true;
}

static bool damaged_block(size_t offset, const char *cause, Error *error) {
    return error_set(error, ERROR_DAMAGED, "the block at byte %zu %s", offset, cause);
}

bool scanner_next(Scanner *scanner, Block *block, Error *error) {
    const char *start = scanner->file.start + scanner->offset;
    Cursor cursor = cursor_over((Bytes){start, scanner->file.size - scanner->offset});
    uint8_t kind;
    uint32_t packed_size;
    uint32_t head_check;
    *block = (Block){.offset = scanner->offset};
    CURSOR_READ(&cursor, kind);
    CURSOR_READ(&cursor, block->tick);
    CURSOR_READ(&cursor, packed_size);
    CURSOR_READ(&cursor, block->size);
    CURSOR_READ(&cursor, head_check);
    if (cursor.failed)
        return cut_short(scanner, error);
    if (head_check != (uint32_t)hash_bytes(start, HEAD_FIELD_BYTES, scanner->chain))
        return damaged_block(block->offset, "has a damaged header", error);

    uint64_t checksum;
    block->packed = cursor_take(&cursor, packed_size);
    CURSOR_READ(&cursor, checksum);
    if (cursor.failed)
        return cut_short(scanner, error);
    if (checksum != hash_bytes(start, HEAD_BYTES + (size_t)packed_size, scanner->chain))
        return damaged_block(block->offset, "fails its checksum", error);
    if (kind < BLOCK_OPENING || kind > BLOCK_SEAL ||
        (kind == BLOCK_OPENING) != (block->offset == RECORDING_HEADER_BYTES))
        return damaged_block(block->offset, "is not of a kind that can be there", error);
    if (!sizes_are_allowed(packed_size, block->size))
        return damaged_block(block->offset, "would unpack to too much", error);
    block->kind = (BlockKind)kind;
    scanner->chain = checksum;
    scanner->offset = scanner->file.size - cursor.left;
    return true;
}

bool block_unpack(const Block *block, Output *space, Bytes *contents, Error *error) {
    output_free(space); // or the largest snapshot's room would be held to the end of the file
    *contents = block->packed;
    if (block->packed.size == block->size)
        return true;
    uint8_t *into = output_extend(space, block->size);
    if (!into)
        return error_out_of_memory(error);
    size_t size = ZSTD_decompress(into, block->size, block->packed.start, block->packed.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        return error_out_of_memory(error);
    if (size != block->size)
        return damaged_block(block->offset, "does not unpack", error);
    *contents = output_bytes(space);
    return true;
}

bool seal_read(const Block *seal, Ending *ending, uint64_t *hash, Error *error) {
    Cursor cursor = cursor_over(seal->packed);
    uint8_t number;
    CURSOR_READ(&cursor, number);
    cursor_read(&cursor, hash, sizeof *hash);
    if (cursor.failed || seal->size != SEAL_BYTES || number < ENDING_CLOSED ||
        number > ENDING_BROKEN)
        return damaged_block(seal->offset, "is no proper seal", error);
    *ending = (Ending)number;
    return true;
}

Ending recording_ending(Bytes tail) {
    if (tail.size != SEAL_TAIL_BYTES)
        return ENDING_OPEN;
    Scanner scanner = {.file = tail, .offset = CHECKSUM_BYTES};
    memcpy(&scanner.chain, tail.start, CHECKSUM_BYTES);
    Block block;
    Ending ending;
    uint64_t hash;
    Error ignored;
    bool sealed = scanner_next(&scanner, &block, &ignored) && block.kind == BLOCK_SEAL &&
                  seal_read(&block, &ending, &hash, &ignored);
    return sealed ? ending : ENDING_OPEN;
}
