// TCP sends keep-alive probes only while nothing is in flight. A subscriber nearly always has
// something in flight, and Linux would retransmit that for a quarter of an hour. TCP_USER_TIMEOUT
// bounds that time too. But it also ends a connection whose peer answers and only keeps its window
// shut, which is a slow reader, and is allowed. So the timeout is suspended while that is the case.
#include "net/transport/keep_alive.h"

#include "room/tick_clock.h"

#include <linux/tcp.h> // libc's tcp_info lacks the peer's window
#include <netinet/in.h>
#include <sys/socket.h>

enum {
    MAX_QUIET_SECONDS = 32767, // Linux refuses more
    PROBE_SECONDS = 10,
    // A peer that leaves this many probes of its shut window unanswered has gone.
    MAX_WINDOW_PROBES = 3,
};

// Well under the shortest timeout.
static const int64_t UPDATE_PERIOD_NS = INT64_C(4) * NS_PER_SECOND;

static bool set_tcp_option(int fd, int name, int value) {
    return setsockopt(fd, IPPROTO_TCP, name, &value, sizeof value) == 0;
}

bool keep_alive_start(KeepAlive *keep_alive, int fd, int64_t quiet_ns) {
    int64_t seconds = (quiet_ns - 1) / NS_PER_SECOND + 1;
    int quiet_seconds = seconds < MAX_QUIET_SECONDS ? (int)seconds : MAX_QUIET_SECONDS;
    int timeout_ms = (quiet_seconds + PROBE_SECONDS) * 1000;
    bool is_set = set_tcp_option(fd, TCP_KEEPIDLE, quiet_seconds) &&
                  set_tcp_option(fd, TCP_KEEPINTVL, 1) &&
                  set_tcp_option(fd, TCP_KEEPCNT, PROBE_SECONDS) &&
                  setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int)) == 0 &&
                  set_tcp_option(fd, TCP_USER_TIMEOUT, timeout_ms);
    *keep_alive = (KeepAlive){.timeout_ms = is_set ? timeout_ms : 0};
    return is_set;
}

bool keep_alive_update(KeepAlive *keep_alive, int fd, int64_t now_ns) {
    if (keep_alive->timeout_ms == 0 || now_ns < keep_alive->next_update_ns)
        return true;
    keep_alive->next_update_ns = now_ns + UPDATE_PERIOD_NS;
    struct tcp_info info = {0};
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
        return false;
    bool is_slow_reader = info.tcpi_snd_wnd == 0 && info.tcpi_probes < MAX_WINDOW_PROBES;
    if (is_slow_reader == keep_alive->is_suspended)
        return true;
    keep_alive->is_suspended = is_slow_reader;
    return set_tcp_option(fd, TCP_USER_TIMEOUT, is_slow_reader ? 0 : keep_alive->timeout_ms);
}
