#include "rpc/session/inbox.h"

#include "rpc/session/call_decode.h"

#include <assert.h>

enum {
    // Reading stops while the unanswered calls of a client, or of its token, cost more than this.
    MAX_PENDING_BYTES = 4 << 20,
    // A small call costs about this many times its bytes.
    CALL_EXPANSION = 32,
    // A connection with nothing unanswered is always read this much, whatever its token holds,
    LEAST_READ_BYTES = 256,
    // and may have this much of a message in hand.
    SMALL_INPUT_BYTES = 8 << 10,
    // A message this large keeps the framer's buffer, which saves a copy.
    UNCOPIED_BYTES = 256 << 10,
};

static Heap *heap_of(const Inbox *inbox) {
    return &inbox->shard->core->heap;
}

static bool pass_on(Inbox *inbox, Call *call) {
    if (!call->is_malformed)
        return inbox->ops->take_call(inbox, call);
    inbox->ops->fail(inbox, &call->error);
    call_free(call);
    return false;
}

static void start_decoding(Inbox *inbox, Call *call) {
    inbox->decoding_call = call;
    inbox->decoding_max_bytes = inbox->framer.max_bytes;
    shard_submit(inbox->shard, &inbox->decoding);
}

// False if the input must stop.
static bool decode(Inbox *inbox, Call *call) {
    if (inbox->decoding_call) {
        STAILQ_INSERT_TAIL(&inbox->undecoded, call, in_queue);
        return true;
    }
    if (call_is_large(call)) {
        start_decoding(inbox, call);
        return true;
    }
    call_decode(call, inbox->framer.max_bytes);
    return pass_on(inbox, call);
}

static void run_decoding(Work *work, Scratch *scratch __attribute__((unused))) {
    const Inbox *inbox = CONTAINER_OF(work, Inbox, decoding);
    call_decode(inbox->decoding_call, inbox->decoding_max_bytes);
}

static void finish_decoding(Work *work, bool was_slow __attribute__((unused))) {
    Inbox *inbox = CONTAINER_OF(work, Inbox, decoding);
    CallQueue later = STAILQ_HEAD_INITIALIZER(later);
    STAILQ_CONCAT(&later, &inbox->undecoded);
    Call *call = inbox->decoding_call;
    inbox->decoding_call = NULL;
    inbox->is_passing_on = true;
    for (bool goes_on = pass_on(inbox, call); (call = STAILQ_FIRST(&later));) {
        STAILQ_REMOVE_HEAD(&later, in_queue);
        if (goes_on)
            goes_on = decode(inbox, call);
        else
            call_free(call);
    }
    inbox->is_passing_on = false;
    inbox->ops->settle(inbox);
}

// `call` is NULL if there was no memory for it.
static bool take_call(Inbox *inbox, Call *call) {
    inbox->message_count++;
    if (!call) {
        Error error;
        error_write_out_of_memory(&error);
        inbox->ops->fail(inbox, &error);
        return false;
    }
    return decode(inbox, call);
}

static bool take_message(void *context, const LedgeMessage *message) {
    Inbox *inbox = context;
    uint8_t *bytes = NULL;
    if (message->size >= UNCOPIED_BYTES && message->bytes == inbox->framer.held)
        SWAP(bytes, inbox->framer.held);
    else if ((bytes = heap_resize(heap_of(inbox), NULL, 1, message->size)))
        memcpy(bytes, message->bytes, message->size);
    charge_end(&inbox->framer_charge);
    return take_call(inbox, bytes ? call_create(heap_of(inbox), bytes, message->size,
                                                message->value_count, inbox->account)
                                  : NULL);
}

static bool charge_input(Inbox *inbox, Charge *charge, size_t bytes, Error *error) {
    if (bytes > SMALL_INPUT_BYTES)
        return charge_try(charge, inbox->account, bytes, error);
    charge_set(charge, inbox->account, bytes);
    return true;
}

static void *resize_input(void *context, void *block, size_t size) {
    Inbox *inbox = context;
    inbox->is_over_share = !charge_input(inbox, &inbox->framer_charge, size, &(Error){0});
    if (size > 0)
        return inbox->is_over_share ? NULL : heap_resize(heap_of(inbox), block, 1, size);
    heap_free(block);
    return NULL;
}

