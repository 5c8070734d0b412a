#include "sim/schedule.h"

#include "base/hash.h"

#include <inttypes.h>

#define INSERT_AT(array, index, item)                                                              \
    (memmove((array)->items + (index) + 1, (array)->items + (index),                               \
             ((array)->count++ - (index)) * sizeof *(array)->items),                               \
     (array)->items[index] = (item))

#define REMOVE_AT(array, index, removed)                                                           \
    memmove((array)->items + (index), (array)->items + (index) + (removed),                        \
            (((array)->count -= (removed)) - (index)) * sizeof *(array)->items)

bool schedule_copy(Schedule *copy, const Schedule *schedule, Heap *heap) {
    if (!array_reserve(heap, &copy->timers, schedule->timers.count) ||
        !array_reserve(heap, &copy->waiting, schedule->waiting.count))
        return false;
    for (size_t i = 0; i < schedule->timers.count; i++) {
        copy->timers.items[i] = schedule->timers.items[i];
        command_retain(copy->timers.items[i].set);
    }
    for (size_t i = 0; i < schedule->waiting.count; i++)
        copy->waiting.items[i] = command_retain(schedule->waiting.items[i]);
    copy->timers.count = schedule->timers.count;
    copy->waiting.count = schedule->waiting.count;
    copy->hash = schedule->hash;
    return true;
}

void schedule_free(Schedule *schedule) {
    for (size_t i = 0; i < schedule->timers.count; i++)
        command_release(schedule->timers.items[i].set);
    for (size_t i = 0; i < schedule->waiting.count; i++)
        command_release(schedule->waiting.items[i]);
    array_free(&schedule->timers);
    array_free(&schedule->waiting);
}

static bool runs_before(const Command *a, const Command *b) {
    return a->at != b->at ? a->at < b->at : a->order < b->order;
}

// After every call that does not run later, which keeps ties in the order of arrival.
static size_t waiting_place(const Schedule *schedule, const Command *command) {
    size_t low = 0;
    for (size_t high = schedule->waiting.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (runs_before(command, schedule->waiting.items[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool schedule_add_waiting(Schedule *schedule, Heap *heap, Command *command, uint64_t now,
                          Error *error) {
    if (command->at <= now)
        return error_set(error, ERROR_STATE,
                         "at: tick %" PRIu64 " is already computed; the room is at %" PRIu64,
                         command->at, now);
    if (schedule->waiting.count >= LIMIT_WAITING_CALLS)
        return error_set(error, ERROR_LIMIT, "at: the room already has %d waiting calls",
                         LIMIT_WAITING_CALLS);
    if (!array_reserve(heap, &schedule->waiting, schedule->waiting.count + 1))
        return error_out_of_memory(error);
    size_t place = waiting_place(schedule, command);
    INSERT_AT(&schedule->waiting, place, command_retain(command));
    return true;
}

static uint64_t timer_hash(const Timer *timer) {
    uint64_t words[] = {timer->started, timer->fired};
    return hash_words(words, timer->set_hash);
}

// Whether a timer has that name. `place` is where it is, or would be.
static bool find_timer(const Schedule *schedule, const char *name, size_t *place) {
    for (*place = 0; *place < schedule->timers.count; ++*place) {
        int order = strcmp(schedule->timers.items[*place].set->name, name);
        if (order >= 0)
            return order == 0;
    }
    return false;
}

static void remove_timer_at(Schedule *schedule, size_t place) {
    schedule->hash -= timer_hash(&schedule->timers.items[place]);
    command_release(schedule->timers.items[place].set);
    REMOVE_AT(&schedule->timers, place, 1);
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
    if (timer.set->hz > rate)
        return error_set(error, ERROR_INVALID, "hz: must not be above the room's rate, %g", rate);
    size_t place;
    bool replaces = find_timer(schedule, timer.set->name, &place);
    if (!replaces && schedule->timers.count >= LIMIT_TIMERS)
        return error_set(error, ERROR_LIMIT, "name: the room already has %d timers", LIMIT_TIMERS);
    if (!hash_command(timer.set, heap, &timer.set_hash) ||
        !array_reserve(heap, &schedule->timers, schedule->timers.count + 1))
        return error_out_of_memory(error);
    command_retain(timer.set);
    if (replaces)
        remove_timer_at(schedule, place);
    INSERT_AT(&schedule->timers, place, timer);
    schedule->hash += timer_hash(&timer);
    return true;
}

void schedule_remove_timer(Schedule *schedule, const char *name) {
    size_t place;
    if (find_timer(schedule, name, &place))
        remove_timer_at(schedule, place);
}

size_t schedule_due_count(const Schedule *schedule, uint64_t tick) {
    size_t count = 0;
    while (count < schedule->waiting.count && schedule->waiting.items[count]->at <= tick)
        count++;
    return count;
}

// Each firing is counted from the start, so a period that is no whole number of ticks never drifts.
bool timer_is_due(const Timer *timer, uint64_t tick, double rate) {
    const Command *set = timer->set;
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
    size_t due = schedule_due_count(schedule, tick);
    for (size_t i = 0; i < due; i++)
        command_release(schedule->waiting.items[i]);
    if (due > 0)
        REMOVE_AT(&schedule->waiting, 0, due);

    for (size_t i = schedule->timers.count; i-- > 0;) {
        Timer *timer = &schedule->timers.items[i];
        if (!timer_is_due(timer, tick, rate))
            continue;
        schedule->hash -= timer_hash(timer);
        timer->fired++;
        schedule->hash += timer_hash(timer);
        if (timer_is_spent(timer))
            remove_timer_at(schedule, i);
    }
}
