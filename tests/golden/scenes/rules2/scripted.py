"""Matches whose rules are a script.

Work differs between builds of Lua, so a handler here either takes a small share of its budget or
never ends.
"""
import itertools
import random
import struct
from pathlib import Path

from ..builder import Builder
from .worlds import Breakers, Crushers

CASES_PER_TICK = 8


def source(name):
    return Path(__file__).with_name(f"{name}.lua").read_text(encoding="utf-8")


def brawl(client):
    rng = random.Random(18)
    room = Builder(client, "brawl")
    room.call("room.set", seed=18)
    room.call("script.set", source=source("brawl"))
    for player in range(1, 5):
        room.call("player.join", player=player)
    room.call("input.send", player=3, name="hang", at=40)
    room.call("player.leave", player=4, at=200)
    for tick in range(0, 300, 5):
        room.call("input.send", player=rng.randint(1, 4), name="run", at=tick + 2,
                  args={"speed": rng.uniform(-6, 6)})
        room.call("input.send", player=rng.randint(1, 3), name="shoot",
                  args={"x": rng.uniform(-9, 9), "y": rng.uniform(0, 6)})
        room.step(5)
    counts = room.call("room.get")["data"]["counts"]
    assert {"begin", "end", "crushed", 1} <= set(counts), counts
    return room


class Refereed(Crushers, Breakers):
    """Most calls go through the players of referee.lua, whose handlers see every kind of event."""

    population = 8

    def build(self):
        self.call("room.set", seed=self.dice.getrandbits(40), data={"limit": [1, 2.5]})
        self.call("script.set", source=source("referee"))
        self.call("room.emit", name="outside", data={1: b"\xff"})
        super().build()

    def spawn(self):
        super().spawn()
        self.link(self.actors[-1])

    def change(self, method, **args):
        if self.dice.chance(0.3):
            super().change(method, **args)
        else:
            self.relay([method, args])

    def relay(self, *calls):
        super().change("input.send", player=self.dice.randrange(4), name="relay",
                       args={"calls": calls, "fails": self.dice.chance(0.2)})

    def ask(self):
        dice = self.dice
        shape = {"shape": dice.shape(3), "pos": [dice.length(-2, 2), dice.length(0, 2)]}
        self.relay(dice.choice([
            ["query.ray", {"from": dice.place(), "to": [0, -self.unit], "all": True}],
            ["query.sweep", shape | {"by": dice.vector(5)}], ["query.overlap", shape],
            ["query.point", {"point": shape["pos"]}], ["joint.get", {}],
            ["query.rays", {"packed": struct.pack("<4f", *dice.place(), 0, -self.unit)}],
            ["sprite.get", {"ids": [self.anyone()]}],
            ["collide", {"a": shape, "b": {"shape": dice.solid(3)}}]]))
        self.attempt("input.send", player=0, name="look", args=self.anyone())

    def meet(self):
        dice, player = self.dice, self.dice.randrange(4)
        self.change(dice.choice(["player.join", "player.join", "player.leave"]), player=player)

    def arrange(self):
        """What a script may do with time, and with other handlers."""
        dice, now = self.dice, self.call("clock.get")["tick"]
        look = {"player": 1, "name": "look", "args": self.anyone()}
        self.relay(*dice.sample([
            ["timer.set", {"name": "script", "delay": dice.randint(1, 9)}],
            ["timer.set", {"name": "look", "every": 7, "times": 3,
                           "calls": [["input.send", look]]}],
            ["timer.remove", {"name": dice.choice(["script", "a"])}], ["input.send", look],
            ["input.send", look | {"at": max(1, now + dice.randint(-2, 4)), "late": "next"}],
            ["room.emit", {"name": "news", "data": [now], **dice.some(0.5, to=2)}],
            ["room.set", dice.choice([{"seed": now}, {"data": {"count": -now}}])]], 2))

    def rare_move(self):
        roll = self.dice.randrange(4)
        if roll == 0:
            self.call("script.set", source=False)
        if roll < 2:
            self.call("script.set", source=source("referee"))
        else:
            super().rare_move()

    def moves(self):
        return [*super().moves(), *5 * [self.ask, self.meet, self.arrange]]


