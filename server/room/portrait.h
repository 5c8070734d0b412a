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

// The latest portrait made for each slot of one world.
typedef ARRAY(Portrait *) Gallery;

// The portrait is only borrowed. False if memory runs out.
bool gallery_sight(Gallery *gallery, const World *world, Slot slot, Heap *heap, Sighting *sighting);
void gallery_free(Gallery *gallery);

Sprite sighting_sprite(const Sighting *sighting);
// The array must have room.
void sightings_keep(SightingArray *sightings, Sighting sighting);
// Releases them, and keeps the array's memory.
void sightings_clear(SightingArray *sightings);
void sightings_free(SightingArray *sightings);
