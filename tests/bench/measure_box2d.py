"""Box2D's own ten benchmarks, on Ledge and, if the build found it, on Box2D."""

import statistics
from collections.abc import Callable

from box2d_scenes import SCENES
from call_scene import CallScene
from harness import Bench, Measurement, require_agreement

MEAN_TARGET = 1.6
WORST_TARGET = 1.0


def compare(make: Callable[[], CallScene], bench: Bench) -> float | None:
    """Returns Ledge's speed over Box2D's, or None in a build without Box2D."""
    name = make.__name__
    path = bench.scene_file(name, lambda: make().json())
    figures = bench.in_turns(
        {engine: ["call_ticks", engine, path] for engine in bench.run("engines", path)}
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


def suite(bench: Bench) -> None:
    print("  Box2D's benchmark scenes, by Erin Catto", flush=True)
    ratios = {
        make.__name__: ratio for make in SCENES if (ratio := compare(make, bench)) is not None
    }
    if not ratios:
        print("  no ratios: CMake did not find Box2D 3.2; see CMAKE_PREFIX_PATH")
        return
    mean = statistics.geometric_mean(ratios.values())
    worst = min(ratios, key=ratios.__getitem__)
    bench.show("speed over box2d, geometric mean", mean, "times", at_least=MEAN_TARGET)
    bench.show(f"speed over box2d, worst: {worst}", ratios[worst], "times", at_least=WORST_TARGET)


MEASUREMENTS: dict[str, Measurement] = {"box2d": suite}
