"""The packed forms: little-endian records for bulk."""
from collections.abc import Iterable
from struct import Struct

from .types import Contact, ContactsEvent, Phase, Sprite, Sprites, SpritesEvent

_MOVE = Struct("<Ifff")
_RAY = Struct("<ffff")
_HIT = Struct("<Ifff")
_CONTACT = Struct("<IIHHff")
_MOTION = Struct("<Iffffff")
_PHASES: tuple[Phase, ...] = ("begin", "stay", "end")


def pack_moves(moves: Iterable[tuple[int, float, float, float]]) -> bytes:
    """Packs (id, x, y, angle) for `sprite.move`."""
    return b"".join(_MOVE.pack(*move) for move in moves)


def pack_rays(rays: Iterable[tuple[float, float, float, float]]) -> bytes:
    """Packs (x0, y0, x1, y1) for `query.rays`."""
    return b"".join(_RAY.pack(*ray) for ray in rays)


def unpack_hits(packed: bytes) -> list[tuple[int, float, float, float]]:
    """The (id, fraction, normal x, normal y) of each ray of `query.rays`. A miss has id 0."""
    return [(number, fraction, x, y) for number, fraction, x, y in _HIT.iter_unpack(packed)]


def unpack_contacts(event: ContactsEvent) -> list[Contact]:
    """An event's contacts, packed or not. Of the geometry, a packed one has only `mtv`."""
    contacts = list(event.get("contacts", ()))
    for a, b, phase, ticks_ago, x, y in _CONTACT.iter_unpack(event.get("packed", b"")):
        tick = event["tick"] - ticks_ago
        contact: Contact = {"tick": tick, "a": a, "b": b, "phase": _PHASES[phase]}
        if contact["phase"] != "end":
            contact["mtv"] = [x, y]
        contacts.append(contact)
    return contacts


def unpack_sprites(event: SpritesEvent | Sprites) -> list[Sprite]:
    """An event's new and changed sprites, or those from sprite.get, packed or not."""
    sprites = list(event.get("sprites", ()))
    for number, x, y, angle, vel_x, vel_y, spin in _MOTION.iter_unpack(event.get("packed", b"")):
        sprites.append(
            {"id": number, "pos": [x, y], "angle": angle, "vel": [vel_x, vel_y], "spin": spin})
    return sprites
