#include "cli/commands/recording_io.h"
#include "cli/subcommands.h"
#include "net/threads/watchdog.h"
#include "recording/compare.h"
#include "recording/state_difference.h"
#include "sim/snapshot/snapshot.h"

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

// Where one is a snapshot, the openings are compared byte for byte, as verification does.
static bool compare_openings(Operands paths, const Bytes files[2], const FileKind kinds[2],
                             Output *out, bool *same, Error *error) {
    Sim *sims[2] = {NULL, NULL};
    Output snapshots[2] = {{.heap = out->heap}, {.heap = out->heap}};
    bool opened = true;
    for (size_t i = 0; opened && i < 2; i++) {
        sims[i] = state_file_open(files[i], kinds[i], out->heap, error);
        opened = sims[i] || error_prefix(error, "%s: ", paths.items[i]);
        if (sims[i])
            snapshot_write(&snapshots[i], sims[i]);
        out->failed |= snapshots[i].failed;
    }
    MapBuilder report = builder_map(out);
    *same = bytes_same(output_bytes(&snapshots[0]), output_bytes(&snapshots[1]));
    output_bool(builder_key(&report, "same"), *same);
    if (opened && !*same)
        state_difference_report(sims, &report, &(Error){0});
    builder_close(&report);
    for (size_t i = 0; i < 2; i++) {
        sim_destroy(sims[i]);
        output_free(&snapshots[i]);
    }
    return opened;
}

static ExitStatus diff(const Settings *settings, Operands paths, Output files[2], Output *report) {
    Error error;
    Bytes both[2];
    FileKind kinds[2];
    for (size_t i = 0; i < 2; i++) {
        if (!state_file_load(paths.items[i], &files[i], &kinds[i], &error))
            return report_file_error(paths.items[i], &error);
        both[i] = output_bytes(&files[i]);
    }
    bool same;
    bool compared = kinds[0] == FILE_RECORDING && kinds[1] == FILE_RECORDING
                        ? recordings_compare(both, report->heap, settings->backend, thread_cpu_ns,
                                             report, &same, &error)
                        : compare_openings(paths, both, kinds, report, &same, &error);
    if (!compared || !print_report(report, settings->json, &error))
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
               "The first file is called a, and the second b.\n"
               "A snapshot is compared with the state that the other file opens with.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_diff,
};
