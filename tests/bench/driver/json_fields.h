// Reading the fields of a scene's JSON.
#pragma once

#include "world/sprite.h"

#include <jansson.h>
#include <string.h>

static inline double number_at(const json_t *object, const char *key, double fallback) {
    const json_t *value = json_object_get(object, key);
    return value ? json_number_value(value) : fallback;
}

// Zero for NULL.
static inline Vec2 vec_of(const json_t *pair) {
    return (Vec2){json_number_value(json_array_get(pair, 0)),
                  json_number_value(json_array_get(pair, 1))};
}

static inline SpriteType type_of(const char *name) {
    if (name && strcmp(name, "static") == 0)
        return SPRITE_STATIC;
    return name && strcmp(name, "dynamic") == 0 ? SPRITE_DYNAMIC : SPRITE_KINEMATIC;
}
