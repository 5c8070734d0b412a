"""Reads a random world as it is played: views of every topic, and queries of every kind."""


class Observer:
    def __init__(self, world):
        self.world, self.dice = world, world.dice

    def subscribe(self):
        world = self.world
        world.call("subscribe", topic="contacts")
        world.call("subscribe", topic="sprites", every=7)
        world.call("subscribe", topic="timer")
        world.call("subscribe", topic="clock", hz=4)

    def change_view(self):
        world, dice = self.world, self.dice
        view = {"topic": dice.choice(["contacts", "sprites"]), "as_": dice.choice("xy")}
        if dice.chance(0.3):
            world.attempt("unsubscribe", **view)
            return
        place = dice.choice([{}, {"area": [*dice.place(), dice.length(1, 9), dice.length(1, 9)]},
                             {"follow": world.anyone(), "range": dice.length(1, 6)},
                             {"ids": [world.anyone(), world.anyone()]}])
        phases = dice.some(0.3, phases=["begin", "end"]) if view["topic"] == "contacts" else {}
        world.attempt("subscribe", **view, **place, **phases,
                      **dice.some(0.5, every=dice.randint(1, 9), packed=True))

    def read(self):
        world = self.world
        method, args = self.dice.choice([
            ("sprite.get", {}), ("joint.get", {}), ("room.snapshot", {}), ("clock.get", {}),
            ("sprite.get", {"ids": [world.anyone(), 999]})])
        world.attempt(method, **args)

    def spot(self):
        """Often on the floor, where the seams are."""
        x, y = self.dice.place()
        return [x, self.dice.choice([y, y, 0, self.dice.length(-1, 1)])]

    def placed_shape(self):
        dice = self.dice
        return {"shape": dice.shape(dice.choice([1, 3])), "pos": self.spot(), "angle": dice.angle()}

    def query(self):
        world, dice = self.world, self.dice
        filters = dice.some(0.15, mask=dice.randint(1, 3), ignore=[world.anyone()])
        if dice.chance(0.2):
            filters["tick"] = max(0, world.call("clock.get")["tick"] - dice.randrange(9))
        cast = dice.some(0.4, all=True, inside=True) | filters
        start, by = self.spot(), dice.vector(12)
        by = dice.choice([by, by, by, [by[0], 0], [0, by[1]], [by[0], by[0]], [0, 0]])
        roll = dice.randrange(16)
        if roll < 5:
            world.attempt("query.ray", from_=start, to=[start[0] + by[0], start[1] + by[1]], **cast)
        elif roll < 8:
            world.attempt("query.sweep", **self.placed_shape(), by=by, **cast)
        elif roll < 11:
            world.attempt("query.point", point=start, **filters)
        elif roll < 13:
            world.attempt("query.overlap", **self.placed_shape(), **filters)
        elif roll < 15:
            a, b = (self.placed_shape() | {"pos": dice.vector(1)} for _ in range(2))
            world.client.call("collide", {"a": a, "b": b, **dice.some(
                0.3, method=dice.choice(["box", "circle"]))})
        else:
            world.attempt("query.predict", ticks=dice.randint(1, 4),
                          **dice.some(0.5, ids=[world.anyone()]))

    def ask(self):
        for _ in range(6):
            self.query()

    def ask_and_watch(self):
        self.ask()
        self.dice.choice([self.read, self.read, self.change_view])()
