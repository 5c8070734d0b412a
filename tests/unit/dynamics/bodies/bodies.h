// What the tests of rigid bodies share: shapes of every kind, and the totals that physics keeps.
#pragma once

#include "dynamics/lab.h"

enum {
    STOUT_SHAPES = 5, // the others are thin
    BODY_SHAPES = 6,
};

// Each fits in a circle of diameter 1.2 about its origin.
ShapeDef body_shape(uint32_t number);

// In metres at 60 ticks a second. It skips the test under rules 1.
Lab *open_plain_lab(bool sleep);
// The rest needs such a lab.

Vec2 centre_of_mass(const Lab *lab, uint32_t id);

typedef struct Totals {
    Vec2 momentum;
    double angular_momentum, energy;
    double momentum_scale, angular_scale; // sums of magnitudes, for errors to be shares of
} Totals;

// Of the bodies from 1 to `count`, about the origin.
Totals totals_of(const Lab *lab, uint32_t count);
