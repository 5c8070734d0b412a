#include "simulation/harness.h"

#include "recording/verify.h"
#include "room/storage/recorder.h"
#include "simulation/alloc_faults.h"
#include "simulation/oracle.h"
#include "simulation/subprocess.h"

#include <openssl/crypto.h>
#include <stdio.h>

enum {
    SETTLING_ROUNDS = 20000,
};

void rig_open(Rig *rig) {
    rig->commons.snapshot.heap = rig->commons.recording.heap = &test_heap;
    for (int i = 0; i < CLIENT_COUNT; i++)
        rig->clients[i] = (Client){.commons = &rig->commons, .number = i};
    memory_disk_init(&rig->disk);
    witness_start();
    rig_start(rig);
}

void rig_close(Rig *rig) {
    rig_stop(rig, OUTAGE_SIGNAL);
    witness_free();
    memory_disk_free(&rig->disk);
    output_free(&rig->commons.snapshot);
    output_free(&rig->commons.recording);
    array_free(&rig->verified);
    if (scarcity_live_blocks() > 0)
        OPENSSL_cleanup(); // its caches are no leak
    require(scarcity_live_blocks() == 0, "%zu blocks have leaked", scarcity_live_blocks());
}

Room *rig_room(const Rig *rig, int room) {
    return fake_room(&rig->server, ROOM_NAMES[room]);
}

// Returns whether a client still has something to send or to wait for, or has just read something.
static bool run_round(Rig *rig, bool reading_counts) {
    bool is_busy = false;
    for (Client *client = rig->clients; client < rig->clients + CLIENT_COUNT; client++)
        client_send(client, SIZE_MAX);
    AS_SERVER(fake_run_once(&rig->server));
    for (Client *client = rig->clients; client < rig->clients + CLIENT_COUNT; client++) {
        bool has_read = client_read(client, SIZE_MAX) > 0;
        is_busy |= (has_read && reading_counts) || client->pending.count + client->unsent.size > 0;
    }
    return is_busy;
}

void rig_settle(Rig *rig) {
    for (Client *client = rig->clients; client < rig->clients + CLIENT_COUNT; client++)
        if (client->has_endless_work)
            client_hang_up(client);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        bool all_paused = true;
        for (int room = 0; room < ROOM_COUNT; room++)
            all_paused &= !rig_room(rig, room) || rig_room(rig, room)->pace.paused;
        if (!run_round(rig, all_paused) && fake_deadline_ns(&rig->server) > 0 &&
            rig->server.hub.job_count == 0)
            return;
    }
    for (Client *client = rig->clients; client < rig->clients + CLIENT_COUNT; client++)
        require(client->pending.count == 0, "request %u got no answer",
                client->pending.items[0].id);
    require(false, "the server never comes to rest");
}

void rig_wait(Rig *rig, int64_t time_ns) {
    FakeServer *server = &rig->server;
    for (int64_t end_ns = server->now_ns + time_ns; server->now_ns < end_ns;) {
        int64_t next_ns = fake_deadline_ns(server) < end_ns ? fake_deadline_ns(server) : end_ns;
        if (server->now_ns < next_ns)
            server->now_ns = next_ns;
        run_round(rig, false);
    }
}

Client *rig_auditor(Rig *rig) {
    Client *auditor = &rig->clients[AUDITOR];
    if (auditor->session)
        return auditor;
    client_connect(auditor, &rig->server, 0);
    Bytes secret = rig->settings.secret;
    if (secret.size > 0)
        rig_call(rig, "hello", NO_ROOM, "'token': '" RIG_SECRET "'");
    return auditor;
}

const Value *rig_call(Rig *rig, const char *method, int room, const char *pairs) {
    Client *auditor = rig_auditor(rig);
    client_ask(auditor, (Request){.method = method, .room = room}, "%s", pairs);
    rig_settle(rig);
    require(auditor->session, "the auditor was cut off");
    return client_result(auditor);
}

