"""Questions for transcripts: nearly degenerate queries, tangled shapes, and refusals.

Each function is given an empty room.
"""
import bisect
import itertools
import math

from .builder import box, circle, halvings, polar, regular, rod

CORNER = {"tiles": ["#.", "##"], "size": [1, 1]}


def collide(room, a, b, pos, angle=0):
    placed = {"shape": a, "pos": pos, "angle": angle}
    return room.client.call("collide", {"a": placed, "b": {"shape": b}})


def compound(*shapes):
    return {"compound": list(shapes)}


def grazes(room):
    """Rays and sweeps that pass ever nearer to corners and seams."""
    halves = [{"polygon": [[0, 0], [2, 0], [2, 2]]}, {"polygon": [[0, 0], [2, 2], [0, 2]]}]
    posts = [{"rect": [0, 0, 1, 2]}, {"rect": [1, 0, 1, 2]}]
    for shape in CORNER, compound(*halves), compound(*posts):
        room.wall(shape)
        for size in halvings(2, 30):
            for x in size, 1 - size, 1 + size:
                room.attempt("query.ray", from_=[x - 1, -0.5], to=[x + 1, 0.5])
            room.attempt("query.ray", from_=[-1, -size], to=[3, size])
            room.attempt("query.point", point=[1 + size, 1 - size / 2])
            room.attempt("query.sweep", shape=box(0.5), pos=[-1, -0.25 - size], by=[4, 2 * size])
            room.attempt("query.sweep", shape=circle(0.5), pos=[1 - size, -1], by=[size, 1])
            room.attempt("query.sweep", shape=box(0.5), pos=[size - 0.25, -1], by=[0, 2],
                         angle=size)
        room.clear()


def seam_hits(room):
    """Casts that come ever more flatly at a place ever nearer to where two parts meet."""
    left = {"rect": [-1, -1, 1, 1]}
    for bend in 0, 0.012, -0.012, 0.017, -0.017, 0.5:
        room.wall(compound(left, {"rect": [0, -1, 1, 1], "angle": bend}))
        for miss, slope in itertools.product(halvings(13, 21), halvings(0, 10)):
            room.attempt("query.ray", from_=[-0.5, slope / 2 - miss], to=[0.5, -slope / 2 - miss])
            room.attempt("query.sweep", shape=box(0.5), pos=[-0.75, 0.25 + slope / 2 - miss],
                         by=[1, -slope])
        room.clear()


def notches(room):
    for size in halvings(2, 24):
        room.wall({"polygon": [[-1, -1], [1, -1], [1, 1], [size, 1], [0, 0], [-size, 1], [-1, 1]]})
        for depth in 0, *halvings(9, 14):
            room.attempt("query.point", point=[0, depth])
        room.attempt("query.ray", from_=[0, 2], to=[0, -2])
        room.attempt("query.sweep", shape=rod(1, 0.001), pos=[0, 3], angle=math.pi / 2, by=[0, -4])
        room.clear()
        collide(room, box(1), box(2), [0, 1.4], size)
        collide(room, rod(1, 0.25), CORNER, [1.5, 2.2], size)
        collide(room, box(1), compound(box(1), box(1) | {"offset": [1, 0], "angle": size}),
                [0.5, 0.75])
    for count in 6, 12, 24, 48:
        lines = [{"segment": [[k, 0], [k + 1, 0]]} for k in range(count)]
        room.wall(compound({"rect": [-1, 0, 1, 1]}, *lines, {"rect": [count, -1, 1, 1]}))
        room.attempt("query.ray", from_=[-2, 0], to=[count + 2, 0])
        room.attempt("query.overlap", shape={"segment": [[-2, 0], [count + 2, 0]]})
        room.clear()


def slivers(room):
    """Long, thin parts, whose tolerances are far below their lengths."""
    for size in halvings(16, 28):
        collide(room, box(1e4, 1e-4), box(1e4, 1e-4), [0, 1e-4 - size])
        for tilt in size, 0.75 * size:
            collide(room, box(100, 0.01), box(100, 0.01), [1, 0.005], tilt)
            collide(room, rod(100, 0.01), box(100, 0.01), [1, 0.01], tilt)
    # A line in a seam, with ever more parts beside it to look through.
    halves = [{"polygon": [[0, 0], [9, 0], [9, 9]]}, {"polygon": [[0, 0], [9, 9], [0, 9]]}]
    for count, place in itertools.product((1, 700), ([2, 7], [7, 2], [1, 2], [8, 7])):
        others = count * [circle(0.25) | {"offset": place}]
        collide(room, {"segment": [[1, 1], [8, 8]]}, compound(*others, *halves), [0, 0])


def dots(count, radius):
    return compound(*(circle(radius) | {"offset": polar(math.sqrt(k), 2.4 * k)}
                      for k in range(count)))


def tangles(room):
    """Shapes whose shortest way apart takes more pieces, or more work, than is allowed."""
    for count in 8, 16, 24, 40, 60, 90:
        collide(room, dots(count, 0.5), dots(count, 0.6), [0.25, 0.125], 1)
    for corners in 30, 120, 400:
        disc = {"polygon": regular(corners, 1)}
        collide(room, disc, dots(12, 0.25), [0.25, 0.125])
    collide(room, compound(box(900), circle(1)), dots(9, 0.25), [1, 1])
    collide(room, dots(9, 0.25), compound(box(900), box(800)), [1, 1])
    collide(room, circle(0.5), compound(*(box(1) | {"offset": polar(0.9, k * math.pi / 2)}
                                          for k in range(4))), [0, 0])


