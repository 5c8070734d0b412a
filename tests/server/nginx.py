"""Runs nginx on a set-up from the manual."""
import contextlib
import os
import re
import subprocess

import pytest
from harness import ROOT, wait_until

NGINX = ROOT / "build/nginx/usr/sbin/nginx"
STREAM_MODULE = ROOT / "build/nginx/usr/lib/nginx/modules/ngx_stream_module.so"

needs_nginx = pytest.mark.skipif(not NGINX.exists() and not os.environ.get("CI"),
                                 reason="needs the nginx that ./dev test unpacks with apt")


@contextlib.contextmanager
def documented_nginx(page, folder, changes):
    """`changes` maps pieces of the page's nginx block to what replaces them."""
    config = re.search(r"```nginx\n(.*?)```", (ROOT / page).read_text(), re.S).group(1)
    for old, new in changes.items():
        assert old in config
        config = config.replace(old, new)
    (folder / "nginx.conf").write_text(
        f"load_module {STREAM_MODULE}; daemon off; master_process off; pid {folder}/pid;"
        f"events {{}}\n{config}")
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            wait_until(lambda: (folder / "pid").exists() or nginx.poll() is not None)
            assert nginx.poll() is None, "nginx did not start"
            yield
        finally:
            nginx.terminate()
