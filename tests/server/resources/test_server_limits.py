"""The limits that an operator may set: at their defaults and just past them, and as flags."""
import importlib
import resource
import socket

import ledge
import msgpack
import pytest
from harness import ROOT, Room, ball, refused, wait_for_event, wait_until
from limits import LIMITS, TRIED, start_capped, tries
from specimens import ragged

# More than the kernel holds for a socket with a small window.
KERNEL_BYTES = 6 << 20


@pytest.fixture
def server(start_server, request):
    return start_capped(start_server, request)


def last_words(client):
    words = wait_for_event(client, "error")
    with pytest.raises(ConnectionError):
        client.next_event()
    return words["code"], words["message"]


def is_admitted(server):
    try:
        return server.connect().call("hello")
    except ConnectionError:
        return False


def test_every_limit_that_hello_publishes_is_tried_and_in_the_reference(client):
    for module in "test_value_limits", "test_room_limits", "test_shares":
        importlib.import_module(module)
    assert client.call("hello")["limits"] == LIMITS
    assert TRIED == set(LIMITS)
    reference = (ROOT / "protocol/README.md").read_text().split("## Limits")[1]
    assert [name for name in LIMITS if f"`{name}`" not in reference] == []


def test_hello_publishes_what_flags_and_variables_set(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_MAX_ROOMS", "7")
    monkeypatch.setenv("LEDGE_MAX_VIEWS", "8")
    limits = start_server("--max-views=9", "--max-message", "2M").connect().call("hello")["limits"]
    assert (limits["rooms"], limits["views"], limits["message_bytes"]) == (7, 9, 2 << 20)


@tries("rooms")
def test_rooms_are_counted_over_all_threads(client):
    for number in range(LIMITS["rooms"]):
        client.notify("room.create", {"room": str(number), "paused": True})
    assert len(client.call("room.list")["rooms"]) == LIMITS["rooms"]
    assert "4096 rooms" in refused(8, Room, client)
    client.call("room.close", {"room": "0"})
    Room(client)


@tries("views")
def test_views_are_counted_over_all_rooms(server, client):
    rooms = [Room(client, watch=False) for _ in range(8)]
    views = [{"room": rooms[n % 8].name, "topic": "timer", "as": str(n)}
             for n in range(LIMITS["views"])]
    for request in [client.send("subscribe", view) for view in views]:
        client.result(request)
    assert "4096 views" in refused(8, rooms[0].call, "subscribe", topic="clock")
    client.call("subscribe", {**views[0], "every": 2})
    server.connect().call("subscribe", views[0])
    rooms[1].call("room.close")
    rooms[0].call("subscribe", topic="clock")


def test_flags_lower_the_counts(start_server):
    server = start_server("--max-rooms", 1, "--max-views", 1, "--max-connections", 1)
    room = Room(server.connect())
    assert "1 rooms" in refused(8, Room, room.client)
    assert "1 views" in refused(8, room.call, "subscribe", topic="clock")
    assert "1 connections" in last_words(server.connect())[1]


@pytest.mark.heavy
@tries("connections")
def test_one_connection_too_many_is_told_why(server):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for _ in range(LIMITS["connections"]):
        server.connect().call("room.list")
    assert last_words(server.connect()) == (8, "the server holds at most 10000 connections")
    server.clients[0].close()
    wait_until(lambda: is_admitted(server))
    assert server.clients[1].call("hello")


def test_running_out_of_file_descriptors_is_told_too(start_server):
    server = start_server("--threads", 1,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)))
    clients = [server.connect() for _ in range(40)]
    code, message = last_words(clients[-1])
    assert code == 8 and "file descriptors" in message
    assert clients[0].call("hello")


def test_a_half_sent_message_has_a_deadline_and_silence_has_none(start_server):
    server = start_server("--message-timeout", 0.1)
    silent, halting = server.connect(), server.connect()
    halting.socket.sendall(b"\x94\x00\x01\xa5hel")
    assert "in time" in last_words(halting)[1]
    assert silent.call("hello")


