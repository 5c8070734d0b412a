#include "simulation/fixture.h"

#include "simulation/audit.h"
#include "simulation/calls.h"
#include "simulation/subprocess.h"

#include <openssl/hmac.h>
#include <stdio.h>

static void must_call(Rig *rig, const char *method, int room, const char *pairs) {
    require(!is_nil(rig_call(rig, method, room, pairs)), "the fixture's %s was refused", method);
}

static void sign_in(Rig *rig, Client *client) {
    client_connect(client, &rig->server, 1);
    client_ask(client, (Request){.method = "hello", .room = NO_ROOM}, "'token': '" RIG_SECRET "'");
}

static void watch(Client *client, int room) {
    static const struct {
        Wish wish;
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
        client_subscribe(client, room, VIEWS[i].wish, VIEWS[i].rate);
}

// Its recording holds a block of every kind.
static void play_and_close(Rig *rig, int room) {
    call_for_playground(rig_auditor(rig), room, ", 'paused': true");
    must_call(rig, "clock.step", room, "'ticks': 2");
    must_call(rig, "room.snapshot", room, "");
    must_call(rig, "clock.step", room, "'ticks': 5");
    Output pairs = {.heap = &test_heap};
    add_base64(&pairs, "'snapshot': ", output_bytes(&rig->commons.snapshot));
    output_raw(&pairs, "", 1);
    must_call(rig, "room.restore", room, (const char *)pairs.bytes);
    output_free(&pairs);
    must_call(rig, "clock.step", room, "");
    must_call(rig, "room.close", room, "");
}

void fixture_build(Rig *rig) {
    // OpenSSL sets itself up on first use, which is not a call's doing.
    unsigned char digest[EVP_MAX_MD_SIZE];
    HMAC(EVP_sha256(), "", 0, NULL, 0, digest, NULL);
    rig->settings = FAKE_SETTINGS;
    rig->settings.secret = bytes_of(RIG_SECRET);
    rig->settings.hello_timeout_ns = NS_PER_SECOND;
    rig->archive_settings = (ArchiveSettings){4, 8000, .keep_bytes = 1 << 20};
    rig->reading_ns = 1000;
    rig_open(rig);
    play_and_close(rig, CLOSED_ROOM);
    RecordingName closed = rig->commons.recording_name;
    char pairs[200];
    snprintf(pairs, sizeof pairs, "'name': '%s'", closed.text);
    must_call(rig, "recording.read", NO_ROOM, pairs);
    snprintf(pairs, sizeof pairs, "'recording': {'name': '%s'}, 'play': true, 'paused': true",
             closed.text);
    must_call(rig, "room.create", PLAYBACK_ROOM, pairs);

    call_for_playground(rig_auditor(rig), BUSY_ROOM, ", 'paused': true, 'history': 4");
    rig_settle(rig);
    sign_in(rig, &rig->clients[CALLER]);
    sign_in(rig, &rig->clients[WATCHER]);
    watch(&rig->clients[WATCHER], BUSY_ROOM);
    rig_settle(rig);
    must_call(rig, "clock.step", BUSY_ROOM, "'ticks': 7");
    audit_wait_for_disk(rig);
    rig_verify_files(rig);
    rig->commons.recording_name = closed;
    rig->commons.may_lack_memory = true;
}
