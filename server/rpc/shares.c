#include "rpc/shares.h"

#include "rpc/auth/wall_guard.h"
#include "world/query/query.h"

enum {
    // A token is light while it holds less than this fraction of a room's waiting calls or timers.
    LIGHT_DIVISOR = 64,
    // A token at its limit can still make a small change that takes effect at once.
    SMALL_COMMAND_BYTES = 16 << 10,
    // Reads that take more CPU time than this may have a tenth of a running room's time,
    LONG_READ_NS = 20 * NS_PER_MS,
    TIME_SHARE_DIVISOR = 10,
    // and this much at once.
    BURST_NS = 200 * NS_PER_MS,
};

typedef struct QueueLease {
    CommandLease lease;
    Charge charge;
    atomic_size_t *count; // one of the account's
} QueueLease;

static void end_lease(CommandLease *lease) {
    QueueLease *held = CONTAINER_OF(lease, QueueLease, lease);
    atomic_fetch_sub(held->count, 1);
    charge_end(&held->charge);
    heap_free(held);
}

// Heavy tokens stop when half of something is taken, and light ones at seven eighths. So a greedy
// player leaves room for the other players, and all of them together for the secret.
static bool is_within_share(size_t taken, size_t limit, bool is_heavy) {
    return limit == 0 || taken < (is_heavy ? limit / 2 : limit / 8 * 7);
}

static bool lease(Call *call, Command *command, size_t bytes) {
    Account *account = rights_account(call->rights);
    const Heap *heap = &call->strand->heap;
    const Sim *sim = call->room->sim;
    atomic_size_t *count = command->waits ? &account->waiting_count : &account->timer_count;
    size_t taken = command->waits ? sim_waiting_count(sim) : sim_timer_count(sim);
    size_t limit = command->waits ? LIMIT_WAITING_CALLS : LIMIT_TIMERS;
    if (!is_within_share(taken, limit, atomic_load(count) >= limit / LIGHT_DIVISOR))
        return error_set(&call->error, ERROR_LIMIT,
                         "token: the room has %zu %s, and keeps the rest for others", taken,
                         command->waits ? "waiting calls" : "timers");
    // What waits must not take the memory that the room's ticks need.
    size_t held_bytes = atomic_load(&account->lasting_bytes) + bytes;
    if (!is_within_share(heap->used_bytes, heap->limit_bytes,
                         held_bytes > heap->limit_bytes / LIGHT_DIVISOR))
        return error_set(&call->error, ERROR_LIMIT,
                         "token: the room keeps the rest of its memory for others");
    QueueLease *held = heap_alloc(&call->shard->core->heap, 1, sizeof *held);
    if (!held)
        return error_out_of_memory(&call->error);
    *held = (QueueLease){{end_lease}, {.kind = CHARGE_LASTING}, count};
    atomic_fetch_add(count, 1);
    command->lease = &held->lease;
    return charge_try(&held->charge, account, sizeof *held + bytes, &call->error);
}

// A short message can stand for huge shapes, so a token's is read under a limit of its own. Only
// the strand's holder uses the room's heap, which makes it safe to lower that heap's limit
// meanwhile.
static Command *read_within_share(Call *call, CommandKind kind, const Account *account) {
    Heap *heap = &call->strand->heap;
    size_t room_limit = heap->limit_bytes;
    size_t spare = account_spare_bytes(account, CHARGE_CALL);
    size_t own_limit = heap->used_bytes + spare + SMALL_COMMAND_BYTES;
    bool is_lower = spare != SIZE_MAX && (room_limit == 0 || own_limit < room_limit);
    if (is_lower)
        heap->limit_bytes = own_limit;
    Command *command =
        command_read_as(rights_player(call->rights), kind, &call->args, call->room_name.text, heap);
    heap->limit_bytes = room_limit;
    if (!command && is_lower && error_is_out_of_memory(&call->error))
        account_refuse(account, &call->error);
    return command;
}

static bool is_within_rights(Call *call, const Command *command) {
    bool is_own = rights_player(call->rights) && command_has_player(command->kind);
    Sight sight = sight_of(call->room, rights_wall(call->rights));
    return (is_own || allow_command(rights_allow(call->rights), command, &call->error)) &&
           sight_admits_command(&sight, command, &call->error);
}

Command *share_read_command(Call *call, CommandKind kind) {
    const Account *account = rights_account(call->rights);
    const Heap *heap = &call->strand->heap;
    size_t bytes_before = heap->used_bytes;
    Command *command = read_within_share(call, kind, account);
    if (!command)
        return NULL;
    command_set_arrival(command, sim_now(call->room->sim));
    bool is_kept = command->waits || kind == COMMAND_TIMER_SET;
    if (is_within_rights(call, command) &&
        (!account || !is_kept || lease(call, command, heap->used_bytes - bytes_before)))
        return command;
    command_release(command);
    return NULL;
}

int64_t share_query_work(const Call *call) {
    return rights_account(call->rights) ? LIMIT_TOKEN_QUERY_WORK : LIMIT_QUERY_WORK;
}

static Account *account_of_read(const Call *call) {
    bool only_reads = call->method && call->method->effect == READS;
    return only_reads ? rights_account(call->rights) : NULL;
}

static bool holds_up_a_running_room(const Call *call) {
    const Room *room = call->strand ? call->strand->room : NULL;
    return room && !room->clock.paused;
}

bool share_admits_read(Call *call) {
    const Account *account = account_of_read(call);
    if (!account)
        return true;
    if (account_spare_bytes(account, CHARGE_TRAFFIC) == 0)
        return account_refuse(account, &call->error);
    int64_t owed_ns = atomic_load(&account->paid_ns) - host_now_ns(&call->shard->core->host);
    return owed_ns <= (int64_t)BURST_NS * TIME_SHARE_DIVISOR || !holds_up_a_running_room(call) ||
           error_set(&call->error, ERROR_LIMIT,
                     "token: its reads have held up running rooms for too long; try again later");
}

// A leaky bucket: `paid_ns` is when the token's share of time will have covered its long reads.
void share_note_slow_call(Call *call) {
    Account *account = account_of_read(call);
    // A job yields to the room's ticks by itself.
    if (!account || call->job || !holds_up_a_running_room(call))
        return;
    int64_t now_ns = host_now_ns(&call->shard->core->host);
    int64_t taken_ns = call->work.cpu_ns;
    if (taken_ns > LONG_READ_NS)
        atomic_store(&account->paid_ns, time_later(atomic_load(&account->paid_ns), now_ns) +
                                            taken_ns * TIME_SHARE_DIVISOR);
}
