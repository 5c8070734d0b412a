#include "cli/scenario/deferred_calls.h"

#include "sim/snapshot/snapshot.h"

// NULL if there is none of that name.
static const Timer *timer_called(const Schedule *schedule, const char *name) {
    size_t after = schedule_timer_after(schedule, name);
    const Timer *timer = after > 0 ? &schedule->timers.items[after - 1] : NULL;
    return timer && strcmp(timer->set->name, name) == 0 ? timer : NULL;
}

static bool is_due(const Sim *sim, const Timer *timer, uint64_t tick) {
    return timer_is_due(timer, tick, world_settings(sim_world(sim)).rate);
}

// A script may go on setting new timers, which are not the scenario's.
static bool has_unfired_timer(const Sim *sim, uint64_t set_by, uint64_t due_by) {
    const Schedule *schedule = sim_schedule(sim);
    for (size_t i = 0; i < schedule->timers.count; i++) {
        const Timer *timer = &schedule->timers.items[i];
        if (timer->fired == 0 && timer->started <= set_by && timer->set->calls.count > 0 &&
            (due_by == UINT64_MAX || is_due(sim, timer, due_by)))
            return true;
    }
    return false;
}

static uint64_t last_waited_tick(const Sim *sim, uint64_t due_by) {
    const WaitingCalls *waiting = &sim_schedule(sim)->waiting;
    uint64_t last = 0;
    for (size_t i = 0; i < waiting->all.count; i++)
        if (waiting->all.items[i].at > last && waiting->all.items[i].at <= due_by)
            last = waiting->all.items[i].at;
    return last;
}

static bool is_refusal_of_untried(const Notice *notice, const Sim *at_end, uint64_t tick) {
    if (notice->kind != NOTICE_FAILED || strcmp(notice->method, "script") == 0)
        return false;
    const Timer *timer = timer_called(sim_schedule(at_end), notice->timer);
    return !notice->timer[0] || (timer && timer->fired == 0 && !is_due(at_end, timer, tick - 1));
}

static bool run_on(const Sim *at_end, Sim *copy, DeferredOutcome *outcome, Error *error) {
    uint64_t end = sim_now(at_end);
    uint64_t horizon = end + DEFERRED_MAX_TICKS;
    uint64_t last_waited = last_waited_tick(at_end, horizon);
    size_t list = output_open_array(&outcome->refusals);
    while (outcome->refusal_count == 0 && sim_now(copy) < horizon &&
           (sim_now(copy) < last_waited || has_unfired_timer(copy, end, horizon))) {
        if (!sim_tick(copy, error))
            return false;
        const NoticeArray *notices = sim_notices(copy);
        for (size_t i = 0; i < notices->count; i++) {
            if (is_refusal_of_untried(&notices->items[i], at_end, sim_now(copy))) {
                MapBuilder event = builder_map(&outcome->refusals);
                notice_add_fields(&event, &notices->items[i]);
                builder_close(&event);
                outcome->refusal_count++;
            }
        }
    }
    output_close(&outcome->refusals, list, outcome->refusal_count);
    outcome->has_untried =
        last_waited_tick(copy, UINT64_MAX) > horizon || has_unfired_timer(copy, end, UINT64_MAX);
    outcome->tick = outcome->refusal_count > 0 ? sim_now(copy) : horizon;
    return true;
}

bool deferred_calls_try(Bytes snapshot, Heap *heap, DeferredOutcome *outcome, Error *error) {
    *outcome = (DeferredOutcome){.refusals.heap = heap};
    Sim *at_end = snapshot_read(snapshot, heap, backend_fastest(), error);
    if (!at_end)
        return false;
    Sim *copy = sim_copy(at_end, heap);
    bool tried = copy ? run_on(at_end, copy, outcome, error) : error_out_of_memory(error);
    sim_destroy(copy);
    sim_destroy(at_end);
    return tried;
}
