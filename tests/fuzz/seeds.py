#!/usr/bin/python3
"""Writes FOLDER/TARGET/seed-* for every fuzz target, and FOLDER/dictionary.

The seeds come from the examples, the golden recordings, and short matches that it plays on the
server that $LEDGE names. Each target's source says what its input is.
"""
import contextlib
import ctypes
import itertools
import json
import re
import struct
import sys
import tempfile
from pathlib import Path

import msgpack

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/golden"))

from generate import STAR, Server, ball, block, solid_shapes  # noqa: E402
from ledge import LedgeError  # noqa: E402

SHAPES = solid_shapes(1) + [{"segment": [[-2, 0], [2, 0.5]]}, {"chain": STAR[:6], "loop": True}]
SCENARIOS = sorted(ROOT.glob("client-examples/scenarios/*.json"))
STEP = "clock.step", {"ticks": 2}
LOG, RESTORE, SEAL = 2, 4, 5  # kinds of block
COMPARED, PACKED = 0x20, 0x80  # their flags
BLOCK_MARK = b"<block>"
UPGRADE = (b"GET / HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n"
           b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
           b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")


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


def housekeeping():
    scene = put(block(1, -5, 5, -1, 0, type="static"), ball(2, 0, 0.9, data={"name": [1, "x"]}),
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


def examples():
    for path in SCENARIOS:
        steps = json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))["steps"]
        yield [(step["call"], step.get("args", {})) if "call" in step else STEP for step in steps]


def matches():
    create = "room.create", {"paused": True, "gravity": [0, -10], "rate": 60, "history": 4}
    for calls in itertools.chain(meetings(), linkages(), housekeeping(), examples()):
        yield [create, ("subscribe", {"topic": "contacts"}), *calls]


def requests(calls):
    return [[0, 1, method, [{"room": "a", **args}]] for method, args in calls]


def packed(messages):
    return b"".join(map(msgpack.packb, messages))


def blocks_of(recording):
    zstd = ctypes.CDLL("libzstd.so.1")
    at = 24
    while at < len(recording):
        kind, tick, packed_size, size = struct.unpack_from("<BQII", recording, at)
        contents = recording[at + 21:at + 21 + packed_size]
        if packed_size != size:
            space = ctypes.create_string_buffer(size)
            zstd.ZSTD_decompress(space, ctypes.c_size_t(size), contents,
                                 ctypes.c_size_t(packed_size))
            contents = space.raw
        yield kind, tick, contents
        at += 21 + packed_size + 8


def log_without_hashes(log):
    kept = b""
    while log:
        if log[0] == 0:
            size = 5 + 8 * struct.unpack_from("<I", log, 1)[0]
            kept += log[:5].ljust(size, b"\0")
        else:
            reader = msgpack.Unpacker()
            reader.feed(log)
            reader.skip()
            size = reader.tell()
            kept += log[:size]
        log = log[size:]
    return kept


def seeds_of_recording(recording):
    blocks = []
    for kind, tick, contents in blocks_of(recording):
        if kind == LOG:
            contents = log_without_hashes(contents)
        elif kind == SEAL:
            contents = contents[:1] + bytes(8)
        else:
            yield "snapshots", contents[contents.index(b"LEDGESNP"):]
        flags = COMPARED | (PACKED if kind == RESTORE else 0)
        blocks.append(struct.pack("<BQ", kind | flags, tick) + contents)
    yield "recordings", BLOCK_MARK.join(blocks)


def seeds_of_match(client, data, calls):
    yield "calls", packed(requests(calls))
    room = client.room("a")
    for method, args in calls:
        # Some examples show a refusal, or need a result that was saved.
        with contextlib.suppress(LedgeError):
            room.call(method, args)
    snapshot = room.snapshot()["snapshot"]
    room.restore(snapshot=snapshot)
    room.clock_pause()
    room.clock_step()
    recording = Path(data, room.close()["recording"]).read_bytes()
    yield from seeds_of_recording(recording)
    if calls[-1][0] == "clock.pause":
        yield "calls", packed(requests([calls[0], ("room.restore", {"snapshot": snapshot}), STEP,
                                        ("room.snapshot", {}), ("room.close", {})]))
        yield "calls", packed(requests([("room.create", {"recording": {"data": recording},
                                                         "tick": 1})]))
        allow = ["room.restore", {"method": "sprite.set", "ids": [1], "fields": ["pos"]}]
        yield "calls", packed([[0, 1, "recording.verify", [{"data": recording, "allow": allow}]]])


