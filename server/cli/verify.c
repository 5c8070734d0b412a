#include "recording/verify.h"
#include "cli/recording_io.h"
#include "cli/subcommands.h"
#include "net/crew.h"
#include "room/pace.h"
#include "rpc/json.h"
#include "rpc/methods.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PROGRESS_PERIOD_NS = 100 * NS_PER_MS,
    PROGRESS_STEPS = 16, // entries between two looks at the clock
    BAR_WIDTH = 30,
};

typedef struct Settings {
    bool json, complete;
    const char *start_hash, *end_hash;
    char allow[OPTION_LIST_BYTES], contacts[OPTION_LIST_BYTES];
    uint64_t max_ticks, threads, max_memory_bytes;
    Backend backend;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Settings, json), NULL, NULL,
     "print a line of JSON for each file", 0, 0},
    {"complete", OPTION_FLAG, offsetof(Settings, complete), NULL, NULL,
     "fail a file that does not end in a clean close", 0, 0},
    {"start-hash", OPTION_TEXT, offsetof(Settings, start_hash), "HASH", NULL,
     "the hash that it must open with", 0, 0},
    {"end-hash", OPTION_TEXT, offsetof(Settings, end_hash), "HASH", NULL,
     "the hash that it must end with", 0, 0},
    {"allow", OPTION_LIST, offsetof(Settings, allow), "LIST", NULL,
     "the only changes that it may hold: methods with commas between, or JSON", 0, 0},
    {"contacts", OPTION_LIST, offsetof(Settings, contacts), "IDS", NULL,
     "report the begins of these sprites", 0, 0},
    {"max-ticks", OPTION_COUNT, offsetof(Settings, max_ticks), "N", NULL,
     "fail a file that runs for longer", 1, LIMIT_VERIFY_TICKS},
    {"threads", OPTION_COUNT, offsetof(Settings, threads), "N", NULL,
     "how many files at once (default: the cores)", 1, CREW_MAX_THREADS},
    MEMORY_OPTION(Settings, max_memory_bytes),
    BACKEND_OPTION(Settings, backend),
    {0},
};

static void add_json(Output *json, const char *text) {
    output_raw(json, text, strlen(text));
}

// A list is JSON, with or without its brackets, or else words with commas between.
static void add_list(Output *json, const char *list, bool quote_words) {
    bool bracketed = list[0] == '[';
    bool quoted = quote_words && !strchr("[{\"", list[0]);
    add_json(json, bracketed ? "" : quoted ? "[\"" : "[");
    for (const char *at = list; *at; at++) {
        if (quoted && *at == ',')
            add_json(json, "\",\"");
        else if (!quoted || *at != ' ')
            output_raw(json, at, 1);
    }
    add_json(json, bracketed ? "" : quoted ? "\"]" : "]");
}

static bool add_list_argument(Output *map, const char *key, const char *list, bool quote_words,
                              Error *error) {
    output_string(map, key);
    if (!*list) {
        output_nil(map);
        return true;
    }
    Output json = {.heap = map->heap};
    add_list(&json, list, quote_words);
    bool added =
        json.failed ? error_out_of_memory(error) : json_to_msgpack(output_bytes(&json), map, error);
    output_free(&json);
    return added || error_prefix(error, "--%s: ", key);
}

static void add_text_argument(Output *map, const char *key, const char *text) {
    output_string(map, key);
    if (text)
        output_string(map, text);
    else
        output_nil(map);
}

// The flags go through the reader of recording.verify's arguments, and so mean the same.
static bool read_demands(const Settings *settings, Heap *heap, Demands *demands, Error *error) {
    Output map = {.heap = heap};
    output_map(&map, 4);
    add_text_argument(&map, "start_hash", settings->start_hash);
    add_text_argument(&map, "end_hash", settings->end_hash);
    Document document = {0};
    bool read = add_list_argument(&map, "allow", settings->allow, true, error) &&
                add_list_argument(&map, "contacts", settings->contacts, false, error) &&
                (!map.failed || error_out_of_memory(error)) &&
                document_from_msgpack(&document, output_bytes(&map), heap, error);
    if (read) {
        Args args = args_open(&document.value, error);
        demands_read(demands, &args, method_exists, heap);
        read = args_close(&args);
    }
    if (settings->max_ticks > 0) {
        demands->has_max_ticks = true;
        demands->max_ticks = settings->max_ticks;
    }
    document_free(&document);
    output_free(&map);
    return read;
}

typedef struct Outcome {
    bool is_ready;
    double progress; // from 0 to 1
    Heap heap;
    Verification verification;
} Outcome;

typedef struct Run {
    const Settings *settings;
    Demands demands;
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

static bool print_as_text(const char *path, const Verification *verification, Error *error) {
    const Verdict *verdict = &verification->verdict;
    if (verdict->ok)
        printf("%s: ok, %" PRIu64 " ticks, hash %016" PRIx64 "%s\n", path, verdict->ticks,
               verdict->hash, verdict->complete ? "" : ", but not complete");
    else
        printf("%s: FAILED at tick %" PRIu64 ": %s\n", path, verdict->first_bad_tick,
               verdict->reason.message);
    if (!verification->demands->wants_contacts)
        return true;
    Output map = {.heap = &(Heap){0}};
    output_map(&map, 1);
    output_string(&map, "contacts");
    begin_log_write(&map, &verification->begins);
    bool printed = print_report(&map, false, error);
    output_free(&map);
    return printed;
}

static ExitStatus print_outcome(const Settings *settings, const char *path,
                                const Verification *verification) {
    const Verdict *verdict = &verification->verdict;
    Error error;
    if (settings->json ? !print_as_json(path, verification, &error)
                       : !verdict_is_refusal(verdict) && !print_as_text(path, verification, &error))
        return complain_about(path, &error);
    if (verdict_is_refusal(verdict))
        return complain_about(path, &verdict->reason);
    return verdict->ok && (verdict->complete || !settings->complete) ? EXIT_OK : EXIT_CHECK_FAILED;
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
    fflush(stdout);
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
    *verification = (Verification){.demands = &run->demands, .finished = true};
    if (recording_load(run->paths.items[index], &file, &verification->verdict.reason))
        verification_start(verification, output_bytes(&file), &run->demands, &outcome->heap,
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
    return settings->threads > 0 ? settings->threads : core_count(CREW_MAX_THREADS);
}

static ExitStatus run_verify(void *settings, Operands paths) {
    Heap heap = {0};
    Run run = {.settings = settings, .paths = paths, .has_bar = isatty(STDERR_FILENO)};
    Error error;
    run.outcomes = heap_alloc(&heap, paths.count, sizeof(Outcome));
    if (!read_demands(settings, &heap, &run.demands, &error)) {
        run.status = complain(EXIT_BAD_USAGE, "%s", error.message);
    } else if (!run.outcomes || uv_mutex_init(&run.lock) != 0) {
        run.status = complain(EXIT_BAD_USAGE, "out of memory");
    } else {
        run_in_parallel(paths.count, thread_count(settings), verify_file, &run);
        erase_bar(&run);
        uv_mutex_destroy(&run.lock);
    }
    heap_free(run.outcomes);
    demands_free(&run.demands);
    return finish_printing(run.status);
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
