"""Answer one question: exactly through pyAgrum, or by sampling if the network is too dense."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.elimination import make_plan
from k2ga_core.network.local.protocol import Model, linked, with_ancestors
from k2ga_core.network.local.tables import even
from k2ga_core.network.rowwise import posteriors
from k2ga_core.network.sampling import estimate

# pyAgrum holds the interpreter's lock, so a larger junction tree would freeze every other thread.
TREE_CELLS = 5_000_000
HOPELESS_CELLS = 10**11
DRAWS = 100_000
DRAWN_CELLS = 10_000_000
# pyAgrum multiplies plain probabilities, which lose their digits near the smallest float.
SMALLEST_CHANCE = 1e-250


class Answer(NamedTuple):
    """Chances by column. `error` is 0 if they are exact, else half of their 95% interval."""

    chances: dict[int, np.ndarray]
    error: float


def infer(model: Model, targets: Collection[int], known: Mapping[int, int]) -> Answer:
    """The distribution of each target, given the known states."""
    certain = {t: np.eye(model[t].shape[-1])[known[t]] for t in targets if t in known}
    certain |= {t: np.ones(1) for t in targets if model[t].shape == (1,)}
    if not (asked := set(targets) - set(certain)):
        return Answer(certain, 0.0)
    part = _relevant(model, asked, known)
    known = {column: state for column, state in known.items() if column in part}
    found = _exact(part, asked, known)
    if found is None:
        draws = max(DRAWS // 10, min(DRAWS, DRAWN_CELLS // len(part)))
        found = Answer(*estimate(part, asked, known, draws)[:2])
    return Answer(certain | found.chances, found.error)


def _relevant(model: Model, targets: set[int], known: Mapping[int, int]) -> Model:
    """The part of the model that can change the answer."""
    used = with_ancestors(model, [*targets, *known])
    kept = {
        family.child: family
        for group in linked((model[child] for child in sorted(used)), used - set(known))
        if any(family.child in targets for family in group)
        for family in group
    }
    border = {parent for family in kept.values() for parent in family.parents} - set(kept)
    return {c: kept.get(c) or even(model[c]) for c in model if c in kept or c in border}


def _exact(model: Model, targets: set[int], known: Mapping[int, int]) -> Answer | None:
    """None if the junction tree is too large."""
    import pyagrum as gum

    if sum(math.prod(family.shape) for family in model.values()) > TREE_CELLS:
        return None
    # pyAgrum takes seconds to triangulate a hopeless graph. A rougher plan gives up at once.
    if not make_plan(list(model.values()), set(model) - set(known), None, HOPELESS_CELLS):
        return None
    network = _as_pyagrum(model)
    engine = gum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    for column, state in known.items():
        engine.addEvidence(column, state)
    tree = engine.junctionTree()
    cells = sum(math.prod(model[c].shape[-1] for c in tree.clique(i)) for i in tree.nodes())
    if cells > TREE_CELLS:
        return None
    try:
        if not known or engine.evidenceProbability() > SMALLEST_CHANCE:
            return Answer({t: np.array(engine.posterior(t).tolist()) for t in targets}, 0.0)
    except gum.IncompatibleEvidence:
        pass  # smoothed tables hold no zero, so the product has underflowed
    return _in_logarithms(model, targets, known)


def _as_pyagrum(model: Model) -> Any:
    import pyagrum as gum

    network = gum.BayesNet()
    for child, family in model.items():
        network.add(gum.RangeVariable(f"x{child}", "", 0, family.shape[-1] - 1), child)
        # pyAgrum's first axis changes fastest, and numpy's last.
        for parent in reversed(family.parents):
            network.addArc(parent, child)
        network.cpt(child).fillWith(family.table.ravel().tolist())
    return network


def _in_logarithms(model: Model, targets: set[int], known: Mapping[int, int]) -> Answer:
    row = np.full((max(model) + 1, 1), GAP, np.uint8)
    row[list(known), 0] = list(known.values())
    found = {target: posteriors(model, row, target) for target in targets}
    chances = {target: each[:, 0] for target, (each, _) in found.items()}
    return Answer(chances, max(error for _, error in found.values()))
