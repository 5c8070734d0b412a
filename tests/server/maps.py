"""Writes small Tiled and LDtk files, and imports them."""
import base64
import ctypes
import gzip
import json
import struct
import zlib

from harness import run_ledge

FLIP_X, FLIP_Y, FLIP_DIAGONAL, HEXAGON_TURN = 1 << 31, 1 << 30, 1 << 29, 1 << 28
# Tile 0 has no shapes, and tile 1 has a triangle that no flip leaves as it was.
WEDGE = '<object id="1" x="0" y="0"><polygon points="0,0 16,0 0,8"/></object>'


def attributes(**values):
    return " ".join(f'{name}="{value}"' for name, value in values.items())


def tileset(inner="", shapes=WEDGE, **more):
    settings = {"firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, "tilecount": 4}
    return (f'<tileset {attributes(**{**settings, **more})}><image source="set.png"/>{inner}'
            f'<tile id="1"><objectgroup>{shapes}</objectgroup></tile></tileset>')


def tmx(*inner, **more):
    settings = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16, **more}
    return (f'<?xml version="1.0" encoding="UTF-8"?>\n<map {attributes(**settings)}>\n'
            + "\n".join(inner) + "\n</map>\n")


def tile_layer(rows, name="a", **more):
    cells = ",\n".join(",".join(map(str, row)) for row in rows)
    return (f'<layer {attributes(name=name, width=len(rows[0]), height=len(rows), **more)}>'
            f'<data encoding="csv">\n{cells}\n</data></layer>')


def object_layer(*objects, name="a", **more):
    return f'<objectgroup {attributes(name=name, **more)}>{"".join(objects)}</objectgroup>'


def tiled_object(inner="", **more):
    return f"<object {attributes(**more)}>{inner}</object>"


def tmj(*layers, **more):
    tiles = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "image": "set.png"}
    return json.dumps({"type": "map", "orientation": "orthogonal", "tilewidth": 16,
                       "tileheight": 16, "tilesets": [tiles], "layers": layers, **more})


def zstd(data):
    library, packed = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(len(data) + 99)
    size = library.ZSTD_compress(packed, ctypes.c_size_t(len(packed)), data,
                                 ctypes.c_size_t(len(data)), 1)
    return packed.raw[:size]


COMPRESSIONS = {"": bytes, "zlib": zlib.compress, "zstd": zstd,
                "gzip": lambda data: gzip.compress(data, mtime=0)}


def packed_gids(gids, compression):
    data = struct.pack(f"<{len(gids)}I", *gids)
    return base64.b64encode(COMPRESSIONS[compression](data)).decode()


def packed_layer(text, compression, width, height):
    return (f'<layer name="a" width="{width}" height="{height}"><data encoding="base64" '
            f'compression="{compression}">\n   {text}\n  </data></layer>')


def ldtk_layer(name, kind, columns=3, rows=2, **more):
    return {"__identifier": name, "__type": kind, "__gridSize": 8, "__cWid": columns,
            "__cHei": rows, "layerDefUid": ["Walls", "Things", "Art"].index(name), **more}


def int_grid(*rows, **more):
    return ldtk_layer("Walls", "IntGrid", len(rows[0]), len(rows),
                      intGridCsv=[cell for row in rows for cell in row], **more)


def ldtk_level(name, *layers, x=-1, y=-1, **more):
    return {"identifier": name, "worldX": x, "worldY": y, "pxWid": 24, "pxHei": 16,
            "layerInstances": layers, **more}


def ldtk(*levels, layout="Free", **more):
    values = [{"value": 2, "identifier": "plank"}, {"value": 1, "identifier": "rock"},
              {"value": 12, "identifier": None}]
    layers = [{"identifier": "Walls", "__type": "IntGrid", "uid": 0, "intGridValues": values},
              {"identifier": "Things", "__type": "Entities", "uid": 1},
              {"identifier": "Art", "__type": "Tiles", "uid": 2, "tilePivotY": 1}]
    entities = [{"identifier": "Door", "uid": 7, "width": 4, "height": 6, "pivotX": 0.5},
                {"identifier": "Coin", "uid": 8}]
    definitions = {"layers": layers, "entities": entities,
                   "tilesets": [{"uid": 9, "tileGridSize": 16}]}
    return json.dumps({"defs": definitions, "worldLayout": layout, "levels": levels, **more})


class Importer:
    """Imports a map from a folder of its own. With no flags it takes the layer "a" as solid."""

    def __init__(self, folder):
        self.folder, self.said = folder, ""

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, content, flags, status):
        done = run_ledge("import", self.write("map", content), *(flags or ("--solid", "a")),
                         status=status)
        self.said = done.stderr
        return done.stdout

    def sprites(self, content, *flags):
        return json.loads(self.run(content, flags, 0))["sprites"]

    def points(self, content, *flags):
        return json.loads(self.run(content, ("--points", *flags), 0))["points"]

    def placed(self, content, *flags):
        return [(sprite["pos"], sprite["shape"]) for sprite in self.sprites(content, *flags)]

    def refusal(self, content, *flags):
        assert self.run(content, flags, 2) == ""
        return self.said
