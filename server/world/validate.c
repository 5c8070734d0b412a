#include "world/validate.h"

#include "geometry/trig.h"
#include "world/contacts/contacts.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/read.h"
#include "world/store/sprites.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    // A world with at most this many slots, joints and pairs is checked at every commit.
    RECORDS_PER_COMMIT = 64,
};

// Returns the failed condition's own text from the function that it is in.
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return #condition

static uint32_t count_flagged(const World *world, uint32_t flag) {
    uint32_t count = 0;
    for (Slot slot = 0; slot < world->sprites.capacity; slot++)
        count += (world_flags(world, slot) & flag) != 0;
    return count;
}

static bool list_matches_flag(const World *world, const SlotList *list, uint32_t flag) {
    for (uint32_t i = 0; i < list->count; i++)
        if (!(world_flags(world, list->slots[i]) & flag))
            return false;
    return list->count == count_flagged(world, flag);
}

static const char *check_counts(const World *world) {
    const Sprites *sprites = &world->sprites;
    REQUIRE(sprites->dynamic_count == count_flagged(world, IS_DYNAMIC));
    REQUIRE(sprites->static_count == count_flagged(world, IS_STATIC));
    REQUIRE(sprites->asleep_count == count_flagged(world, IS_ASLEEP));
    REQUIRE(sprites->walker_count == count_flagged(world, IS_WALKER));
    REQUIRE(sprites->ledge_count == count_flagged(world, IS_LEDGE));
    REQUIRE(list_matches_flag(world, &sprites->edited, IS_EDITED));
    REQUIRE(list_matches_flag(world, &sprites->pending_proxies, PROXY_PENDING));
    REQUIRE(list_matches_flag(world, &sprites->moved_proxies, PROXY_MOVED));
    REQUIRE(sprites->free.count + sprites->slot_by_id.count == sprites->capacity);
    for (uint32_t i = 0; i < sprites->free.count; i++)
        REQUIRE(world_id(world, sprites->free.slots[i]) == 0);
    REQUIRE(world->moves.all.count == 0 && count_flagged(world, IS_MOVING | IS_SWEPT) == 0);
    return NULL;
}

static const char *check_sprite(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t flags = world_flags(world, slot);
    Pose pose = sprites->pose[slot];
    Motion motion = sprites->motion[slot];
    SpriteType type = world_profile(world, slot)->type;
    REQUIRE(world_find(world, world_id(world, slot)) == slot);
    REQUIRE(isfinite(pose.pos.x + pose.pos.y + motion.angle));
    REQUIRE(isfinite(motion.vel.x + motion.vel.y + motion.spin));
    Rot rot = rot_of(motion.angle);
    REQUIRE(pose.rot.cos == rot.cos && pose.rot.sin == rot.sin);
    REQUIRE(!(flags & IS_STATIC) == (type != SPRITE_STATIC));
    REQUIRE(!(flags & IS_DYNAMIC) == (type != SPRITE_DYNAMIC));
    REQUIRE(!(flags & IS_ASLEEP) || (flags & IS_DYNAMIC));
    REQUIRE(!(flags & MARK_ALL) || (flags & IS_EDITED));
    REQUIRE(!(flags & HAS_JOINTS) == (sprites->links[slot].first_joint == 0));
    REQUIRE(sprites->links[slot].pending <= sprites->pending.count);
    bool movable = sprites->movable[slot / 64] >> slot % 64 & 1;
    REQUIRE(!(flags & (IS_STATIC | IS_DYNAMIC)) || movable == !(flags & (IS_STATIC | IS_ASLEEP)));
    REQUIRE(world_shape(world, slot)->references > 0);
    REQUIRE(sprites->status[slot].hash == sprites_hash_of(sprites, slot));
    return NULL;
}

static const char *check_proxy(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t flags = world_flags(world, slot);
    if (flags & PROXY_PENDING)
        return NULL;
    REQUIRE((flags & HAS_PROXY) && !(flags & IS_STATIC) == !(flags & HAS_STATIC_PROXY));
    const Tree *tree =
        flags & IS_STATIC ? &world->broad_phase.static_tree : &world->broad_phase.moving_tree;
    Bounds fat = sprites->fat_bounds[slot];
    REQUIRE(tree_holds(tree, sprites->proxy[slot], slot, fat));
    Vec2 centre = pose_apply(sprites->pose[slot], world_shape(world, slot)->centre);
    REQUIRE(
        box_meets((Box){{fat.min_x, fat.min_y}, {fat.max_x, fat.max_y}}, (Box){centre, centre}));
    return NULL;
}

