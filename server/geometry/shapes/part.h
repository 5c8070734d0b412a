// Making convex parts, and measuring them.
#pragma once

#include "geometry/shapes/types.h"

// BOX_NOWHERE is the identity of box_union. BOX_EVERYWHERE holds every shape, and is finite.
#define BOX_NOWHERE ((Box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})
#define BOX_EVERYWHERE ((Box){{-0x1p60, -0x1p60}, {0x1p60, 0x1p60}})

// The totals over a shape's parts, from which Shape is filled in.
typedef struct Measures {
    Box bounds;
    double reach, thickness;
    Mass mass;
} Measures;

#define MEASURES_NONE ((Measures){.bounds = BOX_NOWHERE, .thickness = INFINITY})

// Tolerances follow from a part's extent, unless it is so slender that they could exceed its width.
// The floor keeps a sliver's tolerance far above the rounding of its coordinates.
#define SCALE_MAX_WIDTHS 64
#define SCALE_MIN_SHARE 0x1p-16

static inline double tolerance_scale_of(double extent, double width) {
    return real_clamp(SCALE_MAX_WIDTHS * width, SCALE_MIN_SHARE * extent, extent);
}

static inline double tolerance_scale_of_rectangle(Vec2 size) {
    return tolerance_scale_of(real_max(size.x, size.y), real_min(size.x, size.y));
}

// The points must be convex, distinct and in order. Fills in `normals`, one for each of two or more
// points. The part refers to both arrays.
Part part_make(const Vec2 *points, Vec2 *normals, uint32_t count, double radius);

// The box, placed at `pose`.
const Part *part_of_box(Box box, Pose pose, PartStore *store);

static inline bool part_is_line(const Part *part) {
    return part->count == 2 && part->radius == 0;
}

Box points_bounds(const Vec2 *points, uint32_t count);
// The tight box of a part that is placed at `pose`.
Box part_bounds(const Part *part, Pose pose);
// How far its core reaches from a point.
double part_core_reach(const Part *part, Vec2 from);

Mass part_mass(const Part *part);
// As if its area were `density` times as great.
static inline Mass mass_scale(Mass mass, double density) {
    return (Mass){mass.area * density, mass.centre, mass.moment * density};
}
Mass mass_add(Mass a, Mass b);
void measures_add(Measures *measures, const Part *part);
// Adds to the bounds and the reach alone.
void measures_widen(Measures *measures, const Part *part);

static inline double box_extent(Box box) {
    return real_max(box.max.x - box.min.x, box.max.y - box.min.y);
}
