"""The state that a recording opens with: saving it, showing it, and saying how two differ."""
import json

import pytest
from harness import Room, ball, run_ledge

BALL = ball(1, 0, 0, type="dynamic", max_speed=12)
ROD = {"id": 3, "kind": "distance", "a": 1, "b": 2, "length": 5}
GATE = {"name": "gate", "every": 30, "calls": [["sprite.set", {"sprites": [{"id": 2, "spin": 1}]}]]}
SCRIPT = "local game = {}\nreturn game"


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--data", tmp_path)


@pytest.fixture
def level(client):
    room = Room(client, BALL, ball(2, 5, 0), gravity=[0, -10], record=False)
    room.call("joint.set", joints=[ROD])
    room.call("timer.set", **GATE)
    room.call("script.set", source=SCRIPT)
    room.call("room.set", data={"par": 3})
    room.call("sprite.push", id=1, impulse=[1, 0], at=9)
    return room


@pytest.fixture
def save(server, tmp_path):
    def save(room, name, status=0):
        run_ledge("snapshot", "--connect", f"{server.host}:{server.port}", room.name,
                  tmp_path / name, status=status)
        return tmp_path / name
    return save


def recording_from(room, folder):
    run = Room(room.client, snapshot=room.call("room.snapshot")["snapshot"])
    return folder / run.call("room.close")["recording"]


def put(**fields):
    return "sprite.set", {"sprites": [{"id": 1, **fields}]}


CHANGES = {
    "sprite 1: max_speed: is 12.000000000000002, not 12": put(max_speed=12.000000000000002),
    "sprite 1: shape.circle: is 0.5, not 1": put(shape={"circle": 0.5}),
    "sprite 1: pos[1]: is 2, not 0": put(pos=[0, 2]),
    "sprite 1: force[0]: is 7, not 0": ("sprite.push", {"id": 1, "force": [7, 0]}),
    "sprite 8: is extra": ("sprite.set", {"sprites": [ball(8, 50, 0)]}),
    "sprite 2: is missing": ("sprite.remove", {"ids": [2]}),
    "joint 3: length: is 6, not 5": ("joint.set", {"joints": [{"id": 3, "length": 6}]}),
    'timer "gate": every: is 31, not 30': ("timer.set", {**GATE, "every": 31}),
    'timer "gate": calls[0][1].sprites[0].spin: is 2, not 1': ("timer.set", {
        **GATE, "calls": [["sprite.set", {"sprites": [{"id": 2, "spin": 2}]}]]}),
    'timer "gate": is missing': ("timer.remove", {"name": "gate"}),
    'timer "boost": is extra': ("timer.set", {"name": "boost", "hz": 1}),
    "gravity[1]: is -9, not -10": ("room.set", {"gravity": [0, -9]}),
    "seed: is 4, not 0": ("room.set", {"seed": 4}),
    "data.par: is 9, not 3": ("room.set", {"data": {"par": 9}}),
    "players[0]: is extra": ("player.join", {"player": 4}),
    "script: line 2 differs": ("script.set", {"source": SCRIPT + " "}),
    "waiting[0]: is missing": ("waiting.clear", {}),
    "tick: is 1, not 0": ("clock.step", {}),
}


def test_a_rejection_says_what_differs(level, client, tmp_path):
    snapshot = level.call("room.snapshot")["snapshot"]
    for words, (method, args) in CHANGES.items():
        level.call("room.restore", snapshot=snapshot)
        level.call(method, **args)
        verdict = client.call("recording.verify", {
            "data": recording_from(level, tmp_path).read_bytes(), "start_snapshot": snapshot})
        assert verdict["reason"] == f"start_snapshot: it opens with another state: {words}"


def test_diff_names_the_timer_and_its_fields(level, save, tmp_path):
    snapshot, first = save(level, "level"), recording_from(level, tmp_path)
    assert "same: true" in run_ledge("diff", first, snapshot).stdout
    level.call("timer.set", **{**GATE, "every": 31, "times": 2})
    second = recording_from(level, tmp_path)
    for other in first, snapshot:
        found = json.loads(run_ledge("diff", "--json", other, second, status=1).stdout)
        assert [found[key] for key in ("what", "timer", "fields", "a", "b")] == [
            "a timer differs", "gate", ["every", "times"], {"every": 30}, {"every": 31, "times": 2}]


def test_a_bad_start_snapshot_is_the_operators_mistake(level, client, save, tmp_path):
    run, sound = recording_from(level, tmp_path), save(level, "level").read_bytes()
    for content, said in [(b"", "the file is empty"), (b'{"tick": 0}', "not a Ledge"),
                          (sound[:-1], "cut or changed"), (run.read_bytes(), "it is a recording")]:
        (tmp_path / "level").write_bytes(content)
        done = run_ledge("verify", "--start-snapshot", tmp_path / "level", run, status=2)
        assert done.stderr.startswith("ledge: --start-snapshot: ") and said in done.stderr
        verdict = client.call("recording.verify", {
            "data": run.read_bytes(), "start_snapshot": content})
        assert not verdict["ok"] and "asked for cannot be loaded: snapshot: " in verdict["reason"]


def test_a_snapshot_is_saved_and_loaded_from_the_command_line(level, server, save, tmp_path):
    call = "call", "--connect", f"{server.host}:{server.port}", "--room"
    saved, printed = save(level, "level"), tmp_path / "printed.json"
    assert save(level, "level").read_bytes() == level.call("room.snapshot")["snapshot"]
    printed.write_text(run_ledge(*call, level.name, "room.snapshot").stdout)
    for snapshot in saved, printed:
        run_ledge("verify", "--start-snapshot", snapshot, recording_from(level, tmp_path))
    created = run_ledge(*call, "copy", "room.create",
                        '{"paused": true, "snapshot": {"$bytes": "level"}}', cwd=tmp_path).stdout
    assert json.loads(created)["hash"] == level.hash()
    assert json.loads(save(level, "printed.json", status=2).read_text())["hash"] == level.hash()
    level.call("room.close")
    assert not save(level, "none", status=1).exists()


def test_inspect_and_replay_show_the_whole_opening(level, save, tmp_path):
    level.set(ball(6, 50, 0), ball(7, 51, 0))
    level.call("player.join", player=4)
    level.step()
    snapshot, run = save(level, "level"), recording_from(level, tmp_path)
    wanted = {"gravity": [0, -10], "rate": 60, "sleep": True, "script": SCRIPT, "data": {"par": 3},
              "players": [4], "touching": [[6, 7]], "sprites": level.call("sprite.get")["sprites"],
              "timers": [{**GATE, "started": 0, "fired": 0}],
              "waiting": [["sprite.push", {"id": 1, "impulse": [1, 0], "at": 9}]]}
    openings = [json.loads(run_ledge("inspect", "--json", path).stdout)["opening"]
                for path in (snapshot, run)]
    for opening in *openings, json.loads(run_ledge("replay", run).stdout.splitlines()[0]):
        assert {key: opening[key] for key in wanted} == wanted
        assert opening["joints"][0]["length"] == 5
    text = run_ledge("inspect", snapshot).stdout
    assert "start_tick: 1\n" in text and '  timers:\n    {"name":"gate",' in text
    assert "opening" not in run_ledge("inspect", "--no-state", run).stdout
