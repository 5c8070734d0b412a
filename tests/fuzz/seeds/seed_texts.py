"""Seeds for the targets that read text: http, tokens and scenarios."""
import json
import struct

import msgpack
from harness import ball
from seed_calls import ODD_DATA, SCENARIOS, matches, put, requests

UPGRADE = (b"GET / HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n"
           b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
           b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")


def frame(first_byte, payload):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0x80 | 126, size)
    return bytes([first_byte]) + length + bytes(4) + payload


def http_seeds():
    for path in b"/", b"/healthz", b"/metrics?x", b"/missing":
        yield (b"GET %s HTTP/1.1\r\nHost: game.example:80\r\n"
               b"Origin: https://play.example:8443\r\n\r\n" % path)
    yield b"HEAD /".ljust(16384, b"a")
    create, subscribe, *_ = next(matches())
    data = [{"$base64": "AAEC"}, None, -1, 0.25, 2**63, "\x01\u00e9"]
    messages = requests([create, subscribe, put(ball(1, 0, 0, data=data)), ("sprite.get", {}),
                         ("room.snapshot", {})])
    odd = frame(0x82, msgpack.packb(requests([put(ball(2, 0, 0, data=ODD_DATA))])[0]))
    closing = frame(0x89, b"ping") + frame(0x88, b"\x03\xe8" + b"bye" * 30)
    for opcode, encode in (1, lambda message: json.dumps(message).encode()), (2, msgpack.packb):
        first, *rest = map(encode, messages)
        yield (UPGRADE + frame(opcode, first[:9]) + frame(0x80, first[9:]) + odd
               + b"".join(frame(0x80 | opcode, message) for message in rest) + closing)
    yield UPGRADE + frame(0x81, b"[" * 33 + b"]" * 33)
    yield UPGRADE + frame(0x81, b'[0,1,"hello",[]]') * 90


def token_seeds():
    claims = {"exp": 2000, "nbf": 1, "aud": ["chat", "game"], "rooms": ["match-*", "a"],
              "ledge": {"player": 4, "view": {"follow": 4, "range": 9, "ids": [4, 5], "mask": 1}},
              "allow": ["clock.step", {"method": "sprite.set", "ids": [1, 2], "fields": ["vel"]}]}
    for header in {"typ": "JWT"}, {"crit": ["exp"]}:
        yield f"{json.dumps({'alg': 'HS256', **header})}\n{json.dumps(claims)}".encode()


def scenario_seeds():
    yield from (path.read_bytes() for path in SCENARIOS)
    yield SCENARIOS[0].read_text().encode("utf-16")
    patterns = [[{"a": 1, "b": [2, 0.5]}, None], [{"a": 1, "b": [3, 0.5]}, "text"], "text", 3,
                {"$count": {"$min": 1, "$max": 2}}, {"$contains": {"a": 1}}, {"$contains": "ex"},
                {"$not": {"$near": 3.5, "$within": 1}}, {"$saved": "file.clients.1"},
                {"$base64": "AAEC"}]
    steps = [{"step": 1, "save": "s", "expect": {"result": pattern}} for pattern in patterns]
    yield json.dumps({"clients": ["a", "b"], "steps": steps}).encode()
