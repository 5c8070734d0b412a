// The World struct is copied whole, and then each pointer in it is replaced: by a copy of its block
// if that holds state or a cache, or by nothing if it is a tick's working memory. So a new number
// in a World needs no change here, and a new pointer needs one line. Without that line two worlds
// would own one block, which tests/unit/sim/test_clone.c notices.
#include "world/clone.h"

#include "world/state.h"
#include "world/store/read.h"
#include "world/world.h"

#include <assert.h>
#include <string.h>

// After a failure every pointer is still replaced, so that the clone can be destroyed.
typedef struct Cloning {
    Heap *heap;
    bool failed;
} Cloning;

// Replaces the block with one of the same size, of which the first `used_bytes` are copied.
static void own_part(Cloning *cloning, void *block_address, size_t used_bytes) {
    void *block;
    memcpy((void *)&block, block_address, sizeof block);
    if (!block)
        return;
    size_t bytes = heap_block_bytes(block);
    void *copy = cloning->failed ? NULL : heap_resize(cloning->heap, NULL, 1, bytes);
    if (copy)
        memcpy(copy, block, used_bytes < bytes ? used_bytes : bytes);
    cloning->failed = !copy;
    memcpy(block_address, (void *)&copy, sizeof copy);
}

#define OWN(cloning, block) own_part(cloning, (void *)&(block), SIZE_MAX)
#define OWN_ARRAY(cloning, array)                                                                  \
    own_part(cloning, (void *)&(array).items, (array).count * sizeof *(array).items)
#define FORGET(member) memset(&(member), 0, sizeof(member))

static void own_sprites(Cloning *cloning, Sprites *sprites) {
#define X(Type, name) OWN(cloning, sprites->name);
    SPRITE_COLUMNS(X)
#undef X
#define X(name) own_part(cloning, (void *)&sprites->name.slots, sprites->name.count * sizeof(Slot));
    SPRITE_LISTS(X)
#undef X
    OWN(cloning, sprites->movable);
    OWN_ARRAY(cloning, sprites->profiles.all);
    OWN(cloning, sprites->profiles.by_hash.entries);
    OWN_ARRAY(cloning, sprites->lifetimes.all);
    OWN(cloning, sprites->lifetimes.index_by_id.entries);
    OWN_ARRAY(cloning, sprites->pending);
    OWN(cloning, sprites->slot_by_id.entries);
    OWN_ARRAY(cloning, sprites->by_id);
}

static void own_joints(Cloning *cloning, Joints *joints) {
    OWN_ARRAY(cloning, joints->records);
    OWN(cloning, joints->index_by_id.entries);
    OWN(cloning, joints->exempt_pairs.entries);
    OWN_ARRAY(cloning, joints->by_id);
}

static void own_contacts(Cloning *cloning, Contacts *contacts) {
    OWN_ARRAY(cloning, contacts->list);
    OWN_ARRAY(cloning, contacts->manifolds);
    OWN_ARRAY(cloning, contacts->supply.free);
    OWN_ARRAY(cloning, contacts->anchored);
    for (size_t i = 0; i < COUNT_OF(contacts->spares); i++) {
        contacts->spares[i].count = 0;
        OWN_ARRAY(cloning, contacts->spares[i]);
    }
    FORGET(contacts->blocks);
    cloning->failed |= !array_push(cloning->heap, &contacts->blocks, (ContactBlock){0});
    FORGET(contacts->touches);
    FORGET(contacts->touch_order);
    FORGET(contacts->changes);
    // As in a world from a snapshot, there is no last tick to report on.
    contacts->skipped_last_tick = true;
}

static void own_caches(Cloning *cloning, World *world) {
    BroadPhase *broad_phase = &world->broad_phase;
    OWN(cloning, broad_phase->static_tree.nodes);
    OWN(cloning, broad_phase->static_tree.values);
    OWN(cloning, broad_phase->moving_tree.nodes);
    OWN(cloning, broad_phase->moving_tree.values);
    OWN_ARRAY(cloning, broad_phase->pairs);
    FORGET(broad_phase->found);
    OWN_ARRAY(cloning, world->simd_shapes.all);
    OWN_ARRAY(cloning, world->simd_shapes.free);
}

static void forget_working_memory(World *world) {
    world->team = NULL;
    FORGET(world->undo_log);
    FORGET(world->moves);
    FORGET(world->field_links);
    FORGET(world->removals);
    FORGET(world->arena);
    FORGET(world->stage_arena);
    FORGET(world->sort_spare);
}

// The traits of the spare world's sprite with that id, or none.
static TraitsRef spare_traits(const World *spare, Slot likely, uint32_t id) {
    if (!spare)
        return (TraitsRef){0};
    Slot slot = likely < spare->sprites.capacity && world_id(spare, likely) == id
                    ? likely
                    : world_find(spare, id);
    return slot == NO_SLOT ? (TraitsRef){0} : spare->sprites.traits_ref[slot];
}

static bool can_stand_for(const Shape *own, const Shape *shape) {
    return own && own->features == shape->features && shapes_equal(own, shape);
}

// `made` has, by hash, the slots of the shapes that were made for this clone. Sprites that shared a
// shape must still do so, or the clone could be far larger than its world.
static Shape *own_shape(World *clone, Slot slot, Shape *spare, Map *made) {
    const Shape *shape = clone->sprites.traits_ref[slot].shape;
    if (can_stand_for(spare, shape))
        return shape_retain(spare);
    uint32_t earlier = map_get(made, shape->hash | 1);
    if (earlier != MAP_MISSING && can_stand_for(clone->sprites.traits_ref[earlier].shape, shape))
        return shape_retain(clone->sprites.traits_ref[earlier].shape);
    if (!map_reserve(clone->heap, made, made->count + 1))
        return NULL;
    map_put(made, shape->hash | 1, slot);
    return shape_clone(clone->heap, shape);
}

static void own_traits(Cloning *cloning, World *clone, const World *spare) {
    Map made = {0};
    for (Slot slot = 0; slot < clone->sprites.capacity; slot++) {
        uint32_t id = clone->sprites.header[slot].id;
        if (id == 0)
            continue;
        TraitsRef *ref = &clone->sprites.traits_ref[slot];
        TraitsRef old = spare_traits(spare, slot, id);
        const Blob *data = ref->data;
        ref->shape = cloning->failed ? NULL : own_shape(clone, slot, old.shape, &made);
        ref->data = ref->shape ? blob_clone(clone->heap, data, old.data) : NULL;
        cloning->failed = !ref->shape || (data && !ref->data);
    }
    map_free(&made);
}

World *world_clone(const World *world, Heap *heap, const World *spare) {
    assert(!spare || spare->heap == heap);
    World *clone = heap_resize(heap, NULL, 1, sizeof *clone);
    if (!clone)
        return NULL;
    *clone = *world;
    clone->heap = heap;
    Cloning cloning = {heap, false};
    own_sprites(&cloning, &clone->sprites);
    own_joints(&cloning, &clone->joints);
    own_contacts(&cloning, &clone->contacts);
    own_caches(&cloning, clone);
    forget_working_memory(clone);
    if (cloning.failed)
        clone->sprites.capacity = 0; // so that no trait of `world` is released
    own_traits(&cloning, clone, spare);
    if (!cloning.failed)
        return clone;
    world_destroy(clone);
    return NULL;
}
