// The frame of a recording: a header, then blocks, each checksummed together with all before it.
// docs/formats.md has the format.
#pragma once

#include "codec/cursor.h"
#include "world/rules.h"

#include <zstd.h>

#define RECORDING_MAGIC "LEDGEREC"

enum {
    RECORDING_FORMAT = 1,
    RECORDING_HEADER_BYTES = 24,
    BLOCK_MAX_BYTES = 1 << 30,
    SEAL_TAIL_BYTES = 46, // a seal, and the checksum before it
};

// The values are in files.
typedef enum BlockKind {
    BLOCK_OPENING = 1, // an Opening, then a snapshot; it comes first, and only there
    BLOCK_LOG,         // calls and ticks
    BLOCK_CHECKPOINT,  // a snapshot of the state that the blocks before it lead to
    BLOCK_RESTORE,     // a snapshot that replaced the state
    BLOCK_SEAL,        // an Ending, then the last hash; nothing follows
} BlockKind;

typedef enum Ending {
    ENDING_OPEN,      // there is no seal
    ENDING_CLOSED,    // the room was closed
    ENDING_CONTINUED, // the room went on in another file
    ENDING_BROKEN,    // the room went on, but the disk failed
} Ending;

// "open", "closed", "continued" or "broken".
const char *ending_name(Ending ending);

typedef struct Block {
    BlockKind kind;
    uint64_t tick; // the last finished one, when the block ends
    size_t offset;
    Bytes packed;
    uint32_t size; // once unpacked
} Block;

// Writing. `chain` is the last checksum so far, which each of these brings up to date.

void recording_write_header(Output *out, uint64_t *chain, uint32_t rules);
// `compressor` may be NULL, to store the contents as they are.
void block_write(Output *out, uint64_t *chain, ZSTD_CCtx *compressor, BlockKind kind, uint64_t tick,
                 Bytes contents);
void seal_write(Output *out, uint64_t *chain, Ending ending, uint64_t tick, uint64_t hash);

// Reading. A Scanner is a plain value: a copy of it is a bookmark.

typedef struct Scanner {
    Bytes file;
    size_t offset; // of the next block
    uint64_t chain;
    uint32_t rules;
    bool torn; // it failed because the file stops in the middle of something
} Scanner;

bool recording_has_magic(Bytes file);
// Fails with ERROR_DAMAGED, or with ERROR_STATE for a format or rules that this build does not
// know.
bool scanner_open(Scanner *scanner, Bytes file, Error *error);

static inline bool scanner_has_more(const Scanner *scanner) {
    return scanner->offset < scanner->file.size;
}

// A failure is ERROR_DAMAGED, and leaves `offset` at the block that is to blame.
bool scanner_next(Scanner *scanner, Block *block, Error *error);
// `space` is working space. The contents last as long as it and the file stay as they are.
bool block_unpack(const Block *block, Output *space, Bytes *contents, Error *error);
bool seal_read(const Block *seal, Ending *ending, uint64_t *hash, Error *error);

// How a file ends, going by its last SEAL_TAIL_BYTES alone.
Ending recording_ending(Bytes tail);
