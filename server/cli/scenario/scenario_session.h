// What one scenario has on a server: connections, rooms, and the events that have come so far.
//
// A scenario's rooms go by names of its own, such as "main". On the server each gets a prefix, so
// that runs can share a server with each other and with real rooms.
#pragma once

#include "cli/remote.h"
#include "cli/scenario/scenario.h"
#include "recording/name.h"

// Events of one room and topic that no expectation has looked at yet.
typedef struct EventQueue {
    Excerpt room, topic;
    Output items;
    size_t count;
    size_t peeked_count, peeked_bytes;
} EventQueue;

typedef struct ScenarioClient {
    Remote remote;
    ARRAY(EventQueue) queues;
    bool has_lost_events; // for want of memory
} ScenarioClient;

typedef struct ScenarioRoom {
    RoomName name;
    RecordingName recording; // empty if there is none
} ScenarioRoom;

// What a scenario's room.create gets where its arguments do not say.
typedef struct RoomDefaults {
    bool records;   // rooms are recorded, if the server can
    uint64_t rules; // of an empty room; 0 leaves it to the server
} RoomDefaults;

typedef struct ScenarioSession {
    Heap *heap;
    RoomDefaults defaults;
    char prefix[sizeof(RoomName) - SCENARIO_ROOM_MAX_CHARS];
    // The scenario's clients, and then the observer, which watches contacts and reads the state.
    ARRAY(ScenarioClient) clients;
    ScenarioClient *observer;
    ARRAY(ScenarioRoom) rooms;
} ScenarioSession;

// Close it after a failure too. That closes its rooms.
bool scenario_session_open(ScenarioSession *session, const RemoteSettings *server,
                           RoomDefaults defaults, size_t client_count, Heap *heap, Error *error);
void scenario_session_close(ScenarioSession *session);

// As remote_call, adding the room where the method takes one. `args` is a map, or NULL.
bool scenario_session_call(ScenarioSession *session, ScenarioClient *client, const char *room,
                           const char *method, const Value *args, Received *reply, Error *error);
// A call of the observer's, with arguments in JSON, whose refusal is a failure. `reply` may be
// NULL; otherwise free its document, after a failure too.
bool scenario_session_query(ScenarioSession *session, const char *room, const char *method,
                            const char *json, Received *reply, Error *error);

// Each of these writes one array, and those that take forget what they have given.
bool scenario_session_take_events(ScenarioSession *session, ScenarioClient *client,
                                  const char *room, Bytes topic, Output *out, Error *error);
// The `begin`s and `end`s.
bool scenario_session_take_contacts(ScenarioSession *session, const char *room, Output *out,
                                    Error *error);
// Those that have come since they were last taken or peeked at.
bool scenario_session_peek_contacts(ScenarioSession *session, const char *room, Output *out,
                                    Error *error);
// The `error` events: waiting calls, timers' calls and a script's handlers that failed.
bool scenario_session_take_failures(ScenarioSession *session, const char *room, Output *out,
                                    Error *error);
bool scenario_session_list_touching(ScenarioSession *session, const char *room, Output *out,
                                    Error *error);

// Closes the room, which seals its recording, and writes that to a new file.
bool scenario_session_save_recording(ScenarioSession *session, const ScenarioRoom *room,
                                     const char *path, Error *error);
