#include "world/broad_phase/broad_phase.h"

#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// A filed box reaches ahead for some ticks of its sprite's motion. The number differs from sprite
// to sprite, so that they do not all leave their boxes in the same tick.
enum {
    LEAST_TICKS_AHEAD = 8,
    SPREAD_OF_TICKS_AHEAD = 16,
    REFILED_AT_ONCE = 16,
};
// These are shares of the sprite's size.
#define MOST_AHEAD 3.0
#define ROOM_ALL_ROUND 0.03
// The width plus the height that a still body's box may have, in radii.
#define MOST_ROOM 4.6

void index_free(Index *index) {
    tree_free(&index->still);
    tree_free(&index->moving);
    array_free(&index->pairs);
    array_free(&index->found);
}

// Rounding to the nearest float errs by less than this share of the number.
#define FLOAT_ERROR 0x1p-23

static Bounds bounds_of(Box box) {
    return (Bounds){(float)(box.min.x - fabs(box.min.x) * FLOAT_ERROR),
                    (float)(box.min.y - fabs(box.min.y) * FLOAT_ERROR),
                    (float)(box.max.x + fabs(box.max.x) * FLOAT_ERROR),
                    (float)(box.max.y + fabs(box.max.y) * FLOAT_ERROR)};
}

static inline bool bounds_hold(const Bounds *bounds, Box box) {
    return (bounds->min_x <= box.min.x) & (bounds->min_y <= box.min.y) &
           (bounds->max_x >= box.max.x) & (bounds->max_y >= box.max.y);
}

// Covers every manifold that the sprite may have, and the rounding of `reach`.
static inline double clearance_of(const World *world, Slot slot) {
    const Presence *presence = &world->sprites.presence[slot];
    double margin =
        presence->flags & IS_DYNAMIC ? CLEARANCE_SHARE * world->sprites.matter[slot].size : 0;
    return margin + presence->reach * 4 * FLOAT_ERROR;
}

static Box needed_box(const World *world, Slot slot) {
    return box_grow(moves_swept_box(world, slot), clearance_of(world, slot));
}

static Box roomy_box(const World *world, Slot slot, Box box) {
    if (world_flags(world, slot) & IS_STATIC)
        return box;
    double size = world->sprites.matter[slot].size;
    Vec2 shift = vec_sub(world->sprites.pose[slot].pos, world_pose_before(world, slot).pos);
    Vec2 ahead = vec_scale(shift, LEAST_TICKS_AHEAD + slot * 7 % SPREAD_OF_TICKS_AHEAD);
    double most = MOST_AHEAD * size;
    box.min =
        vec_add(box.min, (Vec2){real_clamp(ahead.x, -most, 0), real_clamp(ahead.y, -most, 0)});
    box.max = vec_add(box.max, (Vec2){real_clamp(ahead.x, 0, most), real_clamp(ahead.y, 0, most)});
    return box_grow(box, ROOM_ALL_ROUND * size);
}

static Tree *tree_of(World *world, bool is_static) {
    return is_static ? &world->index.still : &world->index.moving;
}

static Entry entry_of(const World *world, Slot slot) {
    const Traits *traits = world_profile(world, slot);
    // One with no layer meets nothing, which an empty mask says too; but views must still find it.
    if (traits->layer == 0)
        return (Entry){world->sprites.filed_bounds[slot], UINT32_MAX, 0};
    return (Entry){world->sprites.filed_bounds[slot], traits->layer, traits->mask};
}

static void unfile(World *world, Slot slot) {
    Sprites *sprites = &world->sprites;
    uint32_t *flags = &sprites->presence[slot].flags;
    if (*flags & IS_FILED)
        tree_remove(tree_of(world, *flags & IS_FILED_STATIC), sprites->filed_place[slot]);
    *flags &= ~(uint32_t)(IS_FILED | IS_FILED_STATIC | STALE_ENTRY);
    sprites_enlist(sprites, &sprites->refiled, IS_REFILED, slot);
}

static void file_under(World *world, Slot slot, Box box) {
    Sprites *sprites = &world->sprites;
    uint32_t *flags = &sprites->presence[slot].flags;
    Tree *tree = tree_of(world, *flags & IS_STATIC);
    sprites->filed_bounds[slot] = bounds_of(box);
    sprites->travel[slot] = 0;
    if (*flags & IS_FILED)
        tree_update(tree, sprites->filed_place[slot], entry_of(world, slot));
    else
        sprites->filed_place[slot] = tree_insert(tree, slot, entry_of(world, slot));
    *flags |= IS_FILED | (*flags & IS_STATIC ? IS_FILED_STATIC : 0);
    sprites_enlist(sprites, &sprites->refiled, IS_REFILED, slot);
}

void index_file(World *world, Slot slot) {
    Box box = needed_box(world, slot);
    if (!(world_flags(world, slot) & IS_FILED) ||
        !bounds_hold(&world->sprites.filed_bounds[slot], box))
        file_under(world, slot, roomy_box(world, slot, box));
}

void index_file_edits(World *world) {
    Sprites *sprites = &world->sprites;
    for (uint32_t i = 0; i < sprites->unfiled.count; i++) {
        Slot slot = sprites->unfiled.slots[i];
        sprites->presence[slot].flags &= ~(uint32_t)IS_UNFILED;
        if (world_flags(world, slot) & STALE_ENTRY)
            unfile(world, slot);
    }
    // Only now, because a tree has room for just the sprites that belong in it.
    for (uint32_t i = 0; i < sprites->unfiled.count; i++)
        if (world_id(world, sprites->unfiled.slots[i]) != 0)
            index_file(world, sprites->unfiled.slots[i]);
    sprites->unfiled.count = 0;
}

