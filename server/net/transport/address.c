#include "net/transport/address.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LOOPBACK_NETWORK = 127,
};

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && !text[digits] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

struct addrinfo *address_resolve(const char *text, Error *error) {
    const char *colon = strrchr(text, ':');
    if (!colon || !is_port(colon + 1)) {
        error_write(error, ERROR_INVALID, "expected HOST:PORT, not \"%s\"", text);
        return NULL;
    }
    int length = (int)(colon - text);
    bool is_bracketed = length >= 2 && text[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", length - 2 * is_bracketed, text + is_bracketed);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | AI_PASSIVE};
    struct addrinfo *found;
    int status = getaddrinfo(host[0] ? host : NULL, colon + 1, &wanted, &found);
    if (status != 0)
        error_write(error, ERROR_INVALID, "%s: %s", host, gai_strerror(status));
    return status == 0 ? found : NULL;
}

bool address_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

Peer address_text(const struct sockaddr *address, socklen_t size) {
    char host[INET6_ADDRSTRLEN] = "?";
    char port[sizeof "65535"] = "?";
    getnameinfo(address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    Peer peer;
    snprintf(peer.text, sizeof peer.text, address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s",
             host, port);
    return peer;
}
