"""Scenes that cross the engine's thresholds and limits, which random worlds seldom come near.

Most repeat one small experiment while an angle, a gap or a speed is halved again and again, so
that some try lies within a factor of two of any threshold.
"""
import itertools
import math

from .builder import Builder, box, circle, halvings, polar, regular, rod

UPRIGHT = {"up": [0, 1]}


def bent_floor(room, bend, rise, **fields):
    """Two slabs that meet at the origin. The right one is turned about it, and raised."""
    room.wall({"rect": [-4, -1, 4, 1]}, **fields)
    room.wall({"rect": [0, -1, 4, 1]}, 0, rise, angle=bend, **fields)


def seams(client):
    room = Builder(client, "seams")
    flaws = [*((size, 0) for size in halvings(0, 22)), *((0, size) for size in halvings(2, 12)),
             *((k / 8, 0) for k in range(3, 12))]
    for (bend, rise), sign, ledge in itertools.product(flaws, (1, -1), (False, [0, 1])):
        bent_floor(room, sign * bend, sign * rise, one_way=ledge)
        for shape, x, y, vel in [
                (box(1), -0.55, 0.5, [3, 0]), (box(1), -0.9, 0.5, [70, 0]),
                (box(1), -0.1, 1.5, [0, -90]), (box(1), -0.4, 0.45, [0, 0]),
                (circle(0.5), -0.1, 0.49, [4, 0]), (rod(1, 0.25), -0.52, 0.25, [3, 0])]:
            room.body(shape, x, y, vel=vel, friction=0, layer=2, mask=1)
        room.run(4).clear()
    return room


def ledge_edges(client):
    room = Builder(client, "ledge_edges", gravity=(0, 0))
    for size in halvings(0, 14):
        bent_floor(room, 0, 0, one_way=[0, 1])
        room.wall(box(1), 6.5, -0.5, one_way=[0, 1], angle=size)
        for x, y, vel in [(-0.6, 0.5 - size, [9, 0]), (-0.9, 0.5 - size, [90, 0]),
                          (-4.6, 0.49, [30, 30 * size]), (-4.6, 0.5, [30, -30 * size]),
                          (-4.6, 0.5 + size / 9, [30, -30 * size]), (5.4, 0.4, [30, -1]),
                          (-2, 0.49, [3, 3 * size])]:
            room.body(box(1), x, y, vel=vel, layer=2, mask=1)
        stepper = room.body(box(1), 2, 0.5 + 8 * size, layer=2, mask=1)
        room.step(2)
        room.set({"id": stepper, "pos": [2, 0.3]})
        room.run(2).clear()
    for sunk, rise, bend in itertools.product((0.04, 0.09, 0.18), (-9, 1, 9), (0, 0.3, -0.3)):
        room.wall({"compound": [{"rect": [-4, -1, 4, 1]}, {"rect": [0, -1, 4, 1], "angle": bend}]},
                  one_way=[0, 1])
        for shape in circle(0.5), box(1):
            for x, speed in (-0.9, 90), (-0.45, 90), (-3, 300), (-4.6, 300):
                room.body(shape, x, 0.5 - sunk, vel=[speed, rise], layer=2, mask=1)
        room.run(2).clear()
    return room


def ledge_faces(client):
    """Sprites that meet a ledge's nearly upright side, or its top under a low overhang."""
    room = Builder(client, "ledge_faces", gravity=(0, 0))
    for size in halvings(2, 24):
        room.wall({"polygon": [[0, -1], [4, -1], [4, 1], [2 * size, 1]]}, one_way=[0, 1])
        room.wall({"compound": [{"rect": [0, -1, 4, 1]}, {"rect": [2, size, 2, 1]}]}, 9, 0,
                  one_way=[0, 1])
        room.wall(box(4), 22, 0, one_way=[-size, 1])
        for x, y, vel in [(-1, 0, [90, 0]), (-1, 0, [90, -90 * size]), (10.8, 0.5, [0, -60]),
                          (19, 1, [60, -60]), (19.7, 1, [6, -6]), (12, 0.3, [0, -6]),
                          (22, 2.3, [0, -6])]:
            room.add(box(0.5), x, y, vel=vel, layer=2, mask=1)
            room.body(circle(0.25), x, y, vel=vel, layer=2, mask=1)
        room.run(2).clear()
    return room


