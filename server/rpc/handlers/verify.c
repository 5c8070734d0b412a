#include "recording/verify.h"
#include "rpc/handlers/handlers.h"
#include "rpc/handlers/recording_source.h"
#include "rpc/methods.h"
#include "rpc/offload.h"

typedef struct VerifyJob {
    Offload offload;
    RecordingSource source;
    VerifyOptions options;
    Heap heap;
    bool has_begun;
    Verification verification;
} VerifyJob;

static bool load(Call *call, void *state) {
    return source_load(&((VerifyJob *)state)->source, call);
}

static bool verify_slice(Call *call, void *state) {
    VerifyJob *job = state;
    const ServerCore *core = call->shard->core;
    int64_t end_ns = offload_slice_end_ns(call);
    if (!job->has_begun)
        verification_start(&job->verification, job->source.bytes, &job->options, &job->heap,
                           core->settings.backend);
    job->has_begun = true;
    while (!job->verification.finished && host_now_ns(&core->host) < end_ns)
        verification_step(&job->verification);
    return true;
}

static JobStatus run_verify(Call *call, void *state) {
    VerifyJob *job = state;
    const Verification *verification = &job->verification;
    if (job->offload.is_pending)
        return JOB_WAITING;
    if (job->offload.failed)
        return JOB_FAILED;
    if (!verification->finished) {
        if (job->has_begun && !offload_is_wanted(call))
            return JOB_FAILED;
        offload_to_pool(&job->offload, call, verify_slice);
        return JOB_WAITING;
    }
    if (verdict_is_refusal(&verification->verdict)) {
        call->error = verification->verdict.reason;
        return JOB_FAILED;
    }
    PacketBuilder *result = call_result(call);
    result->count += verification_write_pairs(result->out, verification);
    return JOB_DONE;
}

static void finish_verify(void *state) {
    VerifyJob *job = state;
    verification_free(&job->verification);
    verify_options_free(&job->options);
    source_free(&job->source);
}

bool handle_recording_verify(Call *call) {
    static const JobKind kind = {run_verify, finish_verify, sizeof(VerifyJob),
                                 .outlives_client = true};
    VerifyJob *job = call_start_job(call, &kind);
    if (!job)
        return false;
    ServerCore *core = call->shard->core;
    job->heap.parent = &core->room_heap;
    job->heap.limit_bytes = LIMIT_VERIFY_BYTES;
    source_read(&job->source, call, &call->args);
    verify_options_read(&job->options, &call->args, method_exists, &core->heap);
    job->options.cpu_clock = core->host.thread_cpu_ns;
    if (!args_close(&call->args))
        return false;
    if (!job->source.is_named)
        return core_accepts_new_work(core, &call->error);
    offload_to_disk(&job->offload, call, load);
    return true;
}
