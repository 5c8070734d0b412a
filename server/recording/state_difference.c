// Each kind of thing is first compared in its own terms, which is cheap. One that differs is
// written for both sides as the protocol has it, so that the rest is the same for every kind.
#include "recording/state_difference.h"

#include "codec/cursor.h"
#include "recording/value_difference.h"
#include "sim/commands/command.h"
#include "sim/describe.h"

#include <inttypes.h>

typedef struct Difference {
    Sim *const *sims;
    MapBuilder *report;
    Error *words;
    Output sides[2]; // the thing in hand; nil where its side lacks it
} Difference;

static Output *start_side(Difference *difference, int side) {
    difference->report->out->failed |= difference->sides[side].failed;
    output_rewind(&difference->sides[side], 0);
    return &difference->sides[side];
}

static bool sides_differ(const Difference *difference) {
    return !bytes_same(output_bytes(&difference->sides[0]), output_bytes(&difference->sides[1]));
}

// Writes the keys of `map` that `other` lacks or, if `counts_changes`, has with another value, and
// returns how many. With `with_values` they are pairs.
static size_t write_changes(Output *out, const Value *map, const Value *other, bool counts_changes,
                            bool with_values) {
    size_t count = 0;
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        const Value *theirs = value_at_key(other, &pair->key);
        if (theirs && (!counts_changes || msgpack_object_equal(pair->val, *theirs)))
            continue;
        output_value(out, &pair->key);
        if (with_values)
            output_value(out, &pair->val);
        count++;
    }
    return count;
}

static void report_fields(MapBuilder *report, const Value sides[2]) {
    Output *out = builder_key(report, "fields");
    size_t list = output_open_array(out);
    size_t count = write_changes(out, &sides[0], &sides[1], true, false);
    output_close(out, list, count + write_changes(out, &sides[1], &sides[0], false, false));
    for (int side = 0; side < 2; side++) {
        builder_key(report, side == 0 ? "a" : "b");
        if (sides[side].type == MSGPACK_OBJECT_NIL) {
            output_nil(out);
            continue;
        }
        size_t map = output_open_map(out);
        output_close(out, map, write_changes(out, &sides[side], &sides[1 - side], true, true));
    }
}

// Sets the words, which lack a subject yet. `has_fields` also reports the keys that differ.
static void explain_sides(Difference *difference, bool has_fields) {
    Output *out = difference->report->out;
    Output both = {.heap = out->heap};
    output_array(&both, 3);
    for (int side = 0; side < 2; side++)
        output_raw(&both, difference->sides[side].bytes, difference->sides[side].size);
    output_nil(&both); // a record has three items
    RecordReader reader = {.heap = out->heap};
    Cursor cursor = cursor_over(output_bytes(&both));
    List record;
    Error error = {0};
    error_write(difference->words, ERROR_DAMAGED, ": differs");
    out->failed |= both.failed || difference->sides[0].failed || difference->sides[1].failed;
    if (!out->failed && record_read(&reader, &cursor, &record, &error)) {
        const Value *sides = record.items;
        value_difference(sides[0].type == MSGPACK_OBJECT_NIL ? NULL : &sides[0],
                         sides[1].type == MSGPACK_OBJECT_NIL ? NULL : &sides[1], difference->words);
        if (has_fields)
            report_fields(difference->report, sides);
    }
    out->failed |= error_is_out_of_memory(&error);
    record_reader_free(&reader);
    output_free(&both);
}

static const char *subject_separator(const Difference *difference) {
    return difference->words->message[0] == ':' ? "" : ": ";
}

static bool report_by_id(Difference *difference, const char *kind, uint32_t id) {
    output_uint(builder_key(difference->report, kind), id);
    explain_sides(difference, true);
    error_prepend(difference->words, "%s %" PRIu32 "%s", kind, id, subject_separator(difference));
    return true;
}

// A record is NULL where its side lacks it.
static void write_records(Difference *difference, const FieldTable *table,
                          const void *const records[2], FieldSet fields) {
    for (int side = 0; side < 2; side++) {
        if (records[side])
            fields_write(start_side(difference, side), table, records[side], fields);
        else
            output_nil(start_side(difference, side));
    }
}

static World *world_of(const Difference *difference, int side) {
    return sim_world(difference->sims[side]);
}

