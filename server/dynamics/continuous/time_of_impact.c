// Each pair of parts that the paths bring near each other is swept twice. The first sweep asks
// whether it gets a margin deep, since a graze is left to the solver. Only then does the second
// look for the first touch. A touch on a side that a neighbouring solid hides is a ghost collision,
// and is replaced by the moment at which the body sinks in. Most pairs never get that far: cheaper
// tests, of the sprites and then of the parts, show that they stay apart.
#include "dynamics/continuous/time_of_impact.h"

#include "dynamics/continuous/toi_neighbours.h"
#include "geometry/casts/sweep_cull.h"
#include "geometry/overlap/convex.h"
#include "world/contacts/ledges.h"
#include "world/internal.h"

// Parts this near to touching do touch, but for rounding.
#define TOUCHING_SLOPS 0x1p-6

// Normals with a cosine above this push to the same side.
#define SAME_SIDE 0.9

// The share of the margin by which turning parts may fall short of it, and count as that deep.
#define MARGIN_SLACK 0x1p-4

enum {
    MOST_NEWTON_STEPS = 3,
    // What it costs to try for a proof that two parts stay apart, and a step for each corner.
    CULL_WORK = 16,
    NEWTON_STEP_WORK = 8,
};

// Here a is dynamic, and fractions are of the paths, which go from `from` to `until` in the tick.
typedef struct Search {
    World *world;
    Slot a, b;
    double from, until;
    Path path_a, path_b;
    double slop, margin, depth_limit;
    SweepScope scope;
    bool is_quick;   // see `hastens_sweeps`
    SweepCull *cull; // set when first needed
    bool has_cull;
    TimeOfImpact first;
    double first_fraction; // of the paths
} Search;

static double tick_fraction(const Search *search, double fraction) {
    return search->from + (search->until - search->from) * fraction;
}

static ToiScene scene_at(Search *search, const Part *a, const Part *b, double fraction) {
    return (ToiScene){.world = search->world,
                      .a = search->a,
                      .b = search->b,
                      .fraction = tick_fraction(search, fraction),
                      .body = {a, path_pose(&search->path_a, fraction)},
                      .met = {b, path_pose(&search->path_b, fraction)},
                      .slop = search->slop,
                      .work_left = &search->scope.work_left};
}

static void correct_internal_edge(Search *search, TimeOfImpact *toi) {
    const World *world = search->world;
    PartStore stores[2];
    ToiScene scene = scene_at(
        search, shape_part(world_shape(world, search->a), toi->part_a, &stores[0]),
        shape_part(world_shape(world, search->b), toi->part_b, &stores[1]), search->first_fraction);
    toi->on_internal_edge = toi_is_on_internal_edge(&scene, &toi->hit.normal);
}

static bool stays_clear(Search *search, const Part *a, const Part *b, double distance) {
    if (!search->is_quick)
        return false;
    if (!search->has_cull)
        *search->cull = sweep_cull_of(&search->path_a, &search->path_b);
    search->has_cull = true;
    search->scope.work_left -= CULL_WORK;
    return sweep_cull_clears(search->cull, a, b, distance);
}

// It may stop short of `distance` by `slack`.
static bool sweep_near(Search *search, const Part *a, const Part *b, double distance, double slack,
                       Hit *hit) {
    if (distance < 0 && stays_clear(search, a, b, distance))
        return false;
    // A pair that touches in time may sink in only later, so each is followed to the end.
    SweepScope whole = {1, search->scope.work_left, search->is_quick ? slack : 0};
    bool hits = convex_sweep_within(a, &search->path_a, b, &search->path_b, distance, &whole, hit);
    search->scope.work_left = whole.work_left;
    return hits;
}

static bool sweep_to(Search *search, const Part *a, const Part *b, double distance, Hit *hit) {
    return sweep_near(search, a, b, distance, 0, hit);
}

static double closing_at(const Search *search, const Hit *hit) {
    return vec_dot(hit->normal, vec_sub(path_velocity(&search->path_b, hit->fraction, hit->point),
                                        path_velocity(&search->path_a, hit->fraction, hit->point)));
}

