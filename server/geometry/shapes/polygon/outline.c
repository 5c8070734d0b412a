#include "geometry/shapes/polygon/outline.h"

#include "base/array.h"
#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"

#include <string.h>

// Points are the same if they differ by less than this share of the outline's extent, as a closing
// point does that was computed with the sine of a whole turn.
#define SAME_POINT_SHARE 0x1p-44
// The same when welding, which is for coordinates that have been through single precision.
#define WELD_SHARE 1e-6

double weld_distance(const Vec2 *points, uint32_t count) {
    return WELD_SHARE * box_extent(points_bounds(points, count));
}

static double same_point_gap(const Vec2 *points, uint32_t count) {
    return SAME_POINT_SHARE * box_extent(points_bounds(points, count));
}

static bool same_point(Vec2 a, Vec2 b, double gap) {
    return fabs(a.x - b.x) <= gap && fabs(a.y - b.y) <= gap;
}

static bool goes_on(Vec2 before, Vec2 corner, Vec2 after) {
    return vec_dot(vec_sub(corner, before), vec_sub(after, corner)) > 0;
}

static bool on_the_way(Vec2 before, Vec2 corner, Vec2 after) {
    return turn_at(before, corner, after) == 0 && goes_on(before, corner, after);
}

static uint32_t simplify(const Vec2 *points, uint32_t count, bool closed, double gap, Vec2 *kept) {
    uint32_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 point = points[i];
        if (end > 0 && same_point(kept[end - 1], point, gap))
            continue;
        while (end > 1 && on_the_way(kept[end - 2], kept[end - 1], point))
            end--;
        kept[end++] = point;
    }
    uint32_t start = 0;
    while (closed && end - start > 2) {
        if (same_point(kept[end - 1], kept[start], gap) ||
            on_the_way(kept[end - 2], kept[end - 1], kept[start]))
            end--;
        else if (on_the_way(kept[end - 1], kept[start], kept[start + 1]))
            start++;
        else
            break;
    }
    memmove(kept, kept + start, (end - start) * sizeof *kept);
    return end - start;
}

uint32_t outline_simplify(const Vec2 *points, uint32_t count, bool closed, Vec2 *kept) {
    return simplify(points, count, closed, same_point_gap(points, count), kept);
}

bool outline_has_near_repeat(const Vec2 *ring, uint32_t count) {
    double gap = weld_distance(ring, count);
    for (uint32_t i = 0; i < count; i++)
        if (same_point(ring[i], ring[i + 1 < count ? i + 1 : 0], gap))
            return true;
    return false;
}

static uint32_t clean(const Vec2 *points, uint32_t count, bool weld, Vec2 *ring) {
    double gap = weld ? weld_distance(points, count) : same_point_gap(points, count);
    count = simplify(points, count, true, gap, ring);
    double twice_area = 0;
    for (uint32_t i = 1; i + 1 < count; i++)
        twice_area += vec_cross(vec_sub(ring[i], ring[0]), vec_sub(ring[i + 1], ring[0]));
    for (uint32_t i = 0; twice_area < 0 && i < count / 2; i++)
        SWAP(ring[i], ring[count - 1 - i]);
    return count;
}

bool outline_is_convex(const Vec2 *ring, uint32_t count) {
    // A pentagram turns only one way too, but it goes round twice.
    uint32_t rounds = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 before = ring[(i + count - 1) % count];
        Vec2 after = ring[(i + 1) % count];
        if (turn_at(before, ring[i], after) <= 0)
            return false;
        rounds += before.y >= ring[i].y && after.y > ring[i].y;
    }
    return rounds == 1;
}

typedef struct OutlineEdge {
    Vec2 from, to;
    uint32_t number; // as the client counts
} OutlineEdge;

typedef enum Fault {
    FAULT_NONE,
    FAULT_TOUCH,
    FAULT_CROSS,
} Fault;

// The search for the worst fault, and among those for the lowest pair of edges.
typedef struct FaultSearch {
    const OutlineEdge *edges;
    uint32_t count, current;
    Fault fault;
    uint32_t first, second;
} FaultSearch;

static bool edge_holds(const OutlineEdge *edge, Vec2 point, int turn) {
    return turn == 0 && vec_dot(vec_sub(point, edge->from), vec_sub(point, edge->to)) <= 0;
}

