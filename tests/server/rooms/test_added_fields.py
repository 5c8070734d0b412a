"""Each field that rules 2 adds is checked, kept, hashed, shown, recorded and narrowed alike."""
import json

import ledge
import pytest
from harness import Room, ball, near, refused, run_ledge

BODY, SENSOR, WALKER = 1, 2, 3
FIELD = {"accel": [1, 2], "pull": 3, "drag": 4, "flow": [5, 6], "buoyancy": 7}
WALKS = {"up": [0, 1], "max_slope": 1, "step": 1, "snap": 1}
SPRING = {"hz": 1, "damping": 1}

# The sprite or joint, its field, a value, and the path that an error about it names.
SPRITE_VALUES = [
    (BODY, "group", 2 ** 32 - 1, "group"), (BODY, "ttl", 2 ** 32 - 1, "ttl"),
    (BODY, "fragile", True, "fragile"), (BODY, "damping", [0, 2], "damping"),
    (BODY, "rolling", 0.5, "rolling"), (BODY, "surface_speed", -2, "surface_speed"),
    (SENSOR, "field", {}, "field"),
    *[(SENSOR, "field", {key: value}, "field") for key, value in FIELD.items()],
    *[(WALKER, "walker", {**WALKS, key: value}, f"walker.{key}")
      for key, value in (("gravity", True), ("max_rise", 0), ("max_fall", 0))]]
JOINT_VALUES = [(1, "break", {"force": 1e9}, "break"), (1, "break", {"torque": 1e9}, "break"),
                (1, "spring", {**SPRING, "target": 0}, "spring.target"),
                (1, "spring", {**SPRING, "max": 0}, "spring.max")]
VALUES = [("sprite", *row) for row in SPRITE_VALUES] + [("joint", *row) for row in JOINT_VALUES]


def scene(client, **options):
    room = Room(client, ball(BODY, 0, 0, type="dynamic"), ball(SENSOR, 10, 0, sensor=True),
                ball(WALKER, 20, 0, walker=WALKS), **options)
    room.call("joint.set", joints=[{"id": 1, "kind": "distance", "a": BODY, "b": SENSOR,
                                    "spring": SPRING}])
    return room


def edit(kind, number, field, value):
    return f"{kind}.set", {f"{kind}s": [{"id": number, field: value}]}


def apply(room, call, **more):
    return room.call(call[0], **call[1], **more)


def read(room, kind, number):
    return room.call(f"{kind}.get", ids=[number])[f"{kind}s"][0]


def snapshot_of(room):
    return room.call("room.snapshot")["snapshot"]


def test_each_value_is_read_back_hashed_and_kept_in_snapshots(client):
    hashes = {scene(client).hash()}
    for kind, number, field, value, _ in VALUES:
        room = scene(client)
        plain = read(room, kind, number)
        apply(room, edit(kind, number, field, value))
        copy = Room(client, snapshot=snapshot_of(room))
        assert read(room, kind, number) == read(copy, kind, number) == {**plain, field: value}
        hashes.add(room.hash())
        apply(room, edit(kind, number, field, plain.get(field, False)))
        untouched = scene(client)
        assert room.step() == untouched.step() and room.hash() == untouched.hash(), field
    assert len(hashes) == len(VALUES) + 1


def test_a_sprites_view_adds_up_to_each_value(client):
    room, mirror = scene(client), ledge.SpriteMirror()
    room.call("subscribe", topic="sprites")
    for number, field, value, _ in SPRITE_VALUES:
        for given in (value, room.get(number).get(field, False)):
            room.set({"id": number, field: given})
            room.step()
            for event in room.take("sprites"):
                mirror.apply(event)
            assert mirror[number] == room.get(number), field


def test_rules_1_refuses_each_at_once_even_in_a_call_that_waits(client):
    room = scene(client, rules=1)
    before = snapshot_of(room)
    calls = [(edit(kind, number, field, value), f"{kind}s[0].{path}")
             for kind, number, field, value, path in VALUES]
    calls += [(edit("sprite", BODY, "vel", [1, None]), "sprites[0].vel"),
              (edit("sprite", WALKER, "drop", True), "sprites[0].drop"),
              (("room.set", {"substeps": 8}), "substeps")]
    for call, path in calls:
        for more in ({}, {"at": 5}):
            assert refused(9, apply, room, call, **more).startswith(f"{path}: needs rules 2")
        message = refused(9, room.call, "timer.set", name="t", every=1, calls=[call])
        assert message.startswith(f"calls[0].{path}: ")
    assert refused(9, room.call, "timer.set", name="t", every=1, delay=1).startswith("delay: ")
    assert refused(9, Room, client, rules=1, substeps=8).startswith("substeps: ")
    assert snapshot_of(room) == before


