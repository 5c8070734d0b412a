"""`ledge import` on Tiled's maps. The places are those at which Tiled draws each thing."""
import json
import math

import pytest
from harness import Room, near
from maps import (COMPRESSIONS, FLIP_DIAGONAL, FLIP_X, FLIP_Y, HEXAGON_TURN, Importer, object_layer,
                  packed_gids, packed_layer, tile_layer, tiled_object, tileset, tmj, tmx)


@pytest.fixture
def maps(tmp_path):
    return Importer(tmp_path)


def tiles(*rows):
    return {"size": [16, 16], "tiles": list(rows)}


def test_every_encoding_gives_the_same_tile_map(maps):
    gids = [1, 0, 3 | FLIP_X, 0, 1 | HEXAGON_TURN, FLIP_Y]
    layer = {"type": "tilelayer", "name": "a", "width": 3, "height": 2}
    elements = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in gids)
    files = [tmx(tileset(), tile_layer([gids[:3], gids[3:]])), tmj({**layer, "data": gids}),
             tmx(tileset(), '<layer name="a" width="3" height="2">',
                 f"<data>{elements}</data></layer>")]
    for compression in COMPRESSIONS:
        text = packed_gids(gids, compression)
        files += [tmx(tileset(), packed_layer(text, compression, 3, 2)),
                  tmj({**layer, "encoding": "base64", "compression": compression, "data": text})]
    for file in files:
        assert maps.sprites(file) == [{"id": 1, "type": "static", "pos": [0, 0],
                                       "data": {"layer": "a"}, "shape": tiles("#.#", ".#.")}]
        assert maps.said == ""


@pytest.mark.parametrize("save", [
    lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    lambda text: text.replace("<map", '<!DOCTYPE map SYSTEM "absent.dtd"><!-- old --><map')])
def test_a_map_reads_the_same_however_it_was_saved(maps, save):
    text = tmx(tileset(), tile_layer([[1, 2]], name="förgrund"))
    assert maps.sprites(save(text), "--solid", "förgrund") == maps.sprites(text, "--solid",
                                                                           "förgrund")


@pytest.mark.parametrize("flags, corners", [
    (0, [[0, 0], [16, 0], [0, 8]]),
    (FLIP_X, [[16, 0], [0, 0], [16, 8]]),
    (FLIP_Y, [[0, 16], [16, 16], [0, 8]]),
    (FLIP_X | FLIP_Y, [[16, 16], [0, 16], [16, 8]]),
    (FLIP_DIAGONAL, [[0, 0], [0, 16], [8, 0]]),
    (FLIP_DIAGONAL | FLIP_X, [[16, 0], [16, 16], [8, 0]]),
    (FLIP_DIAGONAL | FLIP_Y, [[0, 16], [0, 0], [8, 16]]),
    (FLIP_DIAGONAL | FLIP_X | FLIP_Y, [[16, 16], [16, 0], [8, 16]])])
def test_a_tiles_shapes_replace_its_cell_under_every_flip(maps, flags, corners):
    assert maps.placed(tmx(tileset(), tile_layer([[1, 2 | flags]]))) == [
        ([16, 0], {"polygon": corners}), ([0, 0], tiles("#."))]


def test_a_tile_whose_shape_is_its_cell_joins_the_tile_map(maps):
    for shape in (tiled_object(width=16, height=16),
                  tiled_object('<polygon points="0,0 0,16 -16,16 -16,7 -16,0"/>', x=16)):
        text = tmx(tileset(shapes=shape), tile_layer([[1, 2 | FLIP_DIAGONAL]]))
        assert maps.placed(text) == [([0, 0], tiles("##"))] and maps.said == ""
    moved = tileset(shapes=tiled_object('<polygon points="0,0 0,16 16,16 16,0"/>', x=1))
    assert "polygon" in maps.sprites(tmx(moved, tile_layer([[2]])))[0]["shape"]


HARM = '<properties><property name="harm" type="int" value="3"/></properties>'


