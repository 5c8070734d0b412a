"""A client for Ledge, the deterministic 2D physics server."""
from .async_client import AsyncClient, AsyncRoom
from .client import Client, Room
from .errors import Code, LedgeError
from .local import Local
from .mirror import SpriteMirror
from .packed import pack_moves, pack_rays, unpack_contacts, unpack_hits, unpack_sprites
from .server import Server
from .wire import Event

__all__ = [
    "AsyncClient", "AsyncRoom", "Client", "Code", "Event", "LedgeError", "Local", "Room", "Server",
    "SpriteMirror", "pack_moves", "pack_rays", "unpack_contacts", "unpack_hits", "unpack_sprites",
]
