// Traits, joints and calls are stored as they go on the wire, and are read by the code that reads
// live calls, so a snapshot can hold nothing that calls could not have made. The state that no call
// sets is checked here, since an upload can carry any checksum and hash that its author likes.
#include "sim/snapshot/snapshot.h"

#include "base/hash.h"
#include "codec/cursor.h"
#include "sim/commands/edit.h"
#include "sim/snapshot/game_section.h"
#include "sim/snapshot/snapshot_layout.h"
#include "sim/snapshot/sprite_state.h"
#include "sim/state.h"
#include "world/persist.h"

#include <float.h>

typedef struct Counts {
    uint32_t sprites, joints, contacts, timers, waiting;
} Counts;

typedef struct Loader {
    Cursor cursor;
    RecordReader records;
    Heap *heap;
    Error *error;
    Sim *sim;
    Sprite sprite; // the last one read; the next inherits the traits that it does not list
    uint32_t last_joint, last_a;
} Loader;

static bool damaged(Error *error, const char *cause) {
    return error_set(error, ERROR_DAMAGED, ": %s", cause);
}

// Puts a tile map that has just been read into its edited form, if the sprite's marks say so.
static bool restore_edited_form(Loader *loader, Sprite *sprite, Shape **given) {
    bool is_edited = sprite->marks & MARKS_EDITED_TILES;
    sprite->marks &= ~(uint32_t)MARKS_EDITED_TILES;
    if (!is_edited || !*given || (*given)->def.kind != SHAPE_TILES)
        return true;
    Shape *edited = shape_with_cells(loader->heap, *given, NULL, 0, loader->error);
    shape_release(*given);
    *given = sprite->traits.shape = edited;
    return edited;
}

static bool load_sprite(Loader *loader) {
    Error *error = loader->error;
    List record;
    Bytes state;
    Sprite sprite = {.traits = loader->sprite.traits};
    if (!record_read(&loader->records, &loader->cursor, &record, error))
        return error_prefix(error, ": ");
    if (!value_u32(&record.items[0], RANGE(loader->sprite.id + 1.0, UINT32_MAX), &sprite.id, error))
        return error_in_field(error, "id");
    if (!value_bytes(&record.items[1], &state, error) || !sprite_state_read(state, &sprite, error))
        return false;

    Sprite given = {0};
    Args args = args_open(&record.items[2], error);
    FieldSet fields = fields_read(&sprite_table, &args, loader->heap, &given);
    fields_copy(&sprite_table, &sprite, &given, fields & SPRITE_TRAIT_FIELDS);
    bool loaded =
        args_close(&args) && restore_edited_form(loader, &sprite, &given.traits.shape) &&
        sprite_state_check(&sprite, error) && sprite_check(&sprite, error) &&
        sprite_check_rules(&sprite, fields_all(&sprite_table), sim_rules(loader->sim), error) &&
        world_load_sprite(loader->sim->world, &sprite, error);
    shape_release(given.traits.shape);
    blob_release(given.traits.data);
    // The world's copy holds the shape and data that the next sprite may take over.
    World *world = loader->sim->world;
    if (loaded)
        loader->sprite = world_sprite(world, world_find(world, sprite.id));
    return loaded;
}

static bool read_joint_load(const Loader *loader, const Value *value, Joint *joint) {
    Vec2 load;
    if (!rules_require(sim_rules(loader->sim), 2, "force", loader->error) ||
        !value_vec(value, RANGE(0, FLT_MAX), &load, loader->error))
        return false;
    joint->force = (float)load.x;
    joint->torque = (float)load.y;
    return true;
}

static bool load_joint(Loader *loader) {
    Error *error = loader->error;
    World *world = loader->sim->world;
    List record;
    if (!record_read(&loader->records, &loader->cursor, &record, error))
        return error_prefix(error, ": ");
    Joint joint = {0};
    Args args = args_open(&record.items[0], error);
    FieldSet fields = fields_read(&joint_table, &args, loader->heap, &joint);
    double impulses[JOINT_IMPULSES];
    Range turns = {-2 * LIMIT_COORDINATE, 2 * LIMIT_COORDINATE};
    Slot slot;
    if (!args_close(&args) || !joint_check(&joint, fields & ~JOINT_RESULT_FIELDS, error) ||
        !joint_check_rules(&joint, sim_rules(loader->sim), error) ||
        !edit_find_sprite(world, joint.a, "a", &slot, error) ||
        !edit_find_sprite(world, joint.b, "b", &slot, error) ||
        !value_real(&record.items[1], turns, &joint.rest_angle, error) ||
        !value_reals(&record.items[2], RANGE(-FLT_MAX, FLT_MAX), impulses, JOINT_IMPULSES, error))
        return false;
    if (fields != fields_present(&joint_table, &joint, joint_kind_fields(joint.kind)))
        return damaged(error, "is incomplete");
    if (joint.id <= loader->last_joint)
        return damaged(error, "is out of order");
    loader->last_joint = joint.id;
    for (size_t i = 0; i < JOINT_IMPULSES; i++)
        joint.impulses[i] = (float)impulses[i];
    return (record.count == 3 || read_joint_load(loader, &record.items[3], &joint)) &&
           world_load_joint(world, &joint, error);
}

