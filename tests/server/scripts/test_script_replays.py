"""Scripts in snapshots and recordings, and what happens when one runs out of work."""
import json

import pytest
from harness import Room, ball, refused, run_ledge
from scripting import Game, source_of

SPIN = """function game.inputs.spin(room, _, args) for _ = 1, args[1] do end log(room, args[1]) end
          function game.inputs.hop(room, player) log(room, player) end"""
ENDLESS = 2**50


@pytest.fixture
def client(start_server, tmp_path):
    return start_server("--data", tmp_path).connect()


def verify(client, upload, **demands):
    return client.call("recording.verify", {"data": upload, **demands})


def test_events_that_wait_for_their_handler_are_state(client):
    game = Game(client, "function game.contact(room, contact) log(room, contact) end",
                ball(1, 0, 0), ball(2, 1.5, 0))
    game.step()
    game.call("sprite.remove", ids=[2])
    twin = Room(client, snapshot=game.snapshot())
    for room in game, twin:
        room.step(2)
    assert [contact.get("depth") for contact in game.log()] == [0.5, None]
    assert twin.hash() == game.hash()


def test_a_prediction_runs_the_script_on_its_copy(client):
    game = Game(client, """function game.tick(room) log(room, 1)
        room.call("sprite.set", {sprites = {{id = 2, vel = {-60, 0}}}}) end""",
                ball(1, 0, 0), ball(2, 5.5, 0))
    assert [c["tick"] for c in game.call("query.predict", ticks=5)["contacts"]] == [4]
    assert not game.log()


def test_allow_covers_only_what_came_from_outside(client):
    course = Game(client, """function game.inputs.go(room, player)
        room.call("sprite.remove", {ids = {1}, at = room.tick + 2}) log(room, player) end""",
                  ball(1, 0, 0))
    course.call("timer.set", name="wind", every=1, calls=[["room.set", {"seed": 1}]])
    start = course.snapshot()
    course.call("room.close")
    course.call("room.create", snapshot=start, paused=True)
    course.send("go", player=4)
    course.send("go", player=4, at=2)
    course.step(5)
    upload = course.close_and_read()
    verdict = verify(client, upload, start_snapshot=start,
                     allow=[{"method": "input.send", "ids": [4], "fields": []}])
    assert (verdict["ok"], verdict["data"], verdict["calls"]) == (
        True, {"log": [4, 4]}, {"input.send": 2})
    assert "id 4" in verify(client, upload, start_snapshot=start,
                            allow=[{"method": "input.send", "ids": [5]}])["reason"]
    assert "wind" in verify(client, upload, allow=["input.send"])["reason"]


def test_a_playback_sends_the_messages_again(client):
    game = Game(client, "function game.tick(room) room.call('room.emit', {name = 'tock'}) end")
    game.call("room.emit", name="start")
    game.step(2)
    playback = Room(client, recording={"data": game.close_and_read()}, play=True)
    playback.call("subscribe", topic="message")
    playback.step(2)
    assert [message["name"] for message in playback.take("message")] == ["start", "tock", "tock"]


def test_an_endless_call_is_refused(client):
    game = Game(client, SPIN + " function game.join() while true do end end")
    before = game.snapshot()
    assert "script:1: ran out" in refused(8, game.send, "spin", [ENDLESS])
    refused(8, game.call, "player.join", player=1)
    refused(8, game.call, "script.set", source="while true do end")
    assert game.snapshot() == before


def test_an_endless_handler_faults_the_tick_until_it_is_replaced(client):
    game = Game(client, SPIN + " function game.tick(room) while true do end end", ball(1, 0, 0))
    game.send("hop", at=1)
    before = game.snapshot()
    assert "ran out" in refused(8, game.step)
    assert game.snapshot() == before and game.call("clock.get")["fault"][0] == 8
    game.call("script.set", source=source_of(SPIN))
    game.step()
    assert game.log() == [1]


def test_many_handlers_in_one_tick_share_a_bound(client):
    """Each search counts its 225,000 bytes as work, and takes no time on any build."""
    game = Game(client, """local long = ('x'):rep(225000)
        function game.timer() for _ = 1, 3 do string.find('', long, 1, true) end end""")
    for number in range(40):
        game.call("timer.set", name=str(number), delay=1 + (number >= 10))
    game.step()
    refused(8, game.step)


def test_a_dropped_input_stays_dropped_in_a_replay(client, tmp_path):
    """The second would fit a replay's larger budget. It takes the player's next one with it."""
    game = Game(client, SPIN)
    for turns in 1000, 3_000_000:
        game.send("spin", [turns], at=2)
    game.send("hop", at=2)
    game.send("hop", player=2, at=2)
    game.send("hop", at=3)
    game.step(3)
    assert game.log() == [1000, 2, 1]
    assert [(e["method"], e["code"], e["player"]) for e in game.take("error")] == 2 * [
        ("input.send", 8, 1)]
    final = game.hash()
    upload = game.close_and_read()
    verdict = verify(client, upload, allow=["script.set", "input.send"], end_hash=final)
    assert verdict["ok"] and verdict["calls"] == {"script.set": 1, "input.send": 5}
    playback = Room(client, recording={"data": upload}, play=True)
    playback.step(3)
    assert playback.hash() == final


def test_the_inputs_of_many_players_share_a_bound(client):
    game = Game(client, SPIN + " function game.inputs.hog() table.move({}, 1, 1e9, 2) end")
    for tick, hogs in (1, 63), (2, 64):
        for player in range(hogs):
            game.send("hog", player=player, at=tick)
        game.send("hop", player=100 + tick, at=tick)
    game.step(2)
    assert game.log() == [101]
    assert verify(client, game.close_and_read())["ok"]


def test_a_room_reopens_with_its_script_and_the_live_budget(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    game = Game(server.connect(), SPIN)
    game.send("spin", [3_000_000], at=1)
    game.send("hop", player=2)
    game.step(2)
    synced = game.call("room.sync")["hash"]
    server.kill()
    game.client = start_server("--data", tmp_path).connect()
    assert game.hash() == synced
    refused(8, game.send, "spin", [3_000_000])


def test_diff_shows_the_data_that_differs(client, tmp_path):
    paths = []
    for player in 1, 2:
        game = Game(client, SPIN)
        game.send("hop", player=player)
        game.step()
        paths.append(tmp_path / game.call("room.close")["recording"])
    report = json.loads(run_ledge("diff", "--json", *paths, status=1).stdout)
    assert (report["what"], report["data_a"], report["data_b"]) == (
        "the room's data differs", {"log": [1]}, {"log": [2]})
