// The broad phase. Each sprite has a proxy in an AABB tree, under a fat AABB that lets it move a
// little without an update. The pairs whose fat AABBs overlap are kept in id order from tick to
// tick, and only a proxy that moved searches for its pairs again. Static sprites have a tree of
// their own, which motion therefore never degrades.
#pragma once

#include "world/state.h"

void broad_phase_free(BroadPhase *broad_phase);

// Inserts, moves or removes the proxies of the sprites that calls have edited.
void broad_phase_update_edited(World *world);
// Updates the proxy of one sprite that has moved, or of all that have.
void broad_phase_update_proxy(World *world, Slot slot);
void broad_phase_update_moved(World *world);
// The same, even if the old box still holds the sprite: its path may have become far shorter.
void broad_phase_refit_proxy(World *world, Slot slot);
// Reinserts every proxy with an unpadded AABB.
void broad_phase_reinsert_tight(World *world);

// Whether it is a body so fast that a fat AABB would not hold it in the next tick.
bool body_outruns_proxy(const World *world, Slot slot);
// Of a circle that holds the body and its clearance, as it goes straight between the ends of the
// origin's path. The body must not have bounced.
double moving_circle_radius(const World *world, const Move *move);

// Rounding to the nearest float errs by less than this share of the number.
#define FLOAT_ERROR 0x1p-23

static inline Bounds bounds_of(Box box) {
    return (Bounds){(float)(box.min.x - fabs(box.min.x) * FLOAT_ERROR),
                    (float)(box.min.y - fabs(box.min.y) * FLOAT_ERROR),
                    (float)(box.max.x + fabs(box.max.x) * FLOAT_ERROR),
                    (float)(box.max.y + fabs(box.max.y) * FLOAT_ERROR)};
}

// The box is grown to cover the rounding of its shift. The caller fills in the columns.
static inline TreeCast tree_cast_of(Box box, Vec2 shift, uint32_t mask) {
    double rounding = 4 * FLOAT_ERROR * (fabs(shift.x) + fabs(shift.y));
    return (TreeCast){bounds_of(box_grow(box, rounding)), (float)shift.x, (float)shift.y,
                      .mask = mask};
}

static inline TreeEntry proxy_entry(const World *world, Slot slot) {
    const Traits *traits = world_profile(world, slot);
    // A sprite with no layer collides with nothing, but views must still find it. So its proxy gets
    // every layer and an empty mask.
    if (traits->layer == 0)
        return (TreeEntry){world->sprites.fat_bounds[slot], UINT32_MAX, 0};
    return (TreeEntry){world->sprites.fat_bounds[slot], traits->layer, traits->mask};
}
