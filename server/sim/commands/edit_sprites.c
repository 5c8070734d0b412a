#include "sim/commands/edit.h"

#include "codec/trait_fields.h"

#include <math.h>

// The fields that decide where a walker is, and what it stands on.
static const FieldSet PLACING_FIELDS = FIELD_BIT(SPRITE_FIELD_POS) | FIELD_BIT(SPRITE_FIELD_ANGLE) |
                                       FIELD_BIT(SPRITE_FIELD_SHAPE) |
                                       FIELD_BIT(SPRITE_FIELD_WALKER);

bool edit_find_sprite(const World *world, uint32_t id, const char *key, Slot *slot, Error *error) {
    *slot = world_find(world, id);
    return *slot != NO_SLOT || error_set(error, ERROR_NOT_FOUND, "%s: no sprite %u", key, id);
}

// A teleport cancels an earlier `to` or `to_angle`, and a change of type cancels all pending input.
static void cancel_pending_input(Sprite *sprite, FieldSet changed) {
    if (changed & (FIELD_BIT(SPRITE_FIELD_POS) | FIELD_BIT(SPRITE_FIELD_TYPE))) {
        sprite->marks &= ~(uint32_t)MARK_TO;
        sprite->pending.to = (Vec2){0, 0};
    }
    if (changed & (FIELD_BIT(SPRITE_FIELD_ANGLE) | FIELD_BIT(SPRITE_FIELD_TYPE))) {
        sprite->marks &= ~(uint32_t)MARK_TO_ANGLE;
        sprite->pending.to_angle = 0;
    }
    if (changed & FIELD_BIT(SPRITE_FIELD_TYPE))
        sprite->pending = (PendingInput){0};
}

static void complete_walker(const World *world, Sprite *sprite) {
    Walker *walker = &sprite->traits.walker;
    // Its height is that of the shape as it is turned.
    Vec2 own_up = world_settings(world).rules->swept_walkers
                      ? rot_undo(rot_of(sprite->angle), walker->up)
                      : walker->up;
    Walker usual = walker_default(sprite->traits.shape, own_up);
    if (walker->max_slope == WALKER_UNSET)
        walker->max_slope = usual.max_slope;
    if (walker->step == WALKER_UNSET)
        walker->step = usual.step;
    if (walker->snap == WALKER_UNSET)
        walker->snap = usual.snap;
}

static bool set_sprite(World *world, const SpritePatch *patch, Error *error) {
    uint32_t id = patch->sprite.id;
    Slot slot = world_find(world, id);
    if (slot == NO_SLOT && !(patch->fields & FIELD_BIT(SPRITE_FIELD_SHAPE)))
        return error_set(error, ERROR_NOT_FOUND, "id: no sprite %u, and no shape to create it", id);
    Sprite sprite = slot == NO_SLOT ? sprite_default(id) : world_sprite(world, slot);

    const Sprite old = sprite;
    bool same_type = patch->sprite.traits.type == sprite.traits.type;
    cancel_pending_input(&sprite, patch->fields & ~(same_type ? FIELD_BIT(SPRITE_FIELD_TYPE) : 0));
    fields_copy(&sprite_table, &sprite, &patch->sprite, patch->fields);
    if (sprite.traits.walks && (patch->fields & FIELD_BIT(SPRITE_FIELD_WALKER)))
        complete_walker(world, &sprite);
    if (!sprite.traits.walks || !vec_equal(sprite.pos, old.pos))
        sprite.ground = 0;
    // A walker that stops being one forgets an earlier call's drop.
    if (!sprite.traits.walks)
        sprite.drop = patch->sprite.drop;
    return sprite_check(&sprite, error) && world_put(world, &sprite, error) &&
           (!old.traits.walks || !(patch->fields & PLACING_FIELDS) ||
            walker_after_change(world, slot, &old, error));
}

