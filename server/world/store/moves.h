// How sprites move during one tick. A sprite's Move keeps what it had before, which is both the
// start of its sweep and what a failed tick puts back.
#pragma once

#include "geometry/casts/sweep.h"
#include "world/kernel.h"
#include "world/store/types.h"

enum {
    ROTATIONS = 8 * GROUP,
};

typedef struct Rotations {
    double angle[ROTATIONS], cos[ROTATIONS], sin[ROTATIONS];
} Rotations;

// Fills in `cos` and `sin`. It may write past `count`, to the end of the last group.
KERNEL_DECLARE(void, rotations_of, Rotations *rotations, size_t count);

// A velocity with its body's inverse mass, or a displacement. Four floats, to load as one vector.
typedef struct Twist {
    float x, y, angle, inverse_mass;
} Twist;

void moves_free(Moves *moves);

// Gives a Move to every sprite that may move by itself.
bool moves_begin(World *world);
// If the sprite is asleep, wakes it and gives it a Move.
bool moves_wake(World *world, Slot slot);
// Moves the kinematic sprites, and turns the walkers, which walk later.
void moves_drive_kinematics(World *world);
// Sets where a moving sprite ends the tick, unless that is out of range: then it stops.
void moves_place(World *world, Move *move, Vec2 pos, Rot rot, double angle);
// The same, for a dynamic sprite whose centre of mass moves on by this much.
void moves_advance(World *world, Move *move, Vec2 shift, double turn);
// The same for every dynamic sprite among the Moves from `first` up to `end`, with one displacement
// for each Move.
void moves_advance_bodies(World *world, const Twist *moved, size_t first, size_t end);
// Ends the sprite's present segment at this fraction of the tick, and puts it there.
bool moves_add_bounce(World *world, Move *move, double fraction);

bool moves_list_escaped(World *world);
void moves_commit(World *world);
void moves_undo(World *world);

// The fraction at which the sprite's last segment starts.
double moves_last_bounce(const World *world, Slot slot);
// The first fraction after `fraction` at which it bounces, or 1.
double moves_next_bounce(const World *world, Slot slot, double fraction);
// Its motion between two fractions of the tick, with no bounce between them.
Path moves_path(const World *world, Slot slot, double from, double to);
Pose moves_pose_at(const World *world, Slot slot, double fraction);
// An AABB that holds the sprite at every moment of the tick.
Box moves_swept_box(const World *world, Slot slot);
// The same since its last bounce.
Box moves_last_segment_box(const World *world, Slot slot);

// How far a point at radius 1 strays from the chord of this turn.
static inline double sagitta_of(double turn) {
    return real_min(turn * turn / 8, 2);
}
