#include "cli/scenario/scenario_runner.h"

#include "cli/lookup.h"
#include "cli/scenario/pattern.h"
#include "cli/scenario/saved_results.h"

#include <inttypes.h>
#include <uv.h>

enum {
    // More of a value than this buries the rest of a report.
    SHOWN_MAX_BYTES = 1500,
};

typedef struct Trial {
    Stage *stage;
    SavedResults saved;
    // Of the step in hand:
    const Step *step;
    Actor *actor;
    Received reply;
    Output difference; // lines that say how an expectation was not met; else see `error`
    Error error;
} Trial;

// Frees the output, which is decoded only if it was `written`.
static bool decode(Trial *trial, Output *out, bool written, Document *document) {
    bool decoded = written && (!out->failed || error_out_of_memory(&trial->error)) &&
                   document_from_msgpack(document, output_bytes(out), out->heap, &trial->error);
    output_free(out);
    return decoded;
}

// Puts saved results in the place of references to them.
static bool resolve(Trial *trial, const Value *value, Document *resolved) {
    Output out = {.heap = trial->stage->heap};
    bool written = saved_results_fill_in(&trial->saved, value, &out, &trial->error);
    return decode(trial, &out, written, resolved);
}

static bool make_call(Trial *trial, const char *method, const Value *args) {
    Document resolved = {0};
    bool answered = (!args || resolve(trial, args, &resolved)) &&
                    stage_call(trial->stage, trial->actor, trial->step->room.text, method,
                               &resolved.value, &trial->reply, &trial->error);
    document_free(&resolved);
    const Error *refusal = &trial->reply.refusal;
    bool is_refused = refusal->code != ERROR_NONE;
    if (!answered || is_refused == (trial->step->expected[EXPECT_ERROR] != NULL))
        return answered;
    if (is_refused)
        output_format(&trial->difference, "  expected: success\n  actual:   error %d (%s): %s\n",
                      (int)refusal->code, error_code_text(refusal->code), refusal->message);
    else
        output_format(&trial->difference, "  expected: an error\n  actual:   success\n");
    return false;
}

static bool act(Trial *trial) {
    const Step *step = trial->step;
    if (step->wait_seconds > 0)
        uv_sleep((unsigned)(step->wait_seconds * 1000));
    if (step->method.text[0])
        return make_call(trial, step->method.text, step->args);
    msgpack_object_kv ticks = {
        {.type = MSGPACK_OBJECT_STR, .via.str = {sizeof "ticks" - 1, "ticks"}},
        {.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = step->ticks}};
    Value args = {.type = MSGPACK_OBJECT_MAP, .via.map = {1, &ticks}};
    return step->ticks == 0 || make_call(trial, "clock.step", &args);
}

// The pattern is a code, or is for {code, message}.
static void observe_error(const Error *refusal, const Value *pattern, Output *out) {
    if (value_u32(pattern, RANGE(refusal->code, refusal->code), &(uint32_t){0}, &(Error){0})) {
        output_uint(out, refusal->code);
    } else {
        output_map(out, 2);
        output_string(out, "code");
        output_uint(out, refusal->code);
        output_string(out, "message");
        output_string(out, refusal->message);
    }
}

// Writes the part of the result at `path`, or nil.
static bool observe_call(Trial *trial, const char *method, const char *json, const char *path,
                         Output *out) {
    Received reply;
    bool answered =
        stage_ask(trial->stage, trial->step->room.text, method, json, &reply, &trial->error);
    const Value *part = answered ? lookup_path(reply.body, bytes_of(path)) : NULL;
    output_value(out, part ? part : &(Value){.type = MSGPACK_OBJECT_NIL});
    document_free(&reply.document);
    return answered;
}

static bool observe_sprites(Trial *trial, const Value *patterns, Output *out) {
    List list;
    bool observed = value_list(patterns, &list, &trial->error);
    output_array(out, list.count);
    for (uint32_t i = 0; observed && i < list.count; i++) {
        uint32_t id = 0;
        value_u32(lookup_field(&list.items[i], "id"), RANGE_ID, &id, &trial->error);
        char json[32];
        snprintf(json, sizeof json, "{\"ids\": [%" PRIu32 "]}", id);
        observed = observe_call(trial, "sprite.get", json, "sprites.0", out);
    }
    return observed;
}

static bool observe_events(Trial *trial, const msgpack_object_map *topics, Output *out) {
    output_map(out, topics->size);
    for (uint32_t i = 0; i < topics->size; i++) {
        output_value(out, &topics->ptr[i].key);
        if (!stage_take_events(trial->stage, trial->actor, trial->step->room.text,
                               text_or_empty(&topics->ptr[i].key), out, &trial->error))
            return false;
    }
    return true;
}

