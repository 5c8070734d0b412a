// A sealed random level of a platform game, in pixels with y down, and bots that play in it.
#pragma once

#include "support/random.h"
#include "world/world.h"

enum {
    LEVEL_WIDTH = 480,
    LEVEL_HEIGHT = 256,
    LEVEL_MACHINES = 7,
    LEVEL_CRATES = 6,
    LEVEL_BOTS = 8,
    // Solids have the ids below this, and crates those from it.
    FIRST_CRATE = 100,
    FIRST_BOT = 200,
};

// A kinematic solid that goes to and fro.
typedef struct Machine {
    uint32_t id;
    Vec2 vel;
    uint32_t half_period; // in ticks
    bool by_target;       // it is driven by `to`, and not by `vel`
} Machine;

typedef struct Bot {
    uint32_t id;
    Shape *standing, *crouching; // both with the origin between the feet
    bool by_calls;               // it moves by sprite.walk, and not by `vel`
    Vec2 vel;                    // for a bot without walker.gravity
} Bot;

typedef struct Level {
    Heap heap;
    Random random;
    World *world;
    uint32_t solid_count, tick;
    Machine machines[LEVEL_MACHINES];
    Bot bots[LEVEL_BOTS];
} Level;

// `renumbered` gives the same level and play, with the bots' ids and slots in another order.
void level_open(Level *level, uint64_t seed, bool renumbered);
// Fails the test if the world leaked.
void level_close(Level *level);

// Drives the machines and the bots, for the next tick.
void level_make_calls(Level *level);
void level_tick(Level *level);

Sprite level_sprite(const Level *level, uint32_t id);
