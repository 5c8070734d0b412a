#include "rpc/handlers/handlers.h"
#include "sim/prediction.h"

// The copy has a heap of its own, so that it takes nothing from its room's limit.
typedef struct PredictJob {
    Prediction prediction;
    Heap heap;
    Charge charge;
} PredictJob;

// It may grow as large as a room may, and as far as its token's share allows.
static void set_limit(const Call *call, PredictJob *job) {
    size_t room_bytes = call->strand->heap.limit_bytes;
    size_t spare_bytes = account_spare_bytes(rights_account(call->rights), CHARGE_LASTING);
    size_t own_bytes = job->heap.used_bytes + spare_bytes + 1; // 0 would be no limit
    bool is_lower = spare_bytes != SIZE_MAX && (room_bytes == 0 || own_bytes < room_bytes);
    job->heap.limit_bytes = is_lower ? own_bytes : room_bytes;
}

static bool recharge(Call *call, PredictJob *job, bool succeeded) {
    Account *account = rights_account(call->rights);
    charge_set(&job->charge, account, job->heap.used_bytes);
    if (!succeeded && error_is_out_of_memory(&call->error) &&
        job->heap.limit_bytes != call->strand->heap.limit_bytes)
        account_refuse(account, &call->error);
    return succeeded;
}

static JobStatus run_prediction(Call *call, void *state) {
    PredictJob *job = state;
    if (job->prediction.ticks_left == 0) {
        begin_log_write(call_key(call, "contacts"), &job->prediction.begins);
        return JOB_DONE;
    }
    set_limit(call, job);
    bool ticked = prediction_advance(&job->prediction, &call->error);
    return recharge(call, job, ticked) ? JOB_BUSY : JOB_FAILED;
}

static void finish_prediction(void *state) {
    PredictJob *job = state;
    prediction_free(&job->prediction);
    charge_end(&job->charge);
}

bool handle_query_predict(Call *call) {
    static const JobKind kind = {run_prediction, finish_prediction,
                                 .state_bytes = sizeof(PredictJob)};
    PredictJob *job = call_start_job(call, &kind);
    if (!job)
        return false;
    job->heap.parent = &call->shard->core->room_heap;
    job->charge.kind = CHARGE_LASTING;
    set_limit(call, job);
    bool started = prediction_start(&job->prediction, call->room->sim, &call->args, &job->heap);
    return recharge(call, job, started);
}
