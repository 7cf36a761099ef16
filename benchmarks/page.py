"""Time the dashboard in a real browser: `python -m benchmarks.page [PART ...] [--quick]`.

Each time runs from the click to the result on screen, and includes the browser's own work.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import pandas as pd
import psutil
from playwright.sync_api import Browser

import k2ga_core as k2ga
from benchmarks import browser, kit
from benchmarks.browser import Server, Tab
from k2ga_core.learning.learner import warm_up
from k2ga_core.settings import Settings

Rows = Iterator[dict[str, object]]
# Notes each moment at which a chart on screen shows something new.
WATCH = """keys => {
    window.changes = Object.fromEntries(keys.map(key => [key, []]));
    const last = {};
    const look = note => keys.forEach(key => {
        const data = document.querySelector(`.st-key-${key} .js-plotly-plot`)?.data;
        if (!data || data === last[key]?.data) return;
        const text = JSON.stringify(data);
        if (note && text !== last[key]?.text) changes[key].push(performance.now() / 1000);
        last[key] = {data, text};
    });
    look(false);
    setInterval(() => look(true), 20);
}"""
CHARTS = ["score-chart", "heatmap"]


class Bench:
    def __init__(self, chromium: Browser, server: Server, quick: bool) -> None:
        self.chromium, self.server, self.quick = chromium, server, quick

    def tab(self) -> Tab:
        return Tab(self.chromium.new_page(viewport={"width": 1366, "height": 768}), self.server.url)

    def learned_alarm(self) -> Tab:
        tab = self.tab()
        tab.sample("Alarm")
        tab.learn()
        return tab


def seconds(tab: Tab, action: Callable[[], object]) -> float:
    """How long an action keeps the page busy."""
    tab.settle()
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def forbid(tab: Tab) -> tuple[float, float]:
    """From a click on Forbid until the edge is gone from the picture, and until the run's end."""
    edge, number = next(tab.uncovered_edges()), tab.run_number()
    tab.click_network(*edge)
    tab.button("Forbid").hover()
    tab.settle()
    began = time.perf_counter()
    tab.page.mouse.down()
    tab.page.mouse.up()
    gone = "edge => !k2gaNetworks.network.edges.get(JSON.stringify(edge))"
    tab.page.wait_for_function(gone, arg=list(edge), polling=20)
    drawn = time.perf_counter() - began
    tab.wait_for_run(number + 1)
    return drawn, time.perf_counter() - began


def start(bench: Bench) -> Rows:
    for visit in ("first visit to a new server", "second visit"):
        page = bench.chromium.new_page()
        began = time.perf_counter()
        page.goto(bench.server.url)
        page.wait_for_function("document.querySelector('input[type=file]')", polling=20)
        yield {"first paint": visit, "seconds": time.perf_counter() - began}
        page.wait_for_function("!document.body.innerText.includes('being compiled')", polling=200)


def steering(bench: Bench) -> Rows:
    tab = bench.tab()
    tab.sample("Alarm")
    tab.page.wait_for_selector(".js-plotly-plot")
    tab.page.evaluate(WATCH, CHARTS)
    took = seconds(tab, tab.learn)
    frames = min(map(len, tab.page.evaluate("changes").values()))
    yield {
        "on Alarm": f"Learn to the finished run ({frames} frames of each chart)",
        "seconds": took,
    }
    drawn, ended = zip(*(forbid(tab) for _ in range(2 if bench.quick else 7)), strict=True)
    yield {"on Alarm": "Forbid to the edge gone, median", "seconds": median(drawn), "goal": 0.5}
    yield {"on Alarm": "Forbid to the edge gone, worst", "seconds": max(drawn), "goal": 0.5}
    yield {"on Alarm": "Forbid to the end of that run, median", "seconds": median(ended)}


def churn(bench: Bench) -> Rows:
    tab, path = bench.tab(), kit.BENCH.parent / "inputs" / "telco-churn.csv"
    with tab.page.expect_response(lambda response: "upload_file" in response.url):
        tab.page.locator("input[type=file]").set_input_files(path)
    began = time.perf_counter()
    tab.page.wait_for_function("document.querySelector('.st-key-learn')", polling=20)
    took = {"the upload's end to the table on the page": time.perf_counter() - began}
    took["Learn to the finished run"] = seconds(tab, tab.learn)
    took["Forbid to the edge gone, median"] = median(forbid(tab)[0] for _ in range(5))
    yield from ({"on Telco churn": name, "seconds": each} for name, each in took.items())


def wide(bench: Bench) -> Rows:
    tab, table = bench.tab(), kit.table("pigs", 1000 if bench.quick else 10_000)
    settings = Settings.of(patience=None, generations=10**6)
    tab.upload("pigs.k2ga", k2ga.Project(table, settings=settings, name="pigs").to_bytes())
    tab.start()
    tab.page.evaluate(WATCH, CHARTS)
    tab.page.wait_for_timeout(5000 if bench.quick else 15_000)
    for chart, moments in tab.page.evaluate("changes").items():
        gaps = [later - earlier for earlier, later in pairwise(moments)]
        for name, gap in (("median", median(gaps)), ("longest", max(gaps))):
            yield {
                "at 441 columns": f"{chart}: {name} wait for an update",
                "seconds": gap,
                "goal": 1,
            }
    box = tab.button("Stop").bounding_box()
    assert box
    began = time.perf_counter()
    tab.page.mouse.click(box["x"] + 20, box["y"] + 10)
    tab.page.wait_for_function("document.querySelector('.st-key-run-summary')", polling=20)
    yield {
        "at 441 columns": "Stop to the summary",
        "seconds": time.perf_counter() - began,
        "goal": 1,
    }


