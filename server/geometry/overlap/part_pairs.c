// The mid phase: each part of the outer shape searches the inner shape's index with its AABB. Two
// things make an AABB far larger than its part, and each has a remedy that only large parts pay
// for. A part that lies aslant, or is round, adds its own edges as clip planes. A sweep that turns
// far is searched in stages, each longer than the last, until one of them has a hit.
#include "geometry/overlap/part_pairs.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/part.h"

enum {
    // A length is large if it is this many times that of the inner shape's typical part.
    LARGE_PART_RATIO = 8,
    FAR_COARSER = 256,
    STAGE_GROWTH = 4,
    // In radians: no turn takes a point further than this many times its distance from the pivot.
    WIDEST_TURN = 2,
};

// One shape's motion in the other's frame: a straight shift, give or take what turning adds.
typedef struct RelativeMotion {
    Pose start;
    Vec2 shift;
    Vec2 pivot;        // of the moving shape, in its own frame
    double turn;       // of one against the other
    double frame_turn; // of the shape that gives the frame
    double apart;      // the greatest distance between their pivots
} RelativeMotion;

typedef struct PairSearch {
    const Shape *inner;
    RelativeMotion motion;
    double margin;
    const double *until;
    int64_t *work_left;
    bool a_is_outer;
    PartPairVisitor *visit;
    void *context;
    uint32_t number;
    const Part *part;
} PairSearch;

// The smaller shape has fewer parts to go through, unless they are very much finer.
static bool shape_is_outer(const Shape *shape, const Shape *other) {
    if (shape_is_convex(shape) || shape_is_convex(other))
        return shape_is_convex(shape);
    double coarser = shape->convex.tolerance_scale / other->convex.tolerance_scale;
    if (coarser > FAR_COARSER || coarser < 1.0 / FAR_COARSER)
        return coarser > 1;
    return box_extent(shape->bounds) <= box_extent(other->bounds);
}

static RelativeMotion relative_motion(const Path *path, const Path *frame) {
    Path local = *path;
    local.start = vec_sub(path->start, frame->start);
    Pose frame_pose = path_pose(&(Path){.pivot = frame->pivot, .angle = frame->angle}, 0);
    Vec2 shift = vec_sub(path->shift, frame->shift);
    return (RelativeMotion){
        .start = pose_relative(frame_pose, path_pose(&local, 0)),
        .shift = rot_undo(frame_pose.rot, shift),
        .pivot = path->pivot,
        .turn = fabs(path->turn - frame->turn),
        .frame_turn = fabs(frame->turn),
        .apart = real_max(vec_length(local.start), vec_length(vec_add(local.start, shift)))};
}

// How far the part gets from where the shift alone would take it.
static double rotation_padding(const RelativeMotion *motion, const Part *part, double until) {
    double padding = real_min(motion->frame_turn * until, WIDEST_TURN) * motion->apart;
    if (motion->turn > 0)
        padding +=
            real_min(motion->turn * until, WIDEST_TURN) * part_core_reach(part, motion->pivot);
    return padding;
}

static void add_clip_planes(BoxCast *cast, const Part *part, Pose pose, double margin,
                            ClipPlane *planes) {
    cast->planes = planes;
    cast->plane_count = part->count < MAX_CLIP_PLANES ? part->count : MAX_CLIP_PLANES;
    double rounding = TOUCH_SHARE * part->extent;
    for (uint32_t i = 0; i < cast->plane_count; i++) {
        uint32_t edge = i * part->count / cast->plane_count;
        Vec2 normal = rot_apply(pose.rot, part->normals[edge]);
        double core = vec_dot(normal, pose_apply(pose, part->points[edge]));
        planes[i] = (ClipPlane){normal, core + part->radius + margin + rounding};
    }
}

// Makes the cast start around the part.
static inline void cast_around_part(BoxCast *cast, const Shape *inner, const Part *part, Pose pose,
                                    double margin, ClipPlane planes[MAX_CLIP_PLANES]) {
    Box box = part_bounds(part, pose);
    cast->box = box_grow(box, margin);
    double narrowest = real_min(box.max.x - box.min.x, box.max.y - box.min.y);
    if (narrowest > LARGE_PART_RATIO * inner->convex.tolerance_scale && part->count > 1)
        add_clip_planes(cast, part, pose, margin, planes);
}

bool shape_visit_parts_near(const Shape *shape, const Part *part, Pose pose, double margin,
                            PartVisitor *visit, void *context) {
    ClipPlane planes[MAX_CLIP_PLANES];
    BoxCast cast = box_cast_still((Box){0});
    cast_around_part(&cast, shape, part, pose, margin, planes);
    return shape_cast_parts(shape, &cast, visit, context);
}

static bool visit_inner_part(void *context, uint32_t number, const Part *part) {
    const PairSearch *search = context;
    *search->work_left -= search->part->count + part->count;
    return (search->a_is_outer
                ? search->visit(search->context, search->number, search->part, number, part)
                : search->visit(search->context, number, part, search->number, search->part)) &&
           *search->work_left > 0;
}

