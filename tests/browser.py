import json
import os
import re
import shutil

import pytest
from helpers import run_command


def view(page, width, tmp_path):
    """Whether Chromium fits the page into `width`, the width it had, and the pictures it drew."""
    if not (browser := shutil.which("chromium")):
        assert not os.getenv("CI"), "CI must have Chromium"
        pytest.skip("needs Chromium")
    probe = """<script>onload = () => { const root = document.documentElement;
        parent.postMessage([root.scrollWidth <= innerWidth, innerWidth,
            [...document.images].filter(i => i.naturalWidth).length].join(), "*") }</script>"""
    (tmp_path / "page.html").write_text(page.replace("</body>", f"{probe}</body>"))
    (tmp_path / "frame.html").write_text(
        "<script>onmessage = event => document.title = event.data</script>"
        f'<iframe src="page.html" width="{width}" height="800"></iframe>'
    )
    quiet = ["disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    quiet += ["disable-component-update", "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND"]
    flags = [
        "headless",
        "dump-dom",
        "virtual-time-budget=9000",
        f"user-data-dir={tmp_path}/profile",
        *quiet,
    ]
    flags += ["no-sandbox"] if os.geteuid() == 0 else []
    dom = run_command(
        [browser, *(f"--{flag}" for flag in flags), (tmp_path / "frame.html").as_uri()], tmp_path
    )
    return tuple(json.loads(f"[{re.search('<title>(.*?)</title>', dom)[1]}]"))
