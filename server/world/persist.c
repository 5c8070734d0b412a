#include "world/persist.h"

#include "base/limits.h"
#include "world/contacts/contacts.h"
#include "world/contacts/manifold_find.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/read.h"
#include "world/store/sprites.h"

#include <assert.h>

size_t world_stored_contact_count(const World *world) {
    return world->contacts.list.count;
}

static StoredManifold stored_of(const Manifold *manifold) {
    const float *normal = manifold->normal_impulses;

    return (StoredManifold){.part_a = manifold->part_a,
                            .part_b = manifold->part_b,
                            .passing = manifold->passing,
                            .relative_pos = manifold->found_pos,
                            .relative_cos = manifold->found_cos,
                            .relative_sin = manifold->found_sin,
                            .normal_impulses = {normal[0] + 0.0F, normal[1] + 0.0F},
                            .tangent_impulse = manifold->tangent_impulse + 0.0F,
                            .rolling_impulse = manifold->rolling_impulse + 0.0F,
                            .is_frozen = manifold->is_frozen,
                            .is_placed = manifold->is_placed,
                            .frozen_normal = {manifold->normal_x, manifold->normal_y}};
}

bool world_visit_stored(const World *world, StoredContactVisitor *visit_contact,
                        StoredManifoldVisitor *visit_manifold, void *context) {
    for (size_t i = 0; i < world->contacts.list.count; i++) {
        const Contact *contact = &world->contacts.list.items[i];
        // Manifolds lie in no order, so each would be a cache miss.
        enum {
            AHEAD = 12
        };
        if (i + AHEAD < world->contacts.list.count)
            __builtin_prefetch(&world->contacts.manifolds.items[contact[AHEAD].manifolds]);
        StoredContact stored = {(uint32_t)(contact->key >> 32), (uint32_t)contact->key,
                                contact->flags & CONTACT_TOUCHING, contact->flags & CONTACT_PASSING,
                                0};
        FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
            stored.manifold_count++;
        if (!visit_contact(context, &stored))
            return false;
        FOR_EACH_MANIFOLD (manifold, &world->contacts, contact) {
            StoredManifold stored_manifold = stored_of(manifold);
            if (!visit_manifold(context, &stored_manifold))
                return false;
        }
    }
    return true;
}

bool world_load_sprite(World *world, const Sprite *sprite, Error *error) {
    assert(world_find(world, sprite->id) == NO_SLOT);
    Sprite adapted = *sprite;
    TraitsRef traits_ref;
    bool acquired =
        traits_adapt_shape(world->heap, &adapted.traits, world->settings.rules) &&
        sprites_reserve(world, &adapted, true) &&
        traits_ref_acquire(world->heap, &world->sprites.profiles, &adapted.traits, &traits_ref);
    if (acquired)
        sprites_write(world, sprites_claim(&world->sprites, sprite->id), &adapted, traits_ref);
    shape_release(adapted.traits.shape);
    return acquired || error_out_of_memory(error);
}

bool world_load_joint(World *world, const Joint *joint, Error *error) {
    if (!joints_reserve(world))
        return error_out_of_memory(error);
    joints_add(world, joint);
    return true;
}

static Slot slot_or_first(const World *world, uint32_t id) {
    Slot slot = world_find(world, id);
    return slot == NO_SLOT ? 0 : slot;
}

bool world_load_contact(World *world, const StoredContact *stored, Error *error) {
    Contacts *contacts = &world->contacts;
    Contact contact = {.key = pair_key(stored->a, stored->b),
                       .a = slot_or_first(world, stored->a),
                       .b = slot_or_first(world, stored->b),
                       .flags = (stored->touching ? CONTACT_TOUCHING : 0) |
                                (stored->passing ? CONTACT_PASSING : 0)};
    uint64_t last_key =
        contacts->list.count > 0 ? contacts->list.items[contacts->list.count - 1].key : 0;
    if (stored->a == 0 || stored->a >= stored->b || contact.key <= last_key)
        return error_set(error, ERROR_DAMAGED, "contact %u-%u is out of order", stored->a,
                         stored->b);
    if (contacts->list.count >= LIMIT_NEAR_PAIRS)
        return error_set(error, ERROR_DAMAGED, "there are too many contacts");
    world->sprites.any_removed |= contact_is_orphan(world, &contact);
    contact.hash = contact_hash(contacts, &contact);
    contacts->hash += contact.hash;
    contacts->loaded_last = NO_MANIFOLD;
    return array_push(world->heap, &contacts->list, contact) || error_out_of_memory(error);
}

