// Ear clipping. An ear is a convex corner whose triangle holds no other corner. Cutting one off
// can change only whether its two neighbours are ears, so they alone go back into the queue.
#include "geometry/shapes/polygon/triangulate.h"

#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/polygon/outline.h"

typedef struct Corner {
    uint32_t previous, next;
    uint32_t beyond; // the half-edge across the edge to `next`
    bool clipped, queued;
} Corner;

typedef struct Clipper {
    Mesh *mesh;
    Corner *corners;
    uint32_t corners_left;
    uint32_t *queue; // circular
    uint32_t queue_start, queue_count;
    BoxTree tree; // of the corners
    uint32_t ear;
} Clipper;

static void enqueue(Clipper *clipper, uint32_t corner) {
    if (clipper->corners[corner].queued || clipper->corners[corner].clipped)
        return;
    clipper->corners[corner].queued = true;
    uint32_t end = clipper->queue_start + clipper->queue_count++;
    clipper->queue[end % clipper->mesh->corner_count] = corner;
}

static uint32_t dequeue(Clipper *clipper) {
    uint32_t corner = clipper->queue[clipper->queue_start++ % clipper->mesh->corner_count];
    clipper->queue_count--;
    clipper->corners[corner].queued = false;
    return corner;
}

static bool is_clear_of_ear(void *context, uint32_t corner) {
    const Clipper *clipper = context;
    const Corner *ear = &clipper->corners[clipper->ear];
    const Vec2 *ring = clipper->mesh->ring;
    // Comparing places rather than indexes lets the ring pass through a point more than once.
    if (clipper->corners[corner].clipped || vec_equal(ring[corner], ring[clipper->ear]) ||
        vec_equal(ring[corner], ring[ear->previous]) || vec_equal(ring[corner], ring[ear->next]))
        return true;
    return turn_at(ring[ear->next], ring[ear->previous], ring[corner]) < 0 ||
           turn_at(ring[ear->previous], ring[clipper->ear], ring[corner]) < 0 ||
           turn_at(ring[clipper->ear], ring[ear->next], ring[corner]) < 0;
}

static bool is_ear(Clipper *clipper, uint32_t corner) {
    const Vec2 *ring = clipper->mesh->ring;
    Vec2 triangle[] = {ring[clipper->corners[corner].previous], ring[corner],
                       ring[clipper->corners[corner].next]};
    clipper->ear = corner;
    return turn_at(triangle[0], triangle[1], triangle[2]) > 0 &&
           box_tree_visit(&clipper->tree,
                          box_grow(points_bounds(triangle, 3), clipper->mesh->slack),
                          is_clear_of_ear, clipper);
}

static void clip(Clipper *clipper, uint32_t ear) {
    Mesh *mesh = clipper->mesh;
    Corner *corners = clipper->corners;
    const uint32_t triangle[] = {corners[ear].previous, ear, corners[ear].next};
    uint32_t first = mesh->edge_count;
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t twin = i < 2 || clipper->corners_left == 3 ? corners[triangle[i]].beyond : NO_EDGE;
        mesh->edges[mesh->edge_count++] =
            (HalfEdge){triangle[i], first + (i + 1) % 3, first + (i + 2) % 3, twin, false};
        if (twin != NO_EDGE)
            mesh->edges[twin].twin = first + i;
    }
    corners[triangle[0]].beyond = first + 2;
    corners[triangle[0]].next = triangle[2];
    corners[triangle[2]].previous = triangle[0];
    corners[ear].clipped = true;
    clipper->corners_left--;
    enqueue(clipper, triangle[0]);
    enqueue(clipper, triangle[2]);
}

static bool clip_all(Clipper *clipper) {
    uint32_t count = clipper->mesh->corner_count;
    for (uint32_t i = 0; i < count; i++) {
        clipper->corners[i] = (Corner){(i + count - 1) % count, (i + 1) % count, .beyond = NO_EDGE};
        box_tree_add(&clipper->tree, points_bounds(&clipper->mesh->ring[i], 1));
    }
    box_tree_build(&clipper->tree);
    // Rounding can hide an ear for a while, so go round again for as long as that helps.
    for (uint32_t before = 0; clipper->corners_left > 2 && clipper->corners_left != before;) {
        before = clipper->corners_left;
        // Every other corner first, which halves a smooth curve rather than fanning it.
        for (uint32_t i = 0; i < 2 * count; i += 2)
            enqueue(clipper, i < count ? i : (i - count) | 1);
        while (clipper->queue_count > 0 && clipper->corners_left > 2) {
            uint32_t corner = dequeue(clipper);
            if (is_ear(clipper, corner))
                clip(clipper, corner);
        }
    }
    return clipper->corners_left == 2;
}

bool mesh_triangulate(Heap *heap, Mesh *mesh, Error *error) {
    Clipper clipper = {.mesh = mesh, .corners_left = mesh->corner_count};
    clipper.corners = heap_alloc(heap, mesh->corner_count, sizeof *clipper.corners);
    clipper.queue = heap_alloc(heap, mesh->corner_count, sizeof *clipper.queue);
    bool done = false;
    if (clipper.corners && clipper.queue &&
        box_tree_reserve(heap, &clipper.tree, mesh->corner_count))
        done = clip_all(&clipper) ||
               error_set(error, ERROR_INVALID, "polygon: edges lie too close to tell its inside");
    else
        done = error_out_of_memory(error);
    box_tree_free(&clipper.tree);
    heap_free(clipper.queue);
    heap_free(clipper.corners);
    return done;
}
