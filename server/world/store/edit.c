// Editing a world, and taking edits back. Every edit first reserves memory and only then changes
// anything. Nothing shrinks, so undoing needs no memory.
#include "world/store/edit.h"

#include "base/limits.h"
#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/read.h"
#include "world/store/shape_sharing.h"
#include "world/store/sprites.h"
#include "world/store/undo_log.h"
#include "world/validate.h"

#include <assert.h>

// Manifolds are measured from the centre of mass, which density moves if only some parts take it.
static bool collides_the_same(const Traits *a, const Traits *b) {
    return (a->density == b->density || !(a->shape->features & SHAPE_HAS_MATERIALS)) &&
           shapes_equal(a->shape, b->shape) && a->type == b->type && a->sensor == b->sensor &&
           a->walks == b->walks && a->layer == b->layer && a->mask == b->mask &&
           a->group == b->group && vec_equal(a->one_way, b->one_way);
}

static bool has_same_field(const Traits *a, const Traits *b) {
    const ForceField *first = &a->field;
    const ForceField *second = &b->field;
    return vec_equal(first->accel, second->accel) && first->pull == second->pull &&
           first->drag == second->drag && vec_equal(first->flow, second->flow) &&
           first->buoyancy == second->buoyancy;
}

static bool behaves_the_same(const Traits *a, const Traits *b) {
    return a->density == b->density && a->friction == b->friction &&
           a->gravity_scale == b->gravity_scale && a->fixed_angle == b->fixed_angle &&
           a->rolling == b->rolling && a->surface_speed == b->surface_speed &&
           a->walker.gravity == b->walker.gravity && has_same_field(a, b);
}

static uint32_t marks_for_change(const Sprite *old, const Sprite *sprite) {
    uint32_t marks = 0;
    if (!vec_equal(old->pos, sprite->pos) || old->angle != sprite->angle)
        marks |= MARK_TELEPORTED | MARK_WAKE;
    if (!collides_the_same(&old->traits, &sprite->traits))
        marks |= MARK_RESHAPED | MARK_WAKE;
    if (!vec_equal(old->vel, sprite->vel) || old->spin != sprite->spin ||
        !vec_is_zero(sprite->pending.force) || sprite->pending.torque != 0 ||
        !behaves_the_same(&old->traits, &sprite->traits))
        marks |= MARK_WAKE;
    return marks;
}

// Drops the state that the sprite's type has no use for, or that its marks have outdated.
static void normalize(Sprite *sprite) {
    const Traits *traits = &sprite->traits;
    if (sprite->marks & MARK_WAKE) {
        sprite->asleep = false;
        sprite->rest_ticks = 0;
    }
    if (traits->type != SPRITE_KINEMATIC)
        sprite->marks &= ~(uint32_t)(MARK_TO | MARK_TO_ANGLE);
    if (!(sprite->marks & MARK_TO))
        sprite->pending.to = (Vec2){0, 0};
    if (!(sprite->marks & MARK_TO_ANGLE))
        sprite->pending.to_angle = 0;
    if (traits->type != SPRITE_DYNAMIC) {
        sprite->pending.force = (Vec2){0, 0};
        sprite->pending.torque = 0;
    }
    if (traits->type != SPRITE_KINEMATIC || !traits->walks) {
        sprite->ground = 0;
        sprite->crushed = sprite->drop = false;
        sprite->pending.walked = (WalkAllowance){0};
    }
}

// Only ledges ask which way a sprite came, so a room without any keeps no note of it.
static Vec2 teleport_shift_to(const World *world, Slot slot, Vec2 pos) {
    if (slot == NO_SLOT || world->sprites.ledge_count == 0 || (world_flags(world, slot) & MARK_NEW))
        return (Vec2){0, 0};
    return vec_add(sprites_pending_input(&world->sprites, slot)->teleport_shift,
                   vec_sub(pos, world->sprites.pose[slot].pos));
}

