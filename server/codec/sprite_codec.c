#include "codec/sprite_codec.h"

#include "codec/data_field.h"
#include "codec/shape_codec.h"
#include "codec/trait_fields.h"

#include <math.h>

// Indexed by SpriteType.
static const char *const type_names[] = {"static", "kinematic", "dynamic", NULL};

static bool read_type(const FieldReader *reader, const Value *value, void *field) {
    int index;
    if (!value_choice(value, type_names, &index, reader->error))
        return false;
    *(SpriteType *)field = (SpriteType)index;
    return true;
}

static void write_type(Output *out, const void *field) {
    output_string(out, type_names[*(const SpriteType *)field]);
}

static const FieldType field_type = {read_type, write_type, .size = sizeof(SpriteType)};

static bool read_shape(const FieldReader *reader, const Value *value, void *field) {
    Shape **shape = field;
    *shape = shape_read(value, reader->heap, reader->error);
    return *shape != NULL;
}

static void write_shape(Output *out, const void *field) {
    shape_write(out, *(Shape *const *)field);
}

static bool equal_shapes(const void *field_a, const void *field_b) {
    const Shape *a = *(Shape *const *)field_a;
    const Shape *b = *(Shape *const *)field_b;
    return a == b || (a && b && shapes_equal(a, b));
}

static const FieldType field_shape = {read_shape, write_shape, equal_shapes,
                                      .size = sizeof(Shape *)};

static bool is_capped(const void *field) {
    return *(const double *)field < INFINITY;
}

static void clear_cap(void *field) {
    *(double *)field = INFINITY;
}

static const FieldType field_cap = {field_read_real, field_write_real, .size = sizeof(double),
                                    .is_set = is_capped, .clear = clear_cap};

// `to` and `to_angle` are each a value and a mark, so they are given the whole Sprite.

static bool read_to(const FieldReader *reader, const Value *value, void *record) {
    Sprite *sprite = record;
    sprite->marks |= MARK_TO;
    return value_vec(value, reader->range, &sprite->pending.to, reader->error);
}

static void write_to(Output *out, const void *record) {
    output_vec(out, ((const Sprite *)record)->pending.to);
}

static bool has_to(const void *record) {
    return ((const Sprite *)record)->marks & MARK_TO;
}

static void copy_to(void *target, const void *source) {
    Sprite *sprite = target;
    sprite->pending.to = ((const Sprite *)source)->pending.to;
    sprite->marks = (sprite->marks & ~(uint32_t)MARK_TO) | (has_to(source) ? MARK_TO : 0);
}

static void clear_to(void *record) {
    copy_to(record, &(Sprite){0});
}

static const FieldType field_to = {read_to, write_to, .copy = copy_to, .is_set = has_to,
                                   .clear = clear_to};

static bool read_to_angle(const FieldReader *reader, const Value *value, void *record) {
    Sprite *sprite = record;
    sprite->marks |= MARK_TO_ANGLE;
    return value_real(value, reader->range, &sprite->pending.to_angle, reader->error);
}

static void write_to_angle(Output *out, const void *record) {
    output_real(out, ((const Sprite *)record)->pending.to_angle);
}

static bool has_to_angle(const void *record) {
    return ((const Sprite *)record)->marks & MARK_TO_ANGLE;
}

static void copy_to_angle(void *target, const void *source) {
    Sprite *sprite = target;
    sprite->pending.to_angle = ((const Sprite *)source)->pending.to_angle;
    sprite->marks =
        (sprite->marks & ~(uint32_t)MARK_TO_ANGLE) | (has_to_angle(source) ? MARK_TO_ANGLE : 0);
}

static void clear_to_angle(void *record) {
    copy_to_angle(record, &(Sprite){0});
}

static const FieldType field_to_angle = {read_to_angle, write_to_angle, .copy = copy_to_angle,
                                         .is_set = has_to_angle, .clear = clear_to_angle};

// `vel`. In a patch, an axis that was given as nil is NaN, which no stored velocity is.

static bool read_axis(const FieldReader *reader, const Value *pair, uint32_t index, double *axis) {
    const Value *value = &pair->via.array.ptr[index];
    *axis = NAN;
    return value->type == MSGPACK_OBJECT_NIL || field_read_real(reader, value, axis) ||
           error_in_item(reader->error, index);
}

static bool read_vel(const FieldReader *reader, const Value *value, void *field) {
    Vec2 *vel = field;
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size != 2)
        return value_fail(reader->error, "must be an array of 2 numbers");
    return read_axis(reader, value, 0, &vel->x) && read_axis(reader, value, 1, &vel->y);
}

static void write_axis(Output *out, double axis) {
    if (isnan(axis))
        output_nil(out);
    else
        output_real(out, axis);
}

