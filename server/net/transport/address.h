// HOST:PORT, with an IPv6 address in brackets.
#pragma once

#include "rpc/session/session.h"

#include <netdb.h>

#define DEFAULT_ADDRESS "127.0.0.1:7531"

// The caller frees the list with freeaddrinfo. No host means every interface. NULL on failure.
struct addrinfo *address_resolve(const char *text, Error *error);
bool address_is_loopback(const struct sockaddr *address);
Peer address_text(const struct sockaddr *address, socklen_t size);
