#!/usr/bin/python3
"""Measures how many branches of the physics the golden files take, and fails below the target.

Lines that assert or allocate are counted apart: no input fails an assertion, and a lack of memory
is never part of a recording. The simulation tests fail allocations instead.
"""
import argparse
import json
import os
import platform
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "compatibility"))

import releases  # noqa: E402

MODULES = "geometry", "world", "dynamics"
TARGET = 0.9
RAW = "all, with lines that assert or allocate"
BACKENDS = {"x86_64": ["plain", "sse2", "avx2"], "aarch64": ["plain", "neon"]}
ASSERTS_OR_ALLOCATES = re.compile(
    r"\b(assert|array_push|array_extend|arena_array|\w*_reserve|heap_\w+|(world|keyed)_sort"
    r"|error_out_of_memory|SPRITE_COLUMNS|SPRITE_LISTS)\(")


def measure(source: Path) -> list[dict]:
    """Returns gcovr's account of each file."""
    folder = source / "build-coverage"
    releases.configure(source, folder, "-O0 --coverage")
    releases.build(folder)
    for counts in folder.rglob("*.gcda"):
        counts.unlink()
    # The counters are not atomic.
    variables = os.environ | {"LEDGE": str(folder / "ledge"), "LEDGE_THREADS": "1"}
    for number, backend in enumerate(BACKENDS[platform.machine()]):
        subprocess.run([sys.executable, HERE.parent / "check.py", "--backend", backend,
                        *([] if number else ["--heavy"])], env=variables, check=True)
    report = subprocess.check_output(["gcovr", "--json", "--root", source / "server", folder])
    return json.loads(report)["files"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default=releases.RELEASES[-1].commit,
                        help="by default, the last release")
    parser.add_argument("--missed", action="store_true", help="list the lines that fall short")
    options = parser.parse_args()
    source = releases.export(options.commit)

    taken, total = Counter[str](), Counter[str]()
    for file in measure(source):
        module = Path(file["file"]).parts[0]
        if module not in MODULES:
            continue
        texts = (source / "server" / file["file"]).read_text().splitlines()
        for line in file["lines"]:
            text = texts[line["line_number"] - 1]
            counts = [branch["count"] for branch in line["branches"]]
            is_apart = ASSERTS_OR_ALLOCATES.search(text)
            for row in [RAW] if is_apart else [module, "all", RAW]:
                taken[row] += sum(count > 0 for count in counts)
                total[row] += len(counts)
            if options.missed and not is_apart and not all(counts):
                print(f"{file['file']}:{line['line_number']}: {text.strip()}")
    for row in *MODULES, "all", RAW:
        print(f"{row:40} {taken[row]:5} of {total[row]:5}  {taken[row] / total[row]:.1%}")
    sys.exit(taken["all"] < TARGET * total["all"])


if __name__ == "__main__":
    main()
