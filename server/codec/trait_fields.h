// The sprite fields that span several members of Traits. Each is given the whole Traits.
#pragma once

#include "codec/field.h"

// A walker's setting that a call left out, and that the sprite's shape is to decide.
#define WALKER_UNSET (-1.0)

extern const FieldType field_walker, field_damping, field_force_field;
