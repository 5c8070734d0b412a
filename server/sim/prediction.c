#include "sim/prediction.h"

#include <assert.h>

bool prediction_start(Prediction *prediction, Sim *sim, Args *args, Heap *heap) {
    *prediction = (Prediction){.begins = begin_log_make(heap)};
    BeginLog *begins = &prediction->begins;
    uint64_t ticks = 0;
    args_require(args, "ticks");
    args_u64(args, "ticks", RANGE_TICK, &ticks);
    begins->every_id = !args_ids(args, "ids", heap, &begins->ids);
    args_ids(args, "ignore", heap, &begins->ignore);
    args_u32(args, "mask", RANGE_BITS, &begins->mask);

    if (args_close(args)) {
        if (ticks > LIMIT_PREDICTION_TICKS)
            error_write(args->error, ERROR_LIMIT, "ticks: a prediction runs at most %d",
                        LIMIT_PREDICTION_TICKS);
        else if (!(prediction->copy = sim_copy(sim, heap)))
            (void)error_out_of_memory(args->error);
    }
    if (!prediction->copy) {
        begin_log_free(begins);
        return false;
    }
    prediction->ticks_left = (uint32_t)ticks;
    return true;
}

bool prediction_advance(Prediction *prediction, Error *error) {
    assert(prediction->ticks_left > 0);
    prediction->ticks_left--;
    Sim *copy = prediction->copy;
    return sim_tick(copy, error) &&
           begin_log_add_tick(&prediction->begins, sim_world(copy), sim_now(copy), error);
}

void prediction_free(Prediction *prediction) {
    sim_destroy(prediction->copy);
    prediction->copy = NULL;
    begin_log_free(&prediction->begins);
}
