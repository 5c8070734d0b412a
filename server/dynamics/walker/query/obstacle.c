#include "dynamics/walker/query/obstacle.h"

#include "geometry/casts/ray_cast.h"
#include "geometry/shapes/face.h"
#include "world/internal.h"

// A normal is that of a face if their cosine is above this.
#define FACE_COSINE 0.9999
// In tolerances: how far under a ledge's surface a touch may be.
#define LEDGE_PROBE_TOLERANCES 16

// A share of the pair's size, for a dynamic sprite that is on its way out of the walker.
#define RECEDING_DEPTH_SHARE 0.5

typedef struct PartPair {
    const Part *own, *solid;
    PartStore stores[2];
} PartPair;

static void load_parts(PartPair *pair, const Character *character, const Obstacle *obstacle) {
    pair->own = shape_part(character->shape, obstacle->own_part, &pair->stores[0]);
    pair->solid =
        shape_part(world_shape(character->world, obstacle->slot), obstacle->part, &pair->stores[1]);
}

static bool is_seen_on_its_way(const Character *character, Slot slot) {
    return character->time < 1 &&
           character_follows(character, slot, world_flags(character->world, slot));
}

Path solid_path(const Character *character, Slot slot) {
    const Sprites *sprites = &character->world->sprites;
    if (is_seen_on_its_way(character, slot))
        return moves_path(character->world, slot, character->time, character->time);
    return path_straight(sprites->pose[slot].pos, sprites->motion[slot].angle, (Vec2){0, 0});
}

Pose solid_pose(const Character *character, Slot slot) {
    return is_seen_on_its_way(character, slot)
               ? moves_pose_at(character->world, slot, character->time)
               : character->world->sprites.pose[slot];
}

Separation obstacle_gap_between(const Character *character, const Obstacle *obstacle, Vec2 pos,
                                Pose solid) {
    PartPair pair;
    load_parts(&pair, character, obstacle);
    Separation gap = convex_gap(pair.own, (Pose){pos, character->pose.rot}, pair.solid, solid);
    gap.distance -= character->skin;
    return gap;
}

bool obstacle_sweep_parts(const Character *character, const Obstacle *obstacle, Vec2 shift,
                          Penetration *found) {
    PartPair pair;
    load_parts(&pair, character, obstacle);
    Pose solid = solid_pose(character, obstacle->slot);
    double length = vec_length(shift);
    Vec2 direction = vec_unit(shift);
    LineInterval inside;
    if (length == 0 ||
        !convex_line_interval(pair.own, character->pose, pair.solid, solid, direction,
                              character->skin - character->tolerance, &inside) ||
        inside.enter > length || inside.exit <= 0)
        return false;
    if (inside.enter < 0) {
        *found =
            (Penetration){0, 0, convex_gap(pair.own, character->pose, pair.solid, solid).normal};
        return true;
    }
    double closing = -vec_dot(direction, inside.normal);
    double touch = closing > 0 ? inside.enter - character->tolerance / closing : 0;
    *found = (Penetration){inside.enter / length, real_max(touch, 0) / length, inside.normal};
    return true;
}

double obstacle_exit(const Character *character, const Obstacle *obstacle, Vec2 direction) {
    PartPair pair;
    load_parts(&pair, character, obstacle);
    LineInterval inside;
    bool meets = convex_line_interval(pair.own, character->pose, pair.solid,
                                      solid_pose(character, obstacle->slot), direction,
                                      character->skin, &inside);
    return meets ? real_max(inside.exit, 0) : 0;
}

// The middle of the stretch that two intervals share, or else the end of the second that is
// nearest.
static double shared_middle(double own_low, double own_high, double low, double high) {
    return real_clamp((real_max(own_low, low) + real_min(own_high, high)) / 2, low, high);
}

