"""The pool of verifiers in docs/fleet.md, with only its addresses changed."""
import os
import signal
import socket

import msgpack
import pytest
from harness import PATIENCE_S, busy_room, wait_until
from nginx import documented_nginx, needs_nginx
from web import metrics

pytestmark = needs_nginx

ALLOW = ["sprite.set", "sprite.push"]


def record(client, number):
    """The bytes of a match, and part of its verdict. A third cheat, and a third are damaged."""
    room = busy_room(client, watch=False)
    room.call("sprite.push", id=2, impulse=[number, 0])
    room.step(30)
    if number % 3 == 1:
        room.call("sprite.remove", ids=[3])
    room.step(30)
    closed = room.call("room.close")
    data = bytearray(client.recording_read(name=closed["recording"])["data"])
    if number % 3 == 2:
        data[len(data) // 2] ^= 1
    verdicts = [{"ok": True, "hash": closed["hash"]}, {"ok": False, "ticks": 30}, {"ok": False}]
    return bytes(data), verdicts[number % 3]


@pytest.fixture
def verifiers(start_server):
    return [start_server("--http", "127.0.0.1:0", "--threads", 1) for _ in range(3)]


@pytest.fixture
def balancer(verifiers, tmp_path_factory):
    """It listens on a Unix socket, which no other test can be using."""
    folder = tmp_path_factory.mktemp("pool")
    changes = {f"verifier{number}:7531": f"{server.host}:{server.port}"
               for number, server in enumerate(verifiers, 1)}
    changes["listen 7531"] = f"listen unix:{folder}/rpc"
    with documented_nginx("docs/fleet.md", folder, changes):
        yield str(folder / "rpc")


def submit(balancer, data):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE_S)
    connection.connect(balancer)
    connection.sendall(msgpack.packb([0, 1, "recording.verify", [{"data": data, "allow": ALLOW}]]))
    return connection


def verdict_from(connection):
    """None if the connection broke first."""
    with connection, connection.makefile("rb", 0) as stream:
        try:
            _, _, error, verdict = next(msgpack.Unpacker(stream))
        except (ConnectionResetError, StopIteration):
            return None
    assert error is None
    return verdict


def test_every_replay_gets_its_verdict_though_a_server_is_killed(
        start_server, tmp_path, verifiers, balancer):
    recorder = start_server("--data", tmp_path).connect()
    replays = [record(recorder, number) for number in range(9)]
    *survivors, victim = verifiers

    before = [verdict_from(submit(balancer, data)) for data, _ in replays]
    for verdict, (_, expected) in zip(before, replays):
        assert {key: verdict[key] for key in expected} == expected
    assert all(metrics(server)["calls_total"] > 0 for server in verifiers)

    # Frozen first, so that it is sure to die with replays in hand.
    victim.process.send_signal(signal.SIGSTOP)
    os.waitpid(victim.process.pid, os.WUNTRACED)
    try:
        wait_until(lambda: all(metrics(server)["clients"] == 0 for server in survivors))
        connections = [submit(balancer, data) for data, _ in replays]
        wait_until(lambda: sum(metrics(server)["clients"] for server in survivors) >= 6)
    finally:
        victim.kill()
    first_tries = [verdict_from(connection) for connection in connections]
    assert None in first_tries
    after = [verdict or verdict_from(submit(balancer, data))
             for verdict, (data, _) in zip(first_tries, replays)]
    assert after == before
