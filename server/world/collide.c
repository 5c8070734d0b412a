// The collision pass at a tick's final poses. It merges three lists that are all in id order: the
// old contacts, the pairs that pass the screen, and the touches made on the way.
#include "base/limits.h"
#include "geometry/convex.h"
#include "world/ledges.h"
#include "world/phases.h"
#include "world/records.h"
#include "world/screen.h"

// No pair has this key, since its ids would be equal.
#define NO_KEY UINT64_MAX

typedef struct Pass {
    World *world;
    ContactArray *made;
    const Contact *old, *old_end;
    size_t touch;
    uint64_t touch_key;
    size_t touching_count;
    Error *error;
} Pass;

static inline uint64_t old_key(const Pass *pass) {
    return pass->old < pass->old_end ? pass->old->key : NO_KEY;
}

static void go_to_touch(Pass *pass, size_t touch) {
    const KeyedArray *order = &pass->world->contacts.touch_order;
    pass->touch = touch;
    pass->touch_key = touch < order->count ? order->items[touch].key : NO_KEY;
}

// Takes the pair's old contact and its touches, if it has any.
static inline void open_outcome(Pass *pass, Keyed pair, Outcome *outcome) {
    *outcome = (Outcome){.contact = {.key = pair.key, .a = pair.value, .b = pair.extra}};
    if (old_key(pass) == pair.key) {
        outcome->contact.manifolds = pass->old->manifolds;
        outcome->was_touching = pass->old->flags & CONTACT_TOUCHING;
        outcome->was_passing = pass->old->flags & CONTACT_PASSING;
        pass->old++;
    }
    if (pass->touch_key != pair.key)
        return;
    outcome->touches = &pass->world->contacts.touch_order.items[pass->touch];
    for (; pass->touch_key == pair.key; outcome->touch_count++)
        go_to_touch(pass, pass->touch + 1);
}

static inline bool keep(Pass *pass, const Contact *contact) {
    pass->touching_count += contact->flags & CONTACT_TOUCHING;
    return array_push(pass->world->heap, pass->made, *contact) || error_out_of_memory(pass->error);
}

static inline bool close_outcome(Pass *pass, Outcome *outcome, uint32_t flags) {
    World *world = pass->world;
    Contact *contact = &outcome->contact;
    bool touching = contact->flags & CONTACT_TOUCHING;
    bool may_have_met =
        (flags & IS_SWEPT) || ((contact->flags & CONTACT_HAS_IMPULSE) && contact->impulse > 0);
    bool eventful = touching != outcome->was_touching || outcome->touch_count > 0 ||
                    (!touching && may_have_met);
    if (eventful && !phases_report(world, outcome, (uint32_t)pass->made->count))
        return error_out_of_memory(pass->error);
    if (!(contact->flags & CONTACT_STATE) && contact->manifolds == NO_MANIFOLD)
        return true;
    contact->hash = contact_hash(&world->contacts, contact);
    return keep(pass, contact);
}

static inline void collect_impulse(World *world, Contact *contact) {
    contact->flags |= CONTACT_HAS_IMPULSE;
    contact->impulse = 0;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact) {
        contact->impulse += manifold->tick_impulse;
        manifold->tick_impulse = 0;
    }
}

// Parts that only touch are in contact if one bears on the other, and stay so within the slop.
static inline bool judge_solid(Pass *pass, Outcome *outcome) {
    World *world = pass->world;
    Contact *contact = &outcome->contact;
    collect_impulse(world, contact);
    if (!contact_update_manifolds(world, contact, pass->error))
        return false;
    double separation = INFINITY;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
        if (!manifold->passing)
            separation = real_min(separation, manifold_separation(manifold));
    bool borne = outcome->was_touching || contact->impulse > 0 || outcome->touch_count > 0;
    if (separation <
        (borne ? SLOP_SHARE : -2 * TOUCH_SHARE) * pair_size(world, contact->a, contact->b))
        contact->flags |= CONTACT_TOUCHING;
    return true;
}

static void judge_ledge(const World *world, Outcome *outcome, uint32_t flags) {
    Contact *contact = &outcome->contact;
    // A walker knows best which ledges hold it, and says so by its touches.
    bool walks = (flags & (IS_WALKER | IS_SENSOR)) == IS_WALKER;
    bool admitted =
        !walks && (outcome->was_touching ||
                   (!outcome->was_passing && ledges_admit_sprites(world, contact->a, contact->b)));
    contact->flags = admitted ? CONTACT_TOUCHING : CONTACT_PASSING;
}

