"""What the server tells Agones, against a mock of its sidecar's REST interface."""
import http.server
import json
import os
import threading

import pytest
from harness import PATIENCE_S, Room, run_ledge, wait_until

COUNTER = "/v1beta1/counters/rooms"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.heard.append((self.command, self.path, body))
        refusals = self.server.refusals.get(self.path, 0)
        self.server.refusals[self.path] = refusals - 1
        self.send_response(500 if refusals > 0 else 200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_PATCH = do_POST

    def log_message(self, *_):
        pass


class Sidecar(http.server.HTTPServer):
    """Holds its port from the first, but refuses connections until `start`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.bind(self.server_address)
        self.environment = {**os.environ, "AGONES_SDK_HTTP_PORT": str(self.socket.getsockname()[1])}
        self.heard, self.refusals = [], {}
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def start(self):
        self.server_activate()
        self.thread.start()

    def posts(self, path):
        return self.heard.count(("POST", path, {}))

    def wait_for_counter(self, count, capacity):
        wanted = [("PATCH", COUNTER, {"count": str(count), "capacity": str(capacity)})]
        wait_until(lambda: [request for request in self.heard if COUNTER in request][-1:] == wanted)


@pytest.fixture
def sidecar():
    with Sidecar() as mock:
        yield mock
        if mock.thread.is_alive():
            mock.shutdown()


def test_a_life_from_ready_to_shutdown_beside_a_late_sidecar(sidecar, start_server):
    server = start_server("--max-rooms", 7, "--threads", 2, env=sidecar.environment)
    client = server.connect()
    rooms = [Room(client)]
    wait_until(lambda: "connection refused" in server.log)
    sidecar.refusals = {"/ready": 2, "/shutdown": 1}
    sidecar.start()
    sidecar.wait_for_counter(1, 7)
    rooms.append(Room(client))
    sidecar.wait_for_counter(2, 7)
    wait_until(lambda: sidecar.posts("/health") >= 2 and sidecar.posts("/ready") >= 3)

    client.server_drain()
    sidecar.wait_for_counter(2, 2)
    rooms[0].call("room.close")
    sidecar.wait_for_counter(1, 1)
    assert sidecar.posts("/shutdown") == 0
    rooms[1].call("room.close")
    client.close()
    assert server.process.wait(PATIENCE_S) == 0
    assert (sidecar.posts("/ready"), sidecar.posts("/shutdown")) == (3, 2)


def test_a_fleet_without_the_counter_still_hears_of_a_stop(sidecar, start_server):
    sidecar.refusals = {COUNTER: float("inf")}
    sidecar.start()
    server = start_server(env=sidecar.environment)
    wait_until(lambda: COUNTER in server.log)
    server.stop()
    assert sidecar.posts("/health") > 0
    assert (sidecar.posts("/ready"), sidecar.posts("/shutdown")) == (1, 1)


@pytest.mark.parametrize("port", ["http", "0", "65536", "-1", "1x"])
def test_what_is_not_a_port_is_refused(port):
    done = run_ledge("serve", "--listen", "127.0.0.1:0", status=2,
                     env={**os.environ, "AGONES_SDK_HTTP_PORT": port})
    assert "AGONES_SDK_HTTP_PORT: expected a port" in done.stderr
