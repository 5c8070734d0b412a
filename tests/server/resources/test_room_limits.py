"""The limits on what a room holds and on how long a call runs, at them and just past them."""
import msgpack
import pytest
from forgery import forged
from harness import Room, ball, refused, wait_for_event
from limits import LIMITS, refused_without_trace, start_capped, tries
from specimens import heap_of, ragged


@pytest.fixture
def server(start_server, request):
    return start_capped(start_server, request)


@pytest.fixture
def recording_client(start_server, request, tmp_path):
    return start_capped(start_server, request, "--data", tmp_path, "--segment-size", "1G").connect()


def assert_full(room, words, method, **args):
    """The call is refused, and is skipped when it falls due. The room is at tick 0, and still."""
    assert words in refused_without_trace(room, 8, room.call, method, **args)
    twin = Room(room.client, snapshot=room.call("room.snapshot")["snapshot"], watch=False)
    room.call(method, **args, at=1)
    room.call("timer.set", name="t", every=1, times=1, calls=[[method, args]])
    assert room.call("clock.step")["hash"] == twin.call("clock.step")["hash"]
    errors = room.take("error")
    assert [(error["code"], words in error["message"]) for error in errors] == [(8, True)] * 2


@pytest.mark.heavy
@tries("sprites")
def test_a_room_holds_a_million_sprites(room):
    most = LIMITS["sprites"]
    room.set(*(ball(n + 1, 3 * (n % 1024), 3 * (n // 1024)) for n in range(most)))
    assert_full(room, f"{most} sprites", "sprite.set",
                sprites=[{"id": 1, "friction": 0}, ball(most + 1, -9, 0)])
    room.call("sprite.remove", ids=[1])
    room.set(ball(most + 1, -9, 0))


@pytest.mark.heavy
@tries("joints")
def test_a_room_holds_a_quarter_of_a_million_joints(room):
    most = LIMITS["joints"]
    joints = [{"id": n + 1, "kind": "distance", "a": 1, "b": 2} for n in range(most + 1)]
    room.set(ball(1, 0, 0), ball(2, 9, 0))
    room.call("joint.set", joints=joints[:most])
    assert_full(room, f"{most} joints", "joint.set", joints=joints[most:])
    room.call("joint.remove", ids=[1])
    room.call("joint.set", joints=joints[most:])


def test_a_list_may_be_no_longer_than_a_room_is_large(room):
    sprites, joints, calls = LIMITS["sprites"], LIMITS["joints"], LIMITS["waiting_calls"]
    nothing = ["room.set", {}]
    room.call("query.point", point=[0, 0], ignore=[1] * sprites)
    room.call("timer.set", name="t", every=1, calls=[nothing] * calls)
    for most, method, args in [
        (sprites, "query.point", {"point": [0, 0], "ignore": [1] * (sprites + 1)}),
        (sprites, "sprite.set", {"sprites": [{}] * (sprites + 1)}),
        (sprites, "sprite.move", {"packed": bytes(16 * (sprites + 1))}),
        (joints, "joint.set", {"joints": [{}] * (joints + 1)}),
        (calls, "timer.set", {"name": "t", "every": 1, "calls": [nothing] * (calls + 1)}),
    ]:
        assert f"more than {most}" in refused_without_trace(room, 8, room.call, method, **args)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def test_a_snapshot_may_not_promise_more_than_a_room_holds(room):
    snapshot = room.call("room.snapshot")["snapshot"]
    head = snapshot[:-8 - 5]  # an empty room's ends with five counts and the checksum
    for place, name in {0: "sprites", 1: "joints", 3: "timers", 4: "waiting_calls"}.items():
        counts = bytes(place) + varint(LIMITS[name] + 1) + bytes(4 - place)
        bad = forged(snapshot, head + bytes(5), head + counts)
        message = refused_without_trace(room, 15, room.call, "room.restore", snapshot=bad)
        assert f"more than {LIMITS[name]}" in message


def restored(room):
    return Room(room.client, snapshot=room.call("room.snapshot")["snapshot"])


@tries("timers")
def test_a_room_holds_1024_timers(room):
    for number in range(LIMITS["timers"]):
        room.client.notify("timer.set", {"room": room.name, "name": str(number), "every": 9})
    for full in room, restored(room):
        message = refused_without_trace(full, 8, full.call, "timer.set", name="more", every=9)
        assert "1024 timers" in message
        full.call("timer.set", name="0", every=5)
    assert room.take("error") == []


@tries("waiting_calls")
def test_a_room_holds_65536_waiting_calls(room):
    call = msgpack.packb([2, "sprite.remove", [{"room": room.name, "ids": [], "at": 1}]])
    room.client.socket.sendall(call * LIMITS["waiting_calls"])
    for full in room, restored(room):
        message = refused_without_trace(full, 8, full.call, "sprite.remove", ids=[], at=2)
        assert "65536 waiting calls" in message
        full.step()
        full.call("sprite.remove", ids=[], at=2)
    assert room.take("error") == []


@tries("players")
def test_a_room_holds_4096_players(room):
    most = LIMITS["players"]
    for player in range(most):
        room.client.notify("player.join", {"room": room.name, "player": player})
    assert_full(room, f"at most {most}", "player.join", player=most)
    for full in room, restored(room):
        full.call("player.join", player=0)
        refused_without_trace(full, 8, full.call, "player.join", player=most)
        full.call("player.leave", player=0)
        full.call("player.join", player=most)
        assert full.call("room.get")["players"] == list(range(1, most + 1))


@tries("script_bytes")
def test_a_script_may_have_256_kibibytes(room):
    most = LIMITS["script_bytes"]
    source = "return {} --".ljust(most, "x")
    room.call("script.set", source=source)
    assert restored(room).call("room.get")["script"] == source
    assert str(most) in refused_without_trace(room, 8, room.call, "script.set", source=source + "x")


def value_of(encoded_bytes):
    value = {"v": "x" * (encoded_bytes - 6)}
    assert len(msgpack.packb(value)) == encoded_bytes
    return value


COPYING_SCRIPT = """return {inputs = {
    save = function(room, _, args) room.data = args end,
    fill = function(room, _, size) room.data.v = ("x"):rep(size) end}}"""


@tries("room_data_bytes")
def test_a_rooms_data_and_a_message_may_have_64_kibibytes(room):
    most = LIMITS["room_data_bytes"]
    full, over = value_of(most), value_of(most + 1)
    room.call("script.set", source=COPYING_SCRIPT)
    room.call("subscribe", topic="message")
    for method, args in ("room.set", {}), ("room.emit", {"name": "m"}):
        room.call(method, **args, data=full)
        assert str(most) in refused_without_trace(room, 8, room.call, method, **args, data=over)
    assert [message["data"] for message in room.take("message")] == [full]
    assert restored(room).call("room.get")["data"] == full
    fill = {"player": 1, "name": "fill"}
    room.call("room.set", data=False)
    room.call("input.send", **fill, args=len(full["v"]))
    assert room.call("room.get")["data"] == full
    assert str(most) in refused_without_trace(room, 9, room.call, "input.send", **fill,
                                              args=len(over["v"]))


@tries("input_bytes")
@pytest.mark.parametrize("when", [{}, {"at": 1}], ids=["now", "at"])
def test_an_input_may_have_4_kibibytes(room, when):
    most, save = LIMITS["input_bytes"], {"player": 1, "name": "save", **when}
    room.call("script.set", source=COPYING_SCRIPT)
    assert str(most) in refused_without_trace(room, 8, room.call, "input.send", **save,
                                              args=value_of(most + 1))
    room.call("input.send", **save, args=value_of(most))
    for copy in restored(room), room:
        copy.step()
        assert copy.call("room.get")["data"] == value_of(most)


@tries("history_ticks")
def test_a_history_holds_3600_ticks(client):
    most = LIMITS["history_ticks"]
    assert f"{most} ticks" in refused(8, Room, client, history=most + 1)
    room = Room(client, ball(1, 0, 0, radius=0.1, vel=[60, 0]), history=most)
    room.step(most + 5)
    assert room.call("query.point", point=[6, 0], tick=6)["ids"] == [1]
    assert "ticks 6 to" in refused(9, room.call, "query.point", point=[5, 0], tick=5)


@tries("step_ticks")
def test_a_step_runs_a_million_ticks(client):
    room, most = Room(client, watch=False), LIMITS["step_ticks"]
    for key in "ticks", "until":
        message = refused_without_trace(room, 8, room.call, "clock.step", **{key: most + 1})
        assert message.startswith(key) and str(most) in message
    assert room.call("clock.step", ticks=most)["tick"] == most
    assert room.call("clock.step", until=most + 1)["tick"] == most + 1


@tries("prediction_ticks")
def test_a_prediction_runs_3600_ticks(room):
    most = LIMITS["prediction_ticks"]
    room.set(ball(1, 0, 0, vel=[60, 0]), ball(2, most + 1.5, 0))
    assert [begin["tick"] for begin in room.call("query.predict", ticks=most)["contacts"]] == [most]
    assert str(most) in refused_without_trace(room, 8, room.call, "query.predict", ticks=most + 1)


@pytest.mark.heavy
@tries("verification_ticks")
def test_a_verification_runs_ten_million_ticks(recording_client):
    client, most = recording_client, LIMITS["verification_ticks"]
    room = Room(client, watch=False)
    for _ in range(most // LIMITS["step_ticks"]):
        room.call("clock.step", ticks=LIMITS["step_ticks"])
    name = room.call("room.sync")["recording"]
    verdict = client.call("recording.verify", {"name": name, "max_ticks": most})
    assert (verdict["ok"], verdict["ticks"]) == (True, most)
    assert str(most) in refused(8, client.call, "recording.verify",
                                {"name": name, "max_ticks": most + 1})
    room.call("clock.step")
    room.call("room.sync")
    assert str(most) in refused(8, client.call, "recording.verify", {"name": name})


@pytest.mark.heavy
@tries("verification_bytes")
def test_a_verification_takes_a_gibibyte_however_small_its_recording(recording_client):
    # A cell takes a character, a bit and an index. In release 1 the map took 5 MiB, and no
    # recording of that release may come to need more.
    room, map_bytes = Room(recording_client, watch=False), 2220 << 10
    fitting = LIMITS["verification_bytes"] // map_bytes

    def verify_with(numbers):
        for number in numbers:
            room.set({"id": number, "type": "static", "shape": ragged()})
        return recording_client.call("recording.verify",
                                     {"name": room.call("room.sync")["recording"]})

    assert verify_with(range(1, fitting - 4))["ok"]
    assert "memory" in refused(8, verify_with, range(fitting - 4, fitting + 2))


def assert_one_pair_is_too_many(server, room, words):
    """The room is at a limit on pairs, with no id below 3."""
    room.set(ball(1, -99, 0), ball(2, -99, 1, type="dynamic"))
    watcher = server.connect()
    watcher.call("subscribe", {"room": room.name, "topic": "clock"})
    wait_for_event(watcher, "clock")
    before = room.hash()
    message = refused(8, room.call, "clock.step")
    assert words in message
    state = wait_for_event(watcher, "clock")
    assert (state["tick"], state["hash"], state["fault"]) == (0, before, [8, message])
    room.call("clock.resume")
    while not (state := wait_for_event(watcher, "clock"))["paused"]:
        pass
    assert (state["tick"], state["hash"], state["fault"]) == (0, before, [8, message])
    room.call("sprite.remove", ids=[1, 2])
    state = room.call("clock.step")
    assert (state["tick"], state["fault"]) == (1, None)


def two_crowds(client, first, second, offset):
    """Each of one crowd meets each of the other, and none of its own."""
    return Room(client, *(ball(3 + n, 0, 0, layer=2, mask=4) for n in range(first)),
                *(ball(3 + first + n, *offset, layer=4, mask=2) for n in range(second)),
                watch=False)


@tries("touching_pairs")
def test_a_tick_with_too_many_pairs_does_not_happen(server, client):
    room = two_crowds(client, 1024, LIMITS["touching_pairs"] // 1024, [0, 1])
    assert_one_pair_is_too_many(server, room, "2097152 pairs of sprites would touch")


@pytest.mark.heavy
@tries("near_pairs")
def test_nor_does_one_with_too_many_near_misses(server, client):
    room = two_crowds(client, 4096, LIMITS["near_pairs"] // 4096, [1.5, 1.5])
    assert_one_pair_is_too_many(server, room, "16777216 pairs of sprites have bounding boxes")


@pytest.mark.parametrize("rules", [1, 2])
@pytest.mark.heavy
def test_fast_bodies_that_fly_side_by_side_are_near_misses_too(client, rules):
    volley = (ball(1 + n, 3 * (n % 100), 3 * (n // 100), type="dynamic", vel=[9000, 9000])
              for n in range(10000))
    room = Room(client, *volley, rules=rules, watch=False)
    assert "have bounding boxes that meet" in refused(8, room.call, "clock.step")


@pytest.mark.heavy
@tries("part_pairs")
def test_nor_does_one_with_too_many_parts_for_the_solver(server, client):
    heap = heap_of({"circle": 1})
    walls = [{"id": 4 + n, "shape": heap, "pos": [2, 0], "type": "static"}
             for n in range(LIMITS["part_pairs"] // 1024**2)]
    room = Room(client, {"id": 3, "shape": heap, "type": "dynamic"}, *walls, watch=False)
    assert_one_pair_is_too_many(server, room, "4194304 pairs of parts")
