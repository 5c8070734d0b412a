"""The asyncio client."""
from __future__ import annotations

import asyncio
from typing import Any

from .methods import RoomMethods, ServerMethods
from .remote import Awaiting
from .wire import DEFAULT_HOST, DEFAULT_PORT, READ_BYTES, Args, Event, Reply, Wire


class AsyncClient(ServerMethods, Awaiting):
    """One connection, which many tasks may call through at once. Make one with `connect`."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._wire = Wire()
        self._pending: dict[int, asyncio.Future[Reply]] = {}
        self._arrival = asyncio.Event()
        self._failure: Exception | None = None
        self._reading = asyncio.create_task(self._read(reader))
        self.events = self._wire.events

    @classmethod
    async def connect(cls, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT, *,
                      token: str | None = None) -> AsyncClient:
        client = cls(*await asyncio.open_connection(host, port))
        if token is not None:
            try:
                await client.hello(token=token)
            except BaseException:
                await client.close()
                raise
        return client

    def room(self, name: str) -> AsyncRoom:
        """A handle that adds the room's name to each call. It does not create the room."""
        return AsyncRoom(self, name)

    async def call(self, method: str, args: Args | None = None) -> Any:
        """Returns the result, or raises LedgeError."""
        request_id, data = self._wire.request(method, args)
        reply = self._pending[request_id] = asyncio.get_running_loop().create_future()
        try:
            await self._write(data)
            return (await reply).unwrap()
        finally:
            del self._pending[request_id]

    async def notify(self, method: str, args: Args | None = None) -> None:
        """A call with no reply. A refusal comes as an `error` event."""
        await self._write(self._wire.notification(method, args))

    def take(self, topic: str, room: str | None = None) -> list[Any]:
        """Removes and returns the bodies of one topic's events that have arrived so far."""
        return self._wire.take(topic, room)

    async def next_event(self) -> Event:
        while not self.events:
            if self._failure:
                raise self._failure
            self._arrival.clear()
            await self._arrival.wait()
        return self.events.popleft()

    async def close(self) -> None:
        self._fail(ConnectionError("the client was closed"))
        self._reading.cancel()
        self._writer.close()
        await asyncio.gather(self._reading, self._writer.wait_closed(), return_exceptions=True)

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _write(self, data: bytes) -> None:
        if self._failure:
            raise self._failure
        self._writer.write(data)
        await self._writer.drain()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                for reply in self._wire.feed(await reader.read(READ_BYTES)):
                    waiter = self._pending.get(reply.id)
                    if waiter and not waiter.done():
                        waiter.set_result(reply)
                self._arrival.set()
        except Exception as failure:  # whatever it is, nobody may be left waiting
            self._fail(failure)

    def _fail(self, failure: Exception) -> None:
        self._failure = self._failure or failure
        for waiter in self._pending.values():
            if not waiter.done():
                waiter.set_exception(self._failure)
        self._arrival.set()


class AsyncRoom(RoomMethods, Awaiting):
    def __init__(self, client: AsyncClient, name: str) -> None:
        self.client = client
        self.name = name

    async def call(self, method: str, args: Args | None = None) -> Any:
        return await self.client.call(method, {"room": self.name, **(args or {})})

    def take(self, topic: str) -> list[Any]:
        return self.client.take(topic, self.name)
