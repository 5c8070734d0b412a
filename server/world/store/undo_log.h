// What the edits since the last commit replaced, so that they can be rolled back. No array shrinks
// before a commit, so rolling back needs no memory.
#pragma once

#include "world/store/types.h"

void undo_log_free(World *world);

// Each undo_log_add needs a reserve before it, which returns false if memory runs out.
bool undo_log_reserve(World *world);
void undo_log_add(World *world, EditKind kind, uint32_t subject);
bool undo_log_reserve_sprite(World *world);
// Saves the sprite in that slot, which is `present`, and takes over its TraitsRef.
void undo_log_add_sprite(World *world, EditKind kind, Slot slot, const Sprite *present);

// Undoes the latest edits until `edit_count` are left.
void undo_log_roll_back(World *world, size_t edit_count);
// Forgets every edit, which makes them permanent.
void undo_log_clear(World *world);
