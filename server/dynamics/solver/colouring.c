#include "dynamics/solver/colouring.h"

#include "world/internal.h"

#include <string.h>

enum {
    HASH_VALUES = 256,
    MASK_COLOURS = 32,
};

static uint32_t *zeroed_words(World *world, size_t count) {
    uint32_t *words = arena_take(world->heap, &world->arena, count, sizeof(uint32_t));
    return words ? memset(words, 0, count * sizeof(uint32_t)) : NULL;
}

// Within a colour the order is free, so it stays the ids', which is kindest to the cache.
static bool fill_groups(World *world, Constraints constraints, uint32_t colours,
                        ContactGroups *groups) {
    uint32_t *next_lane = zeroed_words(world, colours);
    if (!next_lane)
        return false;
    for (size_t i = 0; i < constraints.count; i++)
        next_lane[constraints.items[i].colour]++;
    groups->count = 0;
    for (uint32_t colour = 0; colour < colours; colour++) {
        uint32_t count = next_lane[colour];
        next_lane[colour] = (uint32_t)groups->count * GROUP;
        groups->count += (count + GROUP - 1) / GROUP;
    }
    if (!arena_array(world->heap, &world->arena, groups->groups, groups->count))
        return false;
    for (size_t i = 0; i < constraints.count; i++) {
        const Constraint *constraint = &constraints.items[i];
        uint32_t lane = next_lane[constraint->colour]++;
        ContactGroup *group = &groups->groups[lane / GROUP];
        group->body_a[lane % GROUP] = constraint->body_a;
        group->body_b[lane % GROUP] = constraint->body_b;
        group->manifold[lane % GROUP] = constraint->manifold;
    }
    for (uint32_t colour = 0; colour < colours; colour++) {
        for (uint32_t lane = next_lane[colour]; lane % GROUP != 0; lane++) {
            ContactGroup *group = &groups->groups[lane / GROUP];
            group->body_a[lane % GROUP] = group->body_b[lane % GROUP] = 0;
            group->manifold[lane % GROUP] = NO_MANIFOLD;
        }
    }
    return true;
}

// In plain id order, a stack would be solved from one side, and take twice as long to settle.
static void order_by_hash(Constraints constraints, uint32_t *order) {
    uint32_t starts[HASH_VALUES] = {0};
    for (size_t i = 0; i < constraints.count; i++)
        starts[constraints.items[i].colour]++;
    for (uint32_t value = 0, total = 0; value < HASH_VALUES; value++) {
        total += starts[value];
        starts[value] = total - starts[value];
    }
    for (uint32_t i = 0; i < constraints.count; i++)
        order[starts[constraints.items[i].colour]++] = i;
}

bool colour_between_bodies(World *world, Constraints constraints, uint32_t body_count,
                           ContactGroups *groups) {
    uint32_t *order;
    uint32_t *taken = zeroed_words(world, body_count);
    uint32_t *overflow = zeroed_words(world, body_count);
    if (!taken || !overflow || !arena_array(world->heap, &world->arena, order, constraints.count))
        return false;
    order_by_hash(constraints, order);
    uint32_t colours = MASK_COLOURS;
    for (size_t i = 0; i < constraints.count; i++) {
        Constraint *constraint = &constraints.items[order[i]];
        uint32_t a = constraint->body_a;
        uint32_t b = constraint->body_b;
        uint32_t available = ~(taken[a] | taken[b]);
        if (available != 0) {
            constraint->colour = (uint32_t)__builtin_ctz(available);
            taken[a] |= available & -available;
            taken[b] |= available & -available;
            continue;
        }
        // A body with more contacts than the mask has bits takes the rest one after another.
        overflow[a] = overflow[b] = (overflow[a] > overflow[b] ? overflow[a] : overflow[b]) + 1;
        constraint->colour = MASK_COLOURS + overflow[a] - 1;
        colours += constraint->colour == colours;
    }
    return fill_groups(world, constraints, colours, groups);
}

bool colour_anchored(World *world, Constraints constraints, uint32_t body_count,
                     ContactGroups *groups) {
    uint32_t *met = zeroed_words(world, body_count);
    if (!met)
        return false;
    uint32_t colours = 0;
    for (size_t i = 0; i < constraints.count; i++) {
        constraints.items[i].colour = met[constraints.items[i].body_b]++;
        colours += constraints.items[i].colour == colours;
    }
    return fill_groups(world, constraints, colours, groups);
}