def test_what_has_no_place_in_a_sprite_gets_one_note(maps):
    described = tileset(f'<tile id="2">{HARM}</tile><tile id="3" type="spike"/>',
                        shapes=tiled_object(width=16, height=4, type="plank"))
    layer = tile_layer([[1, 2, 2, 3, 3, 4]]).replace("<data", HARM + "<data")
    maps.sprites(tmx(described, layer, object_layer(name="b", **{"class": "unchosen"})))
    assert [line.split("note: ")[1] for line in maps.said.splitlines()] == [
        """layer "a": the layer's own class and properties are left out""",
        """tileset "set": tile 1: its collision shapes' own names, classes and properties are """
        "left out",
        *(f'tileset "set": tile {tile}: it is a cell of a tile map, so its class and properties '
          "are left out" for tile in (2, 3))]


def test_a_point_in_a_tile_keeps_its_own_name(maps):
    muzzle = tileset(shapes=tiled_object(HARM + "<point/>", name="muzzle", x=3, y=4))
    text = tmx(muzzle, tile_layer([[0, 2 | FLIP_X]]),
               object_layer(tiled_object(id=5, name="gun", gid=2, x=100, rotation=90)))
    assert maps.placed(text) == [([0, 0], tiles(".#")), ([100, 0], {"rect": [0, -16, 16, 16]})]
    data = {"name": "muzzle", "class": "", "properties": {"harm": 3}, "layer": "a"}
    assert maps.points(text) == [{"pos": [29, 4], "data": data},
                                 {"pos": [112, 3], "data": {**data, "object": 5}}]


def test_several_shapes_of_a_tile_make_one_sprite(maps):
    shapes = (tiled_object("<ellipse/>", x=2, width=4, height=4)
              + tiled_object(x=8, y=8, width=6, height=2, rotation=90))
    assert maps.placed(tmx(tileset(shapes=shapes), tile_layer([[2 | FLIP_X]]))) == [
        ([0, 0], {"compound": [{"circle": 2, "offset": [12, 2]}, {"rect": [8, 8, 2, 6]}]})]


@pytest.mark.parametrize("settings, inner, flags, rect", [
    ({}, "", 0, [0, -32, 32, 48]),
    ({}, "", FLIP_DIAGONAL, [0, -16, 48, 32]),
    ({}, '<tileoffset x="-3" y="5"/>', FLIP_X | FLIP_Y, [-3, -27, 32, 48]),
    ({"tilerendersize": "grid"}, '<tileoffset x="4" y="3"/>', 0, [2, 1, 16, 16]),
    ({"tilerendersize": "grid", "fillmode": "preserve-aspect-fit", "tileheight": 64}, "", 0,
     [4, 0, 8, 16])])
def test_a_tile_larger_than_the_grid_stands_on_its_cells_bottom_left(maps, settings, inner, flags,
                                                                     rect):
    large = tileset(inner, **{"tilewidth": 32, "tileheight": 48, **settings})
    assert maps.placed(tmx(large, tile_layer([[0], [1 | flags]]))) == [([0, 16], {"rect": rect})]


def test_a_tile_of_a_collection_has_its_own_size(maps):
    collection = ('<tileset firstgid="5" tilewidth="99" tileheight="99" tilecount="3">'
                  '<tile id="0"><image width="10" height="20" source="a.png"/></tile>'
                  '<tile id="1"><image source="b.png"/></tile>'
                  '<tile id="7" width="4" height="6"><image width="50" height="50"/></tile>'
                  '</tileset>')
    shapes = [shape for _, shape in maps.placed(tmx(tileset(), collection,
                                                    tile_layer([[5, 12, 6, 4]])))]
    assert shapes == [{"rect": [0, -4, 10, 20]}, {"rect": [0, 10, 4, 6]},
                      {"rect": [0, -83, 99, 99]}, tiles("...#")]
    assert "tile 1: its image has no size" in maps.said


@pytest.mark.parametrize("alignment, corner", [
    ("unspecified", [0, -8]), ("topleft", [0, 0]), ("top", [-16, 0]), ("topright", [-32, 0]),
    ("left", [0, -4]), ("center", [-16, -4]), ("right", [-32, -4]), ("bottomleft", [0, -8]),
    ("bottom", [-16, -8]), ("bottomright", [-32, -8])])
