#include "world/store/undo_log.h"

#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/sprites.h"

#include <assert.h>
#include <string.h>

_Static_assert(offsetof(Sprite, traits) + sizeof(Traits) == sizeof(Sprite), "the traits are last");

bool undo_log_reserve(World *world) {
    return array_reserve(world->heap, &world->undo_log.edits, world->undo_log.edits.count + 1);
}

void undo_log_add(World *world, EditKind kind, uint32_t subject) {
    assert(world->undo_log.edits.count < world->undo_log.edits.capacity);
    world->undo_log.edits.items[world->undo_log.edits.count++] = (Edit){kind, subject};
}

bool undo_log_reserve_sprite(World *world) {
    UndoLog *undo_log = &world->undo_log;
    return undo_log_reserve(world) &&
           array_reserve(world->heap, &undo_log->sprites, undo_log->sprites.count + 1);
}

void undo_log_add_sprite(World *world, EditKind kind, Slot slot, const Sprite *present) {
    assert(world->undo_log.sprites.count < world->undo_log.sprites.capacity);
    OldSprite *old = &world->undo_log.sprites.items[world->undo_log.sprites.count++];
    memcpy(old->state, present, sizeof old->state);
    old->traits_ref = world->sprites.traits_ref[slot];
    old->created = world->sprites.revision[slot].created;
    undo_log_add(world, kind, slot);
}

static void restore_sprite(World *world, Slot slot, bool was_removed) {
    Sprites *sprites = &world->sprites;
    const OldSprite *old = &world->undo_log.sprites.items[--world->undo_log.sprites.count];
    Sprite sprite = {.traits = traits_ref_traits(&sprites->profiles, &old->traits_ref)};
    memcpy(&sprite, old->state, sizeof old->state);
    if (was_removed) {
        Slot claimed = sprites_claim(sprites, sprite.id);
        assert(claimed == slot);
        sprites->revision[claimed].created = old->created;
    }
    // Writing compares the two shapes, so the one that goes is released only afterwards.
    TraitsRef replaced = sprites->traits_ref[slot];
    sprites_write(world, slot, &sprite, old->traits_ref);
    if (!was_removed)
        traits_ref_release(&sprites->profiles, &replaced);
}

static void undo(World *world, Edit edit) {
    UndoLog *undo_log = &world->undo_log;
    switch (edit.kind) {
    case EDIT_SPRITE_ADDED:
        traits_ref_release(&world->sprites.profiles, &world->sprites.traits_ref[edit.subject]);
        sprites_erase(&world->sprites, edit.subject);
        break;
    case EDIT_SPRITE_CHANGED:
    case EDIT_SPRITE_REMOVED:
        restore_sprite(world, edit.subject, edit.kind == EDIT_SPRITE_REMOVED);
        break;
    case EDIT_TARGET_SET:
        sprites_swap_target(&world->sprites, edit.subject,
                            &undo_log->targets.items[--undo_log->targets.count]);
        break;
    case EDIT_JOINT_ADDED:
        joints_erase(world, edit.subject);
        break;
    case EDIT_JOINT_REMOVED:
        joints_add(world, &undo_log->joints.items[--undo_log->joints.count]);
        break;
    case EDIT_SETTINGS_CHANGED:
        world->settings = undo_log->settings.items[--undo_log->settings.count];
        break;
    }
}

void undo_log_roll_back(World *world, size_t edit_count) {
    UndoLog *undo_log = &world->undo_log;
    while (undo_log->edits.count > edit_count)
        undo(world, undo_log->edits.items[--undo_log->edits.count]);
}

void undo_log_clear(World *world) {
    UndoLog *undo_log = &world->undo_log;
    for (size_t i = 0; i < undo_log->sprites.count; i++)
        traits_ref_release(&world->sprites.profiles, &undo_log->sprites.items[i].traits_ref);
    undo_log->edits.count = 0;
    undo_log->sprites.count = 0;
    undo_log->targets.count = 0;
    undo_log->joints.count = 0;
    undo_log->settings.count = 0;
}

void undo_log_free(World *world) {
    undo_log_clear(world);
    array_free(&world->undo_log.edits);
    array_free(&world->undo_log.sprites);
    array_free(&world->undo_log.targets);
    array_free(&world->undo_log.joints);
    array_free(&world->undo_log.settings);
}
