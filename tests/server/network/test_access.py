"""Secrets, tokens, and what each lets a client do. Expiry has a fake clock, in tests/unit/rpc."""
import base64
import json
import time

import jwt
import ledge
import pytest
from harness import Room, ball, refused, run_ledge, wait_for_event

SECRET = "correct horse battery staple, and more"

ANYONE, WATCHER, ALLOWED, OWNER = "anyone", "any token", "a token that allows it", "the secret"
NEEDS = {
    "hello": ANYONE,
    "server.drain": OWNER,
    **dict.fromkeys("""collide room.list clock.get sprite.get joint.get subscribe unsubscribe
        query.ray query.point query.overlap query.sweep query.predict
        query.rays room.get""".split(), WATCHER),
    **dict.fromkeys("""room.create room.set room.close room.snapshot room.restore room.sync
        clock.pause clock.resume clock.step clock.scale timer.set timer.remove waiting.clear
        sprite.set sprite.remove sprite.move sprite.push sprite.walk joint.set joint.remove
        script.set input.send player.join player.leave room.emit tiles.set room.copy
        """.split(), ALLOWED),
    **dict.fromkeys("recording.list recording.read recording.remove recording.verify".split(),
                    OWNER),
}
ROOMLESS = ("hello", "collide", "room.list", "recording.", "server.")


@pytest.fixture
def server(start_server, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\r\n")
    return start_server("--secret-file", tmp_path / "secret", "--log-level", "debug",
                        "--threads", 2)


@pytest.fixture
def room(server):
    return Room(server.connect(SECRET), ball(1, 0, 0), ball(2, 9, 0), name="arena")


def token(key=SECRET, algorithm="HS256", **claims):
    claims = {"exp": time.time() + 600, "rooms": ["arena"], **claims}
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm)


def code_of(client, method, room):
    """With a key that no method takes, a call that gets past the guards is code 3."""
    args = {"bogus": 1} if method.startswith(ROOMLESS) else {"bogus": 1, "room": room}
    with pytest.raises(ledge.LedgeError) as caught:
        client.call(method, args)
    return caught.value.code


def test_every_method_is_refused_without_the_right(server, room):
    methods = room.client.call("hello")["methods"]
    assert set(methods) <= set(NEEDS), "a new method needs a row in this table"
    stranger, spectator = server.connect(), server.connect(token())
    for method in methods:
        need = NEEDS[method]
        holder = server.connect(token(allow=[method]))
        others = server.connect(token(allow=[other for other in methods if other != method]))
        assert code_of(stranger, method, "arena") == (3 if need == ANYONE else 16), method
        for client in (spectator, others):
            assert code_of(client, method, "arena") == (3 if need in (ANYONE, WATCHER) else 7)
        assert code_of(holder, method, "arena") == (7 if need == OWNER else 3), method
        assert code_of(room.client, method, "arena") == 3, method
        if not method.startswith(ROOMLESS):
            assert code_of(holder, method, "elsewhere") == 7, method


def with_claims(signed, **claims):
    header, _, signature = signed.split(".")
    payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"{header}.{payload}.{signature}"


def test_bad_tokens_fail_and_none_reaches_the_log(server):
    bad = [
        "", "guess", SECRET[:-1], SECRET + "!", "..",
        token(exp=time.time() - 1), token(exp=None), token(exp="tomorrow"),
        token(nbf=time.time() + 600), token(rooms=None), token(rooms=["no room"]),
        token(allow=[{"method": "sprite.set", "fields": ["colour"]}]),
        token(key="another secret"), token(algorithm="HS512"), token(key=None, algorithm="none"),
        token()[:-1], token() + ".", with_claims(token(), exp=time.time() + 600, rooms=["*"]),
    ]
    client = server.connect()
    for attempt in bad:
        assert refused(16, client.call, "hello", {"token": attempt}).startswith("token: ")
        refused(16, client.call, "room.list")
    refused(16, client.call, "hello")
    client.call("hello", {"token": token(iss="us", sub="you")})
    assert client.call("room.list") == {"rooms": []}
    assert "token refused" in server.log
    assert SECRET[:-1] not in server.log and "eyJ" not in server.log


PADDING = {f"a{number}": number for number in range(99)}


def signed(claims, **header):
    """A token whose claims are this very text."""
    return jwt.api_jws.encode(claims.encode(), SECRET, "HS256", header)


def test_claims_and_headers_count_wherever_they_stand(server):
    client = server.connect()
    claims = {**PADDING, "exp": time.time() + 600, "rooms": ["arena"], "allow": ["room.create"]}
    for cause, attempt in [
        ("nbf", token(**PADDING, nbf=time.time() + 600)),
        ("crit", signed(json.dumps(claims), **PADDING, crit=["a1"])),
        ("rooms: repeated", signed(json.dumps(claims)[:-1] + ', "rooms": ["*"]' * 40 + "}")),
        ("must be a map", signed("[1]")),
    ]:
        assert cause in refused(16, client.call, "hello", {"token": attempt})
    Room(server.connect(signed(json.dumps(claims))), name="arena")


