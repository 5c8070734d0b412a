// A small blocking client, for the subcommands that talk to a server.
#pragma once

#include "cli/options.h"
#include "ledge_framing.h"
#include "net/transport/address.h"
#include "rpc/json/json.h"

typedef struct RemoteSettings {
    const char *address;
    const char *token, *secret_file; // with neither, LEDGE_SECRET is the token if it is set
    int64_t timeout_ns;              // for each wait; 0 for none
} RemoteSettings;

#define TIMEOUT_OPTION(Settings, default_value)                                                    \
    {                                                                                              \
        "timeout", OPTION_SECONDS, offsetof(Settings, remote.timeout_ns), "SECONDS",               \
            default_value, "give up if the server is silent for this long", 0, 0                   \
    }

#define REMOTE_OPTION(Settings, field, name, value_name, default_value, help)                      \
    { name, OPTION_TEXT, offsetof(Settings, field), value_name, default_value, help, 0, 0 }

#define TOKEN_OPTIONS(Settings)                                                                    \
    REMOTE_OPTION(Settings, remote.token, "token", "TOKEN", NULL, "a token to present"),           \
        REMOTE_OPTION(Settings, remote.secret_file, "secret-file", "FILE", NULL,                   \
                      "present this file's contents, or else LEDGE_SECRET")

// For settings that hold a RemoteSettings called `remote`.
#define REMOTE_OPTIONS(Settings)                                                                   \
    REMOTE_OPTION(Settings, remote.address, "connect", "HOST:PORT", DEFAULT_ADDRESS,               \
                  "the server"),                                                                   \
        TOKEN_OPTIONS(Settings)

// A reply or an event. Its parts last as long as its document.
typedef struct Received {
    Document document;
    bool is_event;
    Bytes method;      // of an event
    const Value *body; // an event's map, or a reply's result
    Error refusal;     // a reply's error; its code is ERROR_NONE if it has none
} Received;

// The event lasts until the handler returns.
typedef void EventHandler(void *context, const Received *event);

typedef struct Remote {
    Heap *heap;
    int fd;
    int64_t timeout_ns;
    uint32_t last_id;
    LedgeFramer framer;
    ARRAY(Document) arrived;
    size_t taken; // how many of `arrived` have been returned
    // Gets the events that come while a call waits for its reply. May be NULL.
    EventHandler *on_event;
    void *context;
} Remote;

// Connects, and presents the token if there is one. The remote must not move afterwards, and must
// be closed after a failure too. Here and below, ERROR_UNAVAILABLE says that the connection failed.
bool remote_open(Remote *remote, const RemoteSettings *settings, Heap *heap, Error *error);
void remote_close(Remote *remote);

// `args` is one encoded map, or empty. True if a reply came, even a refusal; then free its
// document.
bool remote_call(Remote *remote, const char *method, Bytes args, Received *reply, Error *error);
// As remote_call, for when the result is of no interest and a refusal is a failure.
bool remote_require(Remote *remote, const char *method, Bytes args, Error *error);
// Waits for the next message; free its document. Fails on an `error` event that ends the
// connection.
bool remote_receive(Remote *remote, Received *received, Error *error);

// These two give the status to exit with. The second takes the error of any function above.
ExitStatus report_refusal(const Error *refusal);
ExitStatus report_remote_error(const Error *error);
