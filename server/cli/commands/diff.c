#include "cli/commands/recording_io.h"
#include "cli/subcommands.h"
#include "net/threads/watchdog.h"
#include "recording/compare.h"

typedef struct Settings {
    bool json;
    uint64_t max_memory_bytes;
    Backend backend;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Settings, json), NULL, NULL, "print one line of JSON", 0, 0},
    MEMORY_OPTION(Settings, max_memory_bytes),
    BACKEND_OPTION(Settings, backend),
    {0},
};

static ExitStatus diff(const Settings *settings, Operands paths, Output files[2], Output *report) {
    Error error;
    Bytes both[2];
    for (size_t i = 0; i < 2; i++) {
        if (!recording_load(paths.items[i], &files[i], &error))
            return report_file_error(paths.items[i], &error);
        both[i] = output_bytes(&files[i]);
    }
    bool same;
    if (!recordings_compare(both, report->heap, settings->backend, thread_cpu_ns, report, &same,
                            &error) ||
        !print_report(report, settings->json, &error))
        return report_error(EXIT_BAD_USAGE, "%s%s", error.message, memory_advice(&error));
    return same ? EXIT_OK : EXIT_CHECK_FAILED;
}

static ExitStatus run_diff(void *context, Operands paths) {
    const Settings *settings = context;
    Heap heap = {.limit_bytes = 2 * settings->max_memory_bytes};
    Output files[2] = {{.heap = &heap}, {.heap = &heap}};
    Output report = {.heap = &heap};
    ExitStatus status = diff(settings, paths, files, &report);
    output_free(&report);
    output_free(&files[0]);
    output_free(&files[1]);
    return status;
}

const Subcommand DIFF_SUBCOMMAND = {
    .name = "diff",
    .operands = "FILE FILE",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Find the first tick at which two recordings part, and what differs there.\n"
               "The first file is called a, and the second b.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_diff,
};
