"""Scenes that cross the thresholds and limits of swept walkers, by the method of thresholds.py."""
import itertools
import math
import random

from ..builder import Builder, box, circle, halvings, polar, regular
from ..margins import steps
from ..probes import compound
from ..thresholds import UPRIGHT, bent_floor, walk
from ..work import at
from .scripted import source

FALLING = UPRIGHT | {"gravity": True}


def walker_footing(client):
    """Round feet on corners, thin posts and steep slopes."""
    room = Builder(client, "walker_footing")
    for size in halvings(3, 9):
        room.wall({"rect": [0, -1, 1, 1]})
        foot = room.add(circle(1), *polar(1, math.pi - size), walker=UPRIGHT | {"step": 2})
        walk(room, foot, [0, -0.1])
    for size in halvings(2, 9):
        room.wall({"rect": [0, -1, size, 1]})
        walk(room, room.add(circle(64), *polar(64, 2.6), walker=UPRIGHT | {"step": 64}), [0, -1])
    for size in halvings(7, 14):
        room.wall({"rect": [-4, -1, 8, 1]}, angle=1.2)
        x, y = polar(0.5, 1.2 + math.pi / 2)
        room.wall({"rect": [-1, -4, 1, 8]}, x - 0.5 - size, 0)
        walk(room, room.add(circle(0.5), x, y, walker=UPRIGHT), [0, 0])
    for sunk, size in itertools.product(steps(19, 21, 2), halvings(38, 43)):
        bent_floor(room, 0, 0)
        walk(room, room.add(box(1), -3, 0.5 - sunk, walker={}), [1, -size])
    return room


def walker_ledges(client):
    """Walkers that skim a ledge's corner, sink between its parts, or drop far from the origin."""
    room = Builder(client, "walker_ledges")
    for size in steps(11, 17, 2):
        room.wall({"rect": [0, -1, 4, 1]}, one_way=[0, 1])
        walk(room, room.add(circle(1), -1, 1 - size, walker={}), [2, 0])
        room.wall(compound(at(box(4, 2), 0, -1), at(box(3, 2), 0, -1 - size)), one_way=[0, 1])
        walk(room, room.add(box(1), 0, 0.5 - 0.9 * size, walker={}), [0, -0.5])
    for x in 0, 9e8:
        room.wall({"rect": [-4, -1, 8, 1]}, x, 0, one_way=[0, 1])
        room.call("sprite.walk", id=room.add(box(0.25), x, 0.125, walker=UPRIGHT), by=[0, 0],
                  drop=True)
        room.run(1).clear()
    return room


def walker_steps(client):
    """Round, bevelled and close-set steps at every pace, and long or bent sides of steps."""
    room = Builder(client, "walker_steps")
    flights = [at(box(2, 0.2) | {"radius": 0.1}, 1.1, 0), circle(0.2),
               {"polygon": [[0, 0], [2, 0], [2, 0.2], [0.1, 0.2]]},
               *(compound(*({"rect": [tread * k, 0, 2, 0.2 * (k + 1)]} for k in range(4)))
                 for tread in halvings(2, 6))]
    for flight, shape in itertools.product(flights, (box(1), circle(0.5))):
        room.floor()
        room.wall(compound(flight))
        for speed in 1, 4, 15:
            room.add(shape, -0.55, 0.5, walker=FALLING, vel=[speed, 0], layer=2, mask=1)
        room.run(8).clear()
    for run in 0.75, 1.5, 3:
        room.floor()
        room.wall({"polygon": [[0, 0], [9, 0], [9, 0.24], [run, 0.24]]})
        walk(room, room.add(box(1), -0.5, 0.5, walker=UPRIGHT | {"max_slope": 0.01}), [0.05, 0])
    for bend in steps(13, 16, 3):
        room.floor()
        x, y = polar(0.03, 1)
        top = [x + 0.2 * math.cos(1 - bend), y + 0.2 * math.sin(1 - bend)]
        room.wall({"polygon": [[0, 0], [2, 0], [2, top[1]], top, [x, y]]})
        room.wall({"rect": [-2, 1.05, 1.01, 1]})
        walk(room, room.add(box(1), -0.5, 0.5, walker=UPRIGHT), [0.2, 0])
    return room


