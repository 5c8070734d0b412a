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
    ({"steps": [{"until": 3}]}, "until: must be a contact"),
    ({"steps": [{**BALLS, "until": {"a": 1}}]}, '"until" goes only with "step"'),
    ({"steps": [{"include": "absent.json"}]}, "line 1, step 1: absent.json: No such file"),
    ({"steps": [{"include": "1.json", "step": 1}]}, "step 1: step: unknown"),
    ({"sprites": []}, 'start its name with "_"'),
]


@pytest.mark.parametrize("cases, word, status", [(UNMET, "FAIL", 1), (MISTAKEN, "ERROR", 2)])
def test_each_failure_is_explained(run, cases, word, status):
    printed = run(*(scenario for scenario, _ in cases), status=status)
    reports = re.split(r"^(?=\S)", printed, flags=re.M)[1:-1]
    assert len(reports) == len(cases)
    for report, (_, explanation) in zip(reports, cases):
        assert report.startswith(word) and explanation in report


def assert_each_fails(run, cases):
    reports = re.split(r"^(?=\S)", run(*(scenario for scenario, _ in cases), status=1), flags=re.M)
    assert len(reports[1:-1]) == len(cases)
    for report, (_, explanation) in zip(reports[1:], cases):
        assert report.startswith("FAIL") and explanation in report


def never(contact, among="contacts"):
    far = {"call": "sprite.set", "args": {"sprites": [ball(5, 99, 0)]}}
    return {"steps": [far, *after_a_tick(**{among: {"$not": {"$contains": contact}}})["steps"]]}


def no_firing_of(name):
    steps = after_subscribing({"timer": {"$not": {"$contains": {"name": name}}}})["steps"]
    return {"steps": [{"call": "timer.set", "args": {"name": "gate", "every": 2}}, *steps]}


def test_a_not_that_could_never_match_fails(run):
    hit = {"call": "query.predict", "args": {"ticks": 1},
           "expect": {"result": {"contacts": {"$not": {"$contains": {"a": 2, "b": 1}}}}}}
    assert_each_fails(run, [
        (never({"a": 2, "b": 1}), "contacts.$not.$contains: a is the smaller id"),
        (never({"a": 1, "b": 1}), "a is the smaller id"),
        (never({"a": "1", "b": "2"}), "a: is a number, never text"),
        (never({"a": 1.5}), "is a whole number"),
        (never({"a": 5}), "no sprite is above 5"),
        (never({"b": 1}), "no sprite is below 1"),
        (never({"a": 1, "b": 22}), "b: no step makes a sprite 22"),
        (never({"a": 1, "phase": "Begin"}), "phase: must be"),
        (never({"phase": "stay"}), 'no contact here is a "stay"'),
        (never({"phase": "begin"}, "touching"), 'no contact here is a "begin"'),
        (never({"phase": "end", "depth": {"$min": 0}}), 'an "end" has only'),
        (never({"b": 5, "phse": "begin"}), "phse: there is no such field"),
        (never({"mtv": [1, 2, 3]}), "mtv: is 2 numbers, never 3"),
        (never({"depth": {"$min": 9, "$max": 1}}), "$min is above $max"),
        (never({"a": 2, "b": {"$max": 2}}), "a is the smaller id"),
        (never({"depth": {"$max": -1}}), "depth: is never below 0"),
        (never({"normal": [2, 0]}), "normal[0]: is never above 1"),
        (never({"a": 1, "phase": None}), "phase: is never null"),
        (after_a_tick(contacts={"$not": {"$count": -1}}), "is never below 0"),
        (after_a_tick(failures={"$not": {"$contains": {"method": "push"}}}), 'no method "push"'),
        (no_firing_of("Gate"), 'name: no step sets a timer "Gate"'),
        (never([1, 2]), "is a map, never a list"),
        (never(2), "is a map, never a number"),
        (after_a_tick(contacts={"$not": {"a": 1, "b": 2}}), "is a list, never a map"),
        (after_a_tick(contacts={"$not": [{"a": 2, "b": 1}]}), "a is the smaller id"),
        (after_a_tick(contacts={"$not": {"$count": "1"}}), "is a number, never text"),
        (after_a_tick(sprites=[{"id": 1, "type": {"$not": "Kinematic"}}]), "type.$not: must be"),
        (after_a_tick(sprites=[{"id": 1, "pos": {"$not": {"$min": 0}}}]), "a list, never a number"),
        (after_a_tick(sprites=[{"id": 1, "asleep": {"$not": "false"}}]), "false takes no quotes"),
        (after_a_tick(hash={"$not": "ABC"}), "16 hex digits"),
        ({"steps": [BALLS, hit]}, "a is the smaller id")])


