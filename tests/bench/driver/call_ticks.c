// The mean cost of a tick in a scene that is made of calls. The calls are not timed.
#include "bench.h"
#include "engine.h"

#include <stdlib.h>

void measure_call_ticks(char **arguments) {
    Scene scene = scene_read_any(arguments[1]);
    if (scene.call_count == 0)
        bench_fail("%s: no calls", arguments[1]);
    scene.threads = (int)strtol(arguments[2], NULL, 10);
    if (scene.threads < 1)
        bench_fail("%s: not a number of threads", arguments[2]);
    double (*now_ms)(void) = scene.threads > 1 ? bench_wall_ms : bench_now_ms;
    const Engine *engine = engine_find(arguments[0], &scene);
    void *state = engine->create(&scene);

    double total_ms = 0;
    size_t next = 0;
    for (int tick = 0; tick < scene.ticks; tick++) {
        for (; next < scene.call_count && scene.calls[next].tick == tick; next++)
            engine->call(state, scene.calls[next].method, scene.calls[next].args);
        double start_ms = now_ms();
        engine->tick(state);
        if (engine->hash)
            engine->hash(state);
        if (tick >= scene.warm_up_ticks)
            total_ms += now_ms() - start_ms;
    }

    BodyHeights heights = engine->body_heights(state);
    bench_print("tick_ms", total_ms / (scene.ticks - scene.warm_up_ticks));
    bench_print("bodies", (double)heights.count);
    if (heights.count > 0)
        bench_print("mean_y", heights.sum / (double)heights.count);
    engine->destroy(state);
    scene_free(&scene);
}