def body_rows(client):
    """A walker pushes rows that are long, loose, askew, held by a slanting wall, or intricate."""
    room = Builder(client, "body_rows", gravity=(0, 0))

    def push(shape, *places):
        for k, place in enumerate([(0, 0), *places]):
            room.body(shape, *place, density=1 + k % 3)
        walk(room, room.add(box(1), -1, 0, walker={}), [0.05, 0])

    for count in 12, 24, 48:
        push(box(1), *((k, 0) for k in range(1, count)))
    for gap in halvings(3, 8):
        push(box(1), (1 + gap, 0))
    for angle in range(1, 15):
        push(circle(0.5), polar(1, angle / 10))
        room.wall(circle(0.5), 1 + math.cos(angle / 10), math.sin(angle / 10))
        push(circle(0.5), (1, 0))
    for count in 12, 24:
        push({"polygon": regular(500, 0.5)}, *((k, 0) for k in range(1, count)))
    return room


def walker_stacks(client):
    """Riders that are barely there, many on one head, and walls of walkers that are pushed."""
    rng, room = random.Random(1), Builder(client, "walker_stacks")
    for size in halvings(0, 7):
        carrier = room.add(box(8, 1), 0, 0, walker=UPRIGHT)
        room.add(box(8, 1), 0, 1, walker=UPRIGHT)
        room.set({"id": carrier, "pos": [0, -size]})
        walk(room, carrier, [0.25, 0])
    for count in 2, 3, 5, 7, 10:
        for k in range(count):
            room.add(box(0.5), k - 4.5, 0.75 + k / 100, walker=UPRIGHT)
        walk(room, room.add(box(12, 1), 0, 0, walker=UPRIGHT), [0, 0.5])
        for k in range(count):
            room.add(box(0.5), 0.75 + k / 500, k - 4.5, walker={})
        room.add(box(1), -1, 0, vel=[12, 0])
        room.add(box(1, 12), 0, 0, walker={})
        room.run(2).clear()
    for columns in 3, 5, 8:
        for column, row in itertools.product(range(columns), range(5)):
            room.add(box(1 - rng.random() / 50), column, row + column % 2 / 2, walker={})
        room.wall(box(1, 20), columns, 2)
        room.add(box(1), -1, 2, vel=[15, 0])
        room.run(2).clear()
    return room


def walker_squeezes(client):
    """Walkers that are buried, hit at great speed, or pushed along a bend or while crushed."""
    room = Builder(client, "walker_squeezes")
    for count in 3, 6, 12, 24:
        room.wall(compound(*(at(box(1), *place) for k in range(-count, count + 1)
                             for place in ([k, 0], [0, k]))))
        walk(room, room.add(box(0.5), 0.1, 0, walker={}))
        room.wall({"chain": [polar(3, k / count / 4 - math.pi / 2) for k in range(count + 1)]})
        room.add(circle(1), 0, -2, walker={"step": 2})
        room.wall(box(1), -0.9, -2)
        room.run(1).clear()
    for size in halvings(0, 8):
        room.add(box(size, 1), 0, 0, walker={})
        room.add(box(9), -5.5, 0, vel=[3000, 100], spin=3)
        room.add(box(size, 1), 0, 50, walker={})
        room.add(circle(1), -1.5, 50.7, vel=[60, 0])
        room.run(1).clear()
    for k in range(8):
        room.wall(box(1, 8), -0.9, 0, mask=2)
        room.wall(box(1, 8), 0.9, 0, mask=2)
        room.add(circle(0.5), 0, 0, walker={"up": polar(1, k / 5), "step": 0}, layer=2, mask=3)
        room.step(1)
        room.add(box(0.5), 0, -0.75, walker={}, layer=1, mask=7)
        room.add(box(0.5), 0, -1.25, vel=[0, 9], layer=4, mask=1)
        room.run(2).clear()
    return room