def interactions(bench: Bench) -> Rows:
    tab = bench.learned_alarm()
    tab.learn()

    def answered(action: Callable[[], object]) -> Callable[[], None]:
        def act() -> None:
            with tab.answered():
                action()

        return act

    steps: dict[str, Callable[[], object]] = {
        "open the options": partial(tab.menu, "options"),
        "change an option": partial(tab.fill, "Most parents", 6),
        "close the options": tab.close_menu,
        "replay the heatmap": answered(partial(tab.page.get_by_role("slider").press, "Home")),
        "switch the heatmap": partial(tab.click, "Members"),
        "find a column": partial(tab.choose, "Find a column", "HR"),
        "show its blanket": partial(tab.tick, "Blanket"),
        "click a node": answered(partial(tab.click_network, "HR")),
        "go back to the charts": partial(tab.click, "Back to the charts"),
        "visit Data": partial(tab.visit, "Data"),
        "Data: rows": partial(tab.click, "Rows"),
        "Data: file": partial(tab.click, "File"),
        "visit Runs": partial(tab.visit, "Runs"),
        "Runs: another run": partial(tab.choose, "Look at", "Run 1"),
        "visit Use": partial(tab.visit, "Use"),
        "Use: questions": partial(tab.click, "Questions"),
        "Use: evidence": partial(tab.choose, "Seen", "BP"),
        "Use: tables": partial(tab.click, "Tables"),
        "Use: synthetic rows": partial(tab.click, "Synthetic rows"),
        **{f"visit {view}": partial(tab.visit, view) for view in ("Confidence", "Check", "Tune")},
        "return to Learn": partial(tab.visit, "Learn"),
    }
    for name, step in steps.items():
        yield {"with Alarm loaded": name, "seconds": seconds(tab, step), "goal": 1}


def features(bench: Bench) -> Rows:
    """On Hailfinder, to which nothing was tuned."""
    sizes = (300, 3000) if bench.quick else (10_000, 100_000)
    with tempfile.TemporaryDirectory() as folder:
        tables = (kit.table("hailfinder", rows, seed=9) for rows in sizes)
        small, large = (_features(bench, table, Path(folder)) for table in tables)
    for name in small:
        times = {f"{sizes[0]:,} rows, s": small[name], f"{sizes[1]:,} rows, s": large[name]}
        yield {"feature": name} | times | {"ratio": large[name] / small[name]}


def _features(bench: Bench, table: pd.DataFrame, folder: Path) -> dict[str, float]:
    # By path, as Playwright takes seconds to pass bytes to the browser.
    tab, rows, project = bench.tab(), folder / "table.csv", folder / "work.k2ga"
    table.to_csv(rows, index=False)
    tab.page.set_default_timeout(browser.PATIENCE * (1 if bench.quick else 20))
    took = {"read": seconds(tab, partial(tab.upload, rows))}
    took["learn"] = seconds(tab, tab.learn)
    took["forbid, to the end of the run"] = forbid(tab)[1]
    took["draw"] = seconds(tab, partial(tab.click, "Tidy"))
    tab.menu("download")
    took["export PNG"] = seconds(tab, partial(tab.download, "PNG"))
    took["export BIF"] = seconds(tab, partial(tab.download, "BIF"))
    took["save"] = seconds(tab, lambda: project.write_bytes(tab.download("Save project")))
    tab.close_menu()

    def study(button: str, summary: str) -> None:
        tab.button(button).click()
        tab.page.wait_for_function(
            "key => document.querySelector(`.st-key-${key}`)"
            " && !document.querySelector('[class*=st-key-stop-]')",
            arg=summary,
            polling=20,
        )

    for view, field, count, button, summary in (
        ("Tune", "Trials", 2 if bench.quick else 10, "Start", "tune-summary"),
        ("Confidence", "Resamples", 4 if bench.quick else 50, "Resample", "confidence-summary"),
    ):
        tab.visit(view)
        tab.fill(field, count)
        name = f"{'tune' if view == 'Tune' else 'bootstrap'}, {count} {field.lower()}"
        took[name] = seconds(tab, partial(study, button, summary))
    tab.visit("Use")
    tab.click("Questions")
    took["query"] = seconds(tab, partial(tab.choose, "Seen", str(table.columns[-1])))
    tab.click("Predict")
    took["predict every row"] = seconds(tab, partial(tab.send, "rows", rows))
    tab.page.close()
    tab = bench.tab()
    took["open"] = seconds(tab, partial(tab.upload, project))
    return took


def memory(bench: Bench) -> Rows:
    tab, process = bench.learned_alarm(), psutil.Process(bench.server.pid)
    runs = 10 if bench.quick else 200
    for run in range(2, runs + 1):
        tab.learn()
        if run % (runs // 5) == 0:
            yield {"runs of Alarm in one tab": run, "server, MB": process.memory_info().rss >> 20}


PARTS = {
    part.__name__: part for part in (start, steering, churn, wide, interactions, features, memory)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="small tables and few repeats")
    given = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as folder, browser.chromium() as chromium:
        for name in given.parts or PARTS:
            with browser.serve(Path(folder, "log.txt")) as server:
                bench = Bench(chromium, server, given.quick)
                if name != "start":
                    list(start(bench))
                print(kit.markdown(PARTS[name](bench)), end="\n\n", flush=True)
                for context in chromium.contexts:
                    context.close()


if __name__ == "__main__":
    main()
