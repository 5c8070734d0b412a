// A simulated server with its disk and its clients, through any number of crashes and restarts.
#pragma once

#include "simulation/client.h"
#include "support/memory_disk.h"

// For settings that have one.
#define RIG_SECRET "a secret of thirty-two characters"

enum {
    CLIENT_COUNT = 5,
    AUDITOR = 0, // the client that checks on the others, and is otherwise idle
};

typedef struct Rig {
    // Set these, then call rig_open.
    HubSettings settings;
    ArchiveSettings archive_settings;
    int64_t reading_ns;
    size_t dying_operations; // how many more the disk does before a crash
    Random random;
    Commons commons;

    FakeServer server;
    MemoryDisk disk;
    Client clients[CLIENT_COUNT];
    ARRAY(uint64_t) verified; // for each file, a checksum of it when it was last verified
} Rig;

// The rig must not move afterwards.
void rig_open(Rig *rig);
// Stops the server, and requires that no memory is left. The process must end next.
void rig_close(Rig *rig);

// Runs until every call has been answered and read. Clients with endless work leave.
void rig_settle(Rig *rig);
// Lets that much time pass, with all clients reading.
void rig_wait(Rig *rig, int64_t time_ns);
// Has the auditor make a call, and settles. Returns the result, which is nil after a refusal.
const Value *rig_call(Rig *rig, const char *method, int room, const char *pairs);
Client *rig_auditor(Rig *rig);
// NULL if there is none.
Room *rig_room(const Rig *rig, int room);

// From now on no allocation or disk operation fails.
void rig_relent(Rig *rig);

typedef enum Outage {
    OUTAGE_SIGNAL, // a clean stop
    OUTAGE_KILL,
    OUTAGE_POWER,
    OUTAGE_COUNT,
} Outage;

void rig_stop(Rig *rig, Outage outage);
// False, with nothing running, if the disk or memory fails it.
bool rig_try_to_start(Rig *rig);
// Starts, and requires that each room is back as promised and that every recording verifies.
void rig_start(Rig *rig);
// Requires that every recording verifies. One that has not changed is not simulated again.
void rig_verify_files(Rig *rig);
