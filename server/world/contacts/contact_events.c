#include "world/contacts/contact_events.h"

#include "base/limits.h"
#include "geometry/overlap/overlap.h"
#include "world/contacts/contacts.h"
#include "world/contacts/ledges.h"
#include "world/contacts/pair_sweep.h"
#include "world/state.h"
#include "world/store/moves.h"
#include "world/store/read.h"

static bool add_change(const World *world, const PairOutcome *outcome, Phase phase,
                       uint32_t contact, uint32_t touch) {
    return contact_block_add_change(world->heap, outcome->block, outcome->contact->key, phase,
                                    contact, touch);
}

static bool add_end(const World *world, const PairOutcome *outcome) {
    return add_change(world, outcome, PHASE_END, NO_INDEX, NO_INDEX);
}

static Touch *touch_at(const World *world, const PairOutcome *outcome, size_t index) {
    const TouchArray *earlier = &world->contacts.touches;
    size_t number = outcome->touches[index].value;
    return number < earlier->count ? &earlier->items[number]
                                   : &outcome->block->touches.items[number - earlier->count];
}

// Found during the tick, because only then is it known where a moving map was at the touch.
static HitCell touched_cell(const World *world, const Touch *touch) {
    if (world_flags(world, touch->a) & world_flags(world, touch->b) & IS_CONVEX)
        return (HitCell){0};
    Slot map = world_shape(world, touch->a)->def.kind == SHAPE_TILES ? touch->a : touch->b;
    return tile_hit_cell(world_shape(world, map), moves_pose_at(world, map, touch->hit.fraction),
                         touch->hit.point,
                         map == touch->a ? vec_neg(touch->hit.normal) : touch->hit.normal);
}

// Touches with no bounce between them are one contact.
static bool report_touches(World *world, const PairOutcome *outcome) {
    ContactBlock *block = outcome->block;
    Contact *contact = outcome->contact;
    for (size_t i = 0; i < outcome->touch_count; i++)
        if (touch_at(world, outcome, i)->lasting)
            contact->flags |= CONTACT_TOUCHING;
    bool touching = contact->flags & CONTACT_TOUCHING;
    bool open = outcome->was_touching;
    Touch *first = NULL;
    bool bounced = false;
    for (size_t i = 0; i < outcome->touch_count; i++) {
        Touch *touch = touch_at(world, outcome, i);
        bool had_left = first ? bounced : !touching && touch->bounced;
        if (open && had_left && !add_end(world, outcome))
            return false;
        if (!open || had_left) {
            first = touch;
            touch->cell = touched_cell(world, touch);
            if (!add_change(world, outcome, PHASE_BEGIN, NO_INDEX, outcome->touches[i].value))
                return false;
        } else if (touch->has_impulse) {
            *(first ? &first->impulse : &contact->impulse) += touch->impulse;
        }
        open = true;
        bounced = touch->bounced;
    }
    if (first && touching) {
        block->changes.items[block->changes.count - 1].value = outcome->index;
        contact->flags |= CONTACT_BEGAN;
    } else if (first && (contact->flags & CONTACT_HAS_IMPULSE)) {
        first->impulse += contact->impulse;
    }
    return touching || add_end(world, outcome);
}

// Where two sprites meet that only come within the solver's margin, and so give a sweep no hit.
static Hit nearest_approach(const World *world, Slot a, Pose before_a, Slot b, Pose before_b) {
    double margin = real_min(sprite_clearance(world, a), sprite_clearance(world, b));
    const Shape *shape_a = world_shape(world, a);
    const Shape *shape_b = world_shape(world, b);
    Overlap touch = {0};
    if (shapes_touch(shape_a, before_a, shape_b, before_b, margin, &touch))
        return (Hit){0, touch.normal, touch.points[0]};
    shapes_touch(shape_a, world_pose(world, a), shape_b, world_pose(world, b), margin, &touch);
    return (Hit){1, touch.normal, touch.points[0]};
}

// Whether a sprite's way can be told from its start and from what it is after the tick, and nothing
// in the tick depends on when it is touched.
static bool can_defer(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return world->settings.rules->hastens_sweeps &&
           (world_flags(world, slot) & (IS_CONVEX | IS_LEDGE | IS_WALKER)) == IS_CONVEX &&
           (!move || move->bounces == 0) && !world_profile(world, slot)->fragile &&
           fabs(world->sprites.motion[slot].angle) <= LIMIT_COORDINATE &&
           lifetimes_get(&world->sprites.lifetimes, world_id(world, slot)) == 0;
}

static TouchStart start_of(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return (TouchStart){world_pose_before(world, slot).pos,
                        move ? move->motion.angle : world->sprites.motion[slot].angle};
}

