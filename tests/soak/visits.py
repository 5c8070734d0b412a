"""What clients do during the soak. Each visit leaves no room and no connection behind."""
import asyncio
import contextlib
import itertools
import time

import jwt
from ledge import Code
from peers import ALL_KINDS, BINARY_KINDS, SECRET, TcpPeer, connected, request, reset

# Nothing is named twice, so that whatever the server keeps by name or by id shows as growth.
numbers = itertools.count(100)

FLOOR = {"id": 1, "type": "static", "shape": {"tiles": ["########", "#......#"], "size": [4, 4]},
         "pos": [-16, -4]}
SHAPES = [{"circle": 0.5}, {"box": [1, 0.6]}, {"capsule": [[0, 0], [1, 0]], "radius": 0.3},
          {"polygon": [[0, 0], [1, 0], [1, 1], [0.5, 0.4], [0, 1]]},
          {"compound": [{"circle": 0.4}, {"box": [1, 0.2], "offset": [0.5, 0]}]}]
VIEWS = [{"topic": "contacts"}, {"topic": "contacts", "hz": 20, "packed": True},
         {"topic": "sprites", "every": 3, "packed": True}, {"topic": "clock", "every": 10},
         {"topic": "sprites", "hz": 10, "area": [-8, 0, 16, 8]}, {"topic": "timer"},
         {"topic": "contacts", "every": 5, "follow": 1, "range": 20}]
PUSH = ["sprite.push", {"id": 2, "impulse": [0.1, 1]}]


def body(number, dice):
    return {"id": number, "type": "dynamic", "shape": dice.choice(SHAPES),
            "pos": [dice.uniform(-10, 10), dice.uniform(4, 9)], "data": "x" * dice.randrange(99)}


@contextlib.asynccontextmanager
async def opened_room(owner, sprites, **options):
    room = f"room-{next(numbers)}"
    await owner.call("room.create", room=room, **options)
    await owner.call("sprite.set", room=room, sprites=sprites)
    yield room
    await owner.call("room.close", room=room)


async def play(server, dice, room):
    """A player with a token, who watches, asks, and then leaves or vanishes."""
    claims = {"exp": time.time() + 3600, "rooms": [room], "allow": ["sprite.push"]}
    async with connected(server, dice.choice(ALL_KINDS), jwt.encode(claims, SECRET)) as player:
        for view in dice.sample(VIEWS, 3):
            await player.call("subscribe", room=room, **view)
        await player.call(PUSH[0], room=room, **PUSH[1])
        await player.call("query.overlap", room=room, shape=dice.choice(SHAPES), pos=[0, 4])
        await player.call("query.predict", room=room, ticks=10)
        await player.expect_refusal(Code.PERMISSION_DENIED, "room.close", room=room)
        await asyncio.sleep(dice.uniform(0, 0.2))
        await player.call("query.ray", room=room, to=[0, 0], all=True, **{"from": [0, 9]})
        if dice.random() < 0.5:
            reset(player.transport)


async def use_recording(owner, dice, name):
    data = (await owner.call("recording.read", name=name))["data"]
    assert (await owner.call("recording.verify", name=name))["ok"]
    assert (await owner.call("recording.verify", data=data, contacts=[2]))["complete"]
    assert not (await owner.call("recording.verify", data=data[:-3]))["ok"]
    fork = f"fork-{next(numbers)}"
    await owner.call("room.create", room=fork, play=dice.random() < 0.5, record=False,
                     recording=dice.choice([{"name": name}, {"data": data}]))
    await owner.call("room.close", room=fork)
    await owner.call("recording.list")
    await owner.call("recording.remove", name=name)


async def match(server, dice):
    sprites = [FLOOR, *(body(number, dice) for number in range(2, dice.randrange(6, 30)))]
    async with connected(server, dice.choice(BINARY_KINDS)) as owner:
        async with opened_room(owner, sprites, gravity=[0, -10], history=20) as room:
            await owner.call("joint.set", room=room,
                             joints=[{"id": 1, "kind": "distance", "a": 2, "b": 3}])
            await owner.call("timer.set", room=room, name="push", every=7, calls=[PUSH])
            await owner.call("sprite.remove", room=room, ids=[4], at=10**6)
            saved = await owner.call("room.snapshot", room=room)
            await asyncio.gather(*(play(server, dice, room) for _ in range(3)))
            await owner.call("clock.pause", room=room)
            await owner.expect_refusal(Code.INVALID_ARGUMENT, "sprite.set", room=room,
                                       sprites=[body(99, dice), {"id": 98, "shape": {"circle": 0}}])
            await owner.call("room.restore", room=room, snapshot=saved["snapshot"])
            await owner.call("clock.step", room=room, ticks=30)
            name = (await owner.call("room.sync", room=room))["recording"]
        await use_recording(owner, dice, name)


