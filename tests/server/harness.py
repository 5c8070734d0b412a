"""What the tests over sockets share. The fixtures are in conftest.py."""
import itertools
import math
import os
import subprocess
import time
from pathlib import Path

import ledge
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("LEDGE", ROOT / "build/ledge")).resolve())
ALL_RULES = (1, 2)
PATIENCE_S = 60  # only a failing test waits this long
SANITIZER_MARKS = ("Sanitizer", "runtime error:")

skip_if_sanitized = pytest.mark.skipif("-" in Path(PROGRAM).parent.name,
                                       reason="only a sanitized program can load this libledge")


def assert_no_sanitizer_report(log):
    assert not any(mark in log for mark in SANITIZER_MARKS), log


class Server(ledge.Server):
    """A server whose end is checked: a clean exit unless it was killed, and no sanitizer report."""

    def __init__(self, *flags, **popen):
        self.clients = []
        self.killed = False
        super().__init__(*map(str, flags), program=PROGRAM, **popen)

    def connect(self, token=None):
        """Presents that token or none, whatever secret the server has."""
        self.clients.append(super().connect(token))
        return self.clients[-1]

    def kill(self):
        self.killed = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        status = super().stop()
        assert_no_sanitizer_report(self.log)
        assert self.killed or status == 0, f"the server's exit status was {status}:\n{self.log}"
        return status

    def __exit__(self, *_):
        for client in self.clients:
            client.close()
        self.stop()


class Room:
    """A new paused room holding `sprites`, whose client watches its contacts."""

    numbers = itertools.count(1)

    def __init__(self, client, *sprites, name=None, watch=True, **options):
        self.client, self.name = client, name or f"room{next(self.numbers)}"
        self.created = self.call("room.create", **{"paused": True, **options})
        if watch:
            self.call("subscribe", topic="contacts")
        if sprites:
            self.set(*sprites)

    def call(self, method, /, **args):
        """Write the arguments `as` and `from` as `as_` and `from_`."""
        args = {key.removesuffix("_"): value for key, value in args.items()}
        return self.client.room(self.name).call(method, args)

    def set(self, *sprites, **args):
        return self.call("sprite.set", sprites=sprites, **args)

    def get(self, number):
        return self.call("sprite.get", ids=[number])["sprites"][0]

    def hash(self):
        return self.call("clock.get")["hash"]

    def take(self, topic):
        """This room's events of one topic, up to the present."""
        self.call("clock.get")
        return self.client.take(topic, self.name)

    def step(self, ticks=1):
        """Returns the contacts of those ticks."""
        self.call("clock.step", ticks=ticks)
        events = self.client.take("contacts", self.name)
        return [contact for event in events for contact in ledge.unpack_contacts(event)]


def ball(number, x, y, radius=1, **fields):
    return {"id": number, "shape": {"circle": radius}, "pos": [x, y], **fields}


def block(number, left, right, low, high, **fields):
    """A box that covers [left, right] x [low, high]."""
    centre = [(left + right) / 2, (low + high) / 2]
    return {"id": number, "shape": {"box": [right - left, high - low]}, "pos": centre, **fields}


def busy_room(client, **options):
    bodies = [ball(number, number % 3, number * 2, type="dynamic") for number in range(2, 8)]
    return Room(client, block(1, -9, 9, -1, 0, type="static"), *bodies, gravity=[0, -10], **options)


def near(got, want, tolerance=1e-3):
    gap = math.dist(got, want) if isinstance(want, (list, tuple)) else abs(got - want)
    assert gap <= tolerance, f"got {got}, want {want} within {tolerance:.3g}"


def refused(code, call, /, *args, **kwargs):
    """Asserts that the call fails with this code, and returns the message."""
    with pytest.raises(ledge.LedgeError) as caught:
        call(*args, **kwargs)
    assert caught.value.code == code, caught.value
    return caught.value.message


def wait_for_event(client, topic):
    """The body of the next event of this topic. Events before it are dropped."""
    while (event := client.next_event(PATIENCE_S)).topic != topic:
        pass
    return event.body


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def run(*command, status=0, **options):
    """Runs a program to its end and checks its exit status, unless that is None."""
    options = {"capture_output": True, "text": True, "timeout": 3 * PATIENCE_S, **options}
    done = subprocess.run([str(word) for word in command], **options)
    assert_no_sanitizer_report(str(done.stderr))
    assert status in (None, done.returncode), f"{done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done


def require_namespaces():
    if run("unshare", "-rn", "true", status=None).returncode != 0:
        pytest.skip("needs unprivileged namespaces")


def run_ledge(*words, **options):
    return run(PROGRAM, *words, **options)
