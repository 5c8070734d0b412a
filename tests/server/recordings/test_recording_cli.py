"""ledge verify, inspect, replay and diff."""
import json
import os
import pty
import subprocess

import pytest
from harness import PROGRAM, Room, ball, block, run_ledge


@pytest.fixture
def record(start_server, tmp_path):
    """record(change) plays 60 ticks, with change(room) after the 30th, and returns the file."""
    client = start_server("--data", tmp_path, "--checkpoint-ticks", 20).connect()

    def play(change=lambda room: None, ticks=60):
        room = Room(client, block(1, -9, 9, -1, 0, type="static"), ball(2, 0, 2, type="dynamic"),
                    gravity=[0, -10])
        room.step(30)
        change(room)
        room.step(ticks - 30)
        return tmp_path / room.call("room.close")["recording"]
    return play


def push(x, **args):
    return lambda room: room.call("sprite.push", id=2, impulse=[x, 0], **args)


def json_lines(*words, status=0):
    return [json.loads(line) for line in run_ledge(*words, status=status).stdout.splitlines()]


def test_verify_reports_each_file_in_order_and_exits_by_the_worst(record, tmp_path):
    good, bad = record(), tmp_path / "bad"
    bad.write_bytes(good.read_bytes()[:-1])
    assert "ok, 60 ticks" in run_ledge("verify", "--complete", good).stdout
    verdicts = json_lines("verify", "--json", *5 * [good, bad], status=1)
    assert [(verdict["file"], verdict["ok"]) for verdict in verdicts] == 5 * [
        (str(good), True), (str(bad), False)]
    done = run_ledge("verify", tmp_path / "missing", __file__, good, status=2)
    assert "No such file" in done.stderr and "not a Ledge recording" in done.stderr
    assert ": ok" in done.stdout


def test_verify_takes_the_options_of_the_call(record):
    path = record(push(1))
    (verdict,) = json_lines("verify", "--json", "--contacts", "2", path)
    assert [(contact["a"], contact["b"]) for contact in verdict["contacts"]] == [(1, 2)]
    run_ledge("verify", "--start-hash", verdict["start_hash"], "--end-hash", verdict["hash"],
              "--allow", "sprite.set,sprite.push", "--max-ticks", 60, path)
    narrow = '["sprite.set", {"method": "sprite.push", "ids": [3]}]'
    assert "tick 31" in run_ledge("verify", "--allow", narrow, path, status=1).stdout
    run_ledge("verify", "--end-hash", verdict["start_hash"], path, status=1)
    run_ledge("verify", "--max-ticks", 59, path, status=1)
    for flag in "--end-hash", "--allow", "--contacts":
        assert run_ledge("verify", flag, "x", path, status=2).stderr.startswith(f"ledge: {flag}")
    assert "see --max-memory" in run_ledge("verify", "--max-memory", 9, path, status=2).stderr


def test_words_and_json_add_up_in_an_allow_list(record):
    path = record(push(1))
    for sprite, status in (2, 0), (3, 1):
        narrow = json.dumps({"method": "sprite.push", "ids": [sprite]})
        for first, second in ("sprite.set", narrow), (f"[{narrow}]", '["sprite.set"]'):
            run_ledge("verify", "--allow", first, "--allow", second, path, status=status)


@pytest.mark.parametrize("text", [
    '["sprite.set", "sprite.push",] // all', "sprite.set, sprite.push\n",
    '/* a */ [{"method": "sprite.push", "ids": [2,],}, sprite.set]'])
def test_a_list_is_taken_as_any_other_json_is(record, tmp_path, text):
    path, saved = record(push(1)), tmp_path / "allow.json"
    saved.write_text(text, encoding="utf-16")
    for given in text, "\ufeff" + text, f"@{saved}", saved, "-":
        run_ledge("verify", "--allow", given, path, input=text)
    run_ledge("verify", "--allow", text.replace("sprite.set", "room.set"), path, status=1)


def test_a_file_named_as_a_method_is_not_read(record, tmp_path):
    (tmp_path / "sprite.set").write_text('["sprite.set", "sprite.push"]')
    run_ledge("verify", "--allow", "sprite.set", record(push(1)), cwd=tmp_path, status=1)


