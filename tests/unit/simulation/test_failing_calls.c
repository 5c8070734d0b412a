// Every method, with each of its allocations and disk operations failing in turn.
#include "rpc/methods.h"
#include "simulation/cases.h"
#include "simulation/checks/audit.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/fault_sweep.h"
#include "simulation/faults/subprocess.h"
#include "support/check.h"

// What a case comes to when nothing fails.
typedef struct Expected {
    uint64_t before, result, after, later;
} Expected;

static Harness harness;
static Expected *expected;

static uint64_t digest_of_rooms(void) {
    uint64_t digests[ROOM_COUNT];
    for (int room = 0; room < ROOM_COUNT; room++)
        digests[room] = room_digest(harness_room(&harness, room));
    return hash_words(digests, 0);
}

// Leaves out wall time, and how recording goes.
static uint64_t lasting_digest(const Value *value) {
    static const char *const FLEETING[] = {"fps",       "frame_ms",        "step_ms",
                                           "recording", "recording_error", NULL};
    uint64_t digest = 0;
    for (uint32_t i = 0; i < list_of(value).count; i++)
        digest = digest * 31 + lasting_digest(&list_of(value).items[i]);
    if (value->type != MSGPACK_OBJECT_MAP)
        return list_of(value).count > 0 ? digest : digest_of(value);
    for (uint32_t i = 0; i < value->via.map.size; i++) {
        const msgpack_object_kv *pair = &value->via.map.ptr[i];
        if (!value_choice(&pair->key, FLEETING, &(int){0}, &(Error){0}))
            digest = digest * 31 + lasting_digest(&pair->val);
    }
    return digest;
}

static void expect(const Attempt *attempt, uint64_t *wanted, uint64_t got, const char *otherwise) {
    if (attempt->nth == 0)
        *wanted = got;
    require(got == *wanted, "%s", otherwise);
}

static void check_refusal(const Attempt *attempt, const CallSpec *call, List error) {
    ErrorCode code = (ErrorCode)number_of(&error.items[0]);
    Excerpt message = bytes_excerpt(text_of(&error.items[1]));
    // The disk of the test needs memory too.
    require(attempt->nth > 0 && (code == ERROR_UNAVAILABLE ||
                                 (code == ERROR_LIMIT && attempt->resource == RESOURCE_MEMORY)),
            "refused with code %d: %s", code, message.text);
    // A step keeps the ticks that it finished, and the oracle has checked the one that failed.
    require(strcmp(call->method, "clock.step") == 0 || digest_of_rooms() == expected->before,
            "the refusal left a trace");
}

static void make_call(const Attempt *attempt, const CallSpec *call) {
    bool is_greeting = strcmp(call->method, "hello") == 0;
    Client *client = &harness.clients[is_greeting ? NEW_CLIENT : CALLER];
    attempt_begin(attempt);
    if (is_greeting)
        client_connect(client, &harness.server, 0);
    if (client->session)
        client_ask_for(client, call);
    harness_settle(&harness);
    attempt_end(attempt);

    if (client->session && !is_nil(client_error(client))) {
        check_refusal(attempt, call, list_of(client_error(client)));
        // A recorder that has failed stays so for a while.
        if (strcmp(call->method, "room.sync") == 0)
            return;
    } else if (client->session || digest_of_rooms() == expected->after) {
        if (client->session)
            expect(attempt, &expected->result, lasting_digest(client_result(client)),
                   "the result is wrong");
        return;
    } else {
        require(strcmp(call->method, "clock.step") == 0 || digest_of_rooms() == expected->before,
                "a call that got no answer was half done");
        client = harness_auditor(&harness);
    }
    client_ask_for(client, call);
    harness_settle(&harness);
    require(client->session && lasting_digest(client_result(client)) == expected->result,
            "the second try went wrong");
}

// Damage may show only later: in ticks, in views or on disk.
static void go_on(const Attempt *attempt, int room) {
    harness_call(&harness, "clock.pause", room, "");
    harness_call(&harness, "clock.step", room, "'ticks': 2");
    expect(attempt, &expected->later, digest_of_rooms(), "the room went on differently");
    audit_views(&harness);
    harness_call(&harness, "room.sync", room, "");
}

static void try_case(void *context) {
    const Attempt *attempt = context;
    const Case *subject = attempt->subject;
    if (subject->prelude.method) {
        client_ask_for(&harness.clients[CALLER], &subject->prelude);
        harness_settle(&harness);
    }
    if (attempt->nth == 0)
        expected->before = digest_of_rooms();
    make_call(attempt, &subject->call);
    expect(attempt, &expected->after, digest_of_rooms(), "the rooms are not as they should be");

    // A later sync would make good a promise that the call had no right to give.
    bool disk_is_lost = attempt->resource == RESOURCE_DISK && attempt->lasts && attempt->nth > 0;
    if (subject->call.room != NO_ROOM) {
        if (!disk_is_lost)
            go_on(attempt, subject->call.room);
        harness_stop(&harness, OUTAGE_POWER);
        harness_start(&harness);
    }
    harness_close(&harness);
}

TEST(every_method_has_a_case) {
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        size_t at = 0;
        while (at < CASE_COUNT && strcmp(CASES[at].call.method, METHODS[i].name) != 0)
            at++;
        if (at == CASE_COUNT)
            fail_msg("simulation/cases.c has no call of %s", METHODS[i].name);
    }
}

static size_t sweep_cases(Resource resource) {
    size_t tried = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        char name[64];
        snprintf(name, sizeof name, "case %zu, %s,", i, CASES[i].call.method);
        tried +=
            sweep((Attempt){&harness, &CASES[i], .resource = resource}, try_case, name, &wrong);
    }
    assert_int_equal(wrong, 0);
    print_message("%zu failed in turn\n", tried);
    return tried;
}

TEST(any_allocation_of_any_call_may_fail) {
    assert_true(sweep_cases(RESOURCE_MEMORY) > 1000);
}

TEST(any_disk_operation_of_any_call_may_fail) {
    assert_true(sweep_cases(RESOURCE_DISK) > 20);
}

int main(void) {
    static Coverage coverage;
    expected = subprocess_shared_memory(sizeof *expected);
    harness.shared.coverage = &coverage;
    fixture_build(&harness);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_has_a_case),
        cmocka_unit_test(any_allocation_of_any_call_may_fail),
        cmocka_unit_test(any_disk_operation_of_any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
