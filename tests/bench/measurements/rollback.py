"""What prediction costs: room.copy beside room.restore, and a rollback in WebAssembly."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import scenes
from harness import Bench, Measurement, medians
from load import ledge
from measurements.scripts import SOURCE
from measurements.wasm import fill

DRIVER = Path(__file__).with_name("rollback.mjs")
SETTLING_TICKS = 120


def in_wasm(bench: Bench, name: str, source: str | None) -> None:
    given = json.dumps({**scenes.match(), "source": source})
    runs = [subprocess.check_output(["node", DRIVER], input=given, text=True)
            for _ in range(bench.rounds)]
    found = medians([json.loads(run) for run in runs])
    bench.show(f"{name}, rollback and 8 ticks", found["rollback_ms"], "ms",
               at_most=None if source else 0.6)
    bench.show(f"{name}, in its costliest second", found["worst_ms"], "ms")
    bench.show(f"{name}, room.copy", found["copy_ms"], "ms")
    bench.show(f"{name}, restore over copy", found["restore_ms"] / found["copy_ms"], "times",
               at_least=5)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def in_libledge(bench: Bench, name: str) -> None:
    os.environ["LEDGE_LIBRARY"] = str(bench.build / "libledge.so")
    with ledge.Local() as client:
        room, other = fill(client, scenes.SCENES[name](), None), client.room("b")
        room.call("clock.step", {"ticks": SETTLING_TICKS})
        snapshot = room.call("room.snapshot")["snapshot"]
        other.call("room.create", {"paused": True})
        restore_ms, copy_ms = (
            statistics.median(milliseconds(lambda: other.call(method, args))
                              for _ in range(3 * bench.rounds))
            for method, args in (("room.restore", {"snapshot": snapshot}),
                                 ("room.copy", {"from": room.name})))
    bench.show(f"{name}, native room.copy", copy_ms, "ms")
    bench.show(f"{name}, native restore over copy", restore_ms / copy_ms, "times", at_least=5)


def rollback(bench: Bench) -> None:
    in_wasm(bench, "match", None)
    in_wasm(bench, "match, scripted", SOURCE)
    for name in ("pile", "swarm"):
        in_libledge(bench, name)


MEASUREMENTS: dict[str, Measurement] = {"rollback": rollback}
