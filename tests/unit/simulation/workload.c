#include "simulation/workload.h"

#include "simulation/calls.h"
#include "simulation/checks/audit.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/alloc_faults.h"
#include "simulation/tokens.h"

enum {
    EPOCHS = 6,
    STEPS_PER_EPOCH = 700,
};

// Each seed leaves out some kinds of trouble, so that the others go further.
typedef struct FaultPlan {
    bool memory, disk;
} FaultPlan;

static uint32_t below(Harness *harness, uint32_t bound) {
    return random_below(&harness->random, bound);
}

static bool one_in(Harness *harness, uint32_t count) {
    return below(harness, count) == 0;
}

// The greedy client alone may then lack memory, or be cut off.
static void give_out_tokens(Harness *harness) {
    CoreSettings *settings = &harness->settings;
    settings->secret = bytes_of(HARNESS_SECRET);
    settings->max_memory_bytes = 64 << 20;
    settings->max_token_bytes = 1 << 20;
    harness->shared.greedy_number = CLIENT_COUNT - 1;
}

static FaultPlan choose_settings(Harness *harness) {
    CoreSettings *settings = &harness->settings;
    *settings = FAKE_SETTINGS;
    settings->shard_count = 1 + below(harness, FAKE_MAX_SHARDS);
    settings->backend = backend_fastest();
    settings->max_views = 6 + below(harness, 20);
    settings->lag_bytes = 1024U << below(harness, 8);
    harness->shared.may_be_too_slow = one_in(harness, 4);
    settings->max_queue_bytes = harness->shared.may_be_too_slow ? 40000 : 1 << 30;
    harness->store_settings.checkpoint_ticks = 5 + below(harness, 60);
    harness->store_settings.segment_bytes = 2048U << below(harness, 8);
    harness->store_settings.keep_bytes = one_in(harness, 4) ? 8000 : 0;
    harness->reading_ns = 20000 + below(harness, 100000);
    FaultPlan faults = {.memory = one_in(harness, 3)};
    faults.disk = one_in(harness, 2);
    harness->shared.may_lack_memory = faults.memory;
    if (!faults.memory && !harness->shared.may_be_too_slow && one_in(harness, 2))
        give_out_tokens(harness);
    return faults;
}

static void say_all(Harness *harness, Client *client) {
    client->has_said_all = true;
    if (one_in(harness, 2) || session_read_capacity(client->session) == 0) {
        output_raw(&client->unsent, "\xc1", 1); // no msgpack value starts so
        return;
    }
    client_send(client, SIZE_MAX);
    AS_SERVER(session_end_input(client->session));
}

static void step_client(Harness *harness, Client *client) {
    if (!client->session) {
        client_connect(client, &harness->server, below(harness, harness->settings.shard_count));
        if (harness->shared.greedy_number != 0)
            call_for_token(client);
        for (int i = 0; client->session && i < 4; i++)
            call_for_view(client, (int)below(harness, ROOM_COUNT), &harness->random);
        return;
    }
    uint32_t pick = below(harness, 400);
    if (pick < 1 || (pick < 20 && client->has_endless_work)) {
        if (one_in(harness, 2) || client->has_said_all)
            client_hang_up(client);
        else
            say_all(harness, client);
    } else if (pick < 26) {
        client->is_stalled = one_in(harness, 3);
    } else if (pick < 150) {
        if (!client->has_said_all && client->number == harness->shared.greedy_number &&
            one_in(harness, 2))
            call_greedily(harness, client);
        else if (!client->has_said_all)
            call_at_random(harness, client);
    } else if (pick < 290) {
        client_send(client, one_in(harness, 3) ? 1 + below(harness, 40) : SIZE_MAX);
    } else if (!client->is_stalled) {
        client_read(client, one_in(harness, 3) ? 1 + below(harness, 4) : SIZE_MAX);
    }
}

static bool turns_out_slow(void *harness, const Work *work __attribute__((unused))) {
    return one_in(harness, 8);
}

