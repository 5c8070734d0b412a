#include "rpc/session/shard_client.h"

#include "rpc/methods.h"
#include "rpc/session/session_link.h"

enum {
    // A client that has only finished sending looks like one that has left, and still gets the
    // answers to work as short as this.
    LEAVING_GRACE_NS = 50 * NS_PER_MS,
};

static int64_t now_ns(const Guest *guest) {
    return host_now_ns(&guest->shard->hub->host);
}

static void make_ready(Guest *guest) {
    if (!guest->is_ready)
        TAILQ_INSERT_TAIL(&guest->shard->ready, guest, in_ready);
    guest->is_ready = true;
}

static void make_idle(Guest *guest) {
    if (guest->is_ready)
        TAILQ_REMOVE(&guest->shard->ready, guest, in_ready);
    guest->is_ready = false;
}

void call_wake(Call *call) {
    call->is_waiting = false;
    make_ready(call->guest);
}

static void send_packet(Listener *listener, Packet *packet) {
    session_link_send(CONTAINER_OF(listener, Guest, listener)->session, packet);
}

static bool is_behind(Listener *listener) {
    Guest *guest = CONTAINER_OF(listener, Guest, listener);
    return session_link_is_over(guest->session, guest->shard->hub->settings.lag_bytes);
}

static void open_nudge(Letter *letter) {
    Guest *guest = CONTAINER_OF(letter, Guest, nudge);
    atomic_store(&guest->is_nudged, false);
    listener_catch_up(&guest->listener);
    Call *call;
    STAILQ_FOREACH(call, &guest->jobs, in_queue) {
        call_wake(call);
    }
}

static void open_farewell(Letter *letter) {
    Guest *guest = CONTAINER_OF(letter, Guest, farewell);
    make_idle(guest);
    listener_leave(&guest->listener, NULL, NULL);
    rights_release(guest->new_rights);
    session_link_return_guest(guest);
}

static void open_call(Letter *letter) {
    Call *call = CONTAINER_OF(letter, Call, letter);
    STAILQ_INSERT_TAIL(&call->guest->calls, call, in_queue);
    make_ready(call->guest);
}

Guest *guest_create(Session *session, Shard *shard) {
    Guest *guest = heap_alloc(&shard->hub->heap, 1, sizeof *guest);
    if (!guest)
        return NULL;
    *guest = (Guest){.listener = {.send = send_packet,
                                  .is_behind = is_behind,
                                  .view_count = &session->view_count,
                                  .max_views = shard->hub->settings.max_views},
                     .session = session,
                     .shard = shard,
                     .stop_jobs_ns = TIME_NEVER,
                     .nudge.open = open_nudge,
                     .farewell.open = open_farewell};
    STAILQ_INIT(&guest->calls);
    STAILQ_INIT(&guest->jobs);
    return guest;
}

void guest_post_call(Guest *guest, Call *call) {
    call->guest = guest;
    call->shard = guest->shard;
    call->letter.open = open_call;
    shard_post(guest->shard, &call->letter);
}

void guest_nudge(Guest *guest) {
    if (!atomic_exchange(&guest->is_nudged, true))
        shard_post(guest->shard, &guest->nudge);
}

void guest_post_farewell(Guest *guest) {
    shard_post(guest->shard, &guest->farewell);
}

static Packet *write_refusal(Call *call) {
    Output *space = &call->shard->reply_space;
    metric_add(&call->shard->venue.metrics, METRIC_REFUSALS, 1);
    host_log(&call->shard->hub->host, LOG_DEBUG, "call refused", "peer",
             call->guest->session->peer.text, "method", bytes_excerpt(call->method_name).text,
             "cause", error_code_text(call->error.code));
    if (call->wants_reply)
        return packet_refusal(space, &call->id, &call->error);
    Draft event = draft_event(space, "error");
    draft_add_error(&event, call->method_name, &call->error);
    const Room *room = call->room ? venue_find(&call->shard->venue, call->room_name.text) : NULL;
    if (room) {
        output_string(draft_key(&event, "room"), room->name.text);
        output_uint(draft_key(&event, "tick"), sim_now(room->sim));
    }
    return draft_finish(&event);
}

static Packet *write_result(Call *call) {
    Packet *packet = draft_finish(call_result(call));
    // A call that took effect must not be told as refused.
    if (packet || call->method->effect == ACTS)
        return packet;
    error_write_out_of_memory(&call->error);
    return write_refusal(call);
}

