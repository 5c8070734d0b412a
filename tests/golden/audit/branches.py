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
from fnmatch import fnmatch
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "compatibility"))

import releases  # noqa: E402

MODULES = "geometry", "world", "dynamics"
OTHER_MODULES = "script", "sim"  # only shown: much of them refuses damaged files and bad calls
TARGET = 0.9
RAW = "all, with lines that assert or allocate"
BACKENDS = {"x86_64": ["plain", "sse2", "avx2"], "aarch64": ["plain", "neon"]}
ALL_ASSERTIONS = "world/validate.c"  # which only sanitizer builds run
ASSERTS_OR_ALLOCATES = re.compile(
    r"\b(assert|array_push|array_extend|arena_array|\w*_reserve|heap_\w+|(world|keyed)_sort"
    r"|error_out_of_memory|SPRITE_COLUMNS|SPRITE_LISTS)\(")


def measure(source: Path, rules: str) -> list[dict]:
    """Returns gcovr's account of each file."""
    folder = source / "build-coverage"
    releases.configure(source, folder, "-O0 --coverage -fprofile-update=atomic")
    releases.build(folder)
    for counts in folder.rglob("*.gcda"):
        counts.unlink()
    variables = os.environ | {"LEDGE": str(folder / "ledge")}
    first, *others = BACKENDS[platform.machine()]
    runs = [[first, "--heavy"], *([backend, "--kinds", ".ledge"] for backend in others)]
    for flags in runs:
        subprocess.run([sys.executable, HERE.parent / "check.py", "--rules", rules, "--backend",
                        *flags], env=variables, check=True)
    objects = [path for module in MODULES + OTHER_MODULES
               for path in folder.glob(f"server/CMakeFiles/ledge_{module}*.dir")]
    report = subprocess.check_output(["gcovr", "--json", "--root", source / "server", *objects])
    return json.loads(report)["files"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default=releases.RELEASES[-1].commit,
                        help="by default, the last release")
    parser.add_argument("--missed", action="store_true", help="list the lines that fall short")
    parser.add_argument("--rules", default="*", metavar="N",
                        help="only the files of those rules, without the folders of other rules")
    options = parser.parse_args()
    source = releases.export(options.commit)

    taken, total = Counter[str](), Counter[str]()
    for file in measure(source, options.rules):
        module, folder = Path(file["file"]).parts[:2]
        is_of_other_rules = re.fullmatch(r"rules\d+", folder) and not fnmatch(
            folder, f"rules{options.rules}")
        if module not in MODULES + OTHER_MODULES or is_of_other_rules:
            continue
        texts = (source / "server" / file["file"]).read_text().splitlines()
        for line in file["lines"]:
            text = texts[line["line_number"] - 1]
            counts = [branch["count"] for branch in line["branches"]]
            is_apart = file["file"] == ALL_ASSERTIONS or ASSERTS_OR_ALLOCATES.search(text)
            rows = [module, "all", RAW] if module in MODULES else [module]
            for row in rows[2:] if is_apart else rows:
                taken[row] += sum(count > 0 for count in counts)
                total[row] += len(counts)
            if options.missed and not is_apart and not all(counts):
                print(f"{file['file']}:{line['line_number']}: {text.strip()}")
    for row in *MODULES, "all", RAW, *OTHER_MODULES:
        print(f"{row:40} {taken[row]:5} of {total[row]:5}  {taken[row] / total[row]:.1%}")
    sys.exit(taken["all"] < TARGET * total["all"])


if __name__ == "__main__":
    main()
