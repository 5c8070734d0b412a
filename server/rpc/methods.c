#include "rpc/methods.h"

#include "rpc/auth/wall_guard.h"
#include "rpc/handlers/handlers.h"
#include "rpc/shares.h"

const Method METHODS[] = {
    {"hello", TARGET_SESSION, RIGHT_NONE, ACTS, handle_hello},
    {"collide", TARGET_SERVER, RIGHT_WATCH, READS, handle_read},
    {"server.drain", TARGET_SERVER, RIGHT_SECRET, ACTS, handle_server_drain},

    {"room.create", TARGET_ROOM_NAME, RIGHT_ALLOWED, ACTS, handle_room_create},
    {"room.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"room.get", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"room.emit", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"room.close", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_room_close},
    {"room.list", TARGET_EVERY_SHARD, RIGHT_WATCH, READS, handle_room_list},
    {"room.snapshot", TARGET_ROOM, RIGHT_ALLOWED, READS, handle_room_snapshot},
    {"room.restore", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_room_restore},
    {"room.copy", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_room_copy},
    {"room.sync", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_room_sync},

    {"clock.get", TARGET_ROOM, RIGHT_WATCH, READS, handle_clock_get},
    {"clock.pause", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_clock_pause},
    {"clock.resume", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_clock_resume},
    {"clock.step", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_clock_step},
    {"clock.scale", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_clock_scale},
    {"timer.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"timer.remove", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"waiting.clear", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},

    {"sprite.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"sprite.remove", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"sprite.get", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"sprite.move", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"sprite.push", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"sprite.walk", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"tiles.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"joint.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"joint.remove", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"joint.get", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},

    {"script.set", TARGET_ROOM, RIGHT_ALLOWED, ACTS, handle_command},
    {"input.send", TARGET_ROOM, RIGHT_PLAYER, ACTS, handle_command},
    {"player.join", TARGET_ROOM, RIGHT_PLAYER, ACTS, handle_player_join},
    {"player.leave", TARGET_ROOM, RIGHT_PLAYER, ACTS, handle_player_leave},

    {"subscribe", TARGET_ROOM, RIGHT_WATCH, ACTS, handle_subscribe},
    {"unsubscribe", TARGET_ROOM, RIGHT_WATCH, ACTS, handle_unsubscribe},

    {"query.ray", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"query.rays", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"query.point", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"query.overlap", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"query.sweep", TARGET_ROOM, RIGHT_WATCH, READS, handle_read},
    {"query.predict", TARGET_ROOM, RIGHT_WATCH, READS, handle_query_predict},

    {"recording.list", TARGET_SERVER, RIGHT_SECRET, READS, handle_recording_list},
    {"recording.read", TARGET_SERVER, RIGHT_SECRET, READS, handle_recording_read},
    {"recording.remove", TARGET_SERVER, RIGHT_SECRET, ACTS, handle_recording_remove},
    {"recording.verify", TARGET_SERVER, RIGHT_SECRET, READS, handle_recording_verify},
};

const size_t METHOD_COUNT = COUNT_OF(METHODS);

const Method REVIEW_VIEWS_METHOD = {"", TARGET_SESSION, RIGHT_NONE, ACTS, handle_review_views};

const Method COPY_SOURCE_METHOD = {"room.snapshot", TARGET_ROOM, RIGHT_ALLOWED, READS,
                                   handle_copy_source};

const Method *method_find(Bytes name) {
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if (bytes_equal(name, METHODS[i].name))
            return &METHODS[i];
    return NULL;
}

static bool is_authenticated(Call *call) {
    if (call->method && call->method->right == RIGHT_NONE)
        return true;
    if (!call->rights)
        return error_set(&call->error, ERROR_UNAUTHENTICATED, "call hello with a token first");
    return rights_check_time(call->rights, &call->shard->core->host, &call->error);
}

static bool is_permitted(Call *call) {
    const Method *method = call->method;
    if (method->right == RIGHT_NONE || rights_are_unlimited(call->rights))
        return true;
    if (method->right == RIGHT_SECRET)
        return error_set(&call->error, ERROR_DENIED, "%s needs the secret itself", method->name);
    if (method_takes_room(method) && !rights_cover_room(call->rights, call->room_name.text))
        return error_set(&call->error, ERROR_DENIED, "room: the token does not name \"%s\"",
                         call->room_name.text);
    if (!wall_admits_method(rights_wall(call->rights), method->name, &call->error))
        return false;
    return method->right == RIGHT_WATCH ||
           (method->right == RIGHT_PLAYER && rights_player(call->rights)) ||
           allow_method(rights_allow(call->rights), method->name, &call->error);
}

bool method_admits(Call *call) {
    return is_authenticated(call) && call->error.code == ERROR_NONE && is_permitted(call);
}

bool method_is_copy(const Method *method) {
    return method->handle == handle_room_copy;
}

bool method_needs_every_room(const Call *call) {
    if (call->error.code != ERROR_NONE)
        return false;
    const Method *method = call->method;
    return method->target == TARGET_EVERY_SHARD || method->right == RIGHT_SECRET ||
           (method->handle == handle_room_create && args_has(&call->args, "recording"));
}

bool method_run(Call *call) {
    if (!method_admits(call) || !share_admits_read(call))
        return false;
    if (call->method->target == TARGET_ROOM) {
        call->room = call_find_room(call);
        Recipient recipient = rights_recipient(call->rights);
        if (!call->room || !room_admit(call->room, &recipient, &call->error))
            return false;
    }
    return call->method->handle(call);
}
