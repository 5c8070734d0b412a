// One small HTTP request to a program on this machine.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Blocks, for a second at most at each step. Any status but 200 is an error that quotes the body.
bool loopback_http_send(uint16_t port, const char *method, const char *path, const char *json,
                        Error *error);
