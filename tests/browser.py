"""The real server and a real browser, for page tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from ralign.paths import ROOT

CHROMIUM = os.environ.get("RALIGN_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@contextmanager
def served_app(command=(sys.executable, "-m", "streamlit", "run", "app/main.py"), cwd=ROOT):
    """Yield the app's URL and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = [f"--server.port={port}", "--server.headless=true"]
    server = subprocess.Popen([*command, *options], cwd=cwd, stdout=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(1200):
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.05)
        yield url, server
    finally:
        server.terminate()
        server.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


def paste(page, text):
    page.get_by_label("Reaction SMILES or RXN text").fill(text)
    page.get_by_role("button", name="Suggest conditions").click()
