"""A trial's record, and the loop that asks for points, measures them and tells the optimiser."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from typing import Any, NamedTuple

from k2ga_core.settings import Settings
from k2ga_core.studies.base import reason_for
from k2ga_core.studies.goals import Gain, Goal, Measured
from k2ga_core.studies.optimizers.base import Optimizer
from k2ga_core.studies.site import Site
from k2ga_core.studies.space import Point
from k2ga_core.studies.workers import Workers

# A point is chosen without the results of the few just before it, which are still running. The
# number is fixed, and not taken from the machine, so that one seed gives one study anywhere.
OVERLAP = 4
OVERLAP_WITHOUT_MODEL = 32
HOPELESS = 2.0  # standard errors behind the current settings, on the first fold


class Trial(NamedTuple):
    """`value` is None if it failed, and `error` says why. Only a new best has a `gain`.

    One that is `passed_over` has a lead over the current settings that could be chance. One that
    is `dropped` was clearly worse than they on the first fold, and its value is reckoned from that.
    """

    point: Point
    value: float | None
    error: str = ""
    gain: Gain | None = None
    passed_over: bool = False
    dropped: bool = False


def attempt(site: Site, task: Callable[..., Any], *arguments: Any) -> Any:
    """A task's result, or as text the reason why it failed: the study goes on."""
    try:
        return task(site, *arguments)
    except CancelledError:
        raise
    except Exception as error:
        return reason_for(error)


class Running:
    """One trial's tasks. Given the current settings' first fold as a `bar`, it tries that fold
    first, and the others only if it has a chance."""

    def __init__(
        self, workers: Workers, goal: Goal, settings: Settings, parts: int, bar: Measured | None
    ) -> None:
        self.settings, self._bar = settings, bar
        self._submit = lambda part: workers.submit(attempt, goal.values, settings, part)
        self.futures: list[Future] = list(map(self._submit, range(1 if bar else parts)))
        self._rest = range(len(self.futures), parts)

    def advance(self) -> None:
        """Go on to the other folds, if the first has ended well enough."""
        first = self.futures[0]
        if self._bar and first.done() and not (first.cancelled() or first.exception()):
            bar, self._bar = self._bar, None
            if not isinstance(found := first.result(), str):
                lead = Gain.paired(bar, found)
                if lead.value >= -HOPELESS * lead.error or found.copies.sum() < 4:
                    self.futures += map(self._submit, self._rest)


def proposals(
    optimizer: Optimizer,
    given: Sequence[Point],
    ended: Sequence[Trial],
    planned: int,
    start: Callable[[int, Point], Any],
) -> Iterator[tuple[Point, Any]]:
    """Each trial's point in turn, with what `start(number, point)` returned some trials earlier.

    The caller appends each trial to `ended` before it takes the next. The `given` points go first.
    """
    overlap = OVERLAP if optimizer.listens else OVERLAP_WITHOUT_MODEL
    points, told = [trial.point for trial in ended], 0
    running: deque[tuple[Point, Any]] = deque()
    for number in range(len(ended), planned):
        if len(running) == overlap:
            yield running.popleft()
        while told <= number - overlap:
            optimizer.tell(ended[told].point, ended[told].value)
            told += 1
        point = given[number] if number < len(given) else optimizer.ask(number - 1, points[told:])
        if point is None:
            break
        points.append(point)
        running.append((point, start(number, point)))
    yield from running
