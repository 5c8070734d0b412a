// What recording, verifying and snapshots cost. Tasks run on this thread, against a real
// directory, so compressing and writing count too, though a server has them done by another.
#include "bench.h"
#include "engines/ledge.h"
#include "net/data_directory.h"
#include "recording/verify.h"
#include "room/room.h"
#include "room/room_due.h"
#include "room/storage/recorder.h"
#include "sim/snapshot/snapshot.h"

enum {
    TURNS = 60, // of a second each, in which the things compared alternate
    HOUR_TICKS = 3600 * SCENE_RATE,
    SNAPSHOTS = 50,
};

typedef struct Stage {
    Heap heap;
    int64_t now_ns;
    Host host;
    DataDirectory directory;
    RecordingStore store;
    Metrics metrics;
    Scratch scratch;
    RoomContext context;
} Stage;

static int64_t stage_now_ns(void *stage) {
    return ((Stage *)stage)->now_ns;
}

static void fail_on_error(void *context, LogLevel level, const char *message,
                          const char *const *fields) {
    (void)context, (void)fields;
    if (level >= LOG_WARN)
        bench_fail("%s", message);
}

static void run_at_once(RecordingStore *store, Task *task) {
    task->run(task, store);
}

static void stage_open(Stage *stage, const char *path) {
    Error error;
    *stage = (Stage){.now_ns = 1,
                     .host = {.context = stage, .now_ns = stage_now_ns, .log = fail_on_error},
                     .store = {.settings = {.checkpoint_ticks = 1200, .segment_bytes = 32 << 20},
                               .disk = &stage->directory.disk,
                               .host = &stage->host,
                               .heap = &stage->heap,
                               .metrics = &stage->metrics,
                               .submit = run_at_once}};
    if (!data_directory_open(&stage->directory, path, &error))
        bench_fail("%s", error.message);
    store_init(&stage->store);
    stage->scratch = scratch_make(&stage->heap);
    stage->context = (RoomContext){&stage->host,    &stage->heap,  &stage->heap,
                                   &stage->metrics, &stage->store, .scratch = &stage->scratch};
}

static Room *open_room(Stage *stage, RoomName name, Sim *sim, bool recorded) {
    Room *room = room_create(&stage->context, &name, sim, 0);
    if (!room || (recorded && !recorder_start(room)))
        bench_fail("out of memory");
    return room;
}

static double time_room_ms(Stage *stage, Room *room, int ticks) {
    double start_ms = bench_now_ms();
    for (int i = 0; i < ticks; i++) {
        room_tick(room, NULL);
        stage->now_ns += NS_PER_SECOND / SCENE_RATE;
        room_run_due(room, stage->now_ns);
    }
    return bench_now_ms() - start_ms;
}

static double time_sim_ms(Sim *sim, int ticks) {
    double start_ms = bench_now_ms();
    Error error;
    for (int i = 0; i < ticks; i++)
        if (!sim_tick(sim, &error))
            bench_fail("%s", error.message);
    return bench_now_ms() - start_ms;
}

static Output close_and_take_file(Stage *stage, Room *room) {
    RecordingName name = *recorder_file(room->recorder);
    Disk *disk = &stage->directory.disk;
    Output file = {.heap = &stage->heap};
    Error error;
    room_close(room);
    if (!disk->read(disk, name.text, 0, UINT64_MAX, &file, &(uint64_t){0}, &error) ||
        !disk->remove(disk, name.text, &error))
        bench_fail("%s", error.message);
    return file;
}

static void compare_verifying(Bytes file, Sim *bare, Heap *heap) {
    VerifyOptions demands = {.max_ticks = LIMIT_VERIFY_TICKS};
    Verification verification;
    verification_start(&verification, file, &demands, heap, backend_fastest());
    double bare_ms = 0;
    double verify_ms = 0;
    while (!verification.finished) {
        double start_ms = bench_now_ms();
        for (int i = 0; i < SCENE_RATE && !verification.finished; i++)
            verification_step(&verification);
        verify_ms += bench_now_ms() - start_ms;
        bare_ms += time_sim_ms(bare, (int)(verification.replay.ticks - sim_now(bare)));
    }
    if (!verification.verdict.ok)
        bench_fail("%s", verification.verdict.reason.message);
    bench_print("verify_ratio", verify_ms / bare_ms);
    verification_free(&verification);
}

void measure_recording(char **arguments) {
    Scene scene = scene_read(arguments[0]);
    Ledge *ledge = ledge_create(&scene);
    Stage stage;
    stage_open(&stage, arguments[1]);
    Room *plain =
        open_room(&stage, (RoomName){"plain"}, ledge_sim(ledge, &scene, &stage.heap), false);
    Room *recorded =
        open_room(&stage, (RoomName){"recorded"}, ledge_sim(ledge, &scene, &stage.heap), true);
    double plain_ms = 0;
    double recorded_ms = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        plain_ms += time_room_ms(&stage, plain, SCENE_RATE);
        recorded_ms += time_room_ms(&stage, recorded, SCENE_RATE);
    }
    bench_print("recording_ratio", recorded_ms / plain_ms);

    Output file = close_and_take_file(&stage, recorded);
    Sim *bare = ledge_sim(ledge, &scene, &stage.heap);
    bench_print("hour_bytes", (double)file.size * HOUR_TICKS / (TURNS * SCENE_RATE));
    compare_verifying(output_bytes(&file), bare, &stage.heap);
    sim_destroy(bare);
    output_free(&file);

    Room *idle = open_room(&stage, (RoomName){"idle"}, ledge_sim(ledge, NULL, &stage.heap), true);
    time_room_ms(&stage, idle, HOUR_TICKS);
    file = close_and_take_file(&stage, idle);
    bench_print("idle_hour_bytes", (double)file.size);
    output_free(&file);

    room_destroy(plain);
    scratch_free(&stage.scratch);
    store_free(&stage.store);
    data_directory_close(&stage.directory);
    ledge_destroy(ledge);
    scene_free(&scene);
}

void measure_snapshot(char **arguments) {
    Scene scene = scene_read(arguments[0]);
    Ledge *ledge = ledge_create(&scene);
    Sim *sim = ledge_sim(ledge, &scene, &ledge->heap);
    time_sim_ms(sim, scene.ticks);
    Output snapshot = {.heap = &ledge->heap};
    double write_ms = 0;
    for (int i = 0; i < SNAPSHOTS; i++) {
        // As in a server, each follows a tick and goes into a new buffer.
        time_sim_ms(sim, 1);
        output_free(&snapshot);
        double start_ms = bench_now_ms();
        snapshot_write(&snapshot, sim);
        write_ms += bench_now_ms() - start_ms;
    }
    Error error;
    double start_ms = bench_now_ms();
    Sim *loaded = snapshot_read(output_bytes(&snapshot), &ledge->heap, backend_fastest(), &error);
    bench_print("read_ms", bench_now_ms() - start_ms);
    if (!loaded)
        bench_fail("%s", error.message);
    bench_print("write_ms", write_ms / SNAPSHOTS);
    bench_print("bytes_per_sprite", (double)snapshot.size / (double)scene.count);
    output_free(&snapshot);
    sim_destroy(loaded);
    sim_destroy(sim);
    ledge_destroy(ledge);
    scene_free(&scene);
}