void rig_relent(Rig *rig) {
    scarcity.last_failing = 0;
    rig->disk.last_failing = 0;
    rig->server.hub.room_heap.limit_bytes = 0;
}

static void stop_server(Rig *rig) {
    for (int i = 0; i < CLIENT_COUNT; i++)
        client_hang_up(&rig->clients[i]);
    AS_SERVER(fake_stop(&rig->server));
    require(rig->disk.open_files == 0, "a file was left open");
}

static void stop_cleanly(Rig *rig) {
    for (int i = 0; i < CLIENT_COUNT; i++)
        client_hang_up(&rig->clients[i]);
    rig_settle(rig);
    bool is_recorded[ROOM_COUNT];
    for (int i = 0; i < ROOM_COUNT; i++)
        is_recorded[i] = recorded_state(rig_room(rig, i)) != 0;
    size_t failures = scarcity.failures + rig->disk.failures;
    stop_server(rig);
    // A recorder that has failed gets one last try, for which it needs memory and the disk.
    if (failures != scarcity.failures + rig->disk.failures ||
        rig->server.hub.room_heap.limit_bytes > 0)
        return;
    for (int i = 0; i < ROOM_COUNT; i++)
        if (is_recorded[i])
            chronicle_promise(&witness.rooms[i], witness.rooms[i].states.count - 1);
}

void rig_stop(Rig *rig, Outage outage) {
    if (rig->commons.prints)
        fprintf(stderr, "outage of kind %d\n", outage);
    if (outage == OUTAGE_SIGNAL) {
        stop_cleanly(rig);
    } else {
        rig->disk.first_failing = rig->disk.operations + 1 + rig->dying_operations;
        rig->disk.last_failing = SIZE_MAX;
        stop_server(rig);
    }
    if (outage == OUTAGE_POWER)
        memory_disk_lose_power(&rig->disk, &rig->random);
    rig_relent(rig);
}

bool rig_try_to_start(Rig *rig) {
    bool started;
    AS_SERVER(started = fake_start_with(&rig->server, &rig->settings));
    if (!started)
        return false;
    rig->server.reading_ns = rig->reading_ns;
    rig->server.prints_log = rig->commons.prints;
    AS_SERVER(started = fake_mount(&rig->server, &rig->disk.disk, rig->archive_settings));
    if (!started)
        stop_server(rig);
    return started;
}

static void verify(const MemoryFile *file) {
    Verification verification;
    Demands demands = {.max_ticks = LIMIT_VERIFY_TICKS};
    verification_start(&verification, output_bytes(&file->bytes), &demands, &test_heap,
                       backend_fastest());
    while (!verification.finished)
        verification_step(&verification);
    require(verification.verdict.ok, "%s does not verify: %s", file->name,
            verification.verdict.reason.message);
    verification_free(&verification);
}

void rig_verify_files(Rig *rig) {
    for (size_t i = 0; i < rig->disk.files.count; i++) {
        const MemoryFile *file = &rig->disk.files.items[i];
        require(i < rig->verified.count || array_push(&test_heap, &rig->verified, 0),
                "out of memory");
        uint64_t checksum = hash_bytes(file->bytes.bytes, file->bytes.size, 0);
        if (!file->name[0] || strchr(file->name, '~') || checksum == rig->verified.items[i])
            continue;
        verify(file);
        rig->verified.items[i] = checksum;
        rig->commons.tally->files_verified++;
    }
}

void rig_start(Rig *rig) {
    require(rig_try_to_start(rig), "the server does not start");
    for (int i = 0; i < ROOM_COUNT; i++) {
        const Room *room = rig_room(rig, i);
        require(!room || room->pace.paused, "room %s came back running", ROOM_NAMES[i]);
        chronicle_check_return(&witness.rooms[i], room, ROOM_NAMES[i]);
        rig->commons.tally->rooms_returned += room != NULL;
    }
    rig_verify_files(rig);
}
