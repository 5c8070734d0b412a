// What a Sim holds. Only sim/ looks inside.
#pragma once

#include "sim/notice.h"
#include "sim/schedule.h"

struct Sim {
    Heap *heap;
    World *world;
    uint64_t now;
    Schedule schedule;
    NoticeArray notices;
};
