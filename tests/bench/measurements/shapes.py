"""Large shapes: a tile map and a concave outline."""

import json
import math
import random
import tempfile

from harness import Bench, Measurement

OUTLINE_POINTS = 1204


def tiles(bench: Bench) -> None:
    figures = bench.in_turns({"small": ["tiles", "64"], "large": ["tiles", "1024"]})
    small, large = figures["small"], figures["large"]
    bench.show("1,024 x 1,024 tiles, loading", large["load_ms"], "ms", at_most=100)
    bench.show("1,024 x 1,024 tiles, memory", large["bytes"] / 2**20, "MiB", at_most=64)
    bench.show("1,000 sprites on 64 x 64 tiles, a tick", small["tick_ms"], "ms")
    bench.show("1,000 sprites on 1,024 x 1,024 tiles, a tick", large["tick_ms"], "ms")
    bench.show("large map over small map", large["tick_ms"] / small["tick_ms"], "times", at_most=2)
    bench.show("1,024 x 1,024 tiles, changing one", large["edit_us"], "us", at_most=50)
    bench.show("1,024 x 1,024 tiles, the first change", large["first_edit_us"], "us")
    bench.show("1,000 sprites on the edited map, a tick", large["edited_tick_ms"], "ms")


def island() -> list[list[float]]:
    """An outline with deep bays and a ragged shore."""
    rng = random.Random(3)
    turns = [math.tau * i / OUTLINE_POINTS for i in range(OUTLINE_POINTS)]
    radii = [300 + 150 * math.sin(9 * turn) + rng.uniform(-10, 10) for turn in turns]
    return [[r * math.cos(turn), r * math.sin(turn)] for r, turn in zip(radii, turns)]


def outline(bench: Bench) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(json.dumps(island()), file=file, flush=True)
        load_ms = bench.repeat("outline", file.name)["load_ms"]
    bench.show(f"outline of {OUTLINE_POINTS:,} points, loading", load_ms, "ms", at_most=20)


MEASUREMENTS: dict[str, Measurement] = {"tiles": tiles, "outline": outline}
