"""`ledge run`: the example scenarios, and every way in which one can fail."""
import json
import os
import re
import socket
from xml.etree import ElementTree

import pytest
from harness import ROOT, Room, ball, run_ledge

EXAMPLES = sorted((ROOT / "client-examples/scenarios").glob("*.json"))
BALLS = {"call": "sprite.set", "args": {"sprites": [ball(1, 0, 0, 10), ball(2, 15, 0, 10)]}}


def after_a_tick(**expect):
    return {"steps": [BALLS, {"step": 1, "expect": expect}]}


def after_subscribing(events, topic="timer", **place):
    subscribe = {"call": "subscribe", "args": {"topic": topic}, **place}
    return {"clients": ["a", "b"], "steps": [subscribe, {"step": 1, "expect": {"events": events}}]}


PASSING = after_a_tick(contacts=[{"mtv": [-5, 0]}])
FAILING = after_a_tick(contacts=[{"mtv": [-4, 0]}])


@pytest.fixture
def run(tmp_path):
    """Runs scenarios, given as values or bytes, from the files 1.json, 2.json and so on."""
    def run(*scenarios, flags=(), status, **options):
        names = [f"{number + 1}.json" for number in range(len(scenarios))]
        for name, content in zip(names, scenarios):
            is_saved = isinstance(content, bytes)
            (tmp_path / name).write_bytes(content if is_saved else json.dumps(content).encode())
        return run_ledge("run", *flags, *names, status=status, cwd=tmp_path, **options).stdout
    return run


def test_the_examples_pass():
    assert len(EXAMPLES) >= 6
    assert f"{len(EXAMPLES)} of {len(EXAMPLES)} passed" in run_ledge("run", *EXAMPLES).stdout


def test_the_manual_shows_what_is_printed(run):
    page = (ROOT / "docs/scenarios.md").read_text()
    scenario, report = re.findall(r"```\w+\n(.*?)```", page, re.S)
    run(scenario.encode(), status=0)
    printed = run(scenario.replace("-5", "-4").encode(), status=1)
    assert printed.replace("1.json", "balls.json") == report


def test_conditions_that_hold(run):
    run(after_a_tick(contacts={"$count": {"$min": 1}, "$contains": {"b": 2}}),
        after_a_tick(touching=[{"depth": {"$min": 5, "$max": 5}, "phase": {"$not": "end"}}]),
        after_a_tick(sprites=[{"id": 2, "pos": {"$near": [14, 1], "$within": 1}}]),
        after_a_tick(result={"tick": 1.0, "fault": None}, clock={"paused": True}),
        {"steps": [{"call": "sprite.push", "args": {"id": 1}, "expect": {"error": 5.0}}]},
        {**FAILING, "tolerance": 1}, status=0)


UNMET = [
    (after_a_tick(contacts=[]), "expected: []\n    actual:   [{"),
    (after_a_tick(touching=[]), "touching:"),
    (after_a_tick(contacts=[{"mvt": [-5, 0]}]), "actual:   no such field in {"),
    (after_a_tick(contacts=[{"$not": {"mvt": 1}}]), "contacts[0].mvt:"),
    (after_a_tick(contacts={"$not": {"$contains": {"bb": 2}}}), "no such field"),
    (after_a_tick(contacts=[{"aprox": None}]), "no such field"),
    ({**after_a_tick(contacts=[{"a": 2}]), "tolerance": 5}, "expected: 2\n    actual:   1\n"),
    (after_a_tick(contacts=[{"depth": "5"}]), 'expected: "5"'),
    (after_a_tick(contacts=[{"depth": {"$min": 6}}]), "actual:   5"),
    (after_a_tick(contacts=[{"depth": {"$max": 4}}]), "actual:   5"),
    (after_a_tick(contacts=[{"depth": {"$not": 5}}]), "actual:   5"),
    (after_a_tick(contacts=[{"depth": {"$near": 4, "$within": 0.5}}]), "4 within 0.5"),
    (after_a_tick(contacts={"$count": 2}), '{"$count":2}'),
    (after_a_tick(contacts={"$contains": {"b": 3}}), "$contains"),
    (after_a_tick(sprites=[{"id": 2, "pos": [0, 0]}]), "sprites[0].pos:"),
    (after_a_tick(sprites=[{"id": 7}]), "actual:   null"),
    (after_a_tick(hash="0" * 16), "hash:"),
    (after_a_tick(clock={"paused": False}), "clock.paused:"),
    (after_a_tick(result={"tick": 2}), "result.tick:"),
    (after_subscribing({"timer": [{"name": "a"}]}), "events.timer:"),
    (after_subscribing({"closed": {"$count": 1}}), "events.closed:"),
    (after_a_tick(error=9), "actual:   success"),
    (after_a_tick(hash={"$saved": "never.hash"}), 'no step has saved "never.hash"'),
    ({"steps": [{"call": "sprite.push", "args": {"id": 1}, "expect": {"error": 9}}]}, '"code":5'),
    ({"steps": [{"call": "sprite.sett"}, *PASSING["steps"]]}, "error 12 (unknown method)"),
    ({"steps": [{"room": "mian", "expect": {"contacts": []}}]}, 'created the room "mian"'),
    ({**PASSING, "room": {"gravty": [0, 1]}}, "gravty"),
]

