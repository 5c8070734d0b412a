"""Runs nginx on a set-up from the manual."""
import contextlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, wait_until

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
STREAM_MODULE = Path("/usr/lib/nginx/modules/ngx_stream_module.so")

needs_nginx = pytest.mark.skipif(not (NGINX and STREAM_MODULE.exists()),
                                 reason="needs nginx with its stream module")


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
            yield
        finally:
            nginx.terminate()
