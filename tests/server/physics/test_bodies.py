"""Dynamic sprites, joints and walkers, as calls drive them. Accuracy is tested in tests/unit."""
import math

import pytest
from harness import Room, ball, block, near, refused

DOWN = [0, -10]
UP = {"up": [0, 1]}
FLOOR = block(9, -50, 50, -1, 0, type="static")


def crate(number, x, y, **fields):
    """A dynamic unit square."""
    return {"id": number, "type": "dynamic", "shape": {"box": [1, 1]}, "pos": [x, y], **fields}


def test_an_impulse_acts_at_once_and_turns_about_its_point(room):
    room.set(crate(1, 10, 0, density=2))
    assert room.call("sprite.push", id=1, impulse=[0, 4], point=[10.5, 0]) == {"tick": 0}
    near([*room.get(1)["vel"], room.get(1)["spin"]], [0, 2, 6])


def test_a_force_and_a_torque_last_one_tick(room):
    room.set(crate(1, 0, 0))
    room.call("sprite.push", id=1, force=[60, 0], torque=10)
    room.step(10)
    near([*room.get(1)["vel"], room.get(1)["spin"]], [1, 0, 1])


def test_pushing_needs_a_sprite(room):
    assert "id" in refused(5, room.call, "sprite.push", id=1, impulse=[1, 0])


def test_each_motion_field_has_its_effect(client):
    room = Room(client, crate(1, 0, 0, gravity_scale=-0.5), crate(2, 10, 0, max_speed=3),
                crate(3, 20, 0, gravity_scale=0, vel=[0, 1], damping=1, spin=1, spin_damping=2),
                crate(4, 30, 0, fixed_angle=True), crate(5, 40, 0, vel=[1e6, 0]), gravity=DOWN)
    room.call("sprite.push", id=4, impulse=[0, 1], point=[30.5, 0], torque=5)
    room.step(60)
    near(room.get(1)["vel"], [0, 5])
    near(room.get(2)["vel"], [0, -3])
    near([room.get(3)["vel"][1], room.get(3)["spin"]], [math.exp(-1), math.exp(-2)], 0.01)
    assert room.get(4)["angle"] == 0
    near(room.get(5)["vel"][0], 1e6)


def test_a_resting_contact_lasts_and_carries_the_weight(client):
    room = Room(client, crate(1, 0, 0.5), FLOOR, gravity=DOWN, sleep=False)
    contacts = room.step(60)
    assert [contact["phase"] for contact in contacts] == ["begin"] + ["stay"] * 59
    near(contacts[-1]["impulse"], 10 / 60, 0.01)
    near(contacts[-1]["normal"], [0, 1])


def test_a_pair_takes_the_larger_restitution_even_above_one(room):
    room.set(ball(1, 0, 5, type="dynamic", vel=[0, -10], restitution=0.2),
             {**FLOOR, "restitution": 1.5})
    begin = room.step(40)[0]
    near(room.get(1)["vel"], [0, 15], 0.2)
    assert begin["phase"] == "begin" and "impulse" in begin


def test_a_pair_takes_the_geometric_mean_of_friction(client):
    room = Room(client, crate(1, 0, 0.5, vel=[6, 0], friction=0.8), {**FLOOR, "friction": 0.2},
                gravity=DOWN)
    room.step(60)
    near(room.get(1)["vel"], [2, 0], 0.1)


def test_a_sensor_reports_and_blocks_nothing(client):
    room = Room(client, crate(1, 0, 1), {**FLOOR, "sensor": True}, gravity=DOWN)
    contacts = room.step(60)
    assert (contacts[0]["phase"], contacts[-1]["phase"]) == ("begin", "end")
    near(room.get(1)["vel"], DOWN)


def test_a_kinematic_sprite_pushes_and_is_never_pushed(room):
    room.set(crate(1, 2, 0), block(2, 0, 1, -5, 5, vel=[3, 0]))
    room.step(60)
    near(room.get(2)["pos"], [3.5, 0], 1e-9)
    assert room.get(1)["pos"][0] > 4.45


