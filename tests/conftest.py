"""Each test gets servers of its own, and fails if one crashes, leaks or trips a sanitizer."""
import contextlib
import os

import pytest

pytest.register_assert_rewrite("harness")

from harness import ALL_RULES, PROGRAM, ROOT, Room, Server  # noqa: E402

# The programs that tests start find the server, the library and the Python client through these.
os.environ["LEDGE"] = PROGRAM
os.environ["LEDGE_LIBRARY"] = os.path.join(os.path.dirname(PROGRAM), "libledge.so")
os.environ["PYTHONPATH"] = str(ROOT / "client-examples/python")


@pytest.fixture
def start_server():
    """start_server(*flags, **popen) starts one more server."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, **popen: servers.enter_context(Server(*flags, **popen))


def pytest_generate_tests(metafunc):
    """A test in physics/ runs under all rules, or under those of its `rules` mark."""
    if "rules" in metafunc.fixturenames and metafunc.definition.path.parent.name == "physics":
        mark = metafunc.definition.get_closest_marker("rules")
        metafunc.parametrize("rules", mark.args if mark else ALL_RULES, ids="rules{}".format)


@pytest.fixture
def rules():
    """The default rules of the `server` fixture."""
    return ALL_RULES[-1]


@pytest.fixture
def server(start_server, rules):
    return start_server("--rules", rules)


@pytest.fixture
def client(server):
    return server.connect()


@pytest.fixture
def room(client):
    return Room(client)