// The touch that leads to a hit a margin deep. That is mostly so near that Newton's method finds
// it in a step or two, where turning parts take a sweep of five.
static bool find_touch(Search *search, const Part *a, const Part *b, const Hit *deep, Hit *hit) {
    bool turns =
        (search->path_a.turn != 0 && a->count > 1) || (search->path_b.turn != 0 && b->count > 1);
    double distance = -search->margin * (1 - MARGIN_SLACK / 2);
    *hit = *deep;
    for (int step = 0; search->is_quick && turns && step < MOST_NEWTON_STEPS; step++) {
        double closing = closing_at(search, hit);
        double fraction = closing > 0 ? hit->fraction + distance / closing : 0;
        if (!(fraction > 0 && fraction < deep->fraction))
            break;
        Separation gap = convex_separation(a, path_pose(&search->path_a, fraction), b,
                                           path_pose(&search->path_b, fraction));
        search->scope.work_left -= NEWTON_STEP_WORK * (a->count + b->count);
        *hit = (Hit){fraction, gap.normal, gap.point};
        distance = gap.distance;
        if (fabs(distance) <= search->slop * TOUCHING_SLOPS / 2)
            return true;
    }
    return sweep_to(search, a, b, 0, hit);
}

// What only clips a ledge's very edge never gets deep into it, but must land all the same. What
// slides along a row of them clips each one too, and would use up its bounces on that.
static bool clips_edge(Search *search, const Part *a, const Part *b, Hit *hit) {
    if (!sweep_to(search, a, b, -touch_tolerance(a, b), hit) || !sweep_to(search, a, b, 0, hit) ||
        hit->fraction == 0)
        return false;
    Vec2 closing = vec_sub(path_velocity(&search->path_b, hit->fraction, hit->point),
                           path_velocity(&search->path_a, hit->fraction, hit->point));
    return vec_dot(closing, ledges_direction(search->world, search->a, search->b)) > search->slop;
}

// Whether parts that start together already close at most of the rate that takes them to the hit.
static bool closes_from_start(const Search *search, Separation start, const Hit *hit,
                              double depth) {
    Vec2 closing = vec_sub(path_velocity(&search->path_b, 0, start.point),
                           path_velocity(&search->path_a, 0, start.point));
    return vec_dot(start.normal, hit->normal) > SAME_SIDE &&
           vec_dot(closing, start.normal) * hit->fraction > (depth + start.distance) / 2;
}

// `hit` is where the parts are a margin deep, and becomes where they are clearly deeper than
// `sunk`.
static bool sinks_deeper(Search *search, const Part *a, const Part *b, double sunk, Hit *hit) {
    return sunk + search->slop <= search->margin ||
           sweep_to(search, a, b, -sunk - search->slop, hit);
}

// The same for parts that start together, where depth is limited. Each impact must not gain a slop,
// or a body would creep through a wall, and be driven into a wedge.
static bool sinks_within_limit(Search *search, const Part *a, const Part *b, Separation start,
                               Hit *hit) {
    double sunk = -start.distance;
    if (sunk + search->slop >= search->depth_limit) {
        double limit = real_max(sunk + search->slop * TOUCHING_SLOPS, search->depth_limit);
        bool sinks = sweep_to(search, a, b, -limit, hit);
        hit->fraction = 0;
        return sinks;
    }
    if (!sinks_deeper(search, a, b, sunk, hit))
        return false;
    if (closes_from_start(search, start, hit, real_max(search->margin, sunk + search->slop)))
        *hit = (Hit){0, start.normal, start.point};
    return true;
}

// Parts that start apart are stopped where they first touch. Those that start together, or come
// over a seam, have no such moment, and are stopped where they have sunk deeper.
static bool cross_parts(Search *search, const Part *a, const Part *b, Hit *hit) {
    bool on_ledge =
        (world_flags(search->world, search->a) | world_flags(search->world, search->b)) & IS_LEDGE;
    Hit deep;
    if (!sweep_near(search, a, b, -search->margin, MARGIN_SLACK * search->margin, &deep))
        return on_ledge && clips_edge(search, a, b, hit);
    Separation start =
        convex_separation(a, path_pose(&search->path_a, 0), b, path_pose(&search->path_b, 0));
    double sunk = -start.distance;
    if (on_ledge && sunk > search->margin + search->slop)
        return false;
    bool starts_together = sunk >= -search->slop * TOUCHING_SLOPS;
    if (!starts_together && find_touch(search, a, b, &deep, hit)) {
        if (tick_fraction(search, hit->fraction) > search->first.hit.fraction)
            return false;
        ToiScene scene = scene_at(search, a, b, hit->fraction);
        // A machine may be any depth into the body, which must not let it as deep into a wall.
        sunk = real_min(toi_depth_in_neighbours(&scene), search->depth_limit);
        if (sunk <= search->slop * TOUCHING_SLOPS)
            return true;
    }
    *hit = deep;
    return starts_together && search->depth_limit < INFINITY
               ? sinks_within_limit(search, a, b, start, hit)
               : sinks_deeper(search, a, b, sunk, hit);
}

