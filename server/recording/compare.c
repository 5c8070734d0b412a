#include "recording/compare.h"

#include "recording/replay.h"

typedef ARRAY(Command *) CommandArray;

typedef struct Side {
    Replay replay;
    CommandArray calls;   // those that acted since the last tick that both sides agree on
    CommandArray waiting; // those that it has read, and that have yet to act
    NoticeArray events;   // since that same tick
    bool has_ended, has_restored;
    Error damage;
} Side;

typedef struct Comparison {
    Side sides[2];
    Heap *heap;
    CpuClock *cpu_clock;
    Output *out;
    size_t pairs;
} Comparison;

static const char *const side_names[] = {"a", "b"};

static Output *add_key(Comparison *comparison, const char *key) {
    comparison->pairs++;
    output_string(comparison->out, key);
    return comparison->out;
}

static void release_all(CommandArray *commands) {
    while (commands->count > 0)
        command_release(commands->items[--commands->count]);
}

static bool keep_call(Side *side, Command *command) {
    CommandArray *list = command->waits ? &side->waiting : &side->calls;
    return array_push(side->replay.heap, list, command) && command_retain(command);
}

static bool take_due_calls(Side *side, uint64_t tick) {
    if (!array_reserve(side->replay.heap, &side->calls, side->calls.count + side->waiting.count))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < side->waiting.count; i++) {
        Command *command = side->waiting.items[i];
        if (command->at == tick)
            side->calls.items[side->calls.count++] = command;
        else
            side->waiting.items[kept++] = command;
    }
    side->waiting.count = kept;
    return true;
}

static bool keep_events(Side *side, Error *error) {
    const NoticeArray *notices = sim_notices(side->replay.sim);
    for (size_t i = 0; i < notices->count; i++)
        if (!notices_add(&side->events, side->replay.heap, &notices->items[i], error))
            return false;
    return true;
}

static void forget_tick(Side *side) {
    release_all(&side->calls);
    notices_clear(&side->events);
}

// Goes through the next tick, or to the end. It fails only for lack of memory.
static bool advance(Side *side, Error *error) {
    forget_tick(side);
    side->has_restored = false;
    Entry entry;
    do {
        entry.kind = ENTRY_END;
        bool sound = replay_step(&side->replay, &entry, &side->damage);
        if ((!sound && error_is_out_of_memory(&side->damage)) ||
            (entry.kind == ENTRY_CALL && !keep_call(side, entry.command)) ||
            (entry.kind == ENTRY_TICK && !take_due_calls(side, entry.tick)))
            return error_out_of_memory(error);
        if ((entry.kind == ENTRY_CALL || entry.kind == ENTRY_TICK) && !keep_events(side, error))
            return false;
        if (entry.kind == ENTRY_RESTORE) {
            release_all(&side->waiting);
            side->has_restored = true;
        }
        side->has_ended = !sound || entry.kind == ENTRY_END;
    } while (!side->has_ended && entry.kind != ENTRY_TICK);
    return true;
}

// Writes an item of one of a side's lists. False if the list has no such item.
typedef bool ItemWriter(Output *out, const Side *side, size_t index);

static bool write_call(Output *out, const Side *side, size_t index) {
    if (index >= side->calls.count)
        return false;
    output_array(out, 2);
    output_string(out, command_method(side->calls.items[index]->kind));
    command_write(out, side->calls.items[index]);
    return true;
}

static bool write_event(Output *out, const Side *side, size_t index) {
    if (index >= side->events.count)
        return false;
    notice_write(out, &side->events.items[index]);
    return true;
}

static void report_first_difference(Comparison *comparison, ItemWriter *write_item,
                                    const char *key_a, const char *key_b) {
    const Side *sides = comparison->sides;
    Output encoded[2] = {{.heap = comparison->heap}, {.heap = comparison->heap}};
    for (size_t i = 0, ended = 0; ended == 0; i++) {
        for (int side = 0; side < 2; side++) {
            output_rewind(&encoded[side], 0);
            if (!write_item(&encoded[side], &sides[side], i)) {
                output_nil(&encoded[side]);
                ended++;
            }
            comparison->out->failed |= encoded[side].failed;
        }
        if (comparison->out->failed)
            break;
        if (bytes_same(output_bytes(&encoded[0]), output_bytes(&encoded[1])))
            continue;
        output_raw(add_key(comparison, key_a), encoded[0].bytes, encoded[0].size);
        output_raw(add_key(comparison, key_b), encoded[1].bytes, encoded[1].size);
        break;
    }
    output_free(&encoded[0]);
    output_free(&encoded[1]);
}