const Hit *touch_hit(const World *world, Touch *touch) {
    if (!touch->is_deferred)
        return &touch->hit;
    const Slot slots[] = {touch->a, touch->b};
    Pose before[2];
    Path paths[2];
    for (int i = 0; i < 2; i++) {
        double angle = touch->starts[i].angle;
        Vec2 pivot = world->sprites.mass_data[slots[i]].pivot;
        before[i] = pose_of(touch->starts[i].pos, angle);
        Vec2 start = pose_apply(before[i], pivot);
        paths[i] =
            (Path){pivot, start, vec_sub(pose_apply(world_pose(world, slots[i]), pivot), start),
                   angle, world->sprites.motion[slots[i]].angle - angle};
    }
    touch->is_deferred = false;
    if (!ledges_sweep(world, touch->a, &paths[0], touch->b, &paths[1], &touch->hit))
        touch->hit = nearest_approach(world, touch->a, before[0], touch->b, before[1]);
    return &touch->hit;
}

// A walker records its own touches along the path that it really took. A straight sweep between its
// two poses would cut through corners.
static bool is_left_to_walker(const World *world, Slot a, Slot b) {
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    uint32_t other = world_flags(world, world_flags(world, a) & IS_WALKER ? b : a);
    return (flags & (IS_WALKER | IS_SENSOR)) == IS_WALKER &&
           ((other & (IS_WALKER | IS_LEDGE)) || !(other & IS_SWEPT));
}

static bool meet_during_tick(const World *world, const PairOutcome *outcome, uint32_t flags,
                             Hit *hit) {
    Slot a = outcome->contact->a;
    Slot b = outcome->contact->b;
    return (flags & IS_LEDGE) && !pair_is_solid(flags)
               ? ledges_meet(world, a, b, outcome->was_passing, hit)
               : sprites_first_touch(world, a, b, hit);
}

// Looks for the first touch of a pair that is not in contact at both ends of the tick, if its
// report needs one.
static bool find_first_touch(const World *world, const PairOutcome *outcome, Touch *touch) {
    const Contact *contact = outcome->contact;
    Slot a = contact->a;
    Slot b = contact->b;
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    bool swept = flags & IS_SWEPT;
    *touch = (Touch){.a = a, .b = b, .has_toi = swept, .has_impulse = pair_is_solid(flags)};
    bool has_impulse = (contact->flags & CONTACT_HAS_IMPULSE) && contact->impulse > 0;
    if (!outcome->was_touching && (contact->flags & CONTACT_TOUCHING ? swept : has_impulse)) {
        touch->is_deferred = swept && can_defer(world, a) && can_defer(world, b);
        if (touch->is_deferred) {
            touch->starts[0] = start_of(world, a);
            touch->starts[1] = start_of(world, b);
        } else if (!swept || !meet_during_tick(world, outcome, flags, &touch->hit)) {
            touch->hit = nearest_approach(world, a, world_pose_before(world, a), b,
                                          world_pose_before(world, b));
        }
        return true;
    }
    if (!swept || pair_is_solid(flags) || is_left_to_walker(world, a, b) ||
        !world_pair_meets(world, a, b))
        return false;
    if (!outcome->was_touching)
        return meet_during_tick(world, outcome, flags, &touch->hit);
    // A teleport that parts the two ends their contact, and what they meet after it is a new one.
    touch->bounced = true;
    return (flags & MARK_TELEPORTED) &&
           !shapes_overlap(world_shape(world, a), world_pose_before(world, a),
                           world_shape(world, b), world_pose_before(world, b)) &&
           meet_during_tick(world, outcome, flags, &touch->hit);
}

bool contact_events_add(World *world, const PairOutcome *outcome) {
    ContactBlock *block = outcome->block;
    Contact *contact = outcome->contact;
    if (outcome->touch_count > 0)
        return report_touches(world, outcome);
    bool touching = contact->flags & CONTACT_TOUCHING;
    if (outcome->was_touching && touching)
        return true;
    Touch touch;
    if (find_first_touch(world, outcome, &touch)) {
        PairOutcome touched = *outcome;
        touched.touches = &(Keyed){
            contact->key, (uint32_t)(world->contacts.touches.count + block->touches.count), 0};
        touched.touch_count = 1;
        return array_push(world->heap, &block->touches, touch) && report_touches(world, &touched);
    }
    if (!touching)
        return !outcome->was_touching || add_end(world, outcome);
    contact->flags |= CONTACT_BEGAN;
    return add_change(world, outcome, PHASE_BEGIN, outcome->index, NO_INDEX);
}
