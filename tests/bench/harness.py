"""What every measurement shares: scene files, running `ledge-bench` in turns, and printing."""

import json
import re
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scenes

Figures = dict[str, float]

SPRITES_PER_LINE = 10_000


@dataclass
class Bench:
    build: Path
    rounds: int
    missed: list[str] = field(default_factory=list)

    def scene_file(self, name: str, make: Callable[[], scenes.Json] | None = None) -> Path:
        """The file of one of the standard scenes, or of the one that `make` gives."""
        path = self.build / "scenes" / f"{name}.json"
        edited = max(source.stat().st_mtime for source in Path(__file__).parent.rglob("*.py"))
        if not path.exists() or path.stat().st_mtime < edited:
            write_scene((make or scenes.SCENES[name])(), path)
        return path

    def run(self, *arguments: str | Path) -> Figures:
        """Runs `ledge-bench` once."""
        command = [self.build / "ledge-bench", *arguments]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        # Some builds of Chipmunk print a greeting, which this passes over.
        return {name: float(value) for name, value in re.findall(r"^(\S+) (\S+)$", output, re.M)}

    def in_turns(self, commands: Mapping[str, Sequence[str | Path]]) -> dict[str, Figures]:
        """Each command's medians. They take turns, so that a slow spell hits them all alike."""
        runs = [
            {name: self.run(*words) for name, words in commands.items()} for _ in range(self.rounds)
        ]
        return {name: medians([run[name] for run in runs]) for name in commands}

    def repeat(self, *arguments: str | Path) -> Figures:
        """One command's medians."""
        return medians([self.run(*arguments) for _ in range(self.rounds)])

    def show(
        self,
        label: str,
        value: float,
        unit: str,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        """Prints a figure beside its target, if it has one."""
        digits = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        line = f"  {label:<48}{digits:>10} {unit:<6}"
        if at_least is not None:
            line += self.verdict(label, f"at least {at_least:g}", value >= at_least)
        if at_most is not None:
            line += self.verdict(label, f"at most {at_most:g}", value <= at_most)
        print(line.rstrip(), flush=True)

    def verdict(self, label: str, target: str, met: bool) -> str:
        if not met:
            self.missed.append(label)
        return f" target {target}: {'met' if met else 'MISSED'}"


Measurement = Callable[[Bench], None]


def medians(runs: Sequence[Figures]) -> Figures:
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def write_scene(scene: scenes.Json, path: Path) -> None:
    """Writes it in pieces, as scene.h describes."""
    path.parent.mkdir(exist_ok=True)
    unfinished = path.with_suffix(".part")
    with unfinished.open("w") as file:
        sprites = scene.get("sprites", [])
        for start in range(0, len(sprites) or 1, SPRITES_PER_LINE):
            end = start + SPRITES_PER_LINE
            piece = sprites[start:end]
            print(json.dumps({**scene, "sprites": piece}), file=file)
    unfinished.replace(path)


def require_agreement(what: str, figures: Mapping[str, Figures], tolerance: float) -> None:
    """Stops the benchmark unless every engine found what Ledge found, to within that share."""
    expected = figures["ledge"][what]
    for engine, found in figures.items():
        if abs(found[what] - expected) > tolerance * expected:
            raise SystemExit(
                f"the engines disagree on {what}: ledge {expected}, {engine} {found[what]}"
            )
