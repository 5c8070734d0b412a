"""Scenes and questions that cross the thresholds of rules 2, by the method of thresholds.py."""
import itertools
import math
import random
import struct

from ..builder import Builder, box, circle, halvings, polar, regular, rod
from ..margins import steps
from ..probes import compound
from ..random_worlds import JOINT_KINDS
from ..work import at, first_true

NO_GRAVITY = 0, 0


def presses(client):
    """Forces, weights, pushers and motors press bodies against thin solids."""
    room = Builder(client, "presses")
    solids = [{"segment": [[-4, 0], [4, 0]]}, at(box(8, 0.02), 0, -0.01),
              {"chain": [[-4, 1], [0, 0], [4, 1]]}]
    for solid, shape in itertools.product(solids, (box(1), circle(0.5), rod(1, 0.5))):
        floors = [room.wall(compound(solid), 10 * k, 0) for k in range(4)]
        pressed = [room.body(shape, 10 * k + 0.1, 0.7, angle=0.1) for k in range(4)]
        room.call("timer.set", name="press", every=1,
                  calls=[["sprite.push", {"id": pressed[0], "force": [300, -3e4]}]])
        room.body(box(2), 10, 2.4, density=1e5, vel=[0, -9])
        room.add(box(2), 20, 2.4, vel=[0, -12])
        room.join("prismatic", floors[3], pressed[3], axis=[0, 1], collide=True,
                  motor={"speed": -30, "max": 1e7})
        room.run(14).clear()
    return room


def cradles(client):
    """Blows of every speed pass along rows of every restitution."""
    room = Builder(client, "cradles", gravity=NO_GRAVITY)
    rows = [*((2, size) for size in steps(0, 4, 2)), *((speed, 0.5) for speed in halvings(-11, -3))]
    for row, (speed, restitution) in enumerate(rows):
        for k in range(6):
            room.body(circle(0.5), k, 3 * row, restitution=restitution, vel=[speed * (k == 0), 0])
    room.run(4).clear()
    for count in 6, 12, 20:
        room.body(circle(4), 0, 0, restitution=1)
        for k in range(count):
            angle = math.tau * k / count
            room.body(circle(0.5), *polar(4.5, angle), vel=polar(-1 - k / 9, angle))
        room.run(2).clear()
    for k in range(120):  # more blows than a tick passes on
        room.body(circle(0.5), k, 0, restitution=1, vel=[(60 - k) / 64, 0])
    return room.run(2)


def near_ties(client):
    """A ball meets two at almost one moment, or closes on a floor by almost nothing."""
    room = Builder(client, "near_ties", gravity=NO_GRAVITY)
    for size in halvings(16, 24):
        room.body(circle(0.5), 0, 0, vel=[120, 0], restitution=1)
        room.body(circle(0.5), 2, 0.6)
        room.body(circle(0.5), 2 + size, -0.6)
        room.wall({"rect": [18, -1, 9, 1]})
        room.body(circle(0.5), 20, 0.5, vel=[8, -8 * size], restitution=1, friction=0)
        room.run(3).clear()
    return room


def pens(client):
    """Ever more fast polygons in a pen, until their paths come in stages and work runs out."""
    rng, room = random.Random(1), Builder(client, "pens", gravity=NO_GRAVITY)
    for count, speed in (12, 900), (24, 900), (48, 300), (48, 2000), (40, 9000):
        room.wall({"chain": regular(12, 12), "loop": True})
        for k in range(count):
            room.body({"polygon": regular(3 + k % 9, 0.5)}, k % 7 * 2 - 6, k // 7 * 2 - 6,
                      vel=polar(speed, rng.uniform(0, 7)), spin=rng.uniform(-40, 40), restitution=1)
        room.run(1).clear()
    # Work runs out far from any wall, and then on rails, which are searched after each bounce.
    loops = [{"chain": regular(64, radius), "loop": True} for radius in (20, 40, 80)]
    rails = [{"polygon": [[-20, -0.0499], [20, -0.0499], *(
        polar(19, -math.pi * k / (corners - 1)) for k in range(1, corners - 1))]}
        for corners in (6, 12)]
    for wall in loops + rails:
        room.wall(wall)
        for k in range(100):
            room.body(circle(0.05), k / 9 - 5.5, 0, vel=[(k * 37 % 101 - 50) * 6, 0], restitution=1)
        room.run(1).clear()
    return room


def ploughs(client):
    """A block has used up its bounces, and meets gravel of every weight."""
    room = Builder(client, "ploughs", gravity=NO_GRAVITY)
    for row, density in enumerate(halvings(-5, 2)):
        room.body(box(2), -2, 9 * row, vel=[900, 0])
        for k in range(24):
            room.body(circle(0.04), k / 2, 9 * row + (k * 7 % 24 - 11.5) / 12.5, density=density,
                      layer=2, mask=1)
    return room.run(2)


