#include "room/storage/retention.h"

#define SECONDS_PER_DAY 86400

static void delete_excess(RecordingStore *store, const Catalog *catalog,
                          RecordingDeleter *try_delete) {
    const StoreSettings *settings = &store->settings;
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < catalog->listings.count; i++)
        total_bytes += catalog->listings.items[i].size;
    double oldest_s = store->host->unix_seconds(store->host->context) -
                      (double)settings->keep_days * SECONDS_PER_DAY;
    for (size_t i = 0; i < catalog->listings.count; i++) {
        const Listing *listing = &catalog->listings.items[i];
        bool too_much = settings->keep_bytes > 0 && total_bytes > settings->keep_bytes;
        bool too_old = settings->keep_days > 0 && listing->modified_s < oldest_s;
        if ((too_much || too_old) && try_delete(store, listing))
            total_bytes -= listing->size;
    }
}

void retention_sweep(RecordingStore *store, RecordingDeleter *try_delete) {
    Catalog catalog;
    Error error;
    if (catalog_read(&catalog, store->disk, store->heap, &error))
        delete_excess(store, &catalog, try_delete);
    else
        host_log(store->host, LOG_WARN, "old recordings not deleted", "cause", error.message);
    catalog_free(&catalog);
}
