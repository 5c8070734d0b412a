"""The WebAssembly module gives the server's results, and the TypeScript client drives it."""
import gzip

import check
import pytest
from harness import ALL_RULES, ROOT, Room, busy_room, run
from wasm_relay import wasm_engines

TYPESCRIPT = ROOT / "client-examples/typescript"

# The module has its own C library, which reads and prints these numbers.
NUMBERS = """return {init = function(room)
  local texts = {}
  local hard = {"1", "2.2250738585072011", "9.007199254740993", "0.3000000000000000167"}
  for power = -320, 300, 7 do
    for _, digits in ipairs(hard) do
      local x = tonumber(digits .. "e" .. power)
      texts[#texts + 1] = string.format("%.17g %.3e ", x, x % 0.7) .. x ^ 0.3
    end
  end
  room.data.texts = texts
  room.data.ties = string.format("%.0f %.0f %.1f %g", 0.5, 1.5, 0.25, 0x1.8p-1)
end}"""


@pytest.fixture(scope="module")
def open_engine():
    with wasm_engines() as opener:
        yield opener


def test_it_is_small():
    assert len(gzip.compress((TYPESCRIPT / "dist/ledge.wasm").read_bytes())) < 450_000


def test_a_sample_of_the_golden_files(open_engine):
    queries = check.HERE / "rules-1/queries-walkers.calls"
    check.check_embedded([*sorted(check.HERE.glob("*.ledge")), queries], open_engine)


@pytest.mark.parametrize("rules", ALL_RULES)
def test_it_gives_the_servers_contacts_and_snapshot(open_engine, client, rules):
    with open_engine() as module:
        here, there = busy_room(module, rules=rules), busy_room(client, rules=rules)
        assert here.step(100) == there.step(100) != []
        assert here.call("room.snapshot") == there.call("room.snapshot")


def test_a_script_reads_and_prints_numbers_as_on_the_server(open_engine, client):
    with open_engine() as module:
        rooms = Room(module), Room(client)
        for room in rooms:
            room.call("script.set", source=NUMBERS)
        here, there = (room.call("room.get")["data"] for room in rooms)
        assert here == there and len(here["texts"]) > 300


def test_the_typescript_client():
    run("node", "--test", "test/local.test.js", cwd=TYPESCRIPT)


def test_the_predictor():
    run("node", "--test", "test/predictor.test.js", cwd=TYPESCRIPT)
