"""What the tests of limits share: the figures, and a server with caps."""
import resource
from pathlib import Path

from harness import PROGRAM, refused

# Written out, and not read from `hello`, so that a limit cannot change unnoticed.
LIMITS = {
    "coordinate": 1e9, "extent_min": 1e-4, "extent_max": 1e6, "density_min": 1e-6,
    "density_max": 1e6, "coefficient": 1e6, "force": 1e30, "rate_min": 1, "rate_max": 1000,
    "scale_min": 0.001, "scale_max": 1000, "data_bytes": 1024, "shape_points": 4096,
    "shape_tiles": 2**20, "shape_parts": 1024, "shape_depth": 4, "sprites": 2**20, "joints": 2**18,
    "touching_pairs": 2**21, "near_pairs": 2**24, "part_pairs": 2**22, "history_ticks": 3600,
    "timers": 1024, "waiting_calls": 65536, "message_bytes": 64 << 20, "message_depth": 32,
    "step_ticks": 10**6, "prediction_ticks": 3600, "verification_ticks": 10**7,
    "verification_bytes": 1 << 30, "rooms": 4096, "connections": 10000, "views": 4096,
    "lag_bytes": 16 << 20, "queue_bytes": 256 << 20, "memory_bytes": 1 << 30,
    "room_memory_bytes": 21 << 25, "token_memory_bytes": 64 << 20, "token_connections": 7500,
    "token_waiting_calls": 32768, "token_timers": 512, "script_bytes": 256 << 10,
    "room_data_bytes": 64 << 10, "input_bytes": 4 << 10, "players": 4096,
}
TRIED = set()


def tries(*names):
    """Notes that a test goes up to these limits, and past them."""
    TRIED.update(names)
    return lambda test: test


def start_capped(start_server, request, *flags):
    """A server that the kernel kills if it takes too much, which fails the test."""
    is_heavy = request.node.get_closest_marker("heavy")
    memory_bytes, cpu_s = (8 << 30, 60) if is_heavy else (LIMITS["memory_bytes"], 10)
    server = start_server("--threads", 2, "--max-memory", memory_bytes, *flags)
    program = Path(PROGRAM).read_bytes()
    if b"__asan_init" in program or b"__tsan_init" in program:
        cpu_s *= 30  # and their shadow memory is terabytes of address space
    else:
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (memory_bytes + (1 << 30),) * 2)
    resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (cpu_s, cpu_s))
    return server


def refused_without_trace(room, code, call, /, *args, **kwargs):
    """As `refused`. It compares snapshots, because they hold waiting calls, and hashes do not."""
    before = room.call("room.snapshot")
    message = refused(code, call, *args, **kwargs)
    assert room.call("room.snapshot") == before
    return message
