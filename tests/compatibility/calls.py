"""Plays seeded random worlds on a release, and requires the same of the program under test."""
import os
from pathlib import Path

import ledge
import transcript
from harness import Server
from scenes.catalog import catalog

TICKS = 120


def play(theme: type, seed: int, client: transcript.Transcriber) -> None:
    world = theme(client, seed)
    observer = world.observer()
    observer.subscribe()
    world.play(TICKS, observer.ask_and_watch)
    world.call("room.close")


def compare(old_program: Path, rules: int, seeds: range) -> int:
    """Returns how many calls were compared, or raises transcript.Mismatch."""
    calls = 0
    # Release 1 has no --rules, and passes over the variable.
    variables = os.environ | {"LEDGE_RULES": str(rules)}
    with ledge.Server(program=str(old_program), env=variables) as old, \
            Server("--rules", rules) as new:
        with old.connect() as client:
            limits = {"limits": client.call("hello")["limits"]}
        transcript.match([["hello", None, {"result": limits}]], new.connect(), "limits")
        for seed in seeds:
            for theme in catalog(rules).themes:
                with transcript.Transcriber(old) as client:
                    play(theme, seed, client)
                with new.connect() as other:
                    transcript.match(client.transcript, other,
                                     f"rules {rules}, {theme.__name__}, seed {seed}")
                calls += len(client.transcript)
    return calls
