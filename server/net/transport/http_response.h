// An HTTP response after which the connection closes.
#pragma once

#include "codec/output.h"

typedef struct HttpResponse {
    const char *status;       // as in "200 OK"
    const char *headers;      // any more of them, each ending its line
    const char *content_type; // NULL for a status that has no content, such as 304
    Bytes body;
} HttpResponse;

HttpResponse http_plain_text(const char *status, const char *text);
void http_response_write(Output *out, HttpResponse response, bool with_body);
