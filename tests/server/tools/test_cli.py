"""`ledge serve`, `call` and `watch`."""
import json
import os
import re
import signal
import socket
import subprocess

import ledge
import pytest
from harness import PATIENCE_S, PROGRAM, ROOT, Room, ball, refused, run_ledge

SAVED = """{ // a comment, with "quotes"
  "room": "a", /* and another,
  over two lines */
  "sprites": [{"id": 1, "shape": {"circle": 0.1,}, "data": "é // 𝄞 ,]",},],
}
"""


@pytest.fixture(autouse=True)
def connected(server, monkeypatch):
    monkeypatch.setenv("LEDGE_CONNECT", f"{server.host}:{server.port}")


def test_help_and_version(client):
    assert run_ledge("--version").stdout == f"ledge {client.call('hello')['version']}\n"
    for name in ("serve", "call", "watch"):
        assert name in run_ledge("--help").stdout
        assert run_ledge(name, "--help").stdout.startswith(f"Usage: ledge {name}")
        assert run_ledge("help", name).stdout.startswith(f"Usage: ledge {name}")


def test_the_manual_has_every_flag_of_serve():
    flags = re.findall(r"^  (--[a-z-]+)", run_ledge("serve", "--help").stdout, re.M)
    manual = (ROOT / "docs/operations.md").read_text()
    assert len(flags) > 10 and [flag for flag in flags if f"`{flag}" not in manual] == []


@pytest.mark.parametrize("words, complaint", [
    ([], "Usage"),
    (["dance"], "dance"),
    (["serve", "--lisen", "x"], "--lisen"),
    (["serve", "--lis=x"], "unknown flag --lis"),
    (["serve", "--max"], "unknown flag --max"),
    (["serve", "-xlisten"], "unknown flag -xlisten"),
    (["serve", "--insecure=perhaps"], "--insecure: expected"),
    (["serve", "--threads", "-1"], '--threads: expected a whole number, not "-1"'),
    (["serve", "--listen", "--"], "--listen: needs HOST:PORT"),
    (["serve", "--listen"], "HOST:PORT"),
    (["serve", "--listen", "127.0.0.1:99999"], "HOST:PORT"),
    (["serve", "--threads", "0"], "--threads: must be at least 1"),
    (["serve", "--max-memory", "lots"], "64M"),
    (["serve", "--drain-linger", "2e6"], "up to 1000000"),
    (["serve", "--backend", "abacus"], "abacus"),
    (["serve", "extra"], "extra"),
    (["--timeout", "1", "call"], "expected a subcommand before"),
    (["call", "hello", "--token", "--timeout=1"], "--token: needs TOKEN"),
    (["call"], "METHOD"),
    (["call", "hello", "missing.json"], "expected a file, or JSON"),
    (["call", "hello", "@missing.json"], "missing.json"),
    (["call", "hello", '{"a": 1,\n "b": oops}'], "line 2, column 10"),
    (["call", "hello", "{,}"], "line 1, column 2"),
    (["call", "hello", "{} /* open"], "line 1, column 4"),
])
def test_bad_usage_is_explained(words, complaint):
    assert complaint in run_ledge(*words, status=2).stderr


@pytest.mark.parametrize("words", [
    ["--timeout", "9", "room.create", '{"room": "a"}'],
    ["room.create", "--timeout=9", '{"room": "a"}', "--probe=no"],
    ["--token", "-5", "--token=--5", "room.create", "--", '{"room": "a"}'],
])
def test_flags_may_stand_anywhere_before_two_dashes(words, monkeypatch):
    monkeypatch.setenv("POSIXLY_CORRECT", "1")
    assert json.loads(run_ledge("call", *words).stdout)["room"] == "a"
    assert "error 12" in run_ledge("call", "--", "--help", status=1).stderr


def test_a_port_in_use_and_an_interrupt(server):
    address = f"{server.host}:{server.port}"
    assert "in use" in run_ledge("serve", "--listen", address, status=2).stderr
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(PATIENCE_S) == 0


def test_call_says_where_it_found_no_server():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert address in run_ledge("call", "hello", "--connect", address, status=2).stderr


def test_call_prints_the_result_or_the_refusal():
    created = run_ledge("call", "room.create", '{"room": "a", "rate": 20}')
    assert json.loads(created.stdout)["rate"] == 20
    again = run_ledge("call", "room.create", "-", input='{"room": "a"}', status=1)
    assert "error 6" in again.stderr and not again.stdout


def test_a_refusal_as_unavailable_is_not_taken_for_a_lost_connection(client):
    Room(client)
    client.call("server.drain")
    assert "error 14" in run_ledge("call", "room.create", '{"room": "b"}', status=1).stderr


