"""Choosing a room's rules, keeping them, and carrying a room forward."""
import json

import pytest
from harness import Room, ball, block, refused, run_ledge

DOWN = [0, -10]


def rules_of(room):
    return room.call("clock.get")["rules"]


def snapshot_of(room):
    return room.call("room.snapshot")["snapshot"]


def busy_old_room(client):
    room = Room(client, block(1, -9, 9, -1, 0, type="static"),
                ball(2, 0, 1, type="dynamic", data="kept"), ball(3, 4, 1, type="dynamic"),
                ball(4, -4, 1, walker={"up": [0, 1]}, vel=[0, -1]), rules=1, gravity=DOWN)
    room.call("joint.set", joints=[{"id": 1, "kind": "distance", "a": 2, "b": 3}])
    room.call("timer.set", name="later", every=25)
    room.set({"id": 2, "data": "waited"}, at=25)
    room.step(20)
    return room


def test_the_default_is_the_newest_unless_the_server_names_one(start_server):
    for flags, default in (((), 2), (("--rules", 1), 1)):
        client = start_server(*flags).connect()
        assert client.call("hello")["rules"] == Room(client).created["rules"] == default
        other = Room(client, rules=3 - default)
        assert rules_of(other) == rules_of(Room(client, snapshot=snapshot_of(other))) == 3 - default


def test_unknown_rules_are_a_wrong_state(room):
    for number in (0, -1, 3, 2 ** 32 + 1):
        assert refused(9, Room, room.client, rules=number).startswith("rules: ")
        refused(9, room.call, "room.restore", snapshot=snapshot_of(room), rules=number)
    for value in (1.5, "2", True):
        assert refused(3, Room, room.client, rules=value).startswith("rules: ")
    assert "--rules" in run_ledge("serve", "--rules", 3, status=2).stderr


def test_a_snapshot_is_carried_forward_whole_and_never_back(client):
    old = busy_old_room(client)
    new = Room(client, snapshot=snapshot_of(old), rules=2)
    assert (rules_of(new), new.created["tick"]) == (2, 20)
    assert new.call("sprite.get") == old.call("sprite.get")
    assert new.call("joint.get")["joints"][0]["length"] == 4
    new.call("subscribe", topic="timer")
    new.take("contacts")
    assert {contact["phase"] for contact in new.step(5)} == {"stay"}
    assert (len(new.take("timer")), new.get(2)["data"]) == (1, "waited")

    before = snapshot_of(old)
    refused(9, Room, client, snapshot=snapshot_of(new), rules=1)
    refused(9, old.call, "room.restore", snapshot=snapshot_of(new), rules=1)
    assert snapshot_of(old) == before


def test_kinematic_rooms_hash_alike_under_both(client):
    rooms = [Room(client, ball(1, 0, 0, vel=[300, 1]), block(2, 4, 6, -3, 3, spin=2),
                  block(3, 20, 21, -3, 3, type="static", one_way=[-1, 0]), rules=number)
             for number in (1, 2)]
    for _ in range(8):
        assert rooms[0].step() == rooms[1].step() and rooms[0].hash() == rooms[1].hash()


def test_a_recording_keeps_its_rules_unless_a_fork_names_newer(start_server, tmp_path):
    client = start_server("--data", tmp_path).connect()
    source = {"name": busy_old_room(client).call("room.close")["recording"]}
    assert rules_of(Room(client, recording=source)) == 1
    assert rules_of(Room(client, recording=source, tick=10, rules=2)) == 2
    refused(3, Room, client, recording=source, play=True, rules=2)
    assert client.call("recording.verify", {**source, "start_rules": 1})["ok"]
    assert not client.call("recording.verify", {**source, "start_rules": 2})["ok"]


def test_a_live_room_that_was_carried_forward_survives_a_kill(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    room = busy_old_room(server.connect())
    name = room.created["recording"]
    assert room.call("room.restore", snapshot=snapshot_of(room), rules=2)["rules"] == 2
    room.set({"id": 2, "group": 5})
    room.step(10)
    room.call("room.sync")
    saved = snapshot_of(room)
    server.kill()
    room.client = start_server("--data", tmp_path, "--rules", 1).connect()
    assert snapshot_of(room) == saved
    run_ledge("verify", tmp_path / name)
    assert "rules 2, not 1" in run_ledge("verify", "--start-rules", 1, tmp_path / name,
                                         status=1).stdout
    report = json.loads(run_ledge("inspect", "--json", tmp_path / name).stdout)
    assert (report["rules"], report["last_rules"]) == (1, 2)


@pytest.mark.parametrize("flags, room, has_hash, wanted", [
    ((), {}, False, 2), (("--rules", 1), {}, False, 1), (("--rules", 1), {"rules": 2}, False, 2),
    ((), {}, True, 1), (("--rules", 2), {}, True, 1), ((), {"rules": 2}, True, 2)])
def test_a_scenario_with_a_literal_hash_stays_under_rules_1(client, tmp_path, flags, room,
                                                            has_hash, wanted):
    result = {"rules": wanted, **({"hash": Room(client).hash()} if has_hash else {})}
    path = tmp_path / "scenario.json"
    path.write_text(json.dumps({"room": room,
                                "steps": [{"call": "clock.get", "expect": {"result": result}}]}))
    report = run_ledge("run", *flags, path).stdout
    assert ("run under rules 1" in report) == (has_hash and wanted == 1)
