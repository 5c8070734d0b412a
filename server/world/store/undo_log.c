// Editing a world, and taking edits back. Every edit first makes room and only then changes
// anything. Nothing shrinks, so undoing needs no memory.
#include "world/store/undo_log.h"

#include "base/limits.h"
#include "world/internal.h"

#include <assert.h>

static bool reserve_edit(World *world) {
    return array_reserve(world->heap, &world->journal.edits, world->journal.edits.count + 1);
}

static void record_edit(World *world, EditKind kind, uint32_t subject) {
    world->journal.edits.items[world->journal.edits.count++] = (Edit){kind, subject};
}

static bool reserve_old_sprite(World *world) {
    Journal *journal = &world->journal;
    return reserve_edit(world) &&
           array_reserve(world->heap, &journal->sprites, journal->sprites.count + 1);
}

// Hands the sprite's holding to the journal.
static const Sprite *record_sprite(World *world, EditKind kind, Slot slot) {
    OldSprite *old = &world->journal.sprites.items[world->journal.sprites.count++];
    old->sprite = world_sprite(world, slot);
    old->holding = world->sprites.holding[slot];
    old->born = world->sprites.revision[slot].born;
    record_edit(world, kind, slot);
    return &old->sprite;
}

static bool meets_the_same(const Traits *a, const Traits *b) {
    return shapes_equal(a->shape, b->shape) && a->type == b->type && a->sensor == b->sensor &&
           a->walks == b->walks && a->layer == b->layer && a->mask == b->mask &&
           vec_equal(a->one_way, b->one_way);
}

static bool behaves_the_same(const Traits *a, const Traits *b) {
    return a->density == b->density && a->friction == b->friction &&
           a->gravity_scale == b->gravity_scale && a->fixed_angle == b->fixed_angle;
}

static uint32_t marks_for_change(const Sprite *old, const Sprite *sprite) {
    uint32_t marks = 0;
    if (!vec_equal(old->pos, sprite->pos) || old->angle != sprite->angle)
        marks |= MARK_TELEPORTED | MARK_STIRRED;
    if (!meets_the_same(&old->traits, &sprite->traits))
        marks |= MARK_RESHAPED | MARK_STIRRED;
    if (!vec_equal(old->vel, sprite->vel) || old->spin != sprite->spin ||
        !vec_is_zero(sprite->orders.force) || sprite->orders.torque != 0 ||
        !behaves_the_same(&old->traits, &sprite->traits))
        marks |= MARK_STIRRED;
    return marks;
}

// Drops the state that the sprite's type has no use for, or that its marks have outdated.
static void settle(Sprite *sprite) {
    const Traits *traits = &sprite->traits;
    if (sprite->marks & MARK_STIRRED) {
        sprite->asleep = false;
        sprite->rest_ticks = 0;
    }
    if (traits->type != SPRITE_KINEMATIC)
        sprite->marks &= ~(uint32_t)(MARK_TO | MARK_TO_ANGLE);
    if (!(sprite->marks & MARK_TO))
        sprite->orders.to = (Vec2){0, 0};
    if (!(sprite->marks & MARK_TO_ANGLE))
        sprite->orders.to_angle = 0;
    if (traits->type != SPRITE_DYNAMIC) {
        sprite->orders.force = (Vec2){0, 0};
        sprite->orders.torque = 0;
    }
    if (traits->type != SPRITE_KINEMATIC || !traits->walks)
        sprite->ground = 0;
}

// Only ledges ask which way a sprite came, so a room without any keeps no note of it.
static Vec2 leap_to(const World *world, Slot slot, Vec2 pos) {
    if (slot == NO_SLOT || world->sprites.ledge_count == 0 || (world_flags(world, slot) & MARK_NEW))
        return (Vec2){0, 0};
    return vec_add(sprites_orders(&world->sprites, slot)->leap,
                   vec_sub(pos, world->sprites.pose[slot].pos));
}

