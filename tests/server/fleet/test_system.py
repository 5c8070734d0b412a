"""The server and its operating system: cores, descriptors, the data folder, and lost peers."""
import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, Room, require_namespaces, run, wait_until
from specimens import ragged

SERVE = [PROGRAM, "serve", "--listen", "127.0.0.1:0"]


def test_workers_follow_the_cores_that_it_may_run_on(start_server):
    core = min(os.sched_getaffinity(0))
    servers = [start_server("--threads", 1),
               start_server(preexec_fn=lambda: os.sched_setaffinity(0, {core}))]
    assert len({len(os.listdir(f"/proc/{server.process.pid}/task")) for server in servers}) == 1


@pytest.mark.parametrize("closed", ["<&-", "<&- 2>&-"])
def test_closed_standard_streams_do_no_harm(closed):
    with subprocess.Popen(["sh", "-c", f'exec "$@" {closed}', "sh", *SERVE],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline().startswith(b"listening")
        process.terminate()
    assert process.returncode == 0


def test_a_closed_standard_output_is_still_a_failure_to_print():
    recording = next(ROOT.glob("tests/golden/*.ledge"))
    done = run("sh", "-c", 'exec "$@" >&-', "sh", PROGRAM, "inspect", recording, status=2)
    assert "cannot print" in done.stderr


@contextlib.contextmanager
def traced(trace, calls, *flags):
    """Runs a server under strace, and gives its port. LeakSanitizer cannot work under it."""
    command = ["strace", "-Dfy", "-o", trace, "-e", f"trace={calls}", *SERVE, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}) as process:
        try:
            yield int(process.stdout.readline().split(b":")[1])
        finally:
            process.kill()  # under strace, ThreadSanitizer can hold a signal back for ever


def test_each_new_folder_is_flushed_into_its_parent(tmp_path):
    with traced(tmp_path / "trace", "fsync", "--data", tmp_path / "a/b/"):
        trace = (tmp_path / "trace").read_text()
    assert f"<{tmp_path.resolve()}>) = 0" in trace and f"<{tmp_path.resolve()}/a>) = 0" in trace


def test_the_longest_keep_alive_still_turns_probing_on(tmp_path):
    trace = tmp_path / "trace"
    with traced(trace, "setsockopt", "--keep-alive", "1000000") as port:
        with socket.create_connection(("127.0.0.1", port)):
            wait_until(lambda: "TCP_USER_TIMEOUT" in trace.read_text())
    assert "TCP_KEEPIDLE, [32767]" in trace.read_text() and "= -1" not in trace.read_text()


@pytest.mark.heavy
def test_a_subscriber_that_vanishes_is_noticed():
    """Loopback is taken down in a network namespace of the test's own."""
    require_namespaces()
    script = """if True:
        import subprocess, harness
        subprocess.run("ip link set lo up".split(), check=True)
        with harness.Server("--keep-alive", 1, "--log-level", "debug") as server:
            harness.Room(server.connect(), paused=False).call("subscribe", topic="clock")
            subprocess.run("ip link set lo down".split(), check=True)
            harness.wait_until(lambda: "client left" in server.log)"""
    run("unshare", "-rn", sys.executable, "-c", script, cwd=Path(__file__).parents[1],
        env={**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin"})


@pytest.mark.heavy
def test_a_reader_that_only_stalls_is_not_taken_for_gone(start_server):
    room = Room(start_server("--keep-alive", 1).connect(), {"id": 1, "shape": ragged()})
    requests = [room.client.send("sprite.get", {"room": room.name}) for _ in range(150)]
    time.sleep(16)  # the kernel's own clock decides this
    assert all(room.client.result(request)["sprites"] for request in requests)
