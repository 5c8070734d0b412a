#include "room/room_due.h"

#include "room/room.h"
#include "room/storage/recorder.h"

// A room's turn never comes before its own last tick ended. Going by deadlines alone, a slow room,
// which is always overdue, would run its whole backlog ahead of the punctual ones.
static int64_t tick_due_ns(const Room *room) {
    int64_t deadline_ns = tick_clock_deadline_ns(&room->clock);
    int64_t rested_ns = room->clock.last_tick_ns + room->clock.step_ns;
    return room->clock.last_tick_ns != 0 && rested_ns > deadline_ns ? rested_ns : deadline_ns;
}

int64_t room_due_ns(const Room *room) {
    return time_earlier(tick_due_ns(room), recorder_due_ns(room->recorder));
}

bool room_run_due(Room *room, int64_t now_ns) {
    if (recorder_due_ns(room->recorder) <= now_ns)
        recorder_submit_log(room->recorder);
    bool ticks = tick_due_ns(room) <= now_ns;
    if (ticks)
        room_tick(room, NULL);
    return ticks;
}