static bool visit_outer_part(void *context, uint32_t number, const Part *part) {
    PairSearch *search = context;
    const RelativeMotion *motion = &search->motion;
    search->number = number;
    search->part = part;
    ClipPlane planes[MAX_CLIP_PLANES];
    BoxCast cast = {
        .shift = motion->shift, .fraction = search->until, .work_left = search->work_left};
    cast_around_part(&cast, search->inner, part, motion->start,
                     search->margin + rotation_padding(motion, part, *search->until), planes);
    *search->work_left -= part->count;
    return shape_cast_parts(search->inner, &cast, visit_inner_part, search) &&
           *search->work_left > 0;
}

bool shape_visit_part_pairs_within(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                                   double margin, int64_t *work_left, PartPairVisitor *visit,
                                   void *context) {
    if (shape_is_convex(a) && shape_is_convex(b))
        return visit(context, 0, &a->convex, 0, &b->convex);
    bool a_is_outer = shape_is_outer(a, b);
    const Shape *outer = a_is_outer ? a : b;
    Pose outer_pose = a_is_outer ? pose_a : pose_b;
    Pose inner_pose = a_is_outer ? pose_b : pose_a;
    const double whole = 1;
    PairSearch search = {.inner = a_is_outer ? b : a,
                         .motion.start = pose_relative(inner_pose, outer_pose),
                         .margin = margin,
                         .until = &whole,
                         .a_is_outer = a_is_outer,
                         .visit = visit,
                         .context = context};
    search.work_left = work_left;
    if (shape_is_convex(outer))
        return visit_outer_part(&search, 0, &outer->convex);
    Box inner_box = box_placed(search.inner->bounds, pose_relative(outer_pose, inner_pose));
    BoxCast cast = {box_grow(inner_box, margin), .fraction = &whole, .work_left = work_left};
    return shape_cast_parts(outer, &cast, visit_outer_part, &search);
}

bool shape_visit_part_pairs(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin,
                            PartPairVisitor *visit, void *context) {
    int64_t work_left = SEARCH_WORK;
    // Shapes that a broad phase may or may not have offered must come out the same either way.
    return shape_visit_part_pairs_within(a, pose_a, b, pose_b, margin, &work_left, visit,
                                         context) ||
           (work_left <= 0 && !shapes_bounds_meet(a, pose_a, b, pose_b, margin));
}

// The fraction of the way in which turning takes no part far.
static double first_stage(const PairSearch *search, const Shape *outer) {
    const RelativeMotion *motion = &search->motion;
    double large = LARGE_PART_RATIO * search->inner->convex.tolerance_scale;
    double padding = motion->turn * outer->reach + motion->frame_turn * motion->apart;
    double most = WIDEST_TURN * (outer->reach + (motion->frame_turn > 0 ? motion->apart : 0));
    return real_min(padding, most) > STAGE_GROWTH * large ? large / padding : 1;
}

// Once the boxes have stopped growing, shorter stages save nothing.
static double next_stage(const RelativeMotion *motion, double stage) {
    bool grows = real_max(motion->turn, motion->frame_turn) * stage < WIDEST_TURN;
    return grows ? real_min(STAGE_GROWTH * stage, 1) : 1;
}

static bool visit_stage(PairSearch *search, const Shape *outer, const Path *outer_path,
                        const Path *inner_path) {
    if (shape_is_convex(outer))
        return visit_outer_part(search, 0, &outer->convex);
    RelativeMotion back = relative_motion(inner_path, outer_path);
    PartStore store;
    const Part *inner_box = part_of_box(search->inner->bounds, POSE_ORIGIN, &store);
    double margin = search->margin + rotation_padding(&back, inner_box, *search->until);
    BoxCast cast = {box_grow(part_bounds(inner_box, back.start), margin), back.shift, search->until,
                    .work_left = search->work_left};
    return shape_cast_parts(outer, &cast, visit_outer_part, search);
}

void shape_visit_swept_pairs(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                             double margin, SweepScope *scope, PartPairVisitor *visit,
                             void *context) {
    scope->until = 1;
    if (shape_is_convex(a) && shape_is_convex(b)) {
        visit(context, 0, &a->convex, 0, &b->convex);
        return;
    }
    bool a_is_outer = shape_is_outer(a, b);
    const Shape *outer = a_is_outer ? a : b;
    const Path *outer_path = a_is_outer ? path_a : path_b;
    const Path *inner_path = a_is_outer ? path_b : path_a;
    PairSearch search = {.inner = a_is_outer ? b : a,
                         .motion = relative_motion(outer_path, inner_path),
                         .margin = margin,
                         .until = &scope->until,
                         .work_left = &scope->work_left,
                         .a_is_outer = a_is_outer,
                         .visit = visit,
                         .context = context};
    for (double stage = first_stage(&search, outer);; stage = next_stage(&search.motion, stage)) {
        scope->until = stage;
        if (!visit_stage(&search, outer, outer_path, inner_path) || scope->until < stage ||
            stage == 1)
            return;
    }
}
