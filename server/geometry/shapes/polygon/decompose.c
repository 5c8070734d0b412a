// Triangles are flipped until they are Delaunay, which makes them as fat as they can be. Then
// diagonals are taken out, the longest first, wherever both sides together are convex (Hertel and
// Mehlhorn's method, which is within four times of the fewest pieces).
#include "geometry/shapes/polygon/decompose.h"

#include "base/hash.h"
#include "base/sort.h"
#include "geometry/shapes/polygon/outline.h"
#include "geometry/shapes/polygon/triangulate.h"

enum {
    // Real outlines need about two. Stopping early leaves thinner pieces, but still right ones.
    MAX_FLIPS_PER_CORNER = 64,
};

// A flip must gain more than this share, or four corners on one circle could flip for ever.
#define FLIP_MARGIN 0x1p-30

static Vec2 start_of(const Mesh *mesh, uint32_t edge) {
    return mesh->ring[mesh->edges[edge].corner];
}

static void join(Mesh *mesh, uint32_t edge, uint32_t next) {
    mesh->edges[edge].next = next;
    mesh->edges[next].previous = edge;
}

// Whether the two angles that face the edge add up to more than half a turn.
static bool wants_flip(const Mesh *mesh, uint32_t edge) {
    uint32_t twin = mesh->edges[edge].twin;
    Vec2 from = start_of(mesh, edge);
    Vec2 to = start_of(mesh, twin);
    Vec2 near = start_of(mesh, mesh->edges[edge].previous);
    Vec2 far = start_of(mesh, mesh->edges[twin].previous);
    Vec2 near_arms[] = {vec_sub(from, near), vec_sub(to, near)};
    Vec2 far_arms[] = {vec_sub(to, far), vec_sub(from, far)};
    double first = vec_cross(near_arms[0], near_arms[1]) * vec_dot(far_arms[0], far_arms[1]);
    double second = vec_dot(near_arms[0], near_arms[1]) * vec_cross(far_arms[0], far_arms[1]);
    return first + second < -FLIP_MARGIN * (fabs(first) + fabs(second)) &&
           turn_at(near, from, far) > 0 && turn_at(far, to, near) > 0;
}

// Makes the edge the other diagonal of its two triangles.
static void flip(Mesh *mesh, uint32_t edge) {
    const uint32_t halves[] = {edge, mesh->edges[edge].twin};
    const HalfEdge before[] = {mesh->edges[halves[0]], mesh->edges[halves[1]]};
    for (int side = 0; side < 2; side++) {
        mesh->edges[halves[side]].corner = mesh->edges[before[1 - side].previous].corner;
        join(mesh, halves[side], before[side].previous);
        join(mesh, before[side].previous, before[1 - side].next);
        join(mesh, before[1 - side].next, halves[side]);
    }
}

// An edge is marked while it is in the queue.
static void queue_edge(Mesh *mesh, U32Array *waiting, uint32_t edge) {
    HalfEdge *half = &mesh->edges[edge];
    if (half->twin != NO_EDGE && !half->marked && !mesh->edges[half->twin].marked) {
        half->marked = true;
        waiting->items[waiting->count++] = edge;
    }
}

static bool make_delaunay(Heap *heap, Mesh *mesh) {
    U32Array waiting = {heap_alloc(heap, mesh->edge_count, sizeof(uint32_t)), 0, mesh->edge_count};
    if (!waiting.items)
        return false;
    for (uint32_t edge = 0; edge < mesh->edge_count; edge++)
        queue_edge(mesh, &waiting, edge);
    for (uint32_t flips_left = MAX_FLIPS_PER_CORNER * mesh->corner_count; waiting.count > 0;) {
        uint32_t edge = waiting.items[--waiting.count];
        mesh->edges[edge].marked = false;
        if (flips_left == 0 || !wants_flip(mesh, edge))
            continue;
        flips_left--;
        flip(mesh, edge);
        for (int side = 0; side < 2; side++, edge = mesh->edges[edge].twin) {
            queue_edge(mesh, &waiting, mesh->edges[edge].next);
            queue_edge(mesh, &waiting, mesh->edges[edge].previous);
        }
    }
    array_free(&waiting);
    return true;
}

// Whether the corner where the edge starts would be convex without it.
static bool is_convex_without(const Mesh *mesh, uint32_t edge) {
    const HalfEdge *edges = mesh->edges;
    uint32_t onward = edges[edges[edge].twin].next;
    Vec2 before = start_of(mesh, edges[edge].previous);
    Vec2 after = start_of(mesh, edges[onward].next);
    // At the tip of a slit the outline doubles back, which turn_at takes for straight.
    return turn_at(before, start_of(mesh, edge), after) >= 0 && !vec_equal(before, after);
}

// Merges the two faces beside the edge, and marks its half-edges as removed.
static void remove_diagonal(Mesh *mesh, uint32_t edge) {
    HalfEdge *half = &mesh->edges[edge];
    HalfEdge *twin = &mesh->edges[half->twin];
    join(mesh, half->previous, twin->next);
    join(mesh, twin->previous, half->next);
    half->marked = twin->marked = true;
}

static bool merge(Heap *heap, Mesh *mesh) {
    KeyedArray diagonals = {0};
    KeyedArray spare = {0};
    bool ready = true;
    for (uint32_t edge = 0; ready && edge < mesh->edge_count; edge++) {
        if (mesh->edges[edge].twin > edge)
            continue;
        Vec2 span = vec_sub(start_of(mesh, edge), start_of(mesh, mesh->edges[edge].twin));
        ready = array_push(heap, &diagonals, (Keyed){~word_of_real(vec_dot(span, span)), edge, 0});
    }
    ready = ready && keyed_sort(heap, &diagonals, &spare);
    for (size_t i = 0; ready && i < diagonals.count; i++) {
        uint32_t edge = diagonals.items[i].value;
        if (is_convex_without(mesh, edge) && is_convex_without(mesh, mesh->edges[edge].twin))
            remove_diagonal(mesh, edge);
    }
    array_free(&diagonals);
    array_free(&spare);
    return ready;
}

static bool emit_faces(Heap *heap, Mesh *mesh, PieceSink *sink, void *context) {
    Vec2 *points = heap_alloc(heap, mesh->corner_count, sizeof *points);
    if (!points)
        return false;
    for (uint32_t first = 0; first < mesh->edge_count; first++) {
        uint32_t count = 0;
        for (uint32_t edge = first; !mesh->edges[edge].marked; edge = mesh->edges[edge].next) {
            mesh->edges[edge].marked = true;
            points[count++] = start_of(mesh, edge);
        }
        count = count > 0 ? outline_simplify(points, count, true, points) : 0;
        if (count >= 3)
            sink(context, points, count);
    }
    heap_free(points);
    return true;
}

bool decompose(Heap *heap, const Vec2 *ring, uint32_t count, double slack, PieceSink *sink,
               void *context, Error *error) {
    Mesh mesh = {ring, count, .edges = heap_alloc(heap, 3 * (size_t)count, sizeof(HalfEdge)),
                 .slack = slack};
    if (!mesh.edges)
        return error_out_of_memory(error);
    bool done = mesh_triangulate(heap, &mesh, error) &&
                ((make_delaunay(heap, &mesh) && merge(heap, &mesh) &&
                  emit_faces(heap, &mesh, sink, context)) ||
                 error_out_of_memory(error));
    heap_free(mesh.edges);
    return done;
}
