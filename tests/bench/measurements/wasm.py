"""The WebAssembly module under Node, beside libledge: the same calls, timed from outside."""

import gzip
import os
import statistics
import sys
import time
from pathlib import Path

import scenes
from harness import Bench, Measurement
from load import ledge
from measurements.scripts import SOURCE

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests/golden"))

from wasm_relay import wasm_engines  # noqa: E402

MODULE = ROOT / "client-examples/typescript/dist/ledge.wasm"
# The scene, its script, and how many ticks are timed in one call.
CASES = {
    "match": ("match", None, 600),
    "match, scripted": ("match", SOURCE, 600),
    "swarm": ("swarm", None, 30),
    "motley": ("motley", None, 20),
    "pile": ("pile", None, 20),
    "pyramid": ("pyramid", None, 20),
}


def fill(client: ledge.Client, scene: scenes.Json, source: str | None) -> ledge.Room:
    room = client.room("a")
    room.call("room.create", {"paused": True, **scene["room"]})
    room.call("sprite.set", {"sprites": scene["sprites"]})
    if source:
        room.call("script.set", {"source": source})
    return room


def time_ticks(room: ledge.Room, ticks: int) -> tuple[float, str]:
    """Milliseconds a tick, and the hash after them."""
    start = time.perf_counter()
    state = room.call("clock.step", {"ticks": ticks})
    return 1000 * (time.perf_counter() - start) / ticks, state["hash"]


def wasm(bench: Bench) -> None:
    size = len(gzip.compress(MODULE.read_bytes()))
    bench.show("the module, gzipped", size / 1000, "KB", at_most=450)
    os.environ["LEDGE_LIBRARY"] = str(bench.build / "libledge.so")
    with wasm_engines() as open_engine:
        for name, (scene_name, source, ticks) in CASES.items():
            scene = scenes.SCENES[scene_name]()
            with ledge.Local() as native, open_engine() as module:
                rooms = [fill(client, scene, source) for client in (native, module)]
                # The first two rounds are for Node's optimising compiler.
                rounds = [
                    [time_ticks(room, ticks) for room in rooms] for _ in range(2 + bench.rounds)
                ][2:]
            if any(ours[1] != theirs[1] for ours, theirs in rounds):
                raise SystemExit(f"{name}: the module and libledge disagree")
            wasm_ms = statistics.median(theirs[0] for _, theirs in rounds)
            ratio = statistics.median(theirs[0] / ours[0] for ours, theirs in rounds)
            bench.show(f"{name}, a tick in WebAssembly", wasm_ms, "ms")
            bench.show(f"{name}, over native", ratio, "times", at_most=2)


MEASUREMENTS: dict[str, Measurement] = {"wasm": wasm}
