// What a scene costs while it settles, and once it is asleep.
#include "bench.h"
#include "engines/ledge.h"

enum {
    PATIENCE_S = 120,
};

static size_t count_awake(const Ledge *ledge, const Scene *scene) {
    size_t awake = 0;
    for (size_t i = 0; i < scene->count; i++) {
        Sprite sprite = world_sprite(ledge->world, world_find(ledge->world, scene->sprites[i].id));
        awake += sprite.traits.type == SPRITE_DYNAMIC && !sprite.asleep;
    }
    return awake;
}

void measure_sleep(char **arguments) {
    Scene scene = scene_read(arguments[0]);
    scene.sleep = true;
    Ledge *ledge = ledge_create(&scene);

    int seconds = 0;
    double awake_ms = 0;
    do {
        awake_ms += ledge_time_ticks_ms(ledge, SCENE_RATE);
    } while (++seconds < PATIENCE_S && count_awake(ledge, &scene) > 0);

    bench_print("settling_s", seconds);
    bench_print("still_awake", (double)count_awake(ledge, &scene));
    bench_print("awake_ms", awake_ms / seconds);
    bench_print("asleep_ms", ledge_time_ticks_ms(ledge, scene.ticks));
    ledge_destroy(ledge);
    scene_free(&scene);
}
