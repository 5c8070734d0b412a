"""How the server's CPU time for a batch of calls grows when the batch, or the room, is ten times
as large."""

import random
import statistics
from collections.abc import Callable, Sequence

import scenes
from harness import Bench, Measurement
from load import Load

ROOM = "growth"
HISTORY_TICKS = 10
BATCH_CALLS = 500  # in flight at once


def cpu_seconds_of(load: Load, method: str, calls: Sequence[scenes.Json]) -> float:
    start = load.cpu_seconds()
    for first in range(0, len(calls), BATCH_CALLS):
        batch = calls[first:][:BATCH_CALLS]
        for number in [load.client.send(method, {"room": ROOM, **args}) for args in batch]:
            load.client.result(number)
    return load.cpu_seconds() - start


def past_rays(load: Load, size: int) -> dict[str, float]:
    scene = scenes.swarm(2000 * size)
    load.add_room(ROOM, {**scene, "room": {**scene["room"], "history": HISTORY_TICKS}})
    load.client.call("clock.step", {"room": ROOM, "ticks": HISTORY_TICKS})
    starts = [sprite["pos"] for sprite in scene["sprites"][: 200 * size]]
    rays = [{"from": [x, y], "to": [x + 400, y + 300], "tick": 1} for x, y in starts]
    by_turns = [{**ray, "tick": 1 + n % HISTORY_TICKS} for n, ray in enumerate(rays[:100])]
    return {
        "rays at one past tick, and sprites": cpu_seconds_of(load, "query.ray", rays),
        "sprites, for rays at ticks by turns": cpu_seconds_of(load, "query.ray", by_turns),
    }


def waiting_calls(load: Load, size: int) -> dict[str, float]:
    count = 6000 * size
    load.add_room(ROOM, {"room": {}, "sprites": [{"id": 1, "shape": {"circle": 1}}]})
    ticks = random.Random(1).sample(range(1, count + 1), count)
    calls = [{"sprites": [{"id": 1, "spin": 1}], "at": tick} for tick in ticks]
    return {
        "waiting calls, to add": cpu_seconds_of(load, "sprite.set", calls),
        "waiting calls, to run": cpu_seconds_of(load, "clock.step", [{"ticks": count}]),
    }


def views(load: Load, size: int) -> dict[str, float]:
    load.add_room(ROOM, {"room": {}, "sprites": []})
    calls = [{"topic": "sprites", "as": f"view {n}", "ids": [n]} for n in range(1, 400 * size)]
    return {"views, to add": cpu_seconds_of(load, "subscribe", calls)}


def call_growth(bench: Bench) -> None:
    def run(case: Callable[[Load, int], dict[str, float]], size: int) -> dict[str, float]:
        with Load(bench, threads=1) as load:
            return case(load, size)

    for case in (past_rays, waiting_calls, views):
        rounds = [(run(case, 1), run(case, 10)) for _ in range(bench.rounds)]
        for name in rounds[0][0]:
            ratio = statistics.median(large[name] / small[name] for small, large in rounds)
            bench.show(f"10 times the {name}", ratio, "times", at_most=15)


MEASUREMENTS: dict[str, Measurement] = {"call-growth": call_growth}
