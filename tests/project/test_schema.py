"""protocol/schema.json agrees with the server, the reference and the clients' types."""
import json
import re
import runpy

import jsonschema
import ledge
import pytest
from harness import ROOT, ball, block

PROTOCOL = ROOT / "protocol"
SCHEMA = json.loads((PROTOCOL / "schema.json").read_text())
METHODS, EVENTS, TYPES = SCHEMA["methods"], SCHEMA["events"], SCHEMA["$defs"]
PAGES = [page.read_text() for page in PROTOCOL.glob("*.md")]
# A key that the server knows must be spelt out somewhere in its source.
WORDS = {word for path in ROOT.glob("server/**/*.[ch]")
         for word in re.findall(r'"([a-z][a-z_]*)"', path.read_text())}
# Every probe ends in this key, so that it is refused and has no effect.
STRANGER = {"~": None}


def errors_of(client, calls):
    errors = []
    for number in [client.send(method, args) for method, args in calls]:
        with pytest.raises(ledge.LedgeError) as caught:
            client.result(number)
        errors.append(caught.value)
    return errors


def known_keys(client, method, wrap, expected):
    """The keys that the server takes in the map that `wrap` puts in a call's arguments."""
    keys = sorted(WORDS | set(expected))
    errors = errors_of(client, [(method, wrap(key)) for key in keys])
    assert all(error.message.endswith(": unknown key") for error in errors), method
    return {key for key, error in zip(keys, errors) if "~" in error.message}


def validate(value, schema):
    jsonschema.Draft202012Validator({**schema, "$defs": TYPES}).validate(value)


def test_the_server_has_exactly_the_schemas_methods(client):
    assert sorted(client.hello()["methods"]) == sorted(METHODS)


def test_each_method_takes_exactly_the_schemas_arguments(room):
    for method, entry in METHODS.items():
        expected = set(entry["params"]["properties"])
        base = {"room": room.name} if "room" in expected else {}
        found = known_keys(room.client, method, lambda key: {key: None, **base, **STRANGER},
                           expected)
        assert found == expected, method


@pytest.mark.parametrize("kind, method, key", [("Sprite", "sprite.set", "sprites"),
                                               ("SpritePatch", "sprite.set", "sprites"),
                                               ("Joint", "joint.set", "joints")])
def test_sprites_and_joints_take_exactly_the_schemas_fields(room, kind, method, key):
    def wrap(field):
        return {"room": room.name, key: [{field: None, **STRANGER}]}

    expected = set(TYPES[kind]["properties"]) - {"cells"}  # only a view sends those
    assert known_keys(room.client, method, wrap, expected) == expected


