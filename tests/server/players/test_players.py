"""Players' tokens: acting as oneself, messages for one, leaving, and bans."""
import socket

import pytest
from harness import refused, wait_for_event
from scripting import Game
from tokens import ENVIRONMENT, SECRET, enter, token_for

RULES = """
function game.join(room, player) log(room, "+" .. player) end
function game.leave(room, player) log(room, "-" .. player) end
function game.inputs.note(room, player) log(room, player) end"""


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--data", tmp_path, "--threads", 2, env=ENVIRONMENT)


@pytest.fixture
def room(server):
    return Game(server.connect(SECRET), RULES, watch=False)


def players_of(room):
    return room.call("room.get")["players"]


def hang_up(room, player):
    """Returns once the server has closed its side too."""
    player.client.socket.shutdown(socket.SHUT_WR)
    while player.client.socket.recv(1 << 16):
        pass
    room.call("clock.get")


def test_a_player_acts_only_as_itself(server, room):
    player = enter(server, room, ["input.send", "timer.set"], player=4)
    for method, args in ("player.join", {}), ("input.send", {"name": "note"}), ("player.leave", {}):
        assert "another player" in refused(7, player.call, method, {**args, "player": 5})
        player.call(method, args)
        player.call(method, {**args, "player": 4})
        refused(7, enter(server, room).call, method, {**args, "player": 4})
        assert "player: is required" in refused(3, room.call, method, **args)
    assert room.log() == ["+4", 4, 4, "-4"]
    timed = ["input.send", {"name": "note", "player": 5}]
    refused(7, player.call, "timer.set", {"name": "t", "every": 1, "calls": [timed]})
    refused(7, player.call, "room.set", {"data": 1})


def test_waiting_calls_go_in_the_order_of_players(server, room):
    for number, order in (7, -9), (0, 99), (2**40, None), (3, 0):
        player = enter(server, room, player=number)
        player.call("input.send", {"name": "note", "at": 1, "order": order})
    room.call("waiting.clear", order=3)
    room.step()
    assert room.log() == [0, 7, 2**40]


def test_a_message_to_one_player_follows_the_token(server, room):
    clients = [enter(server, room, player=number) for number in (0, 1, None)]
    clients.append(room.client.room(room.name))
    for client in clients:
        client.subscribe(topic="message")

    def heard():
        for to in 0, 1, None:
            room.call("room.emit", name=str(to), to=to)
        for client in clients:
            client.call("clock.get")
        return [" ".join(event["name"] for event in client.take("message")) for client in clients]

    assert heard() == ["0 None", "1 None", "None", "0 1 None"]
    clients[0].client.call("hello", {"token": token_for(room, player=1)})
    clients[0].call("clock.get")
    assert heard()[0] == "1 None"


def test_a_player_leaves_with_its_last_connection_and_that_replays(server, room):
    first, second, onlooker = (enter(server, room, player=4) for _ in range(3))
    onlooker.subscribe(topic="players")
    first.call("player.join")
    second.call("player.join")
    hang_up(room, first)
    assert players_of(room) == [4]
    second.client.close()
    for present in True, False:
        assert wait_for_event(onlooker.client, "players")["present"] == present
    verdict = room.client.call("recording.verify", {"data": room.close_and_read()})
    assert verdict["ok"] and verdict["data"]["log"] == ["+4", "-4"]


def test_a_player_that_the_backend_joined_stays(server, room):
    player = enter(server, room, player=4)
    player.call("player.join")
    room.call("player.leave", player=4)
    room.call("player.join", player=4)
    hang_up(room, player)
    assert players_of(room) == [4]


def test_a_join_that_outlasts_its_connection_is_undone(server, room):
    player = enter(server, room, player=4)
    player.call("player.join", {"at": 2})
    refused(9, player.call, "player.join", {"at": 1000})
    hang_up(room, player)
    room.step(3)
    assert room.log() == ["+4", "-4"]


def test_a_renewed_token_keeps_its_player_and_another_does_not(server, room):
    player = enter(server, room, player=4)
    player.call("player.join")
    for number, present in (4, [4]), (5, []):
        player.client.call("hello", {"token": token_for(room, player=number)})
        assert player.call("room.get")["players"] == present


def test_a_player_does_not_leave_a_later_room_of_the_same_name(server, room):
    player = enter(server, room, player=4)
    player.call("player.join")
    room.call("room.close")
    later = Game(room.client, RULES, name=room.name)
    later.call("player.join", player=4)
    hang_up(later, player)
    assert players_of(later) == [4]


def test_a_ban_ends_views_and_rights_in_that_room_alone(server, room):
    player, other = enter(server, room, player=4), enter(server, room, player=5)
    player.call("player.join")
    player.subscribe(topic="clock")
    refused(7, other.call, "player.leave", {"ban": True})
    refused(3, room.call, "player.leave", player=4, ban=True, at=5)
    before = room.snapshot()
    room.call("player.leave", player=4, ban=True)
    assert wait_for_event(player.client, "error")["code"] == 7 and players_of(room) == []
    room.call("room.restore", snapshot=before)
    for client in player, enter(server, room, player=4):
        for method in "player.join", "sprite.get", "subscribe":
            assert "banned" in refused(7, client.call, method)
    assert not player.take("clock")
    other.call("player.join")
    enter(server, Game(room.client, RULES), player=4).call("player.join")


def test_a_view_does_not_pass_to_a_banned_token(server, room):
    room.call("player.leave", player=4, ban=True)
    watcher = enter(server, room)
    watcher.subscribe(topic="clock")
    watcher.client.call("hello", {"token": token_for(room, player=4)})
    assert "banned" in wait_for_event(watcher.client, "error")["message"]
