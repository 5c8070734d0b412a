// Here the lanes run over the bodies' numbers as they lie, without regard to which is which.
#include "dynamics/solver/contact_solver.h"
#include "world/lanes.h"

enum {
    FLOATS_PER_BODY = sizeof(Twist) / sizeof(float),
};

void KERNEL(bodies_accelerate)(const Bodies *bodies, const Forces *forces, size_t first,
                               size_t end) {
    float *velocity = (float *)bodies->velocity;
    float *unconstrained = (float *)forces->unconstrained;

    const float *gain = (const float *)forces->gain;
    for (size_t i = first * FLOATS_PER_BODY; i < end * FLOATS_PER_BODY; i += LANES) {
        Lanes old = lanes_load(velocity + i);
        Lanes from_constraints = old - lanes_load(unconstrained + i);
        Lanes free = old + lanes_load(gain + i);
        lanes_store(unconstrained + i, free);
        lanes_store(velocity + i, free + from_constraints);
    }
}

void KERNEL(bodies_advance)(const Bodies *bodies, float substep_s, size_t first, size_t end) {
    const float *velocity = (const float *)bodies->velocity;
    float *moved = (float *)bodies->moved;
    for (size_t i = first * FLOATS_PER_BODY; i < end * FLOATS_PER_BODY; i += LANES)
        lanes_store(moved + i, lanes_load(moved + i) + lanes_load(velocity + i) * substep_s);
}
