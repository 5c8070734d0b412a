// A walker while it moves: its settings, where it has got to, the solids near it, and what it has
// hit. A walker does not turn as it moves, so each convex part of a solid is a fixed region that
// its position may not enter: an obstacle in configuration space.
#pragma once

#include "dynamics/walker/walk.h"
#include "geometry/casts/rounded_box.h"
#include "world/state.h"

enum {
    MAX_CACHED_OBSTACLES = 32,
    // In tolerances. A sweep may end one deep in a solid, and only more than this is an overlap.
    OVERLAP_TOLERANCES = 2,
    // In tolerances: a walker rests against a solid this near.
    CONTACT_TOLERANCES = 64,
};

// One part of a solid against one part of the walker.
typedef struct Obstacle {
    RoundedBox box; // the positions that overlap: exactly if `aligned`, and otherwise a bound
    Box bounds;     // of `box`
    Slot slot;
    uint32_t flags; // the solid's
    uint32_t part, own_part;
    bool aligned;
} Obstacle;

// The sprites that have moved in this tick and that the walker is following through it.
typedef enum Movers {
    MOVERS_NONE,
    MOVERS_KINEMATIC,
    MOVERS_GROUND,
} Movers;

// What sweeps pass through, besides `Character.ignored`.
enum {
    PASS_LEDGES = 1 << 0,
    PASS_MOVERS = 1 << 1,
    PASS_BODIES = 1 << 2,   // dynamic sprites that can give way
    PASS_OVERLAPS = 1 << 3, // what the walker is already in
};

typedef struct CharacterHit {
    WalkHit first;
    Vec2 last_pos;      // where the walker was when it last hit this sprite
    bool pushes;        // the sprite is dynamic, and `push` is set
    Hit push;           // where it stopped the walker
    double restitution; // between the two parts that met there
    Vec2 shift;         // the walker's own motion there, for a whole tick
} CharacterHit;

typedef struct Character {
    World *world;
    Slot slot;
    const Shape *shape;
    Pose pose;
    RoundedBox own; // bounds the turned shape about the position, exactly if `aligned`
    bool aligned;
    Vec2 up;             // a unit vector, or zero
    double slope_cosine; // of the steepest ground
    double step, snap;
    double tolerance; // the depth that counts as touching
    double skin;      // gives a bare line enough width to be stopped by another

    Slot ground; // or NO_SLOT
    bool crushed;
    bool has_gravity;
    Vec2 vel; // with gravity, less what has been blocked

    Movers movers;
    double time; // the fraction of the tick at which the movers are seen
    uint32_t passes;
    Slot ignored;
    int64_t work_left; // once it is used up the walker stays where it is
    bool out_of_memory;

    Box cached; // the positions that `obstacles` is complete for
    uint32_t obstacle_count, hit_count;
    Obstacle obstacles[MAX_CACHED_OBSTACLES];
    CharacterHit hits[WALK_MAX_HITS];
} Character;

double character_tolerance(const Shape *shape, Vec2 pos);

void character_load(Character *character, World *world, Slot slot);
// Writes the position, ground and `crushed` to the world: as motion during a tick, and otherwise as
// an edit.
void character_store(Character *character);

// Notes a hit at the walker's present position. Only a sprite's first is reported. Returns NULL if
// there are too many.
CharacterHit *character_add_hit(Character *character, Slot slot, Hit hit);

// How far the walker reaches below its position.
double character_foot_depth(const Character *character);

static inline bool character_is_in_tick(const Character *character) {
    return world_flags(character->world, character->slot) & IS_MOVING;
}

static inline bool character_follows(const Character *character, Slot slot, uint32_t flags) {
    if (character->movers == MOVERS_KINEMATIC)
        return (flags & (IS_MOVING | IS_DYNAMIC | IS_WALKER)) == IS_MOVING;
    return character->movers == MOVERS_GROUND && slot == character->ground;
}

// Whether that sprite is a walker that stands on this one.
static inline bool character_bears(const Character *character, Slot other) {
    const Sprites *sprites = &character->world->sprites;
    return sprites->status[other].ground == sprites->header[character->slot].id;
}

static inline bool character_can_stand_on(const Character *character, Vec2 normal) {
    return vec_dot(normal, character->up) >= character->slope_cosine;
}

static inline double character_contact_range(const Character *character) {
    return CONTACT_TOLERANCES * character->tolerance;
}

// The part of a vector that is square to a unit vector, or all of it if that is zero.
static inline Vec2 vec_rejection(Vec2 v, Vec2 unit) {
    return vec_add_scaled(v, unit, -vec_dot(v, unit));
}

// Where `up` is not along an axis, a level move rises a little by rounding. That does not count.
static inline bool character_rises(const Character *character, Vec2 shift) {
    return vec_dot(shift, character->up) > TOUCH_SHARE * (fabs(shift.x) + fabs(shift.y));
}
