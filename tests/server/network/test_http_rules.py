"""What RFC 9110 and 9112 ask of a server, and RFC 6455 of its handshake."""
from email.utils import parsedate_to_datetime

import pytest
from web import HANDSHAKE, RawPeer, request

GET = "GET /healthz HTTP/1.1\r\n"
HOST = "Host: localhost\r\n"


@pytest.fixture
def server(start_server):
    return start_server("--http", "127.0.0.1:0", "--threads", 1, "--allow-origin",
                        "file://, https://game.example:443/,http://plain.example:80,app://game")


def answer(server, text):
    with RawPeer(server, text) as peer:
        return peer.status, peer.headers, b"" if peer.status == 101 else peer.stream.read()


def shake(server, line="GET / HTTP/1.1", **changes):
    changes = {name.replace("_", "-"): value for name, value in changes.items()}
    return answer(server, request(line, {**HANDSHAKE, **changes}))


def test_each_request_gets_its_status_with_a_date(server):
    for status, head in [
        (200, "GET /healthz HTTP/1.0\r\n"),
        (200, "\r\n\r\n" + GET + HOST),
        (200, "GET /healthz HTTP/1.1\nhOST:localhost:80 \nEmpty:\n"),
        (200, "GET http://localhost:80/healthz?x HTTP/1.1\r\nHost: stray.example\r\n"),
        (200, "GET http://[::1] HTTP/1.1\r\n" + HOST),
        (200, GET + HOST + "Upgrade: h2c\r\nConnection: Upgrade\r\n"),
        (200, GET + HOST + 'If-Match: *\r\nIf-None-Match: "a"\r\n'),
        (304, GET + HOST + "If-None-Match: *\r\n"),
        (412, GET + HOST + 'If-Match: "a"\r\n'),
        (404, "GET /nothing HTTP/1.1\r\n" + HOST + "If-None-Match: *\r\n"),
        (403, "GET http://stray.example/healthz HTTP/1.1\r\n" + HOST),
        (400, "GET http://me@localhost/healthz HTTP/1.1\r\n" + HOST),
        (400, "GET http://localhost/healthz HTTP/1.1\r\n"),
        (400, GET),
        (400, GET + HOST + HOST),
        (400, GET + "Host:\r\n" + HOST),
        (400, GET + "Host: localhost:80@stray.example\r\n"),
        (400, GET + "Host: local host\r\n"),
        (400, GET + "Host: [::1\r\n"),
        (400, GET + " " + HOST),
        (400, GET + HOST + "Origin : https://stray.example\r\n"),
        (400, GET + HOST + "Folded: a\r\n b\r\n"),
        (400, GET + HOST + "Bare: a\rb\r\n"),
        (400, GET + HOST + "Nul: a\0b\r\n"),
        (400, GET + HOST + "Content-Length: 1x\r\n"),
        (400, GET + HOST + "Content-Length: 1\r\nContent-Length: 2\r\n"),
        (400, GET + HOST + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n"),
        (400, GET + HOST + "Transfer-Encoding: gzip\r\n"),
        (405, "OPTIONS * HTTP/1.1\r\n" + HOST),
        (414, f"GET /{'a' * 20000} HTTP/1.1\r\n" + HOST),
        (501, "BREW /healthz HTTP/1.1\r\n" + HOST),
        (505, "GET /healthz HTTP/2.0\r\n" + HOST),
    ]:
        got, headers, body = answer(server, head + "\r\n")
        assert got == status, head[:99]
        assert parsedate_to_datetime(headers["Date"]).tzname() == "UTC"
        assert len(body) == int(headers.get("Content-Length", 0))


def test_no_answer_to_head_has_content(server):
    for status, rest in [(200, HOST), (400, "Host : x\r\n"), (431, f"Cookie: {'x' * 20000}\r\n")]:
        assert answer(server, f"HEAD / HTTP/1.1\r\n{rest}\r\n")[::2] == (status, b"")


def test_a_handshake_is_held_to_each_of_its_rules(server):
    for line in "GET / HTTP/1.0", "HEAD / HTTP/1.1":
        assert shake(server, line)[0] == 400
    bad_keys = None, "!" * 22 + "==", "A" * 24, "AA=="
    for change in [{"Host": None}, {"Connection": None}, {"Connection": "upgraded"},
                   {"Content_Length": 5}, {"Transfer_Encoding": "chunked"},
                   *({"Sec_WebSocket_Key": key} for key in bad_keys)]:
        assert shake(server, **change)[0] == 400, change
    status, headers, _ = shake(server, Sec_WebSocket_Version=8)
    assert status == 426
    assert (headers["Sec-WebSocket-Version"], headers["Upgrade"]) == ("13", "websocket")


def test_a_handshake_may_be_written_in_any_allowed_way(server):
    for change in [{}, {"Connection": "keep-alive, UPGRADE"}, {"connection": "keep-alive"},
                   {"Upgrade": "h2c,\tWebSocket"}, {"upgrade": "h2c"}, {"Content_Length": 0}]:
        status, headers, _ = shake(server, **change)
        assert (status, headers["Sec-WebSocket-Accept"]) == (101, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
    expecting = request("GET / HTTP/1.1", {**HANDSHAKE, "Expect": "100-continue"})
    with RawPeer(server, expecting) as peer:
        assert peer.status == 100
        peer.read_head()
        assert peer.status == 101


def test_an_allowed_origin_matches_as_a_browser_sends_it(server):
    for origin in "file://", "https://game.example", "http://plain.example", "app://game":
        assert shake(server, Origin=origin)[0] == 101, origin
    for origin in "file://x", "null", "", "https://game.example:80", "app://game:80":
        assert shake(server, Origin=origin)[0] == 403, origin
