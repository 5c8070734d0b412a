// Keeps a solid pair's manifolds in step with its poses. A manifold is reused while the pair has
// barely moved, and is otherwise found again and warm started from the old one.
#include "world/contacts/manifold_update.h"

#include "base/limits.h"
#include "geometry/overlap/convex.h"
#include "world/contacts/ledges.h"
#include "world/contacts/manifold_find.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/read.h"

// In the incident's reaches: a reference this large is searched this far round it.
#define LARGE_REACHES 16
#define FAR_REACHES 6
#define GAP_TRUST 0.99          // for rounding
#define OPPOSITE_NORMAL (-0.5F) // a cosine

// A body that is on its way through is caught only once it is out again on the ledge's solid side,
// or nearly out, as it is when it rests on the next ledge in a row.
static bool is_passing(const World *world, const Contact *contact, const Manifold *manifold,
                       const Manifold *old) {
    if (old && !old->passing)
        return false;
    bool was_inside = old && real_min(old->found_separations[0], old->found_separations[1]) < 0;
    double margin = MARGIN_SHARE * pair_size(world, contact->a, contact->b);
    if (was_inside && manifold_separation(manifold) < -margin)
        return true;
    return !ledges_admit_parts(world, contact->a, manifold->part_a, contact->b, manifold->part_b,
                               was_inside);
}

// A body that is pressed more than half way into a thin wall would find its way out on the far
// side. It keeps the manifold that it came in with, which pushes it back. The exception is a body
// that was on the far side all along, with only a sharp tip round the wall's end.
static bool is_pressed_through(const World *world, const Contact *contact, const PairFrame *frame,
                               const Manifold *manifold, const Manifold *old) {
    uint32_t flags = world_flags(world, contact->a) | world_flags(world, contact->b);
    return (contact->flags & CONTACT_ANCHORED) && !(flags & (MARK_TELEPORTED | IS_LEDGE)) &&
           manifold_separation(manifold) < 0 && manifold_separation(old) < 0 &&
           manifold->normal_x * old->normal_x + manifold->normal_y * old->normal_y <
               OPPOSITE_NORMAL &&
           (manifold->normal_on_incident ||
            !manifold_was_beyond(world, frame, old,
                                 (Vec2){manifold->found_normal_x, manifold->found_normal_y}));
}

// A deep overlap that a call made stays marked for as long as the two are in each other.
static bool is_placed(const World *world, const PairFrame *frame, const Manifold *manifold,
                      const Manifold *old) {
    float separation = manifold_separation(manifold);
    if (old)
        return old->is_placed && separation < -MARGIN_SHARE * frame->size;
    uint32_t flags = world_flags(world, frame->reference) | world_flags(world, frame->incident);
    return (flags & (MARK_NEW | MARK_TELEPORTED | MARK_RESHAPED)) && manifold->is_frozen &&
           separation_is_deep(separation, frame->size);
}

// Finds the manifold of two parts afresh. `old` may be NULL.
static bool find(const World *world, const Contact *contact, const PairFrame *frame,
                 Manifold *manifold, const Manifold *old) {
    bool on_ledge = (world_flags(world, contact->a) | world_flags(world, contact->b)) & IS_LEDGE;
    manifold_start(frame, manifold);
    manifold->passing = on_ledge;
    if (!manifold_find(world, frame, manifold))
        return false;
    if (on_ledge && !is_passing(world, contact, manifold, old)) {
        manifold->passing = false;
        if (!manifold_find(world, frame, manifold))
            return false;
    }
    manifold->is_placed = is_placed(world, frame, manifold, old);
    if (old && is_pressed_through(world, contact, frame, manifold, old))
        *manifold = *old;
    else if (old)
        manifold_inherit(manifold, old);
    return true;
}

static bool can_reuse(const World *world, const PairFrame *frame, Manifold *old) {
    return old && !old->passing && manifold_follow(world, frame, old);
}

// Returns its index, or NO_MANIFOLD on failure.
static uint32_t store(World *world, ContactBlock *block, const Manifold *manifold, Error *error) {
    uint32_t index = manifold_pool_take(world, block, error);
    if (index != NO_MANIFOLD)
        world->contacts.manifolds.items[index] = *manifold;
    return index;
}

