// The two bodies of each lane's constraint.
#pragma once

#include "dynamics/solver/body.h"
#include "world/lanes.h"

// The velocities or displacements of both bodies: x, y, angle and inverse mass.
typedef struct BodyPair {
    Quad a, b;
} BodyPair;

LANES_INLINE BodyPair body_pair_gather(const Twist *twists, const uint32_t *body_a,
                                       const uint32_t *body_b, int lane) {
    return (BodyPair){GATHER(twists, x, body_a + lane), GATHER(twists, x, body_b + lane)};
}

LANES_INLINE void body_pair_scatter(Twist *twists, const uint32_t *body_a, const uint32_t *body_b,
                                    int lane, const BodyPair *pair) {
    SCATTER(twists, x, body_a + lane, pair->a);
    SCATTER(twists, x, body_b + lane, pair->b);
}

// Applies the part of an impulse on b that moves the bodies, as opposed to turning them.
LANES_INLINE void body_pair_push(BodyPair *pair, Lanes impulse_x, Lanes impulse_y) {
    pair->a.x -= pair->a.w * impulse_x;
    pair->a.y -= pair->a.w * impulse_y;
    pair->b.x += pair->b.w * impulse_x;
    pair->b.y += pair->b.w * impulse_y;
}
