// The arguments that only commands have. Most are given the whole Command.
#pragma once

#include "codec/field.h"

extern const FieldType field_sprites, field_joints, field_moves, field_cells, field_ids, field_name;
// These are given their own member. The range of a game value is from 0 to its most bytes.
extern const FieldType field_source, field_game_value, field_whole;