def fine_floor(client):
    """A plank that touches dozens of parts at once."""
    room = Builder(client, "fine_floor")
    for seed in range(6):
        for k in range(90):
            room.wall({"rect": [0, -1, 0.05, 1]}, k / 20, (k * k * (seed + 3)) % 37 / 4000 * seed)
        room.body(box(4, 1), 2.2, 0.48 - seed / 50, vel=[2, -1], angle=seed / 200)
        room.run(5).clear()
    return room


def slow_bodies(client):
    room = Builder(client, "slow_bodies", gravity=(0, 0))
    room.wall(box(2, 2000), 1.5, 0)
    for k, speed in enumerate(halvings(0, 44)):
        room.body(circle(0.5), -5, 4 * k, vel=[0, speed], spin=speed, damping=k % 2 / 8)
        room.body(circle(0.5), 0, 4 * k, vel=[speed, 0], restitution=1)
    return room.run(50)


def rattlers(client):
    """Large islands at rest, but for one ball that slides up a slope and turns round."""
    room = Builder(client, "rattlers")
    for count in 300, 600:
        room.floor()
        room.body(box(count / 4 + 30, 2), 0, 1, density=1000)
        for k in range(count):
            room.body(box(0.2), (k - count / 2) / 4, 2.1)
        room.body({"polygon": [[0, 0], [12, 0], [12, 2.4]]}, count / 8 + 1, 2, density=1000)
        room.body(circle(1), count / 8 + 3, 3.42, vel=[3, 0.6], friction=0)
        room.run(120).clear()
    return room


def odd_bodies(client):
    """Many corners, slivers, narrow feet, and stars whose inner corners nearly share a circle."""
    room = Builder(client, "odd_bodies")
    room.floor()
    shapes = [{"polygon": regular(corners, 0.5)} for corners in (9, 15, 17, 31, 40)]
    shapes += [box(1, width) for width in halvings(4, 13)]
    shapes += [{"polygon": [[-width, -0.5], [width, -0.5], [0.5, 0.5], [-0.5, 0.5]]}
               for width in halvings(4, 15)]
    shapes += [{"polygon": [polar(0.5 - k % 2 / 4 + sign * flaw * (k == 3), k * math.pi / 5)
                            for k in range(10)]}
               for flaw in halvings(26, 36) for sign in (1, -1)]
    for k, shape in enumerate(shapes):
        for y, vel in (0.6, [1, -3]), (1.2, [0, -70]):
            room.body(shape, 3 * k - 90, y, vel=vel, restitution=0.5, layer=2, mask=1)
    room.run(8).clear()
    for tilt in halvings(0, 22):
        room.wall(rod(2, 0.25))
        room.body(rod(1, 0.25), 0, 0.5 + tilt / 2, angle=tilt)
        room.body({"polygon": [[0, 0], [40, 0], [20, 40 * tilt]]}, -20, 0.25, layer=2, mask=1)
        room.run(2).clear()
    return room


def fast_spinners(client):
    """Balls that near the orbit of a box, which goes round ever more times in one tick."""
    room = Builder(client, "fast_spinners", gravity=(0, 0))
    for k in range(16):
        room.add({"rect": [2, -0.5, 1, 1]}, 0, 9 * k, spin=60 * 2 ** k)
        room.body(circle(0.25), 0, 9 * k, vel=[150, 0])
    return room.run(1)


def long_levers(client):
    """Motors on bodies so small beside their levers that the lock leaves them almost no freedom."""
    room = Builder(client, "long_levers")
    post = room.wall(circle(1), mask=0)
    for share in halvings(14, 27):
        speck = room.body(circle(0.001), 0.001 / share, 0, mask=0)
        room.pin("revolute", post, speck, 0, 0, motor={"speed": 1, "max": 1e3})
    return room.run(4)


def walk(room, walker, *strides):
    for by in strides:
        room.call("sprite.walk", id=walker, by=by)
    room.run(1).clear()


def walker_slopes(client):
    room = Builder(client, "walker_slopes")
    for size in halvings(1, 44):
        room.wall({"rect": [-1, -1, 1e6, 1]})
        walk(room, room.add(box(2 ** -7), 0, 2 ** -8, walker={}, vel=[3e7, -3e7 * size]))
    for size, shape in itertools.product(halvings(1, 20), (box(1), circle(0.5))):
        for bend, steepest in (0.5 + size, 0.5), (math.pi / 2 - size, math.pi / 2):
            bent_floor(room, bend, 0)
            walk(room, room.add(shape, -1, 0.5, walker=UPRIGHT | {"max_slope": steepest}), [2, 0])
        bent_floor(room, 0, 0)
        room.wall({"polygon": [[0, 0], [1, 0], [1, 2], [size, 0.2], [0, 0.2]]})
        walk(room, room.add(shape, -1, 0.5, walker=UPRIGHT), [1, 0], [0, -1])
        bent_floor(room, 0, 0)
        walk(room, room.add(shape, -1, 0.5 + size / 64, walker=UPRIGHT | {"snap": 0}), [0, 0])
    return room


