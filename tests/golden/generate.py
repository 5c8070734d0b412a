#!/usr/bin/python3
"""Makes the golden files of one rules number, with the program that $LEDGE names.

It adds those that are missing and never replaces one, because the files of released rules must
stay as they are. See docs/determinism.md.
"""
import argparse
import functools
import shutil
import tempfile
from pathlib import Path

from check import HERE, Server, replay_digest, run_ledge, transcript
from scenes.builder import Builder
from scenes.catalog import catalog


def serve(rules, *flags):
    """Release 1 has no --rules, and needs none."""
    choice = ["--rules", rules] if "--rules" in run_ledge("serve", "--help").stdout else []
    server = Server(*choice, *flags)
    if server.connect().call("hello")["rules"] != rules:
        server.stop()
        raise SystemExit(f"this program does not have rules {rules}")
    return server


def play_world(theme, seed, client):
    return theme(client, seed).play(theme.ticks)


def matches(rules):
    """Yields each recording's name, what plays it, and whether its replay is pinned too."""
    scenes = catalog(rules)
    # Later rules have more themes. Printing a replay costs several times what verifying it does.
    seeds, digested_seeds = (8, 2) if rules == 1 else (6, 1)
    yield from ((play.__name__, play, play in scenes.digested) for play in scenes.matches)
    yield from ((f"heavy/{play.__name__}", play, False) for play in scenes.heavy_matches)
    for theme in scenes.themes:
        for seed in range(1, seeds + 1):
            yield (f"{theme.__name__.lower()}-{seed}", functools.partial(play_world, theme, seed),
                   seed <= digested_seeds)


def record(rules, path, play, digested):
    with tempfile.TemporaryDirectory() as data, serve(rules, "--data", data) as server:
        shutil.copyfile(Path(data, play(server.connect()).call("room.close")["recording"]), path)
    if digested:
        path.with_suffix(".sha256").write_text(replay_digest(path) + "\n")


def transcribe(rules, path, play):
    """The transcript starts from a snapshot, and so names its own rules."""
    with serve(rules) as server, transcript.Transcriber(server) as client:
        play(client)
    transcript.save(client.transcript, path)


def snapshots(themes, client):
    kept = []
    for theme in themes:
        for seed in 101, 102:
            world = theme(client, seed).play(150)
            world.reload()
            world.go_on()
            kept += client.transcript
    client.transcript = kept


def queries(theme, client):
    kept = []
    for seed in range(201, 205):
        world = theme(client, seed).play(20)
        world.reload()
        world.play(25, world.observer().ask)
        kept += client.transcript
    client.transcript = kept


def probe(ask, client):
    room = Builder(client, ask.__name__)
    room.reload()
    ask(room)


def sessions(scenes):
    """Yields each transcript's name, and what makes its calls."""
    yield "snapshots", functools.partial(snapshots, scenes.themes)
    for theme in scenes.themes:
        yield f"queries-{theme.__name__.lower()}", functools.partial(queries, theme)
    for folder, asks in ("", scenes.probes), ("heavy/", scenes.heavy_probes):
        yield from ((folder + ask.__name__, functools.partial(probe, ask)) for ask in asks)
    yield from ((play.__name__, play) for play in scenes.sessions)


def crash(rules, path):
    """Leaves a data directory by kill -9, with the transcript of what its rooms do next."""
    scenes = catalog(rules)
    with tempfile.TemporaryDirectory() as data:
        with serve(rules, "--data", data, "--checkpoint-ticks", 40) as server:
            client = server.connect()
            rooms = [theme(client, 301).play(100) for theme in scenes.themes]
            rooms.pop(0).call("room.close")
            rooms += [play(client) for play in scenes.killed]
            synced = [room.call("room.sync")["hash"] for room in rooms]
            server.kill()
        shutil.copytree(data, path.with_suffix(""))
        with serve(rules, "--data", data) as server, transcript.Transcriber(server) as client:
            client.call("room.list")
            for room, synced_hash in zip(rooms, synced):
                room.client = client
                assert room.hash() == synced_hash
                room.go_on()
                room.call("room.close")
    transcript.save(client.transcript, path)


def makers(rules):
    """Yields each file's name, and what writes it given its path."""
    for name, play, digested in matches(rules):
        yield f"{name}.ledge", functools.partial(record, rules, play=play, digested=digested)
    for name, play in sessions(catalog(rules)):
        yield f"{name}.calls", functools.partial(transcribe, rules, play=play)
    yield "killed.crash", functools.partial(crash, rules)


def generate(rules, folder):
    (folder / "heavy").mkdir(parents=True, exist_ok=True)
    for name, make in makers(rules):
        if not (folder / name).exists():
            make(path=folder / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=int)
    parser.add_argument("folder", type=Path, nargs="?", help="by default, rules-N beside this file")
    options = parser.parse_args()
    generate(options.rules, options.folder or HERE / f"rules-{options.rules}")
