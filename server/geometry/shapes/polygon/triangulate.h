// A polygon cut into convex faces, as half-edges. Each face is a loop of them.
#pragma once

#include "base/error.h"
#include "base/heap.h"
#include "geometry/vec.h"

#include <stdint.h>

#define NO_EDGE UINT32_MAX

typedef struct HalfEdge {
    uint32_t corner; // where it starts
    uint32_t next, previous;
    uint32_t twin; // NO_EDGE on the outline
    bool marked;
} HalfEdge;

typedef struct Mesh {
    const Vec2 *ring; // winding from +x towards +y
    uint32_t corner_count;
    HalfEdge *edges; // room for 3 to each corner
    uint32_t edge_count;
    double slack; // corners this far outside an ear's bounding box may still lie on its edge
} Mesh;

// Fills in the edges with triangles, of any quality.
bool mesh_triangulate(Heap *heap, Mesh *mesh, Error *error);
