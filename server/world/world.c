#include "world/world.h"

#include "base/hash.h"
#include "world/broad_phase/broad_phase.h"
#include "world/contacts/contacts.h"
#include "world/contacts/simd_shapes.h"
#include "world/persist.h"
#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/moves.h"
#include "world/store/read.h"
#include "world/store/sprites.h"
#include "world/store/undo_log.h"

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
    array_free(&world->field_links.all);
    removals_free(&world->removals);
    arena_free(&world->arena);
    arena_free(&world->stage_arena);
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
        settings->sleep | settings->gravity_changed << 1 | settings->field_lost << 2 |
            settings->substeps << 3,
        world->sprites.hash + world->sprites.lifetimes.hash,
        world->joints.hash,
        world->contacts.hash,
    };
    return hash_words(words, 0);
}

static bool copy_contact(void *copy, const StoredContact *contact) {
    Error error;
    return world_load_contact(copy, contact, &error);
}

static bool copy_manifold(void *copy, const StoredManifold *manifold) {
    Error error;
    return world_load_manifold(copy, manifold, &error);
}

static World *copy_with_settings(World *world, Heap *heap, WorldSettings settings) {
    World *copy = world_create(heap, settings, world->backend);
    Error error;
    bool copied = copy != NULL;
    for (Slot slot = 0; copied && slot < world->sprites.capacity; slot++) {
        if (world_id(world, slot) == 0)
            continue;
        Sprite sprite = world_sprite(world, slot);
        // Welding renumbers a shape's parts, so its manifolds must be found again.
        if (sprite.traits.shape->needs_welding && settings.rules->welds_polygons &&
            !(sprite.marks & MARK_NEW))
            sprite.marks |= MARK_RESHAPED;
        copied = world_load_sprite(copy, &sprite, &error);
    }
    for (size_t i = 0; copied && i < world->joints.records.count; i++)
        copied = world_load_joint(copy, &world->joints.records.items[i].joint, &error);
    if (copied && world_visit_stored(world, copy_contact, copy_manifold, copy))
        return copy;
    world_destroy(copy);
    return NULL;
}

World *world_copy(World *world, Heap *heap) {
    return copy_with_settings(world, heap, world->settings);
}

// The stored state is loaded into a new world, so that every cache and hash is rebuilt as the new
// rules have it. State that the new rules keep differently must be converted here.
World *world_carry_forward(World *world, const Rules *rules) {
    assert(rules->number > world->settings.rules->number);
    WorldSettings settings = world->settings;
    settings.rules = rules;
    return copy_with_settings(world, world->heap, settings);
}
