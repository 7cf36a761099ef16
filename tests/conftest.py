"""One server and one Chromium for all the page's tests.

    def test_something(tab):            # a benchmarks.browser.Tab, on the first screen
        tab.sample("Asia")              # or tab.upload("name.csv", b"...")
        tab.learn()
        tab.visit("Use")
        expect(tab.page.get_by_text("...")).to_be_visible()

`open_tab(url=None)` opens more. A test fails if a page asks anything of another origin,
opens an alert or shows an exception, or if the server logs a traceback.
"""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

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


@pytest.fixture(scope="session")
def faults(context, server):
    found = []

    def check(url):
        parts = urlsplit(url)
        if parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(server.url).netloc:
            found.append(f"asked for {url}")

    def watch(page):
        page.on("request", lambda request: check(request.url))
        page.on("websocket", lambda socket: check(socket.url))
        page.on("pageerror", lambda error: found.append(str(error)))
        page.on("dialog", lambda dialog: (found.append("opened an alert"), dialog.dismiss()))

    context.on("page", watch)
    return found


@pytest.fixture
def open_tab(context, server, faults):
    logged = len(server.log.read_text())
    faults.clear()
    yield lambda url=None: browser.Tab(context.new_page(), url or server.url)
    for page in context.pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.evaluate(STOP_JOBS)
        page.wait_for_function(f"!document.querySelector('{RUNNING}')")
    for page in context.pages[1:]:
        page.close()
    log = server.log.read_text()[logged:]
    assert "Traceback" not in log, log
    assert not faults


@pytest.fixture
def tab(open_tab, context):
    """The last test's page serves again, since loading its scripts takes seconds."""
    if not context.pages:
        return open_tab()
    tab = browser.Tab(context.pages[0])
    tab.close_menu()
    if urlsplit(tab.page.url).path != "/":
        tab.visit("Learn")
    if tab.keyed("open").count():
        tab.menu("open")
        tab.click("Close this table")
    expect(tab.page.get_by_text("Or try a sample")).to_be_visible()
    return tab