bool edit_sprite_set(World *world, const Command *command, Error *error) {
    for (size_t i = 0; i < command->sprites.count; i++)
        if (!set_sprite(world, &command->sprites.items[i], error))
            return error_in_item(error, i) || error_in_field(error, "sprites");
    // Only now, since a walker's ground may come after it in the call.
    for (size_t i = 0; i < command->sprites.count; i++) {
        const SpritePatch *patch = &command->sprites.items[i];
        if ((patch->fields & PLACING_FIELDS) && !walker_find_ground(world, patch->sprite.id, error))
            return false;
    }
    return true;
}

bool edit_sprite_remove(World *world, const Command *command, Error *error) {
    for (size_t i = 0; i < command->ids.count; i++) {
        Slot slot = world_find(world, command->ids.items[i]);
        if (slot != NO_SLOT && !world_remove(world, slot, error))
            return false;
    }
    return true;
}

static bool move_sprite(World *world, const PackedMove *move, bool teleport, Error *error) {
    Slot slot;
    if (!edit_find_sprite(world, move->id, "id", &slot, error))
        return false;
    Vec2 target = {move->x, move->y};
    if (!teleport)
        return world_is_kinematic(world, slot)
                   ? world_set_target(world, slot, target, move->angle, error)
                   : error_set(error, ERROR_INVALID,
                               "id: sprite %u is not kinematic, so it moves only by teleport",
                               move->id);
    const Sprite old = world_sprite(world, slot);
    Sprite sprite = old;
    cancel_pending_input(&sprite, SPRITE_MOTION_FIELDS);
    if (!vec_equal(sprite.pos, target))
        sprite.ground = 0;
    sprite.pos = target;
    sprite.angle = move->angle;
    return world_put(world, &sprite, error) && walker_after_change(world, slot, &old, error);
}

bool edit_sprite_move(World *world, const Command *command, Error *error) {
    for (size_t i = 0; i < command->moves.count; i++)
        if (!move_sprite(world, &command->moves.items[i], command->teleport, error))
            return error_in_item(error, i) || error_in_field(error, "packed");
    for (size_t i = 0; command->teleport && i < command->moves.count; i++)
        if (!walker_find_ground(world, command->moves.items[i].id, error))
            return false;
    return true;
}

static bool within(Vec2 vec, double number, double limit) {
    return fabs(vec.x) <= limit && fabs(vec.y) <= limit && fabs(number) <= limit;
}

bool edit_sprite_push(World *world, const Command *command, Error *error) {
    Slot slot;
    if (!edit_find_sprite(world, command->id, "id", &slot, error))
        return false;
    Sprite sprite = world_sprite(world, slot);
    if (sprite.traits.type != SPRITE_DYNAMIC)
        return error_set(error, ERROR_STATE, "id: sprite %u is not dynamic, so nothing pushes it",
                         sprite.id);

    const Vec2 *point = command_has(command, "point") ? &command->point : NULL;
    sprite_add_impulse(&sprite, command->impulse, point);
    sprite_add_force(&sprite, command->force, point);
    sprite.pending.torque += command->torque;
    if (!within(sprite.pending.force, sprite.pending.torque, LIMIT_FORCE))
        return error_set(error, ERROR_INVALID, "force: those on sprite %u would add up to over %g",
                         sprite.id, LIMIT_FORCE);
    return world_put(world, &sprite, error);
}

bool edit_sprite_walk(World *world, const Command *command, Walk *outcome, Error *error) {
    Slot slot;
    if (!edit_find_sprite(world, command->id, "id", &slot, error))
        return false;
    Sprite sprite = world_sprite(world, slot);
    if (!sprite.traits.walks)
        return error_set(error, ERROR_STATE, "id: sprite %u is not a walker", sprite.id);

    Walk walk;
    if (!walker_walk(world, slot, (WalkOrder){command->by, command->drop}, &walk, error))
        return false;
    if (!position_is_in_range(walk.pos))
        return error_set(error, ERROR_INVALID, "by: would take sprite %u beyond %g", sprite.id,
                         LIMIT_COORDINATE);
    if (outcome)
        *outcome = walk;
    return true;
}
