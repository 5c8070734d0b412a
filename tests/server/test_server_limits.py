"""The limits that an operator sets."""
import resource

import ledge
import pytest
from harness import Room, ball, refused, wait_for_event, wait_until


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


def test_hello_publishes_what_flags_and_variables_set(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_MAX_ROOMS", "7")
    monkeypatch.setenv("LEDGE_MAX_VIEWS", "8")
    limits = start_server("--max-views=9", "--max-message", "2M").connect().call("hello")["limits"]
    assert (limits["rooms"], limits["views"], limits["message_bytes"]) == (7, 9, 2 << 20)


def test_rooms_are_counted_over_all_threads(start_server):
    client = start_server("--max-rooms", 5, "--threads", 3).connect()
    rooms = [Room(client) for _ in range(5)]
    assert "5 rooms" in refused(8, Room, client)
    rooms[0].call("room.close")
    Room(client)


def test_views_are_counted_over_all_rooms(start_server):
    client = start_server("--max-views", 4, "--threads", 3).connect()
    rooms = [Room(client) for _ in range(4)]
    assert "4 views" in refused(8, rooms[0].call, "subscribe", topic="clock")
    rooms[0].call("subscribe", topic="contacts", every=2)
    rooms[1].call("room.close")
    rooms[0].call("subscribe", topic="clock")


def test_one_connection_too_many_is_told_why(start_server):
    server = start_server("--max-connections", 2)
    first, second = server.connect(), server.connect()
    assert last_words(server.connect()) == (8, "the server holds at most 2 connections")
    first.close()
    wait_until(lambda: is_admitted(server))
    assert second.call("hello")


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


def test_a_message_over_the_limit_ends_the_connection_after_earlier_answers(start_server):
    client = start_server("--max-message", "1K").connect()
    earlier = client.send("hello")
    client.notify("hello", {"token": "x" * (8 << 20)})
    assert client.result(earlier)
    assert last_words(client) == (8, "message: too large; the limit is 1024 bytes")


def test_full_memory_refuses_calls_and_closing_a_room_frees_it(start_server):
    client = start_server("--max-memory", "8M").connect()
    room, count = Room(client, watch=False), 0
    with pytest.raises(ledge.LedgeError) as caught:
        for count in range(0, 10**5, 100):
            before = room.hash()
            room.set(*[ball(count + n + 1, count + n, 0, data="x" * 900) for n in range(100)])
    assert caught.value.code == 8 and count > 1000 and room.hash() == before
    room.call("room.close")
    Room(client, *[ball(n + 1, 3 * n, 0) for n in range(1000)]).step()
