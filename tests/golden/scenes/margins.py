"""Questions that straddle the margins and caps of the geometry. Each is given an empty room."""
import itertools
import math
import random

from .builder import box, circle, polar, regular
from .probes import collide, compound, dots


def steps(first, last, per_halving=4):
    """Numbers from 2^-first down to 2^-last, in even ratios."""
    return [2 ** (-k / per_halving) for k in range(first * per_halving, last * per_halving + 1)]


def splayed_capsules(room):
    """Two capsules in an ever narrower V, until they meet in two points rather than one."""
    for slope in steps(18, 22):
        upper, lower = ({"capsule": [[0, 0], [1, y]], "radius": 0.25} for y in (slope, -slope))
        collide(room, upper, lower, [0, 0.4])


def nearly_level_seams(room):
    """The way out of a seam ties with the crossing of its two nearly parallel tops."""
    diamond = {"polygon": regular(4, 0.05)}
    for tilt, x, sign in itertools.product(steps(39, 41, 2), (4e-5, -4e-5, 1e-5), (1, -1)):
        right = {"rect": [-0.01, -1, 1.01, 1], "angle": sign * tilt}
        collide(room, diamond, compound({"rect": [-1, -1, 1.01, 1]}, right), [x, -0.25])


def many_exits(room):
    """At the middle of a many-sided polygon, every side offers a way out that is as short."""
    for corners in 200, 400, 600, 900:
        lid = box(0.5) | {"offset": [-0.3, -0.95]}
        collide(room, circle(0.1), compound({"polygon": regular(corners, 1)}, lid), [0, 0])


def too_many_exits(room):
    """The same, with more ways out than the search keeps."""
    lid = box(0.1) | {"offset": [0, -1]}
    collide(room, box(1e-3), compound({"polygon": regular(1200, 1)}, lid), [0, 0])


def coarse_and_fine(room):
    """Which shape's parts are gone through first decides which contact points are seen."""
    for ratio in 100, 180, 360, 700:
        slabs = compound(*(box(ratio) | {"offset": [side * ratio / 2, 0]} for side in (-1, 1)))
        collide(room, dots(200, 0.5), slabs, [0, ratio / 2 - 10], 0.5)


def lines_in_seams(room):
    """One line runs in a seam, after thousands that only lie on the surface."""
    for count, side in itertools.product((3000, 4000), (1, -1)):
        layers = [{"rect": [0, y, 9, 1]} for y in (-1, 0)]
        on_top = {"chain": [[k % 2, side] for k in range(count)]}
        lines = compound(on_top, {"segment": [[0, 0], [1, 0]]})
        for copies in 1, 2:
            collide(room, lines, compound(*copies * layers), [1, 0])
        room.wall(compound(*layers))
        room.attempt("query.sweep", shape=lines, pos=[-2, 0], by=[4, 0])
        room.clear()


def lines_along_lines(room):
    """The same, with lines on both shapes, which triples the number that are traced."""
    layers = [{"rect": [0, y, 9, 1]} for y in (-1, 0)]
    room.wall(compound(*layers, *2 * [{"segment": [[0, -1], [9, -1]]}]))
    lines = compound({"chain": [[k % 2, -1] for k in range(1500)]}, {"segment": [[0, 0], [1, 0]]})
    room.attempt("query.sweep", shape=lines, pos=[-2, 0], by=[4, 0])


def cocircular_corners(room):
    """Stars whose inner corners lie ever nearer to one circle. Their pieces show in their mass."""
    for seed, miss in itertools.product(range(40), steps(28, 30, 1)):
        rng = random.Random(seed)
        angles = [0, *sorted(rng.uniform(0.2, 2.4) for _ in range(3)), 2.6]
        star = [point for angle, following in zip(angles, angles[1:] + [angles[0] + math.tau])
                for point in (polar(1 + rng.uniform(-miss, miss), angle),
                              polar(rng.uniform(1.1, 3), (angle + following) / 2))]
        room.body({"polygon": star}, mask=0, spin=1)
    room.step(1)
    room.call("sprite.get")


def many_flips(room):
    """Two facing arcs, crowded at opposite ends, whose first triangles are far from Delaunay."""
    arc = [[x, (x - 50) ** 2 / 1000] for x in ((k / 600) ** 2 * 100 for k in range(600))]
    outline = [*([x, -y] for x, y in arc), *([100 - x, y + 20] for x, y in arc)]
    room.body({"polygon": outline}, mask=0, spin=1)
    room.step(1)
    room.call("sprite.get")


def wide_swings(room):
    """A part far from its pivot swings round to the other side, and passes a concave shape."""
    room.call("subscribe", topic="contacts")
    room.wall(dots(2, 0.25), *polar(10, 2.8))
    room.add({"rect": [9, -1, 2, 2]}, spin=186)
    room.step(1)


def distant_parts(room):
    """A fan hits a dot with its last blade. Were its swing taken to reach any farther, it would
    first run out of work on the thousands of parts beyond."""
    room.call("subscribe", topic="contacts")
    beyond = {"chain": [[320 + k % 2 * 200, 0] for k in range(4000)]}
    room.wall(compound(beyond, circle(1) | {"offset": polar(103, 2.5)}))
    blades = {"chain": [[k % 2 * 100, 0] for k in range(4000)]}
    room.add(compound(blades, {"segment": [[0, 0], [103, 0]]}), spin=180)
    room.step(1)


def drifting_bounces(room):
    """Each ball drifts off a post, keeping its manifold, then glances off it within one tick."""
    room.call("subscribe", topic="contacts")
    balls = []
    for k in range(12):
        room.wall(circle(1), 9 * k, -1)
        balls.append(room.body(circle(1), 9 * k, 1.036, vel=[0, 0.3 * k], gravity_scale=0))
    room.step(1)
    room.set(*({"id": ball, "vel": [40, -10]} for ball in balls))
    room.step(2)


PROBES = [splayed_capsules, nearly_level_seams, many_exits, too_many_exits, coarse_and_fine,
          lines_in_seams, lines_along_lines, cocircular_corners, many_flips, wide_swings,
          distant_parts, drifting_bounces]
