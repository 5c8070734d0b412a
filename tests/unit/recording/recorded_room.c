#include "recording/recorded_room.h"

#include "rpc/methods.h"
#include "sim/snapshot/snapshot.h"

#include <stdio.h>

static const RoomName ROOM = {"r"};

static int64_t now_ns(void *studio) {
    return ((Studio *)studio)->now_ns;
}

static double unix_seconds(void *studio) {
    return ((Studio *)studio)->disk.now_s;
}

static void keep_error(void *context, LogLevel level, const char *message,
                       const char *const *fields) {
    if (level != LOG_ERROR)
        return;
    Studio *studio = context;
    int used = snprintf(studio->last_error, sizeof studio->last_error, "%s", message);
    for (; *fields; fields++)
        used += snprintf(studio->last_error + used, sizeof studio->last_error - (size_t)used, " %s",
                         *fields);
}

static void submit(Archive *archive, Chore *chore) {
    STAILQ_INSERT_TAIL(&((Studio *)archive)->chores, chore, link);
}

void studio_open(Studio *studio, ArchiveSettings settings) {
    *studio = (Studio){.archive = {.settings = settings,
                                   .disk = &studio->disk.disk,
                                   .host = &studio->host,
                                   .heap = &studio->heap,
                                   .metrics = &studio->venue.metrics,
                                   .submit = submit},
                       .host = {studio, now_ns, unix_seconds, keep_error},
                       .now_ns = 1};
    STAILQ_INIT(&studio->chores);
    memory_disk_init(&studio->disk);
    archive_init(&studio->archive);
    venue_init(&studio->venue, &studio->host, &studio->heap, &studio->heap);
    studio->venue.archive = &studio->archive;
}

void studio_close(Studio *studio) {
    venue_free(&studio->venue);
    studio_settle(studio);
    archive_free(&studio->archive);
    memory_disk_free(&studio->disk);
    assert_int_equal(studio->heap.used_bytes, 0);
}

void studio_create_room(Studio *studio) {
    studio->room = room_create(&studio->venue, &ROOM, new_sim(&studio->heap), 0);
    assert_true(recorder_start(studio->room));
}

void studio_create_playground(Studio *studio) {
    studio_create_room(studio);
    for (const ScriptedCall *call = PLAYGROUND; call->method; call++)
        studio_call(studio, call->method, call->args);
}

void studio_call(Studio *studio, const char *method, const char *args) {
    Document document = json("%s", args);
    Error error;
    Command *command = command_from(&studio->heap, method, &document, &error);
    assert_true(command && room_apply(studio->room, command, NULL, &error));
    command_release(command);
    document_free(&document);
}

void studio_tick(Studio *studio, int ticks) {
    for (int i = 0; i < ticks; i++) {
        assert_true(room_tick(studio->room, NULL));
        studio->now_ns += NS_PER_SECOND / 60;
        venue_run_ticks(&studio->venue, studio->now_ns);
    }
}

void studio_play(Studio *studio, Random *random) {
    uint32_t pick = random_below(random, 40);
    Sim *sim = studio->room->sim;
    if (pick == 0) {
        Sim *copy = sim_copy(sim, &studio->heap);
        must_tick(copy, 1);
        room_restore(studio->room, copy);
    } else if (pick < 20) {
        studio_tick(studio, 1);
    } else {
        Command *command = random_command(random, sim_now(sim), &studio->heap);
        room_apply(studio->room, command, NULL, &(Error){0});
        command_release(command);
    }
}

void studio_run_chores(Studio *studio, size_t count) {
    for (Chore *chore; count > 0 && (chore = STAILQ_FIRST(&studio->chores)); count--) {
        STAILQ_REMOVE_HEAD(&studio->chores, link);
        chore->run(chore, &studio->archive);
    }
}

void studio_settle(Studio *studio) {
    studio_run_chores(studio, SIZE_MAX);
    while (archive_tidy(&studio->archive) <= studio->now_ns)
        continue;
}

static void mark_delivered(Receipt *receipt) {
    receipt->deliver = NULL;
}

static bool await_receipt(Studio *studio, void (*ask)(Recorder *, Receipt *)) {
    Receipt receipt = {.deliver = mark_delivered};
    ask(studio->room->recorder, &receipt);
    studio_run_chores(studio, SIZE_MAX);
    assert_true(receipt.deliver == NULL);
    return receipt.failure.code == ERROR_NONE;
}

bool studio_sync(Studio *studio) {
    return await_receipt(studio, recorder_sync);
}

bool studio_close_room(Studio *studio) {
    bool sealed = await_receipt(studio, recorder_close);
    room_close(studio->room);
    studio->room = NULL;
    return sealed;
}

void studio_crash(Studio *studio) {
    studio->disk.first_failing = 1;
    studio->disk.last_failing = SIZE_MAX;
    if (studio->room)
        room_destroy(studio->room);
    studio->room = NULL;
    studio_run_chores(studio, SIZE_MAX);
    studio->disk.last_failing = 0;
    studio->last_error[0] = '\0';
}

void studio_restart(Studio *studio) {
    Reopening reopening;
    assert_true(reopening_plan(&reopening, &studio->archive, &(Error){0}));
    for (size_t i = 0; i < reopening.rooms.count; i++) {
        Reopened *reopened = &reopening.rooms.items[i];
        reopening_recover(reopened, &studio->archive, &studio->heap, backend_fastest());
        if (!reopened->recovered.sim)
            continue;
        studio->room = room_create(&studio->venue, &reopened->room, reopened->recovered.sim, 0);
        reopened->recovered.sim = NULL;
        assert_true(recorder_resume(studio->room, reopened));
    }
    reopening_free(&reopening);
}

Bytes studio_file(Studio *studio, const char *name) {
    const MemoryFile *file = memory_disk_find(&studio->disk, name);
    assert_non_null(file);
    return output_bytes(&file->bytes);
}

Verdict verdict_on(Bytes file, const char *demands) {
    Heap heap = {.limit_bytes = LIMIT_VERIFY_BYTES};
    Document document = json("%s", demands);
    Args args = args_open(&document.value, &(Error){0});
    Demands read;
    demands_read(&read, &args, method_exists, &heap);
    assert_true(args_close(&args));
    Verification verification;
    verification_start(&verification, file, &read, &heap, backend_fastest());
    while (!verification.finished)
        verification_step(&verification);
    verification_free(&verification);
    demands_free(&read);
    document_free(&document);
    assert_int_equal(heap.used_bytes, 0);
    return verification.verdict;
}
