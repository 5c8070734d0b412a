// One sprite's whole state as a plain value: what calls edit and what a snapshot holds. The world
// keeps it split over several arrays.
#pragma once

#include "base/blob.h"
#include "base/optional.h"
#include "geometry/shapes/shape.h"
#include "world/rules.h"

typedef enum SpriteType {
    SPRITE_STATIC,
    SPRITE_KINEMATIC,
    SPRITE_DYNAMIC,
} SpriteType;

// Flags that edits set and the next tick clears. A caller sets the first two; world_put derives the
// rest.
typedef enum SpriteMark {
    MARK_TO = 1 << 0,
    MARK_TO_ANGLE = 1 << 1,
    MARK_NEW = 1 << 2,
    MARK_TELEPORTED = 1 << 3,
    MARK_RESHAPED = 1 << 4, // its shape or its collision filter changed
    MARK_WAKE = 1 << 5,     // it must wake, and so must what rests on it
    MARK_ALL = (1 << 6) - 1,
} SpriteMark;

typedef struct Walker {
    Vec2 up; // as given; zero if every solid is a wall
    double max_slope, step, snap;
    OptionalReal max_rise, max_fall; // speed limits along `up`; max_speed stands in for each
    bool gravity;                    // the room's gravity and force fields act on it
} Walker;

// What a sensor does to the bodies that are in contact with it.
typedef struct ForceField {
    Vec2 accel;
    double pull; // an acceleration towards the sensor's position
    double drag; // the rate per second at which a velocity nears `flow`
    Vec2 flow;
    double buoyancy; // the density of the fluid
} ForceField;

// The part of a sprite that only calls change. Members that rules 2 added are zero by default.
typedef struct Traits {
    Shape *shape;
    Blob *data; // one msgpack value, or NULL
    SpriteType type;
    bool sensor, fixed_angle, walks, fragile, has_field;
    bool directional_damping; // `damping` acts along its own x axis, and `damping_across` along y
    uint32_t layer, mask;
    uint32_t group; // sprites that share one never meet; 0 for none
    Vec2 one_way;   // as given, and turning with the sprite; zero if it is no ledge
    double density, friction, restitution;
    double rolling, surface_speed;
    double damping, damping_across, spin_damping, gravity_scale;
    double max_speed; // INFINITY for none
    Walker walker;
    ForceField field;
} Traits;

// The shares of a tick's worth of its speed limits that a walker has used, each from 0 to 1.
typedef struct WalkAllowance {
    double across, along; // its `up`
} WalkAllowance;

// Targets and forces that the next tick applies once.
typedef struct PendingInput {
    Vec2 to;         // zero without MARK_TO
    double to_angle; // zero without MARK_TO_ANGLE
    Vec2 force;
    double torque;
    Vec2 teleport_shift;  // the sum of its teleports since the last tick, if the room has a ledge
    WalkAllowance walked; // by sprite.walk since the last tick
} PendingInput;

static inline bool pending_has_walked(const PendingInput *pending) {
    return pending->walked.across != 0 || pending->walked.along != 0;
}

typedef struct Sprite {
    uint32_t id;
    uint32_t marks;
    Vec2 pos;
    double angle;
    Vec2 vel; // of a dynamic sprite's centre of mass
    double spin;
    uint32_t ground;     // the id of what a walker stands on, or 0
    uint32_t ttl;        // ticks until it is removed, or 0 for never
    uint16_t rest_ticks; // how long a dynamic sprite has been nearly still
    bool asleep;
    bool crushed; // a walker is squeezed between solids
    bool drop;    // a walker is to fall through its ledge in the next tick, which clears this
    PendingInput pending;
    Traits traits; // must be last: the undo log stores only what comes before
} Sprite;

static inline ShapeMass traits_mass(const Traits *traits) {
    return shape_mass(traits->shape, traits->density);
}

// Replaces the shape by the form of it that the rules use, which is nearly always itself. The
// caller releases that. False if memory runs out.
bool traits_adapt_shape(Heap *heap, Traits *traits, const Rules *rules);

// Every field at its default, and no shape yet.
Sprite sprite_default(uint32_t id);

// Changes a dynamic sprite's velocity at once. `point` is in the world; NULL is the centre of mass.
void sprite_add_impulse(Sprite *sprite, Vec2 impulse, const Vec2 *point);
// The same for a force, which acts during the next tick.
void sprite_add_force(Sprite *sprite, Vec2 force, const Vec2 *point);
