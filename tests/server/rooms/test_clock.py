"""The clock's calls. Pacing is tested against a fake time source in tests/unit."""
import time

from harness import Room, ball, near, refused, wait_for_event, wait_until


def test_stepping_by_ticks_and_until(client):
    room = Room(client, rate=20)
    steps = [{}, {"ticks": 4}, {"until": 30}, {"until": 30}]
    states = [room.call("clock.step", **args) for args in steps]
    assert [state["tick"] for state in states] == [1, 5, 30, 30]
    assert [state["time"] for state in states] == [0.05, 0.25, 1.5, 1.5]
    assert all(state["paused"] and state["fps"] == 0 for state in states)


def test_bad_steps_are_refused(room):
    for ticks in (-1, 1.5, "1"):
        assert "ticks" in refused(3, room.call, "clock.step", ticks=ticks)
    refused(3, room.call, "clock.step", ticks=1, until=5)
    assert room.call("clock.get")["tick"] == 0


def test_only_a_paused_room_steps(room):
    room.call("clock.resume")
    assert "pause" in refused(9, room.call, "clock.step")


def test_a_step_is_answered_after_its_events(room):
    room.call("subscribe", topic="clock")
    room.take("clock")
    room.call("clock.step", ticks=500)
    assert [event["tick"] for event in room.client.take("clock")] == list(range(1, 501))


def test_repeating_pause_or_resume_is_harmless(room):
    calls = ["clock.pause", "clock.pause", "clock.resume", "clock.resume", "clock.pause"]
    assert [room.call(method)["paused"] for method in calls] == [True, True, False, False, True]


def test_a_running_room_ticks_by_itself_and_a_paused_one_stands_still(client):
    room, metronome = Room(client, ball(1, 0, 0, vel=[200, 0]), rate=200), Room(client, rate=200)
    room.call("clock.resume")
    wait_until(lambda: room.call("clock.get")["tick"] >= 5)
    running = room.call("clock.get")
    assert running["fps"] > 0 and running["frame_ms"] > 0 and running["step_ms"] >= 0
    paused = room.call("clock.pause")
    metronome.call("clock.resume")
    wait_until(lambda: metronome.call("clock.get")["tick"] >= 10)
    later = room.call("clock.get")
    assert (later["tick"], later["time"], later["fps"]) == (paused["tick"], paused["time"], 0)
    near(room.get(1)["pos"], [paused["tick"], 0])


def test_no_room_runs_ahead_of_its_own_rate(client):
    start = time.monotonic()
    slow, fast = (Room(client, rate=rate, paused=False) for rate in (10, 500))
    wait_until(lambda: fast.call("clock.get")["tick"] >= 60)
    for room in (slow, fast):
        state = room.call("clock.get")
        assert state["time"] <= time.monotonic() - start + 1 / state["rate"]


def test_scale_changes_the_pace_and_not_the_tick(client):
    scaled, plain = (Room(client, ball(1, 0, 0, vel=[1, 0]), rate=1) for _ in range(2))
    assert scaled.call("clock.scale", scale=1000)["scale"] == 1000
    scaled.call("clock.resume")
    wait_until(lambda: scaled.call("clock.get")["tick"] >= 100)  # 100 s at its own pace
    state = scaled.call("clock.pause")
    assert plain.call("clock.step", until=state["tick"])["hash"] == state["hash"]


def test_scale_has_a_range(room):
    assert room.call("clock.scale", scale=0.001)["scale"] == 0.001
    for scale in (0, 0.0009, 1001, -1, None):
        assert "scale" in refused(3, room.call, "clock.scale", scale=scale)


def test_other_clients_hear_of_scale_resume_and_pause_at_once(server, room):
    watcher = server.connect()
    watcher.call("subscribe", {"room": room.name, "topic": "clock", "every": 100_000})
    assert wait_for_event(watcher, "clock")["full"]
    room.call("clock.scale", scale=0.001)
    assert wait_for_event(watcher, "clock")["scale"] == 0.001
    room.call("clock.resume")
    assert not wait_for_event(watcher, "clock")["paused"]
    room.call("clock.pause")
    assert wait_for_event(watcher, "clock")["paused"]