static bool update_convex(World *world, ContactBlock *block, Contact *contact,
                          const PairFrame *frame, double *gap, Error *error) {
    Manifold *old =
        contact->manifolds ? &world->contacts.manifolds.items[contact->manifolds] : NULL;
    if (can_reuse(world, frame, old))
        return true;
    Manifold manifold = {0};
    bool found = find(world, contact, frame, &manifold, old);
    if (old && !manifold_pool_retire(world, block, contact->manifolds))
        return error_out_of_memory(error);
    contact->manifolds = found ? store(world, block, &manifold, error) : NO_MANIFOLD;
    if (!found && !((world_flags(world, contact->a) | world_flags(world, contact->b)) & IS_LEDGE))
        *gap = manifold.separations[0] - MARGIN_SHARE * frame->span;
    return !found || contact->manifolds != NO_MANIFOLD;
}

static uint64_t parts_key(uint32_t part_a, uint32_t part_b) {
    return (uint64_t)part_a << 32 | part_b;
}

typedef struct Listing {
    Heap *heap;
    KeyedArray *pairs;
    bool out_of_memory;
} Listing;

static bool list_part_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                           const Part *b) {
    (void)a;
    (void)b;
    Listing *listing = context;
    KeyedArray *pairs = listing->pairs;
    if (pairs->count == LIMIT_MANIFOLDS)
        return false;
    listing->out_of_memory =
        !array_push(listing->heap, pairs, (Keyed){.key = parts_key(number_a, number_b)});
    return !listing->out_of_memory;
}

static bool list_part_pairs(World *world, ContactBlock *block, const Contact *contact,
                            double margin, Error *error) {
    const Pose *pose = world->sprites.pose;
    KeyedArray *pairs = &block->part_pairs;
    pairs->count = 0;
    Listing listing = {.heap = world->heap, .pairs = pairs};
    if (shape_visit_part_pairs(world_shape(world, contact->a), pose[contact->a],
                               world_shape(world, contact->b), pose[contact->b], margin,
                               list_part_pair, &listing))
        return keyed_sort(world->heap, pairs, &block->sort_spare) || error_out_of_memory(error);
    if (listing.out_of_memory)
        return error_out_of_memory(error);
    return error_set(error, ERROR_LIMIT, "sprites %u and %u would touch at too many parts",
                     world_id(world, contact->a), world_id(world, contact->b));
}

// Moves `*at` along an old list to the manifold of these parts. NULL if there is none.
static Manifold *seek(Manifold *pool, uint32_t *at, uint64_t key) {
    while (*at != NO_MANIFOLD && parts_key(pool[*at].part_a, pool[*at].part_b) < key)
        *at = pool[*at].next;
    return *at != NO_MANIFOLD && parts_key(pool[*at].part_a, pool[*at].part_b) == key ? &pool[*at]
                                                                                      : NULL;
}

// Whether the search for parts can be skipped while the pair stays near where it was last made. A
// tile map's cells change with no drift, and a ledge's parts may be near yet have no manifold.
static bool can_skip_searches(const World *world, const Contact *contact) {
    return world->settings.rules->keeps_part_pairs &&
           !((world_flags(world, contact->a) | world_flags(world, contact->b)) & IS_LEDGE) &&
           world_shape(world, contact->a)->def.kind != SHAPE_TILES &&
           world_shape(world, contact->b)->def.kind != SHAPE_TILES;
}

// Rounding can take the drift below 0, which must not pass for leave to skip a search.
static double drift_from(const World *world, const PairFrame *frame, const Manifold *first) {
    return real_max(manifold_drift(world, frame, first), 0);
}

// True if the contact needs just the manifolds that it has.
static bool follow_parts(World *world, const Contact *contact, const PairFrame *frame) {
    const Manifold *first = &world->contacts.manifolds.items[contact->manifolds];
    if (!(drift_from(world, frame, first) < first->clear_drift * CLEAR_UNIT * frame->span))
        return false;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
        if (!manifold_follow(world, frame, manifold))
            return false;
    return true;
}

// `gap` is how far the parts that have no manifold are from needing one.
static void note_gap(World *world, const Contact *contact, const PairFrame *frame, double gap) {
    Manifold *first = &world->contacts.manifolds.items[contact->manifolds];
    double clear = GAP_TRUST * gap - drift_from(world, frame, first);
    first->clear_drift = (uint16_t)real_clamp(clear / (CLEAR_UNIT * frame->span), 0, UINT16_MAX);
}

