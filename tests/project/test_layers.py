"""The server's modules stay in their layers, and those that decide results stay pure."""
import graphlib
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, run

# A module may include only those before it.
MODULES = ["base", "geometry", "world", "dynamics", "codec", "script", "sim", "recording", "room",
           "rpc", "embed", "net", "cli"]
PURE_MODULES = MODULES[:MODULES.index("net")]

# Everything that a pure module may take from outside the project. Anything else, such as a socket,
# a thread, a clock, a file, or a libm function that rounds differently elsewhere, fails the test.
ALLOWED_IMPORTS = re.compile(r"""
    (__)?(mem(chr|cmp|cpy|move|set)|str(n?len|n?cmp|r?chr|c?spn|str)|v?snprintf)(_chk)?
  | bcmp | (__isoc23_)?strto(d|u?ll?) | sqrtf? | floor | ceil | fmod | frexp | ldexp
  | qsort | bsearch | abort | __assert_fail
  | (ledge_fram(er|ing)|msgpack|luaL?|ZSTD|XXH\d+|yajl)_\w+ | _setjmp | (__)?longjmp(_chk)?
  | HMAC | SHA256 | EVP_\w+ | CRYPTO_memcmp | OPENSSL_cleanse | __errno_location
  | __stack_chk_\w+ | __cpu_\w+ | __popcount\w+ | __aarch64_\w+ | _GLOBAL_OFFSET_TABLE_
  | __(asan|ubsan|tsan|sanitizer)_\w+
""", re.VERBOSE)
MAX_SOURCES_IN_A_FOLDER = 16
ALLOCATOR = {"malloc", "calloc", "realloc", "free", "madvise", "getpagesize"}
# For setting the host's locale and float mode aside during a call.
ENVIRONMENT = {"fegetenv", "fesetenv", "newlocale", "uselocale", "freelocale"}


def symbols(module):
    """(object file, name, section) for each symbol in a module's library."""
    library = Path(PROGRAM).parent / "server" / f"libledge_{module}.a"
    listing = run("nm", "--format=sysv", "--print-file-name", library).stdout
    rows = [line.split("|") for line in listing.splitlines() if line.count("|") == 6]
    assert rows, listing
    return [(*row[0].strip().split(":")[-2:], row[6].strip()) for row in rows]


def test_every_folder_of_c_is_a_known_module():
    folders = {path.parent.name for path in ROOT.glob("server/*/*.[ch]")}
    assert folders - {"viewer"} == set(MODULES)


@pytest.mark.parametrize("module", MODULES)
def test_a_module_includes_only_those_before_it(module):
    forbidden = {"..", *MODULES[MODULES.index(module) + 1:]}
    for path in (ROOT / "server" / module).rglob("*.[ch]"):
        included = re.findall(r'^\s*#\s*include\s*["<]([^/">]+)/', path.read_text(), re.MULTILINE)
        assert not forbidden.intersection(included), path


def test_no_files_include_each_other():
    """A source and its header count as one."""
    includes = defaultdict(set)
    for path in (ROOT / "server").rglob("*.[ch]"):
        unit = path.relative_to(ROOT / "server").with_suffix("").as_posix()
        includes[unit] |= set(re.findall(r'#include "(.+)\.h"', path.read_text())) - {unit}
    graphlib.TopologicalSorter(includes).prepare()  # raises CycleError, which names the files


def test_no_folder_holds_too_many_sources():
    sources = Counter(path.parent for path in (ROOT / "server").rglob("*.c"))
    assert not {folder: n for folder, n in sources.items() if n > MAX_SOURCES_IN_A_FOLDER}


@pytest.mark.parametrize("module", PURE_MODULES)
def test_a_pure_module_has_no_mutable_global(module):
    writable = re.compile(r"\.t?(data|bss)(?!\.rel\.ro)|\*COM\*")
    instrumented = re.compile(r"__odr_asan|__unnamed_|\.L|\$d")
    found = [(file, name) for file, name, section in symbols(module)
             if writable.match(section) and not instrumented.match(name)]
    assert not found


@pytest.mark.parametrize("module", PURE_MODULES)
def test_a_pure_module_has_no_socket_thread_clock_or_file(module):
    ours = {name for other in PURE_MODULES for _, name, section in symbols(other)
            if section != "*UND*"}
    found = [(file, name) for file, name, section in symbols(module)
             if section == "*UND*" and name not in ours and not ALLOWED_IMPORTS.fullmatch(name)
             and not (file == "heap.c.o" and name in ALLOCATOR)
             and not (file == "environment.c.o" and name in ENVIRONMENT)]
    assert not found
