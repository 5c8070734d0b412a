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

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tests/golden"))

from generate import Server  # noqa: E402
from ledge import LedgeError  # noqa: E402
from seed_calls import (SCENARIOS, SHAPES, STEP, conversations, matches, packed,  # noqa: E402
                        requests)
from seed_maps import map_seeds  # noqa: E402
from seed_scripts import script_seeds, script_words  # noqa: E402
from seed_texts import http_seeds, scenario_seeds, token_seeds  # noqa: E402

LOG, RESTORE, SEAL = 2, 4, 5  # kinds of block
COMPARED, PACKED = 0x20, 0x80  # their flags
BLOCK_MARK = b"<block>"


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
            if method != "clock.resume":  # the seeds must not depend on timing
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
                                                         "epoch": 0, "tick": 1})]))
        yield "calls", packed(requests([("room.create", {"recording": {"data": recording},
                                                         "play": True, "paused": True}), STEP]))
        yield "calls", packed(requests([("room.create", {"snapshot": snapshot})]))
        allow = ["room.restore", {"method": "sprite.set", "ids": [1], "fields": ["pos"]}]
        yield "calls", packed([[0, 1, "recording.verify", [{"data": recording, "allow": allow}]]])


def seeds():
    for a, b in itertools.product(SHAPES, repeat=2):
        yield "shapes", msgpack.packb([a, b, [0.5, 0.25, 0.1, 3, 1, 0.5]])
    for a, b in zip(SHAPES, reversed(SHAPES)):
        yield "shapes", msgpack.packb([a, b, [-15, 0.25, 0, 30, 0, 0]])
        yield "calls", packed([[0, 1, "hello", []], [2, "room.list", []], [0, 2, "collide", [
            {"a": {"shape": a, "pos": [1, 0], "angle": 1}, "b": {"shape": b}, "method": "exact"}]]])
    yield from (("calls", packed(messages)) for messages in conversations())
    yield from (("http", seed) for seed in http_seeds())
    yield from (("tokens", seed) for seed in token_seeds())
    yield from (("scenarios", seed) for seed in scenario_seeds())
    yield from (("maps", seed) for seed in map_seeds())
    yield from (("scripts", seed) for seed in script_seeds())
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
    yield from script_words()
    yield from (BLOCK_MARK, struct.pack("<Q", 2**53 - 1), b"\xff\xff\xff\xff\x0f")


def main(folder):
    for number, (target, seed) in enumerate(seeds()):
        (folder / target).mkdir(parents=True, exist_ok=True)
        (folder / target / f"seed-{number}").write_bytes(seed)
    (folder / "library").symlink_to("calls")
    entries = ("".join(f"\\x{byte:02x}" for byte in entry) for entry in dictionary())
    (folder / "dictionary").write_text("".join(f'"{entry}"\n' for entry in entries))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