def test_a_ledge_lets_a_body_up_and_then_holds_it(client):
    room = Room(client, crate(1, 0, -3, vel=[0, 10]), {**FLOOR, "one_way": [0, 1]}, gravity=DOWN)
    room.step(180)
    near(room.get(1)["pos"], [0, 0.5], 0.02)


@pytest.mark.parametrize("method, args", [
    ("sprite.remove", {"ids": [9]}),
    ("sprite.set", {"sprites": [{"id": 9, "pos": [0, -50]}]}),
    ("sprite.set", {"sprites": [{"id": 9, "sensor": True}]}),
    ("sprite.push", {"id": 1, "impulse": [0, 20]}),
    ("room.set", {"gravity": [0, 10]}),
])
def test_a_sleeping_stack_wakes(client, method, args):
    room = Room(client, crate(1, 0, 0.5), crate(2, 0, 1.5), FLOOR, gravity=DOWN)
    assert [contact["phase"] for contact in room.step(180)[-2:]] == ["stay", "stay"]
    assert room.get(2)["asleep"]
    room.call(method, **args)
    room.step(30)
    assert abs(room.get(2)["pos"][1] - 1.5) > 1


@pytest.fixture
def pair(client):
    return Room(client, crate(1, 0, 0, type="static"), crate(2, 3, 0), gravity=DOWN)


def joint(number, kind, **fields):
    return {"id": number, "kind": kind, "a": 1, "b": 2, **fields}


@pytest.mark.parametrize("fields, rest", [
    ({"kind": "distance"}, [0, -3]),
    ({"kind": "distance", "length": 5}, [0, -5]),
    ({"kind": "revolute", "anchor_b": [-3, 0]}, [0, -3]),
    ({"kind": "weld", "anchor_a": [3, 0]}, [3, 0]),
    ({"kind": "prismatic", "anchor_a": [3, 0], "axis": [0, 1], "limits": [-2, 2]}, [3, -2]),
    ({"kind": "wheel", "anchor_a": [3, 0], "axis": [0, 1], "limits": [-1, 1]}, [3, -1]),
])
def test_each_kind_of_joint_holds(pair, fields, rest):
    pair.set({"id": 2, "damping": 2})
    assert pair.call("joint.set", joints=[joint(1, **fields)]) == {"tick": 0}
    pair.step(600)
    near(pair.get(2)["pos"], rest, 0.1)


def test_a_joint_is_changed_field_by_field(pair):
    motor = {"speed": 2, "max": 1000}
    pair.call("joint.set", joints=[joint(5, "revolute", anchor_a=[3, 0], motor=motor)])
    pair.step(10)
    near(pair.get(2)["spin"], 2)
    pair.call("joint.set", joints=[{"id": 5, "limits": [-1, 1], "motor": False}])
    (got,) = pair.call("joint.get", ids=[5, 6])["joints"]
    assert (got["anchor_a"], got["limits"], got.get("motor")) == ([3, 0], [-1, 1], None)


def test_joints_go_by_id_or_with_their_sprite(pair):
    pair.call("joint.set", joints=[joint(number, "distance") for number in (7, 3, 5)])
    pair.call("joint.remove", ids=[5, 99])
    assert [got["id"] for got in pair.call("joint.get")["joints"]] == [3, 7]
    pair.call("sprite.remove", ids=[2])
    assert pair.call("joint.get")["joints"] == []


def test_joined_sprites_block_each_other_only_with_collide(client):
    for collide, y in ((False, -2), (True, 1)):
        room = Room(client, crate(1, 0, 0, type="static"), crate(2, 0, 1.5), gravity=DOWN)
        room.call("joint.set",
                  joints=[joint(1, "prismatic", axis=[0, 1], limits=[-2, 2], collide=collide)])
        room.step(120)
        near(room.get(2)["pos"], [0, y], 0.05)


def test_a_bad_joint_is_named_and_undoes_the_whole_call(pair):
    before = pair.hash()
    for code, key, fields in [
        (5, "b", {"b": 9}), (3, "b", {"b": 1}), (3, "kind", {"kind": "glue"}),
        (3, "limits", {"limits": [1, -1]}), (3, "axis", {"kind": "prismatic", "axis": [0, 0]}),
        (3, "length", {"kind": "distance", "length": -1}), (3, "motor", {"motor": {"torque": 1}}),
    ]:
        joints = [joint(1, "weld"), {**joint(2, "revolute"), **fields}]
        assert f"joints[1].{key}" in refused(code, pair.call, "joint.set", joints=joints)
    assert pair.hash() == before


