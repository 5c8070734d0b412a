// The minimum translation vector (MTV) of shapes that have many parts.
//
// Each pair of parts forbids a convex obstacle in the plane of translations, and the MTV is the
// nearest point outside all obstacles. Few of them matter, so they are collected lazily: take the
// nearest point outside those collected so far; if some pair still overlaps there, add the deepest,
// and repeat. A translation that is free is then the shortest, because more obstacles could only
// have forbidden more.
#include "geometry/overlap/concave_mtv.h"

#include "base/array.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/mtv_search.h"
#include "geometry/shapes/part.h"

enum {
    // Work budgets, each worth some milliseconds.
    SHORTEST_WORK = 1 << 20,
    MARCH_WORK = 1 << 17,
    // The search covers only a range around the origin, which grows by this factor when it fails.
    RANGE_GROWTH = 4,
};

typedef struct Obstacle {
    PartOverlap pair;
    PartStore stores[2];
} Obstacle;

typedef struct ConcaveMtv {
    OverlapSet *set;
    Obstacle obstacles[MTV_MAX_OBSTACLES];
    uint32_t obstacle_count;
    MtvSearch search;
} ConcaveMtv;

_Static_assert(sizeof(ConcaveMtv) <= 64 << 10, "a tick must fit in a stack of 128 KiB");

static void keep_deepest(void *context, const PartOverlap *pair) {
    PartOverlap *deepest = context;
    if (pair->depth > deepest->depth)
        *deepest = *pair;
}

static bool insert_obstacle(ConcaveMtv *state, const Obstacle *obstacle) {
    OverlapSet *set = state->set;
    return mtv_search_add(&state->search, &obstacle->pair.a, set->pose_a, &obstacle->pair.b,
                          set->pose_b, &set->work_left);
}

static bool rebuild_search(ConcaveMtv *state, double range) {
    // Half the tolerance, so that no obstacle is found to overlap at a move that it let through.
    mtv_search_reset(&state->search, range, state->set->tolerance / 2);
    for (uint32_t i = 0; i < state->obstacle_count; i++)
        if (!insert_obstacle(state, &state->obstacles[i]))
            return false;
    return true;
}

// Adds an obstacle and finds the nearest move outside all of them. False if that is too much work.
static bool add_obstacle(ConcaveMtv *state, const PartOverlap *pair, Translation *move) {
    if (state->obstacle_count == MTV_MAX_OBSTACLES)
        return false;
    Obstacle *obstacle = &state->obstacles[state->obstacle_count++];
    obstacle->pair = *pair;
    overlap_set_retain_pair(state->set, &obstacle->pair, obstacle->stores);
    if (state->obstacle_count == 1) {
        *move = (Translation){pair->normal, pair->depth};
        return true;
    }
    bool added = state->obstacle_count == 2
                     ? rebuild_search(state, 2 * (move->distance + pair->depth))
                     : insert_obstacle(state, obstacle);
    while (added && !mtv_search_nearest(&state->search, move))
        added = rebuild_search(state, RANGE_GROWTH * state->search.range);
    return added;
}

// On failure, `move` is the last move that was tried.
static bool search_shortest(OverlapSet *set, Translation *move) {
    ConcaveMtv state;
    state.set = set;
    state.obstacle_count = 0;
    overlap_set_budget(set, SHORTEST_WORK);
    for (;;) {
        PartOverlap deepest = {0};
        Probe probe = overlap_set_probe(set, vec_scale(move->direction, move->distance),
                                        keep_deepest, &deepest);
        if (probe == PROBE_FREE)
            return true;
        if (probe == PROBE_EXHAUSTED || !add_obstacle(&state, &deepest, move))
            return false;
    }
}

typedef struct March {
    const OverlapSet *set;
    Translation move;
} March;

static void march_past(void *context, const PartOverlap *pair) {
    March *march = context;
    double distance = 0;
    if (convex_exit_along(&pair->a, march->set->pose_a, &pair->b, march->set->pose_b,
                          march->move.direction, &distance))
        march->move.distance = real_max(march->move.distance, distance);
}

// Moves `a` along the direction until it is free. False if that is beyond `limit`, or too much
// work.
static bool march_out(OverlapSet *set, Vec2 direction, double limit, Overlap *overlap) {
    March march = {set, {direction, 0}};
    Probe probe = PROBE_OVERLAPPING;
    while (probe == PROBE_OVERLAPPING && march.move.distance < limit)
        probe =
            overlap_set_probe(set, vec_scale(direction, march.move.distance), march_past, &march);
    if (probe != PROBE_FREE)
        return false;
    overlap->normal = direction;
    overlap->depth = march.move.distance;
    return true;
}

Overlap concave_mtv(OverlapSet *set) {
    Translation move = {{0, -1}, 0};
    if (search_shortest(set, &move))
        return (Overlap){.normal = move.direction, .depth = move.distance};

    // The fallback: separating the AABBs always works, and a move in a straight line may be
    // shorter.
    Separation boxes = overlap_set_box_separation(set);
    Overlap best = {.normal = boxes.normal, .depth = -boxes.distance, .approx = true};
    const Vec2 directions[] = {move.direction, {0, -1}, {-1, 0}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        overlap_set_budget(set, MARCH_WORK);
        march_out(set, directions[i], best.depth, &best);
    }
    return best;
}

Overlap concave_mtv_along(OverlapSet *set, Vec2 direction) {
    Overlap overlap = {.normal = direction};
    overlap_set_budget(set, SHORTEST_WORK);
    if (march_out(set, direction, INFINITY, &overlap))
        return overlap;
    PartStore stores[2];
    convex_exit_along(overlap_set_box(set, set->a, &stores[0]), set->pose_a,
                      overlap_set_box(set, set->b, &stores[1]), set->pose_b, direction,
                      &overlap.depth);
    overlap.approx = true;
    return overlap;
}
