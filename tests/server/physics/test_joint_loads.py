"""What joint.get reads of a joint, and joints that break."""
import math

import pytest
from harness import Room, ball, block, near

DOWN = [0, -10]


def arm(client, **joint):
    """A level bar of weight 20, whose centre is 2 from a post at the origin."""
    room = Room(client, ball(1, 0, 0, 0.1, type="static"),
                block(2, 0, 4, -0.25, 0.25, type="dynamic"), gravity=DOWN)
    room.call("joint.set", joints=[{"id": 7, "a": 1, "b": 2, "anchor_b": [-2, 0], **joint}])
    return room


def joint_of(room):
    [joint] = room.call("joint.get")["joints"]
    return joint


BRAKE = {"speed": 0, "max": 1000}


@pytest.mark.parametrize("joint, torque, coordinates", [
    ({"kind": "weld"}, 40, {"angle"}),
    ({"kind": "revolute", "motor": BRAKE}, 40, {"angle"}),
    ({"kind": "revolute", "limits": [0, 1]}, 40, {"angle"}),
    ({"kind": "prismatic"}, 40, {"travel"}),
    ({"kind": "prismatic", "axis": [0, 1], "limits": [0, 1]}, 40, {"travel"}),
    ({"kind": "wheel", "limits": [0, 1], "motor": BRAKE}, 40, {"angle", "travel"}),
    ({"kind": "distance", "anchor_a": [2, 3], "anchor_b": [0, 0]}, 0, {"travel"})])
def test_a_joint_tells_its_load_awake_and_asleep(client, joint, torque, coordinates):
    room = arm(client, **joint)
    assert (joint_of(room)["force"], joint_of(room)["torque"]) == (0, 0)
    for ticks in (25, 100):
        room.step(ticks)
        near([joint_of(room)["force"], joint_of(room)["torque"]], [20, torque], 0.5)
    assert room.get(2)["asleep"] and joint_of(room).keys() & {"angle", "travel"} == coordinates
    copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"])
    assert joint_of(copy) == joint_of(room)


def test_angle_and_travel_count_from_the_rest_pose_in_the_frame_of_a(client):
    room = Room(client, ball(1, 0, 0, angle=math.pi / 2), ball(2, 0, 3, angle=1))
    room.call("joint.set", joints=[{"id": 1, "kind": "wheel", "a": 1, "b": 2, "axis": [2, 0]}])
    room.set({"id": 2, "angle": 8})
    near([joint_of(room)["angle"], joint_of(room)["travel"]], [7, 3])


def test_sending_the_readings_back_has_no_effect(client):
    rooms = [arm(client, kind="wheel") for _ in range(2)]
    for room, drops in zip(rooms, ((), ("force", "torque", "angle", "travel"))):
        room.step(5)
        room.call("joint.set", joints=[{key: value for key, value in joint_of(room).items()
                                        if key not in drops}])
    assert rooms[0].hash() == rooms[1].hash()


@pytest.mark.rules(2)
@pytest.mark.parametrize("strength", [{"force": 35}, {"torque": 70}, {"force": 1e9, "torque": 70}])
def test_a_joint_breaks_in_the_tick_that_passes_its_strength(client, strength):
    rooms = [arm(client, kind="weld", **extra) for extra in ({"break": strength}, {})]
    for room in rooms:
        room.step(100)
        room.set({"id": 2, "density": 2})
    weak, strong = rooms
    while all(joint_of(strong)[key] <= most for key, most in strength.items()):
        assert joint_of(weak)["break"] == strength and weak.take("broken") == []
        tick = [room.call("clock.step")["tick"] for room in rooms][0]
        assert tick < 130
    assert weak.take("broken") == [{"room": weak.name, "tick": tick, "id": 7, "a": 1, "b": 2}]
    assert weak.call("joint.get")["joints"] == []
    weak.call("sprite.remove", ids=[1])
    weak.step(60)
    assert weak.get(2)["vel"][1] < -9


@pytest.mark.rules(2)
def test_joints_break_in_id_order_and_leave_the_ground_asleep(client):
    room = Room(client, block(1, -50, 50, -1, 0, type="static"), ball(2, 40, 1, type="dynamic"),
                *[ball(n, 3 * n, -5, type="dynamic") for n in (3, 4, 5)], gravity=DOWN)
    room.call("joint.set", joints=[{"id": 10 - n, "kind": "distance", "a": 1, "b": n,
                                    "anchor_a": [3 * n, 0], "break": {"force": 500}}
                                   for n in (3, 4, 5)])
    room.step(100)
    for number in (3, 4, 5):
        room.call("sprite.push", id=number, impulse=[0, -100])
    room.step(5)
    assert [event["id"] for event in room.take("broken")] == [5, 6, 7]
    assert room.get(2)["asleep"]
