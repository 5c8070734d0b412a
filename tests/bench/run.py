#!/usr/bin/python3
"""Runs the benchmark, and prints medians and ratios beside their targets.

Each file in measurements/ lists its own by name in MEASUREMENTS. To profile one engine on
one scene, run the benchmark once, so that the scene's file exists, and then:

    perf record build/ledge-bench ticks ledge build/scenes/pile.json
    perf record build/ledge-bench call_ticks ledge build/scenes/rain.json 1
"""

import argparse
import importlib
from pathlib import Path

from harness import Bench, Measurement

HERE = Path(__file__).resolve().parent


def find_measurements() -> dict[str, Measurement]:
    found: dict[str, Measurement] = {}
    for path in sorted(HERE.glob("measurements/*.py")):
        found.update(importlib.import_module(f"measurements.{path.stem}").MEASUREMENTS)
    return found


def main() -> int:
    measurements = find_measurements()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(measurements)}"
    )
    parser.add_argument(
        "--build", type=Path, default=HERE.parent.parent / "build", help="where ledge-bench is"
    )
    parser.add_argument("--rounds", type=int, default=5, help="how many runs a median is taken of")
    parser.add_argument(
        "--strict", action="store_true", help="exit with status 1 if a target is missed"
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in measurements:
            parser.error(f"no measurement is called {name}; there are {', '.join(measurements)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (options.build / "ledge-bench").exists():
        parser.error(f"{options.build} holds no ledge-bench; ./dev bench builds it")

    bench = Bench(options.build.resolve(), options.rounds)
    for name in options.names or measurements:
        print(name, flush=True)
        measurements[name](bench)
    for label in bench.missed:
        print(f"missed: {label}")
    return int(options.strict and bool(bench.missed))


if __name__ == "__main__":
    raise SystemExit(main())
