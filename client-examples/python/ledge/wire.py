"""MessagePack-RPC with no input or output: what the blocking and asyncio clients share."""
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgpack

from .errors import LedgeError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 7531
READ_BYTES = 1 << 18

REQUEST, RESPONSE, NOTIFICATION = 0, 1, 2

Args = Mapping[str, Any]


class Event(NamedTuple):
    topic: str
    body: Any


class Reply(NamedTuple):
    id: int
    error: tuple[int, str] | None
    result: Any

    def unwrap(self) -> Any:
        if self.error is not None:
            raise LedgeError(*self.error)
        return self.result


def _map(items: Iterable[tuple[Any, Any]]) -> Any:
    # Without its C extension msgpack passes a generator, which reads the stream as it goes.
    pairs = list(items)
    # Another client may put lists or maps as keys in a sprite's `data`, which no dict can hold.
    try:
        return dict(pairs)
    except TypeError:
        return pairs


class Wire:
    """Turns calls into bytes, and bytes into replies and a queue of events."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self._last_id = 0
        self._close_reason = ""
        self._unpacker = msgpack.Unpacker(
            max_buffer_size=0, strict_map_key=False, object_pairs_hook=_map,
            unicode_errors="surrogateescape")

    def request(self, method: str, args: Args | None) -> tuple[int, bytes]:
        self._last_id = (self._last_id + 1) % 2**32
        return self._last_id, msgpack.packb([REQUEST, self._last_id, method, [args or {}]])

    def notification(self, method: str, args: Args | None) -> bytes:
        return bytes(msgpack.packb([NOTIFICATION, method, [args or {}]]))

    def feed(self, data: bytes) -> list[Reply]:
        """Takes what a read returned. Raises ConnectionError if that was the stream's end."""
        if not data:
            raise ConnectionError(f"the server closed the connection{self._close_reason}")
        self._unpacker.feed(data)
        replies = []
        for kind, *rest in self._unpacker:
            if kind == RESPONSE:
                replies.append(Reply(*rest))
                continue
            topic, (body,) = rest
            self.events.append(Event(topic, body))
            if topic == "error" and not body.get("method"):  # says why the server will hang up
                self._close_reason = f": {body['message']}"
        return replies

    def take(self, topic: str, room: str | None) -> list[Any]:
        taken = []
        for _ in range(len(self.events)):
            event = self.events.popleft()
            if event.topic == topic and room in (None, event.body.get("room")):
                taken.append(event.body)
            else:
                self.events.append(event)
        return taken
