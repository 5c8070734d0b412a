"""Both client packages install outside the checkout, with no network, and run rooms."""
import os
import shutil
import sys
import tarfile

import pytest
from harness import ROOT, run, skip_if_sanitized

EXAMPLES = ROOT / "client-examples"
TYPESCRIPT = EXAMPLES / "typescript"

PYTHON_TEST = """
import pathlib, sys
import ledge

def test_installed(ledge_room):
    assert ledge.__file__.startswith(sys.prefix)
    assert pathlib.Path(ledge.__file__).with_name("py.typed").exists()
    assert ledge_room.clock_step(ticks=3)["tick"] == 3

def test_in_process():
    room = ledge.Local().room("a")
    room.create(paused=True)
    assert room.clock_step(ticks=4)["tick"] == 4
"""

TYPESCRIPT_PROGRAM = """
import { connectWebSocket, type Room, type Sprite } from "ledge-client";
import { openLocal } from "ledge-client/local";
import { connect, startServer } from "ledge-client/node";

const server = await startServer();
const room: Room = (await connect({ port: server.port })).room("a");
await room.call("room.create", { paused: true });
const tick: number = (await room.call("clock.step", { ticks: 3 })).tick;
// A program that never sends a pair as `damping` can compute with what it reads.
const halved = (sprite: Sprite): number => (sprite.damping ?? 0) / 2;
await room.call("sprite.set", {
  sprites: [{ id: 1, shape: { circle: 1 }, damping: [halved({ id: 1 }), 1] }],
});
// @ts-expect-error: there is no such argument
await room.call("clock.step", { tocks: 3 }).catch((error) => console.log(error.code));
console.log(tick, typeof connectWebSocket);
await server.stop();

const local = await openLocal();
local.callNow("room.create", { room: "a", paused: true });
const localTick: number = local.callNow("clock.step", { room: "a", ticks: 4 }).tick;
console.log(localTick);
"""


@skip_if_sanitized
def test_the_python_package(tmp_path):
    outside = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": ""}}
    source = shutil.copytree(EXAMPLES / "python", tmp_path / "source")
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env", **outside)
    python = tmp_path / "env/bin/python"
    pip = [python, "-m", "pip"]
    run(*pip, "wheel", "--no-index", "--no-build-isolation", "--no-deps", source, **outside)
    shutil.rmtree(source)
    run(*pip, "install", "--no-index", *tmp_path.glob("ledge-*.whl"), **outside)
    # The library is found by its soname, as an installed one is.
    outside["env"]["LD_LIBRARY_PATH"] = os.path.dirname(outside["env"].pop("LEDGE_LIBRARY"))
    (tmp_path / "test_installed.py").write_text(PYTHON_TEST)
    assert "2 passed" in run(python, "-m", "pytest", **outside).stdout


def test_the_typescript_package(tmp_path):
    # With no registry to ask, the one dependency is packed from the checkout's own copy.
    with tarfile.open(tmp_path / "msgpack.tgz", "w:gz") as archive:
        archive.add(TYPESCRIPT / "node_modules/@msgpack/msgpack", "package")
    offline = ["--offline", "--ignore-scripts", "--cache", tmp_path / "cache"]
    run("npm", "pack", *offline, TYPESCRIPT, cwd=tmp_path)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", *offline, "--no-audit", *tmp_path.glob("*.tgz"), cwd=tmp_path)
    (tmp_path / "main.ts").write_text(TYPESCRIPT_PROGRAM)
    run(TYPESCRIPT / "node_modules/.bin/tsc", "--strict", "--module", "nodenext",
        "--skipDefaultLibCheck", "main.ts", cwd=tmp_path)
    assert run("node", "main.js", cwd=tmp_path).stdout == "3\n3 function\n4\n"


def test_packing_without_the_engine_fails_and_names_the_remedy(tmp_path):
    shutil.copy(TYPESCRIPT / "package.json", tmp_path)
    done = run("npm", "pack", "--offline", "--cache", tmp_path / "cache", cwd=tmp_path, status=1)
    lines = [line.removeprefix("npm ERR! ") for line in done.stderr.splitlines()]  # as npm 9 has it
    remedy = "dist/ledge.wasm is missing: run ./dev build local"
    assert any(line.startswith(remedy) for line in lines)
    assert not list(tmp_path.glob("*.tgz"))


@pytest.mark.heavy
def test_installing_the_typescript_folder_builds_it(tmp_path):
    source = shutil.copytree(TYPESCRIPT, tmp_path / "client",
                             ignore=shutil.ignore_patterns("node_modules", "dist"))
    # With no registry to ask, it is given the packages that it would otherwise install.
    for package in "typescript", "@types/node", "undici-types", "@msgpack/msgpack", ".bin":
        shutil.copytree(TYPESCRIPT / "node_modules" / package, source / "node_modules" / package,
                        symlinks=True)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", "--cache", tmp_path / "cache", source,
        cwd=tmp_path / "app")
    program = 'console.log(typeof (await import("ledge-client/node")).connect)'
    assert run("node", "--input-type=module", "-e", program,
               cwd=tmp_path / "app").stdout == "function\n"


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (TYPESCRIPT / "package-lock.json").read_text()