def hard_tangles(room):
    """Each takes a little more work than the last, so that every budget runs out somewhere."""
    def mesh(side):
        return {"tiles": ["#." * side, ".#" * side] * side, "size": [1, 1]}
    for side in range(2, 40):
        collide(room, mesh(side), mesh(side + 3), [2.25, 3.5], 0.125)
        collide(room, dots(4 * side, 0.25), mesh(side), [side, side])
        collide(room, {"chain": [polar(k % 2 * side, k) for k in range(8 * side)]}, mesh(side),
                [side, side])


def budgets(room):
    """Bisects for the number of harmless parts at which the search for an MTV runs out of work."""
    slot = {"tiles": 60 * [6 * "#." + "." + 6 * ".#"], "size": [1, 1], "offset": [-12.5, -30]}
    slant = {"segment": [[-20, -20], [20, 20]]}
    rails = compound(*(60 * [slant | {"offset": [1, 0]}]))
    pillars = compound(*(60 * [{"capsule": [[-20, -20], [20, 20]], "radius": 0.1}]))
    for harmless, other in (box(0.5, 50), slot), (slant | {"offset": [-1, 0]}, rails), (
            rod(1, 0.1) | {"offset": [5, -5]}, pillars):
        for copies in 1, 4, 12:
            def runs_out(count):
                a = compound(*(count * [harmless]), circle(1) | {"offset": [40, 40.01]})
                b = compound(*(copies * [other]), circle(1) | {"offset": [40, 42]})
                return "'approx': True" in repr(collide(room, a, b, [0, 0]))
            bisect.bisect_left(range(1000), True, key=runs_out)


def refusals(room):
    """Shapes at and past the limits, and calls that must be undone after their first edits."""
    square = [[0, 0], [1, 0], [1, 1], [0, 1]]
    nested = circle(1)
    for _ in range(5):
        nested = compound(nested)
    shapes = [
        *({"polygon": points} for points in (
            [[0, 0], [2, 2], [2, 0], [0, 1]], [[0, 0], [4, 0], [4, 4], [2, 0], [0, 4]],
            [[0, 4], [2, 0], [4, 4], [4, 0], [0, 0]], [[0, 0], [2, 0], [1, 0], [1, 1]],
            [[0, 0], [1, 1], [2, 0], [2, 2], [1, 1], [0, 2]], [[0, 0], [1, 0], [2, 0]],
            [[0.5, 0], *square[1:], [0, 0]], square[:2], 3 * [[1, 1]], [*square, [2e9, 0]],
            [[0, 0], [9, 1], [9, 2], [1, 1], [8, 1.25], [0, 3]], regular(5, 1)[::2] + [[-1, 1]])),
        *({"polygon": [*square, [size, -size / 2]]} for size in halvings(40, 48)),
        *(circle(5e-5 * (1 - size)) for size in halvings(27, 34)),
        circle(1e6), box(1e-5, 1), box(1, 1e-5), box(2e6), rod(0, 0), rod(0, 1), rod(1, 1e-6),
        {"rect": [2e9, 0, 1, 1]}, {"segment": [[1, 1], [1, 1]]}, {"segment": square},
        {"chain": square[:1]}, {"chain": square[:2], "loop": True}, {"chain": 4097 * [[0, 0]]},
        {"tiles": [], "size": [1, 1]}, {"tiles": [".."], "size": [1, 1]},
        {"tiles": ["#"], "size": [1e-5, 1]}, {"tiles": ["###"], "size": [1e6, 1]},
        {"tiles": 1025 * ["#" * 1024], "size": [1, 1]}, compound(), nested,
        compound(*1025 * [circle(1)]), compound(circle(1e-6)),
        compound(circle(1) | {"offset": [2e9, 0]}), compound(circle(1) | {"angle": 2e9}),
        compound({"polygon": [[0, 0], [2, 2], [2, 0], [0, 1]]})]
    for shape in shapes:
        room.attempt("sprite.set", sprites=[{"id": 9, "shape": shape}])
        room.attempt("query.ray", from_=[-3, -1], to=[3, 1.5])
        room.attempt("clock.get")
    first, second = room.body(CORNER, 5, 5), room.body(compound(circle(1), box(1)), 9, 5)
    room.join("distance", first, second)
    room.call("subscribe", topic="contacts", packed=True)
    room.step(1)
    for method, args in [
            ("sprite.set", {"sprites": [{"id": first, "pos": [0, 0]}, {"id": second, "to": [1, 1]},
                                        {"id": 7, "shape": circle(1)}, {"id": 8}]}),
            ("joint.set", {"joints": [{"id": 1, "length": 2}, {"id": 2, "kind": "weld", "a": first,
                                                               "b": second}, {"id": 3}]}),
            ("sprite.set", {"sprites": [{"id": first, "shape": CORNER, "pos": [8, 4]},
                                        {"id": second, "shape": compound(circle(1), box(1))}]}),
            ("sprite.set", {"sprites": [{"id": first, "pos": [8, 4.25]}]}),
            ("sprite.remove", {"ids": [first]})]:
        room.attempt(method, **args)
        room.call("subscribe", topic="contacts", packed=True, as_="fresh")
        room.call("room.snapshot")
        room.step(2)


PROBES = [grazes, seam_hits, notches, slivers, tangles, refusals]
HEAVY_PROBES = [budgets, hard_tangles]
