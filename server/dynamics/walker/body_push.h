// How a walker pushes dynamic sprites. The solver takes a walker for a kinematic sprite, whose
// strength has no limit, so it is shown no motion into them; the walker's push is
// applied here instead, by its own mass.
#pragma once

#include "dynamics/velocity.h"
#include "dynamics/walker/query/character.h"

// Gives each dynamic sprite that has stopped the walker the impulse of a collision with it. `base`
// is the ground that the walker set out from, or NO_SLOT.
void bodies_push(Character *character, Slot base);

// The part of a shift that goes into the dynamic sprites which the walker now touches.
Vec2 bodies_shift_into(Character *character, Vec2 shift);

// Steps back out of the body that the walker pushes by this shift, or it would hold that body in a
// wall which the solver is pushing it out of.
void bodies_back_off(Character *character, Vec2 shift);

// A force for the rest of the tick, once there is room for it. False if memory runs out.
bool bodies_reserve_accelerations(World *world);
void body_add_force(World *world, Slot body, Vec2 force, double torque);

double walker_mass(const World *world, Slot slot);
// From the body's centre of mass.
Vec2 body_arm_to(const World *world, Slot body, Vec2 point);