def test_a_tile_object_follows_its_tilesets_alignment(maps, alignment, corner):
    layer = object_layer(tiled_object(gid=1, x=5, y=6, width=32, height=8))
    assert maps.placed(tmx(tileset(objectalignment=alignment), layer)) == [
        ([5, 6], {"rect": [*corner, 32, 8]})]


def test_a_tile_object_is_scaled_flipped_and_turned(maps):
    layer = object_layer(tiled_object(gid=2 | FLIP_X, x=9, y=9, width=32, height=64, rotation=90),
                         tiled_object(gid=2))
    turned, plain = maps.sprites(tmx(tileset(), layer))
    assert (turned["pos"], turned["angle"]) == ([9, 9], math.pi / 2)
    assert turned["shape"] == {"polygon": [[32, -64], [0, -64], [32, -32]]}
    assert plain["shape"] == {"polygon": [[0, -16], [16, -16], [0, -8]]}


@pytest.mark.parametrize("inner, size, pos, shape", [
    ("", (8, 4), [1, 2], {"rect": [0, 0, 8, 4]}),
    ("", (8, 0), [1, 2], {"segment": [[0, 0], [8, 0]]}),
    ("<text>Hi</text>", (8, 4), [1, 2], {"rect": [0, 0, 8, 4]}),
    ("<ellipse/>", (8, 8), [5, 6], {"circle": 4}),
    ("<capsule/>", (4, 10), [1, 2], {"capsule": [[2, 2], [2, 8]], "radius": 2}),
    ('<polygon points="0,0 4,0 0,4.5"/>', (0, 0), [1, 2], {"polygon": [[0, 0], [4, 0], [0, 4.5]]}),
    ('<polygon points="0,0 4,0 9,0"/>', (0, 0), [1, 2], {"chain": [[0, 0], [4, 0], [9, 0]]}),
    ('<polygon points="0,0 .1,.3 .3,.9"/>', (0, 0), [1, 2],
     {"chain": [[0, 0], [.1, .3], [.3, .9]]}),
    ('<polyline points="0,0 4,0 0,4"/>', (0, 0), [1, 2], {"chain": [[0, 0], [4, 0], [0, 4]]})])
def test_each_kind_of_object(maps, inner, size, pos, shape):
    layer = object_layer(tiled_object(inner, x=1, y=2, width=size[0], height=size[1], visible=0))
    assert maps.placed(tmx(layer)) == [(pos, shape)]


def test_an_ellipse_is_a_polygon_within_a_tenth_of_a_pixel(maps):
    [(_, shape)] = maps.placed(tmx(object_layer(tiled_object("<ellipse/>", width=400, height=100))))
    points = shape["polygon"]
    for a, b in zip(points, points[1:] + points[:1]):
        near(math.hypot(a[0] / 200 - 1, a[1] / 50 - 1), 1, 1e-9)
        near(200 * math.hypot((a[0] + b[0]) / 400 - 1, (a[1] + b[1]) / 100 - 1), 200, 0.1)


def test_a_stretched_capsule_is_a_polygon(maps, room):
    capsule = tileset(shapes=tiled_object("<capsule/>", width=16, height=8))
    room.set(*maps.sprites(tmx(capsule, object_layer(tiled_object(gid=2, width=160, height=16)))))
    inside = [bool(room.call("query.point", point=point)["ids"])
              for point in ([1, -12], [41, -15.9], [119, -8.1], [10, -15], [150, -9], [80, -7])]
    assert inside == [True, True, True, False, False, False]


