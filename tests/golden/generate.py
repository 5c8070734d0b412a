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
from scenes import margins, probes, samples, scripted, thresholds, tour, work
from scenes.builder import Builder
from scenes.observer import Observer
from scenes.random_worlds import THEMES, Ledges, Sleepers

SEEDS = range(1, 9)
WORLD_TICKS = 240
DIGESTED_SEEDS = 2  # printing a replay costs several times what verifying it does


def serve(rules, *flags):
    """Release 1 has no --rules, and needs none."""
    choice = ["--rules", rules] if "--rules" in run_ledge("serve", "--help").stdout else []
    server = Server(*choice, *flags)
    if server.connect().call("hello")["rules"] != rules:
        server.stop()
        raise SystemExit(f"this program does not have rules {rules}")
    return server


def play_world(theme, seed, client):
    return theme(client, seed).play(WORLD_TICKS * (4 if theme is Sleepers else 1))


def unmoved_parts(client):
    """At tick 36 a pair of many parts has a drift that rounds to below 0."""
    world = Ledges(client, 1014)
    observer = Observer(world)
    observer.subscribe()
    return world.play(60, observer.ask_and_watch)


def matches(rules):
    """Yields each recording's name, what plays it, and whether its replay is pinned too."""
    if rules > 1:  # those of rules 1 lie beside this file
        yield from ((play.__name__, play, True) for play in tour.SCENES + scripted.SCENES)
    yield from ((play.__name__, play, play in thresholds.DIGESTED_SCENES)
                for play in samples.SCENES + thresholds.SCENES)
    yield from ((f"heavy/{play.__name__}", play, False) for play in thresholds.HEAVY_SCENES)
    yield "unmoved_parts", unmoved_parts, False
    for theme in THEMES:
        for seed in SEEDS:
            yield (f"{theme.__name__.lower()}-{seed}", functools.partial(play_world, theme, seed),
                   seed <= DIGESTED_SEEDS)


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


def reload(room):
    """Starts the transcript here, with the room made anew from its snapshot."""
    snapshot = room.call("room.snapshot")["snapshot"]
    room.call("room.close")
    room.client.transcript.clear()
    room.call("room.create", snapshot=snapshot, paused=True, history=8)


def go_on(room):
    room.call("room.snapshot")
    for ticks in 1, 9, 50:
        room.call("clock.step", ticks=ticks)
    room.call("sprite.get")
    room.call("joint.get")
    room.call("room.snapshot")


def snapshots(client):
    kept = []
    for theme in THEMES:
        for seed in 101, 102:
            world = theme(client, seed).play(150)
            reload(world)
            go_on(world)
            kept += client.transcript
    client.transcript = kept


def queries(theme, client):
    kept = []
    for seed in range(201, 205):
        world = theme(client, seed).play(20)
        reload(world)
        world.play(25, Observer(world).ask)
        kept += client.transcript
    client.transcript = kept


def probe(ask, client):
    room = Builder(client, ask.__name__)
    reload(room)
    ask(room)


def crash(rules, path):
    """Leaves a data directory by kill -9, with the transcript of what its rooms do next."""
    with tempfile.TemporaryDirectory() as data:
        with serve(rules, "--data", data, "--checkpoint-ticks", 40) as server:
            client = server.connect()
            worlds = [theme(client, 301).play(100) for theme in THEMES]
            worlds.pop(0).call("room.close")
            synced = [world.call("room.sync")["hash"] for world in worlds]
            server.kill()
        shutil.copytree(data, path.with_suffix(""))
        with serve(rules, "--data", data) as server, transcript.Transcriber(server) as client:
            client.call("room.list")
            for world, synced_hash in zip(worlds, synced):
                world.client = client
                assert world.hash() == synced_hash
                go_on(world)
                world.call("room.close")
    transcript.save(client.transcript, path)


def makers(rules):
    """Yields each file's name, and what writes it given its path."""
    for name, play, digested in matches(rules):
        yield f"{name}.ledge", functools.partial(record, rules, play=play, digested=digested)
    yield "snapshots.calls", functools.partial(transcribe, rules, play=snapshots)
    for theme in THEMES:
        yield (f"queries-{theme.__name__.lower()}.calls",
               functools.partial(transcribe, rules, play=functools.partial(queries, theme)))
    for folder, asks in (("", probes.PROBES + margins.PROBES + work.PROBES),
                         ("heavy/", probes.HEAVY_PROBES + work.HEAVY_PROBES)):
        for ask in asks:
            yield (f"{folder}{ask.__name__}.calls",
                   functools.partial(transcribe, rules, play=functools.partial(probe, ask)))
    yield "killed.crash", functools.partial(crash, rules)


def generate(rules, folder):
    (folder / "heavy").mkdir(parents=True, exist_ok=True)
    for name, make in makers(rules):
        if not (folder / name).exists():
            make(path=folder / name)


def rules_number(word):
    if word != "newest":
        return int(word)
    with Server() as server:
        return server.connect().call("hello")["rules"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=rules_number, help="a number, or 'newest'")
    parser.add_argument("folder", type=Path, nargs="?", help="by default, rules-N beside this file")
    options = parser.parse_args()
    generate(options.rules, options.folder or HERE / f"rules-{options.rules}")
