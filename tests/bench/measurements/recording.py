"""Recording and verifying a match, and a snapshot of the pile."""

import tempfile

from harness import Bench, Measurement


def recording(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as data:
        found = bench.repeat("recording", bench.scene_file("match"), data)
    bench.show("match, recording adds", 100 * (found["recording_ratio"] - 1), "%", at_most=5)
    bench.show("match, verifying over bare ticks", found["verify_ratio"], "times", at_most=1.1)
    bench.show("match, an hour's recording", found["hour_bytes"] / 1e6, "MB")
    bench.show("idle room, an hour's recording", found["idle_hour_bytes"] / 1e6, "MB", at_most=2.5)


def snapshot(bench: Bench) -> None:
    found = bench.repeat("snapshot", bench.scene_file("pile"))
    bench.show("pile, snapshot per body", found["bytes_per_sprite"], "bytes", at_most=300)
    bench.show("pile, making a snapshot", found["write_ms"], "ms", at_most=1)
    bench.show("pile, loading and checking it", found["read_ms"], "ms")


MEASUREMENTS: dict[str, Measurement] = {"recording": recording, "snapshot": snapshot}
