"""Calls that wait for a tick, and timers."""
from harness import Room, ball, near, refused, wait_for_event
from ledge import pack_moves


def set_call(**fields):
    return ["sprite.set", {"sprites": [{"id": 1, **fields}]}]


def fired(room):
    return [(event["tick"], event["name"]) for event in room.take("timer") if "name" in event]


def test_a_waiting_call_runs_just_before_its_tick(client):
    waiting, prompt = Room(client, ball(1, 0, 0)), Room(client, ball(1, 0, 0))
    assert waiting.set({"id": 1, "vel": [60, 0]}, at=3) == {"tick": 0}
    for room in (waiting, prompt):
        room.step(2)
    assert waiting.get(1)["vel"] == [0, 0] and waiting.hash() == prompt.hash()
    prompt.set({"id": 1, "vel": [60, 0]})
    for room in (waiting, prompt):
        room.step()
    assert waiting.get(1)["pos"] == [1, 0] and waiting.hash() == prompt.hash()


def test_every_changing_call_can_wait_or_go_in_a_timer(client):
    calls = [
        ("sprite.set", {"sprites": [ball(4, 30, 0)]}),
        ("sprite.move", {"packed": pack_moves([(4, 31, 0, 0)])}),
        ("sprite.push", {"id": 1, "impulse": [1, 0]}),
        ("sprite.walk", {"id": 2, "by": [1, 0]}),
        ("joint.set", {"joints": [{"id": n, "kind": "distance", "a": 1, "b": 2} for n in (1, 2)]}),
        ("joint.remove", {"ids": [2]}),
        ("sprite.remove", {"ids": [3]}),
        ("room.set", {"gravity": [0, 9]}),
    ]
    sprites = [ball(1, 0, 0, type="dynamic"), ball(2, 10, 0, walker={}), ball(3, 20, 0)]
    prompt, waiting, timed = rooms = [Room(client, *sprites) for _ in range(3)]
    for method, args in calls:
        prompt.call(method, **args)
        waiting.call(method, at=1, **args)
    timed.call("timer.set", name="once", every=1, times=1, calls=calls)
    assert len({room.call("clock.step", ticks=3)["hash"] for room in rooms}) == 1


def test_a_tick_already_computed_is_the_wrong_state(room):
    room.step(5)
    for tick in (0, 4, 5):
        assert "at" in refused(9, room.set, ball(1, 0, 0), at=tick)
    for tick in (-1, 6.5, "6"):
        assert "at" in refused(3, room.set, ball(1, 0, 0), at=tick)
    assert "at" in refused(3, room.call, "sprite.get", at=9)


def test_a_waiting_call_is_checked_when_it_arrives(room):
    assert "circle" in refused(3, room.set, ball(1, 0, 0, -1), at=5)


def test_due_calls_run_by_order_then_arrival_then_timers_by_name(server, room):
    other = server.connect().room(room.name)
    room.set(ball(1, 0, 0))
    room.set({"id": 1, "data": "order 1"}, at=1, order=1)
    other.sprite_set(sprites=[{"id": 1, "data": "order 0", "layer": 2}], at=1)
    room.set({"id": 1, "data": "order -1", "layer": 4}, at=1, order=-1)
    other.sprite_set(sprites=[{"id": 1, "data": "first"}], at=2)
    room.set({"id": 1, "data": "second"}, at=2)
    for name in "bca":
        room.call("timer.set", name=name, every=3, calls=[set_call(data=name)])
    room.set({"id": 1, "data": "waiting"}, at=3, order=99)
    for expected in ("order 1", "second", "c"):
        room.step()
        assert (room.get(1)["data"], room.get(1)["layer"]) == (expected, 2)


def test_a_call_that_fails_when_due_is_skipped_whole_and_subscribers_are_told(server, room):
    room.set(ball(1, 0, 0))
    sender = server.connect().room(room.name)
    sender.sprite_set(sprites=[{"id": 1, "pos": [5, 5]}, {"id": 9, "pos": [0, 0]}], at=2)
    sender.sprite_set(sprites=[{"id": 1, "layer": 8}], at=2)
    room.step(3)
    event = wait_for_event(room.client, "error")
    assert [event[key] for key in ("room", "tick", "method", "code")] == [room.name, 2,
                                                                          "sprite.set", 5]
    assert (room.get(1)["pos"], room.get(1)["layer"]) == ([0, 0], 8)


def test_timers_fire_at_their_own_rates_first_one_period_from_now(room):
    room.call("subscribe", topic="timer")
    room.step(3)
    assert room.call("timer.set", name="slow", hz=2) == {"tick": 3}
    room.call("timer.set", name="twice", every=7, times=2)
    room.step(60)
    assert fired(room) == [(10, "twice"), (17, "twice"), (33, "slow"), (63, "slow")]


def test_a_rate_that_does_not_divide_the_rooms_does_not_drift(room):
    room.call("subscribe", topic="timer")
    room.call("timer.set", name="odd", hz=7)
    room.step(600)
    assert len(fired(room)) == 70


def test_a_timer_is_replaced_by_name_and_removed(room):
    room.call("subscribe", topic="timer")
    before = Room(room.client).call("clock.step", ticks=20)["hash"]
    room.call("timer.set", name="a", every=2)
    room.step(3)
    room.call("timer.set", name="a", every=5)
    room.step(7)
    room.call("timer.remove", name="a")
    room.step(10)
    assert fired(room) == [(2, "a"), (8, "a")] and room.hash() == before


def test_a_timer_runs_its_calls_each_time(client):
    room = Room(client, {"id": 1, "shape": {"box": [1, 1]}, "type": "dynamic"})
    room.call("timer.set", name="thrust", every=10,
              calls=[["sprite.push", {"id": 1, "impulse": [2, 0]}]])
    room.step(35)
    near(room.get(1)["vel"], [6, 0])


def test_a_timers_failing_call_is_reported_and_the_timer_goes_on(room):
    room.call("timer.set", name="nudge", every=2, calls=[set_call(pos=[5, 5])])
    room.step(2)
    assert [(event["tick"], event["code"]) for event in room.take("error")] == [(2, 5)]
    room.set(ball(1, 0, 0))
    room.step(2)
    assert room.get(1)["pos"] == [5, 5]


def test_a_bad_timer_is_named(room):
    before = room.hash()
    for key, args in [
        ("name", {"name": None}), ("every", {"every": None}), ("every", {"every": 0}),
        ("hz", {"hz": 5}), ("hz", {"every": None, "hz": 0}), ("times", {"times": -1}),
        ("calls[0]", {"calls": ["sprite.set"]}), ("calls[0]", {"calls": [["clock.pause", {}]]}),
        ("calls[0]", {"calls": [["sprite.get", {}]]}),
        ("calls[0]", {"calls": [["timer.set", {"name": "b", "every": 1}]]}),
        ("calls[1]", {"calls": [set_call(), set_call(pos=1)]}),
        ("calls[0]", {"calls": [["sprite.remove", {"ids": [1], "room": "another"}]]}),
    ]:
        assert key in refused(3, room.call, "timer.set", **{"name": "a", "every": 1, **args}), args
    assert room.hash() == before
