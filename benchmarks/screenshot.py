"""Retake the README's picture of the dashboard: `python -m benchmarks.screenshot`."""

import tempfile
from pathlib import Path

from benchmarks import browser

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "dashboard.png"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.serve(Path(folder, "log.txt")) as server,
        browser.chromium() as chromium,
    ):
        page = chromium.new_page(viewport={"width": 1366, "height": 935}, device_scale_factor=1.5)
        tab = browser.Tab(page, server.url)
        tab.sample("Alarm")
        tab.learn()
        page.mouse.move(0, 0)
        page.wait_for_timeout(1000)
        PICTURE.parent.mkdir(exist_ok=True)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
