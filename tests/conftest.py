"""One server and one Chromium for all the page's tests.

    def test_something(tab):            # a benchmarks.browser.Tab, on the first screen
        tab.sample("Asia")              # or tab.upload("name.csv", b"...")
        tab.learn()
        tab.visit("Use")
        expect(tab.page.get_by_text("...")).to_be_visible()

`open_tab(url=None, dark=False)` opens more. A test fails if a page asks anything of another origin,
opens an alert or shows an exception, or if the server logs a traceback.
"""

import os
from urllib.parse import urlsplit

import pytest

from benchmarks import browser
from benchmarks.browser import RUNNING

STOP_JOBS = f"document.querySelectorAll('{RUNNING}').forEach(button => button.click())"


@pytest.fixture(scope="session", autouse=True)
def autosave_folder(tmp_path_factory):
    """No test writes to the user's own."""
    os.environ["K2GA_AUTOSAVE_DIR"] = str(tmp_path_factory.mktemp("autosave"))


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with browser.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log.txt"
    with browser.serve(log) as running:
        yield running


@pytest.fixture(scope="session")
def context(chromium):
    """Shared, so that the page's scripts are fetched and compiled once."""
    return chromium.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def open_tab(context, server):
    faults, logged = [], len(server.log.read_text())
    context.clear_cookies()  # so that no test is offered another's work

    def check(url):
        parts = urlsplit(url)
        if parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(server.url).netloc:
            faults.append(f"asked for {url}")

    def open_one(url=None, dark=False):
        page = context.new_page()
        page.emulate_media(color_scheme="dark" if dark else "light")
        page.on("request", lambda request: check(request.url))
        page.on("websocket", lambda socket: check(socket.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append("opened an alert"), dialog.dismiss()))
        return browser.Tab(page, url or server.url)

    yield open_one
    for page in context.pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.evaluate(STOP_JOBS)
        page.wait_for_function(f"!document.querySelector('{RUNNING}')")
        page.close()
    log = server.log.read_text()[logged:]
    assert "Traceback" not in log, log
    assert not faults


@pytest.fixture
def tab(open_tab):
    return open_tab()
