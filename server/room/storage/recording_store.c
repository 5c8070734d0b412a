#include "room/storage/recording_store.h"

#include "room/storage/recording_writer.h"
#include "room/storage/retention.h"

#define SWEEP_PERIOD_NS (60 * (int64_t)NS_PER_SECOND)
// Rooms may close by the thousand, and a sweep reads the whole directory.
#define SWEEP_DELAY_NS (NS_PER_SECOND / 4)
#define RESEALING_PERIOD_NS (30 * (int64_t)NS_PER_SECOND)

void archive_init(Archive *archive) {
    LIST_INIT(&archive->tapes);
    LIST_INIT(&archive->unsealed);
    archive->resealing_ns = TIME_NEVER;
    TAILQ_INIT(&archive->unflushed);
    archive->compressor = ZSTD_createCCtx();
    archive->block_space = (Output){.heap = archive->heap};
    archive->sweep_ns = retention_is_on(&archive->settings) ? 0 : TIME_NEVER;
}

// Tries the seals that are owed to the same room's files before `newer`, or all if that is NULL.
// True if none of them is left.
static bool pay_seals(Archive *archive, const RecordingName *newer) {
    bool all_paid = true;
    for (Tape *next = LIST_FIRST(&archive->unsealed), *tape; (tape = next);) {
        next = LIST_NEXT(tape, in_archive);
        if (newer && !recording_name_precedes(&tape->name, newer))
            continue;
        if (tape_seal_late(tape, archive))
            tape_free(tape);
        else
            all_paid = false;
    }
    return all_paid;
}

void archive_owe_seal(Archive *archive, Tape *tape) {
    LIST_REMOVE(tape, in_archive);
    LIST_INSERT_HEAD(&archive->unsealed, tape, in_archive);
    if (archive->resealing_ns == TIME_NEVER)
        archive->resealing_ns = host_now_ns(archive->host) + RESEALING_PERIOD_NS;
}

void archive_free(Archive *archive) {
    pay_seals(archive, NULL);
    while (!LIST_EMPTY(&archive->unsealed))
        tape_free(LIST_FIRST(&archive->unsealed));
    ZSTD_freeCCtx(archive->compressor);
    output_free(&archive->block_space);
}

void archive_report_failure(Archive *archive, const char *recording, const Error *error) {
    metric_add(archive->metrics, METRIC_RECORDING_FAILURES, 1);
    host_log(archive->host, LOG_ERROR, "recording failed", "recording", recording, "cause",
             error->message);
}

// Among `tape` and those after it. NULL if there is none.
static Tape *find_tape(Tape *tape, const RecordingName *name) {
    while (tape && strcmp(tape->name.text, name->text) != 0)
        tape = LIST_NEXT(tape, in_archive);
    return tape;
}

bool archive_is_open(const Archive *archive, const RecordingName *name) {
    return find_tape(LIST_FIRST(&archive->tapes), name) != NULL;
}

bool archive_is_finished(const Archive *archive, const Listing *listing) {
    return find_tape(LIST_FIRST(&archive->unsealed), &listing->name) ||
           listing_is_sealed(listing, archive->disk, archive->heap);
}

bool archive_remove(Archive *archive, const RecordingName *name, Error *error) {
    // Only a newer file keeps an unsealed one from bringing its room back.
    if (!pay_seals(archive, name))
        return error_set(error, ERROR_UNAVAILABLE,
                         "an earlier recording of its room cannot be sealed; remove that first");
    if (!archive->disk->remove(archive->disk, name->text, error))
        return false;
    Tape *unsealed = find_tape(LIST_FIRST(&archive->unsealed), name);
    if (unsealed)
        tape_free(unsealed);
    return true;
}

int64_t archive_tidy(Archive *archive) {
    int64_t now_ns = host_now_ns(archive->host);
    if (archive->sweep_ns <= now_ns) {
        retention_sweep(archive);
        archive->sweep_ns = now_ns + SWEEP_PERIOD_NS;
    } else if (archive->resealing_ns <= now_ns) {
        archive->resealing_ns =
            pay_seals(archive, NULL) ? TIME_NEVER : now_ns + RESEALING_PERIOD_NS;
    } else if (!TAILQ_EMPTY(&archive->unflushed)) {
        tape_flush(TAILQ_FIRST(&archive->unflushed), archive);
    }
    if (!TAILQ_EMPTY(&archive->unflushed))
        return now_ns;
    return archive->sweep_ns < archive->resealing_ns ? archive->sweep_ns : archive->resealing_ns;
}

void archive_note_seal(Archive *archive) {
    int64_t soon_ns = host_now_ns(archive->host) + SWEEP_DELAY_NS;
    if (archive->sweep_ns != TIME_NEVER && archive->sweep_ns > soon_ns)
        archive->sweep_ns = soon_ns;
}
