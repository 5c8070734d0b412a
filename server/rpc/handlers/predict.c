#include "rpc/handlers/handlers.h"
#include "sim/prediction.h"

static JobStatus run_prediction(Call *call, void *state) {
    Prediction *prediction = state;
    if (prediction->ticks_left > 0)
        return prediction_advance(prediction, &call->error) ? JOB_BUSY : JOB_FAILED;
    begin_log_write(call_key(call, "contacts"), &prediction->begins);
    return JOB_DONE;
}

static void finish_prediction(void *state) {
    prediction_free(state);
}

bool handle_query_predict(Call *call) {
    static const JobKind kind = {run_prediction, finish_prediction,
                                 .state_bytes = sizeof(Prediction)};
    Prediction started;
    if (!prediction_start(&started, call->room->sim, &call->args, &call->shard->core->room_heap))
        return false;
    Prediction *prediction = call_start_job(call, &kind);
    if (prediction)
        *prediction = started;
    else
        prediction_free(&started);
    return prediction != NULL;
}
