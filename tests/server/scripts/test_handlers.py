"""When handlers run, what they can do, and that each is all or nothing."""
import pytest
from harness import Room, ball, block, refused
from scripting import Game, source_of

EVERYTHING = """
    room.call("sprite.remove", {ids = {1}})
    room.call("sprite.set", {sprites = {{id = room.new_id(), shape = {circle = room.random(9)}}}})
    room.call("timer.remove", {name = "old"})
    room.call("timer.set", {name = "new", every = 1})
    room.call("sprite.remove", {ids = {2}, at = room.tick + 5})
    room.call("room.set", {gravity = {1, 1}, seed = 9})
    room.call("room.emit", {name = "sent"})
    room.call("player.join", {player = 3})
    room.data.changed = true
    print("so far")"""


def test_a_tick_runs_its_handlers_in_order(client):
    game = Game(client, """
        function game.contact(room, contact) log(room, contact.phase .. contact.tick) end
        function game.broken(room, joint) log(room, joint) end
        function game.inputs.hop(room, player, args) log(room, player .. args[1]) end
        function game.timer(room, name) log(room, name) end
        function game.tick(room) log(room, room.tick) end""",
                ball(1, 0, 0), ball(2, 1, 0), ball(3, 9, 0, type="dynamic", vel=[9, 0]))
    game.call("joint.set", joints=[{"id": 7, "kind": "weld", "a": 2, "b": 3,
                                    "break": {"force": 0}}])
    game.call("timer.set", name="bell", delay=2,
              calls=[["input.send", {"player": 6, "name": "hop", "args": ["c"]}]])
    game.send("hop", ["b"], player=4, at=2, order=2)
    game.send("hop", ["a"], player=5, at=2, order=1)
    game.step(2)
    assert game.log() == [0, "begin1", {"id": 7, "a": 2, "b": 3}, "5a", "4b", "6c", "bell", 1]


def test_contacts_come_as_they_happened_and_as_views_get_them(client):
    game = Game(client, "function game.contact(room, contact) log(room, contact) end",
                ball(1, 20, 0), ball(2, 10, 0), ball(3, 0, 0, 0.1, vel=[1800, 0]))
    seen = game.step()
    game.call("sprite.remove", ids=[1, 2, 3])
    game.step()
    assert [(c["a"], c["phase"]) for c in game.log()] == [
        (2, "begin"), (1, "begin"), (1, "end"), (2, "end")]
    assert all(contact in seen for contact in game.log())


def test_crushed_runs_once_for_each_crush(client):
    game = Game(client, "function game.crushed(room, id) log(room, id) end",
                block(1, -9, 9, -1, 0, type="static"), block(2, -9, 9, 1.2, 2, vel=[0, -1]),
                block(3, 0, 1, 0, 1, walker={"up": [0, 1]}))
    game.step(30)
    assert game.get(3)["crushed"] and game.log() == [3]
    game.set({"id": 2, "pos": [0, 2]})
    game.step(50)
    assert game.log() == [3, 3]


def test_init_runs_only_where_there_was_no_script(client):
    body = "function game.init(room) log(room, 'init') end"
    game = Game(client, body)
    game.call("script.set", source=source_of(body + " "))
    assert game.log() == ["init"]
    game.call("script.set", source=False)
    assert game.call("room.get")["script"] is None
    refused(5, game.send, "any")
    game.call("script.set", source=source_of(body))
    assert game.log() == ["init", "init"]
    assert game.call("room.get")["script"] == source_of(body)


@pytest.mark.parametrize("source, cause", [
    ("return {\n)", "script:2: unexpected symbol"), ("\n\nnothing()", "script:3: attempt to call"),
    ("return 1", "must return its table"), ("return {tick = 1}", "tick must be a function"),
    ("\x1bLuaT", "binary chunk")])
def test_a_script_that_does_not_load_leaves_the_old_one(client, source, cause):
    game = Game(client, "")
    before = game.snapshot()
    assert cause in refused(3, game.call, "script.set", source=source)
    assert game.snapshot() == before


@pytest.mark.parametrize("body, names", [
    ("function game.tick() end game.speed = 5 game[1] = print game[{}] = print", None),
    ("function game.update() end function game.contacts() end", ["contacts", "update"]),
    ("for n = 100, 999 do game['f' .. n] = print end", [f"f{n}" for n in range(100, 120)])])
