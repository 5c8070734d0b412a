#include "room/portrait.h"

static void portrait_release(Portrait *portrait) {
    if (!portrait || --portrait->references > 0)
        return;
    shape_release(portrait->sprite.traits.shape);
    blob_release(portrait->sprite.traits.data);
    heap_free(portrait);
}

static bool portrait_is_current(const Portrait *portrait, const World *world, Slot slot) {
    Revision revision = world_revision(world, slot);
    if (revision.born != portrait->revision.born || revision.edited != portrait->revision.edited)
        return false;
    const Sprite *painted = &portrait->sprite;
    if (painted->traits.type != SPRITE_DYNAMIC && !painted->traits.walks)
        return true;
    Sprite sprite = world_sprite(world, slot);
    return sprite.asleep == painted->asleep && sprite.ground == painted->ground;
}

static Portrait *portrait_create(const World *world, Slot slot, Heap *heap) {
    Portrait *portrait = heap_resize(heap, NULL, 1, sizeof *portrait);
    if (!portrait)
        return NULL;
    *portrait = (Portrait){1, world_revision(world, slot), world_sprite(world, slot)};
    shape_retain(portrait->sprite.traits.shape);
    blob_retain(portrait->sprite.traits.data);
    return portrait;
}

bool gallery_sight(Gallery *gallery, const World *world, Slot slot, Heap *heap,
                   Sighting *sighting) {
    if (!array_reserve(heap, gallery, (size_t)slot + 1))
        return false;
    while (gallery->count <= slot)
        gallery->items[gallery->count++] = NULL;
    Portrait **hung = &gallery->items[slot];
    if (!*hung || !portrait_is_current(*hung, world, slot)) {
        portrait_release(*hung);
        *hung = portrait_create(world, slot, heap);
        if (!*hung)
            return false;
    }
    *sighting = (Sighting){world_id(world, slot), *hung, world_pose(world, slot).pos,
                           world_motion(world, slot)};
    return true;
}

void gallery_free(Gallery *gallery) {
    for (size_t i = 0; i < gallery->count; i++)
        portrait_release(gallery->items[i]);
    array_free(gallery);
}

Sprite sighting_sprite(const Sighting *sighting) {
    Sprite sprite = sighting->portrait->sprite;
    sprite.pos = sighting->pos;
    sprite.angle = sighting->motion.angle;
    sprite.vel = sighting->motion.vel;
    sprite.spin = sighting->motion.spin;
    return sprite;
}

void sightings_keep(SightingArray *sightings, Sighting sighting) {
    sighting.portrait->references++;
    sightings->items[sightings->count++] = sighting;
}

void sightings_clear(SightingArray *sightings) {
    for (size_t i = 0; i < sightings->count; i++)
        portrait_release(sightings->items[i].portrait);
    sightings->count = 0;
}

void sightings_free(SightingArray *sightings) {
    sightings_clear(sightings);
    array_free(sightings);
}
