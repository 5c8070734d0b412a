// A sprite's mass, moment of inertia and characteristic sizes, worked out from its traits.
#pragma once

#include "world/store/sprite_columns.h"

MassData traits_mass_data(const Traits *traits);