def test_loading_names_the_functions_that_are_not_handlers(client, body, names):
    game = Game(client, "")
    game.call("subscribe", topic="print")
    game.call("script.set", source=source_of(body))
    lines = [event["text"].split("\t")[1:] for event in game.take("print")]
    assert lines == ([names] if names else [])


def test_a_failed_input_leaves_nothing_but_its_prints(client):
    game = Game(client, f"function game.inputs.try(room) {EVERYTHING}\nerror('no') end",
                ball(1, 0, 0))
    game.call("timer.set", name="old", every=3)
    for topic in "message", "players", "print":
        game.call("subscribe", topic=topic)
    before = game.snapshot()
    assert refused(9, game.send, "try") == "script:12: no"
    assert game.snapshot() == before
    assert not game.take("message") + game.take("players")
    assert [event["text"] for event in game.take("print")] == ["so far"]


@pytest.mark.parametrize("handler", ["contact", "timer", "tick"])
def test_a_failed_handler_is_reported_and_the_tick_goes_on(client, handler):
    game = Game(client, f"function game.{handler}(room) {EVERYTHING}\nerror('no') end",
                ball(1, 0, 0), ball(2, 1, 0, vel=[1, 0]))
    game.call("timer.set", name="old", every=2)
    twin = Room(client, snapshot=game.snapshot())
    twin.call("script.set", source=False)
    for room in game, twin:
        room.step(9)
    game.call("script.set", source=False)
    assert game.snapshot() == twin.call("room.snapshot")["snapshot"]
    error = game.take("error")[0]
    assert (error["method"], error["handler"], error["code"]) == ("script", handler, 9)


def test_players_join_and_leave_even_if_their_handlers_fail(client):
    game = Game(client, """
        function game.join(room, player) log(room, player) assert(player ~= 5) end
        function game.leave(room, player) log(room, -player) end""")
    game.call("subscribe", topic="players")
    empty = game.snapshot()
    for player in 7, 7, 5, 2**53 - 1, 0:
        game.call("player.join", player=player)
    for player in 7, 7, 8:
        game.call("player.leave", player=player)
    assert game.call("room.get")["players"] == [0, 5, 2**53 - 1]
    assert game.log() == [7, 2**53 - 1, 0, -7]
    assert [(e["handler"], e["player"]) for e in game.take("error")] == [("join", 5)]
    assert [(e["player"], e["present"]) for e in game.take("players")] == [
        (7, True), (5, True), (2**53 - 1, True), (0, True), (7, False)]
    game.call("room.restore", snapshot=empty)
    assert [(e["player"], e["present"]) for e in game.take("players")] == [
        (0, False), (5, False), (2**53 - 1, False)]


def test_nothing_passes_between_calls_but_the_rooms_state(client):
    game = Game(client, """local upvalue, list = 0, {}
        function game.inputs.count(room)
            upvalue, global, list[#list + 1] = upvalue + 1, (global or 0) + 1, 1
            math.pi = math.pi // 1 + 1
            log(room, {upvalue, global, #list, math.pi})
            game.inputs.count, room.call, string.rep = nil, nil, nil
        end""")
    game.send("count")
    game.send("count")
    assert game.log() == 2 * [[1, 1, 1, 4]]


def test_calls_give_the_protocols_results(client):
    asks = [("sprite.get", {"ids": [1]}), ("query.point", {"point": [0, 0]}),
            ("query.ray", {"from": [0, 9], "to": [0, -9]}), ("joint.get", {}),
            ("collide", {"a": {"shape": {"circle": 1}}, "b": {"shape": {"box": [1, 3]}}})]
    game = Game(client, """
        function game.inputs.ask(room, _, args) room.data = room.call(args[1], args[2]) end
        function game.inputs.look(room) room.data = {room.sprite(1), room.sprite(2) == nil} end
        function game.inputs.run(room)
            room.call("sprite.set", {sprites = {{id = 1, vel = {120, room.keep}}}})
        end""", ball(1, 0, 0, vel=[1, 2], data={"team": "red"}), ball(3, 9, 9))
    game.call("joint.set", joints=[{"id": 1, "kind": "distance", "a": 1, "b": 3}])
    for method, args in asks:
        game.send("ask", [method, args])
        where = {} if method == "collide" else {"room": game.name}
        assert game.data() == client.call(method, {**where, **args})
    game.send("look")
    assert game.data() == [game.get(1), True]
    game.send("run")
    assert game.get(1)["vel"] == [120, 2]
    for method in "clock.get", "script.set", "waiting.clear", "query.predict", "input.ran_out":
        assert "no such call" in refused(9, game.send, "ask", [method, {}])
    assert "tick: unknown key" in refused(9, game.send, "ask",
                                          ["query.point", {"point": [0, 0], "tick": 0}])
    assert "sprite.push: id: no sprite 9" in refused(9, game.send, "ask",
                                                     ["sprite.push", {"id": 9}])


