#include "codec/sprite_codec.h"

#include "codec/data_field.h"
#include "codec/shape_codec.h"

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

// `to` and `to_angle`: a value, and a mark that says it is there.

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

// `walker`, which is given the Traits.

static bool is_chosen(const void *field) {
    return *(const double *)field != WALKER_UNSET;
}

static const FieldType field_setting = {field_read_real, field_write_real, .size = sizeof(double),
                                        .is_set = is_chosen};

static const Field walker_rows[] = {
    {"up", &field_direction_or_none, offsetof(Walker, up), RANGE_NONE},
    {"max_slope", &field_setting, offsetof(Walker, max_slope), RANGE(0, PI / 2)},
    {"step", &field_setting, offsetof(Walker, step), RANGE_LENGTH},
    {"snap", &field_setting, offsetof(Walker, snap), RANGE_LENGTH},
};
static const FieldTable walker_table = {walker_rows, COUNT_OF(walker_rows)};
#define WALKER_FIELDS FIELD_SPAN(0, COUNT_OF(walker_rows) - 1)

static bool read_walker(const FieldReader *reader, const Value *value, void *field) {
    Traits *traits = field;
    traits->walks = true;
    traits->walker = (Walker){{0, 0}, WALKER_UNSET, WALKER_UNSET, WALKER_UNSET};
    if (value->type == MSGPACK_OBJECT_BOOLEAN)
        return true;
    Args args = args_open(value, reader->error);
    fields_read(&walker_table, &args, reader->heap, &traits->walker);
    return args_close(&args);
}

static void write_walker(Output *out, const void *field) {
    const Walker *walker = &((const Traits *)field)->walker;
    fields_write(out, &walker_table, walker, fields_present(&walker_table, walker, WALKER_FIELDS));
}

static bool walks(const void *field) {
    return ((const Traits *)field)->walks;
}

static bool equal_walkers(const void *field_a, const void *field_b) {
    const Traits *a = field_a;
    const Traits *b = field_b;
    if (!a->walks || !b->walks)
        return a->walks == b->walks;
    return !fields_compare(&walker_table, &a->walker, &b->walker, WALKER_FIELDS);
}

static void copy_walker(void *target, const void *source) {
    Traits *traits = target;
    traits->walks = walks(source);
    traits->walker = ((const Traits *)source)->walker;
}

static void clear_walker(void *field) {
    copy_walker(field, &(Traits){0});
}

static const FieldType field_walker = {read_walker, write_walker,    equal_walkers,
                                       copy_walker, .is_set = walks, .clear = clear_walker};

// `mass`, which is given the Traits too.

static bool read_mass(const FieldReader *reader, const Value *value, void *field) {
    (void)field;
    double ignored;
    return value_real(value, reader->range, &ignored, reader->error);
}

static double mass_of(const Traits *traits) {
    return traits->density * traits->shape->area;
}

static void write_mass(Output *out, const void *field) {
    output_real(out, mass_of(field));
}

static bool equal_masses(const void *a, const void *b) {
    return mass_of(a) == mass_of(b);
}

static const FieldType field_mass = {read_mass, write_mass, .equal = equal_masses};

#define TRAIT(name) offsetof(Sprite, traits.name)

static const Field sprite_rows[SPRITE_FIELD_COUNT] = {
    {"id", &field_u32, offsetof(Sprite, id), RANGE_ID},
    {"pos", &field_vec, offsetof(Sprite, pos), RANGE_COORDINATE},
    {"angle", &field_real, offsetof(Sprite, angle), RANGE_COORDINATE},
    {"vel", &field_vec, offsetof(Sprite, vel), RANGE_COORDINATE},
    {"spin", &field_real, offsetof(Sprite, spin), RANGE_COORDINATE},
    {"to", &field_to, 0, RANGE_COORDINATE},
    {"to_angle", &field_to_angle, 0, RANGE_COORDINATE},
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
    {"damping", &field_real, TRAIT(damping), RANGE_COEFFICIENT},
    {"spin_damping", &field_real, TRAIT(spin_damping), RANGE_COEFFICIENT},
    {"gravity_scale", &field_real, TRAIT(gravity_scale),
     RANGE(-LIMIT_COEFFICIENT, LIMIT_COEFFICIENT)},
    {"fixed_angle", &field_bool, TRAIT(fixed_angle), RANGE_NONE},
    {"max_speed", &field_cap, TRAIT(max_speed), RANGE_LENGTH},
    {"data", &field_data, TRAIT(data), RANGE_NONE},
    {"mass", &field_mass, offsetof(Sprite, traits), RANGE_FORCE},
    {"asleep", &field_bool, offsetof(Sprite, asleep), RANGE_NONE},
    {"ground", &field_u32_or_none, offsetof(Sprite, ground), RANGE_ID},
};

const FieldTable sprite_table = {sprite_rows, SPRITE_FIELD_COUNT};

#define SHOWN_FIELDS (SPRITE_MOTION_FIELDS | SPRITE_TRAIT_FIELDS | SPRITE_RESULT_FIELDS)

void sprite_write(Output *out, const Sprite *sprite) {
    // A walker always shows its ground, false in the air, since that comes and goes by itself.
    FieldSet ground = sprite->traits.walks ? FIELD_BIT(SPRITE_FIELD_GROUND) : 0;
    sprite_write_changes(out, sprite, fields_present(&sprite_table, sprite, SHOWN_FIELDS) | ground);
}

FieldSet sprite_trait_changes(const Sprite *before, const Sprite *after) {
    // Most sprites differ from their neighbours, and from what they were, in nothing or in shape.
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
        fields_compare(&sprite_table, before, after, SPRITE_MOTION_FIELDS | SPRITE_RESULT_FIELDS);
    if (after->traits.walks && !before->traits.walks)
        changes |= FIELD_BIT(SPRITE_FIELD_GROUND);
    return changes;
}

void sprite_write_changes(Output *out, const Sprite *sprite, FieldSet changes) {
    fields_write(out, &sprite_table, sprite, changes | FIELD_BIT(SPRITE_FIELD_ID));
}

bool sprite_check(const Sprite *sprite, Error *error) {
    const Traits *traits = &sprite->traits;
    if (traits->type == SPRITE_DYNAMIC && !(traits->shape->area > 0))
        return error_set(error, ERROR_INVALID, "shape: has no area, which a dynamic sprite needs");
    if (traits->type == SPRITE_KINEMATIC)
        return true;
    FieldSet misplaced = fields_present(&sprite_table, sprite,
                                        SPRITE_TARGET_FIELDS | FIELD_BIT(SPRITE_FIELD_WALKER));
    return !misplaced ||
           error_set(error, ERROR_INVALID, "%s: is for kinematic sprites, and sprite %u is %s",
                     fields_name(&sprite_table, misplaced), sprite->id, type_names[traits->type]);
}
