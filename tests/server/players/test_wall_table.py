"""No method or event tells a walled token of a sprite outside its view.

The same calls are made in two rooms that differ only in what is hidden, and the token must be sent
the same in both. The tables must name every method, topic and event of the schema.
"""
import json

import ledge
import pytest
from harness import ROOT, ball, block
from scripting import Game
from tokens import ENVIRONMENT, SECRET, enter

SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text())
OWN, CRATE, WALKER, MAP, HOOK = VISIBLE = 1, 2, 3, 4, 5
HIDDEN, ELSEWHERE = 70, 170  # the first hidden id in each room; the calls name only the former
WALLS = {
    "follow": {"follow": OWN, "range": 50, "mask": 1},
    "area": {"area": [-50, -50, 100, 100], "mask": 1},
    "ids": {"ids": VISIBLE},
    "mask": {"mask": 1},
}
RULES = """
function game.inputs.wave(room, player) room.call("room.emit", {name = "waved", data = player}) end
function game.inputs.fail(room, player, args) error("no " .. args.id) end
function game.inputs.push(room) room.call("sprite.push", {id = room.data.hidden}) end
function game.inputs.relay(room) room.call("input.send", {player = 9, name = "push"}) end
function game.timer(room, name)
    print(room.data.hidden)
    room.call("room.emit", {name = "seen", data = room.data.hidden, to = 9})
    error("sprite " .. room.data.hidden)
end"""

DENIED = "is code 7"
NAMED = CRATE, HIDDEN, HIDDEN + 1, HIDDEN + 5
CALLS = {
    **dict.fromkeys("""query.ray query.rays query.point query.overlap query.sweep query.predict
        room.get room.snapshot room.restore room.copy script.set server.drain
        recording.list recording.read recording.remove recording.verify""".split(), DENIED),
    **{method: [{}] for method in """hello room.list room.create room.sync clock.get clock.pause
        player.join player.leave""".split()},
    "collide": [{"a": {"shape": {"circle": 1}}, "b": {"shape": {"circle": 1}}}],
    "clock.scale": [{"scale": 0.001}],  # so that no tick comes due while the room runs
    "clock.resume": [{}],
    "sprite.get": [{}, {"packed": True}, {"ids": NAMED}],
    "joint.get": [{}, {"ids": [1, 2, HIDDEN, HIDDEN + 1]}],
    "sprite.set": [{"sprites": [{"id": n, "friction": 0.5}]} for n in NAMED],
    "sprite.move": [{"packed": ledge.pack_moves([(n, 0, 0, 0)])} for n in NAMED],
    "sprite.push": [{"id": n, "torque": 0} for n in NAMED],
    "sprite.walk": [{"id": n, "by": [0.5, -1]} for n in (WALKER, *NAMED)],
    "tiles.set": [{"id": n, "cells": [[0, 0, "."]]} for n in (MAP, *NAMED)],
    "joint.set": [{"joints": [{"id": n, "collide": True}]} for n in (1, HIDDEN, HIDDEN + 1)]
    + [{"joints": [{"id": 9, "kind": "weld", "a": CRATE, "b": HIDDEN}]}],
    "sprite.remove": [{"ids": [HIDDEN + 2]}],
    "joint.remove": [{"ids": [HIDDEN]}],
    "room.set": [{"seed": 1}],
    "room.emit": [{"name": "hello"}],
    "input.send": [{"name": "wave"}, {"name": "fail", "args": {"id": 0}, "at": 9},
                   {"name": "push"}, {"name": "relay"}, {"name": "push", "at": 9}],
    "timer.set": [{"name": "t", "every": 1, "calls": [["sprite.push", {"id": n}]]} for n in NAMED],
    "timer.remove": [{"name": "t"}],
    "waiting.clear": [{"order": 5}],
    "subscribe": [{"topic": topic, "as": str(n), **filters} for topic in ("sprites", "contacts")
                  for n, filters in enumerate(({"ids": NAMED}, {"area": [-1e4, -1e4, 2e4, 2e4]},
                                               {"follow": HIDDEN + 1, "range": 1e4},
                                               {"follow": OWN, "range": 1e4},
                                               {"packed": True, "every": 3}))],
    "unsubscribe": [{"topic": "sprites", "as": "none"}],
    "clock.step": [{"ticks": 10}],
    "room.close": [{}],
}
LAST = "clock.scale", "clock.resume", "clock.pause", "clock.step", "room.close"
TOPICS = {"sprites", "contacts", "clock", "timer", "message", "print", "players"}
DENIED_TOPICS = {"log"}

# Whether the rooms differ in that event for a token with no wall, which shows that the scene tries
# it. `lagged` has only the subscriber's own topic and label, and is followed by a full picture.
EVENTS = {
    **dict.fromkeys("sprites contacts clock print escaped broken error".split(), True),
    **dict.fromkeys("timer message players closed lagged".split(), False),
}
VARYING = {"fps", "frame_ms", "step_ms", "slipped_ms", "recording"}


