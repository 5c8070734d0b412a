#include "dynamics/continuous/toi_manifold.h"

#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// Contact points are used if their normal has at least this cosine with the sweep's.
#define POINTS_AGREE 0.95
// Normals with a cosine above this belong to one flat face.
#define SAME_FACE (1 - 0x1p-16)

// The incident is the time of impact's a. Reaches are along the tangent, from its centre of mass.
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
    if (!contact_points_find(
            reference, incident, pose_relative(footprint->reference, footprint->incident),
            footprint->slop, footprint->world->settings.rules->clips_cores, &points) ||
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

// Moves the impact's points out to the ends of all that lands flat at the same moment.
static void widen(World *world, const TimeOfImpact *toi, Impact *impact) {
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

static ImpactPoint point_at(const Path *reference, const Path *incident, Vec2 point) {
    return (ImpactPoint){.arm_a = vec_sub(point, reference->start),
                         .arm_b = vec_sub(point, incident->start)};
}

static Impact impact_of_parts(const World *world, const TimeOfImpact *toi) {
    const Hit *hit = &toi->hit;
    Path incident = moves_path(world, toi->a, hit->fraction, hit->fraction);
    Path reference = moves_path(world, toi->b, hit->fraction, hit->fraction);
    Impact impact = {.a = toi->b,
                     .b = toi->a,
                     .part_a = toi->part_b,
                     .part_b = toi->part_a,
                     .normal = hit->normal,
                     .points = {point_at(&reference, &incident, hit->point)},
                     .count = 1};
    Pose frame = path_pose(&reference, 0);
    double size = pair_size(world, toi->a, toi->b);
    PartStore stores[2];
    ContactPoints points;
    if (toi->on_internal_edge ||
        !contact_points_find(shape_part(world_shape(world, toi->b), toi->part_b, &stores[0]),
                             shape_part(world_shape(world, toi->a), toi->part_a, &stores[1]),
                             pose_relative(frame, path_pose(&incident, 0)), MARGIN_SHARE * size,
                             world->settings.rules->clips_cores, &points) ||
        vec_dot(rot_apply(frame.rot, points.normal), hit->normal) < POINTS_AGREE)
        return impact;
    impact.normal = rot_apply(frame.rot, points.normal);
    impact.count = 0;
    for (uint32_t i = 0; i < points.count; i++)
        if (points.separations[i] <=
            real_max(contact_points_separation(&points), 0) + SLOP_SHARE * size)
            impact.points[impact.count++] =
                point_at(&reference, &incident, pose_apply(frame, points.points[i]));
    return impact;
}

Impact toi_impact(World *world, const TimeOfImpact *toi) {
    Impact impact = impact_of_parts(world, toi);
    widen(world, toi, &impact);
    return impact;
}

bool toi_add_touch(World *world, const TimeOfImpact *toi, const Impact *impact) {
    uint32_t flags = world_flags(world, toi->a) | world_flags(world, toi->b);
    return contacts_add_touch(world, (Touch){.a = toi->a,
                                             .b = toi->b,
                                             .hit = toi->hit,
                                             .impulse = impact_impulse(impact),
                                             .has_toi = flags & IS_SWEPT,
                                             .has_impulse = true,
                                             .bounced = impact_bounces(impact)});
}
