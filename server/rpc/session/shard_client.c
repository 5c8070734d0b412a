#include "rpc/session/shard_client.h"

#include "rpc/methods.h"
#include "rpc/session/outbox.h"

#include <assert.h>

enum {
    // A client that has only finished sending looks like one that has left, and still gets the
    // answers to work as short as this.
    LEAVING_GRACE_NS = 50 * NS_PER_MS,
};

static int64_t now_ns(const ShardClient *client) {
    return host_now_ns(&client->shard->core->host);
}

static void make_ready(ShardClient *client) {
    if (!client->is_ready)
        TAILQ_INSERT_TAIL(&client->shard->ready, client, in_ready);
    client->is_ready = true;
}

static void make_idle(ShardClient *client) {
    if (client->is_ready)
        TAILQ_REMOVE(&client->shard->ready, client, in_ready);
    client->is_ready = false;
}

void call_wake(Call *call) {
    call->is_waiting = false;
    make_ready(call->client);
}

static void send_packet(Listener *listener, Packet *packet) {
    outbox_send(CONTAINER_OF(listener, ShardClient, listener)->session, packet);
}

static bool is_behind(Listener *listener) {
    ShardClient *client = CONTAINER_OF(listener, ShardClient, listener);
    return outbox_is_over(client->session, client->shard->core->settings.lag_bytes);
}

static void on_notify(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, notify);
    atomic_store(&client->is_notified, false);
    listener_catch_up(&client->listener);
    Call *call;
    STAILQ_FOREACH(call, &client->jobs, in_queue) {
        call_wake(call);
    }
}

static void on_detach(Message *message) {
    ShardClient *client = CONTAINER_OF(message, ShardClient, detach);
    assert(STAILQ_EMPTY(&client->calls) && STAILQ_EMPTY(&client->jobs));
    make_idle(client);
    listener_leave(&client->listener, NULL, NULL);
    rights_release(client->new_rights);
    client->detach.handle = client->on_detached;
    shard_post(client->session->home, &client->detach);
}

static void open_call(Message *message) {
    Call *call = CONTAINER_OF(message, Call, message);
    STAILQ_INSERT_TAIL(&call->client->calls, call, in_queue);
    make_ready(call->client);
}

ShardClient *shard_client_create(Session *session, Shard *shard, MessageHandler *on_answered,
                                 MessageHandler *on_detached) {
    ShardClient *client = heap_alloc(&shard->core->heap, 1, sizeof *client);
    if (!client)
        return NULL;
    *client = (ShardClient){.listener = {.send = send_packet,
                                         .is_behind = is_behind,
                                         .view_count = &session->view_count,
                                         .max_views = shard->core->settings.max_views},
                            .session = session,
                            .shard = shard,
                            .stop_jobs_ns = TIME_NEVER,
                            .notify.handle = on_notify,
                            .detach.handle = on_detach,
                            .on_answered = on_answered,
                            .on_detached = on_detached};
    STAILQ_INIT(&client->calls);
    STAILQ_INIT(&client->jobs);
    return client;
}

void shard_client_post_call(ShardClient *client, Call *call) {
    call->client = client;
    call->shard = client->shard;
    call->message.handle = open_call;
    shard_post(client->shard, &call->message);
}

void shard_client_notify(ShardClient *client) {
    if (!atomic_exchange(&client->is_notified, true))
        shard_post(client->shard, &client->notify);
}

void shard_client_post_detach(ShardClient *client) {
    shard_post(client->shard, &client->detach);
}

static Packet *write_refusal(Call *call) {
    Output *space = &call->shard->reply_space;
    metric_add(&call->shard->table.metrics, METRIC_REFUSALS, 1);
    host_log(&call->shard->core->host, LOG_DEBUG, "call refused", "peer",
             call->client->session->peer.text, "method", bytes_excerpt(call->method_name).text,
             "cause", error_code_text(call->error.code));
    if (call->wants_reply)
        return packet_refusal(space, &call->id, &call->error);
    PacketBuilder event = builder_event(space, "error");
    builder_add_error(&event, call->method_name, &call->error);
    const Room *room =
        call->room ? room_table_find(&call->shard->table, call->room_name.text) : NULL;
    if (room) {
        output_string(builder_key(&event, "room"), room->name.text);
        output_uint(builder_key(&event, "tick"), sim_now(room->sim));
    }
    return builder_finish(&event);
}

static Packet *write_result(Call *call) {
    Packet *packet = builder_finish(call_result(call));
    // A call that took effect must not be answered with an error.
    if (packet || call->method->effect == ACTS)
        return packet;
    error_write_out_of_memory(&call->error);
    return write_refusal(call);
}

