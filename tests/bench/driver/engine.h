// What the benchmark asks of Ledge and of each peer.
#pragma once

#include "scene.h"
#include "world/query/rays.h"

// Of the dynamic sprites.
typedef struct BodyHeights {
    size_t count;
    double sum;
} BodyHeights;

typedef struct Engine {
    const char *name;
    bool runs_kinematic, runs_dynamic; // scenes without and with dynamic sprites
    void *(*create)(const Scene *scene);
    void (*destroy)(void *state);
    // Only an engine that has this runs scenes that are made of calls.
    void (*call)(void *state, const char *method, const json_t *args);
    // In a kinematic scene this includes writing out an MTV for every contact.
    void (*tick)(void *state);
    // NULL if the engine has no hash of its state.
    uint64_t (*hash)(void *state);
    // The fraction at which a ray first hits a sprite that it does not start in, or 1. May be NULL.
    double (*cast_ray)(void *state, Vec2 from, Vec2 shift);
    // The sum of those fractions for many rays at once. NULL if it has no such call.
    double (*cast_rays)(void *state, const PackedRay *rays, size_t count);

    // These are not timed: they show that the engines did the same work.
    size_t (*count_overlaps)(void *state);    // in a kinematic scene
    Vec2 (*last_sprite_pos)(void *state);     // in a dynamic scene
    BodyHeights (*body_heights)(void *state); // in a scene of calls
} Engine;

extern const Engine LEDGE_ENGINE, LEDGE_CALLS_ENGINE, CHIPMUNK_ENGINE;
extern const Engine BOX2D_WORLD_ENGINE, BOX2D_CALLS_ENGINE, BOX2D_TREE_ENGINE, BOX2D_PADDED_ENGINE;

// Ends the program if this build has no such engine for the scene.
const Engine *engine_find(const char *name, const Scene *scene);
