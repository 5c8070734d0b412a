// The predicted impacts of a tick, soonest first. Ties go by ids.
#pragma once

#include "dynamics/continuous/time_of_impact.h"
#include "world/state.h"

typedef struct ToiEvent {
    TimeOfImpact toi;
    uint64_t key;
    uint8_t bounces_a, bounces_b; // as when it was predicted
} ToiEvent;

// A binary heap in the world's arena. A zeroed one is empty.
typedef struct ToiQueue {
    ToiEvent *events;
    size_t count, capacity;
} ToiQueue;

// False if memory runs out.
bool toi_queue_push(World *world, ToiQueue *queue, const TimeOfImpact *toi);
// Passes over predictions for a sprite that has bounced since. False if none is left.
bool toi_queue_pop(const World *world, ToiQueue *queue, TimeOfImpact *toi);
// Takes the next impact if one body has it at the same moment as `first`, and all three sprites are
// bodies. Solved one after the other, a ball would part two others unevenly.
bool toi_queue_pop_twin(const World *world, ToiQueue *queue, const TimeOfImpact *first,
                        TimeOfImpact *twin);
