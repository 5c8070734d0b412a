#include "cli/commands/recording_io.h"

#include "cli/input.h"
#include "recording/block.h"

bool recording_load(const char *path, Output *file, Error *error) {
    return input_read_file(path, SIZE_MAX, file, error) &&
           (recording_has_magic(output_bytes(file)) ||
            error_set(error, ERROR_INVALID, "%s: not a Ledge recording", path));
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