async def slow_reader(server, dice):
    """Stops reading until its views lag. Then it catches up, vanishes, or is cut off."""
    crowd = [{"id": number, "shape": {"circle": 1}, "pos": [number / 99, 0], "vel": [0.1, 0]}
             for number in range(1, 41)]
    async with connected(server, TcpPeer) as owner, connected(server, TcpPeer) as reader:
        async with opened_room(owner, crowd, paused=True, record=False) as room:
            for topic in "sprites", "contacts":
                await reader.call("subscribe", room=room, topic=topic)
            reader.transport.pause_reading()
            await owner.call("clock.step", room=room, ticks=80)  # more than the kernel holds
            ending = dice.choice(["catch up", "vanish", "stay"])
            if ending == "catch up":
                reader.transport.resume_reading()
                reader.writer.write(request("hello"))
                await reader.skip_past(b"limits")
            elif ending == "stay":
                reader.writer.write(request("room.snapshot", room=room) * 200)
                await asyncio.sleep(0.1)
            reset(reader.transport)


async def quitter(server, dice):
    """Starts long work, and is gone before the answer."""
    sprites = [FLOOR, *(body(number, dice) for number in range(2, 6))]
    async with connected(server, TcpPeer) as owner:
        async with opened_room(owner, sprites, paused=True) as room:
            await owner.call("clock.step", room=room, ticks=300)
            name = (await owner.call("room.sync", room=room))["recording"]
            data = (await owner.call("recording.read", name=name))["data"]
            method, args = dice.choice([
                ("clock.step", {"room": room, "ticks": 5000}),
                ("query.predict", {"room": room, "ticks": 3600}),
                ("recording.verify", {"data": data})])
            async with connected(server, dice.choice(BINARY_KINDS)) as peer:
                await peer.send([0, 1, method, [args]])
                await peer.send([0, 2, "clock.get", [{"room": room}]])
                await asyncio.sleep(dice.uniform(0, 0.005))
                reset(peer.transport)
        # Its recording is left to --keep-size.


async def stray(server, dice):
    """Sends something that is not a whole call, and vanishes or waits to be sent away."""
    port, data = dice.choice([
        (server.port, b""),
        (server.port, b"what?"),
        (server.port, request("hello", token="wrong") + b"\xc1"),
        (server.port, request("hello", token=SECRET) + request("collide", a="x" * 9999)[:-9]),
        (server.http_port, b"GET /healthz HT"),
        (server.http_port, b"what?\r\n\r\n")])
    reader, writer = await asyncio.open_connection(server.host, port)
    writer.write(data)
    with contextlib.suppress(asyncio.TimeoutError, ConnectionError):
        await asyncio.wait_for(reader.read(), dice.choice([0.01] * 49 + [60]))
    reset(writer.transport)


async def fetch(server, path):
    reader, writer = await asyncio.open_connection(server.host, server.http_port)
    writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
    answer = await reader.read()
    writer.close()
    return answer


async def browser(server, dice):
    path, status = dice.choice([("/", 200), ("/healthz", 200), ("/metrics", 200), ("/none", 404)])
    assert (await fetch(server, path)).startswith(f"HTTP/1.1 {status}".encode())


class Lobby:
    """A room and clients that last the whole soak, to show what is only freed at a close."""

    async def open(self, server, exits):
        self.peers = [await exits.enter_async_context(connected(server, kind))
                      for kind in ALL_KINDS]
        self.ids = []
        await self.peers[0].call("room.create", room="lobby", gravity=[0, -10], history=10)
        await self.peers[0].call("sprite.set", room="lobby", sprites=[FLOOR])
        for peer, view in zip(self.peers, VIEWS[1:]):
            await peer.call("subscribe", room="lobby", **view)

    async def churn(self, dice):
        """Replaces every body, joint and timer, with each client watching for a moment."""
        for peer in self.peers:
            old, self.ids = self.ids, [next(numbers) for _ in range(12)]
            a, b, *_ = self.ids
            view = {"room": "lobby", "as": f"view-{a}", **dice.choice(VIEWS)}
            await peer.call("subscribe", **view)
            await peer.call("sprite.remove", room="lobby", ids=old)
            await peer.call("sprite.set", room="lobby", sprites=[body(n, dice) for n in self.ids])
            await peer.call("joint.set", room="lobby",
                            joints=[{"id": a, "kind": "distance", "a": a, "b": b}])
            await peer.call("timer.set", room="lobby", name=f"timer-{a}", every=1, times=2,
                            calls=[["sprite.push", {"id": a, "torque": 1}]])
            await asyncio.sleep(0.05)
            await peer.call("unsubscribe", **{key: view[key] for key in ("room", "as", "topic")})


ROUND = [match] * 5 + [slow_reader, quitter, quitter] + [stray, browser] * 4