static void answer(Call *call, bool succeeded) {
    if (call->job && call->job->finish)
        call->job->finish(call->job_state);
    if (call->job)
        atomic_fetch_sub(&call->shard->hub->job_count, 1);
    heap_free(call->job_state);
    metric_add(&call->shard->venue.metrics, METRIC_CALLS, 1);
    if (!succeeded || call->wants_reply) {
        Packet *packet = succeeded ? write_result(call) : write_refusal(call);
        session_link_send(call->guest->session, packet);
        packet_release(packet);
    }
    session_link_return_call(call);
}

static bool jobs_must_stop(Guest *guest, bool has_grace) {
    if (!atomic_load_explicit(&guest->session->is_leaving, memory_order_relaxed))
        return false;
    if (guest->stop_jobs_ns == TIME_NEVER)
        guest->stop_jobs_ns = now_ns(guest) + LEAVING_GRACE_NS;
    return !has_grace || now_ns(guest) >= guest->stop_jobs_ns;
}

static bool refuse_as_left(Call *call) {
    return error_set(&call->error, ERROR_UNAVAILABLE, "stopped, because the client is leaving");
}

bool call_stop_as_left(Call *call) {
    call->guest->stopped_a_job = true;
    return refuse_as_left(call);
}

// The job must be in no queue. It ends, or goes to the back of the guest's.
static void run_job(Guest *guest, Call *call, int64_t until_ns) {
    JobStatus status;
    do
        status = call->job->run(call, call->job_state);
    while (status == JOB_BUSY && now_ns(guest) < until_ns);
    bool goes_on = status == JOB_BUSY || status == JOB_WAITING;
    if (goes_on && !call->job->outlives_client && jobs_must_stop(guest, status == JOB_BUSY)) {
        goes_on = call_stop_as_left(call);
    }
    if (goes_on) {
        call->is_waiting = status == JOB_WAITING;
        STAILQ_INSERT_TAIL(&guest->jobs, call, in_queue);
        return;
    }
    STAILQ_CONCAT(&call->followers, &guest->calls);
    STAILQ_CONCAT(&guest->calls, &call->followers);
    answer(call, status == JOB_DONE);
}

// Calls without a room need no order, but those of one method take turns to keep their cost down.
static Call *job_ahead_of(const Guest *guest, const Call *call) {
    Call *job;
    STAILQ_FOREACH(job, &guest->jobs, in_queue) {
        if (strcmp(job->room_name.text, call->room_name.text) == 0 &&
            (call->room_name.text[0] || job->method == call->method))
            break;
    }
    return job;
}

static bool is_worth_running(const Guest *guest, const Call *call) {
    // What follows a stopped job would run at a tick that its sender did not mean.
    if (guest->stopped_a_job)
        return false;
    // Thousands of questions fit in what a client leaves behind, and each answer may be huge.
    const Method *method = call->method;
    bool only_asks = method && (method->effect == READS || method->right == RIGHT_WATCH);
    return !only_asks || session_link_is_heard(guest->session);
}

static void begin_call(Guest *guest, Call *call, int64_t until_ns) {
    Call *ahead = job_ahead_of(guest, call);
    if (ahead) {
        STAILQ_INSERT_TAIL(&ahead->followers, call, in_queue);
        return;
    }
    bool succeeded = is_worth_running(guest, call) ? method_run(call) : refuse_as_left(call);
    size_t next_shard = guest->shard->index + 1;
    if (succeeded && call->job)
        run_job(guest, call, until_ns);
    else if (succeeded && call->method->target == TARGET_EVERY_SHARD &&
             next_shard < guest->shard->hub->settings.shard_count)
        guest_post_call(guest->session->guests[next_shard], call);
    else
        answer(call, succeeded);
}

static Call *first_runnable_job(const Guest *guest) {
    Call *call;
    STAILQ_FOREACH(call, &guest->jobs, in_queue) {
        if (!call->is_waiting)
            break;
    }
    return call;
}

void guest_take_turn(Guest *guest, int64_t until_ns) {
    make_idle(guest);
    Call *job = first_runnable_job(guest);
    for (Call *call; (call = STAILQ_FIRST(&guest->calls));) {
        STAILQ_REMOVE_HEAD(&guest->calls, in_queue);
        begin_call(guest, call, until_ns);
        if (now_ns(guest) >= until_ns)
            break;
    }
    if (job) {
        STAILQ_REMOVE(&guest->jobs, job, Call, in_queue);
        run_job(guest, job, until_ns);
    }
    if (!STAILQ_EMPTY(&guest->calls) || first_runnable_job(guest))
        make_ready(guest);
}
