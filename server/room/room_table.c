#include "room/room_table.h"

#include "room/room.h"
#include "room/storage/recorder.h"

void venue_init(Venue *venue, const Host *host, Heap *room_heap, Heap *traffic_heap) {
    *venue = (Venue){.host = host,
                     .room_heap = room_heap,
                     .traffic_heap = traffic_heap,
                     .event_space.heap = traffic_heap,
                     .sprite_scratch = {.heap = traffic_heap, .packed.heap = traffic_heap},
                     .contact_scratch.survey.heap = traffic_heap};
    TAILQ_INIT(&venue->recorders);
}

// Leaves it usable.
static void free_working_space(Venue *venue) {
    output_free(&venue->event_space);
    sprite_scratch_free(&venue->sprite_scratch);
    contact_scratch_free(&venue->contact_scratch);
    map_free(&venue->views_met);
}

void venue_free(Venue *venue) {
    while (venue->rooms.count > 0)
        room_destroy(venue->rooms.items[venue->rooms.count - 1]);
    array_free(&venue->rooms);
    array_free(&venue->schedule);
    free_working_space(venue);
}

// Where the name is, or would go.
static size_t place_by_name(const Venue *venue, const char *name) {
    size_t low = 0;
    for (size_t high = venue->rooms.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(venue->rooms.items[middle]->name.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Room *venue_find(const Venue *venue, const char *name) {
    size_t place = place_by_name(venue, name);
    Room *room = place < venue->rooms.count ? venue->rooms.items[place] : NULL;
    return room && strcmp(room->name.text, name) == 0 ? room : NULL;
}

// A room's turn never comes before its own last tick ended. Going by deadlines alone, a slow room,
// which is always overdue, would run its whole backlog ahead of the punctual ones.
static int64_t turn_ns(const Room *room) {
    int64_t deadline_ns = pace_deadline_ns(&room->pace);
    int64_t rested_ns = room->pace.last_tick_ns + room->pace.step_ns;
    return room->pace.last_tick_ns != 0 && rested_ns > deadline_ns ? rested_ns : deadline_ns;
}

static void schedule_at(Venue *venue, Room *room, size_t place) {
    venue->schedule.items[place] = room;
    room->schedule_place = place;
}

void venue_reschedule(Venue *venue, Room *room) {
    Room **rooms = venue->schedule.items;
    size_t count = venue->schedule.count;
    size_t place = room->schedule_place;
    room->turn_ns = turn_ns(room);
    for (; place > 0 && rooms[(place - 1) / 2]->turn_ns > room->turn_ns; place = (place - 1) / 2)
        schedule_at(venue, rooms[(place - 1) / 2], place);
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        if (child + 1 < count && rooms[child + 1]->turn_ns < rooms[child]->turn_ns)
            child++;
        if (rooms[child]->turn_ns >= room->turn_ns)
            break;
        schedule_at(venue, rooms[child], place);
    }
    schedule_at(venue, room, place);
}

bool venue_add(Venue *venue, Room *room) {
    RoomArray *rooms = &venue->rooms;
    if (!array_reserve(venue->room_heap, rooms, rooms->count + 1) ||
        !array_reserve(venue->room_heap, &venue->schedule, rooms->count + 1))
        return false;
    size_t place = place_by_name(venue, room->name.text);
    memmove(&rooms->items[place + 1], &rooms->items[place],
            (rooms->count++ - place) * sizeof(Room *));
    rooms->items[place] = room;
    room->schedule_place = venue->schedule.count++;
    venue_reschedule(venue, room);
    return true;
}

void venue_remove(Venue *venue, Room *room) {
    RoomArray *rooms = &venue->rooms;
    size_t place = place_by_name(venue, room->name.text);
    memmove(&rooms->items[place], &rooms->items[place + 1],
            (--rooms->count - place) * sizeof(Room *));
    Room *last = venue->schedule.items[--venue->schedule.count];
    if (last != room) {
        last->schedule_place = room->schedule_place;
        venue_reschedule(venue, last);
    }
    // It may have grown for this room alone.
    free_working_space(venue);
}

static int64_t next_turn_ns(const Venue *venue) {
    return venue->schedule.count > 0 ? venue->schedule.items[0]->turn_ns : TIME_NEVER;
}

int64_t venue_deadline_ns(const Venue *venue) {
    int64_t tick_ns = next_turn_ns(venue);
    int64_t recorder_ns = recorders_deadline_ns(venue);
    return tick_ns < recorder_ns ? tick_ns : recorder_ns;
}

void venue_run_ticks(Venue *venue, int64_t until_ns) {
    int64_t now_ns = host_now_ns(venue->host);
    recorders_run(venue, now_ns);
    while (next_turn_ns(venue) <= now_ns && now_ns <= until_ns) {
        room_tick(venue->schedule.items[0], NULL);
        now_ns = host_now_ns(venue->host);
    }
}
