#include "room/storage/recording_writer.h"

#include <assert.h>

// Rooms may close by the thousand, and a sweep reads the whole directory.
#define SWEEP_DELAY_NS (NS_PER_SECOND / 4)

enum {
    BACKLOG_MAX_BYTES = 256 << 20,
    SPACE_KEPT_BYTES = 1 << 20,
};

typedef struct Write {
    Task task;
    RecordingWriter *writer;
    BlockKind kind;
    StateId state_id;
    Output contents;
} Write;

static void fail(RecordingWriter *writer, RecordingStore *store, const Error *error) {
    if (writer->failed)
        return;
    writer->failure = *error;
    writer->failed = true;
    store_report_failure(store, writer->name.text, error);
}

static bool try_to_open(RecordingWriter *writer, RecordingStore *store, Error *error) {
    Disk *disk = store->disk;
    if (disk->open(disk, writer->name.text, writer->end.size == 0, &writer->file, error))
        return true;
    writer->file = -1;
    fail(writer, store, error);
    return false;
}

static void open_file(Task *task, RecordingStore *store) {
    RecordingWriter *writer = CONTAINER_OF(task, RecordingWriter, opening);
    LIST_INSERT_HEAD(&store->writers, writer, in_store);
    try_to_open(writer, store, &(Error){0});
}

