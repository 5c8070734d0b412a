// The joints of a world.
#pragma once

#include "base/map.h"
#include "base/sort.h"
#include "world/world.h"

// Each end of a joint is on its sprite's list. The lists link by id, so records are free to move.
typedef struct JointRecord {
    Joint joint;
    Slot slots[2];
    uint32_t next[2], previous[2];
    uint64_t hash;
} JointRecord;

typedef struct Joints {
    ARRAY(JointRecord) records;
    Map index_by_id;
    Map exempt_pairs; // how many joints keep each pair from colliding
    KeyedArray by_id; // empty when out of date
    uint64_t hash;
} Joints;

void joints_free(Joints *joints);
bool joints_reserve(World *world);
JointRecord *joints_find(const Joints *joints, uint32_t id);
// The room must have been reserved, and the id must be new.
void joints_add(World *world, const Joint *joint);
void joints_erase(World *world, uint32_t id);
// Brings the hash up to date after a tick has changed the impulses.
void joints_rehash(Joints *joints, JointRecord *record);
// Fills `by_id` with the records' indexes.
bool joints_sort(World *world);
