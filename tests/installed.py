"""Use an installed copy as a stranger would. `.ci/wheel` runs this with the environment's path."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from shutil import which

from playwright.sync_api import expect, sync_playwright

environment = Path(sys.argv[1])
k2ga = environment / "bin" / "k2ga"
[table] = environment.glob("lib/*/site-packages/sample_data/asia.csv")
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # root could write to the read-only files
files_before = set(environment.rglob("*"))

learned = subprocess.check_output([k2ga, "learn", table, "--out", "net.png", "--json"])
assert len(json.loads(learned)["edges"]) >= 7
assert Path("net.png").read_bytes().startswith(b"\x89PNG")

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
address = f"http://127.0.0.1:{port}"
server = subprocess.Popen([k2ga, "app", "--port", str(port), "--no-browser"])
try:
    for _ in range(300):
        with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health"):
            break
        time.sleep(0.1)
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = {each[1] for each in sockets if each[3] == "0A" and each[1].endswith(f"{port:04X}")}
    assert listening == {f"0100007F:{port:04X}"}, listening

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=which("chromium"), args=quiet).new_page()
        page.set_default_timeout(120_000)
        page.goto(address)
        page.get_by_role("button", name="Asia").click()
        learn = page.locator(".st-key-learn button:enabled:visible").first
        expect(learn).to_be_visible(timeout=120_000)
        expect(learn).to_have_css("background-color", "rgb(11, 106, 174)", timeout=30_000)
        learn.click()
        expect(page.get_by_text("converged").first).to_be_visible(timeout=120_000)
finally:
    server.terminate()
    server.wait()

assert set(environment.rglob("*")) == files_before
print("The installed copy learns, draws, and serves the page on loopback.")
