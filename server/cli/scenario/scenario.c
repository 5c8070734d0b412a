#include "cli/scenario/scenario.h"

#include "cli/file_references.h"
#include "cli/input.h"
#include "cli/lenient_json.h"
#include "cli/lookup.h"
#include "cli/scenario/expectations.h"
#include "cli/scenario/pattern.h"
#include "codec/args.h"

enum {
    UNTIL_DEFAULT_TICKS = 3600,
    INCLUDE_MAX_DEPTH = 8,
    INCLUDE_MAX_FILES = 1024,
};

#define SHARED_FILE_ADVICE "If it is only to be included, start its name with \"_\""

static const double DEFAULT_TOLERANCE = 0.001;
static const Range RANGE_WAIT_SECONDS = {0.001, 3600};

static bool tests_anything(const Step *step) {
    return step->until || step_expects_anything(step);
}

// The number of names if it is none of them.
static size_t index_of_name(List names, Bytes name) {
    size_t index = 0;
    while (index < names.count && !bytes_same(text_or_empty(&names.items[index]), name))
        index++;
    return index;
}

static void read_client_and_room(Step *step, List clients, Args *args) {
    Bytes name;
    if (args_text(args, "client", &name) &&
        (step->client = index_of_name(clients, name)) == clients.count)
        args_fail(args, ERROR_INVALID, "client", "is not one of the scenario's \"clients\"");
    const Value *room = args_take(args, "room");
    if (room && !args->failed &&
        args_check(args, "room", room_name_read(room, &step->room, args->error)) &&
        strlen(step->room.text) > SCENARIO_ROOM_MAX_CHARS)
        args_fail(args, ERROR_INVALID, "room", "is too long");
}

static bool check_call_args(const Value *map, Error *error) {
    Args args = args_open(map, error);
    if (args_has(&args, "room"))
        args_fail(&args, ERROR_INVALID, "room", "belongs beside \"call\", not in the arguments");
    return !args.failed;
}

static bool check_until(const Value *pattern, Error *error) {
    return pattern->type == MSGPACK_OBJECT_MAP
               ? pattern_check(pattern, error)
               : value_fail(error, "must be a contact, such as {\"a\": 1, \"b\": 2}");
}

static bool check_parts_agree(const Step *step, Error *error) {
    bool calls = step->method.text[0] != '\0';
    int actions = calls + (step->ticks > 0) + (step->wait_seconds > 0);
    const Value *refusal = step->expected[EXPECT_ERROR];
    bool uses_result = step->save_as.size > 0 || step->expected[EXPECT_RESULT];
    if (step->until && (calls || step->wait_seconds > 0 || refusal))
        return value_fail(error, "\"until\" goes only with \"step\", and expects no error");
    if (actions > 1)
        return value_fail(error, "give only one of \"call\", \"step\" and \"wait\"");
    if (actions == 0 && !step_expects_anything(step))
        return value_fail(error, "needs \"call\", \"step\", \"wait\" or \"expect\"");
    if (step->args && !calls)
        return value_fail(error, "\"args\" needs \"call\"");
    if ((uses_result || refusal) && !calls && step->ticks == 0)
        return value_fail(error, "only a \"call\" or a \"step\" has a result or an error");
    return !(uses_result && refusal) || value_fail(error, "a call that fails has no result");
}

