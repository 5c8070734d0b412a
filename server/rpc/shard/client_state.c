#include "rpc/shard/client_state.h"

enum {
    // After slow work, this many pieces must be quick before the next is expected to be.
    PROBATION_PIECES = 32,
};

static void client_make_ready(ShardClient *client) {
    if (!client->is_ready)
        TAILQ_INSERT_TAIL(&client->shard->ready, client, in_ready);
    client->is_ready = true;
}

void client_make_idle(ShardClient *client) {
    if (client->is_ready)
        TAILQ_REMOVE(&client->shard->ready, client, in_ready);
    client->is_ready = false;
}

void client_end_turn(ShardClient *client) {
    client_make_idle(client);
    client_make_ready(client);
    client->prefers_arrivals = !client->prefers_arrivals;
}

static void on_call(Message *message) {
    Call *call = CONTAINER_OF(message, Call, message);
    STAILQ_INSERT_TAIL(&call->client->arrived, call, in_queue);
    client_make_ready(call->client);
}

void client_post_call(ShardClient *client, Call *call) {
    call->client = client;
    call->shard = client->shard;
    call->message.handle = on_call;
    shard_post(client->shard, &call->message);
}

void client_wake(Work *work) {
    work->is_woken = true;
    if (work->is_running || work->is_runnable)
        return;
    work->is_runnable = true;
    TAILQ_INSERT_TAIL(&work->client->runnable, work, in_runnable);
    client_make_ready(work->client);
}

bool client_may_watch(const ShardClient *client, const char *room) {
    return !client->has_new_rights ||
           (client->new_rights && rights_cover_room(client->new_rights, room));
}

void client_detach_if_done(ShardClient *client) {
    if (!client->is_detaching || !LIST_EMPTY(&client->members))
        return;
    client_make_idle(client);
    rights_release(client->new_rights);
    client->detach.handle = client->on_detached;
    shard_post(client->session->home, &client->detach);
}

bool client_expects_slow(const Work *work) {
    return atomic_load(work->probation) > 0;
}

void client_note_slow(Work *work) {
    atomic_store(work->probation, PROBATION_PIECES);
}

void client_note_pace(Work *work, bool was_slow) {
    if (was_slow)
        client_note_slow(work);
    else if (client_expects_slow(work))
        atomic_fetch_sub(work->probation, 1);
}
