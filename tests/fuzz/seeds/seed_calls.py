"""Calls that between them use every method, shape and joint, for make_seeds.py."""
import base64
import hmac
import itertools
import json
import re
import struct

import msgpack
from harness import ball, block
from scenes.tour import STAR, solid_shapes
from harness import ROOT

SHAPES = solid_shapes(1) + [{"segment": [[-2, 0], [2, 0.5]]}, {"chain": STAR[:6], "loop": True}]
SHAPES += [{"box": [2, 1], "radius": 0.2},
           {"polygon": [[0, 0], [5, 0], [0, 5], [0, 0], [1, 1], [1, 2], [2, 1], [1, 1]]},
           {"compound": [{"circle": 1, "density": 2, "friction": 0, "restitution": 1}]}]
SCENARIOS = sorted(ROOT.glob("client-examples/scenarios/*.json"))
STEP = "clock.step", {"ticks": 2}
SECRET = b"a secret of at least thirty-two bytes"
# What JSON has to bend.
ODD_DATA = {1: [None, -5, 0.25, "\x01"], (2, 3): msgpack.ExtType(4, b"x"), b"\xff": True}


def put(*sprites):
    return "sprite.set", {"sprites": sprites}


def body(number, shape, x, y, **fields):
    return {"id": number, "type": "dynamic", "shape": shape, "pos": [x, y], "angle": 0.1,
            "vel": [1, -2], "spin": 0.5, "density": 1, "friction": 0.5, "restitution": 0.2,
            "damping": 0, "gravity_scale": 1, **fields}


def meetings():
    """Each shape is struck, walked on, used as a ledge and searched for."""
    for number, shape in enumerate(SHAPES):
        solid = SHAPES[number * 3 % 8]
        ground = {"id": 1, "shape": shape, "pos": [0, 0], "angle": 0, "vel": [0, 0], "spin": 0}
        yield [put(ground, body(2, solid, 0.2, 1.2), body(3, SHAPES[0], -6, 0, vel=[300, 0])), STEP,
               ("sprite.push", {"id": 2, "impulse": [0, -1], "force": [1, 0], "torque": 1,
                                "point": [0, 1]}), STEP]
        walker = {"up": [0, 1], "max_slope": 0.8, "step": 0.3, "snap": 0.2}
        yield [put({**ground, "one_way": number % 2 == 0 and [0, 1]},
                   body(2, solid, 0, 2.5, type="kinematic", walker=walker)),
               ("sprite.walk", {"id": 2, "by": [0.3, -2], "drop": False}), STEP,
               put({"id": 1, "to": [0.5, 0.5], "to_angle": 0.2}), STEP]
        probe = {"shape": solid, "pos": [-0.5, 0.3], "angle": 0.2}
        yield [put(ground, body(2, solid, 0, 1, one_way=[0, -1], type="kinematic")), STEP,
               ("query.ray", {"from": [-5, 0.1], "to": [5, 0], "all": True, "inside": True}),
               ("query.point", {"point": [0.1, 0.1], "tick": 1, "ignore": [2], "mask": 1}),
               ("query.overlap", probe), ("query.sweep", {**probe, "by": [4, 0], "all": True}),
               ("query.predict", {"ticks": 2, "ids": [1]})]


def linkages():
    extras = {"limits": [0.1, 1.5], "motor": {"speed": 1, "max": 9}}
    for kind in "distance", "revolute", "prismatic", "weld", "wheel":
        joint = {"id": 1, "kind": kind, "a": 1, "b": 2, "anchor_a": [1, 0], "anchor_b": [-1, 0],
                 "collide": True, "spring": {"hz": 2, "damping": 0.3},
                 **({} if kind == "weld" else extras)}
        yield [put(body(1, SHAPES[1], 0, 0), body(2, SHAPES[0], 1.9, 0)),
               ("joint.set", {"joints": [joint]}), STEP, ("joint.get", {}),
               ("joint.set", {"joints": [{"id": 1, "spring": False}]}), STEP,
               ("joint.remove", {"ids": [1], "at": 6})]


