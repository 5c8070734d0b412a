// Sprites as they go on the wire: whole, or some of their fields.
#pragma once

#include "codec/field.h"
#include "world/store/read.h"

typedef enum SpriteField {
    SPRITE_FIELD_ID,
    SPRITE_FIELD_POS,
    SPRITE_FIELD_ANGLE,
    SPRITE_FIELD_VEL,
    SPRITE_FIELD_SPIN,
    // Input for the next tick, which reads do not show.
    SPRITE_FIELD_TO,
    SPRITE_FIELD_TO_ANGLE,
    SPRITE_FIELD_DROP,
    // State that ticks count down.
    SPRITE_FIELD_TTL,
    // Traits.
    SPRITE_FIELD_TYPE,
    SPRITE_FIELD_SHAPE,
    SPRITE_FIELD_SENSOR,
    SPRITE_FIELD_LAYER,
    SPRITE_FIELD_MASK,
    SPRITE_FIELD_ONE_WAY,
    SPRITE_FIELD_WALKER,
    SPRITE_FIELD_DENSITY,
    SPRITE_FIELD_FRICTION,
    SPRITE_FIELD_RESTITUTION,
    SPRITE_FIELD_DAMPING,
    SPRITE_FIELD_SPIN_DAMPING,
    SPRITE_FIELD_GRAVITY_SCALE,
    SPRITE_FIELD_FIXED_ANGLE,
    SPRITE_FIELD_MAX_SPEED,
    SPRITE_FIELD_GROUP,
    SPRITE_FIELD_FRAGILE,
    SPRITE_FIELD_ROLLING,
    SPRITE_FIELD_SURFACE_SPEED,
    SPRITE_FIELD_FIELD,
    SPRITE_FIELD_DATA,
    // Results: a call may repeat them, to no effect.
    SPRITE_FIELD_MASS,
    SPRITE_FIELD_ASLEEP,
    SPRITE_FIELD_GROUND,
    SPRITE_FIELD_CRUSHED,
    SPRITE_FIELD_COUNT,
} SpriteField;

// What a packed record holds.
#define SPRITE_MOTION_FIELDS FIELD_SPAN(SPRITE_FIELD_POS, SPRITE_FIELD_SPIN)
#define SPRITE_TARGET_FIELDS FIELD_SPAN(SPRITE_FIELD_TO, SPRITE_FIELD_TO_ANGLE)
#define SPRITE_TRAIT_FIELDS FIELD_SPAN(SPRITE_FIELD_TYPE, SPRITE_FIELD_DATA)
#define SPRITE_RESULT_FIELDS FIELD_SPAN(SPRITE_FIELD_MASS, SPRITE_FIELD_CRUSHED)
// What a read shows, beside the id.
#define SPRITE_SHOWN_FIELDS                                                                        \
    (SPRITE_MOTION_FIELDS | FIELD_BIT(SPRITE_FIELD_TTL) | SPRITE_TRAIT_FIELDS |                    \
     SPRITE_RESULT_FIELDS)

extern const FieldTable sprite_table;

// Writes a whole sprite. Optional fields that are not set are left out.
void sprite_write(Output *out, const Sprite *sprite);

// The shown fields in which two sprites differ. Both must hold their shape and data.
FieldSet sprite_changes(const Sprite *before, const Sprite *after);
FieldSet sprite_trait_changes(const Sprite *before, const Sprite *after);
// Writes the id and those fields. An optional field that is not set is written as false.
void sprite_write_changes(Output *out, const Sprite *sprite, FieldSet changes);

// Checks the constraints between a sprite's fields.
bool sprite_check(const Sprite *sprite, Error *error);
// Fails with ERROR_STATE if the value of one of `fields` needs newer rules.
bool sprite_check_rules(const Sprite *sprite, FieldSet fields, const Rules *rules, Error *error);

// Appends the sprite's packed record: u32 id; f32 x, y, angle, vel_x, vel_y, spin.
void sprite_write_packed(Output *out, uint32_t id, Vec2 pos, const Motion *motion);
