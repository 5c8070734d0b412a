"""`ledge import` on LDtk's projects."""
import json

import pytest
from maps import Importer, int_grid, ldtk, ldtk_layer, ldtk_level


@pytest.fixture
def maps(tmp_path):
    return Importer(tmp_path)


def test_an_int_grids_values_are_chosen_by_name_or_number(maps, room):
    grid = int_grid([1, 2, 2], [12, 0, 1], __pxTotalOffsetX=3, pxOffsetX=1, visible=False)
    text = ldtk(ldtk_level("Cave", grid, x=100, y=-50))
    for name in "Walls:rock", "Walls:1":
        assert maps.placed(text, "--solid", name) == [
            ([103, -50], {"size": [8, 8], "tiles": ["1..", "..1"]})]
    solid, sensor, ledge = maps.sprites(text, "--ledge", "Walls:plank", "--solid", "Walls",
                                        "--sensor", "Walls:12")
    room.set(solid, sensor, ledge)
    assert solid["shape"]["tiles"] == ["1..", "..1"]
    assert solid["data"] == {"layer": "Walls", "level": "Cave"}
    assert sensor["sensor"] and sensor["shape"]["tiles"] == ["...", "c.."]
    assert ledge["one_way"] == [0, -1]
    assert (ledge["pos"], ledge["shape"]["tiles"]) == ([111, -50], ["22"])
    assert "both" in maps.refusal(text, "--solid", "Walls:1", "--sensor", "Walls:rock")
    said = maps.refusal(text, "--solid", "Walls:3")
    assert '"Walls:plank"  value 2' in said and '"Things:Door"  entity' in said
    many = ldtk(ldtk_level("Cave", int_grid([35, 36, 36])))
    assert maps.sprites(many, "--solid", "Walls")[0]["shape"]["tiles"] == ["z##"]
    assert maps.said.count("has no character of its own") == 1 and "value 36" in maps.said


@pytest.mark.parametrize("layout, places", [
    ("GridVania", [[-1, -1], [48, 32]]), ("LinearHorizontal", [[0, 0], [24, 0]]),
    ("LinearVertical", [[0, 0], [0, 16]])])
def test_levels_lie_where_their_layout_has_them(maps, layout, places):
    text = ldtk(ldtk_level("A", int_grid([1])), ldtk_level("B", int_grid([1]), x=48, y=32),
                layout=layout)
    assert [pos for pos, _ in maps.placed(text, "--solid", "Walls")] == places
    assert maps.said == ""
    assert [pos for pos, _ in maps.placed(text, "--solid", "Walls", "--level", "B")] == places[1:]
    assert "are:\n  A\n  B\n" in maps.refusal(text, "--solid", "Walls", "--level", "C")


def test_worlds_overlap_until_one_is_chosen(maps):
    worlds = [{"identifier": name, "worldLayout": "Free",
               "levels": [ldtk_level("Start", int_grid([1]), x=x, y=0)]}
              for name, x in (("Day", 0), ("Night", 8))]
    text = ldtk(layout=None, worlds=worlds)
    assert len(maps.sprites(text, "--solid", "Walls")) == 2 and "levels overlap" in maps.said
    for name in "Night", "Night:Start":
        [(pos, _)] = maps.placed(text, "--solid", "Walls", "--level", name)
        assert (pos, maps.said) == ([8, 0], "")


def test_levels_in_separate_files(maps):
    level = json.dumps(ldtk_level("A", int_grid([0, 1]), x=5, y=6))
    text = ldtk(ldtk_level("A", x=5, y=6, layerInstances=None, externalRelPath="game/A.ldtkl"))
    said = maps.refusal(text, "--solid", "Walls")
    assert 'level "A": ' in said and "game/A.ldtkl: No such file" in said
    maps.write("game/A.ldtkl", level)
    assert maps.placed(text, "--solid", "Walls") == maps.placed(level, "--solid", "Walls") == [
        ([5, 6], {"size": [8, 8], "tiles": [".1"]})]


def test_an_entity_is_its_rectangle_about_its_pivot(maps):
    fields = [{"__identifier": "to", "__value": {"cx": 1, "cy": 2}},
              {"__identifier": "key", "__value": None}]
    entities = [{"__identifier": "Coin", "iid": "c-1", "px": [10, 20], "width": 8, "height": 4,
                 "__pivot": [0.5, 1], "fieldInstances": fields},
                {"__identifier": "Door", "defUid": 7, "px": [0, 0]}]
    text = ldtk(ldtk_level("A", ldtk_layer("Things", "Entities", entityInstances=entities),
                           x=100, y=0))
    coin, door = maps.sprites(text, "--sensor", "Things", "--solid", "Things:Door")
    assert (coin["pos"], coin["shape"]) == ([110, 20], {"rect": [-4, -4, 8, 4]}) and coin["sensor"]
    assert coin["data"] == {"name": "Coin", "class": "Coin", "object": "c-1", "layer": "Things",
                            "level": "A", "properties": {"to": {"cx": 1, "cy": 2}, "key": None}}
    assert door["shape"] == {"rect": [-2, 0, 4, 6]} and "sensor" not in door
    assert maps.points(text, "--sensor", "Things:Coin") == [
        {"pos": [110, 20], "data": coin["data"]}]


def test_tiles_are_cells_unless_they_are_off_the_grid(maps):
    def placed(kind, **layer):
        return maps.placed(ldtk(ldtk_level("A", ldtk_layer("Art", kind, **layer), x=0, y=0)),
                           "--solid", "Art")

    tiles = [{"px": [8, 8]}, {"px": [8, 8]}, {"px": [3, 0]}]
    assert placed("Tiles", gridTiles=tiles) == placed("AutoLayer", autoLayerTiles=tiles) == [
        ([3, 0], {"rect": [0, 0, 8, 8]}), ([0, 0], {"size": [8, 8], "tiles": ["...", ".#."]})]
    assert placed("Tiles", gridTiles=tiles[:1], __tilesetDefUid=9) == [
        ([8, 0], {"rect": [0, 0, 16, 16]})]


def test_an_int_grid_from_before_version_0_8(maps):
    layer = ldtk_layer("Walls", "IntGrid", intGrid=[{"coordId": 4, "v": 0}, {"coordId": 0, "v": 1}])
    [(_, shape)] = maps.placed(ldtk(ldtk_level("A", layer)), "--solid", "Walls:rock")
    assert shape["tiles"] == ["...", ".1."]


@pytest.mark.parametrize("layer, message", [
    (int_grid([1, 1], [1]), "intGridCsv: it has 3 cells, where __cWid and __cHei make 4"),
    (int_grid([1, "x"]), "intGridCsv[1]: must be"),
    (int_grid([1], __gridSize=0), "__gridSize: must be"),
    (ldtk_layer("Walls", "Voxels"), 'a layer of type "Voxels"')])
def test_a_damaged_layer_is_refused_by_name(maps, layer, message):
    said = maps.refusal(ldtk(ldtk_level("A", layer)), "--solid", "Walls")
    assert f'level "A": layer "Walls": {message}' in said
