"""Runs wasm_relay.mjs, whose clients each talk to a WebAssembly engine of their own."""
import contextlib
import subprocess
from pathlib import Path

import ledge


@contextlib.contextmanager
def wasm_engines():
    """Gives a function that returns a client of a new engine."""
    command = ["node", Path(__file__).with_suffix(".mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:
        port = int(relay.stdout.readline())
        yield lambda: ledge.Client(port=port, timeout=180)
