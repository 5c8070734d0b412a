#include "dynamics/walker/walker.h"

#include "dynamics/rules1/walker/slide_walk.h"

// The default step and snap, as a share of the walker's height.
#define STEP_SHARE 0.25

Walker walker_default(const Shape *shape, Vec2 up) {
    Box upright = shape_bounds_along(shape, vec_unit(up));
    double step = STEP_SHARE * (upright.max.x - upright.min.x);
    return (Walker){.up = up, .max_slope = PI / 4, .step = step, .snap = step};
}

Walk walker_walk(World *world, Slot slot, WalkOrder order) {
    return slide_walk(world, slot, order);
}
