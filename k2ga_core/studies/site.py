"""What a study's tasks share on one machine: their material, a memory, and a way to be stopped."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from k2ga_core.data import Prepared
from k2ga_core.learning.learner import Learner
from k2ga_core.learning.result import Result
from k2ga_core.settings import Settings

Material = TypeVar("Material")
T = TypeVar("T")

# For a run that is wanted for its filled gaps, and not for its network.
SHORTEST_SEARCH = {"generations": 1, "population_size": 2, "time_limit": None, "work_limit": None}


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

    def learn(self, prepared: Prepared, settings: Settings) -> Result:
        """One search, on one thread: the study has other tasks for the other cores."""
        learner = Learner(prepared, settings.but(threads=1))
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

    def remembered(self, key: Hashable, make: Callable[[], T], most: int = 1000) -> T:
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
