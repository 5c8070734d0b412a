#include "cli/scenario/deferred_calls.h"

#include "sim/snapshot/snapshot.h"

// NULL if there is none of that name.
static const Timer *timer_called(const Schedule *schedule, const char *name) {
    size_t after = schedule_timer_after(schedule, name);
    const Timer *timer = after > 0 ? &schedule->timers.items[after - 1] : NULL;
    return timer && strcmp(timer->set->name, name) == 0 ? timer : NULL;
}

// A script may go on setting new timers, which are not the scenario's.
static bool has_unfired_timer(const Schedule *schedule, uint64_t set_by) {
    for (size_t i = 0; i < schedule->timers.count; i++) {
        const Timer *timer = &schedule->timers.items[i];
        if (timer->fired == 0 && timer->started <= set_by && timer->set->calls.count > 0)
            return true;
    }
    return false;
}

static uint64_t last_waited_tick(const WaitingCalls *waiting) {
    uint64_t last = 0;
    for (size_t i = 0; i < waiting->all.count; i++)
        last = waiting->all.items[i].at > last ? waiting->all.items[i].at : last;
    return last;
}

static bool is_refusal_of_untried(const Notice *notice, const Schedule *at_end) {
    if (notice->kind != NOTICE_FAILED || strcmp(notice->method, "script") == 0)
        return false;
    const Timer *timer = timer_called(at_end, notice->timer);
    return !notice->timer[0] || (timer && timer->fired == 0);
}

static bool run_on(const Sim *at_end, Sim *copy, DeferredOutcome *outcome, Error *error) {
    uint64_t end = sim_now(at_end);
    uint64_t last_waited = last_waited_tick(&sim_schedule(at_end)->waiting);
    size_t list = output_open_array(&outcome->refusals);
    while (outcome->refusal_count == 0) {
        outcome->has_untried =
            sim_now(copy) < last_waited || has_unfired_timer(sim_schedule(copy), end);
        if (!outcome->has_untried || sim_now(copy) - end == DEFERRED_MAX_TICKS)
            break;
        if (!sim_tick(copy, error))
            return false;
        const NoticeArray *notices = sim_notices(copy);
        for (size_t i = 0; i < notices->count; i++) {
            if (is_refusal_of_untried(&notices->items[i], sim_schedule(at_end))) {
                MapBuilder event = builder_map(&outcome->refusals);
                notice_add_fields(&event, &notices->items[i]);
                builder_close(&event);
                outcome->refusal_count++;
            }
        }
    }
    output_close(&outcome->refusals, list, outcome->refusal_count);
    outcome->tick = sim_now(copy);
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
