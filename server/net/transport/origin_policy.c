#include "net/transport/origin_policy.h"

#include "net/transport/http_text.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

// Drops what a person may write and a browser does not send: a last slash, and the default port.
static Bytes normal_origin(Bytes origin) {
    origin = bytes_trimmed(origin, "/");
    Bytes scheme = bytes_before(origin, ':');
    bool is_https = bytes_equal_any_case(scheme, bytes_of("https"));
    Bytes port = bytes_of(is_https ? ":443" : ":80");
    if ((is_https || bytes_equal_any_case(scheme, bytes_of("http"))) && origin.size > port.size &&
        memcmp(origin.start + origin.size - port.size, port.start, port.size) == 0)
        origin.size -= port.size;
    return origin;
}

static Bytes host_of_authority(Bytes authority) {
    return authority_host(bytes_trimmed(authority, "/"));
}

static Bytes host_of_origin(Bytes origin) {
    return authority_host(url_authority(origin));
}

static bool is_listed(Bytes wanted, const char *text, Bytes (*part_of)(Bytes item)) {
    for (Bytes list = bytes_of(text); list.size > 0;) {
        Bytes part = part_of(list_take_item(&list));
        if (bytes_equal(part, "*") || (part.size > 0 && bytes_equal_any_case(part, wanted)))
            return true;
    }
    return false;
}

static bool is_ip_address(Bytes host) {
    char text[INET6_ADDRSTRLEN + 1];
    struct in6_addr address;
    snprintf(text, sizeof text, "%.*s", (int)host.size, host.start);
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

bool host_is_allowed(Bytes host, const char *hosts, const char *origins) {
    // Every browser sends one. Health checkers that speak HTTP/1.0 may not.
    if (!host.start)
        return true;
    Bytes name = authority_host(host);
    return is_ip_address(name) || bytes_equal_any_case(name, bytes_of("localhost")) ||
           is_listed(name, hosts, host_of_authority) || is_listed(name, origins, host_of_origin);
}

bool origin_is_allowed(Bytes origin, Bytes host, const char *origins) {
    return !origin.start || (host.size > 0 && bytes_equal_any_case(url_authority(origin), host)) ||
           is_listed(normal_origin(origin), origins, normal_origin);
}
