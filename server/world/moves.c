#include "world/moves.h"

#include "base/limits.h"
#include "world/nearby.h"
#include "world/records.h"

void moves_free(Moves *moves) {
    array_free(&moves->all);
    array_free(&moves->legs);
    array_free(&moves->escaped);
}

static inline void add_move(World *world, Slot slot, bool was_asleep) {
    Sprites *sprites = &world->sprites;
    uint32_t flags = sprites->presence[slot].flags;
    sprites->presence[slot].flags = flags | IS_MOVING;
    sprites->move[slot] = (uint32_t)world->moves.all.count;
    world->moves.all.items[world->moves.all.count++] =
        (Move){.slot = slot,
               .last_leg = NO_INDEX,
               .pose = sprites->pose[slot],
               .motion = sprites->motion[slot],
               .ground = flags & IS_WALKER ? sprites->status[slot].ground : 0,
               .was_asleep = was_asleep};
}

bool moves_begin(World *world) {
    Moves *moves = &world->moves;
    moves->legs.count = 0;
    moves->swept_count = 0;
    moves->escaped.count = 0;
    for (Slot first = 0; first < world->sprites.capacity; first += 64) {
        uint64_t bits = world->sprites.restless[first / 64];
        if (bits != 0 && !array_reserve(world->heap, &moves->all, moves->all.count + 64))
            return false;
        for (; bits != 0; bits &= bits - 1)
            add_move(world, first + (Slot)__builtin_ctzll(bits), false);
    }
    return true;
}

bool moves_wake(World *world, Slot slot) {
    if (!(world_flags(world, slot) & IS_ASLEEP))
        return true;
    if (!array_reserve(world->heap, &world->moves.all, world->moves.all.count + 1))
        return false;
    sprites_set_asleep(&world->sprites, slot, false);
    add_move(world, slot, true);
    return true;
}

static inline void mark_if_swept(World *world, Slot slot, Vec2 shift, double turn) {
    const Matter *matter = &world->sprites.matter[slot];
    double slack = matter->half_thickness - fabs(turn) * matter->turn_radius;
    if (slack >= 0 && vec_dot(shift, shift) <= slack * slack)
        return;
    world->sprites.presence[slot].flags |= IS_SWEPT;
    world->moves.swept_count++;
}

static inline void place(World *world, Move *move, Vec2 pos, Rot rot, double angle) {
    Sprites *sprites = &world->sprites;
    Motion *motion = &sprites->motion[move->slot];
    if (fabs(pos.x) <= LIMIT_COORDINATE && fabs(pos.y) <= LIMIT_COORDINATE) {
        sprites->pose[move->slot] = (Pose){pos, rot};
        motion->angle = angle;
        mark_if_swept(world, move->slot, vec_sub(pos, move->pose.pos), angle - move->motion.angle);
        return;
    }
    sprites->pose[move->slot] = move->pose;
    *motion = (Motion){.angle = move->motion.angle};
    move->escaped = true;
    world->moves.escaped.count++;
}

void moves_place(World *world, Move *move, Vec2 pos, Rot rot, double angle) {
    place(world, move, pos, rot, angle);
}

void moves_advance(World *world, Move *move, Vec2 shift, double turn) {
    const Sprites *sprites = &world->sprites;
    Pose pose = sprites->pose[move->slot];
    Vec2 pivot = sprites->matter[move->slot].pivot;
    double angle =
        sprites->motion[move->slot].angle + real_clamp(turn, -LIMIT_COORDINATE, LIMIT_COORDINATE);
    Rot rot = rot_of(angle);
    shift = vec_add(shift, vec_sub(rot_apply(pose.rot, pivot), rot_apply(rot, pivot)));
    place(world, move, vec_add(pose.pos, shift), rot, angle);
}

