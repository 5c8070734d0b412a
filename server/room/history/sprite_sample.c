#include "room/history/sprite_sample.h"

#include <string.h>

enum {
    CACHE_LINE_BYTES = 64,
};

typedef struct Exhibit {
    uint64_t boxed_moment, sighted_moment;
    Box box;
    Sighting sighting;
} Exhibit;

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

// NULL if memory runs out.
static Exhibit *exhibit_of(Gallery *gallery, Slot slot) {
    if (slot >= gallery->exhibits.count) {
        if (!array_reserve(gallery->heap, &gallery->exhibits, (size_t)slot + 1))
            return NULL;
        while (gallery->exhibits.count <= slot)
            gallery->exhibits.items[gallery->exhibits.count++] = (Exhibit){0};
    }
    return &gallery->exhibits.items[slot];
}

const Sighting *gallery_sight(Gallery *gallery, const World *world, Slot slot) {
    Exhibit *exhibit = exhibit_of(gallery, slot);
    if (!exhibit)
        return NULL;
    if (exhibit->sighted_moment == gallery->moment)
        return &exhibit->sighting;
    Portrait *portrait = exhibit->sighting.portrait;
    if (!portrait || !portrait_is_current(portrait, world, slot)) {
        portrait = portrait_create(world, slot, gallery->heap);
        if (!portrait)
            return NULL;
        portrait_release(exhibit->sighting.portrait);
    }
    exhibit->sighted_moment = gallery->moment;
    exhibit->sighting = (Sighting){world_id(world, slot), portrait, world_pose(world, slot).pos,
                                   world_motion(world, slot)};
    return &exhibit->sighting;
}

// A turned box overstates a round shape, whose bounding circle then does better.
static Box box_of(const World *world, Slot slot) {
    const Shape *shape = world_shape(world, slot);
    Pose pose = world_pose(world, slot);
    Box turned = box_placed(shape->bounds, pose);
    Box round = box_around(pose.pos, (Vec2){shape->reach, shape->reach});
    return (Box){{real_max(turned.min.x, round.min.x), real_max(turned.min.y, round.min.y)},
                 {real_min(turned.max.x, round.max.x), real_min(turned.max.y, round.max.y)}};
}

Box gallery_box(Gallery *gallery, const World *world, Slot slot) {
    Exhibit *exhibit = exhibit_of(gallery, slot);
    if (!exhibit)
        return box_of(world, slot);
    if (exhibit->boxed_moment != gallery->moment)
        exhibit->box = box_of(world, slot);
    exhibit->boxed_moment = gallery->moment;
    return exhibit->box;
}

static void prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

void gallery_expect(const Gallery *gallery, Slot slot) {
    if (slot < gallery->exhibits.count)
        prefetch(&gallery->exhibits.items[slot], sizeof(Exhibit));
}

void gallery_free(Gallery *gallery) {
    for (size_t i = 0; i < gallery->exhibits.count; i++)
        portrait_release(gallery->exhibits.items[i].sighting.portrait);
    array_free(&gallery->exhibits);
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

void sightings_expect(const SightingArray *sightings) {
    // In a longer array, the processor sees for itself what is coming.
    const size_t most = 64;
    prefetch(sightings->items,
             (sightings->count < most ? sightings->count : most) * sizeof(Sighting));
}

void sightings_replace(SightingArray *kept, const SightingArray *seen) {
    // Most portraits stay, and those are not touched.
    size_t old = 0;
    for (size_t i = 0; i < seen->count; i++) {
        while (old < kept->count && kept->items[old].id < seen->items[i].id)
            portrait_release(kept->items[old++].portrait);
        if (old < kept->count && kept->items[old].portrait == seen->items[i].portrait)
            old++;
        else
            seen->items[i].portrait->references++;
    }
    while (old < kept->count)
        portrait_release(kept->items[old++].portrait);
    kept->count = seen->count;
    if (seen->count > 0)
        memcpy(kept->items, seen->items, seen->count * sizeof(Sighting));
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
