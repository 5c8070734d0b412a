"""Creating, changing, moving and removing sprites."""
import pytest
from harness import Room, ball, near, refused
from ledge import pack_moves

SHAPES = [
    {"circle": 2}, {"box": [2, 3]}, {"rect": [1, 2, 3, 4]}, {"segment": [[0, 0], [1, 2]]},
    {"capsule": [[0, 0], [1, 2]], "radius": 0.5}, {"polygon": [[0, 0], [4, 0], [1, 1], [0, 4]]},
    {"chain": [[0, 0], [4, 0], [4, 4]], "loop": True}, {"tiles": ["#.", "##"], "size": [2, 3]},
    {"compound": [{"circle": 1, "offset": [3, 0]}, {"box": [1, 2], "angle": 0.5}]},
]

BAD_FIELDS = {
    "id": [0, -1, 2**32, 1.5, "1", None, True],
    "type": ["ghost", 1, ""],
    "shape": [5, "circle", {}, {"cube": 1}, {"circle": 1, "box": [1, 1]}, False],
    "pos": [1, [1], [1, 2, 3], ["1", 2], [None, 0], {"x": 1, "y": 2}, [1.1e9, 0], False],
    "angle": ["1", [1], True],
    "to": [[0, -1.1e9], 1],
    "vel": [[1.1e9, 0]],
    "spin": [1.1e9],
    "sensor": [1, "true"],
    "layer": [-1, 2**32, 0.5],
    "mask": [2**32, "all"],
    "one_way": [[0, 0], True],
    "walker": [5, {"speed": 1}, {"step": -1}, {"max_slope": -1}, {"snap": -1}],
    "density": [0, 9e-7, 1.1e6],
    "friction": [-0.1],
    "restitution": [-0.1],
    "damping": [-1],
    "spin_damping": [-1],
    "gravity_scale": ["1"],
    "fixed_angle": [0],
    "max_speed": [-1, True],
    "postion": [[0, 0]],
}

BAD_SHAPES = [
    ({"circle": 0}, "circle"), ({"circle": -1}, "circle"), ({"box": [1, 0]}, "box"),
    ({"box": [-1, 1]}, "box"), ({"rect": [0, 0, 1]}, "rect"), ({"rect": [0, 0, -1, 1]}, "rect"),
    ({"segment": [[0, 0]]}, "segment"), ({"segment": [[1, 1], [1, 1]]}, "segment"),
    ({"capsule": [[0, 0], [1, 0]]}, "radius"), ({"circle": 1, "radius": 1}, "radius"),
    ({"polygon": [[0, 0], [1, 0]]}, "polygon"), ({"polygon": [[0, 0], [1, 1], [2, 2]]}, "area"),
    ({"polygon": [[0, 0], [6, 4], [6, 0], [0, 2]]}, "polygon: edges 0 and 2 cross"),
    ({"polygon": [[0, 0], [1, 0], [1]]}, "polygon[2]"), ({"chain": [[0, 0]]}, "chain"),
    ({"tiles": ["#"]}, "size"), ({"tiles": ["#"], "size": [0, 1]}, "size"),
    ({"tiles": [1], "size": [1, 1]}, "tiles[0]"), ({"compound": []}, "compound"),
    ({"compound": [{"circle": 1}, {"circle": -1}]}, "compound[1].circle"),
    ({"circle": 1, "offset": [1, 0]}, "offset"),
]


def test_defaults(room):
    assert room.set({"id": 1, "shape": {"circle": 1}}) == {"tick": 0}
    defaults = {"type": "kinematic", "pos": [0, 0], "angle": 0, "vel": [0, 0], "spin": 0,
                "sensor": False, "layer": 1, "mask": 2**32 - 1, "density": 1, "friction": 0.6,
                "restitution": 0, "damping": 0, "spin_damping": 0, "gravity_scale": 1,
                "fixed_angle": False}
    sprite = room.get(1)
    assert {key: sprite[key] for key in defaults} == defaults
    assert not {"walker", "one_way", "max_speed", "data"} & set(sprite)


def test_a_call_changes_only_the_fields_given(room):
    room.set(ball(1, 0, 0))
    expected = room.get(1)
    for key, value in {"pos": [0.1, -1e9], "angle": 7.5, "vel": [3, 4], "spin": -2, "sensor": True,
                       "layer": 2**31, "mask": 0, "one_way": [0, -2], "density": 1e6, "friction": 0,
                       "restitution": 1.5, "damping": 0.1, "spin_damping": 0.2, "max_speed": 9,
                       "gravity_scale": -1, "fixed_angle": True, "data": {"a": [1, b"2"]},
                       "shape": {"box": [1, 2]}}.items():
        room.set({"id": 1, key: value})
        expected[key] = value
        assert {**room.get(1), "mass": expected["mass"]} == expected
    assert room.get(1)["mass"] == 2e6


