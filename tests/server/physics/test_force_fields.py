"""Sensors that blow, pull, drag and lift."""
import math

import pytest
from harness import Room, ball, block, near

pytestmark = pytest.mark.rules(2)

DOWN = [0, -10]
WATER = {"buoyancy": 2, "drag": 3}


def zone(number=9, top=50, **field):
    return block(number, -50, 50, -50, top, type="static", sensor=True, field=field)


def body(number, x, y, shape=None, **fields):
    return {"id": number, "type": "dynamic", "shape": shape or {"box": [1, 1]}, "pos": [x, y],
            **fields}


def test_fields_add_up_from_the_first_tick_on_what_meets_them(client):
    room = Room(client, zone(8, accel=[60, 0]), zone(9, accel=[0, 120]), body(1, 0, 0, density=50),
                body(2, 5, 0, mask=2), ball(3, 10, 0), ball(4, 15, 0, walker={}), body(5, 70, 0))
    room.step()
    near(room.get(1)["vel"], [1, 2])
    room.step(2)
    room.set({"id": 1, "pos": [0, 70]})
    room.step()
    near(room.get(1)["vel"], [3, 6])
    assert [room.get(number)["vel"] for number in (2, 3, 4, 5)] == 4 * [[0, 0]]


@pytest.mark.parametrize("rate", [20, 60, 240])
@pytest.mark.parametrize("drag", [3, 100])
def test_drag_nears_the_flow_and_gives_the_textbook_terminal_speed(client, rate, drag):
    room = Room(client, zone(drag=drag, flow=[4, 0]), body(1, 0, 0, spin=2), gravity=DOWN,
                rate=rate, sleep=False)
    room.step(rate // 2)
    left = math.exp(-drag / 2)
    near(room.get(1)["vel"], [4 * (1 - left), -10 / drag * (1 - left)], 0.01)
    near(room.get(1)["spin"], 2 * left, 0.01)


def test_a_pull_keeps_an_orbit(client):
    room = Room(client, {**zone(pull=10), "pos": [3, 0]}, body(1, 13, 0, vel=[0, 10]))
    for _ in range(10):
        room.step(100)
        near(math.dist(room.get(1)["pos"], [3, 0]), 10, 0.25)


SHAPES = [{"box": [4, 1]}, {"circle": 1}, {"capsule": [[-2, 0], [2, 0]], "radius": 0.5},
          {"compound": [{"circle": 0.5, "offset": [x, 0]} for x in (-1, 1)]}]
POOLS = [{"rect": [-50, -20, 100, 20]},
         {"polygon": [[-50, 0], [-50, -20], [0, -3], [50, -20], [50, 0]]},
         {"compound": [{"circle": 1e4, "offset": [0, -1e4]}]}]


@pytest.mark.parametrize("shape, pool", [(shape, POOLS[0]) for shape in SHAPES] +
                         [(SHAPES[0], pool) for pool in POOLS[1:]])
def test_what_is_half_as_dense_rights_itself_floats_half_under_and_sleeps(client, shape, pool):
    room = Room(client, {"id": 9, "type": "static", "sensor": True, "field": WATER, "shape": pool},
                body(1, 0, 1.5, shape, angle=0.4), gravity=DOWN, watch=False)
    room.step(600)
    floater = room.get(1)
    near(floater["pos"], [0, 0], 0.02)
    assert floater["asleep"] and ("circle" in shape or abs(floater["angle"]) < 0.02)


def test_water_may_be_tiles(client):
    water = {"id": 9, "type": "static", "sensor": True, "field": WATER, "pos": [-4, -3],
             "shape": {"tiles": ["#" * 8, "###..###", "#" * 8], "size": [1, 1]}}
    room = Room(client, water, body(1, 0, 0, {"box": [4, 1]}, density=1.5), gravity=DOWN)
    room.step(300)
    near(room.get(1)["pos"], [0, -0.25], 0.02)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_submerged_body_is_lifted_by_exactly_its_area(client, shape):
    room = Room(client, zone(buoyancy=3), body(1, 0, 0, shape, angle=1, density=2), gravity=DOWN)
    room.step(60)
    near([*room.get(1)["vel"], room.get(1)["spin"]], [0, 5, 0])


@pytest.mark.parametrize("density, height", [(1, 1), (0.01, 0.05)])
def test_bobbing_without_drag_does_not_grow(client, density, height):
    rest = height * (0.5 - density / 2)
    room = Room(client, zone(top=0, buoyancy=2), body(1, 0, rest + height / 4, {"box": [4, height]},
                                                      density=density), gravity=DOWN, watch=False)
    for _ in range(20):
        room.step(97)
        near(room.get(1)["pos"], [0, rest], height / 4 * 1.02)


CHANGES = {
    "removed": lambda room: room.call("sprite.remove", ids=[9]),
    "expired": lambda room: room.set({"id": 9, "ttl": 1}),
    "cleared": lambda room: room.set({"id": 9, "field": False}),
    "weakened": lambda room: room.set({"id": 9, "field": {"buoyancy": 0.1}}),
    "teleported": lambda room: room.set({"id": 9, "pos": [500, 0]}),
    "masked": lambda room: room.set({"id": 9, "mask": 2}),
    "sent away": lambda room: room.set({"id": 9, "to": [500, 0]}),
    "drained": lambda room: room.set({"id": 9, "vel": [0, -3]}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_floating_sleeper_wakes_when_its_water_goes(client, change):
    room = Room(client, {**zone(top=0, **WATER), "type": "kinematic"},
                body(1, 0, 0, {"box": [4, 1]}), block(2, 60, 70, -1, 0, type="static"),
                body(3, 65, 0.5), gravity=DOWN, watch=False)
    room.step(120)
    assert room.get(1)["asleep"]
    CHANGES[change](room)
    for _ in range(2):
        copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"], watch=False)
        room.step()
        copy.step()
        assert copy.hash() == room.hash()
    room.step(20)
    assert room.get(1)["pos"][1] < -0.1 and room.get(3)["asleep"]


@pytest.mark.parametrize("arrival", [{"pos": [0, 0]}, {"to": [0, 0]}, {"vel": [-600, 0]}])
def test_a_field_that_arrives_wakes_a_sleeper(client, arrival):
    wind = {**zone(accel=[0, 30]), "type": "kinematic", "pos": [120, 0]}
    room = Room(client, wind, block(2, -9, 9, -1, 0, type="static"), body(1, 0, 0.5), gravity=DOWN)
    room.step(60)
    assert room.get(1)["asleep"]
    room.set({"id": 9, **arrival})
    room.step(12)
    assert room.get(1)["vel"][1] > 1


def test_what_a_field_holds_against_a_solid_sleeps(client):
    room = Room(client, zone(pull=10), ball(2, 0, 0, 10, type="static"), body(1, 0, 12))
    room.step(300)
    near(room.get(1)["pos"], [0, 10.5], 0.01)
    assert room.get(1)["asleep"]


def test_a_walker_with_gravity_is_blown_and_floats(client):
    swimmer = block(1, -0.5, 0.5, 1, 3, walker={"up": [0, 1], "gravity": True})
    room = Room(client, zone(top=0, **WATER, flow=[1, 0]), swimmer, gravity=DOWN, watch=False)
    room.step(400)
    near([room.get(1)["pos"][1], *room.get(1)["vel"]], [0, 1, 0], 0.03)


def test_what_drifts_or_sinks_slowly_does_not_fall_asleep(client):
    room = Room(client, zone(top=0, **WATER, flow=[0.02, 0]), body(1, 0, 0, {"box": [4, 1]}),
                body(2, 20, -5, density=2.01), gravity=DOWN, watch=False)
    room.step(300)
    near(room.get(1)["vel"] + room.get(2)["vel"], [0.02, 0, 0.02, -0.05 / 3], 0.001)