@pytest.mark.parametrize("text, said", [
    ('{"method":\u00a0"sprite.set"}', "line 1, column 11: U+00A0 (no-break space)"),
    ('{"method": "a"\u200b}', "column 15: U+200B (zero-width space)"),
    ('{"method": "a"} \ufeff', "column 17: U+FEFF (byte order mark)"),
    ('{"ids": [tr\u00adue]}', "column 12: U+00AD (soft hyphen)"),
    ('{"ids": [-\u20601]}', "column 11: U+2060"),
    ("{\u201cmethod\u201d: 1}", "column 2: U+201C (curly quote)"),
    ('{"method": "a\tb"}', "column 14: U+0009 (tab)"),
    ('{"method": "sprite.set", "ids\u200b": [1]}', "ids<U+200B>")])
def test_an_invisible_character_is_named(server, text, said):
    assert said in run_ledge("verify", "--allow", text, "none", status=2).stderr
    called = run_ledge("call", "--connect", f"{server.host}:{server.port}", "room.list",
                       text.replace('"method": "sprite.set", ', ""), status=None)
    assert called.returncode != 0 and said in called.stderr


def test_a_file_that_must_be_complete_is_not_called_ok(record, tmp_path):
    def verify_so_far(room):
        path = tmp_path / room.call("room.sync")["recording"]
        assert "ok, 30 ticks" in run_ledge("verify", path).stdout
        assert "FAILED" in run_ledge("verify", "--complete", path, status=1).stdout
    record(verify_so_far)


def test_verify_compares_the_opening_with_a_snapshot_byte_for_byte(start_server, tmp_path):
    client = start_server("--data", tmp_path).connect()
    room = Room(client, ball(1, 0, 0))
    level = room.call("room.snapshot")
    room.call("sprite.remove", ids=[1], at=5)
    lookalike = room.call("room.snapshot")
    assert lookalike["hash"] == level["hash"]
    client.room("run").create(snapshot=level["snapshot"], paused=True)
    path = tmp_path / client.room("run").close()["recording"]
    wanted = tmp_path / "level"
    missing = run_ledge("verify", "--start-snapshot", wanted, path, status=2)
    assert f"--start-snapshot: {wanted}: No such file" in missing.stderr
    wanted.write_bytes(level["snapshot"])
    run_ledge("verify", "--start-snapshot", wanted, path)
    wanted.write_bytes(lookalike["snapshot"])
    assert "another state" in run_ledge("verify", "--start-snapshot", wanted, path, status=1).stdout


def test_an_empty_demand_is_not_taken_for_none(record):
    path = record()
    for flag in "--allow", "--contacts", "--start-hash", "--end-hash", "--max-ticks":
        run_ledge("verify", flag, "", path, status=2)
    run_ledge("verify", "--allow", "[]", path, status=1)


def test_verify_shows_progress_on_a_terminal_alone(record):
    path = record()
    assert run_ledge("verify", path).stderr == ""
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "verify", path], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"%" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_inspect(record):
    path = record(push(1))
    (facts,) = json_lines("inspect", "--json", path)
    assert (facts["ticks"], facts["checkpoints"], facts["ending"]) == (60, 3, "closed")
    assert facts["calls"] == {"sprite.set": 1, "sprite.push": 1}
    path.write_bytes(path.read_bytes()[:-1])
    assert "damage: the file is cut short" in run_ledge("inspect", path, status=1).stdout


def test_a_range_of_a_replay_is_that_part_of_the_whole(record):
    path = record(push(1))
    whole = json_lines("replay", path)
    assert [line["type"] for line in whole] == [
        "opening", "call", *30 * ["tick"], "call", *30 * ["tick"], "seal"]
    assert whole[32]["args"] == {"id": 2, "impulse": [1, 0]}
    assert whole[-2]["contacts"] and len(whole[-2]["sprites"]) == 2
    for first, last in (1, 3), (20, 20), (21, 35), (41, 60):
        part = json_lines("replay", "--from", first, "--to", last, path)
        assert part == [line for line in whole if first <= line["tick"] <= last]
    assert "no tick 61" in run_ledge("replay", "--from", 61, path, status=2).stderr


def test_diff_names_the_tick_the_call_and_the_field(record):
    first = record(push(1))
    assert "same: true" in run_ledge("diff", first, record(push(1))).stdout
    (found,) = json_lines("diff", "--json", first, record(push(2)), status=1)
    assert (found["tick"], found["sprite"]) == (31, 2) and "vel" in found["fields"]
    assert [found[key][1]["impulse"] for key in ("call_a", "call_b")] == [[1, 0], [2, 0]]
    (found,) = json_lines("diff", "--json", record(), record(push(1, at=50)), status=1)
    assert (found["tick"], found["call_a"], found["call_b"][0]) == (50, None, "sprite.push")
    text = run_ledge("diff", record(ticks=40), record(), status=1).stdout
    assert "tick: 41" in text and "a ends" in text
