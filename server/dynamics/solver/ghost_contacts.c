#include "dynamics/solver/ghost_contacts.h"

#include "dynamics/internal_edges.h"
#include "dynamics/walker/contact_order.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/contacts/contacts.h"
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
typedef struct AnchoredManifold {
    const Contact *contact;
    Manifold *manifold;
    Vec2 normal; // as they were before any mending
    float separation;
} AnchoredManifold;

typedef struct SavedManifold {
    Manifold *manifold;
    Manifold was;
} SavedManifold;

typedef struct Correction {
    const World *world;
    GhostMoment moment;
    const AnchoredManifold *anchored;
    GhostContacts *ghosts;
} Correction;

// The solver runs when the kinematic sprites have moved on, but its manifolds are from before.
static Pose pose_now(const Correction *correction, Slot slot) {
    return correction->moment == BEFORE_SOLVING ? world_pose_before(correction->world, slot)
                                                : correction->world->sprites.pose[slot];
}

static PlacedPart placed(const Correction *correction, const AnchoredManifold *own,
                         bool of_incident, PartStore *store) {
    const Contact *contact = own->contact;
    bool of_a = (contact_incident(contact) == contact->a) == of_incident;
    Slot slot = of_a ? contact->a : contact->b;
    uint32_t number = of_a ? own->manifold->part_a : own->manifold->part_b;
    return (PlacedPart){shape_part(world_shape(correction->world, slot), number, store),
                        pose_now(correction, slot)};
}

typedef enum Flaw {
    FLAW_NONE,
    FLAW_HIDDEN,
    FLAW_TILTED,
} Flaw;

static Flaw compare(const Correction *correction, const AnchoredManifold *own,
                    const AnchoredManifold *other, Vec2 *face) {
    if (fabs(vec_cross(own->normal, other->normal)) < SAME_NORMAL)
        return FLAW_NONE;
    PartStore stores[3];
    PlacedPart body = placed(correction, own, true, &stores[0]);
    PartContact mine = {placed(correction, own, false, &stores[1]), own->normal};
    PartContact theirs = {placed(correction, other, false, &stores[2]), other->normal};
    double slop =
        SLOP_SHARE * correction->world->sprites.mass_data[contact_incident(own->contact)].size;
    if (internal_edge_tilts(body, theirs, mine, slop, face))
        return FLAW_TILTED;
    // Of two that hide each other, the nearer one is real.
    bool hidden =
        internal_edge_hides(theirs, mine.placed, slop) &&
        (!internal_edge_hides(mine, theirs.placed, slop) || own->separation > other->separation);
    return hidden ? FLAW_HIDDEN : FLAW_NONE;
}

static Manifold *save_manifold(const Correction *correction, const AnchoredManifold *own) {
    GhostContacts *ghosts = correction->ghosts;
    ghosts->saved[ghosts->count++] = (SavedManifold){own->manifold, *own->manifold};
    return own->manifold;
}

static void turn_to_face(const Correction *correction, const AnchoredManifold *own, Vec2 face) {
    const Contact *contact = own->contact;
    Manifold *manifold = save_manifold(correction, own);
    Slot incident = contact_incident(contact);
    Pose reference = pose_now(correction, contact_reference(contact));
    PairFrame frame =
        pair_frame_at(correction->world, contact, reference, pose_now(correction, incident));
    manifold->on_seam = !manifold_find_along(correction->world, &frame, face, manifold);
    Vec2 normal = rot_apply(reference.rot, face);
    manifold->normal_x = (float)normal.x;
    manifold->normal_y = (float)normal.y;
}

static void hide(const Correction *correction, const AnchoredManifold *own,
                 const AnchoredManifold *hider) {
    Manifold *manifold = save_manifold(correction, own);
    // One that is nearly level with the face still bears load.
    manifold->on_seam =
        correction->moment != BEFORE_SOLVING || vec_dot(own->normal, hider->normal) <= NEARLY_LEVEL;
    manifold->normal_x = (float)hider->normal.x;
    manifold->normal_y = (float)hider->normal.y;
}