def tour(call):
    """Calls every method, in ways that bring out every optional field of the results."""
    circle = {"shape": {"circle": 2}, "pos": [0, 1]}
    call("hello")
    call("collide", a=circle, b=circle)
    name = call("room.create", paused=True, history=5)["recording"]
    for topic in TYPES["Topic"]["enum"]:
        call("subscribe", topic=topic, **{"as": "label"})
    call("subscribe", topic="contacts", packed=True)
    call("subscribe", topic="sprites", packed=True)
    call("room.set", gravity=[0, -10])
    call("sprite.set", sprites=[
        block(1, -9, 9, -1, 0, type="static", one_way=[0, 1], data={"any": [1]}),
        ball(2, 0, 2, type="dynamic", vel=[0, -90], max_speed=99), ball(3, 0, 9),
        ball(4, 5, 2, walker={"up": [0, 1]}), ball(5, 1e9 - 1, 0, vel=[600, 0]),
        ball(6, 20, 0, type="dynamic", vel=[1, None], damping=[1, 2], group=1, ttl=99,
             fragile=True, rolling=0.1, surface_speed=1),
        ball(7, 30, 0, sensor=True, field={"accel": [1, 0], "pull": 1, "drag": 1, "flow": [1, 0],
                                           "buoyancy": 1})])
    call("joint.set", joints=[{"id": 2, "kind": "weld", "a": 3, "b": 6, "break": {"force": 0}}])
    call("joint.set", joints=[{"id": 1, "kind": "wheel", "a": 3, "b": 2, "limits": [-99, 99],
                               "spring": {"hz": 0.1}, "motor": {"speed": 1, "max": 1}}])
    call("sprite.move", packed=ledge.pack_moves([(3, 0, 9, 0)]))
    call("sprite.push", id=2, torque=1)
    call("sprite.walk", id=4, by=[0, -5])
    call("sprite.walk", id=99, by=[0, 0], at=1)
    call("sprite.set", sprites=[{"id": 6, "shape": {"tiles": ["##"], "size": [1, 1]},
                                 "pos": [-1, 8]}])
    call("tiles.set", id=6, cells=[[0, 0, "."]], at=2)
    call("query.rays", packed=ledge.pack_rays([(0, 5, 0, -5)]))
    call("timer.set", name="a", every=1)
    call("script.set", source="""return {
        join = function() error("full") end,
        inputs = {hop = function(room) print(room.tick) end}}""")
    call("player.join", player=1)
    call("input.send", player=1, name="hop", args=[1])
    call("room.emit", name="a", data=1, to=1)
    call("room.set", data={"a": 1}, seed=2)
    call("room.get")
    call("player.leave", player=1)
    call("query.predict", ticks=3)
    call("clock.step", ticks=3)
    call("query.ray", **{"from": [0, 5], "to": [0, -5], "tick": 2})
    call("query.point", point=[0, 9])
    call("query.overlap", **circle)
    call("query.sweep", **circle, by=[9, 0], inside=True)
    for method in ("sprite.get", "joint.get", "room.list", "clock.get", "room.sync"):
        call(method)
    call("sprite.get", packed=True)
    call("room.restore", snapshot=call("room.snapshot")["snapshot"])
    call("room.copy", **{"from": "tour"})
    call("sprite.walk", id=4, by=[0, 0], at=1, late="next")
    call("timer.remove", name="a")
    call("waiting.clear", order=3)
    call("joint.remove", ids=[1])
    call("sprite.remove", ids=[2])
    call("unsubscribe", topic="sprites")
    call("clock.scale", scale=0.001)
    for method in ("clock.resume", "clock.pause", "clock.step", "room.close", "recording.list"):
        call(method)
    data = call("recording.read", name=name)["data"]
    call("recording.verify", name=name, contacts=[2])
    call("recording.verify", data=data, allow=[{"method": "sprite.push", "ids": [2]}])
    call("recording.verify", data=b"junk")
    call("recording.remove", name=name)
    call("server.drain")


def test_what_the_server_sends_fits_the_schema(start_server, tmp_path):
    def call(method, **args):
        if "room" in METHODS[method]["params"]["properties"]:
            args["room"] = "tour"
        validate(args, METHODS[method]["params"])
        result = client.call(method, args)
        validate(result, METHODS[method]["result"])
        called.add(method)
        return result

    client, called = start_server("--data", tmp_path).connect(), set()
    tour(call)
    assert called == set(METHODS)
    for topic, body in client.events:
        validate(body, EVENTS[topic])
    assert {event.topic for event in client.events} == set(EVENTS) - {"lagged"}


def mentions(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", text.replace("```", "")))))


def test_the_reference_describes_each_method_and_its_arguments():
    described = {method: page for page in PAGES
                 for method in re.findall(r"^### `(.*)`", page, re.M)}
    assert set(described) == set(METHODS)
    for method, page in described.items():
        assert set(METHODS[method]["params"]["properties"]) <= mentions(page), method


def test_the_reference_names_every_event_field_and_choice():
    mentioned = set().union(*map(mentions, PAGES))
    assert set(EVENTS) <= mentioned
    for name, definition in TYPES.items():
        assert {*definition.get("properties", ()), *definition.get("enum", ())} <= mentioned, name


def test_the_clients_types_are_up_to_date():
    for path, text in runpy.run_path(str(PROTOCOL / "generate_types.py"))["generate"]().items():
        assert path.read_text() == text, "run protocol/generate_types.py"
