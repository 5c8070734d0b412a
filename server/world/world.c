#include "base/hash.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

#include <assert.h>

World *world_create(Heap *heap, WorldSettings settings, Backend backend) {
    assert(settings.rules);
    World *world = heap_alloc(heap, 1, sizeof(World));
    if (!world)
        return NULL;
    world->heap = heap;
    world->backend = backend;
    world->settings = settings;
    // Slot 0 always exists: a loaded contact whose sprite is gone points at it.
    Sprite any = sprite_default(1);
    if (sprites_reserve(world, &any, true) && contacts_create(heap, &world->contacts) &&
        array_reserve(heap, &world->simd_shapes.all, 1))
        return world;
    world_destroy(world);
    return NULL;
}

void world_destroy(World *world) {
    if (!world)
        return;
    undo_log_free(world);
    sprites_free(&world->sprites);
    joints_free(&world->joints);
    contacts_free(&world->contacts);
    broad_phase_free(&world->broad_phase);
    simd_shapes_free(&world->simd_shapes);
    moves_free(&world->moves);
    arena_free(&world->arena);
    array_free(&world->sort_spare);
    heap_free(world);
}

Heap *world_heap(const World *world) {
    return world->heap;
}

WorldSettings world_settings(const World *world) {
    return world->settings;
}

uint64_t world_hash(const World *world) {
    const WorldSettings *settings = &world->settings;
    const uint64_t words[] = {
        word_of_real(settings->rate),
        word_of_real(settings->gravity.x),
        word_of_real(settings->gravity.y),
        settings->sleep | settings->gravity_changed << 1,
        world->sprites.hash,
        world->joints.hash,
        world->contacts.hash,
    };
    return hash_words(words, 0);
}

size_t world_sprite_count(const World *world) {
    return world->sprites.slot_by_id.count;
}

Slot world_find(const World *world, uint32_t id) {
    return map_get(&world->sprites.slot_by_id, id);
}

Sprite world_sprite(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    return (Sprite){.id = sprites->header[slot].id,
                    .marks = sprites->header[slot].flags & MARK_ALL,
                    .pos = sprites->pose[slot].pos,
                    .angle = sprites->motion[slot].angle,
                    .vel = sprites->motion[slot].vel,
                    .spin = sprites->motion[slot].spin,
                    .ground = sprites->status[slot].ground,
                    .rest_ticks = sprites->status[slot].rest_ticks,
                    .asleep = sprites->header[slot].flags & IS_ASLEEP,
                    .pending = *sprites_pending_input(sprites, slot),
                    .traits = world_traits(world, slot)};
}

uint32_t world_id(const World *world, Slot slot) {
    return world->sprites.header[slot].id;
}

Pose world_pose(const World *world, Slot slot) {
    return world->sprites.pose[slot];
}

Shape *world_shape(const World *world, Slot slot) {
    return world->sprites.traits_ref[slot].shape;
}

Traits world_traits(const World *world, Slot slot) {
    Traits traits = *world_profile(world, slot);
    traits.shape = world->sprites.traits_ref[slot].shape;
    traits.data = world->sprites.traits_ref[slot].data;
    return traits;
}

Motion world_motion(const World *world, Slot slot) {
    return world->sprites.motion[slot];
}

Revision world_revision(const World *world, Slot slot) {
    return world->sprites.revision[slot];
}

const Slot *world_slots_by_id(World *world) {
    Sprites *sprites = &world->sprites;
    size_t count = world_sprite_count(world);
    if (sprites->by_id.count == count && sprites->by_id.items)
        return sprites->by_id.items;
    KeyedArray keyed = {0};
    bool listed = array_reserve(world->heap, &sprites->by_id, count + 1) &&
                  array_reserve(world->heap, &keyed, count + 1);
    assert(!listed || keyed.items);
    for (Slot slot = 0; listed && slot < sprites->capacity; slot++)
        if (sprites->header[slot].id != 0)
            keyed.items[keyed.count++] = (Keyed){sprites->header[slot].id, slot, 0};
    listed = listed && world_sort(world, &keyed);
    for (size_t i = 0; listed && i < keyed.count; i++)
        sprites->by_id.items[sprites->by_id.count++] = keyed.items[i].value;
    array_free(&keyed);
    return listed ? sprites->by_id.items : NULL;
}

bool world_pair_meets(const World *world, Slot a, Slot b) {
    const Traits *first = world_profile(world, a);
    const Traits *second = world_profile(world, b);
    return a != b && (first->layer & second->mask) && (second->layer & first->mask) &&
           !(world_flags(world, a) & world_flags(world, b) & IS_STATIC) &&
           !pair_is_exempt(world, a, b);
}
