// Verifies files in parallel, each in a heap of its own, so that --max-memory bounds each file.
#include "cli/commands/recording_io.h"
#include "cli/commands/verify_flags.h"
#include "cli/subcommands.h"
#include "net/ops/machine.h"
#include "net/threads/parallel.h"
#include "net/threads/watchdog.h"
#include "room/tick_clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

enum {
    PROGRESS_PERIOD_NS = 100 * NS_PER_MS,
    PROGRESS_STEPS = 16, // entries between two looks at the clock
    BAR_WIDTH = 30,
};

typedef struct Settings {
    bool json, complete;
    VerifyFlags flags;
    uint64_t threads, max_memory_bytes;
    Backend backend;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Settings, json), NULL, NULL,
     "print a line of JSON for each file", 0, 0},
    {"complete", OPTION_FLAG, offsetof(Settings, complete), NULL, NULL,
     "fail a file that does not end in a clean close", 0, 0},
    {"start-snapshot", OPTION_TEXT, offsetof(Settings, flags.start_snapshot), "FILE", NULL,
     "the snapshot that it must open with, as 'ledge snapshot' saves it", 0, 0},
    {"start-hash", OPTION_TEXT, offsetof(Settings, flags.start_hash), "HASH", NULL,
     "the hash that it must open with", 0, 0},
    {"start-rules", OPTION_COUNT, offsetof(Settings, flags.start_rules), "N", NULL,
     "the rules that it must open under, and keep", 1, RULES_NEWEST},
    {"end-hash", OPTION_TEXT, offsetof(Settings, flags.end_hash), "HASH", NULL,
     "the hash that it must end with", 0, 0},
    {"allow", OPTION_TEXTS, offsetof(Settings, flags.allow), "LIST", NULL,
     "the only changes that it may hold: methods with commas between, JSON or @FILE", 0, 0},
    {"contacts", OPTION_TEXTS, offsetof(Settings, flags.contacts), "IDS", NULL,
     "report the begins of these sprites", 0, 0},
    {"max-ticks", OPTION_COUNT, offsetof(Settings, flags.max_ticks), "N", NULL,
     "fail a file that runs for longer", 1, LIMIT_VERIFY_TICKS},
    {"threads", OPTION_COUNT, offsetof(Settings, threads), "N", NULL,
     "how many files at once (default: the cores)", 1, PARALLEL_MAX_THREADS},
    MEMORY_OPTION(Settings, max_memory_bytes),
    BACKEND_OPTION(Settings, backend),
    {0},
};

typedef struct Outcome {
    bool is_ready;
    double progress; // from 0 to 1
    Heap heap;
    Verification verification;
} Outcome;

typedef struct Run {
    const Settings *settings;
    VerifyOptions options;
    Operands paths;
    Outcome *outcomes;

    uv_mutex_t lock; // for the rest, and for the outcomes' first two fields
    size_t printed, finished;
    double progress;
    bool has_bar;
    uint64_t bar_due_ns;
    ExitStatus status;
} Run;

static void erase_bar(const Run *run) {
    if (run->has_bar)
        fputs("\r\033[K", stderr);
}

static void draw_bar(Run *run) {
    double done = run->progress / (double)run->paths.count;
    int filled = (int)(done * BAR_WIDTH);
    fprintf(stderr, "\r[%.*s%*s] %3.0f%%  %zu of %zu files", filled,
            "##############################", BAR_WIDTH - filled, "", done * 100, run->finished,
            run->paths.count);
    run->bar_due_ns = uv_hrtime() + PROGRESS_PERIOD_NS;
}

static bool print_as_json(const char *path, const Verification *verification, Error *error) {
    Output map = {.heap = &(Heap){0}};
    size_t opened = output_open_map(&map);
    output_string(&map, "file");
    output_string(&map, path);
    output_close(&map, opened, 1 + verification_write_pairs(&map, verification));
    bool printed = print_report(&map, true, error);
    output_free(&map);
    return printed;
}

static bool passes(const Settings *settings, const Verdict *verdict) {
    return verdict->ok && (verdict->complete || !settings->complete);
}

