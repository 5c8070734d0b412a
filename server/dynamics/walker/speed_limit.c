#include "dynamics/walker/speed_limit.h"

// Returns the share of a length that fits in what is left of `limit`, and spends that.
static double spend(double length, double limit, double *spent) {
    if (length == 0 || limit == INFINITY)
        return 1;
    double left = limit * (1 - *spent);
    *spent = length < left ? real_min(*spent + length / limit, 1) : 1;
    return length > left ? left / length : 1;
}

static Vec2 limit(const Traits *traits, Vec2 motion, double rate, WalkAllowance *spent) {
    const Walker *walker = &traits->walker;
    Vec2 up = vec_unit(walker->up);
    double rise = vec_dot(motion, up);
    Vec2 across = vec_add_scaled(motion, up, -rise);
    double most = optional_or(rise > 0 ? walker->max_rise : walker->max_fall, traits->max_speed);
    double along_share = spend(fabs(rise), most / rate, &spent->along);
    double across_share = spend(vec_length(across), traits->max_speed / rate, &spent->across);
    if (along_share == 1 && across_share == 1)
        return motion;
    return vec_add_scaled(vec_scale(across, across_share), up, rise * along_share);
}

Vec2 speed_limit_velocity(const World *world, Slot slot, Vec2 vel) {
    return limit(world_profile(world, slot), vel, 1, &(WalkAllowance){0});
}

Vec2 speed_limit_move(const World *world, Slot slot, Vec2 by, WalkAllowance *spent) {
    return limit(world_profile(world, slot), by, world->settings.rate, spent);
}
