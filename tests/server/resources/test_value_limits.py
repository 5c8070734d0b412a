"""The limits on values and shapes, at them and just past them, by every road into a room."""
import math
import struct

import ledge
import pytest
from forgery import forged
from harness import Room, ball, refused
from limits import LIMITS, refused_without_trace, start_capped, tries
from specimens import ring


@pytest.fixture
def server(start_server, request, tmp_path):
    return start_capped(start_server, request, "--data", tmp_path)


def past(limit):
    """The nearest number past a limit. One below 1 is a least value."""
    return math.nextafter(limit, 0 if 0 < limit <= 1 else 2 * limit)


def past_extent(limit):
    """An extent is a difference, so it is allowed a billionth for rounding."""
    return limit * (1 + math.copysign(2e-9, limit - 1))


def one_more(limit):
    return limit + 1


def compound(*parts):
    return {"compound": list(parts)}


def circles(count):
    return compound(*({"circle": 1, "offset": [3 * i, 0]} for i in range(count)))


def tiles(count):
    rows = 1024 if count % 1024 == 0 else next(n for n in range(2, 99) if count % n == 0)
    return {"tiles": ["#" * (count // rows)] * rows, "size": [1, 1]}


def nested(depth):
    return compound(nested(depth - 1)) if depth else {"circle": 1}


SHAPES = [
    (name, past_extent, 3, "extent", make) for name in ("extent_min", "extent_max") for make in (
        lambda n: {"box": [n, 1]}, lambda n: {"rect": [0, 0, 1, n]}, lambda n: {"circle": n / 2},
        lambda n: {"segment": [[0, 0], [n, 0]]}, lambda n: {"chain": [[0, 0], [0, n]]},
        lambda n: {"polygon": [[0, 0], [n, 0], [0, n]]}, lambda n: {"tiles": ["#"], "size": [n, n]})
] + [
    ("extent_max", past_extent, 3, "extent",
     lambda n: {"capsule": [[1, 0], [n - 1, 0]], "radius": 1}),
    ("extent_max", past_extent, 3, "extent",
     lambda n: compound({"circle": 1}, {"circle": 1, "offset": [n - 2, 0]})),
    ("coordinate", past, 3, "segment[1][0]", lambda n: {"segment": [[1e9 - 9, 0], [n, 0]]}),
    ("shape_points", one_more, 8, "4096 points", lambda n: {"polygon": ring(n)}),
    ("shape_points", one_more, 8, "4096 points", lambda n: {"chain": ring(n)}),
    ("shape_points", one_more, 8, "4096 points",
     lambda n: compound({"polygon": ring(n - 96)}, {"chain": ring(96)})),
    ("shape_tiles", one_more, 8, "1048576 tiles", tiles),
    ("shape_tiles", one_more, 8, "1048576 tiles", lambda n: compound(tiles(n - 1024), tiles(1024))),
    ("shape_parts", one_more, 8, "1024 parts", circles),
    ("shape_parts", one_more, 8, "1024 parts", lambda n: compound(circles(n - 24), circles(24))),
    ("shape_depth", one_more, 8, "4 deep", nested),
]


def sets(field, make=lambda value: value):
    return lambda value: ("sprite.set", {"sprites": [{"id": 1, field: make(value)}]})


def springs(hz):
    return "joint.set", {"joints": [{"id": 1, "kind": "distance", "a": 1, "b": 2,
                                     "spring": {"hz": hz, "damping": 1}}]}


# Each is the limit, the way past it, the code, words of the message, and what makes the call.
CHANGES = [(*case, sets("shape", make)) for *case, make in SHAPES] + [
    *(("coordinate", past, 3, key, sets(key, lambda n: [0, -n])) for key in ("pos", "to", "vel")),
    *(("coordinate", past, 3, key, sets(key)) for key in ("angle", "to_angle", "spin")),
    ("coordinate", past, 3, "gravity", lambda n: ("room.set", {"gravity": [n, 0]})),
    ("coordinate", lambda n: n + 64, 3, "packed[0].x",
     lambda n: ("sprite.move", {"packed": ledge.pack_moves([(1, n, 0, 0)])})),
    *((name, past, 3, "density", sets("density")) for name in ("density_min", "density_max")),
    *(("coefficient", past, 3, key, sets(key))
      for key in ("friction", "restitution", "damping", "spin_damping", "gravity_scale")),
    ("coefficient", past, 3, "spring.hz", springs),
    ("force", past, 3, "torque", lambda n: ("sprite.push", {"id": 2, "torque": n})),
    ("data_bytes", one_more, 8, "data", sets("data", lambda n: "x" * (n - 3))),
]

ROADS = {
    "now": lambda room, method, args: room.call(method, **args),
    "at": lambda room, method, args: room.call(method, **args, at=1),
    "timer": lambda room, method, args: room.call("timer.set", name="t", every=1, times=1,
                                                  calls=[[method, args]]),
}


def assert_state_travels(room):
    """A snapshot of it loads, and its recording verifies."""
    copy = Room(room.client, snapshot=room.call("room.snapshot")["snapshot"], record=False)
    assert copy.hash() == room.hash()
    copy.call("room.close")
    closed = room.call("room.close")
    asked = {"name": closed["recording"], "end_hash": closed["hash"]}
    assert room.client.call("recording.verify", asked)["ok"]


@tries(*(case[0] for case in CHANGES))
@pytest.mark.parametrize("name", sorted({case[0] for case in CHANGES}))
def test_a_change_may_reach_a_limit_and_not_pass_it(client, name):
    for _, beyond, code, words, make in (case for case in CHANGES if case[0] == name):
        for road in ROADS.values():
            room = Room(client, ball(1, 0, 0, mask=0), ball(2, 9, 0, type="dynamic"))
            over = make(beyond(LIMITS[name]))
            assert words in refused_without_trace(room, code, road, room, *over)
            road(room, *make(LIMITS[name]))
            room.step()
            assert room.take("error") == []
            assert_state_travels(room)


def test_a_query_takes_the_same_shapes(client, room):
    def asks(shape):
        yield "collide", {"a": {"shape": {"circle": 1}}, "b": {"shape": shape}}
        yield "query.overlap", {"room": room.name, "shape": shape}
        yield "query.sweep", {"room": room.name, "shape": shape, "by": [1e9, -1e9]}

    for name, beyond, code, words, make in SHAPES:
        for under, over in zip(asks(make(LIMITS[name])), asks(make(beyond(LIMITS[name])))):
            client.call(*under)
            assert words in refused(code, client.call, *over)


def test_a_ray_may_cross_the_whole_range(room):
    room.set(ball(1, 0, 0))
    assert room.call("query.ray", from_=[-1e9, 0], to=[1e9, 0])["hits"][0]["id"] == 1
    assert "to[0]" in refused(3, room.call, "query.ray", from_=[0, 0], to=[past(1e9), 0])


def test_a_snapshot_cannot_bring_what_a_call_cannot(client):
    room = Room(client, ball(1, 1.01, 0, radius=1.02, density=1.03), rate=1.04)
    snapshot = room.call("room.snapshot")["snapshot"]
    for words, layout, old, new in [
        ("pos", "<d", 1.01, past(1e9)), ("extent", ">d", 1.02, past_extent(1e6) / 2),
        ("density", ">d", 1.03, past(1e6)), ("rate", "<d", 1.04, past(1000)),
    ]:
        bad = forged(snapshot, struct.pack(layout, old), struct.pack(layout, new))
        assert words in refused_without_trace(room, 15, room.call, "room.restore", snapshot=bad)


@tries("rate_min", "rate_max")
@pytest.mark.parametrize("name", ["rate_min", "rate_max"])
def test_a_rate_has_a_range(client, name):
    assert "rate" in refused(3, Room, client, rate=past(LIMITS[name]))
    assert client.call("room.list")["rooms"] == []
    assert Room(client, rate=LIMITS[name]).call("clock.step")["time"] == 1 / LIMITS[name]


@tries("scale_min", "scale_max")
@pytest.mark.parametrize("name", ["scale_min", "scale_max"])
def test_a_scale_has_a_range(room, name):
    room.call("clock.scale", scale=LIMITS[name])
    assert "scale" in refused(3, room.call, "clock.scale", scale=past(LIMITS[name]))
    assert room.call("clock.get")["scale"] == LIMITS[name]


def test_names_and_labels_have_a_length(client, room):
    Room(client, name="x" * 64)
    assert "64" in refused(3, Room, client, name="x" * 65)
    room.call("timer.set", name="x" * 128, every=1)
    assert "128" in refused_without_trace(room, 3, room.call, "timer.set", name="x" * 129, every=1)
    room.call("subscribe", topic="clock", as_="x" * 128)
    assert "128" in refused(3, room.call, "subscribe", topic="clock", as_="x" * 129)


def test_a_sprite_stops_at_the_edge_of_the_range(room):
    room.set(ball(1, 1e9 - 150, 0, vel=[6000, 0]))
    room.step(5)
    assert room.get(1)["pos"] == [1e9 - 50, 0]
    assert room.take("escaped") == [{"room": room.name, "tick": 2, "id": 1}]


def test_a_refusal_shows_how_a_number_differs_from_its_bound(room):
    message = refused(3, room.set, ball(1, math.nextafter(1e9, math.inf), 0))
    assert message.endswith("to 1000000000, not 1000000000.0000001")
