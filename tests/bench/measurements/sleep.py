"""The pile, left to fall asleep."""

from harness import Bench, Measurement


def sleep(bench: Bench) -> None:
    found = bench.repeat("sleep", bench.scene_file("pile"))
    bench.show("pile, time to fall asleep", found["settling_s"], "s")
    bench.show("pile, bodies that never did", found["still_awake"], "", at_most=0)
    bench.show("pile, a tick until then", found["awake_ms"], "ms")
    bench.show("pile, a tick asleep", found["asleep_ms"], "ms")
    bench.show("asleep over awake", 100 * found["asleep_ms"] / found["awake_ms"], "%", at_most=5)


MEASUREMENTS: dict[str, Measurement] = {"sleep": sleep}