// With `compare`, the marks that the change calls for are added to those given.
static bool put_marked(World *world, Sprite sprite, uint32_t marks, bool compare, Error *error) {
    assert(sprite.id != 0 && sprite.traits.shape);
    const uint32_t callers_marks = MARK_TO | MARK_TO_ANGLE;
    Slot slot = world_find(world, sprite.id);
    if (slot == NO_SLOT && world_sprite_count(world) >= LIMIT_SPRITES)
        return error_set(error, ERROR_LIMIT, "a room holds at most %d sprites", LIMIT_SPRITES);
    bool has_new_shape = slot == NO_SLOT || sprite.traits.shape != world_shape(world, slot);
    if (has_new_shape)
        sprite.traits.shape = shape_sharing_find(world, sprite.traits.shape);
    TraitsRef traits_ref;
    sprite.pending.teleport_shift = teleport_shift_to(world, slot, sprite.pos);
    if (!sprites_reserve(world, &sprite, slot == NO_SLOT) || !undo_log_reserve_sprite(world) ||
        !traits_ref_acquire(world->heap, &world->sprites.profiles, &sprite.traits, &traits_ref))
        return error_out_of_memory(error);
    if (slot == NO_SLOT) {
        slot = sprites_claim(&world->sprites, sprite.id);
        undo_log_add(world, EDIT_SPRITE_ADDED, slot);
        marks |= MARK_NEW | MARK_WAKE;
    } else {
        Sprite old = world_sprite(world, slot);
        undo_log_add_sprite(world, EDIT_SPRITE_CHANGED, slot, &old);
        marks |= (old.marks & ~callers_marks) | (compare ? marks_for_change(&old, &sprite) : 0);
    }
    // A new sprite is the same however many calls it took to make.
    if (marks & MARK_NEW)
        marks = MARK_NEW | MARK_WAKE;
    sprite.marks = (sprite.marks & callers_marks) | marks;
    normalize(&sprite);

    sprites_write(world, slot, &sprite, traits_ref);
    if (has_new_shape)
        shape_sharing_note(world, slot);
    return true;
}

static bool change_settings(World *world, WorldSettings settings, Error *error) {
    if (!undo_log_reserve(world) ||
        !array_push(world->heap, &world->undo_log.settings, world->settings))
        return error_out_of_memory(error);
    undo_log_add(world, EDIT_SETTINGS_CHANGED, 0);
    world->settings = settings;
    return true;
}

static bool all_or_nothing(World *world, Savepoint start, bool done) {
    if (!done)
        world_rollback(world, start);
    return done;
}

// Call it before a sprite is removed, or replaced by one without a field.
static bool note_lost_field(World *world, Slot slot, Error *error) {
    WorldSettings settings = world->settings;
    settings.field_lost = true;
    return world->settings.field_lost || slot == NO_SLOT ||
           !world_profile(world, slot)->has_field || change_settings(world, settings, error);
}

bool world_put(World *world, const Sprite *sprite, Error *error) {
    Sprite adapted = *sprite;
    if (!traits_adapt_shape(world->heap, &adapted.traits, world->settings.rules))
        return error_out_of_memory(error);
    Savepoint start = world_savepoint(world);
    bool may_lose_field = world->sprites.profiles.field_count > 0 && !sprite->traits.has_field;
    bool put = (!may_lose_field || note_lost_field(world, world_find(world, sprite->id), error)) &&
               put_marked(world, adapted, 0, true, error);
    shape_release(adapted.traits.shape);
    return all_or_nothing(world, start, put);
}

bool world_put_with_marks(World *world, const Sprite *sprite, uint32_t marks, Error *error) {
    return put_marked(world, *sprite, marks, false, error);
}

bool world_set_target(World *world, Slot slot, Vec2 to, double to_angle, Error *error) {
    Sprites *sprites = &world->sprites;
    UndoLog *undo_log = &world->undo_log;
    KinematicTarget target = {MARK_TO | MARK_TO_ANGLE, to, to_angle};
    if (!array_reserve(world->heap, &sprites->pending, sprites->pending.count + 1) ||
        !undo_log_reserve(world) || !array_push(world->heap, &undo_log->targets, target))
        return error_out_of_memory(error);
    undo_log_add(world, EDIT_TARGET_SET, slot);
    sprites_swap_target(sprites, slot, &undo_log->targets.items[undo_log->targets.count - 1]);
    return true;
}

