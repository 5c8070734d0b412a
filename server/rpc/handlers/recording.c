// The files in the data directory. These calls go behind the writes that are already waiting, so
// they see every room that was created before them, and never half a block.
#include "rpc/handlers/handlers.h"
#include "rpc/handlers/recording_source.h"
#include "rpc/offload.h"

enum {
    READ_MAX_BYTES = 60 << 20, // leaves room for the rest of a 64 MiB message
};

typedef struct FileJob {
    Offload offload;
    RecordingSource source;
    uint64_t offset, length, size;
    Output result;
    void (*answer)(Call *call, const struct FileJob *job);
} FileJob;

static JobStatus run_file_job(Call *call, void *state) {
    FileJob *job = state;
    if (job->offload.is_pending)
        return JOB_WAITING;
    if (job->offload.failed)
        return JOB_FAILED;
    if (job->answer)
        job->answer(call, job);
    return JOB_DONE;
}

static void finish_file_job(void *state) {
    output_free(&((FileJob *)state)->result);
}

static bool start(Call *call, const FileJob *wanted, bool (*work)(Call *, void *)) {
    static const JobKind kind = {run_file_job, finish_file_job, sizeof(FileJob),
                                 .outlives_client = true};
    FileJob *job = args_close(&call->args) ? call_start_job(call, &kind) : NULL;
    if (!job)
        return false;
    *job = *wanted;
    job->result.heap = &call->shard->core->heap;
    offload_to_disk(&job->offload, call, work);
    return true;
}

static void write_listing(Output *out, const Listing *listing, const RecordingStore *store) {
    output_map(out, 5);
    output_string(out, "name");
    output_string(out, listing->name.text);
    output_string(out, "room");
    output_string(out, listing->room.text);
    output_string(out, "size");
    output_uint(out, listing->size);
    output_string(out, "modified");
    output_real(out, listing->modified_s);
    output_string(out, "open");
    output_bool(out, store_is_open(store, &listing->name));
}

static bool list_files(Call *call, void *state) {
    Output *out = &((FileJob *)state)->result;
    const RecordingStore *store = call->shard->core->store;
    Catalog catalog;
    bool listed = catalog_read(&catalog, store->disk, store->heap, &call->error);
    output_array(out, catalog.listings.count);
    for (size_t i = 0; i < catalog.listings.count; i++)
        write_listing(out, &catalog.listings.items[i], store);
    catalog_free(&catalog);
    return listed && (!out->failed || error_out_of_memory(&call->error));
}

static void answer_list(Call *call, const FileJob *job) {
    output_raw(call_key(call, "recordings"), job->result.bytes, job->result.size);
}

bool handle_recording_list(Call *call) {
    if (call->shard->core->store)
        return start(call, &(FileJob){.answer = answer_list}, list_files);
    if (!args_close(&call->args))
        return false;
    output_array(call_key(call, "recordings"), 0);
    return true;
}

static bool read_file(Call *call, void *state) {
    FileJob *job = state;
    Disk *disk = call->shard->core->store->disk;
    uint64_t length = job->length < READ_MAX_BYTES ? job->length : READ_MAX_BYTES;
    return disk->read(disk, job->source.listing.name.text, job->offset, length, &job->result,
                      &job->size, &call->error) ||
           error_prefix(&call->error, "name: ");
}

static void answer_read(Call *call, const FileJob *job) {
    output_bin(call_key(call, "data"), output_bytes(&job->result));
    output_uint(call_key(call, "size"), job->size);
}

bool handle_recording_read(Call *call) {
    FileJob job = {.length = UINT64_MAX, .answer = answer_read};
    args_require(&call->args, "name");
    source_read_name(&job.source, call, &call->args);
    args_u64(&call->args, "offset", RANGE(0, WHOLE_MAX), &job.offset);
    args_u64(&call->args, "length", RANGE(0, WHOLE_MAX), &job.length);
    return start(call, &job, read_file);
}

static bool remove_file(Call *call, void *state) {
    const RecordingName *name = &((FileJob *)state)->source.listing.name;
    RecordingStore *store = call->shard->core->store;
    if (store_is_open(store, name))
        return error_set(&call->error, ERROR_STATE, "name: its room is open; close it first");
    if (!store_remove(store, name, &call->error))
        return error_prefix(&call->error, "name: ");
    host_log(store->host, LOG_INFO, "recording removed", "recording", name->text);
    return true;
}

bool handle_recording_remove(Call *call) {
    FileJob job = {0};
    args_require(&call->args, "name");
    source_read_name(&job.source, call, &call->args);
    return start(call, &job, remove_file);
}