def test_a_scripts_own_inputs_follow_it_and_fail_with_it(client):
    game = Game(client, """
        function game.inputs.bot(room, player, args) log(room, player) assert(args.ok) end
        function game.inputs.order(room, _, args)
            room.call("input.send", {player = 9, name = "bot", args = args})
            log(room, "first")
        end""")
    game.send("order", {"ok": True})
    assert "input.send: script:2:" in refused(9, game.send, "order")
    assert game.log() == ["first", 9]


def test_a_handler_sets_timers_and_waiting_calls_within_a_tick(client):
    game = Game(client, """
        function game.timer(room, name)
            log(room, name .. room.tick + 1)
            room.call("timer.remove", {name = "c"})
            if name == "b" then
                room.call("timer.set", {name = "b", delay = 3})
                room.call("timer.set", {name = "a", delay = 1})
            end
        end
        function game.tick(room)
            room.call("sprite.set", {sprites = {{id = 1, data = room.tick}}, at = room.tick + 1})
        end""", ball(1, 0, 0))
    for name in "bcd":
        game.call("timer.set", name=name, delay=2)
    game.step(8)
    assert game.log() == ["b2", "d2", "a3", "b5", "a6", "b8"]
    assert game.get(1)["data"] == 7 and not game.take("error")


def test_messages_are_numbered_within_their_tick(client):
    game = Game(client, "function game.tick(room) room.call('room.emit', {name = 't'}) end")
    game.call("subscribe", topic="message", as_="mine")
    game.step(2)
    before = game.hash()
    game.call("room.emit", name="out", data={"a": [1]}, to=4)
    assert game.hash() == before
    common = {"room": game.name, "as": "mine"}
    assert game.take("message") == [
        {**common, "tick": 1, "name": "t", "data": None, "index": 0},
        {**common, "tick": 2, "name": "t", "data": None, "index": 0},
        {**common, "tick": 2, "name": "out", "data": {"a": [1]}, "index": 1, "to": 4}]


def test_a_scripts_edits_reach_views_as_a_calls_do(client):
    game = Game(client, """function game.inputs.jump(room)
        room.call("sprite.set", {sprites = {{id = 2, pos = {50, 0}}}}) end""",
                ball(1, 0, 0), ball(2, 1.5, 0))
    game.step()
    game.send("jump")
    game.call("subscribe", topic="contacts")
    assert game.take("contacts")[0]["contacts"][0]["depth"] == 0.5
    assert game.call("query.point", point=[50, 0])["ids"] == [2]


def test_random_numbers_and_ids_follow_the_rooms_state(client):
    game = Game(client, """function game.inputs.draw(room)
        local seen = {}
        for _ = 1, 200 do seen[room.random(-1, 2) .. ""], seen[room.random(2) .. "!"] = 1, 1 end
        room.data = {seen = seen, real = room.random(), id = room.new_id()} end""",
                ball(1_000_000_002, 0, 0))
    draws = []
    for seed in 1, 2, 1:
        game.call("room.set", seed=seed)
        game.send("draw")
        draws.append(game.data())
    assert set(draws[0]["seen"]) == {"-1", "0", "1", "2", "1!", "2!"}
    assert 0 <= draws[0]["real"] == draws[2]["real"] != draws[1]["real"] < 1
    assert [draw["id"] - 10**9 for draw in draws] == [1, 3, 4]


def test_rules_1_has_none_of_this(client):
    room = Room(client, rules=1)
    for method, args in [("script.set", {"source": "return {}"}), ("player.join", {"player": 1}),
                         ("input.send", {"player": 1, "name": "a", "at": 5}),
                         ("room.set", {"data": 1}), ("room.set", {"seed": 0})]:
        assert "needs rules 2" in refused(9, room.call, method, **args)
    assert room.call("room.get") == {"tick": 0, "gravity": [0, 0], "data": {}, "script": None,
                                     "players": []}
