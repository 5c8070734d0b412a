// Parses the head of an HTTP request, and holds it to RFC 9112.
#pragma once

#include "codec/value.h"

// Those that a request may have only once.
typedef enum HttpHeader {
    HEADER_HOST,
    HEADER_ORIGIN,
    HEADER_WEBSOCKET_KEY,
    HEADER_WEBSOCKET_VERSION,
    HEADER_COUNT,
} HttpHeader;

// It points into the bytes that it was read from.
typedef struct HttpRequest {
    bool is_get, is_head, is_http_1_0;
    Bytes path;                  // without the query
    Bytes headers[HEADER_COUNT]; // one that is absent has no start

    // From headers that are lists, and so may be repeated:
    bool upgrades_to_websocket; // Upgrade: websocket
    bool connection_upgrades;   // Connection: Upgrade
    bool expects_continue;      // Expect: 100-continue
    bool needs_entity_tag;      // If-Match: anything but *
    bool needs_absence;         // If-None-Match: *
    bool has_content;
} HttpRequest;

typedef enum HttpParseResult {
    HTTP_PARSED,
    HTTP_MALFORMED,
    HTTP_BAD_HOST,
    HTTP_UNKNOWN_METHOD,
    HTTP_UNKNOWN_VERSION,
} HttpParseResult;

// Reads a request's whole head. If its target is a whole URL, that gives the Host.
HttpParseResult http_request_read(HttpRequest *request, Bytes head);
