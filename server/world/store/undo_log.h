// What the edits since the last commit replaced, so that they can be taken back.
#pragma once

#include "world/store/sprites.h"
#include "world/store/traits_ref.h"
#include "world/world.h"

typedef enum EditKind {
    EDIT_SPRITE_ADDED,
    EDIT_SPRITE_CHANGED,
    EDIT_SPRITE_AIMED,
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
    Holding holding;
    uint64_t born;
} OldSprite;

typedef struct Journal {
    ARRAY(Edit) edits;
    ARRAY(OldSprite) sprites;
    ARRAY(Aim) aims;
    ARRAY(Joint) joints;
    ARRAY(WorldSettings) settings;
} Journal;

void journal_free(World *world);
