#include "dynamics/continuous/toi_neighbours.h"

#include "geometry/overlap/convex.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

// What a look at one neighbour costs besides its corners.
#define NEIGHBOUR_WORK 16
// Parts this near to the body are its neighbours. The index may offer others, and which ones
// depends on its shape, so they must have no effect.
#define NEIGHBOUR_SLOPS 2

typedef struct Survey {
    const Encounter *encounter;
    void (*visit)(struct Survey *survey, Meeting neighbour, double distance);
    Pose neighbour_pose;
    double depth;
    Vec2 normal, face;
} Survey;

static bool survey_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    Survey *survey = context;
    const Encounter *encounter = survey->encounter;
    PlacedPart body = encounter->body;
    Separation apart = convex_gap(body.part, body.pose, part, survey->neighbour_pose);
    if (apart.distance <= NEIGHBOUR_SLOPS * encounter->slop) {
        *encounter->work_left -= NEIGHBOUR_WORK + 2 * (part->count + body.part->count);
        survey->visit(survey, (Meeting){{part, survey->neighbour_pose}, apart.normal},
                      apart.distance);
    }
    return true;
}

static bool survey_sprite(void *context, Slot slot) {
    Survey *survey = context;
    const Encounter *encounter = survey->encounter;
    const World *world = encounter->world;
    uint32_t ledge = world_flags(world, encounter->b) & IS_LEDGE ? 0 : IS_LEDGE;
    if ((world_flags(world, slot) & (IS_DYNAMIC | IS_SENSOR | ledge)) ||
        !world_pair_meets(world, encounter->a, slot))
        return true;
    survey->neighbour_pose = moves_pose_at(world, slot, encounter->fraction);
    return shape_visit_parts_near(world_shape(world, slot), encounter->body.part,
                                  pose_relative(survey->neighbour_pose, encounter->body.pose),
                                  2 * NEIGHBOUR_SLOPS * encounter->slop, survey_part, survey);
}

static void survey_neighbours(Survey *survey) {
    const Encounter *encounter = survey->encounter;
    World *world = encounter->world;
    if (world_flags(world, encounter->b) & IS_DYNAMIC)
        return;
    Box box = box_placed(world_shape(world, encounter->a)->bounds, encounter->body.pose);
    broad_phase_query_box(world, box_grow(box, 2 * NEIGHBOUR_SLOPS * encounter->slop),
                          world_profile(world, encounter->a)->mask, survey_sprite, survey);
}

static void measure_sinking(Survey *survey, Meeting neighbour, double distance) {
    if (-distance > survey->depth &&
        join_hides(neighbour, survey->encounter->met, survey->encounter->slop))
        survey->depth = -distance;
}

double encounter_depth_behind_seam(const Encounter *encounter) {
    Survey survey = {.encounter = encounter, .visit = measure_sinking};
    survey_neighbours(&survey);
    return survey.depth;
}

static void look_for_face(Survey *survey, Meeting neighbour, double distance) {
    (void)distance;
    const Encounter *encounter = survey->encounter;
    Vec2 face;
    if (!join_buries(encounter->body, neighbour, (Meeting){encounter->met, survey->normal},
                     encounter->slop, &face))
        return;
    // Neighbours come in no fixed order, so the choice between two faces must not follow it.
    if (vec_is_zero(survey->face) || face.x < survey->face.x ||
        (face.x == survey->face.x && face.y < survey->face.y))
        survey->face = face;
}

bool encounter_is_buried(const Encounter *encounter, Vec2 *normal) {
    Survey survey = {.encounter = encounter, .visit = look_for_face, .normal = *normal};
    survey_neighbours(&survey);
    if (vec_is_zero(survey.face))
        return false;
    *normal = rot_apply(encounter->met.pose.rot, survey.face);
    return true;
}
