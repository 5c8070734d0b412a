#!/usr/bin/python3
"""Mutation testing: halves or doubles each tuning constant of the simulation, or flips each switch
of the rules, and reports which golden file notices. It fails if none notices either change of a
constant that exempt.txt does not list.

Outcomes are kept in build-mutants, so a run that is stopped goes on where it was, and after a
change to the golden files only the new ones are tried.
"""
import argparse
import fnmatch
import hashlib
import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Optional

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[2] / "build-mutants"
os.environ["LEDGE"] = str(WORK / "build/ledge")
os.environ["CMAKE_C_COMPILER_LAUNCHER"] = "ccache"
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1] / "compatibility")]

import check  # noqa: E402
import constants  # noqa: E402
import releases  # noqa: E402

UNCHANGED = "unchanged"
FIRST_ROUND_S = 4  # for each change of a constant, before all the files are tried on either


def digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:10]


def holds(path: Path) -> bool:
    try:
        check.CHECKS[path.suffix]([path])
    except (AssertionError, ConnectionError, subprocess.TimeoutExpired):
        return False
    return True


class Trials:
    """Tries golden files on mutants, the likeliest first, and never the same pair twice."""

    def __init__(self, server: Path, files: list[Path]) -> None:
        self.files = {os.path.relpath(path, HERE.parent): path for path in files}
        self.digests = {name: digest(path) for name, path in self.files.items()}
        self.journal = WORK / "journal.json"
        kept = json.loads(self.journal.read_text()) if self.journal.exists() else {}
        self.sources = digest(*sorted(server.rglob("*.[ch]")))
        # For each mutant, whether each file holds. They are void once the sources change.
        self.outcomes: dict[str, dict[str, bool]] = (
            kept["outcomes"] if kept.get("sources") == self.sources else {})
        self.witnesses: dict[str, str] = kept.get("witnesses", {})  # the last to notice each mutant
        self.seconds: dict[str, float] = kept.get("seconds", {})

    def save(self) -> None:
        partial = self.journal.with_suffix(".partial")
        partial.write_text(json.dumps({name: getattr(self, name) for name in (
            "sources", "outcomes", "witnesses", "seconds")}))
        partial.replace(self.journal)

    def likeliest_first(self, mutant: str) -> list[str]:
        """A file is likely if it is quick, and has noticed constants in the same folder."""
        folder = os.path.dirname(mutant.split(":")[0])
        near = [name for other, name in self.witnesses.items() if other.startswith(folder)]
        return sorted(self.files, key=lambda name: (
            name != self.witnesses.get(mutant),
            self.seconds.get(name, 0) / (1 + 20 * near.count(name))))

    def witness(self, mutant: str, path: Path, text: str, most_s: float) -> Optional[str]:
        """The name of a file that fails when the source at `path` holds `text`. It takes as many
        of the likeliest files as are expected to need `most_s` seconds."""
        outcomes = self.outcomes.setdefault(mutant, {})
        names = self.likeliest_first(mutant)
        found = next((name for name in names if outcomes.get(self.digests[name]) is False), None)
        starts = itertools.accumulate((self.seconds.get(name, 0) for name in names), initial=0)
        untried = [name for name, start in zip(names, starts)
                   if start <= most_s and self.digests[name] not in outcomes]
        if found or not untried:
            return found
        original = path.read_text()
        try:
            path.write_text(text)
            releases.build(WORK / "build")
            for name in untried:
                started = time.monotonic()
                outcomes[self.digests[name]] = holds(self.files[name])
                if not outcomes[self.digests[name]]:
                    self.witnesses[mutant] = name
                    return name
                self.seconds[name] = time.monotonic() - started
            return None
        except releases.BuildError:
            if mutant == UNCHANGED:
                raise
            return None  # a static assertion forbids it, which no golden file can take credit for
        finally:
            path.write_text(original)
            self.save()


def is_noticed(constant: constants.Constant, factor: int, trials: Trials) -> bool:
    mutants = {f"{constant.label} {change}": change for change in constant.changes(factor)}
    order = sorted(mutants, key=lambda mutant: mutant not in trials.witnesses)
    for most_s, mutant in itertools.product((FIRST_ROUND_S, math.inf), order):
        text = constant.changed(mutants[mutant])
        if name := trials.witness(mutant, constant.path, text, most_s):
            print(f"{mutant:75} {name}", flush=True)
            return True
    print(f"{constant.label:75} UNNOTICED", flush=True)
    return False


def copy_changed(source: str, target: str) -> None:
    """Leaves an unchanged file's time alone, so that it is not compiled again."""
    if not os.path.exists(target) or Path(source).read_bytes() != Path(target).read_bytes():
        shutil.copy(source, target)


def working_copy(source: Path) -> Path:
    """It has one place whatever the commit, so that ninja and ccache can reuse their work."""
    copy = shutil.copytree(source, WORK / "source", copy_function=copy_changed, dirs_exist_ok=True,
                           ignore=shutil.ignore_patterns("build*", "node_modules"))
    for path in list(copy.rglob("*.[ch]")):
        if not (source / path.relative_to(copy)).exists():
            path.unlink()
    return copy


def choose(found: list[constants.Constant], patterns: list[str]) -> list[constants.Constant]:
    """Those that match a pattern, or with none those that are not exempt."""
    listed = set[str]()
    for pattern in patterns or re.sub("#.*", "", (HERE / "exempt.txt").read_text()).split():
        labels = fnmatch.filter([constant.label for constant in found], pattern)
        if not labels:
            sys.exit(f"no constant matches {pattern}")
        listed.update(labels)
    return [constant for constant in found if (constant.label in listed) == bool(patterns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only these, exempt or not: 'dynamics/sleep/*'")
    parser.add_argument("--commit", default=releases.RELEASES[-1].commit,
                        help="by default, the last release")
    parser.add_argument("--factor", type=int, default=2)
    parser.add_argument("--files", type=Path, nargs="+", help="try these as the golden files")
    options = parser.parse_args()

    copy = working_copy(releases.export(options.commit))
    releases.configure(copy, WORK / "build", "-O1")
    found = list(constants.find(copy / "server"))
    chosen = choose(found, options.patterns)
    trials = Trials(copy / "server", options.files or [
        path for suffix in check.CHECKS for path in check.golden_files(suffix, heavy=True)])
    table = copy / "server" / constants.RULES_TABLE
    if name := trials.witness(UNCHANGED, table, table.read_text(), math.inf):
        del trials.outcomes[UNCHANGED]
        trials.save()
        sys.exit(f"{name} fails with nothing changed")

    pinned = sum(is_noticed(constant, options.factor, trials) for constant in chosen)
    print(f"{pinned} of {len(chosen)} constants are pinned; {len(found)} were found")
    sys.exit(pinned < len(chosen))


if __name__ == "__main__":
    main()
