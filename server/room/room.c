#include "room/room.h"

#include "room/playback.h"
#include "room/storage/recorder.h"

static int64_t now_ns(const Room *room) {
    return host_now_ns(room->venue->host);
}

static void count_sprites(Room *room, size_t count) {
    if (count != room->counted_sprites)
        metric_add(&room->venue->metrics, METRIC_SPRITES,
                   (int64_t)count - (int64_t)room->counted_sprites);
    room->counted_sprites = count;
}

static void note_change(Room *room) {
    room->gallery.moment++;
    count_sprites(room, world_sprite_count(sim_world(room->sim)));
}

static void record_history(Room *room) {
    history_record(&room->history, sim_world(room->sim), sim_now(room->sim), &room->gallery);
}

static void start_run(Room *room, Sim *sim) {
    room->sim = sim;
    room->run = ++room->venue->runs_started;
    room->fault.code = ERROR_NONE;
    note_change(room);
    record_history(room);
}

static void end_run(Room *room) {
    history_clear(&room->history);
    gallery_free(&room->gallery);
    afterimage_free(&room->afterimage);
    sim_destroy(room->sim);
}

Room *room_create(Venue *venue, const RoomName *name, Sim *sim, uint32_t history_ticks) {
    Room *room = heap_alloc(venue->room_heap, 1, sizeof *room);
    if (room)
        *room = (Room){.venue = venue,
                       .name = *name,
                       .pace = pace_paused(world_settings(sim_world(sim)).rate),
                       .history = history_make(venue->room_heap, history_ticks),
                       .gallery.heap = venue->traffic_heap,
                       .afterimage.heap = venue->traffic_heap};
    if (!room || !venue_add(venue, room)) {
        heap_free(room);
        sim_destroy(sim);
        return NULL;
    }
    start_run(room, sim);
    metric_add(&venue->metrics, METRIC_ROOMS, 1);
    host_log(venue->host, LOG_INFO, "room opened", "room", name->text);
    return room;
}

void room_close(Room *room) {
    if (room->recorder)
        recorder_close(room->recorder, NULL);
    audience_flush(room);
    Draft event = room_draft(room, "closed");
    audience_notify(room, &event);
    host_log(room->venue->host, LOG_INFO, "room closed", "room", room->name.text);
    room_destroy(room);
}

void room_destroy(Room *room) {
    Venue *venue = room->venue;
    recorder_suspend(room->recorder);
    playback_destroy(room->playback);
    audience_dismiss(room);
    metric_add(&venue->metrics, METRIC_ROOMS, -1);
    metric_add(&venue->metrics, METRIC_RUNNING_ROOMS, room->pace.paused ? 0 : -1);
    count_sprites(room, 0);
    venue_remove(venue, room);
    end_run(room);
    heap_free(room);
}

bool room_accepts_changes(const Room *room, Error *error) {
    return !room->playback ||
           error_set(error, ERROR_STATE, "room: it plays a recording, and takes no changes");
}

bool room_apply(Room *room, Command *command, Walk *walk, Error *error) {
    if (!room_accepts_changes(room, error))
        return false;
    afterimage_expect(&room->afterimage, sim_world(room->sim), command);
    if (!sim_apply(room->sim, command, walk, error))
        return false;
    recorder_add_call(room->recorder, command);
    note_change(room);
    return true;
}

static void publish_mishaps(Room *room) {
    const NoticeArray *notices = sim_notices(room->sim);
    for (size_t i = 0; i < notices->count; i++) {
        const Notice *notice = &notices->items[i];
        if (notice->kind != NOTICE_FAILED)
            continue;
        Draft event = room_draft(room, "error");
        draft_add_error(&event, bytes_of(notice->method), &notice->error);
        if (notice->timer[0])
            output_string(draft_key(&event, "timer"), notice->timer);
        audience_notify(room, &event);
    }
    const U32Array *escaped = report_escaped(sim_world(room->sim));
    for (size_t i = 0; i < escaped->count; i++) {
        Draft event = room_draft(room, "escaped");
        output_uint(draft_key(&event, "id"), escaped->items[i]);
        audience_notify(room, &event);
    }
}

