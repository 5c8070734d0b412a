"""What the server tells Agones, against a mock that answers as its SDK server 1.59 does."""
import http.server
import json
import os
import select
import threading
from collections import Counter

import pytest
from harness import PATIENCE_S, Room, run_ledge, wait_until
from specimens import fan


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, answer = self.server.answer(self.command, self.path, body)
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text)

    do_PATCH = do_POST

    def log_message(self, *_):
        pass


class Sidecar(http.server.HTTPServer):
    """Holds its port from the first, but refuses connections until `start`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.bind(self.server_address)
        self.environment = {**os.environ, "AGONES_SDK_HTTP_PORT": str(self.socket.getsockname()[1])}
        self.counter = {"name": "rooms", "count": "0", "capacity": "400"}
        self.accepted, self.outages = Counter(), Counter()  # of requests, by path
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def start(self):
        self.server_activate()
        self.thread.start()

    def answer(self, method, path, body):
        if self.outages[path] > 0:
            self.outages[path] -= 1
            return 503, {"code": 14, "message": "unavailable"}
        if (method, path) == ("PATCH", "/v1beta1/counters/rooms"):
            return self.update_counter(json.loads(body))
        if method != "POST" or path not in ("/ready", "/health", "/shutdown"):
            return 404, {"code": 5, "message": "Not Found"}
        if body != b"{}":  # the real one insists only for /health
            return 400, {}
        self.accepted[path] += 1
        return 200, {}

    def update_counter(self, change):
        if not self.counter:
            return 500, {"code": 2, "message": "no such counter"}
        changed = {**self.counter, **{key: str(value) for key, value in change.items()}}
        if not 0 <= int(changed["count"]) <= int(changed["capacity"]):
            return 500, {"code": 2, "message": "out of range"}
        self.counter = changed
        return 200, changed

    def wait_for_counter(self, count, capacity):
        wanted = {"name": "rooms", "count": str(count), "capacity": str(capacity)}
        wait_until(lambda: self.counter == wanted)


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
    sidecar.outages.update({"/ready": 2, "/shutdown": 1})
    sidecar.start()
    sidecar.wait_for_counter(1, 7)
    rooms.append(Room(client))
    sidecar.wait_for_counter(2, 7)
    wait_until(lambda: sidecar.accepted["/health"] >= 2 and sidecar.accepted["/ready"])

    client.server_drain()
    sidecar.wait_for_counter(2, 2)
    rooms[0].call("room.close")
    sidecar.wait_for_counter(1, 1)
    assert sidecar.accepted["/shutdown"] == 0
    rooms[1].call("room.close")
    client.close()
    assert server.process.wait(PATIENCE_S) == 0
    assert sidecar.accepted["/ready"] == sidecar.accepted["/shutdown"] == 1


def test_a_fleet_without_the_counter_still_hears_of_a_stop(sidecar, start_server):
    sidecar.counter = None
    sidecar.start()
    server = start_server(env=sidecar.environment)
    wait_until(lambda: "no such counter" in server.log and sidecar.accepted["/health"])
    server.stop()
    assert sidecar.accepted["/ready"] == sidecar.accepted["/shutdown"] == 1


def test_health_is_reported_all_through_one_slow_tick(sidecar, start_server):
    sidecar.start()
    server = start_server("--threads", 1, env=sidecar.environment)
    fans = [{"id": n + 1, "shape": fan(), "angle": 3.14 * (n % 2)} for n in range(20)]
    room = Room(server.connect(), *fans, watch=False)
    room.client.send("clock.step", {"room": room.name})
    # A report needs the worker to have handled a heartbeat that was sent with the one before.
    wanted = sidecar.accepted["/health"] + 2
    wait_until(lambda: sidecar.accepted["/health"] >= wanted)
    assert not select.select([room.client.socket], [], [], 0)[0], "the tick ended too soon"
    server.kill()


@pytest.mark.parametrize("port", ["http", "0", "65536", "-1", "1x"])
def test_what_is_not_a_port_is_refused(port):
    done = run_ledge("serve", "--listen", "127.0.0.1:0", status=2,
                     env={**os.environ, "AGONES_SDK_HTTP_PORT": port})
    assert "AGONES_SDK_HTTP_PORT: expected a port" in done.stderr
