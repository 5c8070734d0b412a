// Small operations on the text of HTTP headers and URLs.
#pragma once

#include "codec/value.h"

bool bytes_equal_any_case(Bytes a, Bytes b);
// All of it if `stop` is not there.
Bytes bytes_before(Bytes bytes, char stop);
Bytes bytes_trimmed(Bytes bytes, const char *unwanted);
// How many bytes at the start are ASCII letters, digits, or in `others`.
size_t bytes_span_alphanumeric(Bytes bytes, const char *others);

// Takes the first item off a comma-separated list, and trims it.
Bytes list_take_item(Bytes *list);
// Ignores case.
bool list_has_item(Bytes list, const char *item);

// "https://example.com:8443/page" gives "example.com:8443". It has no start if there is no "://".
Bytes url_authority(Bytes url);
// "example.com:8443" gives "example.com", and "[::1]:80" gives "::1".
Bytes authority_host(Bytes authority);
// Whether it is a host and an optional port, as RFC 3986 has them.
bool authority_is_valid(Bytes authority);
