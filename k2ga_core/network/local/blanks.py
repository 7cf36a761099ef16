"""A model that reads gaps must meet them as often in a question as it did in the rows."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.local.protocol import LocalModel, Model, Slots
from k2ga_core.network.local.tables import Given


def with_blanks(model: Model, seen: Collection[int] = ()) -> dict[int, LocalModel]:
    """The model with a coin for each unseen parent that may be blank, numbered after the rest."""
    wider: dict[int, LocalModel] = {}
    coin = max(model)
    for child, local in model.items():
        coins = {}
        for parent, rate in local.takes_gaps.items():
            if parent not in seen:
                coins[parent] = coin = coin + 1
                wider[coin] = Given((coin,), np.array([1 - rate, rate]))
        wider[child] = Blanked(local, coins) if coins else local
    return wider


class Blanked(LocalModel):
    """Another model, from which each of some parents is hidden when its coin is 1."""

    def __init__(self, local: LocalModel, coins: Mapping[int, int]) -> None:
        super().__init__((*coins.values(), *local.members), (*[2] * len(coins), *local.shape))
        self._local, self._coins, self.effort = local, coins, local.effort

    def log_chances(self, at: Slots) -> np.ndarray:
        shown = {member: at[member] for member in self._local.members}
        shown |= {
            parent: np.where(at[coin], GAP, at[parent]) for parent, coin in self._coins.items()
        }
        return self._local.log_chances(shown)

    def describe(self, names: Sequence[str]) -> str:
        return self._local.describe(names)
