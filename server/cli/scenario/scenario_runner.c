// A step acts, and then checks each expectation in the same way: observe the actual value as
// msgpack, fill saved results into the pattern, and match the two. So one matcher and one form of
// report serve every kind of expectation.
#include "cli/scenario/scenario_runner.h"

#include "cli/lookup.h"
#include "cli/scenario/deferred_calls.h"
#include "cli/scenario/negations.h"
#include "cli/scenario/observation.h"
#include "cli/scenario/pattern.h"
#include "cli/scenario/saved_results.h"
#include "cli/scenario/scenario_analysis.h"

#include <assert.h>
#include <inttypes.h>
#include <uv.h>

enum {
    // A longer value is cut short in a report.
    SHOWN_MAX_BYTES = 1500,
};

typedef struct Runner {
    const Scenario *scenario;
    ScenarioSession *session;
    SavedResults saved;
    NegationCheck negations;
    // The current step's state:
    const Step *step;
    ScenarioClient *client;
    Received reply;
    bool missed_contact; // that `until` waited for
    Output difference;   // lines that say how an expectation was not met; else see `error`
    Error error;
} Runner;

// Frees the output, which is decoded only if it was `written`.
static bool decode(Runner *runner, Output *out, bool written, Document *document) {
    bool decoded = written && (!out->failed || error_out_of_memory(&runner->error)) &&
                   document_from_msgpack(document, output_bytes(out), out->heap, &runner->error);
    output_free(out);
    return decoded;
}

// Puts saved results in the place of references to them.
static bool resolve(Runner *runner, const Value *value, Document *resolved) {
    Output out = {.heap = runner->session->heap};
    bool written = saved_results_fill_in(&runner->saved, value, &out, &runner->error);
    return decode(runner, &out, written, resolved);
}

static bool make_call(Runner *runner, const char *method, const Value *args) {
    Document resolved = {0};
    bool answered = (!args || resolve(runner, args, &resolved)) &&
                    scenario_session_call(runner->session, runner->client, runner->step->room.text,
                                          method, &resolved.value, &runner->reply, &runner->error);
    document_free(&resolved);
    const Error *refusal = &runner->reply.refusal;
    bool is_refused = refusal->code != ERROR_NONE;
    if (!answered || is_refused == (runner->step->expected[EXPECT_ERROR] != NULL))
        return answered;
    if (is_refused)
        output_format(&runner->difference, "  expected: success\n  actual:   error %d (%s): %s\n",
                      (int)refusal->code, error_code_text(refusal->code), refusal->message);
    else
        output_format(&runner->difference, "  expected: an error\n  actual:   success\n");
    return false;
}

static bool run_ticks(Runner *runner, uint32_t count) {
    msgpack_object_kv ticks = {
        {.type = MSGPACK_OBJECT_STR, .via.str = {sizeof "ticks" - 1, "ticks"}},
        {.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = count}};
    Value args = {.type = MSGPACK_OBJECT_MAP, .via.map = {1, &ticks}};
    document_free(&runner->reply.document);
    runner->reply = (Received){0};
    return make_call(runner, "clock.step", &args);
}

// Sets `found` if the pattern matches a contact that has come since the last look.
static bool look_for_contact(Runner *runner, const Value *pattern, bool *found) {
    Output out = {.heap = runner->session->heap};
    Document contacts = {0};
    bool peeked = scenario_session_peek_contacts(runner->session, runner->step->room.text, &out,
                                                 &runner->error);
    bool looked = decode(runner, &out, peeked, &contacts);
    for (uint32_t i = 0; looked && i < contacts.value.via.array.size; i++)
        *found |= pattern_match(pattern, &contacts.value.via.array.ptr[i], runner->step->tolerance,
                                &(Mismatch){0});
    document_free(&contacts);
    return looked;
}

static bool run_until_contact(Runner *runner) {
    Document pattern = {0};
    bool found = false;
    bool is_going =
        resolve(runner, runner->step->until, &pattern) &&
        (pattern_could_match(&runner->negations, &pattern.value, SUBJECT_CHANGE, &runner->error) ||
         error_in_field(&runner->error, "until")) &&
        look_for_contact(runner, &pattern.value, &(bool){false}); // earlier ones
    for (uint32_t tick = 0; is_going && !found && tick < runner->step->ticks; tick++)
        is_going = run_ticks(runner, 1) && look_for_contact(runner, &pattern.value, &found);
    runner->missed_contact = !found;
    document_free(&pattern);
    return is_going;
}

