"""Runs a private server, for tests and scripts."""
from __future__ import annotations

import atexit
import os
import subprocess
import tempfile
import threading
from types import EllipsisType
from typing import Any

from .client import Client
from .wire import DEFAULT_HOST

PATIENCE_S = 60
# These would lead it to a real server's recordings, port and sidecar.
NOT_INHERITED = ("LEDGE_DATA", "LEDGE_HTTP", "AGONES_SDK_HTTP_PORT")


def _inherited_secret(flags: tuple[str | os.PathLike[str], ...]) -> str | None:
    if any(str(flag).partition("=")[0] == "--secret-file" for flag in flags):
        return None
    if path := os.environ.get("LEDGE_SECRET_FILE"):
        with open(path, encoding="utf-8-sig") as file:
            return file.read().strip()
    return os.environ.get("LEDGE_SECRET", "").strip() or None


class Server:
    """`ledge serve` on a free loopback port. The program is $LEDGE, or else `ledge` on PATH.

    `flags` go to `ledge serve`, and `popen` to subprocess.Popen. It is stopped, at the latest,
    when Python exits.
    """

    host = DEFAULT_HOST

    def __init__(self, *flags: str | os.PathLike[str], program: str | None = None,
                 **popen: Any) -> None:
        program = program or os.environ.get("LEDGE") or "ledge"
        self._secret = None if "env" in popen else _inherited_secret(flags)
        popen.setdefault("env", {name: value for name, value in os.environ.items()
                                 if name not in NOT_INHERITED})
        self._log = tempfile.TemporaryFile("a+b")
        self._final_log: str | None = None
        try:
            self.process = subprocess.Popen(
                [program, "serve", "--listen", f"{self.host}:0", *flags], stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE, stderr=self._log, text=True, **popen)
        except FileNotFoundError:
            self._log.close()
            raise FileNotFoundError(f"{program} was not found; set LEDGE to its path") from None
        atexit.register(self.stop)
        self.port = self._read_port("listening on ")
        has_http = any(str(flag).partition("=")[0] == "--http" for flag in flags)
        self.http_port = self._read_port("http on ") if has_http else None

    def connect(self, token: str | EllipsisType | None = ...) -> Client:
        """By default it presents the secret that the server took from our environment, if any.

        `token=None` presents nothing.
        """
        return Client(self.host, self.port, token=self._secret if token is ... else token)

    @property
    def log(self) -> str:
        """What it has written to standard error."""
        if self._final_log is not None:
            return self._final_log
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def stop(self) -> int:
        """Asks it to end, kills it if it will not, and returns its exit status."""
        if self._final_log is not None:
            return self.process.returncode
        atexit.unregister(self.stop)
        self.process.terminate()
        try:
            self.process.communicate(timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        self._final_log = self.log
        self._log.close()
        return self.process.returncode

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _read_port(self, prefix: str) -> int:
        assert self.process.stdout
        watchdog = threading.Timer(PATIENCE_S, self.process.kill)
        watchdog.start()
        try:
            line = self.process.stdout.readline()
        finally:
            watchdog.cancel()
        if not line.startswith(prefix):
            status = self.stop()
            raise RuntimeError(f"the server did not start (exit status {status}):\n{self.log}")
        return int(line.rsplit(":", 1)[1])