// Writes the value that the pattern is about.
static bool observe(Trial *trial, Expectation kind, const Value *pattern, Output *out) {
    const char *room = trial->step->room.text;
    switch (kind) {
    case EXPECT_ERROR:
        observe_error(&trial->reply.refusal, pattern, out);
        return true;
    case EXPECT_RESULT:
        output_value(out, trial->reply.body);
        return true;
    case EXPECT_CONTACTS:
        return stage_take_contacts(trial->stage, room, out, &trial->error);
    case EXPECT_TOUCHING:
        return stage_list_touching(trial->stage, room, out, &trial->error);
    case EXPECT_SPRITES:
        return observe_sprites(trial, pattern, out);
    case EXPECT_EVENTS:
        return observe_events(trial, &pattern->via.map, out);
    default:
        return observe_call(trial, "clock.get", "{}", kind == EXPECT_HASH ? "hash" : "", out);
    }
}

static void show_value(Output *out, const Value *value) {
    size_t start = out->size;
    json_write(out, value);
    if (!out->failed && out->size - start > SHOWN_MAX_BYTES) {
        size_t end = start + SHOWN_MAX_BYTES;
        while (!bytes_are_utf8((Bytes){(const char *)out->bytes + start, end - start}))
            end--;
        output_rewind(out, end);
        output_format(out, "...");
    }
    if (value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size > 2)
        output_format(out, " (%" PRIu32 " items)", value->via.array.size);
}

static void show_mismatch(Output *out, Expectation kind, Mismatch *mismatch) {
    error_add_field(&mismatch->place, EXPECTATION_NAMES[kind]);
    output_format(out, "  %s\n  expected: ", mismatch->place.message);
    show_value(out, mismatch->expected);
    if (mismatch->tolerance > 0)
        output_format(out, " within %g", mismatch->tolerance);
    output_format(out, "\n  actual:   %s", mismatch->is_missing ? "no such field in " : "");
    show_value(out, mismatch->actual);
    output_format(out, "\n");
}

static bool judge(Trial *trial, Expectation kind) {
    Document pattern = {0};
    Document actual = {0};
    Output out = {.heap = trial->stage->heap};
    Mismatch mismatch;
    bool met = resolve(trial, trial->step->expected[kind], &pattern) &&
               decode(trial, &out, observe(trial, kind, &pattern.value, &out), &actual);
    if (met && !pattern_match(&pattern.value, &actual.value, trial->step->tolerance, &mismatch)) {
        show_mismatch(&trial->difference, kind, &mismatch);
        met = false;
    }
    document_free(&pattern);
    document_free(&actual);
    return met;
}

static bool run_step(Trial *trial, const Step *step) {
    trial->step = step;
    trial->actor = &trial->stage->actors.items[step->client];
    trial->reply = (Received){0};
    bool passed = act(trial);
    for (Expectation kind = 0; passed && kind < EXPECT_COUNT; kind++)
        passed = !step->expected[kind] || judge(trial, kind);
    if (passed && step->save_as.size > 0) {
        if (array_push(trial->stage->heap, &trial->saved,
                       (SavedResult){step->save_as, trial->reply.document, trial->reply.body}))
            return true;
        passed = error_out_of_memory(&trial->error);
    }
    document_free(&trial->reply.document);
    return passed;
}

// `number` counts from 1, and is 0 for the creation of the first room.
static ExitStatus explain(Trial *trial, const Scenario *scenario, const char *path, size_t number,
                          Output *out) {
    const Step *step = trial->step;
    bool is_cut_off = trial->difference.size == 0 && trial->error.code == ERROR_UNAVAILABLE;
    if (number == 0)
        output_format(out, "%s: \"room\"", path);
    else
        output_format(out, "%s:%" PRIu32 ": step %zu", path, step->line, number);
    if (step->method.text[0])
        output_format(out, ", %s", step->method.text);
    if (scenario->clients.count > 0)
        output_format(out, ", client %s",
                      bytes_excerpt(text_or_empty(&scenario->clients.items[step->client])).text);
    if (trial->stage->rooms.count > 1)
        output_format(out, ", room %s", step->room.text);
    Received clock = {0};
    if (!is_cut_off &&
        stage_ask(trial->stage, step->room.text, "clock.get", "{}", &clock, &(Error){0})) {
        const Value *tick = lookup_field(clock.body, "tick");
        output_format(out, ", at tick %" PRIu64, tick ? tick->via.u64 : 0);
    }
    document_free(&clock.document);
    if (step->note.size > 0)
        output_format(out, ": %.*s", (int)step->note.size, step->note.start);
    output_format(out, "\n");
    output_raw(out, trial->difference.bytes, trial->difference.size);
    if (trial->difference.size == 0)
        output_format(out, "  %s\n", trial->error.message);
    return is_cut_off ? EXIT_BAD_USAGE : EXIT_CHECK_FAILED;
}

ExitStatus trial_run(const Scenario *scenario, const char *path, Stage *stage,
                     Output *explanation) {
    const Step opening = {
        .room = {SCENARIO_FIRST_ROOM}, .method = {"room.create"}, .args = scenario->room};
    Trial trial = {.stage = stage, .difference.heap = stage->heap};
    ExitStatus status = EXIT_OK;
    for (size_t number = 0; status == EXIT_OK && number <= scenario->steps.count; number++)
        if (!run_step(&trial, number == 0 ? &opening : &scenario->steps.items[number - 1]))
            status = explain(&trial, scenario, path, number, explanation);
    saved_results_free(&trial.saved);
    output_free(&trial.difference);
    return status;
}
