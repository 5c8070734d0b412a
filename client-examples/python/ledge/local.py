"""The blocking client, with the server's own engine in this process: libledge, through ctypes."""
from __future__ import annotations

import ctypes
import functools
import math
import os
import time
import weakref
from collections import deque
from typing import Any

from .client import Client
from .errors import Code, LedgeError
from .wire import Args

SONAME = "libledge.so.1"
NOTHING, MESSAGE, HUNG_UP = 0, 1, 2
NEVER = 2**63 - 1
NS_PER_SECOND = 10**9
MAX_MESSAGE_BYTES, MAX_MESSAGE_DEPTH = 64 << 20, 32
# How long a call spends on ticks that fell due since the last one. Any more have slipped.
CATCH_UP_NS = NS_PER_SECOND // 4


@functools.cache
def _load(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise OSError(f"{error}; install libledge, or name its file in LEDGE_LIBRARY") from None
    engine, size, time_ns = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64
    start_out, size_out = ctypes.POINTER(ctypes.c_void_p), ctypes.POINTER(size)
    library.ledge_open.argtypes, library.ledge_open.restype = [size], engine
    library.ledge_close.argtypes, library.ledge_close.restype = [engine], None
    library.ledge_send.argtypes, library.ledge_send.restype = [engine, ctypes.c_char_p, size], None
    library.ledge_receive.argtypes = [engine, start_out, size_out]
    library.ledge_set_time.argtypes, library.ledge_set_time.restype = [engine, time_ns], None
    library.ledge_deadline.argtypes, library.ledge_deadline.restype = [engine], time_ns
    return library


def _check_depth(args: Args | None) -> None:
    """The arguments are a message's third level."""
    level: list[Any] = [args] if args else []
    for _ in range(3, MAX_MESSAGE_DEPTH + 1):
        level = [item for outer in level
                 for item in (outer.values() if isinstance(outer, dict) else outer)
                 if isinstance(item, (dict, list, tuple))]
    if level:
        raise LedgeError(Code.LIMIT_REACHED,
                         f"message: nested too deep; the limit is {MAX_MESSAGE_DEPTH}")


class Local(Client):
    """An engine of its own, with no rooms at first, for one thread. `close` frees it.

    It starts no thread, so a running room's ticks are run within the next call or `next_event`.
    With `manual_clock`, time passes only by `advance`. Calls that would need more than
    `max_memory` bytes are refused; 0 sets no limit.
    """

    def __init__(self, *, max_memory: int = 0, manual_clock: bool = False) -> None:
        if ctypes.c_size_t(max_memory).value != max_memory:
            raise ValueError("max_memory must be a number of bytes, or 0 for no limit")
        self._library = _load(os.environ.get("LEDGE_LIBRARY") or SONAME)
        self._engine = self._library.ledge_open(max_memory)
        if not self._engine:
            raise MemoryError("too little memory for an engine")
        self._free = weakref.finalize(self, self._library.ledge_close, self._engine)
        # At exit a daemon thread may still be inside the engine.
        self._free.atexit = False
        self._origin_ns = None if manual_clock else time.monotonic_ns()
        self._advanced_ns = 0
        self._unread: deque[bytes] = deque()
        self._begin(token=None)

    def advance(self, seconds: float) -> None:
        """Moves the engine's clock on, and runs every tick that falls due."""
        if not 0 <= seconds < math.inf:
            raise ValueError("advance takes a number of seconds that is not negative")
        self._advanced_ns += round(seconds * NS_PER_SECOND)
        self._tell_time(math.inf)
        while self._unread:
            self._read()

    # What the engine would hang up on is refused here, since nobody could connect to it again.
    def send(self, method: str, args: Args | None = None) -> int:
        _check_depth(args)
        return super().send(method, args)

    def notify(self, method: str, args: Args | None = None) -> None:
        _check_depth(args)
        super().notify(method, args)

    def close(self) -> None:
        self._free()

    def _now_ns(self) -> int:
        passed_ns = 0 if self._origin_ns is None else time.monotonic_ns() - self._origin_ns
        return min(self._advanced_ns + passed_ns, NEVER - 1)

    def _deadline_ns(self) -> int:
        if not self._free.alive:
            raise ConnectionError("the engine was closed")
        return int(self._library.ledge_deadline(self._engine))

    def _tell_time(self, patience_ns: float = CATCH_UP_NS) -> None:
        """A room gives up ticks that are far overdue, so time moves one deadline at a time."""
        now_ns, start_ns = self._now_ns(), time.monotonic_ns()
        while (due_ns := self._deadline_ns()) < now_ns:
            if time.monotonic_ns() - start_ns > patience_ns:
                break
            self._library.ledge_set_time(self._engine, due_ns)
            if not self._take_output():
                return
        self._library.ledge_set_time(self._engine, now_ns)
        self._take_output()

    def _take_output(self) -> bool:
        """False if the engine has hung up, which ends this client as it would over a socket."""
        start, size = ctypes.c_void_p(), ctypes.c_size_t()
        while (receipt := self._library.ledge_receive(self._engine, start, size)) == MESSAGE:
            self._unread.append(ctypes.string_at(start, size.value))
        if receipt == HUNG_UP:
            self._unread.append(b"")
            self.close()
        return bool(receipt == NOTHING)

    def _write(self, data: bytes) -> None:
        if len(data) > MAX_MESSAGE_BYTES:
            raise LedgeError(Code.LIMIT_REACHED,
                             f"message: too large; the limit is {MAX_MESSAGE_BYTES} bytes")
        self._tell_time()
        if self._free.alive:
            self._library.ledge_send(self._engine, data, len(data))
            self._take_output()

    def _receive(self) -> bytes:
        if not self._is_readable(0):
            raise TimeoutError("no call with that id is waiting for its result")
        return self._unread.popleft()

    def _is_readable(self, timeout: float | None) -> bool:
        """Does not wait for what cannot come: with no room running, or with a manual clock."""
        end_ns = NEVER if timeout is None else self._now_ns() + timeout * NS_PER_SECOND
        if not self._unread:
            self._tell_time()
        while not self._unread:
            due_ns, now_ns = self._deadline_ns(), self._now_ns()
            if self._origin_ns is None or now_ns >= end_ns or min(due_ns, end_ns) == NEVER:
                return False
            time.sleep(max(0, min(due_ns, end_ns) - now_ns) / NS_PER_SECOND)
            self._tell_time()
        return True
