#include "sim/schedule.h"

#include "base/hash.h"

#include <assert.h>

bool schedule_copy(Schedule *copy, const Schedule *schedule, Heap *heap) {
    if (!array_reserve(heap, &copy->timers, schedule->timers.count) ||
        !waiting_copy(&copy->waiting, &schedule->waiting, heap))
        return false;
    for (size_t i = 0; i < schedule->timers.count; i++) {
        copy->timers.items[i] = schedule->timers.items[i];
        command_retain(copy->timers.items[i].set);
    }
    copy->timers.count = schedule->timers.count;
    copy->hash = schedule->hash;
    return true;
}

void schedule_free(Schedule *schedule) {
    schedule_commit(schedule);
    array_free(&schedule->undo_log);
    for (size_t i = 0; i < schedule->timers.count; i++)
        command_release(schedule->timers.items[i].set);
    array_free(&schedule->timers);
    waiting_free(&schedule->waiting);
}

static uint64_t timer_hash(const Timer *timer) {
    uint64_t words[] = {timer->started, timer->fired};
    return hash_words(words, timer->set_hash);
}

// Whether a timer has that name. `place` is its index, or where it would be inserted.
static bool find_timer(const Schedule *schedule, const char *name, size_t *place) {
    for (*place = 0; *place < schedule->timers.count; ++*place) {
        int order = strcmp(schedule->timers.items[*place].set->name, name);
        if (order >= 0)
            return order == 0;
    }
    return false;
}

// These two pass the reference to the timer's command along with it.
static Timer take_timer(Schedule *schedule, size_t place) {
    Timer *at = &schedule->timers.items[place];
    Timer timer = *at;
    schedule->hash -= timer_hash(at);
    memmove(at, at + 1, (--schedule->timers.count - place) * sizeof *at);
    return timer;
}

static void insert_timer(Schedule *schedule, size_t place, Timer timer) {
    Timer *at = &schedule->timers.items[place];
    memmove(at + 1, at, (schedule->timers.count++ - place) * sizeof *at);
    *at = timer;
    schedule->hash += timer_hash(&timer);
}

static void log_edit(Schedule *schedule, Timer timer, bool was_added) {
    assert(schedule->undo_log.count < schedule->undo_log.capacity);
    schedule->undo_log.items[schedule->undo_log.count++] = (TimerEdit){timer, was_added};
}

static bool hash_command(const Command *command, Heap *heap, uint64_t *hash) {
    Output encoded = {.heap = heap};
    command_write(&encoded, command);
    bool written = !encoded.failed;
    if (written)
        *hash = hash_bytes(encoded.bytes, encoded.size, 0);
    output_free(&encoded);
    return written;
}

bool schedule_set_timer(Schedule *schedule, Heap *heap, Timer timer, double rate, Error *error) {
    assert(timer.set->kind == COMMAND_TIMER_SET && !timer_is_spent(&timer));
    if (timer.set->hz > rate)
        return error_set(error, ERROR_INVALID, "hz: must not be above the room's rate, %g", rate);
    size_t place;
    bool replaces = find_timer(schedule, timer.set->name, &place);
    if (!replaces && schedule->timers.count >= LIMIT_TIMERS)
        return error_set(error, ERROR_LIMIT, "name: the room already has %d timers", LIMIT_TIMERS);
    if (!hash_command(timer.set, heap, &timer.set_hash) ||
        !array_reserve(heap, &schedule->timers, schedule->timers.count + 1) ||
        !array_reserve(heap, &schedule->undo_log, schedule->undo_log.count + 2))
        return error_out_of_memory(error);
    command_retain(timer.set);
    if (replaces)
        log_edit(schedule, take_timer(schedule, place), false);
    insert_timer(schedule, place, timer);
    log_edit(schedule, timer, true);
    return true;
}

bool schedule_remove_timer(Schedule *schedule, Heap *heap, const char *name, Error *error) {
    size_t place;
    if (!find_timer(schedule, name, &place))
        return true;
    if (!array_reserve(heap, &schedule->undo_log, schedule->undo_log.count + 1))
        return error_out_of_memory(error);
    log_edit(schedule, take_timer(schedule, place), false);
    return true;
}

size_t schedule_timer_after(const Schedule *schedule, const char *name) {
    size_t place;
    bool is_present = find_timer(schedule, name, &place);
    return place + is_present;
}

ScheduleSavepoint schedule_savepoint(const Schedule *schedule) {
    return (ScheduleSavepoint){schedule->undo_log.count, schedule->waiting.arrivals};
}

void schedule_roll_back(Schedule *schedule, ScheduleSavepoint savepoint) {
    while (schedule->undo_log.count > savepoint.timer_edits) {
        TimerEdit edit = schedule->undo_log.items[--schedule->undo_log.count];
        size_t place;
        find_timer(schedule, edit.timer.set->name, &place);
        if (edit.was_added)
            command_release(take_timer(schedule, place).set);
        else
            insert_timer(schedule, place, edit.timer);
    }
    waiting_roll_back(&schedule->waiting, savepoint.arrivals);
}

void schedule_commit(Schedule *schedule) {
    for (size_t i = 0; i < schedule->undo_log.count; i++)
        if (!schedule->undo_log.items[i].was_added)
            command_release(schedule->undo_log.items[i].timer.set);
    schedule->undo_log.count = 0;
}

// Each firing is counted from the start, so a period that is no whole number of ticks never drifts.
bool timer_is_due(const Timer *timer, uint64_t tick, double rate) {
    const Command *set = timer->set;
    if (tick <= timer->started) // a script has set it late in this very tick
        return false;
    uint64_t elapsed = tick - timer->started;
    // The first firing comes when the delay ends, or without a delay after one period.
    uint64_t periods = timer->fired + (set->delay == 0);
    if (elapsed < set->delay || periods == 0)
        return elapsed >= set->delay;
    // Keeps rounding from making a firing late that falls exactly on a tick.
    const double just_under_one = 1 - 0x1p-48;
    double period_ticks = set->every > 0 ? set->every : rate / set->hz;
    return (double)(elapsed - set->delay) >= (double)periods * period_ticks * just_under_one;
}

bool timer_is_spent(const Timer *timer) {
    const Command *set = timer->set;
    uint32_t times = set->every > 0 || set->hz > 0 ? set->times : 1;
    return times > 0 && timer->fired >= times;
}

void schedule_advance(Schedule *schedule, uint64_t tick, double rate) {
    waiting_release_due(&schedule->waiting);
    for (size_t i = schedule->timers.count; i-- > 0;) {
        Timer *timer = &schedule->timers.items[i];
        if (!timer_is_due(timer, tick, rate))
            continue;
        schedule->hash -= timer_hash(timer);
        timer->fired++;
        schedule->hash += timer_hash(timer);
        if (timer_is_spent(timer))
            command_release(take_timer(schedule, i).set);
    }
}
