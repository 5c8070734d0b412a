#include "cli/input.h"
#include "cli/subcommands.h"
#include "net/ops/machine.h"
#include "net/server.h"
#include "net/transport/address.h"
#include "rpc/auth/token.h"

#include <stdlib.h>

typedef struct ServeSettings {
    ServerSettings server;
    const char *secret_file, *audience;
    char origins[OPTION_LIST_BYTES], hosts[OPTION_LIST_BYTES];
} ServeSettings;

static bool read_agones_port(uint16_t *port, Error *error) {
    const char *text = getenv("AGONES_SDK_HTTP_PORT");
    if (!text || !*text)
        return true;
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > UINT16_MAX)
        return error_set(error, ERROR_INVALID, "AGONES_SDK_HTTP_PORT: expected a port, not \"%s\"",
                         text);
    *port = (uint16_t)number;
    return true;
}

static bool serve(ServeSettings *settings, Output *secret, Error *error) {
    ServerSettings *wanted = &settings->server;
    if (!input_read_secret(settings->secret_file, secret, error) ||
        !read_agones_port(&wanted->agones_port, error))
        return false;
    wanted->core.secret = output_bytes(secret);
    wanted->core.read_token = rights_from_token;
    // Otherwise --audience "$UNSET" would turn the check off unnoticed.
    if (settings->audience && !*settings->audience)
        return error_set(error, ERROR_INVALID, "--audience: the name is empty");
    wanted->core.audience = bytes_of(settings->audience ? settings->audience : "");
    wanted->allowed_origins = settings->origins;
    wanted->allowed_hosts = settings->hosts;
    if (wanted->core.shard_count == 0)
        wanted->core.shard_count = machine_core_count(CORE_MAX_SHARDS);
    // Refusing calls is better than an out-of-memory kill. The last quarter is for what the heap
    // does not count: code, stacks and the allocator's overhead.
    if (wanted->core.max_memory_bytes == 0)
        wanted->core.max_memory_bytes = machine_memory_bytes() / 4 * 3;
    Server *server = server_start(wanted, error);
    if (!server)
        return false;
    printf("listening on %s\n", server_address(server).text);
    if (wanted->http)
        printf("http on %s\n", server_http_address(server).text);
    fflush(stdout);
    server_run(server);
    server_stop(server);
    return true;
}

static ExitStatus run(void *settings, Operands operands __attribute__((unused))) {
    Output secret = {.heap = &(Heap){0}};
    Error error;
    bool served = serve(settings, &secret, &error);
    output_free(&secret);
    return served ? EXIT_OK : report_error(EXIT_BAD_USAGE, "%s", error.message);
}

#define AT(field) offsetof(ServeSettings, field)

