"""The program installs, from CMake and from the .deb, and works outside the checkout."""
import gzip
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
import yaml
from harness import PROGRAM, ROOT, require_namespaces, run, run_ledge, skip_if_sanitized

BUILD = Path(PROGRAM).parent
SCENARIOS = sorted(path.name for path in ROOT.glob("client-examples/scenarios/*.json"))


def assert_works(prefix):
    assert gzip.decompress((prefix / "share/man/man1/ledge.1.gz").read_bytes()).startswith(b".TH")
    for path in ("lib/systemd/system/ledge.service", "share/ledge/agones/fleet.yaml",
                 "share/ledge/ledge.d.lua", "include/ledge.h"):
        assert (prefix / path).is_file()
    for name in "libledge.so", "libledge.so.1", "libledge.a", "ledge.pc", "LedgeConfig.cmake":
        assert any(path.is_file() for path in prefix.glob(f"lib*/**/{name}")), name
    report = run(prefix / "bin/ledge", "run", "--tap", *SCENARIOS,
                 cwd=prefix / "share/ledge/scenarios").stdout
    assert len(re.findall(r"^ok ", report, re.M)) == len(SCENARIOS) > 0


def test_cmake_installs_it(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert_works(tmp_path)


GAME_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(game C)
find_package(Ledge 2 REQUIRED)
foreach(library ledge ledge_static)
  add_executable(${library} game.c)
  target_link_libraries(${library} Ledge::${library} ${MSGPACK})
endforeach()
"""


@skip_if_sanitized
def test_the_manuals_c_program_links_the_installed_library_in_every_way(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    [libraries] = {path.parent for path in tmp_path.rglob("libledge.a")}
    source = re.search(r"^```c\n(.*?)^```", (ROOT / "docs/embedding.md").read_text(), re.M | re.S)
    # Names of the core's own, which must not clash.
    (tmp_path / "game.c").write_text(source[1] + "int world_step, heap_alloc, sim_tick;\n")
    (tmp_path / "CMakeLists.txt").write_text(GAME_PROJECT)
    inside = {"cwd": tmp_path, "env": {**os.environ, "PKG_CONFIG_PATH": libraries / "pkgconfig"}}
    msgpack = run("sh", "-c", "pkg-config --libs msgpack-c || pkg-config --libs msgpack").stdout

    def compile_with(name, *options):
        flags = run("pkg-config", "--cflags", "--libs", *options, "ledge", **inside).stdout
        run("cc", "-Wall", "-Werror", "game.c", "-o", name, *flags.split(), *msgpack.split(),
            f"-Wl,-rpath,{libraries}", **inside)

    def assert_runs(*programs):
        for program in programs:
            assert '"tick"=>60,' in run(tmp_path / program).stdout

    compile_with("shared")
    run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=prefix",
        f"-DMSGPACK={msgpack.strip()}", **inside)
    run("cmake", "--build", "build", **inside)
    assert_runs("shared", "build/ledge")
    for path in libraries.glob("libledge.so*"):
        path.unlink()
    compile_with("static", "--static")
    assert_runs("static", "build/ledge_static")


@skip_if_sanitized
def test_the_libraries_export_what_the_header_declares_and_need_no_network_or_cryptography():
    header = (ROOT / "server/embed/ledge.h").read_text()
    declared = set(re.findall(r"^LEDGE_API .*?(ledge_\w+)\(", header, re.M))
    for name in "libledge.so", "libledge.a":
        table = ["--dynamic"] * name.endswith(".so")
        listing = run("nm", "--extern-only", *table, BUILD / name).stdout
        assert set(re.findall(r"^\w+ \w (\S+)$", listing, re.M)) == declared
        assert not re.findall(r" U (?:pthread|uv|yajl|EVP|HMAC)\w*", listing)


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's packaging tools")
def test_the_debian_package(tmp_path):
    # Working out the list of dependencies takes seconds, and changes none of the files.
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path,
        "-D", "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF", cwd=tmp_path)
    [package] = tmp_path.glob("ledge_*.deb")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_works(tmp_path / "root/usr")
    for script in "postinst", "postrm":
        assert "daemon-reload" in run("dpkg-deb", "--info", package, script).stdout


@pytest.mark.skipif("-" in BUILD.name, reason="a sanitizer needs /proc")
def test_the_image_has_all_that_a_scenario_needs(tmp_path):
    require_namespaces()
    run(ROOT / "server/packaging/make_image_root.sh", PROGRAM, tmp_path)
    text = (ROOT / "client-examples/scenarios/lockstep.json").read_text()
    (tmp_path / "wide.json").write_text(text, "utf-16")
    run(shutil.which("unshare"), "-r", "--root", tmp_path, "/usr/bin/ledge", "run", "/wide.json",
        env={})


def test_an_allocation_reuses_only_servers_of_the_fleets_version():
    fleet, allocation = (yaml.safe_load((ROOT / f"server/packaging/agones/{name}.yaml").read_text())
                         for name in ("fleet", "allocation"))
    current = {"agones.dev/fleet": "ledge", **fleet["spec"]["template"]["metadata"]["labels"]}

    def takes(state, labels):
        return any(selector["gameServerState"] == state
                   and selector["matchLabels"].items() <= {**current, **labels}.items()
                   for selector in allocation["spec"]["selectors"])

    assert takes("Allocated", {}) and takes("Ready", {}) and takes("Ready", {"version": "old"})
    assert not takes("Allocated", {"version": "old"})
    assert not takes("Allocated", fleet["spec"]["allocationOverflow"]["labels"])


@pytest.mark.parametrize("in_environment", [True, False])
def test_the_images_health_check_works_however_the_secret_is_given(
        start_server, tmp_path, monkeypatch, in_environment):
    line = re.search(r"^HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)
    _, *check = json.loads(line[1])
    (tmp_path / "secret").write_text("open sesame")
    if in_environment:
        monkeypatch.setenv("LEDGE_SECRET", "open sesame")
    server = start_server(*[] if in_environment else ["--secret-file", tmp_path / "secret"])
    monkeypatch.setenv("LEDGE_CONNECT", f"{server.host}:{server.port}")
    run_ledge(*check)
    server.process.send_signal(signal.SIGSTOP)
    try:
        os.waitpid(server.process.pid, os.WUNTRACED)
        run_ledge(*check, "--timeout", 0.05, status=2)
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_the_man_page_has_exactly_the_subcommands_and_their_flags():
    page = (ROOT / "server/packaging/ledge.1").read_text().replace(r"\-", "-")
    sections = re.findall(r"^\.SS ledge (\w+)(.*?)(?=^\.S[SH] )", page, re.M | re.S)
    described = {name: set(re.findall(r"^\.BI? (--[\w-]+)", text, re.M)) for name, text in sections}
    offered = {name: set(re.findall(r"^  (--[\w-]+)", run_ledge(name, "--help").stdout, re.M))
               for name in re.findall(r"^  (\w+) ", run_ledge("--help").stdout, re.M)}
    assert "--listen" in offered["serve"]
    assert described == offered