void inbox_init(Inbox *inbox, const InboxOps *ops, Shard *shard) {
    static const WorkKind kind = {.run = run_decoding, .finish = finish_decoding};
    *inbox = (Inbox){.ops = ops,
                     .shard = shard,
                     .framer = {.handle = take_message, .resize = resize_input, .context = inbox},
                     .framer_charge.kind = CHARGE_TRAFFIC,
                     .transport_charge.kind = CHARGE_TRAFFIC,
                     .decoding = {.kind = &kind, .is_slow = true}};
    STAILQ_INIT(&inbox->undecoded);
}

void inbox_drop_partial_input(Inbox *inbox) {
    ledge_framer_reset(&inbox->framer);
    charge_end(&inbox->framer_charge);
    charge_end(&inbox->transport_charge);
}

void inbox_set_rights(Inbox *inbox, const Rights *rights) {
    size_t max_bytes = inbox->shard->core->settings.max_message_bytes;
    inbox->account = rights_account(rights);
    inbox->is_authenticated = rights != NULL;
    inbox->framer.max_bytes = rights || max_bytes < UNAUTHENTICATED_MESSAGE_BYTES
                                  ? max_bytes
                                  : UNAUTHENTICATED_MESSAGE_BYTES;
}

void inbox_receive(Inbox *inbox, const void *bytes, size_t size) {
    LedgeFramingStatus status = ledge_framer_feed(&inbox->framer, bytes, size);
    if (status == LEDGE_FRAMING_OK)
        return;
    Error error;
    if (status == LEDGE_FRAMING_NO_MEMORY && inbox->is_over_share)
        account_refuse(inbox->account, &error);
    else
        framing_error_write(&error, status, inbox->framer.max_bytes,
                            inbox->is_authenticated ? "" : " before hello");
    inbox_drop_partial_input(inbox);
    if (status != LEDGE_FRAMING_STOPPED)
        inbox->ops->fail(inbox, &error);
}

void inbox_receive_text(Inbox *inbox, Output *text, TextReader *read_text) {
    charge_end(&inbox->transport_charge);
    take_call(inbox, call_create_from_text(heap_of(inbox), text, read_text, inbox->account));
}

bool inbox_hold(Inbox *inbox, size_t bytes, Error *error) {
    return charge_input(inbox, &inbox->transport_charge, bytes, error);
}

void inbox_add_call(Inbox *inbox, const Call *call) {
    inbox->pending_bytes += call->charge.bytes;
    if (!inbox->large_call && call->charge.bytes > MAX_PENDING_BYTES / 2)
        inbox->large_call = call;
}

void inbox_retire_call(Inbox *inbox, Call *call) {
    assert(inbox->pending_bytes >= call->charge.bytes);
    inbox->pending_bytes -= call->charge.bytes;
    if (inbox->large_call == call)
        inbox->large_call = NULL;
    call_free(call);
}

bool inbox_is_idle(const Inbox *inbox) {
    return inbox->pending_bytes == 0 && !inbox->decoding_call && !inbox->is_passing_on;
}

// A token's connections share one window, so that hundreds of them cannot all flood the shard.
static size_t token_read_capacity(const Inbox *inbox) {
    const Account *account = inbox->account;
    size_t window = account->table->token_bytes / 8;
    if (window == 0 || window > MAX_PENDING_BYTES)
        window = MAX_PENDING_BYTES;
    size_t pending = atomic_load(&account->call_bytes);
    size_t spare = account_spare_bytes(account, CHARGE_CALL);
    size_t open = pending < window ? window - pending : 0;
    size_t bytes = (open < spare ? open : spare) / CALL_EXPANSION;
    if (bytes >= LEAST_READ_BYTES)
        return bytes;
    return inbox->pending_bytes == 0 ? LEAST_READ_BYTES : 0;
}

size_t inbox_read_capacity(const Inbox *inbox) {
    size_t excused = inbox->large_call ? inbox->large_call->charge.bytes : 0;
    if (inbox->decoding_call || inbox->pending_bytes - excused >= MAX_PENDING_BYTES)
        return 0;
    return inbox->account ? token_read_capacity(inbox) : MAX_PENDING_BYTES;
}
