// Ledge's adapter, open to the measurements that no peer takes part in.
#pragma once

#include "engine.h"
#include "rpc/json/json.h"
#include "sim/sim.h"
#include "world/query/query.h"
#include "world/query/report.h"

typedef struct Ledge {
    Heap heap;
    World *world;
    uint32_t last_id;
    bool packs_reports;
    PackedReport *packed;
    size_t packed_capacity;
    QueryHits hits;
} Ledge;

WorldSettings ledge_settings(const Scene *scene);

// All of these end the program if they fail.
Ledge *ledge_create(const Scene *scene);
void ledge_destroy(Ledge *ledge);
void ledge_put(Ledge *ledge, const Sprite *sprite);
// Gives the sprite a shape made from `def`, and puts it.
void ledge_add(Ledge *ledge, Sprite sprite, const ShapeDef *def);
void ledge_tick(Ledge *ledge);
// Runs that many ticks, and returns their mean cost.
double ledge_time_ticks_ms(Ledge *ledge, int ticks);

// Empty without a scene. Its shapes come from `ledge`, which must outlast it.
Sim *ledge_sim(const Ledge *ledge, const Scene *scene, Heap *heap);
// Reads a call's arguments and applies it.
void ledge_apply(Sim *sim, CommandKind kind, const Value *map);
// Reads JSON. The caller frees the result.
Document ledge_parse(Bytes text, Heap *heap);
