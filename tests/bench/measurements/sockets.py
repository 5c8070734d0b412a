"""The whole server, over sockets."""

import math
import struct
import time

import scenes
from harness import Bench, Measurement
from load import Load, Window, percentile

RATE = 60
MAX_ROOMS = 4096
HELD_FPS = 59.5  # the window's edges can cost a tick or so
WARM_UP_S = 2
WINDOW_S = 4


def show_pace(bench: Bench, what: str, window: Window, rooms: int = 1) -> None:
    bench.show(f"{what}, ticks a second", window.fps(rooms), "fps", at_least=HELD_FPS)
    for name, share in (("p50", 0.5), ("p99", 0.99)):
        bench.show(f"{what}, {name} lateness under", window.lateness_ms(share), "ms")


def packed_moves(scene: scenes.Json, tick: int) -> bytes:
    """Each sprite swings along its own velocity, once a second."""
    seconds = math.sin(math.tau * tick / RATE) / math.tau
    return b"".join(
        struct.pack(
            "<Ifff",
            sprite["id"],
            *(start + speed * seconds for start, speed in zip(sprite["pos"], sprite["vel"])),
            sprite["angle"] + sprite["spin"] * seconds,
        )
        for sprite in scene["sprites"]
    )


def stream(bench: Bench) -> None:
    """One client moves the swarm every tick, and eight get its contacts."""
    scene = scenes.swarm()
    moves = [packed_moves(scene, tick) for tick in range(RATE)]
    trips_us: list[float] = []
    with Load(bench, threads=1) as load:
        caller = load.connect()

        def time_a_call() -> None:
            start = time.perf_counter()
            caller.call("clock.get", {"room": "swarm"})
            trips_us.append(1e6 * (time.perf_counter() - start))

        def drive(seconds: float) -> None:
            trips_us.clear()
            start = time.perf_counter()
            for tick in range(round(seconds * RATE)):
                load.client.notify("sprite.move", {"room": "swarm", "packed": moves[tick % RATE]})
                for quarter in range(1, 5):
                    time_a_call()
                    load.read_until(start + (tick + quarter / 4) / RATE)

        load.add_room("swarm", scene)
        for _ in range(2000):
            time_a_call()
        for name, share in (("p50", 0.5), ("p99", 0.99)):
            bench.show(f"a small call, idle, {name} round trip", percentile(trips_us, share), "us")
        for _ in range(8):
            load.add_subscriber("swarm", "contacts")
        load.client.call("clock.resume", {"room": "swarm"})
        drive(WARM_UP_S)
        window = load.measure(WINDOW_S, drive)
        if window.counts["refused_calls_total"] or window.counts["lagged_total"]:
            raise SystemExit("moves were refused, or a subscriber lagged")
    show_pace(bench, "10,000 moved", window)
    bench.show("10,000 moved, load", window.cores, "cores", at_most=0.5)
    sent_mb = window.counts["sent_bytes_total"] / 1e6
    bench.show("10,000 moved, sent", sent_mb / window.seconds, "MB/s")
    for name, share in (("p50", 0.5), ("p99", 0.99)):
        bench.show(f"a small call meanwhile, {name} round trip", percentile(trips_us, share), "us")


def run_matches(load: Load, old_count: int, count: int) -> Window:
    """Adds matches up to that count. Each is watched at 20 Hz."""
    scene = scenes.match()
    for number in range(old_count, count):
        load.add_room(f"match{number}", scene)
        load.add_subscriber(f"match{number}", "sprites", hz=20)
    for number in range(old_count, count):
        load.client.call("clock.resume", {"room": f"match{number}"})
        load.read_for(1 / RATE / 16)  # so that their ticks are spread out, as real rooms' are
    load.read_for(WARM_UP_S)
    return load.measure(WINDOW_S)


def rooms(bench: Bench) -> None:
    with Load(bench, threads=1) as load:
        window = run_matches(load, 0, 200)
    show_pace(bench, "200 matches", window, 200)
    bench.show("200 matches, load", window.cores, "cores")


def capacity(bench: Bench) -> None:
    """Adds an eighth more matches at a time, until they fall behind."""
    for threads in (1, 2):
        held, lateness_ms, count = 0, math.nan, 100 * threads
        with Load(bench, threads) as load:
            while count <= MAX_ROOMS:
                window = run_matches(load, held, count)
                if window.fps(count) < HELD_FPS:
                    break
                held, lateness_ms, count = count, window.lateness_ms(0.99), count + count // 8
        bench.show(f"most matches held by {threads} worker(s)", held, "rooms")
        bench.show("  their p99 lateness under", lateness_ms, "ms")


def views(bench: Bench) -> None:
    """Each subscriber follows a sprite of its own through the swarm, seeing 40 others or so."""
    with Load(bench, threads=2) as load:
        load.add_room("swarm", scenes.swarm())
        for number in range(1, 2001):
            load.add_subscriber("swarm", "sprites", hz=20, follow=number, range=100)
        load.client.call("clock.resume", {"room": "swarm"})
        load.read_for(WARM_UP_S)
        window = load.measure(WINDOW_S)
    show_pace(bench, "2,000 views", window)
    bench.show("2,000 views, load", window.cores, "cores")
    bench.show("2,000 views, events", window.counts["encoded_events_total"] / window.seconds, "/s")
    bench.show("2,000 views, times that one lagged", window.counts["lagged_total"], "", at_most=0)


def idle(bench: Bench) -> None:
    count = 2000
    with Load(bench, threads=2) as load:
        start_kib = load.resident_kib()
        for number in range(count):
            load.client.call("room.create", {"room": f"empty{number}", "paused": True})
            load.client.call("clock.step", {"room": f"empty{number}"})
        rooms_kib = load.resident_kib()
        paused = load.measure(WINDOW_S)
        for _ in range(count):
            load.connect().call("hello")
        connections_kib = load.resident_kib()
    bench.show("an empty room", (rooms_kib - start_kib) / count, "KiB", at_most=64)
    bench.show("an idle connection", (connections_kib - rooms_kib) / count, "KiB", at_most=16)
    bench.show("2,000 paused rooms, load", paused.cores, "cores", at_most=0.001)


MEASUREMENTS: dict[str, Measurement] = {
    "stream": stream,
    "rooms": rooms,
    "capacity": capacity,
    "views": views,
    "idle": idle,
}
