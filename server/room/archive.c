#include "room/archive.h"

#include "room/pace.h"
#include "room/tape.h"

#define SECONDS_PER_DAY 86400
#define SWEEP_PERIOD_NS (60 * (int64_t)NS_PER_SECOND)
// Rooms may close by the thousand, and a sweep reads the whole directory.
#define SWEEP_DELAY_NS (NS_PER_SECOND / 4)

void archive_init(Archive *archive) {
    LIST_INIT(&archive->tapes);
    TAILQ_INIT(&archive->unflushed);
    archive->compressor = ZSTD_createCCtx();
    archive->block_space = (Output){.heap = archive->heap};
    bool limited = archive->settings.keep_bytes > 0 || archive->settings.keep_days > 0;
    archive->sweep_ns = limited ? 0 : TIME_NEVER;
}

void archive_free(Archive *archive) {
    ZSTD_freeCCtx(archive->compressor);
    output_free(&archive->block_space);
}

void archive_report_failure(Archive *archive, const char *recording, const Error *error) {
    metric_add(archive->metrics, METRIC_RECORDING_FAILURES, 1);
    host_log(archive->host, LOG_ERROR, "recording failed", "recording", recording, "cause",
             error->message);
}

bool archive_is_open(const Archive *archive, const RecordingName *name) {
    const Tape *tape;
    LIST_FOREACH(tape, &archive->tapes, in_archive) {
        if (strcmp(tape->name.text, name->text) == 0)
            return true;
    }
    return false;
}

// Only a sealed file goes: any other is a room that is open, or that would reopen.
static bool delete_if_sealed(Archive *archive, const Listing *listing) {
    Disk *disk = archive->disk;
    Ending ending;
    Error error;
    if (!listing_ending(listing, disk, archive->heap, &ending, &error) || ending == ENDING_OPEN)
        return false;
    if (!disk->remove(disk, listing->name.text, &error)) {
        host_log(archive->host, LOG_WARN, "old recording not deleted", "cause", error.message);
        return false;
    }
    host_log(archive->host, LOG_INFO, "old recording deleted", "recording", listing->name.text);
    return true;
}

static void delete_excess(Archive *archive, const Catalog *catalog) {
    const ArchiveSettings *settings = &archive->settings;
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < catalog->listings.count; i++)
        total_bytes += catalog->listings.items[i].size;
    double oldest_s = archive->host->unix_seconds(archive->host->context) -
                      (double)settings->keep_days * SECONDS_PER_DAY;
    for (size_t i = 0; i < catalog->listings.count; i++) {
        const Listing *listing = &catalog->listings.items[i];
        bool too_much = settings->keep_bytes > 0 && total_bytes > settings->keep_bytes;
        bool too_old = settings->keep_days > 0 && listing->modified_s < oldest_s;
        if ((too_much || too_old) && delete_if_sealed(archive, listing))
            total_bytes -= listing->size;
    }
}

static void sweep(Archive *archive) {
    Catalog catalog;
    Error error;
    if (catalog_read(&catalog, archive->disk, archive->heap, &error))
        delete_excess(archive, &catalog);
    else
        host_log(archive->host, LOG_WARN, "old recordings not deleted", "cause", error.message);
    catalog_free(&catalog);
}

int64_t archive_tidy(Archive *archive) {
    int64_t now_ns = host_now_ns(archive->host);
    if (archive->sweep_ns <= now_ns) {
        sweep(archive);
        archive->sweep_ns = now_ns + SWEEP_PERIOD_NS;
    } else if (!TAILQ_EMPTY(&archive->unflushed)) {
        tape_flush(TAILQ_FIRST(&archive->unflushed), archive);
    }
    return TAILQ_EMPTY(&archive->unflushed) ? archive->sweep_ns : now_ns;
}

void archive_note_seal(Archive *archive) {
    int64_t soon_ns = host_now_ns(archive->host) + SWEEP_DELAY_NS;
    if (archive->sweep_ns != TIME_NEVER && archive->sweep_ns > soon_ns)
        archive->sweep_ns = soon_ns;
}
