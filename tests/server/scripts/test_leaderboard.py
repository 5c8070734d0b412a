"""The mini-golf example: honest rounds get their scores, and each way to cheat is rejected."""
import runpy
import struct
from types import SimpleNamespace

import pytest
from forgery import logged, with_log
from harness import ROOT, Room, refused

golf = SimpleNamespace(**runpy.run_path(str(ROOT / "client-examples/leaderboard/leaderboard.py")))
ON_THE_HOLE = {"id": golf.BALL, "pos": [6, 0]}
LAX_RULES = golf.RULES.replace("HARDEST_PUTT = 6", "HARDEST_PUTT = 6000")


@pytest.fixture
def board(client):
    return golf.Leaderboard(client, golf.build_level(client))


def rejection(board, upload):
    with pytest.raises(golf.Rejected) as caught:
        board.submit("cheat", upload)
    assert board.best_strokes == {}
    return str(caught.value)


def shot(x, y):
    return {"player": golf.PLAYER, "name": "putt", "args": {"x": x, "y": y}}


def test_the_pond_costs_a_stroke_and_the_best_round_is_kept(board):
    def by_the_pond(room):
        golf.putt(room, 3, -1.5)
        golf.play_round_the_wall(room)

    rounds = [golf.record(board.level, play) for play in (by_the_pond, golf.play_round_the_wall)]
    assert [board.submit("ann", upload) for upload in (*rounds, rounds[0])] == [4, 2, 4]
    assert board.best_strokes == {"ann": 2}


def forge(level, *entries):
    """A recording as a doctored engine would write it: the level, then these log entries."""
    return with_log(golf.record(level, lambda room: None), *entries)


def test_a_doctored_engine_cannot_slip_in_a_shot_that_the_script_refuses(board, client):
    def putt(x, y):
        return logged("input.send", shot(x, y))

    room = Room(client, snapshot=board.level["snapshot"])
    room.call("input.send", **shot(4, 2))
    tick = struct.pack("<BIQ", 0, 1, int(room.call("clock.step")["hash"], 16))
    legal = client.recording_verify(data=forge(board.level, putt(4, 2), tick))
    assert legal["ok"] and legal["data"]["strokes"] == 1
    for entries, reason in (([putt(4000, 2000)], "too hard"),
                            ([putt(2 ** 32, 0)], "too hard"),
                            ([putt(4, 2), tick, putt(1, 0)], "still rolling"),
                            (50 * [putt(4, 2)], "still rolling")):
        assert reason in rejection(board, forge(board.level, *entries))


def test_illegal_shots_move_nothing_whether_they_are_sent_now_or_wait(board):
    def play(room):
        due = board.level["tick"] + 1
        assert "too hard" in refused(9, room.input_send, **shot(4000, 2000))
        room.input_send(**shot(4000, 2000), at=due)
        for args in (shot(4, 2), *49 * [shot(6, 0)]):
            room.input_send(**args, at=due)
        room.input_send(**shot(6, 0), at=due + 9)
        room.clock_step()
        assert "still rolling" in refused(9, room.input_send, **shot(1, 0))
        golf.wait_for_the_ball(room)
        golf.putt(room, 3, -3)

    rounds = [golf.record(board.level, each) for each in (play, golf.play_round_the_wall)]
    cheat, honest = (board.judge.recording_verify(data=upload) for upload in rounds)
    assert cheat["calls"]["input.send"] == 53 and cheat["data"] == honest["data"]


@pytest.mark.parametrize("method, args", [
    ("sprite.push", {"id": golf.BALL, "impulse": [0, 0.001]}),
    ("sprite.set", {"sprites": [{"id": golf.BALL, "pos": [0.001, 0]}]}),
    ("timer.set", {"name": "a", "every": 9999,
                   "calls": [["sprite.set", {"sprites": [ON_THE_HOLE]}]]}),
    ("script.set", {"source": LAX_RULES}),
    ("room.set", {"data": {"strokes": -9, "holed": False}}),
])
def test_a_round_with_any_call_but_a_putt_is_rejected(board, method, args):
    def play(room):
        room.call(method, args)
        golf.wait_for_the_ball(room)
        golf.play_round_the_wall(room)

    assert f"{method} is not allowed" in rejection(board, golf.record(board.level, play))


@pytest.mark.parametrize("method, args", [("script.set", {"source": LAX_RULES}),
                                          ("sprite.set", {"sprites": [ON_THE_HOLE]})])
def test_a_round_from_another_script_or_start_is_rejected(board, client, method, args):
    edited = Room(client, snapshot=board.level["snapshot"])
    edited.call(method, **args)
    upload = golf.record(edited.call("room.snapshot"), golf.wait_for_the_ball)
    assert "snapshot" in rejection(board, upload)


def test_an_unfinished_round_or_a_broken_file_is_rejected(board):
    unfinished = golf.record(board.level, lambda room: golf.putt(room, 4, 2))
    assert "never reached" in rejection(board, unfinished)
    for upload in (golf.record(board.level, golf.play_round_the_wall)[:-1], b"junk"):
        rejection(board, upload)