static void stop_on_fault(Room *room, const Error *error) {
    room->fault = *error;
    metric_add(&room->venue->metrics, METRIC_FAULTS, 1);
    host_log(room->venue->host, LOG_WARN, "room paused by a fault", "room", room->name.text,
             "fault", error->message);
    audience_flush(room);
    if (room->pace.paused)
        audience_publish_clock(room);
    else
        room_pause(room);
}

static void count_tick(Room *room, int64_t start_ns) {
    Metrics *metrics = &room->venue->metrics;
    Pace *pace = &room->pace;
    if (!pace->paused)
        histogram_add(&metrics->tick_lateness, start_ns - pace_deadline_ns(pace));
    int64_t slipped_ns = pace->slipped_ns;
    pace_count_tick(pace, start_ns, now_ns(room));
    metric_add(metrics, METRIC_SLIPPED, pace->slipped_ns - slipped_ns);
    venue_reschedule(room->venue, room);
}

bool room_tick(Room *room, const Listener *stepper) {
    int64_t start_ns = now_ns(room);
    Error error;
    bool ticked = room->playback ? playback_tick(room, &error) : sim_tick(room->sim, &error);
    note_change(room); // a playback may have applied calls before it stopped
    if (!ticked) {
        stop_on_fault(room, &error);
        return false;
    }
    room->fault.code = ERROR_NONE;
    afterimage_clear(&room->afterimage);
    record_history(room);
    count_tick(room, start_ns);
    room->stepper = stepper;
    publish_mishaps(room);
    audience_publish_tick(room);
    room->stepper = NULL;
    recorder_add_tick(room->recorder);
    histogram_add(&room->venue->metrics.tick_work, now_ns(room) - start_ns);
    return true;
}

void room_restore(Room *room, Sim *sim) {
    audience_flush_topic(room, TOPIC_CONTACTS);
    end_run(room);
    start_run(room, sim);
    recorder_add_restore(room->recorder);
    pace_change(&room->pace, world_settings(sim_world(sim)).rate, room->pace.scale, now_ns(room));
    venue_reschedule(room->venue, room);
    audience_restart(room);
}

static void announce_pace(Room *room) {
    venue_reschedule(room->venue, room);
    audience_publish_clock(room);
}

void room_pause(Room *room) {
    if (room->pace.paused)
        return;
    audience_flush(room);
    pace_pause(&room->pace);
    metric_add(&room->venue->metrics, METRIC_RUNNING_ROOMS, -1);
    announce_pace(room);
}

void room_resume(Room *room) {
    if (!room->pace.paused)
        return;
    room->fault.code = ERROR_NONE;
    pace_resume(&room->pace, now_ns(room));
    metric_add(&room->venue->metrics, METRIC_RUNNING_ROOMS, 1);
    announce_pace(room);
}

void room_scale(Room *room, double scale) {
    pace_change(&room->pace, room->pace.rate, scale, now_ns(room));
    announce_pace(room);
}

ClockState room_clock_state(const Room *room) {
    const Pace *pace = &room->pace;
    ClockState state = {.room = room->name,
                        .tick = sim_now(room->sim),
                        .hash = sim_hash(room->sim),
                        .paused = pace->paused,
                        .rate = pace->rate,
                        .scale = pace->scale,
                        .fps = pace_fps(pace, now_ns(room)),
                        .frame_ns = pace->frame_ns,
                        .step_ns = pace->step_ns,
                        .slipped_ns = pace->slipped_ns,
                        .fault = room->fault};
    if (room->recorder) {
        const Error *failure = recorder_failure(room->recorder);
        state.recording = *recorder_file(room->recorder);
        state.recording_failure = failure ? *failure : (Error){0};
    }
    return state;
}

Draft room_draft(const Room *room, const char *method) {
    Draft event = draft_event(&room->venue->event_space, method);
    output_string(draft_key(&event, "room"), room->name.text);
    output_uint(draft_key(&event, "tick"), sim_now(room->sim));
    return event;
}

void room_add_clock(const Room *room, Draft *event) {
    ClockState state = room_clock_state(room);
    clock_state_add_details(&state, event);
}