@pytest.mark.parametrize("places, refusal", [(1, "error 8"), (9, "error 16")])
def test_a_probe_takes_being_turned_away_for_a_sign_of_life(start_server, places, refusal):
    server = start_server("--max-connections", places,
                          env={**os.environ, "LEDGE_SECRET": "open sesame"})
    server.connect("open sesame")
    words = ["call", "hello", "--connect", f"{server.host}:{server.port}", "--token", "wrong"]
    assert refusal in run_ledge(*words, status=1).stderr
    probed = run_ledge(*words, "--probe")
    assert probed.stdout == probed.stderr == ""


def test_output_that_cannot_be_written_is_a_failure(client):
    recording = next(ROOT.glob("tests/golden/*.ledge"))
    with open("/dev/full", "w") as full:
        for words in (["call", "hello"], ["watch", Room(client).name], ["verify", recording],
                      ["inspect", recording], ["replay", recording], ["diff", recording, recording],
                      ["run", ROOT / "client-examples/scenarios/lockstep.json"]):
            done = run_ledge(*words, status=2, capture_output=False, stdout=full,
                             stderr=subprocess.PIPE)
            assert "No space left" in done.stderr


def test_a_reader_that_has_seen_enough_is_no_failure(client):
    reader, writer = os.pipe()
    os.close(reader)
    for words in ["watch", Room(client).name], ["replay", next(ROOT.glob("tests/golden/*.ledge"))]:
        done = run_ledge(*words, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
        assert done.stderr == ""
    os.close(writer)


@pytest.mark.parametrize("encoding, newline", [
    ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")])
def test_call_reads_json_as_people_save_it(client, tmp_path, encoding, newline):
    room = Room(client, name="a")
    (tmp_path / "args.json").write_bytes(SAVED.replace("\n", newline).encode(encoding))
    run_ledge("call", "sprite.set", f"@{tmp_path / 'args.json'}")
    assert room.get(1)["data"] == "é // 𝄞 ,]"
    assert '{"circle":0.1}' in run_ledge("call", "sprite.get", '{"room": "a"}').stdout


def test_call_names_an_invisible_character_in_what_was_refused(client):
    for args in '{"room\u200b": "a"}', '{"room": "a\u200b"}':
        assert "U+200B (zero-width space)" in run_ledge("call", "clock.get", args, status=1).stderr
    assert "U+" not in run_ledge("call", "clock.get", '{"room": "é"}', status=1).stderr


def test_call_presents_the_secret(start_server, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", "open sesame")
    guarded = start_server()
    monkeypatch.setenv("LEDGE_CONNECT", f"{guarded.host}:{guarded.port}")
    run_ledge("call", "room.list")
    assert "error 16" in run_ledge("call", "room.list", "--token", "open", status=1).stderr


def test_watch_prints_events_until_the_room_closes(client):
    room = Room(client, ball(1, 0, 0), ball(2, 1, 0))
    command = [PROGRAM, "watch", room.name, "--topics", "timer, contacts"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        assert json.loads(watch.stdout.readline())["full"]
        contacts = room.step()
        room.call("room.close")
        lines = [json.loads(line) for line in watch.stdout]
    assert watch.returncode == 0
    assert lines == [{"event": "contacts", "room": room.name, "tick": 1, "contacts": contacts},
                     {"event": "closed", "room": room.name, "tick": 1}]
    assert "no room" in run_ledge("watch", room.name, status=1).stderr
    assert len(run_ledge("watch", Room(client).name, "--count", 1).stdout.splitlines()) == 1


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_clients_text_stays_text_in_the_log(start_server, log_format):
    server = start_server("--log-format", log_format, "--log-level", "debug")
    refused(12, server.connect().call, b'x"\nforged \x1b[2J\xff')
    server.stop()
    lines = server.log.splitlines()
    assert "\x1b" not in server.log and not any(line.startswith("forged") for line in lines)
    assert any('x\\"' in line and "forged" in line for line in lines)
    if log_format == "json":
        assert all({"time", "level", "message"} <= set(json.loads(line)) for line in lines)


def test_a_log_that_nobody_reads_holds_nothing_up():
    command = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--threads", "1", "--log-level=debug"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            with ledge.Client(port=int(process.stdout.readline().split(b":")[1])) as client:
                for _ in range(2000):
                    client.notify("sprite.explode")
                assert client.call("hello")
                process.stderr.read1(1 << 20)
                refused(12, client.call, "sprite.explode")
        finally:
            process.terminate()
        assert b"log entries were lost" in process.stderr.read()
