"""A transcript is the calls of one connection, each with its answer and the events before that.

A later program matches it if it says all the same things. It may add keys to any map.
"""
import lzma

import msgpack
from ledge import Client, LedgeError

WALL_CLOCK = {"fps", "frame_ms", "step_ms", "slipped_ms"}
# A map in `data` is the user's own, and must come back as it was.
VERBATIM = {"data"}


class Mismatch(AssertionError):
    pass


def exchange(client, method, args):
    try:
        outcome = {"result": Client.call(client, method, args)}
    except LedgeError as error:
        outcome = {"error": [error.code, error.message]}
    outcome["events"] = [list(event) for event in client.events]
    client.events.clear()
    return outcome


class Transcriber(Client):
    def __init__(self, server):
        super().__init__(server.host, server.port)
        self.transcript = []

    def call(self, method, args=None):
        outcome = exchange(self, method, args)
        self.transcript.append([method, args, outcome])
        if "error" in outcome:
            raise LedgeError(*outcome["error"])
        return outcome["result"]


def differences(old, new, path=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}.{key} is missing"
            elif key in VERBATIM:
                yield from differences(repr(value), repr(new[key]), f"{path}.{key}")
            elif key not in WALL_CLOCK:
                yield from differences(value, new[key], f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{path} had {len(old)} items, and has {len(new)}"
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{index}]")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{path} was {old!r:.200}, and is {new!r:.200}"


def needs_rules_2(old, new):
    """A polygon that touches itself was a bad value. It is now a shape that only rules 1 lacks."""
    old_code, old_message = old.get("error", (0, ""))
    new_code, new_message = new.get("error", (0, ""))
    return (old_code, new_code) == (3, 9) and "polygon: edges" in old_message and (
        "a polygon that touches itself" in new_message)


def match(transcript, client, name):
    """Makes the same calls, and raises Mismatch at the first outcome that differs."""
    for number, (method, args, old) in enumerate(transcript):
        new = exchange(client, method, args)
        if needs_rules_2(old, new):
            new["error"] = old["error"]
        for difference in differences(old, new):
            raise Mismatch(f"{name}: call {number}, {method} {args!r:.400}: {difference} "
                           f"{new.get('error', '')}")


def save(transcript, path):
    path.write_bytes(lzma.compress(msgpack.packb(transcript)))


def load(path):
    return msgpack.unpackb(lzma.decompress(path.read_bytes()))
