// A strand runs the work of one room name, one piece at a time and in order of arrival. It takes
// the place of a lock that nobody blocks on: work that finds the strand held waits in its queue,
// while the shard goes on with other rooms.
//
// It belongs to the name and not to the room, so it also orders creating and closing, and it lasts
// while any call refers to it. A prediction shares shapes with its room, whose reference counts are
// not atomic, and so stays on the strand even after that room has closed.
//
// Every function here is for the shard's thread.
#pragma once

#include "room/clock_state.h"
#include "rpc/shard/work.h"

typedef struct Strand {
    RoomName name;

    // For the work that holds the strand.
    Room *room; // NULL while there is none
    RoomContext context;
    Heap heap;
    LIST_HEAD(, Member) members;

    // For the shard's thread.
    struct StrandTable *table;
    size_t references;
    Work *holder;
    WorkQueue waiters;
    bool had_room;         // when it was last released,
    ClockState last_state; // and that room's state then
    Work due_work;
    bool ticked;                  // in `due_work`, which sets it
    int64_t due_ns, due_start_ns; // of `due_work`
    int64_t calls_until_ns;       // after a slow tick, the waiters go first until then
    size_t schedule_place;
} Strand;

typedef ARRAY(Strand *) StrandArray;

typedef struct StrandTable {
    RoomContext context; // the pattern for each strand's, whose heap is a part of this room_heap
    size_t max_room_bytes;
    StrandArray strands;  // by name
    StrandArray schedule; // the same, as a binary heap by `due_ns`
} StrandTable;

// Destroys the rooms that are left. No strand may be held.
void strand_table_free(StrandTable *table, Scratch *scratch);
// When a room next has work of its own, or TIME_NEVER.
int64_t strand_table_due_ns(const StrandTable *table);
// Starts the work of the room that has been due the longest. NULL if none is due.
Work *strand_table_start_due(StrandTable *table, int64_t now_ns);

// NULL if there is none.
Strand *strand_find(const StrandTable *table, const char *name);
// Finds or makes one, and retains it. NULL if memory runs out.
Strand *strand_open(StrandTable *table, const RoomName *name);
Strand *strand_retain(Strand *strand);
// Drops a reference. A strand with no reference and no room is freed.
void strand_close(Strand *strand);

// These add the work to the waiters, unless it is one. It must have a reference.
void strand_wait(Strand *strand, Work *work);
void strand_wait_first(Strand *strand, Work *work);
// False if the work has to wait. It is then woken when it should try again.
bool strand_acquire(Strand *strand, Work *work);
// Takes the strand out of turn, if nothing holds it. The work does not wait otherwise.
bool strand_try_hold(Strand *strand, Work *work);
void strand_release(Strand *strand);

// The room's state, or the last that is known while the strand is held. False if there is no room.
bool strand_clock_state(const Strand *strand, ClockState *state);
