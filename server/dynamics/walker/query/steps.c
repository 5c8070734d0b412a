// A slow walker takes several ticks to get over a round or bevelled edge, and must have ground all
// the while. So it can stand on a step's side, wherever a trial climb from there reaches the top.
#include "dynamics/walker/query/steps.h"

#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "geometry/casts/ray_cast.h"

enum {
    // A stride may overshoot a short tread, so it is tried again at half the length.
    MAX_LANDINGS = 4,
};

// A normal that rises less than this is a wall's, and bears no weight.
#define LEAST_RISE 0x1p-6
// In tolerances: how far from a corner its top, and the floor before it, are looked for.
#define CORNER_TOLERANCES 256
// Two normals of one part are those of one face if their cosine is above this.
#define SAME_FACE_COSINE (1 - 0x1p-30)
// The farthest that a trial climb goes across, in heights of the step.
#define LONGEST_TRIAL 8

double step_height_of(const Character *character, const CastHit *hit) {
    Vec2 point = obstacle_point(character, &hit->obstacle, hit->normal);
    return vec_dot(vec_sub(point, character->pose.pos), character->up) +
           character_foot_depth(character);
}

static Vec2 outward_of(const Character *character, const CastHit *hit) {
    return vec_unit(vec_rejection(hit->normal, character->up));
}

static double corner_offset(const Character *character, const CastHit *hit) {
    const Shape *shape = world_shape(character->world, hit->obstacle.slot);
    return CORNER_TOLERANCES * real_max(character->tolerance, shape_point_tolerance(shape));
}

static bool ray_finds_ground(const Character *character, Slot slot, const Ray *ray, Hit *hit) {
    return shape_ray(world_shape(character->world, slot), solid_pose(character, slot), ray, hit) &&
           hit->fraction > 0 && character_can_stand_on(character, hit->normal);
}

typedef struct FloorSearch {
    const Character *character;
    Ray down;
    Slot last;
    double fraction;
} FloorSearch;

static double note_floor(void *context, const Obstacle *obstacle) {
    FloorSearch *search = context;
    Hit hit;
    if (obstacle->slot != search->last && !(obstacle->flags & IS_LEDGE) &&
        ray_finds_ground(search->character, obstacle->slot, &search->down, &hit))
        search->fraction = real_min(search->fraction, hit.fraction);
    search->last = obstacle->slot;
    return 1;
}

// On a slope or on stairs, a round foot reaches below the floor that lies before the step.
double step_limit(Character *character, const CastHit *riser) {
    if (character->aligned && character->own.radius == 0 && character->up.x == 0)
        return character->step;
    double height = step_height_of(character, riser);
    double offset = corner_offset(character, riser);
    if (height <= offset)
        return character->step;
    Vec2 before = vec_add_scaled(obstacle_point(character, &riser->obstacle, riser->normal),
                                 outward_of(character, riser), offset);
    FloorSearch search = {character, ray_of(before, vec_scale(character->up, offset - height)),
                          NO_SLOT, 1};
    obstacles_visit(character, (Vec2){0, 0}, offset, note_floor, &search);
    // On a slope the floor goes on rising between the ray and the step.
    double floor = search.fraction < 1 ? height - search.fraction * (height - offset) + offset : 0;
    return character->step + floor;
}

// On a corner the normal is the round foot's own, so a short ray just inside finds the top's.
static bool find_top_of_corner(const Character *character, const CastHit *hit, Vec2 *normal) {
    double offset = corner_offset(character, hit);
    Vec2 inside = vec_add_scaled(obstacle_point(character, &hit->obstacle, hit->normal),
                                 outward_of(character, hit), -offset);
    Ray down = ray_of(vec_add_scaled(inside, character->up, 4 * offset),
                      vec_scale(character->up, -8 * offset));
    Hit top;
    if (!ray_finds_ground(character, hit->obstacle.slot, &down, &top))
        return false;
    *normal = top.normal;
    return true;
}

static bool is_within(const Character *character, const CastHit *hit, double limit) {
    return vec_dot(hit->normal, character->up) >= LEAST_RISE &&
           step_height_of(character, hit) <= limit + character_contact_range(character);
}

typedef bool TopTest(Character *character, const CastHit *hit, double limit, Vec2 *normal);

static bool is_on_top(Character *character, const CastHit *hit, double limit, Vec2 *normal) {
    *normal = hit->normal;
    return is_within(character, hit, limit) && (character_can_stand_on(character, hit->normal) ||
                                                find_top_of_corner(character, hit, normal));
}

typedef struct Climb {
    const CastHit *riser;
    Vec2 across;
    double rise, limit;
    TopTest *accepts;
    Vec2 normal; // of the top that it has found
} Climb;

static bool is_same_face(const CastHit *one, const CastHit *other) {
    return one->obstacle.slot == other->obstacle.slot &&
           one->obstacle.part == other->obstacle.part &&
           one->obstacle.own_part == other->obstacle.own_part &&
           vec_dot(one->normal, other->normal) > SAME_FACE_COSINE;
}

static double land(Character *character, Climb *climb) {
    Vec2 raised = character->pose.pos;
    double share = 1;
    for (int i = 0; i < MAX_LANDINGS; i++, share /= 2) {
        CastHit hit;
        character->pose.pos = raised;
        if (character_sweep(character, vec_scale(climb->across, share), &hit))
            share *= is_same_face(&hit, climb->riser) ? 0 : hit.fraction;
        if (share * vec_length(climb->across) <= character->tolerance)
            break;
        climb->normal = character->up;
        if (!character_sweep(character, vec_scale(character->up, -climb->rise), &hit) ||
            climb->accepts(character, &hit, climb->limit - climb->rise * (1 - hit.fraction),
                           &climb->normal))
            return share;
    }
    return 0;
}

// A side that is steeper than ground ends within this run, if it ends within the height.
static double longest_run(const Character *character, double height) {
    double cosine = character->slope_cosine;
    return height * real_min(cosine / sqrt(1 - cosine * cosine), LONGEST_TRIAL);
}

static bool climbs_to_top(Character *character, const CastHit *side, double limit, Vec2 *normal) {
    Vec2 start = character->pose.pos;
    CastHit ceiling;
    bool is_low = character_sweep(character, vec_scale(character->up, limit), &ceiling);
    Climb climb = {side, vec_scale(outward_of(character, side), -longest_run(character, limit)),
                   is_low ? limit * ceiling.fraction : limit, limit, .accepts = is_on_top};
    bool reached = land(character, &climb) > 0;
    character->pose.pos = start;
    *normal = climb.normal;
    return reached;
}

// What can roll or walk away is stood on only where it is flat enough.
bool step_find_top(Character *character, const CastHit *hit, double limit, Vec2 *normal) {
    return is_on_top(character, hit, limit, normal) ||
           (!(hit->obstacle.flags & (IS_DYNAMIC | IS_WALKER)) && limit > 0 &&
            is_within(character, hit, limit) && climbs_to_top(character, hit, limit, normal));
}

double step_mount(Character *character, const CastHit *riser, Vec2 across, double rise,
                  double limit) {
    return land(character, &(Climb){riser, across, rise, limit, .accepts = step_find_top});
}
