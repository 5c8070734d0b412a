"""The limits on values, shapes and rooms, just under and just over."""
import math

import msgpack
from harness import Room, ball, refused, wait_for_event


def ring(count):
    return [[100 * math.cos(math.tau * i / count), 100 * math.sin(math.tau * i / count)]
            for i in range(count)]


def nested(depth):
    return {"compound": [nested(depth - 1)]} if depth else {"circle": 1}


def test_a_shapes_size_has_limits(room):
    def parts(count):
        return {"compound": [{"circle": 1, "offset": [3 * i, 0]} for i in range(count)]}

    def tiles(rows):
        return {"tiles": ["#" * 1024] * rows, "size": [1, 1]}

    for code, under, over in [
        (3, {"box": [1e-4, 1e-4]}, {"box": [9e-5, 9e-5]}),
        (3, {"box": [1e6, 1e6]}, {"box": [1.1e6, 1]}),
        (8, {"polygon": ring(4096)}, {"polygon": ring(4097)}),
        (8, {"chain": ring(4096)}, {"chain": ring(4097)}),
        (8, tiles(1024), tiles(1025)), (8, parts(1024), parts(1025)), (8, nested(4), nested(5)),
    ]:
        room.set({"id": 1, "shape": under})
        assert "shape" in refused(code, room.set, {"id": 1, "shape": over})


def test_data_holds_a_kibibyte(room):
    largest = "x" * 1021
    assert len(msgpack.packb(largest)) == 1024
    room.set(ball(1, 0, 0, data=largest))
    assert "data" in refused(8, room.set, {"id": 1, "data": largest + "x"})
    assert room.get(1)["data"] == largest


def test_rate_and_history_have_limits(client):
    for options in ({"rate": 1}, {"rate": 1000}, {"history": 3600}):
        assert Room(client, **options).step() == []
    assert "history" in refused(8, Room, client, history=3601)


def test_steps_and_predictions_have_limits(room):
    assert room.call("query.predict", ticks=3600)["contacts"] == []
    assert "ticks" in refused(8, room.call, "query.predict", ticks=3601)
    assert "ticks" in refused(8, room.call, "clock.step", ticks=10**6 + 1)
    assert "until" in refused(8, room.call, "clock.step", until=10**6 + 1)


def test_a_room_holds_1024_timers(room):
    for number in range(1024):
        room.client.notify("timer.set", {"room": room.name, "name": str(number), "every": 9})
    refused(8, room.call, "timer.set", name="one more", every=9)
    room.call("timer.set", name="0", every=5)
    assert room.take("error") == []


def test_a_room_holds_65536_waiting_calls(room):
    call = msgpack.packb([2, "sprite.remove", [{"room": room.name, "ids": [], "at": 1}]])
    room.client.socket.sendall(call * 65536)
    refused(8, room.call, "sprite.remove", ids=[], at=2)
    room.step()
    room.call("sprite.remove", ids=[], at=2)
    assert room.take("error") == []


def test_a_sprite_stops_at_the_edge_of_the_range(room):
    room.set(ball(1, 1e9 - 150, 0, vel=[6000, 0]))
    room.step(5)
    assert room.get(1)["pos"] == [1e9 - 50, 0]
    assert room.take("escaped") == [{"room": room.name, "tick": 2, "id": 1}]


def test_a_tick_with_too_many_pairs_does_not_happen(server, client):
    room = Room(client, *(ball(number, 0, 0) for number in range(1, 2050)), watch=False)
    watcher = server.connect()
    watcher.call("subscribe", {"room": room.name, "topic": "clock"})
    wait_for_event(watcher, "clock")
    before = room.hash()
    message = refused(8, room.call, "clock.step")
    state = wait_for_event(watcher, "clock")
    assert (state["tick"], state["hash"], state["fault"]) == (0, before, [8, message])
    room.call("clock.resume")
    while not (state := wait_for_event(watcher, "clock"))["paused"]:
        pass
    assert (state["tick"], state["hash"], state["fault"]) == (0, before, [8, message])
    room.call("sprite.remove", ids=list(range(3, 2050)))
    state = room.call("clock.step")
    assert (state["tick"], state["fault"]) == (1, None)
