"""The real server and a real browser, for page tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from ralign.paths import ROOT

CHROMIUM = os.environ.get("RALIGN_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
expect.set_options(timeout=25_000)


@contextmanager
def served_app(command=(sys.executable, "-m", "streamlit", "run", "app/main.py"), cwd=ROOT, home=None):
    """Yield the app's URL and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = [f"--server.port={port}", "--server.headless=true"]
    settings = os.environ | ({"RALIGN_HOME": str(home)} if home else {})
    server = subprocess.Popen([*command, *options], cwd=cwd, env=settings, stdout=subprocess.DEVNULL)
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
    page.locator("[data-testid=stForm] textarea").fill(text)
    page.get_by_test_id("stFormSubmitButton").locator("button:visible").click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("combobox", name=label).first.fill(option)
    page.get_by_role("option", name=option).first.click()


def upload(page, path, place=0):
    page.locator("[data-testid=stMain] [data-testid=stFileUploader]:visible input").nth(place).set_input_files(path)


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return Path(started.value.path()).read_bytes()


def visit(page, title):
    page.get_by_role("link", name=title, exact=True).click()


def editor_of(page):
    """Once it shows the first example."""
    editor = page.frame_locator('iframe[title*="ketcher"]')
    expect(editor.locator("svg text", has_text="Br").first).to_be_visible()
    return editor


def draw(page, text):
    """Put a structure into the editor by its own Open dialog, and press Apply."""
    editor = editor_of(page)
    editor.locator('button[title^="Open"]:visible').first.click()
    editor.get_by_text(re.compile("paste from clipboard", re.I)).click()
    editor.locator("[role=dialog] textarea").fill(text)
    editor.get_by_role("button", name="Open as New Project").click()
    editor.locator("[role=dialog]").wait_for(state="detached")
    editor.get_by_role("button", name="Apply").click()
    return editor
