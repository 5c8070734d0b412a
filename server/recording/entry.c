#include "recording/entry.h"

#include <stdio.h>

// What a whole file may unpack to. The recorder starts a new one long before.
#define UNPACKED_MAX_BYTES ((uint64_t)4 << 30)

enum {
    // Starts a run of ticks. A call starts with msgpack's 0x93, an array of three.
    TAG_TICKS = 0,
};

// In the opening, it is added to the history.
#define EPHEMERAL_FLAG (UINT32_C(1) << 31)

void opening_write(Output *out, const Opening *opening) {
    output_array(out, 3);
    output_string(out, opening->room);
    output_string(out, opening->previous);
    output_uint(out, opening->history | (opening->is_ephemeral ? EPHEMERAL_FLAG : 0));
}

static bool read_name(const Value *value, char *name, Error *error) {
    Bytes text;
    if (!value_text(value, &text, error) || text.size > RECORDING_NAME_MAX_BYTES)
        return false;
    snprintf(name, RECORDING_NAME_MAX_BYTES + 1, "%.*s", (int)text.size, text.start);
    // Names are printed on terminals, so they may hold no control character.
    for (; *name; name++)
        if (*name <= ' ' || *name > '~')
            return false;
    return true;
}

static bool read_opening(EntryReader *reader, Cursor *cursor, Error *error) {
    List record;
    if (!record_read(&reader->records, cursor, &record, error))
        return false;
    Opening *opening = &reader->opening;
    if (!read_name(&record.items[0], opening->room, error) ||
        !read_name(&record.items[1], opening->previous, error) ||
        !value_u32(&record.items[2], RANGE_BITS, &opening->history, error))
        return error_set(error, ERROR_DAMAGED, "the opening is malformed");
    opening->is_ephemeral = opening->history & EPHEMERAL_FLAG;
    opening->history &= ~EPHEMERAL_FLAG;
    return true;
}

void log_add_call(Log *log, const Command *command) {
    log->run = 0;
    command_store(&log->out, command);
}

void log_add_tick(Log *log, uint64_t hash) {
    uint32_t count = 0;
    if (log->run == 0) {
        const uint8_t head[1 + sizeof count] = {TAG_TICKS};
        log->run = log->out.size + 1;
        output_raw(&log->out, head, sizeof head);
    }
    output_raw(&log->out, &hash, sizeof hash);
    if (log->out.failed)
        return;
    memcpy(&count, log->out.bytes + log->run, sizeof count);
    PUT(log->out.bytes + log->run, uint32_t, count + 1);
}

bool entry_reader_open(EntryReader *reader, Bytes file, Heap *heap, Error *error) {
    *reader = (EntryReader){.space.heap = heap, .records.heap = heap};
    return scanner_open(&reader->scanner, file, error);
}

void entry_reader_free(EntryReader *reader) {
    command_release(reader->command);
    reader->command = NULL;
    output_free(&reader->space);
    record_reader_free(&reader->records);
}

double entry_reader_progress(const EntryReader *reader) {
    const Block *block = &reader->block;
    double unread = reader->log.left > 0 ? (double)reader->log.left / block->size : 0;
    return ((double)reader->scanner.offset - unread * (double)block->packed.size) /
           (double)reader->scanner.file.size;
}

void entry_reader_jump(EntryReader *reader, const Scanner *bookmark) {
    reader->scanner = *bookmark;
    reader->log = (Cursor){0};
    reader->run_left = 0;
    reader->ending = ENDING_OPEN;
}

static bool blame_block(const EntryReader *reader, Error *error) {
    error_prepend(error, "in the block at byte %zu: ", reader->block.offset);
    return error_mark_damaged(error);
}

static bool read_from_log(EntryReader *reader, Entry *entry, Error *error) {
    Cursor *log = &reader->log;
    if (reader->run_left == 0 && *log->at == TAG_TICKS) {
        cursor_take(log, 1);
        CURSOR_READ(log, reader->run_left);
        if (reader->run_left == 0 || reader->run_left > log->left / sizeof entry->hash)
            return error_set(error, ERROR_DAMAGED, "a run of ticks has the wrong length");
    }
    if (reader->run_left > 0) {
        reader->run_left--;
        *entry = (Entry){.kind = ENTRY_TICK, .tick = ++reader->tick};
        CURSOR_READ(log, entry->hash);
    } else {
        List record;
        if (!record_read(&reader->records, log, &record, error))
            return false;
        reader->command = command_load(record, reader->records.heap, error);
        if (!reader->command)
            return false;
        *entry = (Entry){.kind = ENTRY_CALL, .tick = reader->tick, .command = reader->command};
    }
    return log->left > 0 || reader->tick == reader->block.tick ||
           error_set(error, ERROR_DAMAGED, "it does not end at the tick that it names");
}

static bool read_contents(EntryReader *reader, Cursor contents, Entry *entry, Error *error) {
    const Block *block = &reader->block;
    if (block->kind == BLOCK_LOG) {
        reader->log = contents;
        return contents.left > 0 ? read_from_log(reader, entry, error)
                                 : error_set(error, ERROR_DAMAGED, "it is empty");
    }
    if (block->kind == BLOCK_OPENING && !read_opening(reader, &contents, error))
        return false;
    reader->tick = block->tick;
    *entry = (Entry){.kind = block->kind == BLOCK_OPENING      ? ENTRY_OPENING
                             : block->kind == BLOCK_CHECKPOINT ? ENTRY_CHECKPOINT
                                                               : ENTRY_RESTORE,
                     .tick = block->tick,
                     .snapshot = {contents.at, contents.left}};
    return true;
}

static bool read_block(EntryReader *reader, Entry *entry, Error *error) {
    Block *block = &reader->block;
    if (reader->ending != ENDING_OPEN)
        return error_set(error, ERROR_DAMAGED, "something follows the seal, at byte %zu",
                         reader->scanner.offset);
    if (!scanner_next(&reader->scanner, block, error))
        return false;
    if (block->kind == BLOCK_SEAL) {
        *entry = (Entry){.kind = ENTRY_SEAL, .tick = block->tick};
        return seal_read(block, &reader->ending, &entry->hash, error);
    }
    reader->unpacked_bytes += block->size;
    if (reader->unpacked_bytes > UNPACKED_MAX_BYTES)
        return error_set(error, ERROR_DAMAGED, "by byte %zu it unpacks to more than a file may",
                         block->offset);
    Bytes contents;
    return block_unpack(block, &reader->space, &contents, error) &&
           (read_contents(reader, cursor_over(contents), entry, error) ||
            blame_block(reader, error));
}

static bool read_next(EntryReader *reader, Entry *entry, Error *error) {
    if (reader->log.left > 0)
        return read_from_log(reader, entry, error) || blame_block(reader, error);
    if (scanner_has_more(&reader->scanner) || reader->scanner.offset == RECORDING_HEADER_BYTES)
        return read_block(reader, entry, error);
    *entry = (Entry){.kind = ENTRY_END, .tick = reader->tick};
    return true;
}

bool entry_read(EntryReader *reader, Entry *entry, Error *error) {
    command_release(reader->command);
    reader->command = NULL;
    const Scanner scanner = reader->scanner;
    const Cursor log = reader->log;
    const uint64_t unpacked_bytes = reader->unpacked_bytes;
    if (read_next(reader, entry, error))
        return true;
    if (error_is_out_of_memory(error)) {
        reader->scanner = scanner;
        reader->log = log;
        reader->unpacked_bytes = unpacked_bytes;
    }
    return false;
}