def walker_work(client):
    """A long walk runs out of work on the last of its floors, so where it ends tells how much
    the first ones cost: nothing, if they and what hangs just overhead fit the cache."""
    room = Builder(client, "walker_work")
    for shape, floors, overhead in [(box(1), 24, 0), (box(1), 20, 20),
                                    (compound(*8 * [box(1)]), 1, 0)]:
        for _ in range(floors):
            room.wall({"rect": [-1, -1, 8, 1]})
        for _ in range(overhead):
            room.wall({"rect": [-1, 1.25, 8, 1]})
        for _ in range(900):
            room.wall({"rect": [7, -1, 12, 1]})
        walk(room, room.add(shape, 0, 0.5, walker=UPRIGHT), [15, 0])
    return room


def speed_limits(client):
    """Calls of sprite.walk use up a tick's worth, and leave the rest to `vel` and `to`."""
    room = Builder(client, "speed_limits")
    limits = {"max_rise": 12, "max_fall": 30}
    for k, settings in enumerate([{}, UPRIGHT, UPRIGHT | limits, FALLING | limits]):
        room.add(box(1), 9 * k, 0, walker=settings, max_speed=18, vel=[7, -9])
    room.add(box(1), 50, 0, max_speed=18, vel=[30, 40])
    for by in [0.1, 0.1], [0.2, -0.3], [5, 5], [0, -5], [0, 0]:
        for number in range(1, 5):
            room.call("sprite.walk", id=number, by=by)
            room.call("sprite.walk", id=number, by=by)
        room.step(2)
        room.set(*({"id": number, "to": [0, 99]} for number in room.poses))
    return room.run(1)


def walker_edits(client):
    """Walkers that grow, are turned, are sensors or lines, or stand on what will travel."""
    room = Builder(client, "walker_edits")
    for height, gap in itertools.product((2, 5), (1.5, 9)):
        room.wall(box(9, 0.1), 0, -0.05)
        room.wall(box(9, 0.1), 0, gap)
        grower = room.add(box(1), 0, 0.5, walker=FALLING)
        room.step(1)
        room.set({"id": grower, "shape": {"rect": [-4, -height, 8, height + 0.5]}})
        room.run(2).clear()
    for angle in 0, 1, math.pi / 2:  # its default step follows its height as it is turned
        room.add(box(1, 3), angle=angle, walker=UPRIGHT)
        room.run(1).clear()
    room.wall(box(40), sensor=True, field={"buoyancy": 2, "accel": [1, 0]})
    room.add({"segment": [[0, 0], [0, 1]]}, 9, 0, walker=FALLING)
    room.add(box(1), -9, 0, walker=UPRIGHT, vel=[0, 9], sensor=True)
    room.add(box(1), -9, 1, walker=UPRIGHT)
    room.add(box(1), 1e9 - 1, 0, walker=FALLING, vel=[90, 0])
    room.attempt("sprite.walk", id=len(room.poses), by=[9, 0])
    lift = room.add(box(4, 1), max_speed=20)
    rider = room.add(box(1), 1, 1, walker=FALLING)
    room.call("script.set", source=source("referee"))
    for goal in {"to": [0.1, 0.1]}, {"to_angle": 0.1}, {"to": [9, 0]}:
        room.set({"id": lift, **goal})
        room.call("input.send", player=1, name="relay",  # which puts `ground.vel` in the hash
                  args={"calls": [["sprite.walk", {"id": rider, "by": [0, 0]}]]})
        room.step(2)
    return room


def seesaws(client):
    """Walkers weigh on planks and rafts, and push crates of every mass."""
    room = Builder(client, "seesaws")
    floor = room.floor()
    room.pin("revolute", floor, room.body(box(8, 0.25), 0, 1), 0, 1)
    room.wall(box(12, 3), 20, 1.5, sensor=True, field={"buoyancy": 3, "drag": 2})
    room.body(box(6, 1), 20, 3)
    for x, y in (-3, 2), (-3, 3.2), (3, 5), (21, 4.5):
        room.add(box(1), x, y, walker=FALLING)
    for k, density in enumerate(halvings(-6, 3)):
        room.add(box(1), 40 + 9 * k, 0.5, walker=FALLING, vel=[4, 0], restitution=k % 3 / 4)
        room.body(box(1), 41.2 + 9 * k, 0.5, density=density)
    return room.run(80)


SCENES = [walker_footing, walker_ledges, walker_steps, body_rows, walker_stacks, walker_squeezes,
          walker_work, speed_limits, walker_edits, seesaws]
DIGESTED_SCENES = [walker_stacks, walker_squeezes]