MISTAKEN = [
    (b'{\n  "steps": [\n    {"step" 1}]}', "line 3, column 13"),
    (b"", "line 1"),
    ([BALLS], 'a map that has "steps"'),
    ({"stpes": []}, "stpes"),
    ({"steps": []}, "nothing would be tested"),
    ({"steps": [BALLS, {"step": 1}]}, "nothing would be tested"),
    ({"steps": [3, *PASSING["steps"]]}, "step 1: must be a map"),
    (b'{"steps": [\n{"step": 1},\n\n{"step": 1, "expcet": {}}]}', "line 4, step 2: expcet"),
    (after_a_tick(), "expects nothing"),
    (after_a_tick(contcats=[]), "expect.contcats"),
    (after_a_tick(contacts=[{}]), "expect.contacts[0]: {} expects nothing"),
    (after_a_tick(contacts=None, clock={"tick": 1}), "null expects nothing"),
    (after_a_tick(contacts={"$cuont": 1}), "$cuont"),
    (after_a_tick(contacts={"$count": None}), "cannot be null"),
    (after_a_tick(clock={"time": {"$within": 1}}), "$near"),
    (after_a_tick(sprites=[]), "names no sprite"),
    (after_a_tick(sprites=[{"pos": [0, 0]}]), "expect.sprites[0].id"),
    (after_a_tick(events={"timers": []}), "timers"),
    (after_a_tick(events={"timer": []}), "must first subscribe to timer"),
    (after_a_tick(events={"error": []}), "must first subscribe to some topic"),
    (after_subscribing({"timer": []}, topic="clock"), "must first subscribe"),
    (after_subscribing({"timer": []}, client="b"), "must first subscribe"),
    (after_subscribing({"timer": []}, room="other"), "must first subscribe"),
    (after_subscribing({"timer": []}, expect={"error": 3}), "must first subscribe"),
    (after_a_tick(error={"$not": 9}), "must be a code"),
    (after_a_tick(error=3, result={"tick": 1}), "has no result"),
    ({"steps": [{"expect": {"error": 3}}]}, "has a result or an error"),
    ({"steps": [{"call": "", "expect": {"contacts": []}}]}, "names no method"),
    ({"steps": [{**BALLS, "step": 1}]}, "only one of"),
    ({"steps": [{"step": 1, "args": {}}]}, '"args" needs "call"'),
    ({"steps": [{"call": "clock.get", "args": {"room": "a"}}]}, "args.room"),
    ({"clients": ["a"], "steps": [{"client": "b", "step": 1}]}, "client: is not one of"),
    ({**PASSING, "clients": ["a", "a"]}, "twice"),
]


@pytest.mark.parametrize("cases, word, status", [(UNMET, "FAIL", 1), (MISTAKEN, "ERROR", 2)])
def test_each_failure_is_explained(run, cases, word, status):
    printed = run(*(scenario for scenario, _ in cases), status=status)
    reports = re.split(r"^(?=\S)", printed, flags=re.M)[1:-1]
    assert len(reports) == len(cases)
    for report, (_, explanation) in zip(reports, cases):
        assert report.startswith(word) and explanation in report


