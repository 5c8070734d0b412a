// The arguments that only commands have. Each is given the whole Command.
#pragma once

#include "codec/field.h"

extern const FieldType field_sprites, field_joints, field_moves, field_cells, field_ids,
    field_timer_name;
// An int64_t, which is given only itself.
extern const FieldType field_whole;