static const char *check_sprites(const World *world) {
    uint64_t sum_of_sprite_hashes = 0;
    for (Slot slot = 0; slot < world->sprites.capacity; slot++) {
        if (world_id(world, slot) == 0)
            continue;
        const char *fault = check_sprite(world, slot);
        if (fault || (fault = check_proxy(world, slot)))
            return fault;
        sum_of_sprite_hashes += world->sprites.status[slot].hash;
    }
    REQUIRE(sum_of_sprite_hashes == world->sprites.hash);
    return NULL;
}

static const char *check_joints(const World *world) {
    const Joints *joints = &world->joints;
    uint64_t sum_of_joint_hashes = 0;
    REQUIRE(joints->index_by_id.count == joints->records.count);
    for (size_t i = 0; i < joints->records.count; i++) {
        JointRecord record = joints->records.items[i];
        REQUIRE(map_get(&joints->index_by_id, record.joint.id) == i);
        REQUIRE(world_id(world, record.slots[0]) == record.joint.a);
        REQUIRE(world_id(world, record.slots[1]) == record.joint.b);
        REQUIRE(record.joint.collide || pair_is_exempt(world, record.slots[0], record.slots[1]));
        record.hash = 0;
        record.settings_hash = joint_settings_hash(&record.joint);
        sum_of_joint_hashes += joint_record_rehash(&record);
    }
    REQUIRE(sum_of_joint_hashes == joints->hash);
    return NULL;
}

// Pairs of proxies that have moved are about to be dropped, and may name any sprite meanwhile.
static const char *check_pairs(const World *world) {
    uint64_t last_pair_key = 0;
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        Pair pair = world->broad_phase.pairs.items[i];
        if ((world_flags(world, pair.a) | world_flags(world, pair.b)) &
            (PROXY_PENDING | PROXY_MOVED))
            continue;
        REQUIRE(world_id(world, pair.a) != 0 && world_id(world, pair.a) < world_id(world, pair.b));
        uint64_t key = pair_key(world_id(world, pair.a), world_id(world, pair.b));
        REQUIRE(key > last_pair_key);
        last_pair_key = key;
    }
    return NULL;
}

static const char *check_contacts(const World *world) {
    const Contacts *contacts = &world->contacts;
    uint64_t sum_of_contact_hashes = 0;
    size_t manifolds_in_use = 0;
    for (size_t i = 0; i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        REQUIRE(i == 0 || contact[-1].key < contact->key);
        REQUIRE(!contact_is_orphan(world, contact) || world->sprites.any_removed);
        for (uint32_t at = contact->manifolds; at != NO_MANIFOLD;
             at = contacts->manifolds.items[at].next) {
            manifolds_in_use++;
            REQUIRE(at < contacts->manifolds.count &&
                    manifolds_in_use <= manifold_pool_count(contacts));
        }
        REQUIRE(contact->hash == contact_hash(contacts, contact));
        sum_of_contact_hashes += contact->hash;
    }
    REQUIRE(manifolds_in_use == manifold_pool_count(contacts));
    REQUIRE(sum_of_contact_hashes == contacts->hash);
    return NULL;
}

const char *world_find_corruption(const World *world) {
    const char *(*const checks[])(const World *) = {check_counts, check_sprites, check_joints,
                                                    check_pairs, check_contacts};
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < COUNT_OF(checks); i++)
        fault = checks[i](world);
    return fault;
}

void world_validate(World *world) {
#ifdef LEDGE_VALIDATE
    size_t records =
        world->sprites.capacity + world->joints.records.count + world->broad_phase.pairs.count;
    if (++world->commits_since_validation * RECORDS_PER_COMMIT < records)
        return;
    world->commits_since_validation = 0;
    const char *fault = world_find_corruption(world);
    if (fault) {
        fprintf(stderr, "the world is corrupt: expected %s\n", fault);
        abort();
    }
#else
    (void)world;
#endif
}
