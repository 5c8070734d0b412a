#!/usr/bin/python3
"""Checks the program that $LEDGE names against the golden files. See docs/determinism.md."""
import argparse
import hashlib
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "server"), str(HERE.parents[1] / "client-examples/python")]

import transcript  # noqa: E402
from harness import Server, run_ledge  # noqa: E402
from wasm_relay import wasm_engines  # noqa: E402

# Added since the first digests were taken.
ADDED_FIELD = re.compile(
    rb', ?"cell": ?\[\d+, ?\d+\]|,"events":\[.*\](?=}$)'
    rb'|,"rules":\d+,"rate":.*"touching":[][0-9,]*(?=,"sprites":)',  # the rest of an opening state
    re.MULTILINE,
)
RECORDINGS_PER_RUN = 16  # keeps a slow build within the time that one run is given


def replay_digest(path, *flags):
    """Pins what a recording's hashes do not: the geometry of its contacts."""
    replay = run_ledge("replay", "--every", 10, *flags, path, text=False).stdout
    return hashlib.sha256(ADDED_FIELD.sub(b"", replay)).hexdigest()


def check_recordings(paths, *flags):
    for start in range(0, len(paths), RECORDINGS_PER_RUN):
        batch = paths[start:start + RECORDINGS_PER_RUN]
        verdicts = run_ledge("verify", "--complete", "--threads", 1, *flags, *batch, status=None)
        failures = [line for line in verdicts.stdout.splitlines() if ": FAILED" in line]
        assert verdicts.returncode == 0, "\n".join(failures) + verdicts.stderr


def check_digests(paths, *flags):
    for path in paths:
        digest = replay_digest(path.with_suffix(".ledge"), *flags)
        assert digest == path.read_text().strip(), f"{path}: the replay has changed"


def check_transcripts(paths, *flags):
    for path in paths:
        with Server(*flags) as server:
            transcript.match(transcript.load(path), server.connect(), path)


def check_crashes(paths, *flags):
    """The rooms of a killed server reopen and go on as they would have, in sound files."""
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            data = shutil.copytree(path.with_suffix(""), Path(folder, "data"))
            with Server("--data", data, *flags) as server:
                transcript.match(transcript.load(path), server.connect(), path)
            assert not list(data.glob("*~damaged*")), server.log
            # An ephemeral room is not reopened, so nothing closes its file.
            closed = set(data.glob("*.ledge")) - set(data.glob("ephemeral.*"))
            check_recordings(sorted(closed), *flags)


CHECKS = {".ledge": check_recordings, ".calls": check_transcripts, ".sha256": check_digests,
          ".crash": check_crashes}


def check_in_parallel(check, paths, *flags):
    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda first: check(paths[first::cores], *flags), range(cores)))


def check_embedded(paths, open_engine):
    """An engine in a process has only calls, so this takes recordings and transcripts alone."""
    for path in paths:
        with open_engine() as client:
            if path.suffix == ".calls":
                transcript.match(transcript.load(path), client, path)
            else:
                verdict = client.call("recording.verify", {"data": path.read_bytes()})
                assert verdict["ok"] and verdict["complete"], f"{path}: {verdict}"


def golden_files(suffix, heavy=False, rules="*"):
    """The heavy ones exhaust the budgets of work, which takes seconds."""
    folders = [*[""] * (rules in ("*", "1")), f"rules-{rules}/", *[f"rules-{rules}/heavy/"] * heavy]
    return [path for folder in folders for path in sorted(HERE.glob(f"{folder}*{suffix}"))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto", help="or wasm, for the WebAssembly module")
    parser.add_argument("--heavy", action="store_true", help="the slow files too")
    parser.add_argument("--rules", default="*", metavar="N", help="only the files of those rules")
    parser.add_argument("--kinds", nargs="+", choices=CHECKS, default=CHECKS, help="only these")
    parser.add_argument("--also", type=Path, metavar="FOLDER",
                        help="one that generate.py has filled, for rules that are not released")
    parser.add_argument("--every", type=int, default=1, metavar="N",
                        help="only each Nth file of a kind, for an emulator")
    options = parser.parse_args()
    try:
        for suffix in options.kinds:
            more = sorted(options.also.glob(f"*{suffix}")) if options.also else []
            paths = (golden_files(suffix, options.heavy, options.rules) + more)[::options.every]
            if options.backend != "wasm":
                check_in_parallel(CHECKS[suffix], paths, "--backend", options.backend)
            elif suffix in (".ledge", ".calls"):
                with wasm_engines() as open_engine:
                    check_embedded(paths, open_engine)
    except AssertionError as error:
        sys.exit(str(error))
