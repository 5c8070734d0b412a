"""The example programs, and clients that were not written for these tests."""
import sys
from pathlib import Path

from harness import PROGRAM, ROOT, run
from pynvim.msgpack_rpc import tcp_session

EXAMPLES = ROOT / "client-examples"
C_EXAMPLE = Path(PROGRAM).with_name("ledge_c_example")


def test_the_demo_shows_contacts_a_pause_and_a_resume():
    lines = run(sys.executable, EXAMPLES / "python/demo.py").stdout.splitlines()
    for words in ("1 and 2 begin", "1 and 2 end", "1 and 3 begin", "mtv ("):
        assert any(words in line for line in lines), words
    states = "".join(line.split()[2][0] for line in lines if " fps" in line)
    assert "rpr" in states


def test_the_typescript_client():
    report = run("node", "--test", "test/client.test.js", cwd=EXAMPLES / "typescript").stdout
    assert "websocket: a token is presented" in report


def test_the_c_example(server, client):
    lines = run(C_EXAMPLE, server.host, server.port).stdout.splitlines()
    assert lines[0] == "tick 4: 1 and 2 overlap, mtv [-2, 0]"
    assert lines[-2:] == ["tick 9: 1 and 2 part", "closed at tick 12"]
    client.room("c-example").create()
    assert "c-example" in run(C_EXAMPLE, server.host, server.port, status=1).stderr
    assert client.room("c-example").sprite_get()["sprites"] == []


def test_a_stock_rpc_client_completes_a_call_and_receives_an_event(server):
    session = tcp_session(server.host, server.port)
    assert session.request("room.create", {"room": "a", "paused": True})["tick"] == 0
    session.request("subscribe", {"room": "a", "topic": "clock"})
    session.request("clock.step", {"room": "a"})
    while (event := session.next_message())[1] != "clock" or event[2][0].get("full"):
        pass
    assert event[2][0]["tick"] == 1
    session.close()
