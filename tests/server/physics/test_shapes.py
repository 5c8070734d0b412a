"""Rounded shapes, parts with their own materials, and outlines as tools write them."""
import math

import pytest
from harness import Room, ball, block, near, refused

DOWN = [0, -10]
FLOOR = block(9, -500, 500, -1, 0, type="static")
RING = [[0, 0], [12, 0], [12, 12], [0, 12], [0, 0], [4, 4], [4, 8], [8, 8], [8, 4], [4, 4]]
NOISY = [[0, 0], [2, 0], [2 - 4e-7, 4e-7], [2, 8e-7], [2, 1], [0, 1]]
DUMBBELL = {"compound": [{"box": [1, 1], "density": 3}, {"box": [1, 1], "offset": [4, 0]}]}
NEW_SHAPES = [{"box": [2, 1], "radius": 0.5}, {"rect": [0, 0, 2, 1], "radius": 0.25}, DUMBBELL,
              {"polygon": [[0, 0], [2, 0], [0, 1]], "radius": 1}, {"polygon": RING},
              {"compound": [{"circle": 1, "friction": 0, "restitution": 0.5}]}]


def body(number, shape, x, y, **fields):
    return {"id": number, "type": "dynamic", "shape": shape, "pos": [x, y], **fields}


def assert_a_copy_goes_on_alike(client, room, **options):
    copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"], **options)
    room.step(30)
    copy.step(30)
    assert copy.hash() == room.hash()


@pytest.mark.rules(1)
def test_rules_1_refuses_new_shapes_but_can_ask_about_them(client):
    room = Room(client, ball(1, 1, 0.5))
    for shape in NEW_SHAPES:
        assert "sprites[0].shape" in refused(9, room.set, {"id": 2, "shape": shape})
        assert room.call("query.overlap", shape=shape)["hits"]


@pytest.mark.rules(2)
def test_new_shapes_are_read_back_and_restored(client):
    room = Room(client, FLOOR, *(body(11 + i, shape, 20 * i, 1.1)
                                 for i, shape in enumerate(NEW_SHAPES)), gravity=DOWN)
    assert [room.get(11 + i)["shape"] for i in range(len(NEW_SHAPES))] == NEW_SHAPES
    room.step(40)
    room.set({"id": 13, "density": 9})
    assert_a_copy_goes_on_alike(client, room)


@pytest.mark.rules(2)
@pytest.mark.parametrize("shape, path", [
    ({"box": [1, 1], "radius": -1}, "shape.radius"), ({"box": [1, 1], "radius": 5e5}, "shape.box"),
    ({"polygon": RING, "radius": 1}, "shape.radius"), ({"box": [1, 1], "density": 2}, "density"),
    ({"chain": RING, "radius": 1}, "radius"),
    ({"compound": [{"circle": 1, "density": 0}]}, "shape.compound[0].density"),
    ({"compound": [{"circle": 1, "friction": -1}]}, "shape.compound[0].friction"),
    ({"compound": [{"circle": 1, "restitution": "x"}]}, "shape.compound[0].restitution")])
def test_a_bad_value_is_named(room, shape, path):
    before = room.hash()
    assert path in refused(3, room.set, {"id": 1, "shape": shape})
    assert room.hash() == before


@pytest.mark.rules(2)
def test_rounded_boxes_have_their_mass_and_stack(client):
    shape = {"box": [0.8, 0.8], "radius": 0.1}
    room = Room(client, FLOOR, *(body(11 + i, shape, 0, 0.5 + i, angle=1e-3 * (-1) ** i)
                                 for i in range(8)), gravity=DOWN)
    near(room.get(11)["mass"], 0.96 + 0.01 * math.pi, 1e-9)
    room.step(240)
    near(room.get(18)["pos"], [0, 7.5], 0.06)
    assert room.get(18)["asleep"]


@pytest.mark.rules(2)
def test_a_heavy_part_moves_the_centre_of_mass(client):
    room = Room(client, body(1, DUMBBELL, 0, 0), body(2, {"compound": [
        {**DUMBBELL, "density": 5}]}, 0, 9))
    near([room.get(1)["mass"], room.get(2)["mass"]], [4, 8])
    room.call("sprite.push", id=1, impulse=[0, 4], point=[1, 0])
    near([*room.get(1)["vel"], room.get(1)["spin"]], [0, 1, 0])
    room.call("sprite.push", id=1, impulse=[0, 1], point=[2, 0])
    near(room.get(1)["spin"], 1 / (4 / 6 + 3 * 1 + 1 * 9))


@pytest.mark.rules(2)
def test_each_part_of_a_floor_has_its_own_friction_and_bounce(client):
    parts = [{"rect": [0, -1, 10, 1], "friction": 0}, {"rect": [10, -1, 10, 1]},
             {"tiles": ["#" * 10], "size": [1, 1], "offset": [20, -1], "restitution": 1}]
    room = Room(client, {"id": 9, "type": "static", "shape": {"compound": parts}},
                block(1, 1, 2, 0, 1, type="dynamic", vel=[3, 0]),
                block(2, 11, 12, 0, 1, type="dynamic", vel=[3, 0]),
                ball(3, 18, 5.5, 0.5, type="dynamic"), ball(4, 25, 5.5, 0.5, type="dynamic"),
                ball(5, 16, 5.5, 0.1, type="dynamic", vel=[0, -200]),
                ball(6, 28, 5.5, 0.1, type="dynamic", vel=[0, -200]), gravity=DOWN)
    room.step(120)
    near([room.get(number)["vel"][0] for number in (1, 2)], [3, 0], 0.01)
    near([room.get(number)["pos"][1] for number in (3, 4, 5)], [0.5, 5.5, 0.1], 0.2)
    assert room.get(6)["pos"][1] > 300


@pytest.mark.rules(2)
def test_a_ball_stays_in_the_hole_of_a_ring(client):
    room = Room(client, {"id": 1, "type": "static", "shape": {"polygon": RING}},
                ball(2, 6, 6, 0.1, type="dynamic", vel=[-300, -300]), gravity=DOWN)
    room.step(60)
    assert all(4 < coordinate < 8 for coordinate in room.get(2)["pos"])


@pytest.mark.rules(1)
def test_a_noisy_outline_is_welded_when_it_is_carried_forward(client):
    old = Room(client, FLOOR, *(body(1 + i, {"polygon": NOISY}, 3 * i, 0) for i in range(2)),
               gravity=DOWN)
    old.step(10)
    room = Room(client, snapshot=old.call("room.snapshot")["snapshot"], rules=2)
    assert room.get(2)["shape"] == {"polygon": NOISY}
    assert (old.get(2)["mass"] == 2, room.get(2)["mass"] == 2) == (False, True)
    assert_a_copy_goes_on_alike(client, room)
    near(room.get(2)["pos"], [3, 0], 0.01)
