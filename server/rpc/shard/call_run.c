#include "rpc/shard/call_run.h"

#include "rpc/methods.h"
#include "rpc/session/outbox.h"
#include "rpc/shard/client_state.h"

static Packet *write_refusal(Call *call) {
    metric_add(&call->shard->metrics, METRIC_REFUSALS, 1);
    host_log(&call->shard->core->host, LOG_DEBUG, "call refused", "peer",
             call->client->session->peer.text, "method", bytes_excerpt(call->method_name).text,
             "cause", error_code_text(call->error.code));
    if (call->wants_reply)
        return packet_refusal(call->reply_space, &call->id, &call->error);
    PacketBuilder event = builder_event(call->reply_space, "error");
    builder_add_error(&event, call->method_name, &call->error);
    const Room *room = call->room ? call->strand->room : NULL;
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

static void end_call(Call *call) {
    if (call->job && call->job->finish)
        call->job->finish(call->job_state);
    if (call->job)
        atomic_fetch_sub(&call->shard->core->job_count, 1);
    heap_free(call->job_state);
    if (call->copying.is_source)
        return;                       // its partner answers
    sim_destroy(call->copying.clone); // of a refused copy, whose strand is still held
    metric_add(&call->shard->metrics, METRIC_CALLS, 1);
    call->has_answer = call->status == JOB_FAILED || call->wants_reply;
    if (call->has_answer)
        call->answer = call->status == JOB_DONE ? write_result(call) : write_refusal(call);
    // Giving a huge message's pages back to the system is slow too.
    call_free_message(call);
}

static JobStatus run_job(Call *call) {
    const Host *host = &call->shard->core->host;
    JobStatus status;
    do
        status = call->job->run(call, call->job_state);
    while (status == JOB_BUSY && host_now_ns(host) < call->until_ns);
    if (status == JOB_DONE || status == JOB_FAILED || call->job->outlives_client ||
        call->stop_ns == TIME_NEVER || (status == JOB_BUSY && host_now_ns(host) < call->stop_ns))
        return status;
    call_stop_as_left(call);
    return JOB_FAILED;
}

// Skips the reads of a client that has gone: it may have left thousands, each with a huge answer.
static bool is_worth_running(const Call *call) {
    const Method *method = call->method;
    bool only_reads = method && !call->copying.is_source &&
                      (method->effect == READS || method->right == RIGHT_WATCH);
    return !call->is_dropped && (!only_reads || outbox_is_open(call->client->session));
}

static JobStatus run_handler(Call *call) {
    if (!(is_worth_running(call) ? method_run(call) : call_refuse_as_left(call)))
        return JOB_FAILED;
    if (!call->job)
        return JOB_DONE;
    return call->job->is_slow ? JOB_BUSY : run_job(call);
}

bool call_moves_on(const Call *call) {
    return call->status == JOB_DONE && call->method->target == TARGET_EVERY_SHARD &&
           call->shard->index + 1 < call->shard->core->settings.shard_count;
}

void call_run(Call *call, Scratch *scratch) {
    call->reply_space = &scratch->reply;
    if (call->strand)
        call->strand->context.scratch = scratch;
    call->status = call->has_run ? run_job(call) : run_handler(call);
    if (call_has_ended(call) && !call_moves_on(call))
        end_call(call);
}
