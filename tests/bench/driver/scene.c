#include "scene.h"

#include "bench.h"
#include "json_fields.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void read_shape(const json_t *shape, SceneSprite *sprite) {
    const json_t *polygon = json_object_get(shape, "polygon");
    sprite->radius = number_at(shape, "circle", 0);
    sprite->size = vec_of(json_object_get(shape, "box"));
    sprite->corner_count = (uint32_t)json_array_size(polygon);
    if (sprite->radius > 0)
        sprite->kind = SHAPE_CIRCLE;
    else if (sprite->size.x > 0)
        sprite->kind = SHAPE_BOX;
    else if (sprite->corner_count >= 3 && sprite->corner_count <= SCENE_MAX_CORNERS)
        sprite->kind = SHAPE_POLYGON;
    else
        bench_fail("sprite %u: not every engine has its shape", sprite->id);
    for (uint32_t i = 0; i < sprite->corner_count && i < SCENE_MAX_CORNERS; i++)
        sprite->corners[i] = vec_of(json_array_get(polygon, i));
}

SceneSprite scene_read_sprite(const json_t *object) {
    return (SceneSprite){
        .id = (uint32_t)number_at(object, "id", 0),
        .type = type_of(json_string_value(json_object_get(object, "type"))),
        .pos = vec_of(json_object_get(object, "pos")),
        .vel = vec_of(json_object_get(object, "vel")),
        .angle = number_at(object, "angle", 0),
        .spin = number_at(object, "spin", 0),
        .friction = number_at(object, "friction", 0.6),
    };
}

static void read_calls(Scene *scene, json_t *calls) {
    scene->call_json = json_incref(calls);
    scene->call_count = json_array_size(calls);
    scene->calls = bench_alloc(scene->call_count, sizeof *scene->calls);
    for (size_t i = 0; i < scene->call_count; i++) {
        const json_t *call = json_array_get(calls, i);
        scene->calls[i] = (SceneCall){.tick = (int)number_at(call, "tick", 0),
                                      .method = json_string_value(json_object_get(call, "method")),
                                      .args = json_object_get(call, "args")};
    }
}

static void read_sprites(Scene *scene, const json_t *sprites) {
    size_t added = json_array_size(sprites);
    scene->sprites = bench_resize(scene->sprites, scene->count + added, sizeof *scene->sprites);
    for (size_t i = 0; i < added; i++) {
        const json_t *object = json_array_get(sprites, i);
        SceneSprite sprite = scene_read_sprite(object);
        read_shape(json_object_get(object, "shape"), &sprite);
        scene->dynamic |= sprite.type == SPRITE_DYNAMIC;
        scene->sprites[scene->count++] = sprite;
    }
}

static void scene_extend(Scene *scene, const json_t *object) {
    const json_t *room = json_object_get(object, "room");
    scene->gravity = vec_of(json_object_get(room, "gravity"));
    scene->sleep = !json_is_false(json_object_get(room, "sleep"));
    scene->ticks = (int)number_at(object, "ticks", 1);
    scene->warm_up_ticks = (int)number_at(object, "warm_up_ticks", 0);

    json_t *calls = json_object_get(object, "calls");
    if (calls && scene->calls)
        bench_fail("a scene's calls must be in one piece");
    if (calls)
        read_calls(scene, calls);
    else
        read_sprites(scene, json_object_get(object, "sprites"));
}

static bool has_more(FILE *file) {
    int next = fgetc(file);
    while (next == '\n')
        next = fgetc(file);
    return ungetc(next, file) != EOF;
}

Scene scene_read_any(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        bench_fail("%s: %s", path, strerror(errno));
    Scene scene = {0};
    while (has_more(file)) {
        json_error_t error;
        json_t *object = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
        if (!object)
            bench_fail("%s: %s", path, error.text);
        scene_extend(&scene, object);
        json_decref(object);
    }
    fclose(file);
    if (scene.count == 0 && scene.call_count == 0)
        bench_fail("%s: no sprites", path);
    return scene;
}

Scene scene_read(const char *path) {
    Scene scene = scene_read_any(path);
    if (scene.call_count > 0)
        bench_fail("%s is made of calls: use call_ticks", path);
    return scene;
}

void scene_free(Scene *scene) {
    free(scene->sprites);
    free(scene->calls);
    json_decref(scene->call_json);
}

Vec2 *scene_read_points(const char *path, uint32_t *count) {
    json_error_t error;
    json_t *array = json_load_file(path, 0, &error);
    if (!array)
        bench_fail("%s: %s", path, error.text);
    *count = (uint32_t)json_array_size(array);
    Vec2 *points = bench_alloc(*count, sizeof *points);
    for (uint32_t i = 0; i < *count; i++)
        points[i] = vec_of(json_array_get(array, i));
    json_decref(array);
    return points;
}
