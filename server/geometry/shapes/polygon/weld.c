// The outline is turned into a planar graph, in which touching is no longer a special case:
//
// 1. Points within the weld distance of each other become one vertex.
// 2. An edge is split at every vertex that lies on it, so edges that run together become equal.
// 3. Equal edges are merged, keeping the net number of times that the outline runs along them.
// 4. Edges are linked by their angle around each vertex, which gives the graph's faces.
// 5. Winding numbers spread from face to face. An outline that does not cross itself has only two.
//
// The graph is connected, so each face has one boundary. A slit stays in that boundary, once in
// each direction, which is what lets ear clipping work on a polygon with holes.
#include "geometry/shapes/polygon/weld.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/sort.h"
#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/polygon/outline.h"

enum {
    // An outline that retraces one line over and over could be split into millions of pieces.
    MAX_PIECES = 4 * LIMIT_SHAPE_POINTS,
};

#define NO_VERTEX UINT32_MAX

// The two halves of an edge are neighbours in the array. A half-edge's face is on its left.
typedef struct GraphEdge {
    uint32_t from, next;
    uint32_t number; // of the client's edge that it came from
    int net;         // how often the outline runs along it, less how often against it
    int winding;     // of its face
    bool reached, emitted;
} GraphEdge;

// A vertex goes by the index of the first of its points.
typedef struct Graph {
    Heap *heap;
    const Vec2 *points;
    uint32_t count;
    double distance;
    BoxTree tree; // of the points, and later of the edges
    uint32_t *vertex_of;
    KeyedArray pieces; // keyed by their two vertices, with the edge's number and its direction
    KeyedArray sorted, spare;
    ARRAY(GraphEdge) edges;
    uint32_t from, to; // what the present search of the tree is about
} Graph;

static void graph_free(Graph *graph) {
    box_tree_free(&graph->tree);
    heap_free(graph->vertex_of);
    array_free(&graph->pieces);
    array_free(&graph->sorted);
    array_free(&graph->spare);
    array_free(&graph->edges);
}

static Box box_near(const Graph *graph, uint32_t point) {
    return box_around(graph->points[point], (Vec2){graph->distance, graph->distance});
}

static bool join_vertex(void *context, uint32_t point) {
    Graph *graph = context;
    if (graph->vertex_of[point] == NO_VERTEX)
        graph->vertex_of[point] = graph->from;
    return true;
}

static bool find_vertices(Graph *graph) {
    graph->distance = weld_distance(graph->points, graph->count);
    graph->vertex_of = heap_alloc(graph->heap, graph->count, sizeof *graph->vertex_of);
    if (!graph->vertex_of || !box_tree_reserve(graph->heap, &graph->tree, graph->count))
        return false;
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->vertex_of[i] = NO_VERTEX;
        box_tree_add(&graph->tree, points_bounds(&graph->points[i], 1));
    }
    box_tree_build(&graph->tree);
    for (graph->from = 0; graph->from < graph->count; graph->from++)
        if (graph->vertex_of[graph->from] == NO_VERTEX)
            box_tree_visit(&graph->tree, box_near(graph, graph->from), join_vertex, graph);
    return true;
}

bool weld_find_repeat(Heap *heap, const Vec2 *points, uint32_t count, bool *found) {
    Graph graph = {.heap = heap, .points = points, .count = count};
    bool searched = find_vertices(&graph);
    for (uint32_t i = 0; searched && i < count; i++)
        *found |= graph.vertex_of[i] != i;
    graph_free(&graph);
    return searched;
}

// Lists the vertex, keyed by how far along the present edge it is, if it lies on that edge.
static bool list_if_on_edge(void *context, uint32_t vertex) {
    Graph *graph = context;
    Vec2 edge = vec_sub(graph->points[graph->to], graph->points[graph->from]);
    Vec2 arm = vec_sub(graph->points[vertex], graph->points[graph->from]);
    double along = vec_dot(edge, arm);
    return graph->vertex_of[vertex] != vertex || along <= 0 || along >= vec_dot(edge, edge) ||
           fabs(vec_cross(edge, arm)) > graph->distance * vec_length(edge) ||
           array_push(graph->heap, &graph->sorted, (Keyed){word_of_real(along), vertex, 0});
}

