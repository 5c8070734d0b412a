#include "simulation/audit.h"

#include "room/storage/recorder.h"
#include "simulation/oracle.h"
#include "simulation/subprocess.h"

// What a new subscriber with the same wish is shown.
static Mirror fresh_picture(Rig *rig, int room, Wish wish) {
    Client *auditor = rig_auditor(rig);
    wish.label = 0;
    client_subscribe(auditor, room, wish, "");
    rig_settle(rig);
    Mirror picture = auditor->mirrors[room][wish.topic][0];
    require(picture.is_open, "the auditor cannot subscribe");
    client_ask(auditor, (Request){"unsubscribe", room, .wish = wish}, "'topic': '%s'",
               topic_names[wish.topic]);
    rig_settle(rig);
    return picture;
}

static IdSet ids_of(const Wish *wish) {
    return wish->ids ? wish->ids : ~(IdSet)0;
}

static void audit_sprites(Rig *rig, int room, const Mirror *mirror) {
    const Wish *wish = &mirror->wish;
    Mirror truth = {0};
    mirror_take_sprites(&truth, rig_call(rig, "sprite.get", room, ""));
    IdSet in_view =
        wish->is_local ? fresh_picture(rig, room, *wish).present : truth.present & ids_of(wish);
    require(mirror->present == in_view, "a view holds the sprites %#x, not %#x", mirror->present,
            in_view);
    for (int id = 1; id < ID_BOUND; id++) {
        const char *field =
            likeness_difference(&mirror->sprites[id], &truth.sprites[id], wish->is_packed);
        require(!(in_view >> id & 1) || !field, "a view has the wrong %s of sprite %d", field, id);
    }
}

static void audit_contacts(Rig *rig, int room, const Mirror *mirror) {
    const Wish *wish = &mirror->wish;
    if (wish->lacks_changes)
        return;
    Mirror truth = fresh_picture(rig, room, *wish);
    for (int a = 1; a < ID_BOUND; a++)
        require(mirror->touching[a] == truth.touching[a], "in a view %d touches %#x, not %#x", a,
                mirror->touching[a], truth.touching[a]);
    require(wish->is_local ||
                mirror->changes_sum ==
                    chronicle_sum_changes(&witness.rooms[room], mirror->first_tick, ids_of(wish)),
            "a view has not had the begins and ends that its room had");
}

static void audit_view(Rig *rig, int room, const Mirror *mirror) {
    rig->commons.tally->views_audited++;
    switch (mirror->wish.topic) {
    case TOPIC_SPRITES:
        audit_sprites(rig, room, mirror);
        break;
    case TOPIC_CONTACTS:
        audit_contacts(rig, room, mirror);
        break;
    case TOPIC_CLOCK:
        require(mirror->is_paused && mirror->tick == sim_now(rig_room(rig, room)->sim),
                "a clock view was not told of the pause");
        break;
    default:
        require(mirror->timers_fired == witness.rooms[room].timers_fired,
                "a timer view has lost count");
    }
}

// Views report only after ticks, and a pause brings the slow ones up to date. False if the room is
// not there, or cannot tick.
static bool tick_and_pause(Rig *rig, int number) {
    const Room *room = rig_room(rig, number);
    if (!room)
        return false;
    rig_call(rig, "clock.resume", number, "");
    for (uint64_t tick = sim_now(room->sim); !room->pace.paused && sim_now(room->sim) == tick;)
        rig_wait(rig, 5 * NS_PER_MS);
    rig_call(rig, "clock.pause", number, "");
    return room->fault.code == ERROR_NONE;
}

void audit_views(Rig *rig) {
    rig_settle(rig);
    bool has_ticked[ROOM_COUNT];
    for (int room = 0; room < ROOM_COUNT; room++)
        has_ticked[room] = tick_and_pause(rig, room);
    rig_settle(rig);
    for (Client *client = rig->clients; client < rig->clients + CLIENT_COUNT; client++) {
        for (int room = 0; room < ROOM_COUNT; room++) {
            for (int view = 0; view < TOPIC_COUNT * LABEL_COUNT; view++) {
                const Mirror *mirror =
                    &client->mirrors[room][view / LABEL_COUNT][view % LABEL_COUNT];
                require(!mirror->is_open || rig_room(rig, room), "a view was not told `closed`");
                if (mirror->is_open && has_ticked[room])
                    audit_view(rig, room, mirror);
            }
        }
    }
}

void audit_wait_for_disk(Rig *rig) {
    rig_wait(rig, NS_PER_SECOND);
    for (int i = 0; i < ROOM_COUNT; i++) {
        const Room *room = rig_room(rig, i);
        if (room && room->recorder && !recorder_failure(room->recorder))
            chronicle_promise(&witness.rooms[i], witness.rooms[i].states.count - 1);
    }
}
