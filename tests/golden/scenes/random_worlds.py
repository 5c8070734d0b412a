"""Seeded worlds of each theme, played with random calls.

Half of them keep to a grid, where faces meet exactly and ties must be broken.
"""
import math
import random
import struct

from .builder import Builder, polar
from .observer import Observer

WIDTH = 8  # of half the world, in units
JOINT_KINDS = "distance", "revolute", "prismatic", "weld", "wheel"


class Dice(random.Random):
    """Random lengths, shapes and settings for one world."""

    def __init__(self, seed):
        super().__init__(seed)
        self.unit = self.choice([1, 1, 1, 32, 0.125])
        self.on_grid = self.chance(0.5)

    def chance(self, share):
        return self.random() < share

    def some(self, share, **fields):
        return {name: value for name, value in fields.items() if self.chance(share)}

    def number(self, low, high):
        # Few bits, so that the files compress.
        steps = 4 if self.on_grid else 256
        return max(low, round(self.uniform(low, high) * steps) / steps)

    def length(self, low, high):
        return self.number(low, high) * self.unit

    def vector(self, most):
        return [self.length(-most, most), self.length(-most, most)]

    def place(self):
        return [self.length(-WIDTH, WIDTH), self.length(0, WIDTH)]

    def angle(self):
        if self.on_grid:
            return self.choice([0, 0, 0, 0, math.pi / 2, math.pi, math.pi / 4])
        return self.choice([0, self.number(-4, 4)])

    def outline(self, size, dent):
        count = self.choice([3, 4, 5, 6, 7, 9, 12])
        points = [polar(size * self.uniform(1 - dent, 1), math.tau * k / count)
                  for k in range(count)]
        step = self.unit / 256
        return [[round(x / step) * step, round(y / step) * step] for x, y in points]

    def tiles(self, columns, rows):
        return ["#" + "".join(self.choices("##.", k=columns - 1)) for _ in range(rows)]

    def solid(self, most=1, depth=0):
        size, other = self.length(0.25, most), self.length(0.25, most)
        kind = self.randrange(12 if depth < 2 else 11)
        if kind < 2:
            return {"circle": size}
        if kind < 5:
            return {"box": [2 * size, self.choice([2 * size, 2 * other, other / 4])]}
        if kind == 5:
            return {"rect": [0, -other, size, 2 * other]}
        if kind == 6:
            return {"capsule": [[-size, 0], [size, self.choice([0, other])]], "radius": other / 2}
        if kind < 9:
            return {"polygon": self.outline(size, 0.7 * (kind - 7))[::self.choice([1, -1])]}
        if kind == 9:
            corners = (0, 0), (1, 0), (2, 0), (2, 2), (1.5, 2), (1.5, 1), (0, 1), (0, 1), (0, 0)
            return {"polygon": [[x * size, y * other] for x, y in corners]}
        if kind == 10:
            return {"tiles": self.tiles(self.randint(1, 4), self.randint(1, 3)),
                    "size": [size / 2, other / 2]}
        return {"compound": [{**self.solid(most / 2, depth + 1), "offset": self.vector(most / 2),
                              "angle": self.angle()} for _ in range(self.randint(1, 3))]}

    def shape(self, most=1):
        if self.chance(0.7):
            return self.solid(most)
        line = {"segment": [[0, 0], [self.length(0.25, 2 * most), self.length(-most, most)]]}
        return self.choice([
            line, {"compound": [line, self.solid(most)]},
            {"chain": self.outline(self.length(0.5, 2 * most), 0.5), "loop": self.chance(0.5)}])

    def material(self):
        return self.some(0.25, friction=self.choice([0, 0.25, 2]), damping=self.number(0, 2),
                         restitution=self.choice([0.25, 0.75, 1]), spin_damping=self.number(0, 2),
                         density=self.choice([0.125, 4, 50])) | self.some(
            0.06, fixed_angle=True, gravity_scale=self.choice([0, 2, -0.25]), sensor=True,
            max_speed=self.length(1, 40), layer=self.randint(1, 3), mask=self.randint(1, 3),
            data={"n": self.randrange(9)})

    def joint_settings(self, kind):
        reach = 1 if kind == "revolute" else self.unit
        low = self.number(0, 2) if kind == "distance" else self.number(-1, 0)
        settings = self.some(
            0.35, limits=[low * reach, (low + self.choice([0, 0.5, 2])) * reach],
            spring={"hz": self.choice([0.5, 2, 8, 200]), "damping": self.number(0, 1.5)},
            motor={"speed": self.number(-2, 2) * reach,
                   "max": self.choice([0, 5, 500]) * self.unit ** 3}, collide=True)
        if kind == "weld":
            return {name: settings[name] for name in ("spring", "collide") if name in settings}
        if kind == "distance":
            return settings | self.some(0.3, length=self.length(0, 3))
        if kind == "revolute":
            return settings
        return settings | self.some(0.5, axis=[self.number(0.25, 1), self.number(-1, 1)])


