#include "rpc/handlers/handlers.h"
#include "rpc/session/shard_client.h"

static bool covers(const void *rights, const char *room) {
    return rights && rights_cover_room(rights, room);
}

bool handle_subscribe(Call *call) {
    // A call that waited behind long work may have been overtaken by a change of token, and its
    // view would then outlive the token that it was made with.
    const ShardClient *client = call->client;
    if (client->has_new_rights && !covers(client->new_rights, call->room_name.text))
        return error_set(&call->error, ERROR_DENIED, "room: the token no longer names \"%s\"",
                         call->room_name.text);
    Label label = label_read(&call->args);
    ViewSpec spec;
    bool subscribed =
        view_spec_read(&spec, &call->args, &call->shard->core->heap) &&
        subscribers_subscribe(call->room, &call->client->listener, &spec, &label, &call->error);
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
    subscribers_unsubscribe(call->room, &call->client->listener, topic, &label);
    answer_tick(call);
    return true;
}

bool handle_review_views(Call *call) {
    ShardClient *client = call->client;
    rights_release(client->new_rights);
    client->new_rights = rights_retain(call->rights);
    client->has_new_rights = true;
    listener_leave(&client->listener, covers, call->rights);
    return true;
}
