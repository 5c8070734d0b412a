// How the last tick left the sprites that calls have since moved, reshaped or removed. A contact
// describes the end of its tick, and a full picture may be asked for after such calls.
#pragma once

#include "base/map.h"
#include "sim/commands/command.h"
#include "world/query/report.h"

typedef struct PreEditPoses {
    Heap *heap;
    Map places;               // from an id to its place in `poses`
    ARRAY(ContactPose) poses; // their shapes are retained
} PreEditPoses;

// Call it before the command is applied. If memory runs out, a sprite is shown in its new pose.
void pre_edit_poses_save(PreEditPoses *pre_edit, World *world, const Command *command);
// Call it after every tick.
void pre_edit_poses_clear(PreEditPoses *pre_edit);
// The poses stay usable.
void pre_edit_poses_free(PreEditPoses *pre_edit);

// Whether the sprite has gone, or has another pose or shape than the last tick left it with.
bool pre_edit_poses_has_moved(const PreEditPoses *pre_edit, const World *world, uint32_t id);

// The detail of a stay. False if no call has touched the pair, so that the world can give it.
bool pre_edit_poses_detail(const PreEditPoses *pre_edit, const World *world, const Report *stay,
                           ReportDetail *detail);
