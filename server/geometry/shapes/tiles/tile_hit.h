// Which cell of a tile map a hit or a contact is on.
#pragma once

#include "geometry/hit.h"
#include "geometry/shapes/shape.h"

// A zeroed one is absent.
typedef struct HitCell {
    uint32_t column, row;
    bool found;
} HitCell;

// The solid cell nearest to a point on or near the shape's surface, whose outward normal there is
// given. Absent if the shape is no tile map.
HitCell tile_hit_cell(const Shape *shape, Pose pose, Vec2 point, Vec2 normal);
// The same for an overlap's points: their middle, unless that spans a gap.
HitCell tile_overlap_cell(const Shape *shape, Pose pose, const Overlap *overlap, Vec2 normal);
