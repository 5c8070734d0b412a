"""Churns rooms and clients on a private server, and fails if its memory or descriptors grow.

After each round of visits, when only the lobby is left, it takes a sample.
"""
import argparse
import asyncio
import contextlib
import os
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import ledge
from peers import ALL_KINDS, SECRET
from visits import ROUND, Lobby, fetch

PATIENCE_S = 60
CORE_SHARE = 1 / 3  # of the server and its clients together
FLAGS = ["--http", "127.0.0.1:0", "--threads", "2", "--log-level", "error",
         "--lag-queue", "256K", "--max-queue", "2M",
         "--hello-timeout", "5", "--message-timeout", "5",
         "--checkpoint-ticks", "100", "--segment-size", "256K", "--keep-size", "1M"]
ALLOWED_GROWTH = {"resident KiB": 2048, "counted KiB": 32, "descriptors": 0}
TOTALS = ["calls_total", "lagged_total", "dropped_clients_total", "tick_work_seconds_count"]


async def metrics(server):
    page = (await fetch(server, "/metrics")).decode()
    return {name: float(value) for name, value in re.findall(r"^ledge_(\S+) (\S+)", page, re.M)}


async def sample_at_rest(server):
    while (now := await metrics(server))["clients"] > len(ALL_KINDS) or now["rooms"] > 1:
        await asyncio.sleep(0.02)
    process = Path(f"/proc/{server.process.pid}")
    return {"resident KiB": int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]),
            "counted KiB": now["memory_bytes"] / 1024,
            "descriptors": len(os.listdir(process / "fd"))}


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def rounds(server, dice):
    """Yields a sample after each round, for ever."""
    async with contextlib.AsyncExitStack() as exits:
        lobby = Lobby()
        await lobby.open(server, exits)
        while True:
            visits = asyncio.gather(lobby.churn(dice), *(visit(server, dice) for visit in ROUND))
            await asyncio.wait_for(visits, PATIENCE_S)
            yield await asyncio.wait_for(sample_at_rest(server), PATIENCE_S)


@contextlib.contextmanager
def soaked_server():
    with tempfile.TemporaryDirectory() as data:
        with ledge.Server(*FLAGS, "--data", data, env={"LEDGE_SECRET": SECRET}) as server:
            try:
                yield server
            finally:
                status = server.stop()
                assert (status, server.log) == (0, ""), f"exit status {status}:\n{server.log}"


def quarters(samples, name):
    """The median of each quarter of the run."""
    values, count = [sample[name] for sample in samples], len(samples)
    return [statistics.median_low(values[count * n // 4:count * (n + 1) // 4]) for n in range(4)]


def what_grew(samples):
    """The first quarter is left out: buffers and the allocator are still finding their size."""
    return [name for name, allowed in ALLOWED_GROWTH.items()
            if (medians := quarters(samples, name))[3] - medians[1] > allowed]


async def soak(server, seconds, dice, core_share=CORE_SHARE):
    samples, start, minutes_shown = [], time.monotonic(), 0
    async with contextlib.aclosing(rounds(server, dice)) as running:
        async for sample in running:
            samples.append(sample)
            elapsed = time.monotonic() - start
            if elapsed // 60 > minutes_shown:
                minutes_shown += 1
                figures = ", ".join(f"{value:.0f} {name}" for name, value in sample.items())
                print(f"{minutes_shown} min: {figures}", flush=True)
            if elapsed >= seconds and len(samples) >= 4:
                break
            await asyncio.sleep(cpu_seconds(server) / core_share - elapsed)
    totals = await metrics(server)
    print(f"{len(samples)} rounds on {cpu_seconds(server) / elapsed:.2f} of a core:",
          ", ".join(f"{name} {totals[name]:.0f}" for name in TOTALS))
    return samples


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=20, help="20 by default")
    minutes = parser.parse_args().minutes
    with soaked_server() as server:
        samples = asyncio.run(soak(server, 60 * minutes, random.Random(1)))
    for name in ALLOWED_GROWTH:
        print(f"{name}, by quarter:", *(f"{median:.0f}" for median in quarters(samples, name)))
    if grown := what_grew(samples):
        raise SystemExit(f"not flat: {', '.join(grown)}")
    print("flat")


if __name__ == "__main__":
    main()