def nets(client):
    """Enough joints of each kind to fill lanes, and a hub with more than there are colours."""
    rng, room, side = random.Random(2), Builder(client, "nets"), 12
    room.floor()
    knots = {(x, y): (room.wall if y == side else room.body)(box(0.4), x, y + 0.5)
             for x in range(side) for y in range(side + 1)}
    for (x, y), knot in knots.items():
        for other in sorted({(x + 1, y), (x, y + 1)} & knots.keys()) if y < side else ():
            kind = JOINT_KINDS[(x + 2 * y) % 5]
            extras = {"spring": {"hz": 4, "damping": 0.5}, "break": {"force": 25}} | (
                {} if kind == "weld" else {"limits": [0, 1], "motor": {"speed": 1, "max": 2}})
            room.pin(kind, knot, knots[other], x + 0.25, y + 0.75,
                     **{name: value for name, value in extras.items() if rng.random() < 0.25})
    hub = room.body(box(24, 1), 40, 0.5)
    for k in range(40):
        room.join("distance", hub, room.body(box(0.5), 28.5 + 0.59 * k, 1.25), collide=True)
    room.body(circle(1), -3, 4, vel=[40, 0], density=9)
    return room.run(30)


def heaps(client):
    """Bodies that calls put inside one another, alone and with a joint, a field or a pusher."""
    rng, room = random.Random(3), Builder(client, "heaps")
    room.floor()
    for x in 0, 20, 40, 60:
        for k in range(9):
            last = room.body([box(1), circle(0.5)][k % 2], x + rng.random() / 4, 0.5 + k / 16)
        if x == 20:
            room.join("distance", last, last - 1)
    room.wall(box(4), 40, 2, sensor=True, field={"pull": 5})
    room.add(box(1), 59, 0.5, vel=[1, 0])
    return room.run(50)


def floats(client):
    """Many-sided bodies in many-sided fluids, and currents with next to no drag."""
    room = Builder(client, "floats")
    for k, (body, fluid) in enumerate([(48, 4), (100, 4), (60, 90), (60, 400)]):
        room.wall({"polygon": regular(fluid, 1)}, 9 * k, 0, sensor=True, field={"buoyancy": 2})
        room.body({"polygon": regular(body, 1.001)}, 9 * k, 0.001, angle=0.01)
    for k, drag in enumerate(halvings(57, 63)):
        room.wall(box(1), 9 * k, 9, sensor=True, field={"drag": drag, "flow": [1e9, 0]})
        room.body(circle(0.01), 9 * k, 9)
    return room.run(4)


def edited_floors(client):
    """The cells under resting bodies change, in maps that stand, have just been moved, or fall."""
    room = Builder(client, "edited_floors")
    ground = room.wall({"tiles": 2 * ["#" * 12] + ["." * 12], "size": [1, 1]}, 0, -2)
    room.body(box(3, 1), 2.5, 0.5)
    room.add(box(1), 6.5, 0.5, walker={"up": [0, 1], "gravity": True}, mask=2)
    raft = room.body({"tiles": ["###", "#.#"], "size": [0.5, 0.5]}, 9, 0)
    room.run(5)
    for cells in [[2, 1, "."]], [[2, 1, "#"]], [[4, 2, "#"], [2, 1, "."]], [[1, 1, "x"]], []:
        room.call("tiles.set", id=ground, cells=cells)
        room.run(3)
    room.call("tiles.set", id=raft, cells=[[1, 1, "#"], [0, 0, "."]])
    room.run(45)
    for moved in ground, raft, ground + 1:
        x, y = room.get(moved)["pos"]
        room.set({"id": moved, "pos": [x + 0.01, y]})
        room.call("tiles.set", id=ground, cells=[[10, 1, "#."[moved % 2]], [3, 1, "."]])
        room.run(3)
    room.set({"id": ground, "shape": {"tiles": ["#" * 12, ".#" * 6], "size": [1, 1]}})
    return room.run(3)


