#include "room/tick_clock.h"

#include "geometry/vec.h"

static const int64_t SAMPLE_GAP_NS = NS_PER_SECOND / (PACE_SAMPLES - 2);

static double period_ns(const Pace *pace) {
    return NS_PER_SECOND / (pace->rate * pace->scale);
}

static void add_sample(Pace *pace) {
    pace->samples[pace->sample_count++ % PACE_SAMPLES] = pace->latest;
}

// 0 is the newest.
static PaceSample sample_aged(const Pace *pace, size_t age) {
    return pace->samples[(pace->sample_count - 1 - age) % PACE_SAMPLES];
}

Pace pace_paused(double rate) {
    return (Pace){.rate = rate, .scale = 1, .paused = true};
}

void pace_pause(Pace *pace) {
    pace->paused = true;
}

void pace_resume(Pace *pace, int64_t now_ns) {
    if (!pace->paused)
        return;
    pace->paused = false;
    pace->origin_ns = now_ns;
    pace->periods = 1;
    pace->last_tick_ns = 0;
    pace->starting_fps = pace->rate * pace->scale;
    pace->latest = (PaceSample){now_ns, 0};
    pace->sample_count = 0;
    add_sample(pace);
}

void pace_change(Pace *pace, double rate, double scale, int64_t now_ns) {
    double periods_left =
        pace->paused ? 0 : (double)(pace_deadline_ns(pace) - now_ns) / period_ns(pace);
    pace->rate = rate;
    pace->scale = scale;
    pace->origin_ns = now_ns + (int64_t)(real_max(periods_left, 0) * period_ns(pace));
    pace->periods = 0;
}

int64_t pace_deadline_ns(const Pace *pace) {
    if (pace->paused)
        return TIME_NEVER;
    return pace->origin_ns + (int64_t)((double)pace->periods * period_ns(pace));
}

// Gives up wall time until this tick and those that can follow it at once are few enough.
static void limit_backlog(Pace *pace, int64_t start_ns) {
    int64_t late_ns = start_ns - pace_deadline_ns(pace);
    if ((double)late_ns < PACE_CATCH_UP_TICKS * period_ns(pace))
        return;
    int64_t excess_ns = late_ns - (int64_t)((PACE_CATCH_UP_TICKS - 1) * period_ns(pace)) - 1;
    pace->origin_ns += excess_ns;
    pace->slipped_ns += excess_ns;
}

void pace_count_tick(Pace *pace, int64_t start_ns, int64_t end_ns) {
    if (pace->last_tick_ns != 0)
        pace->frame_ns = start_ns - pace->last_tick_ns;
    else if (!pace->paused)
        pace->frame_ns = start_ns - pace->latest.time_ns;
    pace->last_tick_ns = start_ns;
    pace->step_ns = end_ns - start_ns;
    if (pace->paused)
        return;
    limit_backlog(pace, start_ns);
    pace->periods++;
    pace->latest = (PaceSample){start_ns, pace->latest.ticks + 1};
    if (start_ns - sample_aged(pace, 0).time_ns >= SAMPLE_GAP_NS)
        add_sample(pace);
}

double pace_fps(const Pace *pace, int64_t now_ns) {
    if (pace->paused)
        return 0;
    // The window ends on a tick, so that it holds whole periods, unless the next one is overdue.
    int64_t end_ns = now_ns - (int64_t)period_ns(pace);
    if (end_ns < pace->latest.time_ns)
        end_ns = pace->latest.time_ns;
    size_t kept = pace->sample_count < PACE_SAMPLES ? pace->sample_count : PACE_SAMPLES;
    size_t age = 0;
    while (age + 1 < kept && end_ns - sample_aged(pace, age).time_ns < NS_PER_SECOND)
        age++;
    PaceSample start = sample_aged(pace, age);
    double seconds = (double)(end_ns - start.time_ns) / NS_PER_SECOND;
    double ticks = (double)(pace->latest.ticks - start.ticks);
    return seconds >= 1 ? ticks / seconds : ticks + pace->starting_fps * (1 - seconds);
}
