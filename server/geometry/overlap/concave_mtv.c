// Each pair of parts forbids a convex piece of the plane of moves, and the shortest way out is the
// nearest move outside all pieces. Few of them matter. So: take the nearest move outside the pieces
// collected so far; if some pair still overlaps there, collect the deepest, and repeat. A move that
// is free is then the shortest, because more pieces could only have forbidden more.
#include "geometry/overlap/concave_mtv.h"

#include "base/array.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/mtv_search.h"
#include "geometry/shapes/part.h"

enum {
    // Each is some milliseconds.
    SHORTEST_WORK = 1 << 20,
    MARCH_WORK = 1 << 17,
    // The frontier is only traced near the origin, and this many times as far when that fails.
    RANGE_GROWTH = 4,
};

typedef struct Piece {
    Snag snag;
    PartStore stores[2];
} Piece;

typedef struct Search {
    Tangle *tangle;
    Piece pieces[FRONTIER_MAX_PIECES];
    uint32_t piece_count;
    Frontier frontier;
} Search;

static void keep_deepest(void *context, const Snag *snag) {
    Snag *deepest = context;
    if (snag->depth > deepest->depth)
        *deepest = *snag;
}

static bool trace_piece(Search *search, const Piece *piece) {
    Tangle *tangle = search->tangle;
    return frontier_add(&search->frontier, &piece->snag.a, tangle->pose_a, &piece->snag.b,
                        tangle->pose_b, &tangle->work_left);
}

static bool trace_again(Search *search, double range) {
    // Half the tolerance, so that no piece is found to overlap at a move that it let through.
    frontier_reset(&search->frontier, range, search->tangle->tolerance / 2);
    for (uint32_t i = 0; i < search->piece_count; i++)
        if (!trace_piece(search, &search->pieces[i]))
            return false;
    return true;
}

// Adds a piece and finds the nearest move outside all of them. False if that is too much work.
static bool collect(Search *search, const Snag *snag, Exit *exit) {
    if (search->piece_count == FRONTIER_MAX_PIECES)
        return false;
    Piece *piece = &search->pieces[search->piece_count++];
    piece->snag = *snag;
    tangle_keep(search->tangle, &piece->snag, piece->stores);
    if (search->piece_count == 1) {
        *exit = (Exit){snag->normal, snag->depth};
        return true;
    }
    bool traced = search->piece_count == 2 ? trace_again(search, 2 * (exit->distance + snag->depth))
                                           : trace_piece(search, piece);
    while (traced && !frontier_nearest(&search->frontier, exit))
        traced = trace_again(search, RANGE_GROWTH * search->frontier.range);
    return traced;
}

// On failure, `exit` is the last move that was tried.
static bool search_shortest(Tangle *tangle, Exit *exit) {
    Search search;
    search.tangle = tangle;
    search.piece_count = 0;
    tangle_allow(tangle, SHORTEST_WORK);
    for (;;) {
        Snag deepest = {0};
        Probe probe = tangle_probe(tangle, vec_scale(exit->direction, exit->distance), keep_deepest,
                                   &deepest);
        if (probe == PROBE_FREE)
            return true;
        if (probe == PROBE_EXHAUSTED || !collect(&search, &deepest, exit))
            return false;
    }
}

typedef struct March {
    const Tangle *tangle;
    Exit exit;
} March;

static void march_past(void *context, const Snag *snag) {
    March *march = context;
    double distance = 0;
    if (convex_exit_along(&snag->a, march->tangle->pose_a, &snag->b, march->tangle->pose_b,
                          march->exit.direction, &distance))
        march->exit.distance = real_max(march->exit.distance, distance);
}

// Goes straight on until `a` is free. False if that is beyond `limit`, or too much work.
static bool march_out(Tangle *tangle, Vec2 direction, double limit, Overlap *overlap) {
    March march = {tangle, {direction, 0}};
    Probe probe = PROBE_SNAGGED;
    while (probe == PROBE_SNAGGED && march.exit.distance < limit)
        probe = tangle_probe(tangle, vec_scale(direction, march.exit.distance), march_past, &march);
    if (probe != PROBE_FREE)
        return false;
    overlap->normal = direction;
    overlap->depth = march.exit.distance;
    return true;
}

Overlap escape_shortest(Tangle *tangle) {
    Exit exit = {{0, -1}, 0};
    if (search_shortest(tangle, &exit))
        return (Overlap){.normal = exit.direction, .depth = exit.distance};

    // Parting the boxes always works. A straight march may do better.
    Separation boxes = tangle_box_separation(tangle);
    Overlap best = {.normal = boxes.normal, .depth = -boxes.distance, .approx = true};
    const Vec2 directions[] = {exit.direction, {0, -1}, {-1, 0}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        tangle_allow(tangle, MARCH_WORK);
        march_out(tangle, directions[i], best.depth, &best);
    }
    return best;
}

Overlap escape_along(Tangle *tangle, Vec2 direction) {
    Overlap overlap = {.normal = direction};
    tangle_allow(tangle, SHORTEST_WORK);
    if (march_out(tangle, direction, INFINITY, &overlap))
        return overlap;
    PartStore stores[2];
    convex_exit_along(tangle_box(tangle, tangle->a, &stores[0]), tangle->pose_a,
                      tangle_box(tangle, tangle->b, &stores[1]), tangle->pose_b, direction,
                      &overlap.depth);
    overlap.approx = true;
    return overlap;
}
