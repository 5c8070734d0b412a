#include "rpc/offload.h"

#include "rpc/session/session_link.h"

enum {
    SLICE_NS = 50 * NS_PER_MS,
};

static void come_home(Letter *letter) {
    Errand *errand = CONTAINER_OF(letter, Errand, homecoming);
    errand->is_away = false;
    call_wake(errand->call);
}

static void do_work(Chore *chore, Archive *archive) {
    (void)archive;
    Errand *errand = CONTAINER_OF(chore, Errand, chore);
    errand->failed = !errand->work(errand->call, errand->call->job_state);
    shard_post(errand->call->shard, &errand->homecoming);
}

static void deliver(Receipt *receipt) {
    Errand *errand = CONTAINER_OF(receipt, Errand, receipt);
    shard_post(errand->call->shard, &errand->homecoming);
}

static void set_out(Errand *errand, Call *call, bool (*work)(Call *, void *)) {
    *errand = (Errand){.call = call,
                       .is_away = true,
                       .work = work,
                       .chore.run = do_work,
                       .receipt.deliver = deliver,
                       .homecoming.open = come_home};
}

void errand_go_to_disk(Errand *errand, Call *call, bool (*work)(Call *, void *)) {
    Archive *archive = call->shard->venue.archive;
    set_out(errand, call, work);
    archive->submit(archive, &errand->chore);
}

void errand_go_to_helper(Errand *errand, Call *call, bool (*work)(Call *, void *)) {
    const Helpers *helpers = &call->shard->hub->helpers;
    set_out(errand, call, work);
    if (helpers->submit)
        helpers->submit(helpers->context, &errand->chore);
    else
        do_work(&errand->chore, NULL);
}

Receipt *errand_await_receipt(Errand *errand, Call *call) {
    set_out(errand, call, NULL);
    return &errand->receipt;
}

int64_t errand_slice_end_ns(const Call *call) {
    return host_now_ns(&call->shard->hub->host) + SLICE_NS;
}

bool errand_is_wanted(Call *call) {
    return !atomic_load(&call->guest->session->is_leaving) || call_stop_as_left(call);
}
