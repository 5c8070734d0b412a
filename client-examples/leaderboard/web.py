#!/usr/bin/env python3
"""Serves the golf page, its level and the leaderboard, on loopback."""
import argparse
import contextlib
import json
import signal
import threading
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from leaderboard import Leaderboard, Rejected, build_level
from ledge import Server

HERE = Path(__file__).resolve().parent
CLIENT = HERE.parent / "typescript"
# The page's import map names these, so there is no bundling step.
FOLDERS = {
    "/": HERE / "page",
    "/client/": CLIENT / "dist",
    "/msgpack/": CLIENT / "node_modules/@msgpack/msgpack/dist.esm",
}
TYPES = {".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript",
         ".wasm": "application/wasm"}
MAX_UPLOAD_BYTES = 1 << 20
NAME_MAX_LETTERS = 16


def list_files() -> dict[str, Path]:
    """Only these are ever served, by their paths in a URL."""
    files = {prefix + path.relative_to(folder).as_posix(): path
             for prefix, folder in FOLDERS.items()
             for path in folder.rglob("*") if path.suffix in TYPES}
    return {**files, "/": files["/index.html"]}


class Handler(BaseHTTPRequestHandler):
    timeout = 30
    lock = threading.Lock()  # of the leaderboard, and its one connection to Ledge

    def __init__(self, board: Leaderboard, files: dict[str, Path], *args: Any) -> None:
        self.board, self.files = board, files
        super().__init__(*args)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged: a page is dozens of files."""

    def reply(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def reply_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.reply(json.dumps(value).encode(), "application/json", status)

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if path == "/level":
            self.reply(self.board.level["snapshot"], "application/octet-stream")
        elif path == "/scores":
            with self.lock:
                ranked = sorted(self.board.best_strokes.items(), key=lambda row: row[1])
            self.reply_json(ranked)
        elif file := self.files.get(path):
            self.reply(file.read_bytes(), TYPES[file.suffix])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        """POST /rounds?name=NAME, with a recording as the body."""
        url, size = urlsplit(self.path), self.headers.get("Content-Length", "")
        if url.path != "/rounds":
            return self.send_error(HTTPStatus.NOT_FOUND)
        if not size.isdecimal() or int(size) > MAX_UPLOAD_BYTES:
            return self.reply_json({"reason": "a recording must give its length, of up to 1 MiB"},
                                   HTTPStatus.BAD_REQUEST)
        name = parse_qs(url.query).get("name", ["player"])[0][:NAME_MAX_LETTERS]
        recording = self.rfile.read(int(size))
        try:
            with self.lock:
                strokes = self.board.submit(name, recording)
            self.reply_json({"strokes": strokes})
        except Rejected as reason:
            self.reply_json({"reason": str(reason)}, HTTPStatus.UNPROCESSABLE_ENTITY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    port = parser.parse_args().port
    files = list_files()
    if "/client/ledge.wasm" not in files:
        parser.error("the page needs the WebAssembly module; run './dev build local' first")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Ledge is stopped too
    with Server() as server, server.connect() as judge:
        handler = partial(Handler, Leaderboard(judge, build_level(judge)), files)
        with ThreadingHTTPServer(("127.0.0.1", port), handler) as web:
            print(f"play at http://127.0.0.1:{web.server_port}/", flush=True)
            with contextlib.suppress(KeyboardInterrupt):
                web.serve_forever()


if __name__ == "__main__":
    main()