def test_a_not_that_could_have_matched_holds(run):
    scripted = {"call": "script.set", "args": {"source": "return {}"}}
    tagged = {"call": "sprite.set", "args": {"sprites": [{"id": 1, "data": {"type": 3}}]}}
    run(never({"a": 1, "b": 5}), never({"a": 2}), never({"b": 2, "phase": "end", "tick": 1}),
        never({"b": 5, "toi": {"$min": 0}, "cell": [1, 2]}), never({"a": 2}, "touching"),
        no_firing_of("gate"), never({"a": {"$max": 2}, "b": {"$min": 3}, "normal": [-1, 0]}),
        {"steps": [scripted, *never({"a": 5, "b": 77})["steps"]]},
        {"steps": [BALLS, tagged, {"expect": {"sprites": [
            {"id": 1, "data": {"type": {"$not": "Boss"}}}]}}]},
        after_a_tick(clock={"fault": {"$not": [9, "late"]}, "tick": {"$not": 2}}), status=0)


LATE_PUSH = {"call": "sprite.push", "args": {"id": 99, "impulse": [1, 0], "at": 3}}
QUIET = {"step": 10, "expect": {"contacts": []}}


def test_a_deferred_call_that_is_refused_fails_the_scenario(run):
    timer = {"call": "timer.set", "args": {"name": "gate", "every": 2,
                                           "calls": [["sprite.push", {"id": 99}]]}}
    script = {"call": "script.set", "args": {"source": "return {tick = function() error(1) end}"}}
    elsewhere = [{"room": "b", "call": "room.create"}, {**LATE_PUSH, "room": "b"},
                 {"room": "b", "step": 3}, {"expect": {"failures": []}}]
    too_late = [LATE_PUSH, {"step": 3}, {"call": "subscribe", "args": {"topic": "timer"},
                                         "expect": {"events": {"error": []}}}]
    assert_each_fails(run, [
        ({"steps": [LATE_PUSH, QUIET]}, "step 2, at tick 10\n    a waiting call was refused"),
        ({"steps": [timer, QUIET]}, '"timer":"gate"'),
        ({"steps": [script, QUIET]}, "a script's handler failed"),
        ({"steps": [{"expect": {"failures": []}}, LATE_PUSH, {"step": 3}]}, "waiting call"),
        ({"steps": [LATE_PUSH, {"step": 3, "expect": {"failures": [{"code": 9}]}}]}, "failures[0]"),
        ({"steps": elsewhere}, "step 3, room b"), ({"steps": too_late}, "waiting call")])


def timer_of(name, sprite, **period):
    return {"call": "timer.set",
            "args": {"name": name, **period, "calls": [["sprite.push", {"id": sprite}]]}}


def test_a_bad_call_fails_though_it_has_not_come_due(run):
    soon = {"step": 1, "expect": {"failures": []}}
    elsewhere = [{"room": "b", "call": "room.create"}, {**LATE_PUSH, "room": "b"}, soon]
    assert_each_fails(run, [
        ({"steps": [LATE_PUSH, soon]}, 'at tick 3\n    actual:   [{"method":"sprite.push"'),
        ({"room": {"rules": 1}, "steps": [timer_of("gate", 99, hz=0.5), soon]}, "at tick 120"),
        ({"steps": elsewhere}, "a call in room b had not come due")])


