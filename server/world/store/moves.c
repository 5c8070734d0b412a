#include "world/store/moves.h"

#include "base/limits.h"
#include "world/state.h"
#include "world/store/read.h"
#include "world/store/sprites.h"

#include <assert.h>

// For each sprite.
enum {
    BEGIN_NS = 5,
    DRIVE_NS = 16,
    COMMIT_NS = 12,
};

void moves_free(Moves *moves) {
    array_free(&moves->all);
    array_free(&moves->segments);
    array_free(&moves->escaped);
}

static inline void start_move(World *world, size_t index, Slot slot, bool was_asleep) {
    Sprites *sprites = &world->sprites;
    uint32_t flags = sprites->header[slot].flags;
    sprites->header[slot].flags = flags | IS_MOVING;
    sprites->move[slot] = (uint32_t)index;
    Move *move = &world->moves.all.items[index];
    *move = (Move){.slot = slot,
                   .last_segment = NO_INDEX,
                   .pose = sprites->pose[slot],
                   .motion = sprites->motion[slot],
                   .was_asleep = was_asleep};
    if (flags & IS_WALKER) {
        move->ground = sprites->status[slot].ground;
        move->was_crushed = sprites->status[slot].crushed;
    }
}

// These two count in words of the `movable` set.
static size_t count_movable(const World *world, size_t end) {
    size_t count = 0;
    for (size_t word = 0; word < end; word++)
        if (world->sprites.movable[word] != 0)
            count += (size_t)__builtin_popcountll(world->sprites.movable[word]);
    return count;
}

static void begin_range(void *context, size_t first, size_t end) {
    World *world = context;
    size_t index = count_movable(world, first);
    for (size_t word = first; word < end; word++)
        for (uint64_t bits = world->sprites.movable[word]; bits != 0; bits &= bits - 1)
            start_move(world, index++, (Slot)(64 * word) + (Slot)__builtin_ctzll(bits), false);
}

bool moves_begin(World *world) {
    assert(world->moves.all.count == 0);
    Moves *moves = &world->moves;
    moves->segments.count = 0;
    atomic_store_explicit(&moves->any_swept, false, memory_order_relaxed);
    atomic_store_explicit(&moves->any_escaped, false, memory_order_relaxed);
    moves->escaped.count = 0;
    moves->withheld = NULL;
    moves->walker_accelerations = NULL;
    size_t words = ((size_t)world->sprites.capacity + 63) / 64;
    size_t count = count_movable(world, words);
    if (count == 0)
        return true;
    if (!array_reserve(world->heap, &moves->all, count))
        return false;
    jobs_run(world->team, 0, words, BEGIN_NS * count / words, begin_range, world);
    moves->all.count = count;
    return true;
}

bool moves_wake(World *world, Slot slot) {
    if (!(world_flags(world, slot) & IS_ASLEEP))
        return true;
    if (!array_reserve(world->heap, &world->moves.all, world->moves.all.count + 1))
        return false;
    sprites_set_asleep(&world->sprites, slot, false);
    start_move(world, world->moves.all.count++, slot, true);
    return true;
}

// Stops a sprite that would leave the range.
static void escape(World *world, Move *move) {
    world->sprites.pose[move->slot] = move->pose;
    world->sprites.motion[move->slot] = (Motion){.angle = move->motion.angle};
    move->escaped = true;
    world->moves.any_escaped = true;
}

static inline __attribute__((always_inline)) void place(World *world, Move *move, Vec2 pos, Rot rot,
                                                        double angle) {
    Sprites *sprites = &world->sprites;
    Slot slot = move->slot;
    if (!(fabs(pos.x) <= LIMIT_COORDINATE && fabs(pos.y) <= LIMIT_COORDINATE)) {
        escape(world, move);
        return;
    }
    sprites->pose[slot] = (Pose){pos, rot};
    sprites->motion[slot].angle = angle;
    Vec2 shift = vec_sub(pos, move->pose.pos);
    double turn = fabs(angle - move->motion.angle);
    if (sprites->dynamic_count > 0)
        sprites_add_travel(sprites, slot, shift, turn);
    double slack =
        sprites->mass_data[slot].half_thickness - turn * sprites->mass_data[slot].turn_radius;
    if (slack < 0 || vec_dot(shift, shift) > slack * slack) {
        sprites->header[slot].flags |= IS_SWEPT;
        // Threads share the flag, so it is written only once.
        if (!world->moves.any_swept)
            world->moves.any_swept = true;
    }
}

