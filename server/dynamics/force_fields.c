// The fields of a sprite add up to one acceleration for the whole tick, which the solver applies in
// every substep just as it does gravity. So a floating body, or one that wind presses against a
// wall, is truly at rest and can sleep.
//
// Holding a force for a whole tick would feed energy into bobbing and orbits, were it taken at the
// tick's start. So forces are taken where the body will be at the middle of the tick, and drag is
// integrated by the trapezoidal rule, or more implicitly where it is strong.
#include "dynamics/force_fields.h"

#include "geometry/overlap/overlap.h"
#include "geometry/overlap/overlap_area.h"
#include "geometry/shapes/part.h"
#include "geometry/trig.h"

#include <string.h>

#define NEGLIGIBLE_DRAG 0x1p-60 // per second; dividing by less could overflow

enum {
    DISPLACED = MARK_NEW | MARK_TELEPORTED | MARK_RESHAPED,
};

// Finding the fields of each sprite.

static bool has_field(const World *world, Slot slot) {
    return (world_flags(world, slot) & IS_SENSOR) && world_profile(world, slot)->has_field;
}

static bool feels_fields(const World *world, Slot slot) {
    uint32_t flags = world_flags(world, slot);
    return (flags & IS_DYNAMIC) ||
           ((flags & IS_WALKER) && world_profile(world, slot)->walker.gravity);
}

static bool acts_on(const World *world, Slot sensor, Slot body) {
    return has_field(world, sensor) && feels_fields(world, body);
}

// Records that the sensor's field acts on the body, if it does. False if memory runs out.
static bool add_link(World *world, Slot sensor, Slot body) {
    FieldLinks *links = &world->field_links;
    if (!acts_on(world, sensor, body))
        return true;
    if (!array_push(world->heap, &links->all, (FieldLink){sensor, links->first[body]}))
        return false;
    links->first[body] = (uint32_t)links->all.count - 1;
    return !(world_flags(world, sensor) & (MARK_WAKE | IS_MOVING)) || moves_wake(world, body);
}

// A contact is out of date if a call has displaced one of its sprites. The sleepers of such a field
// are woken all the same, since it may have left them.
static bool link_contact(World *world, const Contact *contact) {
    Slot a = contact->a;
    Slot b = contact->b;
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    if (!(flags & IS_SENSOR) || !(contact->flags & CONTACT_TOUCHING) ||
        contact_is_orphan(world, contact))
        return true;
    if (!(flags & DISPLACED))
        return add_link(world, a, b) && add_link(world, b, a);
    return (!has_field(world, a) || moves_wake(world, b)) &&
           (!has_field(world, b) || moves_wake(world, a));
}

// A displaced pair is tested afresh, so that a field acts from a sprite's very first tick.
static bool link_displaced_pair(World *world, Slot a, Slot b) {
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    if (!(flags & DISPLACED) || !(flags & IS_SENSOR) ||
        !(acts_on(world, a, b) || acts_on(world, b, a)) || pair_is_exempt(world, a, b) ||
        !shapes_overlap(world_shape(world, a), world_pose(world, a), world_shape(world, b),
                        world_pose(world, b)))
        return true;
    return add_link(world, a, b) && add_link(world, b, a);
}

// Both lists are in id order, so the order in which a sprite's fields add up follows from the
// state.
static bool link_all(World *world, Error *error) {
    FieldLinks *links = &world->field_links;
    if (!arena_array(world->heap, &world->arena, links->first, world->sprites.capacity))
        return error_out_of_memory(error);
    memset(links->first, 0xff, world->sprites.capacity * sizeof *links->first); // NO_INDEX
    for (size_t i = 0; i < world->contacts.list.count; i++)
        if (!link_contact(world, &world->contacts.list.items[i]))
            return error_out_of_memory(error);
    if (!contacts_need_refresh(world))
        return true;
    if (!pairs_update(world, error))
        return false;
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        Pair pair = world->broad_phase.pairs.items[i];
        if (!link_displaced_pair(world, pair.a, pair.b))
            return error_out_of_memory(error);
    }
    return true;
}

// Nothing records which sprite lost its field, so this wakes the sleepers that overlap any sprite
// that was removed or edited. Solid contacts, which have manifolds, are left to the islands.
static bool wake_near_lost_fields(World *world) {
    for (size_t i = 0; i < world->contacts.list.count; i++) {
        const Contact *contact = &world->contacts.list.items[i];
        const uint32_t ids[] = {(uint32_t)(contact->key >> 32), (uint32_t)contact->key};
        bool changed =
            contact_is_orphan(world, contact) ||
            ((world_flags(world, contact->a) | world_flags(world, contact->b)) & MARK_WAKE);
        for (int end = 0; changed && contact->manifolds == NO_MANIFOLD && end < 2; end++) {
            Slot slot = world_find(world, ids[end]);
            if (slot != NO_SLOT && !moves_wake(world, slot))
                return false;
        }
    }
    return true;
}

bool force_fields_begin(World *world, Error *error) {
    world->field_links.first = NULL;
    world->field_links.all.count = 0;
    if (world->sprites.profiles.field_count > 0 && !link_all(world, error))
        return false;
    return !world->settings.field_lost || wake_near_lost_fields(world) ||
           error_out_of_memory(error);
}

