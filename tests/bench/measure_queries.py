"""Rays in the swarm."""

from harness import Bench, Measurement, require_agreement


def rays(bench: Bench) -> None:
    path = bench.scene_file("swarm")
    engines = [engine for engine in bench.run("engines", path) if engine in ("ledge", "box2d")]
    figures = bench.in_turns({engine: ["rays", engine, path] for engine in engines})
    require_agreement("mean_fraction", figures, 1e-3)
    for engine, found in figures.items():
        bench.show(f"{engine}, nearest hit of a 500-pixel ray", found["ray_us"], "us")
    if "box2d" in figures:
        ratio = figures["box2d"]["ray_us"] / figures["ledge"]["ray_us"]
        bench.show("rays: ledge's speed over box2d", ratio, "times", at_least=2)


def writes(bench: Bench) -> None:
    found = bench.repeat("writes", bench.scene_file("swarm"))
    bench.show("1,000 alternating writes and rays", found["writes_and_rays_ms"], "ms")
    ticks = found["writes_and_rays_ms"] / found["tick_ms"]
    bench.show("writes and rays, in ticks of swarm", ticks, "ticks", at_most=10)


MEASUREMENTS: dict[str, Measurement] = {"rays": rays, "writes": writes}
