#include "room/storage/recording_store.h"

#include "room/storage/recording_writer.h"
#include "room/storage/retention.h"

#include <assert.h>

#define SWEEP_PERIOD_NS (60 * (int64_t)NS_PER_SECOND)
#define SWEEP_POSTPONED_NS (NS_PER_SECOND / 10)

void store_init(RecordingStore *store) {
    LIST_INIT(&store->writers);
    LIST_INIT(&store->unsealed);
    store->resealing_ns = TIME_NEVER;
    store->has_flushed_all = false;
    TAILQ_INIT(&store->unflushed);
    store->compressor = ZSTD_createCCtx();
    store->block_space = (Output){.heap = store->heap};
    store->sweep_ns = retention_is_on(&store->settings) ? 0 : TIME_NEVER;
}

// Retries the failed seals of the same room's files before `newer`, or of all if that is NULL.
// True if none of them is left.
static bool retry_seals(RecordingStore *store, const RecordingName *newer) {
    bool all_sealed = true;
    for (RecordingWriter *next = LIST_FIRST(&store->unsealed), *writer; (writer = next);) {
        next = LIST_NEXT(writer, in_store);
        if (newer && !recording_name_precedes(&writer->name, newer))
            continue;
        if (writer_retry_seal(writer, store))
            writer_free(writer);
        else
            all_sealed = false;
    }
    return all_sealed;
}

void store_free(RecordingStore *store) {
    assert(store->queued_bytes == 0 && TAILQ_EMPTY(&store->unflushed));
    retry_seals(store, NULL);
    while (!LIST_EMPTY(&store->unsealed))
        writer_free(LIST_FIRST(&store->unsealed));
    ZSTD_freeCCtx(store->compressor);
    output_free(&store->block_space);
}

// Searches `writer` and those after it in its list. NULL if there is none.
static RecordingWriter *find_writer(RecordingWriter *writer, const RecordingName *name) {
    while (writer && strcmp(writer->name.text, name->text) != 0)
        writer = LIST_NEXT(writer, in_store);
    return writer;
}

bool store_is_open(const RecordingStore *store, const RecordingName *name) {
    return find_writer(LIST_FIRST(&store->writers), name) != NULL;
}

// Whether the recording is sealed, or closed and waiting for its seal to be retried.
static bool store_is_finished(const RecordingStore *store, const Listing *listing) {
    return find_writer(LIST_FIRST(&store->unsealed), &listing->name) ||
           listing_is_sealed(listing, store->disk, store->heap);
}

bool store_remove(RecordingStore *store, const RecordingName *name, Error *error) {
    // Only a newer file keeps an unsealed one from bringing its room back.
    if (!retry_seals(store, name))
        return error_set(error, ERROR_UNAVAILABLE,
                         "an earlier recording of its room cannot be sealed; remove that first");
    // A server that was killed may have left a seal that a power cut would still take away.
    store->has_flushed_all = store->has_flushed_all || store->disk->flush_all(store->disk, error);
    if (!store->has_flushed_all || !store->disk->remove(store->disk, name->text, error))
        return false;
    RecordingWriter *unsealed = find_writer(LIST_FIRST(&store->unsealed), name);
    if (unsealed)
        writer_free(unsealed);
    return true;
}

static bool delete_if_finished(RecordingStore *store, const Listing *listing) {
    Error error;
    if (!store_is_finished(store, listing))
        return false;
    if (!store_remove(store, &listing->name, &error)) {
        host_log(store->host, LOG_WARN, "old recording not deleted", "cause", error.message);
        return false;
    }
    host_log(store->host, LOG_INFO, "old recording deleted", "recording", listing->name.text);
    return true;
}

int64_t store_maintain(RecordingStore *store) {
    int64_t now_ns = host_now_ns(store->host);
    if (store->sweep_ns <= now_ns && atomic_load(&store->is_reopening)) {
        store->sweep_ns = now_ns + SWEEP_POSTPONED_NS;
    } else if (store->sweep_ns <= now_ns) {
        retention_sweep(store, delete_if_finished);
        store->sweep_ns = now_ns + SWEEP_PERIOD_NS;
    } else if (store->resealing_ns <= now_ns) {
        store->resealing_ns = retry_seals(store, NULL) ? TIME_NEVER : now_ns + RESEALING_PERIOD_NS;
    } else if (!TAILQ_EMPTY(&store->unflushed)) {
        writer_flush(TAILQ_FIRST(&store->unflushed), store);
    }
    if (!TAILQ_EMPTY(&store->unflushed))
        return now_ns;
    return time_earlier(store->sweep_ns, store->resealing_ns);
}
