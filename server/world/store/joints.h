// The joints of a world.
#pragma once

#include "world/store/types.h"

void joints_free(Joints *joints);
bool joints_reserve(World *world);
JointRecord *joints_find(const Joints *joints, uint32_t id);
// joints_reserve must have been called, and the id must be new.
void joints_add(World *world, const Joint *joint);
void joints_erase(World *world, uint32_t id);
// Of the settings that every joint has, which no tick changes.
uint64_t joint_settings_hash(const Joint *joint);
// Brings the record's hash up to date, and returns what must be added to the joints' hash.
uint64_t joint_record_rehash(JointRecord *record);
// Fills `by_id` with the records' indexes.
bool joints_sort(World *world);
