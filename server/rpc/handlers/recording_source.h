// The recording that a call is about: `name`, of a file of the server's, or `data`, an upload.
#pragma once

#include "room/storage/recording_store.h"
#include "rpc/call.h"

typedef struct RecordingSource {
    bool is_named;
    Listing listing;
    Bytes bytes; // an upload's, or a file's once it is loaded
    Output file;
} RecordingSource;

// Takes `name` alone, which is only for the holder of the secret.
bool source_read_name(RecordingSource *source, Call *call, Args *args);
// Takes `name` and `data`, of which one must be given. It leaves `args` open.
void source_read(RecordingSource *source, Call *call, Args *args);
// Reads a named recording from disk. Only for the disk thread.
bool source_load(RecordingSource *source, Call *call);
void source_free(RecordingSource *source);
