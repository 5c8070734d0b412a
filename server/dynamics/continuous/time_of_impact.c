#include "dynamics/continuous/time_of_impact.h"

#include "dynamics/continuous/toi_neighbours.h"
#include "geometry/overlap/convex.h"
#include "world/contacts/ledges.h"
#include "world/internal.h"

// Parts this near to touching do touch, but for rounding.
#define TOUCHING_SLOPS 0x1p-6

// Here a is dynamic, and fractions are of the paths, which start at `from` in the tick.
typedef struct Search {
    World *world;
    Slot a, b;
    double from;
    Path path_a, path_b;
    double slop, margin;
    SweepScope scope;
    TimeOfImpact first;
    double first_fraction; // of the paths
} Search;

static double tick_fraction(const Search *search, double fraction) {
    return search->from + (1 - search->from) * fraction;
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

static bool sweep_to(Search *search, const Part *a, const Part *b, double distance, Hit *hit) {
    // A pair that touches in time may sink in only later, so each is followed to the end.
    SweepScope whole = {1, search->scope.work_left};
    bool hits = convex_sweep_within(a, &search->path_a, b, &search->path_b, distance, &whole, hit);
    search->scope.work_left = whole.work_left;
    return hits;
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

// Parts that start apart are stopped where they first touch. Those that start together, or come
// over a seam, have no such moment, and are stopped where they have sunk clearly deeper.
static bool cross_parts(Search *search, const Part *a, const Part *b, Hit *hit) {
    bool on_ledge =
        (world_flags(search->world, search->a) | world_flags(search->world, search->b)) & IS_LEDGE;
    Hit deep;
    if (!sweep_to(search, a, b, -search->margin, &deep))
        return on_ledge && clips_edge(search, a, b, hit);
    double sunk =
        -convex_separation(a, path_pose(&search->path_a, 0), b, path_pose(&search->path_b, 0))
             .distance;
    if (on_ledge && sunk > search->margin + search->slop)
        return false;
    if (sunk < -search->slop * TOUCHING_SLOPS && sweep_to(search, a, b, 0, hit)) {
        if (tick_fraction(search, hit->fraction) > search->first.hit.fraction)
            return false;
        ToiScene scene = scene_at(search, a, b, hit->fraction);
        sunk = toi_depth_in_neighbours(&scene);
        if (sunk <= search->slop * TOUCHING_SLOPS)
            return true;
    }
    *hit = deep;
    return sunk + search->slop <= search->margin ||
           sweep_to(search, a, b, -sunk - search->slop, hit);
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

// How far the pair may move against each other and still be left to the solver.
static double safe_travel(const World *world, Slot a, Slot b) {
    const MassData *mass_data = world->sprites.mass_data;
    if (!(world_flags(world, b) & IS_DYNAMIC) && moves_last_bounce(world, a) > 0)
        return 0;
    // A body that sank into a ledge would meet the next one in a row from its side, and fall
    // through.
    if (world_flags(world, b) & IS_LEDGE)
        return 0;
    return world_flags(world, b) & (IS_DYNAMIC | IS_SWEPT)
               ? real_min(mass_data[a].half_thickness, mass_data[b].half_thickness)
               : mass_data[a].half_thickness;
}

bool time_of_impact_find(World *world, Slot a, Slot b, TimeOfImpact *toi) {
    bool both_dynamic = world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC;
    if (both_dynamic ? world_id(world, a) > world_id(world, b)
                     : !(world_flags(world, a) & IS_DYNAMIC))
        SWAP(a, b);
    const MassData *mass_data = world->sprites.mass_data;
    double from = real_max(moves_last_bounce(world, a), moves_last_bounce(world, b));
    Path path_a = moves_path(world, a, from, 1);
    Path path_b = moves_path(world, b, from, 1);
    double travel = vec_length(vec_sub(path_a.shift, path_b.shift)) +
                    fabs(path_a.turn) * mass_data[a].turn_radius +
                    fabs(path_b.turn) * mass_data[b].turn_radius;
    if (travel <= safe_travel(world, a, b))
        return false;
    double size = pair_size(world, a, b);
    Search search = {world,
                     a,
                     b,
                     from,
                     path_a,
                     path_b,
                     SLOP_SHARE * size,
                     MARGIN_SHARE * size,
                     {.work_left = SEARCH_WORK},
                     {.hit.fraction = INFINITY},
                     INFINITY};
    shape_visit_swept_pairs(world_shape(world, a), &path_a, world_shape(world, b), &path_b,
                            search.slop * TOUCHING_SLOPS, &search.scope, try_parts, &search);
    *toi = search.first;
    if (toi->hit.fraction > 1)
        return false;
    if (!toi->on_internal_edge)
        correct_internal_edge(&search, toi);
    return true;
}