static void correct(const Correction *correction, const Keyed *of_body, size_t count,
                    size_t which) {
    const AnchoredManifold *own = &correction->anchored[of_body[which].value];
    const AnchoredManifold *hider = NULL;
    size_t end = which + MOST_NEIGHBOURS < count ? which + MOST_NEIGHBOURS : count;
    for (size_t i = which > MOST_NEIGHBOURS ? which - MOST_NEIGHBOURS : 0; i < end; i++) {
        // Different parts of one body bear on different things.
        if (of_body[i].extra != of_body[which].extra)
            continue;
        const AnchoredManifold *other = &correction->anchored[of_body[i].value];
        Vec2 face;
        Flaw flaw = compare(correction, own, other, &face);
        if (flaw == FLAW_TILTED) {
            turn_to_face(correction, own, face);
            return;
        }
        if (flaw == FLAW_HIDDEN && !hider)
            hider = other;
    }
    if (hider)
        hide(correction, own, hider);
}

static size_t count_anchored(const Contacts *contacts) {
    size_t count = 0;
    for (size_t i = 0; i < contacts->anchored.count; i++)
        FOR_EACH_MANIFOLD (manifold, contacts, &contacts->list.items[contacts->anchored.items[i]])
            count++;
    return count;
}

// Returns how many there are.
static size_t list_manifolds(const World *world, AnchoredManifold *anchored) {
    const Contacts *contacts = &world->contacts;
    size_t count = 0;
    for (size_t i = 0; i < contacts->anchored.count; i++) {
        const Contact *contact = &contacts->list.items[contacts->anchored.items[i]];
        if (!(world_flags(world, contact_incident(contact)) & IS_MOVING))
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact)
            if (!manifold->passing)
                anchored[count++] = (AnchoredManifold){contact,
                                                       manifold,
                                                       {manifold->normal_x, manifold->normal_y},
                                                       manifold_separation(manifold)};
    }
    return count;
}

static Slot reference_of(const World *world, const void *item) {
    (void)world;
    return contact_reference(((const AnchoredManifold *)item)->contact);
}

// Their order has the body as its key, and the body's part as its extra.
static bool order_manifolds(World *world, AnchoredManifold *anchored, KeyedArray *order) {
    if (!walker_contacts_order(world, anchored, order->count, sizeof *anchored, reference_of))
        return false;
    for (uint32_t i = 0; i < order->count; i++) {
        const Manifold *manifold = anchored[i].manifold;
        Slot incident = contact_incident(anchored[i].contact);
        bool incident_is_a = incident == anchored[i].contact->a;
        order->items[i] = (Keyed){incident, i, incident_is_a ? manifold->part_a : manifold->part_b};
    }
    return world_sort(world, order);
}

// Only a body with several footings can have any to mend.
static size_t most_to_correct(const KeyedArray *order) {
    size_t count = 0;
    for (size_t i = 1; i < order->count; i++)
        count += order->items[i].key == order->items[i - 1].key ? 2 : 0;
    return count < order->count ? count : order->count;
}

bool ghost_contacts_correct(GhostContacts *ghosts, World *world, GhostMoment moment) {
    *ghosts = (GhostContacts){0};
    if (!contacts_list_anchored(world))
        return false;
    size_t count = count_anchored(&world->contacts);
    KeyedArray order = {0};
    AnchoredManifold *anchored;
    if (!arena_array(world->heap, &world->arena, anchored, count) ||
        !arena_array(world->heap, &world->arena, order.items, count))
        return false;
    order.count = list_manifolds(world, anchored);
    if (!order_manifolds(world, anchored, &order) ||
        !arena_array(world->heap, &world->arena, ghosts->saved, most_to_correct(&order)))
        return false;
    Correction correction = {world, moment, anchored, ghosts};
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        while (end < order.count && order.items[end].key == order.items[first].key)
            end++;
        for (size_t i = 0; end - first > 1 && i < end - first; i++)
            correct(&correction, order.items + first, end - first, i);
    }
    return true;
}

void ghost_contacts_restore(const GhostContacts *ghosts) {
    for (size_t i = 0; i < ghosts->count; i++) {
        Manifold *manifold = ghosts->saved[i].manifold;
        Manifold *was = &ghosts->saved[i].was;
        memcpy(was->normal_impulses, manifold->normal_impulses, sizeof was->normal_impulses);
        was->tangent_impulse = manifold->tangent_impulse;
        was->rolling_impulse = manifold->rolling_impulse;
        was->tick_impulse = manifold->tick_impulse;
        was->friction = manifold->friction;
        *manifold = *was;
    }
}
