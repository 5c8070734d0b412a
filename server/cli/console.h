// What a subcommand tells its user: results on standard output, complaints on standard error, and
// an exit status.
#pragma once

#include "codec/output.h"

#include <stdio.h>

typedef enum ExitStatus {
    EXIT_OK = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_USAGE = 2, // or unreadable input
} ExitStatus;

// Prints "ledge: " and the message to standard error, and returns `status`.
ExitStatus report_error(ExitStatus status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Writes and flushes the text, and leaves it empty.
bool print_text(FILE *stream, Output *text, Error *error);
// Prints one encoded map: as a line of JSON, or else as a line of "key: value" for each entry.
bool print_report(const Output *map, bool as_json, Error *error);

// Ends the program with EXIT_OK on that signal, for subcommands that need no clean-up.
void exit_quietly_on(int signal_number);
