"""Connections to the server under soak, of each kind that it accepts."""
import asyncio
import contextlib
import json
import socket
import struct

import ledge
import msgpack
import websockets

SECRET = "a secret that guards nothing but this soak"


def reset(transport):
    """Ends a connection as a crash would, with no goodbye."""
    if not transport.is_closing():
        linger = struct.pack("ii", 1, 0)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        transport.abort()


def request(method, **args):
    return msgpack.packb([0, 1, method, [args]])


class Peer:
    """Makes one call at a time, and drops the events that come before its answer."""

    async def call(self, method, **args):
        await self.send([0, 1, method, [args]])
        while (message := await self.receive())[0] != 1:
            pass
        _, _, error, result = message
        if error:
            raise ledge.LedgeError(*error)
        return result

    async def expect_refusal(self, code, method, **args):
        try:
            await self.call(method, **args)
        except ledge.LedgeError as refusal:
            assert refusal.code == code, refusal
        else:
            raise AssertionError(f"{method} was not refused")


class TcpPeer(Peer):
    async def open(self, server):
        self.reader, self.writer = await asyncio.open_connection(server.host, server.port)
        self.transport = self.writer.transport
        self.unpacker = msgpack.Unpacker()

    async def send(self, message):
        self.writer.write(msgpack.packb(message))

    async def read(self):
        if not (data := await self.reader.read(1 << 18)):
            raise ConnectionError("the server closed the connection")
        return data

    async def receive(self):
        while (message := next(self.unpacker, None)) is None:
            self.unpacker.feed(await self.read())
        return message

    async def skip_past(self, mark):
        """Reads without decoding, which would take most of the soak's time."""
        seen = b""
        while mark not in seen:
            seen = seen[-len(mark):] + await self.read()

    async def close(self):
        self.writer.close()


class WebSocketPeer(Peer):
    encode, decode = staticmethod(msgpack.packb), staticmethod(msgpack.unpackb)

    async def open(self, server):
        # Given a socket, the library looks for no proxy.
        connected = socket.create_connection((server.host, server.http_port))
        self.socket = await websockets.connect(f"ws://{server.host}/", sock=connected,
                                               max_size=None, max_queue=None)
        self.transport = self.socket.transport

    async def send(self, message):
        await self.socket.send(self.encode(message))

    async def receive(self):
        return self.decode(await self.socket.recv())

    async def close(self):
        await self.socket.close()


class JsonPeer(WebSocketPeer):
    encode, decode = staticmethod(json.dumps), staticmethod(json.loads)


BINARY_KINDS = [TcpPeer, WebSocketPeer]
ALL_KINDS = [*BINARY_KINDS, JsonPeer]


@contextlib.asynccontextmanager
async def connected(server, kind, token=SECRET):
    peer = kind()
    await peer.open(server)
    try:
        if token:
            await peer.call("hello", token=token)
        yield peer
    finally:
        await peer.close()
