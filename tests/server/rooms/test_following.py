"""The topic `log`, calls that may be late, and room.copy."""
import time

import jwt
import msgpack
import pytest
from harness import Room, ball, busy_room, refused
from scripting import Game
from tokens import ENVIRONMENT, SECRET, enter, token_for

RULES = """
function game.inputs.kick(room, player, args)
    room.call("sprite.push", {id = 2, impulse = {args.x, room.random()}})
    log(room, player)
end
function game.inputs.later(room)
    log(room, room.call("sprite.push", {id = 2, at = 0, late = "next"}).at)
end"""
MAP = {"id": 9, "shape": {"tiles": ["####"], "size": [1, 1]}, "pos": [-2, -3], "type": "static"}


def make_game(client, **options):
    return Game(client, RULES, MAP, ball(2, 0, 0, type="dynamic", data={"a": 1}),
                gravity=[0, -10], watch=False, **options)


class Follower:
    """A room that is kept equal to another by its log alone."""

    def __init__(self, client, name, copy):
        self.client, self.name, self.copy, self.pictures = client, name, copy, 0
        client.call("subscribe", {"room": name, "topic": "log"})

    def catch_up(self):
        self.client.call("clock.get", {"room": self.name})
        events = self.client.take("log", self.name)
        for event in events:
            if event.get("full"):
                self.pictures += 1
                state = self.copy.call("room.restore", snapshot=event["snapshot"])
            else:
                for method, args in event["calls"]:
                    self.copy.call(method, **args)
                state = self.copy.call("clock.step")
            assert (state["tick"], state["hash"]) == (event["tick"], event["hash"])
        return events


def follow(server, room):
    client = server.connect()
    return Follower(client, room.name, Room(client, watch=False))


def play(room, tick):
    room.send("kick", {"x": 0.5}, player=tick % 3)
    room.send("kick", {"x": -1.0}, at=tick + 3, order=tick % 2)
    room.call("tiles.set", id=9, cells=[[tick % 4, 0, ".#"[tick % 3 > 0]]])
    room.call("timer.set", name="t", every=2, calls=[["sprite.push", {"id": 2, "torque": 1}]])
    refused(5, room.send, "fly")


def test_followers_that_join_between_calls_all_stay_equal(server):
    room = make_game(server.connect())
    followers = []
    for tick in range(6):
        play(room, tick)
        followers.append(follow(server, room))
        room.call("player.join", player=tick)
        room.step(1 + tick % 2)
    for follower in followers:
        assert len(follower.catch_up()) >= 3 and follower.pictures == 1
        assert follower.copy.call("room.snapshot")["snapshot"] == room.snapshot()


def test_the_log_holds_only_what_came_from_outside(server):
    room = make_game(server.connect())
    follower = follow(server, room)
    room.send("kick", {"x": 1}, at=2)
    room.step(2)
    _, first, second = follower.catch_up()
    assert first["calls"] == [["input.send", {"player": 1, "name": "kick", "args": {"x": 1},
                                              "at": 2}]]
    assert second["calls"] == []
    room.call("subscribe", topic="log", packed=True)
    room.call("room.set", data={1: 2})
    room.call("player.join", player=3)
    room.step()
    assert room.take("log")[-1]["calls"] == [["room.set", msgpack.packb({"data": {1: 2}})],
                                             ["player.join", msgpack.packb({"player": 3})]]
    assert refused(3, room.call, "subscribe", topic="log", every=2).startswith("every: ")
    refused(3, room.call, "subscribe", topic="log", ids=[2])


def test_a_restore_or_too_many_calls_bring_a_full_picture(server):
    room = make_game(server.connect())
    follower, start = follow(server, room), room.snapshot()
    play(room, 0)
    room.call("room.restore", snapshot=start)
    play(room, 0)
    room.step()
    assert len(follower.catch_up()) == 3 and follower.pictures == 2
    for number in range(80):
        room.call("room.set", data=[number, "x" * 60000])
    room.step(2)
    assert len(follower.catch_up()) == 2 and follower.pictures == 3


def test_a_slow_follower_starts_afresh(start_server):
    server = start_server("--lag-queue", "64K")
    room = make_game(server.connect())
    follower = follow(server, room)
    for number in range(200):
        room.call("room.set", data=[number, "x" * 60000])
        room.step()
    while follower.catch_up():
        pass
    assert follower.pictures > 1 and follower.client.take("lagged")
    assert follower.copy.hash() == room.hash()


