#include "cli/commands/recording_io.h"

#include "cli/input.h"
#include "cli/lenient_json.h"
#include "cli/lookup.h"
#include "recording/entry.h"
#include "sim/snapshot/snapshot.h"

bool recording_load(const char *path, Output *file, Error *error) {
    return input_read_file(path, SIZE_MAX, file, error) &&
           (recording_has_magic(output_bytes(file)) ||
            error_set(error, ERROR_INVALID, "%s: not a Ledge recording", path));
}

// Leaves any other file as it is.
static void unwrap_printed_snapshot(Output *file) {
    Document document;
    if (!document_from_lenient_json(&document, output_bytes(file), file->heap, &(Error){0}))
        return;
    Bytes snapshot = text_or_empty(lookup_field(&document.value, "snapshot"));
    if (snapshot_has_magic(snapshot)) {
        output_rewind(file, 0);
        output_raw(file, snapshot.start, snapshot.size); // it is shorter, so it fits
    }
    document_free(&document);
}

bool state_file_load(const char *path, Output *file, FileKind *kind, Error *error) {
    if (!input_read_file(path, SIZE_MAX, file, error))
        return false;
    *kind = recording_has_magic(output_bytes(file)) ? FILE_RECORDING : FILE_SNAPSHOT;
    if (*kind == FILE_SNAPSHOT && !snapshot_has_magic(output_bytes(file)))
        unwrap_printed_snapshot(file);
    return *kind == FILE_RECORDING || snapshot_has_magic(output_bytes(file)) ||
           error_set(error, ERROR_INVALID, "%s: %s", path,
                     file->size == 0 ? "the file is empty" : "not a Ledge recording or snapshot");
}

Sim *state_file_open(Bytes file, FileKind kind, Heap *heap, Error *error) {
    if (kind == FILE_SNAPSHOT)
        return snapshot_read(file, heap, BACKEND_PLAIN, error);
    EntryReader reader = {0};
    Entry opening;
    Sim *sim = entry_reader_open(&reader, file, heap, error) && entry_read(&reader, &opening, error)
                   ? snapshot_read(opening.snapshot, heap, BACKEND_PLAIN, error)
                   : NULL;
    entry_reader_free(&reader);
    return sim;
}

const char *memory_advice(const Error *error) {
    return error_is_out_of_memory(error) ? "; see --max-memory" : "";
}

ExitStatus report_file_error(const char *path, const Error *error) {
    ExitStatus status = error->code == ERROR_DAMAGED ? EXIT_CHECK_FAILED : EXIT_BAD_USAGE;
    const char *advice = memory_advice(error);
    bool names_path =
        strncmp(error->message, path, strlen(path)) == 0 && error->message[strlen(path)] == ':';
    return names_path ? report_error(status, "%s%s", error->message, advice)
                      : report_error(status, "%s: %s%s", path, error->message, advice);
}
