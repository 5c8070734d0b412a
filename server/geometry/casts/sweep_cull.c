// Seen from one part, each corner of the other keeps near the straight line between its two ends:
// within an eighth of its greatest acceleration. So an axis that separates the one from the other
// at both ends, by that much more, separates them all the way.
#include "geometry/casts/sweep_cull.h"

#include "geometry/overlap/convex.h"

enum {
    // Above this many corners, the proof costs as much as the search.
    MOST_CORNERS = 8,
};

// `apart` is the greatest distance between the pivots.
static RelativePath relative_path(const Path *path, const Pose ends[2], const Path *frame,
                                  const Pose frame_ends[2], double apart, double speed) {
    double turn = path->turn - frame->turn;
    return (RelativePath){.start = pose_relative(frame_ends[0], ends[0]),
                          .end = pose_relative(frame_ends[1], ends[1]),
                          .pivot = path->pivot,
                          .bend = fabs(frame->turn) * (fabs(frame->turn) * apart + 2 * speed) / 8 +
                                  0x1p-48 * apart,
                          .sagitta = turn * turn / 8};
}

static void find_ends(const Path *path, Pose ends[2]) {
    ends[0] = path_pose(path, 0);
    ends[1] = path->turn != 0 ? path_pose(path, 1)
                              : (Pose){vec_add(ends[0].pos, path->shift), ends[0].rot};
}

SweepCull sweep_cull_of(const Path *path_a, const Path *path_b) {
    Path a = *path_a;
    Path b = *path_b;
    a.start = vec_sub(a.start, b.start);
    a.shift = vec_sub(a.shift, b.shift);
    b.start = b.shift = (Vec2){0, 0};
    Pose ends_a[2];
    Pose ends_b[2];
    find_ends(&a, ends_a);
    find_ends(&b, ends_b);
    Vec2 end = vec_add(a.start, a.shift);
    double apart = sqrt(real_max(vec_dot(a.start, a.start), vec_dot(end, end)));
    double speed = vec_length(a.shift);
    return (SweepCull){relative_path(&a, ends_a, &b, ends_b, apart, speed),
                       relative_path(&b, ends_b, &a, ends_a, apart, speed)};
}

static inline double lowest_along(Vec2 axis, const Vec2 *points, uint32_t count) {
    double lowest = vec_dot(axis, points[0]);
    for (uint32_t i = 1; i < count; i++)
        lowest = real_min(lowest, vec_dot(axis, points[i]));
    return lowest;
}

static inline Vec2 mean_of(const Vec2 *points, uint32_t count) {
    Vec2 sum = points[0];
    for (uint32_t i = 1; i < count; i++)
        sum = vec_add(sum, points[i]);
    return vec_scale(sum, 1.0 / count);
}

// Tries the still part's faces, and the line between the two middles where they pass nearest.
static bool clears_still(const Part *still, const Part *moving, const RelativePath *path,
                         double distance) {
    Vec2 points[2 * MOST_CORNERS];
    uint32_t count = moving->count;
    double reach_squared = 0;
    uint32_t i = 0;
    do {
        points[i] = pose_apply(path->start, moving->points[i]);
        points[count + i] = pose_apply(path->end, moving->points[i]);
        Vec2 arm = vec_sub(moving->points[i], path->pivot);
        reach_squared = real_max(reach_squared, vec_dot(arm, arm));
    } while (++i < count);
    double needed = distance + path->bend + path->sagitta * sqrt(reach_squared);
    for (uint32_t face = 0; still->count > 1 && face < still->count; face++) {
        Vec2 normal = still->normals[face];
        if (lowest_along(normal, points, 2 * count) - vec_dot(normal, still->points[face]) > needed)
            return true;
    }
    Vec2 start = mean_of(points, count);
    Vec2 shift = vec_sub(mean_of(points + count, count), start);
    start = vec_sub(start, mean_of(still->points, still->count));
    double length_squared = vec_dot(shift, shift);
    double fraction =
        length_squared > 0 ? real_clamp(-vec_dot(start, shift) / length_squared, 0, 1) : 0;
    Vec2 axis = vec_add_scaled(start, shift, fraction);
    return lowest_along(axis, points, 2 * count) +
               lowest_along(vec_neg(axis), still->points, still->count) >
           needed * vec_length(axis);
}

bool sweep_cull_clears(const SweepCull *cull, const Part *a, const Part *b, double distance) {
    if (a->count > MOST_CORNERS || b->count > MOST_CORNERS)
        return false;
    distance += a->radius + b->radius + touch_tolerance(a, b) + 0x1p-48 * (a->extent + b->extent);
    return ((b->count > 1 || a->count == 1) && clears_still(b, a, &cull->a_in_b, distance)) ||
           (a->count > 1 && clears_still(a, b, &cull->b_in_a, distance));
}