static bool act(Runner *runner) {
    const Step *step = runner->step;
    if (step->wait_seconds > 0)
        uv_sleep((unsigned)(step->wait_seconds * 1000));
    if (step->method.text[0])
        return make_call(runner, step->method.text, step->args);
    return step->until ? run_until_contact(runner)
                       : step->ticks == 0 || run_ticks(runner, step->ticks);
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

static bool check_negations(Runner *runner, Expectation kind, const Value *pattern,
                            const Value *actual) {
    static const PatternSubject subjects[EXPECT_COUNT] = {[EXPECT_CONTACTS] = SUBJECT_CHANGES,
                                                          [EXPECT_TOUCHING] = SUBJECT_TOUCHING,
                                                          [EXPECT_EVENTS] = SUBJECT_EVENTS,
                                                          [EXPECT_HASH] = SUBJECT_HASH};
    if (negations_check(&runner->negations, pattern, actual, subjects[kind], &runner->error))
        return true;
    error_add_field(&runner->error, EXPECTATION_NAMES[kind]);
    output_format(&runner->difference,
                  "  this $not could never have matched, so it tests nothing\n  %s\n",
                  runner->error.message);
    return false;
}

// Fails if the room has had more failures than `allowed`, and forgets them.
static bool check_failures(Runner *runner, const char *room, size_t allowed) {
    Output out = {.heap = runner->session->heap};
    Document failures = {0};
    bool taken = scenario_session_take_failures(runner->session, room, &out, &runner->error);
    bool passed =
        decode(runner, &out, taken, &failures) && failures.value.via.array.size <= allowed;
    if (failures.value.via.array.size > allowed) {
        const Value *first = &failures.value.via.array.ptr[0];
        Bytes timer = text_or_empty(lookup_field(first, "timer"));
        const char *what = lookup_field(first, "handler") ? "a script's handler failed"
                           : timer.size > 0               ? "a timer's call was refused"
                                                          : "a waiting call was refused";
        output_format(&runner->difference,
                      "  %s, and no step expects that in \"failures\"\n  actual:   ", what);
        show_value(&runner->difference, &failures.value);
        output_format(&runner->difference, "\n");
    }
    document_free(&failures);
    return passed;
}

// A failure that no step is going to look at ends the scenario at once, as a refused call does.
static bool check_unexpected_failures(Runner *runner, size_t first_step) {
    for (size_t i = 0; i < runner->session->rooms.count; i++) {
        const char *room = runner->session->rooms.items[i].name.text;
        if (!scenario_expects_failures(runner->scenario, first_step, room) &&
            !check_failures(runner, room, 0))
            return false;
    }
    return true;
}

static bool check_contact_came(Runner *runner) {
    if (!runner->missed_contact)
        return true;
    output_format(&runner->difference, "  until:\n  expected: ");
    show_value(&runner->difference, runner->step->until);
    output_format(&runner->difference, "\n  actual:   no such contact in %" PRIu32 " ticks\n",
                  runner->step->ticks);
    return false;
}

static bool evaluate_expectation(Runner *runner, Expectation kind) {
    Document pattern = {0};
    Document actual = {0};
    Output out = {.heap = runner->session->heap};
    Mismatch mismatch;
    const Observation of = {runner->session, runner->client, runner->step->room.text,
                            &runner->reply, &runner->error};
    bool met = resolve(runner, runner->step->expected[kind], &pattern) &&
               decode(runner, &out, observe(&of, kind, &pattern.value, &out), &actual);
    if (met && !pattern_match(&pattern.value, &actual.value, runner->step->tolerance, &mismatch)) {
        show_mismatch(&runner->difference, kind, &mismatch);
        met = false;
    }
    met = met && check_negations(runner, kind, &pattern.value, &actual.value);
    // The client may have subscribed too late to see them all.
    const Value *seen = kind == EXPECT_EVENTS ? lookup_field(&actual.value, "error") : NULL;
    met = met && (!seen || check_failures(runner, runner->step->room.text, seen->via.array.size));
    document_free(&pattern);
    document_free(&actual);
    return met;
}

// `index` is that of the step, or of the first one for the creation of the first room.
static bool run_step(Runner *runner, const Step *step, size_t index) {
    assert(step->client < runner->session->clients.count);
    runner->step = step;
    runner->client = &runner->session->clients.items[step->client];
    runner->reply = (Received){0};
    bool passed =
        act(runner) && check_unexpected_failures(runner, index) && check_contact_came(runner);
    for (Expectation kind = 0; passed && kind < EXPECT_COUNT; kind++)
        passed = !step->expected[kind] || evaluate_expectation(runner, kind);
    if (passed && step->save_as.size > 0) {
        if (array_push(runner->session->heap, &runner->saved,
                       (SavedResult){step->save_as, runner->reply.document, runner->reply.body}))
            return true;
        passed = error_out_of_memory(&runner->error);
    }
    document_free(&runner->reply.document);
    return passed;
}

// Calls that could not be tried are no failure, and get a line in `remarks`.
static bool check_deferred_calls(Runner *runner, const char *room, Output *remarks) {
    Received saved;
    DeferredOutcome outcome = {0};
    Error error;
    bool tried =
        scenario_session_query(runner->session, room, "room.snapshot", "{}", &saved, &error) &&
        deferred_calls_try(text_or_empty(lookup_field(saved.body, "snapshot")),
                           runner->session->heap, &outcome, &error);
    document_free(&saved.document);
    Document refusals = {0};
    bool is_refused = tried && outcome.refusal_count > 0;
    if (is_refused && decode(runner, &outcome.refusals, true, &refusals)) {
        output_format(
            &runner->difference,
            "  a call in room %s had not come due at the end, and would be refused at tick "
            "%" PRIu64 "\n  actual:   ",
            room, outcome.tick);
        show_value(&runner->difference, &refusals.value);
        output_format(&runner->difference, "\n");
    } else if (tried && outcome.has_untried) {
        output_format(remarks,
                      "room %s has a call that is not due by tick %" PRIu64 ", and was not tried\n",
                      room, outcome.tick);
    } else if (!tried && error.code != ERROR_NOT_FOUND) { // a step may have closed the room
        output_format(remarks, "room %s: calls that had not come due were not tried: %s\n", room,
                      error.message);
    }
    document_free(&refusals);
    output_free(&outcome.refusals);
    return !is_refused;
}

static ExitStatus explain(Runner *runner, const char *path, Output *out) {
    const Scenario *scenario = runner->scenario;
    const Step *step = runner->step;
    bool is_cut_off = runner->difference.size == 0 && runner->error.code == ERROR_UNAVAILABLE;
    if (step->number == 0)
        output_format(out, "%s: \"room\"", path);
    else
        output_format(out, "%s:%" PRIu32 ": step %" PRIu32,
                      step->included_from ? step->included_from : path, step->line, step->number);
    if (step->method.text[0])
        output_format(out, ", %s", step->method.text);
    if (scenario->clients.count > 0)
        output_format(out, ", client %s",
                      bytes_excerpt(text_or_empty(&scenario->clients.items[step->client])).text);
    if (runner->session->rooms.count > 1)
        output_format(out, ", room %s", step->room.text);
    Received clock = {0};
    if (!is_cut_off && scenario_session_query(runner->session, step->room.text, "clock.get", "{}",
                                              &clock, &(Error){0})) {
        const Value *tick = lookup_field(clock.body, "tick");
        output_format(out, ", at tick %" PRIu64, tick ? tick->via.u64 : 0);
    }
    document_free(&clock.document);
    if (step->note.size > 0)
        output_format(out, ": %.*s", (int)step->note.size, step->note.start);
    output_format(out, "\n");
    output_raw(out, runner->difference.bytes, runner->difference.size);
    if (runner->difference.size == 0)
        output_format(out, "  %s\n", runner->error.message);
    return is_cut_off ? EXIT_BAD_USAGE : EXIT_CHECK_FAILED;
}

ExitStatus scenario_run(const Scenario *scenario, const char *path, ScenarioSession *session,
                        Output *explanation) {
    const Step opening = {
        .room = {SCENARIO_FIRST_ROOM}, .method = {"room.create"}, .args = scenario->room};
    U32Array ids = {0};
    Runner runner = {
        .scenario = scenario,
        .session = session,
        .negations = {scenario,
                      scenario_list_sprite_ids(scenario, session->heap, &ids) ? &ids : NULL,
                      session->heap},
        .difference.heap = session->heap,
    };
    bool passed = run_step(&runner, &opening, 0);
    for (size_t i = 0; passed && i < scenario->steps.count; i++)
        passed = run_step(&runner, &scenario->steps.items[i], i);
    for (size_t i = 0; passed && i < session->rooms.count; i++) {
        const char *room = session->rooms.items[i].name.text;
        passed = !scenario_defers_calls(scenario, room) ||
                 check_deferred_calls(&runner, room, explanation);
    }
    ExitStatus status = passed ? EXIT_OK : explain(&runner, path, explanation);
    array_free(&ids);
    saved_results_free(&runner.saved);
    output_free(&runner.difference);
    return status;
}
