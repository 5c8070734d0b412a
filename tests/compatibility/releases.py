"""The released commits, and their programs built from git."""
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class BuildError(Exception):
    pass


class Release(NamedTuple):
    number: int
    commit: str
    rules: int  # the newest that it has
    tool_tests: str  # the folder of its test_examples.py and test_run.py
    excluded_tests: list[str]  # prefixes of names in its tests/server


RELEASES = [
    Release(1, "1567643dc2190ba201f7ee5d5a1cdaba14e1d592", rules=1, tool_tests="tests/server",
            excluded_tests=[
                # It looks for every flag, new ones too, in the old manual.
                "test_cli.py::test_the_manual_has_every_flag_of_serve",
                # It allows no new limit. calls.py checks that the old ones stand.
                "test_server_limits.py::test_every_limit_that_hello_publishes",
                # It allows no new method. Today's test of that name has the old rows too.
                "test_access.py::test_every_method_is_refused_without_the_right",
                # It allows no new key in a replay. tests/golden checks its digests without those.
                "test_recording_cli.py::test_golden_and_fresh_recordings_verify",
            ]),
    Release(2, "6eb1f688b4530f5322d3c339ca113baa940dd479", rules=2,
            tool_tests="tests/server/tools", excluded_tests=[]),
]


def export(commit: str) -> Path:
    """Returns a folder that holds the commit's files, and is kept for the next run."""
    name = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "--short=12", commit],
                                   text=True).strip()
    folder = ROOT / "build-releases" / name
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
        subprocess.run(["tar", "-x", "-C", partial], input=archive, check=True)
        partial.rename(folder)
    return folder


def configure(source: Path, folder: Path, flags: str) -> None:
    """Prepares a build of the server alone, with these compiler flags."""
    subprocess.run(["cmake", "-S", source, "-B", folder, "-G", "Ninja", "-DBUILD_TESTING=OFF",
                    "-DCMAKE_BUILD_TYPE=Custom", f"-DCMAKE_C_FLAGS={flags}"],
                   check=True, stdout=subprocess.DEVNULL)


def build(folder: Path) -> None:
    done = subprocess.run(["cmake", "--build", folder, "--target", "ledge"], text=True,
                          capture_output=True)
    if done.returncode:
        raise BuildError(f"{folder} does not build:\n{done.stdout}{done.stderr}")
