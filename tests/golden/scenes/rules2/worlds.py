"""Random worlds that use the fields and calls of rules 2, and an observer with its reads."""
import math
import struct

from .. import observer, random_worlds
from ..random_worlds import WIDTH


class Dice(random_worlds.Dice):
    def solid(self, most=1, depth=0):
        shape = super().solid(most, depth)
        if shape.keys() & {"box", "rect"} and self.chance(0.3):
            return shape | {"radius": self.length(0.125, 0.5) / 2}
        if "compound" in shape:
            return {"compound": [part | self.some(0.4, density=self.choice([0.25, 8]),
                                                  friction=self.number(0, 2), restitution=0.75)
                                 for part in shape["compound"]]}
        return self.rare_polygon(self.length(0.25, most)) if self.chance(0.1) else shape

    def rare_polygon(self, size):
        """A rounded one, a ring with a slit, or two lobes that share a corner."""
        corners, extra = self.choice([
            ([(-1, -1), (1, -1), (0.5, 1)], {"radius": size / 4}),
            ([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, 0), (-0.5, 0), (0, 0.5), (0.5, 0), (0, -0.5),
              (-0.5, 0), (-1, 0)], {}),
            ([(-1, -1), (0, 0), (1, -1), (1, 1), (0, 0), (-1, 1)], {})])
        return {"polygon": [[x * size, y * size] for x, y in corners], **extra}

    def material(self):
        return super().material() | self.some(
            0.2, rolling=self.number(0, 0.5), surface_speed=self.length(-3, 3),
            damping=[self.number(0, 1), self.number(0, 9)], group=self.randint(1, 2)) | self.some(
            0.05, ttl=self.randint(1, 90), fragile=True)

    def field(self):
        return self.some(0.45, accel=self.vector(20), pull=self.length(-10, 30),
                         drag=self.choice([0.25, 2, 900]), flow=self.vector(3),
                         buoyancy=self.choice([0.5, 1, 2, 9]))

    def joint_settings(self, kind):
        settings = super().joint_settings(kind)
        if "spring" in settings:
            target = {} if kind == "weld" else self.some(0.5, target=self.number(0, 1))
            settings["spring"] |= target | self.some(0.5, max=self.number(1, 60) * self.unit ** 3)
        loads = self.some(0.7, force=self.number(5, 400) * self.unit ** 3,
                          torque=self.number(5, 200) * self.unit ** 4)
        return settings | (self.some(0.5, **{"break": loads}) if loads else {})


class Observer(observer.Observer):
    def subscribe(self):
        super().subscribe()
        self.world.call("subscribe", topic="sprites", every=5, cells=True, as_="cells")
        for topic in "log", "message", "print", "players":
            self.world.call("subscribe", topic=topic)

    def read(self):
        world, roll = self.world, self.dice.randrange(6)
        if roll == 0:
            world.call("sprite.get", packed=True)
        elif roll == 1:
            world.call("room.get")
        else:
            super().read()

    def query(self):
        world, dice = self.world, self.dice
        if dice.chance(0.85):
            super().query()
            return
        rays = b"".join(struct.pack("<4f", *self.spot(), *self.spot())
                        for _ in range(dice.choice([0, 1, 7, 20])))
        filters = dice.some(0.25, mask=dice.randint(1, 3), ignore=[world.anyone()],
                            tick=max(0, world.call("clock.get")["tick"] - dice.randrange(4)))
        world.attempt("query.rays", packed=rays, **filters)


class World(random_worlds.World):
    """Put before a theme of rules 1, it adds the new moves to that."""

    dice_type = Dice

    def observer(self):
        return Observer(self)

    def build(self):
        if self.dice.chance(0.3):
            self.call("room.set", substeps=self.dice.choice([1, 2, 7, 16]))
        super().build()

    def moves(self):
        return [*super().moves(), self.retouch, self.retouch, self.reschedule]

    def retouch(self):
        dice = self.dice
        fields = dice.choice([
            {"vel": [dice.length(-9, 9), None]}, {"vel": [None, dice.length(-9, 9)]},
            {"ttl": dice.randint(1, 40)}, {"fragile": True}, {"group": 1},
            {"max_speed": dice.length(1, 9), "to": dice.place()},
            {"ttl": False, "fragile": False, "group": False, "rolling": False,
             "surface_speed": False}])
        self.change("sprite.set", sprites=[{"id": self.anyone(), **fields}])

    def reschedule(self):
        dice = self.dice
        push = {"id": self.anyone(), "impulse": [0, 4 * self.unit ** 3]}
        roll = dice.randrange(8)
        if roll < 3:
            self.attempt("sprite.push", **push, late="next", order=dice.randrange(3),
                         at=max(1, self.call("clock.get")["tick"] + dice.randint(-5, 15)))
        elif roll < 6:
            self.attempt("timer.set", name=dice.choice("abc"), delay=dice.randint(1, 20),
                         calls=[["sprite.push", push]], **dice.some(0.4, every=9))
        elif roll == 6:
            self.call("waiting.clear", **dice.some(0.7, order=dice.randrange(3)))
        else:
            self.change("room.set", substeps=dice.choice([1, 3, 4, 12]))


class Surfaces(World):
    """Conveyors, rolling resistance, and parts with materials of their own."""

    ticks = 400
    pause = 30

    def wall(self, shape, x=0, y=0, **fields):
        return super().wall(shape, x, y, **fields, **self.dice.some(
            0.4, surface_speed=self.dice.length(-3, 3), rolling=0.125))


