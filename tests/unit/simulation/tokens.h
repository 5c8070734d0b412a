// Clients that have tokens, one of whom takes all that it can get.
#pragma once

#include "simulation/harness.h"

// Appends a JWT that is signed with the harness's secret, in quotes.
void add_jwt(Output *pairs, const char *claims);
// With a token of its own, which allows every method in every room.
void call_for_token(Client *client);
// Asks for something that lasts, or for more than it will read.
void call_greedily(Harness *harness, Client *client);
