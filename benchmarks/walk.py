"""Wander over the page at random, as a newcomer would: `python -m benchmarks.walk [STEPS] [SEED]`.

It fails at an exception, or at a setting that changes when no step was meant to change it.
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, expect

import k2ga_core as k2ga
from benchmarks import browser
from benchmarks.browser import Tab
from dashboard.navigation import VIEWS
from k2ga_core.settings import CONSTRAINTS

_MENUS = {"Learn": ["options", "constraints", "download", "open"], "Tune": ["ranges"]}
_OPTIONS = {"Most parents": "max_parents", "Rows to a parent setting": "min_rows"}
_STUDIES = {"Confidence": "Resample", "Check": "Cross-validate", "Tune": "Start"}
_COLUMNS = ["island", "sex", "year", "bill_depth_mm"]


class Walk:
    """`expected` holds the settings that its own steps have changed."""

    def __init__(self, tab: Tab, seed: int) -> None:
        self.tab, self.page, self.random = tab, tab.page, random.Random(seed)
        self.view, self.expected, self.steps = "Learn", dict[str, Any](), Counter[str]()
        self.forbidden: set[frozenset[str]] = set()
        tab.sample("Penguins")
        tab.learn()

    def run(self, steps: int) -> None:
        """Half of the steps only look."""
        acts = {self.visit: 6, self.menu: 4, self.section: 5, self.pick: 3, self.reload: 1}
        acts |= {self.learn: 2, self.option: 2, self.tick: 2, self.forbid: 2, self.study: 1}
        for step in range(1, steps + 1):
            [act] = self.random.choices(list(acts), list(acts.values()))
            act()
            self.steps[f"{self.view}: {act.__name__}"] += 1
            self.tab.settle()
            expect(self.page.locator(browser.RUNNING)).to_have_count(0)
            assert not self.page.get_by_test_id("stException").count(), f"at step {step}"
            if step % 15 == 0 or step == steps:
                self.check()

    def check(self) -> None:
        self._go("Learn")
        self.tab.menu("download")
        settings = k2ga.load(self.tab.download("Save project")).settings
        self.tab.close_menu()
        assert settings and set(map(frozenset, settings.forbidden_pairs)) == self.forbidden
        assert {k: v for k, v in settings.keywords().items() if k != CONSTRAINTS[0]} == {
            name: value for name, value in self.expected.items() if value
        }

    def visit(self) -> None:
        self._go(self.random.choice([title for title, _ in VIEWS.values()]))

    def menu(self) -> None:
        self._go(self.view if self.view in _MENUS else "Learn")
        for part in self.tab.menu(self.random.choice(_MENUS[self.view])).get_by_role("tab").all():
            part.click()
        self.tab.close_menu()

    def section(self) -> None:
        if self.view not in ("Learn", "Data", "Runs", "Use"):
            self._go(self.random.choice(["Data", "Runs", "Use"]))
        others = self.page.get_by_test_id("stButtonGroup").get_by_role("radio", checked=False)
        if others.count():
            with self.tab.answered():
                self._any(others).click()

    def pick(self) -> None:
        """Open a select box. Where that is only looking, pick from it."""
        boxes = self.page.get_by_role("combobox", disabled=False).filter(visible=True)
        if boxes.count():
            box, options = self._any(boxes), self.page.get_by_role("option")
            box.click()  # if that scrolls the page, the list closes again
            while not options.count():
                box.press("ArrowDown")
            if self.view in ("Runs", "Use", "Check"):
                self._any(options).click()
            self.page.mouse.click(3, 300)

    def reload(self) -> None:
        self.page.reload()

    def learn(self) -> None:
        self._go("Learn")
        self.tab.learn()

    def option(self) -> None:
        self._go("Learn")
        label, name = self.random.choice(list(_OPTIONS.items()))
        value = self.random.choice([v for v in (2, 3, 4) if v != self.expected.get(name)])
        self.tab.menu("options").get_by_role("tab").first.click()
        self.tab.fill(label, value)
        self.tab.close_menu()
        self.expected[name] = value

    def tick(self) -> None:
        self._go("Data")
        if not self.tab.keyed("column-ticks").count():
            self.tab.click("Columns")
        self.tab.tick(name := self.random.choice(_COLUMNS))
        columns = self.expected.setdefault("columns", {})
        if not columns.pop(name, None):
            columns[name] = {"use": False}
            self.forbidden = {pair for pair in self.forbidden if name not in pair}

    def forbid(self) -> None:
        self.learn()
        if edges := list(self.tab.uncovered_edges()):
            number, edge = self.tab.run_number(), self.random.choice(edges)
            self.tab.act("Forbid", *edge)
            self.tab.wait_for_run(number + 1)
            if self.random.random() < 0.6:
                self.tab.click("Undo")
            else:
                self.forbidden.add(frozenset(edge))

    def study(self) -> None:
        self._go(self.random.choice(list(_STUDIES)))
        size = {"Confidence": "Resamples", "Check": "Folds", "Tune": "Trials"}[self.view]
        if self.tab.field(size).input_value() != "3":
            self.tab.fill(size, 3)
        self.tab.click(_STUDIES[self.view])

    def _go(self, view: str) -> None:
        if view != self.view:
            self.tab.visit(view)
            self.view = view

    def _any(self, found: Locator) -> Locator:
        return found.nth(self.random.randrange(found.count()))


def main(steps: int = 300, seed: int = 0) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.serve(Path(folder, "log.txt")) as server,
        browser.chromium() as chromium,
    ):
        walk = Walk(Tab(chromium.new_page(), server.url), seed)
        walk.run(steps)
        assert "Traceback" not in (log := server.log.read_text()), log
    print(f"{steps} steps with no fault:", dict(sorted(walk.steps.items())))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