class Fields(World):
    ticks = 400
    pause = 30
    population = 7

    def build(self):
        self.sensors = []
        super().build()

    def obstacle(self):
        dice = self.dice
        shape = dice.choice([{"box": [2 * WIDTH * self.unit, 6 * self.unit]}, dice.shape(5)])
        motion = dice.choice([{"type": "static"}, {"type": "static"}, {"vel": dice.vector(1)}])
        self.sensors.append(self.add(shape, *dice.place(), sensor=True, field=dice.field(),
                                     **motion))

    def newcomer(self):
        fields = super().newcomer()
        if self.dice.chance(0.2):
            return {"shape": fields["shape"], "walker": {"up": [0, 1], "gravity": True}}
        return fields | self.dice.some(0.1, sensor=True)

    def stir(self):
        dice, sensor = self.dice, self.dice.choice(self.sensors)
        if dice.chance(0.15):
            self.change("sprite.remove", ids=[sensor])
            self.obstacle()
        else:
            self.change("sprite.set", sprites=[{"id": sensor, **dice.choice([
                {"field": dice.field()}, {"field": False}, {"pos": dice.place()}])}])

    def moves(self):
        return [*super().moves(), self.stir, self.stir, self.stir]


class Shots(World, random_worlds.Bullets):
    """Sprites that remove themselves, among bodies and walkers."""

    population = 9

    def newcomer(self):
        dice = self.dice
        if dice.chance(0.4):
            return dice.choice([{"type": "dynamic"}, {"type": "dynamic"}, {"walker": {}}]) | {
                "shape": dice.solid(2), **dice.material()}
        return super().newcomer() | dice.some(0.7, fragile=True, ttl=dice.randint(1, 30)) | (
            dice.some(0.3, type="kinematic"))

    def moves(self):
        return [*super().moves(), *6 * [self.spawn]]


class Breakers(World, random_worlds.Joints):
    def moves(self):
        return [*super().moves(), self.link, self.mend]

    def mend(self):
        self.change("joint.set", joints=[{"id": self.joint_count, "break": False}])


class Platformers(World, random_worlds.Walkers):
    """Walkers with gravity and speed limits, among crates, ledges, lifts and conveyors."""

    population = 9

    def obstacle(self):
        dice = self.dice
        dice.choice([random_worlds.Ledges.obstacle, random_worlds.World.obstacle])(self)
        self.new_sprites[-1] |= dice.some(0.3, surface_speed=dice.length(-4, 4))

    def newcomer(self):
        dice, fields = self.dice, super().newcomer()
        if "walker" in fields:
            fields["walker"] |= dice.some(0.8, gravity=True)
            if "up" in fields["walker"]:
                fields["walker"] |= dice.some(0.3, max_rise=dice.length(1, 9),
                                              max_fall=dice.length(1, 20))
            fields |= dice.some(0.3, max_speed=dice.length(2, 30), density=dice.choice([0.25, 20]))
        return fields

    def jump(self):
        self.change("sprite.set", sprites=[{"id": self.anyone(), **self.dice.choice([
            {"vel": [None, self.dice.length(4, 12)]}, {"drop": True}])}])

    def moves(self):
        return [*super().moves(), self.jump, self.jump, self.jump]


class Crushers(Platformers):
    """Walkers and crates stand close together and on each other, while solids close on them."""

    population = 12

    def spawn(self):
        dice, unit = self.dice, self.unit
        shape = dice.choice([{"box": [unit, unit]}, {"box": [unit, unit]}, {"circle": unit / 2},
                             dice.solid(0.5)])
        kind = dice.choice([{"type": "dynamic"}, *3 * [{"walker": {"up": [0, 1], "gravity": True}}],
                            {"walker": {}}])
        self.actors.append(self.add(shape, dice.length(-2, 2), dice.length(0.5, 4), **kind))
        if len(self.actors) > self.population:
            self.attempt("sprite.remove", ids=[self.actors.pop(0)])

    def obstacle(self):
        dice, unit = self.dice, self.unit
        x, y = dice.choice([(-1, 0), (1, 0), (0, 1), (0, 1), (0, -0.5)])
        speed = dice.choice([4, 8, 60]) * unit
        shape = dice.choice([{"box": [5 * unit, 2 * unit]}, {"box": [2 * unit, 5 * unit]},
                             dice.solid(2)])
        self.add(shape, 4 * x * unit, (3 * y + 1) * unit, vel=[-x * speed, -y * speed], ttl=70,
                 angle=dice.angle(), **dice.some(0.15, spin=math.pi, one_way=[0, 1]))


class Diggers(Platformers):
    """A tile map of several chunks is dug and filled, under walkers and sleeping bodies."""

    ticks = 400
    pause = 20
    columns, rows = 80, 6

    def build(self):
        unit = self.unit
        rows = 2 * ["#" * self.columns] + self.dice.tiles(self.columns, 2) + 2 * ["#"]
        # The seam between two chunks is at x = 0.
        self.map = self.wall({"tiles": rows, "size": [unit, unit]}, -64 * unit, -4 * unit,
                             **self.dice.some(0.15, one_way=[0, 1]))

    def newcomer(self):
        return random_worlds.Sleepers.newcomer(self) if self.dice.chance(0.4) else (
            super().newcomer())

    def dig(self):
        dice = self.dice
        cells = [[64 + dice.randint(-WIDTH, WIDTH), dice.randrange(self.rows), dice.choice("#.. x")]
                 for _ in range(dice.choice([1, 3, 20]))]
        self.change("tiles.set", id=self.anyone() if dice.chance(0.1) else self.map, cells=cells)

    def moves(self):
        return [*super().moves(), *12 * [self.dig]]


THEMES = Surfaces, Fields, Shots, Breakers, Platformers, Crushers, Diggers
