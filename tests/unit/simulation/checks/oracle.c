#include "simulation/checks/oracle.h"

#include "base/hash.h"
#include "room/storage/recorder.h"
#include "rpc/methods.h"
#include "rpc/shard/shard_client.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state.h"
#include "simulation/faults/alloc_faults.h"
#include "simulation/faults/subprocess.h"

// tests/unit/CMakeLists.txt lists the same names.
#define WRAP(name)                                                                                 \
    __typeof__(name) real_##name __asm__("__real_" #name), watch_##name __asm__("__wrap_" #name)

WRAP(method_run);
WRAP(recorder_start);
WRAP(room_apply);
WRAP(room_close);
WRAP(room_create);
WRAP(room_restore);
WRAP(room_tick);

#define PUSH(array, ...)                                                                           \
    AS_TEST(require(array_push(&test_heap, array, __VA_ARGS__), "out of memory"))

Oracle oracle;

void oracle_start(void) {
    for (int i = 0; i < ROOM_COUNT; i++)
        PUSH(&oracle.rooms[i].states, 0);
}

void oracle_free(void) {
    for (int i = 0; i < ROOM_COUNT; i++) {
        array_free(&oracle.rooms[i].states);
        array_free(&oracle.rooms[i].changes);
    }
    array_free(&oracle.positions);
    oracle = (Oracle){0};
}

uint64_t recorded_state(const Room *room) {
    return room && room->recorder && !room->is_ephemeral
               ? sim_hash(room->sim) + room->sim->schedule.waiting.all.count
               : 0;
}

uint64_t room_digest(Room *room) {
    if (!room)
        return 0;
    Output bytes = {.heap = &test_heap};
    // Writing may need working space, which a full room would not get.
    size_t limit_bytes = 0;
    SWAP(limit_bytes, room->context->room_heap->parent->limit_bytes);
    AS_TEST(snapshot_write(&bytes, room->sim));
    SWAP(limit_bytes, room->context->room_heap->parent->limit_bytes);
    require(!bytes.failed, "out of memory");
    const uint64_t words[] = {hash_bytes(bytes.bytes, bytes.size, 0), sim_hash(room->sim),
                              room->clock.paused, word_of_real(room->clock.scale)};
    output_free(&bytes);
    return hash_words(words, 0);
}

void room_log_mark_durable(RoomLog *room_log, size_t state) {
    if (state > room_log->durable)
        room_log->durable = state;
}

void room_log_check_recovery(RoomLog *room_log, const Room *room, const char *name) {
    uint64_t state = recorded_state(room);
    size_t after = room_log->states.count;
    while (after > 0 && room_log->states.items[after - 1] != state)
        after--;
    require(after > 0, "room %s came back in a state that it was never in", name);
    require(after > room_log->durable, "room %s %s: that is state %zu, and %zu was promised", name,
            room ? "came back too old" : "is lost", after - 1, room_log->durable);
    PUSH(&room_log->states, state);
}

uint64_t change_digest(Change change) {
    return hash_bytes(&change, sizeof change, 0);
}

uint64_t room_log_sum_changes(const RoomLog *room_log, uint64_t tick, IdSet ids) {
    uint64_t sum = 0;
    for (size_t i = 0; i < room_log->changes.count; i++) {
        Change change = room_log->changes.items[i];
        if (change.tick > tick && ((ids >> change.a | ids >> change.b) & 1))
            sum += change_digest(change);
    }
    return sum;
}

static RoomLog *room_log_of(const RoomName *name) {
    return &oracle.rooms[room_number(bytes_of(name->text))];
}

static void note_state(const Room *room) {
    PUSH(&room_log_of(&room->name)->states, recorded_state(room));
}

static void note_position(const Call *call) {
    const RoomLog *room_log = room_log_of(&call->room_name);
    size_t id = (size_t)number_of(&call->id);
    while (oracle.positions.count <= id)
        PUSH(&oracle.positions, (LogPosition){0});
    oracle.positions.items[id] = (LogPosition){room_log->states.count - 1, room_log->timers_fired};
}

static uint64_t digest_for(const Call *call) {
    return oracle.checks_side_effects ? room_digest(call->strand ? call->strand->room : NULL) : 0;
}

bool watch_method_run(Call *call) {
    uint64_t before = digest_for(call);
    bool succeeded = real_method_run(call);
    if (!succeeded || call->method->effect == READS)
        require(digest_for(call) == before, "%s changed its room, though it %s",
                bytes_excerpt(call->method_name).text, succeeded ? "only reads" : "was refused");
    if (succeeded && call->wants_reply && method_takes_room(call->method))
        note_position(call);
    return succeeded;
}

Room *watch_room_create(RoomContext *context, const RoomName *name, Sim *sim,
                        uint32_t history_ticks) {
    room_log_of(name)->changes.count = 0;
    return real_room_create(context, name, sim, history_ticks);
}

bool watch_recorder_start(Room *room) {
    bool started = real_recorder_start(room);
    note_state(room);
    return started;
}

void watch_room_close(Room *room) {
    PUSH(&room_log_of(&room->name)->states, 0);
    real_room_close(room);
}

bool watch_room_apply(Room *room, Command *command, Walk *walk, Error *error) {
    bool applied = real_room_apply(room, command, walk, error);
    if (applied)
        note_state(room);
    return applied;
}

void watch_room_restore(Room *room, Sim *sim) {
    real_room_restore(room, sim);
    room_log_of(&room->name)->changes.count = 0;
    note_state(room);
}

// A playback restores within its tick, which no wrapper sees, and may go back in time.
static void forget_changes_after(RoomLog *room_log, uint64_t tick) {
    while (room_log->changes.count > 0 &&
           room_log->changes.items[room_log->changes.count - 1].tick > tick)
        room_log->changes.count--;
}

bool watch_room_tick(Room *room, const void *stepper) {
    uint64_t before = recorded_state(room);
    RoomLog *room_log = room_log_of(&room->name);
    bool ticked = real_room_tick(room, stepper);
    forget_changes_after(room_log, sim_now(room->sim) - ticked);
    if (!ticked) {
        require(recorded_state(room) == before, "a tick that failed changed its room");
        return false;
    }
    note_state(room);
    ReportReader reader = report_reader(sim_world(room->sim), REPORT_CHANGES);
    for (Report report; report_next(&reader, &report);)
        PUSH(&room_log->changes, (Change){sim_now(room->sim), report.a, report.b, report.phase});
    const NoticeArray *notices = sim_notices(room->sim);
    for (size_t i = 0; i < notices->count; i++)
        room_log->timers_fired += notices->items[i].kind == NOTICE_TIMER;
    return true;
}
