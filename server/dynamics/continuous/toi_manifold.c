#include "dynamics/continuous/toi_manifold.h"

#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// Normals with a cosine above this belong to one flat face.
#define SAME_FACE (1 - 0x1p-16)

// The crossing's a is the rider. Reaches are along the tangent, from its centre of mass.
typedef struct Landing {
    World *world;
    const Crossing *crossing;
    Vec2 normal, centre;
    Pose rider, base;
    double slop;
    double least_reach, most_reach;
} Landing;

static bool take_in_parts(void *context, uint32_t base_number, const Part *base,
                          uint32_t rider_number, const Part *rider) {
    (void)base_number, (void)rider_number;
    Landing *landing = context;
    ContactPoints patch;
    if (!contact_points_find(base, rider, pose_relative(landing->base, landing->rider),
                             landing->slop, &patch) ||
        vec_dot(rot_apply(landing->base.rot, patch.normal), landing->normal) < SAME_FACE)
        return true;
    for (uint32_t i = 0; i < patch.count; i++) {
        if (fabs(patch.separations[i]) > landing->slop)
            continue;
        Vec2 arm = vec_sub(pose_apply(landing->base, patch.points[i]), landing->centre);
        double reach = vec_cross(landing->normal, arm);
        landing->least_reach = real_min(landing->least_reach, reach);
        landing->most_reach = real_max(landing->most_reach, reach);
    }
    return true;
}

static void take_in_sprite(Landing *landing, Slot slot) {
    const World *world = landing->world;
    landing->base = moves_pose_at(world, slot, landing->crossing->hit.fraction);
    shape_visit_part_pairs(world_shape(world, slot), landing->base,
                           world_shape(world, landing->crossing->a), landing->rider, landing->slop,
                           take_in_parts, landing);
}

static bool is_fixed_floor(const World *world, Slot slot) {
    return !(world_flags(world, slot) & (IS_DYNAMIC | IS_MOVING | IS_SENSOR));
}

static bool take_in_neighbour(void *context, Slot slot) {
    Landing *landing = context;
    const World *world = landing->world;
    // A ledge is known to bear the body only where one like it does.
    uint32_t ledge =
        world_flags(world, slot) & ~world_flags(world, landing->crossing->b) & IS_LEDGE;
    if (is_fixed_floor(world, slot) && !ledge &&
        world_pair_meets(world, landing->crossing->a, slot))
        take_in_sprite(landing, slot);
    return true;
}

static ImpactPoint slid_to(ImpactPoint point, Vec2 normal, double reach) {
    Vec2 shift = vec_scale(vec_perp(normal), reach - vec_cross(normal, point.arm_b));
    return (ImpactPoint){.arm_a = vec_add(point.arm_a, shift),
                         .arm_b = vec_add(point.arm_b, shift)};
}

void landing_widen(World *world, const Crossing *crossing, Impact *impact) {
    if ((world_flags(world, crossing->a) | world_flags(world, crossing->b)) & IS_CIRCLE)
        return;
    Path path = moves_path(world, crossing->a, crossing->hit.fraction, crossing->hit.fraction);
    double first = vec_cross(impact->normal, impact->points[0].arm_b);
    double last = vec_cross(impact->normal, impact->points[impact->count - 1].arm_b);
    Landing landing = {.world = world,
                       .crossing = crossing,
                       .normal = impact->normal,
                       .centre = path.start,
                       .rider = path_pose(&path, 0),
                       .slop = SLOP_SHARE * pair_size(world, crossing->a, crossing->b),
                       .least_reach = real_min(first, last),
                       .most_reach = real_max(first, last)};
    take_in_sprite(&landing, crossing->b);
    if (is_fixed_floor(world, crossing->b)) {
        Box box = box_placed(world_shape(world, crossing->a)->bounds, landing.rider);
        broad_phase_query_box(world, box_grow(box, landing.slop),
                              world_profile(world, crossing->a)->mask, take_in_neighbour, &landing);
    }
    if (landing.most_reach - landing.least_reach <= fabs(last - first) + landing.slop)
        return;
    impact->points[1] = slid_to(impact->points[0], impact->normal, landing.most_reach);
    impact->points[0] = slid_to(impact->points[0], impact->normal, landing.least_reach);
    impact->count = 2;
}
