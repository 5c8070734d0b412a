#include "rpc/guest.h"
#include "rpc/handlers.h"

bool handle_subscribe(Call *call) {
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

static bool covers(const void *rights, const char *room) {
    return rights && rights_cover_room(rights, room);
}

bool handle_review_views(Call *call) {
    listener_leave(&call->guest->listener, covers, call->rights);
    return true;
}
