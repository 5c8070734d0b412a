// A simulated server with its disk and its clients, through any number of crashes and restarts.
#pragma once

#include "simulation/client.h"
#include "support/memory_disk.h"

// For settings that have one.
#define HARNESS_SECRET "a secret of thirty-two characters"

enum {
    CLIENT_COUNT = 5,
    AUDITOR = 0, // the client that checks on the others, and is otherwise idle
};

typedef struct Harness {
    // Set these, then call harness_open.
    CoreSettings settings;
    StoreSettings store_settings;
    int64_t reading_ns;
    size_t dying_operations; // how many more the disk does before a crash
    Random random;
    SharedState shared;

    FakeServer server;
    MemoryDisk disk;
    Client clients[CLIENT_COUNT];
    ARRAY(uint64_t) verified; // for each file, a checksum of it when it was last verified
} Harness;

// The harness must not move afterwards.
void harness_open(Harness *harness);
// Stops the server, and requires that no memory is left. The process must end next.
void harness_close(Harness *harness);

// Runs until every call has been answered and read. Clients with endless work leave.
void harness_settle(Harness *harness);
// Lets that much time pass, with all clients reading.
void harness_wait(Harness *harness, int64_t time_ns);
// Has the auditor make a call, and settles. Returns the result, which is nil after a refusal.
const Value *harness_call(Harness *harness, const char *method, int room, const char *pairs);
Client *harness_auditor(Harness *harness);
// NULL if there is none.
Room *harness_room(const Harness *harness, int room);

// From now on no allocation or disk operation fails.
void harness_stop_faults(Harness *harness);

typedef enum Outage {
    OUTAGE_SIGNAL, // a clean stop
    OUTAGE_KILL,
    OUTAGE_POWER,
    OUTAGE_COUNT,
} Outage;

void harness_stop(Harness *harness, Outage outage);
// False, with nothing running, if the disk or memory fails it.
bool harness_try_to_start(Harness *harness);
// Starts, and requires that each room is back as promised and that every recording verifies.
void harness_start(Harness *harness);
// Requires that every recording verifies. One that has not changed is not simulated again.
void harness_verify_files(Harness *harness);
