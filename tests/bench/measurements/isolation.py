"""Ordinary rooms beside a neighbour that repeats one costly call, all on one worker."""

import contextlib
import selectors
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import msgpack
import scenes
from harness import Bench, Measurement
from load import Load, percentile
from measurements.sockets import HELD_FPS, RATE, WINDOW_S, run_matches

MATCHES = 100
LARGE = 100_000
LONGEST_WAIT_MS = 50
Call = tuple[str, scenes.Json]


@dataclass
class Neighbour:
    """The calls that are repeated, in a room that starts with `sprites`, and has had `setup`."""

    calls: list[Call]
    sprites: list[scenes.Json] = field(default_factory=list)
    setup: list[Call] = field(default_factory=list)
    restores: bool = False  # before each round, for a tick that would not be costly twice


def ball(number: int, x: float, y: float, radius: float = 1, **fields: object) -> scenes.Json:
    return {"id": number + 1, "shape": {"circle": radius}, "pos": [x, y], **fields}


def grid(count: int, **fields: object) -> list[scenes.Json]:
    return [ball(n, n % 300 * 3, n // 300 * 3, 1, **fields) for n in range(count)]


def checkerboard(odd: int) -> scenes.Json:
    return {"tiles": [("#.", ".#")[(row + odd) % 2] * 512 for row in range(1024)], "size": [1, 1]}


def crowd(count: int, **fields: object) -> Neighbour:
    return Neighbour([STEP], [ball(n, 0, 0, 1, **fields) for n in range(count)], restores=True)


def overlap() -> Neighbour:
    posts = [ball(n, n % 100 * 30, n // 100 * 30, 10, type="static") for n in range(10_000)]
    scribble = {"chain": [[n * 1237 % 3000, n * n % 2999] for n in range(4096)]}
    return Neighbour([("query.overlap", {"shape": scribble})], posts)


def timers() -> Neighbour:
    calls = [["sprite.set", {"sprites": [{"id": n + 1, "angle": 1} for n in range(1000)]}]]
    setup = [("timer.set", {"name": str(n), "every": 1, "calls": calls}) for n in range(256)]
    return Neighbour([STEP], grid(1000), setup)


def views() -> Neighbour:
    view = {"topic": "sprites", "packed": True}
    setup = [("subscribe", {**view, "as": str(n), "area": [0, 0, 1e4 + n, 99]}) for n in range(512)]
    return Neighbour([STEP], grid(1000, vel=[1, 0]), setup)


STEP: Call = ("clock.step", {})
NEIGHBOURS: dict[str, Callable[[], Neighbour]] = {
    "nothing": lambda: Neighbour([]),
    "setting 100,000": lambda: Neighbour([("sprite.set", {"sprites": grid(LARGE)})], restores=True),
    "reading 100,000": lambda: Neighbour([("sprite.get", {}), ("room.snapshot", {})], grid(LARGE)),
    "predicting 100,000": lambda: Neighbour([("query.predict", {"ticks": 1})], grid(LARGE)),
    "a crowd of bodies": lambda: crowd(1000, type="dynamic"),
    "a crowd of walkers": lambda: crowd(1000, walker={"up": [0, -1]}),
    "a huge overlap": overlap,
    "a huge collide": lambda: Neighbour(
        [("collide", {"a": {"shape": checkerboard(0)}, "b": {"shape": checkerboard(1)}})]
    ),
    "256 heavy timers": timers,
    "512 views": views,
}


def pack(calls: list[Call]) -> bytes:
    return b"".join(
        msgpack.packb([0, 0, method, [args if method == "collide" else {"room": "x", **args}]])
        for method, args in calls
    )


def ticks_of_matches(load: Load) -> tuple[int, float]:
    rooms = load.client.call("room.list")["rooms"]
    return sum(room["tick"] for room in rooms if room["room"] != "x"), time.perf_counter()


def run_beside(bench: Bench, load: Load, name: str, neighbour: Neighbour) -> None:
    """The neighbour never waits for an answer, so the server always has its next call."""
    load.add_room("x", {"room": {}, "sprites": neighbour.sprites})
    calls = neighbour.calls
    if neighbour.restores:
        snapshot = load.client.call("room.snapshot", {"room": "x"})["snapshot"]
        calls = [("room.restore", {"snapshot": snapshot}), *calls]
    connection = load.connect()
    load.readers.register(connection.socket, selectors.EVENT_READ, connection.socket)
    connection.socket.setblocking(False)
    stream = pack(calls)
    unsent = memoryview(pack(neighbour.setup))
    trips_ms: list[float] = []

    def drive(seconds: float) -> None:
        nonlocal unsent
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            unsent = unsent or memoryview(stream)
            with contextlib.suppress(BlockingIOError):
                unsent = unsent[connection.socket.send(unsent):]
            start = time.perf_counter()
            load.client.call("clock.get", {"room": "match0"})
            trips_ms.append(1000 * (time.perf_counter() - start))
            load.read_for(1 / RATE / 4)

    ticks_before, start = ticks_of_matches(load)
    window = load.measure(WINDOW_S, drive)
    ticks_after, end = ticks_of_matches(load)
    fps = (ticks_after - ticks_before) / MATCHES / (end - start)
    bench.show(f"beside {name}, ticks a second", fps, "fps", at_least=HELD_FPS)
    bench.show("  p99 lateness under", window.lateness_ms(0.99), "ms", at_most=LONGEST_WAIT_MS)
    bench.show("  a small call, p99", percentile(trips_ms, 0.99), "ms")
    bench.show("  a small call, longest", max(trips_ms), "ms", at_most=LONGEST_WAIT_MS)
    bench.show("  load", window.cores, "cores")


def isolation(bench: Bench) -> None:
    for name, make in NEIGHBOURS.items():
        with Load(bench, threads=1) as load:
            run_matches(load, 0, MATCHES)
            run_beside(bench, load, name, make())
            load.server.process.kill()  # or it would first run all that the neighbour has sent


MEASUREMENTS: dict[str, Measurement] = {"isolation": isolation}
