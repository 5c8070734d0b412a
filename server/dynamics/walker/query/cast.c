// A sweep ends exactly at a touch, with no skin. An obstacle is hit only if the move would go more
// than a tolerance deep into it, which sliding along its surface never does. Of several, the one in
// which the walker would first be that deep wins. So the side of the next box in a floor is never
// hit before the floor itself, and there are no ghost collisions.
#include "dynamics/walker/query/cast.h"

#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "geometry/overlap/overlap.h"
#include "world/store/read.h"

// A move is along a surface, not into it, within this many radians.
#define ALONG_SINE 0x1p-40
// The same for a dynamic sprite that rests against the walker, and is never quite square to it.
#define ALONG_BODY_SINE 0x1p-4

typedef struct Cast {
    const Character *character;
    Vec2 shift;
    double deep; // the best hit's, or INFINITY
    CastHit *best;
} Cast;

// The square of the distance from the walker's position to the obstacle's middle.
static double remoteness(const Character *character, const Obstacle *obstacle) {
    Box core = obstacle_seen_from(obstacle, character->pose.pos).core;
    Vec2 middle = vec_add(core.min, core.max);
    return vec_dot(middle, middle);
}

bool obstacle_comes_first(const Character *character, const Obstacle *one, const Obstacle *other) {
    const World *world = character->world;
    const double differences[] = {remoteness(character, one) - remoteness(character, other),
                                  one->box.core.min.x - other->box.core.min.x,
                                  one->box.core.min.y - other->box.core.min.y,
                                  (double)world_id(world, one->slot) - world_id(world, other->slot),
                                  (double)one->part - other->part,
                                  (double)one->own_part - other->own_part};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0;
    return false;
}

// This and the next stay out of line, which keeps the loop over plain obstacles small.
static __attribute__((noinline)) bool ledge_stops(const Character *character, const Obstacle *ledge,
                                                  Vec2 shift, const Penetration *found) {
    if ((character->passes & PASS_LEDGES) || obstacle_overlaps(character, ledge))
        return false;
    Vec2 pos = vec_add_scaled(character->pose.pos, shift, found->touch);
    if (!obstacle_is_solid_side(character, ledge, pos, found->normal, shift))
        return false;
    // A ledge does not catch the upper parts of a walker whose lower parts are in it.
    Overlap overlap;
    return shape_is_convex(character->shape) ||
           !shapes_mtv(character->shape, character->pose,
                       world_shape(character->world, ledge->slot),
                       solid_pose(character, ledge->slot), &overlap) ||
           overlap.depth <= OVERLAP_TOLERANCES * character->tolerance;
}

static __attribute__((noinline)) bool body_stops(const Character *character, const Obstacle *body,
                                                 Vec2 shift, const Penetration *found) {
    // A body that is already well into the walker has not been able to give way.
    if (character->passes & PASS_BODIES) {
        Separation gap = obstacle_gap(character, body);
        return character->crushed || -gap.distance > obstacle_body_depth(character, body, gap);
    }
    return found->touch > 0 || vec_dot(found->normal, character->up) > ALONG_BODY_SINE ||
           -vec_dot(shift, found->normal) > ALONG_BODY_SINE * vec_length(shift);
}

static bool stops(const Character *character, const Obstacle *obstacle, Vec2 shift,
                  const Penetration *found) {
    if (obstacle->slot == character->ignored ||
        ((character->passes & PASS_MOVERS) &&
         character_follows(character, obstacle->slot, obstacle->flags)) ||
        (found->deep == 0 &&
         -vec_dot(shift, found->normal) <= ALONG_SINE * (fabs(shift.x) + fabs(shift.y))))
        return false;
    if ((character->passes & PASS_OVERLAPS) && obstacle_overlaps(character, obstacle))
        return false;
    return (!(obstacle->flags & IS_LEDGE) || ledge_stops(character, obstacle, shift, found)) &&
           (!obstacle_is_free_body(character, obstacle) ||
            body_stops(character, obstacle, shift, found));
}

// Of hits at the same moment, the most head-on wins.
static bool beats_best(const Cast *cast, const Obstacle *obstacle, const Penetration *found) {
    if (found->deep != cast->deep)
        return found->deep < cast->deep;
    double along = vec_dot(found->normal, cast->shift);
    double best_along = vec_dot(cast->best->normal, cast->shift);
    return along != best_along
               ? along < best_along
               : obstacle_comes_first(cast->character, obstacle, &cast->best->obstacle);
}

static inline __attribute__((always_inline)) double offer(void *context, const Obstacle *obstacle) {
    Cast *cast = context;
    Penetration found;
    if (!obstacle_sweep(cast->character, obstacle, cast->shift, &found) ||
        !stops(cast->character, obstacle, cast->shift, &found))
        return 1;
    if (beats_best(cast, obstacle, &found)) {
        cast->deep = found.deep;
        *cast->best = (CastHit){*obstacle, found.touch, found.normal};
    }
    return found.deep;
}

static double offer_ceiling(void *context, const Obstacle *obstacle) {
    Cast *cast = context;
    const Character *character = cast->character;
    Vec2 down = vec_neg(character->up);
    Penetration found = {.normal = down};
    if (!(obstacle->flags & (IS_MOVING | IS_DYNAMIC | IS_WALKER | IS_LEDGE)) &&
        obstacle_overlaps(character, obstacle) &&
        obstacle_exit(character, obstacle, down) < box_extent(character->shape->bounds) &&
        stops(character, obstacle, cast->shift, &found) && beats_best(cast, obstacle, &found)) {
        cast->deep = 0;
        *cast->best = (CastHit){*obstacle, 0, down};
    }
    return 1;
}

// Going deeper is judged by the shortest way out. For a head that is deep in a ceiling that may be
// sideways, and then nothing else would stop the walker from rising through it.
static __attribute__((noinline)) bool is_held_by_ceiling(Character *character, Vec2 shift,
                                                         CastHit *hit) {
    Cast cast = {character, shift, INFINITY, hit};
    if (character_rises(character, shift))
        obstacles_visit(character, (Vec2){0, 0}, 0, offer_ceiling, &cast);
    return cast.deep == 0;
}

bool character_sweep(Character *character, Vec2 shift, CastHit *hit) {
    if (vec_is_zero(shift))
        return false;
    if (character->crushed && is_held_by_ceiling(character, shift, hit))
        return true;
    Cast cast = {character, shift, INFINITY, hit};
    obstacles_visit(character, shift, 0, offer, &cast);
    if (character->work_left <= 0)
        return false;
    bool stopped = cast.deep < INFINITY;
    character->pose.pos = vec_add_scaled(character->pose.pos, shift, stopped ? hit->fraction : 1);
    return stopped;
}

Hit cast_hit_report(const Character *character, const CastHit *hit, double fraction) {
    return (Hit){fraction, hit->normal, obstacle_point(character, &hit->obstacle, hit->normal)};
}
