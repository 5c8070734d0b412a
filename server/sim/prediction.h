// Predicts the contacts that will begin if no further call arrives, by running real ticks on a copy
// of the room. It runs one tick at a time, so that its caller can do other work in between.
#pragma once

#include "codec/contact_codec.h"
#include "sim/sim.h"

enum {
    LIMIT_PREDICTION_TICKS = 3600,
};

typedef struct Prediction {
    Sim *copy;
    uint32_t ticks_left;
    BeginLog begins;
} Prediction;

// Takes `ticks`, `ids`, `mask` and `ignore`, and closes `args`. A failure leaves nothing to free.
bool prediction_start(Prediction *prediction, Sim *sim, Args *args, Heap *heap);
// Runs one of the ticks that are left. It fails where the room itself would.
bool prediction_advance(Prediction *prediction, Error *error);
void prediction_free(Prediction *prediction);
