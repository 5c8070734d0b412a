"""Editing tile maps, and the cells that hits and contacts name."""
import random

import ledge
import pytest
from harness import Room, ball, block, near, refused, run_ledge

DOWN = [0, -10]
MAP = 9


def tile_map(*rows, **fields):
    return {"id": MAP, "type": "static", "shape": {"tiles": list(rows), "size": [1, 1]}, **fields}


def dig(room, *cells, **args):
    room.call("tiles.set", id=MAP, cells=[[*cell, "."][:3] for cell in cells], **args)


def cell_under(room, x, **args):
    hits = room.call("query.ray", from_=[x, 9], to=[x, -9], **args)["hits"]
    return hits[0]["cell"] if hits else None


def begins(room, ticks):
    return [contact for contact in room.step(ticks) if contact["phase"] == "begin"]


def test_hits_name_the_cell_that_they_touch(client):
    room = Room(client, tile_map("#####", "..#..", pos=[10, 0]), ball(1, 0, 0),
                block(2, 10, 10.8, 3, 4, walker={}))
    assert [cell_under(room, x) for x in (11.5, 12.5, 14, 11.99)] == [
        [1, 0], [2, 1], [4, 0], [1, 0]]
    corner, = room.call("query.ray", from_=[11, 2], to=[13, 0])["hits"]
    assert corner["cell"] in ([1, 0], [2, 1])
    side, = room.call("query.sweep", shape={"circle": 0.2}, pos=[20, 1.5], by=[-9, 0])["hits"]
    overlap, = room.call("query.overlap", shape={"circle": 0.2}, pos=[13.5, -0.1])["hits"]
    walked, = room.call("sprite.walk", id=2, by=[0, -5])["hits"]
    assert [hit["cell"] for hit in (side, overlap, walked)] == [[2, 1], [3, 0], [0, 0]]
    assert "cell" not in room.call("query.ray", from_=[-5, 0], to=[5, 0])["hits"][0]


def test_a_begin_names_the_cell_first_touched(client):
    room = Room(client, tile_map("#" * 9), ball(1, 1.5, 1.35, 0.3, vel=[0, -1]),
                ball(12, 3.5, 1.4, 0.3, type="dynamic", vel=[0, -2]),
                ball(3, 4.5, 2, 0.01, vel=[180, -180], sensor=True))
    found = begins(room, 9)
    assert {c["a"] + c["b"] - MAP: c["cell"] for c in found} == {1: [1, 0], 12: [3, 0], 3: [5, 0]}
    assert not any("cell" in contact for contact in room.step())


def test_a_moving_map_is_taken_where_it_was_at_the_touch(client):
    room = Room(client, tile_map("#.#.#.#.", type="kinematic", vel=[600, 0]), ball(1, 9, 0.5, 0.1))
    assert begins(room, 1)[0]["cell"] == [6, 0]


@pytest.mark.rules(1)
def test_rules_1_has_no_edits(client):
    assert "tiles.set" in refused(9, dig, Room(client, tile_map("##")), (0, 0))


@pytest.mark.rules(2)
@pytest.mark.parametrize("code, args, path", [
    (3, {"cells": [[0, 0, "."], [2, 0, "."]]}, "cells[1]"),
    (3, {"cells": [[0, 1, "."]]}, "cells[0]"),
    (3, {"cells": [[-1, 0, "."]]}, "cells[0][0]"), (3, {"cells": [[0, 0.5, "."]]}, "cells[0][1]"),
    (3, {"cells": [[0, 0, ".."]]}, "cells[0][2]"), (3, {"cells": [[0, 0, ""]]}, "cells[0][2]"),
    (3, {"cells": [[0, 0]]}, "cells[0]"), (3, {}, "cells"), (5, {"id": 7, "cells": []}, "id"),
    (9, {"id": 1, "cells": []}, "id"), (3, {"cells": [[0, 0, "."], [1, 0, " "]]}, "no area")])
def test_a_bad_edit_is_named_and_changes_nothing(client, code, args, path):
    room = Room(client, tile_map("##", type="dynamic"), ball(1, 9, 9))
    before = room.hash()
    assert path in refused(code, room.call, "tiles.set", **{"id": MAP, **args})
    assert room.hash() == before


@pytest.mark.rules(2)
def test_an_edit_wakes_only_what_is_beside_it(client):
    room = Room(client, tile_map("#" * 200, "." * 200), *(
        block(11 + i, x, x + 0.8, 1 + level, 2 + level, type="dynamic")
        for i, (x, level) in enumerate([(3.1, 0), (3.1, 1), (6.1, 0), (63.6, 0), (150.1, 0)])),
        gravity=DOWN)
    room.step(120)

    def awake():
        return [s["id"] for s in room.call("sprite.get")["sprites"][1:] if not s["asleep"]]

    def loads():
        return [contact["impulse"] for contact in room.step()]

    before = loads()
    dig(room, (100, 0), (150, 0, "x"))
    room.step()
    assert not awake()
    near(loads(), before, 1e-6)
    dig(room, (3, 0))
    assert [(c["b"], c["phase"]) for c in room.step() if c["phase"] != "stay"] == [(11, "end")]
    assert awake() == [11, 12]
    dig(room, (150, 1, "#"))
    room.step()
    assert awake() == [11, 12, 15]