def make_room(backend, hidden, far_layer):
    """`hidden` + 0 and 1 are near, on another layer; the rest are far, and differ in place too."""
    far = {"layer": far_layer, "type": "dynamic"}
    room = Game(
        backend, RULES, ball(OWN, 0, 0), ball(CRATE, 1, 0, type="dynamic"),
        ball(WALKER, 20, 1, walker={"up": [0, 1]}), ball(HOOK, -20, 0, type="dynamic", vel=[-9, 0]),
        {"id": MAP, "shape": {"tiles": ["##"], "size": [1, 1]}, "pos": [0, 30], "type": "static"},
        block(hidden, 10, 30, -1, 0, type="static", layer=2),
        ball(hidden + 1, 0, 0.5, sensor=True, layer=2),
        ball(hidden + 2, 500 + hidden, 0, **far), ball(hidden + 3, 501 + hidden, 0, ttl=2, **far),
        ball(hidden + 4, 1e9 - 0.01, 0, vel=[50, 0], **far), ball(hidden + 5, 900, hidden, **far),
        name="arena", watch=False)
    room.call("joint.set", joints=[
        {"id": 1, "kind": "distance", "a": OWN, "b": CRATE},
        {"id": hidden, "kind": "distance", "a": hidden + 2, "b": hidden + 3},
        {"id": hidden + 1, "kind": "weld", "a": HOOK, "b": hidden, "break": {"force": 0.001}}])
    room.call("room.set", data={"hidden": hidden})
    room.call("timer.set", name="report", every=4)
    room.call("sprite.push", id=hidden, at=2)
    room.send("fail", {"id": hidden}, player=9, at=3)
    return room


def steady(value):
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items() if key not in VARYING}
    return [steady(item) for item in value] if isinstance(value, list) else value


def outcome(client, method, args):
    takes_room = "room" in SCHEMA["methods"][method]["params"]["properties"]
    try:
        return steady(client.call(method, {"room": "arena", **args} if takes_room else args))
    except ledge.LedgeError as error:
        return error.code, error.message


def transcript(server, hidden, view):
    """All that a token which allows everything is sent: answers by method, and events by name."""
    is_by_place = view and ("follow" in view or "area" in view)
    room = make_room(server.connect(SECRET), hidden, far_layer=1 if is_by_place else 2)
    client = enter(server, room, list(CALLS), player=1, view=view).client
    answers = {topic: outcome(client, "subscribe", {"topic": topic})
               for topic in sorted(TOPICS | DENIED_TOPICS)}
    room.step(1)
    for method in [*(method for method in CALLS if method not in LAST), *LAST]:
        calls = [{}] if CALLS[method] is DENIED else CALLS[method]
        answers[method] = [outcome(client, method, args) for args in calls]
    return answers, {name: steady(client.take(name)) for name in EVENTS}


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--data", tmp_path, env=ENVIRONMENT)


def test_the_tables_are_complete(server):
    assert set(CALLS) == set(server.connect(SECRET).call("hello")["methods"])
    assert TOPICS | DENIED_TOPICS == set(SCHEMA["$defs"]["Topic"]["enum"])
    assert set(EVENTS) | DENIED_TOPICS == set(SCHEMA["events"])


@pytest.mark.parametrize("wall", WALLS)
def test_what_is_hidden_makes_no_difference(server, wall):
    answers, events = transcript(server, HIDDEN, WALLS[wall])
    other_answers, other_events = transcript(server, ELSEWHERE, WALLS[wall])
    for method, answer in answers.items():
        assert answer == other_answers[method], method
    for name, bodies in events.items():
        assert bodies == other_events[name], name

    for method, calls in CALLS.items():
        codes = [answer[0] if isinstance(answer, tuple) else 0 for answer in answers[method]]
        expected = 7 if calls is DENIED else {"room.create": 6, "sprite.move": 3}.get(method, 0)
        assert codes[0] == expected, (method, answers[method])
    assert all(answers[topic][0] == 7 for topic in DENIED_TOPICS)
    assert [sprite["id"] for sprite in answers["sprite.get"][0]["sprites"]] == list(VISIBLE)
    assert [error["player"] for error in events["error"]] == [1, 1]
    assert all(events[name] for name in ("sprites", "contacts", "message", "players", "closed"))


def test_without_a_wall_the_rooms_do_differ(server):
    answers, events = transcript(server, HIDDEN, None)
    other_answers, other_events = transcript(server, ELSEWHERE, None)
    assert {name: events[name] != other_events[name] for name in EVENTS} == EVENTS
    for method in """sprite.get joint.get sprite.set sprite.move sprite.push sprite.walk tiles.set
            joint.set input.send clock.get clock.step room.list room.sync room.close""".split():
        assert answers[method] != other_answers[method], method