def effects():
    """Each shape floats, and is a fluid; bullets break; joints give way; a conveyor runs."""
    field = {"accel": [1, 0], "pull": 2, "drag": 3, "flow": [0, 1], "buoyancy": 2}
    walker = {"up": [0, 1], "gravity": True, "max_rise": 3, "max_fall": 9}
    for number, shape in enumerate(SHAPES):
        yield [put({"id": 1, "shape": shape, "sensor": True, "field": field, "ttl": 3},
                   body(2, SHAPES[number * 3 % 8], 0.2, 0.6, damping=[0, 9]),
                   ball(3, 0, -0.5, walker=walker)), STEP, STEP]
    yield [put(block(1, -5, 5, -1, 0, type="static", surface_speed=2, one_way=[0, 1]),
               body(2, SHAPES[0], 0, 0.5, rolling=0.1, group=7), ball(3, 3, 1, walker=walker),
               ball(4, -6, 0.5, vel=[900, 0], fragile=True, sensor=True, group=7, ttl=9)),
           ("joint.set", {"joints": [{"id": 1, "kind": "prismatic", "a": 1, "b": 2,
                                      "spring": {"hz": 2, "target": 1, "max": 9},
                                      "break": {"force": 1, "torque": 9}}]}),
           ("room.set", {"substeps": 6}), ("timer.set", {"name": "t", "delay": 2, "every": 1}),
           STEP, put({"id": 3, "drop": True, "vel": [1, None]}), STEP,
           ("sprite.get", {"packed": True}), put({"id": 3, "drop": True, "ttl": 5})]


def digging():
    level = {"id": 1, "shape": {"tiles": ["#" * 70, "#.#"], "size": [1, 1]}, "pos": [-62, -2]}
    yield [put(level, body(2, SHAPES[1], 0, 0), body(3, SHAPES[0], 3, 0)),
           ("subscribe", {"topic": "sprites", "cells": True}), STEP,
           ("tiles.set", {"id": 1, "cells": [[62, 0, "."], [64, 1, "x"]]}),
           ("subscribe", {"topic": "contacts", "unmoved": True}), STEP,
           ("tiles.set", {"id": 1, "cells": [[65, 0, " "]], "at": 6}),
           ("query.rays", {"packed": struct.pack("<4f", 1, 5, 2, -5), "tick": 2}), STEP]


def housekeeping():
    scene = put(block(1, -5, 5, -1, 0, type="static"), ball(2, 0, 0.9, data=ODD_DATA),
                body(3, SHAPES[1], 3, 0.5))
    for topic, packed in itertools.product(("contacts", "sprites"), (False, True)):
        place = {"follow": 2, "range": 4} if packed else {"area": [-2, -2, 4, 4], "ids": [1, 2]}
        yield [scene, ("subscribe", {"topic": topic, "every": 2, "packed": packed, **place}), STEP,
               ("sprite.move", {"packed": struct.pack("<Ifff", 2, 9, 1, 0), "teleport": packed}),
               STEP, ("sprite.remove", {"ids": [3]}), ("unsubscribe", {"topic": topic})]
    yield [scene, ("timer.set", {"name": "t", "hz": 40, "times": 3,
                                 "calls": [["sprite.remove", {"ids": [2]}]]}),
           ("room.set", {"gravity": [1, 0], "at": 3, "order": 1}), STEP, ("sprite.get", {}),
           ("subscribe", {"topic": "clock", "hz": 30, "as": "c"}), ("clock.scale", {"scale": 9}),
           ("clock.resume", {}), ("clock.pause", {})]


def loose_ends():
    """Fields are cleared, and the last state holds orders and a call that are yet to be obeyed."""
    stamp = msgpack.Timestamp(1, 2)
    joint = {"id": 1, "kind": "wheel", "a": 1, "b": 2, "spring": [2, 0.5], "limits": [0, 1]}
    order = put({"id": 3, "to": [1, 1], "to_angle": 1})
    yield [put(body(1, SHAPES[0], 0, 0, max_speed=3), body(2, SHAPES[1], 3, 0, data=stamp),
               ball(3, 5, 5), ball(4, 9, 9)), ("joint.set", {"joints": [joint]}),
           ("subscribe", {"topic": "contacts", "phases": ["begin", "end"]}), STEP, order,
           put({"id": 1, "max_speed": False}, {"id": 3, "to": False, "to_angle": False}), order,
           ("joint.set", {"joints": [{"id": 1, "limits": False, "motor": False}], "at": 4}),
           ("sprite.push", {"id": 1, "force": [1, 0], "torque": 1}), put({"id": 4, "pos": [0, 1]})]


