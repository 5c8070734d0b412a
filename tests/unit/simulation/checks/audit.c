#include "simulation/checks/audit.h"

#include "room/storage/recorder.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/subprocess.h"

// What a new subscriber with the same view_request is shown.
static Replica fresh_picture(Harness *harness, int room, ViewRequest view_request) {
    Client *auditor = harness_auditor(harness);
    view_request.label = 0;
    client_subscribe(auditor, room, view_request, "");
    harness_settle(harness);
    Replica picture = auditor->replicas[room][view_request.topic][0];
    require(picture.is_open, "the auditor cannot subscribe");
    client_ask(auditor, (Request){"unsubscribe", room, .view_request = view_request},
               "'topic': '%s'", topic_names[view_request.topic]);
    harness_settle(harness);
    return picture;
}

static IdSet ids_of(const ViewRequest *view_request) {
    return view_request->ids ? view_request->ids : ~(IdSet)0;
}

static void audit_sprites(Harness *harness, int room, const Replica *replica) {
    const ViewRequest *view_request = &replica->view_request;
    Replica truth = {0};
    replica_take_sprites(&truth, harness_call(harness, "sprite.get", room, ""));
    IdSet in_view = view_request->is_local ? fresh_picture(harness, room, *view_request).present
                                           : truth.present & ids_of(view_request);
    require(replica->present == in_view, "a view holds the sprites %#x, not %#x", replica->present,
            in_view);
    for (int id = 1; id < ID_BOUND; id++) {
        const char *field = sprite_state_difference(&replica->sprites[id], &truth.sprites[id],
                                                    view_request->is_packed);
        require(!(in_view >> id & 1) || !field, "a view has the wrong %s of sprite %d", field, id);
    }
}

static void audit_contacts(Harness *harness, int room, const Replica *replica) {
    const ViewRequest *view_request = &replica->view_request;
    if (view_request->lacks_changes)
        return;
    Replica truth = fresh_picture(harness, room, *view_request);
    for (int a = 1; a < ID_BOUND; a++)
        require(replica->touching[a] == truth.touching[a], "in a view %d touches %#x, not %#x", a,
                replica->touching[a], truth.touching[a]);
    require(view_request->is_local ||
                replica->changes_sum == room_log_sum_changes(&oracle.rooms[room],
                                                             replica->first_tick,
                                                             ids_of(view_request)),
            "a view has not had the begins and ends that its room had");
}

static void audit_view(Harness *harness, int room, const Replica *replica) {
    harness->shared.coverage->views_audited++;
    switch (replica->view_request.topic) {
    case TOPIC_SPRITES:
        audit_sprites(harness, room, replica);
        break;
    case TOPIC_CONTACTS:
        audit_contacts(harness, room, replica);
        break;
    case TOPIC_CLOCK:
        require(replica->is_paused && replica->tick == sim_now(harness_room(harness, room)->sim),
                "a clock view was not told of the pause");
        break;
    case TOPIC_LOG:
        require(replica->tick == sim_now(harness_room(harness, room)->sim), "a log is behind");
        break;
    case TOPIC_MESSAGE:
    case TOPIC_PRINT:
    case TOPIC_PLAYERS:
        break;
    default:
        require(replica->timers_fired == oracle.rooms[room].timers_fired,
                "a timer view has lost count");
    }
}

// Views report only after ticks, and a pause brings the slow ones up to date. False if the room is
// not there, or cannot tick.
static bool tick_and_pause(Harness *harness, int number) {
    const Room *room = harness_room(harness, number);
    if (!room)
        return false;
    harness_call(harness, "clock.resume", number, "");
    for (uint64_t tick = sim_now(room->sim); !room->clock.paused && sim_now(room->sim) == tick;)
        harness_wait(harness, 5 * NS_PER_MS);
    harness_call(harness, "clock.pause", number, "");
    return room->fault.code == ERROR_NONE;
}

void audit_views(Harness *harness) {
    harness_settle(harness);
    bool has_ticked[ROOM_COUNT];
    for (int room = 0; room < ROOM_COUNT; room++)
        has_ticked[room] = tick_and_pause(harness, room);
    harness_settle(harness);
    for (Client *client = harness->clients; client < harness->clients + CLIENT_COUNT; client++) {
        for (int room = 0; room < ROOM_COUNT; room++) {
            for (int view = 0; view < TOPIC_COUNT * LABEL_COUNT; view++) {
                const Replica *replica =
                    &client->replicas[room][view / LABEL_COUNT][view % LABEL_COUNT];
                require(!replica->is_open || harness_room(harness, room),
                        "a view was not told `closed`");
                if (replica->is_open && has_ticked[room])
                    audit_view(harness, room, replica);
            }
        }
    }
}

void audit_wait_for_disk(Harness *harness) {
    harness_wait(harness, NS_PER_SECOND);
    for (int i = 0; i < ROOM_COUNT; i++) {
        const Room *room = harness_room(harness, i);
        if (room && room->recorder && !recorder_failure(room->recorder))
            room_log_mark_durable(&oracle.rooms[i], oracle.rooms[i].states.count - 1);
    }
}
