#include "rpc/shard_loop.h"

#include "room/room_loop.h"
#include "rpc/session/shard_client.h"

enum {
    // Ticks run for this long before calls and sockets get a turn.
    TICK_TURN_NS = 2 * NS_PER_MS,
    // Calls run for this long before sockets are read again,
    CALL_TURN_NS = NS_PER_MS,
    // and one client's for this long before another's.
    CLIENT_TURN_NS = NS_PER_MS / 4,
    // However far behind the ticks are, calls get this fraction of the time that those take.
    CALL_SHARE_DIVISOR = 4,
};

static int64_t earlier(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

void shard_run(Shard *shard) {
    const Host *host = &shard->core->host;
    int64_t start_ns = host_now_ns(host);
    room_loop_run(&shard->table, start_ns + TICK_TURN_NS);
    int64_t now_ns = host_now_ns(host);
    int64_t share_end_ns = now_ns + (now_ns - start_ns) / CALL_SHARE_DIVISOR;
    int64_t until_ns = earlier(now_ns + CALL_TURN_NS, room_loop_deadline_ns(&shard->table));
    if (until_ns < share_end_ns)
        until_ns = share_end_ns;
    while (!TAILQ_EMPTY(&shard->ready) && now_ns <= until_ns) {
        shard_client_take_turn(TAILQ_FIRST(&shard->ready),
                               earlier(until_ns, now_ns + CLIENT_TURN_NS));
        now_ns = host_now_ns(host);
    }
}

int64_t shard_deadline_ns(const Shard *shard) {
    return TAILQ_EMPTY(&shard->ready) ? room_loop_deadline_ns(&shard->table) : 0;
}
