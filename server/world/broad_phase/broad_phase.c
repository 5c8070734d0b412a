#include "world/broad_phase/broad_phase.h"

#include "world/state.h"
#include "world/store/moves.h"
#include "world/store/read.h"
#include "world/store/sprites.h"

// A fat AABB is extended by some ticks of its sprite's motion. The number differs from sprite to
// sprite, so that they do not all leave their AABBs in the same tick.
enum {
    LEAST_TICKS_AHEAD = 8,
    SPREAD_OF_TICKS_AHEAD = 16,
    PROXY_BATCH = 16,
    FIT_TEST_NS = 10,
};
// These are shares of the sprite's size.
#define MAX_PREDICTION 3.0
#define MAX_BODY_PREDICTION 1.5 // bodies crowd together, where long boxes make many pairs
#define MAX_PREDICTED_SHIFT 0.7 // a faster body would leave even that box in a tick or two
#define FAT_MARGIN 0.03
// The width plus the height that a still body's box may have, in radii.
#define MAX_RESTING_SPAN 4.6

void broad_phase_free(BroadPhase *broad_phase) {
    tree_free(&broad_phase->static_tree);
    tree_free(&broad_phase->moving_tree);
    array_free(&broad_phase->pairs);
    array_free(&broad_phase->found);
}

static inline bool bounds_contain(const Bounds *bounds, Box box) {
    return (bounds->min_x <= box.min.x) & (bounds->min_y <= box.min.y) &
           (bounds->max_x >= box.max.x) & (bounds->max_y >= box.max.y);
}

// The padding that a proxy needs to cover every manifold of its sprite, and the rounding of
// `reach`.
static inline double clearance_of(const World *world, Slot slot) {
    const SpriteHeader *header = &world->sprites.header[slot];
    double margin = header->flags & IS_DYNAMIC ? sprite_padding(world, slot) : 0;
    return margin + header->reach * 4 * FLOAT_ERROR;
}

// A body turns about its centre of mass, which swings its origin off the straight line.
double moving_circle_radius(const World *world, const Move *move) {
    const Sprites *sprites = &world->sprites;
    Vec2 pivot = sprites->mass_data[move->slot].pivot;
    return sprites->header[move->slot].reach + clearance_of(world, move->slot) +
           sagitta_of(sprites->motion[move->slot].angle - move->motion.angle) *
               (fabs(pivot.x) + fabs(pivot.y));
}

static Box needed_box(const World *world, Slot slot) {
    return box_grow(moves_swept_box(world, slot), clearance_of(world, slot));
}

static Vec2 shift_of(const World *world, Slot slot) {
    return vec_sub(world->sprites.pose[slot].pos, world_pose_before(world, slot).pos);
}

bool body_outruns_proxy(const World *world, Slot slot) {
    Vec2 shift = shift_of(world, slot);
    return (world_flags(world, slot) & IS_DYNAMIC) &&
           fabs(shift.x) + fabs(shift.y) >
               MAX_PREDICTED_SHIFT * world->sprites.mass_data[slot].size;
}

static Box fat_box(const World *world, Slot slot, Box box) {
    if ((world_flags(world, slot) & IS_STATIC) || body_outruns_proxy(world, slot))
        return box;
    double size = world->sprites.mass_data[slot].size;
    Vec2 shift = shift_of(world, slot);
    Vec2 ahead = vec_scale(shift, LEAST_TICKS_AHEAD + slot * 7 % SPREAD_OF_TICKS_AHEAD);
    double most =
        (world_flags(world, slot) & IS_DYNAMIC ? MAX_BODY_PREDICTION : MAX_PREDICTION) * size;
    box.min =
        vec_add(box.min, (Vec2){real_clamp(ahead.x, -most, 0), real_clamp(ahead.y, -most, 0)});
    box.max = vec_add(box.max, (Vec2){real_clamp(ahead.x, 0, most), real_clamp(ahead.y, 0, most)});
    return box_grow(box, FAT_MARGIN * size);
}

static Tree *tree_of(World *world, bool is_static) {
    return is_static ? &world->broad_phase.static_tree : &world->broad_phase.moving_tree;
}

static void remove_proxy(World *world, Slot slot) {
    Sprites *sprites = &world->sprites;
    uint32_t *flags = &sprites->header[slot].flags;
    if (*flags & HAS_PROXY)
        tree_remove(tree_of(world, *flags & HAS_STATIC_PROXY), sprites->proxy[slot]);
    *flags &= ~(uint32_t)(HAS_PROXY | HAS_STATIC_PROXY | STALE_PROXY | PAIRS_FOR_PATH);
    sprites_add_to_list(sprites, &sprites->moved_proxies, PROXY_MOVED, slot);
}

static void set_proxy_box(World *world, Slot slot, Box box) {
    Sprites *sprites = &world->sprites;
    uint32_t *flags = &sprites->header[slot].flags;
    Tree *tree = tree_of(world, *flags & IS_STATIC);
    sprites->fat_bounds[slot] = bounds_of(box);
    sprites->travel[slot] = 0;
    *flags &= ~PAIRS_FOR_PATH;
    if (*flags & HAS_PROXY)
        tree_update(tree, sprites->proxy[slot], proxy_entry(world, slot));
    else
        sprites->proxy[slot] = tree_insert(tree, slot, proxy_entry(world, slot));
    *flags |= HAS_PROXY | (*flags & IS_STATIC ? HAS_STATIC_PROXY : 0);
    sprites_add_to_list(sprites, &sprites->moved_proxies, PROXY_MOVED, slot);
}

