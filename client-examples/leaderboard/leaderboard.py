#!/usr/bin/env python3
"""A leaderboard that takes no score on trust: it replays each upload and times the run itself."""
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field

from ledge import Client, LedgeError, Room, Server
from ledge.types import Snapshot

PUCK, WALL, GOAL = 1, 2, 3
RATE = 60
MAX_TICKS = 60 * RATE


class Rejected(Exception):
    """An upload does not count, for the reason given."""


def build_level(client: Client) -> Snapshot:
    """A puck must get round a wall to the goal. Its top speed is part of the level."""
    room = client.room("level")
    room.create(rate=RATE, paused=True)
    room.sprite_set(sprites=[
        {"id": PUCK, "type": "dynamic", "shape": {"box": [1, 1]}, "max_speed": 10},
        {"id": WALL, "type": "static", "shape": {"box": [1, 8]}, "pos": [10, 0]},
        {"id": GOAL, "type": "static", "shape": {"circle": 2}, "pos": [20, 0], "sensor": True},
    ])
    level = room.snapshot()
    room.close()
    return level


@dataclass
class Leaderboard:
    judge: Client
    level: Snapshot
    best_seconds: dict[str, float] = field(default_factory=dict)

    def submit(self, player: str, recording: bytes) -> float:
        """Returns the run's time in seconds, or raises Rejected."""
        try:
            verdict = self.judge.recording_verify(
                data=recording,
                start_snapshot=self.level["snapshot"],  # this level, and not an easier one
                allow=[{"method": "sprite.push", "ids": [PUCK]}],  # the game's only control
                contacts=[GOAL],
                max_ticks=MAX_TICKS)
        except LedgeError as error:
            raise Rejected(error.message) from error
        if not verdict["ok"]:
            raise Rejected(verdict["reason"])
        if not verdict["complete"]:
            raise Rejected("the recording is cut short")
        if not verdict["contacts"]:
            raise Rejected("the puck never reached the goal")
        seconds = verdict["contacts"][0]["tick"] / RATE
        self.best_seconds[player] = min(seconds, self.best_seconds.get(player, seconds))
        return seconds


def record(level: Snapshot, play: Callable[[Room], None]) -> bytes:
    """What happens on a player's own machine, where nothing stops them cheating."""
    with tempfile.TemporaryDirectory() as data, Server("--data", data) as server:
        with server.connect() as client:
            room = client.room("run")
            name = room.create(snapshot=level["snapshot"], paused=True)["recording"]
            assert name
            play(room)
            room.close()
            return client.recording_read(name=name)["data"]


def steer_round_the_wall(room: Room) -> None:
    room.sprite_push(id=PUCK, impulse=[8, 6])
    room.clock_step(ticks=75)
    room.sprite_push(id=PUCK, impulse=[0, -12])
    room.clock_step(ticks=75)


def teleport_to_the_goal(room: Room) -> None:
    room.clock_step(ticks=30)
    room.sprite_set(sprites=[{"id": PUCK, "pos": [20, 0]}])
    room.clock_step()


def main() -> None:
    with Server() as server, server.connect() as judge:
        board = Leaderboard(judge, build_level(judge))
        for player, play in (("honest", steer_round_the_wall), ("cheat", teleport_to_the_goal)):
            try:
                seconds = board.submit(player, record(board.level, play))
                print(f"{player}: accepted, {seconds:.2f} s")
            except Rejected as reason:
                print(f"{player}: rejected, {reason}")
        print("leaderboard:", *sorted(board.best_seconds, key=board.best_seconds.__getitem__))


if __name__ == "__main__":
    main()