def test_a_good_call_need_not_come_due(run):
    body = {"call": "sprite.set", "args": {"sprites": [ball(1, 0, 0, type="dynamic")]}}
    made_in_time = {"call": "sprite.set",
                    "args": {"at": 2, "sprites": [ball(99, 5, 0, type="dynamic")]}}
    now = {"expect": {"clock": {"tick": 0}}}
    known = {"step": 2, "expect": {"failures": [{"timer": "bad"}]}}
    assert "tried" not in run(
        {"steps": [LATE_PUSH, made_in_time, now]},
        {"steps": [body, timer_of("bad", 99, every=2), timer_of("good", 1, every=9), known]},
        {"steps": [body, timer_of("good", 1, every=2),
                   {"call": "sprite.remove", "args": {"ids": [1], "at": 10}}, now]},
        {"steps": [LATE_PUSH, {"call": "waiting.clear"}, now]},
        {"steps": [LATE_PUSH, now, {"call": "room.close"}]}, status=0)
    far = {"call": "sprite.push", "args": {"id": 99, "at": 10**9}}
    assert "not due by tick 216000, and was not tried" in run({"steps": [far, now]}, status=0)


def test_a_refusal_that_is_expected_passes(run):
    refusal = [{"method": "sprite.push", "code": 5}]
    subscribe = {"call": "subscribe", "args": {"topic": "timer"}}
    run({"steps": [LATE_PUSH, QUIET, {"expect": {"failures": refusal}}, QUIET]},
        {"steps": [subscribe, LATE_PUSH, QUIET, {"expect": {"events": {"error": refusal}}}, QUIET]},
        status=0)


def test_stepping_until_a_contact(run):
    thrown = {"call": "sprite.set", "args": {"sprites": [ball(1, 0, 0, vel=[6, 0]),
                                                         ball(2, 4.05, 0)]}}
    steps = [thrown, {"until": {"a": 1, "b": 2}, "expect": {"result": {"tick": 21}}},
             {"until": {"a": 1, "b": 2}, "step": 40, "expect": {
                 "contacts": [{"phase": "begin", "tick": 21}, {"phase": "end", "tick": 61}]}}]
    run({"steps": steps}, status=0)
    assert_each_fails(run, [
        ({"steps": [thrown, {"until": {"b": 2}, "step": 20}]}, "no such contact in 20 ticks"),
        ({"steps": [thrown, {"step": 30}, {"until": {"phase": "begin"}}]}, "in 3600 ticks"),
        ({"steps": [thrown, {"until": {"a": 2, "b": 1}}]}, "until: a is the smaller id")])


def test_rooms_are_copied_by_the_scenarios_names_for_them(run):
    run({"steps": [BALLS, {"room": "b", "call": "room.create"},
                   {"room": "b", "call": "room.copy", "args": {"from": "main"}},
                   {"room": "b", "call": "subscribe", "args": {"topic": "log"}},
                   {"room": "b", "step": 1, "expect": {"touching": [{"a": 1, "b": 2}],
                                                       "events": {"log": {"$count": 2}}}}]},
        status=0)


def test_a_folder_of_scenarios_that_share_a_level(tmp_path):
    files = {"_shared/level.json": BALLS["args"],
             "_shared/start.json": {"steps": [{"include": "level.json"}, {"step": 1}]},
             "b.json": {"steps": [{"include": "_shared/start.json"},
                                  {"expect": {"touching": [{"a": 1, "b": 2}]}}]},
             "a/c.JSON": {"steps": [{"room": "x", "call": "room.create"},
                                    {"room": "x", "include": "../_shared/start.json"},
                                    {"room": "x", "expect": {"contacts": {"$count": 1}}}]},
             ".editor/settings.json": {}, "empty/notes.txt": {}}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    printed = run_ledge("run", "--tap", ".", cwd=tmp_path).stdout
    assert "1..2\nok 1 - ./a/c.JSON\nok 2 - ./b.json\n" in printed
    assert "no .json file" in run_ledge("run", "b.json", "empty", cwd=tmp_path, status=2).stderr
    for content, status, said in [
            ('{"steps": [\n{"step": 1},\n{"call": "nothing"}]}', 1, "_shared/level.json:3: step 2"),
            ('{"steps": [\n{"stpe": 1}]}', 2, "_shared/level.json: line 2, step 1: stpe"),
            ('{"steps": [{"include": "start.json"}]}', 2, "does it include itself?")]:
        (tmp_path / "_shared/level.json").write_text(content)
        assert said in run_ledge("run", "b.json", cwd=tmp_path, status=status).stdout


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
