"""MessagePack-RPC as it goes over the socket: framing, encodings and what ends a connection."""
import json
import math
import socket
import struct

import msgpack
import pytest
from harness import PATIENCE_S, ROOT, Room, ball, refused, wait_for_event

SUITE = ROOT.parent / "shared/cases/msgpack-test-suite.json"
HOLE = "<hole>"
REQUEST_ID = 2**32 - 1


def spliced(message, raw):
    """The message's bytes, with `raw` where it holds HOLE."""
    return msgpack.packb(message).replace(msgpack.packb(HOLE), raw)


def call_raw(client, method, args, raw):
    client.socket.sendall(spliced([0, REQUEST_ID, method, [args]], raw))
    return client.result(REQUEST_ID)


def set_raw(room, field, raw):
    args = {"room": room.name, "sprites": [{**ball(1, 0, 0), field: HOLE}]}
    return call_raw(room.client, "sprite.set", args, raw)


def assert_hangs_up(client, data):
    client.socket.sendall(data)
    event = wait_for_event(client, "error")
    with pytest.raises(ConnectionError):
        client.next_event(PATIENCE_S)
    return event


def suite_cases():
    if not SUITE.exists():
        pytest.skip("the MessagePack test suite is not beside the project")
    for group in json.loads(SUITE.read_text()).values():
        for case in group:
            for encoding in case["msgpack"]:
                yield case, bytes.fromhex(encoding.replace("-", ""))


def test_hello_describes_the_server(client):
    hello = client.call("hello")
    assert (hello["server"], hello["protocol"], hello["rules"]) == ("ledge", 1, 2)
    assert hello["version"].count(".") == 2 and hello["limits"]


@pytest.mark.parametrize("params", [[], [{}], [[]], {}, [None]])
def test_each_spelling_of_no_arguments(client, params):
    client.socket.sendall(msgpack.packb([0, 7, "room.list", params]))
    assert client.result(7) == {"rooms": []}


@pytest.mark.parametrize("params", [[1], [{}, {}], ["room"], [[1]]])
def test_arguments_that_are_not_one_map_are_refused(client, params):
    client.socket.sendall(msgpack.packb([0, 7, "room.list", params]))
    refused(3, client.result, 7)
    assert client.call("hello")


def test_a_response_repeats_the_id(client):
    for number in (0, 1, 127, 128, 65536, 2**32 - 1):
        client.socket.sendall(msgpack.packb([0, number, "hello", []]))
        assert client.result(number)["server"] == "ledge"


def test_a_message_may_be_cut_anywhere(server):
    slow, other = server.connect(), server.connect()
    message = msgpack.packb([0, 9, "collide",
                             [{side: {"shape": {"circle": 1.5}} for side in "ab"}]])
    for cut in range(1, len(message)):
        slow.socket.sendall(message[:cut])
        other.call("hello")  # gives the server a turn to read the first part alone
        slow.socket.sendall(message[cut:])
        assert slow.result(9)["depth"] == 3


def test_calls_to_one_room_run_and_are_answered_in_order(server, room):
    room.set(ball(1, 0, 0))
    calls = [("sprite.set", {"sprites": [{"id": 1, "vel": [0, 60]}]}), ("clock.step", {"ticks": 2}),
             ("sprite.set", {"sprites": [{"id": 9}]}), ("sprite.get", {})] * 200
    connection = server.connect().socket
    connection.sendall(b"".join(msgpack.packb([0, number, method, [{"room": room.name, **args}]])
                                for number, (method, args) in enumerate(calls)))
    replies = msgpack.Unpacker(connection.makefile("rb", buffering=0))
    for number, (method, _) in enumerate(calls):
        _, answered, _, result = next(replies)
        assert answered == number
        if method == "sprite.get":
            assert result["tick"] == (number + 1) / 2


def test_a_client_that_has_stopped_writing_still_gets_its_answers(server, room):
    other = server.connect()
    sent = [other.send("clock.get", {"room": room.name}), other.send("hello")]
    other.socket.shutdown(socket.SHUT_WR)
    assert all(other.result(number) for number in sent)


def test_a_notification_is_a_call_with_no_reply(server, room):
    args = {"room": room.name, "sprites": [ball(1, 2, 3)]}
    connection = server.connect().socket
    connection.sendall(msgpack.packb([2, "sprite.set", [args]])
                       + msgpack.packb([0, 7, "sprite.get", [{"room": room.name}]]))
    kind, number, _, result = next(msgpack.Unpacker(connection.makefile("rb", buffering=0)))
    assert (kind, number, result["sprites"][0]["pos"]) == (1, 7, [2, 3])


def test_notifications_sent_just_before_leaving_take_effect(server, room):
    room.call("subscribe", topic="clock")
    room.take("clock")
    with server.connect() as other:
        other.notify("clock.scale", {"room": room.name, "scale": 2})
    assert wait_for_event(room.client, "clock")["scale"] == 2


@pytest.mark.parametrize("method, args, code, cause", [
    ("no.such", {}, 12, "no.such"),
    ("sprite.set", {"sprites": [{"id": 1, "pos": [0, 0]}]}, 5, "sprites[0]"),
    ("clock.scale", {"scale": 0}, 3, "scale"),
])
def test_a_refused_notification_is_an_error_event(room, method, args, code, cause):
    room.client.notify(method, {"room": room.name, **args})
    event = wait_for_event(room.client, "error")
    assert (event["method"], event["code"]) == (method, code) and cause in event["message"]
    assert room.hash()


