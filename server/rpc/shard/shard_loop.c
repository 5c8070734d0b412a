#include "rpc/shard/shard_loop.h"

#include "rpc/shard/shard_client.h"

enum {
    // Ticks run for this long before calls and sockets get a turn,
    TICK_TURN_NS = 2 * NS_PER_MS,
    // or for up to this long, if the calls before them took more than their share.
    LONGEST_TICK_TURN_NS = 12 * NS_PER_MS,
    // Calls run for this long before sockets are read again,
    CALL_TURN_NS = NS_PER_MS,
    // and one client's for this long before another's.
    CLIENT_TURN_NS = NS_PER_MS / 4,
    // When both want all the time, ticks get this many times as much as calls.
    TICKS_PER_CALLS = 4,
};

static void begin_ticks(Turn *turn, int64_t now_ns) {
    int64_t owed_ns = turn->last_calls_ns > 2 * CALL_TURN_NS ? TICKS_PER_CALLS * turn->last_calls_ns
                                                             : TICK_TURN_NS;
    turn->start_ns = now_ns;
    turn->ticks_until_ns = now_ns + time_earlier(owed_ns, LONGEST_TICK_TURN_NS);
    turn->calls_start_ns = turn->calls_until_ns = 0;
}

static void begin_calls(Shard *shard, int64_t now_ns) {
    Turn *turn = &shard->turn;
    int64_t share_end_ns = now_ns + (now_ns - turn->start_ns) / TICKS_PER_CALLS;
    turn->calls_start_ns = now_ns;
    turn->calls_until_ns = time_later(
        share_end_ns, time_earlier(now_ns + CALL_TURN_NS, strand_table_due_ns(&shard->strands)));
}

// The first client that is ready keeps its place until its time is up.
static ShardClient *client_in_turn(Shard *shard, int64_t now_ns) {
    Turn *turn = &shard->turn;
    ShardClient *client = TAILQ_FIRST(&shard->ready);
    if (client == turn->client && now_ns < turn->client_until_ns)
        return client;
    if (client == turn->client) {
        client_end_turn(client);
        client = TAILQ_FIRST(&shard->ready);
    }
    turn->client = client;
    turn->client_until_ns = now_ns + CLIENT_TURN_NS;
    return client;
}

static Work *next_call(Shard *shard, int64_t now_ns) {
    Turn *turn = &shard->turn;
    for (; !TAILQ_EMPTY(&shard->ready) && now_ns <= turn->calls_until_ns;
         now_ns = host_now_ns(&shard->core->host)) {
        ShardClient *client = client_in_turn(shard, now_ns);
        Work *work = shard_client_next_work(
            client, time_earlier(turn->calls_until_ns, turn->client_until_ns));
        if (work)
            return work;
    }
    turn->last_calls_ns = now_ns - turn->calls_start_ns;
    turn->start_ns = 0;
    return NULL;
}

static Work *choose_work(Shard *shard) {
    Work *work = TAILQ_FIRST(&shard->submitted);
    if (work) {
        TAILQ_REMOVE(&shard->submitted, work, in_runnable);
        return work;
    }
    Turn *turn = &shard->turn;
    int64_t now_ns = host_now_ns(&shard->core->host);
    if (turn->start_ns == 0)
        begin_ticks(turn, now_ns);
    if (turn->calls_start_ns == 0) {
        if (now_ns <= turn->ticks_until_ns &&
            (work = strand_table_start_due(&shard->strands, now_ns)))
            return work;
        begin_calls(shard, now_ns);
    }
    return next_call(shard, now_ns);
}

Work *shard_next_work(Shard *shard) {
    Work *work = choose_work(shard);
    if (work) {
        work->is_running = true;
        work->is_woken = false;
    }
    return work;
}

void shard_run(Shard *shard) {
    for (Work *work; (work = shard_next_work(shard));) {
        work_run(work, &shard->scratch);
        work_finish(work, false);
    }
}

int64_t shard_deadline_ns(const Shard *shard) {
    bool is_idle = TAILQ_EMPTY(&shard->ready) && TAILQ_EMPTY(&shard->submitted);
    return is_idle ? strand_table_due_ns(&shard->strands) : 0;
}
