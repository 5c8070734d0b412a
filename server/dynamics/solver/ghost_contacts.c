#include "dynamics/solver/ghost_contacts.h"

#include "dynamics/internal_edges.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/contacts/pair_frame.h"
#include "world/internal.h"

enum {
    // A manifold is compared with this many others on each side of it, in id and part order.
    MOST_NEIGHBOURS = 24,
};

// Normals whose sine is below the first are the same; with a cosine above the second, level.
#define SAME_NORMAL 0x1p-18
#define NEARLY_LEVEL 0.7

// A manifold between a body and something that is not dynamic.
typedef struct Footing {
    const Contact *contact;
    Manifold *manifold;
    Vec2 normal; // as they were before any mending
    float separation;
} Footing;

typedef struct Mended {
    Manifold *manifold;
    Manifold was;
} Mended;

typedef struct Mending {
    const World *world;
    SeamsMoment moment;
    const Footing *footings;
    Seams *seams;
} Mending;

// The solver runs when the kinematic sprites have moved on, but its manifolds are from before.
static Pose pose_now(const Mending *mending, Slot slot) {
    return mending->moment == BEFORE_SOLVING ? world_pose_before(mending->world, slot)
                                             : mending->world->sprites.pose[slot];
}

static PlacedPart placed(const Mending *mending, const Footing *footing, bool of_rider,
                         PartStore *store) {
    const Contact *contact = footing->contact;
    bool of_a = (contact_incident(contact) == contact->a) == of_rider;
    Slot slot = of_a ? contact->a : contact->b;
    uint32_t number = of_a ? footing->manifold->part_a : footing->manifold->part_b;
    return (PlacedPart){shape_part(world_shape(mending->world, slot), number, store),
                        pose_now(mending, slot)};
}

typedef enum Flaw {
    FLAW_NONE,
    FLAW_HIDDEN,
    FLAW_BURIED,
} Flaw;

static Flaw compare(const Mending *mending, const Footing *footing, const Footing *other,
                    Vec2 *face) {
    if (fabs(vec_cross(footing->normal, other->normal)) < SAME_NORMAL)
        return FLAW_NONE;
    PartStore stores[3];
    PlacedPart body = placed(mending, footing, true, &stores[0]);
    Meeting mine = {placed(mending, footing, false, &stores[1]), footing->normal};
    Meeting theirs = {placed(mending, other, false, &stores[2]), other->normal};
    double slop =
        SLOP_SHARE * mending->world->sprites.mass_data[contact_incident(footing->contact)].size;
    if (join_buries(body, theirs, mine, slop, face))
        return FLAW_BURIED;
    // Of two that hide each other, the nearer one is real.
    bool hidden =
        join_hides(theirs, mine.placed, slop) &&
        (!join_hides(mine, theirs.placed, slop) || footing->separation > other->separation);
    return hidden ? FLAW_HIDDEN : FLAW_NONE;
}

static Manifold *start_mending(const Mending *mending, const Footing *footing) {
    Seams *seams = mending->seams;
    seams->mended[seams->count++] = (Mended){footing->manifold, *footing->manifold};
    return footing->manifold;
}

static void turn_to_face(const Mending *mending, const Footing *footing, Vec2 face) {
    const Contact *contact = footing->contact;
    Manifold *manifold = start_mending(mending, footing);
    Slot rider = contact_incident(contact);
    Pose base = pose_now(mending, contact_reference(contact));
    PairFrame frame = pair_frame_at(mending->world, contact, base, pose_now(mending, rider));
    manifold->on_seam = !manifold_find_along(mending->world, &frame, face, manifold);
    Vec2 normal = rot_apply(base.rot, face);
    manifold->normal_x = (float)normal.x;
    manifold->normal_y = (float)normal.y;
}

static void hide(const Mending *mending, const Footing *footing, const Footing *hider) {
    Manifold *manifold = start_mending(mending, footing);
    // One that is nearly level with the face still bears load.
    manifold->on_seam = mending->moment != BEFORE_SOLVING ||
                        vec_dot(footing->normal, hider->normal) <= NEARLY_LEVEL;
    manifold->normal_x = (float)hider->normal.x;
    manifold->normal_y = (float)hider->normal.y;
}

