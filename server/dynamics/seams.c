#include "dynamics/seams.h"

#include "geometry/convex.h"
#include "world/records.h"

enum {
    // A manifold is compared with this many others on each side of it, in id and part order.
    MOST_NEIGHBOURS = 24,
};

// Normals whose sine is below the first are the same; with a cosine above the second, level.
#define SAME_NORMAL 0x1p-18
#define NEARLY_LEVEL 0.7

// A manifold between a body and something that is not dynamic.
typedef struct Footing {
    Manifold *manifold;
    Slot base, rider;
    uint32_t part;
    Vec2 normal;
} Footing;

bool seam_hides(PlacedPart neighbour, Vec2 normal, PlacedPart part, double slop) {
    double face = convex_support(neighbour.part, rot_undo(neighbour.pose.rot, normal));
    double top = convex_support(part.part, rot_undo(part.pose.rot, normal));
    return vec_dot(normal, vec_sub(part.pose.pos, neighbour.pose.pos)) + top <= face + slop;
}

static PlacedPart placed(const World *world, const Footing *footing, PartStore *store) {
    return (PlacedPart){shape_part(world_shape(world, footing->base), footing->part, store),
                        world->sprites.pose[footing->base]};
}

static bool is_hidden_by(const World *world, const Footing *footing, const Footing *other) {
    if (fabs(vec_cross(footing->normal, other->normal)) < SAME_NORMAL)
        return false;
    PartStore stores[2];
    PlacedPart mine = placed(world, footing, &stores[0]);
    PlacedPart theirs = placed(world, other, &stores[1]);
    double slop = SLOP_SHARE * world->sprites.matter[footing->rider].size;
    if (!seam_hides(theirs, other->normal, mine, slop))
        return false;
    // Of two that hide each other, the nearer one is real.
    return !seam_hides(mine, footing->normal, theirs, slop) ||
           manifold_separation(footing->manifold) > manifold_separation(other->manifold);
}

static void mark(const World *world, const Footing *footings, const Keyed *of_body, size_t count,
                 size_t which, bool mend) {
    const Footing *footing = &footings[of_body[which].value];
    size_t end = which + MOST_NEIGHBOURS < count ? which + MOST_NEIGHBOURS : count;
    for (size_t i = which > MOST_NEIGHBOURS ? which - MOST_NEIGHBOURS : 0; i < end; i++) {
        const Footing *other = &footings[of_body[i].value];
        // Different parts of one body bear on different things.
        if (of_body[i].extra != of_body[which].extra || !is_hidden_by(world, footing, other))
            continue;
        if (mend && vec_dot(footing->normal, other->normal) > NEARLY_LEVEL) {
            footing->manifold->normal_x = (float)other->normal.x;
            footing->manifold->normal_y = (float)other->normal.y;
        } else {
            footing->manifold->on_seam = true;
        }
        return;
    }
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
        Slot rider = contact_rider(contact);
        bool rider_is_a = rider == contact->a;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            manifold->on_seam = false;
            if (manifold->passing || !(world_flags(world, rider) & IS_MOVING))
                continue;
            footings[order->count] = (Footing){manifold,
                                               contact->a ^ contact->b ^ rider,
                                               rider,
                                               rider_is_a ? manifold->part_b : manifold->part_a,
                                               {manifold->normal_x, manifold->normal_y}};
            order->items[order->count] = (Keyed){rider, (uint32_t)order->count,
                                                 rider_is_a ? manifold->part_a : manifold->part_b};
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

bool seams_mark(World *world, bool mend) {
    if (!list_anchored(world))
        return false;
    size_t count = count_footings(&world->contacts);
    KeyedArray order = {0};
    Footing *footings;
    if (!arena_array(world->heap, &world->arena, footings, count) ||
        !arena_array(world->heap, &world->arena, order.items, count))
        return false;
    list_footings(world, footings, &order);
    if (!world_sort(world, &order))
        return false;
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        while (end < order.count && order.items[end].key == order.items[first].key)
            end++;
        for (size_t i = 0; end - first > 1 && i < end - first; i++)
            mark(world, footings, order.items + first, end - first, i, mend);
    }
    return true;
}
