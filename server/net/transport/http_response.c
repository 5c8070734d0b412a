#include "net/transport/http_response.h"

#include <time.h>

HttpResponse http_plain_text(const char *status, const char *text) {
    return (HttpResponse){status, "", "text/plain; charset=utf-8", bytes_of(text)};
}

void http_response_write(Output *out, HttpResponse response, bool with_body) {
    char date[40];
    time_t now = time(NULL);
    // The program never leaves the C locale, whose names are the ones that HTTP wants.
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));
    output_format(out, "HTTP/1.1 %s\r\nDate: %s\r\n%s", response.status, date, response.headers);
    if (response.content_type)
        output_format(out, "Content-Type: %s\r\nContent-Length: %zu\r\n", response.content_type,
                      response.body.size);
    output_format(out, "Cache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n"
                       "X-Frame-Options: DENY\r\nConnection: close\r\n\r\n");
    if (with_body)
        output_raw(out, response.body.start, response.body.size);
}
