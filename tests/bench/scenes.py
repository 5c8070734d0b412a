#!/usr/bin/python3
"""The benchmark scenes, as JSON: `scenes.py NAME [COUNT] > scene.json`.

A scene is {"room": arguments of room.create, "sprites": argument of sprite.set,
"ticks": how many to time}. Every engine under comparison gets the same scene.
"""
import json
import math
import random
import sys
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def shape(rng: random.Random, radius: float) -> Json:
    """A quarter circles, a quarter boxes, half convex polygons of 3 to 8 corners."""
    pick = rng.random()
    if pick < 0.25:
        return {"circle": round(radius, 4)}
    if pick < 0.5:
        return {"box": [round(radius * rng.uniform(1.0, 1.6), 4) for _ in range(2)]}
    corners = rng.randint(3, 8)
    turns = [(i + rng.uniform(-0.2, 0.2)) * math.tau / corners for i in range(corners)]
    return {
        "polygon": [[round(radius * math.cos(t), 4), round(radius * math.sin(t), 4)] for t in turns]
    }


def drifters(count: int, radius_of: Callable[[random.Random], float]) -> Json:
    rng = random.Random(1)
    side = 30 * math.sqrt(count)
    sprites = [
        {
            "id": i + 1,
            "type": "kinematic",
            "shape": shape(rng, radius_of(rng)),
            "pos": [round(rng.uniform(0, side), 3), round(rng.uniform(0, side), 3)],
            "angle": round(rng.uniform(-3, 3), 3),
            "vel": [round(rng.uniform(-60, 60), 3), round(rng.uniform(-60, 60), 3)],
            "spin": round(rng.uniform(-2, 2), 3),
        }
        for i in range(count)
    ]
    return {"room": {}, "sprites": sprites, "ticks": 300}


def swarm(count: int = 10_000) -> Json:
    """Kinematic sprites of like size, in pixels: every contact and MTV, every tick."""
    return drifters(count, lambda rng: rng.uniform(6, 14))


def motley(count: int = 10_000) -> Json:
    """The swarm with radii from 1 to 300 pixels, which defeats a single-size grid."""
    return drifters(
        count,
        lambda rng: rng.uniform(100, 300) if rng.random() < 0.002 else 2 ** rng.uniform(0, 4.5),
    )


def slab(number: int, x: float, y: float, width: float, height: float) -> Json:
    return {"id": number, "type": "static", "shape": {"box": [width, height]}, "pos": [x, y]}


def pile(count: int = 4_000) -> Json:
    """Mixed dynamic bodies, in metres, dropped into a bin. Nothing sleeps."""
    rng = random.Random(2)
    columns = round(math.sqrt(count * 2.5))
    width, height = columns * 1.2, (count // columns + 2) * 1.2
    sprites = [
        slab(1, width / 2, -1, width + 4, 2),
        slab(2, -1, height, 2, 2 * height),
        slab(3, width + 1, height, 2, 2 * height),
    ]
    sprites += [
        {
            "id": i + 4,
            "type": "dynamic",
            "shape": shape(rng, rng.uniform(0.35, 0.5)),
            "friction": 0.6,
            "pos": [
                round(0.6 + 1.2 * (i % columns) + rng.uniform(-0.03, 0.03), 3),
                round(0.7 + 1.2 * (i // columns), 3),
            ],
        }
        for i in range(count)
    ]
    return {"room": {"gravity": [0, -10], "sleep": False}, "sprites": sprites, "ticks": 600}


def pyramid(count: int = 5_050) -> Json:
    """Unit boxes stacked in a triangle, which must still stand at the end. Nothing sleeps."""
    base = int((math.sqrt(8 * count + 1) - 1) / 2)
    spots = [
        (column + row / 2 - base / 2, row + 0.5)
        for row in range(base)
        for column in range(base - row)
    ]
    sprites = [slab(1, 0, -1, 2 * base, 2)]
    sprites += [
        {
            "id": i + 2,
            "type": "dynamic",
            "shape": {"box": [1, 1]},
            "friction": 0.6,
            "pos": list(spot),
        }
        for i, spot in enumerate(spots)
    ]
    return {"room": {"gravity": [0, -10], "sleep": False}, "sprites": sprites, "ticks": 600}


def match(count: int = 100) -> Json:
    """One small game room: the pile at the size of a match. Servers run hundreds."""
    return pile(count)


SCENES: dict[str, Callable[..., Json]] = {
    scene.__name__: scene for scene in (swarm, motley, pile, pyramid, match)
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in SCENES:
        sys.exit(f"usage: scenes.py {{{'|'.join(SCENES)}}} [COUNT]")
    json.dump(SCENES[sys.argv[1]](*map(int, sys.argv[2:3])), sys.stdout)
