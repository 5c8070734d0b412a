#include "room/room_table.h"

#include <assert.h>

void room_table_init(RoomTable *table, const Host *host, Heap *room_heap, Heap *traffic_heap) {
    *table = (RoomTable){.host = host,
                         .room_heap = room_heap,
                         .traffic_heap = traffic_heap,
                         .event_space.heap = traffic_heap,
                         .sprite_scratch = {.heap = traffic_heap, .packed.heap = traffic_heap},
                         .contact_scratch.index.heap = traffic_heap};
    TAILQ_INIT(&table->recorders);
}

// The table stays usable: the space grows again on demand.
static void free_working_space(RoomTable *table) {
    output_free(&table->event_space);
    sprite_scratch_free(&table->sprite_scratch);
    contact_scratch_free(&table->contact_scratch);
    map_free(&table->views_met);
}

void room_table_free(RoomTable *table) {
    assert(table->rooms.count == 0 && TAILQ_EMPTY(&table->recorders));
    array_free(&table->rooms);
    array_free(&table->schedule);
    free_working_space(table);
}

// The index in `rooms` at which the name is, or would be inserted.
static size_t place_by_name(const RoomTable *table, const char *name) {
    size_t low = 0;
    for (size_t high = table->rooms.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(table->rooms.items[middle]->name.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Room *room_table_find(const RoomTable *table, const char *name) {
    size_t place = place_by_name(table, name);
    Room *room = place < table->rooms.count ? table->rooms.items[place] : NULL;
    return room && strcmp(room->name.text, name) == 0 ? room : NULL;
}

// A room's turn never comes before its own last tick ended. Going by deadlines alone, a slow room,
// which is always overdue, would run its whole backlog ahead of the punctual ones.
static int64_t turn_ns(const Room *room) {
    int64_t deadline_ns = tick_clock_deadline_ns(&room->clock);
    int64_t rested_ns = room->clock.last_tick_ns + room->clock.step_ns;
    return room->clock.last_tick_ns != 0 && rested_ns > deadline_ns ? rested_ns : deadline_ns;
}

static void schedule_at(RoomTable *table, Room *room, size_t place) {
    table->schedule.items[place] = room;
    room->schedule_place = place;
}

void room_table_reschedule(RoomTable *table, Room *room) {
    Room **rooms = table->schedule.items;
    size_t count = table->schedule.count;
    size_t place = room->schedule_place;
    assert(place < count);
    room->turn_ns = turn_ns(room);
    for (; place > 0 && rooms[(place - 1) / 2]->turn_ns > room->turn_ns; place = (place - 1) / 2)
        schedule_at(table, rooms[(place - 1) / 2], place);
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        if (child + 1 < count && rooms[child + 1]->turn_ns < rooms[child]->turn_ns)
            child++;
        if (rooms[child]->turn_ns >= room->turn_ns)
            break;
        schedule_at(table, rooms[child], place);
    }
    schedule_at(table, room, place);
}

bool room_table_add(RoomTable *table, Room *room) {
    assert(!room_table_find(table, room->name.text));
    RoomArray *rooms = &table->rooms;
    if (!array_reserve(table->room_heap, rooms, rooms->count + 1) ||
        !array_reserve(table->room_heap, &table->schedule, rooms->count + 1))
        return false;
    size_t place = place_by_name(table, room->name.text);
    memmove(&rooms->items[place + 1], &rooms->items[place],
            (rooms->count++ - place) * sizeof(Room *));
    rooms->items[place] = room;
    room->schedule_place = table->schedule.count++;
    room_table_reschedule(table, room);
    return true;
}

void room_table_remove(RoomTable *table, Room *room) {
    RoomArray *rooms = &table->rooms;
    size_t place = place_by_name(table, room->name.text);
    assert(rooms->items[place] == room && table->schedule.items[room->schedule_place] == room);
    memmove(&rooms->items[place], &rooms->items[place + 1],
            (--rooms->count - place) * sizeof(Room *));
    Room *last = table->schedule.items[--table->schedule.count];
    if (last != room) {
        last->schedule_place = room->schedule_place;
        room_table_reschedule(table, last);
    }
    // The scratch space may have grown for this room alone.
    free_working_space(table);
}

int64_t room_table_next_turn_ns(const RoomTable *table) {
    return table->schedule.count > 0 ? table->schedule.items[0]->turn_ns : TIME_NEVER;
}