static bool put_marked(World *world, Sprite sprite, uint32_t marks, Error *error) {
    const uint32_t callers_marks = MARK_TO | MARK_TO_ANGLE;
    Slot slot = world_find(world, sprite.id);
    if (slot == NO_SLOT && world_sprite_count(world) >= LIMIT_SPRITES)
        return error_set(error, ERROR_LIMIT, "a room holds at most %d sprites", LIMIT_SPRITES);
    Holding holding;
    sprite.orders.leap = leap_to(world, slot, sprite.pos);
    if (!sprites_reserve(world, &sprite, slot == NO_SLOT) || !reserve_old_sprite(world) ||
        !holding_acquire(world->heap, &world->sprites.profiles, &sprite.traits, &holding))
        return error_out_of_memory(error);
    if (slot == NO_SLOT) {
        slot = sprites_claim(&world->sprites, sprite.id);
        record_edit(world, EDIT_SPRITE_ADDED, slot);
        marks |= MARK_NEW | MARK_STIRRED;
    } else {
        const Sprite *old = record_sprite(world, EDIT_SPRITE_CHANGED, slot);
        marks |= (old->marks & ~callers_marks) | marks_for_change(old, &sprite);
    }
    // A new sprite is the same however many calls it took to make.
    if (marks & MARK_NEW)
        marks = MARK_NEW | MARK_STIRRED;
    sprite.marks = (sprite.marks & callers_marks) | marks;
    settle(&sprite);

    sprites_write(&world->sprites, slot, &sprite, holding);
    return true;
}

bool world_put(World *world, const Sprite *sprite, Error *error) {
    return put_marked(world, *sprite, 0, error);
}

bool world_is_kinematic(const World *world, Slot slot) {
    return !(world_flags(world, slot) & (IS_STATIC | IS_DYNAMIC));
}

bool world_aim(World *world, Slot slot, Vec2 to, double to_angle, Error *error) {
    Sprites *sprites = &world->sprites;
    Journal *journal = &world->journal;
    Aim aim = {MARK_TO | MARK_TO_ANGLE, to, to_angle};
    if (!array_reserve(world->heap, &sprites->orders, sprites->orders.count + 1) ||
        !reserve_edit(world) || !array_push(world->heap, &journal->aims, aim))
        return error_out_of_memory(error);
    record_edit(world, EDIT_SPRITE_AIMED, slot);
    sprites_swap_aim(sprites, slot, &journal->aims.items[journal->aims.count - 1]);
    return true;
}

static bool mark_ends(World *world, const Joint *joint, uint32_t marks, Error *error) {
    return put_marked(world, world_sprite(world, world_find(world, joint->a)), marks, error) &&
           put_marked(world, world_sprite(world, world_find(world, joint->b)), marks, error);
}

static bool remove_joint(World *world, Joint joint, uint32_t marks, Error *error) {
    if (!mark_ends(world, &joint, marks, error))
        return false;
    if (!reserve_edit(world) || !array_push(world->heap, &world->journal.joints, joint))
        return error_out_of_memory(error);
    record_edit(world, EDIT_JOINT_REMOVED, joint.id);
    joints_erase(world, joint.id);
    return true;
}

static bool add_joint(World *world, const Joint *joint, uint32_t marks, Error *error) {
    if (world_joint_count(world) >= LIMIT_JOINTS)
        return error_set(error, ERROR_LIMIT, "a room holds at most %d joints", LIMIT_JOINTS);
    if (!mark_ends(world, joint, marks, error))
        return false;
    if (!reserve_edit(world) || !joints_reserve(world))
        return error_out_of_memory(error);
    record_edit(world, EDIT_JOINT_ADDED, joint->id);
    joints_add(world, joint);
    return true;
}

static bool all_or_nothing(World *world, Savepoint start, bool done) {
    if (!done)
        world_rollback(world, start);
    return done;
}

bool world_put_joint(World *world, const Joint *joint, Error *error) {
    const Joint wanted = *joint;
    const Joint *old = world_joint(world, joint->id);
    bool same_pair =
        old && old->a == joint->a && old->b == joint->b && old->collide == joint->collide;
    uint32_t marks = same_pair ? MARK_STIRRED : MARK_STIRRED | MARK_RESHAPED;
    Savepoint start = world_savepoint(world);
    bool done = (!old || remove_joint(world, *old, marks, error)) &&
                add_joint(world, &wanted, marks, error);
    return all_or_nothing(world, start, done);
}

