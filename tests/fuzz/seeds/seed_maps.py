"""Seeds for the target that reads Tiled and LDtk files."""
import json

from maps import (COMPRESSIONS, FLIP_DIAGONAL, WEDGE, int_grid, ldtk, ldtk_layer, ldtk_level,
                  object_layer, packed_gids, packed_layer, tile_layer, tiled_object, tileset, tmj,
                  tmx)

PROPERTIES = ('<properties><property name="a" type="int" value="1"/><property name="b">c</property>'
              '<property name="c" type="list"><item type="class"><properties>'
              '<property name="d" type="bool" value="true"/></properties></item></property>'
              '</properties>')
SHAPES = WEDGE + "".join(tiled_object(inner, x=1, width=8, height=4, rotation=30) for inner in (
    PROPERTIES, "<ellipse/>", "<capsule/>", "<point/>", '<polyline points="0,0 1,2"/>'))
TILESET = tileset('<tileoffset x="1" y="2"/><grid orientation="orthogonal"/>', SHAPES,
                  objectalignment="top", tilerendersize="grid", fillmode="preserve-aspect-fit")
TEMPLATE = ('<template><tileset firstgid="1" source="a.tsx"/>'
            f'{tiled_object(PROPERTIES, gid=2, name="a", width=9, height=3)}</template>')


def tiled_maps():
    gids = [1, 0, 2, 2 | FLIP_DIAGONAL]
    for compression in COMPRESSIONS:
        yield tmx(tileset(), packed_layer(packed_gids(gids, compression), compression, 2, 2))
    chunk = f'<chunk x="-2" y="4" width="2" height="2">{packed_gids(gids, "")}</chunk>'
    yield tmx(tileset(), packed_layer(chunk * 2, "", 2, 2), infinite=1)
    yield "\f".join([tmx('<tileset firstgid="1" source="a.tsx"/><group offsetx="1" parallaxx="2">',
                         tile_layer([gids]), object_layer(SHAPES, tiled_object(template="a.tx")),
                         "<imagelayer/></group>"), TILESET, TEMPLATE])
    thing = {"id": 1, "polygon": [{"x": 0, "y": 0}, {"x": 4, "y": 0}, {"x": 0, "y": 4}],
             "properties": [{"name": "a", "type": "class", "value": {"b": [{"value": 1}]}}]}
    tiles = {"0": {"image": "a", "imagewidth": 4, "imageheight": 4,
                   "objectgroup": {"objects": [thing]}}}
    yield tmj({"type": "tilelayer", "width": 2, "height": 2, "data": gids},
              {"type": "objectgroup", "objects": [thing, {"gid": 1}]},
              tilesets=[{"tilewidth": 16, "tileheight": 16, "tiles": tiles,
                         "tileproperties": {"0": {"a": 1}}}])


def ldtk_projects():
    door = {"__identifier": "Door", "defUid": 7, "px": [1, 2], "__pivot": [0, 1], "iid": "a",
            "fieldInstances": [{"__identifier": "a", "__value": [1]}]}
    level = ldtk_level("A", int_grid([1, 2], [12, 0]),
                       ldtk_layer("Walls", "IntGrid", intGrid=[{"coordId": 4, "v": 0}]),
                       ldtk_layer("Things", "Entities", entityInstances=[door]),
                       ldtk_layer("Art", "Tiles", gridTiles=[{"px": [8, 0]}, {"px": [1, 0]}]))
    yield ldtk(level, layout="LinearVertical")
    outside = ldtk_level("A", layerInstances=None, externalRelPath="a.ldtkl")
    yield ldtk(worlds=[{"identifier": "W", "levels": [outside]}]) + "\f" + json.dumps(level)


def map_seeds():
    """Each in several lengths, since the target takes its flags from the length."""
    for text in *tiled_maps(), *ldtk_projects():
        yield from (text.encode() + b" " * extra for extra in range(7))