static World *world_of(const Comparison *comparison, int side) {
    return sim_world(comparison->sides[side].replay.sim);
}

// Both sides' values of those fields. A record is NULL where its side lacks it.
static void report_fields(Comparison *comparison, const FieldTable *table,
                          const void *const records[2], FieldSet fields) {
    Output *out = add_key(comparison, "fields");
    output_array(out, fields_count(fields));
    for (FieldSet left = fields; left; left &= left - 1)
        output_string(out, fields_name(table, left));
    for (int side = 0; side < 2; side++) {
        add_key(comparison, side_names[side]);
        if (records[side])
            fields_write(out, table, records[side], fields);
        else
            output_nil(out);
    }
}

static bool report_sprite(Comparison *comparison, uint32_t id) {
    Sprite sprites[2];
    const void *found[2] = {NULL, NULL};
    for (int side = 0; side < 2; side++) {
        Slot slot = world_find(world_of(comparison, side), id);
        if (slot == NO_SLOT)
            continue;
        sprites[side] = world_sprite(world_of(comparison, side), slot);
        found[side] = &sprites[side];
    }
    FieldSet fields =
        found[0] && found[1] ? sprite_changes(found[0], found[1]) : FIELD_BIT(SPRITE_FIELD_ID);
    if (!fields)
        return false;
    output_uint(add_key(comparison, "sprite"), id);
    report_fields(comparison, &sprite_table, found, fields);
    return true;
}

static bool report_joint(Comparison *comparison, uint32_t id) {
    const void *const found[2] = {world_joint(world_of(comparison, 0), id),
                                  world_joint(world_of(comparison, 1), id)};
    FieldSet fields =
        found[0] && found[1] ? joint_changes(found[0], found[1]) : FIELD_BIT(JOINT_FIELD_ID);
    if (!fields)
        return false;
    output_uint(add_key(comparison, "joint"), id);
    report_fields(comparison, &joint_table, found, fields);
    return true;
}

static bool report_sprites(Comparison *comparison, int side) {
    World *world = world_of(comparison, side);
    size_t count = world_sprite_count(world);
    const Slot *slots = count > 0 ? world_slots_by_id(world) : NULL;
    comparison->out->failed |= count > 0 && !slots;
    for (size_t i = 0; slots && i < count; i++)
        if (report_sprite(comparison, world_id(world, slots[i])))
            return true;
    return false;
}

static bool report_joints(Comparison *comparison, int side) {
    U32Array ids = {0};
    comparison->out->failed |= !world_joint_ids(world_of(comparison, side), comparison->heap, &ids);
    bool reported = false;
    for (size_t i = 0; !reported && i < ids.count; i++)
        reported = report_joint(comparison, ids.items[i]);
    array_free(&ids);
    return reported;
}

// As report_states, or NULL if the games' states agree.
static const char *report_games(Comparison *comparison) {
    const GameState *a = sim_game(comparison->sides[0].replay.sim);
    const GameState *b = sim_game(comparison->sides[1].replay.sim);
    if (a->script_hash != b->script_hash)
        return "the script differs";
    if (a->data.hash != b->data.hash) {
        game_write_data(add_key(comparison, "data_a"), a);
        game_write_data(add_key(comparison, "data_b"), b);
        return "the room's data differs";
    }
    if (a->players.hash != b->players.hash) {
        game_write_players(add_key(comparison, "players_a"), a);
        game_write_players(add_key(comparison, "players_b"), b);
        return "the players differ";
    }
    return game_hash(a) != game_hash(b) ? "the script's random numbers or ids differ" : NULL;
}

// Adds the details, and returns a few words for `what`.
static const char *report_states(Comparison *comparison) {
    const Side *sides = comparison->sides;
    WorldSettings a = world_settings(world_of(comparison, 0));
    WorldSettings b = world_settings(world_of(comparison, 1));
    if (sim_now(sides[0].replay.sim) != sim_now(sides[1].replay.sim))
        return "they are at different ticks";
    const char *game = report_games(comparison);
    if (game)
        return game;
    if (report_sprites(comparison, 0) || report_sprites(comparison, 1))
        return "a sprite differs";
    if (report_joints(comparison, 0) || report_joints(comparison, 1))
        return "a joint differs";
    if (a.rate != b.rate)
        return "the rate differs";
    if (!vec_equal(a.gravity, b.gravity))
        return "gravity differs";
    if (a.substeps != b.substeps)
        return "substeps differ";
    if (a.sleep != b.sleep)
        return "sleep differs";
    if (world_hash(world_of(comparison, 0)) != world_hash(world_of(comparison, 1)))
        return "contacts, or inputs for the next tick, differ";
    return sim_game(sides[0].replay.sim)->script
               ? "a timer, or an event that waits for the script, differs"
               : "a timer differs";
}

