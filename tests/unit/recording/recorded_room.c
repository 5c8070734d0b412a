#include "recording/recorded_room.h"

#include "room/room_due.h"
#include "rpc/methods.h"
#include "sim/snapshot/snapshot.h"

#include <stdio.h>

static const RoomName ROOM = {"r"};

static int64_t now_ns(void *recorded) {
    return ((RecordedRoom *)recorded)->now_ns;
}

static double unix_seconds(void *recorded) {
    return ((RecordedRoom *)recorded)->disk.now_s;
}

static void keep_error(void *context, LogLevel level, const char *message,
                       const char *const *fields) {
    if (level != LOG_ERROR)
        return;
    RecordedRoom *recorded = context;
    int used = snprintf(recorded->last_error, sizeof recorded->last_error, "%s", message);
    for (; *fields; fields++)
        used += snprintf(recorded->last_error + used, sizeof recorded->last_error - (size_t)used,
                         " %s", *fields);
}

static void submit(RecordingStore *store, Task *task) {
    STAILQ_INSERT_TAIL(&((RecordedRoom *)store)->tasks, task, link);
}

void recorded_open(RecordedRoom *recorded, StoreSettings settings) {
    *recorded = (RecordedRoom){.store = {.settings = settings,
                                         .disk = &recorded->disk.disk,
                                         .host = &recorded->host,
                                         .heap = &recorded->heap,
                                         .metrics = &recorded->metrics,
                                         .submit = submit},
                               .host = {recorded, now_ns, unix_seconds, keep_error},
                               .now_ns = 1};
    STAILQ_INIT(&recorded->tasks);
    memory_disk_init(&recorded->disk);
    store_init(&recorded->store);
    recorded->scratch = scratch_make(&recorded->heap);
    recorded->context =
        (RoomContext){&recorded->host,    &recorded->heap,  &recorded->heap,
                      &recorded->metrics, &recorded->store, .scratch = &recorded->scratch};
}

void recorded_close(RecordedRoom *recorded) {
    if (recorded->room)
        room_destroy(recorded->room);
    scratch_free(&recorded->scratch);
    recorded_settle(recorded);
    store_free(&recorded->store);
    memory_disk_free(&recorded->disk);
    assert_int_equal(recorded->heap.used_bytes, 0);
}

void recorded_create_room(RecordedRoom *recorded) {
    recorded->room = room_create(&recorded->context, &ROOM, new_sim(&recorded->heap), 0);
    assert_true(recorder_start(recorded->room));
}

void recorded_create_playground(RecordedRoom *recorded) {
    recorded_create_room(recorded);
    for (const ScriptedCall *call = PLAYGROUND; call->method; call++)
        recorded_call(recorded, call->method, call->args);
}

void recorded_call(RecordedRoom *recorded, const char *method, const char *args) {
    Document document = json("%s", args);
    Error error;
    Command *command = command_from(&recorded->heap, method, &document, &error);
    assert_true(command && room_apply(recorded->room, command, NULL, &error));
    command_release(command);
    document_free(&document);
}

void recorded_tick(RecordedRoom *recorded, int ticks) {
    for (int i = 0; i < ticks; i++) {
        assert_true(room_tick(recorded->room, NULL));
        recorded->now_ns += NS_PER_SECOND / 60;
        room_run_due(recorded->room, recorded->now_ns);
    }
}

void recorded_play(RecordedRoom *recorded, Random *random) {
    uint32_t pick = random_below(random, 40);
    Sim *sim = recorded->room->sim;
    if (pick == 0) {
        Sim *copy = sim_copy(sim, &recorded->heap);
        must_tick(copy, 1);
        room_restore(recorded->room, copy);
    } else if (pick < 20) {
        recorded_tick(recorded, 1);
    } else {
        Command *command = random_command(random, sim_now(sim), &recorded->heap);
        room_apply(recorded->room, command, NULL, &(Error){0});
        command_release(command);
    }
}

void recorded_run_tasks(RecordedRoom *recorded, size_t count) {
    for (Task *task; count > 0 && (task = STAILQ_FIRST(&recorded->tasks)); count--) {
        STAILQ_REMOVE_HEAD(&recorded->tasks, link);
        task->run(task, &recorded->store);
    }
}

void recorded_settle(RecordedRoom *recorded) {
    recorded_run_tasks(recorded, SIZE_MAX);
    while (store_maintain(&recorded->store) <= recorded->now_ns)
        continue;
}

static void mark_delivered(WriteAck *ack) {
    ack->deliver = NULL;
}

static bool await_ack(RecordedRoom *recorded, void (*ask)(Recorder *, WriteAck *)) {
    WriteAck ack = {.deliver = mark_delivered};
    ask(recorded->room->recorder, &ack);
    recorded_run_tasks(recorded, SIZE_MAX);
    assert_true(ack.deliver == NULL);
    return ack.failure.code == ERROR_NONE;
}

bool recorded_sync(RecordedRoom *recorded) {
    return await_ack(recorded, recorder_sync);
}

bool recorded_close_room(RecordedRoom *recorded) {
    bool sealed = await_ack(recorded, recorder_close);
    room_close(recorded->room);
    recorded->room = NULL;
    return sealed;
}

void recorded_crash(RecordedRoom *recorded) {
    recorded->disk.first_failing = 1;
    recorded->disk.last_failing = SIZE_MAX;
    if (recorded->room)
        room_destroy(recorded->room);
    recorded->room = NULL;
    recorded_run_tasks(recorded, SIZE_MAX);
    recorded->disk.last_failing = 0;
    recorded->last_error[0] = '\0';
}

void recorded_restart(RecordedRoom *recorded) {
    Reopening reopening;
    assert_true(reopening_plan(&reopening, &recorded->store, &(Error){0}));
    for (size_t i = 0; i < reopening.rooms.count; i++) {
        Reopened *reopened = &reopening.rooms.items[i];
        reopening_recover(reopened, &recorded->store, &recorded->heap, backend_fastest());
        if (!reopened->recovered.sim)
            continue;
        recorded->room =
            room_create(&recorded->context, &reopened->room, reopened->recovered.sim, 0);
        reopened->recovered.sim = NULL;
        assert_true(recorder_resume(recorded->room, reopened));
    }
    reopening_free(&reopening);
}

Bytes recorded_file(RecordedRoom *recorded, const char *name) {
    const MemoryFile *file = memory_disk_find(&recorded->disk, name);
    assert_non_null(file);
    return output_bytes(&file->bytes);
}

Verdict verdict_on(Bytes file, const char *options) {
    Heap heap = {.limit_bytes = LIMIT_VERIFY_BYTES};
    Document document = json("%s", options);
    Args args = args_open(&document.value, &(Error){0});
    VerifyOptions read;
    verify_options_read(&read, &args, method_exists, &heap);
    assert_true(args_close(&args));
    Verification verification;
    verification_start(&verification, file, &read, &heap, backend_fastest());
    while (!verification.finished)
        verification_step(&verification);
    verification_free(&verification);
    verify_options_free(&read);
    document_free(&document);
    assert_int_equal(heap.used_bytes, 0);
    return verification.verdict;
}
