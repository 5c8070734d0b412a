#include "dynamics/continuous/toi_manifold.h"

#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// Normals with a cosine above this belong to one flat face.
#define SAME_FACE (1 - 0x1p-16)

// The crossing's a is the rider. Reaches are along the tangent, from its centre of mass.
typedef struct Footprint {
    World *world;
    const TimeOfImpact *toi;
    Vec2 normal, centre;
    Pose incident, reference;
    double slop;
    double least_reach, most_reach;
} Footprint;

static bool take_in_parts(void *context, uint32_t base_number, const Part *reference,
                          uint32_t rider_number, const Part *incident) {
    (void)base_number, (void)rider_number;
    Footprint *footprint = context;
    ContactPoints points;
    if (!contact_points_find(reference, incident,
                             pose_relative(footprint->reference, footprint->incident),
                             footprint->slop, &points) ||
        vec_dot(rot_apply(footprint->reference.rot, points.normal), footprint->normal) < SAME_FACE)
        return true;
    for (uint32_t i = 0; i < points.count; i++) {
        if (fabs(points.separations[i]) > footprint->slop)
            continue;
        Vec2 arm = vec_sub(pose_apply(footprint->reference, points.points[i]), footprint->centre);
        double reach = vec_cross(footprint->normal, arm);
        footprint->least_reach = real_min(footprint->least_reach, reach);
        footprint->most_reach = real_max(footprint->most_reach, reach);
    }
    return true;
}

static void take_in_sprite(Footprint *footprint, Slot slot) {
    const World *world = footprint->world;
    footprint->reference = moves_pose_at(world, slot, footprint->toi->hit.fraction);
    shape_visit_part_pairs(world_shape(world, slot), footprint->reference,
                           world_shape(world, footprint->toi->a), footprint->incident,
                           footprint->slop, take_in_parts, footprint);
}

static bool is_fixed_floor(const World *world, Slot slot) {
    return !(world_flags(world, slot) & (IS_DYNAMIC | IS_MOVING | IS_SENSOR));
}

static bool take_in_neighbour(void *context, Slot slot) {
    Footprint *footprint = context;
    const World *world = footprint->world;
    // A ledge is known to bear the body only where one like it does.
    uint32_t ledge = world_flags(world, slot) & ~world_flags(world, footprint->toi->b) & IS_LEDGE;
    if (is_fixed_floor(world, slot) && !ledge && world_pair_meets(world, footprint->toi->a, slot))
        take_in_sprite(footprint, slot);
    return true;
}

static ImpactPoint slid_to(ImpactPoint point, Vec2 normal, double reach) {
    Vec2 shift = vec_scale(vec_perp(normal), reach - vec_cross(normal, point.arm_b));
    return (ImpactPoint){.arm_a = vec_add(point.arm_a, shift),
                         .arm_b = vec_add(point.arm_b, shift)};
}

void toi_manifold_widen(World *world, const TimeOfImpact *toi, Impact *impact) {
    if ((world_flags(world, toi->a) | world_flags(world, toi->b)) & IS_CIRCLE)
        return;
    Path path = moves_path(world, toi->a, toi->hit.fraction, toi->hit.fraction);
    double first = vec_cross(impact->normal, impact->points[0].arm_b);
    double last = vec_cross(impact->normal, impact->points[impact->count - 1].arm_b);
    Footprint footprint = {.world = world,
                           .toi = toi,
                           .normal = impact->normal,
                           .centre = path.start,
                           .incident = path_pose(&path, 0),
                           .slop = SLOP_SHARE * pair_size(world, toi->a, toi->b),
                           .least_reach = real_min(first, last),
                           .most_reach = real_max(first, last)};
    take_in_sprite(&footprint, toi->b);
    if (is_fixed_floor(world, toi->b)) {
        Box box = box_placed(world_shape(world, toi->a)->bounds, footprint.incident);
        broad_phase_query_box(world, box_grow(box, footprint.slop),
                              world_profile(world, toi->a)->mask, take_in_neighbour, &footprint);
    }
    if (footprint.most_reach - footprint.least_reach <= fabs(last - first) + footprint.slop)
        return;
    impact->points[1] = slid_to(impact->points[0], impact->normal, footprint.most_reach);
    impact->points[0] = slid_to(impact->points[0], impact->normal, footprint.least_reach);
    impact->count = 2;
}