static Vec2 point_at(const Character *character, const Obstacle *obstacle, Vec2 pos, Vec2 normal) {
    if (!obstacle->aligned) {
        PartPair pair;
        load_parts(&pair, character, obstacle);
        return convex_contact_centre(pair.own, (Pose){pos, character->pose.rot}, pair.solid,
                                     solid_pose(character, obstacle->slot), normal);
    }
    const Box *own = &character->own.core;
    Vec2 low = vec_add(obstacle->box.core.min, own->max);
    Vec2 high = vec_add(obstacle->box.core.max, own->min);
    Vec2 on_core = {shared_middle(pos.x + own->min.x, pos.x + own->max.x, low.x, high.x),
                    shared_middle(pos.y + own->min.y, pos.y + own->max.y, low.y, high.y)};
    return vec_add_scaled(on_core, normal,
                          obstacle->box.radius - character->own.radius - character->skin);
}

Vec2 obstacle_point(const Character *character, const Obstacle *obstacle, Vec2 normal) {
    return point_at(character, obstacle, character->pose.pos, normal);
}

Vec2 obstacle_bearing_point(const Character *character, const Obstacle *body, Vec2 normal) {
    PartPair pair;
    load_parts(&pair, character, body);
    // Pressed a little way in, faces that are nearly parallel meet at both ends.
    double depth = MARGIN_SHARE * pair_size(character->world, character->slot, body->slot);
    Pose pressed = {vec_add_scaled(character->pose.pos, normal, -depth), character->pose.rot};
    Vec2 ends[2];
    convex_contact_points(pair.own, pressed, pair.solid, solid_pose(character, body->slot), normal,
                          ends);
    return vec_lerp(ends[0], ends[1], 0.5);
}

Vec2 obstacle_side_of(const Character *character, const Obstacle *obstacle, Vec2 point) {
    PartPair pair;
    load_parts(&pair, character, obstacle);
    Part dot = {&(Vec2){0, 0}, NULL, 1, 0, pair.own->extent, pair.own->tolerance_scale};
    return convex_gap(&dot, (Pose){point, ROT_NONE}, pair.solid,
                      solid_pose(character, obstacle->slot))
        .normal;
}

static bool is_face_normal(const Character *character, const Obstacle *obstacle, Vec2 local) {
    PartPair pair;
    load_parts(&pair, character, obstacle);
    return pair.solid->count > 1 && face_most_along(pair.solid, local).value > FACE_COSINE;
}

bool obstacle_is_solid_side(const Character *character, const Obstacle *ledge, Vec2 pos,
                            Vec2 normal, Vec2 shift) {
    const Shape *shape = world_shape(character->world, ledge->slot);
    Pose pose = solid_pose(character, ledge->slot);
    Vec2 facing = ledge_facing(world_profile(character->world, ledge->slot)->one_way, pose.rot);
    // A one-way floor is no wall.
    if (character_can_stand_on(character, facing) && !character_can_stand_on(character, normal))
        return false;
    // A sloping face may be met sideways, but a corner only from the solid side.
    if (vec_dot(shift, facing) >= -FACING_MARGIN * vec_length(shift) &&
        !is_face_normal(character, ledge, rot_undo(pose.rot, normal)))
        return false;
    Hit hit = {.normal = normal, .point = point_at(character, ledge, pos, normal)};
    return shape_faces(shape, pose, &hit, facing, LEDGE_PROBE_TOLERANCES * character->tolerance);
}

double obstacle_body_depth(const Character *character, const Obstacle *body, Separation gap) {
    const World *world = character->world;
    double size = pair_size(world, character->slot, body->slot);
    double margin = MARGIN_SHARE * size;
    double approach =
        vec_dot(world->sprites.motion[body->slot].vel, gap.normal) / world->settings.rate;
    if (approach < -margin)
        return RECEDING_DEPTH_SHARE * size;
    // The solver stops a free body, so one that keeps coming is being forced on by something else.
    // The walker keeps pace with it, and stays just deep enough to know it again in the next tick.
    if (approach > SLOP_SHARE * size && gap.distance < -margin)
        return margin + SLOP_SHARE * size - approach;
    return DEEP_SHARE * size;
}
