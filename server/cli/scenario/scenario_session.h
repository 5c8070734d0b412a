// What one scenario has on a server: connections, rooms, and the events that have come so far.
//
// A scenario's rooms go by names of its own, such as "main". On the server each gets a prefix, so
// that runs can share a server with each other and with real rooms.
#pragma once

#include "cli/remote.h"
#include "cli/scenario/scenario.h"
#include "recording/name.h"

// Events of one room and topic that no expectation has looked at yet.
typedef struct Pile {
    Excerpt room, topic;
    Output items;
    size_t count;
} Pile;

typedef struct Actor {
    Remote remote;
    ARRAY(Pile) piles;
    bool has_lost_events; // for want of memory
} Actor;

typedef struct StageRoom {
    RoomName name;
    RecordingName recording; // empty if there is none
} StageRoom;

typedef struct Stage {
    Heap *heap;
    bool records; // its rooms are recorded, if the server can
    char prefix[sizeof(RoomName) - SCENARIO_ROOM_MAX_LETTERS];
    // The scenario's clients, and then the observer, which watches contacts and reads the state.
    ARRAY(Actor) actors;
    Actor *observer;
    ARRAY(StageRoom) rooms;
} Stage;

// Close it after a failure too. That closes its rooms.
bool stage_open(Stage *stage, const RemoteSettings *server, bool records, size_t client_count,
                Heap *heap, Error *error);
void stage_close(Stage *stage);

// As remote_call, adding the room where the method takes one. `args` is a map, or NULL.
bool stage_call(Stage *stage, Actor *actor, const char *room, const char *method, const Value *args,
                Received *reply, Error *error);
// A call of the observer's, with arguments in JSON, whose refusal is a failure. `reply` may be
// NULL; otherwise free its document, after a failure too.
bool stage_ask(Stage *stage, const char *room, const char *method, const char *json,
               Received *reply, Error *error);

// Each of these writes one array, and the first two forget what they have given.
bool stage_take_events(Stage *stage, Actor *actor, const char *room, Bytes topic, Output *out,
                       Error *error);
// The `begin`s and `end`s.
bool stage_take_contacts(Stage *stage, const char *room, Output *out, Error *error);
bool stage_list_touching(Stage *stage, const char *room, Output *out, Error *error);

// Closes the room, which seals its recording, and writes that to a new file.
bool stage_save_recording(Stage *stage, const StageRoom *room, const char *path, Error *error);
