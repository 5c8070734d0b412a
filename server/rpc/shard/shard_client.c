#include "rpc/shard/shard_client.h"

#include "rpc/shard/call_order.h"
#include "rpc/shard/member.h"

#include <assert.h>

static void on_notify(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, notify);
    atomic_store(&client->is_notified, false);
    members_request(client, MEMBER_CATCH_UP);
    Call *call;
    LIST_FOREACH(call, &client->begun, in_begun) {
        client_wake(&call->work);
    }
}

static void on_detach(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, detach);
    assert(STAILQ_EMPTY(&client->arrived) && LIST_EMPTY(&client->begun));
    client->is_detaching = true;
    members_request(client, MEMBER_LEAVE);
    client_detach_if_done(client);
}

ShardClient *shard_client_create(Session *session, Shard *shard, MessageHandler *on_answered,
                                 MessageHandler *on_detached) {
    ShardClient *client = heap_alloc(&shard->core->heap, 1, sizeof *client);
    if (!client)
        return NULL;
    *client = (ShardClient){.session = session,
                            .shard = shard,
                            .stop_jobs_ns = TIME_NEVER,
                            .notify.handle = on_notify,
                            .detach.handle = on_detach,
                            .on_answered = on_answered,
                            .on_detached = on_detached};
    STAILQ_INIT(&client->arrived);
    TAILQ_INIT(&client->runnable);
    return client;
}

void shard_client_notify(ShardClient *client) {
    if (!atomic_exchange(&client->is_notified, true))
        shard_post(client->shard, &client->notify);
}

void shard_client_post_detach(ShardClient *client) {
    shard_post(client->shard, &client->detach);
}

// New calls and begun ones have every other turn, so that neither a flood nor a job starves the
// other.
Work *shard_client_next_work(ShardClient *client, int64_t until_ns) {
    Call *call = STAILQ_FIRST(&client->arrived);
    Work *work = TAILQ_FIRST(&client->runnable);
    assert(call || work);
    if (call && (!work || client->prefers_arrivals)) {
        STAILQ_REMOVE_HEAD(&client->arrived, in_queue);
        work = call_begin(client, call);
    } else {
        TAILQ_REMOVE(&client->runnable, work, in_runnable);
        work->is_runnable = false;
    }
    if (STAILQ_EMPTY(&client->arrived) && TAILQ_EMPTY(&client->runnable))
        client_make_idle(client);
    return work && work->kind->start(work, until_ns) ? work : NULL;
}
