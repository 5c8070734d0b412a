// The quick test between circles and small convex polygons, eight pairs at a time in floats. It
// only answers where rounding cannot matter, and leaves near misses to the exact test.
#pragma once

#include "world/kernel.h"
#include "world/world.h"

enum {
    OUTLINE_CORNERS = 8,
};

typedef struct Corner {
    float x, y, normal_x, normal_y;
} Corner;

// Padded with copies of its first corner.
typedef struct Outline {
    Corner corners[OUTLINE_CORNERS];
} Outline;

typedef struct Outlines {
    ARRAY(Outline) all;
    U32Array free;
} Outlines;

// A pair that is put to the quick test, and the answer.
typedef struct QuickTest {
    float offset_x, offset_y; // from b to a
    float radius;             // a's, if it is a circle
    float tie;                // differences below this are ties
    float cos_a, sin_a, cos_b, sin_b;
    float distance, normal_x, normal_y, unused; // the normal is from b towards a
} QuickTest;

// Some tests, with their sprites' outlines. The lists are padded to a whole group.
typedef struct QuickList {
    uint32_t *tests, *outlines_a, *outlines_b;
    size_t count;
} QuickList;

void outlines_free(Outlines *outlines);
// Gives outlines to the edited sprites that can use one.
bool outlines_refresh(World *world);

KERNEL_DECLARE(void, test_polygons, const Outline *outlines, QuickList list, QuickTest *tests);
// Here a is the circle and b the polygon.
KERNEL_DECLARE(void, test_circles_on_polygons, const Outline *outlines, QuickList list,
               QuickTest *tests);
