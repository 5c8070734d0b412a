// What the writer and the reader of snapshots must agree on. docs/formats.md has the format.
#pragma once

#define SNAPSHOT_MAGIC "LEDGESNP"

enum {
    SNAPSHOT_MAGIC_BYTES = sizeof SNAPSHOT_MAGIC - 1,
    SNAPSHOT_FORMAT = 1,
};

typedef enum RoomFlag {
    ROOM_SLEEPS = 1 << 0,
    ROOM_GRAVITY_CHANGED = 1 << 1,
    ROOM_SUBSTEPS = 1 << 2, // their number follows
    ROOM_FIELD_LOST = 1 << 3,
    ROOM_GAME = 1 << 7, // the section of game_section.h ends the contents
} RoomFlag;

// Most of these announce a group of numbers, which is left out where all of them are zero.
typedef enum StateFlag {
    STATE_ASLEEP = 1 << 0,
    STATE_MOVING = 1 << 1,
    STATE_PENDING_INPUT = 1 << 2,
    STATE_GROUND = 1 << 3,
    STATE_TELEPORT_OFFSET = 1 << 4,
    STATE_TTL = 1 << 5,
    STATE_CRUSHED = 1 << 6,
    STATE_DROP = 1 << 7,
} StateFlag;

enum {
    // Beside a sprite's marks: its shape is a tile map in its edited form, which the wire does not
    // show.
    MARKS_EDITED_TILES = 1 << 13,
};

typedef enum PairFlag {
    PAIR_TOUCHING = 1 << 0,
    PAIR_PASSING = 1 << 1,
    PAIR_COUNT_SHIFT = 2, // the rest of the varint counts its manifolds
} PairFlag;

typedef enum ManifoldFlag {
    MANIFOLD_PASSING = 1 << 0,
    MANIFOLD_PARTS = 1 << 1,
    MANIFOLD_FIRST_IMPULSE = 1 << 2,
    MANIFOLD_SECOND_IMPULSE = 1 << 3,
    MANIFOLD_TANGENT_IMPULSE = 1 << 4,
    MANIFOLD_ROLLING_IMPULSE = 1 << 5,
    MANIFOLD_FROZEN = 1 << 6,
    MANIFOLD_PLACED = 1 << 7,
} ManifoldFlag;