@pytest.mark.parametrize("data", [
    b"GET / HTTP/1.1\r\n\r\n", b'{"method": "hello"}\n', b"\xc1", b"\xc0", b"\x90",
    msgpack.packb([0, 1]), msgpack.packb([3, 1, "hello", []]), msgpack.packb([0, 1, "hello"]),
    msgpack.packb([1, 1, None, None]), msgpack.packb([0, "one", "hello", []]),
    msgpack.packb([0, 1, "hello", [], 0]), b"\x94\x00\x01\xa5hello\x91\xc1",
])
def test_bytes_that_are_no_message_end_that_connection_alone(server, room, data):
    assert assert_hangs_up(server.connect(), data)["code"] == 3
    assert room.hash()


@pytest.mark.parametrize("header", [
    b"\xdd\xff\xff\xff\xff", b"\xdf\x7f\xff\xff\xff", b"\xdb\x04\x00\x00\x01",
    b"\xc6\x04\x00\x00\x01", b"\xc9\x04\x00\x00\x01\x00", b"\x91" * 40,
])
def test_a_header_that_promises_too_much_is_refused_without_the_rest(client, header):
    assert assert_hangs_up(client, b"\x94\x00\x01\xa5hello\x91" + header)["code"] == 8


def test_a_client_may_leave_in_the_middle_of_a_message(server, room):
    before = room.hash()
    message = msgpack.packb([0, 1, "sprite.set", [{"room": room.name, "sprites": [ball(1, 0, 0)]}]])
    with server.connect() as other:
        other.socket.sendall(message[:-1])
    assert room.hash() == before


def test_an_unknown_method_is_named(client):
    assert "sprite.explode" in refused(12, client.call, "sprite.explode")


def test_a_repeated_key_is_named(room):
    twice = b"\x82" + msgpack.packb("circle") + b"\x01" + msgpack.packb(b"circle") + b"\x02"
    assert "sprites[0].shape.circle" in refused(3, set_raw, room, "shape", twice)
    pair = msgpack.packb("room") + msgpack.packb(room.name)
    assert "room" in refused(3, call_raw, room.client, "clock.get", HOLE, b"\x82" + pair * 2)


def test_a_message_stays_valid_text_whatever_it_quotes(room):
    for key in (b"\xff\xfe", "é" * 500, "line\nbreak", b"nul\x00", 5):
        message = refused(3, room.client.call, "clock.get", {"room": room.name, key: 1})
        assert len(message.encode()) < 400


def test_integers_and_floats_mean_the_same(client):
    hashes = set()
    for three in (b"\x03", b"\xd3" + struct.pack(">q", 3), b"\xca" + struct.pack(">f", 3),
                  b"\xcb" + struct.pack(">d", 3)):
        room = Room(client)
        sprite = {"id": HOLE, "shape": {"circle": HOLE}, "pos": [HOLE, HOLE], "layer": HOLE}
        call_raw(client, "sprite.set", {"room": room.name, "sprites": [sprite]}, three)
        state = call_raw(client, "clock.step", {"room": room.name, "ticks": HOLE}, three)
        assert state["tick"] == 3
        hashes.add(state["hash"])
    assert len(hashes) == 1


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_nan_and_infinity_are_refused(room, number):
    for raw in (b"\xca" + struct.pack(">f", number), b"\xcb" + struct.pack(">d", number)):
        for field in ("id", "angle", "spin", "max_speed", "layer"):
            assert field in refused(3, set_raw, room, field, raw)
    assert "packed" in refused(3, room.call, "sprite.move",
                               packed=struct.pack("<I3f", 1, 0, number, 0))


def test_text_may_be_bin(room):
    sprite = {b"id": 1, b"type": b"static", b"shape": {b"tiles": [b"#."], b"size": [1, 1]}}
    room.client.call(b"sprite.set", {b"room": room.name.encode(), b"sprites": [sprite]})
    assert (room.get(1)["type"], room.get(1)["shape"]["tiles"]) == ("static", ["#."])


def test_an_empty_map_and_an_empty_array_stand_for_each_other(room):
    room.set(ball(1, 0, 0, walker=[]))
    assert "walker" in room.get(1)
    assert room.call("sprite.get", ids={})["sprites"] == []
    assert room.call("sprite.set", sprites={})["tick"] == 0


def test_nil_is_not_given_and_false_clears(room):
    optional = {"one_way": [0, 1], "max_speed": 5, "data": "mine"}
    room.set(ball(1, 2, 3))
    plain, before = room.get(1), room.hash()
    room.set({"id": 1, **optional})
    room.set({"id": 1, "pos": None, "shape": None, **dict.fromkeys(optional)}, at=None)
    assert room.get(1) == {**plain, **optional}
    room.set({"id": 1, **dict.fromkeys(optional, False)})
    assert (room.get(1), room.hash()) == (plain, before)


def test_every_encoding_of_a_number_is_read(room):
    count = 0
    for case, raw in suite_cases():
        if "number" in case or "bignum" in case:
            number = case["number"] if "number" in case else int(case["bignum"])
            if abs(number) > 1e9:
                assert "angle" in refused(3, set_raw, room, "angle", raw)
            else:
                set_raw(room, "angle", raw)
                assert room.get(1)["angle"] == number, raw
            if number == int(number) and 0 <= number < 2**32:
                set_raw(room, "layer", raw)
                assert room.get(1)["layer"] == number, raw
            count += 1
    assert count > 100


def test_every_encoding_comes_back_as_data(room):
    cases = list(suite_cases())
    assert len(cases) > 200
    for _, raw in cases:
        value = msgpack.unpackb(raw)
        set_raw(room, "data", b"\x91" + raw)
        assert room.get(1)["data"] == [value], raw
        if value is not None and value is not False:
            set_raw(room, "data", raw)
            assert room.get(1)["data"] == value, raw