void moves_place(World *world, Move *move, Vec2 pos, Rot rot, double angle) {
    place(world, move, pos, rot, angle);
}

static inline double turned_by(const World *world, const Move *move, double turn) {
    return world->sprites.motion[move->slot].angle +
           real_clamp(turn, -LIMIT_COORDINATE, LIMIT_COORDINATE);
}

static inline Vec2 shifted_by(const World *world, const Move *move, Vec2 shift, Rot rot) {
    const Pose *pose = &world->sprites.pose[move->slot];
    Rot change = {pose->rot.cos - rot.cos, pose->rot.sin - rot.sin};
    return vec_add(pose->pos,
                   vec_add(shift, rot_apply(change, world->sprites.mass_data[move->slot].pivot)));
}

void moves_advance(World *world, Move *move, Vec2 shift, double turn) {
    double angle = turned_by(world, move, turn);
    Rot rot = rot_of(angle);
    moves_place(world, move, shifted_by(world, move, shift, rot), rot, angle);
}

static size_t batch_size(size_t first, size_t end) {
    return end - first < ROTATIONS ? end - first : ROTATIONS;
}

void moves_advance_bodies(World *world, const Twist *moved, size_t first, size_t end) {
    Rotations rotations = {0};
    for (; first < end; first += ROTATIONS) {
        Move *moves = world->moves.all.items + first;
        size_t count = batch_size(first, end);
        for (size_t i = 0; i < count; i++)
            rotations.angle[i] = turned_by(world, &moves[i], moved[first + i].angle);
        KERNEL_FOR(world->backend, rotations_of)(&rotations, count);
        for (size_t i = 0; i < count; i++) {
            Rot rot = {rotations.cos[i], rotations.sin[i]};
            Vec2 shift = {moved[first + i].x, moved[first + i].y};
            if (world_flags(world, moves[i].slot) & IS_DYNAMIC)
                place(world, &moves[i], shifted_by(world, &moves[i], shift, rot), rot,
                      rotations.angle[i]);
        }
    }
}

// Here and below, dividing keeps whole steps whole: 60 / 60 is exact, and 60 * (1 / 60) need not
// be.
static inline double driven_angle(const World *world, const Move *move) {
    if (world_flags(world, move->slot) & MARK_TO_ANGLE)
        return sprites_pending_input(&world->sprites, move->slot)->to_angle + 0.0;
    return move->motion.angle + move->motion.spin / world->settings.rate;
}

static inline Vec2 pos_after_tick(const World *world, const Move *move, Vec2 vel) {
    double rate = world->settings.rate;
    return vec_add(move->pose.pos, (Vec2){vel.x / rate, vel.y / rate});
}

static inline Vec2 pending_to(const World *world, Slot slot) {
    return vec_add(sprites_pending_input(&world->sprites, slot)->to, (Vec2){0, 0});
}

// Also caps the sprite's vel.
static Vec2 capped_pos(World *world, const Move *move) {
    Slot slot = move->slot;
    Vec2 vel = world_cap_kinematic(world, slot, move->motion.vel, 1);
    if (!vec_equal(vel, move->motion.vel))
        world->sprites.motion[slot].vel = vec_add(vel, (Vec2){0, 0});
    if (!(world_flags(world, slot) & MARK_TO))
        return pos_after_tick(world, move, vel);
    Vec2 to = pending_to(world, slot);
    Vec2 shift = vec_sub(to, move->pose.pos);
    Vec2 capped = world_cap_kinematic(world, slot, shift, 1 / world->settings.rate);
    return vec_equal(capped, shift) ? to : vec_add(move->pose.pos, capped);
}

static inline Vec2 driven_pos(World *world, const Move *move) {
    uint32_t flags = world_flags(world, move->slot);
    if (!(flags & (IS_WALKER | HAS_MAX_SPEED | MARK_TO)))
        return pos_after_tick(world, move, move->motion.vel);
    if (flags & IS_WALKER)
        return move->pose.pos;
    return flags & HAS_MAX_SPEED ? capped_pos(world, move) : pending_to(world, move->slot);
}

