"""A trial's record, and the loop that asks for points, measures them and tells the optimiser."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, NamedTuple

from k2ga_core.studies.base import reason_for
from k2ga_core.studies.goals import Gain
from k2ga_core.studies.site import Site
from k2ga_core.studies.space import Point

if TYPE_CHECKING:
    from k2ga_core.studies.optimizers.base import Optimizer

# A point is chosen without the results of the few just before it, which are still running. The
# number is fixed, and not taken from the machine, so that one seed gives one study anywhere.
OVERLAP = 4
OVERLAP_WITHOUT_MODEL = 32


class Trial(NamedTuple):
    """`value` is None if it failed, and `error` says why. Only a new best has a `gain`.

    One that is `passed_over` has a lead over the current settings that could be chance.
    """

    point: Point
    value: float | None
    error: str = ""
    gain: Gain | None = None
    passed_over: bool = False


def attempt(site: Site, task: Callable[..., Any], *arguments: Any) -> Any:
    """A task's result, or as text the reason why it failed: the study goes on."""
    try:
        return task(site, *arguments)
    except CancelledError:
        raise
    except Exception as error:
        return reason_for(error)


def proposals(
    optimizer: Optimizer,
    first: Point,
    ended: Sequence[Trial],
    planned: int,
    start: Callable[[int, Point], Any],
) -> Iterator[tuple[Point, Any]]:
    """Each trial's point in turn, with what `start(number, point)` returned some trials earlier.

    The caller appends each trial to `ended` before it takes the next. Trial 0 is `first`.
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
        point = optimizer.ask(number - 1, points[told:]) if number else first
        if point is None:
            break
        points.append(point)
        running.append((point, start(number, point)))
    yield from running