static bool split_edge(Graph *graph, uint32_t number) {
    uint32_t from = graph->from = graph->vertex_of[number];
    graph->to = graph->vertex_of[(number + 1) % graph->count];
    if (from == graph->to)
        return true;
    BoxCast cast = box_cast_still(box_near(graph, from));
    cast.shift = vec_sub(graph->points[graph->to], graph->points[from]);
    graph->sorted.count = 0;
    if (!box_tree_cast(&graph->tree, &cast, list_if_on_edge, graph) ||
        !keyed_sort(graph->heap, &graph->sorted, &graph->spare))
        return false;
    for (size_t i = 0; i <= graph->sorted.count; i++) {
        uint32_t to = i < graph->sorted.count ? graph->sorted.items[i].value : graph->to;
        uint64_t key = from < to ? (uint64_t)from << 32 | to : (uint64_t)to << 32 | from;
        if (!array_push(graph->heap, &graph->pieces, (Keyed){key, number, from < to}))
            return false;
        from = to;
    }
    return true;
}

static bool find_edges(Graph *graph, Error *error) {
    KeyedArray *pieces = &graph->pieces;
    for (uint32_t number = 0; number < graph->count; number++) {
        if (!split_edge(graph, number))
            return error_out_of_memory(error);
        if (pieces->count > MAX_PIECES)
            return error_set(error, ERROR_INVALID, "polygon: touches itself at too many points");
    }
    if (!keyed_sort(graph->heap, pieces, &graph->spare) ||
        !array_reserve(graph->heap, &graph->edges, 2 * pieces->count))
        return error_out_of_memory(error);
    for (size_t i = 0; i < pieces->count; i++) {
        Keyed piece = pieces->items[i];
        if (i == 0 || piece.key != pieces->items[i - 1].key)
            for (int shift = 32; shift >= 0; shift -= 32)
                graph->edges.items[graph->edges.count++] =
                    (GraphEdge){(uint32_t)(piece.key >> shift), .number = piece.value};
        GraphEdge *halves = &graph->edges.items[graph->edges.count - 2];
        halves[0].net += piece.extra ? 1 : -1;
        halves[1].net = -halves[0].net;
    }
    return true;
}

static Edge segment_of(const Graph *graph, uint32_t half) {
    const GraphEdge *edges = graph->edges.items;
    return (Edge){graph->points[edges[half].from], graph->points[edges[half ^ 1].from]};
}

typedef struct CrossingSearch {
    const Graph *graph;
    uint32_t half;
    uint64_t lowest; // the numbers of the lowest pair of edges that cross
} CrossingSearch;

static bool note_crossing(void *context, uint32_t item) {
    CrossingSearch *search = context;
    const GraphEdge *a = &search->graph->edges.items[search->half];
    const GraphEdge *b = &search->graph->edges.items[2 * (size_t)item];
    uint64_t numbers = (uint64_t)a->number << 32 | b->number;
    if (a->number > b->number || numbers >= search->lowest || a[0].from == b[0].from ||
        a[0].from == b[1].from || a[1].from == b[0].from || a[1].from == b[1].from)
        return true;
    if (edges_meet(segment_of(search->graph, search->half), segment_of(search->graph, 2 * item)))
        search->lowest = numbers;
    return true;
}

static bool check_planar(Graph *graph, Error *error) {
    box_tree_free(&graph->tree);
    if (!box_tree_reserve(graph->heap, &graph->tree, (uint32_t)graph->edges.count / 2))
        return error_out_of_memory(error);
    for (uint32_t half = 0; half < graph->edges.count; half += 2)
        box_tree_add(&graph->tree, edge_bounds(segment_of(graph, half)));
    box_tree_build(&graph->tree);
    CrossingSearch search = {graph, .lowest = UINT64_MAX};
    for (; search.half < graph->edges.count; search.half += 2)
        if (graph->edges.items[search.half].number <= search.lowest >> 32)
            box_tree_visit(&graph->tree, edge_bounds(segment_of(graph, search.half)), note_crossing,
                           &search);
    return search.lowest == UINT64_MAX ||
           error_set(error, ERROR_INVALID, "polygon: edges %u and %u cross",
                     (uint32_t)(search.lowest >> 32), (uint32_t)search.lowest);
}