@pytest.mark.rules(2)
@pytest.mark.parametrize("fields", [{"one_way": [0, 1]}, {"type": "kinematic", "vel": [1, 0.5]}])
def test_what_stands_on_a_map_is_not_disturbed_by_edits_elsewhere(client, fields):
    crates = [block(11 + i, 63.5, 64.5, 1 + i, 2 + i, type="dynamic", vel=fields.get("vel"))
              for i in range(4)]
    walker = block(20, 58, 59, 1, 3, walker={"up": [0, 1], "gravity": True})
    edited, plain = (Room(client, tile_map("#" * 100, **fields), *crates, walker, gravity=DOWN)
                     for _ in range(2))
    edited.step(120)
    for column in range(40):
        dig(edited, (column, 0))
        edited.step()
    plain.step(160)
    for number in (11, 14, 20):
        near(edited.get(number)["pos"], plain.get(number)["pos"], 0.01)


@pytest.mark.rules(2)
def test_the_hash_follows_the_cells_and_not_the_order_of_edits(client):
    rooms = [Room(client, tile_map(*["#" * 70] * 70)) for _ in range(3)]
    dig(rooms[0], (1, 1), (69, 69, "é"), (69, 69, "x"))
    dig(rooms[1], (69, 69, "x"), (5, 5))
    dig(rooms[1], (5, 5, "#"), (1, 1))
    dig(rooms[2], (1, 1), (69, 69, "y"))
    assert rooms[0].hash() == rooms[1].hash() != rooms[2].hash()


@pytest.mark.rules(2)
def test_history_and_waiting_calls_see_each_version(client):
    room = Room(client, tile_map("###"), history=9)
    room.step()
    dig(room, (0, 0))
    dig(room, (1, 0), at=3)
    room.step(2)
    assert [[cell_under(room, x, tick=tick) for x in (0.5, 1.5)] for tick in (1, 2, 3)] == [
        [[0, 0], [1, 0]], [None, [1, 0]], [None, None]]


@pytest.mark.rules(2)
def test_a_view_with_cells_gets_them_in_place_of_the_shape(client):
    room = Room(client, tile_map("###", "#"), watch=False)
    room.call("subscribe", topic="sprites", cells=True, as_="cells")
    room.call("subscribe", topic="sprites")
    mirror = ledge.SpriteMirror()
    mirror.apply(room.take("sprites")[0])
    dig(room, (1, 0), (2, 1, "x"), (0, 0, "#"))
    room.step()
    events = {event.get("as"): event for event in room.take("sprites")}
    assert events["cells"]["sprites"] == [{"id": MAP, "cells": [[1, 0, "."], [2, 1, "x"]]}]
    assert events[None]["sprites"][0]["shape"] == {"tiles": ["#.#", "#.x"], "size": [1, 1]}
    mirror.apply(events["cells"])
    assert mirror[MAP] == room.get(MAP)
    assert "cells" in refused(3, room.call, "subscribe", topic="contacts", cells=True)


@pytest.mark.rules(2)
def test_a_digging_game_goes_on_alike_from_a_snapshot_after_any_call(client):
    dice = random.Random(5)
    rows = ["#" * 140] * 4 + ["#" + "." * 138 + "#"] * 4
    shapes = [{"circle": 0.4}, {"box": [1.7, 0.6]}, {"box": [0.5, 0.5], "radius": 0.1}]
    room = Room(client, tile_map(*rows, angle=0.05), *(
        {"id": 11 + i, "type": "dynamic", "shape": shapes[i % 3], "pos": [52 + i, 8 + i % 2]}
        for i in range(24)), block(1, 60, 60.6, 10, 11, walker={"up": [0, 1]}, vel=[1, -5]),
        gravity=DOWN, watch=False)
    for _ in range(60):
        if dice.random() < 0.3:
            room.set({"id": dice.randrange(11, 35), "pos": [dice.uniform(50, 80), 10]})
        dig(room, *((dice.randrange(50, 80), dice.randrange(1, 4), dice.choice("..#"))
                    for _ in range(dice.randrange(1, 4))))
        copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"], watch=False)
        ticks = dice.choice([1, 5, 40])
        room.step(ticks)
        copy.step(ticks)
        assert copy.hash() == room.hash()
        copy.call("room.close")
    assert all(sprite["pos"][1] > 2 for sprite in room.call("sprite.get")["sprites"][2:])


@pytest.mark.rules(2)
def test_a_dynamic_map_loses_mass(client):
    room = Room(client, tile_map("####", type="dynamic"))
    dig(room, (0, 0), (1, 0))
    room.call("sprite.push", id=MAP, impulse=[0, 2], point=[4, 0.5])
    near([room.get(MAP)["mass"], room.get(MAP)["spin"]], [2, 2 / (2 * 5 / 12)])


@pytest.mark.rules(2)
def test_edits_are_recorded_compared_and_allowed_by_id(start_server, tmp_path):
    client = start_server("--data", tmp_path, "--checkpoint-ticks", 2).connect()
    names = []
    for column in (0, 1):
        room = Room(client, tile_map("###"), ball(1, 0.5, 1.3, 0.3, type="dynamic"), gravity=DOWN)
        room.step(3)
        dig(room, (column, 0))
        room.step(6)
        names.append(room.call("room.close")["recording"])
    for number in (MAP, 1):
        allow = ["sprite.set", {"method": "tiles.set", "ids": [number]}]
        verdict = client.call("recording.verify", {"name": names[0], "allow": allow})
        assert verdict["ok"] == (number == MAP), verdict
    assert "tiles.set" in run_ledge("diff", *(tmp_path / name for name in names), status=1).stdout
