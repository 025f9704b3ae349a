import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from helpers import run_command

QUIET = ["disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
QUIET += ["disable-component-update", "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND"]


def program():
    if not (found := shutil.which("chromium")):
        assert not os.getenv("CI"), "CI must have Chromium"
        pytest.skip("needs Chromium")
    return found


@contextmanager
def chromium():
    """A browser to click and type in, which stays off the network."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in QUIET]
        with playwright.chromium.launch(executable_path=program(), args=flags) as browser:
            yield browser


def view(page, width, tmp_path):
    """Whether Chromium fits the page into `width`, the width it had, and the pictures it drew."""
    probe = """<script>onload = () => { const root = document.documentElement;
        parent.postMessage([root.scrollWidth <= innerWidth, innerWidth,
            [...document.images].filter(i => i.naturalWidth).length].join(), "*") }</script>"""
    (tmp_path / "page.html").write_text(page.replace("</body>", f"{probe}</body>"))
    (tmp_path / "frame.html").write_text(
        "<script>onmessage = event => document.title = event.data</script>"
        f'<iframe src="page.html" width="{width}" height="800"></iframe>'
    )
    flags = [
        "headless",
        "dump-dom",
        "virtual-time-budget=9000",
        f"user-data-dir={tmp_path}/profile",
        *QUIET,
    ]
    flags += ["no-sandbox"] if os.geteuid() == 0 else []
    dom = run_command(
        [program(), *(f"--{flag}" for flag in flags), (tmp_path / "frame.html").as_uri()], tmp_path
    )
    return tuple(json.loads(f"[{re.search('<title>(.*?)</title>', dom)[1]}]"))
