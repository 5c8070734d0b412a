// The rooms of one worker: finding them by name, and ticking each when it is due.
#pragma once

#include "room/host.h"
#include "room/metrics.h"
#include "room/views/contact_feed.h"
#include "room/views/sprite_feed.h"

#include <sys/queue.h>

typedef struct Room Room;
typedef ARRAY(Room *) RoomArray;

typedef struct Venue {
    const Host *host;
    Heap *room_heap;    // for simulations and their history
    Heap *traffic_heap; // for views and messages
    Metrics metrics;
    RoomArray rooms;    // by name
    RoomArray schedule; // the same rooms, as a binary heap by deadline
    uint64_t runs_started;
    struct Archive *archive;          // NULL if nothing is recorded
    TAILQ_HEAD(, Recorder) recorders; // those with something to hand over, the first due first

    // Working space.
    Output event_space;
    SpriteScratch sprite_scratch;
    ContactScratch contact_scratch;
    Map views_met;
} Venue;

void venue_init(Venue *venue, const Host *host, Heap *room_heap, Heap *traffic_heap);
// Destroys the rooms that are left.
void venue_free(Venue *venue);

// NULL if there is none.
Room *venue_find(const Venue *venue, const char *name);
// When a tick or a recorder is next due, or TIME_NEVER.
int64_t venue_deadline_ns(const Venue *venue);
// Runs the ticks that are due, the longest overdue first, and starts none after `until_ns`.
void venue_run_ticks(Venue *venue, int64_t until_ns);

// For room.c.

bool venue_add(Venue *venue, Room *room);
void venue_remove(Venue *venue, Room *room);
// Call it whenever the room's deadline has changed.
void venue_reschedule(Venue *venue, Room *room);
