#include "net/server.h"

#include "net/ops/agones.h"
#include "net/ops/drain.h"
#include "net/ops/machine.h"
#include "net/threads/background.h"
#include "net/transport/acceptor.h"
#include "rpc/auth/jwt.h"

#include <stdlib.h>

struct Server {
    ServerState shared;
    Logger logger;
    uv_loop_t loop;
    uv_signal_t signals[3];
    DrainWatch drain_watch;
    Acceptor tcp, http;
    Background background;
    Agones agones;
    size_t workers_made, workers_started;
    Worker workers[];
};

static void post_to_worker(void *server, size_t shard, Message *message) {
    worker_post(&((Server *)server)->workers[shard], message);
}

static bool make_workers(Server *server, Error *error) {
    ServerState *shared = &server->shared;
    for (size_t i = 0; i < shared->core.settings.shard_count; i = ++server->workers_made)
        if (!worker_init(&server->workers[i], shared, &shared->core.shards[i], &CONNECTION_OPS,
                         error))
            return false;
    return true;
}

static bool start_workers(Server *server, Error *error) {
    for (size_t i = 0; i < server->workers_made; i = ++server->workers_started)
        if (!worker_start(&server->workers[i], error))
            return false;
    return true;
}

static bool start_listening(Server *server, Error *error) {
    const ServerSettings *settings = &server->shared.settings;
    server->tcp = server->http = (Acceptor){.shared = &server->shared, .workers = server->workers};
    server->tcp.protocol = &MSGPACK_PROTOCOL;
    server->http.protocol = &HTTP_PROTOCOL;
    return acceptor_open(&server->tcp, &server->loop, settings->listen, error) &&
           (!settings->http || acceptor_open(&server->http, &server->loop, settings->http, error));
}

static void on_signal(uv_signal_t *signal, int number __attribute__((unused))) {
    uv_stop(signal->loop);
}

static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool start_watching(Server *server, Error *error) {
    static const int numbers[COUNT_OF(server->signals)] = {SIGINT, SIGTERM, SIGHUP};
    int status = 0;
    for (size_t i = 0; status == 0 && i < COUNT_OF(numbers); i++) {
        if (numbers[i] == SIGHUP && is_ignored(SIGHUP)) // as under nohup
            continue;
        status = uv_signal_init(&server->loop, &server->signals[i]);
        if (status == 0)
            status = uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
    if (status == 0)
        status = drain_watch_start(&server->drain_watch, &server->loop, &server->shared.core,
                                   server->shared.settings.drain_linger_ns);
    return status == 0 ||
           error_set(error, ERROR_UNAVAILABLE, "cannot watch for signals: %s", uv_strerror(status));
}

static void warn_of_weak_settings(const ServerCore *core) {
    size_t secret_bytes = core->settings.secret.size;
    if (secret_bytes > 0 && secret_bytes < JWT_MIN_SECRET_BYTES)
        host_log(&core->host, LOG_WARN, "the secret is under 32 bytes", "advice",
                 "it can be guessed from any token; make one with: openssl rand -hex 32");
    if (secret_bytes == 0 && core->settings.audience.size > 0)
        host_log(&core->host, LOG_WARN, "--audience has no effect", "cause", "there is no secret");
}

Server *server_start(const ServerSettings *settings, Error *error) {
    machine_raise_file_limit();
    Server *server = calloc(1, sizeof *server + settings->core.shard_count * sizeof(Worker));
    if (!server || uv_loop_init(&server->loop) != 0) {
        free(server);
        error_write(error, ERROR_UNAVAILABLE, "cannot start an event loop");
        return NULL;
    }
    ServerState *shared = &server->shared;
    shared->settings = *settings;
    server->logger.settings = settings->log;
    Host host = system_host(&server->logger);
    shared->job_pool = job_pool_create(settings->core.shard_count);
    host.job_lender = shared->job_pool ? job_pool_lender(shared->job_pool) : NULL;
    bool has_core =
        (core_init(&shared->core, &settings->core, host, (Mailbox){server, post_to_worker}) &&
         shared->job_pool) ||
        error_out_of_memory(error);
    if (has_core)
        warn_of_weak_settings(&shared->core);
    if (has_core && start_listening(server, error) && start_watching(server, error) &&
        make_workers(server, error) &&
        background_start(&server->background, &shared->core, settings->data, &settings->store,
                         error) &&
        start_workers(server, error) &&
        (settings->agones_port == 0 ||
         agones_start(&server->agones, &shared->core, settings->agones_port, error)))
        return server;
    server_stop(server);
    return NULL;
}

Peer server_address(const Server *server) {
    return server->tcp.address;
}

Peer server_http_address(const Server *server) {
    return server->http.address;
}

void server_run(Server *server) {
    const ServerCore *core = &server->shared.core;
    host_log(&core->host, LOG_INFO, "serving", "version", LEDGE_VERSION, "address",
             server->tcp.address.text, "backend", backend_name(core->settings.backend));
    uv_run(&server->loop, UV_RUN_DEFAULT);
    host_log(&core->host, LOG_INFO, "stopping", "address", server->tcp.address.text);
}

// Runs the calls that were received before the stop. The workers have ended, so the main thread
// runs every shard.
static void finish_calls(Server *server) {
    for (bool is_done = false; !is_done;) {
        bool had_work = false;
        is_done = atomic_load(&server->shared.core.session_count) == 0;
        for (size_t i = 0; i < server->workers_made; i++) {
            had_work |= worker_finish_some(&server->workers[i]);
            is_done &= !had_work && !worker_has_work_away(&server->workers[i]);
        }
        if (!had_work && !is_done)
            uv_sleep(1); // some other thread has yet to finish
    }
}

void server_stop(Server *server) {
    acceptor_close(&server->tcp);
    acceptor_close(&server->http);
    agones_stop(&server->agones);
    for (size_t i = 0; i < server->workers_made; i++)
        worker_stop(&server->workers[i]);
    for (size_t i = 0; i < server->workers_made; i++)
        worker_join(&server->workers[i], i < server->workers_started);
    finish_calls(server);
    background_stop(&server->background, &server->shared.core);
    core_free(&server->shared.core);
    for (size_t i = 0; i < server->workers_made; i++)
        worker_free(&server->workers[i]);
    loop_dispose(&server->loop);
    job_pool_destroy(server->shared.job_pool);
    free(server);
}
