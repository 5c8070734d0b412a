#!/usr/bin/python3
"""Checks that the program that $LEDGE names still serves what was written for each release.

Run it by './dev compatibility'. See docs/development.md.
"""
import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parents[1] / folder)
                for folder in ("tests/golden", "tests/server", "client-examples/python")]

import calls  # noqa: E402
import releases  # noqa: E402
from harness import PROGRAM  # noqa: E402
from transcript import Mismatch  # noqa: E402

FIRST_SEED = 1000  # above those of the golden files


def compare_calls(release: releases.Release, source: Path, seeds: int) -> bool:
    subprocess.run([source / "dev", "build"], check=True, env=os.environ | {"SANITIZE": ""})
    try:
        count = sum(calls.compare(source / "build/ledge", rules,
                                  range(FIRST_SEED, FIRST_SEED + seeds))
                    for rules in range(1, release.rules + 1))
    except Mismatch as mismatch:
        print(mismatch)
        return False
    print(f"{count} calls had the same answers and events")
    return True


def run_old_tests(source: Path, arguments: list[str], **variables: str) -> bool:
    """Runs pytest in the release's tree, on the new program but the release's clients."""
    # The tests look for the C client beside the program.
    folder = source / "build/under-test"
    folder.mkdir(exist_ok=True)
    shutil.copy(source / "build/ledge_c_example", folder)
    program = shutil.copy(PROGRAM, folder / "ledge")
    command = [sys.executable, "-m", "pytest", "-c", ".pytest.ini", "-n", "auto", *arguments]
    return subprocess.run(command, cwd=source,
                          env=os.environ | {"LEDGE": str(program), **variables}).returncode == 0


def run_tests(release: releases.Release, source: Path) -> bool:
    # Given nothing to run, the release's own script builds its clients and what its tests need.
    subprocess.run([source / "dev", "test", "server", "--version"], check=True,
                   env=os.environ | {"SANITIZE": ""})
    excluded = [f"--deselect=tests/server/{test}" for test in release.excluded_tests]
    # Its examples and scenarios must also work as users will run them, under the newest rules.
    examples = [f"{release.tool_tests}/{name}"
                for name in ("test_examples.py", "test_run.py::test_the_examples_pass")]
    return all([run_old_tests(source, ["tests/server", *excluded], LEDGE_RULES=str(release.rules)),
                run_old_tests(source, examples)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev compatibility", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["calls", "tests"], help="only this part")
    parser.add_argument("--seeds", type=int, default=40, help="worlds of each theme to compare")
    options = parser.parse_args()
    failed = []
    for release in releases.RELEASES:
        source = releases.export(release.commit)
        if options.part != "tests" and not compare_calls(release, source, options.seeds):
            failed.append(f"release {release.number} answers differently")
        if options.part != "calls" and not run_tests(release, source):
            failed.append(f"the tests of release {release.number} fail")
    sys.exit("; ".join(failed) or 0)


if __name__ == "__main__":
    main()
