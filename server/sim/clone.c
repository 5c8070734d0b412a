#include "sim/clone.h"

#include "codec/cursor.h"
#include "sim/state.h"
#include "world/clone.h"

// Commands are cloned through their stored form.
typedef struct CommandCloner {
    Output stored;
    RecordReader reader;
} CommandCloner;

static Command *clone_command(CommandCloner *cloner, const Command *command) {
    output_rewind(&cloner->stored, 0);
    command_store(&cloner->stored, command);
    Cursor cursor = cursor_over(output_bytes(&cloner->stored));
    List record;
    Error error;
    return !cloner->stored.failed && record_read(&cloner->reader, &cursor, &record, &error)
               ? command_load(record, cloner->stored.heap, &error)
               : NULL;
}

static bool clone_calls(Schedule *clone, const Schedule *schedule, CommandCloner *cloner) {
    for (size_t i = 0; i < schedule->timers.count; i++) {
        Timer timer = schedule->timers.items[i];
        if (!(timer.set = clone_command(cloner, timer.set)))
            return false;
        clone->timers.items[clone->timers.count++] = timer;
    }
    for (size_t i = 0; i < schedule->waiting.all.count; i++) {
        WaitingCall call = schedule->waiting.all.items[i];
        if (!(call.command = clone_command(cloner, call.command)))
            return false;
        clone->waiting.all.items[clone->waiting.all.count++] = call;
    }
    return true;
}

static bool clone_schedule(Schedule *clone, const Schedule *schedule, Heap *heap) {
    CommandCloner cloner = {{.heap = heap}, {.heap = heap}};
    clone->hash = schedule->hash;
    clone->waiting.arrivals = schedule->waiting.arrivals;
    bool cloned = array_reserve(heap, &clone->timers, schedule->timers.count) &&
                  array_reserve(heap, &clone->waiting.all, schedule->waiting.all.count) &&
                  clone_calls(clone, schedule, &cloner);
    output_free(&cloner.stored);
    record_reader_free(&cloner.reader);
    return cloned;
}

static bool clone_script(GameState *clone, const Script *script, Script *spare, Heap *heap) {
    if (!script)
        return true;
    Bytes text = script_source(script);
    if (spare && bytes_same(script_source(spare), text))
        return (clone->script = script_retain(spare)) != NULL;
    Blob *source = blob_create(heap, text.start, text.size);
    clone->script = source ? script_create(heap, source) : NULL;
    blob_release(source);
    return clone->script != NULL;
}

static bool clone_game(GameState *clone, const GameState *game, const GameState *spare,
                       Heap *heap) {
    *clone = *game;
    clone->script = NULL;
    clone->data.blob = blob_clone(heap, game->data.blob, spare->data.blob);
    clone->players.blob = blob_clone(heap, game->players.blob, spare->players.blob);
    return (clone->data.blob || !game->data.blob) && (clone->players.blob || !game->players.blob) &&
           clone_script(clone, game->script, spare->script, heap);
}

Sim *sim_clone(const Sim *sim, const Sim *spare) {
    Heap *heap = spare->heap;
    Sim *clone = heap_alloc(heap, 1, sizeof *clone);
    if (!clone)
        return NULL;
    *clone = (Sim){.heap = heap, .now = sim->now};
    clone->world = world_clone(sim->world, heap, spare->world);
    if (clone->world && clone_schedule(&clone->schedule, &sim->schedule, heap) &&
        clone_game(&clone->game, &sim->game, &spare->game, heap) &&
        pending_events_load(&clone->events, heap, output_bytes(&sim->events.records)))
        return clone;
    sim_destroy(clone);
    return NULL;
}