def library_room(client, name):
    room = Builder(client, name)
    room.call("script.set", source=source("library"))
    room.call("subscribe", topic="print")  # any view brings the errors
    return room


def apply(room, names, *cases):
    """Tries each function on each list of arguments. The calls wait for their tick, so that those
    which fail are recorded too."""
    now = room.call("clock.get")["tick"]
    for name in names.split():
        for first in range(0, len(cases), CASES_PER_TICK):
            now += 1
            for values in cases[first:first + CASES_PER_TICK]:
                room.call("input.send", player=1, name="apply", at=now,
                          args={"name": name, "values": values})
        room.call("clock.step", until=now)
        assert len(room.take("error")) < len(cases), f"{name} never works"


def each(*values):
    return [[value] for value in values]


def pairs(*values):
    return list(itertools.product(values, repeat=2))


def script_numbers(client):
    rng, room = random.Random(1), library_room(client, "script_numbers")
    edges = [0, 1, -1, 7, 0.5, -2.5, "@1.0", "@-3.0", "@-0", "@inf", "@-inf", "@nan", "@min"]
    spread = [round(rng.uniform(-1, 1), 3) * 4.0 ** power for power in range(-12, 16)]
    apply(room, "math.abs math.acos math.asin math.atan math.ceil math.cos math.deg math.exp "
          "math.floor math.log math.modf math.rad math.sin math.sqrt math.tan math.tointeger "
          "math.type", *each(*edges, *spread, "@max", "@pi", 0.69, 0.71, 709.5, -744.5, 1e300,
                             5e-324, "9", None), [])
    apply(room, "power math.atan math.fmod math.log", *pairs(*edges), [8, 2], [1000, 10], ["2", 2],
          [2, {}], [1.5, 1e30], *([abs(x), rng.uniform(-9, 9)] for x in spread))
    apply(room, "spellings", [1.1], [3, 4, 5], ["3"])
    apply(room, "arithmetic bits math.ult math.min math.max",
          *pairs(0, -1, 7, -2.5, "@-3.0", "@nan", "@min"), [1, "2"], [3, 9.5, 1])
    for seed in 0, 1, 2 ** 40:
        room.call("room.set", seed=seed)
        apply(room, "room.random", [], [], [0], [1], [6], [1000], [-5, 5], ["@min", "@max"], [3, 2],
              [1, 2, 3], [1.5])
        apply(room, "room.new_id", [], [])
    return room


def script_strings(client):
    room, text = library_room(client, "script_strings"), "Ab,çD,,e"
    places = None, 0, 2, -3, 9, 10, 99, -99, "@min"
    apply(room, "string.sub string.byte", *([text, *span] for span in pairs(*places)))
    apply(room, "string.len string.lower string.upper string.reverse length tostring type",
          *each(text, "", "@[`{AZaz", b"\0\xff", 12, 1.5, 1e15, 1e100, 0.1, "@1.0", "@-0", "@nan",
                "@-inf", "@function", True, False, None, [1, 2]), [])
    apply(room, "string.find", *([text, part, first] for part in (",", "", "e", "Dx")
                                 for first in places), [text, "."], ["a.b", ".", 1, True])
    apply(room, "string.split", [text, ","], [text, ",,"], ["", ","], [text, ""])
    apply(room, "string.rep", ["ab", 3], ["ab", 3, ", "], ["ab", 0], ["", "@max"], [1.5, 2])
    apply(room, "string.char", [], [72, 0, 255], [256], [-1])
    apply(room, "join", *pairs("a", 1, 0.1, "@nan", True))
    apply(room, "tonumber", *each("12", " 0x1F ", "1e3", "0x.8p1", "0.1", "9223372036854775808",
                                  "1e", "nan", "inf", "", "1\0", 2.5, True),
          ["ff", 16], [" -Zz ", 36], ["+102", 3], ["2", 2], ["", 10], ["1", 37], [1, 10])
    forms = ("d 5i -5d +d 05d .3d x #X #o c -3c s 6s -6.2s e +.0E f 010.3f #.0f g #G .17g 99.99f "
             "-+#0f 00000d 000000d 0000000000d 100d #d q a % 5%").split()
    apply(room, "string.format", *([f"<%{form}>", value] for form in forms for value in (
        65, -2.5, 1.7976931348623157e308, "@nan", "@-inf", "text")))
    apply(room, "string.format", ["%d"], ["% d%s", 1, {}], ["%"])
    return room