def walker(x, y, settings=UP, **fields):
    return {"id": 1, "shape": {"box": [1, 2]}, "pos": [x, y], "walker": settings, **fields}


def test_a_top_down_walker_slides_along_a_wall(room):
    room.set(walker(0, 0, {}), block(2, 3, 4, -50, 50, type="static"), ball(3, 1, 1, sensor=True))
    walk = room.call("sprite.walk", id=1, by=[10, 4])
    near(walk["pos"], [2.5, 4], 0.02)
    assert (walk["ground"], [hit["id"] for hit in walk["hits"]]) == (None, [2])
    assert room.get(1)["pos"] == walk["pos"] and walk["tick"] == 0


def test_a_walker_lands_and_climbs_a_step_but_not_a_wall(room):
    room.set(walker(0, 3, {**UP, "step": 0.5}), FLOOR, block(2, 2, 20, 0, 0.4, type="static"),
             block(3, 8, 9, 0, 1.5, type="static"))
    ground = room.call("sprite.walk", id=1, by=[0, -5])["ground"]
    near([ground["id"], *ground["normal"], *ground["vel"]], [9, 0, 1, 0, 0])
    for _ in range(30):
        walk = room.call("sprite.walk", id=1, by=[0.5, -0.1])
    near([*walk["pos"], walk["ground"]["id"]], [7.5, 1.4, 2], 0.03)


def test_a_walker_climbs_slopes_up_to_its_limit(client):
    ramp = {"id": 2, "type": "static", "shape": {"polygon": [[2, 0], [22, 0], [22, 10]]}}
    for max_slope, climbs in ((0.6, True), (0.3, False)):
        room = Room(client, walker(0, 1, {**UP, "max_slope": max_slope, "step": 0}, vel=[5, -1]),
                    FLOOR, ramp)
        room.step(120)
        assert (room.get(1)["pos"][1] > 2) == climbs


def test_a_walker_drops_through_a_ledge_on_request(room):
    room.set(walker(0, 2), {**FLOOR, "one_way": [0, 1]})
    near(room.call("sprite.walk", id=1, by=[0, -5])["pos"], [0, 1], 0.02)
    near(room.call("sprite.walk", id=1, by=[0, -5], drop=True)["pos"], [0, -4], 0.02)


def test_a_walker_rides_its_ground_and_is_in_contact_with_it(room):
    room.set(walker(0, 1.5), block(2, -5, 5, -1, 0, vel=[2, 1]))
    near(room.call("sprite.walk", id=1, by=[0, -1])["ground"]["vel"], [2, 1])
    assert [contact["phase"] for contact in room.step(60)] == ["begin"] + ["stay"] * 59
    near(room.get(1)["pos"], [2, 2], 0.03)


def test_only_a_walker_walks(room):
    room.set(ball(1, 0, 0))
    assert "walker" in refused(9, room.call, "sprite.walk", id=1, by=[1, 0])
    refused(5, room.call, "sprite.walk", id=2, by=[1, 0])
    assert "walker" in refused(3, room.set, walker(0, 0, type="dynamic"))


@pytest.mark.rules(2)
@pytest.mark.parametrize("machine_top, y, wall_top", [(-40, 4, -8), (-40, 10, -50), (0, 10, 0)])
def test_a_body_deep_in_a_machine_does_not_cross_a_wall_in_it(client, machine_top, y, wall_top):
    room = Room(client, block(1, 20, 24, wall_top, 50, type="static"),
                block(2, -60, 60, machine_top, 60),
                block(3, 1, 13, y - 6, y + 6, type="dynamic", vel=[3000, 0], fixed_angle=True,
                      friction=0))
    for _ in range(3):
        room.step()
        x, y = room.get(3)["pos"]
        assert x < 22 or y < wall_top + 3
