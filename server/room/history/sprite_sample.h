// Remembering sprites as they were. The fields that seldom change are kept once, in a portrait that
// every view and the history share; each keeps only the motion for itself.
#pragma once

#include "world/world.h"

typedef struct Portrait {
    size_t references;
    Revision revision;
    Sprite sprite; // holds its shape and data; its motion is stale
} Portrait;

// One sprite at one moment.
typedef struct Sighting {
    uint32_t id;
    Portrait *portrait; // retained
    Vec2 pos;
    Motion motion;
} Sighting;

typedef ARRAY(Sighting) SightingArray;

// What has been worked out about each slot of one world. Many views look at the same sprite, and
// all but the first then find it in one place, rather than scattered over the world's arrays.
typedef struct Gallery {
    Heap *heap;
    uint64_t moment; // count it up before looking at a world that has changed; never 0 then
    ARRAY(struct Exhibit) exhibits;
} Gallery;

// The sighting is borrowed until the next call, and its portrait until the next moment. NULL if
// memory runs out.
const Sighting *gallery_sight(Gallery *gallery, const World *world, Slot slot);
// The sprite's bounding box.
Box gallery_box(Gallery *gallery, const World *world, Slot slot);
// Says that the slot will be asked about soon, so that many waits for memory overlap.
void gallery_expect(const Gallery *gallery, Slot slot);
// Leaves it usable.
void gallery_free(Gallery *gallery);

Sprite sighting_sprite(const Sighting *sighting);
// The array must have room.
void sightings_keep(SightingArray *sightings, Sighting sighting);
// As gallery_expect.
void sightings_expect(const SightingArray *sightings);
// Makes `kept` hold what `seen` borrows. Both are in id order, and `kept` must have room.
void sightings_replace(SightingArray *kept, const SightingArray *seen);
// Releases them, and keeps the array's memory.
void sightings_clear(SightingArray *sightings);
void sightings_free(SightingArray *sightings);