static void answer(Call *call, bool succeeded) {
    if (call->job && call->job->finish)
        call->job->finish(call->job_state);
    if (call->job)
        atomic_fetch_sub(&call->shard->core->job_count, 1);
    heap_free(call->job_state);
    metric_add(&call->shard->table.metrics, METRIC_CALLS, 1);
    if (!succeeded || call->wants_reply) {
        Packet *packet = succeeded ? write_result(call) : write_refusal(call);
        outbox_send(call->client->session, packet);
        packet_release(packet);
    }
    call->message.handle = call->client->on_answered;
    shard_post(call->client->session->home, &call->message);
}

static bool jobs_must_stop(ShardClient *client, bool has_grace) {
    if (!atomic_load_explicit(&client->session->is_leaving, memory_order_relaxed))
        return false;
    if (client->stop_jobs_ns == TIME_NEVER)
        client->stop_jobs_ns = now_ns(client) + LEAVING_GRACE_NS;
    return !has_grace || now_ns(client) >= client->stop_jobs_ns;
}

static bool refuse_as_left(Call *call) {
    return error_set(&call->error, ERROR_UNAVAILABLE, "stopped, because the client is leaving");
}

bool call_stop_as_left(Call *call) {
    call->client->stopped_a_job = true;
    return refuse_as_left(call);
}

// Runs a job that is in no queue. It ends, or goes to the back of the client's `jobs`.
static void run_job(ShardClient *client, Call *call, int64_t until_ns) {
    JobStatus status;
    do
        status = call->job->run(call, call->job_state);
    while (status == JOB_BUSY && now_ns(client) < until_ns);
    bool goes_on = status == JOB_BUSY || status == JOB_WAITING;
    if (goes_on && !call->job->outlives_client && jobs_must_stop(client, status == JOB_BUSY)) {
        goes_on = call_stop_as_left(call);
    }
    if (goes_on) {
        call->is_waiting = status == JOB_WAITING;
        STAILQ_INSERT_TAIL(&client->jobs, call, in_queue);
        return;
    }
    STAILQ_CONCAT(&call->followers, &client->calls);
    STAILQ_CONCAT(&client->calls, &call->followers);
    answer(call, status == JOB_DONE);
}

// Calls without a room need no order, but those of one method take turns to keep their cost down.
static Call *job_ahead_of(const ShardClient *client, const Call *call) {
    Call *job;
    STAILQ_FOREACH(job, &client->jobs, in_queue) {
        if (strcmp(job->room_name.text, call->room_name.text) == 0 &&
            (call->room_name.text[0] || job->method == call->method))
            break;
    }
    return job;
}

static bool is_worth_running(const ShardClient *client, const Call *call) {
    // What follows a stopped job would run at a tick that its sender did not mean.
    if (client->stopped_a_job)
        return false;
    // Skip the reads of a client that has gone: it may have left thousands, each with a huge
    // answer.
    const Method *method = call->method;
    bool only_reads = method && (method->effect == READS || method->right == RIGHT_WATCH);
    return !only_reads || outbox_is_open(client->session);
}

static void begin_call(ShardClient *client, Call *call, int64_t until_ns) {
    Call *ahead = job_ahead_of(client, call);
    if (ahead) {
        STAILQ_INSERT_TAIL(&ahead->followers, call, in_queue);
        return;
    }
    bool succeeded = is_worth_running(client, call) ? method_run(call) : refuse_as_left(call);
    size_t next_shard = client->shard->index + 1;
    if (succeeded && call->job)
        run_job(client, call, until_ns);
    else if (succeeded && call->method->target == TARGET_EVERY_SHARD &&
             next_shard < client->shard->core->settings.shard_count)
        shard_client_post_call(client->session->clients[next_shard], call);
    else
        answer(call, succeeded);
}

static Call *first_runnable_job(const ShardClient *client) {
    Call *call;
    STAILQ_FOREACH(call, &client->jobs, in_queue) {
        if (!call->is_waiting)
            break;
    }
    return call;
}

void shard_client_take_turn(ShardClient *client, int64_t until_ns) {
    make_idle(client);
    Call *job = first_runnable_job(client);
    for (Call *call; (call = STAILQ_FIRST(&client->calls));) {
        STAILQ_REMOVE_HEAD(&client->calls, in_queue);
        begin_call(client, call, until_ns);
        if (now_ns(client) >= until_ns)
            break;
    }
    if (job) {
        STAILQ_REMOVE(&client->jobs, job, Call, in_queue);
        run_job(client, job, until_ns);
    }
    if (!STAILQ_EMPTY(&client->calls) || first_runnable_job(client))
        make_ready(client);
}
