"""What a script costs, and how soon an endless one is stopped."""

import json
import time
from pathlib import Path

import msgpack
import scenes
from harness import Bench, Measurement
from load import Load, ledge
from measurements.sockets import RATE, WARM_UP_S, WINDOW_S, run_matches, show_pace

SOURCE = Path(__file__).with_name("match.lua").read_text()
PLAYERS = 8
ROOMS = 150
LONG = "local a, b = ('x'):rep(2.6e5), ('x'):rep(2.6e5) "
ENDLESS = {
    "a bare loop": "while true do end",
    "recursion": "local function f() f() end f()",
    "making tables": "local t while true do t = {t, x = 1} end",
    "joining numbers": "for i = 1, 1e99 do local _ = 0.1 * i .. '' end",
    "powers": "for i = 1, 1e99 do local _ = i ^ 0.3 end",
    "sorting": "local t = {} for i = 1, 999 do t[i] = -i end while true do table.sort(t) end",
    "pairs": "local t = {} for i = 1, 9999 do t['k' .. i] = i end while true do pairs(t) end",
    "long strings, ==": LONG + "while a == b do end",
    "long strings, <=": LONG.replace("'x'", "'\\0'") + "while a <= b do end",
    "colliding keys": "local t = {} for i = 1, 1e99 do t[1 + i * 2 ^ -50] = i end",
    "growing varargs": "local function f(...) return f(1, ...) end f()",
    "making sprites": "while true do room.call('sprite.set', "
    "{sprites = {{id = room.new_id(), shape = {box = {1, 1}}}}}) end",
    "queries": "while true do room.call('query.overlap', {shape = {circle = 99}}) end",
    "messages": "while true do room.call('room.emit', {name = 'a'}) end",
}


def script(bench: Bench) -> None:
    for what, source in ("match", SOURCE), ("with 300 more lines", padded(SOURCE)):
        found = bench.repeat("script", bench.scene_file("match"), json.dumps({"source": source}))
        bench.show(f"{what}, a scripted tick", found["scripted_ms"], "ms")
        bench.show(f"{what}, over a bare one", found["ratio"], "times", at_most=2)
        bench.show(f"{what}, loading the script", found["load_ms"], "ms")
        bench.show(f"{what}, its memory", found["script_bytes"] / 1024, "KiB")


def padded(source: str) -> str:
    """Every handler call copies the loaded script, so its size counts."""
    spare = "".join(
        f"function game.spare{n}(room, id)\n  local pos = room.sprite(id).pos\n"
        f"  room.data.last{n} = pos[1] * {n} + pos[2]\n  return #pos > {n}\nend\n"
        for n in range(60)
    )
    return source.replace("return game", spare + "return game")


def scripted_rooms(bench: Bench) -> None:
    """Each room gets its players' inputs every tick, and is watched at 20 Hz."""
    names = [f"match{number}" for number in range(ROOMS)]
    steer = {"name": "steer", "args": {"x": 0.1, "y": 0.5}}
    inputs = b"".join(
        msgpack.packb([2, "input.send", [{"room": name, "player": player, **steer}]])
        for name in names
        for player in range(1, PLAYERS + 1)
    )
    with Load(bench, threads=1) as load:

        def drive(seconds: float) -> None:
            start = time.perf_counter()
            for tick in range(round(seconds * RATE)):
                load.client.socket.sendall(inputs)
                load.read_until(start + (tick + 1) / RATE)

        bare = run_matches(load, 0, ROOMS)
        for name in names:
            load.client.call("script.set", {"room": name, "source": SOURCE})
        drive(WARM_UP_S)
        window = load.measure(WINDOW_S, drive)
        if window.counts["refused_calls_total"]:
            raise SystemExit("inputs were refused")
    show_pace(bench, f"{ROOMS} scripted matches", window, ROOMS)
    bench.show(f"{ROOMS} scripted matches, load", window.cores, "cores")
    bench.show(f"{ROOMS} bare matches, load", bare.cores, "cores")


def endless(bench: Bench) -> None:
    """By the server's CPU time, which includes undoing what the input did."""
    with Load(bench, threads=1) as load:
        load.add_room("match", scenes.match())
        room = load.client.room("match")
        for what, body in ENDLESS.items():
            source = f"return {{inputs = {{go = function(room) {body} end}}}}"
            room.call("script.set", {"source": source})
            start = load.cpu_seconds()
            try:
                room.call("input.send", {"player": 1, "name": "go"})
                raise SystemExit(f"{what} was not stopped")
            except ledge.LedgeError as error:
                if error.code != 8:
                    raise
            spent_ms = 1000 * (load.cpu_seconds() - start)
            bench.show(f"stopping {what}", spent_ms, "ms", at_most=50)


MEASUREMENTS: dict[str, Measurement] = {
    "script": script,
    "scripted-rooms": scripted_rooms,
    "endless": endless,
}