RecordingWriter *writer_open(RecordingStore *store, const RecordingName *name, uint32_t rules,
                             const FileEnd *end) {
    RecordingWriter *writer = heap_alloc(store->heap, 1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->name = *name;
    writer->rules = rules;
    if (end)
        writer->end = *end;
    writer->opening.run = open_file;
    store->submit(store, &writer->opening);
    return writer;
}

static void note_unflushed(RecordingWriter *writer, RecordingStore *store) {
    if (!writer->is_unflushed)
        TAILQ_INSERT_TAIL(&store->unflushed, writer, in_unflushed);
    writer->is_unflushed = true;
}

// Appends what is in the store's block space, which brings the file to `chain`.
static bool append(RecordingWriter *writer, RecordingStore *store, uint64_t chain, Error *error) {
    Disk *disk = store->disk;
    Output *space = &store->block_space;
    bool appended = space->failed ? error_out_of_memory(error)
                                  : disk->append(disk, writer->file, output_bytes(space), error);
    if (appended) {
        writer->end.size += space->size;
        writer->end.chain = chain;
    } else {
        // If this fails too, the next start cuts the torn tail.
        disk->cut(disk, writer->file, writer->end.size, &(Error){0});
    }
    note_unflushed(writer, store);
    if (space->capacity > SPACE_KEPT_BYTES)
        output_free(space);
    output_rewind(space, 0);
    return appended;
}

static void write_block(Task *task, RecordingStore *store) {
    Write *write = CONTAINER_OF(task, Write, task);
    RecordingWriter *writer = write->writer;
    if (!writer->failed) {
        uint64_t chain = writer->end.chain;
        if (write->kind == BLOCK_OPENING)
            recording_write_header(&store->block_space, &chain, writer->rules);
        block_write(&store->block_space, &chain, store->compressor, write->kind,
                    write->state_id.tick, output_bytes(&write->contents));
        Error error;
        if (append(writer, store, chain, &error))
            writer->end.state_id = write->state_id;
        else
            fail(writer, store, &error);
    }
    store->queued_bytes -= write->contents.size;
    output_free(&write->contents);
    heap_free(write);
}

bool writer_write(RecordingWriter *writer, RecordingStore *store, BlockKind kind, StateId state_id,
                  Output *contents, Error *error) {
    Write *write = NULL;
    if (contents->size > BLOCK_MAX_BYTES)
        error_write(error, ERROR_LIMIT, "the room is too large to record");
    else if (store->queued_bytes > BACKLOG_MAX_BYTES)
        error_write(error, ERROR_UNAVAILABLE, "the disk cannot keep up");
    else if (contents->failed || !(write = heap_alloc(store->heap, 1, sizeof *write)))
        (void)error_out_of_memory(error);
    if (!write) {
        output_free(contents);
        return false;
    }
    *write = (Write){{.run = write_block}, writer, kind, state_id, *contents};
    *contents = (Output){.heap = contents->heap};
    store->queued_bytes += write->contents.size;
    store->submit(store, &write->task);
    return true;
}

bool writer_flush(RecordingWriter *writer, RecordingStore *store) {
    if (!writer->is_unflushed)
        return true;
    TAILQ_REMOVE(&store->unflushed, writer, in_unflushed);
    writer->is_unflushed = false;
    Error error;
    bool flushed = store->disk->flush(store->disk, writer->file, !writer->name_is_flushed, &error);
    if (!flushed)
        fail(writer, store, &error);
    writer->name_is_flushed |= flushed;
    return flushed;
}

static void deliver(WriteAck *ack, const RecordingWriter *writer) {
    ack->recording = writer->name;
    if (writer->failed)
        ack->failure = writer->failure;
    ack->deliver(ack);
}

static void sync_file(Task *task, RecordingStore *store) {
    WriteAck *ack = CONTAINER_OF(task, WriteAck, task);
    // Flush even with nothing new: a server that was killed may have left this file unflushed.
    if (!ack->writer->failed)
        note_unflushed(ack->writer, store);
    writer_flush(ack->writer, store);
    deliver(ack, ack->writer);
}

void writer_sync(RecordingWriter *writer, RecordingStore *store, WriteAck *ack) {
    ack->writer = writer;
    ack->task.run = sync_file;
    store->submit(store, &ack->task);
}

// Brings the next retention sweep forward, because a file has been finished.
static void schedule_sweep(RecordingStore *store) {
    int64_t soon_ns = host_now_ns(store->host) + SWEEP_DELAY_NS;
    if (store->sweep_ns != TIME_NEVER && store->sweep_ns > soon_ns)
        store->sweep_ns = soon_ns;
}

// A failed writer is sealed too, or its room would come back at the next start. Its `end` stays
// short of the seal, so that this can be done again.
static bool seal(RecordingWriter *writer, RecordingStore *store) {
    Disk *disk = store->disk;
    Error error;
    if (writer->failed && !disk->cut(disk, writer->file, writer->end.size, &error))
        return false;
    FileEnd end = writer->end;
    uint64_t chain = end.chain;
    seal_write(&store->block_space, &chain, writer->failed ? ENDING_BROKEN : writer->ending,
               end.state_id.tick, end.state_id.hash);
    bool appended = append(writer, store, chain, &error);
    writer->end = end;
    if (!appended)
        fail(writer, store, &error);
    schedule_sweep(store);
    return appended;
}

// Closes the file. True if it was to be sealed, and the seal is on disk.
static bool finish_file(RecordingWriter *writer, RecordingStore *store, bool seals) {
    Disk *disk = store->disk;
    bool appended = seals && writer->end.size > 0 && seal(writer, store);
    bool flushed = writer_flush(writer, store);
    disk->close(disk, writer->file);
    if (writer->end.size == 0)
        disk->remove(disk, writer->name.text, &(Error){0});
    return appended && flushed;
}

void writer_free(RecordingWriter *writer) {
    LIST_REMOVE(writer, in_store);
    heap_free(writer);
}

bool writer_retry_seal(RecordingWriter *writer, RecordingStore *store) {
    Error error;
    return try_to_open(writer, store, &error) ? finish_file(writer, store, true)
                                              : error.code == ERROR_NOT_FOUND;
}

// Hands a closed writer to the store, which keeps trying to seal it.
static void defer_seal(RecordingStore *store, RecordingWriter *writer) {
    LIST_REMOVE(writer, in_store);
    LIST_INSERT_HEAD(&store->unsealed, writer, in_store);
    if (store->resealing_ns == TIME_NEVER)
        store->resealing_ns = host_now_ns(store->host) + RESEALING_PERIOD_NS;
}

static void release(RecordingWriter *writer, RecordingStore *store, bool needs_seal) {
    if (needs_seal)
        defer_seal(store, writer);
    else
        writer_free(writer);
}

static void release_fallbacks(RecordingWriter *writer, RecordingStore *store, bool seals) {
    for (RecordingWriter *fallback; (fallback = writer->fallback);) {
        writer->fallback = fallback->fallback;
        fallback->ending = ENDING_BROKEN;
        release(fallback, store, seals && !writer_retry_seal(fallback, store));
    }
}

static bool is_on_disk(RecordingWriter *writer, RecordingStore *store) {
    return writer_flush(writer, store) && !writer->failed && writer->end.size > 0;
}

static void close_file(Task *task, RecordingStore *store) {
    RecordingWriter *writer = CONTAINER_OF(task, RecordingWriter, closing);
    bool has_contents = writer->end.size > 0;
    bool is_still_needed = writer->successor && !is_on_disk(writer->successor, store);
    bool seals = writer->ending != ENDING_OPEN && !is_still_needed;
    bool is_sealed = writer->file >= 0 && finish_file(writer, store, seals);
    if (is_still_needed) {
        writer->successor->fallback = has_contents ? writer : writer->fallback;
        if (has_contents)
            return;
    } else {
        release_fallbacks(writer, store, seals);
    }
    if (writer->ack)
        deliver(writer->ack, writer);
    release(writer, store, seals && has_contents && !is_sealed);
}

void writer_close(RecordingWriter *writer, RecordingStore *store, Ending ending,
                  RecordingWriter *successor, WriteAck *ack) {
    assert(!successor || !ack);
    writer->ending = ending;
    writer->successor = successor;
    writer->ack = ack;
    writer->closing.run = close_file;
    store->submit(store, &writer->closing);
}