void moves_drive_kinematics(World *world) {
    const Sprites *sprites = &world->sprites;
    const double rate = world->settings.rate;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        Move *move = &world->moves.all.items[i];
        uint32_t flags = sprites->presence[move->slot].flags;
        if (flags & IS_DYNAMIC)
            continue;
        // Dividing keeps whole steps whole: 60 / 60 is exact, and 60 * (1 / 60) need not be.
        const Motion *motion = &move->motion;
        Vec2 pos = vec_add(move->pose.pos, (Vec2){motion->vel.x / rate, motion->vel.y / rate});
        double angle = motion->angle + motion->spin / rate;
        if (flags & MARK_TO)
            pos = sprites_orders(sprites, move->slot)->to;
        if (flags & MARK_TO_ANGLE)
            angle = sprites_orders(sprites, move->slot)->to_angle;
        if (flags & IS_WALKER)
            pos = move->pose.pos;
        place(world, move, pos, angle == motion->angle ? move->pose.rot : rot_of(angle), angle);
    }
}

bool moves_add_bounce(World *world, Move *move, double fraction) {
    Path path = moves_path(world, move->slot, fraction, 1);
    Leg leg = {move->last_leg, fraction, path.start, path.angle};
    if (!array_push(world->heap, &world->moves.legs, leg))
        return false;
    move->last_leg = (uint32_t)world->moves.legs.count - 1;
    move->bounces++;
    world->sprites.pose[move->slot] = path_pose(&path, 0);
    world->sprites.motion[move->slot].angle = path.angle;
    return true;
}

bool moves_list_escaped(World *world) {
    // Until now the array has only counted.
    U32Array *escaped = &world->moves.escaped;
    if (escaped->count == 0)
        return true;
    escaped->count = 0;
    KeyedArray ids = {0};
    bool listed = true;
    for (size_t i = 0; listed && i < world->moves.all.count; i++)
        if (world->moves.all.items[i].escaped)
            listed = array_push(world->heap, &ids,
                                (Keyed){.key = world_id(world, world->moves.all.items[i].slot)});
    listed = listed && world_sort(world, &ids);
    for (size_t i = 0; listed && i < ids.count; i++)
        listed = array_push(world->heap, escaped, (uint32_t)ids.items[i].key);
    array_free(&ids);
    return listed;
}

// A sprite may spin for ever, so an angle that passes the range starts again near 0.
static void wrap_angle(Sprites *sprites, Slot slot) {
    double *angle = &sprites->motion[slot].angle;
    *angle -= 2 * PI * floor(*angle / (2 * PI));
    sprites->pose[slot].rot = rot_of(*angle);
}

void moves_commit(World *world) {
    Sprites *sprites = &world->sprites;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        Presence *presence = &sprites->presence[move->slot];
        presence->flags &= ~(uint32_t)(IS_MOVING | IS_SWEPT);
        if (fabs(sprites->motion[move->slot].angle) > LIMIT_COORDINATE)
            wrap_angle(sprites, move->slot);
        if (move->escaped)
            sprites_enlist(sprites, &sprites->edited, IS_EDITED, move->slot);
        if (!(presence->flags & IS_EDITED))
            sprites_rehash(sprites, move->slot);
    }
    world->moves.all.count = 0;
    sprites_clear_marks(sprites);
}

void moves_undo(World *world) {
    Sprites *sprites = &world->sprites;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        sprites->presence[move->slot].flags &= ~(uint32_t)(IS_MOVING | IS_SWEPT);
        sprites->pose[move->slot] = move->pose;
        sprites->motion[move->slot] = move->motion;
        sprites->status[move->slot].ground = move->ground;
        sprites_set_asleep(sprites, move->slot, move->was_asleep);
    }
    world->moves.all.count = 0;
    world->moves.escaped.count = 0;
}

double moves_last_bounce(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->last_leg != NO_INDEX ? world->moves.legs.items[move->last_leg].end_fraction
                                              : 0;
}

