"""Fixtures that pytest finds by itself once this package is installed."""
import os
from collections.abc import Iterator

import pytest

from .client import Client, Room
from .server import Server


@pytest.fixture(scope="session")
def ledge_server() -> Iterator[Server]:
    """One server for the whole test run. LEDGE_* variables are for a real one, not for this."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("LEDGE_")}
    with Server(env=env) as server:
        yield server


@pytest.fixture
def ledge_client(ledge_server: Server) -> Iterator[Client]:
    """A connection of the test's own. Every room is closed afterwards."""
    with ledge_server.connect() as client:
        yield client
    with ledge_server.connect() as client:
        for clock in client.room_list()["rooms"]:
            client.room(clock["room"]).close()


@pytest.fixture
def ledge_room(ledge_client: Client) -> Room:
    """An empty room, paused at tick 0."""
    room = ledge_client.room("test")
    room.create(paused=True)
    return room