static bool fits_rules(const Rules *rules, const StoredManifold *stored) {
    double length = vec_length((Vec2){stored->frozen_normal[0], stored->frozen_normal[1]});
    if (stored->is_placed && !stored->is_frozen)
        return false;
    if (!rules->freezes_manifolds)
        return !stored->is_frozen && stored->rolling_impulse == 0;
    return isfinite(stored->rolling_impulse) && (!stored->is_frozen || fabs(length - 1) < 0x1p-16);
}

static bool is_plausible(const StoredManifold *stored) {
    double length = vec_length((Vec2){stored->relative_cos, stored->relative_sin});
    bool plausible =
        fabs(length - 1) < 0x1p-16 && vec_length(stored->relative_pos) < 8 * LIMIT_COORDINATE;
    for (int i = 0; i < 2; i++)
        plausible =
            plausible && stored->normal_impulses[i] >= 0 && isfinite(stored->normal_impulses[i]);
    return plausible && (stored->part_a | stored->part_b) >> PART_BITS == 0 &&
           isfinite(stored->tangent_impulse);
}

static bool follows(const Manifold *manifold, const Manifold *before) {
    return manifold->part_a != before->part_a ? manifold->part_a > before->part_a
                                              : manifold->part_b > before->part_b;
}

// The manifolds of a removed or reshaped sprite are kept as they are, until the next tick drops
// them.
static bool rebuild(const World *world, Contact *contact, Manifold *manifold) {
    if (!contact_is_current(world, contact))
        return true;
    uint32_t common = world_flags(world, contact->a) & world_flags(world, contact->b);
    uint32_t all = world_flags(world, contact->a) | world_flags(world, contact->b);
    if (!pair_is_solid(all) || (manifold->passing && !(all & IS_LEDGE)) ||
        (manifold->is_frozen && !(common & IS_DYNAMIC)))
        return false;
    contact->flags |= pair_roles(world, contact->a, contact->b) |
                      contact_convex_pair_flag(common, all) | CONTACT_UNEXAMINED;
    PairFrame frame = pair_frame_of(world, contact);
    return manifold_find(world, &frame, manifold);
}

bool world_load_manifold(World *world, const StoredManifold *stored, Error *error) {
    assert(world->contacts.list.count > 0);
    Contacts *contacts = &world->contacts;
    Contact *contact = &contacts->list.items[contacts->list.count - 1];
    uint32_t last = contacts->loaded_last;
    Manifold manifold = {
        .normal_impulses = {stored->normal_impulses[0], stored->normal_impulses[1]},
        .tangent_impulse = stored->tangent_impulse,
        .rolling_impulse = stored->rolling_impulse,
        .normal_x = stored->frozen_normal[0],
        .normal_y = stored->frozen_normal[1],
        .is_frozen = stored->is_frozen,
        .is_placed = stored->is_placed,
        .found_pos = stored->relative_pos,
        .found_cos = stored->relative_cos,
        .found_sin = stored->relative_sin,
        .part_a = stored->part_a,
        .part_b = stored->part_b,
        .passing = stored->passing};
    if (!is_plausible(stored) || !fits_rules(world->settings.rules, stored) ||
        (last && !follows(&manifold, &contacts->manifolds.items[last])) ||
        !rebuild(world, contact, &manifold))
        return error_set(error, ERROR_DAMAGED,
                         "contact %u-%u has a manifold that its sprites cannot have",
                         (uint32_t)(contact->key >> 32), (uint32_t)contact->key);
    uint32_t index = manifold_pool_take(world, contacts->blocks.items, error);
    if (index == NO_MANIFOLD)
        return false;
    manifold_pool_commit(contacts);
    contacts->manifolds.items[index] = manifold;
    *(last ? &contacts->manifolds.items[last].next : &contact->manifolds) = index;
    contacts->loaded_last = index;
    uint64_t hash = (last ? contact->hash : 0) + manifold_hash(&manifold, contact);
    contacts->hash += hash - contact->hash;
    contact->hash = hash;
    return true;
}