static bool report_sprite(Difference *difference, uint32_t id) {
    Sprite sprites[2];
    const void *found[2] = {NULL, NULL};
    for (int side = 0; side < 2; side++) {
        Slot slot = world_find(world_of(difference, side), id);
        if (slot == NO_SLOT)
            continue;
        sprites[side] = world_sprite(world_of(difference, side), slot);
        found[side] = &sprites[side];
    }
    FieldSet fields =
        found[0] && found[1] ? sprite_changes(found[0], found[1]) : FIELD_BIT(SPRITE_FIELD_ID);
    if (!fields)
        return false;
    write_records(difference, &sprite_table, found, fields);
    return report_by_id(difference, "sprite", id);
}

// What reads do not show. Both sides must have the sprite.
static bool report_sprite_input(Difference *difference, uint32_t id) {
    for (int side = 0; side < 2; side++) {
        World *world = world_of(difference, side);
        Sprite sprite = world_sprite(world, world_find(world, id));
        MapBuilder input = builder_map(start_side(difference, side));
        output_vec(builder_key(&input, "to"), sprite.pending.to);
        output_real(builder_key(&input, "to_angle"), sprite.pending.to_angle);
        output_vec(builder_key(&input, "force"), sprite.pending.force);
        output_real(builder_key(&input, "torque"), sprite.pending.torque);
        output_bool(builder_key(&input, "drop"), sprite.drop);
        output_uint(builder_key(&input, "rest_ticks"), sprite.rest_ticks);
        builder_close(&input);
    }
    return sides_differ(difference) && report_by_id(difference, "sprite", id);
}

static bool report_sprites(Difference *difference, int side,
                           bool (*report)(Difference *, uint32_t)) {
    World *world = world_of(difference, side);
    size_t count = world_sprite_count(world);
    const Slot *slots = count > 0 ? world_slots_by_id(world) : NULL;
    bool *failed = &difference->report->out->failed;
    *failed |= count > 0 && !slots;
    for (size_t i = 0; slots && !*failed && i < count; i++)
        if (report(difference, world_id(world, slots[i])))
            return true;
    return false;
}

static bool report_joint(Difference *difference, uint32_t id) {
    const void *const found[2] = {world_joint(world_of(difference, 0), id),
                                  world_joint(world_of(difference, 1), id)};
    FieldSet fields =
        found[0] && found[1] ? joint_changes(found[0], found[1]) : FIELD_BIT(JOINT_FIELD_ID);
    if (!fields)
        return false;
    write_records(difference, &joint_table, found, fields);
    return report_by_id(difference, "joint", id);
}

static bool report_joints(Difference *difference, int side) {
    U32Array ids = {0};
    Output *out = difference->report->out;
    out->failed |= !world_joint_ids(world_of(difference, side), out->heap, &ids);
    bool reported = false;
    for (size_t i = 0; !reported && i < ids.count; i++)
        reported = report_joint(difference, ids.items[i]);
    array_free(&ids);
    return reported;
}

// Timers are in order, so where two names part, the earlier is the one that the other side lacks.
static bool report_timers(Difference *difference) {
    for (size_t i = 0;; i++) {
        const char *names[2];
        for (int side = 0; side < 2; side++)
            names[side] = i < sim_timer_count(difference->sims[side])
                              ? sim_timer_name(difference->sims[side], i)
                              : NULL;
        const char *name =
            !names[0] || (names[1] && strcmp(names[1], names[0]) < 0) ? names[1] : names[0];
        if (!name)
            return false;
        for (int side = 0; side < 2; side++) {
            if (names[side] && strcmp(names[side], name) == 0)
                describe_timer(start_side(difference, side), difference->sims[side], i);
            else
                output_nil(start_side(difference, side));
        }
        if (sides_differ(difference)) {
            output_string(builder_key(difference->report, "timer"), name);
            explain_sides(difference, true);
            error_prepend(difference->words, "timer \"%s\"%s", bytes_excerpt(bytes_of(name)).text,
                          subject_separator(difference));
            return true;
        }
    }
}

// Reports both sides whole, as NAME_a and NAME_b, if they differ.
static bool report_whole(Difference *difference, const char *name) {
    if (!sides_differ(difference))
        return false;
    for (int side = 0; side < 2; side++) {
        char key[16];
        snprintf(key, sizeof key, "%s_%c", name, 'a' + side);
        output_raw(builder_key(difference->report, key), difference->sides[side].bytes,
                   difference->sides[side].size);
    }
    explain_sides(difference, false);
    error_add_field(difference->words, name);
    return true;
}

