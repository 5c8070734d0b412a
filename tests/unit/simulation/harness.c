#include "simulation/harness.h"

#include "recording/verify.h"
#include "room/storage/recorder.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/alloc_faults.h"
#include "simulation/faults/subprocess.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdio.h>

enum {
    SETTLING_ROUNDS = 20000,
};

static void warm_up_openssl(void) {
    // OpenSSL sets itself up on first use, which is not a call's doing.
    unsigned char digest[EVP_MAX_MD_SIZE];
    HMAC(EVP_sha256(), "", 0, NULL, 0, digest, NULL);
    SHA256(NULL, 0, digest);
}

void harness_open(Harness *harness) {
    if (harness->settings.secret.size > 0)
        warm_up_openssl();
    harness->shared.snapshot.heap = harness->shared.recording.heap = &test_heap;
    for (int i = 0; i < CLIENT_COUNT; i++)
        harness->clients[i] = (Client){.shared = &harness->shared, .number = i};
    memory_disk_init(&harness->disk);
    oracle_start();
    harness_start(harness);
}

void harness_close(Harness *harness) {
    harness_stop(harness, OUTAGE_SIGNAL);
    oracle_free();
    memory_disk_free(&harness->disk);
    output_free(&harness->shared.snapshot);
    output_free(&harness->shared.recording);
    array_free(&harness->verified);
    if (alloc_live_blocks() > 0)
        OPENSSL_cleanup(); // its caches are no leak
    require(alloc_live_blocks() == 0, "%zu blocks have leaked", alloc_live_blocks());
}

Room *harness_room(const Harness *harness, int room) {
    return fake_room(&harness->server, ROOM_NAMES[room]);
}

// Returns whether a client still has something to send or to wait for, or has just read something.
static bool run_round(Harness *harness, bool reading_counts) {
    bool is_busy = false;
    for (Client *client = harness->clients; client < harness->clients + CLIENT_COUNT; client++)
        client_send(client, SIZE_MAX);
    AS_SERVER(fake_run_once(&harness->server));
    for (Client *client = harness->clients; client < harness->clients + CLIENT_COUNT; client++) {
        bool has_read = client_read(client, SIZE_MAX) > 0;
        is_busy |= (has_read && reading_counts) || client->pending.count + client->unsent.size > 0;
    }
    return is_busy;
}

void harness_settle(Harness *harness) {
    for (Client *client = harness->clients; client < harness->clients + CLIENT_COUNT; client++)
        if (client->has_endless_work)
            client_hang_up(client);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        bool all_paused = true;
        for (int room = 0; room < ROOM_COUNT; room++)
            all_paused &= !harness_room(harness, room) || harness_room(harness, room)->clock.paused;
        if (!run_round(harness, all_paused) && fake_deadline_ns(&harness->server) > 0 &&
            harness->server.core.job_count == 0)
            return;
    }
    for (Client *client = harness->clients; client < harness->clients + CLIENT_COUNT; client++)
        require(client->pending.count == 0, "request %u got no answer",
                client->pending.items[0].id);
    require(false, "the server never comes to rest");
}

void harness_wait(Harness *harness, int64_t time_ns) {
    FakeServer *server = &harness->server;
    for (int64_t end_ns = server->now_ns + time_ns; server->now_ns < end_ns;) {
        int64_t next_ns = fake_deadline_ns(server) < end_ns ? fake_deadline_ns(server) : end_ns;
        if (server->now_ns < next_ns)
            server->now_ns = next_ns;
        run_round(harness, false);
    }
}

Client *harness_auditor(Harness *harness) {
    Client *auditor = &harness->clients[AUDITOR];
    if (auditor->session)
        return auditor;
    client_connect(auditor, &harness->server, 0);
    Bytes secret = harness->settings.secret;
    if (secret.size > 0)
        harness_call(harness, "hello", NO_ROOM, "'token': '" HARNESS_SECRET "'");
    return auditor;
}

const Value *harness_call(Harness *harness, const char *method, int room, const char *pairs) {
    Client *auditor = harness_auditor(harness);
    client_ask(auditor, (Request){.method = method, .room = room}, "%s", pairs);
    harness_settle(harness);
    require(auditor->session, "the auditor was cut off");
    return client_result(auditor);
}

