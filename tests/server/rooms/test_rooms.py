"""Creating, listing and closing rooms, and what their hashes cover."""
import re

from harness import Room, ball, block, near, refused, wait_for_event

CLOCK_FIELDS = {"room", "tick", "time", "paused", "rate", "scale", "fps", "frame_ms", "step_ms",
                "slipped_ms", "rules", "hash", "fault"}


def test_a_new_room_runs_at_60_from_tick_0(client):
    state = client.call("room.create", {"room": "a"})
    assert CLOCK_FIELDS <= set(state) and re.fullmatch("[0-9a-f]{16}", state["hash"])
    expected = {"room": "a", "tick": 0, "time": 0, "paused": False, "rate": 60, "scale": 1,
                "fps": 60, "slipped_ms": 0, "fault": None}
    assert {key: state[key] for key in expected} == expected


def test_room_names(client):
    good = ["a", "Z", "0", "_", "a.b-c_d", "x" * 64]
    for name in good:
        Room(client, name=name)
    assert [state["room"] for state in client.call("room.list")["rooms"]] == sorted(good)
    for name in ("", "x" * 65, ".a", "-a", "..", "a/b", "a b", "é", "a\0", "a\n", 5, ["a"], None):
        for method in ("room.create", "clock.get"):
            assert "room" in refused(3, client.call, method, {"room": name}), name


def test_a_name_is_taken_once(room):
    room.set(ball(1, 0, 0))
    assert room.name in refused(6, room.call, "room.create")
    assert room.get(1)


def test_a_missing_room_is_named(client):
    for method in ("clock.get", "room.close", "sprite.get"):
        assert "nowhere" in refused(5, client.call, method, {"room": "nowhere"})


def test_a_refused_room_does_not_exist(client):
    for key, value in [("rate", 0), ("rate", 1001), ("rate", "60"), ("gravity", [0]),
                       ("gravity", [0, 2e9]), ("sleep", 1), ("paused", "yes"), ("history", -1),
                       ("history", 1.5), ("fps", 60)]:
        assert key in refused(3, client.call, "room.create", {"room": "a", key: value})
    assert client.call("room.list")["rooms"] == []


def test_a_room_outlives_its_connection(server):
    with server.connect() as first:
        room = Room(first, ball(1, 2, 3))
    room.client = server.connect()
    assert room.get(1)["pos"] == [2, 3]


def test_closing_tells_each_subscriber_once_and_frees_the_name(server, room):
    watcher, bystander = server.connect(), server.connect()
    for topic in ("contacts", "sprites"):
        watcher.call("subscribe", {"room": room.name, "topic": topic})
    room.step(3)
    assert room.call("room.close")["tick"] == 3
    assert wait_for_event(watcher, "closed") == {"room": room.name, "tick": 3}
    refused(5, room.hash)
    Room(room.client, ball(1, 0, 0), ball(2, 0, 0), name=room.name).step()
    for client in (watcher, bystander):
        client.call("clock.get", {"room": room.name})
        assert not client.events


def test_rooms_do_not_meet(client):
    first, second = Room(client, ball(1, 0, 0)), Room(client, ball(2, 0, 0))
    assert first.step() == [] and second.call("clock.get")["tick"] == 0


def test_gravity_moves_dynamic_sprites_alone_and_can_change(client):
    room = Room(client, ball(1, 0, 0, type="dynamic"), ball(2, 9, 0), gravity=[0, 10])
    room.step(60)
    assert room.call("room.set", gravity=[6, 0]) == {"tick": 60}
    room.step(30)
    near(room.get(1)["vel"], [3, 10])
    assert room.get(2)["pos"] == [9, 0]


