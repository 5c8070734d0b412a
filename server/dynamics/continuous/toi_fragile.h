// Keeps a fragile sprite from striking anything after the moment at which it breaks. It is removed
// only as the tick ends, and a kinematic one travels on until then.
#pragma once

#include "dynamics/continuous/time_of_impact.h"

// A zeroed one is ready for a tick.
typedef struct ToiFragile {
    double *broken_at; // by slot, as a fraction of the tick; NULL until one takes part in an impact
} ToiFragile;

// Takes the tick's impacts in order of time. Sets `is_void` if one of the two has already broken.
// False if memory runs out.
bool toi_fragile_take(World *world, ToiFragile *fragile, const TimeOfImpact *toi, bool *is_void);
