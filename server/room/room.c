#include "room/room.h"

#include "room/notices.h"
#include "room/playback.h"
#include "room/storage/recorder.h"
#include "sim/snapshot/snapshot.h"

#include <assert.h>
#include <inttypes.h>

static int64_t now_ns(const Room *room) {
    return host_now_ns(room->context->host);
}

static void count_sprites(Room *room, size_t count) {
    if (count != room->counted_sprites)
        metric_add(room->context->metrics, METRIC_SPRITES,
                   (int64_t)count - (int64_t)room->counted_sprites);
    room->counted_sprites = count;
}

static void note_change(Room *room) {
    room->cache.generation++;
    count_sprites(room, world_sprite_count(sim_world(room->sim)));
}

static void record_history(Room *room) {
    history_record(&room->history, sim_world(room->sim), sim_now(room->sim), &room->cache);
}

static void before_edit(void *context, const Command *command) {
    Room *room = context;
    pre_edit_poses_save(&room->pre_edit, sim_world(room->sim), command);
    if (command->kind == COMMAND_SPRITE_REMOVE)
        last_positions_save(&room->last_positions, sim_world(room->sim), &command->ids);
}

static void set_hooks(Room *room) {
    sim_set_hooks(room->sim, (SimHooks){.cpu_clock = room->context->host->thread_cpu_ns,
                                        .job_lender = room->context->host->job_lender,
                                        .is_replay = room->playback != NULL,
                                        .before_edit = before_edit,
                                        .context = room});
}

static void start_run(Room *room, Sim *sim) {
    room->sim = sim;
    set_hooks(room);
    room->run = ++room->context->runs_started;
    room->fault.code = ERROR_NONE;
    note_change(room);
    record_history(room);
}

static void end_run(Room *room) {
    history_clear(&room->history);
    sample_cache_free(&room->cache);
    pre_edit_poses_free(&room->pre_edit);
    sim_destroy(room->sim);
}

Room *room_create(RoomContext *context, const RoomName *name, Sim *sim, uint32_t history_ticks) {
    Room *room = heap_alloc(context->traffic_heap, 1, sizeof *room);
    if (!room) {
        sim_destroy(sim);
        return NULL;
    }
    *room = (Room){.context = context,
                   .name = *name,
                   .clock = tick_clock_paused(world_settings(sim_world(sim)).rate),
                   .history = history_make(context->room_heap, history_ticks),
                   .log.calls.heap = context->traffic_heap,
                   .cache.heap = context->traffic_heap,
                   .pre_edit.heap = context->traffic_heap};
    start_run(room, sim);
    metric_add(context->metrics, METRIC_ROOMS, 1);
    host_log(context->host, LOG_INFO, "room opened", "room", name->text);
    return room;
}

void room_close(Room *room) {
    if (room->recorder)
        recorder_close(room->recorder, NULL);
    subscribers_flush(room);
    PacketBuilder event = room_event(room, "closed");
    subscribers_notify(room, &event, NULL);
    host_log(room->context->host, LOG_INFO, "room closed", "room", room->name.text);
    room_destroy(room);
}

void room_destroy(Room *room) {
    RoomContext *context = room->context;
    assert(!room->stepper);
    recorder_suspend(room->recorder);
    playback_destroy(room->playback);
    subscribers_remove_all(room);
    metric_add(context->metrics, METRIC_ROOMS, -1);
    metric_add(context->metrics, METRIC_RUNNING_ROOMS, room->clock.paused ? 0 : -1);
    count_sprites(room, 0);
    scratch_free_views(context->scratch); // it may have grown for this room alone
    end_run(room);
    last_positions_free(&room->last_positions);
    output_free(&room->log.calls);
    map_free(&room->banned);
    heap_free(room);
}

bool room_accepts_changes(const Room *room, Error *error) {
    return !room->playback ||
           error_set(error, ERROR_STATE, "room: it plays a recording, and takes no changes");
}

// Passes on the outcome of a call or a tick. One that failed has its script's prints to publish.
static bool publish_notices_of(Room *room, bool outcome) {
    notices_publish(room);
    return outcome;
}

static bool apply_and_log(Room *room, Command *command, Walk *walk, Error *error) {
    bool applied = sim_apply(room->sim, command, walk, error);
    if (applied && room->views[TOPIC_LOG].count > 0)
        call_log_add(&room->log, command);
    return applied;
}

bool room_apply(Room *room, Command *command, Walk *walk, Error *error) {
    if (!room_accepts_changes(room, error))
        return false;
    int64_t start_ns = room->recorder ? now_ns(room) : 0;
    bool applied = apply_and_log(room, command, walk, error);
    if (applied) {
        if (room->recorder)
            recorder_add_call(room->recorder, command, now_ns(room) - start_ns);
        note_change(room);
    }
    return publish_notices_of(room, applied);
}

static void stop_on_fault(Room *room, const Error *error) {
    room->fault = *error;
    metric_add(room->context->metrics, METRIC_FAULTS, 1);
    host_log(room->context->host, LOG_WARN, "room paused by a fault", "room", room->name.text,
             "fault", error->message);
    subscribers_flush(room);
    if (room->clock.paused)
        subscribers_publish_clock(room);
    else
        room_pause(room);
}

