// A sprite as the solver sees it, for the length of one tick.
#pragma once

#include "world/store/moves.h"

// Both 0 for what the solver cannot move.
typedef struct Inertia {
    float inverse_mass, inverse_moment;
} Inertia;

// Body 0 stands for everything that is still. It must stay zero.
typedef struct Bodies {
    Twist *velocity;
    Twist *moved; // since the tick began
    float *inverse_moments;
    uint32_t count;
} Bodies;

static inline Inertia body_inertia(const Bodies *bodies, uint32_t body) {
    return (Inertia){bodies->velocity[body].inverse_mass, bodies->inverse_moments[body]};
}

// A constraint that gives like a damped spring, in the form that a solver step needs:
// impulse = -mass * mass_scale * (speed + bias_rate * error) - impulse_scale * accumulated.
// After Erin Catto's "Solver2D".
typedef struct Softness {
    float bias_rate, mass_scale, impulse_scale;
} Softness;

static inline Softness softness_of(double hz, double damping_ratio, double substep_s) {
    double omega = 2 * PI * hz;
    double resistance = 2 * damping_ratio + substep_s * omega;
    double stiffness = substep_s * omega * resistance;
    return (Softness){(float)(omega / resistance), (float)(stiffness / (1 + stiffness)),
                      (float)(1 / (1 + stiffness))};
}