def test_groups_pass_on_their_offsets_and_roles(maps):
    box = tiled_object(width=1, height=1)
    text = tmx(tileset(), '<group name="world" offsetx="100" offsety="200" visible="0">',
               '<group name="near" offsetx="10" parallaxx="0.5">',
               tile_layer([[1]], offsety=0.5, x=2), "</group>",
               object_layer(box, name="zone, east", offsetx=-1), '<imagelayer name="sky"/>',
               "</group>", object_layer(box, name="other"))
    ground, zone = maps.sprites(text, "--solid", "world", "--sensor", "zone, east",
                                "--first-id", 40)
    assert (ground["id"], ground["pos"], "sensor" in ground) == (40, [142, 200.5], False)
    assert (zone["id"], zone["pos"], zone["sensor"]) == (41, [99, 200], True)
    assert 'layer "a": it has parallax' in maps.said and 'layer "sky": an image' in maps.said
    assert maps.placed(text) == [([142, 200.5], tiles("#"))]


def test_an_infinite_maps_chunks_join(maps):
    chunks = [{"x": -2, "y": -1, "width": 2, "height": 1, "data": [1, 0]},
              {"x": 0, "y": 0, "width": 2, "height": 1, "data": [0, 1]}]
    spelled = "".join('<chunk x="{x}" y="{y}" width="2" height="1">{0}</chunk>\n'.format(
        packed_gids(chunk["data"], "zlib"), **chunk) for chunk in chunks)
    for text in (tmj({"type": "tilelayer", "name": "a", "chunks": chunks}, infinite=True),
                 tmx(tileset(), packed_layer(spelled, "zlib", 9, 9), infinite=1)):
        assert maps.placed(text) == [([-32, -16], tiles("#...", "...#"))]
    assert maps.placed(tmx(packed_layer("", "zlib", 9, 9), infinite=1)) == []
    assert "no sprites" in maps.said


@pytest.mark.parametrize("width, height", [(1100, 1000), (70000, 2)])
def test_a_large_layer_is_split_to_fit_the_limits(maps, client, width, height):
    marked = [(0, 0), (1023, 1), (1024, 1), (width - 1, height - 1)]
    gids = [0] * (width * height)
    for column, row in marked:
        gids[row * width + column] = 1
    sprites = maps.sprites(tmx(tileset(), packed_layer(packed_gids(gids, "zstd"), "zstd", width,
                                                       height)))
    room = Room(client, *sprites)
    assert len(sprites) == 2
    assert sum("".join(sprite["shape"]["tiles"]).count("#") for sprite in sprites) == len(marked)
    for column, row in marked:
        assert room.call("query.point", point=[column * 16 + 8, row * 16 + 8])["ids"]


def test_a_walker_jumps_through_imported_ledges_and_lands_on_one(maps, client):
    sprites = maps.sprites(tmx(tileset(), tile_layer([[1, 1, 0, 1], [0, 0, 0, 0], [1, 1, 1, 0]])),
                           "--ledge", "a")
    assert [(sprite["pos"], sprite["shape"]["tiles"]) for sprite in sprites] == [
        ([0, 0], ["##"]), ([48, 0], ["#"]), ([0, 32], ["###"])]
    room = Room(client, *sprites, {"id": 9, "shape": {"box": [8, 24]}, "pos": [16, 99],
                                   "walker": {"up": [0, -1]}})
    near(room.call("sprite.walk", id=9, by=[0, -85])["pos"], [16, 14])
    near(room.call("sprite.walk", id=9, by=[0, 50])["pos"], [16, 20], 0.1)


def test_an_object_takes_from_its_template_and_its_tile(maps):
    maps.write("art/set.tsj", json.dumps({
        "type": "tileset", "tilewidth": 8, "tileheight": 8, "image": "set.png",
        "tiles": [{"id": 2, "type": "crate", "properties": [
            {"name": name, "type": "string", "value": "tile"} for name in "abc"]}]}))
    maps.write("things/crate.tx", '<template><tileset firstgid="1" source="../art/set.tsj"/>'
               '<object name="box" gid="3" width="4" height="2" rotation="90"><properties>'
               '<property name="b" value="template"/><property name="c" value="template"/>'
               '</properties></object></template>')
    maps.write("ball.tj", '{"type": "template", "object": {"ellipse": true, "class": "ball", '
               '"width": 2, "height": 2}}')
    own = '<properties><property name="c" value="own"/></properties>'
    first, second, third = maps.sprites(tmx(tileset(), object_layer(
        tiled_object(own, id=7, template="things/crate.tx", x=1, y=2),
        tiled_object(template="things/crate.tx", gid=2, rotation=0, name="wedge"),
        tiled_object(template="ball.tj", width=6, height=6))))
    assert first["data"] == {"name": "box", "class": "crate", "object": 7, "layer": "a",
                             "properties": {"a": "tile", "b": "template", "c": "own"}}
    assert (first["pos"], first["angle"], first["shape"]) == ([1, 2], math.pi / 2,
                                                              {"rect": [0, -2, 4, 2]})
    assert second["shape"] == {"polygon": [[0, -2], [4, -2], [0, -1]]} and "angle" not in second
    assert second["data"]["name"] == "wedge"
    assert (third["shape"], third["data"]["class"]) == ({"circle": 3}, "ball")