static bool report_game_part(Difference *difference, const char *name,
                             void (*write)(Output *, const GameState *)) {
    for (int side = 0; side < 2; side++)
        write(start_side(difference, side), sim_game(difference->sims[side]));
    return report_whole(difference, name);
}

static bool report_waiting(Difference *difference) {
    for (int side = 0; side < 2; side++)
        describe_waiting(start_side(difference, side), difference->sims[side]);
    return report_whole(difference, "waiting");
}

static bool report_script(Difference *difference) {
    const GameState *games[2] = {sim_game(difference->sims[0]), sim_game(difference->sims[1])};
    if (games[0]->script_hash == games[1]->script_hash)
        return false;
    if (!games[0]->script || !games[1]->script) {
        error_write(difference->words, ERROR_DAMAGED, "script: is %s",
                    games[0]->script ? "extra" : "missing");
        return true;
    }
    Bytes a = script_source(games[0]->script);
    Bytes b = script_source(games[1]->script);
    size_t line = 1;
    for (size_t i = 0; i < a.size && i < b.size && a.start[i] == b.start[i]; i++)
        line += a.start[i] == '\n';
    output_uint(builder_key(difference->report, "line"), line);
    error_write(difference->words, ERROR_DAMAGED, "script: line %zu differs", line);
    return true;
}

static bool report_settings(Difference *difference) {
    for (int side = 0; side < 2; side++) {
        MapBuilder settings = builder_map(start_side(difference, side));
        describe_settings(&settings, difference->sims[side]);
        builder_close(&settings);
    }
    if (!sides_differ(difference))
        return false;
    explain_sides(difference, true);
    return true;
}

static const char *settings_words(const Difference *difference) {
    WorldSettings a = world_settings(world_of(difference, 0));
    WorldSettings b = world_settings(world_of(difference, 1));
    if (a.rate != b.rate)
        return "the rate differs";
    if (!vec_equal(a.gravity, b.gravity))
        return "gravity differs";
    if (a.substeps != b.substeps)
        return "substeps differ";
    return a.sleep != b.sleep ? "sleep differs" : "the script's random numbers or ids differ";
}

// Adds the details, and returns `what`.
static const char *report_first(Difference *difference) {
    Sim *const *sims = difference->sims;
    if (sim_now(sims[0]) != sim_now(sims[1])) {
        error_write(difference->words, ERROR_DAMAGED, "tick: is %" PRIu64 ", not %" PRIu64,
                    sim_now(sims[0]), sim_now(sims[1]));
        return "they are at different ticks";
    }
    if (report_script(difference))
        return "the script differs";
    if (report_game_part(difference, "data", game_write_data))
        return "the room's data differs";
    if (report_game_part(difference, "players", game_write_players))
        return "the players differ";
    if (report_sprites(difference, 0, report_sprite) ||
        report_sprites(difference, 1, report_sprite))
        return "a sprite differs";
    if (report_joints(difference, 0) || report_joints(difference, 1))
        return "a joint differs";
    if (report_settings(difference))
        return settings_words(difference);
    if (report_timers(difference))
        return "a timer differs";
    if (report_sprites(difference, 0, report_sprite_input))
        return "a sprite's input for the next tick, or its time at rest, differs";
    if (sim_hash(sims[0]) == sim_hash(sims[1]) && report_waiting(difference))
        return "a waiting call differs";
    const char *what = world_hash(world_of(difference, 0)) != world_hash(world_of(difference, 1))
                           ? "contacts, or inputs for the next tick, differ"
                       : sim_rules(sims[0]) != sim_rules(sims[1])
                           ? "the rules differ"
                           : "an event that waits for the script differs";
    error_write(difference->words, ERROR_DAMAGED, "%s", what);
    return what;
}

void state_difference_report(Sim *const sims[2], MapBuilder *report, Error *words) {
    Heap *heap = report->out->heap;
    // `what` comes first, for the reader, and is known only after its details.
    Output encoded = {.heap = heap};
    MapBuilder details = {.out = &encoded};
    Difference difference = {sims, &details, words, {{.heap = heap}, {.heap = heap}}};
    output_string(builder_key(report, "what"), report_first(&difference));
    output_raw(report->out, encoded.bytes, encoded.size);
    report->count += details.count;
    report->out->failed |=
        encoded.failed || difference.sides[0].failed || difference.sides[1].failed;
    output_free(&encoded);
    output_free(&difference.sides[0]);
    output_free(&difference.sides[1]);
}
