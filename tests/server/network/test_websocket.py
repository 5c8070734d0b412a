"""WebSocket frames, good and bad, and how a connection closes."""
import socket

import msgpack
import pytest
from harness import PATIENCE_S, Room, ball
from web import BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT, RawPeer, frame

LIST = '[0,1,"room.list",[]]'
NAME = "big.000001.ledge"


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--http", "127.0.0.1:0", "--threads", 2, "--data", tmp_path)


def close(code, reason=b""):
    return frame(CLOSE, code.to_bytes(2, "big") + reason)


def test_each_violation_gets_its_close_code(server):
    for code, data in [
        (1002, b"\x81\x01a"),  # no mask
        (1002, frame(0x40 | TEXT, b"a")),
        (1002, frame(3)),
        (1002, frame(CONTINUATION)),
        (1002, frame(TEXT, b"[", final=False) + frame(TEXT, b"]")),
        (1002, frame(PING, bytes(126))),
        (1002, frame(PING, final=False)),
        (1002, b"\x82\xfe\x00\x01" + bytes(5)),  # a length not in its shortest form
        (1002, b"\x82\xff" + b"\xff" * 12),
        (1002, frame(CLOSE, b"\x03")),
        (1002, close(1005)),
        (1007, close(1000, b"\xff")),
        (1007, frame(TEXT, b'["\xff"]')),
        (1008, frame(TEXT, b"[,]")),
        (1000, close(1000, b"bye") + frame(TEXT, b'[2,"room.create",[{"room":"late"}]]')),
        (4000, close(4000)),
    ]:
        with RawPeer(server) as peer:
            peer.send(data)
            assert peer.read_close_code() == code, data
    assert server.connect().call("room.list") == {"rooms": []}


def test_every_ping_gets_its_pong_even_within_a_message(server):
    pings = [str(number).encode() for number in range(3000)]
    with RawPeer(server) as peer:
        peer.send(frame(TEXT, LIST[:7].encode(), final=False) + frame(PONG)
                  + b"".join(frame(PING, ping) for ping in pings)
                  + frame(CONTINUATION, LIST[7:].encode()))
        assert [peer.read_frame() for _ in pings] == [(PONG, ping, True) for ping in pings]
        assert peer.read_json() == [1, 1, None, {"rooms": []}]


def start_long_reply(peer, tmp_path):
    """Returns once a reply has begun that is far more than the kernel holds."""
    (tmp_path / NAME).write_bytes(bytes(12 << 20))
    peer.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 18)
    peer.send(frame(BINARY, msgpack.packb([0, 1, "recording.read", [{"name": NAME}]])))
    peer.stream.peek(1)


def test_a_control_frame_waits_for_the_end_of_a_long_one(server, tmp_path):
    with RawPeer(server) as peer:
        start_long_reply(peer, tmp_path)
        peer.send(frame(PING, b"a") + frame(TEXT, LIST.encode()))
        assert msgpack.unpackb(peer.read_frame()[1])[3]["data"] == bytes(12 << 20)
        assert peer.read_frame() == (PONG, b"a", True)
        assert peer.read_json()[3] == {"rooms": []}


def test_stopping_says_going_away_and_waits_for_no_slow_reader(server, tmp_path):
    room = Room(server.connect(), ball(1, 0, 0, spin=1), paused=False, rate=1000, watch=False)
    with RawPeer(server) as idle, RawPeer(server) as busy, RawPeer(server) as stalled:
        start_long_reply(stalled, tmp_path)
        busy.ask('[0,1,"subscribe",[{"room":"%s","topic":"sprites"}]]' % room.name)
        server.process.terminate()
        busy.send(frame(TEXT, LIST.encode()) * 999)
        assert idle.read_close_code() == busy.read_close_code() == 1001
        assert server.process.wait(PATIENCE_S) == 0
