// One sprite's whole state as a plain value: what calls edit and what a snapshot holds. The world
// keeps it split over several arrays.
#pragma once

#include "base/blob.h"
#include "geometry/shapes/shape.h"

typedef enum SpriteType {
    SPRITE_STATIC,
    SPRITE_KINEMATIC,
    SPRITE_DYNAMIC,
} SpriteType;

// Notes that calls leave for the next tick, which consumes them. A caller sets the first two;
// world_put works out the rest.
typedef enum SpriteMark {
    MARK_TO = 1 << 0,
    MARK_TO_ANGLE = 1 << 1,
    MARK_NEW = 1 << 2,
    MARK_TELEPORTED = 1 << 3,
    MARK_RESHAPED = 1 << 4, // its shape changed, or what it meets
    MARK_WAKE = 1 << 5,     // it must wake, and so must what rests on it
    MARK_ALL = (1 << 6) - 1,
} SpriteMark;

typedef struct Walker {
    Vec2 up; // as given; zero if every solid is a wall
    double max_slope, step, snap;
} Walker;

// What no tick changes.
typedef struct Traits {
    Shape *shape;
    Blob *data; // one msgpack value, or NULL
    SpriteType type;
    bool sensor, fixed_angle, walks;
    uint32_t layer, mask;
    Vec2 one_way; // as given, and turning with the sprite; zero if it is no ledge
    double density, friction, restitution;
    double damping, spin_damping, gravity_scale;
    double max_speed; // INFINITY for none
    Walker walker;
} Traits;

// What the next tick is to do, once.
typedef struct PendingInput {
    Vec2 to;         // zero without MARK_TO
    double to_angle; // zero without MARK_TO_ANGLE
    Vec2 force;
    double torque;
    Vec2
        teleport_shift; // how far teleports have taken it since the last tick, kept only for ledges
} PendingInput;

typedef struct Sprite {
    uint32_t id;
    uint32_t marks;
    Vec2 pos;
    double angle;
    Vec2 vel; // of a dynamic sprite's centre of mass
    double spin;
    uint32_t ground;     // the id of what a walker stands on, or 0
    uint16_t rest_ticks; // how long a dynamic sprite has been nearly still
    bool asleep;
    PendingInput pending;
    Traits traits;
} Sprite;

// Every field at its default, and no shape yet.
Sprite sprite_default(uint32_t id);

// Changes a dynamic sprite's velocity at once. `point` is in the world; NULL is the centre of mass.
void sprite_add_impulse(Sprite *sprite, Vec2 impulse, const Vec2 *point);
// The same for a force, which acts during the next tick.
void sprite_add_force(Sprite *sprite, Vec2 force, const Vec2 *point);