class World(Builder):
    """A theme says how the world is built, what enters it, and which calls are likely."""

    dice_type = Dice
    population = 10
    gravities = 10, 10, 10, 30, 0
    ticks = 240  # in a golden recording
    pause = 12  # the most ticks between two calls

    def __init__(self, client, seed, **options):
        self.dice = dice = self.dice_type(f"{type(self).__name__} {seed}")
        self.unit, self.actors, self.saved = dice.unit, [], None
        super().__init__(client, f"{type(self).__name__.lower()}-{seed}", history=8,
                         gravity=[0, -dice.choice(self.gravities) * dice.unit],
                         rate=dice.choice([60, 60, 60, 30, 20, 144, 500]), sleep=dice.chance(0.9),
                         **options)
        self.build()
        for _ in range(self.population):
            self.spawn()

    def observer(self):
        return Observer(self)

    def play(self, ticks, between=lambda: None):
        while ticks > 0:
            self.dice.choice(self.moves())()
            between()
            stride = min(ticks, self.dice.randint(0, self.pause))
            if stride:
                self.attempt("clock.step", ticks=stride)
            ticks -= stride
        return self

    def build(self):
        """A floor with one kind of seam, two walls, and obstacles."""
        dice, unit = self.dice, self.unit
        span = range(-WIDTH - 1, WIDTH + 2)
        bump = dice.choice([0, 0, 0.002, 0.03, 0.5]) * unit
        top = [[x * unit, dice.randint(-4, 4) * bump / 4] for x in span]
        kind = dice.randrange(7)
        if kind == 0:
            self.wall({"box": [4 * WIDTH * unit, 2 * unit]}, 0, -unit)
        elif kind == 1:
            self.wall({"chain": top}, **dice.some(0.3, one_way=[0, 1]))
        elif kind == 2:
            self.wall({"polygon": [*top, [top[-1][0], -2 * unit], [top[0][0], -2 * unit]]})
        elif kind == 3:
            self.wall({"tiles": ["#" * len(span), "".join(dice.choices("#....", k=len(span)))],
                       "size": [unit, unit]}, top[0][0], -unit)
        elif kind == 4:
            self.wall({"compound": [{"rect": [x, y - unit, unit, unit]} for x, y in top]})
        else:
            fields = dice.choice([{"type": "static"}, {"type": "static", "one_way": [0, 1]},
                                  {"vel": [0, unit / 8]}])
            for x, y in top:
                self.add({"rect": [0, -unit, unit, unit]}, x, y, **fields)
        for side in -1, 1:
            self.wall({"box": [2 * unit, 8 * WIDTH * unit]}, side * (WIDTH + 2) * unit)
        for _ in range(dice.randint(1, 4)):
            self.obstacle()

    def obstacle(self):
        dice = self.dice
        motion = dice.choice([{"type": "static"}, {"type": "static"}, {"vel": dice.vector(1)},
                              {"spin": dice.number(-2, 2)}])
        self.add(dice.shape(2), *dice.place(), angle=dice.angle(), **motion,
                 **dice.some(0.2, one_way=[0, 1], restitution=0.5))

    def newcomer(self):
        dice = self.dice
        return {"shape": dice.solid(), "type": "dynamic", "angle": dice.angle(), **dice.material(),
                **dice.some(0.5, vel=dice.vector(6), spin=dice.number(-6, 6))}

    def spawn(self):
        fields = self.newcomer()
        self.actors.append(self.add(fields.pop("shape"), *self.dice.place(), **fields))
        if len(self.actors) > self.population + 2:
            self.attempt("sprite.remove", ids=[self.actors.pop(0)])

    def moves(self):
        return [self.spawn, self.spawn, self.push, self.edit, self.edit, self.travel, self.timer,
                self.rare_move]

    def anyone(self):
        return self.dice.choice(self.actors if self.dice.chance(0.8) else list(self.poses))

    def change(self, method, **args):
        """Now, or at a later tick."""
        if self.dice.chance(0.15):
            args.update(at=self.call("clock.get")["tick"] + self.dice.randint(1, 20),
                        order=self.dice.randrange(3))
        self.attempt(method, **args)

    def push(self):
        dice, mass = self.dice, self.unit ** 2
        self.change("sprite.push", id=self.anyone(), **dice.some(
            0.5, impulse=[part * mass for part in dice.vector(8)], point=dice.place(),
            force=[part * mass for part in dice.vector(90)], torque=dice.number(-9, 9) * mass ** 2))

    def edit(self):
        dice = self.dice
        self.change("sprite.set", sprites=[{"id": self.anyone(), **dice.choice([
            {"pos": dice.place()}, {"angle": dice.angle()}, {"vel": dice.vector(10)},
            {"vel": [0, 0], "spin": 0}, {"spin": dice.number(-20, 20)}, {"shape": dice.solid()},
            {"type": dice.choice(["static", "kinematic", "dynamic", "dynamic"])},
            {"one_way": dice.choice([False, [0, 1], [1, 1]])}, {"sensor": dice.chance(0.3)},
            {"max_speed": False, "data": False, "fixed_angle": False, "layer": 1, "mask": 3},
            {"walker": dice.choice([False, {}, {"up": [0, 1]}])}, dice.material()])}])

    def travel(self):
        dice = self.dice
        if dice.chance(0.5):
            goal = dice.some(0.7, to=dice.place(), to_angle=dice.angle())
            self.change("sprite.set", sprites=[{"id": self.anyone(), **goal}])
        else:
            packed = struct.pack("<Ifff", self.anyone(), *dice.place(), dice.angle())
            self.change("sprite.move", packed=packed, teleport=dice.chance(0.4))

    def timer(self):
        dice, name = self.dice, self.dice.choice("abc")
        if dice.chance(0.3):
            self.attempt("timer.remove", name=name)
            return
        call = dice.choice([
            ["sprite.set", {"sprites": [{"id": self.anyone(), "vel": dice.vector(5)}]}],
            ["sprite.push", {"id": self.anyone(), "impulse": [0, self.unit ** 3]}],
            ["sprite.walk", {"id": self.anyone(), "by": dice.vector(1)}]])
        period = dice.choice([{"every": dice.randint(1, 30)}, {"hz": dice.number(1, 9)}])
        self.attempt("timer.set", name=name, calls=[call], **period,
                     **dice.some(0.8, times=dice.randint(1, 5)))

    def rare_move(self):
        roll = self.dice.randrange(6)
        if roll == 0:
            self.change("room.set", gravity=[self.dice.length(-2, 2),
                                             -self.dice.choice(self.gravities) * self.unit])
        elif roll == 1:
            self.change("sprite.remove", ids=[self.anyone()])
        elif roll == 2:
            self.call("room.restore", snapshot=self.call("room.snapshot")["snapshot"])
        elif roll == 3:
            self.obstacle()