static bool comes_before(const TimeOfImpact *one, const TimeOfImpact *other) {
    if (one->hit.fraction != other->hit.fraction)
        return one->hit.fraction < other->hit.fraction;
    return one->part_a != other->part_a ? one->part_a < other->part_a : one->part_b < other->part_b;
}

static bool is_admitted(const World *world, const Part *a, const Part *b, TimeOfImpact *toi) {
    if (!((world_flags(world, toi->a) | world_flags(world, toi->b)) & IS_LEDGE) ||
        ledges_admit_hit(world, toi->a, toi->b, &toi->hit))
        return true;
    toi->on_internal_edge = ledges_slide_on(world, toi->a, a, toi->b, b, &toi->hit);
    return toi->on_internal_edge;
}

static bool try_parts(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                      const Part *b) {
    Search *search = context;
    TimeOfImpact toi = {.a = search->a, .b = search->b, .part_a = number_a, .part_b = number_b};
    if (!cross_parts(search, a, b, &toi.hit))
        return true;
    double fraction = toi.hit.fraction;
    toi.hit.fraction = tick_fraction(search, fraction);
    if (comes_before(&toi, &search->first) && is_admitted(search->world, a, b, &toi)) {
        search->first = toi;
        search->first_fraction = fraction;
    }
    search->scope.until = real_min(search->scope.until, search->first_fraction);
    return true;
}

// Whether the circles that hold the sprites at any angle stay apart.
static bool circles_stay_apart(const Search *search) {
    const SpriteHeader *header = search->world->sprites.header;
    const Path *a = &search->path_a;
    const Path *b = &search->path_b;
    double reach = (header[search->a].reach + header[search->b].reach) * (1 + 0x1p-22) +
                   fabs(a->pivot.x) + fabs(a->pivot.y) + fabs(b->pivot.x) + fabs(b->pivot.y);
    Vec2 start = vec_sub(a->start, b->start);
    Vec2 shift = vec_sub(a->shift, b->shift);
    double length_squared = vec_dot(shift, shift);
    double fraction =
        length_squared > 0 ? real_clamp(-vec_dot(start, shift) / length_squared, 0, 1) : 0;
    Vec2 nearest = vec_add_scaled(start, shift, fraction);
    reach += 0x1p-40 * (fabs(start.x) + fabs(start.y));
    return vec_dot(nearest, nearest) > reach * reach;
}

// Pairs that pass this test are sure to be offered by the broad phase, so their work can be
// counted.
static bool boxes_stay_apart(const Search *search) {
    const World *world = search->world;
    if ((world_flags(world, search->a) & world_flags(world, search->b) & IS_ROUNDISH) &&
        vec_is_zero(search->path_a.pivot) && vec_is_zero(search->path_b.pivot))
        return false;
    return !box_meets(moves_last_segment_box(world, search->a),
                      moves_last_segment_box(world, search->b));
}

bool time_of_impact_find(World *world, Slot a, Slot b, TimeOfImpact *toi, int64_t *work) {
    time_of_impact_order(world, &a, &b);
    double from = real_max(moves_last_bounce(world, a), moves_last_bounce(world, b));
    double until = real_max(1 - world->moves.hidden_share, from);
    double size = pair_size(world, a, b);
    bool is_limited = world->settings.rules->limits_depth && !(world_flags(world, b) & IS_DYNAMIC);
    SweepCull cull;
    Search search = {.world = world,
                     .a = a,
                     .b = b,
                     .from = from,
                     .until = until,
                     .path_a = moves_path(world, a, from, until),
                     .path_b = moves_path(world, b, from, until),
                     .slop = SLOP_SHARE * size,
                     .margin = MARGIN_SHARE * size,
                     .depth_limit = is_limited ? depth_limit_of(world, a) : INFINITY,
                     .scope = {.work_left = SEARCH_WORK},
                     .is_quick = world->settings.rules->hastens_sweeps,
                     .cull = &cull,
                     .first = {.hit.fraction = INFINITY},
                     .first_fraction = INFINITY};
    if (circles_stay_apart(&search) || (work && boxes_stay_apart(&search)))
        return false;
    shape_visit_swept_pairs(world_shape(world, a), &search.path_a, world_shape(world, b),
                            &search.path_b, search.slop * TOUCHING_SLOPS, &search.scope, try_parts,
                            &search);
    if (work)
        *work += SEARCH_WORK - search.scope.work_left;
    *toi = search.first;
    if (toi->hit.fraction > 1)
        return false;
    if (!toi->on_internal_edge)
        correct_internal_edge(&search, toi);
    return true;
}
