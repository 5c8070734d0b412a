"""Reads a server's HTTP pages, and speaks HTTP and WebSocket to it byte by byte."""
import http.client
import json
import socket
import struct

from harness import PATIENCE_S
from prometheus_client.parser import text_string_to_metric_families


def fetch(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection(server.host, server.http_port, timeout=PATIENCE_S)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def metrics(server):
    families = text_string_to_metric_families(fetch(server, "/metrics")[1])
    return {sample.name.removeprefix("ledge_"): sample.value
            for family in families for sample in family.samples}


HANDSHAKE = {"Host": "localhost", "Upgrade": "websocket", "Connection": "Upgrade",
             "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ=="}
CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def request(line, headers):
    """A header whose value is None is left out."""
    lines = [f"{name}: {value}" for name, value in headers.items() if value is not None]
    return "\r\n".join([line, *lines, "", ""])


def frame(opcode, payload=b"", final=True):
    """Its mask is zero, which leaves the payload as it is."""
    size = len(payload)
    length = (bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0xfe, size)
              if size < 1 << 16 else struct.pack(">BQ", 0xff, size))
    return bytes([final << 7 | opcode]) + length + bytes(4) + payload


class RawPeer:
    """Sends `text`, and reads the head of the answer. By default that opens a WebSocket."""

    def __init__(self, server, text=request("GET / HTTP/1.1", HANDSHAKE)):
        self.socket = socket.create_connection((server.host, server.http_port), PATIENCE_S)
        self.stream = self.socket.makefile("rb")
        self.send = self.socket.sendall
        self.send(text.encode())
        self.read_head()

    def read_head(self):
        self.status = int(self.stream.readline().split()[1])
        self.headers = http.client.parse_headers(self.stream)

    def read_frame(self):
        """(opcode, payload, whether it is final)"""
        first, size = self.stream.read(2)
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        return first & 15, self.stream.read(size), first >= 0x80

    def read_json(self):
        frames = [self.read_frame()]
        while not frames[-1][2]:
            frames.append(self.read_frame())
        assert [opcode for opcode, *_ in frames] == [TEXT] + [CONTINUATION] * (len(frames) - 1)
        return json.loads(b"".join(payload for _, payload, _ in frames))

    def ask(self, text):
        self.send(frame(TEXT, text.encode()))
        return self.read_json()

    def read_close_code(self):
        """Passes over other frames, and requires that nothing follows."""
        while (found := self.read_frame())[0] != CLOSE:
            pass
        assert self.stream.read() == b""
        return int.from_bytes(found[1][:2], "big")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()
