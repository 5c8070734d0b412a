// A priority queue, because a room may hold 65,536 calls that arrive in any order: adding one and
// running one each take logarithmic time. An entry has its own copy of the keys, so that sifting
// does not follow pointers.
#include "sim/waiting.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

bool waiting_copy(WaitingCalls *copy, const WaitingCalls *waiting, Heap *heap) {
    assert(copy->all.count == 0 && waiting->due.count == 0);
    if (!array_reserve(heap, &copy->all, waiting->all.count))
        return false;
    for (size_t i = 0; i < waiting->all.count; i++) {
        copy->all.items[copy->all.count++] = waiting->all.items[i];
        command_retain(waiting->all.items[i].command);
    }
    copy->arrivals = waiting->arrivals;
    return true;
}

static void release_calls(WaitingCallArray *calls) {
    for (size_t i = 0; i < calls->count; i++)
        command_release(calls->items[i].command);
    calls->count = 0;
}

void waiting_free(WaitingCalls *waiting) {
    assert(waiting->due.count == 0);
    release_calls(&waiting->all);
    array_free(&waiting->all);
    array_free(&waiting->due);
}

static bool runs_before(const WaitingCall *a, const WaitingCall *b) {
    if (a->at != b->at)
        return a->at < b->at;
    return a->order != b->order ? a->order < b->order : a->arrival < b->arrival;
}

static void push(WaitingCallArray *all, WaitingCall call) {
    assert(all->count < all->capacity);
    size_t hole = all->count++;
    for (; hole > 0 && runs_before(&call, &all->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        all->items[hole] = all->items[(hole - 1) / 2];
    all->items[hole] = call;
}

static void remove_first(WaitingCallArray *all) {
    WaitingCall last = all->items[--all->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < all->count; hole = child) {
        child += child + 1 < all->count && runs_before(&all->items[child + 1], &all->items[child]);
        if (runs_before(&last, &all->items[child]))
            break;
        all->items[hole] = all->items[child];
    }
    all->items[hole] = last;
}

bool waiting_add(WaitingCalls *waiting, Heap *heap, Command *command, uint64_t now, Error *error) {
    assert(command->waits);
    if (command->at <= now)
        return error_set(error, ERROR_STATE,
                         "at: tick %" PRIu64 " is already computed; the room is at %" PRIu64,
                         command->at, now);
    size_t count = waiting->all.count + waiting->due.count;
    if (count >= LIMIT_WAITING_CALLS)
        return error_set(error, ERROR_LIMIT, "at: the room already has %d waiting calls",
                         LIMIT_WAITING_CALLS);
    if (!array_reserve(heap, &waiting->all, count + 1))
        return error_out_of_memory(error);
    push(&waiting->all,
         (WaitingCall){command->at, command->order, waiting->arrivals++, command_retain(command)});
    return true;
}

void waiting_clear(WaitingCalls *waiting, Heap *heap, const int64_t *order) {
    WaitingCallArray *all = &waiting->all;
    assert(waiting->due.count == 0);
    size_t count = all->count;
    all->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (order && all->items[i].order != *order)
            push(all, all->items[i]); // which writes only at or before `i`
        else
            command_release(all->items[i].command);
    }
    array_shrink_to_fit(heap, all);
}

void waiting_roll_back(WaitingCalls *waiting, uint64_t arrivals) {
    if (waiting->arrivals == arrivals)
        return;
    size_t count = waiting->all.count;
    waiting->all.count = 0;
    for (size_t i = 0; i < count; i++) {
        WaitingCall call = waiting->all.items[i];
        if (call.arrival < arrivals)
            push(&waiting->all, call);
        else
            command_release(call.command);
    }
    waiting->arrivals = arrivals;
}

static int compare_calls(const void *a, const void *b) {
    return runs_before(b, a) - runs_before(a, b);
}

void waiting_sort(WaitingCalls *waiting) {
    if (waiting->all.count > 1)
        qsort(waiting->all.items, waiting->all.count, sizeof(WaitingCall), compare_calls);
}

bool waiting_take_due(WaitingCalls *waiting, Heap *heap, uint64_t tick) {
    assert(waiting->due.count == 0);
    while (waiting->all.count > 0 && waiting->all.items[0].at <= tick) {
        if (!array_push(heap, &waiting->due, waiting->all.items[0]))
            return false;
        remove_first(&waiting->all);
    }
    return true;
}

void waiting_release_due(WaitingCalls *waiting) {
    release_calls(&waiting->due);
}

void waiting_put_back_due(WaitingCalls *waiting) {
    while (waiting->due.count > 0)
        push(&waiting->all, waiting->due.items[--waiting->due.count]);
}
