// The sprites of a world, split by use over arrays that are indexed by slot.
#pragma once

#include "world/store/sprite_columns.h"

void sprites_free(Sprites *sprites);
// Reserves memory for one more sprite, and for its pending input.
bool sprites_reserve(World *world, const Sprite *sprite, bool is_new);

// Takes the slot that was freed last, so that undoing a removal brings back the same one.
Slot sprites_claim(Sprites *sprites, uint32_t id);
// These two leave releasing the sprite's old TraitsRef to the caller.
void sprites_write(World *world, Slot slot, const Sprite *sprite, TraitsRef traits_ref);
void sprites_erase(Sprites *sprites, Slot slot);

// Trades the sprite's target for this one. Its pending input must have been reserved.
void sprites_swap_target(Sprites *sprites, Slot slot, KinematicTarget *target);

// Adds marks, which must include MARK_WAKE, outside the undo log. It needs no memory.
void sprites_mark(Sprites *sprites, Slot slot, uint32_t marks);
void sprites_set_asleep(Sprites *sprites, Slot slot, bool asleep);
// The hash that the sprite has now, worked out afresh.
uint64_t sprites_hash_of(const Sprites *sprites, Slot slot);
// Brings the sprite's own hash up to date, and returns what must be added to the sprites' hash.
uint64_t sprite_rehash(const Sprites *sprites, Slot slot);
// Clears every mark and all pending input, once a tick has consumed them.
void sprites_clear_marks(Sprites *sprites);
const PendingInput *sprites_pending_input(const Sprites *sprites, Slot slot);

// `travel` is at least how far any point of the sprite has gone since its proxy was last updated.
static inline void sprites_add_travel(Sprites *sprites, Slot slot, Vec2 shift, double turn) {
    const MassData *mass_data = &sprites->mass_data[slot];
    double radius = mass_data->turn_radius + fabs(mass_data->pivot.x) + fabs(mass_data->pivot.y);
    double travel = sprites->travel[slot] + fabs(shift.x) + fabs(shift.y) + fabs(turn) * radius;
    sprites->travel[slot] = (float)(travel * (1 + 0x1p-23));
}

static inline void sprites_add_to_list(Sprites *sprites, SlotList *list, uint32_t flag, Slot slot) {
    if (sprites->header[slot].flags & flag)
        return;
    sprites->header[slot].flags |= flag;
    list->slots[list->count++] = slot;
}