// The common case: a bounding circle that began the tick inside its box, and ends it there.
static inline bool is_plainly_filed(const World *world, const Move *move) {
    const Sprites *sprites = &world->sprites;
    const Presence *presence = &sprites->presence[move->slot];
    const Bounds *bounds = &sprites->filed_bounds[move->slot];
    Vec2 pos = sprites->pose[move->slot].pos;
    double reach = presence->reach + clearance_of(world, move->slot);
    if (!(presence->flags & IS_DYNAMIC))
        return bounds_hold(bounds, box_around(pos, (Vec2){reach, reach}));
    // A body turns about its centre of mass, which swings its origin off the straight line.
    Vec2 pivot = sprites->matter[move->slot].pivot;
    reach += bulge_of(sprites->motion[move->slot].angle - move->motion.angle) *
             (fabs(pivot.x) + fabs(pivot.y));
    Box ends = box_union((Box){pos, pos}, (Box){move->pose.pos, move->pose.pos});
    if (!bounds_hold(bounds, box_grow(ends, reach)))
        return false;
    // One that has come to rest gives up the room that it needed while it was fast.
    double room = (double)bounds->max_x - bounds->min_x + bounds->max_y - bounds->min_y;
    double speed = ends.max.x - ends.min.x + ends.max.y - ends.min.y;
    return room < MOST_ROOM * reach + 2 * (LEAST_TICKS_AHEAD + SPREAD_OF_TICKS_AHEAD) * speed +
                      16 * FLOAT_ERROR * (fabs(pos.x) + fabs(pos.y));
}

static void refile_moved(World *world, const Slot *slots, size_t count) {
    for (size_t i = 0; i < count; i++)
        tree_prefetch(&world->index.moving, world->sprites.filed_place[slots[i]]);
    for (size_t i = 0; i < count; i++)
        file_under(world, slots[i], roomy_box(world, slots[i], needed_box(world, slots[i])));
}

// Those that have left their boxes are refiled in batches, so that their memory arrives meanwhile.
void index_file_moves(World *world) {
    Slot batch[REFILED_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        if (!(world_flags(world, move->slot) & IS_ROUNDISH)) {
            index_file(world, move->slot);
        } else if (!is_plainly_filed(world, move)) {
            __builtin_prefetch(&world->sprites.matter[move->slot].size);
            __builtin_prefetch(&world->sprites.motion[move->slot]);
            __builtin_prefetch(&world->sprites.holding[move->slot].profile);
            __builtin_prefetch(&world->sprites.filed_place[move->slot]);
            batch[count++] = move->slot;
        }
        if (count == REFILED_AT_ONCE) {
            refile_moved(world, batch, count);
            count = 0;
        }
    }
    refile_moved(world, batch, count);
}

void index_file_tightly(World *world) {
    for (Slot slot = 0; slot < world->sprites.capacity; slot++)
        if (world->sprites.presence[slot].id != 0)
            file_under(world, slot, needed_box(world, slot));
}

static void begin_search(World *world) {
    Index *index = &world->index;
    if (index->searches_under_way++ > 0)
        return;
    index_file_edits(world);
    tree_tidy(world->heap, &index->still, world->sprites.filed_place);
    tree_tidy(world->heap, &index->moving, world->sprites.filed_place);
}

static bool search(World *world, Entry probe, bool mutual, bool with_statics, TreeVisitor *visit,
                   void *context) {
    __auto_type kernel = KERNEL_FOR(world->backend, tree_search);
    begin_search(world);
    bool finished = kernel(&world->index.moving, &probe, mutual, visit, context) &&
                    (!with_statics || kernel(&world->index.still, &probe, mutual, visit, context));
    world->index.searches_under_way--;
    return finished;
}

bool index_visit_partners(World *world, Slot slot, TreeVisitor *visit, void *context) {
    bool with_statics = !(world_flags(world, slot) & IS_STATIC);
    return search(world, entry_of(world, slot), true, with_statics, visit, context);
}

bool nearby_box(World *world, Box box, uint32_t mask, NearbyVisitor *visit, void *context) {
    return search(world, (Entry){bounds_of(box), 0, mask}, false, true, visit, context);
}

void nearby_cast(World *world, Box box, Vec2 shift, uint32_t mask, NearbyCastVisitor *visit,
                 void *context) {
    __auto_type kernel = KERNEL_FOR(world->backend, tree_cast);
    const Sprites *sprites = &world->sprites;
    double rounding = 4 * FLOAT_ERROR * (fabs(shift.x) + fabs(shift.y));
    TreeCast cast = {bounds_of(box_grow(box, rounding)),
                     (float)shift.x,
                     (float)shift.y,
                     mask,
                     {{sprites->presence, sizeof(Presence)},
                      {sprites->pose, sizeof(Pose)},
                      {sprites->holding, sizeof(Holding)}}};
    begin_search(world);
    double limit = kernel(&world->index.still, &cast, 1, visit, context);
    kernel(&world->index.moving, &cast, limit, visit, context);
    world->index.searches_under_way--;
}
