"""Start the dashboard and drive it in Chromium, as a user would. The page's tests use this too."""

import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

APP = Path(__file__).parents[1] / "dashboard" / "app.py"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
PATIENCE = 120_000  # milliseconds; the first search may have to wait for the compiler


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


@contextmanager
def serve(log: Path, port: int = 0, script: Path = APP) -> Iterator[Server]:
    """The dashboard on a loopback port, by default a free one. It autosaves beside its log."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    with log.open("w") as stream:
        process = subprocess.Popen(
            [*command, "--server.headless=true"],
            stdout=stream,
            stderr=stream,
            env=os.environ | {"K2GA_AUTOSAVE_DIR": str(log.parent)},
        )
    try:
        while not _listening(port):
            if process.poll() is not None:
                raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process.pid, log)
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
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


RUNNING = "[class*=st-key-stop-] button:enabled"
# On a busy machine, a job's live frames follow each other with no pause.
_IDLE = f"document.querySelector('[data-test-script-state=notRunning], {RUNNING}')"
_DRAWN = "Math.max(0, ...[...document.querySelectorAll('[data-drawn]')].map(e => e.dataset.drawn))"


class Tab:
    """One browser tab on the dashboard. `page` is Playwright's own."""

    def __init__(self, page: Page, url: str = "") -> None:
        self.page = page
        page.set_default_timeout(PATIENCE)
        if url:
            page.goto(url)
        self.settle()

    def stamp(self) -> int:
        """How many times the page's script has run to its end."""
        return int(self.page.evaluate(_DRAWN))

    def settle(self, since: int = 0) -> None:
        """Wait until the script has run to its end since that stamp, and is not running."""
        self.page.wait_for_function(f"since => {_DRAWN} > since && {_IDLE}", arg=since, polling=20)

    @contextmanager
    def answered(self) -> Iterator[None]:
        """Around an act that the server must hear of: wait for the page that it gives."""
        self.settle()
        since = self.stamp()
        yield
        self.settle(since)

    def wait_until(self, holds: Callable[[], object]) -> None:
        """For what only Python can tell. It asks again after each frame that the browser paints."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not holds():
            if time.monotonic() > deadline:
                raise TimeoutError("The page never came to that state.")
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def keyed(self, key: str) -> Locator:
        """The element that was given this `key=`, but no old copy that waits to be removed."""
        return self.page.locator(f".st-key-{key}:not([data-retained])")

    def button(self, label: str) -> Locator:
        """The visible button with this label, whatever its icon."""
        text = self.page.get_by_text(label, exact=True)
        return self.page.locator("button:visible").filter(has=text).first

    def click(self, label: str) -> None:
        with self.answered():
            self.button(label).click()

    def menu(self, key: str) -> Locator:
        """Open the menu with this key."""
        self.keyed(key).locator("button:visible").first.click()
        expect(
            body := self.page.get_by_test_id("stPopoverBody").filter(visible=True).last
        ).to_be_visible()
        return body

    def close_menu(self) -> None:
        menus = self.page.get_by_test_id("stPopoverBody").filter(visible=True)

        def closed() -> bool:  # a menu that has only just opened ignores a click outside it
            self.page.mouse.click(3, 300)
            return not menus.count()

        self.wait_until(closed)

    def visit(self, view: str) -> None:
        """Go to a view by its title."""
        with self.answered():
            link = self.page.get_by_test_id("stTopNavLink").filter(has_text=view).first
            path = link.evaluate("link => new URL(link.href).pathname")
            link.click()
            # A live frame of the old view would pass for the answer.
            self.page.wait_for_function("path => location.pathname == path", arg=path, polling=20)

    def choose(self, label: str, option: str) -> None:
        """Pick an option in the select box with this label, or one more in a multiple one."""
        box = self.page.get_by_role("combobox", name=label).first
        if box.input_value() == option:
            return
        with self.answered():
            box.click()
            box.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
        self.page.evaluate("document.activeElement.blur()")
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def field(self, label: str) -> Locator:
        return self.page.locator("input").and_(self.page.get_by_label(label, exact=True))

    def fill(self, label: str, value: object) -> None:
        """Type another value into the field with this label."""
        with self.answered():
            self.field(label).fill(str(value))
            self.field(label).press("Enter")

    def tick(self, label: str) -> None:
        text = self.page.get_by_text(label, exact=True)
        with self.answered():
            self.page.get_by_test_id("stCheckbox").locator(text).click()

    def sample(self, title: str) -> None:
        """Take the sample whose title has this word."""
        with self._opening():
            self.page.locator("[class*=st-key-sample-] button").filter(has_text=title).first.click()

    def upload(self, file: Path | str, content: bytes | None = None) -> None:
        """In the Learn view, upload a path, or these bytes under a file name."""
        with self._opening():
            self.send("upload", file, content)

    @contextmanager
    def _opening(self) -> Iterator[None]:
        if in_menu := self.keyed("open").count():
            self.menu("open")
        with self.answered():
            yield
        if in_menu:
            self.close_menu()

    def send(self, key: str, file: Path | str, content: bytes | None = None) -> None:
        """Give a file to the `fields.uploader` of this name."""
        field = self.page.locator(f"[class*=st-key-{key}-]:has(input[type=file])")
        used = re.findall(rf"st-key-({key}-\d+)", field.get_attribute("class") or "")[0]
        payload: Any = {"name": str(file), "mimeType": "text/plain", "buffer": content}
        field.locator("input").set_input_files(file if content is None else payload)
        self.page.wait_for_function(f"!document.querySelector('.st-key-{used}')", polling=20)
        self.settle()

    def run_number(self) -> int:
        """The number of the finished run on show in the Learn view, or 0."""
        found = re.search(r"Run (\d+)", " ".join(self.keyed("run-summary").all_inner_texts()))
        return int(found[1]) if found else 0

    def wait_for_run(self, number: int) -> None:
        self.page.wait_for_function(
            "start => document.querySelector('.st-key-run-summary')?.textContent.startsWith(start)",
            arg=f"Run {number} ",
            polling=20,
        )
        self.settle()

    def learn(self) -> None:
        """In the Learn view, click Learn and wait for the run to end."""
        before = self.run_number()
        self.start()
        self.page.wait_for_function(
            "before => document.querySelector('.st-key-run-summary')"
            "?.textContent.match(/^Run (\\d+)/)?.[1] > before",
            arg=before,
            polling=20,
        )
        self.settle()

    def start(self) -> None:
        self.keyed("learn").locator("button:visible").click()

    def act(self, label: str, *pair: str) -> None:
        """Select the edge between these two, and click one of the buttons that this brings."""
        self.click_network(*(pair if pair in self.edges() else pair[::-1]))
        self.keyed("selection").get_by_role("button", name=label, exact=True).first.click()

    def drawn(self, key: str = "network") -> dict[str, Any]:
        """The nodes and edges that are on the network's canvas."""
        self.page.wait_for_function(
            f"key => window.k2gaNetworks?.[key]?.root.isConnected"
            f" && k2gaNetworks[key].data.after >= {self.stamp() - 1}",
            arg=key,
        )
        return self.page.evaluate(
            "key => ({nodes: k2gaNetworks[key].nodes.get(), edges: k2gaNetworks[key].edges.get()})",
            key,
        )

    def edges(self, key: str = "network") -> set[tuple[str, str]]:
        return {(edge["from"], edge["to"]) for edge in self.drawn(key)["edges"]}

    def point_of(self, *ends: str) -> tuple[float, float] | None:
        """Where on the screen a click hits this node or edge, unless others cover it."""
        self.drawn()
        self.page.mouse.move(0, 0)  # nodes hold still under the pointer
        self.page.wait_for_function("window.k2gaNetworks?.network && !k2gaNetworks.network.aimed")
        self.keyed("network").scroll_into_view_if_needed()
        return self.page.evaluate(
            """ends => {
                const {network, canvas} = k2gaNetworks.network;
                const box = canvas.getBoundingClientRect();
                const hit = ({x, y}) => [box.left + x, box.top + y], id = JSON.stringify(ends);
                if (ends.length == 1) return hit(network.canvasToDOM(network.getPosition(ends[0])));
                const line = network.body.edges[id].edgeType;
                const points = [.5, .4, .6, .3, .7, .2, .8]
                    .map(share => network.canvasToDOM(line.getPoint(share)));
                const free = points.find(point =>
                    network.getNodeAt(point) === undefined && network.getEdgeAt(point) === id);
                return free ? hit(free) : null;
            }""",
            list(ends),
        )

    def click_network(self, *ends: str) -> None:
        point = self.point_of(*ends)
        assert point, f"{ends} is covered"
        self.page.mouse.click(*point)

    def uncovered_edges(self) -> Iterator[tuple[str, str]]:
        return (edge for edge in sorted(self.edges()) if self.point_of(*edge))

    def heatmap(self) -> dict[tuple[str, str], str]:
        """What hovering says of each cell of the heatmap, by row and column."""
        text = "document.querySelector('.st-key-heatmap .js-plotly-plot')?.data?.[0].text"
        rows = self.page.wait_for_function(text).json_value()
        cells = (re.sub("</?b>", "", cell).split("<br>") for row in rows for cell in row)
        return {(row, column): value for row, column, value in cells}

    def click_cell(self, row: str, column: str) -> None:
        cells = list(self.heatmap())
        side, plot = math.isqrt(len(cells)), self.keyed("heatmap").locator(".nsewdrag")
        down, across = ((at + 0.5) / side for at in divmod(cells.index((row, column)), side))
        box: Any = plot.bounding_box()
        plot.click(position={"x": across * box["width"], "y": down * box["height"]})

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
