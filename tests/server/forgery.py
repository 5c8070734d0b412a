"""Snapshots and recordings that no engine wrote, with checksums to match."""
import ctypes
import struct

import msgpack

FILE_HEADER_BYTES = 24
BLOCK_HEADER = struct.Struct("<BQII")  # kind, tick, packed and unpacked size
LOG_BLOCK = 2

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.restype, xxh3.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]


def checksum(data, seed=0):
    return struct.pack("<Q", xxh3(data, len(data), seed))


def forged(snapshot, old, new):
    """The snapshot with some bytes replaced."""
    assert snapshot[:-8].count(old) == 1
    body = snapshot[:-8].replace(old, new)
    return body + checksum(body)


def logged(method, args):
    return msgpack.packb([2, method, [args]])


def with_log(recording, *entries):
    """The recording's opening, and then only these entries. A run of ticks must have just one."""
    _, tick, packed_size, _ = BLOCK_HEADER.unpack_from(recording, FILE_HEADER_BYTES)
    opening = recording[:FILE_HEADER_BYTES + BLOCK_HEADER.size + 4 + packed_size + 8]
    seed = int.from_bytes(opening[-8:], "little")
    log = b"".join(entries)
    ticks = sum(entry[0] == 0 for entry in entries)
    block = BLOCK_HEADER.pack(LOG_BLOCK, tick + ticks, len(log), len(log))
    block += checksum(block, seed)[:4] + log
    return opening + block + checksum(block, seed)