// Grows with the vector's angle, from 0 to 4, and needs no trigonometry.
static double pseudo_angle(Vec2 v) {
    double cosine = v.x / (fabs(v.x) + fabs(v.y));
    return v.y >= 0 ? 1 - cosine : 3 + cosine;
}

static bool link_faces(Graph *graph) {
    KeyedArray *around = &graph->sorted;
    GraphEdge *edges = graph->edges.items;
    if (!array_reserve(graph->heap, around, graph->edges.count))
        return false;
    for (around->count = 0; around->count < graph->edges.count; around->count++) {
        uint32_t half = (uint32_t)around->count;
        Edge edge = segment_of(graph, half);
        around->items[half] =
            (Keyed){word_of_real(pseudo_angle(vec_sub(edge.end, edge.start))), half, 0};
    }
    if (!keyed_sort(graph->heap, around, &graph->spare))
        return false;
    for (size_t i = 0; i < around->count; i++)
        around->items[i].key = edges[around->items[i].value].from;
    if (!keyed_sort(graph->heap, around, &graph->spare))
        return false;
    // What arrives at a vertex leaves by the edge that comes just before its own, in order of
    // angle.
    for (size_t first = 0, i = 0; i < around->count; i++) {
        bool is_last = i + 1 == around->count || around->items[i + 1].key != around->items[i].key;
        edges[around->items[is_last ? first : i + 1].value ^ 1].next = around->items[i].value;
        first = is_last ? i + 1 : first;
    }
    return true;
}

static void reach(Graph *graph, uint32_t half, int winding) {
    GraphEdge *edge = &graph->edges.items[half];
    if (edge->reached)
        return;
    edge->reached = true;
    edge->winding = winding;
    graph->sorted.items[graph->sorted.count++].value = half;
}

// Winding numbers count from an arbitrary face. Of the two that there are, `inside` is set to the
// higher if the outline's area is positive. With no area, it is set to one that no face has.
static bool find_windings(Graph *graph, int *inside, Error *error) {
    int low = 0;
    int high = 0;
    double area = 0;
    graph->sorted.count = 0;
    if (graph->edges.count > 0)
        reach(graph, 0, 0);
    for (size_t i = 0; i < graph->sorted.count; i++) {
        uint32_t half = graph->sorted.items[i].value;
        const GraphEdge *edge = &graph->edges.items[half];
        low = edge->winding < low ? edge->winding : low;
        high = edge->winding > high ? edge->winding : high;
        if (high - low > 1)
            return error_set(error, ERROR_INVALID,
                             "polygon: crosses itself at a corner, or goes twice around the area "
                             "beside edge %u; a hole must wind the other way",
                             edge->number);
        Edge ends = segment_of(graph, half);
        area += edge->net * vec_cross(vec_sub(ends.start, graph->points[0]),
                                      vec_sub(ends.end, graph->points[0]));
        reach(graph, edge->next, edge->winding);
        reach(graph, half ^ 1, edge->winding - edge->net);
    }
    *inside = low == high ? high + 1 : area > 0 ? high : low;
    return true;
}

static bool emit_rings(Graph *graph, int inside, RingSink *sink, void *context, Error *error) {
    GraphEdge *edges = graph->edges.items;
    Vec2 *ring = heap_alloc(graph->heap, graph->edges.count, sizeof *ring);
    bool emitted = ring || error_out_of_memory(error);
    for (uint32_t first = 0; emitted && first < graph->edges.count; first++) {
        uint32_t count = 0;
        for (uint32_t at = first; edges[at].winding == inside && !edges[at].emitted;
             at = edges[at].next) {
            edges[at].emitted = true;
            ring[count++] = graph->points[edges[at].from];
        }
        emitted = count < 3 || sink(context, ring, count, error);
    }
    heap_free(ring);
    return emitted;
}

bool weld_outline(Heap *heap, const Vec2 *points, uint32_t count, RingSink *sink, void *context,
                  Error *error) {
    Graph graph = {.heap = heap, .points = points, .count = count};
    int inside = 0;
    bool welded =
        (find_vertices(&graph) || error_out_of_memory(error)) && find_edges(&graph, error) &&
        check_planar(&graph, error) && (link_faces(&graph) || error_out_of_memory(error)) &&
        find_windings(&graph, &inside, error) && emit_rings(&graph, inside, sink, context, error);
    graph_free(&graph);
    return welded;
}