def test_clients_have_events_of_their_own(run):
    subscribe = {"client": "b", "call": "subscribe", "args": {"topic": "contacts"}}
    steps = [BALLS, subscribe, {"step": 2},
             {**subscribe, "client": "a", "expect": {"events": {"contacts": [{"full": True}]}}},
             {"client": "b", "expect": {"events": {"contacts": {"$count": 3}}}},
             {"client": "b", "note": "taken", "expect": {"events": {"contacts": {"$count": 3}}}}]
    assert "step 6, client b, at tick 2: taken" in run({"clients": ["a", "b"], "steps": steps},
                                                       status=1)


def test_files_as_people_save_them(run):
    text = json.dumps({"name": "é // /*", **FAILING}, indent=1, ensure_ascii=False)
    text = '// "a {comment\n' + text.replace("0\n", "0, /* ] */\n")
    forms = [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"),
             text.replace("\n", "\r").encode(), text.encode("utf-16"), text.encode("utf-16-be")]
    printed = run(*forms, status=1)
    line = text.split("\n").index('   "step": 1,')
    assert printed.count(f".json:{line}: step 2, at tick 1") == printed.count("é // /*") == 5


def test_tap_and_junit(run, tmp_path):
    name = 'a # SKIP <b> & "c"\nok 9\x01'
    printed = run(PASSING, {**FAILING, "name": name}, b"{", flags=["--tap", "--junit", "r.xml"],
                  status=2)
    assert [line for line in printed.splitlines() if not line.startswith("# ")] == [
        "TAP version 13", "1..3", "ok 1 - 1.json",
        'not ok 2 - 2.json: a \\# SKIP <b> & "c"?ok 9?', "not ok 3 - 3.json"]
    suite = ElementTree.parse(tmp_path / "r.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[part.tag for part in case] for case in suite] == [[], ["failure"], ["error"]]
    assert suite[1].get("name") == name.replace("\x01", "?")
    assert "actual:   [-5,0]" in suite[1][0].text


def test_a_report_never_replaces_a_scenario(run, tmp_path):
    run(PASSING, PASSING, flags=["--junit"], status=2)
    assert json.loads((tmp_path / "1.json").read_text()) == PASSING
    (tmp_path / "1.json").rename(tmp_path / "a.jsonc")
    run(PASSING, flags=["--junit", "a.jsonc"], status=2)
    assert json.loads((tmp_path / "a.jsonc").read_text()) == PASSING
    for _ in range(2):
        run(PASSING, flags=["--junit", "report.xml"], status=0)


def test_a_failure_leaves_a_recording_and_nothing_else(run, tmp_path):
    (tmp_path / "tmp").mkdir()
    environment = {**os.environ, "TMPDIR": str(tmp_path / "tmp"), "LEDGE_MAX_ROOMS": "0"}
    printed = run(PASSING, FAILING, flags=["--record", "kept"], status=1, env=environment)
    [recording] = (tmp_path / "kept").iterdir()
    assert f"recording: kept/{recording.name}" in printed
    verdict = json.loads(run_ledge("verify", "--json", recording).stdout)
    assert (verdict["ok"], verdict["complete"], verdict["ticks"]) == (True, True, 1)
    assert not list((tmp_path / "tmp").iterdir())


def test_connect_leaves_the_server_as_it_was(run, start_server, tmp_path):
    (tmp_path / "secret").write_text("s" * 32)
    server = start_server("--secret-file", tmp_path / "secret", "--data", tmp_path / "data")
    client = server.connect("s" * 32)
    Room(client, name="main", record=False)
    flags = ["--connect", f"127.0.0.1:{server.port}"]
    assert "hello" in run(PASSING, flags=flags, status=1)
    assert "1 of 2" in run(PASSING, FAILING, flags=[*flags, "--secret-file", "secret"], status=1)
    assert [room["room"] for room in client.call("room.list")["rooms"]] == ["main"]
    assert client.call("recording.list")["recordings"] == []


def test_a_server_that_does_not_record_says_so(run, server):
    flags = ["--connect", f"127.0.0.1:{server.port}", "--record", "kept"]
    assert "no recording of main" in run(FAILING, flags=flags, status=1)


def test_a_server_that_is_absent_or_silent_is_no_pass(run):
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        flags = ["--connect", f"127.0.0.1:{mute.getsockname()[1]}", "--timeout", "0.05"]
        assert "cannot connect" in run(PASSING, flags=flags, status=2)
        mute.listen()
        assert "did not answer" in run(PASSING, flags=flags, status=2)
