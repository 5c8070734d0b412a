// A walker's weight on a dynamic ground. For the length of the solver, the body has its riders'
// mass and inertia as well as its own. Gravity then presses it down with their weight if something
// holds it up, and leaves it falling as before if nothing does. Unlike a force, that is stable
// however light the body is. What it leaves out, the torque and any difference in gravity_scale, is
// added as a force.
#include "dynamics/walker/body_push.h"
#include "dynamics/walker/turns.h"
#include "dynamics/walker/walker_tick.h"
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
    body_add_force(world, body, vec_add_scaled(load->weight, gravity_on(world, body), -load->mass),
                   vec_cross(body_arm_to(world, body, load->point), load->weight));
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

// Returns whether any body bears a load.
static bool add_up_loads(const WalkerTick *tick) {
    const World *world = tick->world;
    bool any = false;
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
        any |= load->mass > 0 && is_body(world, turn->ground);
    }
    return any;
}

bool walkers_load_bodies(const WalkerTick *tick) {
    if (!add_up_loads(tick))
        return true;
    if (!bodies_reserve_accelerations(tick->world))
        return false;
    apply_loads(tick, add_load_mass);
    apply_loads(tick, add_load_weight);
    return true;
}

void walkers_unload_bodies(const WalkerTick *tick) {
    apply_loads(tick, remove_loads);
}
