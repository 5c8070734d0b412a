// `ledge run`: finds the scenario files, plays each on a server, and reports.
#include "cli/input.h"
#include "cli/scenario/child_server.h"
#include "cli/scenario/run_report.h"
#include "cli/scenario/scenario_analysis.h"
#include "cli/scenario/scenario_files.h"
#include "cli/scenario/scenario_runner.h"
#include "cli/subcommands.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <uv.h>

typedef struct RunSettings {
    RemoteSettings remote;
    bool records;
    bool tap;
    uint64_t rules; // 0 if not given
    const char *junit_path, *recordings_folder;
} RunSettings;

static void save_recordings(ScenarioSession *session, const char *folder, Output *explanation) {
    // If this fails, so does making a file in it, with a better message.
    mkdir(folder, 0777);
    for (size_t i = 0; i < session->rooms.count; i++) {
        const ScenarioRoom *room = &session->rooms.items[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s%s.%zu.ledge", folder, session->prefix, room->name.text,
                 i + 1);
        Error error;
        if (scenario_session_save_recording(session, room, path, &error))
            output_format(explanation, "  recording: %s\n", path);
        else
            output_format(explanation, "  no recording of %s: %s\n", room->name.text,
                          error.message);
    }
}

static void run_in_session(const RunSettings *settings, const Scenario *scenario, RunReport *report,
                           Heap *heap) {
    ScenarioSession session;
    Error error;
    size_t client_count = scenario->clients.count > 0 ? scenario->clients.count : 1;
    bool assumes_rules_1 = scenario_assumes_rules_1(scenario);
    RoomDefaults defaults = {.records = settings->records,
                             .rules = assumes_rules_1 ? 1 : settings->rules};
    if (scenario_session_open(&session, &settings->remote, defaults, client_count, heap, &error))
        report->status = scenario_run(scenario, report->path, &session, &report->explanation);
    else
        output_format(&report->explanation, "%s\n", error.message);
    if (report->status == EXIT_CHECK_FAILED && settings->recordings_folder)
        save_recordings(&session, settings->recordings_folder, &report->explanation);
    if (assumes_rules_1)
        output_format(&report->explanation,
                      "run under rules 1, since it expects a literal hash and names no rules\n");
    scenario_session_close(&session);
}

static RunReport run_file(const RunSettings *settings, const char *path, Heap *heap) {
    uint64_t start_ns = uv_hrtime();
    RunReport report = {path, {.heap = heap}, EXIT_BAD_USAGE, {.heap = heap}, 0};
    Output source = {.heap = heap};
    Scenario scenario = {0};
    Error error;
    if (input_read_file(path, SCENARIO_MAX_BYTES, &source, &error) &&
        (scenario_read(&scenario, output_bytes(&source), path, heap, &error) ||
         error_prefix(&error, "%s: ", path)))
        run_in_session(settings, &scenario, &report, heap);
    else
        output_format(&report.explanation, "%s\n", error.message);
    output_raw(&report.name, scenario.name.start, scenario.name.size);
    scenario_free(&scenario);
    output_free(&source);
    report.seconds = (double)(uv_hrtime() - start_ns) / NS_PER_SECOND;
    return report;
}

// `junit` may be NULL. False if a report could not be written.
static bool run_and_report(const RunSettings *settings, Operands files, RunReport *reports,
                           FILE *junit, Heap *heap, Error *error) {
    Output text = {.heap = heap};
    bool reported = true;
    if (settings->tap)
        output_format(&text, "TAP version 13\n1..%zu\n", files.count);
    for (size_t i = 0; i < files.count; i++) {
        reports[i] = run_file(settings, files.items[i], heap);
        if (settings->tap)
            run_report_write_tap(&text, &reports[i], i + 1);
        else
            run_report_write_text(&text, &reports[i]);
        reported &= print_text(stdout, &text, error);
    }
    output_format(&text, "%s%zu of %zu passed\n", settings->tap ? "# " : "",
                  run_reports_count(reports, files.count, EXIT_OK), files.count);
    reported &= print_text(stdout, &text, error);
    if (junit) {
        run_reports_write_junit(&text, reports, files.count);
        reported &= print_text(junit, &text, error);
    }
    return reported;
}