static bool load_manifold(Loader *loader) {
    Cursor *cursor = &loader->cursor;
    uint8_t flags;
    CURSOR_READ(cursor, flags);
    StoredManifold manifold = {.passing = flags & MANIFOLD_PASSING};
    if (flags & MANIFOLD_PARTS) {
        manifold.part_a = cursor_varint(cursor);
        manifold.part_b = cursor_varint(cursor);
    }
    CURSOR_READ(cursor, manifold.relative_pos.x);
    CURSOR_READ(cursor, manifold.relative_pos.y);
    CURSOR_READ(cursor, manifold.relative_cos);
    CURSOR_READ(cursor, manifold.relative_sin);
    for (int i = 0; i < 2; i++)
        if (flags & (MANIFOLD_FIRST_IMPULSE << i))
            CURSOR_READ(cursor, manifold.normal_impulses[i]);
    if (flags & MANIFOLD_TANGENT_IMPULSE)
        CURSOR_READ(cursor, manifold.tangent_impulse);
    if (flags & MANIFOLD_ROLLING_IMPULSE)
        CURSOR_READ(cursor, manifold.rolling_impulse);
    manifold.is_placed = flags & MANIFOLD_PLACED;
    manifold.is_frozen = flags & MANIFOLD_FROZEN;
    for (int i = 0; manifold.is_frozen && i < 2; i++)
        CURSOR_READ(cursor, manifold.frozen_normal[i]);
    if (cursor->failed)
        return damaged(loader->error, "is cut short");
    return world_load_manifold(loader->sim->world, &manifold, loader->error) ||
           error_prefix(loader->error, ": ");
}

static bool load_contact(Loader *loader) {
    StoredContact contact = {.a = loader->last_a + cursor_varint(&loader->cursor)};
    contact.b = contact.a + cursor_varint(&loader->cursor);
    uint32_t flags = cursor_varint(&loader->cursor);
    contact.touching = flags & PAIR_TOUCHING;
    contact.passing = flags & PAIR_PASSING;
    contact.manifold_count = flags >> PAIR_COUNT_SHIFT;
    loader->last_a = contact.a;
    if (loader->cursor.failed || contact.manifold_count > loader->cursor.left)
        return damaged(loader->error, "is cut short");
    if (!world_load_contact(loader->sim->world, &contact, loader->error))
        return error_prefix(loader->error, ": ");
    for (uint32_t i = 0; i < contact.manifold_count; i++)
        if (!load_manifold(loader))
            return false;
    return true;
}

static Command *read_command(Loader *loader) {
    List record;
    Command *command = record_read(&loader->records, &loader->cursor, &record, loader->error)
                           ? command_load(record, loader->heap, loader->error)
                           : NULL;
    if (!command)
        error_prepend(loader->error, ": ");
    return command;
}

static bool check_timer(const Timer *timer, const Sim *sim, Error *error) {
    if (timer->set->kind != COMMAND_TIMER_SET)
        return damaged(error, "is no timer");
    bool possible = timer->started <= sim->now && timer->fired <= sim->now - timer->started &&
                    !timer_is_spent(timer);
    return possible || damaged(error, "cannot have fired that often");
}

static bool load_timer(Loader *loader) {
    Sim *sim = loader->sim;
    Timer timer = {0};
    CURSOR_READ(&loader->cursor, timer.started);
    CURSOR_READ(&loader->cursor, timer.fired);
    timer.set = read_command(loader);
    bool loaded = timer.set && check_timer(&timer, sim, loader->error) &&
                  command_check_rules(timer.set, sim_rules(sim), loader->error) &&
                  schedule_set_timer(&sim->schedule, loader->heap, timer,
                                     world_settings(sim->world).rate, loader->error);
    schedule_commit(&sim->schedule);
    command_release(timer.set);
    return loaded;
}

static bool load_waiting(Loader *loader) {
    Command *command = read_command(loader);
    bool loaded = command && (command->waits || damaged(loader->error, "has no tick")) &&
                  sim_apply(loader->sim, command, NULL, loader->error);
    command_release(command);
    return loaded;
}

static bool load_all(Loader *loader, const char *name, uint32_t count, uint32_t limit,
                     bool (*load_one)(Loader *)) {
    if (count > limit)
        return error_set(loader->error, ERROR_DAMAGED, "%s: more than %u", name, limit);
    for (uint32_t i = 0; i < count; i++)
        if (!load_one(loader))
            return error_in_item(loader->error, i) || error_in_field(loader->error, name);
    return true;
}