static Fault fault_between(const OutlineEdge *a, const OutlineEdge *b) {
    int b_from = turn_at(a->from, a->to, b->from);
    int b_to = turn_at(a->from, a->to, b->to);
    if (b_from * b_to > 0)
        return FAULT_NONE;
    int a_from = turn_at(b->from, b->to, a->from);
    int a_to = turn_at(b->from, b->to, a->to);
    if (b_from * b_to < 0 && a_from * a_to < 0)
        return FAULT_CROSS;
    bool touch = edge_holds(a, b->from, b_from) || edge_holds(a, b->to, b_to) ||
                 edge_holds(b, a->from, a_from) || edge_holds(b, a->to, a_to);
    return touch ? FAULT_TOUCH : FAULT_NONE;
}

bool edges_meet(Edge a, Edge b) {
    return fault_between(&(OutlineEdge){a.start, a.end, 0}, &(OutlineEdge){b.start, b.end, 0}) !=
           FAULT_NONE;
}

Box edge_bounds(Edge edge) {
    return points_bounds((Vec2[]){edge.start, edge.end}, 2);
}

static Fault fault_at_joint(const OutlineEdge *in, const OutlineEdge *out) {
    bool doubles_back =
        turn_at(in->from, in->to, out->to) == 0 && !goes_on(in->from, in->to, out->to);
    return doubles_back ? FAULT_TOUCH : FAULT_NONE;
}

static bool compare_edges(void *context, uint32_t other) {
    FaultSearch *search = context;
    uint32_t current = search->current;
    if (other <= current)
        return true;
    const OutlineEdge *a = &search->edges[current];
    const OutlineEdge *b = &search->edges[other];
    Fault fault = other == current + 1                   ? fault_at_joint(a, b)
                  : other - current == search->count - 1 ? fault_at_joint(b, a)
                                                         : fault_between(a, b);
    if (fault > search->fault ||
        (fault == search->fault && current == search->first && other < search->second)) {
        search->fault = fault;
        search->first = current;
        search->second = other;
    }
    return true;
}

static bool check_edges(Heap *heap, const OutlineEdge *edges, uint32_t count, Error *error) {
    BoxTree tree = {0};
    if (!box_tree_reserve(heap, &tree, count))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++)
        box_tree_add(&tree, edge_bounds((Edge){edges[i].from, edges[i].to}));
    box_tree_build(&tree);
    FaultSearch search = {.edges = edges, .count = count};
    for (; search.current < count && search.fault != FAULT_CROSS; search.current++) {
        const OutlineEdge *edge = &edges[search.current];
        box_tree_visit(&tree, edge_bounds((Edge){edge->from, edge->to}), compare_edges, &search);
    }
    box_tree_free(&tree);
    // An outline that touches itself is then welded, so a client sees that error only if welding
    // finds nothing inside it.
    return search.fault == FAULT_NONE ||
           error_set(error, ERROR_INVALID, "polygon: edges %u and %u %s",
                     edges[search.first].number, edges[search.second].number,
                     search.fault == FAULT_CROSS ? "cross"
                                                 : "touch, and the outline encloses no area");
}

bool outline_check(Heap *heap, const Vec2 *points, uint32_t count, Error *error) {
    OutlineEdge *edges = heap_alloc(heap, count, sizeof *edges);
    if (!edges)
        return error_out_of_memory(error);
    double gap = same_point_gap(points, count);
    uint32_t edge_count = 0;
    bool turns = false;
    Vec2 from = points[0];
    for (uint32_t i = 0; i < count; i++) {
        Vec2 to = points[(i + 1) % count];
        if (same_point(from, to, gap))
            continue;
        turns |= edge_count > 0 && turn_at(edges[edge_count - 1].from, from, to) != 0;
        edges[edge_count++] = (OutlineEdge){from, to, i};
        from = to;
    }
    bool sound = turns ? check_edges(heap, edges, edge_count, error)
                       : error_set(error, ERROR_INVALID,
                                   "polygon: has no area, because its points lie on one line");
    heap_free(edges);
    return sound;
}

static uint32_t corners_of_box(Vec2 min, Vec2 size, Vec2 *corners) {
    PartStore store;
    part_of_box((Box){min, vec_add(min, size)}, POSE_ORIGIN, &store);
    memcpy(corners, store.points, sizeof store.points);
    return 4;
}

uint32_t outline_of_def(const ShapeDef *def, bool weld, Vec2 *core) {
    switch (def->kind) {
    case SHAPE_CIRCLE:
        core[0] = (Vec2){0, 0};
        return 1;
    case SHAPE_BOX:
        return corners_of_box(vec_scale(def->size, -0.5), def->size, core);
    case SHAPE_RECT:
        return corners_of_box(def->points[0], def->size, core);
    case SHAPE_POLYGON:
        return clean(def->points, def->count, weld, core);
    default:
        core[0] = def->points[0];
        core[1] = def->points[1];
        return vec_is_zero(vec_unit(vec_sub(core[1], core[0]))) ? 1 : 2;
    }
}
