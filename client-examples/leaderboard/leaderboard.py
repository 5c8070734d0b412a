#!/usr/bin/env python3
"""A mini-golf leaderboard that takes no score on trust: it plays each upload again."""
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ledge import Client, LedgeError, Room, Server
from ledge.types import Snapshot

RULES = Path(__file__).with_name("golf.lua").read_text(encoding="utf-8-sig")
PLAYER, BALL = 1, 1
RATE = 60
MAX_TICKS = 10 * 60 * RATE


class Rejected(Exception):
    """An upload does not count, for the reason given."""


def wait_for_the_ball(room: Room) -> None:
    """Runs until the ball is at rest, or has gone down the hole."""
    while any(sprite["id"] == BALL and not sprite.get("asleep")
              for sprite in room.sprite_get()["sprites"]):
        room.clock_step(ticks=RATE // 2)


def build_level(client: Client) -> Snapshot:
    """The script lays out the course, and the snapshot holds both."""
    room = client.room("level")
    room.create(rate=RATE, paused=True)
    room.script_set(source=RULES)
    wait_for_the_ball(room)
    level = room.snapshot()
    room.close()
    return level


@dataclass
class Leaderboard:
    judge: Client
    level: Snapshot
    best_strokes: dict[str, int] = field(default_factory=dict)

    def submit(self, player: str, recording: bytes) -> int:
        """Returns the round's strokes, or raises Rejected."""
        try:
            verdict = self.judge.recording_verify(
                data=recording,
                start_snapshot=self.level["snapshot"],  # this course, under these rules
                allow=["input.send"],  # all else is the script's doing
                max_ticks=MAX_TICKS)
        except LedgeError as error:
            raise Rejected(error.message) from error
        if not verdict["ok"]:
            raise Rejected(verdict["reason"])
        if not verdict["complete"]:
            raise Rejected("the recording is cut short")
        if not verdict["data"]["holed"]:
            raise Rejected("the ball never reached the hole")
        strokes: int = verdict["data"]["strokes"]
        self.best_strokes[player] = min(strokes, self.best_strokes.get(player, strokes))
        return strokes


def record(level: Snapshot, play: Callable[[Room], None]) -> bytes:
    """What happens on a player's own machine, where nothing stops them cheating."""
    with tempfile.TemporaryDirectory() as data, Server("--data", data) as server:
        with server.connect() as client:
            room = client.room("round")
            name = room.create(snapshot=level["snapshot"], paused=True)["recording"]
            assert name
            play(room)
            room.close()
            return client.recording_read(name=name)["data"]


def putt(room: Room, x: float, y: float) -> None:
    room.input_send(player=PLAYER, name="putt", args={"x": x, "y": y})
    wait_for_the_ball(room)


def play_round_the_wall(room: Room) -> None:
    putt(room, 4, 2)
    putt(room, 3, -3)


def teleport_to_the_hole(room: Room) -> None:
    room.sprite_set(sprites=[{"id": BALL, "pos": [6, 0]}])
    wait_for_the_ball(room)


def main() -> None:
    with Server() as server, server.connect() as judge:
        board = Leaderboard(judge, build_level(judge))
        for player, play in (("honest", play_round_the_wall), ("cheat", teleport_to_the_hole)):
            try:
                strokes = board.submit(player, record(board.level, play))
                print(f"{player}: accepted, {strokes} strokes")
            except Rejected as reason:
                print(f"{player}: rejected, {reason}")
        print("leaderboard:", *sorted(board.best_strokes, key=board.best_strokes.__getitem__))


if __name__ == "__main__":
    main()