def test_an_odd_value_matters_only_in_a_claim_that_is_used(server):
    odd = r'"name": "Ann\ud83d", "\u0000": 1e999, "photo": {"$base64": "!"}, "b": 1, "b": 2'
    server.connect(signed('{%s, "exp": 9e9, "rooms": []}' % odd, kid="\ud83d"))
    for claims in r'{"exp": 9e9, "rooms": ["\ud83d*"]}', '{"exp": 1e999, "rooms": []}':
        refused(16, server.connect, signed(claims))


def test_a_token_must_name_the_audience(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", SECRET)
    server = start_server("--audience", "arena")
    for good in SECRET, token(aud="arena"), token(**PADDING, aud=["chat", 5, "\ud83d", "arena"]):
        server.connect(good)
    for aud in None, "", "Arena", "arena2", [], ["chat"], [["arena"]], {"arena": 1}:
        assert "aud" in refused(16, server.connect, token(aud=aud))
    assert "warn" not in server.log
    assert "--audience" in run_ledge("serve", "--audience=", status=2).stderr


def test_an_unchecked_audience_is_warned_of_once(server):
    server.connect(token())
    assert "warn" not in server.log
    for _ in range(2):
        server.connect(token(aud="chat"))
    assert server.log.count("--audience") == 1


@pytest.mark.parametrize("size", [31, 32])
def test_a_secret_under_32_bytes_is_warned_of(start_server, monkeypatch, size):
    monkeypatch.setenv("LEDGE_SECRET", "s" * size)
    assert ("secret is under 32 bytes" in start_server().log) == (size < 32)


def test_a_player_steers_only_its_own_sprite_now_later_or_by_timer(server, room):
    steering = {"method": "sprite.set", "ids": [1], "fields": ["vel"]}
    player = server.connect(token(allow=[steering, "timer.set"])).room("arena")
    player.call("sprite.set", {"sprites": [{"id": 1, "vel": [1, 0]}]})
    before = room.hash()
    for sprite in ({"id": 2, "vel": [1, 0]}, {"id": 1, "pos": [5, 5]}):
        cheat = {"sprites": [sprite]}
        refused(7, player.call, "sprite.set", cheat)
        refused(7, player.call, "sprite.set", {**cheat, "at": 5})
        refused(7, player.call, "timer.set",
                {"name": "t", "every": 1, "calls": [["sprite.set", cheat]]})
    assert room.hash() == before


def test_a_token_lists_only_its_rooms(server, room):
    for name in ("arena2", "match-1", "match-2", "secret"):
        Room(room.client, name=name)
    listed = server.connect(token(rooms=["arena", "match-*"])).call("room.list")["rooms"]
    assert [state["room"] for state in listed] == ["arena", "match-1", "match-2"]


def test_views_end_with_the_token_that_covered_them(server, room):
    client = server.connect(token())
    client.call("subscribe", {"room": "arena", "topic": "clock"})
    client.call("hello", {"token": token(rooms=[])})
    refused(7, client.call, "clock.get", {"room": "arena"})
    client.call("hello", {"token": token()})
    client.call("clock.get", {"room": "arena"})
    client.take("clock")
    room.step()
    client.call("clock.get", {"room": "arena"})
    assert not client.take("clock")


def test_a_view_that_waited_behind_long_work_does_not_outlive_its_token(server, room):
    room.set(*[ball(n, n * 3, 9, vel=[1, 0]) for n in range(10, 500)])
    client = server.connect(token(allow=["clock.step"]))
    client.send("clock.step", {"room": "arena", "ticks": 10**6})
    waiting = client.send("subscribe", {"room": "arena", "topic": "clock"})
    client.call("hello", {"token": token(rooms=["lobby"])})
    room.call("clock.resume")
    refused(7, client.result, waiting)
    assert not client.take("clock")


def test_a_client_without_a_token_gets_small_messages(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", SECRET)
    server = start_server("--hello-timeout", 600)
    member, wordy = server.connect(SECRET), server.connect()
    wordy.socket.sendall(b"\x94\x00\x01\xa5hello\x91\xc5\x50\x00")
    assert "before hello" in wait_for_event(wordy, "error")["message"]
    Room(member, *[ball(number, 0, 0) for number in range(1, 1000)])


def test_a_client_without_a_token_gets_a_deadline(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", SECRET)
    silent = start_server("--hello-timeout", 0.05).connect()
    assert wait_for_event(silent, "error")["code"] == 16


@pytest.mark.parametrize("flag", ["--listen", "--http"])
def test_listening_beyond_loopback_needs_a_secret(flag):
    done = run_ledge("serve", "--listen", "127.0.0.1:0", flag, "0.0.0.0:0", status=2)
    assert "--insecure" in done.stderr and not done.stdout


def test_an_empty_secret_is_refused(tmp_path):
    (tmp_path / "secret").write_text("\n")
    assert "empty" in run_ledge("serve", "--listen", "127.0.0.1:0", "--secret-file",
                                tmp_path / "secret", status=2).stderr