static void report_parting(Comparison *comparison) {
    const Side *sides = comparison->sides;
    uint64_t ticks[2] = {sim_now(sides[0].replay.sim), sim_now(sides[1].replay.sim)};
    bool one_ended = sides[0].has_ended != sides[1].has_ended && ticks[0] != ticks[1];
    int damaged = sides[0].damage.code != ERROR_NONE ? 0 : 1;
    output_uint(add_key(comparison, "tick"), ticks[one_ended && sides[0].has_ended]);
    const char *what = "one is damaged";
    if (one_ended)
        what = sides[0].has_ended ? "a ends, and b goes on" : "b ends, and a goes on";
    else if (sim_hash(sides[0].replay.sim) != sim_hash(sides[1].replay.sim))
        what = report_states(comparison);
    output_string(add_key(comparison, "what"), what);
    const Rules *rules[2] = {sim_rules(sides[0].replay.sim), sim_rules(sides[1].replay.sim)};
    if (rules[0] != rules[1]) {
        output_uint(add_key(comparison, "rules_a"), rules[0]->number);
        output_uint(add_key(comparison, "rules_b"), rules[1]->number);
    }
    report_first_difference(comparison, write_call, "call_a", "call_b");
    report_first_difference(comparison, write_event, "event_a", "event_b");
    if (sides[0].has_restored != sides[1].has_restored)
        output_string(add_key(comparison, "restored"), side_names[sides[1].has_restored]);
    if (sides[damaged].damage.code != ERROR_NONE)
        output_string(add_key(comparison, damaged == 0 ? "damage_a" : "damage_b"),
                      sides[damaged].damage.message);
}

static bool sides_agree(const Side *sides) {
    return sim_hash(sides[0].replay.sim) == sim_hash(sides[1].replay.sim) &&
           sides[0].damage.code == ERROR_NONE && sides[1].damage.code == ERROR_NONE;
}

static bool run_until_parting(Side *sides, Error *error) {
    // A fork opens later than what it was forked from.
    for (int side = 0; side < 2; side++) {
        while (!sides[side].has_ended &&
               sim_now(sides[side].replay.sim) < sim_now(sides[1 - side].replay.sim))
            if (!advance(&sides[side], error))
                return false;
        forget_tick(&sides[side]);
    }
    while (sides_agree(sides) && !sides[0].has_ended && !sides[1].has_ended)
        if (!advance(&sides[0], error) || !advance(&sides[1], error))
            return false;
    return true;
}

static bool compare(Comparison *comparison, const Bytes files[2], Backend backend, bool *same,
                    Error *error) {
    Side *sides = comparison->sides;
    for (int side = 0; side < 2; side++) {
        Replay *replay = &sides[side].replay;
        bool opened = replay_open(replay, files[side], comparison->heap, backend, error);
        replay->cpu_clock = comparison->cpu_clock;
        replay->traces_script = true;
        if (!opened || !replay_step(replay, &(Entry){0}, error))
            return error_prefix(error, "the %s file: ", side == 0 ? "first" : "second");
    }
    if (!run_until_parting(sides, error))
        return false;
    *same = sides_agree(sides);
    size_t map = output_open_map(comparison->out);
    output_bool(add_key(comparison, "same"), *same);
    if (*same)
        output_uint(add_key(comparison, "last_tick"), sim_now(sides[0].replay.sim));
    else
        report_parting(comparison);
    output_close(comparison->out, map, comparison->pairs);
    return !comparison->out->failed || error_out_of_memory(error);
}

bool recordings_compare(const Bytes files[2], Heap *heap, Backend backend, CpuClock *cpu_clock,
                        Output *report, bool *same, Error *error) {
    Comparison comparison = {.heap = heap, .cpu_clock = cpu_clock, .out = report};
    bool compared = compare(&comparison, files, backend, same, error);
    for (int i = 0; i < 2; i++) {
        Side *side = &comparison.sides[i];
        forget_tick(side);
        array_free(&side->events);
        release_all(&side->waiting);
        array_free(&side->calls);
        array_free(&side->waiting);
        replay_free(&side->replay);
    }
    return compared;
}
