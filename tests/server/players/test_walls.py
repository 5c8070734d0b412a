"""What a walled token does see, as sprites and tokens change."""
import pytest
from harness import Room, ball, block, refused
from scripting import Game
from tokens import ENVIRONMENT, SECRET, enter, token_for

NEAR = {"follow": 1, "range": 20}


@pytest.fixture
def server(start_server):
    return start_server("--threads", 2, env=ENVIRONMENT)


@pytest.fixture
def room(server):
    return Room(server.connect(SECRET), ball(1, 0, 0), ball(2, 5, 0), ball(3, 500, 0), watch=False)


def ids_in(body):
    return [sprite["id"] for sprite in body["sprites"]]


def seen_by(watcher):
    return ids_in(watcher.call("sprite.get"))


def events_of(watcher, topic):
    watcher.call("clock.get")
    return watcher.take(topic)


@pytest.mark.parametrize("removal", ["call", "ttl", "restore"])
def test_the_view_stays_where_its_sprite_last_was(server, room, removal):
    watcher = enter(server, room, view=NEAR)
    watcher.subscribe(topic="sprites")
    room.set({"id": 1, "pos": [490, 0], "ttl": 1})
    if removal == "call":
        room.call("sprite.remove", ids=[1])
    elif removal == "restore":
        other = Room(room.client, ball(2, 5, 0), ball(3, 500, 0))
        room.call("room.restore", snapshot=other.call("room.snapshot")["snapshot"])
    room.step(3)
    assert seen_by(watcher) == seen_by(enter(server, room, view=NEAR)) == [3]
    room.set(ball(4, 480, 0), ball(5, 0, 0))
    room.step()
    assert ids_in(events_of(watcher, "sprites")[-1]) == [4]
    room.set(ball(1, 0, 9))
    assert seen_by(watcher) == [1, 2, 5]


def test_a_view_of_a_sprite_that_never_was_is_empty(server, room):
    assert seen_by(enter(server, room, view={"follow": 9, "range": 1000})) == []


def test_the_mask_spares_the_followed_sprite(server, room):
    room.set({"id": 1, "layer": 2}, ball(4, 0, 9, layer=2))
    assert seen_by(enter(server, room, view={**NEAR, "mask": 1})) == [1, 2]


def test_a_removal_out_of_view_is_only_gone(server, room):
    room.set(ball(4, 0, 9))
    watcher = enter(server, room, view=NEAR)
    watcher.subscribe(topic="sprites", every=5)
    room.set({"id": 2, "pos": [300, 0]})
    room.step()
    room.call("sprite.remove", ids=[2, 4])
    room.step(4)
    last = events_of(watcher, "sprites")[-1]
    assert (last["gone"], last["removed"]) == ([2], [4])


def test_contacts_begin_and_end_as_a_sprite_shows_and_hides(server, room):
    room.set(ball(4, 1, 0, layer=2))
    watcher = enter(server, room, view={"mask": 1})
    watcher.subscribe(topic="contacts")
    for layer in 2, 1, 1, 2, 2:
        room.set({"id": 4, "layer": layer})
        room.step()
    told = [(contact["tick"], contact["phase"])
            for event in events_of(watcher, "contacts") for contact in event["contacts"]]
    assert told == [(2, "begin"), (3, "stay"), (4, "end")]


def test_a_walkers_ground_shows_only_with_it(server, room):
    room.set(block(8, -3, 3, -2, -1, type="static", layer=2), {"id": 1, "walker": {"up": [0, 1]}})
    watcher = enter(server, room, view={"mask": 1})
    watcher.subscribe(topic="sprites", ids=[1])
    for layer in 1, 2:
        room.set({"id": 8, "layer": layer})
        room.step()
    grounds = [event["sprites"][0]["ground"] for event in events_of(watcher, "sprites")]
    assert grounds == [False, 8, False] and room.get(1)["ground"] == 8


def test_escapes_and_breaks_in_view_are_told(server, room):
    room.set(ball(4, 1e9 - 0.01, 0, type="dynamic", vel=[50, 0]),
             ball(5, 9, 0, type="dynamic", vel=[9, 0]))
    room.call("joint.set",
              joints=[{"id": 1, "kind": "weld", "a": 2, "b": 5, "break": {"force": 1}}])
    watcher = enter(server, room, view={"ids": [2, 4, 5]})
    watcher.subscribe(topic="timer")
    room.step()
    assert [event["id"] for event in events_of(watcher, "escaped")] == [4]
    assert [event["b"] for event in watcher.take("broken")] == [5]


def test_equal_subscriptions_behind_other_walls_are_not_shared(server, room):
    watchers = [enter(server, room, view=view) for view in (None, {"ids": [2]}, {"ids": [3]})]
    for watcher in watchers:
        watcher.subscribe(topic="sprites")
    room.set({"id": 2, "vel": [1, 0]}, {"id": 3, "vel": [1, 0]})
    room.step(3)
    assert [ids_in(events_of(watcher, "sprites")[-1]) for watcher in watchers] == [[2, 3], [2], [3]]


def test_a_new_token_moves_the_wall_of_open_views(server, room):
    watcher = enter(server, room)
    watcher.subscribe(topic="sprites")
    watcher.take("sprites")
    for view, pictures in (NEAR, [[1, 2]]), (NEAR, []), ({"ids": [3]}, [[3]]), (None, [[1, 2, 3]]):
        watcher.client.call("hello", {"token": token_for(room, view=view)})
        assert [ids_in(event) for event in events_of(watcher, "sprites")] == pictures


def test_a_fault_has_no_cause_behind_a_wall(server):
    room = Game(server.connect(SECRET), "function game.tick(room) while true do end end")
    watcher = enter(server, room, ["clock.step"], view=NEAR)
    cause = refused(8, watcher.call, "clock.step")
    assert cause == watcher.call("clock.get")["fault"][1]
    assert cause != room.call("clock.get")["fault"][1]


def test_the_refusal_of_a_scripts_call_is_only_a_line_behind_a_wall(server):
    room = Game(server.connect(SECRET), """function game.join(room)
        room.call("sprite.push", {id = 70}) end game.inputs.push = game.join""", ball(70, 500, 0))
    walled, free = enter(server, room, player=1, view=NEAR), enter(server, room, player=1)
    for client in walled, free:
        client.subscribe(topic="timer")
    walled.call("player.join")
    for client, is_told in (walled, False), (free, True):
        (event,) = events_of(client, "error")
        for message in event["message"], refused(9, client.call, "input.send", {"name": "push"}):
            assert message.startswith("script:2: ") and ("70" in message) == is_told


@pytest.mark.parametrize(("claim", "cause"), [
    ({"veiw": NEAR}, "ledge.veiw: unknown key"),
    ({"view": {}}, "needs follow, area, ids or mask"),
    ({"view": False}, "must be a map"),
    ({"view": {"follow": 1}}, "range: is required"),
    ({"view": {**NEAR, "area": [0, 0, 1, 1]}}, "not both"),
    ({"player": -1}, "ledge.player"),
    ({"player": 1.5}, "ledge.player"),
])
def test_a_malformed_claim_voids_the_token(server, room, claim, cause):
    assert cause in refused(16, server.connect, token_for(room, **claim))