class Bodies(World):
    pass


class Drift(World):
    """Only kinematic sprites, which pass through each other."""

    gravities = (0,)
    pause = 4

    def newcomer(self):
        dice = self.dice
        return {"shape": dice.shape(dice.choice([1, 3])), "angle": dice.angle(),
                **dice.some(0.6, vel=dice.vector(dice.choice([4, 15, 200]))),
                **dice.some(0.2, spin=dice.number(-30, 30), sensor=True, one_way=[0, 1])}

    def moves(self):
        return [self.spawn, self.spawn, self.travel, self.travel, self.timer]


class Bullets(World):
    population = 7
    pause = 6

    def newcomer(self):
        dice = self.dice
        return super().newcomer() | {"shape": dice.solid(dice.choice([0.25, 1]))} | dice.some(
            0.7, vel=dice.vector(dice.choice([40, 400])), spin=dice.choice([0, 3, -70]))


class Sleepers(World):
    """Long pauses and much damping, so that islands sleep, and are woken."""

    ticks = 960
    pause = 120

    def newcomer(self):
        return {"shape": self.dice.solid(), "type": "dynamic",
                **self.dice.some(0.7, damping=1, spin_damping=3)}


class Joints(World):
    population = 8

    def spawn(self):
        super().spawn()
        self.attempt("clock.get")
        self.link(self.actors[-1])

    def link(self, b=None):
        dice, kind = self.dice, self.dice.choice(JOINT_KINDS)
        self.joint_count += 1
        self.change("joint.set", joints=[{
            "id": self.joint_count, "kind": kind, "a": self.anyone(), "b": b or self.anyone(),
            **dice.some(0.7, anchor_a=dice.vector(1), anchor_b=dice.vector(1)),
            **dice.joint_settings(kind)}])

    def relink(self):
        dice = self.dice
        number, kind = max(1, self.joint_count - dice.randrange(8)), dice.choice(JOINT_KINDS)
        if dice.chance(0.3):
            self.change("joint.remove", ids=[number])
        else:
            self.change("joint.set", joints=[{"id": number, **dice.choice([
                dice.joint_settings(kind), {"kind": kind}, {"b": self.anyone()},
                {"limits": False, "spring": False, "motor": False, "collide": False}])}])

    def moves(self):
        return [*super().moves(), self.link, self.relink, self.relink]


