// What the subcommands that read recordings share: loading a file, and saying why it failed.
#pragma once

#include "cli/options.h"
#include "sim/sim.h"

// For an Option table.
#define MEMORY_OPTION(Settings, field)                                                             \
    {                                                                                              \
        "max-memory", OPTION_BYTES, offsetof(Settings, field), "SIZE", "1G",                       \
            "the most memory that one recording may take; 0 for no limit", 0, 0                    \
    }

// Appends the whole file, or standard input for "-". It must start as a recording does.
bool recording_load(const char *path, Output *file, Error *error);

typedef enum FileKind {
    FILE_RECORDING,
    FILE_SNAPSHOT,
} FileKind;

// The same into an empty buffer, for a file that may also be a snapshot: its bytes, or the JSON
// that `ledge call room.snapshot` prints, which is decoded.
bool state_file_load(const char *path, Output *file, FileKind *kind, Error *error);
// The state that such a file opens with. NULL on failure.
Sim *state_file_open(Bytes file, FileKind kind, Heap *heap, Error *error);

// What to add to the error's message; it may be empty.
const char *memory_advice(const Error *error);
// Says what went wrong with a file. Damage fails a check, and the rest is unreadable input.
ExitStatus report_file_error(const char *path, const Error *error);