@tries("message_bytes")
def test_a_message_may_have_64_mebibytes(client):
    def message_of(size):
        around = len(msgpack.packb([0, 99, "hello", [{"token": bytes(1 << 16)}]])) - (1 << 16)
        return msgpack.packb([0, 99, "hello", [{"token": bytes(size - around)}]])

    client.socket.sendall(message_of(LIMITS["message_bytes"]))
    assert client.result(99)["server"] == "ledge"
    client.socket.sendall(message_of(LIMITS["message_bytes"] + 1)[:99])
    assert last_words(client) == (8, "message: too large; the limit is 67108864 bytes")


@tries("message_depth")
def test_a_message_may_nest_32_deep(server, room):
    data = 1
    for _ in range(LIMITS["message_depth"] - 5):  # message, params, args, sprites, sprite
        data = [data]
    room.set(ball(1, 0, 0, data=data))
    other = server.connect()
    other.notify("sprite.set", {"room": room.name, "sprites": [{"id": 1, "data": [data]}]})
    code, message = last_words(other)
    assert code == 8 and "deep" in message and "32" in message
    assert room.get(1)["data"] == data


def fall_behind(server, behind_bytes):
    """A client that watches a tick while it has about that much unread, and its last request."""
    room = Room(server.connect(), {"id": 1, "shape": ragged()}, ball(2, -9, 0), watch=False)
    answer_bytes = len(msgpack.packb(room.get(1))) + 256
    slow = server.connect()
    slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 18)
    slow.call("subscribe", {"room": room.name, "topic": "clock"})
    for _ in range(behind_bytes // answer_bytes):
        request = slow.send("sprite.get", {"room": room.name, "ids": [1]})
    slow.notify("sprite.set", {"room": room.name, "sprites": [{"id": 2, "data": "asked"}]})
    wait_until(lambda: room.get(2).get("data"))
    room.step()
    return slow, request


@tries("lag_bytes")
@pytest.mark.parametrize("lags", [False, True])
def test_a_reader_lags_from_16_mebibytes(server, lags):
    slow, request = fall_behind(server, LIMITS["lag_bytes"] + lags * KERNEL_BYTES)
    slow.result(request)
    while (event := slow.next_event()).body["tick"] == 0:
        pass
    assert event.topic == ("lagged" if lags else "clock")


@pytest.mark.heavy
@tries("queue_bytes")
def test_a_reader_is_cut_off_from_256_mebibytes(server):
    slow, request = fall_behind(server, LIMITS["queue_bytes"])
    assert slow.result(request)["sprites"]
    slow, request = fall_behind(server, LIMITS["queue_bytes"] + KERNEL_BYTES)
    with pytest.raises(ConnectionError):
        slow.result(request)
    assert "does not read" in server.log


def test_a_message_over_the_limit_ends_the_connection_after_earlier_answers(start_server):
    client = start_server("--max-message", "1K").connect()
    earlier = client.send("hello")
    client.notify("hello", {"token": "x" * (8 << 20)})
    assert client.result(earlier)
    assert last_words(client) == (8, "message: too large; the limit is 1024 bytes")


@tries("memory_bytes")
def test_full_memory_refuses_calls_and_closing_a_room_frees_it(start_server):
    client = start_server("--max-memory", "8M").connect()
    room, count = Room(client, watch=False), 0
    with pytest.raises(ledge.LedgeError) as caught:
        for count in range(0, 10**5, 100):
            before = room.hash()
            room.set(*[ball(count + n + 1, count + n, 0, data="x" * 900) for n in range(100)])
    assert "memory" in caught.value.message
    assert caught.value.code == 8 and count > 1000 and room.hash() == before
    room.call("room.close")
    Room(client, *[ball(n + 1, 3 * n, 0) for n in range(1000)]).step()
