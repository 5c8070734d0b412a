"""The room's data, and values on their way into and out of Lua."""
import re

import msgpack
import pytest
from harness import ROOT, Room, refused
from scripting import Game

COPY = """local function copy(value)
    if type(value) ~= "table" then return value end
    local twin = {}
    for key, item in pairs(value) do twin[key] = copy(item) end
    return twin
end"""


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def test_data_survives_lua_whether_it_is_touched_or_not(client):
    data = {"numbers": [0, -1, 127, 128, -33, 2**16, -2**31 - 1, 2**63 - 1, -2**63, 0.1, 1e300],
            "texts": ["", "é", "x" * 40, "y" * 300, b"\xff\x00"], "holes": [1, None, False],
            -5: {}, "deep": nested(19), "wide": {str(key): key for key in range(70)},
            "long": list(range(300))}
    game = Game(client, COPY + """
        function game.inputs.copy(room) room.data = copy(room.data) end
        function game.inputs.peek(room) assert(room.data.long[2] == 1) end
        function game.inputs.take(room, _, args) room.data = args end""")
    game.call("room.set", data=data)
    before = game.hash()
    for name in "peek", "copy", "take":
        game.send(name, data)
        assert game.data() == data and game.hash() == before


def test_equal_values_give_equal_hashes(client):
    hashes = []
    for data in {"a": 2, "b": "x"}, {b"b": b"x", "a": 2.0}, {"a": 3, "b": "x"}, {}, False, None:
        room = Room(client)
        room.call("room.set", data=data)
        hashes.append(room.hash())
    assert hashes[0] == hashes[1] and hashes[3] == hashes[4] == hashes[5]
    assert len(set(hashes)) == 3


def test_a_saved_float_stays_one_in_a_snapshot(client):
    game = Game(client, """function game.inputs.save(room, _, args)
        log(room, math.type(args[1]) .. " " .. tostring(room.data.x)) room.data.x = 2.0 end""")
    game.send("save", [2.0])
    game.call("room.restore", snapshot=game.snapshot())
    game.send("save", [2.5])
    assert game.log() == ["integer nil", "float 2.0"]


@pytest.mark.parametrize("data, code, cause", [
    ({"a": [float("nan")]}, 3, "data.a[0]"), ({1.5: 1}, 3, "a key must be"),
    ({"a": 1, b"a": 2}, 3, "data.a: repeated key"), (msgpack.ExtType(1, b""), 3, "extension"),
    (nested(21), 8, "nested"), ("x" * 65534, 8, "65536 bytes")], ids=range(6))
def test_bad_data_is_refused(room, data, code, cause):
    assert cause in refused(code, room.call, "room.set", data=data)


@pytest.mark.parametrize("statement, cause", [
    ("room.data.best = math.huge", "room.data: best: must be a finite number"),
    ("room.data.f = {print}", "room.data: f: must not be a function"),
    ("room.data[1.5] = 1", "a key must be"), ("room.data.own = room.data", "holds itself"),
    ("room.data.deep = {room.data.deep}", "nested too deep"),
    ("room.data.big = ('x'):rep(65536)", "more than 65536 bytes"),
    ("room.score = 1", "keep values in room.data")])
def test_a_handler_that_leaves_bad_data_fails(client, statement, cause):
    game = Game(client, f"function game.inputs.go(room) {statement} end")
    game.call("room.set", data={"deep": nested(19)})
    assert cause in refused(9, game.send, "go")


@pytest.mark.parametrize("statement, data", [
    ("room.data = nil", {}), ("room.data.a = 5 room.data = nil room.data.b = 2", {"b": 2}),
    ("room.data.a = 5 room.call('room.set', {data = {c = 3}}) room.data.d = 4", {"c": 3, "d": 4}),
    ("local old = room.data room.call('room.set', {data = 7}) room.data = {old}", [{"a": [1]}]),
    ("room.data.b = room.data.a room.data.b[2] = 2", {"a": [1, 2], "b": [1, 2]})])
def test_data_can_be_replaced(client, statement, data):
    game = Game(client, f"function game.inputs.go(room) {statement} end")
    game.call("room.set", data={"a": [1]})
    game.send("go")
    assert game.data() == data


def test_the_reference_and_the_linter_list_exactly_what_exists(client):
    game = Game(client, """function game.init(room)
        for name, value in pairs(_G) do
            if type(value) ~= "table" or value == _G then log(room, "the globals " .. name)
            else for inner in pairs(value) do log(room, "`" .. name .. "` " .. inner) end end
        end end""")
    reference = (ROOT / "protocol/scripts.md").read_text()
    rows = re.findall(r"^\| (the globals|`math`|`string`|`table`) \| (.*) \|$", reference, re.M)
    assert {f"{place} {name}" for place, names in rows
            for name in re.findall(r"`(\w+)`", names)} == set(game.log())
    linted = re.findall(r"\w+", (ROOT / ".luacheckrc").read_text().partition("read_globals")[2])
    assert set(linted) - {"fields", "math", "string", "table"} == {
        entry.split()[-1] for entry in game.log()}
