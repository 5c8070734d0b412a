// Each deep overlap is undone at a bounded speed, but along a row of them those speeds add up, and
// a heap created on one spot would burst. So under rules 1 a body that is deep in several others
// may not get faster than that bound, unless it already was, or something faster runs into it.
// This does not keep momentum.
#pragma once

#include "dynamics/solver/state.h"

typedef struct OverlapClamp {
    uint32_t overlaps;
    float max_speed;
} OverlapClamp;

// Gives one for each body, or NULL if no overlap may be deep. False if memory runs out.
bool overlap_clamp_prepare(const Solver *solver, OverlapClamp **clamps);
void overlap_clamp_apply(const Solver *solver, const OverlapClamp *clamps);