class Walkers(World):
    population = 6
    pause = 8

    def newcomer(self):
        dice = self.dice
        if dice.chance(0.2):
            return super().newcomer()
        settings = dice.some(0.85, up=[0, 1]) | dice.some(
            0.3, max_slope=dice.choice([0, 0.5, 1.25, math.pi / 2]), step=dice.length(0, 1),
            snap=dice.length(0, 1))
        upright = {"capsule": [[0, 0], [0, self.unit]], "radius": self.unit / 4}
        return {"shape": dice.choice([dice.solid(), dice.shape(), upright]), "walker": settings,
                "vel": [dice.length(-8, 8), dice.length(-16, -4)], **dice.some(0.1, spin=1)}

    def walk(self):
        dice = self.dice
        self.change("sprite.walk", id=self.anyone(), by=dice.vector(dice.choice([0, 0.5, 3, 9])),
                    drop=dice.chance(0.2))

    def steer(self):
        self.change("sprite.set", sprites=[
            {"id": self.anyone(), "vel": [self.dice.length(-9, 9), self.dice.length(-12, 3)]}])

    def moves(self):
        return [*super().moves(), *3 * [self.walk, self.steer], self.obstacle]


class Ledges(Walkers):
    population = 8

    def obstacle(self):
        dice, unit = self.dice, self.unit
        x, y = dice.place()
        shape = dice.choice([{"box": [2 * unit, unit / 4]}, {"segment": [[-unit, 0], [unit, 0]]},
                             {"tiles": ["##", "#"], "size": [unit, unit]}, dice.shape(2)])
        motion = dice.choice([{"type": "static"}, {"type": "static", "angle": dice.angle()},
                              {"vel": dice.vector(3)}, {"spin": 0.5}])
        for k in range(dice.randint(1, 3)):
            self.add(shape, x + 2 * k * unit, y / 2, one_way=[0, 1], **motion)

    def newcomer(self):
        if self.dice.chance(0.3):
            return super().newcomer()
        return World.newcomer(self) | {"vel": self.dice.vector(self.dice.choice([8, 50]))}


def unmoved_parts(client):
    """At tick 36 a pair of many parts has a drift that rounds to below 0."""
    world = Ledges(client, 1014)
    observer = world.observer()
    observer.subscribe()
    return world.play(60, observer.ask_and_watch)


THEMES = Bodies, Drift, Bullets, Sleepers, Joints, Walkers, Ledges
