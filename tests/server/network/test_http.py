"""WebSocket, health and metrics, through stock clients."""
import asyncio
import base64
import json
import socket

import msgpack
import pytest
import websockets
from harness import PATIENCE_S, Room, ball, refused, wait_until
from web import fetch, metrics


@pytest.fixture
def server(start_server):
    return start_server("--http", "127.0.0.1:0", "--threads", 2, "--max-message", "1M",
                        "--allow-origin", "https://game.example", "--allow-host", "ledge.internal")


def converse(server, conversation, **options):
    async def connected():
        url = f"ws://{server.host}:{server.http_port}/"
        async with websockets.connect(url, max_size=None, **options) as peer:
            return await asyncio.wait_for(conversation(peer), PATIENCE_S)
    return asyncio.run(connected())


async def greet(peer):
    await peer.send('[0, 1, "hello", []]')
    return json.loads(await peer.recv())[3]["server"]


def test_binary_frames_carry_msgpack_however_they_are_cut(server, room):
    sprites = [ball(number, 3 * number, 0) for number in range(1, 4001)]
    request = msgpack.packb([0, 1, "sprite.set", [{"room": room.name, "sprites": sprites}]])

    async def conversation(peer):
        await peer.send([request[:9], request[9:70000], request[70000:]])
        await (await peer.ping())
        await peer.send(msgpack.packb([0, 2, "sprite.get", [{"room": room.name}]]))
        return [msgpack.unpackb(await peer.recv()) for _ in range(2)]

    assert converse(server, conversation) == [
        [1, 1, None, {"tick": 0}], [1, 2, None, room.call("sprite.get")]]


def test_text_frames_carry_the_same_messages_as_json(server, client):
    data = {"text": 'é"\n\\', "numbers": [0.1, -3, 1e20], "bytes": b"\xff\x00\xfe\x01"}
    spelt = {**data, "bytes": {"$base64": base64.b64encode(data["bytes"]).decode()}}
    room = Room(client)

    async def conversation(peer):
        for method, args in (("sprite.set", {"sprites": [ball(1, 0.1, 0, data=spelt)]}),
                             ("subscribe", {"topic": "sprites"})):
            await peer.send(json.dumps([2, method, [{"room": room.name, **args}]]))
        return json.loads(await peer.recv())

    _, topic, (event,) = converse(server, conversation)
    assert topic == "sprites" and event["sprites"] == [{**room.get(1), "data": spelt}]
    assert room.get(1)["data"] == data


@pytest.mark.parametrize("frame, code, words", [
    ('[0, 1,\n "hello" []]', 3, "line 2"),
    ('{"method": "hello"}', 3, "not a MessagePack-RPC message"),
    ("[" * 40 + "]" * 40, 8, "deep"),
    pytest.param(" " * (2 << 20), 8, "too large", id="long"),
    (b"GET", 3, "not a MessagePack-RPC message"),
])
def test_a_frame_that_is_no_message_is_explained_before_the_close(server, frame, code, words):
    async def conversation(peer):
        await peer.send(frame)
        answer = await peer.recv()
        await peer.wait_closed()
        return (json.loads if isinstance(frame, str) else msgpack.unpackb)(answer)

    _, topic, (error,) = converse(server, conversation)
    assert (topic, error["code"]) == ("error", code) and words in error["message"]


def test_only_known_pages_may_open_a_websocket(server):
    own = f"http://{server.host}:{server.http_port}"
    for origin in (None, own, "https://game.example"):
        assert converse(server, greet, origin=origin) == "ledge"
    for origin in ("https://stray.example", "https://game.example.org", "http://game.example",
                   "null", f"http://{server.host}:1"):
        with pytest.raises(websockets.InvalidHandshake, match="403"):
            converse(server, greet, origin=origin)


def test_only_known_host_names_are_served(server):
    for host in ("localhost:80", "[::1]:80", "ledge.internal", "game.example:443"):
        assert fetch(server, "/healthz", Host=host) == (200, "ok\n")
    for host in ("stray.example", "localhost.stray.example", "127.0.0.1.stray.example"):
        assert fetch(server, "/metrics", Host=host, Origin=f"http://{host}")[0] == 403


def test_other_requests_get_plain_answers(server):
    assert fetch(server, "/healthz?probe=1", "HEAD") == (200, "")
    assert fetch(server, "/nothing")[0] == 404
    assert fetch(server, "/healthz", "POST")[0] == 405
    assert fetch(server, "/", Cookie="x" * 20000)[0] == 431
    assert fetch(server, "/", Upgrade="websocket", Connection="Upgrade")[0] == 426
    with socket.create_connection((server.host, server.http_port), PATIENCE_S) as plain:
        plain.sendall(b"what?\r\n\r\n")
        assert plain.recv(99).startswith(b"HTTP/1.1 400")


def test_metrics_follow_what_happens(server, client):
    rooms = [Room(client, ball(1, 0, 0), ball(2, 9, 0)) for _ in range(3)]
    rooms[0].step(5)
    rooms[1].call("room.close")
    refused(5, rooms[1].hash)
    found = metrics(server)
    expected = {"rooms": 2, "running_rooms": 0, "sprites": 4, "clients": 1, "views": 2,
                "refused_calls_total": 1, "tick_work_seconds_count": 5, "lagged_total": 0}
    assert {name: found[name] for name in expected} == expected
    assert found["sent_bytes_total"] > 0 and found["received_bytes_total"] > 0
    rooms[0].call("clock.resume")
    client.close()
    wait_until(lambda: (now := metrics(server))["tick_lateness_seconds_count"] > 0
               and now["clients"] == now["views"] == 0)


def test_equal_views_are_encoded_once(server, client):
    room = Room(client, ball(1, 0, 0, vel=[1, 0]), watch=False)
    watchers = [server.connect().room(room.name) for _ in range(8)]
    for label, watcher in zip("aabbcdea", watchers):
        watcher.call("subscribe", {"topic": "sprites", "area": [-5, -5, 10, 10], "as": label})
        room.step()
    before = metrics(server)["encoded_events_total"]
    room.step(10)
    assert metrics(server)["encoded_events_total"] == before + 10
    for label, watcher in zip("aabbcdea", watchers):
        watcher.call("clock.get")
        seen = [(event["as"], event["tick"]) for event in watcher.take("sprites")[-10:]]
        assert seen == [(label, tick) for tick in range(9, 19)]
