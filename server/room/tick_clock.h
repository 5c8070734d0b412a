// When a room's ticks are due in wall time, and how well it keeps up. Deadlines are counted from
// one origin, so that neither rounding nor a late tick carries over to the next.
#pragma once

#include "room/host.h"

#include <stdbool.h>

#define PACE_SCALE_MIN 1e-3
#define PACE_SCALE_MAX 1e3

enum {
    PACE_CATCH_UP_TICKS = 4,
    PACE_SAMPLES = 16, // enough to span a second
};

typedef struct PaceSample {
    int64_t time_ns;
    uint64_t ticks;
} PaceSample;

typedef struct Pace {
    double rate, scale;
    bool paused;
    int64_t origin_ns;
    uint64_t periods; // from the origin to the next deadline
    int64_t frame_ns, step_ns, slipped_ns;
    int64_t last_tick_ns; // 0 before the first tick, and after resuming
    PaceSample latest;    // counts the ticks since resuming
    PaceSample samples[PACE_SAMPLES];
    size_t sample_count;
    double starting_fps; // stands in for the part of the last second that came before resuming
} Pace;

Pace pace_paused(double rate);
void pace_pause(Pace *pace);
// The first tick is due one period from now. Does nothing to a running clock.
void pace_resume(Pace *pace, int64_t now_ns);
// The part of a period that is left stays the same part.
void pace_change(Pace *pace, double rate, double scale, int64_t now_ns);

// TIME_NEVER while paused.
int64_t pace_deadline_ns(const Pace *pace);
// Notes a finished tick, whether it was due or stepped.
void pace_count_tick(Pace *pace, int64_t start_ns, int64_t end_ns);
double pace_fps(const Pace *pace, int64_t now_ns);
