"""JSON in text frames: what it can say, what it costs, and what is refused."""
import base64
import json
import random
from pathlib import Path

import msgpack
import pytest
from harness import Room, ball, run_ledge
from web import CONTINUATION, TEXT, RawPeer, frame

SET = '[0,7,"sprite.set",[{"room":"a","sprites":[{"id":1,"data":%s}]}]]'


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--http", "127.0.0.1:0", "--threads", 1, "--max-memory", "64M",
                        "--data", tmp_path)


@pytest.fixture
def room(client):
    return Room(client, ball(1, 0, 0), name="a", watch=False)


@pytest.fixture
def peer(server, room):
    with RawPeer(server) as opened:
        yield opened


def random_value(rng, depth=0):
    count = rng.choice([0, 1, 2, 3, 17 if depth == 0 else 1])
    size = rng.choice([0, 3, 12])
    text = "".join(rng.choices('a/"\\\0\b\n\x7f\xe9\u20ac\uffff\U0001f600', k=size))
    scalars = [None, True, False, text, rng.randint(-2**63, 2**64 - 1) >> rng.randrange(64),
               rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300)]
    if depth == 2 or rng.random() < 0.3:
        return rng.choice(scalars)
    items = [random_value(rng, depth + 1) for _ in range(count)]
    return items if rng.random() < 0.5 else {f"{n}{text}": item for n, item in enumerate(items)}


def test_values_mean_what_they_do_to_python_however_the_text_is_cut(peer, room):
    rng = random.Random(1)
    values = [[random_value(rng)] for _ in range(200)]
    for value in [value for value in values if len(msgpack.packb(value)) <= 1024]:
        text = json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, "\t"]))
        data, size = (SET % text).encode(), rng.choice([1, 5, 999])
        peer.send(frame(TEXT, final=False) + b"".join(
            frame(CONTINUATION, data[at:at + size], final=at + size >= len(data))
            for at in range(0, len(data), size)))
        assert peer.read_json()[2] is None, text
        assert room.get(1)["data"] == value
        assert peer.ask('[0,1,"sprite.get",[{"room":"a"}]]')[3]["sprites"][0]["data"] == value


def test_unusual_values_arrive_whole(peer, room):
    for text, value in [
        ("[76561197960287931,18446744073709551615,18446744073709551617,-9223372036854775808]",
         [76561197960287931, 2**64 - 1, 2.0**64, -2**63]),
        ("[-0,1E+2,1e-999,-99999999999999999999]", [0, 100, 0, -1e20]),
        (r'{"a\u0000b":"\/\uD83D\uDE00"}', {"a\0b": "/\U0001f600"}),
        (r'[{"\u0024base64":"\/w=="},{"$base64":""}]', [b"\xff", b""]),
        (r'["\\ud83d","\\","\",",1]', ["\\ud83d", "\\", '",', 1]),
        ('[{"$base64":1},{"$base64":"AA","b":1}]', [{"$base64": 1}, {"$base64": "AA", "b": 1}]),
    ]:
        assert peer.ask(SET % text)[2] is None
        assert room.get(1)["data"] == value


def test_well_formed_json_that_ledge_cannot_hold_costs_only_its_call(peer, room):
    before = room.hash()
    for text, cause in [
        (r'"Ann\ud83d"', "column 68: this string holds half"), (r'"\ude00\ud83d"', "half"),
        (r'"\ud83da\ude00"', "half"), (r'{"\ud83d\n":1}', "half"), ("1e999", "too large"),
        (r'"\ud83d\u0041"', "half"), (r'"\uD83D\ud83d\ude00"', "half"),
        ("9" * 400, "too large"), ('{"$base64":"!!"}', "base64"),
        ('{"a":1,"a":2}', "data.a: repeated key"), ('1,"id":1', "id: repeated key"),
    ]:
        _, number, (code, message), _ = peer.ask(SET % text)
        assert (number, code) == (7, 3) and cause in message, text
    _, topic, (error,) = peer.ask(r'[2,"room.close",[{"room":"a","\ud83d":1}]]')
    assert (topic, error["code"], error["method"]) == ("error", 3, "room.close")
    assert room.hash() == before


def test_malformed_json_ends_the_connection_with_its_place(server):
    for text in ["01", "1.", ".5", "+1", "-", "1e", "0x1", "NaN", "tru", "1 2", "[1,]", "[,1]",
                 "[1}", '{"a"}', '{"a":}', '{"a":1,}', "{1:2}", "'a'", r'"\x"', r'"\u12g4"',
                 '"\t"', '"a', "\ufeff1", "1}]}]]"]:
        with RawPeer(server) as peer:
            _, topic, (error,) = peer.ask(SET % text)
            assert (topic, error["code"]) == ("error", 3) and "line 1, column" in error["message"]
            assert peer.read_close_code() == 1008, text


def test_a_mistake_in_a_file_is_placed_at_the_end_of_the_wrong_token(tmp_path):
    for text, line, column in [
        ('{"a": "x"\n  "b\\"c": 2}', 2, 8), ('{"a":1 22}', 1, 9), ('{"a":1]', 1, 7),
        ('[1,\n1 "abc"]', 2, 7), ("{abc:1}", 1, 4), ('{"a":none}', 1, 9), ('{"\xe9":,}', 1, 6),
        (r'{"a":"C:\xyz"}', 1, 10), ('{"a":"abc\n}', 1, 9), ('{"a":[1,\n', 2, 1),
        ('{} "abc', 1, 7), ('{"a":1} x', 1, 9), ('{"b":0,"a":1e999}', 1, 16),
    ]:
        (tmp_path / "args").write_text(text, "utf-8")
        complaint = run_ledge("call", "hello", f"@{tmp_path}/args", status=2).stderr
        assert f"line {line}, column {column}:" in complaint, text


def test_a_file_that_is_not_utf8_is_refused_with_its_place(tmp_path):
    (tmp_path / "args").write_bytes('{\n"room": "\xe9t\xe9"}'.encode("latin-1"))
    complaint = run_ledge("call", "hello", tmp_path / "args", status=2).stderr
    assert "line 2" in complaint and "UTF-8" in complaint


def test_keys_that_json_lacks_are_written_as_text(peer, room):
    room.set({"id": 1, "data": {1: "a", (2,): "b", None: b"\xff"}})
    (sprite,) = peer.ask('[0,1,"sprite.get",[{"room":"a"}]]')[3]["sprites"]
    assert sprite["data"] == {"1": "a", "kQI=": "b", "null": {"$base64": "/w=="}}


def test_a_large_upload_and_download_fit_a_small_server(peer, tmp_path):
    data = random.Random(1).randbytes(6_000_001)
    spelt = {"$base64": base64.b64encode(data).decode()}
    assert peer.ask(json.dumps([0, 1, "hello", [{"token": spelt}]]))[2] is None
    (tmp_path / "big.000001.ledge").write_bytes(data)
    assert peer.ask('[0,1,"recording.read",[{"name":"big.000001.ledge"}]]')[3]["data"] == spelt


def peak_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) << 10


def test_many_small_values_take_no_memory_outside_the_limit(server, peer):
    before = peak_bytes(server)
    assert peer.ask('[0,1,"hello",[{"x":[%s{}]}]]' % ("{}," * 400_000))[2][0] == 3
    assert peak_bytes(server) - before < 64 << 20
