#include "rpc/shard/room_copy.h"

#include "rpc/methods.h"
#include "rpc/session/call_decode.h"
#include "rpc/shard/client_state.h"

static void on_signal(Message *message) {
    Call *call = CONTAINER_OF(message, Call, copying.signal);
    call->copying.is_signalled = true;
    if (call->is_admitted)
        client_wake(&call->work);
}

// The partner cannot end before it has had this, and it may end at any time afterwards.
static void signal_partner(Call *call) {
    call->copying.has_signalled = true;
    shard_post(call->copying.partner_shard, &call->copying.partner->copying.signal);
}

bool room_copy_read(Args *args, RoomName *from) {
    args_require(args, "from");
    const Value *value = args_take(args, "from");
    if (value)
        args_check(args, "from", room_name_read(value, from, args->error));
    return args_close(args);
}

Call *room_copy_split(Call *copy) {
    // Mistakes are left for the handler to report, after the client's rights have been checked.
    Args args = copy->args;
    args.error = &(Error){0};
    RoomName name = {0};
    if (!room_copy_read(&args, &name) || strcmp(name.text, copy->room_name.text) == 0)
        return NULL;
    Call *source = call_create(copy->gathered.heap, NULL, 0, 0, copy->charge.account);
    if (!source) {
        (void)error_out_of_memory(&copy->error);
        return NULL;
    }
    source->method = &COPY_SOURCE_METHOD;
    source->room_name = name;
    source->copying = (RoomCopying){.partner = copy, .is_source = true, .signal.handle = on_signal};
    copy->copying = (RoomCopying){.partner = source, .signal.handle = on_signal};
    return source;
}

bool room_copy_awaits_partner(Call *call) {
    const RoomCopying *copying = &call->copying;
    if (copying->partner && !copying->is_source && !copying->has_signalled)
        signal_partner(call);
    return copying->partner && !copying->is_signalled;
}

void room_copy_hold_partner(Call *call) {
    const Call *copy = call->copying.partner;
    call->copying.holds_both = call->copying.is_source && call->strand &&
                               copy->shard == call->shard && copy->strand &&
                               strand_try_hold(copy->strand, &call->work);
}

// What the source calls `room` is `from` to the client.
static void blame_source(Error *error, const Error *cause) {
    static const char own_name[] = "room: ";
    size_t skipped =
        strncmp(cause->message, own_name, strlen(own_name)) == 0 ? strlen(own_name) : 0;
    error_write(error, cause->code, "from: %s", cause->message + skipped);
    error->out_of_memory = cause->out_of_memory;
}

void room_copy_finish(Call *call) {
    if (!call->copying.is_source)
        return;
    Call *copy = call->copying.partner;
    if (call->copying.holds_both)
        strand_release(copy->strand);
    if (call->status == JOB_FAILED && copy->error.code == ERROR_NONE)
        blame_source(&copy->error, &call->error);
    signal_partner(call);
}
