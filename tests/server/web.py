"""Reads a server's HTTP pages."""
import http.client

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
