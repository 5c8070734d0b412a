#include "recording/compare.h"

#include "recording/replay.h"
#include "recording/state_difference.h"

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
    MapBuilder report;
} Comparison;

static const char *const side_names[] = {"a", "b"};

static Output *add_key(Comparison *comparison, const char *key) {
    return builder_key(&comparison->report, key);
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
            comparison->report.out->failed |= encoded[side].failed;
        }
        if (comparison->report.out->failed)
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

static void report_parting(Comparison *comparison) {
    const Side *sides = comparison->sides;
    uint64_t ticks[2] = {sim_now(sides[0].replay.sim), sim_now(sides[1].replay.sim)};
    bool one_ended = sides[0].has_ended != sides[1].has_ended && ticks[0] != ticks[1];
    int damaged = sides[0].damage.code != ERROR_NONE ? 0 : 1;
    output_uint(add_key(comparison, "tick"), ticks[one_ended && sides[0].has_ended]);
    if (one_ended)
        output_string(add_key(comparison, "what"),
                      sides[0].has_ended ? "a ends, and b goes on" : "b ends, and a goes on");
    else if (sim_hash(sides[0].replay.sim) != sim_hash(sides[1].replay.sim))
        state_difference_report((Sim *const[]){sides[0].replay.sim, sides[1].replay.sim},
                                &comparison->report, &(Error){0});
    else
        output_string(add_key(comparison, "what"), "one is damaged");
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
    output_bool(add_key(comparison, "same"), *same);
    if (*same)
        output_uint(add_key(comparison, "last_tick"), sim_now(sides[0].replay.sim));
    else
        report_parting(comparison);
    builder_close(&comparison->report);
    return !comparison->report.out->failed || error_out_of_memory(error);
}

bool recordings_compare(const Bytes files[2], Heap *heap, Backend backend, CpuClock *cpu_clock,
                        Output *report, bool *same, Error *error) {
    Comparison comparison = {.heap = heap, .cpu_clock = cpu_clock, .report = builder_map(report)};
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