static bool print_as_text(const Settings *settings, const char *path,
                          const Verification *verification, Error *error) {
    const Verdict *verdict = &verification->verdict;
    Output line = {.heap = &(Heap){0}};
    if (passes(settings, verdict))
        output_format(&line, "%s: ok, %" PRIu64 " ticks, hash %016" PRIx64 "%s\n", path,
                      verdict->ticks, verdict->hash, verdict->complete ? "" : ", but not complete");
    else if (verdict->ok)
        output_format(&line, "%s: FAILED: it does not end in a clean close\n", path);
    else
        output_format(&line, "%s: FAILED at tick %" PRIu64 ": %s\n", path, verdict->first_bad_tick,
                      verdict->reason.message);
    if (!print_text(stdout, &line, error))
        return false;
    Output map = {.heap = &(Heap){0}};
    MapBuilder details = builder_map(&map);
    if (passes(settings, verdict) && verification->game.data.blob)
        game_write_data(builder_key(&details, "data"), &verification->game);
    if (verification->options->wants_contacts)
        begin_log_write(builder_key(&details, "contacts"), &verification->begins);
    builder_close(&details);
    bool printed = print_report(&map, false, error);
    output_free(&map);
    return printed;
}

static ExitStatus print_outcome(const Settings *settings, const char *path,
                                const Verification *verification) {
    const Verdict *verdict = &verification->verdict;
    Error error;
    if (settings->json
            ? !print_as_json(path, verification, &error)
            : !verdict_is_refusal(verdict) && !print_as_text(settings, path, verification, &error))
        return report_file_error(path, &error);
    if (verdict_is_refusal(verdict))
        return report_file_error(path, &verdict->reason);
    return passes(settings, verdict) ? EXIT_OK : EXIT_CHECK_FAILED;
}

// Files finish in any order, and are printed in the order that they were given.
static void print_ready_outcomes(Run *run) {
    erase_bar(run);
    for (; run->printed < run->paths.count && run->outcomes[run->printed].is_ready;
         run->printed++) {
        Verification *verification = &run->outcomes[run->printed].verification;
        ExitStatus status =
            print_outcome(run->settings, run->paths.items[run->printed], verification);
        run->status = status > run->status ? status : run->status;
        verification_free(verification);
    }
}

static void note_progress(Run *run, Outcome *outcome, double progress, bool is_ready) {
    uv_mutex_lock(&run->lock);
    run->progress += progress - outcome->progress;
    outcome->progress = progress;
    outcome->is_ready = is_ready;
    run->finished += is_ready;
    if (is_ready)
        print_ready_outcomes(run);
    if (run->has_bar && (is_ready || uv_hrtime() >= run->bar_due_ns))
        draw_bar(run);
    uv_mutex_unlock(&run->lock);
}

static void verify_file(void *context, size_t index) {
    Run *run = context;
    Outcome *outcome = &run->outcomes[index];
    Verification *verification = &outcome->verification;
    outcome->heap.limit_bytes = run->settings->max_memory_bytes;
    Output file = {.heap = &outcome->heap};
    *verification = (Verification){.options = &run->options, .finished = true};
    if (recording_load(run->paths.items[index], &file, &verification->verdict.reason))
        verification_start(verification, output_bytes(&file), &run->options, &outcome->heap,
                           run->settings->backend);
    for (size_t steps = 1; !verification->finished; steps++) {
        if (run->has_bar && steps % PROGRESS_STEPS == 0)
            note_progress(run, outcome, entry_reader_progress(&verification->replay.reader), false);
        verification_step(verification);
    }
    output_free(&file);
    note_progress(run, outcome, 1, true);
}

static size_t thread_count(const Settings *settings) {
    return settings->threads > 0 ? settings->threads : machine_core_count(PARALLEL_MAX_THREADS);
}

static ExitStatus run_verify(void *context, Operands paths) {
    const Settings *settings = context;
    Heap heap = {0};
    Run run = {.settings = settings, .paths = paths, .has_bar = isatty(STDERR_FILENO)};
    Error error;
    run.outcomes = heap_alloc(&heap, paths.count, sizeof(Outcome));
    if (!verify_options_from_flags(&run.options, &settings->flags, &heap, &error)) {
        run.status = report_error(EXIT_BAD_USAGE, "%s", error.message);
    } else if (!run.outcomes || uv_mutex_init(&run.lock) != 0) {
        run.status = report_error(EXIT_BAD_USAGE, "out of memory");
    } else {
        run.options.cpu_clock = thread_cpu_ns;
        run_in_parallel(paths.count, thread_count(settings), verify_file, &run);
        erase_bar(&run);
        uv_mutex_destroy(&run.lock);
    }
    heap_free(run.outcomes);
    verify_options_free(&run.options);
    return run.status;
}

const Subcommand VERIFY_SUBCOMMAND = {
    .name = "verify",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Simulate recordings again, and check them against their own hashes.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_verify,
};
