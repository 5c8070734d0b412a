#!/usr/bin/env python3
"""Two shapes meet while the clock runs, pauses and resumes. Starts a server of its own."""
import time

from ledge import Client, Room, Server
from ledge.types import Clock, Contact


def print_contact(contact: Contact) -> None:
    line = f"tick {contact['tick']:3}  sprites {contact['a']} and {contact['b']} {contact['phase']}"
    if "mtv" in contact:
        x, y = contact["mtv"]
        line = f"{line:32}  mtv ({x:6.2f}, {y:6.2f})"
    print(line)


def print_clock(clock: Clock) -> None:
    state = "paused" if clock["paused"] else "running"
    print(f"tick {clock['tick']:3}  {state} at {clock['fps']:.1f} fps, hash {clock['hash']}")


def watch(client: Client, until_tick: int) -> None:
    while True:
        topic, event = client.next_event(timeout=10)
        if topic == "contacts":
            for contact in event["contacts"]:
                print_contact(contact)
        elif topic == "clock":
            print_clock(event)
            if event["tick"] >= until_tick:
                return


def build_scene(room: Room) -> None:
    room.create(rate=60, paused=True)
    room.sprite_set(sprites=[
        {"id": 1, "shape": {"circle": 10}, "pos": [0, 5], "vel": [60, 0]},
        {"id": 2, "shape": {"box": [30, 30]}, "pos": [50, 0], "type": "static"},
        {"id": 3, "shape": {"polygon": [[0, -15], [15, 10], [-15, 10]]}, "pos": [130, 0],
         "spin": 1},
    ])
    room.subscribe(topic="contacts", hz=6)
    room.subscribe(topic="clock", hz=2)


def main() -> None:
    with Server() as server, server.connect() as client:
        print(f"Ledge {client.hello()['version']} is listening on {server.host}:{server.port}.")
        print("A ball (1) flies through a box (2) and a spinning triangle (3).")
        print("Each mtv is the shortest move that would free the ball.\n")
        room = client.room("demo")
        build_scene(room)
        room.clock_resume()
        watch(client, until_tick=90)
        paused = room.clock_pause()
        time.sleep(0.5)
        room.clock_resume()
        watch(client, until_tick=paused["tick"] + 90)


if __name__ == "__main__":
    main()
