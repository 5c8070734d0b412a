// What a Sim holds. Only the tick and snapshots look inside.
#pragma once

#include "sim/schedule.h"
#include "sim/sim.h"

struct Sim {
    Heap *heap;
    World *world;
    uint64_t now;
    Schedule schedule;
    NoticeArray notices;
};
