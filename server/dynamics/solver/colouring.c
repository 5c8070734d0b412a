#include "dynamics/solver/colouring.h"

#include <string.h>

enum {
    HASH_VALUES = 256,
    MASK_COLOURS = 32,
};

static uint32_t *zeroed_words(World *world, Arena *arena, size_t count) {
    uint32_t *words = arena_take(world->heap, arena, count, sizeof(uint32_t));
    return words ? memset(words, 0, count * sizeof(uint32_t)) : NULL;
}

static bool assign_lanes(World *world, Constraints constraints, uint32_t count, Colours *colours) {
    *colours = (Colours){zeroed_words(world, &world->arena, count), count, 0};
    if (!colours->next_lane)
        return false;
    for (size_t i = 0; i < constraints.count; i++)
        colours->next_lane[constraints.items[i].colour]++;
    for (uint32_t colour = 0; colour < count; colour++) {
        uint32_t lanes = colours->next_lane[colour];
        colours->next_lane[colour] = colours->group_count * GROUP;
        colours->group_count += (lanes + GROUP - 1) / GROUP;
    }
    return true;
}

// `order` may be NULL.
static inline bool colour_greedily(World *world, Constraints constraints, const uint32_t *order,
                                   uint32_t body_count, Colours *colours) {
    uint32_t *taken = zeroed_words(world, &world->stage_arena, body_count);
    uint32_t *overflow = zeroed_words(world, &world->stage_arena, body_count);
    if (!taken || !overflow)
        return false;
    uint32_t count = MASK_COLOURS;
    for (size_t i = 0; i < constraints.count; i++) {
        Constraint *constraint = &constraints.items[order ? order[i] : i];
        uint32_t a = constraint->body_a;
        uint32_t b = constraint->body_b;
        uint32_t available = ~(taken[a] | taken[b]);
        if (available != 0) {
            constraint->colour = (uint32_t)__builtin_ctz(available);
            taken[a] |= available & -available;
            taken[b] |= available & -available;
            continue;
        }
        // A body with more constraints than the mask has bits takes the rest one after another.
        overflow[a] = overflow[b] = (overflow[a] > overflow[b] ? overflow[a] : overflow[b]) + 1;
        constraint->colour = MASK_COLOURS + overflow[a] - 1;
        count += constraint->colour == count;
    }
    return assign_lanes(world, constraints, count, colours);
}

bool colour_in_order(World *world, Constraints constraints, uint32_t body_count, Colours *colours) {
    return colour_greedily(world, constraints, NULL, body_count, colours);
}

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

bool colour_shuffled(World *world, Constraints constraints, uint32_t body_count, Colours *colours) {
    uint32_t *order;
    if (!arena_array(world->heap, &world->stage_arena, order, constraints.count))
        return false;
    order_by_hash(constraints, order);
    return colour_greedily(world, constraints, order, body_count, colours);
}

bool colour_anchored(World *world, Constraints constraints, uint32_t body_count, Colours *colours) {
    uint32_t *met = zeroed_words(world, &world->stage_arena, body_count);
    if (!met)
        return false;
    uint32_t count = 0;
    for (size_t i = 0; i < constraints.count; i++) {
        constraints.items[i].colour = met[constraints.items[i].body_b]++;
        count += constraints.items[i].colour == count;
    }
    return assign_lanes(world, constraints, count, colours);
}

void colours_run(JobTeam *team, Colours colours, size_t group_ns, RangeJob *job, void *context) {
    size_t first = 0;
    for (uint32_t colour = 0; team && colour < colours.count; colour++) {
        size_t end = (colours.next_lane[colour] + GROUP - 1) / GROUP;
        if (end > first)
            jobs_run(team, first, end, group_ns, job, context);
        first = end;
    }
    if (first < colours.group_count)
        job(context, first, colours.group_count);
}
