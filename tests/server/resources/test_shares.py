"""A room or a token that takes too much is refused, and nobody else notices."""
import contextlib
import time

import jwt
import ledge
import msgpack
import pytest
from harness import Room, Server, ball, block, refused, wait_for_event, wait_until
from limits import LIMITS, tries
from specimens import ragged
from web import TEXT, RawPeer, frame

SECRET = "correct horse battery staple, and more"
STEER = {"sprites": [{"id": 1, "vel": [0, 0]}]}
FAR = 10**9


@pytest.fixture
def serve(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", SECRET)
    return lambda *flags: start_server("--threads", 2, *flags)


def token(name, *allow):
    claims = {"sub": name, "exp": time.time() + 600, "rooms": ["*"], "allow": allow}
    return jwt.encode(claims, SECRET, "HS256")


def repeat_until_refused(call):
    """How many times call(number) succeeded, and the refusal."""
    for number in range(10**5):
        try:
            call(number)
        except ledge.LedgeError as error:
            assert error.code == 8, error
            return number, error.message
    raise AssertionError("it was never refused")


def field(count, first=1, **fields):
    return [ball(n, 3 * (n % 300), 3 * (n // 300), **fields) for n in range(first, first + count)]


def fill(room):
    return repeat_until_refused(lambda n: room.set(*field(200, 1 + 200 * n, data="x" * 900)))[0]


def falling_match(client):
    """It needs more memory when its bodies land."""
    bodies = [ball(n + 1, n % 10 * 2.1, 5 + n // 10 * 2.1, type="dynamic") for n in range(50)]
    floor = block(99, -100, 100, -5, 0, type="static")
    return Room(client, *bodies, floor, watch=False, gravity=[0, -10])


@tries("room_memory_bytes")
def test_each_room_has_a_limit_of_its_own(serve):
    backend = serve("--max-room-memory", "2M").connect(SECRET)
    assert backend.call("hello")["limits"]["room_memory_bytes"] == 2 << 20
    first, second = (fill(Room(backend, watch=False)) for _ in range(2))
    assert first == second and 4 <= first <= 10


def test_a_small_room_goes_on_however_many_large_ones_fill_the_memory(serve):
    backend = serve("--max-memory", "32M").connect(SECRET)
    match = falling_match(backend)
    fills = [fill(Room(backend, watch=False)) for _ in range(3)]
    assert fills[0] > 50 and fills[2] < 3
    assert match.call("clock.step", ticks=150)["fault"] is None


@tries("token_memory_bytes")
def test_waiting_calls_stay_charged_to_their_token_until_they_are_cleared(serve):
    server = serve("--max-token-memory", "1M")
    room = Room(server.connect(SECRET), ball(1, 0, 0), watch=False)
    greedy, modest = token("greedy", "sprite.set"), token("modest", "sprite.set")
    late = {"room": room.name, "sprites": STEER["sprites"] * 50, "at": FAR, "order": 7}
    player = server.connect(greedy)
    count, message = repeat_until_refused(lambda _: player.call("sprite.set", late))
    assert count > 10 and "its share of memory" in message
    player.close()
    player = server.connect(greedy)
    refused(8, player.call, "sprite.set", late)
    player.call("sprite.set", {"room": room.name, **STEER})
    server.connect(modest).call("sprite.set", {**late, "order": 8})
    room.call("waiting.clear", order=8)
    refused(8, player.call, "sprite.set", late)
    room.call("waiting.clear", order=7)
    assert repeat_until_refused(lambda _: player.call("sprite.set", late))[0] == count


def test_a_call_that_has_run_is_no_longer_charged(serve):
    server = serve("--max-token-memory", "256K")
    room = Room(server.connect(SECRET), ball(1, 0, 0), watch=False)
    player = server.connect(token("lockstep", "sprite.set")).room(room.name)
    for tick in range(1, 40):
        player.call("sprite.set", {"sprites": STEER["sprites"] * 50, "at": tick})
        room.step()


@tries("token_waiting_calls")
def test_a_greedy_token_leaves_places_in_the_queue_for_the_others(serve):
    server = serve("--max-memory", "4G")
    room = Room(server.connect(SECRET), ball(1, 0, 0), watch=False)
    late = {"room": room.name, **STEER, "at": FAR}
    greedy = server.connect(token("greedy", "sprite.set"))
    notification = msgpack.packb([2, "sprite.set", [late]])
    greedy.socket.sendall(notification * (LIMITS["token_waiting_calls"] - 1))
    greedy.call("sprite.set", late)
    assert "32768 waiting calls" in refused(8, greedy.call, "sprite.set", late)
    server.connect(token("modest", "sprite.set")).call("sprite.set", late)
    room.set(*STEER["sprites"], at=FAR)


@tries("token_timers")
def test_a_greedy_token_leaves_timers_for_the_others(serve):
    server = serve()
    room = Room(server.connect(SECRET), watch=False)

    def set_timers(name):
        player = server.connect(token(name, "timer.set")).room(room.name)
        return repeat_until_refused(
            lambda n: player.call("timer.set", {"name": f"{name}{n}", "every": 9}))[0]

    assert (set_timers("first"), set_timers("second")) == (LIMITS["token_timers"], 16)
    room.call("timer.set", name="backend", every=9)


def test_waiting_calls_leave_a_room_the_memory_for_its_ticks(serve):
    server = serve("--max-room-memory", "2M")
    room = falling_match(server.connect(SECRET))
    player = server.connect(token("greedy", "sprite.set")).room(room.name)
    for copies in (100, 1):
        late = {"sprites": STEER["sprites"] * copies, "at": FAR}
        _, message = repeat_until_refused(lambda _, args=late: player.call("sprite.set", args))
        assert "for others" in message
    assert room.call("clock.step", ticks=150)["fault"] is None


@tries("token_connections")
def test_one_token_cannot_take_every_connection(serve):
    server, shared = serve("--max-connections", 8), token("shared")
    held = [server.connect(shared) for _ in range(6)]
    last = server.connect()
    assert "6 connections" in refused(8, last.call, "hello", {"token": shared})
    held[0].call("hello", {"token": shared})
    held[0].call("hello", {"token": token("another")})
    last.call("hello", {"token": shared})


def test_views_are_charged_over_all_of_a_tokens_connections(serve):
    server, shared = serve("--max-token-memory", "1M"), token("shared")
    room = Room(server.connect(SECRET), *field(1000), watch=False)
    watchers = [server.connect(shared) for _ in range(20)]
    view = {"room": room.name, "topic": "sprites"}
    count, message = repeat_until_refused(lambda n: watchers[n].call("subscribe", view))
    assert 5 < count < 15 and "its share of memory" in message
    server.connect(token("another")).call("subscribe", view)
    room.step()  # equal views become one, which is charged once
    watchers[count].call("subscribe", view)


def test_a_view_that_outgrows_its_share_ends_and_an_equal_one_goes_on(serve):
    server = serve("--max-token-memory", "128K")
    room = Room(server.connect(SECRET), watch=False)
    watcher = server.connect(token("watcher"))
    view = {"room": room.name, "topic": "sprites", "as": "all"}
    watcher.call("subscribe", view)
    room.client.call("subscribe", view)
    room.step()
    room.set(*field(3000))
    room.step()
    error = wait_for_event(watcher, "error")
    assert (error["method"], error["code"]) == ("subscribe", 8)
    assert (error["topic"], error["as"]) == ("sprites", "all")
    room.set({"id": 1, "pos": [-9, -9]})
    room.step()
    assert [sprite["id"] for sprite in room.take("sprites")[-1]["sprites"]] == [1]
    watcher.call("clock.get", {"room": room.name})
    assert watcher.take("sprites", room.name) == []


def test_input_past_the_share_is_refused_in_its_turn(serve):
    server = serve("--max-token-memory", "1M")
    room = Room(server.connect(SECRET), ball(1, 0, 0), watch=False)
    player = server.connect(token("greedy", "sprite.set", "query.predict"))
    args = {"room": room.name, "sprites": STEER["sprites"] * 20_000}
    assert "its share of memory" in refused(8, player.call, "sprite.set", args)
    maps = [{"id": n + 2, "shape": ragged()} for n in range(20)]
    assert "its share" in refused(8, player.call, "sprite.set", {**args, "sprites": maps})
    player.call("sprite.set", {"room": room.name, **STEER})
    player.notify("sprite.move", {"room": room.name, "packed": bytes(2 << 20)})
    error = wait_for_event(player, "error")
    assert (error["method"], error["code"]) == (None, 8) and "its share" in error["message"]


@pytest.mark.parametrize("start", [b'"', b"[1,"], ids=["a string", "spaces"])
def test_unfinished_json_is_charged(serve, start):
    server = serve("--max-token-memory", "1M", "--http", "127.0.0.1:0")
    with RawPeer(server) as peer:
        assert peer.ask(f'[0, 1, "hello", [{{"token": "{token("a")}"}}]]')[2] is None
        peer.send(frame(TEXT, start + b" " * (2 << 20), final=False))
        _, topic, (error,) = peer.read_json()
    assert (topic, error["code"]) == ("error", 8) and "token" in error["message"]


def test_a_prediction_is_charged_to_its_token_and_not_to_its_room(serve):
    server = serve("--max-token-memory", "256K", "--max-room-memory", "4M")
    room = Room(server.connect(SECRET), *field(2000, data="x" * 900), watch=False)
    watcher = server.connect(token("watcher")).room(room.name)
    assert "its share" in refused(8, watcher.call, "query.predict", {"ticks": 1})
    assert room.call("query.predict", ticks=1)["contacts"] == []


def test_unread_answers_are_charged(serve):
    server, shared = serve("--max-token-memory", "1M"), token("shared")
    room = Room(server.connect(SECRET), *field(8000, data="x" * 900), watch=False)
    reader, deaf = server.connect(shared), server.connect(shared)
    deaf.send("sprite.get", {"room": room.name})  # more than the kernel takes

    def is_refused():
        with contextlib.suppress(ledge.LedgeError):
            return not reader.call("clock.get", {"room": room.name})
        return True

    wait_until(is_refused)
    server.connect(token("another")).call("clock.get", {"room": room.name})
    deaf.close()
    wait_until(lambda: not is_refused())


def test_a_token_has_less_work_for_a_query_and_little_of_a_running_rooms_time(serve):
    server = serve()
    posts = [ball(n + 1, n % 100 * 30, n // 100 * 30, 10, type="static") for n in range(10_000)]
    room = Room(server.connect(SECRET), *posts, watch=False, paused=False)
    watcher = server.connect(token("watcher")).room(room.name)
    scribble = {"chain": [[n * 1237 % 3000, n * n % 2999] for n in range(4096)]}
    messages = []
    while len(messages) < 20 and "try again later" not in "".join(messages):
        messages.append(refused(8, watcher.call, "query.overlap", {"shape": scribble}))
    assert "too much work" in messages[0] and "try again later" in messages[-1]
    server.connect(token("another")).call("query.point", {"room": room.name, "point": [0, 0]})


def test_a_full_room_comes_back_under_the_same_flags(serve, tmp_path):
    flags = "--data", tmp_path, "--max-memory", "8M"
    server = serve(*flags)
    room = Room(server.connect(SECRET), watch=False)

    def grow(number):
        room.set(*field(200, 1 + 200 * number, vel=[1, 0]))
        room.step(2)

    repeat_until_refused(grow)
    synced = room.call("room.sync")["hash"]
    for stop in Server.kill, Server.stop:
        stop(server)
        server = serve(*flags)
        rooms = server.connect(SECRET).call("room.list")["rooms"]
        assert [state["hash"] for state in rooms] == [synced]


def test_waiting_clear_is_recorded_and_needs_rules_2(start_server, tmp_path):
    client = start_server("--data", tmp_path).connect()
    room = Room(client, ball(1, 0, 0), watch=False)
    for order in (0, -1, 2, 0, 3):
        room.set({"id": 1, "data": order}, at=4 - order, order=order)
    room.call("waiting.clear", order=0)
    room.call("waiting.clear", order=2)
    seen = [room.call("clock.step") and room.get(1).get("data") for _ in range(4)]
    room.call("waiting.clear")
    room.step(3)
    assert seen + [room.get(1)["data"]] == [3] * 5
    assert client.call("recording.verify", {"name": room.call("room.close")["recording"]})["ok"]
    refused(9, Room(client, rules=1).call, "waiting.clear")


def test_an_ephemeral_room_ends_with_its_connection_and_is_never_reopened(serve, tmp_path):
    server = serve("--data", tmp_path)
    maker, backend = server.connect(token("maker", "room.create")), server.connect(SECRET)
    maker.call("room.create", {"room": "brief", "ephemeral": True})
    maker.call("room.create", {"room": "reused", "ephemeral": True})
    backend.call("room.close", {"room": "reused"})
    Room(backend, name="reused", watch=False).call("room.sync")
    backend.call("subscribe", {"room": "brief", "topic": "timer"})
    maker.call("hello", {"token": jwt.encode({"exp": FAR * 9, "rooms": []}, SECRET, "HS256")})
    backend.call("clock.get", {"room": "brief"})
    maker.close()
    assert wait_for_event(backend, "closed")["room"] == "brief"
    Room(backend, name="killed", ephemeral=True, history=3).call("room.sync")
    server.kill()
    backend = serve("--data", tmp_path).connect(SECRET)
    assert [state["room"] for state in backend.call("room.list")["rooms"]] == ["reused"]
    files = backend.call("recording.list")["recordings"]
    assert all(backend.call("recording.verify", {"name": file["name"]})["ok"] for file in files)
    assert [file["room"] for file in files if file["open"]] == ["reused"]