def games():
    source = (ROOT / "tests/golden/scenes/rules2/brawl.lua").read_text()
    yield [*(("subscribe", {"topic": topic}) for topic in ("message", "print", "players")),
           ("room.set", {"data": {"a": [1, None, 0.5], 2: b"\xff"}, "seed": 7}),
           ("script.set", {"source": source}), ("player.join", {"player": 1}),
           ("input.send", {"player": 1, "name": "shoot", "args": {"x": 1, "y": -5}}), STEP,
           ("input.send", {"player": 1, "name": "run", "args": {"speed": 9}, "at": 3, "order": 1}),
           ("room.emit", {"name": "go", "data": [1], "to": 1}), ("room.get", {}), STEP,
           ("player.leave", {"player": 1, "at": 9})]
    yield [("subscribe", {"topic": "log"}), ("script.set", {"source": source}), STEP,
           ("player.join", {"player": 1, "at": 1, "late": "next"}), STEP,
           ("room.copy", {"from": "a"}), STEP]
    yield [("script.set", {"source": "return {inputs = {a = function() ('x'):rep(1e6) end}}"}),
           ("input.send", {"player": 1, "name": "a", "at": 1}), STEP,
           ("script.set", {"source": False})]


def examples():
    for path in SCENARIOS:
        steps = json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))["steps"]
        yield [(step["call"], step.get("args", {})) if "call" in step else STEP for step in steps]


def matches():
    create = "room.create", {"paused": True, "gravity": [0, -10], "rate": 60, "history": 4}
    for calls in itertools.chain(meetings(), linkages(), effects(), housekeeping(), loose_ends(),
                                 digging(), games(), examples()):
        yield [create, ("subscribe", {"topic": "contacts"}), *calls]
    old = "room.create", {**create[1], "rules": 1}
    for calls in itertools.chain(itertools.islice(meetings(), 6), linkages()):
        yield [old, *calls]


def requests(calls):
    return [[0, 1, method, [{"room": "a", **args}]] for method, args in calls]


def packed(messages):
    return b"".join(map(msgpack.packb, messages))


def token(**claims):
    def letters(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")
    signed = b".".join(letters(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return signed + b"." + letters(hmac.digest(SECRET, signed, "sha256"))


def conversations():
    """Several clients, on servers of every kind. fuzz_calls.c says what the cues mean."""
    def cue(kind, amount=0):
        return ["cue", "serve client run wait deafen end hang_up".split().index(kind), amount]

    def turn(client, *calls):
        messages = [[0, 1, method, [args]] for method, args in calls]
        return [cue("client", client), *messages, cue("run", 2)]

    def in_room(*calls, room="a"):
        return [(method, {"room": room, **args}) for method, args in calls]

    create = "room.create", {"paused": True, "gravity": [0, -10], "history": 4}
    for number, (scene, *calls) in enumerate(housekeeping()):
        opening = turn(0, *in_room(create, scene), *in_room(create, room="b"), ("room.list", {}))
        views = in_room(*(("subscribe", {"topic": topic}) for topic in ("sprites", "contacts")))
        yield [cue("serve", 4), *opening, *turn(1, *views), cue("deafen", 1),
               *turn(0, *in_room(*calls, ("clock.step", {"ticks": 4 + 8 * number}))),
               cue("client", 1), cue("deafen"), cue("run", 3), cue("end"),
               cue("client", 2), *requests([("clock.get", {}), ("clock.step", {"until": 50})]),
               [2, "sprite.push", [{"room": "a", "id": 9}]], cue("run", 1), cue("hang_up")]

        yield [cue("serve", 4), *opening, cue("deafen", 1), *turn(0, *4 * [("hello", {})])]

        allow = ["timer.set", "clock.step", {"method": "sprite.move", "ids": [2]},
                 {"method": "sprite.set", "ids": [2], "fields": ["vel"]}]
        player = "hello", {"token": token(exp=60, rooms=["a*"], allow=allow)}
        yield [cue("serve", 1), *turn(0, ("hello", {"token": SECRET})), *opening,
               *turn(1, player, ("room.list", {}), *in_room(put({"id": 2, "vel": [1, 0]}), *calls)),
               *turn(2, *views), cue("wait", 30 * number), cue("run", 2),
               *turn(1, ("hello", {"token": token(exp=999, nbf=50, rooms=["b"])}), *views)]

        name = {"name": "a.000001.ledge"}
        yield [cue("serve", 2), *opening,
               *turn(0, *in_room(*calls, ("room.sync", {}), ("room.close", {}))),
               *turn(1, ("recording.list", {}), ("recording.verify", {**name, "contacts": [2]}),
                     ("recording.verify", {**name, "end_hash": "0" * 16, "max_ticks": 3}),
                     ("recording.read", {**name, "offset": 3, "length": 99}),
                     *in_room(("room.create", {"recording": name, "tick": number}))),
               *turn(2, ("recording.remove", name), ("server.drain", {}), *in_room(create))]
