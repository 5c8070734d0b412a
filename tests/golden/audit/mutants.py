#!/usr/bin/python3
"""Mutation testing: halves and doubles each tuning constant of the physics, one at a time, and
reports which golden file notices. It fails if a constant that exempt.txt does not list is noticed
in neither direction.
"""
import argparse
import fnmatch
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[2] / "build-mutants"
os.environ["LEDGE"] = str(WORK / "build/ledge")
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1] / "compatibility")]

import check  # noqa: E402
import releases  # noqa: E402

MODULES = "dynamics", "world", "geometry"
# A macro or an enumerator whose value has a number in it.
DEFINITION = re.compile(r"^(?:#define| +) (?P<name>[A-Z][A-Z_0-9]+) (?:= )?"
                        r"(?P<value>[^,{}\n]*\b\d[^,{}\n]*?),? *(?://.*)?$", re.MULTILINE)
NEAR_ONE = re.compile(r"0\.9|\(1 [-+]")


class Constant(NamedTuple):
    label: str  # such as "dynamics/sleep.c:REST_FALL_S"
    path: Path
    definition: re.Match[str]

    def scaled(self, change: str) -> str:
        """The text of its file, with the value changed by a suffix such as "/ 2"."""
        text, value = self.definition.string, self.definition["value"]
        start, end = self.definition.span("value")
        # What matters in a cosine is its distance from 1.
        new = f"1 - (1 - ({value})) {change}" if NEAR_ONE.match(value) else f"({value}) {change}"
        return f"{text[:start]}({new}){text[end:]}"


def constants(server: Path) -> Iterator[Constant]:
    for module in MODULES:
        for path in sorted((server / module).rglob("*.[ch]")):
            for definition in DEFINITION.finditer(path.read_text()):
                yield Constant(f"{path.relative_to(server)}:{definition['name']}", path, definition)


def matches(constant: Constant, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(constant.label, pattern) for pattern in patterns)


def first_failure(files: list[Path]) -> Optional[Path]:
    """Moves it to the front of `files`, since neighbouring constants tend to show in one file."""
    for path in files:
        try:
            check.CHECKS[path.suffix]([path])
        except (AssertionError, ConnectionError, subprocess.TimeoutExpired):
            files.remove(path)
            files.insert(0, path)
            return path
    return None


def is_noticed(constant: Constant, factor: int, files: list[Path]) -> bool:
    failures = {}
    for change in f"/ {factor}", f"* {factor}":
        constant.path.write_text(constant.scaled(change))
        releases.build(WORK / "build")
        failures[change] = first_failure(files)
    constant.path.write_text(constant.definition.string)
    print(f"{constant.label:55}", *(f"{change}: {path.name if path else 'UNNOTICED':24}"
                                    for change, path in failures.items()), flush=True)
    return any(failures.values())


def copy_changed(source: str, target: str) -> None:
    """Leaves an unchanged file's time alone, so that it is not compiled again."""
    if not os.path.exists(target) or Path(source).read_bytes() != Path(target).read_bytes():
        shutil.copy(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only these, exempt or not: 'dynamics/sleep*'")
    parser.add_argument("--commit", default=releases.RELEASES[-1].commit,
                        help="by default, the last release")
    parser.add_argument("--factor", type=int, default=2)
    parser.add_argument("--files", type=Path, nargs="+", help="try these as the golden files")
    options = parser.parse_args()

    source = releases.export(options.commit)
    copy = shutil.copytree(source, WORK / source.name, copy_function=copy_changed,
                           ignore=shutil.ignore_patterns("build*", "node_modules"),
                           dirs_exist_ok=True)
    releases.configure(copy, WORK / "build", "-O1")
    releases.build(WORK / "build")
    files = options.files or [path for suffix in check.CHECKS
                              for path in check.golden_files(suffix, heavy=True)]
    if failure := first_failure(files):
        sys.exit(f"{failure} fails with nothing changed")

    exempt = re.sub("#.*", "", (HERE / "exempt.txt").read_text()).split()
    chosen = [constant for constant in constants(copy / "server")
              if (matches(constant, options.patterns) if options.patterns
                  else not matches(constant, exempt))]
    unnoticed = [constant.label for constant in chosen
                 if not is_noticed(constant, options.factor, files)]
    print(f"{len(chosen) - len(unnoticed)} of {len(chosen)} constants are pinned")
    sys.exit(1 if unnoticed or not chosen else 0)


if __name__ == "__main__":
    main()
