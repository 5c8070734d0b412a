#include "simulation/fixture.h"

#include "simulation/calls.h"
#include "simulation/checks/audit.h"
#include "simulation/faults/subprocess.h"

#include <stdio.h>

static void must_call(Harness *harness, const char *method, int room, const char *pairs) {
    require(!is_nil(harness_call(harness, method, room, pairs)), "the fixture's %s was refused",
            method);
}

static void sign_in(Harness *harness, Client *client) {
    client_connect(client, &harness->server, 1);
    client_ask(client, (Request){.method = "hello", .room = NO_ROOM},
               "'token': '" HARNESS_SECRET "'");
}

static void watch(Client *client, int room) {
    static const struct {
        ViewRequest view_request;
        const char *rate;
    } VIEWS[] = {
        {{.topic = TOPIC_CONTACTS, .is_packed = true}, ", 'every': 5"},
        {{TOPIC_CONTACTS, 1, .is_local = true, .filter = ", 'area': [-3, 0, 6, 2]"}, ""},
        {{.topic = TOPIC_SPRITES, .is_packed = true}, ", 'every': 5"},
        {{TOPIC_SPRITES, 1, .is_local = true, .filter = ", 'follow': 7, 'range': 2"}, ""},
        {{.topic = TOPIC_CLOCK}, ", 'every': 5"},
        {{.topic = TOPIC_TIMER}, ""},
    };
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++)
        client_subscribe(client, room, VIEWS[i].view_request, VIEWS[i].rate);
}

// Its recording holds a block of every kind.
static void play_and_close(Harness *harness, int room) {
    call_for_playground(harness_auditor(harness), room, ", 'paused': true");
    must_call(harness, "clock.step", room, "'ticks': 2");
    must_call(harness, "room.snapshot", room, "");
    must_call(harness, "clock.step", room, "'ticks': 5");
    Output pairs = {.heap = &test_heap};
    add_base64(&pairs, "'snapshot': ", output_bytes(&harness->shared.snapshot));
    output_raw(&pairs, "", 1);
    must_call(harness, "room.restore", room, (const char *)pairs.bytes);
    output_free(&pairs);
    must_call(harness, "clock.step", room, "");
    must_call(harness, "room.close", room, "");
}

void fixture_build(Harness *harness) {
    harness->settings = FAKE_SETTINGS;
    harness->settings.secret = bytes_of(HARNESS_SECRET);
    harness->settings.hello_timeout_ns = NS_PER_SECOND;
    harness->store_settings = (StoreSettings){4, 8000, .keep_bytes = 1 << 20};
    harness->reading_ns = 1000;
    harness_open(harness);
    play_and_close(harness, CLOSED_ROOM);
    RecordingName closed = harness->shared.recording_name;
    char pairs[200];
    snprintf(pairs, sizeof pairs, "'name': '%s'", closed.text);
    must_call(harness, "recording.read", NO_ROOM, pairs);
    snprintf(pairs, sizeof pairs, "'recording': {'name': '%s'}, 'play': true, 'paused': true",
             closed.text);
    must_call(harness, "room.create", PLAYBACK_ROOM, pairs);

    call_for_playground(harness_auditor(harness), BUSY_ROOM, ", 'paused': true, 'history': 4");
    harness_settle(harness);
    sign_in(harness, &harness->clients[CALLER]);
    sign_in(harness, &harness->clients[WATCHER]);
    watch(&harness->clients[WATCHER], BUSY_ROOM);
    harness_settle(harness);
    must_call(harness, "clock.step", BUSY_ROOM, "'ticks': 7");
    audit_wait_for_disk(harness);
    harness_verify_files(harness);
    harness->shared.recording_name = closed;
    harness->shared.may_lack_memory = true;
}
