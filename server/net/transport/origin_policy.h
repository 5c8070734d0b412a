// Which web pages may use the server. A foreign page can reach a local server by a cross-origin
// request, which the Origin shows, or by DNS rebinding, which the Host shows.
#pragma once

#include "codec/value.h"

// `host` and `origin` are the headers; one that is absent has no start. `hosts` and `origins` are
// comma-separated lists, in which "*" allows anything.
bool host_is_allowed(Bytes host, const char *hosts, const char *origins);
bool origin_is_allowed(Bytes origin, Bytes host, const char *origins);
