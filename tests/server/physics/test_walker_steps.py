"""Steps of every outline under rules 2, at any pace, in pixels with y down."""
import math

import pytest
from harness import Room, ball, block, near
from platformer import FLOOR, GRAVITY, SHAPES, faller

pytestmark = pytest.mark.rules(2)

FEET = {**SHAPES, "ball": {"compound": [{"circle": 8, "offset": [0, 4]}]}}


def solid(*points):
    return {"id": 2, "type": "static", "shape": {"polygon": [list(point) for point in points]}}


def walk(client, foot, speed, distance, *solids):
    """Returns how far it got with a step of 6, and in how many ticks it had no ground."""
    walker = {**faller(1, 0, 0), "shape": FEET[foot]}
    walker["walker"] |= {"step": 6, "snap": 6}
    room = Room(client, FLOOR, walker, *solids, gravity=GRAVITY)
    airborne = 0
    for _ in range(distance * 60 // speed):
        room.set({"id": 1, "vel": [speed, None]})
        room.step()
        state = room.get(1)
        airborne += not state["ground"]
    room.call("room.close")
    return state["pos"][0], airborne


LOW = {"bevel": solid((10, 0), (12, -4), (20, -4), (22, 0)),
       "spike": solid((10, 0), (12, -4), (14, 0)),
       "dome": ball(2, 16, 0, 5, type="static"),
       "kerb": {"id": 2, "type": "static", "pos": [18, 0], "shape": {"box": [8, 4], "radius": 3}},
       "after a slope": solid((6, 0), (16, -9), (16, -14), (50, -44), (50, 0))}
HIGH = {"bevel": solid((10, 0), (13, -6.5), (40, -6.5), (40, 0)),
        "dome": ball(2, 20, 0, 9, type="static"),
        "steep slope": solid((10, 0), (40, -33), (40, 0)),
        "under a slope": solid((10, 0), (10, -6.3), (40, -30), (40, 0))}


@pytest.mark.parametrize("foot", FEET)
@pytest.mark.parametrize("name", LOW)
def test_it_walks_over_what_is_lower_than_its_step(client, name, foot):
    for speed in (30, 120, 360):
        near(walk(client, foot, speed, 30, LOW[name]), [30, 0], 1e-6)


@pytest.mark.parametrize("foot", FEET)
@pytest.mark.parametrize("name", HIGH)
def test_it_stops_at_what_is_higher(client, name, foot):
    for speed in (60, 360):
        assert walk(client, foot, speed, 30, HIGH[name])[0] < 10


@pytest.mark.parametrize("foot", FEET)
@pytest.mark.parametrize("side", [2, 4, 6])
def test_it_climbs_stairs_whose_treads_are_shorter_than_its_foot(client, side, foot):
    stairs = [block(2 + n, 10 + side * n, 99, -side * (n + 1), -side * n, type="static")
              for n in range(24 // side)]
    for speed in (60, 600):
        near(walk(client, foot, speed, 40, *stairs), [40, 0], 1e-6)


@pytest.mark.parametrize("number, step", [(1, 3), (2, 6)])
def test_the_default_step_follows_the_height_of_a_turned_shape(client, number, step):
    room = Room(client, block(1, -12, 12, -6, 6, angle=math.pi / 2, walker={"up": [0, -1]}),
                rules=number)
    settings = room.get(1)["walker"]
    near([settings["step"], settings["snap"]], [step, step], 1e-6)
