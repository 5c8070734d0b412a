// What the edits since the last commit replaced, so that they can be taken back.
#pragma once

#include "world/store/sprites.h"
#include "world/store/traits_ref.h"
#include "world/world.h"

typedef enum EditKind {
    EDIT_SPRITE_ADDED,
    EDIT_SPRITE_CHANGED,
    EDIT_TARGET_SET,
    EDIT_SPRITE_REMOVED,
    EDIT_JOINT_ADDED,
    EDIT_JOINT_REMOVED,
    EDIT_SETTINGS_CHANGED,
} EditKind;

typedef struct Edit {
    EditKind kind;
    uint32_t subject; // a sprite's slot or a joint's id
} Edit;

typedef struct OldSprite {
    Sprite sprite;
    TraitsRef traits_ref;
    uint64_t created;
} OldSprite;

typedef struct UndoLog {
    ARRAY(Edit) edits;
    ARRAY(OldSprite) sprites;
    ARRAY(KinematicTarget) targets;
    ARRAY(Joint) joints;
    ARRAY(WorldSettings) settings;
} UndoLog;

void undo_log_free(World *world);
