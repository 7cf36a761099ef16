"""What a study's tasks share on one machine: their material, a memory, and a way to be stopped."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

from k2ga_core.data import Dataset
from k2ga_core.learning.learner import Learner
from k2ga_core.learning.result import Result
from k2ga_core.settings import Settings

# For a run that is wanted for its model, cuts and filled gaps, and not for its network.
GROUNDWORK_ONLY: dict[str, Any] = {"generations": 1, "population_size": 2}
GROUNDWORK_ONLY |= dict.fromkeys(("time_limit", "work_limit", "target_score", "target"))


class Ground(NamedTuple):
    """Rows with their cuts learned and their gaps filled, and the model that suits them."""

    dataset: Dataset
    model: str


class Site[Material]:
    """The first argument of every task. Only its material travels to another process."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self._lock = threading.Lock()
        self._stopped = False
        self._running: set[Learner] = set()
        self._slots: dict[Hashable, tuple[threading.Lock, list[Any]]] = {}

    def __reduce__(self) -> tuple[type, tuple[Material]]:
        return Site, (self.material,)

    def learn(self, dataset: Dataset, settings: Settings, model: str | None = None) -> Result:
        """One search, on one thread: the study has other tasks for the other cores."""
        learner = Learner(dataset, settings.but(threads=1), model)
        with self._lock:
            if self._stopped:
                raise CancelledError
            self._running.add(learner)
        try:
            result = learner.run()
        finally:
            with self._lock:
                self._running.discard(learner)
        if result.stop_reason == "stopped":
            raise CancelledError
        return result

    def ground(self, dataset: Dataset, settings: Settings) -> Ground:
        """What `learn` would settle before it searches."""
        found = self.learn(dataset, settings.but(**GROUNDWORK_ONLY))
        return Ground(found.dataset, found.model)

    def remembered[T](self, key: Hashable, make: Callable[[], T], most: int = 1000) -> T:
        """What `make` returns, made once while it is among the `most` things last asked for."""
        with self._lock:
            lock, held = self._slots[key] = self._slots.pop(key, (threading.Lock(), []))
            while len(self._slots) > most:
                del self._slots[next(iter(self._slots))]
        with lock:
            if not held:
                held.append(make())
            return held[0]

    def stop(self) -> None:
        """End the searches that are running, and refuse new ones."""
        with self._lock:
            self._stopped = True
            for learner in self._running:
                learner.stop()