BAD_VALUES = [
    *[(edit("sprite", number, field, value), f"sprites[0].{path or field}")
      for number, field, values, path in (
          (BODY, "group", (0, -1, 1.5, 2 ** 32, True, "a"), None),
          (BODY, "ttl", (0, -1, 1.5, 2 ** 32, True), None),
          (BODY, "fragile", (1, "yes"), None),
          (BODY, "vel", ([None], [None] * 3, 5), None),
          (BODY, "vel", ([None, float("nan")], [None, "a"], [None, 2e9]), "vel[1]"),
          (BODY, "damping", ([], [1], [1, 2, 3], -1), None),
          (BODY, "damping", ([1, -1], [1, None]), "damping[1]"),
          (BODY, "rolling", (-1, float("inf"), True), None),
          (BODY, "surface_speed", (2e9, float("nan"), [1, 0]), None),
          (BODY, "field", ({},), None),
          (BODY, "drop", (True,), None),
          (SENSOR, "field", (True, 1, [1]), None),
          (SENSOR, "field", ({"drag": -1},), "field.drag"),
          (SENSOR, "field", ({"buoyancy": -1},), "field.buoyancy"),
          (SENSOR, "field", ({"accel": 1},), "field.accel"),
          (SENSOR, "field", ({"wind": 1},), "field.wind"),
          (WALKER, "walker", ({"gravity": 1},), "walker.gravity"),
          (WALKER, "walker", ({"max_fall": -1},), "walker.max_fall")) for value in values],
    *[(edit("joint", 1, field, value), f"joints[0].{path}") for field, value, path in (
        ("break", {}, "break"), ("break", 5, "break"), ("break", {"force": -1}, "break.force"),
        ("spring", {**SPRING, "max": -1}, "spring.max"), ("force", "a", "force"),
        ("spring", {**SPRING, "target": -1}, "spring.target"))],
    *[(("room.set", {"substeps": value}), "substeps") for value in (0, 257, 1.5, True)],
    *[(("timer.set", {"name": "t", "every": 1, "delay": value}), "delay") for value in (0, 1.5)],
    (("timer.set", {"name": "t", "delay": 1, "times": 2}), "every"),
    (("sprite.get", {"packed": 1}), "packed")]


def test_a_bad_value_names_its_path_and_changes_nothing(client):
    room = scene(client)
    before = snapshot_of(room)
    for call, path in BAD_VALUES:
        assert refused(3, apply, room, call).startswith(f"{path}: "), call
    assert snapshot_of(room) == before


def test_each_value_is_recorded_narrowed_by_allow_and_named_by_diff(start_server, tmp_path):
    client = start_server("--data", tmp_path).connect()

    def record(*calls):
        room = scene(client)
        room.step()
        start = Room(client, snapshot=snapshot_of(room))
        for call in calls:
            apply(start, call)
        start.step()
        return start.call("room.close")["recording"]

    plain = record()
    for kind, number, field, value, _ in VALUES:
        name = record(edit(kind, number, field, value))
        for fields, allowed in (([field], True), (["id"], False)):
            allow = [{"method": f"{kind}.set", "fields": fields}]
            assert client.call("recording.verify", {"name": name, "allow": allow})["ok"] == allowed
        if field != "spring":  # which moves a sprite, and sprites are named first
            found = run_ledge("diff", "--json", tmp_path / plain, tmp_path / name, status=1).stdout
            assert field in json.loads(found)["fields"]
    name = record(("room.set", {"substeps": 4}))
    found = run_ledge("diff", tmp_path / plain, tmp_path / name, status=1).stdout
    assert "substeps differ" in found


def test_a_nil_axis_keeps_the_value_that_it_has_when_the_call_runs(client):
    room = Room(client, ball(1, 0, 0, type="dynamic", vel=[None, 5]), gravity=[0, -60])
    room.set({"id": 1, "vel": [120, None]}, at=3)
    room = Room(client, snapshot=snapshot_of(room))
    room.step(3)
    near(room.get(1)["vel"], [120, 2])
    room.set({"id": 1, "vel": [None, 9]}, {"id": 1, "vel": [None, None]})
    assert room.get(1)["vel"] == [120, 9]


def test_drop_and_substeps_are_state(client):
    rooms = [scene(client), scene(client), scene(client, substeps=8), scene(client)]
    rooms[1].set({"id": WALKER, "drop": True})
    rooms[3].call("room.set", substeps=9)
    hashes = [room.hash() for room in rooms]
    assert len(set(hashes)) == 4
    assert [Room(client, snapshot=snapshot_of(room)).hash() for room in rooms] == hashes
    for room in rooms[:2]:
        room.step()
    assert rooms[0].hash() == rooms[1].hash()


@pytest.mark.parametrize("timer, ticks", [
    ({"delay": 2, "every": 5}, [5, 10, 15]), ({"delay": 9, "every": 2, "times": 2}, [12, 14]),
    ({"delay": 1, "hz": 13}, [4, 9, 14, 18]), ({"delay": 4}, [7])])
def test_a_timer_first_fires_after_its_delay(room, timer, ticks):
    room.step(3)
    room.call("timer.set", name="t", **timer)
    room.call("subscribe", topic="timer")
    for _ in range(15):
        room.call("room.restore", snapshot=snapshot_of(room))
        room.step()
    assert [event["tick"] for event in room.take("timer")] == ticks


@pytest.mark.parametrize("number", [1, 2])
def test_sprites_can_be_read_packed_under_any_rules(client, number):
    motion = {"id": 9, "pos": [1, 2], "angle": 3, "vel": [4, 5], "spin": 6}
    room = Room(client, {**ball(9, 0, 0), **motion}, ball(2, 0, 0), rules=number)
    answer = room.call("sprite.get", packed=True)
    assert answer.keys() == {"tick", "packed"}
    assert [sprite["id"] for sprite in ledge.unpack_sprites(answer)] == [2, 9]
    assert ledge.unpack_sprites(room.call("sprite.get", packed=True, ids=[9, 5])) == [motion]
    assert room.call("sprite.get", packed=True, ids=[])["packed"] == b""
