// The broad phase. Each sprite is filed in a tree under a box with room to move in. The pairs whose
// boxes meet are kept in id order from tick to tick, and only a sprite that leaves its box looks
// for its pairs again. Static sprites have a tree of their own, which so stays well packed.
#pragma once

#include "world/state.h"

void broad_phase_free(BroadPhase *broad_phase);

// Files the sprites that were edited.
void broad_phase_update_edited(World *world);
// Files a sprite that has moved, or all of them.
void broad_phase_update_proxy(World *world, Slot slot);
void broad_phase_update_moved(World *world);
// Files every sprite with no room to spare.
void broad_phase_reinsert_tight(World *world);

// Rounding to the nearest float errs by less than this share of the number.
#define FLOAT_ERROR 0x1p-23

static inline Bounds bounds_of(Box box) {
    return (Bounds){(float)(box.min.x - fabs(box.min.x) * FLOAT_ERROR),
                    (float)(box.min.y - fabs(box.min.y) * FLOAT_ERROR),
                    (float)(box.max.x + fabs(box.max.x) * FLOAT_ERROR),
                    (float)(box.max.y + fabs(box.max.y) * FLOAT_ERROR)};
}

static inline TreeEntry proxy_entry(const World *world, Slot slot) {
    const Traits *traits = world_profile(world, slot);
    // One with no layer meets nothing, which an empty mask says too; but views must still find it.
    if (traits->layer == 0)
        return (TreeEntry){world->sprites.fat_bounds[slot], UINT32_MAX, 0};
    return (TreeEntry){world->sprites.fat_bounds[slot], traits->layer, traits->mask};
}
