"""Each test gets servers of its own, and fails if one crashes, leaks or trips a sanitizer."""
import contextlib
import os

import pytest

pytest.register_assert_rewrite("harness")

from harness import PROGRAM, ROOT, Room, Server  # noqa: E402

# The programs that tests start find the server and the Python client through these.
os.environ["LEDGE"] = PROGRAM
os.environ["PYTHONPATH"] = str(ROOT / "client-examples/python")


@pytest.fixture
def start_server():
    """start_server(*flags, **popen) starts one more server."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, **popen: servers.enter_context(Server(*flags, **popen))


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def client(server):
    return server.connect()


@pytest.fixture
def room(client):
    return Room(client)