def script_tables(client):
    rng, room, row = random.Random(2), library_room(client, "script_tables"), [5, "b", 7.5]
    places = None, -1, 0, 1, 3, 4, 5
    apply(room, "table.insert", *([row, place, 9] for place in places), [row, 9], [row], [1, 2])
    apply(room, "table.remove", *([items, place] for items in (row, []) for place in places))
    apply(room, "table.unpack", *([row, *span] for span in pairs(None, 0, 2, 4)))
    apply(room, "table.concat", *([row, "-", *span] for span in pairs(None, 0, 2, 4)), [row], [[]])
    apply(room, "table.move", [row, 1, 3, 2], [row, 2, 3, 1], [row, 1, 2, 3, [0]], [row, 3, 1, 1])
    apply(room, "table.pack select assert", [], [1, None, 3], [-1, 8, 9], ["#", None], [0, 1],
          [9, 1], [False, "why"], [False])
    keys = [True, False, 0, -1, 1, 2, 2.5, "@1.0", "@inf", "@min", "", "a", "B", "ab", "10", "é"]
    apply(room, "order", *each(*(rng.sample(keys, count) for count in (0, 1, 5, 9, 16)), [[1]],
                               ["@function"], [f"k{rng.random():.3}" for _ in range(40)]))
    apply(room, "border", *each(*(rng.sample(range(1, 20), count) for count in range(19))))
    apply(room, "thin_out next", *each({"a": 1, "b": 2, "c": 3, 4: 4}, [1, 2, 3, 4, 5], {}))
    apply(room, "table.sort", *each([], [2, "@1.0", 1, -0.5], ["b", "B", "é", "", "ab", "a"],
                                    [1, "a"], [[1], [2]]), [[2, 1], 5])
    apply(room, "sort_by", *([rng.sample(range(99), count), modulus]
                             for count in (1, 2, 7, 16, 21) for modulus in (3, -1)))
    apply(room, "sort_within", *each(*range(1, 10)))
    return room


def script_values(client):
    """What room.data can hold, and what a handler starts from."""
    room = library_room(client, "script_values")
    stored = [2.0, 2 ** 63 - 1, -2 ** 63, 2 ** 64 - 1, b"\xff", b"text", [], [1, None, 3],
              {"b": 1, 2: 2, "a": {}, -1: 0}, {1: "x", 2: "y"}, "@1.0", "@-0", "@nan", "@function"]
    for name, cases in [("store", stored), ("store_nested", range(17, 23)),
                        ("send_nested", range(10, 34)), ("forget", [0, 0]), ("list_names", [0]),
                        ("store_long", [40_000, 65_500, 65_600]), ("measure_long", [150_000])]:
        for args in cases:
            now = room.call("clock.get")["tick"]
            room.attempt("input.send", player=1, name=name, args=args, at=now + 1)
            room.step(1)
    return room


def script_reports(room):
    """What a script's author is told, in Ledge's own words: Lua's vary with its version."""
    room.call("subscribe", topic="print")
    strays = "".join(f"stray{k} = print, " for k in range(30))
    room.call("script.set", source=f"return {{{strays}}}")
    room.attempt("script.set", source="return 1")
    room.call("script.set", source=source("library"))
    for size in 1, 1500, 3000:
        room.call("input.send", player=1, name="print_long", args=size)
    for depth, size in (0, 150), (0, 300), (4, 1), (9, 1):
        room.attempt("input.send", player=1, name="fail_within",
                     args={"depth": depth, "size": size})
    room.attempt("input.send", player=1, name="measure_long", args=300_000)
    for name, *values in ("sort_within", 9), ("error", "why"), ("error", "why", 2), ("error", {}):
        room.attempt("input.send", player=1, name="apply", args={"name": name, "values": values})
    room.attempt("input.send", player=1, name="missing")
    for size in 100, 200:
        room.attempt("room.emit", name="x" * size)


THEMES = (Refereed,)
SCENES = [brawl, script_numbers, script_strings, script_tables, script_values]
PROBES = [script_reports]
