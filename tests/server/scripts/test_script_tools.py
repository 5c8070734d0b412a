"""Scripts on the command line: $file, watch, replay, diff and verify."""
import json
import shutil
import subprocess

import pytest
from harness import PROGRAM, ROOT, Room, run_ledge

EXAMPLES = ROOT / "client-examples/scenarios"
COINS = "-- caf\u00e9\n" + (EXAMPLES / "coins.lua").read_text()


def json_lines(*words, status=0):
    return [json.loads(line) for line in run_ledge(*words, status=status).stdout.splitlines()]


def set_script(server, room, name, **options):
    args = json.dumps({"room": room.name, "source": {"$file": name}})
    return run_ledge("call", "--connect", f"{server.host}:{server.port}", "script.set", args,
                     **options)


def test_a_file_gives_the_same_source_however_it_was_saved(server, room, tmp_path):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
        for line_end in ("\n", "\r\n", "\r"):
            (tmp_path / "a b.lua").write_bytes(COINS.replace("\n", line_end).encode(encoding))
            room.call("script.set", source=False)
            set_script(server, room, "a b.lua", cwd=tmp_path)
            assert room.call("room.get")["script"] == COINS


def test_a_file_is_found_from_the_json_that_names_it(server, room, tmp_path):
    (tmp_path / "game").mkdir()
    for name in ("coins.json", "coins.lua"):
        shutil.copy(EXAMPLES / name, tmp_path / "game")
    (tmp_path / "coins.lua").write_text("not this one")
    run_ledge("run", "game/coins.json", cwd=tmp_path)
    for name in ("coins.lua", str(EXAMPLES / "coins.lua")):
        args = {"room": room.name, "source": {"$file": name}}
        (tmp_path / "game/args.json").write_text(json.dumps(args))
        run_ledge("call", "--connect", f"{server.host}:{server.port}", "script.set",
                  "@game/args.json", cwd=tmp_path)
    (tmp_path / "game/coins.lua").unlink()
    report = run_ledge("run", "game/coins.json", cwd=tmp_path, status=2).stdout
    assert "$file: game/coins.lua: No such file" in report


def test_a_file_that_cannot_be_used_is_named_with_the_cause(server, room, tmp_path):
    (tmp_path / "latin.lua").write_bytes(("\n" + COINS).encode("latin-1"))
    for name, cause in (("latin.lua", "latin.lua: line 2 is not UTF-8"), (".", "Is a directory"),
                        ("", "must be a file's name"), (7, "must be a file's name"),
                        ("latin.lua\0", "must be a file's name"), ("x" * 5000, "too long")):
        assert cause in set_script(server, room, name, cwd=tmp_path, status=2).stderr


def test_watch_shows_prints_messages_and_errors_as_text(server, room):
    room.call("script.set", source="""return {
        join = function(room) print("a\\n\\27[2J\\255", 1)
                              room.call("room.emit", {name = "hi"}) end,
        leave = function(room) error("oh") end}""")
    command = [PROGRAM, "watch", "--connect", f"{server.host}:{server.port}", room.name,
               "--every", "9"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        while json.loads(watch.stdout.readline())["event"] != "contacts":
            pass
        for method in ("player.join", "player.leave"):
            room.call(method, player=1)
        room.call("room.close")
        text = watch.stdout.read()
    events = [json.loads(line) for line in text.splitlines()]
    assert [event["event"] for event in events[:5]] == [
        "players", "print", "message", "players", "error"]
    assert "\x1b" not in text and events[1]["text"].startswith("a\n\x1b[2J")
    assert '\\t1"}' in text
    assert "script:4: oh" in events[4]["message"]


@pytest.fixture
def record(start_server, tmp_path):
    """record(x) has player 7 run for the coin at that pace, and returns the file."""
    client = start_server("--data", tmp_path, "--checkpoint-ticks", 20).connect()

    def play(x=1, source=COINS):
        room = Room(client)
        room.call("script.set", source=source)
        room.call("player.join", player=7)
        room.call("input.send", player=7, name="run", args={"x": x})
        room.step(60)
        return tmp_path / room.call("room.close")["recording"]
    return play


def test_replay_shows_the_data_as_it_changes_and_what_the_script_did(record):
    path = record()
    lines = json_lines("replay", "--every", 0, path)
    assert [line["script"] for line in lines if "script" in line] == [COINS]
    assert [line["players"] for line in lines if "players" in line] == [[7]]
    assert lines[3]["events"] == [{"event": "call", "method": "sprite.set",
                                   "args": {"sprites": [{"id": 7, "vel": [5, 0]}]}}]
    start, scored = (line for line in lines if "data" in line)
    assert (start["data"], scored["data"]) == ({"scores": {}}, {"scores": {"player 7": 1}})
    message, printed, call = scored["events"]
    assert message == {"event": "message", "name": "coin", "data": 7, "index": 0}
    assert printed["text"] == f"player 7\ttook the coin at tick\t{scored['tick'] - 1}"
    assert call["args"]["sprites"][0]["id"] == 100
    late = json_lines("replay", "--from", 50, path)[0]
    assert (late["script"], late["data"], late["players"]) == (COINS, scored["data"], [7])
    assert run_ledge("verify", path).stdout.endswith('\ndata: {"scores":{"player 7":1}}\n')


def test_replay_shows_no_call_of_a_handler_that_was_undone(record):
    path = record(source=COINS.replace("  place_coin(room, -", "  place_coin(room, 9) error(-"))
    (events,) = (line["events"] for line in json_lines("replay", "--no-calls", path)
                 if "events" in line)
    assert [event["event"] for event in events] == ["print", "error"]


def test_diff_shows_what_the_script_did_differently_and_the_data(record):
    (report,) = json_lines("diff", "--json", record(1), record(0.5), status=1)
    assert [report[key]["args"]["sprites"][0]["vel"] for key in ("event_a", "event_b")] == [
        [5, 0], [2.5, 0]]
    source = """return {inputs = {run = function(room, _, args)
        room.data.x = args.x
        if args.x > 1 then room.call("room.emit", {name = "fast"}) end end}}"""
    (report,) = json_lines("diff", "--json", record(1, source), record(2, source), status=1)
    assert (report["data_a"], report["data_b"]) == ({"x": 1}, {"x": 2})
    assert (report["event_a"], report["event_b"]["name"]) == (None, "fast")
