// Tests of a walker, at its present position, against one obstacle. Aligned obstacles take the few
// operations of rounded_box.h, and others the general tests of convex parts.
#pragma once

#include "dynamics/walker/query/character.h"

// Where a solid is, at the character's time.
Path solid_path(const Character *character, Slot slot);
Pose solid_pose(const Character *character, Slot slot);

// For any obstacle, with the walker and the solid wherever they are said to be.
Separation obstacle_gap_between(const Character *character, const Obstacle *obstacle, Vec2 pos,
                                Pose solid);
bool obstacle_sweep_parts(const Character *character, const Obstacle *obstacle, Vec2 shift,
                          Penetration *found);

// How far the walker must go along a unit vector to leave an obstacle that it overlaps.
double obstacle_exit(const Character *character, const Obstacle *obstacle, Vec2 direction);
// Where the walker touches the obstacle along this normal.
Vec2 obstacle_point(const Character *character, const Obstacle *obstacle, Vec2 normal);
// The middle of where it bears on a dynamic sprite, which is seldom quite square to it.
Vec2 obstacle_bearing_point(const Character *character, const Obstacle *body, Vec2 normal);
// The direction from the solid's part to a point outside it.
Vec2 obstacle_side_of(const Character *character, const Obstacle *obstacle, Vec2 point);

// Whether a ledge stops a walker that reaches it at `pos`, with this normal and relative motion.
bool obstacle_is_solid_side(const Character *character, const Obstacle *ledge, Vec2 pos,
                            Vec2 normal, Vec2 shift);

static inline RoundedBox obstacle_seen_from(const Obstacle *obstacle, Vec2 pos) {
    const Box *core = &obstacle->box.core;
    return (RoundedBox){{vec_sub(core->min, pos), vec_sub(core->max, pos)}, obstacle->box.radius};
}

// The normal points at the walker. The point is not set.
static inline Separation obstacle_gap(const Character *character, const Obstacle *obstacle) {
    if (obstacle->aligned)
        return rounded_box_gap(obstacle_seen_from(obstacle, character->pose.pos));
    return obstacle_gap_between(character, obstacle, character->pose.pos,
                                solid_pose(character, obstacle->slot));
}

// As rounded_box_sweep.
static inline bool obstacle_sweep(const Character *character, const Obstacle *obstacle, Vec2 shift,
                                  Penetration *found) {
    if (obstacle->aligned)
        return rounded_box_sweep(obstacle_seen_from(obstacle, character->pose.pos), shift,
                                 character->tolerance, found);
    return obstacle_sweep_parts(character, obstacle, shift, found);
}

static inline bool obstacle_overlaps(const Character *character, const Obstacle *obstacle) {
    return obstacle_gap(character, obstacle).distance < -OVERLAP_TOLERANCES * character->tolerance;
}

// The depth to which a dynamic sprite in the walker is left to the solver, given their gap. It is
// negative for one that the walker must get ahead of.
double obstacle_body_depth(const Character *character, const Obstacle *body, Separation gap);

// Whether the solver keeps the obstacle out of the walker. It does not do so for the walker's
// ground.
static inline bool obstacle_is_free_body(const Character *character, const Obstacle *obstacle) {
    return (obstacle->flags & IS_DYNAMIC) && obstacle->slot != character->ground;
}
