"""Answer one question: exactly, or by sampling if the network is too dense, or not at all."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.errors import K2GAError
from k2ga_core.network.elimination import LOWEST, beliefs, eliminate, make_plan
from k2ga_core.network.local.blanks import with_blanks
from k2ga_core.network.local.protocol import LocalModel, Model, linked, with_ancestors
from k2ga_core.network.local.tables import Given
from k2ga_core.network.sampling import TOLERANCE, Effort, Estimate, Group, estimate

TREE_CELLS = 12_000_000
EFFORT = Effort(aim=0.004, work=600_000_000)
IMPOSSIBLE = "That evidence cannot occur in this network. Leave some of it out."

# By column, how well each of its slots fits what was seen.
type Seen = Mapping[int, np.ndarray]


class Answer(NamedTuple):
    """Chances by column. `error` is 0 if they are exact, else half of their 95% interval."""

    chances: dict[int, np.ndarray]
    error: float


def infer(model: Model, targets: Collection[int], seen: Seen) -> Answer:
    """The distribution of each target over its slots."""
    model, known = _with_witnesses(model, seen)
    certain = {t: np.eye(model[t].shape[-1])[known[t]] for t in targets if t in known}
    asked = set(targets) - set(known)
    part = _relevant(model, asked, known)
    if not part:
        return Answer(certain, 0.0)
    if plan := make_plan(list(part.values()), set(part) - set(known), (), TREE_CELLS):
        if (exact := beliefs(plan, _row(model, known))) is None:
            raise K2GAError(IMPOSSIBLE)
        return Answer(certain | {target: exact[target] for target in asked}, 0.0)
    found = _sampled(part, [(target,) for target in asked], known)
    return Answer(certain | {target: found.chances((target,)) for target in asked}, found.error)


def joint(
    model: Model, columns: Sequence[int], states: Sequence[np.ndarray], seen: Seen
) -> tuple[np.ndarray, float]:
    """Chances with an axis for each column, by the `states` of its slots, and their error."""
    model, known = _with_witnesses(model, seen)
    group = tuple(range(max(model) + 1, max(model) + 1 + len(columns)))
    for reader, column, each in zip(group, columns, states, strict=True):
        model[reader] = Given((column, reader), np.eye(each.max() + 1)[each])
    part = _relevant(model, set(group), known)
    if plan := make_plan(list(part.values()), set(part) - set(known), group, TREE_CELLS):
        logs = eliminate(plan, _row(model, known), np.zeros(1, np.intp))[..., 0]
        if not logs.max() > LOWEST / 2:
            raise K2GAError(IMPOSSIBLE)
        chances = np.exp(logs - logs.max())
        return chances / chances.sum(), 0.0
    found = _sampled(part, [group], known)
    return found.chances(group), found.error


def _with_witnesses(model: Model, seen: Seen) -> tuple[dict[int, LocalModel], dict[int, int]]:
    """Evidence that leaves several slots open becomes a new child, known to be in slot 0."""
    wider, known = with_blanks(model, seen), {}
    witness = max(wider)
    for column, fits in seen.items():
        if np.count_nonzero(fits) == 1:
            known[column] = int(fits.argmax())
        else:
            witness, fits = witness + 1, fits / fits.max()
            wider[witness] = Given((column, witness), np.column_stack([fits, 1 - fits]))
            known[witness] = 0
    return wider, known


def _relevant(model: Model, targets: set[int], known: Mapping[int, int]) -> Model:
    """The families that can change the answer, or show that the evidence is impossible."""
    used = with_ancestors(model, [*targets, *known])
    kept = used
    if all(model[child].positive for child in used):
        groups = linked((model[child] for child in sorted(used)), used - set(known))
        kept = {
            f.child for group in groups if any(f.child in targets for f in group) for f in group
        }
    return {child: family for child, family in model.items() if child in kept}


def _row(model: Model, known: Mapping[int, int]) -> np.ndarray:
    row = np.full((max(model) + 1, 1), GAP, np.uint8)
    row[list(known), 0] = list(known.values())
    return row


def _sampled(model: Model, groups: list[Group], known: Mapping[int, int]) -> Estimate:
    found = estimate(model, groups, known, EFFORT)
    if found.error > TOLERANCE:
        raise K2GAError(
            "The network is too dense to answer that exactly, and the evidence too unlikely to "
            "answer it to within 0.02 by sampling. Give less evidence, or learn a network with "
            "fewer parents to a column."
        )
    return found
