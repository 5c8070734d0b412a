#include "room/storage/recording_writer.h"

enum {
    BACKLOG_MAX_BYTES = 256 << 20,
    SPACE_KEPT_BYTES = 1 << 20,
};

typedef struct Write {
    Chore chore;
    Tape *tape;
    BlockKind kind;
    Landmark landmark;
    Output contents;
} Write;

static void fail(Tape *tape, Archive *archive, const Error *error) {
    if (tape->failed)
        return;
    tape->failure = *error;
    tape->failed = true;
    archive_report_failure(archive, tape->name.text, error);
}

static bool try_to_open(Tape *tape, Archive *archive, Error *error) {
    Disk *disk = archive->disk;
    if (disk->open(disk, tape->name.text, tape->end.size == 0, &tape->file, error))
        return true;
    tape->file = -1;
    fail(tape, archive, error);
    return false;
}

static void open_file(Chore *chore, Archive *archive) {
    Tape *tape = CONTAINER_OF(chore, Tape, opening);
    LIST_INSERT_HEAD(&archive->tapes, tape, in_archive);
    try_to_open(tape, archive, &(Error){0});
}

Tape *tape_open(Archive *archive, const RecordingName *name, uint32_t rules, const TapeEnd *end) {
    Tape *tape = heap_alloc(archive->heap, 1, sizeof *tape);
    if (!tape)
        return NULL;
    tape->name = *name;
    tape->rules = rules;
    if (end)
        tape->end = *end;
    tape->opening.run = open_file;
    archive->submit(archive, &tape->opening);
    return tape;
}

static void note_unflushed(Tape *tape, Archive *archive) {
    if (!tape->is_unflushed)
        TAILQ_INSERT_TAIL(&archive->unflushed, tape, in_unflushed);
    tape->is_unflushed = true;
}

// Appends what is in the archive's block space, which brings the file to `chain`.
static bool append(Tape *tape, Archive *archive, uint64_t chain, Error *error) {
    Disk *disk = archive->disk;
    Output *space = &archive->block_space;
    bool appended = space->failed ? error_out_of_memory(error)
                                  : disk->append(disk, tape->file, output_bytes(space), error);
    if (appended) {
        tape->end.size += space->size;
        tape->end.chain = chain;
    } else {
        // If this fails too, the next start cuts the torn tail.
        disk->cut(disk, tape->file, tape->end.size, &(Error){0});
    }
    note_unflushed(tape, archive);
    if (space->capacity > SPACE_KEPT_BYTES)
        output_free(space);
    output_rewind(space, 0);
    return appended;
}

static void write_block(Chore *chore, Archive *archive) {
    Write *write = CONTAINER_OF(chore, Write, chore);
    Tape *tape = write->tape;
    if (!tape->failed) {
        uint64_t chain = tape->end.chain;
        if (write->kind == BLOCK_OPENING)
            recording_write_header(&archive->block_space, &chain, tape->rules);
        block_write(&archive->block_space, &chain, archive->compressor, write->kind,
                    write->landmark.tick, output_bytes(&write->contents));
        Error error;
        if (append(tape, archive, chain, &error))
            tape->end.landmark = write->landmark;
        else
            fail(tape, archive, &error);
    }
    archive->queued_bytes -= write->contents.size;
    output_free(&write->contents);
    heap_free(write);
}

bool tape_write(Tape *tape, Archive *archive, BlockKind kind, Landmark landmark, Output *contents,
                Error *error) {
    Write *write = NULL;
    if (contents->size > BLOCK_MAX_BYTES)
        error_write(error, ERROR_LIMIT, "the room is too large to record");
    else if (archive->queued_bytes > BACKLOG_MAX_BYTES)
        error_write(error, ERROR_UNAVAILABLE, "the disk cannot keep up");
    else if (contents->failed || !(write = heap_alloc(archive->heap, 1, sizeof *write)))
        (void)error_out_of_memory(error);
    if (!write) {
        output_free(contents);
        return false;
    }
    *write = (Write){{.run = write_block}, tape, kind, landmark, *contents};
    *contents = (Output){.heap = contents->heap};
    archive->queued_bytes += write->contents.size;
    archive->submit(archive, &write->chore);
    return true;
}