def frame(first_byte, payload):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0x80 | 126, size)
    return bytes([first_byte]) + length + bytes(4) + payload


def web_seeds():
    for path in b"/", b"/healthz", b"/metrics?x", b"/missing":
        yield "http", (b"GET %s HTTP/1.1\r\nHost: game.example:80\r\n"
                       b"Origin: https://play.example:8443\r\n\r\n" % path)
    messages = requests(next(matches())[:2] + [put(ball(1, 0, 0, data={"$base64": "AAEC"})),
                                               ("sprite.get", {}), ("room.snapshot", {})])
    closing = frame(0x89, b"ping") + frame(0x88, b"\x03\xe8" + b"bye" * 30)
    for opcode, encode in (1, lambda message: json.dumps(message).encode()), (2, msgpack.packb):
        first, *rest = map(encode, messages)
        yield "http", (UPGRADE + frame(opcode, first[:9]) + frame(0x80, first[9:])
                       + b"".join(frame(0x80 | opcode, message) for message in rest) + closing)
    claims = {"exp": 2000, "nbf": 1, "rooms": ["match-*", "a"],
              "allow": ["clock.step", {"method": "sprite.set", "ids": [1, 2], "fields": ["vel"]}]}
    yield "tokens", b'{"alg": "HS256", "typ": "JWT"}\n' + json.dumps(claims).encode()


def seeds():
    for a, b in itertools.product(SHAPES, repeat=2):
        yield "shapes", msgpack.packb([a, b, [0.5, 0.25, 0.1, 3, 1, 0.5]])
    for a, b in zip(SHAPES, reversed(SHAPES)):
        yield "shapes", msgpack.packb([a, b, [-15, 0.25, 0, 30, 0, 0]])
        yield "calls", packed([[0, 1, "hello", []], [2, "room.list", []], [0, 2, "collide", [
            {"a": {"shape": a, "pos": [1, 0], "angle": 1}, "b": {"shape": b}, "method": "exact"}]]])
    for path in SCENARIOS:
        yield "scenarios", path.read_bytes()
    yield "scenarios", SCENARIOS[0].read_text().encode("utf-16")
    yield from web_seeds()
    for path in sorted(ROOT.glob("tests/golden/*.ledge")):
        yield from seeds_of_recording(path.read_bytes())
    with tempfile.TemporaryDirectory() as data:
        with Server("--data", data, "--checkpoint-ticks", 3) as server:
            client = server.connect()
            for calls in matches():
                yield from seeds_of_match(client, data, calls)


def dictionary():
    """The protocol's words as msgpack and JSON have them, and numbers at the edges of ranges."""
    text = "".join(path.read_text() for path in [ROOT / "protocol/schema.json", *SCENARIOS])
    for word in sorted(set(re.findall(r'"([$a-z_.]{1,20})"', text))):
        yield from (msgpack.packb(word), json.dumps(word).encode())
    for number in 0.0, 1e-320, 1e-30, 1e-4, 1.0, 1e6, 1e9, -1e9, 1e30, 3e38, float("nan"):
        yield from (msgpack.packb(number), struct.pack("<d", number), struct.pack("<f", number))
    yield from (BLOCK_MARK, struct.pack("<Q", 2**53 - 1), b"\xff\xff\xff\xff\x0f")


def main(folder):
    for number, (target, seed) in enumerate(seeds()):
        (folder / target).mkdir(parents=True, exist_ok=True)
        (folder / target / f"seed-{number}").write_bytes(seed)
    entries = ("".join(f"\\x{byte:02x}" for byte in entry) for entry in dictionary())
    (folder / "dictionary").write_text("".join(f'"{entry}"\n' for entry in entries))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