def test_what_sprite_get_returns_builds_the_same_room(client):
    sprites = [{"id": number, "shape": shape} for number, shape in enumerate(SHAPES, 1)]
    room = Room(client, *sprites, ball(20, 9, 9, type="dynamic"), ball(21, 5, 9, walker={}))
    returned = room.call("sprite.get")["sprites"]
    assert [sprite["shape"] for sprite in returned[:len(SHAPES)]] == SHAPES
    assert Room(client, *returned).hash() == room.hash()


def test_get_and_remove_go_in_id_order_and_pass_over_unknown_ids(room):
    def ids(**args):
        return [sprite["id"] for sprite in room.call("sprite.get", **args)["sprites"]]

    room.set(*(ball(number, 0, 0) for number in (2**32 - 1, 5, 2**31, 1)))
    assert ids() == [1, 5, 2**31, 2**32 - 1]
    assert ids(ids=[5, 99, 1, 5]) == [1, 5] and ids(ids=[]) == []
    assert room.call("sprite.remove", ids=[5, 99, 5]) == {"tick": 0}
    assert ids() == [1, 2**31, 2**32 - 1]
    assert "ids" in refused(3, room.call, "sprite.remove")


@pytest.mark.parametrize("field", BAD_FIELDS)
def test_a_bad_field_is_named_and_undoes_the_whole_call(room, field):
    room.set(ball(1, 0, 0))
    before = room.hash()
    for value in BAD_FIELDS[field]:
        sprites = [{"id": 1, "pos": [5, 5]}, ball(2, 0, 0), {**ball(3, 0, 0), field: value}]
        assert f"sprites[2].{field}" in refused(3, room.set, *sprites), value
    assert room.hash() == before


def test_a_bad_shape_is_named(room):
    for shape, cause in BAD_SHAPES:
        message = refused(3, room.set, {"id": 1, "shape": shape})
        assert message.startswith("sprites[0].shape") and cause in message, shape


def test_an_unknown_id_needs_a_shape(room):
    before = room.hash()
    assert "sprites[1]" in refused(5, room.set, ball(1, 0, 0), {"id": 2, "pos": [0, 0]})
    assert room.hash() == before and room.call("sprite.get")["sprites"] == []


def test_a_dynamic_sprite_needs_area(room):
    for shape in ({"segment": [[0, 0], [1, 0]]}, {"chain": [[0, 0], [1, 0], [1, 1]], "loop": True}):
        assert "area" in refused(3, room.set, {"id": 1, "shape": shape, "type": "dynamic"})
        room.set({"id": 2, "shape": shape})
        assert "area" in refused(3, room.set, {"id": 2, "type": "dynamic"})


def test_vel_and_spin_are_per_second_and_leave_a_static_sprite_alone(client):
    for rate in (20, 60, 240):
        motion = {"vel": [3, -4], "spin": 0.5}
        room = Room(client, ball(1, 0, 0, **motion), ball(2, 9, 9, type="static", **motion),
                    rate=rate)
        room.step(2 * rate)
        near([*room.get(1)["pos"], room.get(1)["angle"]], [6, -8, 1], 1e-9)
        assert (room.get(2)["pos"], room.get(2)["angle"]) == ([9, 9], 0)


def test_to_takes_one_tick_and_then_vel_applies_again(room):
    room.set(ball(1, 0, 0, vel=[0, 60], spin=6, to=[10, 0], to_angle=1))
    assert room.get(1)["pos"] == [0, 0]
    room.step()
    assert (room.get(1)["pos"], room.get(1)["angle"]) == ([10, 0], 1)
    room.step()
    near([*room.get(1)["pos"], room.get(1)["angle"]], [10, 1, 1.1])


def test_move_is_to_in_bulk_or_a_teleport(client):
    moves = [(1, 5, 6, 0.5), (2, -7, 8, 0)]
    packed, plain = (Room(client, ball(1, 0, 0), ball(2, 3, 0)) for _ in range(2))
    packed.call("sprite.move", packed=pack_moves(moves))
    plain.set(*({"id": number, "to": [x, y], "to_angle": angle} for number, x, y, angle in moves))
    assert packed.step() == plain.step() and packed.hash() == plain.hash()
    packed.call("sprite.move", packed=pack_moves([(1, 50, 60, 2)]), teleport=True)
    assert (packed.get(1)["pos"], packed.get(1)["angle"]) == ([50, 60], 2)


def test_a_bad_move_undoes_the_whole_call(room):
    room.set(ball(1, 0, 0))
    before, good = room.hash(), pack_moves([(1, 5, 5, 0)])
    for code, rest in [(3, b"\0"), (3, pack_moves([(1, 2e9, 0, 0)])),
                       (5, pack_moves([(9, 0, 0, 0)]))]:
        assert "packed" in refused(code, room.call, "sprite.move", packed=good + rest,
                                   teleport=True)
    assert room.hash() == before


def test_one_clients_write_is_seen_by_another_at_once(server, room):
    other = server.connect().room(room.name)
    for x in range(1, 20):
        room.set(ball(1, 10 * x, 0))
        assert other.query_point(point=[10 * x, 0])["ids"] == [1]
