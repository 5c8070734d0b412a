// The limits that decide what a room accepts. They are part of the rules: a replay must refuse
// exactly what the live room refused. Limits that an operator may change are in net/.
#pragma once

#define LIMIT_COORDINATE 1e9 // also speeds and angles
#define LIMIT_EXTENT_MIN 1e-4
#define LIMIT_EXTENT_MAX 1e6
#define LIMIT_DENSITY_MIN 1e-6
#define LIMIT_DENSITY_MAX 1e6
#define LIMIT_COEFFICIENT 1e6 // friction, restitution, damping, gravity_scale and springs
#define LIMIT_FORCE 1e30      // also impulses and torques; the greatest mass is 1e18

enum {
    LIMIT_RATE_MIN = 1,
    LIMIT_RATE_MAX = 1000,
    LIMIT_SUBSTEPS = 256,
    LIMIT_SHAPE_POINTS = 4096,
    LIMIT_SHAPE_TILES = 1 << 20,
    LIMIT_SHAPE_PARTS = 1024,
    LIMIT_SHAPE_DEPTH = 4,
    LIMIT_DATA_BYTES = 1024,
    LIMIT_SPRITES = 1 << 20,
    LIMIT_JOINTS = 1 << 18,
    LIMIT_TOUCHING_PAIRS = 1 << 21,
    LIMIT_NEAR_PAIRS = 1 << 24, // whose bounding boxes meet, touching or not
    LIMIT_MANIFOLDS = 1 << 22,  // pairs of parts that the solver keeps apart
    LIMIT_TIMERS = 1024,
    LIMIT_RAYS = 1 << 20, // in one call
    LIMIT_WAITING_CALLS = 65536,
    LIMIT_SCRIPT_BYTES = 256 << 10,
    LIMIT_ROOM_DATA_BYTES = 64 << 10, // also a message's data
    LIMIT_INPUT_BYTES = 4 << 10,
    LIMIT_PLAYERS = 4096,
};
