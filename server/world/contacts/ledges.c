// One-way platforms (ledges). Whether a pair collides is decided from the normal and the relative
// motion when it first meets, and is then kept as state (`passing`), because position alone cannot
// tell a body that is jumping through from one that has sunk in. Most of the code is for ledges of
// many parts, whose internal edges must not catch a body.
#include "world/contacts/ledges.h"

#include "geometry/casts/ray_cast.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/face.h"
#include "world/contacts/pair_sweep.h"
#include "world/state.h"
#include "world/store/moves.h"
#include "world/store/read.h"
#include "world/store/sprites.h"

// A normal whose cosine with the ledge's direction is below this counts as sideways.
#define LEDGE_GRAZING 0x1p-10

// No body rests this share of the pair's size deep in a ledge: it is on its way through.
#define SUNK_SHARE 0.125

// A sweep lets a body that comes over a seam sink by a margin before it stops it.
#define SLIDING_MARGINS 1.5

// A teleport of up to this many times the smaller sprite's size is a step, and shows the way that
// the sprite came. A longer one, such as a respawn, does not.
#define LONGEST_STEP_SIZES 2

// How two sprites came together.
typedef struct Arrival {
    Slot a, b;
    Vec2 normal; // from b towards a
    Vec2 point;
    double depth;  // if they were in each other already, when the normal is only the way out
    bool of_parts; // found between two parts, so the face may be an internal edge
} Arrival;

static Vec2 final_facing(const World *world, Slot slot) {
    return ledge_facing(world_profile(world, slot)->one_way, world->sprites.pose[slot].rot);
}

static Slot ledge_of(const World *world, Slot a, Slot b) {
    return world_flags(world, b) & IS_LEDGE ? b : a;
}

Vec2 ledges_direction(const World *world, Slot a, Slot b) {
    return world_flags(world, b) & IS_LEDGE ? final_facing(world, b)
                                            : vec_neg(final_facing(world, a));
}

// How the sprite's material at a point moves in this tick, or is about to.
static Vec2 shift_at(const World *world, Slot slot, Vec2 point) {
    Path path = moves_path(world, slot, moves_last_bounce(world, slot), 1);
    if (vec_is_zero(path.shift) && path.turn == 0)
        return vec_scale(world_velocity_at(world, slot, point), 1 / world->settings.rate);
    // A ball's spin moves its surface along itself, which brings it no nearer.
    double turn = world_flags(world, slot) & IS_CIRCLE ? 0 : path.turn;
    return vec_add_scaled(path.shift, vec_perp(vec_sub(point, path.start)), turn);
}

static bool admits(const World *world, Slot ledge, Slot other, Vec2 normal,
                   const Arrival *arrival) {
    if (!(world_flags(world, ledge) & IS_LEDGE))
        return true;
    Vec2 outward = final_facing(world, ledge);
    Vec2 shift =
        vec_sub(shift_at(world, other, arrival->point), shift_at(world, ledge, arrival->point));
    double facing = vec_dot(normal, outward);
    double rising = vec_dot(shift, outward);
    // What falls on the very edge meets it nearly side on, but has still come from above.
    bool on_edge = facing > LEDGE_GRAZING && -rising > LEDGE_FACING * vec_length(shift);
    // What slides along it does not rise, though rounding may say so.
    bool rises = rising > LEDGE_GRAZING * vec_length(shift);
    bool from_above =
        arrival->depth > 0 ? facing > LEDGE_FACING && !rises : facing > LEDGE_FACING || on_edge;
    if (!from_above || !arrival->of_parts)
        return from_above;
    Hit hit = {.normal = normal,
               .point = vec_add_scaled(arrival->point, normal, arrival->depth / 2)};
    return shape_faces(world_shape(world, ledge), world->sprites.pose[ledge], &hit, outward,
                       MARGIN_SHARE / 2 * pair_size(world, ledge, other));
}

