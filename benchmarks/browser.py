"""Start the dashboard and drive it in Chromium, as a user would. The page's tests use this too."""

from __future__ import annotations

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

APP = Path(__file__).parents[1] / "dashboard" / "app.py"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
PATIENCE = 60_000  # milliseconds; the first search may have to wait for the compiler


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


@contextmanager
def serve(log: Path, script: Path = APP, **environment: str) -> Iterator[Server]:
    """The dashboard on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    with log.open("w") as stream:
        process = subprocess.Popen(
            [*command, "--server.headless=true"],
            stdout=stream,
            stderr=stream,
            env=os.environ | environment,
        )
    try:
        while not _listening(port):
            if process.poll() is not None:
                raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process.pid, log)
    finally:
        process.kill()
        process.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Tab:
    """One browser tab on the dashboard. `page` is Playwright's own."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        self.settle()

    def settle(self) -> None:
        """Wait until the page's script has run, and has stayed idle for a moment."""
        self.page.evaluate("window.idleSince = 0")
        self.page.wait_for_function(
            """() => {
                const idle = document.querySelector('[data-test-script-state=notRunning]')
                    && document.querySelector('[data-testid=stElementContainer]');
                window.idleSince = idle ? window.idleSince || performance.now() : 0;
                return idle && performance.now() - window.idleSince > 120;
            }""",
            polling=20,
        )

    def keyed(self, key: str) -> Locator:
        """The element that was given this `key=`."""
        return self.page.locator(f".st-key-{key}")

    def button(self, label: str) -> Locator:
        """The visible button with this label, whatever its icon."""
        text = self.page.get_by_text(label, exact=True)
        return self.page.locator("button:visible").filter(has=text).first

    def click(self, label: str) -> None:
        self.button(label).click()
        self.settle()

    def visit(self, view: str) -> None:
        """Go to a view by its title."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=view).first.click()
        self.settle()

    def choose(self, label: str, option: str) -> None:
        """Pick an option in the select box with this label."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def fill(self, label: str, value: object) -> None:
        """Type into the field with this label."""
        field = self.page.locator("input").and_(self.page.get_by_label(label, exact=True))
        field.fill(str(value))
        field.press("Enter")
        self.settle()

    def sample(self, title: str) -> None:
        """On the first screen, take the sample whose title has this word."""
        self.page.locator("[class*=st-key-sample-] button").filter(has_text=title).first.click()
        expect(self.keyed("learn").locator("button:enabled").first).to_be_visible()
        self.settle()

    def upload(self, file: Path | str, content: bytes | None = None) -> None:
        """In the Learn view, upload a path, or these bytes under a file name."""
        field = self.page.locator("[class*=st-key-upload-]")
        if self.button("Open").count() and not field.first.is_visible():
            self.click("Open")
        used = re.findall(r"st-key-(upload-\d+)", field.first.get_attribute("class") or "")[0]
        payload: Any = {"name": str(file), "mimeType": "text/plain", "buffer": content}
        field.locator("input").set_input_files(file if content is None else payload)
        expect(self.keyed(used)).to_have_count(0)
        self.page.keyboard.press("Escape")
        self.settle()

    def run_number(self) -> int:
        """The number of the finished run on show in the Learn view, or 0."""
        found = re.search(r"Run (\d+)", " ".join(self.keyed("run-summary").all_inner_texts()))
        return int(found[1]) if found else 0

    def wait_for_run(self, number: int) -> None:
        expect(self.keyed("run-summary")).to_contain_text(re.compile(rf"Run {number}(?!\d)"))
        self.settle()

    def learn(self) -> None:
        """In the Learn view, click Learn and wait for the run to end."""
        number = self.run_number()
        self.keyed("learn").locator("button:visible").click()
        self.wait_for_run(number + 1)

    def download(self, label: str) -> bytes:
        """Click a download button, and return the file."""
        with self.page.expect_download() as download:
            self.button(label).click()
        return download.value.path().read_bytes()

    def traces(self, key: str) -> list[dict[str, Any]]:
        """The name, x and y of each trace of the Plotly chart with this key."""
        return (
            self.keyed(key)
            .locator(".js-plotly-plot")
            .evaluate(
                """chart => (chart._fullData ?? []).map(trace =>
                ({name: trace.name, x: Array.from(trace.x ?? []), y: Array.from(trace.y ?? [])}))"""
            )
        )
