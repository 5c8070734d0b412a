"""The Python client's own behaviour. Every other test here also goes through it."""
import asyncio
import os
import subprocess
import sys
from pathlib import Path

import ledge
import pytest
from harness import PROGRAM, ball, refused, run

SECRET = "a secret that is long enough for any server"


def test_methods_take_keywords_and_respell_reserved_words(client):
    room = client.room("a")
    room.create(paused=True)
    room.sprite_set(sprites=[ball(1, 5, 0)])
    room.subscribe(topic="clock", as_="mine")
    assert room.query_ray(from_=(0, 0), to=(8, 0))["hits"][0]["fraction"] == 0.5
    assert room.take("clock")[0]["as"] == "mine"
    assert [state["room"] for state in client.room_list()["rooms"]] == ["a"]


def test_results_can_be_collected_in_any_order(room):
    sent = [room.client.send("clock.step", {"room": room.name}) for _ in range(3)]
    assert [room.client.result(number)["tick"] for number in reversed(sent)] == [3, 2, 1]


def test_waiting_for_an_event_can_time_out_and_go_on(client):
    with pytest.raises(TimeoutError):
        client.next_event(timeout=0.01)
    client.notify("no.such")
    assert client.next_event().body["code"] == ledge.Code.UNKNOWN_METHOD


def test_a_hang_up_says_why(client):
    client.socket.sendall(b"\xc1")
    with pytest.raises(ConnectionError, match="closed the connection: .*MessagePack"):
        client.result(1)


def test_data_with_keys_that_no_dict_can_hold_arrives_as_pairs(room):
    room.set(ball(1, 0, 0, data={(1, 2): 3}))
    assert room.get(1)["data"] == [([1, 2], 3)]


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(RuntimeError, match="--no-such-flag"):
        ledge.Server("--no-such-flag")
    with pytest.raises(FileNotFoundError, match="set LEDGE"):
        ledge.Server(program="no-such-program")


def run_python(folder, *words, **variables):
    env = {**os.environ, "LEDGE": str(PROGRAM), "PYTHONPATH": str(Path(ledge.__file__).parents[1])}
    return subprocess.run([sys.executable, *words], cwd=folder, env={**env, **variables},
                          capture_output=True, text=True, timeout=120, check=False)


def test_a_server_ends_with_a_script_that_fails(tmp_path):
    done = run_python(tmp_path, "-c", "import ledge; print(ledge.Server().process.pid); 1 / 0")
    with pytest.raises(ProcessLookupError):
        os.kill(int(done.stdout), 0)


def test_a_private_server_keeps_out_of_a_real_ones_data(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGE_DATA", str(tmp_path / "real"))
    assert start_server("--http=127.0.0.1:0").http_port
    (tmp_path / "test_it.py").write_text("def test_it(ledge_room): ledge_room.clock_step()")
    done = run_python(tmp_path, "-m", "pytest", "-p", "ledge.pytest_plugin", LEDGE_SECRET=SECRET)
    assert "1 passed" in done.stdout and not (tmp_path / "real").exists()


def test_both_clients_present_a_token(start_server):
    async def list_rooms(token):
        async with await ledge.AsyncClient.connect(port=server.port, token=token) as client:
            return await client.room_list()

    server = start_server(env={**os.environ, "LEDGE_SECRET": SECRET})
    refused(16, server.connect, "wrong")
    refused(16, asyncio.run, list_rooms("wrong"))
    assert server.connect(SECRET).room_list() == asyncio.run(list_rooms(SECRET)) == {"rooms": []}


def test_an_inherited_secret_is_presented_unless_no_token_is_asked_for(monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", SECRET)
    with ledge.Server() as server, server.connect() as owner, server.connect(None) as stranger:
        assert owner.room_list() == {"rooms": []}
        refused(16, stranger.room_list)


def run_in_async_room(server, body):
    async def main():
        async with await ledge.AsyncClient.connect(port=server.port) as client:
            await client.room("a").create(paused=True)
            await asyncio.wait_for(body(client.room("a")), 60)

    asyncio.run(main())


def test_tasks_share_an_async_client(server):
    async def body(room):
        await room.subscribe(topic="clock", every=50)
        assert (await room.client.next_event()).body["full"]
        event, *steps = await asyncio.gather(
            room.client.next_event(), *(room.clock_step() for _ in range(50)))
        assert [step["tick"] for step in steps] == list(range(1, 51)) and event.body["tick"] == 50
        with pytest.raises(ledge.LedgeError, match=r"scale.*\(code 3\)"):
            await room.clock_scale(scale=0)
        await room.client.notify("clock.scale", {"room": "a", "scale": 2})
        await room.clock_get()
        assert [clock["scale"] for clock in room.take("clock")] == [2]

    run_in_async_room(server, body)


def test_a_cancelled_call_leaves_the_async_client_usable(server):
    async def body(room):
        step = asyncio.create_task(room.clock_step())
        await asyncio.sleep(0)
        step.cancel()
        assert (await room.clock_step())["tick"] == 2

    run_in_async_room(server, body)


def test_a_lost_connection_wakes_whoever_waits(server):
    async def body(room):
        waiting = asyncio.create_task(room.client.next_event())
        await asyncio.sleep(0)
        server.kill()
        for attempt in (room.clock_get(), waiting, room.clock_get()):
            with pytest.raises(ConnectionError):
                await attempt

    run_in_async_room(server, body)


def test_odd_keys_need_no_c_extension(server, room):
    room.set(ball(1, 0, 0, data={(1, 2): 3, "b": {4: 5}}))
    script = f"""import ledge
with ledge.Client(port={server.port}) as client:
    (sprite,) = client.room("{room.name}").sprite_get()["sprites"]
    print(sprite["data"], client.hello()["server"])"""
    done = run(sys.executable, "-c", script, env={**os.environ, "MSGPACK_PUREPYTHON": "1"})
    assert done.stdout == "[([1, 2], 3), ('b', {4: 5})] ledge\n"
