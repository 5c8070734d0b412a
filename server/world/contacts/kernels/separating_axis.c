// The separating axis test, with one pair in each lane. Everything is worked out in b's frame.
#include "geometry/overlap/convex.h"
#include "world/contacts/simd_shapes.h"
#include "world/lanes.h"

#include <float.h>

typedef struct Points {
    Lanes x, y;
} Points;

LANES_INLINE Lanes dot(Points a, Points b) {
    return a.x * b.x + a.y * b.y;
}

LANES_INLINE Points turn(Points rot, Points v) {
    return (Points){rot.x * v.x - rot.y * v.y, rot.y * v.x + rot.x * v.y};
}

LANES_INLINE Points turn_back(Points rot, Points v) {
    return (Points){rot.x * v.x + rot.y * v.y, rot.x * v.y - rot.y * v.x};
}

LANES_INLINE Points choose(Mask mask, Points if_set, Points if_clear) {
    return (Points){lanes_select(mask, if_set.x, if_clear.x),
                    lanes_select(mask, if_set.y, if_clear.y)};
}

typedef struct Frame {
    Points rot_b, offset, rot_a;
    Points tie_bias; // added to an axis's separation, along that axis, to break ties
    Lanes radius;
} Frame;

LANES_INLINE Frame frame_of(const SimdTest *tests, const uint32_t *index) {
    Quad placing = GATHER(tests, offset_x, index);
    Quad rots = GATHER(tests, cos_a, index);
    Points rot_b = {rots.z, rots.w};
    Points tie_bias = {placing.w * (float)TIE_DIRECTION.x, placing.w * (float)TIE_DIRECTION.y};
    return (Frame){rot_b, turn_back(rot_b, (Points){placing.x, placing.y}),
                   turn_back(rot_b, (Points){rots.x, rots.y}), turn_back(rot_b, tie_bias),
                   placing.z};
}

LANES_INLINE void store_result(SimdTest *tests, const uint32_t *index, const Frame *frame,
                               Lanes distance, Points normal) {
    normal = turn(frame->rot_b, normal);
    SCATTER(tests, distance, index, (Quad){distance, normal.x, normal.y, distance});
}

typedef struct Polygons {
    Points points[SIMD_SHAPE_CORNERS], normals[SIMD_SHAPE_CORNERS];
} Polygons;

LANES_INLINE void gather_polygons(Polygons *polygons, const SimdShape *simd_shapes,
                                  const uint32_t *index) {
    for (int i = 0; i < SIMD_SHAPE_CORNERS; i++) {
        Quad corner = GATHER(simd_shapes, corners[i], index);
        polygons->points[i] = (Points){corner.x, corner.y};
        polygons->normals[i] = (Points){corner.z, corner.w};
    }
}

typedef struct Axis {
    Lanes score, distance;
    Points normal;
} Axis;

LANES_INLINE Mask keep_better(Axis *best, Lanes distance, Points normal, Points tie_bias) {
    Lanes score = distance + dot(normal, tie_bias);
    Mask better = score > best->score;
    *best = (Axis){lanes_max(score, best->score), lanes_select(better, distance, best->distance),
                   choose(better, normal, best->normal)};
    return better;
}

LANES_INLINE Axis best_face(const Polygons *faces, const Polygons *other, Points tie_bias) {
    Axis best = {.score = lanes_of(-FLT_MAX)};
    for (int face = 0; face < SIMD_SHAPE_CORNERS; face++) {
        Points normal = faces->normals[face];
        Lanes lowest = dot(normal, other->points[0]);
#pragma GCC unroll 8
        for (int i = 1; i < SIMD_SHAPE_CORNERS; i++)
            lowest = lanes_min(lowest, dot(normal, other->points[i]));
        keep_better(&best, lowest - dot(normal, faces->points[face]), normal, tie_bias);
    }
    return best;
}

void KERNEL(simd_test_polygons)(const SimdShape *simd_shapes, SimdTestList list, SimdTest *tests) {
    for (size_t at = 0; at < list.count; at += LANES) {
        Frame frame = frame_of(tests, list.tests + at);
        Polygons a;
        Polygons b;
        gather_polygons(&a, simd_shapes, list.shapes_a + at);
        gather_polygons(&b, simd_shapes, list.shapes_b + at);
        for (int i = 0; i < SIMD_SHAPE_CORNERS; i++) {
            Points point = turn(frame.rot_a, a.points[i]);
            a.points[i] = (Points){point.x + frame.offset.x, point.y + frame.offset.y};
            a.normals[i] = turn(frame.rot_a, a.normals[i]);
        }
        Axis best = best_face(&b, &a, frame.tie_bias);
        Axis of_a = best_face(&a, &b, (Points){-frame.tie_bias.x, -frame.tie_bias.y});
        keep_better(&best, of_a.distance, (Points){-of_a.normal.x, -of_a.normal.y}, frame.tie_bias);
        store_result(tests, list.tests + at, &frame, best.distance, best.normal);
    }
}

void KERNEL(simd_test_circles_on_polygons)(const SimdShape *simd_shapes, SimdTestList list,
                                           SimdTest *tests) {
    for (size_t at = 0; at < list.count; at += LANES) {
        Frame frame = frame_of(tests, list.tests + at);
        Polygons b;
        gather_polygons(&b, simd_shapes, list.shapes_b + at);
        Axis best = {.score = lanes_of(-FLT_MAX)};
        Points start = b.points[0];
        Points end = b.points[1];
        for (int i = 0; i < SIMD_SHAPE_CORNERS; i++) {
            Points to_centre = {frame.offset.x - b.points[i].x, frame.offset.y - b.points[i].y};
            Mask better =
                keep_better(&best, dot(b.normals[i], to_centre), b.normals[i], frame.tie_bias);
            start = choose(better, b.points[i], start);
            end = choose(better, b.points[(i + 1) % SIMD_SHAPE_CORNERS], end);
        }
        // Beyond either end of the best face, the corner there is nearest.
        Points along = {-best.normal.y, best.normal.x};
        Points from_start = {frame.offset.x - start.x, frame.offset.y - start.y};
        Points from_end = {frame.offset.x - end.x, frame.offset.y - end.y};
        Mask before = dot(along, from_start) < -lanes_max(-best.distance, lanes_of(0));
        Mask beyond = dot(along, from_end) > lanes_max(-best.distance, lanes_of(0));
        Points from_corner = choose(before, from_start, from_end);
        Lanes length = lanes_sqrt(dot(from_corner, from_corner));
        // Within a tie of the corner the direction is only rounding, and the faces must decide.
        Mask at_corner =
            (before | beyond) & (length > lanes_sqrt(dot(frame.tie_bias, frame.tie_bias)));
        store_result(tests, list.tests + at, &frame,
                     lanes_select(at_corner, length, best.distance) - frame.radius,
                     choose(at_corner, (Points){from_corner.x / length, from_corner.y / length},
                            best.normal));
    }
}
