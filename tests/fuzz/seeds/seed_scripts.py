"""Scripts that between them use every handler, call and library function, for make_seeds.py."""
import re

from harness import ROOT

HANDLERS = ["init", "join", "leave", "contact", "crushed", "broken", "timer", "tick", "inputs.go"]
BODIES = [
    'room.data.n = (room.data.n or 0) + room.random(5) + room.random() + room.random(-2, 2)',
    'room.data = {a, b, room.data.list, [7] = room.keep, id = room.new_id(), s = "\\xff" .. 1.5}',
    'for k, v in pairs(room.data.list or {}) do print(k, v, next(room.data.list, k)) end',
    'local l = room.data.list table.insert(l, 2, l[5]) table.remove(l) room.data.n = #l',
    'room.data.s = room.sprite(3) error({room.tick})',
    'local t = {5, 2, 9} table.sort(t, function(x, y) return x > y end) print(table.unpack(t))',
    'print(table.concat(table.move(table.pack(1, "b", 3.5), 1, 3, 2), ", ", 1, 3))',
    'room.data.s = ("%5.2f %-4s %03d %x %c %g %%"):format(0 / 0, a, 7, 255, 65, 1e300)',
    'local s = ("ab,"):rep(3, "-"):upper():reverse() print(s:sub(2, -2):split(","), s:byte(1, 3))',
    'print(("a.b"):find(".", 1, true), tonumber("7f", 16), tonumber(" 1e3 "), string.char(72, 0))',
    'room.data.x = 2 ^ 0.3 + math.log(8, 2) + math.exp(1) + math.atan(1, -2) + math.asin(0.5)',
    'print(math.fmod(-7, 2), math.modf(1.5), math.max(1, 2.5), math.floor(-0.5), math.tan(9))',
    'local function f(n, ...) return n > 0 and f(n - 1, n, ...) or select("#", ...) end f(9)',
    '--[=[ # ]=] local c <const> = [[^..]] for i = 1, 3 do if i > 1 then goto e end ::e:: end',
    'room.call("sprite.set", {sprites = {{id = room.new_id(), shape = {circle = 1}, ttl = 2}}})',
    'room.call("sprite.set", {sprites = {{id = 3, vel = {9, room.keep}, data = room.data}}})',
    'room.data.walk = room.call("sprite.walk", {id = 2, by = {1, -3}})',
    'room.call("tiles.set", {id = 1, cells = {{0, 0, "."}}, at = room.tick + 1})',
    'room.call("sprite.remove", {ids = {4}}) room.call("room.emit", {name = "x", data = b})',
    'room.call("timer.set", {name = "bell", delay = 1, calls = {{"player.join", {player = 5}}}})',
    'room.call("timer.remove", {name = "bell"}) assert(room.random(2) == 1, "unlucky")',
    'room.call("input.send", {player = 1, name = "go", at = room.tick + 2, order = 1})',
    'room.call("player.leave", {player = 2}) room.data.players = room.call("room.get").players',
    'room.call("room.set", {data = {room.data}, seed = 4}) room.data[2] = room.random(0)',
    'room.data.hits = room.call("query.ray", {from = {0, 9}, to = {0, -9}, all = true})',
    'room.data.all = {room.call("joint.get"), room.call("sprite.get", {packed = true})}',
]


def script_seeds():
    for number, body in enumerate(BODIES):
        for handler in "inputs.go", HANDLERS[number % len(HANDLERS)]:
            yield (f"local g = {{inputs = {{}}}} function g.{handler}(room, a, b) {body} end "
                   "return g").encode()
    yield from (path.read_bytes() for path in sorted(ROOT.glob("tests/golden/scenes/*/*.lua")))


def script_words():
    """Lua's tokens, and every name that the reference gives a script."""
    reference = (ROOT / "protocol/scripts.md").read_text()
    yield from (word.encode() for word in sorted(set(re.findall(r"`([a-z_.]+)`", reference))))
    yield from b"function end local return while do if then nil .. ... ^ # [[ ]] --[[".split()