static inline void judge_overlap(const World *world, Outcome *outcome, uint32_t flags,
                                 const QuickTest *test) {
    Contact *contact = &outcome->contact;
    const Pose *pose = world->sprites.pose;
    if (test_says_overlap(test)) {
        contact->flags = CONTACT_TOUCHING | CONTACT_HAS_MTV;
        test_mtv(test, contact->mtv);
    } else if (!test_says_apart(test) &&
               shapes_overlap(world_shape(world, contact->a), pose[contact->a],
                              world_shape(world, contact->b), pose[contact->b])) {
        contact->flags = CONTACT_TOUCHING;
    }
    if ((flags & IS_LEDGE) && contact->flags)
        judge_ledge(world, outcome, flags);
}

// A pair that has an old contact or a touch, but did not pass the screen.
static bool settle_apart(Pass *pass, Keyed pair, uint32_t flags) {
    Outcome outcome;
    open_outcome(pass, pair, &outcome);
    if (pair_is_solid(flags))
        collect_impulse(pass->world, &outcome.contact);
    if (!contacts_retire_manifolds(pass->world, outcome.contact.manifolds))
        return error_out_of_memory(pass->error);
    outcome.contact.manifolds = NO_MANIFOLD;
    return close_outcome(pass, &outcome, flags);
}

static bool pass_over_one(Pass *pass) {
    const World *world = pass->world;
    Keyed pair = {pass->touch_key, 0, 0};
    if (old_key(pass) <= pair.key) {
        pair = (Keyed){pass->old->key, pass->old->a, pass->old->b};
    } else {
        const Touch *touch =
            &world->contacts.touches.items[world->contacts.touch_order.items[pass->touch].value];
        pair = (Keyed){pair.key, touch->a, touch->b};
    }
    uint32_t flags = world_flags(world, pair.value) | world_flags(world, pair.extra);
    if (pair_is_active(flags))
        return settle_apart(pass, pair, flags);
    Contact idle = *pass->old++;
    idle.flags &= ~(uint32_t)(CONTACT_BEGAN | CONTACT_HAS_IMPULSE);
    return keep(pass, &idle);
}

static inline bool pass_over(Pass *pass, uint64_t key) {
    while (old_key(pass) < key || pass->touch_key < key)
        if (!pass_over_one(pass))
            return false;
    return true;
}

static inline bool settle_near(Pass *pass, Keyed pair, const QuickTest *test) {
    World *world = pass->world;
    uint32_t flags = world_flags(world, pair.value) | world_flags(world, pair.extra);
    if ((flags & HAS_JOINTS) && pair_is_exempt(world, pair.value, pair.extra))
        return true;
    if (!pass_over(pass, pair.key))
        return false;
    Outcome outcome;
    open_outcome(pass, pair, &outcome);
    if (!pair_is_solid(flags))
        judge_overlap(world, &outcome, flags, test);
    else if (!judge_solid(pass, &outcome))
        return false;
    return close_outcome(pass, &outcome, flags);
}

static bool merge(Pass *pass) {
    const KeyedArray *pairs = &pass->world->index.pairs;
    Screen screen;
    for (size_t first = 0; first < pairs->count; first += SCREEN_PAIRS) {
        size_t left = pairs->count - first;
        screen_pairs(pass->world, pairs->items + first, left < SCREEN_PAIRS ? left : SCREEN_PAIRS,
                     &screen);
        for (size_t i = 0; i < screen.count; i++)
            if (!settle_near(pass, screen.pairs[i], &screen.tests[i]))
                return false;
    }
    return pass_over(pass, NO_KEY);
}

bool contacts_collide(World *world, Error *error) {
    Contacts *contacts = &world->contacts;
    if (!outlines_refresh(world) || !world_sort(world, &contacts->touch_order))
        return error_out_of_memory(error);
    Pass pass = {.world = world,
                 .made = contacts_begin_pass(contacts),
                 .old = contacts->list.items,
                 .old_end = contacts->list.items + contacts->list.count,
                 .error = error};
    go_to_touch(&pass, 0);
    if (!merge(&pass))
        return false;
    if (pass.touching_count > LIMIT_TOUCHING_PAIRS)
        return contacts_over_limit(error);
    contacts_end_pass(contacts);
    // The ends of removed sprites came first, and stay before a namesake's begin.
    return world_sort(world, &contacts->changes) || error_out_of_memory(error);
}