static inline bool proxy_holds(const World *world, Slot slot, Box box) {
    return (world_flags(world, slot) & (HAS_PROXY | PAIRS_FOR_PATH)) == HAS_PROXY &&
           bounds_contain(&world->sprites.fat_bounds[slot], box);
}

void broad_phase_update_proxy(World *world, Slot slot) {
    Box box = needed_box(world, slot);
    if (!proxy_holds(world, slot, box))
        set_proxy_box(world, slot, fat_box(world, slot, box));
}

void broad_phase_refit_proxy(World *world, Slot slot) {
    set_proxy_box(world, slot, fat_box(world, slot, needed_box(world, slot)));
}

void broad_phase_update_edited(World *world) {
    Sprites *sprites = &world->sprites;
    for (uint32_t i = 0; i < sprites->pending_proxies.count; i++) {
        Slot slot = sprites->pending_proxies.slots[i];
        sprites->header[slot].flags &= ~(uint32_t)PROXY_PENDING;
        if (world_flags(world, slot) & STALE_PROXY)
            remove_proxy(world, slot);
    }
    // Insertions come after all removals, because a tree has capacity only for its own sprites.
    for (uint32_t i = 0; i < sprites->pending_proxies.count; i++)
        if (world_id(world, sprites->pending_proxies.slots[i]) != 0)
            broad_phase_update_proxy(world, sprites->pending_proxies.slots[i]);
    sprites->pending_proxies.count = 0;
}

// The common case: a bounding circle that began the tick inside its box, and ends it there.
static inline bool circle_fits_proxy(const World *world, const Move *move) {
    const Sprites *sprites = &world->sprites;
    const SpriteHeader *header = &sprites->header[move->slot];
    const Bounds *bounds = &sprites->fat_bounds[move->slot];
    Vec2 pos = sprites->pose[move->slot].pos;
    if (!(header->flags & IS_DYNAMIC)) {
        double reach = header->reach + clearance_of(world, move->slot);
        return bounds_contain(bounds, box_around(pos, (Vec2){reach, reach}));
    }
    double reach = moving_circle_radius(world, move);
    Box ends = box_union((Box){pos, pos}, (Box){move->pose.pos, move->pose.pos});
    if ((header->flags & PAIRS_FOR_PATH) || !bounds_contain(bounds, box_grow(ends, reach)))
        return false;
    // A body that has slowed down gets a new proxy, to shed the padding that its speed needed.
    double span = (double)bounds->max_x - bounds->min_x + bounds->max_y - bounds->min_y;
    double speed = ends.max.x - ends.min.x + ends.max.y - ends.min.y;
    return span < MAX_RESTING_SPAN * reach +
                      2 * (LEAST_TICKS_AHEAD + SPREAD_OF_TICKS_AHEAD) * speed +
                      16 * FLOAT_ERROR * (fabs(pos.x) + fabs(pos.y));
}

static void update_batch(World *world, const Slot *slots, size_t count) {
    for (size_t i = 0; i < count; i++)
        tree_prefetch(&world->broad_phase.moving_tree, world->sprites.proxy[slots[i]]);
    for (size_t i = 0; i < count; i++)
        set_proxy_box(world, slots[i], fat_box(world, slots[i], needed_box(world, slots[i])));
}

typedef struct FitTest {
    const World *world;
    bool *fits; // for each Move
} FitTest;

static void test_fit_range(void *context, size_t first, size_t end) {
    const FitTest *test = context;
    const World *world = test->world;
    for (size_t i = first; i < end; i++) {
        const Move *move = &world->moves.all.items[i];
        test->fits[i] = world_flags(world, move->slot) & IS_ROUNDISH
                            ? circle_fits_proxy(world, move)
                            : proxy_holds(world, move->slot, needed_box(world, move->slot));
    }
}

// Only one thread can change the tree, but all can find which proxies need no change. NULL without
// threads, or memory.
static const bool *test_fit_on_threads(World *world) {
    FitTest test = {.world = world};
    size_t count = world->moves.all.count;
    if (world->team && arena_array(world->heap, &world->arena, test.fits, count))
        jobs_run(world->team, 0, count, FIT_TEST_NS, test_fit_range, &test);
    return test.fits;
}

// Proxies are updated in batches, so that the prefetches for one overlap the work on others.
void broad_phase_update_moved(World *world) {
    Slot batch[PROXY_BATCH];
    size_t count = 0;
    const bool *fits = test_fit_on_threads(world);
    for (size_t i = 0; i < world->moves.all.count; i++) {
        if (fits && fits[i])
            continue;
        const Move *move = &world->moves.all.items[i];
        if (!(world_flags(world, move->slot) & IS_ROUNDISH)) {
            broad_phase_update_proxy(world, move->slot);
        } else if (!circle_fits_proxy(world, move)) {
            __builtin_prefetch(&world->sprites.mass_data[move->slot].size);
            __builtin_prefetch(&world->sprites.motion[move->slot]);
            __builtin_prefetch(&world->sprites.traits_ref[move->slot].profile);
            __builtin_prefetch(&world->sprites.proxy[move->slot]);
            batch[count++] = move->slot;
        }
        if (count == PROXY_BATCH) {
            update_batch(world, batch, count);
            count = 0;
        }
    }
    update_batch(world, batch, count);
}

void broad_phase_reinsert_tight(World *world) {
    for (Slot slot = 0; slot < world->sprites.capacity; slot++)
        if (world->sprites.header[slot].id != 0)
            set_proxy_box(world, slot, needed_box(world, slot));
}
