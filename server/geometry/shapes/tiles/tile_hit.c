#include "geometry/shapes/tiles/tile_hit.h"

// How far under the surface to look, in cells.
#define PROBE_DEPTH 0x1p-10

enum {
    // In cells. A contact's points lie midway across a gap, which for a large body can span
    // several.
    NEAR_REACH = 1,
    FAR_REACH = 16,
};

static bool is_solid_at(const Shape *map, Vec2 cell) {
    return cell.x >= 0 && cell.y >= 0 && cell.x < map->def.columns && cell.y < map->def.count &&
           tile_is_solid(
               tile_chunks_get(shape_tile_chunks(map), (uint32_t)cell.x, (uint32_t)cell.y));
}

// Of cells that are equally near, one whose side is open wins, and then the one that starts there.
static HitCell nearest_cell(const Shape *map, Pose pose, Vec2 point, Vec2 normal, int reach) {
    point = pose_undo(pose, point);
    normal = rot_undo(pose.rot, normal);
    Vec2 probe = vec_add_scaled((Vec2){point.x / map->def.size.x, point.y / map->def.size.y},
                                normal, -PROBE_DEPTH);
    Vec2 outward = fabs(normal.x) > fabs(normal.y) ? (Vec2){copysign(1, normal.x), 0}
                                                   : (Vec2){0, copysign(1, normal.y)};
    HitCell best = {0};
    double least = INFINITY;
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++) {
            Vec2 cell = {floor(probe.x) + across, floor(probe.y) + down};
            if (!is_solid_at(map, cell))
                continue;
            Vec2 nearest = {real_clamp(probe.x, cell.x, cell.x + 1),
                            real_clamp(probe.y, cell.y, cell.y + 1)};
            double distance = vec_length(vec_sub(nearest, probe)) +
                              (is_solid_at(map, vec_add(cell, outward)) ? PROBE_DEPTH / 2 : 0);
            if (distance <= least) {
                least = distance;
                best = (HitCell){(uint32_t)cell.x, (uint32_t)cell.y, true};
            }
        }
    return best;
}

HitCell tile_hit_cell(const Shape *shape, Pose pose, Vec2 point, Vec2 normal) {
    if (shape->def.kind != SHAPE_TILES)
        return (HitCell){0};
    HitCell cell = nearest_cell(shape, pose, point, normal, NEAR_REACH);
    return cell.found ? cell : nearest_cell(shape, pose, point, normal, FAR_REACH);
}

HitCell tile_overlap_cell(const Shape *shape, Pose pose, const Overlap *overlap, Vec2 normal) {
    if (shape->def.kind != SHAPE_TILES || overlap->point_count == 0)
        return (HitCell){0};
    Vec2 middle = vec_lerp(overlap->points[0], overlap->points[overlap->point_count - 1], 0.5);
    HitCell cell = nearest_cell(shape, pose, middle, normal, 0);
    return cell.found ? cell
                      : tile_hit_cell(shape, pose,
                                      vec_lerp(overlap->points[0], middle, PROBE_DEPTH), normal);
}
