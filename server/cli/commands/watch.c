#include "cli/remote.h"
#include "cli/subcommands.h"

#include <signal.h>

typedef struct WatchSettings {
    RemoteSettings remote;
    char topics[OPTION_LIST_BYTES];
    uint64_t every, count;
} WatchSettings;

typedef struct Watch {
    Output line;
    uint64_t events_left;
    Error failure; // of printing; its code is ERROR_NONE if there was none
} Watch;

static void print_event(void *context, const Received *event) {
    Watch *watch = context;
    if (watch->events_left == 0)
        return;
    Output *line = &watch->line;
    output_format(line, "{\"event\":");
    json_write_text(line, event->method);
    size_t brace = line->size;
    json_write(line, event->body);
    if (!line->failed) // the event's own keys go on in the same object
        line->bytes[brace] = event->body->via.map.size > 0 ? ',' : ' ';
    output_raw(line, "\n", 1);
    bool goes_on =
        print_text(stdout, line, &watch->failure) && !bytes_equal(event->method, "closed");
    watch->events_left = goes_on ? watch->events_left - 1 : 0;
}

static bool subscribe(Remote *remote, const char *room, Bytes topic, uint64_t every, Error *error) {
    Output args = {.heap = remote->heap};
    PacketBuilder map = builder_map(&args);
    output_string(builder_key(&map, "room"), room);
    output_text(builder_key(&map, "topic"), topic);
    if (every > 0)
        output_uint(builder_key(&map, "every"), every);
    else if (bytes_equal(topic, "clock"))
        output_uint(builder_key(&map, "hz"), 1);
    builder_close(&map);
    bool subscribed = args.failed ? error_out_of_memory(error)
                                  : remote_require(remote, "subscribe", output_bytes(&args), error);
    output_free(&args);
    return subscribed;
}

static bool follow_room(Remote *remote, const WatchSettings *settings, const char *room,
                        Watch *watch, Error *error) {
    remote->on_event = print_event;
    remote->context = watch;
    for (const char *rest = settings->topics; *rest && watch->events_left > 0;) {
        Bytes topic = {rest, strcspn(rest, ", ")};
        if (!subscribe(remote, room, topic, settings->every, error))
            return false;
        rest += topic.size + strspn(rest + topic.size, ", ");
    }
    while (watch->events_left > 0) {
        Received received;
        if (!remote_receive(remote, &received, error))
            return false;
        if (received.is_event)
            print_event(watch, &received);
        document_free(&received.document);
    }
    return true;
}

static ExitStatus run(void *context, Operands operands) {
    const WatchSettings *settings = context;
    exit_quietly_on(SIGINT);
    exit_quietly_on(SIGTERM);
    exit_quietly_on(SIGPIPE); // as when piped into `head`
    Heap heap = {0};
    Watch watch = {.line.heap = &heap,
                   .events_left = settings->count > 0 ? settings->count : UINT64_MAX};
    Remote remote;
    Error error;
    bool watched = remote_open(&remote, &settings->remote, &heap, &error) &&
                   follow_room(&remote, settings, operands.items[0], &watch, &error);
    remote_close(&remote);
    if (watch.failure.code != ERROR_NONE)
        return report_error(EXIT_BAD_USAGE, "%s", watch.failure.message);
    return watched ? EXIT_OK : report_remote_error(&error);
}

static const Option OPTIONS[] = {
    REMOTE_OPTIONS(WatchSettings),
    {"topics", OPTION_LIST, offsetof(WatchSettings, topics), "LIST",
     "message,print,players,clock,contacts,timer",
     "any of clock, contacts, sprites, timer, message, print and players", 0, 0},
    {"every", OPTION_COUNT, offsetof(WatchSettings, every), "TICKS", NULL,
     "how often (default every tick, and the clock once a second)", 1, 0},
    {"count", OPTION_COUNT, offsetof(WatchSettings, count), "N", NULL,
     "stop after this many events", 1, 0},
    {0},
};

const Subcommand WATCH_SUBCOMMAND = {
    .name = "watch",
    .operands = "ROOM",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print a room's events as JSON Lines, until it closes.",
    .options = OPTIONS,
    .settings_bytes = sizeof(WatchSettings),
    .run = run,
};
