#include "dynamics/walker/query/character.h"

#include "geometry/shapes/part.h"
#include "world/internal.h"

// A slope of exactly max_slope is walkable, even one drawn in single precision.
#define SLOPE_ROUNDING 0x1p-16
// No ground is steeper than this cosine, or a step along it would be a leap.
#define LEAST_SLOPE_COSINE 0x1p-6
// The tolerance is at least this share of a coordinate, which is several times its rounding.
#define COORDINATE_SHARE 0x1p-50
#define SKIN_TOLERANCES 4
#define WALK_WORK (SEARCH_WORK / 16)

double character_tolerance(const Shape *shape, Vec2 pos) {
    return real_max(TOUCH_SHARE * shape->convex.tolerance_scale,
                    COORDINATE_SHARE * (fabs(pos.x) + fabs(pos.y)));
}

static void load_shape(Character *character) {
    const Shape *shape = character->shape;
    const Part *part = &shape->convex;
    Pose turned = {.rot = character->pose.rot};
    bool convex = shape_is_convex(shape);
    character->aligned = convex && part_is_aligned(part, turned.rot);
    character->own = convex ? (RoundedBox){part_core_bounds(part, turned), part->radius}
                            : (RoundedBox){box_placed(shape->bounds, turned), 0};
    character->tolerance = character_tolerance(shape, character->pose.pos);
    character->skin = shape->thickness > 0 ? 0 : SKIN_TOLERANCES * character->tolerance;
}

// Members are set one by one, because clearing the two arrays would cost as much as a walk.
void character_load(Character *character, World *world, Slot slot) {
    const Walker *walker = &world_profile(world, slot)->walker;
    const SpriteStatus *status = &world->sprites.status[slot];
    character->world = world;
    character->slot = slot;
    character->shape = world->sprites.traits_ref[slot].shape;
    character->pose = world->sprites.pose[slot];
    load_shape(character);
    character->up = vec_unit(walker->up);
    character->slope_cosine =
        real_max(rot_of(walker->max_slope).cos - SLOPE_ROUNDING, LEAST_SLOPE_COSINE);
    character->step = walker->step;
    character->snap = walker->snap;
    character->ground = status->ground ? world_find(world, status->ground) : NO_SLOT;
    character->crushed = status->crushed;
    character->has_gravity = walker->gravity;
    character->vel = world->sprites.motion[slot].vel;
    character->movers = MOVERS_NONE;
    character->time = 1;
    character->passes = 0;
    character->ignored = NO_SLOT;
    character->work_left = WALK_WORK;
    character->out_of_memory = false;
    character->cached = BOX_NOWHERE;
    character->obstacle_count = character->hit_count = 0;
}

static void store_as_edit(Character *character, uint32_t ground) {
    Vec2 pos = character->pose.pos;
    Sprite sprite = world_sprite(character->world, character->slot);
    if (!position_is_in_range(pos) || (vec_equal(pos, sprite.pos) && ground == sprite.ground &&
                                       character->crushed == sprite.crushed))
        return;
    sprite.pos = pos;
    sprite.ground = ground;
    sprite.crushed = character->crushed;
    character->out_of_memory |= !world_put(character->world, &sprite, &(Error){0});
}

void character_store(Character *character) {
    World *world = character->world;
    Slot slot = character->slot;
    uint32_t ground =
        character->ground == NO_SLOT ? 0 : world->sprites.header[character->ground].id;
    Move *move = world_move(world, slot);
    if (!move) {
        store_as_edit(character, ground);
        return;
    }
    if (!move->escaped && !vec_equal(character->pose.pos, world->sprites.pose[slot].pos)) {
        moves_place(world, move, vec_add(character->pose.pos, (Vec2){0, 0}), character->pose.rot,
                    world->sprites.motion[slot].angle);
        broad_phase_update_proxy(world, slot);
    }
    if (move->escaped)
        return;
    world->sprites.status[slot].ground = ground;
    world->sprites.status[slot].crushed = character->crushed;
}

CharacterHit *character_add_hit(Character *character, Slot slot, Hit hit) {
    CharacterHit *found = character->hits;
    const CharacterHit *end = character->hits + character->hit_count;
    while (found < end && found->first.slot != slot)
        found++;
    if (found == character->hits + WALK_MAX_HITS)
        return NULL;
    if (found == end) {
        character->hit_count++;
        found->first = (WalkHit){.slot = slot, .hit = hit};
        found->pushes = false;
    }
    found->last_pos = character->pose.pos;
    return found;
}

double character_foot_depth(const Character *character) {
    Vec2 down = rot_undo(character->pose.rot, vec_neg(character->up));
    return shape_is_convex(character->shape) ? convex_support(&character->shape->convex, down)
                                             : shape_bounds_along(character->shape, down).max.x;
}