static bool read_step(Step *step, const Value *map, List clients, Error *error) {
    Args args = args_open(map, error);
    Bytes method;
    args_text(&args, "note", &step->note);
    read_client_and_room(step, clients, &args);
    if (args_text(&args, "call", &method)) {
        step->method = bytes_excerpt(method);
        if (method.size == 0)
            args_fail(&args, ERROR_INVALID, "call", "names no method");
    }
    args_u32(&args, "step", RANGE(1, UINT32_MAX), &step->ticks);
    step->until = args_take(&args, "until");
    if (step->until && !args.failed)
        args_check(&args, "until", check_until(step->until, error));
    if (step->until && step->ticks == 0)
        step->ticks = UNTIL_DEFAULT_TICKS;
    args_real(&args, "wait", RANGE_WAIT_SECONDS, &step->wait_seconds);
    args_real(&args, "tolerance", RANGE_LENGTH, &step->tolerance);
    if (args_text(&args, "save", &step->save_as) &&
        (step->save_as.size == 0 || memchr(step->save_as.start, '.', step->save_as.size)))
        args_fail(&args, ERROR_INVALID, "save", "must be a name with no dot");
    step->args = args_take(&args, "args");
    if (step->args && !args.failed)
        args_check(&args, "args", check_call_args(step->args, error));
    const Value *expect = args_take(&args, "expect");
    if (expect && !args.failed)
        args_check(&args, "expect", expectations_read(step, expect, error));
    return args_close(&args) && check_parts_agree(step, error);
}

// A file whose steps are being read.
typedef struct StepSource {
    Scenario *scenario;
    Heap *heap;
    const char *path; // NULL if it may refer to no other file
    int depth;        // of includes
    Step defaults;
} StepSource;

static bool read_document_of(Document *document, U32Array *lines, Bytes text, const char *path,
                             Heap *heap, Error *error) {
    return document_from_lenient_json(document, text, heap, error) &&
           (!path || file_references_fill_in(document, path, error)) &&
           lenient_json_find_listed_maps(text, heap, lines, error);
}

static bool add_step(const StepSource *source, Step step, Error *error) {
    Scenario *scenario = source->scenario;
    return (array_push(source->heap, &scenario->steps, step) || error_out_of_memory(error)) &&
           expectations_check_subscriptions(
               scenario->steps.items, &scenario->steps.items[scenario->steps.count - 1], error);
}

static bool read_steps(const StepSource *source, List list, const U32Array *lines, Error *error);

// It has steps, or else is a level as `ledge import` prints it, which is a sprite.set.
static bool read_included(const StepSource *source, const Value *root, const U32Array *lines,
                          Error *error) {
    if (lookup_field(root, "sprites")) {
        Step step = source->defaults;
        step.line = step.number = 1;
        step.method = (Excerpt){"sprite.set"};
        step.args = root;
        return check_call_args(root, error) && add_step(source, step, error);
    }
    if (!lookup_field(root, "steps"))
        return error_set(error, ERROR_INVALID, "it must have \"steps\" or \"sprites\"");
    Args args = args_open(root, error);
    List steps = {0};
    args_text(&args, "name", &(Bytes){0});
    args_list(&args, "steps", &steps);
    return args_close(&args) && read_steps(source, steps, lines, error);
}

static bool include_file(StepSource source, Bytes name, Error *error) {
    Scenario *scenario = source.scenario;
    if (!source.path)
        return error_set(error, ERROR_INVALID, "no other file can be read here");
    if (source.depth++ == INCLUDE_MAX_DEPTH || scenario->included.count == INCLUDE_MAX_FILES)
        return error_set(error, ERROR_LIMIT, "%s: too many includes; does it include itself?",
                         source.path);
    IncludedFile *file = heap_alloc(source.heap, 1, sizeof *file);
    if (!file || !array_push(source.heap, &scenario->included, file)) {
        heap_free(file);
        return error_out_of_memory(error);
    }
    Output text = {.heap = source.heap};
    U32Array lines = {0};
    bool read = input_resolve_path(name, source.path, file->path, error) &&
                input_read_regular_file(file->path, SCENARIO_MAX_BYTES, &text, error);
    source.path = source.defaults.included_from = file->path;
    read = read && ((read_document_of(&file->document, &lines, output_bytes(&text), file->path,
                                      source.heap, error) &&
                     read_included(&source, &file->document.value, &lines, error)) ||
                    (error->code != ERROR_LIMIT && error_prefix(error, "%s: ", file->path)));
    output_free(&text);
    array_free(&lines);
    return read;
}