def test_the_hash_covers_all_that_affects_later_ticks(client):
    changes = {"id": 7, "type": "dynamic", "shape": {"circle": 2}, "pos": [0, 1e-9], "angle": 1,
               "to": [1, 0], "to_angle": 1, "vel": [1, 0], "spin": 1, "walker": {}, "sensor": True,
               "layer": 2, "mask": 2, "one_way": [0, 1], "density": 2, "friction": 0,
               "restitution": 1, "damping": 1, "spin_damping": 1, "gravity_scale": 2,
               "fixed_angle": True, "max_speed": 9}
    sprite = ball(1, 0, 0)
    rooms = [Room(client, {**sprite, key: value}) for key, value in changes.items()]
    rooms += [Room(client, sprite, **options)
              for options in ({}, {"rate": 30}, {"gravity": [0, 1]}, {"sleep": False})]
    rooms.append(Room(client, sprite))
    rooms[-1].call("timer.set", name="a", every=5)
    assert len({room.hash() for room in rooms}) == len(rooms)


def test_the_hash_leaves_out_the_rest(client):
    sprites = [ball(1, 0, 0, vel=[9, 0]), block(2, 0, 3, -1, 1), ball(3, 2, 0, type="dynamic")]
    plain = Room(client, *sprites, watch=False)
    busy = Room(client, *reversed(sprites), history=10)
    busy.call("clock.scale", scale=3)
    busy.call("subscribe", topic="sprites")
    busy.set({"id": 1, "pos": [5, 5]}, at=100)
    for _ in range(5):
        busy.call("query.ray", from_=[-5, 0], to=[5, 0])
        busy.call("query.predict", ticks=3)
        assert busy.hash() == plain.hash()
        busy.step()
        plain.step()


def test_minus_zero_hashes_as_zero(client):
    assert Room(client, ball(1, -0.0, 0, spin=-0.0)).hash() == Room(client, ball(1, 0, 0)).hash()


def test_a_snapshot_carries_timers_waiting_calls_and_contacts(client):
    room = Room(client, ball(1, 0, 0, vel=[6, 0]), ball(2, 1, 0))
    room.call("timer.set", name="turn", every=4,
              calls=[["sprite.set", {"sprites": [{"id": 1, "spin": 2}]}]])
    room.call("sprite.remove", ids=[2], at=9)
    room.step(2)
    saved = room.call("room.snapshot")
    assert (saved["tick"], saved["hash"]) == (2, room.hash())
    twin = Room(client, snapshot=saved["snapshot"])
    assert [contact["phase"] for contact in twin.take("contacts")[0]["contacts"]] == ["stay"]
    assert twin.step(10) == room.step(10) and twin.hash() == room.hash()
    assert twin.get(1)["spin"] == 2 and len(twin.call("sprite.get")["sprites"]) == 1


def test_restoring_keeps_the_pause_and_gives_each_view_a_full_picture(client):
    room = Room(client, ball(1, 0, 0), ball(2, 1, 0))
    room.call("subscribe", topic="sprites")
    room.call("subscribe", topic="clock")
    room.step()
    saved = room.call("room.snapshot")
    room.call("sprite.remove", ids=[2])
    room.step(5)
    client.events.clear()
    state = room.call("room.restore", snapshot=saved["snapshot"])
    assert (state["tick"], state["hash"], state["paused"]) == (1, saved["hash"], True)
    (contacts,), (sprites,), (clock,) = map(room.take, ("contacts", "sprites", "clock"))
    assert contacts["full"] and [contact["phase"] for contact in contacts["contacts"]] == ["stay"]
    assert sprites["full"] and len(sprites["sprites"]) == 2
    assert clock["full"] and clock["tick"] == 1


def test_a_damaged_snapshot_is_refused(room):
    room.set(ball(1, 0, 0))
    saved = room.call("room.snapshot")
    whole = saved["snapshot"]
    for damaged in (b"", whole[:-1], whole[:-1] + bytes([whole[-1] ^ 1]), whole + b"\0"):
        assert "snapshot" in refused(15, room.call, "room.restore", snapshot=damaged)
        refused(15, Room, room.client, snapshot=damaged)
    assert room.hash() == saved["hash"]