static void mend(const Mending *mending, const Keyed *of_body, size_t count, size_t which) {
    const Footing *footing = &mending->footings[of_body[which].value];
    const Footing *hider = NULL;
    size_t end = which + MOST_NEIGHBOURS < count ? which + MOST_NEIGHBOURS : count;
    for (size_t i = which > MOST_NEIGHBOURS ? which - MOST_NEIGHBOURS : 0; i < end; i++) {
        // Different parts of one body bear on different things.
        if (of_body[i].extra != of_body[which].extra)
            continue;
        const Footing *other = &mending->footings[of_body[i].value];
        Vec2 face;
        Flaw flaw = compare(mending, footing, other, &face);
        if (flaw == FLAW_BURIED) {
            turn_to_face(mending, footing, face);
            return;
        }
        if (flaw == FLAW_HIDDEN && !hider)
            hider = other;
    }
    if (hider)
        hide(mending, footing, hider);
}

static size_t count_footings(const Contacts *contacts) {
    size_t count = 0;
    for (size_t i = 0; i < contacts->anchored.count; i++)
        FOR_EACH_MANIFOLD (manifold, contacts, &contacts->list.items[contacts->anchored.items[i]])
            count++;
    return count;
}

// Their order has the body as its key, and the body's part as its extra.
static void list_footings(const World *world, Footing *footings, KeyedArray *order) {
    const Contacts *contacts = &world->contacts;
    for (size_t i = 0; i < contacts->anchored.count; i++) {
        const Contact *contact = &contacts->list.items[contacts->anchored.items[i]];
        Slot rider = contact_incident(contact);
        bool incident_is_a = rider == contact->a;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            if (manifold->passing || !(world_flags(world, rider) & IS_MOVING))
                continue;
            footings[order->count] = (Footing){contact,
                                               manifold,
                                               {manifold->normal_x, manifold->normal_y},
                                               manifold_separation(manifold)};
            order->items[order->count] = (Keyed){
                rider, (uint32_t)order->count, incident_is_a ? manifold->part_a : manifold->part_b};
            order->count++;
        }
    }
}

static bool list_anchored(World *world) {
    Contacts *contacts = &world->contacts;
    contacts->anchored.count = 0;
    for (uint32_t i = 0; i < contacts->list.count; i++)
        if ((contacts->list.items[i].flags & CONTACT_ANCHORED) &&
            !array_push(world->heap, &contacts->anchored, i))
            return false;
    return true;
}

// Only a body with several footings can have any to mend.
static size_t most_to_mend(const KeyedArray *order) {
    size_t count = 0;
    for (size_t i = 1; i < order->count; i++)
        count += order->items[i].key == order->items[i - 1].key ? 2 : 0;
    return count < order->count ? count : order->count;
}

bool seams_mend(Seams *seams, World *world, SeamsMoment moment) {
    *seams = (Seams){0};
    if (!list_anchored(world))
        return false;
    size_t count = count_footings(&world->contacts);
    KeyedArray order = {0};
    Footing *footings;
    if (!arena_array(world->heap, &world->arena, footings, count) ||
        !arena_array(world->heap, &world->arena, order.items, count))
        return false;
    list_footings(world, footings, &order);
    if (!world_sort(world, &order) ||
        !arena_array(world->heap, &world->arena, seams->mended, most_to_mend(&order)))
        return false;
    Mending mending = {world, moment, footings, seams};
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        while (end < order.count && order.items[end].key == order.items[first].key)
            end++;
        for (size_t i = 0; end - first > 1 && i < end - first; i++)
            mend(&mending, order.items + first, end - first, i);
    }
    return true;
}

void seams_restore(const Seams *seams) {
    for (size_t i = 0; i < seams->count; i++) {
        Manifold *manifold = seams->mended[i].manifold;
        Manifold *was = &seams->mended[i].was;
        memcpy(was->normal_impulses, manifold->normal_impulses, sizeof was->normal_impulses);
        was->tangent_impulse = manifold->tangent_impulse;
        was->tick_impulse = manifold->tick_impulse;
        was->friction = manifold->friction;
        *manifold = *was;
    }
}
