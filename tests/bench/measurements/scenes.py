"""The standard scenes, on Ledge and on every peer that the build found."""

from functools import partial

from harness import Bench, Figures, Measurement, require_agreement

# How many times as fast as each peer Ledge is meant to be.
TARGETS: dict[str, dict[str, float]] = {
    "swarm": {"box2d": 6, "box2d-padded": 3.5, "chipmunk": 4},
    "motley": {"box2d": 4, "box2d-padded": 3.5},
    "pile": {"box2d": 1},
    "pyramid": {"box2d": 1},
    "match": {"box2d": 1},
}

# Box2D works in single precision, so a few grazing pairs fall on the other side.
OVERLAP_TOLERANCE = 2e-4


def compare(scene: str, bench: Bench) -> None:
    path = bench.scene_file(scene)
    figures = bench.in_turns(
        {engine: ["ticks", engine, path] for engine in bench.run("engines", path)}
    )
    for engine, found in figures.items():
        bench.show(f"{engine}, a tick", found["tick_ms"], "ms")
    if "overlaps" in figures["ledge"]:
        require_agreement("overlaps", figures, OVERLAP_TOLERANCE)
        bench.show("overlaps a tick, on which all agree", figures["ledge"]["overlaps"], "")
    show_ratios(scene, figures, bench)
    for engine, found in figures.items():
        ours = engine == "ledge"
        if scene == "pile":
            size = found["bytes_per_sprite"]
            bench.show(f"{engine}, memory per body", size, "bytes", at_most=1500 if ours else None)
        if scene == "pyramid":
            top = found["last_sprite_y"]
            bench.show(
                f"{engine}, height of the top box", top, "m", at_least=98.75 if ours else None
            )


def show_ratios(scene: str, figures: dict[str, Figures], bench: Bench) -> None:
    ledge_ms = figures["ledge"]["tick_ms"]
    for peer, found in figures.items():
        if peer == "ledge":
            continue
        label = f"{scene}: ledge's speed over {peer}"
        bench.show(label, found["tick_ms"] / ledge_ms, "times", at_least=TARGETS[scene].get(peer))
        if found["hash_ms"]:
            bench.show(
                f"{label} with no hash", (found["tick_ms"] - found["hash_ms"]) / ledge_ms, "times"
            )


MEASUREMENTS: dict[str, Measurement] = {scene: partial(compare, scene) for scene in TARGETS}
