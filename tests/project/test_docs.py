"""The documents' code runs, and their links lead somewhere."""
import json
import os
import re
import sys

import msgpack
import pytest
from harness import PROGRAM, ROOT, run, skip_if_sanitized

TYPESCRIPT = ROOT / "client-examples/typescript"
RUNNABLE = ["README.md", "docs/tutorial.md", "docs/scripts.md", "docs/multiplayer.md",
            pytest.param("docs/embedding.md", marks=skip_if_sanitized),
            pytest.param("docs/verification.md", marks=skip_if_sanitized),
            "client-examples/python/README.md", "client-examples/typescript/README.md",
            "client-examples/leaderboard/README.md"]
PAGES = [page for pattern in ("*.md", "docs/*.md", "protocol/*.md", "client-examples/*/*.md")
         for page in ROOT.glob(pattern)]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_code_runs_and_prints_what_is_shown(page, server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", "0123456789abcdef" * 4)  # as the README exports it
    output = []
    tests = [block for block in blocks(page, "python") if block.startswith("def test_")]
    if script := [block for block in blocks(page, "python") if block not in tests]:
        output.append(run(sys.executable, "-c", "".join(script), cwd=ROOT).stdout)
    if tests:
        (tmp_path / "test_page.py").write_text("".join(tests))
        output.append(run(sys.executable, "-m", "pytest", "-p", "ledge.pytest_plugin",
                          cwd=tmp_path).stdout)
    for block in blocks(page, "js"):
        output.append(run("node", "--input-type=module", "-e", block, cwd=TYPESCRIPT).stdout)
    for block in blocks(page, "sh"):
        block = block.replace("build/ledge", PROGRAM).replace("python3", sys.executable)
        environment = {**os.environ, "LEDGE_CONNECT": f"{server.host}:{server.port}"}
        output.append(run("sh", "-ec", block, cwd=ROOT, env=environment).stdout)
    assert output
    for shown in blocks(page, "text"):
        assert shown in "".join(output)


def test_the_tutorial_can_be_pasted_into_a_prompt_after_the_readmes_export():
    script = [block for block in blocks("docs/tutorial.md", "python") if "def test_" not in block]
    done = run(sys.executable, "-i", input="".join(script),
               env={**os.environ, "LEDGE_SECRET": "0123456789abcdef" * 4})
    assert "Error" not in done.stderr
    for shown in blocks("docs/tutorial.md", "text"):
        assert all(line in done.stdout for line in shown.splitlines())


def test_the_manual_shows_the_example_script_whole():
    assert blocks("docs/scripts.md", "lua") == [
        (ROOT / "client-examples/scenarios/coins.lua").read_text()]


def test_every_dev_command_that_is_shown_exists():
    shown = {word for page in PAGES for word in re.findall(r"\./dev (\w+)", page.read_text())}
    offered = re.findall(r"^  (\w+)", run(ROOT / "dev", "help").stdout, re.M)
    assert {"demo", "test", "serve"} <= shown <= set(offered)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, path)


def test_the_readme_lists_every_page_of_the_manual():
    readme = (ROOT / "README.md").read_text()
    assert [page.name
            for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


def test_the_example_exchange_is_exact_to_the_byte(client):
    def bin_as_hex(value):
        return f"bin {value.hex()}"

    exchange = blocks("protocol/examples.md", "(client|server)")
    assert {side for side, _ in exchange} == {"client", "server"}
    with client.socket.makefile("rb") as stream:
        for side, block in exchange:
            meaning, hex_bytes = block.split("\n\n")
            data = bytes.fromhex(hex_bytes)
            decoded = json.dumps(msgpack.unpackb(data), default=bin_as_hex)
            assert json.loads(decoded) == json.loads(meaning)
            if side == "client":
                client.socket.sendall(data)
            else:
                assert stream.read(len(data)).hex(" ") == data.hex(" ")
