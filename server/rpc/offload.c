#include "rpc/offload.h"

#include "rpc/shard/client_state.h"

#include <assert.h>

enum {
    SLICE_NS = 50 * NS_PER_MS,
};

static void complete(Message *message) {
    Offload *offload = CONTAINER_OF(message, Offload, completion);
    Call *call = offload->call;
    offload->is_pending = false; // from here on the job may end, and free the offload
    client_wake(&call->work);
}

static void do_work(Task *task, RecordingStore *store) {
    (void)store;
    Offload *offload = CONTAINER_OF(task, Offload, task);
    offload->failed = !offload->work(offload->call, offload->call->job_state);
    shard_post(offload->call->shard, &offload->completion);
}

static void deliver(WriteAck *ack) {
    Offload *offload = CONTAINER_OF(ack, Offload, ack);
    shard_post(offload->call->shard, &offload->completion);
}

static void offload_begin(Offload *offload, Call *call, bool (*work)(Call *, void *)) {
    assert(!offload->is_pending && call->job->outlives_client);
    *offload = (Offload){.call = call,
                         .is_pending = true,
                         .work = work,
                         .task.run = do_work,
                         .ack.deliver = deliver,
                         .completion.handle = complete};
}

void offload_to_disk(Offload *offload, Call *call, bool (*work)(Call *, void *)) {
    RecordingStore *store = call->shard->core->store;
    offload_begin(offload, call, work);
    store->submit(store, &offload->task);
}

void offload_to_pool(Offload *offload, Call *call, bool (*work)(Call *, void *)) {
    const ComputePool *pool = &call->shard->core->pool;
    offload_begin(offload, call, work);
    if (pool->submit)
        pool->submit(pool->context, &offload->task);
    else
        do_work(&offload->task, NULL);
}

WriteAck *offload_await_ack(Offload *offload, Call *call) {
    offload_begin(offload, call, NULL);
    return &offload->ack;
}

int64_t offload_slice_end_ns(const Call *call) {
    return host_now_ns(&call->shard->core->host) + SLICE_NS;
}

bool offload_is_wanted(Call *call) {
    return !atomic_load(&call->client->session->is_leaving) || call_stop_as_left(call);
}
