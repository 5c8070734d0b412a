#include "rpc/handlers/handlers.h"
#include "rpc/session/shard_client.h"

static bool covers(const void *rights, const char *room) {
    return rights && rights_cover_room(rights, room);
}

bool handle_subscribe(Call *call) {
    // A call that waited behind long work may have been overtaken by a change of token, and its
    // view would then outlive the token that it was made with.
    const Guest *guest = call->guest;
    if (guest->has_new_rights && !covers(guest->new_rights, call->room_name.text))
        return error_set(&call->error, ERROR_DENIED, "room: the token no longer names \"%s\"",
                         call->room_name.text);
    Label label = label_read(&call->args);
    ViewSpec spec;
    bool subscribed =
        view_spec_read(&spec, &call->args, &call->shard->hub->heap) &&
        audience_subscribe(call->room, &call->guest->listener, &spec, &label, &call->error);
    view_spec_free(&spec);
    if (subscribed)
        answer_tick(call);
    return subscribed;
}

bool handle_unsubscribe(Call *call) {
    Topic topic = topic_read(&call->args);
    Label label = label_read(&call->args);
    if (!args_close(&call->args))
        return false;
    audience_unsubscribe(call->room, &call->guest->listener, topic, &label);
    answer_tick(call);
    return true;
}

bool handle_review_views(Call *call) {
    Guest *guest = call->guest;
    rights_release(guest->new_rights);
    guest->new_rights = rights_retain(call->rights);
    guest->has_new_rights = true;
    listener_leave(&guest->listener, covers, call->rights);
    return true;
}