static void write_vel(Output *out, const void *field) {
    const Vec2 *vel = field;
    output_array(out, 2);
    write_axis(out, vel->x);
    write_axis(out, vel->y);
}

static bool equal_vels(const void *a, const void *b) {
    return vec_equal(*(const Vec2 *)a, *(const Vec2 *)b);
}

static void copy_vel(void *target, const void *source) {
    Vec2 *vel = target;
    const Vec2 *given = source;
    *vel = (Vec2){isnan(given->x) ? vel->x : given->x, isnan(given->y) ? vel->y : given->y};
}

static const FieldType field_vel = {read_vel, write_vel, equal_vels, .copy = copy_vel};

// `mass`, which is given the Traits.

static double mass_of(const Traits *traits) {
    return traits_mass(traits).mass;
}

static void write_mass(Output *out, const void *field) {
    output_real(out, mass_of(field));
}

static bool equal_masses(const void *a, const void *b) {
    return mass_of(a) == mass_of(b);
}

static const FieldType field_mass = {field_ignore_real, write_mass, .equal = equal_masses};

#define TRAIT(name) offsetof(Sprite, traits.name)

static const Field sprite_rows[SPRITE_FIELD_COUNT] = {
    {"id", &field_u32, offsetof(Sprite, id), RANGE_ID},
    {"pos", &field_vec, offsetof(Sprite, pos), RANGE_COORDINATE},
    {"angle", &field_real, offsetof(Sprite, angle), RANGE_COORDINATE},
    {"vel", &field_vel, offsetof(Sprite, vel), RANGE_COORDINATE},
    {"spin", &field_real, offsetof(Sprite, spin), RANGE_COORDINATE},
    {"to", &field_to, 0, RANGE_COORDINATE},
    {"to_angle", &field_to_angle, 0, RANGE_COORDINATE},
    {"drop", &field_flag, offsetof(Sprite, drop), RANGE_NONE},
    {"ttl", &field_u32_or_none, offsetof(Sprite, ttl), RANGE(1, UINT32_MAX)},
    {"type", &field_type, TRAIT(type), RANGE_NONE},
    {"shape", &field_shape, TRAIT(shape), RANGE_NONE},
    {"sensor", &field_bool, TRAIT(sensor), RANGE_NONE},
    {"layer", &field_u32, TRAIT(layer), RANGE_BITS},
    {"mask", &field_u32, TRAIT(mask), RANGE_BITS},
    {"one_way", &field_direction_or_none, TRAIT(one_way), RANGE_NONE},
    {"walker", &field_walker, offsetof(Sprite, traits), RANGE_NONE},
    {"density", &field_real, TRAIT(density), RANGE(LIMIT_DENSITY_MIN, LIMIT_DENSITY_MAX)},
    {"friction", &field_real, TRAIT(friction), RANGE_COEFFICIENT},
    {"restitution", &field_real, TRAIT(restitution), RANGE_COEFFICIENT},
    {"damping", &field_damping, offsetof(Sprite, traits), RANGE_COEFFICIENT},
    {"spin_damping", &field_real, TRAIT(spin_damping), RANGE_COEFFICIENT},
    {"gravity_scale", &field_real, TRAIT(gravity_scale),
     RANGE(-LIMIT_COEFFICIENT, LIMIT_COEFFICIENT)},
    {"fixed_angle", &field_bool, TRAIT(fixed_angle), RANGE_NONE},
    {"max_speed", &field_cap, TRAIT(max_speed), RANGE_LENGTH},
    {"group", &field_u32_or_none, TRAIT(group), RANGE_ID},
    {"fragile", &field_flag, TRAIT(fragile), RANGE_NONE},
    {"rolling", &field_real_or_none, TRAIT(rolling), RANGE_COEFFICIENT},
    {"surface_speed", &field_real_or_none, TRAIT(surface_speed), RANGE_COORDINATE},
    {"field", &field_force_field, offsetof(Sprite, traits), RANGE_NONE},
    {"data", &field_data, TRAIT(data), RANGE_NONE},
    {"mass", &field_mass, offsetof(Sprite, traits), RANGE_FORCE},
    {"asleep", &field_bool, offsetof(Sprite, asleep), RANGE_NONE},
    {"ground", &field_u32_or_none, offsetof(Sprite, ground), RANGE_ID},
    {"crushed", &field_flag, offsetof(Sprite, crushed), RANGE_NONE},
};

const FieldTable sprite_table = {sprite_rows, SPRITE_FIELD_COUNT};

