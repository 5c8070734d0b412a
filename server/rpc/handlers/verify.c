#include "recording/verify.h"
#include "rpc/handlers/handlers.h"
#include "rpc/handlers/recording_source.h"
#include "rpc/offload.h"

typedef struct VerifyJob {
    Errand errand;
    Source source;
    Demands demands;
    Heap heap;
    bool has_begun;
    Verification verification;
} VerifyJob;

static bool load(Call *call, void *state) {
    return source_load(&((VerifyJob *)state)->source, call);
}

static bool verify_slice(Call *call, void *state) {
    VerifyJob *job = state;
    const Hub *hub = call->shard->hub;
    int64_t end_ns = errand_slice_end_ns(call);
    if (!job->has_begun)
        verification_start(&job->verification, job->source.bytes, &job->demands, &job->heap,
                           hub->settings.backend);
    job->has_begun = true;
    while (!job->verification.finished && host_now_ns(&hub->host) < end_ns)
        verification_step(&job->verification);
    return true;
}

static JobStatus run_verify(Call *call, void *state) {
    VerifyJob *job = state;
    const Verification *verification = &job->verification;
    if (job->errand.is_away)
        return JOB_WAITING;
    if (job->errand.failed)
        return JOB_FAILED;
    if (!verification->finished) {
        if (job->has_begun && !errand_is_wanted(call))
            return JOB_FAILED;
        errand_go_to_helper(&job->errand, call, verify_slice);
        return JOB_WAITING;
    }
    if (verdict_is_refusal(&verification->verdict)) {
        call->error = verification->verdict.reason;
        return JOB_FAILED;
    }
    Draft *result = call_result(call);
    result->count += verification_write_pairs(result->out, verification);
    return JOB_DONE;
}

static void finish_verify(void *state) {
    VerifyJob *job = state;
    verification_free(&job->verification);
    demands_free(&job->demands);
    source_free(&job->source);
}

bool handle_recording_verify(Call *call) {
    static const JobKind kind = {run_verify, finish_verify, sizeof(VerifyJob), true};
    VerifyJob *job = call_start_job(call, &kind);
    if (!job)
        return false;
    Hub *hub = call->shard->hub;
    job->heap.parent = &hub->room_heap;
    job->heap.limit_bytes = LIMIT_VERIFY_BYTES;
    source_read(&job->source, call, &call->args);
    demands_read(&job->demands, &call->args, method_exists, &hub->heap);
    if (!args_close(&call->args))
        return false;
    if (!job->source.is_named)
        return hub_takes_new_work(hub, &call->error);
    errand_go_to_disk(&job->errand, call, load);
    return true;
}
