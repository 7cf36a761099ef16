"""Turn what is typed in the Use view into questions, and work out the slow answers aside."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dashboard.session.state import Session
from dashboard.session.wording import typed_number
from k2ga_core.data.schema import Column
from k2ga_core.errors import K2GAError

JOB = "answer"


@dataclass(eq=False)
class _Answer:
    started: bool = False
    value: Any = None


def evidence(column: Column, given: list[str], likelihoods: str = "") -> Any:
    """What `Network.query` takes for one column, or None while nothing usable is given."""
    if column.bin_codes:
        ends = re.split(r"\s*(?:\.\.|\bto\b)\s*", text := "".join(given[:1]).strip())
        if len(ends) != 2 or text in column.states:
            return text or None
        return tuple((end or None) if column.kind == "dates" else typed_number(end) for end in ends)
    states = [state for state in given if state in column.states]
    if len(states) < 2:
        return next(iter(states), None)
    if not likelihoods.strip():
        return states
    if len(weights := likelihoods.split(";")) != len(states):
        raise K2GAError(f'Give {len(states)} numbers for "{column.name}", with ; between them.')
    return dict(zip(states, map(typed_number, weights), strict=True))


def later(session: Session, question: object, compute: Callable[[], Any]) -> Any:
    """What `compute` gives, or None while it runs as the job "answer". A refusal is raised."""
    answer = session.remember(JOB, question, _Answer)

    def work(job: Any) -> None:
        job.report(0.5, "Estimating from the rows…")
        try:
            answer.value = compute()
        except K2GAError as refusal:
            answer.value = refusal

    # One at a time: the end of an earlier question's job draws the page again.
    if not (answer.started or session.jobs.running(JOB)):
        answer.started = True
        session.jobs.start(JOB, work)
    if isinstance(answer.value, K2GAError):
        raise K2GAError(str(answer.value))
    return answer.value