bool world_remove_joint(World *world, uint32_t id, Error *error) {
    const Joint *joint = world_joint(world, id);
    Savepoint start = world_savepoint(world);
    bool done = !joint || remove_joint(world, *joint, MARK_STIRRED | MARK_RESHAPED, error);
    return all_or_nothing(world, start, done);
}

static bool remove_sprite(World *world, Slot slot, Error *error) {
    while (world->sprites.links[slot].first_joint != 0)
        if (!world_remove_joint(world, world->sprites.links[slot].first_joint, error))
            return false;
    if (!reserve_old_sprite(world))
        return error_out_of_memory(error);
    record_sprite(world, EDIT_SPRITE_REMOVED, slot);
    sprites_erase(&world->sprites, slot);
    return true;
}

bool world_remove(World *world, Slot slot, Error *error) {
    Savepoint start = world_savepoint(world);
    return all_or_nothing(world, start, remove_sprite(world, slot, error));
}

bool world_set_gravity(World *world, Vec2 gravity, Error *error) {
    if (vec_equal(gravity, world->settings.gravity))
        return true;
    if (!reserve_edit(world) || !array_push(world->heap, &world->journal.settings, world->settings))
        return error_out_of_memory(error);
    record_edit(world, EDIT_SETTINGS_CHANGED, 0);
    world->settings.gravity = gravity;
    world->settings.gravity_changed = true;
    return true;
}

Savepoint world_savepoint(const World *world) {
    return world->journal.edits.count;
}

static void restore_sprite(World *world, Slot slot, bool was_removed) {
    Sprites *sprites = &world->sprites;
    const OldSprite *old = &world->journal.sprites.items[--world->journal.sprites.count];
    if (was_removed) {
        Slot claimed = sprites_claim(sprites, old->sprite.id);
        assert(claimed == slot);
        sprites->revision[claimed].born = old->born;
    } else {
        holding_release(&sprites->profiles, &sprites->holding[slot]);
    }
    sprites_write(sprites, slot, &old->sprite, old->holding);
}

static void undo(World *world, Edit edit) {
    Journal *journal = &world->journal;
    switch (edit.kind) {
    case EDIT_SPRITE_ADDED:
        holding_release(&world->sprites.profiles, &world->sprites.holding[edit.subject]);
        sprites_erase(&world->sprites, edit.subject);
        break;
    case EDIT_SPRITE_CHANGED:
    case EDIT_SPRITE_REMOVED:
        restore_sprite(world, edit.subject, edit.kind == EDIT_SPRITE_REMOVED);
        break;
    case EDIT_SPRITE_AIMED:
        sprites_swap_aim(&world->sprites, edit.subject,
                         &journal->aims.items[--journal->aims.count]);
        break;
    case EDIT_JOINT_ADDED:
        joints_erase(world, edit.subject);
        break;
    case EDIT_JOINT_REMOVED:
        joints_add(world, &journal->joints.items[--journal->joints.count]);
        break;
    case EDIT_SETTINGS_CHANGED:
        world->settings = journal->settings.items[--journal->settings.count];
        break;
    }
}

void world_rollback(World *world, Savepoint savepoint) {
    Journal *journal = &world->journal;
    while (journal->edits.count > savepoint)
        undo(world, journal->edits.items[--journal->edits.count]);
}

void world_commit(World *world) {
    Journal *journal = &world->journal;
    for (size_t i = 0; i < journal->sprites.count; i++)
        holding_release(&world->sprites.profiles, &journal->sprites.items[i].holding);
    journal->edits.count = 0;
    journal->sprites.count = 0;
    journal->aims.count = 0;
    journal->joints.count = 0;
    journal->settings.count = 0;
}

void journal_free(World *world) {
    world_commit(world);
    array_free(&world->journal.edits);
    array_free(&world->journal.sprites);
    array_free(&world->journal.aims);
    array_free(&world->journal.joints);
    array_free(&world->journal.settings);
}
