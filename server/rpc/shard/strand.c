#include "rpc/shard/strand.h"

#include "room/room.h"
#include "room/room_due.h"

#include <assert.h>

enum {
    // After a slow tick, the calls that waited for it get this fraction of the time that it took.
    CALL_SHARE_DIVISOR = 4,
};

// The index in `strands` at which the name is, or would be inserted.
static size_t place_by_name(const StrandTable *table, const char *name) {
    size_t low = 0;
    for (size_t high = table->strands.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(table->strands.items[middle]->name.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Strand *strand_find(const StrandTable *table, const char *name) {
    size_t place = place_by_name(table, name);
    Strand *strand = place < table->strands.count ? table->strands.items[place] : NULL;
    return strand && strcmp(strand->name.text, name) == 0 ? strand : NULL;
}

static void schedule_at(StrandTable *table, Strand *strand, size_t place) {
    table->schedule.items[place] = strand;
    strand->schedule_place = place;
}

static void reschedule(Strand *strand, int64_t due_ns) {
    StrandTable *table = strand->table;
    Strand **heap = table->schedule.items;
    size_t count = table->schedule.count;
    size_t place = strand->schedule_place;
    assert(place < count);
    strand->due_ns = due_ns;
    for (; place > 0 && heap[(place - 1) / 2]->due_ns > due_ns; place = (place - 1) / 2)
        schedule_at(table, heap[(place - 1) / 2], place);
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        if (child + 1 < count && heap[child + 1]->due_ns < heap[child]->due_ns)
            child++;
        if (heap[child]->due_ns >= due_ns)
            break;
        schedule_at(table, heap[child], place);
    }
    schedule_at(table, strand, place);
}

static void run_due(Work *work, Scratch *scratch) {
    Strand *strand = CONTAINER_OF(work, Strand, due_work);
    strand->context.scratch = scratch;
    strand->ticked = room_run_due(strand->room, strand->due_start_ns);
}

static void finish_due(Work *work, bool was_slow) {
    Strand *strand = CONTAINER_OF(work, Strand, due_work);
    if (strand->ticked)
        work->is_slow = was_slow;
    strand->calls_until_ns = 0;
    if (was_slow) {
        int64_t now_ns = host_now_ns(strand->context.host);
        strand->calls_until_ns = now_ns + (now_ns - strand->due_start_ns) / CALL_SHARE_DIVISOR;
    }
    strand_release(strand);
}

static Strand *strand_create(StrandTable *table, const RoomName *name) {
    static const WorkKind due_kind = {.run = run_due, .finish = finish_due};
    Heap *heap = table->context.traffic_heap;
    StrandArray *strands = &table->strands;
    if (!array_reserve(heap, strands, strands->count + 1) ||
        !array_reserve(heap, &table->schedule, strands->count + 1))
        return NULL;
    Strand *strand = heap_alloc(heap, 1, sizeof *strand);
    if (!strand)
        return NULL;
    strand->name = *name;
    strand->context = table->context;
    strand->context.room_heap = &strand->heap;
    strand->heap.parent = table->context.room_heap;
    strand->heap.limit_bytes = table->max_room_bytes;
    strand->table = table;
    TAILQ_INIT(&strand->waiters);
    strand->due_work.kind = &due_kind;
    size_t place = place_by_name(table, name->text);
    memmove(&strands->items[place + 1], &strands->items[place],
            (strands->count++ - place) * sizeof(Strand *));
    strands->items[place] = strand;
    strand->schedule_place = table->schedule.count++;
    reschedule(strand, TIME_NEVER);
    return strand;
}

static void strand_destroy(Strand *strand) {
    StrandTable *table = strand->table;
    StrandArray *strands = &table->strands;
    size_t place = place_by_name(table, strand->name.text);
    assert(strands->items[place] == strand && strand->references == 0 && !strand->holder);
    assert(TAILQ_EMPTY(&strand->waiters) && strand->heap.used_bytes == 0);
    memmove(&strands->items[place], &strands->items[place + 1],
            (--strands->count - place) * sizeof(Strand *));
    Strand *last = table->schedule.items[--table->schedule.count];
    if (last != strand) {
        last->schedule_place = strand->schedule_place;
        reschedule(last, last->due_ns);
    }
    heap_free(strand);
}

Strand *strand_retain(Strand *strand) {
    if (strand)
        strand->references++;
    return strand;
}

Strand *strand_open(StrandTable *table, const RoomName *name) {
    Strand *strand = strand_find(table, name->text);
    return strand_retain(strand ? strand : strand_create(table, name));
}

void strand_close(Strand *strand) {
    assert(strand->references > 0);
    if (--strand->references == 0 && !strand->had_room)
        strand_destroy(strand);
}

void strand_table_free(StrandTable *table, Scratch *scratch) {
    while (table->strands.count > 0) {
        Strand *strand = table->strands.items[table->strands.count - 1];
        strand->context.scratch = scratch;
        room_destroy(strand->room);
        strand_destroy(strand);
    }
    array_free(&table->strands);
    array_free(&table->schedule);
}

int64_t strand_table_due_ns(const StrandTable *table) {
    return table->schedule.count > 0 ? table->schedule.items[0]->due_ns : TIME_NEVER;
}

static void hold(Strand *strand, Work *work) {
    assert(!strand->holder);
    strand->holder = work;
    reschedule(strand, TIME_NEVER);
}

Work *strand_table_start_due(StrandTable *table, int64_t now_ns) {
    if (strand_table_due_ns(table) > now_ns)
        return NULL;
    Strand *strand = table->schedule.items[0];
    hold(strand, &strand->due_work);
    strand->due_start_ns = now_ns;
    return &strand->due_work;
}

static void wake_first_waiter(Strand *strand) {
    Work *first = TAILQ_FIRST(&strand->waiters);
    if (first && !strand->holder)
        first->kind->wake(first);
}

void strand_wait(Strand *strand, Work *work) {
    if (work->is_waiter)
        return;
    work->is_waiter = true;
    TAILQ_INSERT_TAIL(&strand->waiters, work, in_waiters);
    if (strand->holder && strand->holder->kind->hurry)
        strand->holder->kind->hurry(strand->holder);
    wake_first_waiter(strand);
}

void strand_wait_first(Strand *strand, Work *work) {
    if (work->is_waiter)
        return;
    work->is_waiter = true;
    TAILQ_INSERT_HEAD(&strand->waiters, work, in_waiters);
    wake_first_waiter(strand);
}

bool strand_acquire(Strand *strand, Work *work) {
    const Work *first = TAILQ_FIRST(&strand->waiters);
    if (strand->holder || (first && first != work)) {
        strand_wait(strand, work);
        return false;
    }
    if (first)
        TAILQ_REMOVE(&strand->waiters, work, in_waiters);
    work->is_waiter = false;
    hold(strand, work);
    return true;
}

bool strand_try_hold(Strand *strand, Work *work) {
    if (strand->holder)
        return false;
    hold(strand, work);
    return true;
}

// Ticks do not queue behind the waiters. But a slow room is always due, so after a slow tick at
// least one waiter runs, and more while their share lasts. Otherwise it could never be paused.
static int64_t next_due_ns(const Strand *strand, bool was_held_by_tick) {
    if (!strand->room)
        return TIME_NEVER;
    int64_t due_ns = room_due_ns(strand->room);
    if (TAILQ_EMPTY(&strand->waiters) || strand->calls_until_ns == 0)
        return due_ns;
    return was_held_by_tick ? TIME_NEVER : time_later(due_ns, strand->calls_until_ns);
}

void strand_release(Strand *strand) {
    assert(strand->holder);
    bool was_held_by_tick = strand->holder == &strand->due_work;
    strand->holder = NULL;
    strand->had_room = strand->room != NULL;
    if (strand->room)
        strand->last_state = room_clock_state(strand->room);
    else
        strand->due_work.is_slow = false;
    reschedule(strand, next_due_ns(strand, was_held_by_tick));
    wake_first_waiter(strand);
}

bool strand_clock_state(const Strand *strand, ClockState *state) {
    if (strand->had_room)
        *state = strand->holder ? strand->last_state : room_clock_state(strand->room);
    return strand->had_room;
}