static void count_tick(Room *room, int64_t start_ns) {
    Metrics *metrics = room->context->metrics;
    TickClock *clock = &room->clock;
    if (!clock->paused)
        histogram_add(&metrics->tick_lateness, start_ns - tick_clock_deadline_ns(clock));
    int64_t slipped_ns = clock->slipped_ns;
    tick_clock_count_tick(clock, start_ns, now_ns(room));
    metric_add(metrics, METRIC_SLIPPED, clock->slipped_ns - slipped_ns);
}

static bool play_restore(Room *room, Bytes snapshot, Error *error) {
    Sim *sim = snapshot_read(snapshot, room->context->room_heap, room->playback->backend, error);
    if (!sim)
        return false;
    // To a client that is stepping through the recording, this is part of the same run.
    uint64_t run = room->run;
    room_restore(room, sim);
    room->run = run;
    return true;
}

// A failure here changes nothing, so resuming can try again.
static bool play_entry(Room *room, const Entry *entry, Error *error) {
    switch (entry->kind) {
    case ENTRY_CALL:
        return publish_notices_of(room, apply_and_log(room, entry->command, NULL, error));
    case ENTRY_TICK:
        return publish_notices_of(room, sim_tick(room->sim, error));
    case ENTRY_RESTORE:
        return play_restore(room, entry->snapshot, error);
    case ENTRY_END:
        return error_set(error, ERROR_STATE, "the recording ends at tick %" PRIu64, entry->tick);
    default:
        return true;
    }
}

// In place of sim_tick: applies the recording up to and including its next tick.
static bool play_tick(Room *room, Error *error) {
    const Entry *entry;
    set_hooks(room); // a room becomes a playback after it is made
    do {
        entry = playback_peek(room->playback, error);
        if (!entry || !play_entry(room, entry, error))
            return false;
        playback_advance(room->playback, room->sim);
    } while (entry->kind != ENTRY_TICK);
    return true;
}

bool room_tick(Room *room, const void *stepper) {
    assert(room->clock.paused || !stepper);
    int64_t start_ns = now_ns(room);
    last_positions_save_all(&room->last_positions, sim_world(room->sim));
    Error error;
    bool ticked = room->playback ? play_tick(room, &error)
                                 : publish_notices_of(room, sim_tick(room->sim, &error));
    note_change(room); // a playback may have applied calls before it stopped
    if (!ticked) {
        stop_on_fault(room, &error);
        return false;
    }
    room->fault.code = ERROR_NONE;
    pre_edit_poses_clear(&room->pre_edit);
    record_history(room);
    count_tick(room, start_ns);
    room->stepper = stepper;
    notices_publish_reports(room);
    subscribers_publish_tick(room);
    room->stepper = NULL;
    recorder_add_tick(room->recorder, room->clock.step_ns);
    histogram_add(&room->context->metrics->tick_work, now_ns(room) - start_ns);
    return true;
}

void room_restore(Room *room, Sim *sim) {
    assert(sim != room->sim);
    subscribers_flush_topic(room, TOPIC_CONTACTS);
    last_positions_save_all(&room->last_positions, sim_world(room->sim));
    GameState old = game_copy(sim_game(room->sim));
    end_run(room);
    start_run(room, sim);
    recorder_add_restore(room->recorder);
    tick_clock_change(&room->clock, world_settings(sim_world(sim)).rate, room->clock.scale,
                      now_ns(room));
    subscribers_restart(room);
    notices_publish_player_changes(room, &old);
    game_free(&old);
}

bool room_admit(Room *room, const Recipient *recipient, Error *error) {
    if (recipient->is_player && map_get(&room->banned, recipient->player + 1) != MAP_MISSING)
        return error_set(error, ERROR_DENIED, "room: player %" PRIu64 " is banned from it",
                         recipient->player);
    uint32_t followed = recipient->wall ? recipient->wall->filters.follow : 0;
    return followed == 0 ||
           last_positions_track(&room->last_positions, room->context->traffic_heap, followed) ||
           error_out_of_memory(error);
}

bool room_reserve_ban(Room *room) {
    return map_reserve(room->context->traffic_heap, &room->banned, room->banned.count + 1);
}

void room_ban(Room *room, uint64_t player) {
    map_put(&room->banned, player + 1, 0);
}

void room_pause(Room *room) {
    if (room->clock.paused)
        return;
    subscribers_flush(room);
    tick_clock_pause(&room->clock);
    metric_add(room->context->metrics, METRIC_RUNNING_ROOMS, -1);
    subscribers_publish_clock(room);
}

void room_resume(Room *room) {
    if (!room->clock.paused)
        return;
    room->fault.code = ERROR_NONE;
    tick_clock_resume(&room->clock, now_ns(room));
    metric_add(room->context->metrics, METRIC_RUNNING_ROOMS, 1);
    subscribers_publish_clock(room);
}

void room_scale(Room *room, double scale) {
    tick_clock_change(&room->clock, room->clock.rate, scale, now_ns(room));
    subscribers_publish_clock(room);
}