double moves_next_bounce(const World *world, Slot slot, double fraction) {
    const Move *move = world_move(world, slot);
    const Leg *legs = world->moves.legs.items;
    double next = 1;
    for (uint32_t at = move ? move->last_leg : NO_INDEX; at != NO_INDEX; at = legs[at].previous)
        if (legs[at].end_fraction > fraction)
            next = legs[at].end_fraction;
    return next;
}

Path moves_path(const World *world, Slot slot, double from, double to) {
    const Sprites *sprites = &world->sprites;
    const Move *move = world_move(world, slot);
    Vec2 pivot = sprites->matter[slot].pivot;
    Leg end = {NO_INDEX, 1, pose_apply(sprites->pose[slot], pivot), sprites->motion[slot].angle};
    if (!move)
        return (Path){.pivot = pivot, .start = end.end_pivot, .angle = end.end_angle};

    const Leg *legs = world->moves.legs.items;
    uint32_t at = move->last_leg;
    for (; at != NO_INDEX && legs[at].end_fraction > from; at = legs[at].previous)
        end = legs[at];
    Leg start = at != NO_INDEX
                    ? legs[at]
                    : (Leg){NO_INDEX, 0, pose_apply(move->pose, pivot), move->motion.angle};
    double span = end.end_fraction - start.end_fraction;
    double skipped = span > 0 ? (from - start.end_fraction) / span : 0;
    double share = span > 0 ? (to - from) / span : 0;
    Vec2 shift = vec_sub(end.end_pivot, start.end_pivot);
    double turn = end.end_angle - start.end_angle;
    return (Path){pivot, vec_add_scaled(start.end_pivot, shift, skipped), vec_scale(shift, share),
                  start.end_angle + turn * skipped, turn * share};
}

static Box box_at(const World *world, Slot slot, Pose pose) {
    const Presence *presence = &world->sprites.presence[slot];
    if (presence->flags & IS_ROUNDISH)
        return box_around(pose.pos, (Vec2){presence->reach, presence->reach});
    return box_placed(world_shape(world, slot)->bounds, pose);
}

// How far a point at radius 1 strays from the chord of this turn.
static double bulge_of(double turn) {
    return real_min(turn * turn / 8, 2);
}

Box moves_swept_box(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    const Move *move = world_move(world, slot);
    Box box = box_at(world, slot, sprites->pose[slot]);
    if (!move)
        return box;
    Vec2 pivot = sprites->matter[slot].pivot;
    double angle = sprites->motion[slot].angle;
    double bulge = 0;
    for (uint32_t at = move->last_leg; at != NO_INDEX; at = world->moves.legs.items[at].previous) {
        const Leg *leg = &world->moves.legs.items[at];
        Path rest = {.pivot = pivot, .start = leg->end_pivot, .angle = leg->end_angle};
        box = box_union(box, box_at(world, slot, path_pose(&rest, 0)));
        bulge = real_max(bulge, bulge_of(angle - leg->end_angle));
        angle = leg->end_angle;
    }
    bulge = real_max(bulge, bulge_of(angle - move->motion.angle));
    double radius = world_flags(world, slot) & IS_ROUNDISH ? fabs(pivot.x) + fabs(pivot.y)
                                                           : sprites->matter[slot].turn_radius;
    return box_grow(box_union(box, box_at(world, slot, move->pose)), bulge * radius);
}

Pose world_pose_before(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move ? move->pose : world->sprites.pose[slot];
}

Vec2 world_velocity_at(const World *world, Slot slot, Vec2 point) {
    const Sprites *sprites = &world->sprites;
    if (world_flags(world, slot) & IS_STATIC)
        return (Vec2){0, 0};
    Vec2 arm = vec_sub(point, pose_apply(sprites->pose[slot], sprites->matter[slot].pivot));
    return vec_add_scaled(sprites->motion[slot].vel, vec_perp(arm), sprites->motion[slot].spin);
}
