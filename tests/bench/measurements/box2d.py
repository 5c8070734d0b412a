"""Box2D's own ten benchmarks, on Ledge and, if the build found it, on Box2D."""

import statistics
from collections.abc import Callable
from functools import partial

from box2d_scenes import SCENES
from call_scene import CallScene
from harness import Bench, Measurement, require_agreement

# By the number of threads.
MEAN_TARGETS = {1: 1.6, 2: 1.25}
WORST_TARGETS = {1: 1.0, 2: 0.8}


def compare(make: Callable[[], CallScene], threads: int, bench: Bench) -> float | None:
    """Returns Ledge's speed over Box2D's, or None in a build without Box2D."""
    name = make.__name__
    path = bench.scene_file(name, lambda: make().json())
    figures = bench.in_turns(
        {name: ["call_ticks", name, path, str(threads)] for name in bench.run("engines", path)}
    )
    require_agreement("bodies", figures, 0)
    for engine, found in figures.items():
        bench.show(f"{name}: {engine}, a tick", found["tick_ms"], "ms")
        bench.show(f"{name}: {engine}, mean height at the end", found["mean_y"], "m")
    if "box2d" not in figures:
        return None
    ratio = figures["box2d"]["tick_ms"] / figures["ledge"]["tick_ms"]
    bench.show(f"{name}: ledge's speed over box2d", ratio, "times")
    return ratio


def suite(threads: int, bench: Bench) -> None:
    print("  Box2D's benchmark scenes, by Erin Catto", flush=True)
    found = {make.__name__: compare(make, threads, bench) for make in SCENES}
    ratios = {name: ratio for name, ratio in found.items() if ratio is not None}
    if not ratios:
        print("  no ratios: CMake did not find Box2D 3.2; see CMAKE_PREFIX_PATH")
        return
    mean = statistics.geometric_mean(ratios.values())
    worst = min(ratios, key=ratios.__getitem__)
    bench.show("speed over box2d, geometric mean", mean, "times", at_least=MEAN_TARGETS[threads])
    least = WORST_TARGETS[threads]
    bench.show(f"speed over box2d, worst: {worst}", ratios[worst], "times", at_least=least)


MEASUREMENTS: dict[str, Measurement] = {
    "box2d": partial(suite, 1),
    "box2d-two-threads": partial(suite, 2),
}
