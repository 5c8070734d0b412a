// The mean cost of a scene's ticks, with the first and without, and the memory held after the last.
#include "bench.h"
#include "engine.h"

void measure_ticks(char **arguments) {
    Scene scene = scene_read(arguments[1]);
    const Engine *engine = engine_find(arguments[0], &scene);
    double bytes_before = bench_allocated_bytes();
    void *state = engine->create(&scene);

    double step_ms = 0;
    double hash_ms = 0;
    double first_ms = 0;
    size_t overlaps = 0;
    for (int tick = 0; tick < scene.ticks; tick++) {
        double start_ms = bench_now_ms();
        engine->tick(state);
        double stepped_ms = bench_now_ms();
        step_ms += stepped_ms - start_ms;
        if (engine->hash) {
            engine->hash(state);
            hash_ms += bench_now_ms() - stepped_ms;
        }
        if (tick == 0)
            first_ms = step_ms + hash_ms;
        if (!scene.dynamic)
            overlaps += engine->count_overlaps(state);
    }

    bench_print("tick_ms", (step_ms + hash_ms) / scene.ticks);
    bench_print("later_tick_ms", (step_ms + hash_ms - first_ms) / (scene.ticks - 1));
    bench_print("hash_ms", hash_ms / scene.ticks);
    bench_print("bytes_per_sprite", (bench_allocated_bytes() - bytes_before) / (double)scene.count);
    if (scene.dynamic)
        bench_print("last_sprite_y", engine->last_sprite_pos(state).y);
    else
        bench_print("overlaps", (double)overlaps / scene.ticks);
    engine->destroy(state);
    scene_free(&scene);
}