static bool load_contents(Loader *loader) {
    Counts counts;
    counts.sprites = cursor_varint(&loader->cursor);
    counts.joints = cursor_varint(&loader->cursor);
    counts.contacts = cursor_varint(&loader->cursor);
    counts.timers = cursor_varint(&loader->cursor);
    counts.waiting = cursor_varint(&loader->cursor);
    return load_all(loader, "sprites", counts.sprites, LIMIT_SPRITES, load_sprite) &&
           load_all(loader, "joints", counts.joints, LIMIT_JOINTS, load_joint) &&
           load_all(loader, "contacts", counts.contacts, UINT32_MAX, load_contact) &&
           load_all(loader, "timers", counts.timers, LIMIT_TIMERS, load_timer) &&
           load_all(loader, "waiting", counts.waiting, LIMIT_WAITING_CALLS, load_waiting);
}

static bool read_substeps(Cursor *cursor, WorldSettings *settings, Error *error) {
    settings->substeps = cursor_varint(cursor);
    return rules_require(settings->rules, 2, "substeps", error) &&
           (range_check(RANGE(1, LIMIT_SUBSTEPS), settings->substeps, error) ||
            error_in_field(error, "substeps"));
}

static bool load(Loader *loader, const Rules *rules, Backend backend) {
    Cursor *cursor = &loader->cursor;
    Error *error = loader->error;
    uint64_t tick;
    uint64_t hash;
    CURSOR_READ(cursor, tick);
    CURSOR_READ(cursor, hash);
    WorldSettings settings = {.rules = rules};
    if (!(range_check(RANGE_TICK, (double)tick, error) || error_in_field(error, "tick")) ||
        !cursor_real(cursor, "rate", RANGE(LIMIT_RATE_MIN, LIMIT_RATE_MAX), &settings.rate,
                     error) ||
        !cursor_vec(cursor, "gravity", RANGE_COORDINATE, &settings.gravity, error))
        return false;
    uint8_t flags;
    CURSOR_READ(cursor, flags);
    settings.sleep = flags & ROOM_SLEEPS;
    settings.gravity_changed = flags & ROOM_GRAVITY_CHANGED;
    settings.field_lost = flags & ROOM_FIELD_LOST;
    if ((settings.field_lost && !rules_require(rules, 2, "field", error)) ||
        ((flags & ROOM_SUBSTEPS) && !read_substeps(cursor, &settings, error)))
        return false;

    loader->sim = sim_create(loader->heap, settings, backend);
    if (!loader->sim)
        return error_out_of_memory(error);
    loader->sim->now = tick;
    if (!load_contents(loader) ||
        ((flags & ROOM_GAME) && !game_section_read(loader->sim, cursor, &loader->records, error)))
        return false;
    if (cursor->failed || cursor->left > 0)
        return error_set(error, ERROR_DAMAGED, "it does not end where its contents do");
    return sim_hash(loader->sim) == hash ||
           error_set(error, ERROR_DAMAGED, "its contents do not have its hash");
}

// Leaves the cursor between the version numbers and the checksum.
static const Rules *read_header(Cursor *cursor, Bytes snapshot, Error *error) {
    uint64_t checksum;
    uint32_t format;
    uint32_t rules;
    size_t covered = snapshot.size > sizeof checksum ? snapshot.size - sizeof checksum : 0;
    *cursor = cursor_over((Bytes){snapshot.start, covered});
    Bytes magic = cursor_take(cursor, SNAPSHOT_MAGIC_BYTES);
    CURSOR_READ(cursor, format);
    CURSOR_READ(cursor, rules);
    if (cursor->failed || !bytes_equal(magic, SNAPSHOT_MAGIC)) {
        error_write(error, ERROR_DAMAGED, "not a Ledge snapshot");
        return NULL;
    }
    memcpy(&checksum, snapshot.start + covered, sizeof checksum);
    if (checksum != hash_bytes(snapshot.start, covered, 0))
        error_write(error, ERROR_DAMAGED, "its checksum is wrong: it was cut or changed");
    else if (format != SNAPSHOT_FORMAT)
        error_write(error, ERROR_STATE, "it is in format %u, and this build knows %d", format,
                    SNAPSHOT_FORMAT);
    else
        return rules_find(rules, error);
    return NULL;
}

Sim *snapshot_read(Bytes snapshot, Heap *heap, Backend backend, Error *error) {
    Loader loader = {
        .records.heap = heap, .heap = heap, .error = error, .sprite = sprite_default(0)};
    const Rules *rules = read_header(&loader.cursor, snapshot, error);
    if (rules && !load(&loader, rules, backend)) {
        error_mark_damaged(error);
        sim_destroy(loader.sim);
        loader.sim = NULL;
    }
    record_reader_free(&loader.records);
    if (!loader.sim)
        error_prepend(error, "snapshot: ");
    return loader.sim;
}

const Rules *snapshot_rules(Bytes snapshot) {
    return read_header(&(Cursor){0}, snapshot, &(Error){0});
}

bool snapshot_has_magic(Bytes file) {
    return file.size >= SNAPSHOT_MAGIC_BYTES &&
           memcmp(file.start, SNAPSHOT_MAGIC, SNAPSHOT_MAGIC_BYTES) == 0;
}