def test_properties_keep_their_types(maps):
    spelled = """<properties>
      <property name="n" type="int" value="-3"/><property name="on" type="bool" value="true"/>
      <property name="digits" value="007"/><property name="lines">a\n&lt;b</property>
      <property name="loot" type="class">
        <properties><property name="odds" type="float" value="0.25"/></properties>
      </property>
      <property name="path" type="list">
        <item type="object" value="4"/><item type="list"/>
      </property>
    </properties>"""
    listed = [{"name": name, "type": kind, "value": value} for name, kind, value in [
        ("n", "int", -3), ("on", "bool", True), ("digits", "string", "007"),
        ("lines", "string", "a\n<b"), ("loot", "class", {"odds": 0.25}),
        ("path", "list", [{"type": "object", "value": 4}, {"type": "list", "value": []}])]]
    layer = {"type": "objectgroup", "name": "a", "objects": [{"width": 1, "properties": listed}]}
    for text in tmx(object_layer(tiled_object(spelled, width=1))), tmj(layer):
        assert maps.sprites(text)[0]["data"]["properties"] == {
            "n": -3, "on": True, "digits": "007", "lines": "a\n<b", "loot": {"odds": 0.25},
            "path": [4, []]}


def test_json_from_before_tiled_1_2(maps):
    shapes = {"objects": [{"polyline": [{"x": 0, "y": 0}, {"x": 3, "y": 4}]}]}
    old = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "image": "set.png",
           "tiles": {"2": {"objectgroup": shapes}}, "tileproperties": {"2": {"hurts": True}}}
    [sprite] = maps.sprites(tmj({"type": "tilelayer", "name": "a", "width": 1, "height": 1,
                                 "data": [3]}, tilesets=[old]))
    assert sprite["shape"] == {"chain": [[0, 0], [3, 4]]}
    assert sprite["data"]["properties"] == {"hurts": True}


def test_properties_that_do_not_fit_in_data_are_named(maps, room):
    many = "".join(f'<property name="p{n}" type="float" value="0.1"/>' for n in range(99))
    inner = f'<properties><property name="tale" value="{"x" * 1024}"/>{many}</properties>'
    [sprite] = maps.sprites(tmx(object_layer(tiled_object(inner, width=1))))
    room.set(sprite)
    kept = sprite["data"]["properties"]
    assert len(kept) > 70
    for name in ["tale"] + [f"p{n}" for n in range(99)]:
        assert (name in kept) != (f'the property "{name}" is left out' in maps.said)


def test_points_are_printed_apart(maps):
    text = tmx(object_layer(tiled_object("<point/>", id=3, name="start", type="spawn", x=1, y=2),
                            tiled_object(x=7, y=7), tiled_object(width=1, height=1), offsetx=10),
               object_layer(tiled_object("<point/>"), name="b"))
    assert len(maps.sprites(text)) == 1 and "--points prints the 2" in maps.said
    start, unsized = maps.points(text, "--sensor", "a")
    assert start == {"pos": [11, 2], "data": {"name": "start", "class": "spawn", "properties": {},
                                              "object": 3, "layer": "a"}}
    assert unsized["pos"] == [17, 7]
    assert len(maps.points(text)) == 3