def test_a_playback_has_a_log_too(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    room = make_game(server.connect())
    for tick in range(4):
        play(room, tick)
        room.step()
    end = room.hash()
    playback = Room(room.client, watch=False, recording={"data": room.close_and_read()}, play=True)
    follower = follow(server, playback)
    playback.step(4)
    assert follower.catch_up()[-1]["hash"] == end
    refused(9, playback.call, "room.copy", from_=follower.copy.name)


def test_a_late_call_runs_before_the_next_tick(client):
    late, prompt = make_game(client), make_game(client)
    for room in (late, prompt):
        room.step(5)
    refused(9, late.send, "kick", {"x": 1}, at=5)
    assert late.send("kick", {"x": 1}, at=5, late="next") == {"tick": 5, "at": 6}
    assert late.call("player.join", player=1, at=8, late="next") == {"tick": 5, "at": 8}
    prompt.send("kick", {"x": 1}, at=6)
    prompt.call("player.join", player=1, at=8)
    assert late.snapshot() == prompt.snapshot()
    late.send("later")
    assert late.log() == [6]
    assert refused(3, late.send, "kick", late="next").startswith("late: ")
    assert refused(3, late.send, "kick", at=9, late="never").startswith("late: ")


@pytest.mark.parametrize("threads", [1, 4])
def test_a_copy_is_as_a_restore(start_server, tmp_path, threads):
    server = start_server("--threads", threads, "--data", tmp_path)
    room = make_game(server.connect())
    copies = [Room(server.connect(), rules=1, rate=30, name=f"copy{n}") for n in range(4)]
    for tick in range(6):
        play(room, tick)
        room.step(tick % 2)
        for copy in copies:
            state = copy.call("room.copy", from_=room.name)
            assert (state["rules"], state["rate"], state["hash"]) == (2, 60, room.hash())
            assert copy.client.take("contacts")[-1]["full"]
    room.step(20)
    end = room.snapshot()
    room.call("room.close")
    for copy in copies:
        copy.call("room.copy", from_=copy.name)
        copy.step(20)
        assert copy.call("room.snapshot")["snapshot"] == end
        name = copy.call("room.close")["recording"]
        assert copy.client.call("recording.verify", {"name": name})["ok"]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_copy_keeps_its_place_among_the_calls_to_both_rooms(start_server, threads):
    client = start_server("--threads", threads).connect()
    rooms = [busy_room(client, name=f"ring{n}", watch=False) for n in range(5)]
    for turn in range(40):
        source, target = rooms[turn % 5].name, rooms[(turn + 1) % 5].name
        client.notify("clock.step", {"room": source, "ticks": 3})
        client.notify("room.copy", {"room": target, "from": source})
        client.notify("clock.step", {"room": source, "ticks": 50})
    direct = busy_room(client, watch=False)
    direct.step(120)
    assert rooms[0].hash() == direct.hash() and not client.take("error")


def test_a_copy_names_what_is_wrong(client):
    room = Room(client, ball(1, 0, 0))
    before = room.hash()
    assert refused(5, room.call, "room.copy", from_="gone") == 'from: there is no room "gone"'
    assert refused(5, client.call, "room.copy", {"room": "gone", "from": room.name}).startswith(
        "room: ")
    for args in ({}, {"from": 7}, {"from": "no room"}):
        assert refused(3, room.call, "room.copy", **args).startswith("from: ")
    assert room.hash() == before


def test_the_log_and_a_copy_need_the_right_to_snapshot(start_server):
    server = start_server(env=ENVIRONMENT)
    room = Room(server.connect(SECRET), ball(1, 0, 0), name="arena")
    Room(room.client, name="guess")
    refused(7, enter(server, room, player=1).call, "subscribe", {"topic": "log"})
    refused(7, enter(server, room, ["room.snapshot"], view={"ids": [1]}).call,
            "subscribe", {"topic": "log"})
    watcher = enter(server, room, ["room.snapshot"])
    watcher.subscribe(topic="log")
    watcher.client.call("hello", {"token": token_for(room)})
    watcher.clock_get()
    room.step()
    watcher.clock_get()
    assert [event["full"] for event in watcher.client.take("log")] == [True]
    assert [(error["code"], error["topic"]) for error in watcher.client.take("error")] == [
        (7, "log")]

    def copy(rooms, allow):
        claims = {"exp": time.time() + 600, "rooms": rooms, "allow": allow}
        return server.connect(jwt.encode(claims, SECRET)).call(
            "room.copy", {"room": "guess", "from": "arena"})

    both = ["room.copy", "room.snapshot"]
    assert refused(7, copy, ["guess"], both) == 'from: the token does not name "arena"'
    refused(7, copy, ["arena"], both)
    refused(7, copy, ["*"], ["room.copy"])
    assert copy(["*"], both)["hash"] == room.hash()
    room.call("sprite.remove", ids=[1], at=9)
    assert refused(7, copy, ["*"], both).startswith("a waiting call: ")
