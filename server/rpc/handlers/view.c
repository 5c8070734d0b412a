#include "rpc/handlers/handlers.h"
#include "rpc/shard/member.h"

static bool subscribe(Call *call, const ViewSpec *spec, const Label *label) {
    Member *member = member_open(call);
    return member &&
           subscribers_subscribe(call->room, &member->listener, spec, label, &call->error);
}

bool handle_subscribe(Call *call) {
    // A call that waited behind long work may have been overtaken by a change of token, and its
    // view would then outlive the token that it was made with.
    if (!call->may_watch)
        return error_set(&call->error, ERROR_DENIED, "room: the token no longer names \"%s\"",
                         call->room_name.text);
    Label label = label_read(&call->args);
    ViewSpec spec;
    bool subscribed = view_spec_read(&spec, &call->args, &call->shard->core->heap) &&
                      subscribe(call, &spec, &label);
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
    Member *member = member_find(call);
    if (member)
        subscribers_unsubscribe(&member->listener, topic, &label);
    answer_tick(call);
    return true;
}

// Its target keeps it on the shard's thread.
bool handle_review_views(Call *call) {
    ShardClient *client = call->client;
    rights_release(client->new_rights);
    client->new_rights = rights_retain(call->rights);
    client->has_new_rights = true;
    members_review(client);
    return true;
}