static ExitStatus run_files(const RunSettings *settings, Operands files, FILE *junit) {
    Heap heap = {0};
    RunReport *reports = heap_alloc(&heap, files.count, sizeof *reports);
    if (!reports)
        return report_error(EXIT_BAD_USAGE, "out of memory");
    Error error;
    ExitStatus worst = run_and_report(settings, files, reports, junit, &heap, &error)
                           ? EXIT_OK
                           : report_error(EXIT_BAD_USAGE, "%s", error.message);
    for (size_t i = 0; i < files.count; i++) {
        worst = reports[i].status > worst ? reports[i].status : worst;
        run_report_free(&reports[i]);
    }
    heap_free(reports);
    return worst;
}

static ExitStatus run_on_child_server(RunSettings settings, Operands files, FILE *junit) {
    ChildServer server = {0};
    Error error;
    settings.records = true;
    settings.remote.address = server.address;
    settings.remote.token = "";
    ExitStatus status = child_server_start(&server, settings.rules, &error)
                            ? run_files(&settings, files, junit)
                            : report_error(EXIT_BAD_USAGE, "%s", error.message);
    return child_server_stop(&server) ? status : report_error(EXIT_BAD_USAGE, "the server failed");
}

static bool holds_other_than_xml(const char *path) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    int first = fgetc(file);
    fclose(file);
    return first != EOF && first != '<';
}

static ExitStatus run_found_files(RunSettings *settings, Operands files) {
    const char *junit_path = settings->junit_path;
    // `--junit *.json`, with the report's name forgotten, would overwrite a scenario.
    if (junit_path && holds_other_than_xml(junit_path))
        return report_error(EXIT_BAD_USAGE, "--junit: will not replace %s, which is not a report",
                            junit_path);
    FILE *junit = junit_path ? fopen(junit_path, "w") : NULL;
    if (junit_path && !junit)
        return report_error(EXIT_BAD_USAGE, "--junit: %s: %s", junit_path, strerror(errno));
    settings->records = settings->recordings_folder != NULL;
    ExitStatus status = settings->remote.address ? run_files(settings, files, junit)
                                                 : run_on_child_server(*settings, files, junit);
    if (junit)
        fclose(junit);
    return status;
}

static ExitStatus run(void *settings, Operands operands) {
    Heap heap = {0};
    PathArray paths = {0};
    Error error;
    ExitStatus status = scenario_files_find(operands, &heap, &paths, &error)
                            ? run_found_files(settings, (Operands){paths.items, paths.count})
                            : report_error(EXIT_BAD_USAGE, "%s", error.message);
    scenario_files_free(&paths);
    return status;
}

#define AT(field) offsetof(RunSettings, field)

static const Option OPTIONS[] = {
    {"connect", OPTION_TEXT, AT(remote.address), "HOST:PORT", NULL,
     "use this server instead of starting one", 0, 0},
    TOKEN_OPTIONS(RunSettings),
    TIMEOUT_OPTION(RunSettings, "300"),
    {"rules", OPTION_COUNT, AT(rules), "N", NULL,
     "of a new room that names none (default the server's)", 1, RULES_NEWEST},
    {"tap", OPTION_FLAG, AT(tap), NULL, NULL, "report in TAP", 0, 0},
    {"junit", OPTION_TEXT, AT(junit_path), "FILE", NULL, "also write a JUnit XML report", 0, 0},
    {"record", OPTION_TEXT, AT(recordings_folder), "DIR", NULL,
     "leave the recordings of failed scenarios here", 0, 0},
    {0},
};

const Subcommand RUN_SUBCOMMAND = {
    .name = "run",
    .operands = "SCENARIO...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Run scenarios: JSON files of calls, and of what should come of them.\n"
               "A folder stands for the .json files in it and below it, but for names that start\n"
               "with _ or a dot.",
    .options = OPTIONS,
    .settings_bytes = sizeof(RunSettings),
    .run = run,
};
