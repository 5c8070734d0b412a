// A walker's weight on a dynamic ground. For the length of the solver, the body has its riders'
// mass and inertia as well as its own. Gravity then presses it down with their weight if something
// holds it up, and leaves it falling as before if nothing does. Unlike a force, that is stable
// however light the body is. What it leaves out, the torque and any difference in gravity_scale, is
// added to the body's velocity.
#include "dynamics/walker/body_push.h"
#include "dynamics/walker/turns.h"
#include "world/store/mass_data.h"

// Adds to the quantity of which this is the inverse. What cannot move stays so.
static float add_to_inverse(float inverse, double amount) {
    return (float)(inverse / (1 + inverse * amount));
}

static void add_load_mass(World *world, Slot body, const Load *load) {
    MassData *mass_data = &world->sprites.mass_data[body];
    Vec2 arm = body_arm_to(world, body, load->point);
    mass_data->inverse_mass = add_to_inverse(mass_data->inverse_mass, load->mass);
    mass_data->inverse_moment =
        add_to_inverse(mass_data->inverse_moment, load->mass * vec_dot(arm, arm));
}

static void add_load_weight(World *world, Slot body, const Load *load) {
    if (world_flags(world, body) & IS_ASLEEP)
        return;
    double tick_s = 1 / world->settings.rate;
    double counted = load->mass * world_profile(world, body)->gravity_scale;
    Vec2 force = vec_add_scaled(load->weight, world->settings.gravity, -counted);
    double torque = vec_cross(body_arm_to(world, body, load->point), load->weight);
    velocity_set(world, body,
                 body_velocity_after(world, body, vec_scale(force, tick_s), torque * tick_s));
}

static void remove_loads(World *world, Slot body, const Load *load) {
    (void)load;
    Traits traits = world_traits(world, body);
    world->sprites.mass_data[body] = traits_mass_data(&traits);
}

typedef void LoadAction(World *world, Slot body, const Load *load);

static void apply_loads(const WalkerTick *tick, LoadAction *action) {
    for (size_t i = 0; i < tick->count; i++) {
        const Turn *turn = &tick->turns[tick->order[i]];
        if (turn->load.mass > 0 && is_body(tick->world, turn->ground))
            action(tick->world, turn->ground, &turn->load);
    }
}

void walkers_load_bodies(WalkerTick *tick) {
    const World *world = tick->world;
    // From the top of each stack down.
    for (size_t i = tick->count; i-- > 0;) {
        Turn *turn = &tick->turns[tick->order[i]];
        Load *load = &turn->load;
        if (world_profile(world, turn->slot)->walker.gravity &&
            !(world_flags(world, turn->slot) & IS_SENSOR)) {
            double mass = walker_mass(world, turn->slot);
            load->mass += mass;
            load->weight = vec_add_scaled(load->weight, gravity_on(world, turn->slot), mass);
        }
        if (is_walker(world, turn->ground)) {
            Load *below = &turn_of(tick, turn->ground)->load;
            below->mass += load->mass;
            below->weight = vec_add(below->weight, load->weight);
        }
    }
    apply_loads(tick, add_load_mass);
    apply_loads(tick, add_load_weight);
}

void walkers_unload_bodies(const WalkerTick *tick) {
    apply_loads(tick, remove_loads);
}