// One of the server's threads gets a turn.
static void step_server(Harness *harness) {
    FakeServer *server = &harness->server;
    size_t shard = below(harness, harness->settings.shard_count);
    uint32_t pick = below(harness, 26);
    if (pick < 7) {
        for (uint32_t count = 1 + below(harness, 30); count > 0; count--)
            fake_deliver_message(server, shard);
    } else if (pick < 12) {
        fake_run_shard(server, shard, turns_out_slow, harness);
    } else if (pick >= 20) {
        size_t skipped = below(harness, 4);
        fake_run_away_work(server, skipped, one_in(harness, 4));
    } else if (pick < 15) {
        fake_run_disk_task(server);
    } else if (pick < 16) {
        fake_run_pool_task(server);
    } else if (pick < 17) {
        fake_run_once(server);
    } else {
        // The long gap is enough for a failed recorder to try again.
        server->now_ns +=
            one_in(harness, 20) ? 31LL * NS_PER_SECOND : below(harness, 40 * NS_PER_MS);
    }
}

static size_t length_of_trouble(Harness *harness) {
    return one_in(harness, 2) ? 0 : below(harness, 12);
}

static void inject_faults(Harness *harness, FaultPlan faults) {
    Heap *room_heap = &harness->server.core.room_heap;
    if (faults.disk && one_in(harness, 2)) {
        harness->disk.first_failing = harness->disk.operations + 1 + below(harness, 6);
        harness->disk.last_failing = harness->disk.first_failing + length_of_trouble(harness);
    } else if (faults.memory && one_in(harness, 4)) {
        room_heap->limit_bytes = room_heap->limit_bytes ? 0 : room_heap->used_bytes + 1;
    } else if (faults.memory) {
        alloc_faults.first_failing = alloc_faults.allocations + 1 + below(harness, 200);
        alloc_faults.last_failing = alloc_faults.first_failing + length_of_trouble(harness);
    }
}

static void run_epoch(Harness *harness, FaultPlan faults) {
    oracle.checks_side_effects = one_in(harness, 2);
    client_send(&harness->clients[AUDITOR], SIZE_MAX);
    for (int step = 0; step < STEPS_PER_EPOCH; step++) {
        uint32_t pick = below(harness, 100);
        if (pick < 1)
            inject_faults(harness, faults);
        else if (pick < 60)
            step_client(harness, &harness->clients[AUDITOR + 1 + below(harness, CLIENT_COUNT - 1)]);
        else
            AS_SERVER(step_server(harness));
    }
}

static void restart(Harness *harness) {
    harness->dying_operations = one_in(harness, 2) ? 0 : below(harness, 8);
    harness_stop(harness, (Outage)below(harness, OUTAGE_COUNT));
    harness_start(harness);
}

static void audit(Harness *harness) {
    harness_stop_faults(harness);
    audit_views(harness);
    if (one_in(harness, 4)) {
        audit_wait_for_disk(harness);
        restart(harness);
    }
    for (int room = 0; room < ROOM_COUNT; room++)
        if (one_in(harness, 2))
            harness_call(harness, "clock.resume", room, "");
}

void workload_run(void *context) {
    const Workload *workload = context;
    static Harness harness;
    harness.random.seed = workload->seed;
    harness.shared = (SharedState){.prints = workload->prints, .coverage = workload->coverage};
    FaultPlan faults = choose_settings(&harness);
    harness_open(&harness);
    call_for_playground(harness_auditor(&harness), 0, ", 'history': 3");
    harness_settle(&harness);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        if (epoch == EPOCHS - 1 && one_in(&harness, 4))
            client_ask(harness_auditor(&harness),
                       (Request){.method = "server.drain", .room = NO_ROOM}, "%s", "");
        run_epoch(&harness, faults);
        if (one_in(&harness, 4))
            restart(&harness);
        else
            audit(&harness);
    }
    restart(&harness);
    harness_close(&harness);
}
