// How sprites are stored: as a structure of arrays indexed by slot, split so that each pass of a
// tick reads only the columns that it needs.
#pragma once

#include "base/map.h"
#include "world/broad_phase/tree.h"
#include "world/store/lifetimes.h"
#include "world/store/traits_ref.h"
#include "world/types.h"

#define NO_INDEX UINT32_MAX

// The low bits of a sprite's flags are its SpriteMarks.
enum {
    // State.
    IS_ASLEEP = 1 << 6,

    // Worked out from the traits.
    IS_STATIC = 1 << 7,
    IS_DYNAMIC = 1 << 8,
    IS_SENSOR = 1 << 9,
    IS_LEDGE = 1 << 10,
    IS_WALKER = 1 << 11,
    IS_CIRCLE = 1 << 12, // about its origin
    IS_CONVEX = 1 << 13,
    IS_ROUNDISH = 1 << 14, // its bounding circle is a fair stand-in for it
    HAS_MAX_SPEED = 1 << 15,
    IS_BOUNCY = 1 << 16,
    IS_DAMPED_OR_SCALED = 1 << 17, // more than plain gravity acts on it
    HAS_PART_MATERIALS = 1 << 29,
    HAS_SURFACE_EFFECTS = 1 << 30, // rolling resistance or a surface speed
    TRAIT_FLAGS = ((1 << 18) - IS_STATIC) | HAS_PART_MATERIALS | HAS_SURFACE_EFFECTS,

    // Bookkeeping.
    HAS_JOINTS = 1 << 18,
    HAS_SIMD_SHAPE = 1 << 19,
    IS_EDITED = 1 << 20,        // it is in `edited`
    PROXY_PENDING = 1 << 21,    // it is in `pending_proxies`
    PROXY_MOVED = 1 << 22,      // its pairs must be found again
    HAS_PROXY = 1 << 23,        // it is in a tree,
    HAS_STATIC_PROXY = 1 << 24, // and that is the static one
    STALE_PROXY = 1 << 25,
    STALE_SIMD_SHAPE = 1 << 26,

    // During a tick.
    IS_MOVING = 1 << 27, // it has a Move
    IS_SWEPT = 1 << 28,
};

// Its pairs hold for one path only: see swept_circles.h. An enumerator cannot have this bit.
#define PAIRS_FOR_PATH (UINT32_C(1) << 31)

// What the narrow phase reads for every pair.
typedef struct SpriteHeader {
    uint32_t id; // 0 in a free slot
    uint32_t flags;
    float reach;
    uint32_t simd_shape;
} SpriteHeader;

#define HULL_UNIT 0x1p-14F // of a sprite's reach

// The physical properties that follow from the traits.
typedef struct MassData {
    Vec2 pivot; // the centre of mass if it is dynamic, else its origin
    float inverse_mass, inverse_moment;
    float size;        // what tolerances follow from: thickness if dynamic, else extent
    float turn_radius; // how far its outline moves for each radian that it turns
    float half_thickness;
    float root_friction, restitution;
    uint16_t hull[2]; // half the sides of a box about its pivot that holds it, in HULL_UNITs
} MassData;

typedef struct SpriteStatus {
    uint64_t hash;
    uint32_t ground;
    uint16_t rest_ticks;
    bool crushed, drop;
} SpriteStatus;

typedef struct SpriteLinks {
    uint32_t pending;     // its index in `pending` plus 1, or 0
    uint32_t first_joint; // an id, or 0
} SpriteLinks;

#define SPRITE_COLUMNS(X)                                                                          \
    X(SpriteHeader, header)                                                                        \
    X(Pose, pose)                                                                                  \
    X(Motion, motion)                                                                              \
    X(MassData, mass_data)                                                                         \
    X(SpriteStatus, status)                                                                        \
    X(TraitsRef, traits_ref)                                                                       \
    X(SpriteLinks, links)                                                                          \
    X(Revision, revision)                                                                          \
    X(Bounds, fat_bounds)                                                                          \
    X(float, travel)                                                                               \
    X(uint32_t, proxy)                                                                             \
    X(uint32_t, move)

// Lists that hold a slot at most once. They have room for all, so adding to one cannot fail.
#define SPRITE_LISTS(X) X(free) X(edited) X(pending_proxies) X(moved_proxies)

typedef struct SlotList {
    Slot *slots;
    uint32_t count;
} SlotList;

typedef struct Sprites {
#define X(Type, name) Type *name; // NOLINT(bugprone-macro-parentheses): a declaration
    SPRITE_COLUMNS(X)
#undef X
#define X(name) SlotList name;
    SPRITE_LISTS(X)
#undef X
    uint64_t *movable; // a bit for each slot whose sprite the next tick may move
    uint32_t capacity, dynamic_count, asleep_count, walker_count, ledge_count, static_count;
    uint32_t surface_count, scaled_count; // by HAS_SURFACE_EFFECTS and IS_DAMPED_OR_SCALED
    Profiles profiles;
    Lifetimes lifetimes;
    ARRAY(PendingInput) pending;
    Map slot_by_id;
    U32Array by_id; // empty when out of date
    uint64_t hash, revisions;
    bool any_removed; // since the last tick
} Sprites;

// Where a kinematic sprite is to go during the next tick.
typedef struct KinematicTarget {
    uint32_t marks; // MARK_TO and MARK_TO_ANGLE alone
    Vec2 to;
    double to_angle;
} KinematicTarget;
