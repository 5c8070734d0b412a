// How a walker acts on dynamic sprites. The solver takes a walker for a kinematic sprite, whose
// strength has no limit, so it is shown no motion into them; the walker's push and weight are
// applied here instead, by its own mass.
#pragma once

#include "dynamics/walker/query/character.h"

// Gives each dynamic sprite that has stopped the walker the impulse of a collision with it. `base`
// is the ground that the walker set out from, or NO_SLOT.
void bodies_push(Character *character, Slot base);

// The part of a shift that goes into the dynamic sprites which the walker now touches.
Vec2 bodies_shift_into(Character *character, Vec2 shift);

// What walkers with gravity put on the dynamic sprite that bears them.
typedef struct Load {
    double mass;
    Vec2 weight;
    Vec2 point;
} Load;

// During the solver, a body has its load's mass as well as its own. The first adds that, the second
// starts the motion that the body's own gravity then leaves out, and the third takes all loads off.
void body_add_load_mass(World *world, Slot body, const Load *load);
void body_add_load_weight(World *world, Slot body, const Load *load);
void body_remove_loads(World *world, Slot body, const Load *load);

double walker_mass(const World *world, Slot slot);
