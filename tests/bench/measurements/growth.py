"""How the swarm's cost grows with its size, and with layouts that defeat simple indexes."""

from collections.abc import Callable
from functools import partial

import scenes
from harness import Bench, Measurement

LARGE = 100_000
SPACING = 30  # the swarm has one sprite to a square of this side


def wide() -> scenes.Json:
    scene = scenes.swarm(LARGE)
    for sprite in scene["sprites"]:
        sprite["pos"] = [1000 * coordinate for coordinate in sprite["pos"]]
    return scene


def line(axis: int) -> scenes.Json:
    """The sprites lie along that axis, in no order, and move along it."""
    scene = scenes.swarm(LARGE)
    stretch = LARGE**0.5
    for sprite in scene["sprites"]:
        sprite["pos"][axis] *= stretch
        sprite["pos"][1 - axis] = sprite["vel"][1 - axis] = 0
    return scene


def with_statics() -> scenes.Json:
    """The usual swarm, and a field of static sprites just beyond where it drifts to."""
    scene = scenes.swarm()
    count = len(scene["sprites"])
    start = SPACING * count**0.5 + 400
    for sprite in scenes.swarm(LARGE)["sprites"]:
        x, y = sprite["pos"]
        static = {"id": count + sprite["id"], "type": "static", "pos": [start + x, y]}
        scene["sprites"].append({**sprite, **static, "vel": [0, 0], "spin": 0})
    return scene


# Each with the most that it may cost, in ticks of the usual swarm.
VARIANTS: dict[str, tuple[Callable[[], scenes.Json], float]] = {
    "100000": (partial(scenes.swarm, LARGE), 15),
    "100000-wide": (wide, 15),
    "100000-in-a-row": (partial(line, 0), 15),
    "100000-in-a-column": (partial(line, 1), 15),
    "with-100000-statics": (with_statics, 1.1),
}


def growth(bench: Bench) -> None:
    """The first tick is left out, since it takes in every sprite, static or not."""
    paths = {name: bench.scene_file(f"swarm-{name}", make) for name, (make, _) in VARIANTS.items()}
    paths["usual"] = bench.scene_file("swarm")
    figures = bench.in_turns({name: ["ticks", "ledge", path] for name, path in paths.items()})
    usual_ms = figures["usual"]["later_tick_ms"]
    bench.show("swarm, a tick", usual_ms, "ms")
    for name, (_, most) in VARIANTS.items():
        ratio = figures[name]["later_tick_ms"] / usual_ms
        bench.show(f"swarm-{name} over swarm", ratio, "times", at_most=most)


def million(bench: Bench) -> None:
    path = bench.scene_file("swarm-1000000", lambda: {**scenes.swarm(1_000_000), "ticks": 30})
    found = bench.run("ticks", "ledge", path)
    bench.show("swarm of 1,000,000, a tick", found["later_tick_ms"], "ms")
    bench.show("swarm of 1,000,000, memory per sprite", found["bytes_per_sprite"], "bytes")


MEASUREMENTS: dict[str, Measurement] = {"growth": growth, "million": million}
