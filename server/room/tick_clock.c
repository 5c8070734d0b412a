#include "room/tick_clock.h"

#include "geometry/vec.h"

static const int64_t SAMPLE_GAP_NS = NS_PER_SECOND / (TICK_CLOCK_SAMPLES - 2);

static double period_ns(const TickClock *clock) {
    return NS_PER_SECOND / (clock->rate * clock->scale);
}

static void add_sample(TickClock *clock) {
    clock->samples[clock->sample_count++ % TICK_CLOCK_SAMPLES] = clock->latest;
}

// The sample of age 0 is the newest.
static TickSample sample_aged(const TickClock *clock, size_t age) {
    return clock->samples[(clock->sample_count - 1 - age) % TICK_CLOCK_SAMPLES];
}

TickClock tick_clock_paused(double rate) {
    return (TickClock){.rate = rate, .scale = 1, .paused = true};
}

void tick_clock_pause(TickClock *clock) {
    clock->paused = true;
}

void tick_clock_resume(TickClock *clock, int64_t now_ns) {
    if (!clock->paused)
        return;
    clock->paused = false;
    clock->origin_ns = now_ns;
    clock->periods = 1;
    clock->last_tick_ns = 0;
    clock->starting_fps = clock->rate * clock->scale;
    clock->latest = (TickSample){now_ns, 0};
    clock->sample_count = 0;
    add_sample(clock);
}

void tick_clock_change(TickClock *clock, double rate, double scale, int64_t now_ns) {
    double periods_left =
        clock->paused ? 0 : (double)(tick_clock_deadline_ns(clock) - now_ns) / period_ns(clock);
    clock->rate = rate;
    clock->scale = scale;
    clock->origin_ns = now_ns + (int64_t)(real_max(periods_left, 0) * period_ns(clock));
    clock->periods = 0;
}

int64_t tick_clock_deadline_ns(const TickClock *clock) {
    if (clock->paused)
        return TIME_NEVER;
    return clock->origin_ns + (int64_t)((double)clock->periods * period_ns(clock));
}

// Moves the origin forward so that at most TICK_CLOCK_CATCH_UP_TICKS ticks are overdue. The wall
// time that is given up counts as slipped.
static void limit_backlog(TickClock *clock, int64_t start_ns) {
    int64_t late_ns = start_ns - tick_clock_deadline_ns(clock);
    if ((double)late_ns < TICK_CLOCK_CATCH_UP_TICKS * period_ns(clock))
        return;
    int64_t excess_ns = late_ns - (int64_t)((TICK_CLOCK_CATCH_UP_TICKS - 1) * period_ns(clock)) - 1;
    clock->origin_ns += excess_ns;
    clock->slipped_ns += excess_ns;
}

void tick_clock_count_tick(TickClock *clock, int64_t start_ns, int64_t end_ns) {
    if (clock->last_tick_ns != 0)
        clock->frame_ns = start_ns - clock->last_tick_ns;
    else if (!clock->paused)
        clock->frame_ns = start_ns - clock->latest.time_ns;
    clock->last_tick_ns = start_ns;
    clock->step_ns = end_ns - start_ns;
    if (clock->paused)
        return;
    limit_backlog(clock, start_ns);
    clock->periods++;
    clock->latest = (TickSample){start_ns, clock->latest.ticks + 1};
    if (start_ns - sample_aged(clock, 0).time_ns >= SAMPLE_GAP_NS)
        add_sample(clock);
}

double tick_clock_fps(const TickClock *clock, int64_t now_ns) {
    if (clock->paused)
        return 0;
    // The window ends on a tick, so that it holds whole periods, unless the next one is overdue.
    int64_t end_ns = now_ns - (int64_t)period_ns(clock);
    if (end_ns < clock->latest.time_ns)
        end_ns = clock->latest.time_ns;
    size_t kept =
        clock->sample_count < TICK_CLOCK_SAMPLES ? clock->sample_count : TICK_CLOCK_SAMPLES;
    size_t age = 0;
    while (age + 1 < kept && end_ns - sample_aged(clock, age).time_ns < NS_PER_SECOND)
        age++;
    TickSample start = sample_aged(clock, age);
    double seconds = (double)(end_ns - start.time_ns) / NS_PER_SECOND;
    double ticks = (double)(clock->latest.ticks - start.ticks);
    return seconds >= 1 ? ticks / seconds : ticks + clock->starting_fps * (1 - seconds);
}
