#include "rpc/handlers/recording_source.h"

bool source_read_name(RecordingSource *source, Call *call, Args *args) {
    const Value *name = args_take(args, "name");
    if (!name || !args_check(args, "name", listing_read_name(name, &source->listing, args->error)))
        return false;
    source->is_named = true;
    if (!rights_are_unlimited(call->rights))
        return args_fail(args, ERROR_DENIED, "name",
                         "the server's recordings need the secret itself");
    return call->shard->core->store ||
           args_fail(args, ERROR_NOT_FOUND, "name", "this server has no --data, so no recordings");
}

void source_read(RecordingSource *source, Call *call, Args *args) {
    if (args_has(args, "name") && args_has(args, "data"))
        args_fail(args, ERROR_INVALID, "data", "give either name or data, not both");
    source_read_name(source, call, args);
    if (!args_bytes(args, "data", &source->bytes) && !source->is_named)
        args_require(args, "name or data");
}

bool source_load(RecordingSource *source, Call *call) {
    if (!source->is_named)
        return true;
    Disk *disk = call->shard->core->store->disk;
    uint64_t size;
    source->file.heap = &call->shard->core->room_heap;
    if (!disk->read(disk, source->listing.name.text, 0, UINT64_MAX, &source->file, &size,
                    &call->error))
        return error_prefix(&call->error, "name: ");
    source->bytes = output_bytes(&source->file);
    return true;
}

void source_free(RecordingSource *source) {
    output_free(&source->file);
}