static void drive_range(void *context, size_t first, size_t end) {
    World *world = context;
    Rotations rotations = {0};
    for (; first < end; first += ROTATIONS) {
        Move *moves = world->moves.all.items + first;
        size_t count = batch_size(first, end);
        uint32_t common = IS_DYNAMIC;
        for (size_t i = 0; common && i < count; i++)
            common &= world_flags(world, moves[i].slot);
        if (common)
            continue;
        for (size_t i = 0; i < count; i++)
            rotations.angle[i] = driven_angle(world, &moves[i]);
        KERNEL_FOR(world->backend, rotations_of)(&rotations, count);
        for (size_t i = 0; i < count; i++)
            if (!(world_flags(world, moves[i].slot) & IS_DYNAMIC))
                place(world, &moves[i], driven_pos(world, &moves[i]),
                      (Rot){rotations.cos[i], rotations.sin[i]}, rotations.angle[i]);
    }
}

void moves_drive_kinematics(World *world) {
    size_t count = world->moves.all.count;
    size_t kinematics = count - (world->sprites.dynamic_count - world->sprites.asleep_count);
    if (kinematics > 0)
        jobs_run(world->team, 0, count, DRIVE_NS * kinematics / count, drive_range, world);
}

bool moves_add_bounce(World *world, Move *move, double fraction) {
    Path path = moves_path(world, move->slot, fraction, 1);
    PathSegment segment = {move->last_segment, fraction, path.start, path.angle};
    if (!array_push(world->heap, &world->moves.segments, segment))
        return false;
    move->last_segment = (uint32_t)world->moves.segments.count - 1;
    move->bounces++;
    world->sprites.pose[move->slot] = path_pose(&path, 0);
    world->sprites.motion[move->slot].angle = path.angle;
    return true;
}

bool moves_list_escaped(World *world) {
    U32Array *escaped = &world->moves.escaped;
    if (!world->moves.any_escaped)
        return true;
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

typedef struct MovesCommit {
    World *world;
    _Atomic uint64_t hash_change;
} MovesCommit;

static void commit_range(void *context, size_t first, size_t end) {
    MovesCommit *commit = context;
    Sprites *sprites = &commit->world->sprites;
    const Move *moves = commit->world->moves.all.items;
    uint64_t hash_change = 0;
    for (size_t i = first; i < end; i++) {
        Slot slot = moves[i].slot;
        SpriteHeader *header = &sprites->header[slot];
        header->flags &= ~(uint32_t)(IS_MOVING | IS_SWEPT);
        if (fabs(sprites->motion[slot].angle) > LIMIT_COORDINATE)
            wrap_angle(sprites, slot);
        if (!(header->flags & IS_EDITED))
            hash_change += sprite_rehash(sprites, slot);
    }
    commit->hash_change += hash_change;
}

void moves_commit(World *world) {
    Sprites *sprites = &world->sprites;
    Moves *moves = &world->moves;
    for (size_t i = 0; moves->any_escaped && i < moves->all.count; i++)
        if (moves->all.items[i].escaped)
            sprites_add_to_list(sprites, &sprites->edited, IS_EDITED, moves->all.items[i].slot);
    MovesCommit commit = {.world = world};
    jobs_run(world->team, 0, moves->all.count, COMMIT_NS, commit_range, &commit);
    sprites->hash += commit.hash_change;
    moves->all.count = 0;
    sprites_clear_marks(sprites);
}

void moves_undo(World *world) {
    Sprites *sprites = &world->sprites;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        sprites->header[move->slot].flags &= ~(uint32_t)(IS_MOVING | IS_SWEPT);
        sprites->pose[move->slot] = move->pose;
        sprites->motion[move->slot] = move->motion;
        sprites->status[move->slot].ground = move->ground;
        sprites->status[move->slot].crushed = move->was_crushed;
        sprites_set_asleep(sprites, move->slot, move->was_asleep);
        // The gaps cached in its pairs were measured at a pose that is now undone.
        sprites->header[move->slot].flags |= STALE_PROXY;
        sprites_add_to_list(sprites, &sprites->pending_proxies, PROXY_PENDING, move->slot);
    }
    world->moves.all.count = 0;
    world->moves.escaped.count = 0;
}

double moves_last_bounce(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->last_segment != NO_INDEX
               ? world->moves.segments.items[move->last_segment].end_fraction
               : 0;
}