static bool ledges_admit(const World *world, const Arrival *arrival) {
    return admits(world, arrival->b, arrival->a, arrival->normal, arrival) &&
           admits(world, arrival->a, arrival->b, vec_neg(arrival->normal), arrival);
}

// The place where a body has hit one part of a ledge.
typedef struct PartHit {
    Pose body, ledge;
    Vec2 point;
    double size;
} PartHit;

static bool is_clear_of_part(void *context, uint32_t body_number, const Part *body,
                             uint32_t ledge_number, const Part *ledge) {
    (void)body_number, (void)ledge_number;
    const PartHit *part_hit = context;
    return part_distance(ledge, pose_undo(part_hit->ledge, part_hit->point)) >
               MARGIN_SHARE * part_hit->size ||
           convex_gap(body, part_hit->body, ledge, part_hit->ledge).distance >
               -SUNK_SHARE * part_hit->size;
}

bool ledges_admit_hit(const World *world, Slot a, Slot b, const Hit *hit) {
    Slot ledge = ledge_of(world, a, b);
    Slot body = ledge == b ? a : b;
    PartHit part_hit = {moves_pose_at(world, body, hit->fraction),
                        moves_pose_at(world, ledge, hit->fraction), hit->point,
                        pair_size(world, a, b)};
    // The test for an inner face is made at the ledge's final pose, so the point moves with it.
    Vec2 point = pose_apply(world->sprites.pose[ledge], pose_undo(part_hit.ledge, hit->point));
    // A body on its way through one part must not catch on the corner of the next.
    return ledges_admit(world, &(Arrival){a, b, hit->normal, point, 0, true}) &&
           ((world_flags(world, ledge) & IS_CONVEX) ||
            shape_visit_part_pairs(world_shape(world, body), part_hit.body,
                                   world_shape(world, ledge), part_hit.ledge, 0, is_clear_of_part,
                                   &part_hit));
}

// What is passing through one part of a ledge may still land squarely on another. A sprite of many
// parts may not, or its head would catch on a ledge that its feet never cleared.
static bool lands_elsewhere(const World *world, Slot a, Slot b, Hit *hit) {
    Slot ledge = ledge_of(world, a, b);
    return !(world_flags(world, ledge) & IS_CONVEX) &&
           (world_flags(world, ledge == b ? a : b) & IS_CONVEX) &&
           sprites_first_touch(world, a, b, hit) &&
           vec_dot(hit->normal, ledges_direction(world, a, b)) > LEDGE_FACING;
}

static Path teleport_path(const World *world, Slot slot) {
    Vec2 teleport_shift = sprites_pending_input(&world->sprites, slot)->teleport_shift;
    return path_straight(vec_sub(world_pose_before(world, slot).pos, teleport_shift),
                         moves_path(world, slot, 0, 0).angle, teleport_shift);
}

// For sprites that are in each other as the tick starts.
static bool admit_overlap(const World *world, const Arrival *arrival) {
    Path teleport_a = teleport_path(world, arrival->a);
    Path teleport_b = teleport_path(world, arrival->b);
    double length = vec_length(vec_sub(teleport_a.shift, teleport_b.shift));
    bool stepped_in = length > 0 &&
                      length <= LONGEST_STEP_SIZES * pair_size(world, arrival->a, arrival->b) &&
                      !shapes_overlap(world_shape(world, arrival->a), path_pose(&teleport_a, 0),
                                      world_shape(world, arrival->b), path_pose(&teleport_b, 0));
    Hit hit;
    return stepped_in ? ledges_sweep(world, arrival->a, &teleport_a, arrival->b, &teleport_b, &hit)
                      : ledges_admit(world, arrival);
}

bool ledges_meet(const World *world, Slot a, Slot b, bool was_passing, Hit *hit) {
    if (was_passing)
        return lands_elsewhere(world, a, b, hit);
    Overlap overlap;
    if (!shapes_mtv(world_shape(world, a), world_pose_before(world, a), world_shape(world, b),
                    world_pose_before(world, b), &overlap))
        return sprites_first_touch(world, a, b, hit);
    *hit = (Hit){0, overlap.normal, overlap.points[0]};
    return admit_overlap(world, &(Arrival){a, b, hit->normal, hit->point, overlap.depth, false}) ||
           lands_elsewhere(world, a, b, hit);
}