def large_pile(room):
    """Large enough for a server to share its ticks among threads."""
    room.floor()
    for row, k in itertools.product(range(12), range(200)):
        body = room.body([box(1), circle(0.5)][k % 3 == 0], k - 100 + row % 2 / 4, row + 0.5)
        if k % 2:
            room.pin("revolute", body - 1, body, k - 100.5, row + 0.5)
    for k in range(6000):
        room.add(circle(1), k % 100 * 3, 50 + k // 100 * 3, vel=[k * 37 % 101 - 50, k % 7 * 9])
    for _ in range(4):
        room.step(5)


def welds(room):
    """Corners that all but repeat or touch, and a line that is retraced ever more often."""
    for size in halvings(17, 23):
        for outline in ([[0, 0], [1, 0], [1 - size, -size], [1, 1], [0, 1]],
                        [[0, 0], [1, 0], [1, 1], [0.5, -size], [0, 1]]):
            room.attempt("sprite.set", sprites=[{"id": 1, "shape": {"polygon": outline}}])
            room.attempt("query.ray", from_=[0.5, -1], to=[0.6, 1])
    for count in 110, 150:
        spike = [*([k, 0] for k in range(2, count)), *count // 2 * [[1, 0], [count, 0]]]
        room.attempt("sprite.set", sprites=[
            {"id": 1, "shape": {"polygon": [[1, 1], [0, 1], [0, 0], [1, 0], *spike, [1, 0]]}}])


def cells_touched(room):
    """Which cell a hit names, when its point is near a cell's side or far from any."""
    rng = random.Random(4)
    room.wall({"tiles": 4 * ["####"], "size": [1, 1]})
    for size, sign in itertools.product(halvings(7, 13), (1, -1)):
        room.call("query.overlap", shape=circle(3), pos=[2.5, 5 + sign * size])
    room.clear()
    room.wall({"tiles": ["".join(rng.choices("#.", (1, 6), k=12)) for _ in range(12)],
               "size": [1, 1]})
    for _ in range(60):
        room.call("query.overlap", shape=rng.choice([circle(2), circle(5), box(9, 3)]),
                  pos=[rng.uniform(0, 12), rng.uniform(0, 12)], angle=rng.random())
    room.clear()
    room.wall({"tiles": ["#"], "size": [1, 1]})
    for depth in 3, 6, 12, 24, 48, 96:
        room.call("query.overlap", shape=circle(100), pos=[0.5, 101 - depth])
    room.clear()
    room.wall({"tiles": ["#", "...#", ".", ".", ".#"], "size": [100, 1]})
    room.call("query.overlap", shape={"rect": [189.5, -1.2, 1, 20]})


def edited_tile_work(room):
    """As tile_work, in a map whose edits have left tall boxes to be joined again."""
    comb = room.wall({"tiles": 60 * ["#." * 20], "size": [1, 1]})
    room.call("tiles.set", id=comb, cells=[[38, 0, "."]])

    def runs_out(count):
        lines = count * [{"segment": [[0, 60], [40, 60]]}]
        shape = compound(*lines, at(circle(0.25), 0.1, 30))
        return room.call("query.overlap", shape=shape)["hits"][0].get("approx", False)

    count = first_true(room, runs_out, 1000)
    runs_out(count - 1)
    runs_out(count)


def ray_batches(room):
    """More rays than one batch holds, at equally near sprites and at ones that are passed over."""
    for fields in {"layer": 0}, {}, {}, {"sensor": True}:
        room.add(box(2), **fields)
    room.wall({"tiles": ["#.#", ".##"], "size": [1, 1]}, 2, -1)
    rays = b"".join(struct.pack("<4f", *polar(9, k), *polar(k % 3, 2 * k)) for k in range(150))
    room.step(2)
    for filters in {}, {"ignore": [2]}, {"tick": 1}, {"mask": 2}:
        room.call("query.rays", packed=rays, **filters)


def refused_fields(room):
    """Values of the new fields that are out of range, and edits that must be undone."""
    tiles = room.wall({"tiles": ["##"], "size": [1, 1]})
    pool = room.wall(box(9), sensor=True, field={"drag": 1})
    room.body(box(1), 0, 3)
    for shape in [box(1) | {"radius": 1e-6}, box(1e6) | {"radius": 9}, circle(2e6),
                  {"polygon": [[0, 0], [4, 0], [1, 1], [0, 4]], "radius": 1},
                  {"polygon": [[0, 0], [1, 1], [2, 2], [2, 0], [1, 1], [0, 2]]},
                  {"polygon": [[0, 0], [1, 0], [1, 1], [1, 0], [0, 0], [0, 1]]}]:
        room.attempt("sprite.set", sprites=[{"id": 9, "shape": shape}])
    for cells in [[2, 0, "#"]], [[0, 0, "."], [1, 0, "."]]:
        room.attempt("tiles.set", id=tiles, cells=cells)
        room.step(1)
    for field in {"drag": 1}, {"drag": 2}, {"drag": 2, "flow": [1, 0]}, {"drag": 2, "buoyancy": 1}:
        room.attempt("sprite.set", sprites=[{"id": pool, "field": False}, {"id": 99}])
        room.set({"id": pool, "field": field})
        room.step(1)
    room.go_on()


def argument_limits(room):
    for ticks in 3000, 4000:
        room.attempt("query.predict", ticks=ticks)
    for hz in 0.75e-6, 1.5e-6:
        room.attempt("timer.set", name="slow", hz=hz)


SCENES = [presses, cradles, near_ties, pens, ploughs, nets, heaps, floats, edited_floors]
PROBES = [welds, cells_touched, ray_batches, refused_fields, argument_limits]
HEAVY_PROBES = [large_pile, edited_tile_work]