bool tape_flush(Tape *tape, Archive *archive) {
    if (!tape->is_unflushed)
        return true;
    TAILQ_REMOVE(&archive->unflushed, tape, in_unflushed);
    tape->is_unflushed = false;
    Error error;
    bool flushed = archive->disk->flush(archive->disk, tape->file, !tape->name_is_flushed, &error);
    if (!flushed)
        fail(tape, archive, &error);
    tape->name_is_flushed |= flushed;
    return flushed;
}

static void deliver(Receipt *receipt, const Tape *tape) {
    receipt->recording = tape->name;
    if (tape->failed)
        receipt->failure = tape->failure;
    receipt->deliver(receipt);
}

static void sync_file(Chore *chore, Archive *archive) {
    Receipt *receipt = CONTAINER_OF(chore, Receipt, chore);
    // Even with nothing new: a server that was killed may have left this file unflushed.
    if (!receipt->tape->failed)
        note_unflushed(receipt->tape, archive);
    tape_flush(receipt->tape, archive);
    deliver(receipt, receipt->tape);
}

void tape_sync(Tape *tape, Archive *archive, Receipt *receipt) {
    receipt->tape = tape;
    receipt->chore.run = sync_file;
    archive->submit(archive, &receipt->chore);
}

// A failed tape is sealed too, or its room would come back at the next start. Its `end` stays short
// of the seal, so that this can be done again.
static bool seal(Tape *tape, Archive *archive) {
    Disk *disk = archive->disk;
    Error error;
    if (tape->failed && !disk->cut(disk, tape->file, tape->end.size, &error))
        return false;
    TapeEnd end = tape->end;
    uint64_t chain = end.chain;
    seal_write(&archive->block_space, &chain, tape->failed ? ENDING_BROKEN : tape->ending,
               end.landmark.tick, end.landmark.hash);
    bool appended = append(tape, archive, chain, &error);
    tape->end = end;
    if (!appended)
        fail(tape, archive, &error);
    archive_note_seal(archive);
    return appended;
}

// Closes the file. True if it was to be sealed, and the seal is on disk.
static bool finish_file(Tape *tape, Archive *archive, bool seals) {
    Disk *disk = archive->disk;
    bool appended = seals && tape->end.size > 0 && seal(tape, archive);
    bool flushed = tape_flush(tape, archive);
    disk->close(disk, tape->file);
    if (tape->end.size == 0)
        disk->remove(disk, tape->name.text, &(Error){0});
    return appended && flushed;
}

void tape_free(Tape *tape) {
    LIST_REMOVE(tape, in_archive);
    heap_free(tape);
}

bool tape_seal_late(Tape *tape, Archive *archive) {
    Error error;
    return try_to_open(tape, archive, &error) ? finish_file(tape, archive, true)
                                              : error.code == ERROR_NOT_FOUND;
}

static void release(Tape *tape, Archive *archive, bool is_owed_a_seal) {
    if (is_owed_a_seal)
        archive_owe_seal(archive, tape);
    else
        tape_free(tape);
}

static void release_fallbacks(Tape *tape, Archive *archive, bool seals) {
    for (Tape *fallback; (fallback = tape->fallback);) {
        tape->fallback = fallback->fallback;
        fallback->ending = ENDING_BROKEN;
        release(fallback, archive, seals && !tape_seal_late(fallback, archive));
    }
}

static bool is_on_disk(Tape *tape, Archive *archive) {
    return tape_flush(tape, archive) && !tape->failed && tape->end.size > 0;
}

static void close_file(Chore *chore, Archive *archive) {
    Tape *tape = CONTAINER_OF(chore, Tape, closing);
    bool has_contents = tape->end.size > 0;
    bool is_still_needed = tape->successor && !is_on_disk(tape->successor, archive);
    bool seals = tape->ending != ENDING_OPEN && !is_still_needed;
    bool is_sealed = tape->file >= 0 && finish_file(tape, archive, seals);
    if (is_still_needed) {
        tape->successor->fallback = has_contents ? tape : tape->fallback;
        if (has_contents)
            return;
    } else {
        release_fallbacks(tape, archive, seals);
    }
    if (tape->receipt)
        deliver(tape->receipt, tape);
    release(tape, archive, seals && has_contents && !is_sealed);
}

void tape_close(Tape *tape, Archive *archive, Ending ending, Tape *successor, Receipt *receipt) {
    tape->ending = ending;
    tape->successor = successor;
    tape->receipt = receipt;
    tape->closing.run = close_file;
    archive->submit(archive, &tape->closing);
}
