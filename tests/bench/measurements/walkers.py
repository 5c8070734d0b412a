"""1,000 walkers on a tile map, beside as many dynamic bodies there. Units are pixels."""

import random
from functools import partial

from call_scene import CallScene
from harness import Bench, Measurement
from scenes import Json

COLUMNS, ROWS = 256, 128
STOREY_ROWS = 8
TILE = 16

BOX = {"box": [12, 24]}
CAPSULE = {"capsule": [[0, -6], [0, 6]], "radius": 6}
WALKER = {"walker": {"up": [0, -1]}}
# The type, shape, downward speed and other fields of each crowd's members.
CROWDS: dict[str, tuple[str, Json, float, Json]] = {
    "bodies": ("dynamic", BOX, 0, {"fixed_angle": True, "friction": 0}),
    "box_walkers": ("kinematic", BOX, 300, WALKER),
    "capsule_walkers": ("kinematic", CAPSULE, 300, WALKER),
}


def is_solid(column: int, row: int, rng: random.Random) -> bool:
    """Storeys between two walls. A fifth of each floor is gaps, and a few blocks lie about."""
    if column in (0, COLUMNS - 1) or row == ROWS - 1:
        return True
    rows_above_floor = STOREY_ROWS - 1 - row % STOREY_ROWS
    if rows_above_floor == 0:
        return (column // 6 + row) % 5 != 0
    return rows_above_floor == 1 and rng.random() < 0.05


def crowd_scene(name: str) -> Json:
    kind, shape, fall, fields = CROWDS[name]
    rng = random.Random(1)
    scene = CallScene(150, warm_up_ticks=30, gravity=[0, 900], sleep=False)
    rows = ["".join(".#"[is_solid(x, y, rng)] for x in range(COLUMNS)) for y in range(ROWS)]
    scene.add("static", {"tiles": rows, "size": [TILE, TILE]})
    for i in range(1000):
        storey, place = divmod(i, 64)
        x, y = 40 + 62 * place, 50 + STOREY_ROWS * TILE * storey
        scene.add(kind, shape, x, y, vel=[rng.choice((-120, 120)), fall], **fields)
    return scene.json()


def walkers(bench: Bench) -> None:
    paths = {name: bench.scene_file(name, partial(crowd_scene, name)) for name in CROWDS}
    figures = bench.in_turns(
        {name: ["call_ticks", "ledge", path, "1"] for name, path in paths.items()}
    )
    bodies_ms = figures.pop("bodies")["tick_ms"]
    bench.show("1,000 bodies on a tile map, a tick", bodies_ms, "ms")
    for name, found in figures.items():
        label = name.replace("_", " ")
        bench.show(f"1,000 {label}, a tick", found["tick_ms"], "ms")
        bench.show(f"{label} over bodies", found["tick_ms"] / bodies_ms, "times", at_most=2.5)


MEASUREMENTS: dict[str, Measurement] = {"walkers": walkers}