double moves_next_bounce(const World *world, Slot slot, double fraction) {
    const Move *move = world_move(world, slot);
    const PathSegment *segments = world->moves.segments.items;
    double next = 1;
    for (uint32_t at = move ? move->last_segment : NO_INDEX; at != NO_INDEX;
         at = segments[at].previous)
        if (segments[at].end_fraction > fraction)
            next = segments[at].end_fraction;
    return next;
}

Path moves_path(const World *world, Slot slot, double from, double to) {
    const Sprites *sprites = &world->sprites;
    const Move *move = world_move(world, slot);
    Vec2 pivot = sprites->mass_data[slot].pivot;
    PathSegment end = {NO_INDEX, 1, pose_apply(sprites->pose[slot], pivot),
                       sprites->motion[slot].angle};
    if (!move)
        return (Path){.pivot = pivot, .start = end.end_pivot, .angle = end.end_angle};

    const PathSegment *segments = world->moves.segments.items;
    uint32_t at = move->last_segment;
    for (; at != NO_INDEX && segments[at].end_fraction > from; at = segments[at].previous)
        end = segments[at];
    PathSegment start = at != NO_INDEX ? segments[at]
                                       : (PathSegment){NO_INDEX, 0, pose_apply(move->pose, pivot),
                                                       move->motion.angle};
    double span = end.end_fraction - start.end_fraction;
    double skipped = span > 0 ? (from - start.end_fraction) / span : 0;
    double share = span > 0 ? (to - from) / span : 0;
    Vec2 shift = vec_sub(end.end_pivot, start.end_pivot);
    double turn = end.end_angle - start.end_angle;
    return (Path){pivot, vec_add_scaled(start.end_pivot, shift, skipped), vec_scale(shift, share),
                  start.end_angle + turn * skipped, turn * share};
}

Pose moves_pose_at(const World *world, Slot slot, double fraction) {
    Path path = moves_path(world, slot, fraction, fraction);
    return path_pose(&path, 0);
}

static Box box_at(const World *world, Slot slot, Pose pose) {
    const SpriteHeader *header = &world->sprites.header[slot];
    if (header->flags & IS_ROUNDISH)
        return box_around(pose.pos, (Vec2){header->reach, header->reach});
    return box_placed(world_shape(world, slot)->bounds, pose);
}

// Where the sprite's swept box ends.
static inline Pose last_shown_pose(const World *world, Slot slot) {
    if (world->moves.hidden_share == 0 || !(world_flags(world, slot) & IS_SWEPT))
        return world->sprites.pose[slot];
    return moves_pose_at(world, slot,
                         real_max(1 - world->moves.hidden_share, moves_last_bounce(world, slot)));
}

// How far the sprite's box may stray from the boxes at the ends of a turn, for a sagitta of 1.
static inline double stray_radius(const World *world, Slot slot) {
    const MassData *mass_data = &world->sprites.mass_data[slot];
    return world_flags(world, slot) & IS_ROUNDISH
               ? fabs(mass_data->pivot.x) + fabs(mass_data->pivot.y)
               : mass_data->turn_radius;
}

Box moves_last_segment_box(const World *world, Slot slot) {
    Path path = moves_path(world, slot, moves_last_bounce(world, slot), 1);
    Box ends = box_union(box_at(world, slot, path_pose(&path, 0)),
                         box_at(world, slot, last_shown_pose(world, slot)));
    return box_grow(ends, sagitta_of(path.turn) * stray_radius(world, slot));
}

Box moves_swept_box(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    const Move *move = world_move(world, slot);
    Box box = box_at(world, slot, last_shown_pose(world, slot));
    if (!move)
        return box;
    Vec2 pivot = sprites->mass_data[slot].pivot;
    double angle = sprites->motion[slot].angle;
    double sagitta = 0;
    for (uint32_t at = move->last_segment; at != NO_INDEX;
         at = world->moves.segments.items[at].previous) {
        const PathSegment *segment = &world->moves.segments.items[at];
        Path rest = {.pivot = pivot, .start = segment->end_pivot, .angle = segment->end_angle};
        box = box_union(box, box_at(world, slot, path_pose(&rest, 0)));
        sagitta = real_max(sagitta, sagitta_of(angle - segment->end_angle));
        angle = segment->end_angle;
    }
    sagitta = real_max(sagitta, sagitta_of(angle - move->motion.angle));
    return box_grow(box_union(box, box_at(world, slot, move->pose)),
                    sagitta * stray_radius(world, slot));
}
