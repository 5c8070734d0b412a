"""The nginx set-up in docs/operations.md, with only its ports and paths changed."""
import asyncio
import http.client
import json
import socket
import ssl

import msgpack
import pytest
import websockets
from harness import PATIENCE_S, run
from nginx import documented_nginx, needs_nginx

NAME = "ledge.example"

pytestmark = needs_nginx


def local_changes(server, folder):
    """It listens on Unix sockets, which no other test can be using."""
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};"
                      for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    return {
        "listen 7533": f"listen unix:{folder}/rpc",
        "listen 443": f"listen unix:{folder}/web",
        ":7531": f":{server.port}",
        ":7532": f":{server.http_port}",
        "/etc/ledge": str(folder),
        "http {": f"http {{ access_log off; {scratch}",
    }


@pytest.fixture
def proxy(start_server, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LEDGE_SECRET", "open sesame")
    server = start_server("--http", "127.0.0.1:0", "--allow-host", NAME,
                          "--allow-origin", "https://game.example")
    folder = tmp_path_factory.mktemp("tls")
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", f"/CN={NAME}", "-keyout", folder / "key.pem", "-out", folder / "cert.pem")
    with documented_nginx("docs/operations.md", folder, local_changes(server, folder)):
        yield folder


def trust(folder):
    return ssl.create_default_context(cafile=folder / "cert.pem")


def connect(folder, name):
    plain = socket.socket(socket.AF_UNIX)
    plain.settimeout(PATIENCE_S)
    plain.connect(str(folder / name))
    return trust(folder).wrap_socket(plain, server_hostname=NAME)


def test_calls_pages_and_websockets_pass_through(proxy):
    hello = [0, 1, "hello", [{"token": "open sesame"}]]
    with connect(proxy, "rpc") as secured, secured.makefile("rb", 0) as stream:
        secured.sendall(msgpack.packb(hello))
        assert next(msgpack.Unpacker(stream))[3]["server"] == "ledge"

    for path, status in (("/healthz", 200), ("/metrics", 404)):
        web = http.client.HTTPConnection(NAME)
        with connect(proxy, "web") as web.sock:
            web.request("GET", path)
            assert web.getresponse().status == status

    async def greet(origin):
        async with websockets.unix_connect(str(proxy / "web"), f"wss://{NAME}/", ssl=trust(proxy),
                                           server_hostname=NAME, origin=origin) as peer:
            await peer.send(json.dumps(hello))
            return json.loads(await peer.recv())[3]["server"]

    for origin in ("https://game.example", f"https://{NAME}"):
        assert asyncio.run(greet(origin)) == "ledge"
