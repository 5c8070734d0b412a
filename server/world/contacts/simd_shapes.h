// The SIMD overlap test between circles and small convex polygons, eight pairs at a time in floats.
// It answers only where rounding cannot matter, and leaves near misses to the exact test.
#pragma once

#include "world/contacts/types.h"
#include "world/kernel.h"

// The input and the result of the test for one pair.
typedef struct SimdTest {
    float offset_x, offset_y; // from b to a
    float radius;             // a's, if it is a circle
    float tie;                // differences below this are ties
    float cos_a, sin_a, cos_b, sin_b;
    float distance, normal_x, normal_y, unused; // the normal is from b towards a
} SimdTest;

// Indexes of tests, and of their sprites' SimdShapes. The lists are padded to a whole group.
typedef struct SimdTestList {
    uint32_t *tests, *shapes_a, *shapes_b;
    size_t count;
} SimdTestList;

void simd_shapes_free(SimdShapes *simd_shapes);
// Builds a SimdShape for each of the edited sprites that can use one.
bool simd_shapes_refresh(World *world);

KERNEL_DECLARE(void, simd_test_polygons, const SimdShape *simd_shapes, SimdTestList list,
               SimdTest *tests);
// Here a is the circle and b the polygon.
KERNEL_DECLARE(void, simd_test_circles_on_polygons, const SimdShape *simd_shapes, SimdTestList list,
               SimdTest *tests);