static bool mark_ends(World *world, const Joint *joint, uint32_t marks, Error *error) {
    return put_marked(world, world_sprite(world, world_find(world, joint->a)), marks, true,
                      error) &&
           put_marked(world, world_sprite(world, world_find(world, joint->b)), marks, true, error);
}

static bool remove_joint(World *world, Joint joint, uint32_t marks, Error *error) {
    if (!mark_ends(world, &joint, marks, error))
        return false;
    if (!undo_log_reserve(world) || !array_push(world->heap, &world->undo_log.joints, joint))
        return error_out_of_memory(error);
    undo_log_add(world, EDIT_JOINT_REMOVED, joint.id);
    joints_erase(world, joint.id);
    return true;
}

static bool add_joint(World *world, const Joint *joint, uint32_t marks, Error *error) {
    if (world_joint_count(world) >= LIMIT_JOINTS)
        return error_set(error, ERROR_LIMIT, "a room holds at most %d joints", LIMIT_JOINTS);
    if (!mark_ends(world, joint, marks, error))
        return false;
    if (!undo_log_reserve(world) || !joints_reserve(world))
        return error_out_of_memory(error);
    undo_log_add(world, EDIT_JOINT_ADDED, joint->id);
    joints_add(world, joint);
    return true;
}

bool world_put_joint(World *world, const Joint *joint, Error *error) {
    assert(joint->id != 0 && joint->a != joint->b);
    const Joint wanted = *joint;
    const Joint *old = world_joint(world, joint->id);
    bool same_pair =
        old && old->a == joint->a && old->b == joint->b && old->collide == joint->collide;
    uint32_t marks = same_pair ? MARK_WAKE : MARK_WAKE | MARK_RESHAPED;
    Savepoint start = world_savepoint(world);
    bool done = (!old || remove_joint(world, *old, marks, error)) &&
                add_joint(world, &wanted, marks, error);
    return all_or_nothing(world, start, done);
}

bool world_remove_joint(World *world, uint32_t id, Error *error) {
    const Joint *joint = world_joint(world, id);
    Savepoint start = world_savepoint(world);
    bool done = !joint || remove_joint(world, *joint, MARK_WAKE | MARK_RESHAPED, error);
    return all_or_nothing(world, start, done);
}

static bool remove_sprite(World *world, Slot slot, Error *error) {
    while (world->sprites.links[slot].first_joint != 0)
        if (!world_remove_joint(world, world->sprites.links[slot].first_joint, error))
            return false;
    if (!undo_log_reserve_sprite(world))
        return error_out_of_memory(error);
    Sprite old = world_sprite(world, slot);
    undo_log_add_sprite(world, EDIT_SPRITE_REMOVED, slot, &old);
    sprites_erase(&world->sprites, slot);
    return true;
}

bool world_remove(World *world, Slot slot, Error *error) {
    assert(world_id(world, slot) != 0);
    Savepoint start = world_savepoint(world);
    return all_or_nothing(world, start,
                          note_lost_field(world, slot, error) && remove_sprite(world, slot, error));
}

bool world_set_gravity(World *world, Vec2 gravity, Error *error) {
    WorldSettings settings = world->settings;
    settings.gravity = gravity;
    settings.gravity_changed = true;
    return vec_equal(gravity, world->settings.gravity) || change_settings(world, settings, error);
}

bool world_set_substeps(World *world, uint32_t substeps, Error *error) {
    WorldSettings settings = world->settings;
    settings.substeps = substeps;
    settings.gravity_changed = true;
    return substeps == world->settings.substeps || change_settings(world, settings, error);
}

Savepoint world_savepoint(const World *world) {
    return world->undo_log.edits.count;
}

void world_rollback(World *world, Savepoint savepoint) {
    assert(savepoint <= world->undo_log.edits.count);
    undo_log_roll_back(world, savepoint);
}

void world_commit(World *world) {
    undo_log_clear(world);
    world_validate(world);
}
