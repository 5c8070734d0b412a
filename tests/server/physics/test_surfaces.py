"""Conveyors, rolling resistance, grip, substeps and spring settings, as a client sets them."""
import math

import pytest
from harness import Room, ball, block, near

pytestmark = pytest.mark.rules(2)

DOWN = [0, -10]
FLOOR = block(9, -500, 500, -1, 0, type="static")


def crate(number, x, y=0):
    return block(number, x, x + 1, y, y + 1, type="dynamic")


@pytest.mark.parametrize("number", [1, 99])
def test_a_conveyor_wakes_and_carries_whatever_its_id_and_lets_go_when_it_stops(client, number):
    walker = block(3, 50, 51, 0, 2, walker={"up": [0, 1], "gravity": True})
    room = Room(client, {**FLOOR, "id": number}, crate(2, 0), walker, gravity=DOWN, watch=False)
    room.step(60)
    assert room.get(2)["asleep"]
    room.set({"id": number, "surface_speed": -2})
    room.step(120)
    near(room.get(2)["vel"], [2, 0], 0.02)
    near(room.get(3)["pos"], [54.5, 1], 0.1)
    room.set({"id": number, "surface_speed": False})
    room.step(120)
    assert room.get(2)["asleep"]


def test_a_slow_conveyor_keeps_its_load_moving(client):
    room = Room(client, {**FLOOR, "surface_speed": -0.02}, crate(1, 0), gravity=DOWN, watch=False)
    room.step(300)
    near(room.get(1)["pos"][0], 0.6, 0.01)


def test_a_body_with_a_surface_speed_drives_itself(client):
    room = Room(client, FLOOR, {**crate(1, 0), "surface_speed": 1}, gravity=DOWN, watch=False)
    room.step(120)
    near(room.get(1)["vel"], [-1, 0], 0.02)


@pytest.mark.parametrize("on_ball, on_floor", [(0.1, 0), (0.05, 0.1)])
def test_a_ball_slows_by_the_larger_rolling_resistance(client, on_ball, on_floor):
    room = Room(client, {**FLOOR, "rolling": on_floor},
                ball(1, 0, 0.5, 0.5, type="dynamic", vel=[3, 0], spin=-6, rolling=on_ball),
                gravity=DOWN, watch=False)
    room.step(60)
    near(room.get(1)["vel"][0], 2, 0.35)
    room.step(400)
    assert room.get(1)["asleep"]


@pytest.mark.parametrize("angle", [0, 1, math.pi / 2])
def test_damping_acts_along_the_sprites_own_axes(client, angle):
    along, across = [math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]
    room = Room(client, {**crate(1, 0), "angle": angle, "damping": [1, 20],
                         "vel": [5 * (x + y) for x, y in zip(along, across)]})
    room.step(60)
    near(room.get(1)["vel"], [5 / math.e * x for x in along], 0.02)


def test_more_substeps_make_a_chain_stiffer_from_the_start_or_later(client):
    def stretch(later=None, **options):
        links = [ball(n, 0, 1 - n, 0.2, type="dynamic", density=1 + 99 * (n == 11))
                 for n in range(2, 12)]
        room = Room(client, ball(1, 0, 0, 0.2, type="static"), *links, gravity=DOWN, **options)
        room.call("joint.set", joints=[{"id": n, "kind": "distance", "a": n, "b": n + 1}
                                       for n in range(1, 11)])
        room.step(200)
        room.call("room.set", substeps=later)
        room.step(400)
        return -10 - room.get(11)["pos"][1]

    usual = stretch()
    assert abs(stretch(substeps=16)) < usual / 3 and abs(stretch(later=16)) < usual / 3


def test_changing_substeps_does_not_jolt_a_stack(client):
    room = Room(client, FLOOR, *[crate(n, 0, n - 1) for n in range(1, 6)], gravity=DOWN)
    for substeps in (32, 4, 8):
        room.step(120)
        room.call("room.set", substeps=substeps)
        for _ in range(5):
            room.step()
            near(room.get(5)["vel"], [0, 0], 0.2)


def sprung(client, kind, gravity=(0, 0), **spring):
    room = Room(client, ball(1, 0, 0, 0.1, type="static"), crate(2, -0.5, -0.5), gravity=gravity)
    if kind == "distance":
        room.set({"id": 2, "pos": [0, -2]})
    room.call("joint.set", joints=[{"id": 1, "kind": kind, "a": 1, "b": 2,
                                    "spring": {"hz": 3, "damping": 1, **spring}}])
    return room


@pytest.mark.parametrize("kind, reading", [("distance", "travel"), ("prismatic", "travel"),
                                           ("wheel", "travel"), ("revolute", "angle"),
                                           ("weld", "angle")])
def test_a_spring_rests_at_its_target(client, kind, reading):
    room = sprung(client, kind, target=0.75)
    room.step(120)
    near(room.call("joint.get")["joints"][0][reading], 0.75, 0.01)


def test_a_spring_pulls_no_harder_than_its_max(client):
    room = sprung(client, "distance", DOWN, max=4)
    room.step(60)
    near(room.call("joint.get")["joints"][0]["force"], 4, 0.01)
    near(room.get(2)["vel"], [0, -6], 0.1)