def walker_crowds(client):
    """More solids in one walk than a walker takes account of."""
    room = Builder(client, "walker_crowds")
    for count in 3, 6, 10, 14, 20, 40:
        for k in range(3 * count):
            room.wall({"rect": [0, -1, 1, 1]}, k, k % 3 / 16)
        walk(room, room.add(box(1), 0.5, 0.5, walker=UPRIGHT), [2.9 * count, -0.1])
        for k in range(count):
            room.wall({"rect": [0, -1, 1, 1]}, k)
        walk(room, room.add(box(1), 0, 0.5, walker=UPRIGHT, vel=[58 * count, -1]))
        room.wall({"chain": [polar(9, k * 1.5 / count - 1.5) for k in range(count + 1)]})
        walk(room, room.add(circle(0.5), 0, -8, walker={}), [900, 0])
        for k in range(count):
            room.wall(box(1, 40 - k / 2), 0.9 * k, 0)
            room.wall(box(1, 40 - k / 2), -0.9 * k - 0.9, 0)
            room.wall(box(90, 1), 0, 20 + 0.9 * k)
        walk(room, room.add(box(0.5), 0, 0, walker={}), [0.1, 0])
        for k in range(count):
            room.add(box(1), -1.1, k / 100, vel=[12 + k, 0])
        walk(room, room.add(box(1), 0, 0, walker={}, vel=[0, 0.1]))
        room.add(box(1), -1.1, 0, vel=[40 * count, 0])
        walk(room, room.add(box(1), 0, 0, walker={}, vel=[0, 0.1]))
        for angle in regular(count, 1):
            room.wall(circle(0.25), angle[0] * 0.75, angle[1] * 0.75)
        walk(room, room.add(circle(0.5), 0, 0, walker={}), [1, 0.3], [-0.2, 1])
    return room


def world_edge(client):
    """Sprites that leave the range of coordinates, and angles that do."""
    room = Builder(client, "world_edge")
    edge = 1e9 - 50
    room.add(box(9), edge, 0, vel=[900, 0])
    room.add(box(9), 0, -edge, vel=[0, -900], walker={})
    room.add(box(9), 0, 0, angle=edge, spin=900)
    room.body(box(9), 50, 0, angle=edge, spin=900)
    room.body(circle(4), -edge, 0, vel=[-900, 0])
    room.body(circle(4), -edge + 30, 0, vel=[-9000, 0])
    return room.run(8)


def swarm(client):
    """Enough sprites changing places for the broad phase to rebuild its tree."""
    room = Builder(client, "swarm", gravity=(0, 0))
    for k in range(400):
        room.add(circle(1), k % 20 * 8, k // 20 * 8, vel=[k * 37 % 101 - 50, k * 59 % 103 - 51],
                 layer=k % 50)
    return room.run(90)


def long_outlines(client):
    """Outlines whose first triangles need very many flips."""
    room = Builder(client, "long_outlines")
    for count in 100, 200, 400, 800:
        arc = [[k, (k - count / 2) ** 2 / count / 4] for k in range(count + 1)]
        room.body({"polygon": [*([x, -y] for x, y in arc[::-1]),
                               *([x + 0.25, y + count / 4] for x, y in arc)]}, mask=0, spin=1)
        room.body({"polygon": [*arc, [count / 2, count / 32]]}, mask=0, spin=1)
    return room.run(1)


def bouncing_crowd(client):
    """More impacts are foreseen in one tick than are allowed."""
    room = Builder(client, "bouncing_crowd", gravity=(0, 0))
    for k in range(500):
        room.body(circle(0.25), k, 0, vel=[(k * 37 % 101 - 50) * 1e4, 0], restitution=1)
    return room.run(1)


SCENES = [seams, ledge_edges, ledge_faces, fine_floor, slow_bodies, rattlers, odd_bodies,
          fast_spinners, long_levers, walker_slopes, walker_crowds, world_edge, swarm]
DIGESTED_SCENES = [ledge_faces, walker_crowds]  # contacts within a tick are not in the hash
HEAVY_SCENES = [long_outlines, bouncing_crowd]
