// When a room's ticks are due in wall time, and how well it keeps up. Deadlines are counted from
// one origin, so that neither rounding nor a late tick carries over to the next.
#pragma once

#include "room/host.h"

#include <stdbool.h>

#define TICK_CLOCK_SCALE_MIN 1e-3
#define TICK_CLOCK_SCALE_MAX 1e3

enum {
    TICK_CLOCK_CATCH_UP_TICKS = 4,
    TICK_CLOCK_SAMPLES = 16, // enough to span a second
};

typedef struct TickSample {
    int64_t time_ns;
    uint64_t ticks;
} TickSample;

typedef struct TickClock {
    double rate, scale;
    bool paused;
    int64_t origin_ns;
    uint64_t periods; // from the origin to the next deadline
    int64_t frame_ns, step_ns, slipped_ns;
    int64_t last_tick_ns; // 0 before the first tick, and after resuming
    TickSample latest;    // counts the ticks since resuming
    TickSample samples[TICK_CLOCK_SAMPLES];
    size_t sample_count;
    double starting_fps; // stands in for the part of the last second that came before resuming
} TickClock;

TickClock tick_clock_paused(double rate);
void tick_clock_pause(TickClock *clock);
// The first tick is due one period from now. Does nothing to a running clock.
void tick_clock_resume(TickClock *clock, int64_t now_ns);
// Changes the period, and keeps the fraction of it that is left before the next tick.
void tick_clock_change(TickClock *clock, double rate, double scale, int64_t now_ns);

// TIME_NEVER while paused.
int64_t tick_clock_deadline_ns(const TickClock *clock);
// Notes a finished tick, whether it was due or stepped.
void tick_clock_count_tick(TickClock *clock, int64_t start_ns, int64_t end_ns);
double tick_clock_fps(const TickClock *clock, int64_t now_ns);
