#include "room/room_loop.h"

#include "room/room.h"
#include "room/storage/recorder.h"

int64_t room_loop_deadline_ns(const RoomTable *table) {
    int64_t tick_ns = room_table_next_turn_ns(table);
    int64_t recorder_ns = recorders_deadline_ns(table);
    return tick_ns < recorder_ns ? tick_ns : recorder_ns;
}

void room_loop_run(RoomTable *table, int64_t until_ns) {
    int64_t now_ns = host_now_ns(table->host);
    recorders_run(table, now_ns);
    while (room_table_next_turn_ns(table) <= now_ns && now_ns <= until_ns) {
        room_tick(table->schedule.items[0], NULL);
        now_ns = host_now_ns(table->host);
    }
}

void room_loop_stop(RoomTable *table) {
    while (table->rooms.count > 0)
        room_destroy(table->rooms.items[table->rooms.count - 1]);
    room_table_free(table);
}