void sprite_write(Output *out, const Sprite *sprite) {
    // A walker always shows its ground, false in the air, since that comes and goes by itself.
    FieldSet ground = sprite->traits.walks ? FIELD_BIT(SPRITE_FIELD_GROUND) : 0;
    sprite_write_changes(out, sprite,
                         fields_present(&sprite_table, sprite, SPRITE_SHOWN_FIELDS) | ground);
}

FieldSet sprite_trait_changes(const Sprite *before, const Sprite *after) {
    // Two sprites usually differ only in shape, if at all, so one memcmp rules out the other
    // traits.
    FieldSet candidates = FIELD_BIT(SPRITE_FIELD_SHAPE);
    const size_t rest = offsetof(Traits, shape) + sizeof(Shape *);
    _Static_assert(offsetof(Traits, shape) == 0, "the other traits follow the shape");
    if (memcmp((const char *)&before->traits + rest, (const char *)&after->traits + rest,
               sizeof(Traits) - rest) != 0)
        candidates = SPRITE_TRAIT_FIELDS;
    return fields_compare(&sprite_table, before, after, candidates);
}

FieldSet sprite_changes(const Sprite *before, const Sprite *after) {
    FieldSet changes =
        sprite_trait_changes(before, after) |
        fields_compare(&sprite_table, before, after, SPRITE_SHOWN_FIELDS & ~SPRITE_TRAIT_FIELDS);
    if (after->traits.walks && !before->traits.walks)
        changes |= FIELD_BIT(SPRITE_FIELD_GROUND);
    return changes;
}

void sprite_write_changes(Output *out, const Sprite *sprite, FieldSet changes) {
    fields_write(out, &sprite_table, sprite, changes | FIELD_BIT(SPRITE_FIELD_ID));
}

typedef struct PackedSprite {
    uint32_t id;
    float x, y, angle, vel_x, vel_y, spin;
} PackedSprite;

void sprite_write_packed(Output *out, uint32_t id, Vec2 pos, const Motion *motion) {
    PackedSprite record = {id,
                           (float)pos.x,
                           (float)pos.y,
                           (float)motion->angle,
                           (float)motion->vel.x,
                           (float)motion->vel.y,
                           (float)motion->spin};
    output_raw(out, &record, sizeof record);
}

bool sprite_check(const Sprite *sprite, Error *error) {
    const Traits *traits = &sprite->traits;
    if (traits->type == SPRITE_DYNAMIC && !(traits->shape->area > 0))
        return error_set(error, ERROR_INVALID, "shape: has no area, which a dynamic sprite needs");
    if (traits->has_field && !traits->sensor)
        return error_set(error, ERROR_INVALID, "field: is for sensors, and sprite %u is not one",
                         sprite->id);
    if (sprite->drop && !traits->walks)
        return error_set(error, ERROR_INVALID, "drop: is for walkers, and sprite %u is not one",
                         sprite->id);
    if (traits->type == SPRITE_KINEMATIC)
        return true;
    FieldSet misplaced = fields_present(&sprite_table, sprite,
                                        SPRITE_TARGET_FIELDS | FIELD_BIT(SPRITE_FIELD_WALKER));
    return !misplaced ||
           error_set(error, ERROR_INVALID, "%s: is for kinematic sprites, and sprite %u is %s",
                     fields_name(&sprite_table, misplaced), sprite->id, type_names[traits->type]);
}

// The name of the first of `fields` whose value rules 1 cannot hold, or NULL.
static const char *rules_2_field(const Sprite *sprite, FieldSet fields) {
    const FieldSet added = FIELD_SPAN(SPRITE_FIELD_DROP, SPRITE_FIELD_TTL) |
                           FIELD_SPAN(SPRITE_FIELD_GROUP, SPRITE_FIELD_FIELD) |
                           FIELD_BIT(SPRITE_FIELD_CRUSHED);
    FieldSet used = fields_present(&sprite_table, sprite, fields & added);
    if (isnan(sprite->vel.x) || isnan(sprite->vel.y))
        used |= FIELD_BIT(SPRITE_FIELD_VEL);
    if (sprite->traits.directional_damping)
        used |= FIELD_BIT(SPRITE_FIELD_DAMPING);
    if (used)
        return fields_name(&sprite_table, used);
    if (sprite->traits.shape && shape_rules_2_field(sprite->traits.shape))
        return shape_rules_2_field(sprite->traits.shape);
    const Walker *walker = &sprite->traits.walker;
    if (walker->gravity)
        return "walker.gravity";
    if (walker->max_rise.given)
        return "walker.max_rise";
    return walker->max_fall.given ? "walker.max_fall" : NULL;
}

bool sprite_check_rules(const Sprite *sprite, FieldSet fields, const Rules *rules, Error *error) {
    const char *name = rules_2_field(sprite, fields);
    return !name || rules_require(rules, 2, name, error);
}