void harness_stop_faults(Harness *harness) {
    alloc_faults.last_failing = 0;
    harness->disk.last_failing = 0;
    harness->server.core.room_heap.limit_bytes = 0;
}

static void stop_server(Harness *harness) {
    for (int i = 0; i < CLIENT_COUNT; i++)
        client_hang_up(&harness->clients[i]);
    AS_SERVER(fake_stop(&harness->server));
    require(harness->disk.open_files == 0, "a file was left open");
}

static void stop_cleanly(Harness *harness) {
    for (int i = 0; i < CLIENT_COUNT; i++)
        client_hang_up(&harness->clients[i]);
    harness_settle(harness);
    bool is_recorded[ROOM_COUNT];
    for (int i = 0; i < ROOM_COUNT; i++)
        is_recorded[i] = recorded_state(harness_room(harness, i)) != 0;
    size_t failures = alloc_faults.failures + harness->disk.failures;
    stop_server(harness);
    // A recorder that has failed gets one last try, for which it needs memory and the disk.
    if (failures != alloc_faults.failures + harness->disk.failures ||
        harness->server.core.room_heap.limit_bytes > 0)
        return;
    for (int i = 0; i < ROOM_COUNT; i++)
        if (is_recorded[i])
            room_log_mark_durable(&oracle.rooms[i], oracle.rooms[i].states.count - 1);
}

void harness_stop(Harness *harness, Outage outage) {
    if (harness->shared.prints)
        fprintf(stderr, "outage of kind %d\n", outage);
    if (outage == OUTAGE_SIGNAL) {
        stop_cleanly(harness);
    } else {
        harness->disk.first_failing = harness->disk.operations + 1 + harness->dying_operations;
        harness->disk.last_failing = SIZE_MAX;
        stop_server(harness);
    }
    if (outage == OUTAGE_POWER)
        memory_disk_lose_power(&harness->disk, &harness->random);
    harness_stop_faults(harness);
}

bool harness_try_to_start(Harness *harness) {
    bool started;
    AS_SERVER(started = fake_start_with(&harness->server, &harness->settings));
    if (!started)
        return false;
    harness->server.reading_ns = harness->reading_ns;
    harness->server.prints_log = harness->shared.prints;
    AS_SERVER(started = fake_mount(&harness->server, &harness->disk.disk, harness->store_settings));
    if (started)
        AS_SERVER(fake_await_reopening(&harness->server));
    else
        stop_server(harness);
    return started;
}

static void verify(const MemoryFile *file) {
    Verification verification;
    VerifyOptions options = {.max_ticks = LIMIT_VERIFY_TICKS};
    verification_start(&verification, output_bytes(&file->bytes), &options, &test_heap,
                       backend_fastest());
    while (!verification.finished)
        verification_step(&verification);
    require(verification.verdict.ok, "%s does not verify: %s", file->name,
            verification.verdict.reason.message);
    verification_free(&verification);
}

void harness_verify_files(Harness *harness) {
    for (size_t i = 0; i < harness->disk.files.count; i++) {
        const MemoryFile *file = &harness->disk.files.items[i];
        require(i < harness->verified.count || array_push(&test_heap, &harness->verified, 0),
                "out of memory");
        uint64_t checksum = hash_bytes(file->bytes.bytes, file->bytes.size, 0);
        if (!file->name[0] || strchr(file->name, '~') || checksum == harness->verified.items[i])
            continue;
        verify(file);
        harness->verified.items[i] = checksum;
        harness->shared.coverage->files_verified++;
    }
}

void harness_start(Harness *harness) {
    require(harness_try_to_start(harness), "the server does not start");
    for (int i = 0; i < ROOM_COUNT; i++) {
        const Room *room = harness_room(harness, i);
        require(!room || room->clock.paused, "room %s came back running", ROOM_NAMES[i]);
        room_log_check_recovery(&oracle.rooms[i], room, ROOM_NAMES[i]);
        harness->shared.coverage->rooms_returned += room != NULL;
    }
    harness_verify_files(harness);
}
