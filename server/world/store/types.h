// How joints, a tick's moves and the undo log are stored. Sprites are in sprite_columns.h.
#pragma once

#include "base/sort.h"
#include "world/joint.h"
#include "world/store/sprite_columns.h"

// Each end of a joint is on its sprite's list. The lists link by id, so records are free to move.
typedef struct JointRecord {
    Joint joint;
    Slot slots[2];
    uint32_t next[2], previous[2];
    uint64_t hash, settings_hash;
} JointRecord;

typedef struct Joints {
    ARRAY(JointRecord) records;
    Map index_by_id;
    Map exempt_pairs; // how many joints keep each pair from colliding
    KeyedArray by_id; // empty when out of date
    size_t breakable_count;
    uint64_t hash;
} Joints;

// How a body spends the rest of a tick.
typedef enum MoveProgress {
    MOVE_FREE,
    MOVE_CARRIED, // it has no bounces left, and moves with the wall that it last hit
    MOVE_WAITING, // it stays where it is
} MoveProgress;

typedef struct Move {
    Slot slot;
    uint32_t last_segment; // NO_INDEX unless it has bounced
    Pose pose;
    Motion motion;
    uint32_t ground;
    uint8_t bounces;
    uint8_t progress; // a MoveProgress
    bool was_asleep : 1, was_crushed : 1, escaped : 1;
    bool is_pressed : 1; // a contact acted on it; set only where sleep depends on that
} Move;

// A stretch of steady motion that ends in a bounce. The last stretch is not stored: it leads from
// the last bounce to the sprite's present pose.
typedef struct PathSegment {
    uint32_t previous;
    double end_fraction;
    Vec2 end_pivot;
    double end_angle;
} PathSegment;

typedef struct Moves {
    ARRAY(Move) all;
    ARRAY(PathSegment) segments;
    double hidden_share; // of the tick: the end of it that swept boxes leave out for now
    atomic_bool any_swept, any_escaped;
    U32Array escaped; // ids
    // By the index of a walker's Move: the part of its shift that the solver is not shown. It is in
    // the tick's arena, and NULL until walkers move.
    Vec2 *withheld;
    // By slot: the acceleration that a body has from walkers. Likewise, or NULL if none.
    struct Velocity *walker_accelerations;
} Moves;

// For each sprite, a list of the sensors whose force fields act on it in this tick.
typedef struct FieldLink {
    Slot sensor;
    uint32_t next; // or NO_INDEX
} FieldLink;

typedef struct FieldLinks {
    uint32_t *first; // by slot, in the arena; NULL in a room without fields
    ARRAY(FieldLink) all;
} FieldLinks;

enum {
    SHAPE_HINTS = 64,
};

// By a shape's hash, the slot of a sprite that had it. Any value is harmless.
typedef struct ShapeHints {
    Slot slots[SHAPE_HINTS];
} ShapeHints;

typedef enum EditKind {
    EDIT_SPRITE_ADDED,
    EDIT_SPRITE_CHANGED,
    EDIT_TARGET_SET,
    EDIT_SPRITE_REMOVED,
    EDIT_JOINT_ADDED,
    EDIT_JOINT_REMOVED,
    EDIT_SETTINGS_CHANGED,
} EditKind;

typedef struct Edit {
    EditKind kind;
    uint32_t subject; // a sprite's slot or a joint's id
} Edit;

typedef struct OldSprite {
    char state[offsetof(Sprite, traits)]; // a Sprite up to its traits, which `traits_ref` holds
    TraitsRef traits_ref;
    uint64_t created;
} OldSprite;

typedef struct UndoLog {
    ARRAY(Edit) edits;
    ARRAY(OldSprite) sprites;
    ARRAY(KinematicTarget) targets;
    ARRAY(Joint) joints;
    ARRAY(WorldSettings) settings;
} UndoLog;
