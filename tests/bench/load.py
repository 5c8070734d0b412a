"""A load generator: a private server on loopback, and subscribers who read all that they get."""

import ctypes
import math
import os
import re
import resource
import selectors
import socket
import sys
import time
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import scenes
from harness import Bench

sys.path.append(str(Path(__file__).resolve().parents[2] / "client-examples/python"))

import ledge  # noqa: E402

Metrics = dict[str, float]


@dataclass
class Window:
    """What a server did over some seconds."""

    seconds: float
    cpu_seconds: float
    counts: Metrics  # how much each metric grew

    @property
    def cores(self) -> float:
        return self.cpu_seconds / self.seconds

    def fps(self, rooms: int) -> float:
        return self.counts["tick_lateness_seconds_count"] / self.seconds / rooms

    def lateness_ms(self, share: float) -> float:
        """The least bound of the server's histogram that this share of the ticks began within."""
        wanted = share * self.counts["tick_lateness_seconds_count"]
        return min(
            1000 * float(name.split('"')[1])
            for name, count in self.counts.items()
            if name.startswith("tick_lateness_seconds_bucket") and count >= wanted
        )


class Load:
    """The server ends with the `with` block, and every wait here is for a given time."""

    def __init__(self, bench: Bench, threads: int, *more_flags: str) -> None:
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        flags = ("--threads", str(threads), "--http", "127.0.0.1:0", *more_flags)
        self.server = ledge.Server(*flags, program=str(bench.build / "ledge"))
        self.client = self.server.connect()
        self.connections = [self.client]
        self.readers = selectors.DefaultSelector()
        self.space = bytearray(1 << 20)

    def __enter__(self) -> "Load":
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self.connections:
            connection.close()
        self.readers.close()
        self.server.stop()

    def connect(self) -> ledge.Client:
        self.connections.append(self.server.connect())
        return self.connections[-1]

    def add_room(self, name: str, scene: scenes.Json) -> None:
        """A paused one."""
        self.client.call("room.create", {"room": name, "paused": True, **scene["room"]})
        self.client.call("sprite.set", {"room": name, "sprites": scene["sprites"]})

    def add_subscriber(self, room: str, topic: str, **view: object) -> None:
        subscriber = self.connect()
        subscriber.call("subscribe", {"room": room, "topic": topic, "packed": True, **view})
        subscriber.events.clear()
        self.readers.register(subscriber.socket, selectors.EVENT_READ, subscriber.socket)

    def read_until(self, end: float) -> None:
        """Reads without decoding, so that the generator leaves the processors to the server."""
        left = math.inf
        while left > 0:
            left = end - time.perf_counter()
            for key, _ in self.readers.select(max(left, 0)):
                reader: socket.socket = key.data
                if reader.recv_into(self.space) == 0:
                    raise SystemExit(f"the server dropped a subscriber:\n{self.server.log}")

    def read_for(self, seconds: float) -> None:
        self.read_until(time.perf_counter() + seconds)

    def measure(self, seconds: float, drive: Callable[[float], None] | None = None) -> Window:
        before, cpu_before, start = self.metrics(), self.cpu_seconds(), time.perf_counter()
        (drive or self.read_for)(seconds)
        after, cpu_after, end = self.metrics(), self.cpu_seconds(), time.perf_counter()
        counts = {name: after[name] - before[name] for name in after}
        return Window(end - start, cpu_after - cpu_before, counts)

    def metrics(self) -> Metrics:
        url = f"http://{self.server.host}:{self.server.http_port}/metrics"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            page = response.read().decode()
        return {name: float(value) for name, value in re.findall(r"^ledge_(\S+) (\S+)", page, re.M)}

    def cpu_seconds(self) -> float:
        """By the process's own CPU clock, which counts threads that have ended too."""
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.server.process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def resident_kib(self) -> float:
        pages = Path(f"/proc/{self.server.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 1024


def percentile(samples: Sequence[float], share: float) -> float:
    return sorted(samples)[int(share * (len(samples) - 1))]
