// One small HTTP request to a program on this machine, of whose answer only the status matters.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Blocks, for a second at most at each step. True if the status is 200.
bool loopback_http_send(uint16_t port, const char *method, const char *path, const char *json,
                        Error *error);
