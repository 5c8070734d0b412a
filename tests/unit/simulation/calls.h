// Random calls of every method, good and bad.
#pragma once

#include "simulation/harness.h"

// Has the client ask for one thing, which may take several calls.
void call_at_random(Harness *harness, Client *client);
// A room with the playground in it.
void call_for_playground(Client *client, int room, const char *settings);
// As JSON, after the text.
void add_base64(Output *pairs, const char *before, Bytes bytes);
// Any view of the room.
void call_for_view(Client *client, int room, Random *random);