// The side of a ledge's part that a body would stand on, in the ledge's frame.
typedef struct Top {
    Vec2 normal, middle;
} Top;

static Top top_of(const Part *part, Vec2 outward) {
    if (part->count == 1)
        return (Top){outward, part->points[0]};
    Face face = face_most_along(part, outward);
    Edge edge = edge_of(part->points, part->count, face.index);
    return (Top){face.value > LEDGE_FACING ? part->normals[face.index] : outward,
                 vec_scale(vec_add(edge.start, edge.end), 0.5)};
}

bool ledges_slide_on(const World *world, Slot a, const Part *part_a, Slot b, const Part *part_b,
                     Hit *hit) {
    Slot ledge = ledge_of(world, a, b);
    Slot body = ledge == b ? a : b;
    const Part *ledge_part = ledge == b ? part_b : part_a;
    const Part *body_part = ledge == b ? part_a : part_b;
    Pose pose = moves_pose_at(world, ledge, hit->fraction);
    Pose relative = pose_relative(pose, moves_pose_at(world, body, hit->fraction));
    Vec2 outward = vec_unit(world_profile(world, ledge)->one_way);
    Top top = top_of(ledge_part, outward);
    double height = convex_support(ledge_part, top.normal);
    double sunk = height + convex_support(body_part, rot_undo(relative.rot, vec_neg(top.normal))) -
                  vec_dot(top.normal, relative.pos);
    double margin = MARGIN_SHARE * pair_size(world, ledge, body);
    if (fabs(sunk) > SLIDING_MARGINS * margin)
        return false;
    // The hit may lie just outside the part, so a cover is looked for a little further in.
    Vec2 point = pose_undo(pose, hit->point);
    double inward = real_clamp(vec_cross(top.normal, vec_sub(top.middle, point)), -margin, margin);
    point = vec_add_scaled(point, vec_perp(top.normal), inward);
    Hit on_top = {.normal = top.normal,
                  .point = vec_add_scaled(point, top.normal, height - vec_dot(top.normal, point))};
    if (!shape_faces(world_shape(world, ledge), POSE_ORIGIN, &on_top, outward, margin / 2))
        return false;
    hit->normal = rot_apply(pose.rot, ledge == b ? top.normal : vec_neg(top.normal));
    return true;
}

bool ledges_admit_parts(const World *world, Slot a, uint32_t part_a, Slot b, uint32_t part_b,
                        bool emerged) {
    PartStore stores[2];
    const Part *first = shape_part(world_shape(world, a), part_a, &stores[0]);
    const Part *second = shape_part(world_shape(world, b), part_b, &stores[1]);
    double from = emerged ? 1 : real_max(moves_last_bounce(world, a), moves_last_bounce(world, b));
    Path path_a = moves_path(world, a, from, 1);
    Path path_b = moves_path(world, b, from, 1);
    Separation start =
        convex_separation(first, path_pose(&path_a, 0), second, path_pose(&path_b, 0));
    bool starts_inside = start.distance < -SLOP_SHARE * pair_size(world, a, b);
    Hit hit = {0, start.normal, start.point};
    if (!starts_inside && !convex_sweep(first, &path_a, second, &path_b, 0, &hit)) {
        Separation end =
            convex_separation(first, world->sprites.pose[a], second, world->sprites.pose[b]);
        hit = (Hit){1, end.normal, end.point};
    }
    hit.fraction = from + (1 - from) * hit.fraction;
    if (!emerged && ledges_slide_on(world, a, first, b, second, &hit))
        return true;
    return starts_inside
               ? ledges_admit(world, &(Arrival){a, b, hit.normal, hit.point, -start.distance, true})
               : ledges_admit_hit(world, a, b, &hit);
}