def test_with_no_layer_or_an_unknown_one_it_lists_them(maps):
    text = tmx('<group name="world">', tile_layer([[0]]), "</group>", object_layer(name="b\x9b"))
    listing = '  "world"  group\n    "a"  tiles\n  "b'
    assert listing in maps.refusal(text, "--first-id", 1)
    said = maps.refusal(text, "--solid", "a", "--ledge", "A")
    assert '--ledge: no layer is called "A"' in said and listing in said
    assert "both --solid and --sensor" in maps.refusal(text, "--solid", "a", "--sensor", "a")


def test_only_the_tilesets_of_chosen_layers_are_needed(maps):
    text = tmx(tileset(), '<tileset firstgid="5" source="absent.tsx"/>', tile_layer([[1]]),
               tile_layer([[5]], name="art"))
    assert len(maps.sprites(text)) == 1
    assert "absent.tsx: No such file" in maps.refusal(text, "--solid", "art")


def one_object(inner="", **more):
    return tmx(tileset(), object_layer(tiled_object(inner, id=4, name="gate", **more)))


REFUSED = {
    "the map is isometric": tmx(orientation="isometric"),
    "the map is hexagonal": tmj(orientation="hexagonal"),
    'layer "a": a layer of type "imagelayer"': tmx('<imagelayer name="a"/>'),
    "tile 1: collision shapes on an isometric grid":
        tmx(tileset('<grid orientation="isometric"/>'), tile_layer([[2]])),
    'object 4 ("gate"): polygon': one_object('<polygon points="0,0 9,9 9,0 0,5"/>'),
    "at most 4096 points":
        one_object(f'<polyline points="{" ".join(f"{n},0" for n in range(4097))}"/>'),
    "<star> is no known shape of an object": one_object("<star/>"),
    'x: must be a number, not "1,5"': one_object(x="1,5"),
    "y: must be finite": one_object(y="nan"),
    "it is not a regular file": one_object(template="."),
    "it is no template": one_object(template="map"),
    'column 1, row 0: tileset "set": tile 4: there is no such tile':
        tmx(tileset(), tile_layer([[1, 5]])),
    "no tileset has the tile 1": tmx(tile_layer([[1]])),
    "it is a map": tmx('<tileset firstgid="1" source="map"/>', tile_layer([[1]])),
    "it has 3 cells, where its width and height make 4": tmx(tile_layer([[0, 0], [0]])),
    'cell 1: must be a number, not "x"': tmx(tile_layer([[0, "x"]])),
    "more cells than": tmx(packed_layer(packed_gids([0] * 99999, "zlib"), "zlib", 2, 2)),
    "ends too soon": tmx(packed_layer(packed_gids([1] * 4, "gzip")[:20], "gzip", 2, 2)),
    'the compression "lz4"': tmx(packed_layer("AAAAAA==", "lz4", 1, 1)),
    "not valid base64": tmx(packed_layer("A?AAAA==", "", 1, 1)),
    "over 67108864 cells": tmx(packed_layer("", "zstd", 10 ** 9, 10 ** 9)),
    "<group> is nested too deep": tmx("<group>" * 99, "</group>" * 99),
    "nested over 32 deep": '{"layers": ' + "[" * 99,
    "declares entities": '<!DOCTYPE map [<!ENTITY e SYSTEM "other.txt">]><map>&e;</map>',
    "the entity &e; is not read": '<!DOCTYPE map SYSTEM "other.dtd"><map>&e;</map>',
    "line 4, column 3: bad XML: mismatched tag": tmx("<group>"),
    "it is a Tiled tileset": tileset(),
    "<svg> opens no file of Tiled's": "<svg/>",
    "neither a Tiled map nor an LDtk project": "{}",
    "the file is empty": "",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_converted_is_refused_by_name(maps, message):
    assert message in maps.refusal(REFUSED[message])


def test_memory_is_bounded(maps):
    text = tmx(packed_layer("", "zstd", 4096, 4096))
    assert "--max-memory" in maps.refusal(text, "--solid", "a", "--max-memory", "8M")
