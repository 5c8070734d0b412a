"""protocol/ledge.d.lua declares exactly what a script finds, and the reference lists it."""
import json
import re

from harness import ROOT, refused

ANNOTATIONS = (ROOT / "protocol/ledge.d.lua").read_text()
SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text())
PROBE = """return {inputs = {
    call = function(room, _, method) room.call(method) error("it exists") end,
    list = function(room)
        local data, names, fields = room.data, {}, {}
        for name, value in pairs(_G) do
            table.insert(names, name)
            for member in pairs(type(value) == "table" and name ~= "_G" and value or {}) do
                table.insert(names, name .. "." .. member)
            end
        end
        for name in pairs(room) do table.insert(fields, name) end
        data.names, data.fields = names, fields
    end}}"""


def fields_of(name):
    block = re.search(rf"^---@class ledge\.{name}\n(.*?)\n\n", ANNOTATIONS, re.M | re.S)[1]
    return set(re.findall(r"^---@field (\w+)", block, re.M))


def test_the_library_and_the_room_are_as_declared(room):
    room.call("script.set", source=PROBE)
    room.call("input.send", player=1, name="list")
    found = room.call("room.get")["data"]
    assert set(re.findall(r"^(?:function )?([\w.]+)(?:\(| =)", ANNOTATIONS, re.M)) == set(
        found["names"])
    assert fields_of("Room") == set(found["fields"])

    reference = (ROOT / "protocol/scripts.md").read_text()
    rows = re.findall(r"^\| (?:the globals|`(math|string|table)`) \| (.*) \|$", reference, re.M)
    listed = {f"{table}.{name}".lstrip(".") for table, row in rows
              for name in re.findall(r"`(\w+)`", row)}
    assert listed | {"math", "string", "table"} == set(found["names"])
    assert set(re.findall(r"^\| `room\.(\w+)", reference, re.M)) == set(found["fields"])


def test_the_methods_are_those_that_a_script_may_call(room):
    room.call("script.set", source=PROBE)
    offered = {method for method in SCHEMA["methods"] if "no such call" not in refused(
        9, room.call, "input.send", player=1, name="call", args=method)}
    assert set(re.findall(r'^---\| "(.*)"', ANNOTATIONS, re.M)) == offered


def test_the_handlers_are_those_that_a_script_may_have(room):
    source = (ROOT / "server/script/script.c").read_text()
    names = re.search(r"handler_name\(HandlerKind kind\).*?names\[\] = {(.*?)}", source, re.S)[1]
    assert fields_of("Game") == set(re.findall(r'"(\w+)"', names))
    for name in fields_of("Game"):
        assert f"{name} must be" in refused(3, room.call, "script.set",
                                            source=f"return {{{name} = 1}}")


def test_a_contact_is_as_in_the_schema():
    assert fields_of("Contact") == set(SCHEMA["$defs"]["Contact"]["properties"])
