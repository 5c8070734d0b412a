// A client of the simulated server. It requires that each request gets one answer, in order for
// each room, and keeps a replica of each of its views.
#pragma once

#include "recording/name.h"
#include "rpc/fake_server.h"
#include "simulation/checks/replica.h"

typedef struct Request {
    const char *method;
    int room; // or NO_ROOM
    bool is_notification, must_be_refused;
    ViewRequest view_request; // of a subscribe or an unsubscribe
    uint32_t id;
} Request;

enum {
    METHODS_BOUND = 64,
};

// How often things have happened, which shows that a simulation reaches them.
typedef struct Coverage {
    size_t successes[METHODS_BOUND]; // by place in the table of methods
    size_t refusals, lags, cuts, stopped_jobs, faults, failed_syncs;
    size_t shares_met; // by the greedy client
    size_t rooms_returned, files_verified, views_audited;
} Coverage;

// What all clients share.
typedef struct SharedState {
    uint32_t last_id;
    Output snapshot, recording; // the last that anyone got
    RecordingName recording_name;
    bool may_lack_memory, may_be_too_slow; // reasons to lose a connection
    int greedy_number; // of the client who may meet its shares; 0 if there are no tokens
    bool prints;       // every message, to standard error
    Coverage *coverage;
} SharedState;

typedef struct Client {
    SharedState *shared;
    int number;
    Session *session; // NULL while it is not connected
    Output unsent;
    ARRAY(Request) pending;
    bool has_said_all;     // it will add nothing to `unsent`
    bool has_endless_work; // which only its leaving stops
    bool is_stalled;       // it does not read
    ErrorCode final_error;
    Document answer; // the last response
    Replica replicas[ROOM_COUNT][TOPIC_COUNT][LABEL_COUNT];
} Client;

// It stays unconnected if memory runs out.
void client_connect(Client *client, FakeServer *server, size_t shard);
// At once, whatever is on its way. Takes one that is not connected.
void client_hang_up(Client *client);

// Adds to `unsent`. The format gives the arguments but `room`, as JSON pairs with ' for ".
void client_ask(Client *client, Request request, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void client_subscribe(Client *client, int room, ViewRequest view_request, const char *rate);
// Sends up to that many bytes, as far as the session will read them.
void client_send(Client *client, size_t most);
// Up to that many messages, and hangs up once the server has. Returns how many there were.
size_t client_read(Client *client, size_t most);

// Of the last response.
const Value *client_error(const Client *client);
const Value *client_result(const Client *client);