void force_fields_wake_reached(World *world) {
    if (world->sprites.profiles.field_count == 0 || world->sprites.asleep_count == 0)
        return;
    for (size_t i = 0; i < world->contacts.changes.count; i++) {
        Report report = contacts_change(&world->contacts, i);
        if (report.phase != PHASE_BEGIN || report.contact == NO_INDEX) // or it is already over
            continue;
        const Slot ends[] = {world_find(world, report.a), world_find(world, report.b)};
        for (int end = 0; end < 2; end++)
            if ((world_flags(world, ends[end]) & IS_ASLEEP) && has_field(world, ends[1 - end]))
                sprites_mark(&world->sprites, ends[end], MARK_WAKE);
    }
}

// Adding up the forces.

typedef struct FieldSum {
    Vec2 accel;
    double drag;
    Vec2 weighted_flow;    // the sum of each flow times its drag
    double displaced_mass; // of fluid
    Vec2 displaced_moment; // about the body's centre of mass
    double fluid_density;  // of the fluids whose surface the body is in
} FieldSum;

static void add_buoyancy(FieldSum *sum, const World *world, Slot sensor, const Shape *shape,
                         Pose pose, Vec2 centre) {
    double density = world_profile(world, sensor)->field.buoyancy;
    OverlapArea inside = shapes_overlap_area(shape, pose, world_shape(world, sensor),
                                             world_pose_before(world, sensor));
    double mass = density * inside.area;
    sum->displaced_mass += mass;
    sum->displaced_moment =
        vec_add_scaled(sum->displaced_moment, vec_sub(inside.centre, centre), mass);
    if (inside.area > 0 && inside.area < shape->area * (1 - 0x1p-20))
        sum->fluid_density += density;
}

static FieldSum sum_fields(const World *world, Slot slot, Vec2 vel) {
    double half_tick_s = 0.5 / world->settings.rate;
    Vec2 pivot = world->sprites.mass_data[slot].pivot;
    Motion motion = world->sprites.motion[slot];
    Vec2 centre = vec_add_scaled(pose_apply(world_pose(world, slot), pivot), vel, half_tick_s);
    Pose pose = {.rot = rot_of(motion.angle + motion.spin * half_tick_s)};
    pose.pos = vec_sub(centre, rot_apply(pose.rot, pivot));

    FieldSum sum = {0};
    const FieldLinks *links = &world->field_links;
    for (uint32_t at = links->first[slot]; at != NO_INDEX; at = links->all.items[at].next) {
        Slot sensor = links->all.items[at].sensor;
        const ForceField *field = &world_profile(world, sensor)->field;
        Vec2 inwards = vec_unit(vec_sub(world_pose_before(world, sensor).pos, centre));
        sum.accel = vec_add(sum.accel, vec_add_scaled(field->accel, inwards, field->pull));
        sum.drag += field->drag;
        sum.weighted_flow = vec_add_scaled(sum.weighted_flow, field->flow, field->drag);
        if (field->buoyancy > 0)
            add_buoyancy(&sum, world, sensor, world_shape(world, slot), pose, centre);
    }
    return sum;
}

// A body at a surface bobs on a spring, which for a thin, light one is too stiff for a force that
// lasts a tick. Its weight and its lift are then weakened alike, so that it floats just as high.
static Velocity buoyant_acceleration(const World *world, Slot slot, const FieldSum *sum,
                                     Vec2 gravity) {
    const MassData *mass_data = &world->sprites.mass_data[slot];
    const Shape *shape = world_shape(world, slot);
    double inverse_mass = mass_data->inverse_mass;
    if (!(world_flags(world, slot) & IS_DYNAMIC) && shape->area > 0) {
        Traits traits = world_traits(world, slot);
        inverse_mass = 1 / traits_mass(&traits).mass;
    }
    double rate = world->settings.rate;
    double waterline = box_extent(shape->bounds);
    double stiffness =
        sum->fluid_density * vec_length(gravity) * waterline * inverse_mass / (rate * rate);
    double share = 1 / real_max(stiffness, 1);
    double net_weight = (1 - sum->displaced_mass * inverse_mass) * share;
    return (Velocity){vec_scale(gravity, net_weight - 1),
                      -vec_cross(sum->displaced_moment, gravity) * mass_data->inverse_moment *
                          share};
}

// The acceleration that drag adds to `other`, for a speed that starts `lag` short of the flow. The
// terminal speed is exact, and no drag is strong enough to overshoot.
static double drag_acceleration(double drag, double tick_s, double lag, double other) {
    double implicitness = real_max(0.5, 1 - 1 / (drag * tick_s));
    return drag * (lag - implicitness * other * tick_s) / (1 + implicitness * drag * tick_s);
}

Velocity force_fields_acceleration(const World *world, Slot slot, Vec2 vel) {
    FieldSum sum = sum_fields(world, slot, vel);
    Vec2 gravity = vec_scale(world->settings.gravity, world_profile(world, slot)->gravity_scale);
    Velocity result = buoyant_acceleration(world, slot, &sum, gravity);
    result.linear = vec_add(result.linear, sum.accel);
    if (sum.drag < NEGLIGIBLE_DRAG)
        return result;
    double tick_s = 1 / world->settings.rate;
    Vec2 lag = vec_sub(vec_scale(sum.weighted_flow, 1 / sum.drag), vel);
    Vec2 other = vec_add(gravity, result.linear);
    result.linear.x += drag_acceleration(sum.drag, tick_s, lag.x, other.x);
    result.linear.y += drag_acceleration(sum.drag, tick_s, lag.y, other.y);
    if (world->sprites.mass_data[slot].inverse_moment > 0)
        result.spin +=
            drag_acceleration(sum.drag, tick_s, -world->sprites.motion[slot].spin, result.spin);
    return result;
}
