"""The blocking client."""
from __future__ import annotations

import selectors
import socket
import time
from typing import Any

from .methods import RoomMethods, ServerMethods
from .remote import Blocking
from .wire import DEFAULT_HOST, DEFAULT_PORT, READ_BYTES, Args, Event, Reply, Wire


class Client(ServerMethods, Blocking):
    """One connection, for one thread. Events queue up until `take` or `next_event` removes them.

    A call raises TimeoutError after `timeout` seconds of silence from the server.
    """

    def __init__(self, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT, *,
                 token: str | None = None, timeout: float | None = 60) -> None:
        self.socket = socket.create_connection((host, port), timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._begin(token)

    def _begin(self, token: str | None) -> None:
        self._wire = Wire()
        self._replies: dict[int, Reply] = {}
        self.events = self._wire.events
        if token is not None:
            try:
                self.hello(token=token)
            except BaseException:
                self.close()
                raise

    def room(self, name: str) -> Room:
        """A handle that adds the room's name to each call. It does not create the room."""
        return Room(self, name)

    def call(self, method: str, args: Args | None = None) -> Any:
        """Returns the result, or raises LedgeError."""
        return self.result(self.send(method, args))

    def send(self, method: str, args: Args | None = None) -> int:
        """Starts a call without waiting for it, and returns the id to give to `result`."""
        request_id, data = self._wire.request(method, args)
        self._write(data)
        return request_id

    def result(self, request_id: int) -> Any:
        while request_id not in self._replies:
            self._read()
        return self._replies.pop(request_id).unwrap()

    def notify(self, method: str, args: Args | None = None) -> None:
        """A call with no reply. A refusal comes as an `error` event."""
        self._write(self._wire.notification(method, args))

    def take(self, topic: str, room: str | None = None) -> list[Any]:
        """Removes and returns the bodies of one topic's events that have been read so far."""
        return self._wire.take(topic, room)

    def next_event(self, timeout: float | None = None) -> Event:
        """The oldest event. Waits for one, and raises TimeoutError after `timeout` seconds."""
        start = time.monotonic()
        while not self.events:
            left = None if timeout is None else max(0, start + timeout - time.monotonic())
            if not self._is_readable(left):
                raise TimeoutError(f"no event came in {timeout} s")
            self._read()
        return self.events.popleft()

    def close(self) -> None:
        self.socket.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _is_readable(self, timeout: float | None) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            return bool(selector.select(timeout))

    def _write(self, data: bytes) -> None:
        self.socket.sendall(data)

    def _receive(self) -> bytes:
        return self.socket.recv(READ_BYTES)

    def _read(self) -> None:
        for reply in self._wire.feed(self._receive()):
            self._replies[reply.id] = reply


class Room(RoomMethods, Blocking):
    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name

    def call(self, method: str, args: Args | None = None) -> Any:
        return self.client.call(method, {"room": self.name, **(args or {})})

    def take(self, topic: str) -> list[Any]:
        return self.client.take(topic, self.name)