// Its `client` and `room` are the defaults of the steps that it brings.
static bool read_include(StepSource source, const Value *map, Error *error) {
    Args args = args_open(map, error);
    Bytes name = {0};
    args_text(&args, "include", &name);
    args_text(&args, "note", &source.defaults.note);
    read_client_and_room(&source.defaults, source.scenario->clients, &args);
    return args_close(&args) && include_file(source, name, error);
}

static bool read_steps(const StepSource *source, List list, const U32Array *lines, Error *error) {
    for (uint32_t i = 0; i < list.count; i++) {
        const Value *map = &list.items[i];
        if (map->type != MSGPACK_OBJECT_MAP || i >= lines->count)
            return error_set(error, ERROR_INVALID, "step %u: must be a map", i + 1);
        Step step = source->defaults;
        step.line = lines->items[i];
        step.number = i + 1;
        bool read = lookup_field(map, "include")
                        ? read_include(*source, map, error)
                        : read_step(&step, map, source->scenario->clients, error) &&
                              add_step(source, step, error);
        if (!read && error->code == ERROR_LIMIT) // a long chain of includes would hide the cause
            return false;
        if (!read)
            return error_prefix(error, "line %u, step %u%s", step.line, step.number,
                                error->message[0] == ':' ? "" : ": ");
    }
    return true;
}

static bool check_tests_anything(const Scenario *scenario, Error *error) {
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (tests_anything(&scenario->steps.items[i]))
            return true;
    return error_set(error, ERROR_INVALID,
                     "no step has \"expect\", so nothing would be tested. " SHARED_FILE_ADVICE);
}

static bool check_clients(List names, Error *error) {
    if (names.count > SCENARIO_MAX_CLIENTS)
        return value_fail(error, "there can be at most %d", SCENARIO_MAX_CLIENTS);
    for (uint32_t i = 0; i < names.count; i++) {
        Bytes name;
        if (!value_text(&names.items[i], &name, error))
            return error_in_item(error, i);
        if (index_of_name(names, name) != i)
            return value_fail(error, "\"%s\" is there twice", bytes_excerpt(name).text);
    }
    return true;
}

static bool read_document(Scenario *scenario, const U32Array *lines, const char *path, Heap *heap,
                          Error *error) {
    if (scenario->document.value.type != MSGPACK_OBJECT_MAP)
        return error_set(error, ERROR_INVALID, "a scenario must be a map that has \"steps\"");
    if (lookup_field(&scenario->document.value, "sprites"))
        return error_set(error, ERROR_INVALID,
                         "it is a level, and no scenario. " SHARED_FILE_ADVICE);
    Args args = args_open(&scenario->document.value, error);
    StepSource source = {
        scenario, heap, path,
        .defaults = {.room = {SCENARIO_FIRST_ROOM}, .tolerance = DEFAULT_TOLERANCE}};
    List steps = {0};
    args_text(&args, "name", &scenario->name);
    args_real(&args, "tolerance", RANGE_LENGTH, &source.defaults.tolerance);
    if (args_list(&args, "clients", &scenario->clients))
        args_check(&args, "clients", check_clients(scenario->clients, error));
    scenario->room = args_take(&args, "room");
    if (scenario->room && !args.failed)
        args_check(&args, "room", check_call_args(scenario->room, error));
    args_require(&args, "steps");
    args_list(&args, "steps", &steps);
    return args_close(&args) && read_steps(&source, steps, lines, error) &&
           check_tests_anything(scenario, error);
}

bool scenario_read(Scenario *scenario, Bytes source, const char *path, Heap *heap, Error *error) {
    *scenario = (Scenario){0};
    U32Array lines = {0};
    bool read = read_document_of(&scenario->document, &lines, source, path, heap, error) &&
                read_document(scenario, &lines, path, heap, error);
    array_free(&lines);
    return read;
}

void scenario_free(Scenario *scenario) {
    document_free(&scenario->document);
    array_free(&scenario->steps);
    for (size_t i = 0; i < scenario->included.count; i++) {
        document_free(&scenario->included.items[i]->document);
        heap_free(scenario->included.items[i]);
    }
    array_free(&scenario->included);
}
