#include "simulation/workload.h"

#include "simulation/alloc_faults.h"
#include "simulation/audit.h"
#include "simulation/calls.h"
#include "simulation/oracle.h"

enum {
    CHAPTERS = 6,
    STEPS_PER_CHAPTER = 700,
};

// Each seed leaves out some kinds of trouble, so that the others go further.
typedef struct Troubles {
    bool memory, disk;
} Troubles;

static uint32_t below(Rig *rig, uint32_t bound) {
    return random_below(&rig->random, bound);
}

static bool one_in(Rig *rig, uint32_t count) {
    return below(rig, count) == 0;
}

static Troubles choose_settings(Rig *rig) {
    HubSettings *settings = &rig->settings;
    *settings = FAKE_SETTINGS;
    settings->shard_count = 1 + below(rig, FAKE_MAX_SHARDS);
    settings->backend = backend_fastest();
    settings->max_views = 6 + below(rig, 20);
    settings->lag_bytes = 1024U << below(rig, 8);
    rig->commons.may_be_too_slow = one_in(rig, 4);
    settings->max_queue_bytes = rig->commons.may_be_too_slow ? 40000 : 1 << 30;
    rig->archive_settings.checkpoint_ticks = 5 + below(rig, 60);
    rig->archive_settings.segment_bytes = 2048U << below(rig, 8);
    rig->archive_settings.keep_bytes = one_in(rig, 4) ? 8000 : 0;
    rig->reading_ns = 20000 + below(rig, 100000);
    Troubles troubles = {.memory = one_in(rig, 3)};
    troubles.disk = one_in(rig, 2);
    rig->commons.may_lack_memory = troubles.memory;
    return troubles;
}

static void say_all(Rig *rig, Client *client) {
    client->has_said_all = true;
    if (one_in(rig, 2)) {
        output_raw(&client->unsent, "\xc1", 1); // no msgpack value starts so
        return;
    }
    client_send(client, SIZE_MAX);
    AS_SERVER(session_end_input(client->session));
}

static void step_client(Rig *rig, Client *client) {
    if (!client->session) {
        client_connect(client, &rig->server, below(rig, rig->settings.shard_count));
        for (int i = 0; client->session && i < 4; i++)
            call_for_view(client, (int)below(rig, ROOM_COUNT), &rig->random);
        return;
    }
    uint32_t pick = below(rig, 400);
    if (pick < 1 || (pick < 20 && client->has_endless_work)) {
        if (one_in(rig, 2) || client->has_said_all)
            client_hang_up(client);
        else
            say_all(rig, client);
    } else if (pick < 26) {
        client->is_stalled = one_in(rig, 3);
    } else if (pick < 150) {
        if (!client->has_said_all)
            call_at_random(rig, client);
    } else if (pick < 290) {
        client_send(client, one_in(rig, 3) ? 1 + below(rig, 40) : SIZE_MAX);
    } else if (!client->is_stalled) {
        client_read(client, one_in(rig, 3) ? 1 + below(rig, 4) : SIZE_MAX);
    }
}

// One of the server's threads gets a turn.
static void step_server(Rig *rig) {
    FakeServer *server = &rig->server;
    size_t shard = below(rig, rig->settings.shard_count);
    uint32_t pick = below(rig, 20);
    if (pick < 7) {
        for (uint32_t count = 1 + below(rig, 30); count > 0; count--)
            fake_open_letter(server, shard);
    } else if (pick < 12) {
        shard_run(&server->hub.shards[shard]);
    } else if (pick < 15) {
        fake_run_disk_chore(server);
    } else if (pick < 16) {
        fake_run_helper_chore(server);
    } else if (pick < 17) {
        fake_run_once(server);
    } else {
        // The long gap is enough for a failed recorder to try again.
        server->now_ns += one_in(rig, 20) ? 31LL * NS_PER_SECOND : below(rig, 40 * NS_PER_MS);
    }
}

static size_t length_of_trouble(Rig *rig) {
    return one_in(rig, 2) ? 0 : below(rig, 12);
}

static void make_trouble(Rig *rig, Troubles troubles) {
    Heap *room_heap = &rig->server.hub.room_heap;
    if (troubles.disk && one_in(rig, 2)) {
        rig->disk.first_failing = rig->disk.operations + 1 + below(rig, 6);
        rig->disk.last_failing = rig->disk.first_failing + length_of_trouble(rig);
    } else if (troubles.memory && one_in(rig, 4)) {
        room_heap->limit_bytes = room_heap->limit_bytes ? 0 : room_heap->used_bytes + 1;
    } else if (troubles.memory) {
        scarcity.first_failing = scarcity.allocations + 1 + below(rig, 200);
        scarcity.last_failing = scarcity.first_failing + length_of_trouble(rig);
    }
}

static void run_chapter(Rig *rig, Troubles troubles) {
    witness.looks_for_traces = one_in(rig, 2);
    client_send(&rig->clients[AUDITOR], SIZE_MAX);
    for (int step = 0; step < STEPS_PER_CHAPTER; step++) {
        uint32_t pick = below(rig, 100);
        if (pick < 1)
            make_trouble(rig, troubles);
        else if (pick < 60)
            step_client(rig, &rig->clients[AUDITOR + 1 + below(rig, CLIENT_COUNT - 1)]);
        else
            AS_SERVER(step_server(rig));
    }
}

static void restart(Rig *rig) {
    rig->dying_operations = one_in(rig, 2) ? 0 : below(rig, 8);
    rig_stop(rig, (Outage)below(rig, OUTAGE_COUNT));
    rig_start(rig);
}

static void audit(Rig *rig) {
    rig_relent(rig);
    audit_views(rig);
    if (one_in(rig, 4)) {
        audit_wait_for_disk(rig);
        restart(rig);
    }
    for (int room = 0; room < ROOM_COUNT; room++)
        if (one_in(rig, 2))
            rig_call(rig, "clock.resume", room, "");
}

void story_run(void *context) {
    const Story *story = context;
    static Rig rig;
    rig.random.seed = story->seed;
    rig.commons = (Commons){.prints = story->prints, .tally = story->tally};
    Troubles troubles = choose_settings(&rig);
    rig_open(&rig);
    call_for_playground(rig_auditor(&rig), 0, ", 'history': 3");
    rig_settle(&rig);
    for (int chapter = 0; chapter < CHAPTERS; chapter++) {
        if (chapter == CHAPTERS - 1 && one_in(&rig, 4))
            client_ask(rig_auditor(&rig), (Request){.method = "server.drain", .room = NO_ROOM},
                       "%s", "");
        run_chapter(&rig, troubles);
        if (one_in(&rig, 4))
            restart(&rig);
        else
            audit(&rig);
    }
    restart(&rig);
    rig_close(&rig);
}
