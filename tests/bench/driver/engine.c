#include "engine.h"

#include "bench.h"

#include <string.h>

static const Engine *const ENGINES[] = {
    &LEDGE_ENGINE,
    &LEDGE_CALLS_ENGINE,
#ifdef WITH_BOX2D
    &BOX2D_WORLD_ENGINE,
    &BOX2D_CALLS_ENGINE,
    &BOX2D_TREE_ENGINE,
    &BOX2D_PADDED_ENGINE,
#endif
#ifdef WITH_CHIPMUNK
    &CHIPMUNK_ENGINE,
#endif
    NULL,
};

static bool engine_runs(const Engine *engine, const Scene *scene) {
    if (scene->call_count > 0)
        return engine->call != NULL;
    return scene->dynamic ? engine->runs_dynamic : engine->runs_kinematic;
}

const Engine *engine_find(const char *name, const Scene *scene) {
    for (const Engine *const *engine = ENGINES; *engine; engine++)
        if (strcmp((*engine)->name, name) == 0 && engine_runs(*engine, scene))
            return *engine;
    bench_fail("this build has no engine \"%s\" for the scene", name);
}

// Prints the name of each engine that can run the scene.
void measure_engines(char **arguments) {
    Scene scene = scene_read_any(arguments[0]);
    for (const Engine *const *engine = ENGINES; *engine; engine++)
        if (engine_runs(*engine, &scene))
            bench_print((*engine)->name, 1);
    scene_free(&scene);
}
