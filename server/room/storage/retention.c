#include "room/storage/retention.h"

#define SECONDS_PER_DAY 86400

static bool delete_if_finished(Archive *archive, const Listing *listing) {
    Error error;
    if (!archive_is_finished(archive, listing))
        return false;
    if (!archive_remove(archive, &listing->name, &error)) {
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
        if ((too_much || too_old) && delete_if_finished(archive, listing))
            total_bytes -= listing->size;
    }
}

void retention_sweep(Archive *archive) {
    Catalog catalog;
    Error error;
    if (catalog_read(&catalog, archive->disk, archive->heap, &error))
        delete_excess(archive, &catalog);
    else
        host_log(archive->host, LOG_WARN, "old recordings not deleted", "cause", error.message);
    catalog_free(&catalog);
}
