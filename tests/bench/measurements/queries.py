"""Rays in the swarm."""

from pathlib import Path

from harness import Bench, Measurement, require_agreement


def rays(bench: Bench) -> None:
    path = bench.scene_file("swarm")
    engines = [engine for engine in bench.run("engines", path) if engine in ("ledge", "box2d")]
    runs: dict[str, list[str | Path]] = {engine: ["rays", engine, path] for engine in engines}
    figures = bench.in_turns({**runs, "ledge in bulk": ["bulk_rays", "ledge", path]})
    require_agreement("mean_fraction", figures, 1e-3)
    for engine, found in figures.items():
        bench.show(f"{engine}, nearest hit of a 500-pixel ray", found["ray_us"], "us")
    if "box2d" in figures:
        single, bulk = (figures["box2d"]["ray_us"] / figures[name]["ray_us"]
                        for name in ("ledge", "ledge in bulk"))
        bench.show("single rays: ledge's speed over box2d", single, "times")
        bench.show("rays in bulk: ledge's speed over box2d", bulk, "times", at_least=2.5)


def writes(bench: Bench) -> None:
    found = bench.repeat("writes", bench.scene_file("swarm"))
    bench.show("1,000 alternating writes and rays", found["writes_and_rays_ms"], "ms")
    ticks = found["writes_and_rays_ms"] / found["tick_ms"]
    bench.show("writes and rays, in ticks of swarm", ticks, "ticks", at_most=10)


MEASUREMENTS: dict[str, Measurement] = {"rays": rays, "writes": writes}
