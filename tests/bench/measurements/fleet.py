"""One server of the fleet that docs/operations.md sizes."""

import tempfile

from harness import Bench, Measurement
from load import Load
from measurements.sockets import RATE, run_matches, show_pace

ROOMS = 400


def fleet(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as data, Load(bench, 2, "--data", data) as load:
        run_matches(load, 0, ROOMS)
        window = load.measure(30)  # long enough for every room's checkpoint
        resident_kib = load.resident_kib()
    what = f"{ROOMS} recorded matches"
    show_pace(bench, what, window, ROOMS)
    bench.show(f"{what}, load", window.cores, "cores")
    bench.show(f"{what}, resident", resident_kib / 1024, "MiB")
    played_seconds = window.counts["tick_lateness_seconds_count"] / RATE
    sent_kb = window.counts["sent_bytes_total"] / 1e3
    bench.show("a match's subscriber, in a second of play", sent_kb / played_seconds, "KB")


MEASUREMENTS: dict[str, Measurement] = {"fleet": fleet}