// The new list is all copies, because relinking the old one could not be undone. The search reaches
// two drifts past the margin: one holds every manifold that can be reused, and the other lets the
// next ticks do without a search.
static bool update_parts(World *world, ContactBlock *block, Contact *contact,
                         const PairFrame *frame, double *gap, Error *error) {
    Contacts *contacts = &world->contacts;
    uint32_t at = contact->manifolds;
    if (at != NO_MANIFOLD && follow_parts(world, contact, frame))
        return true;
    double margin = MARGIN_SHARE * frame->span;
    double drift_share = contact->flags & CONTACT_ANCHORED ? DRIFT_SHARE : FROZEN_DRIFT_SHARE;
    double beyond = can_skip_searches(world, contact) ? 2 * drift_share * frame->span : 0;
    if (!manifold_pool_retire(world, block, at))
        return error_out_of_memory(error);
    if (!list_part_pairs(world, block, contact, margin + beyond, error))
        return false;
    contact->manifolds = NO_MANIFOLD;
    uint32_t last = NO_MANIFOLD;
    for (size_t i = 0; i < block->part_pairs.count; i++) {
        uint64_t key = block->part_pairs.items[i].key;
        Manifold *old = seek(contacts->manifolds.items, &at, key);
        Manifold manifold = {.part_a = (uint32_t)(key >> 32), .part_b = (uint32_t)key};
        if (can_reuse(world, frame, old)) {
            manifold = *old;
        } else if (!find(world, contact, frame, &manifold, old)) {
            beyond = real_clamp(manifold.separations[0] - margin, 0, beyond);
            continue;
        }
        manifold.next = NO_MANIFOLD;
        uint32_t index = store(world, block, &manifold, error);
        if (index == NO_MANIFOLD)
            return false;
        *(last ? &contacts->manifolds.items[last].next : &contact->manifolds) = index;
        last = index;
    }
    if (last == NO_MANIFOLD)
        *gap = beyond;
    else
        note_gap(world, contact, frame, beyond);
    return true;
}

// How far the bounding circles are from coming within the margin.
static double circles_gap(const World *world, const PairFrame *frame) {
    const Sprites *sprites = &world->sprites;
    double reach = sprites->header[frame->reference].reach + sprites->header[frame->incident].reach;
    double distance = vec_length(
        vec_sub(sprites->pose[frame->reference].pos, sprites->pose[frame->incident].pos));
    return distance - reach * (1 + TOUCH_SHARE) - MARGIN_SHARE * frame->span;
}

static bool stop_at_part(void *context, uint32_t number, const Part *part) {
    (void)context, (void)number, (void)part;
    return false;
}

// A level's bounds hold all that is in it, though most of that is far from any of its parts.
// Returns how far the smaller sprite is from coming within the margin, or 0 if it may be near.
static double parts_gap(const World *world, const PairFrame *frame) {
    const Sprites *sprites = &world->sprites;
    Slot large = frame->reference;
    double reach = sprites->header[frame->incident].reach;
    // A tile map's cells change without its pairs being found again.
    if (sprites->header[large].reach < LARGE_REACHES * reach ||
        world_shape(world, large)->def.kind == SHAPE_TILES)
        return 0;
    Vec2 centre = pose_undo(sprites->pose[large], sprites->pose[frame->incident].pos);
    // A fast body would use up any gap at once, so it looks no further than it must.
    double gap = world_flags(world, frame->incident) & IS_SWEPT ? reach / 8 : FAR_REACHES * reach;
    double half = reach + gap + MARGIN_SHARE * frame->span;
    bool is_far = shape_visit_parts(world_shape(world, large),
                                    box_around(centre, (Vec2){half, half}), stop_at_part, NULL);
    return is_far ? gap : 0;
}

bool contact_update_manifolds(World *world, ContactBlock *block, Contact *contact,
                              const PairFrame *frame, double *gap, Error *error) {
    uint32_t flags_a = world_flags(world, contact->a);
    uint32_t flags_b = world_flags(world, contact->b);
    *gap = contact->manifolds == NO_MANIFOLD ? circles_gap(world, frame) : 0;
    if (*gap <= 0 && contact->manifolds == NO_MANIFOLD &&
        !(world_flags(world, frame->reference) & IS_CONVEX))
        *gap = parts_gap(world, frame);
    if (*gap > 0)
        return true;
    bool updated = flags_a & flags_b & IS_CONVEX
                       ? update_convex(world, block, contact, frame, gap, error)
                       : update_parts(world, block, contact, frame, gap, error);
    contact->flags &= ~(uint32_t)CONTACT_CONVEX_PAIR;
    if (contact->manifolds != NO_MANIFOLD)
        contact->flags |= contact_convex_pair_flag(flags_a & flags_b, flags_a | flags_b);
    return updated;
}