static const Option OPTIONS[] = {
    {"listen", OPTION_TEXT, AT(server.listen), "HOST:PORT", DEFAULT_ADDRESS,
     "for MessagePack-RPC; port 0 takes a free one", 0, 0},
    {"http", OPTION_TEXT, AT(server.http), "HOST:PORT", NULL,
     "for WebSocket, /healthz and /metrics", 0, 0},
    {"data", OPTION_TEXT, AT(server.data), "DIR", NULL,
     "record rooms there, and reopen them after a restart", 0, 0},
    {"checkpoint-ticks", OPTION_COUNT, AT(server.store.checkpoint_ticks), "N", "1200",
     "between checkpoints; idle ticks count for less", 1, UINT32_MAX},
    {"segment-size", OPTION_BYTES, AT(server.store.segment_bytes), "SIZE", "32M",
     "before compression, at which a recording goes on in a new file", 1 << 10, 1 << 30},
    {"keep-size", OPTION_BYTES, AT(server.store.keep_bytes), "SIZE", NULL,
     "delete the oldest sealed recordings above this total", 0, 0},
    {"keep-days", OPTION_COUNT, AT(server.store.keep_days), "N", NULL,
     "delete sealed recordings older than this", 0, 0},
    {"rules", OPTION_COUNT, AT(server.core.rules), "N", NULL,
     "of a new room that names none (default the newest)", 1, RULES_NEWEST},
    {"threads", OPTION_COUNT, AT(server.core.shard_count), "N", NULL,
     "workers (default one for each core that it may use)", 1, CORE_MAX_SHARDS},
    {"slow-work-ms", OPTION_COUNT, AT(server.slow_work_ms), "N", "3",
     "after which a tick or a call leaves its worker's loop", 0, 60000},
    BACKEND_OPTION(ServeSettings, server.core.backend),
    {"secret-file", OPTION_TEXT, AT(secret_file), "FILE", NULL,
     "require tokens; LEDGE_SECRET may hold the secret instead", 0, 0},
    {"audience", OPTION_TEXT, AT(audience), "NAME", NULL, "that a token's aud claim must name", 0,
     0},
    {"insecure", OPTION_FLAG, AT(server.insecure), NULL, NULL,
     "listen beyond loopback with no secret", 0, 0},
    {"allow-origin", OPTION_LIST, AT(origins), "LIST", NULL,
     "web pages that may connect, as in https://game.example", 0, 0},
    {"allow-host", OPTION_LIST, AT(hosts), "LIST", NULL,
     "names that --http answers to, besides localhost", 0, 0},
    {"max-memory", OPTION_BYTES, AT(server.core.max_memory_bytes), "SIZE", NULL,
     "for everything (default three quarters of what there is)", 1 << 20, 0},
    {"max-room-memory", OPTION_BYTES, AT(server.core.max_room_bytes), "SIZE", NULL,
     "for one room (default 21/32 of --max-memory)", 64 << 10, 0},
    {"max-token-memory", OPTION_BYTES, AT(server.core.max_token_bytes), "SIZE", NULL,
     "for one token's calls, views and connections (default 1/16 of it)", 64 << 10, 0},
    {"max-rooms", OPTION_COUNT, AT(server.core.max_rooms), "N", "4096", "open rooms", 0, 0},
    {"max-connections", OPTION_COUNT, AT(server.core.max_connections), "N", "10000",
     "connections of all kinds", 1, 0},
    {"max-views", OPTION_COUNT, AT(server.core.max_views), "N", "4096",
     "subscriptions of one connection", 0, 0},
    {"max-message", OPTION_BYTES, AT(server.core.max_message_bytes), "SIZE", "64M",
     "one message from a client", 1 << 10, 1 << 30},
    {"lag-queue", OPTION_BYTES, AT(server.core.lag_bytes), "SIZE", "16M",
     "unread output at which a client's views lag", 1 << 10, 0},
    {"max-queue", OPTION_BYTES, AT(server.core.max_queue_bytes), "SIZE", "256M",
     "unread output at which a client is cut off", 1 << 10, 0},
    {"hello-timeout", OPTION_SECONDS, AT(server.core.hello_timeout_ns), "SECONDS", "10",
     "to present a token, where one is needed", 0, 0},
    {"message-timeout", OPTION_SECONDS, AT(server.message_timeout_ns), "SECONDS", "30",
     "to send the rest of a message, or 64 KiB more of it", 0, 0},
    {"keep-alive", OPTION_SECONDS, AT(server.keep_alive_ns), "SECONDS", "30",
     "of silence before TCP probes a client", 0, 0},
    {"drain-linger", OPTION_SECONDS, AT(server.drain_linger_ns), "SECONDS", "5",
     "that a drained server waits for its clients to leave", 0, 0},
    {"log-format", OPTION_CHOICE, AT(server.log.format), "text|json", "text",
     "of the log on standard error", 0, 0},
    {"log-level", OPTION_CHOICE, AT(server.log.level), "debug|info|warn|error", "info",
     "the least that is logged", 0, 0},
    {0},
};

const Subcommand SERVE_SUBCOMMAND = {
    .name = "serve",
    .operands = "",
    .summary = "Run the server, until SIGINT, SIGTERM or SIGHUP.\n"
               "SIGUSR1 drains it. A SIZE may end in K, M or G.",
    .options = OPTIONS,
    .settings_bytes = sizeof(ServeSettings),
    .run = run,
};
