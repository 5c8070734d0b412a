// Parses the head of an HTTP request, and checks its Host and Origin.
#pragma once

#include "codec/value.h"

typedef enum HttpHeader {
    HEADER_HOST,
    HEADER_ORIGIN,
    HEADER_UPGRADE,
    HEADER_WEBSOCKET_KEY,
    HEADER_WEBSOCKET_VERSION,
    HEADER_COUNT,
} HttpHeader;

// It points into the bytes that it was read from.
typedef struct HttpRequest {
    bool is_get, is_head;
    Bytes path;                  // without the query
    Bytes headers[HEADER_COUNT]; // one that is absent has no start
} HttpRequest;

// Reads a request's whole head. False if it is malformed, or repeats one of those headers.
bool http_request_read(HttpRequest *request, Bytes head);

bool bytes_equal_any_case(Bytes a, Bytes b);

// A foreign web page can reach a local server by a cross-origin request, which the Origin shows, or
// by DNS rebinding, which the Host shows. Both lists are comma-separated, and "*" allows anything.
bool http_request_has_known_host(const HttpRequest *request, const char *hosts,
                                 const char *origins);
bool http_request_has_known_origin(const HttpRequest *request, const char *origins);
